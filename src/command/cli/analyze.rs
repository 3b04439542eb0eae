use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::Status;
use crate::analysis::Analysis;
use crate::analysis::read::files;
use crate::base::error::Result;
use crate::report::Terminal;
use crate::report::analysis::{Options, render};
use crate::report::document::SCHEMA;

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

impl Args {
    pub async fn run(self, terminal: &Terminal) -> Result<Status> {
        // On its own thread, so that Ctrl-C is heard while it reads.
        let reading = tokio::task::spawn_blocking(move || files::read(&self.files));
        let record = reading.await.expect("reading a profile does not panic")?;
        let document = AnalyzeDocument {
            schema: SCHEMA,
            analysis: Analysis::of(&record),
            notes: record.notes.clone(),
        };
        let options = Options {
            verbose: terminal.is_verbose(),
            ..Options::default()
        };
        terminal.result(&document, || render(&record, &document.analysis, options));
        Ok(Status::Fine)
    }
}
