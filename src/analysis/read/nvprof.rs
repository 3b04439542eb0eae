//! Reads nvprof's summary, GPU trace and metrics, as CSV or text.

use std::sync::LazyLock;

use regex::Regex;

use super::activity::{Activity, Event, Tally, work_named};
use super::table::{Row, walk};
use super::{Parsed, counters, pattern, rows};
use crate::analysis::record::{KernelMetrics, Record};

const HEADERS: &[&[&str]] = &[
    &["time", "calls", "name"],
    &["start", "duration", "stream", "name"],
    &["kernel", "invocations", "metricname"],
];
const MEMORY_METRICS: [&str; 5] = ["dram", "sysmem", "l2", "tex", "shared"];

/// Matches the line that starts a part of the output.
static PART: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\W*=+\d*=+ (\w[\w ]* result|API calls):"));
/// Matches a row of the text summary, also with commas in place of its spaces.
static SUMMARY_ROW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:([A-Za-z][A-Za-z ()]*):)? *([\d.,]+)%",
        r"[ ,]+(\S+?s)[ ,]+(\d+)(?:[ ,]+\S+?s){3}[ ,]+(.+)$",
    ))
});
static METRIC_ROW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\d+) +([a-z]\w+) .* (\w+ \(\d+\)|\S+)$"));

pub fn read(text: &str) -> Record {
    parse(text).map(|parsed| parsed.record).unwrap_or_default()
}

/// Reads a log that may hold several runs, of which the first with kernels counts.
pub(super) fn first_run(text: &str) -> Option<Parsed> {
    // Processes that run together all start before the first result.
    let parts = text.split("NVPROF is profiling process");
    let mut runs = Vec::from_iter(parts.filter_map(parse));
    let count = runs.len();
    let first = runs.iter().position(|it| !it.record.kernels.is_empty());
    let mut run = (count > 0).then(|| runs.swap_remove(first.unwrap_or(0)))?;
    if count > 1 {
        run.record.notes.push(super::first_of_several(count));
    }
    Some(run)
}

fn parse(text: &str) -> Option<Parsed> {
    let mut output = Output::default();
    let (mut title, mut start) = ("", 0);
    for found in PART.captures_iter(text) {
        output.add_part(title, &text[start..found.get(0)?.start()]);
        (title, start) = (found.get(1)?.as_str(), found.get(0)?.end());
    }
    output.add_part(title, &text[start..]);
    let denies_kernels = !title.is_empty() && text.contains("No kernels were profiled");
    if output.rows == 0 && !denies_kernels {
        return (!title.is_empty()).then(|| Parsed {
            record: Record::default(),
            is_cut_off: true,
        });
    }
    let mut record = match denies_kernels {
        true => output.activity.into_trace(),
        false => output.activity.into_summary(),
    };
    record.merge(counters::record(output.results));
    record.board.gpu = output.gpu;
    // Each row is rounded to a hundredth.
    let lacks_rows = output.percent.is_some_and(|sum| sum < 99.0);
    let is_cut_off = output.is_cut_off || lacks_rows;
    Some(Parsed { record, is_cut_off })
}

#[derive(Default)]
struct Output {
    activity: Activity,
    results: Vec<KernelMetrics>,
    gpu: Option<String>,
    rows: usize,
    /// The sum of the stated shares of the GPU's activities.
    percent: Option<f64>,
    is_cut_off: bool,
}

impl Output {
    fn add_part(&mut self, title: &str, text: &str) {
        // Before CUDA 9 the calls are a part of their own, and rows have no type.
        let kind = match title {
            "API calls" => title,
            // This part lists the activities again, for each range.
            "NVTX result" => return,
            _ => "GPU activities",
        };
        let before = self.rows;
        let walked = walk(text, HEADERS, |row| {
            self.add_row(row, kind);
        });
        if self.rows > before {
            self.is_cut_off = walked.is_cut_off;
        } else {
            self.add_text(text, kind);
        }
    }

    /// Adds a row of CSV. A text table has no row of units, so its rows are passed over.
    fn add_row(&mut self, row: &Row, kind: &str) -> Option<()> {
        let device = row.get("device");
        if row.has("metricname") {
            let launches = rows::count(row.get("invocations")?)?;
            self.add_metric(
                row.get("kernel")?,
                launches,
                row.get("metricname")?,
                row.get("avg")?,
            );
        } else if row.has("start") {
            let (start, duration) = (
                row.nanoseconds("start", None)?,
                row.nanoseconds("duration", None)?,
            );
            let name = row.get("name")?;
            match row.get("stream") {
                Some(_) => {
                    let kinds = [row.get("srcmemtype"), row.get("dstmemtype")];
                    let is_pageable = kinds[0].map(|_| kinds.contains(&Some("Pageable")));
                    let number = device.and_then(rows::device_number).unwrap_or(0);
                    self.add_event(name, number, (start, duration), is_pageable);
                }
                None => self
                    .activity
                    .calls
                    .add(name.split(' ').next()?, Tally::one(duration)),
            }
        } else {
            let tally = Tally {
                count: rows::count(row.get("calls")?)?,
                duration_ns: row.nanoseconds("time", None)?,
            };
            let kind = row.get("type").unwrap_or(kind);
            self.add_summary(kind, row.get("name")?, tally, row.get("time%"));
        }
        if let Some((name, _)) = device.and_then(|it| it.rsplit_once(" (")) {
            self.gpu = Some(name.to_owned());
        }
        None
    }

    fn add_text<'a>(&mut self, text: &'a str, mut kind: &'a str) {
        let (mut kernel, mut name_column) = (None, None);
        for whole in text.lines() {
            let line = whole.trim();
            if let Some(found) = SUMMARY_ROW.captures(line) {
                kind = found.get(1).map_or(kind, |it| it.as_str());
                if let (Some(duration_ns), Some(count)) = (time(&found[3]), rows::count(&found[4]))
                {
                    self.add_summary(
                        kind,
                        &found[5],
                        Tally { count, duration_ns },
                        Some(&found[2]),
                    );
                }
            } else if let Some(name) = line.strip_prefix("Kernel: ") {
                kernel = Some(name);
            } else if let Some((name, found)) =
                kernel.and_then(|it| Some((it, METRIC_ROW.captures(line)?)))
            {
                self.add_metric(
                    name,
                    rows::count(&found[1]).unwrap_or(1),
                    &found[2],
                    &found[3],
                );
            } else if line.starts_with("Start") && line.contains("Stream") {
                name_column = whole.rfind("Name");
            } else if let Some((figures, name)) =
                name_column.and_then(|at| whole.split_at_checked(at))
            {
                self.add_trace_line(figures, name.trim());
            }
        }
    }

    fn add_trace_line(&mut self, figures: &str, name: &str) -> Option<()> {
        let mut words = figures.split_whitespace();
        let (start, duration) = (time(words.next()?)?, time(words.next()?)?);
        // A call of the API is in no stream.
        if words.next_back()? == "-" && !name.starts_with('[') {
            self.activity
                .calls
                .add(name.split(' ').next()?, Tally::one(duration));
        } else {
            self.add_event(
                name,
                0,
                (start, duration),
                Some(figures.contains("Pageable")),
            );
        }
        None
    }

    fn add_summary(&mut self, kind: &str, name: &str, tally: Tally, percent: Option<&str>) {
        self.rows += 1;
        if kind == "API calls" {
            self.activity.calls.add(name, tally);
        } else if kind == "GPU activities" {
            self.activity.summary_row(name, tally);
            if let Some(percent) = percent.and_then(rows::decimal) {
                *self.percent.get_or_insert(0.0) += percent;
            }
        }
    }

    fn add_event(&mut self, name: &str, device: i64, times: (u64, u64), is_pageable: Option<bool>) {
        self.rows += 1;
        // A kernel's name ends in the number of its launch.
        let launch = name.strip_suffix(']').and_then(|it| it.rsplit_once(" ["));
        let name = launch
            .filter(|(_, id)| id.parse::<u64>().is_ok())
            .map_or(name, |it| it.0);
        self.activity.event(&Event {
            name,
            work: work_named(name),
            device,
            start_ns: times.0.try_into().unwrap_or(i64::MAX),
            duration_ns: times.1,
            bytes: None,
            is_pageable,
        });
    }

    fn add_metric(&mut self, kernel: &str, launches: u64, metric: &str, value: &str) -> Option<()> {
        self.rows += 1;
        if self.results.last().is_none_or(|last| last.name != kernel) {
            self.results.push(KernelMetrics {
                name: kernel.to_owned(),
                launches,
                ..KernelMetrics::default()
            });
        }
        let result = self.results.last_mut()?;
        if metric == "achieved_occupancy" {
            result.occupancy_percent = Some(rows::decimal(value)? * 100.0);
            return None;
        }
        // A unit's use is a level from 0 to 10, as in `High (9)`. The busiest unit is the limit.
        let unit = metric.strip_suffix("_utilization")?;
        let percent = match value.strip_suffix('%') {
            Some(percent) => rows::decimal(percent)?,
            None => rows::decimal(value.split(['(', ')']).nth(1)?)? * 10.0,
        };
        let figure = match unit {
            _ if MEMORY_METRICS.contains(&unit) => &mut result.memory_percent,
            _ if unit.ends_with("_fu") || unit == "issue_slot" => &mut result.compute_percent,
            _ => return None,
        };
        *figure = Some(figure.unwrap_or(0.0).max(percent));
        None
    }
}

/// Reads a time with its unit, such as `1.2340ms`.
fn time(word: &str) -> Option<u64> {
    let (number, unit) = word.split_at(word.find(char::is_alphabetic)?);
    Some((rows::decimal(number)? * rows::scale(unit)?).round() as u64)
}
