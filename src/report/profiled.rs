//! Renders what `profile` has measured: each board's analysis, and several boards side by side.

use console::{Alignment, Style, measure_text_width, pad_str};

use super::analysis::{self, Options};
use super::document::TargetReport;
use super::style::{Block, Tone, table_width};
use crate::analysis::Analysis;
use crate::analysis::units::{percent, time};
use crate::base::text::printable;

const INDENT: usize = 4;
const GAP: usize = 2;

/// A figure is the title of a row, with the way to get its cell for one board.
type Figure = (&'static str, fn(&Analysis) -> Option<String>);

const FIGURES: [Figure; 11] = [
    ("latency", |it| Some(time(it.latency?.median_ns))),
    ("99th percentile", |it| it.latency?.p99_ns.map(time)),
    ("per second", |it| {
        Some(format!("{:.1}", it.throughput_per_s?))
    }),
    ("kernel time", |it| it.gpu?.kernel_ns.map(time)),
    ("GPU busy", |it| it.gpu?.busy_share.map(percent)),
    ("power mode", |it| it.board.as_ref()?.power_mode.clone()),
    ("GPU clock", |it| {
        Some(format!("{} MHz", it.board.as_ref()?.gpu_mhz?))
    }),
    ("GPU load", |it| it.board.as_ref()?.gpu_load.map(percent)),
    ("hottest", |it| {
        Some(format!("{:.1} C", it.board.as_ref()?.max_temperature_c?))
    }),
    ("power", |it| {
        Some(format!(
            "{:.1} W",
            f64::from(it.board.as_ref()?.power_mw?) / 1e3
        ))
    }),
    ("main cause", |it| {
        Some(it.findings.first()?.cause.to_string())
    }),
];

/// Adds the analysis of a target's profile, and the paths of the files that it left.
pub fn add_analysis(block: &mut Block, prefix: &str, report: &TargetReport) {
    if let Some((record, found)) = report.measured.as_ref().zip(report.analysis.as_ref()) {
        let options = Options {
            without_kernels: true,
            ..Options::default()
        };
        block.0 += &analysis::render(record, found, options).0;
        block.0.push('\n');
    }
    for path in report.record.iter().chain(&report.downloads) {
        block.status(Tone::Good, "Saved", &format!("{prefix}{}", path.display()));
    }
}

/// Renders a table with a column for each board that has an analysis, if there are several. Columns
/// that do not fit the terminal go into further tables.
pub fn side_by_side(reports: &[TargetReport]) -> Block {
    let boards = reports.iter().filter(|report| report.same_as.is_none());
    let boards = Vec::from_iter(boards.filter_map(|it| Some((&it.name, it.analysis.as_ref()?))));
    let mut block = Block::default();
    if boards.len() < 2 {
        return block;
    }
    let is_known = |(_, cell): &&Figure| boards.iter().any(|(_, it)| cell(it).is_some());
    let figures = Vec::from_iter(FIGURES.iter().filter(is_known));
    let titles = figures.iter().map(|(title, _)| (*title).to_owned());
    let titles = padded(String::new(), titles, Alignment::Left);
    let mut tables: Vec<Vec<String>> = Vec::new();
    for (name, found) in &boards {
        let cells = (figures.iter()).map(|(_, cell)| cell(found).unwrap_or("-".to_owned()));
        let column = padded((*name).clone(), cells, Alignment::Right);
        let room = table_width().saturating_sub(INDENT + GAP + measure_text_width(&column[0]));
        if (tables.last()).is_none_or(|lines| measure_text_width(&lines[0]) > room) {
            tables.push(titles.clone());
        }
        for (line, cell) in tables.last_mut().into_iter().flatten().zip(column) {
            *line += &format!("{:GAP$}{cell}", "");
        }
    }
    for lines in tables {
        block.0.push('\n');
        block.verbatim(INDENT, &lines.join("\n"), &Style::new());
    }
    block
}

/// Returns a column whose cells all have one width.
fn padded(head: String, cells: impl Iterator<Item = String>, side: Alignment) -> Vec<String> {
    let cells = Vec::from_iter([head].into_iter().chain(cells).map(|it| printable(&it)));
    let width = cells.iter().map(|it| measure_text_width(it)).max();
    let pad = |cell: &String| pad_str(cell, width.unwrap_or(0), side, None).into_owned();
    cells.iter().map(pad).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::record::{Record, Timing};
    use crate::report::document::Role;

    fn board(name: &str, median_ns: u64, mode: Option<&str>) -> TargetReport {
        let mut record = Record::default();
        record.board.power_mode = mode.map(str::to_owned);
        record.repeats.push(Timing {
            median_ns,
            ..Timing::default()
        });
        TargetReport {
            analysis: Some(Analysis::of(&record)),
            ..TargetReport::new(name, Role::Board)
        }
    }

    #[test]
    fn each_board_has_a_column_and_unknown_rows_are_left_out() {
        let failed = TargetReport::new("off", Role::Board);
        let boards = [
            board("orin", 1_160_000, Some("MAXN")),
            failed,
            board("nano", 37_300_000, None),
        ];
        let shown = side_by_side(&boards).plain();
        let lines = Vec::from_iter(shown.lines().skip(1));
        assert_eq!(
            lines,
            [
                "                   orin     nano",
                "    latency     1.16 ms  37.3 ms",
                "    power mode     MAXN        -",
            ]
        );
        assert_eq!(side_by_side(&boards[..2]).plain(), "");
    }

    #[test]
    fn many_boards_fit_the_terminal() {
        let boards = Vec::from_iter((10..40).map(|n| board(&format!("orin{n}"), 1000, None)));
        let shown = side_by_side(&boards).plain();
        assert!(shown.lines().all(|line| line.len() <= table_width()));
        assert!(boards.iter().all(|board| shown.contains(&board.name)));
    }
}
