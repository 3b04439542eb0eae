use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::Status;
use super::analyze::{HtmlArg, read_run};
use crate::analysis::compare::Comparison;
use crate::base::error::{Error, Result};
use crate::report::Terminal;
use crate::report::comparison::{markdown, render};
use crate::report::document::SCHEMA;
use crate::report::html::Page;
use crate::report::style::Block;

/// Say whether one run is faster than another, and what else differed; offline
#[derive(clap::Args)]
#[command(
    arg = super::targets::junit_flag().help("Write the verdict as JUnit XML"),
    after_help = "Examples:\n  jsetup compare fp32.profile.json fp16.profile.json\n  \
    jsetup compare baseline/ latest/ --check --markdown"
)]
pub struct Args {
    /// The earlier run: a file that `analyze` reads, or a folder with one run's files
    before: PathBuf,
    /// The later run, given in the same way
    after: PathBuf,
    /// Exit with 3 if AFTER is slower, or if the runs cannot be compared
    #[arg(long)]
    check: bool,
    /// The largest change that counts as none
    #[arg(long, value_name = "PERCENT", default_value = "5", value_parser = percentage)]
    threshold: f64,
    /// Print Markdown, for a CI job's summary
    #[arg(long, help_heading = "Output")]
    markdown: bool,
    #[command(flatten)]
    html: HtmlArg,
}

#[derive(Serialize, JsonSchema)]
pub struct CompareDocument {
    schema: u32,
    #[serde(flatten)]
    comparison: Comparison,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    (number.filter(|it| (0.0..=1e6).contains(it))).ok_or("give a percentage, such as 5 or 2.5")
}

impl Args {
    pub async fn run(self, terminal: &Terminal) -> Result<Status> {
        if self.markdown && terminal.json {
            let error = Error::invalid("--markdown and --json both print to standard output");
            return Err(error.help("leave one of them out"));
        }
        let before = read_run(vec![self.before]).await?;
        let after = read_run(vec![self.after]).await?;
        let sides = [&before, &after];
        let comparison = Comparison::of(&before, &after, self.threshold / 100.0);
        let text = render(sides, &comparison, terminal.is_verbose());
        if let Some(junit) = &terminal.junit {
            junit.write_comparison(&comparison, &text)?;
        }
        let page = || Page::of_comparison(sides, &comparison);
        let wrote = self.html.save(page)?;
        let status = match self.check && !comparison.passes() {
            true => Status::CheckFailed,
            false => Status::Fine,
        };
        let text = match self.markdown {
            true => Block(markdown::render(sides, &comparison)),
            false => text,
        };
        let document = CompareDocument {
            schema: SCHEMA,
            comparison,
        };
        terminal.result(&document, || text);
        terminal.tell(&wrote);
        Ok(status)
    }
}
