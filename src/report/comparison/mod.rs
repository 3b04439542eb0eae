//! Renders a comparison for the terminal, and gives the other formats their wording.

pub mod markdown;

use console::Style;

use super::names::shortened;
use super::style::{Block, Tone, table_width};
use crate::analysis::compare::{Comparison, Metric, Moved, Side, Verdict};
use crate::analysis::units::time;
use crate::base::text::{count, one_line};

const ROWS: usize = 5;
const INDENT: usize = 4;

pub fn render(sides: [&Side; 2], comparison: &Comparison, is_verbose: bool) -> Block {
    let mut block = Block::default();
    for (verb, side) in ["Before", "After"].into_iter().zip(sides) {
        block.status(Tone::Plain, verb, &one_line(&side.name));
    }
    let (tone, verb) = match comparison.verdict {
        Verdict::Faster => (Tone::Good, "Faster"),
        Verdict::Same => (Tone::Good, "Same"),
        Verdict::Slower => (Tone::Bad, "Slower"),
        Verdict::Incomparable => (Tone::Bad, "No verdict"),
    };
    block.status(tone, verb, &one_line(&explanation(comparison)));
    for (at, difference) in comparison.differences.iter().enumerate() {
        let (title, before, after) = (difference.title(), &difference.before, &difference.after);
        let line = one_line(&format!("{title}: {before} -> {after}"));
        match at {
            0 => block.status(Tone::Plain, "Differs", &line),
            _ => block.more(&line),
        };
    }
    let most = if is_verbose { usize::MAX } else { ROWS };
    add_moved(&mut block, "Layers", "layer", &comparison.layers, most);
    add_moved(&mut block, "Kernels", "kernel", &comparison.kernels, most);
    block.findings(comparison.findings.iter().map(|it| ("", it)));
    for note in &comparison.notes {
        block.status(Tone::Plain, "Note", &one_line(note));
    }
    block
}

/// Returns the verdict as a heading, such as "AFTER is slower".
pub fn headline(comparison: &Comparison) -> &'static str {
    match comparison.verdict {
        Verdict::Faster => "AFTER is faster",
        Verdict::Same => "AFTER is about as fast as BEFORE",
        Verdict::Slower => "AFTER is slower",
        Verdict::Incomparable => "The runs cannot be compared",
    }
}

/// Returns the figures behind the verdict, or the reason why there is none.
pub fn explanation(comparison: &Comparison) -> String {
    let (Some(metric), Some(before), Some(after)) =
        (comparison.metric, comparison.before_ns, comparison.after_ns)
    else {
        return comparison.reason.clone().unwrap_or_default();
    };
    let metric = match metric {
        Metric::Latency => "the median latency",
        Metric::GpuTime => "the GPU's time",
    };
    let ratio = after as f64 / before as f64;
    let size = match comparison.verdict {
        Verdict::Same => format!(
            "{:+.1}%, which is within {}%",
            (ratio - 1.0) * 100.0,
            comparison.margin_percent
        ),
        Verdict::Faster => format!("{:.2} times as fast", 1.0 / ratio),
        _ => format!("{ratio:.2} times as long"),
    };
    format!(
        "{metric} went from {} to {}: {size}",
        time(before),
        time(after)
    )
}

/// Returns a row's time before, its time after, and the change.
pub fn cells(row: &Moved) -> [String; 3] {
    let shown = |ns: Option<u64>| ns.map_or("-".to_owned(), time);
    let sign = if row.after_ns > row.before_ns {
        '+'
    } else {
        '-'
    };
    let change = format!("{sign}{}", time(row.change_ns()));
    [shown(row.before_ns), shown(row.after_ns), change]
}

fn add_moved(block: &mut Block, verb: &str, noun: &str, rows: &[Moved], most: usize) {
    if rows.is_empty() {
        return;
    }
    let shown = &rows[..rows.len().min(most)];
    let all = count(rows.len(), noun);
    let summary = match shown.len() < rows.len() {
        true => format!("{all} moved; these {most} moved the most"),
        false => format!("{all} moved"),
    };
    block.status(Tone::Plain, verb, &summary);
    let figures =
        |[before, after, change]: [String; 3]| format!("{before:>8} {after:>8} {change:>9}  ");
    let heading = figures(["before", "after", "change"].map(str::to_owned));
    let names = Vec::from_iter(shown.iter().map(|row| row.name.as_str()));
    let names = shortened(&names, table_width().saturating_sub(INDENT + heading.len()));
    block.verbatim(INDENT, &(heading + noun), &Style::new().dim());
    for (row, name) in shown.iter().zip(names) {
        block.verbatim(INDENT, &(figures(cells(row)) + &name), &Style::new());
    }
}
