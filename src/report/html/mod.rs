//! Writes an analysis or a comparison as one HTML file, which needs no script and no network.

mod bars;
mod chart;
#[cfg(test)]
mod tests;

use std::path::Path;

use serde::Serialize;

use super::analysis::figures;
use super::comparison::{explanation, headline};
use super::markup_file;
use crate::analysis::compare::{Comparison, Side};
use crate::base::disk;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::text::one_line;

const TEMPLATE: &str = include_str!("../../../templates/report.html.tera");

/// A page holds all that the template shows. The template escapes every text of it.
#[derive(Serialize)]
pub struct Page {
    headline: String,
    /// The class that colours the headline: a verdict, `warning` or `healthy`.
    tone: String,
    explanation: String,
    runs: Vec<Run>,
    findings: Vec<Advice>,
    differences: Vec<[String; 3]>,
    notes: Vec<String>,
    distribution: Option<chart::Chart>,
    lists: Vec<bars::Bars>,
    over_time: Vec<chart::Chart>,
    version: &'static str,
}

#[derive(Serialize)]
struct Run {
    name: String,
    figures: Vec<(&'static str, String)>,
}

#[derive(Serialize)]
struct Advice {
    cause: String,
    summary: String,
    evidence: Vec<String>,
    /// Each line of the fix, split at its backticks, so that every second part is code.
    fix: Vec<Vec<String>>,
}

impl Page {
    pub fn of_analysis(side: &Side) -> Self {
        let findings = &side.analysis.findings;
        let (tone, headline) = match findings.first() {
            Some(first) => ("warning", sentence(&first.summary)),
            None => ("healthy", "No known cause of slowness was found".to_owned()),
        };
        let lists = [bars::layers(side), bars::kernels(side)];
        Self {
            headline,
            tone: tone.to_owned(),
            ..Self::of(&[side], findings, &side.record.notes, lists)
        }
    }

    pub fn of_comparison(sides: [&Side; 2], comparison: &Comparison) -> Self {
        let lists = [
            bars::moved("Layers that moved", &comparison.layers),
            bars::moved("Kernels that moved", &comparison.kernels),
        ];
        let differences = comparison.differences.iter();
        Self {
            headline: headline(comparison).to_owned(),
            tone: comparison.verdict.to_string(),
            explanation: sentence(&explanation(comparison)),
            differences: Vec::from_iter(
                differences.map(|it| [&it.title(), &it.before, &it.after].map(|it| one_line(it))),
            ),
            ..Self::of(&sides, &comparison.findings, &comparison.notes, lists)
        }
    }

    /// Returns the parts that both kinds of page have.
    fn of(
        sides: &[&Side],
        findings: &[Finding],
        notes: &[String],
        lists: [Option<bars::Bars>; 2],
    ) -> Self {
        let records = Vec::from_iter(sides.iter().map(|side| &side.record));
        let run = |side: &&Side| Run {
            name: one_line(&side.name),
            figures: figures(&side.record, &side.analysis),
        };
        let lists = [bars::latency(sides)].into_iter().chain(lists);
        Self {
            headline: String::new(),
            tone: String::new(),
            explanation: String::new(),
            runs: sides.iter().map(run).collect(),
            findings: findings.iter().map(advice).collect(),
            differences: Vec::new(),
            notes: notes.iter().map(|note| sentence(note)).collect(),
            distribution: chart::distribution(&records),
            lists: lists.flatten().collect(),
            over_time: chart::over_time(&records),
            version: env!("CARGO_PKG_VERSION"),
        }
    }

    fn html(&self) -> String {
        let context = tera::Context::from_serialize(self).expect("a page is plain data");
        tera::Tera::one_off(TEMPLATE, &context, true)
            .expect("the template is compiled in, and tests render all of it")
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        markup_file::check_replaceable("--html", path)?;
        disk::save(path, &self.html(), true)
    }
}

fn advice(finding: &Finding) -> Advice {
    let parts = |line: &str| Vec::from_iter(sentence(line).split('`').map(str::to_owned));
    Advice {
        cause: finding.cause.to_string(),
        summary: sentence(&finding.summary),
        evidence: finding.evidence.iter().map(|it| one_line(it)).collect(),
        fix: finding.fix.to_string().lines().map(parts).collect(),
    }
}

/// Gives a message a capital, as messages are written to follow a verb in the terminal.
fn sentence(message: &str) -> String {
    let mut text = one_line(message);
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}
