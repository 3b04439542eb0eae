use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::Status;
use crate::analysis::Analysis;
use crate::analysis::compare::Side;
use crate::analysis::read::files;
use crate::base::error::Result;
use crate::report::Terminal;
use crate::report::analysis::{Options, render};
use crate::report::document::SCHEMA;
use crate::report::html::Page;
use crate::report::style::{Block, Tone};

/// Say where a run's time goes, and what to try; offline
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  jsetup analyze jsetup-out/orin/fp16.profile.json\n  \
    jsetup analyze trtexec.log layers.json tegrastats.log"
)]
pub struct Args {
    /// The files of one run, or their folder: a record of `profile`, or what trtexec, nsys, ncu,
    /// nvprof, torch.profiler or tegrastats wrote
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    html: HtmlArg,
}

#[derive(Serialize, JsonSchema)]
pub struct AnalyzeDocument {
    schema: u32,
    #[serde(flatten)]
    analysis: Analysis,
    /// What a reader of the figures should know, such as that a file held several runs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

/// The `--html` flag of `analyze` and `compare`.
#[derive(clap::Args)]
pub struct HtmlArg {
    /// Also write one HTML page with charts, which opens offline
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,
}

impl HtmlArg {
    /// Saves the page if it was asked for, and returns the line that says so.
    pub fn save(&self, page: impl FnOnce() -> Page) -> Result<Block> {
        let mut said = Block::default();
        if let Some(path) = &self.html {
            page().save(path)?;
            said.status(Tone::Good, "Wrote", &path.to_string_lossy());
        }
        Ok(said)
    }
}

/// Reads and analyses the files of one run, on another thread so that Ctrl-C is heard.
pub async fn read_run(files: Vec<PathBuf>) -> Result<Side> {
    let name = Vec::from_iter(files.iter().map(|it| it.to_string_lossy())).join(", ");
    let reading = tokio::task::spawn_blocking(move || files::read(&files));
    let record = reading.await.expect("reading a profile does not panic")?;
    Ok(Side::new(name, record))
}

impl Args {
    pub async fn run(self, terminal: &Terminal) -> Result<Status> {
        let run = read_run(self.files).await?;
        let wrote = self.html.save(|| Page::of_analysis(&run))?;
        let document = AnalyzeDocument {
            schema: SCHEMA,
            analysis: run.analysis,
            notes: run.record.notes.clone(),
        };
        let options = Options {
            verbose: terminal.is_verbose(),
            ..Options::default()
        };
        terminal.result(&document, || {
            render(&run.record, &document.analysis, options)
        });
        terminal.tell(&wrote);
        Ok(Status::Fine)
    }
}
