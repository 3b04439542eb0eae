//! Reads the tables of `nsys stats`, as CSV or text, from nsys 2019 on.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::Parsed;
use super::activity::{Activity, Event, Tally, direction_in, work_named};
use super::rows;
use super::table::{Row, walk};
use crate::analysis::record::Record;
use crate::base::error::Result;

const HEADERS: &[&[&str]] = &[
    &["totaltime"],
    &["total", "operation"],
    &["total", "operations"],
    &["start", "duration", "strm"],
];
const COUNTS: &[&str] = &["instances", "numcalls", "calls", "count", "operations"];

/// What a row tells of. Several reports list the same things, and only the first of them counts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Kernel,
    Copy,
    Size,
    Call,
    Range,
}

pub fn read(text: &str) -> Record {
    parse(text).map(|parsed| parsed.record).unwrap_or_default()
}

pub(super) fn parse(text: &str) -> Option<Parsed> {
    let mut stats = Stats::default();
    let walked = walk(text, HEADERS, |row| {
        stats.add(row);
    });
    let denies_kernels = text.contains("does not contain CUDA kernel data");
    if walked.tables == 0 && !denies_kernels {
        return None;
    }
    let is_cut_off = walked.is_cut_off || stats.lacks_rows() || stats.rows == 0 && !denies_kernels;
    let mut record = match denies_kernels {
        true => stats.activity.into_trace(),
        false => stats.activity.into_summary(),
    };
    let launched_graphs = record
        .api_calls
        .iter()
        .any(|it| it.name.contains("GraphLaunch"));
    if launched_graphs
        || record
            .gpu
            .as_ref()
            .is_some_and(|gpu| gpu.timeline.is_some())
    {
        let note = "nsys's tables leave out CUDA graphs that were traced as wholes; \
            give the report or its SQLite export to count any";
        record.notes.push(note.to_owned());
    }
    let runs = stats.summaries.values().map(HashSet::len).max();
    let several = runs.filter(|runs| *runs > 1);
    record.notes.extend(several.map(super::first_of_several));
    Some(Parsed { record, is_cut_off })
}

/// Rewrites the tables of `--format json` as CSV.
pub(super) fn json_as_csv(text: &str) -> Result<String> {
    let quoted = |cell: &str| format!("\"{}\"", cell.replace('"', "\"\""));
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), quoted);
    let mut lines = Vec::new();
    for table in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        let table = table.map_err(|error| super::bad_json(&error))?;
        let rows = table
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_object);
        for (at, row) in rows.enumerate() {
            lines.extend(
                (at == 0).then(|| Vec::from_iter(row.keys().map(|it| quoted(it))).join(",")),
            );
            lines.push(Vec::from_iter(row.values().map(cell)).join(","));
        }
    }
    Ok(lines.join("\n") + "\n")
}

#[derive(Default)]
struct Stats {
    activity: Activity,
    first_tables: HashMap<Subject, usize>,
    /// The kernel summaries that list each kernel. A run has one such table.
    summaries: HashMap<String, HashSet<usize>>,
    rows: usize,
    /// The times and stated percentages of the kernel summary's rows.
    shares: Vec<(u64, f64)>,
}

impl Stats {
    fn add(&mut self, row: &Row) -> Option<()> {
        let name = row.any(&["name", "operation", "range"])?;
        self.rows += 1;
        let subject = subject(row, name)?;
        let is_other_view = ["category", "start", "gridxyz"]
            .iter()
            .any(|it| row.has(it));
        if subject == Subject::Kernel && !is_other_view {
            let tables = self.summaries.entry(name.to_owned()).or_default();
            tables.insert(row.table);
        }
        if *self.first_tables.entry(subject).or_insert(row.table) != row.table {
            return None;
        }
        if subject == Subject::Size {
            self.activity.copies(direction_in(name)?).bytes = bytes(row, "total");
            return None;
        }
        if row.has("start") {
            self.activity.event(&event(row, name)?);
            return None;
        }
        let tally = Tally {
            count: rows::count(row.any(COUNTS)?)?,
            duration_ns: row.nanoseconds("totaltime", Some("ns"))?,
        };
        match subject {
            Subject::Call => self.activity.calls.add(name, tally),
            Subject::Range => self
                .activity
                .ranges
                .add(name.trim_start_matches(':'), tally),
            _ => self.activity.summary_row(name, tally),
        }
        if subject == Subject::Kernel && !row.has("category") {
            let percent = rows::decimal(row.get("time%")?.trim_end_matches('%'))?;
            self.shares.push((tally.duration_ns, percent));
        }
        None
    }

    /// Whether the longest kernel has a greater share of the rows than nsys gave it of the whole.
    /// Some versions round the percentage down to a whole number.
    fn lacks_rows(&self) -> bool {
        let sum: f64 = self.shares.iter().map(|(time, _)| *time as f64).sum();
        let longest = self.shares.iter().max_by_key(|(time, _)| *time);
        longest.is_some_and(|(time, percent)| {
            let rounding = if percent.fract() == 0.0 { 1.0 } else { 0.1 };
            *time as f64 / sum * 100.0 > percent + rounding
        })
    }
}

fn subject(row: &Row, name: &str) -> Option<Subject> {
    let after_cu = name.strip_prefix("cuda").or(name.strip_prefix("cu"));
    let is_of_cuda = after_cu.is_some_and(|rest| rest.starts_with(char::is_uppercase));
    if row.has("total") {
        Some(Subject::Size)
    } else if row.has("range") {
        Some(Subject::Range)
    } else if row.has("numcalls") || row.has("calls") || row.get("category") == Some("CUDA_API") {
        is_of_cuda.then_some(Subject::Call)
    } else if name.starts_with('[') && !name.starts_with("[CUDA graph ") {
        Some(Subject::Copy)
    } else {
        (row.has("instances") || row.has("start")).then_some(Subject::Kernel)
    }
}

/// Reads a row of the report `cuda_gpu_trace`.
fn event<'a>(row: &Row, name: &'a str) -> Option<Event<'a>> {
    let kinds = [row.get("srcmemkd"), row.get("dstmemkd")];
    Some(Event {
        name,
        work: work_named(name),
        device: row.get("device").and_then(rows::device_number).unwrap_or(0),
        start_ns: row.nanoseconds("start", Some("ns"))?.try_into().ok()?,
        duration_ns: row.nanoseconds("duration", Some("ns"))?,
        bytes: bytes(row, "bytes"),
        is_pageable: kinds[0].map(|_| kinds.contains(&Some("Pageable"))),
    })
}

fn bytes(row: &Row, key: &str) -> Option<u64> {
    let scale = match row.unit(key)? {
        "b" => 1.0,
        "kb" => 1e3,
        "mb" => 1e6,
        "gb" => 1e9,
        "kib" => 1024.0,
        "mib" => 1024.0 * 1024.0,
        _ => return None,
    };
    Some((rows::decimal(row.get(key)?)? * scale).round() as u64)
}
