//! Reads the raw and details pages of Nsight Compute, as CSV or text, by launch or by kernel.

use std::sync::LazyLock;

use regex::Regex;

use super::table::{Row, walk};
use super::{Parsed, counters, pattern, rows};
use crate::analysis::record::{Board, KernelMetrics, Record};

#[derive(Clone, Copy)]
enum Metric {
    Duration,
    Compute,
    Memory,
    Occupancy,
    TheoreticalOccupancy,
    Tensor,
    Waves,
    Multiprocessors,
}

/// Each metric's name, and the labels that the details page has given it.
const METRICS: &[(Metric, &str, &[&str])] = &[
    (Metric::Duration, "gpu__time_duration.sum", &["Duration"]),
    (
        Metric::Compute,
        "sm__throughput.avg.pct_of_peak_sustained_elapsed",
        &[
            "Compute (SM) Throughput",
            "Compute (SM) [%]",
            "SM [%]",
            "SOL SM",
        ],
    ),
    (
        Metric::Memory,
        "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed",
        &["Memory Throughput", "Memory [%]", "SOL Memory"],
    ),
    (
        Metric::Occupancy,
        "sm__warps_active.avg.pct_of_peak_sustained_active",
        &["Achieved Occupancy"],
    ),
    (
        Metric::TheoreticalOccupancy,
        "sm__maximum_warps_per_active_cycle_pct",
        &["Theoretical Occupancy"],
    ),
    (
        Metric::Tensor,
        "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active",
        &[],
    ),
    (
        Metric::Waves,
        "launch__waves_per_multiprocessor",
        &["Waves Per SM"],
    ),
    (Metric::Multiprocessors, "launch__sm_count", &["# SMs"]),
];

/// Matches the line that starts a kernel's sections, and captures the kernel's name.
static KERNEL_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(.+?)(?: ?\(\d+, ?\d+, ?\d+\)x\(\d+, ?\d+, ?\d+\), ",
        r"|, \d{4}-\S+-\d+ [\d:]+, Context |, Block Size |, Context \d+, Stream )",
    ))
});
static INVOCATIONS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"Invocations (\d+)|(\d+) invocations?"));

pub fn read(text: &str) -> Record {
    parse(text).map(|parsed| parsed.record).unwrap_or_default()
}

pub(super) fn parse(text: &str) -> Option<Parsed> {
    let mut page = Page::default();
    let headers: &[&[&str]] = &[&["id", "kernelname"], &["kernelname", "invocations"]];
    let walked = walk(text, headers, |row| {
        page.add_row(row);
    });
    let is_cut_off = match walked.tables {
        0 => page.add_text(text)?,
        _ => walked.is_cut_off || page.results.is_empty(),
    };
    // People often append one run for each kernel, so the tables are kept together.
    let tables = walked.tables;
    let note = format!("one file holds {tables} tables of ncu, and their launches are added up");
    let record = Record {
        notes: Vec::from_iter((tables > 1).then_some(note)),
        board: page.board,
        ..counters::record(page.results)
    };
    Some(Parsed { record, is_cut_off })
}

#[derive(Default)]
struct Page {
    results: Vec<KernelMetrics>,
    /// What tells the last result's rows from the next result's.
    last_key: String,
    board: Board,
}

impl Page {
    fn begin(&mut self, name: &str, launches: u64, capability: Option<&str>) {
        self.results.push(KernelMetrics {
            name: name.to_owned(),
            launches,
            ..KernelMetrics::default()
        });
        self.board.sm = self.board.sm.or(capability.and_then(rows::capability));
    }

    /// Adds a row of CSV. The raw page has a column for each metric, and the details page a row.
    fn add_row(&mut self, row: &Row) -> Option<()> {
        let name = row.get("kernelname")?;
        let launches = match row.get("invocations") {
            Some(invocations) => rows::count(invocations)?,
            None => rows::count(row.get("id")?).map(|_| 1)?,
        };
        let parts = ["id", "processid", "blocksize", "gridsize"].map(|key| row.get(key));
        let key = format!("{} {parts:?} {name}", row.table);
        if key != self.last_key || !row.has("metricname") {
            self.last_key = key;
            self.begin(name, launches, row.get("cc"));
        }
        if let Some(label) = row.get("metricname") {
            let is_it = |it: &&(_, &str, &[&str])| it.1 == label || it.2.contains(&label);
            let (metric, ..) = METRICS.iter().find(is_it)?;
            let value = row.any(&["metricvalue", "average"])?;
            return self.set(*metric, row.get("metricunit").unwrap_or(""), value);
        }
        for (metric, key, _) in METRICS {
            if let Some(value) = row.get(key) {
                self.set(*metric, row.unit(key).unwrap_or(""), value);
            }
        }
        self.board.gpu = Some(row.get("device__attribute_display_name")?.to_owned());
        None
    }

    /// Adds the text page, and tells whether it is cut off. Other text gives `None`.
    fn add_text(&mut self, text: &str) -> Option<bool> {
        let (mut is_summary, mut has_ruler, mut is_in_table) = (false, false, false);
        let mut previous = "";
        for line in text.lines().map(str::trim) {
            if let Some(found) = KERNEL_LINE.captures(line) {
                let invocations = INVOCATIONS.captures(line);
                let count =
                    invocations.and_then(|it| it.get(1).or(it.get(2))?.as_str().parse().ok());
                let capability = line
                    .rsplit_once(", CC ")
                    .and_then(|(_, it)| it.split(',').next());
                self.begin(&found[1], count.unwrap_or(1), capability);
                (is_summary, is_in_table) = (count.is_some(), true);
            } else if line.starts_with("---") {
                has_ruler = true;
                // The ruler that ends a table is the one that follows a value.
                is_in_table = !previous.ends_with(|c: char| c.is_ascii_digit() || c == 'a');
            } else if line.starts_with("Section:") {
                is_in_table = true;
            } else if line.is_empty() {
                is_in_table = false;
            } else {
                self.add_line(line, is_summary);
            }
            previous = line;
        }
        (has_ruler && !self.results.is_empty()).then_some(is_in_table)
    }

    fn add_line(&mut self, line: &str, is_summary: bool) -> Option<()> {
        let (metric, rest) = METRICS.iter().find_map(|(metric, name, labels)| {
            let mut labels = labels.iter().chain([name]);
            let rest = labels.find_map(|label| line.strip_prefix(label)?.strip_prefix(' '))?;
            Some((*metric, rest.trim()))
        })?;
        let (unit, values) = rest.split_at(rest.find(|c: char| c.is_ascii_digit())?);
        // A summary gives the minimum, the maximum and the mean.
        let value = if is_summary {
            values.rsplit(' ').next()?
        } else {
            values
        };
        self.set(metric, unit.trim(), value)
    }

    fn set(&mut self, metric: Metric, unit: &str, value: &str) -> Option<()> {
        let result = self.results.last_mut()?;
        let figure = match metric {
            Metric::Duration => {
                let each = rows::nanoseconds(value, rows::scale(unit)?)?;
                result.duration_ns = Some(each.saturating_mul(result.launches));
                return None;
            }
            Metric::Multiprocessors => {
                self.board.sm_count = rows::count(value)?.try_into().ok();
                return None;
            }
            Metric::Waves => &mut result.waves,
            // `Memory Throughput` is also the label of a figure in bytes a second.
            _ if unit != "%" => return None,
            Metric::Compute => &mut result.compute_percent,
            Metric::Memory => &mut result.memory_percent,
            Metric::Occupancy => &mut result.occupancy_percent,
            Metric::TheoreticalOccupancy => &mut result.theoretical_occupancy_percent,
            Metric::Tensor => &mut result.tensor_percent,
        };
        *figure = Some(rows::decimal(value)?);
        None
    }
}
