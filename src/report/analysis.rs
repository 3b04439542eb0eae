//! Renders an analysis on one screen: where the time goes, and what to try.

use console::Style;

use super::names::shortened;
use super::style::{Block, Tone, table_width, width};
use crate::analysis::Analysis;
use crate::analysis::record::{ApiCall, Record};
use crate::analysis::statistics::{fraction, sum, whole_median};
use crate::analysis::units::{percent, time};
use crate::analysis::working::Working;
use crate::base::text::{count, one_line, wrapping};

const ROWS: usize = 5;
const FINDINGS_IN_FULL: usize = 3;
const INDENT: usize = 4;
/// The column at which the text beside a verb starts.
const TEXT_COLUMN: usize = 12;

/// What to show besides the figures and the findings.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Whether every finding is shown in full, and the tables are longer.
    pub verbose: bool,
    /// Whether the caller has shown the kernels already.
    pub without_kernels: bool,
}

pub fn render(record: &Record, analysis: &Analysis, options: Options) -> Block {
    let mut block = Block::default();
    for (verb, line) in figures(record, analysis) {
        block.status(Tone::Good, verb, &line);
    }
    let shown = if options.verbose { 4 * ROWS } else { ROWS };
    layers(analysis).add_to(&mut block, shown);
    if !options.without_kernels {
        kernels(record, analysis).add_to(&mut block, shown);
    }
    if options.verbose || analysis.kernels.is_empty() {
        calls(&record.api_calls, "Calls", "call").add_to(&mut block, shown);
        calls(&record.ranges, "Ranges", "range").add_to(&mut block, shown);
    }
    for note in &record.notes {
        block.status(Tone::Plain, "Note", &one_line(note));
    }
    findings(&mut block, analysis, options);
    if analysis.findings.is_empty() {
        let has_layer_times = analysis.layers.iter().any(|it| it.duration_ns.is_some());
        match analysis.latency.is_some() || analysis.gpu.is_some() || has_layer_times {
            true => block.status(Tone::Good, "Found", "no known cause of slowness in what was measured"),
            false => block.status(Tone::Plain, "Found", "no known cause of slowness, but these files time no work on the GPU; add trtexec's log or a profiler's report"),
        };
    }
    block
}

/// Returns the lines that sum a run up, each with its heading.
pub(super) fn figures(record: &Record, analysis: &Analysis) -> Vec<(&'static str, String)> {
    let lines = [
        ("Run", run(record)),
        ("Latency", latency(record, analysis)),
        ("Inference", inference(record)),
        ("GPU", gpu(record)),
        ("Board", board(record, analysis)),
    ];
    let known = lines.into_iter().filter(|(_, parts)| !parts.is_empty());
    Vec::from_iter(known.map(|(verb, parts)| (verb, one_line(&parts.join(", ")))))
}

fn run(record: &Record) -> Vec<String> {
    let (workload, board) = (&record.workload, &record.board);
    let parts = [
        record.label.clone(),
        workload
            .name
            .as_ref()
            .and_then(|it| Some(it.rsplit('/').next()?.to_owned())),
        workload.precision.map(|it| it.to_string()),
        record
            .versions
            .get("tensorrt")
            .filter(|_| !record.repeats.is_empty() || !record.layers.is_empty())
            .map(|it| format!("TensorRT {it}")),
        board
            .model
            .as_ref()
            .or(board.gpu.as_ref())
            .map(|it| format!("on {it}")),
    ];
    parts.into_iter().flatten().collect()
}

fn latency(record: &Record, analysis: &Analysis) -> Vec<String> {
    let Some(latency) = analysis.latency else {
        return Vec::new();
    };
    let medians = || record.repeats.iter().map(|it| it.median_ns);
    let range = medians()
        .min()
        .zip(medians().max())
        .filter(|_| record.repeats.len() > 1);
    let parts = [
        Some(format!("median {}", time(latency.median_ns))),
        latency
            .p99_ns
            .map(|it| format!("99th percentile {}", time(it))),
        analysis
            .throughput_per_s
            .map(|it| format!("{it:.1} a second")),
        range.map(|(least, most)| {
            format!(
                "{} repeats from {} to {}",
                record.repeats.len(),
                time(least),
                time(most)
            )
        }),
    ];
    parts.into_iter().flatten().collect()
}

/// Says where the time of one inference goes.
fn inference(record: &Record) -> Vec<String> {
    let repeats = || record.repeats.iter();
    let latency = whole_median(repeats().map(|it| it.median_ns)).unwrap_or(0);
    let copies = repeats().filter_map(|it| Some(it.h2d_ns?.saturating_add(it.d2h_ns?)));
    let parts = [
        part(
            "computing",
            whole_median(repeats().filter_map(|it| it.compute_ns)),
            latency,
        ),
        part("copies", whole_median(copies), latency),
        part(
            "launch calls",
            whole_median(repeats().filter_map(|it| it.enqueue_ns)),
            0,
        ),
    ];
    parts.into_iter().flatten().collect()
}

fn part(what: &str, nanoseconds: Option<u64>, whole: u64) -> Option<String> {
    let share = fraction(nanoseconds?, whole).map(|it| format!(" ({})", percent(it)));
    Some(format!(
        "{what} {}{}",
        time(nanoseconds?),
        share.unwrap_or_default()
    ))
}

fn gpu(record: &Record) -> Vec<String> {
    let Some(gpu) = &record.gpu else {
        return Vec::new();
    };
    let parts = match &gpu.timeline {
        Some(it) => vec![
            part("computing", Some(it.busy_ns), it.span_ns),
            part("copies", Some(it.copying_ns), it.span_ns),
            part(
                "idle",
                Some(it.span_ns.saturating_sub(sum([it.busy_ns, it.copying_ns]))),
                it.span_ns,
            ),
            (it.gpus > 1).then(|| format!("added up over {} GPUs", it.gpus)),
        ],
        None => vec![
            part("kernels", gpu.kernel_ns, 0),
            part("graphs", gpu.graph_ns.filter(|it| *it > 0), 0),
            part("copies", gpu.copy_ns, 0),
            gpu.replayed
                .then(|| "each run alone by the profiler".to_owned()),
        ],
    };
    parts.into_iter().flatten().collect()
}

fn board(record: &Record, analysis: &Analysis) -> Vec<String> {
    let Some(board) = &analysis.board else {
        return Vec::new();
    };
    let working = Working::of(record);
    let (used, all) = (working.0.len(), record.telemetry.samples.len());
    let parts = [
        board.power_mode.as_ref().map(|it| format!("mode {it}")),
        board.gpu_mhz.map(|it| format!("GPU {it} MHz")),
        board.gpu_load.map(|it| format!("GPU load {}", percent(it))),
        working
            .median(|it| it.memory_mhz)
            .map(|it| format!("memory {it:.0} MHz")),
        board.max_temperature_c.map(|it| format!("up to {it:.1} C")),
        board
            .power_mw
            .map(|it| format!("{:.1} W", f64::from(it) / 1e3)),
        (used < all).then(|| format!("from the {used} of {all} samples that show the work")),
    ];
    parts.into_iter().flatten().collect()
}

/// A table lists layers, kernels or calls, the longest first.
struct Table {
    verb: &'static str,
    noun: &'static str,
    /// The heading of the column before the name.
    detail: &'static str,
    /// Each row's name, time and detail.
    rows: Vec<(String, Option<u64>, String)>,
}

fn layers(analysis: &Analysis) -> Table {
    let rows = analysis.layers.iter().map(|layer| {
        let precision = layer.precision.map(|it| it.to_string());
        (
            layer.name.clone(),
            layer.duration_ns,
            precision.unwrap_or_default(),
        )
    });
    let is_typed = analysis
        .layers
        .iter()
        .any(|layer| layer.precision.is_some());
    Table {
        verb: "Layers",
        noun: "layer",
        detail: if is_typed { "precision" } else { "" },
        rows: rows.collect(),
    }
}

fn kernels(record: &Record, analysis: &Analysis) -> Table {
    let kernels = analysis
        .kernels
        .iter()
        .map(|it| (it.name.clone(), it.duration_ns, it.launches.to_string()));
    let graphs = record.kernels.iter().filter(|it| it.graph);
    let graphs = graphs.map(|it| {
        (
            format!("[{}, as a whole]", it.name),
            Some(it.duration_ns),
            it.launches.to_string(),
        )
    });
    let mut rows = Vec::from_iter(kernels.chain(graphs));
    rows.sort_by_key(|row| std::cmp::Reverse(row.1));
    Table {
        verb: "Kernels",
        noun: "kernel",
        detail: "launches",
        rows,
    }
}

fn calls(calls: &[ApiCall], verb: &'static str, noun: &'static str) -> Table {
    let rows = calls
        .iter()
        .map(|it| (it.name.clone(), Some(it.duration_ns), it.calls.to_string()));
    Table {
        verb,
        noun,
        detail: "count",
        rows: rows.collect(),
    }
}

impl Table {
    fn add_to(&self, block: &mut Block, most: usize) {
        if self.rows.is_empty() {
            return;
        }
        let shown = &self.rows[..self.rows.len().min(most)];
        let total = sum(self.rows.iter().filter_map(|row| row.1));
        let all = count(self.rows.len(), self.noun);
        let headline = match fraction(sum(shown.iter().filter_map(|row| row.1)), total) {
            None => format!("{all}, which these files do not time"),
            Some(_) if shown.len() == self.rows.len() => all,
            Some(share) => format!(
                "the {most} longest of {all} take {} of {}",
                percent(share),
                time(total)
            ),
        };
        block.status(Tone::Good, self.verb, &headline);
        let detail_width = shown
            .iter()
            .map(|row| row.2.len())
            .fold(self.detail.len(), usize::max);
        let figures = |time: &str, share: &str, detail: &str| {
            format!("{time:>8} {share:>6} {detail:>detail_width$}  ")
        };
        let heading = figures("time", "share", self.detail);
        let room = table_width().saturating_sub(INDENT + heading.len());
        let names = shortened(
            &Vec::from_iter(shown.iter().map(|row| row.0.as_str())),
            room,
        );
        block.verbatim(INDENT, &(heading + self.noun), &Style::new().dim());
        for ((_, duration, detail), name) in shown.iter().zip(names) {
            let share = duration.and_then(|it| fraction(it, total));
            let share = share.map_or("-".to_owned(), |it| format!("{:.1}%", it * 100.0));
            let line = figures(&duration.map_or("-".to_owned(), time), &share, detail) + &name;
            block.verbatim(INDENT, &line, &Style::new());
        }
    }
}

fn findings(block: &mut Block, analysis: &Analysis, options: Options) {
    let in_full = if options.verbose {
        usize::MAX
    } else {
        FINDINGS_IN_FULL
    };
    for (at, finding) in analysis.findings.iter().enumerate() {
        let headline = format!("{} [{}]", one_line(&finding.summary), finding.cause);
        if at <= in_full {
            block.0.push('\n');
        }
        if at >= in_full {
            block.status(Tone::Warning, "Also", &headline);
            continue;
        }
        block.status(Tone::Warning, "Slow", &headline);
        for line in &finding.evidence {
            let bullet = wrapping(width() - TEXT_COLUMN)
                .initial_indent("- ")
                .subsequent_indent("  ");
            block.verbatim(
                TEXT_COLUMN,
                &textwrap::fill(&one_line(line), bullet),
                &Style::new(),
            );
        }
        match at > 0 && analysis.findings[at - 1].fix == finding.fix {
            true => block.status(Tone::Plain, "Fix", "the same as above"),
            false => block.status(Tone::Plain, "Fix", &finding.fix.to_string()),
        };
    }
}
