//! Reads what trtexec prints, from TensorRT 7 on.

use std::sync::LazyLock;

use regex::Regex;

use super::{pattern, rows};
use crate::analysis::knowledge::{chip_with_sm, thresholds};
use crate::analysis::record::{Layer, Precision, Record, Timing, Workload, WorkloadKind};
use crate::base::error::{Error, Result};

const START: &str = "&&&& RUNNING TensorRT.trtexec";

/// Matches all that comes before a line's message.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| pattern(r"^.*?\[[IWEV]\] ?(?:\[TRT\] ?)?"));
static FIGURE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(min|max|mean|median|percentile\(99%\)) = ([\d.,e+-]+) ms"));
/// Matches a row of the layer table. The name comes last from TensorRT 8.6 on.
static LAYER_ROWS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        pattern(r"^(?<name>.+?) +(?<total>\d+[.,]\d+)(?: +\d+[.,]\d+){2,3}$"),
        pattern(r"^(?<total>\d+[.,]\d+)(?: +\d+[.,]\d+){3} +(?<name>.+)$"),
    ]
});

pub(super) fn is_one(text: &str) -> bool {
    let marks = [
        "TensorRT.trtexec",
        "=== Performance summary ===",
        "] Host Latency",
        "] total compute time: ",
        "=== Profile (",
    ];
    marks.iter().any(|mark| text.contains(mark)) || text.contains("GPU Compute Time: min")
}

/// Reads a log. Of several runs it reads the first that measured anything, with its repeats.
pub fn read(text: &str) -> Result<Record> {
    let mut runs: Vec<Run> = Vec::new();
    for line in rows::lines(text) {
        // A paste may lack the first line of each run.
        let is_next_summary = line.contains("=== Performance summary ===")
            && runs.last().is_some_and(|run| run.timing.median_ns > 0);
        if runs.is_empty() || line.contains(START) || is_next_summary {
            runs.push(Run::default());
        }
        if let Some(run) = runs.last_mut() {
            run.add(line);
        }
    }
    if runs.last().is_some_and(Run::is_cut_off) {
        return Err(super::cut_off());
    }
    let (measured, others): (Vec<_>, Vec<_>) = runs.into_iter().partition(Run::has_measured);
    let count = measured.len();
    let mut measured = measured.into_iter().map(Run::into_record);
    let Some(mut record) = measured.next() else {
        return unmeasured(others);
    };
    let mut are_repeats = true;
    for mut other in measured {
        match other.workload == record.workload && !record.workload.flags.is_empty() {
            true => record.repeats.append(&mut other.repeats),
            false => are_repeats = false,
        }
    }
    record
        .notes
        .extend((!are_repeats).then(|| super::first_of_several(count)));
    Ok(record)
}

/// Returns what a build's log tells, or the reason for which nothing was measured.
fn unmeasured(mut runs: Vec<Run>) -> Result<Record> {
    match runs.pop().map(|run| (run.passed, run)) {
        Some((_, run)) if run.timing.compute_ns.is_some() => Err(Error::invalid(
            "it has only the end of trtexec's summary, without the latency",
        )
        .help("give the whole log, or all of it from the first line with `Latency`")),
        Some((Some(true), run)) => Ok(run.into_record()),
        Some((Some(false), _)) => Err(Error::invalid("trtexec failed before it measured anything")
            .help("`jsetup explain FILE` looks for the cause")),
        _ => Err(super::cut_off()),
    }
}

#[derive(Default, PartialEq)]
enum Part {
    #[default]
    Other,
    /// A block of TensorRT 7's summary, which has a line for each figure.
    OldSummary(&'static str),
    Layers {
        iterations: f64,
        name_is_last: bool,
    },
    LayersOnGpu,
}

#[derive(Default)]
struct Run {
    record: Record,
    timing: Timing,
    part: Part,
    has_begun: bool,
    has_whole_summary: bool,
    passed: Option<bool>,
    began_at_s: Option<i64>,
    uses_dla: bool,
    /// The two clocks of the device's description, in MHz.
    compute_clock: Option<u32>,
    memory_clock: Option<u32>,
}

impl Run {
    fn has_measured(&self) -> bool {
        self.timing.median_ns > 0 || !self.record.layers.is_empty()
    }

    fn is_cut_off(&self) -> bool {
        let is_in_table = matches!(self.part, Part::Layers { .. });
        self.has_begun && self.passed.is_none() && (!self.has_whole_summary || is_in_table)
    }

    fn add(&mut self, line: &str) -> Option<()> {
        if let Some((_, rest)) = line.split_once("&&&& ") {
            match rest.split(' ').next()? {
                "RUNNING" => self.begin(rest),
                word => {
                    // The last line repeats the command, and a paste often has only that one.
                    if !self.has_begun {
                        self.begin(rest);
                    }
                    self.passed = Some(word == "PASSED");
                }
            }
            return None;
        }
        let (prefix, message) = line.split_at(PREFIX.find(line).map_or(0, |it| it.end()));
        let message = message.trim();
        if self.add_to_part(message).is_some() {
            return None;
        }
        if message.starts_with("Starting inference") {
            self.began_at_s = self.began_at_s.or(rows::clock_time(prefix));
        } else if let Some(rest) = message.strip_prefix("Timing trace has ") {
            self.timing.inferences = rows::count(rest.split(' ').next()?);
            self.timing.period_s = self.began_at_s.zip(rows::clock_time(prefix));
        } else if let Some((_, rest)) = message.split_once("coefficient of variance = ") {
            // trtexec warns from 1% on, which is less than repeated runs differ by.
            let variation = rows::decimal(rest.split('%').next()?)?;
            let note = format!(
                "the GPU's time varies by {variation:.1}% between inferences; pin the clocks and stop other programs for a steadier figure"
            );
            let is_large = variation / 100.0 > thresholds().least_saving.value;
            self.record.notes.extend(is_large.then_some(note));
        } else if let Some(rest) = message.strip_prefix("=== Profile (") {
            let iterations = rows::count(rest.split(' ').next()?)?.max(1) as f64;
            self.record.layers.clear();
            self.part = Part::Layers {
                iterations,
                name_is_last: false,
            };
        } else if let Some(block) = ["Host Latency", "Enqueue Time", "GPU Compute"]
            .iter()
            .find(|it| **it == message)
        {
            self.part = Part::OldSummary(block);
        } else if message.starts_with("---")
            && message.to_lowercase().contains("layers running on gpu")
        {
            self.part = Part::LayersOnGpu;
        } else if let Some((key, value)) = message.split_once(':') {
            self.add_value(key, value.trim());
        }
        None
    }

    fn begin(&mut self, line: &str) {
        self.has_begun = true;
        let command = line.split_once(" # ").map_or("", |(_, command)| command);
        let flags = command.split_whitespace().skip(1).map(str::to_owned);
        self.record.workload.flags = flags.collect();
        // The banner has 8401 for 8.4.1, and 100300 for 10.3.0.
        let digits = line
            .split_once("[TensorRT v")
            .and_then(|(_, it)| it.split(']').next());
        let version = match digits.and_then(|it| it.parse::<u32>().ok()) {
            Some(n @ ..10_000) => format!("{}.{}.{}", n / 1000, n / 100 % 10, n % 100),
            Some(n) => format!("{}.{}.{}", n / 10_000, n / 100 % 100, n % 100),
            None => return,
        };
        self.record.versions.insert("tensorrt".to_owned(), version);
    }

    /// Adds a line that belongs to the table or list in hand. Any other line gives `None`.
    fn add_to_part(&mut self, message: &str) -> Option<()> {
        match &mut self.part {
            Part::Layers { name_is_last, .. } if message.starts_with("Time(ms)") => {
                *name_is_last = true
            }
            Part::Layers {
                iterations,
                name_is_last,
            } => {
                let row = LAYER_ROWS[usize::from(*name_is_last)].captures(message)?;
                // The table's own mean has as few as two decimals.
                let mean_ns = rows::decimal(&row["total"])? * 1e6 / *iterations;
                match &row["name"] {
                    "Total" => self.part = Part::Other,
                    name => self.record.layers.push(Layer {
                        name: name.to_owned(),
                        duration_ns: Some(mean_ns.round() as u64),
                        ..Layer::default()
                    }),
                }
            }
            Part::LayersOnGpu => {
                let names = match message.strip_prefix("[GpuLayer] ") {
                    Some(name) => vec![name],
                    None => {
                        // TensorRT 7 lists them on one line, with a comma after each.
                        self.part = Part::Other;
                        message.strip_suffix(',')?.split(", ").collect()
                    }
                };
                let names = names.into_iter().filter(|_| self.uses_dla);
                self.record.dla_fallbacks.extend(names.map(str::to_owned));
            }
            _ => return None,
        }
        Some(())
    }

    fn add_value(&mut self, key: &str, value: &str) -> Option<()> {
        let word = value.split(' ').next().filter(|word| !word.is_empty())?;
        let whole = || u32::try_from(rows::count(word)?).ok();
        let megahertz = || Some((rows::decimal(word)? * 1e3).round() as u32);
        let Record {
            workload,
            board,
            versions,
            ..
        } = &mut self.record;
        match key {
            "Model" | "Prototxt" | "Load engine" => {
                let is_engine = key == "Load engine";
                workload.kind = Some(if is_engine {
                    WorkloadKind::Engine
                } else {
                    WorkloadKind::Model
                });
                workload.name = Some(value.to_owned());
            }
            "Precision" => workload.precision = lowest_precision(word),
            "DLACore" => self.uses_dla = whole().is_some(),
            "TensorRT version" if word.contains('.') => {
                drop(versions.insert("tensorrt".to_owned(), word.to_owned()))
            }
            "Selected Device" => board.gpu = Some(value.to_owned()),
            "Compute Capability" => board.sm = rows::capability(word),
            "SMs" => board.sm_count = whole(),
            "Device Global Memory" => board.memory_mb = rows::count(word),
            "Application Compute Clock Rate" | "Compute Clock Rate" => {
                self.compute_clock = megahertz()
            }
            "Application Memory Clock Rate" | "Memory Clock Rate" => {
                self.memory_clock = megahertz()
            }
            "Throughput" | "throughput" => self.timing.throughput_per_s = rows::decimal(word),
            "Total GPU Compute Time" | "total compute time" => self.has_whole_summary = true,
            "min" | "max" | "mean" | "median" | "percentile" => {
                let Part::OldSummary(block) = self.part else {
                    return None;
                };
                let is_other_percentile = key == "percentile" && !value.contains("at 99%");
                self.set(block, key, word, is_other_percentile);
            }
            _ => {
                for figure in FIGURE.captures_iter(value) {
                    self.set(key, &figure[1], &figure[2], false);
                }
            }
        }
        None
    }

    fn set(&mut self, measure: &str, statistic: &str, milliseconds: &str, is_skipped: bool) {
        let Some(value) = rows::decimal(milliseconds).filter(|_| !is_skipped) else {
            return;
        };
        let (value, timing) = ((value * 1e6).round() as u64, &mut self.timing);
        match (measure, statistic) {
            ("Latency" | "Host Latency", "median") => timing.median_ns = value,
            ("Latency" | "Host Latency", "min") => timing.min_ns = Some(value),
            ("Latency" | "Host Latency", "max") => timing.max_ns = Some(value),
            ("Latency" | "Host Latency", "mean") => timing.mean_ns = Some(value),
            ("Latency" | "Host Latency", _) => timing.p99_ns = Some(value),
            ("GPU Compute Time" | "GPU Compute", "median") => timing.compute_ns = Some(value),
            ("Enqueue Time", "median") => timing.enqueue_ns = Some(value),
            ("H2D Latency", "median") => timing.h2d_ns = Some(value),
            ("D2H Latency", "median") => timing.d2h_ns = Some(value),
            _ => {}
        }
    }

    fn into_record(mut self) -> Record {
        let record = &mut self.record;
        if record.workload.kind.is_none() {
            fill_from_flags(&mut record.workload);
        }
        let value_of = |flag: &str| {
            let mut flags = record.workload.flags.iter();
            flags.find_map(|it| Some(it.strip_prefix(flag)?.trim_start_matches('=').to_owned()))
        };
        let has = |flag| value_of(flag).is_some();
        let shapes = value_of("--shapes").or_else(|| value_of("--optShapes"));
        // The build's options say nothing of an engine that was loaded, or of a typed model.
        let is_typed = has("--stronglyTyped") || record.tensorrt_major() >= Some(11);
        let has_own_precision = is_typed || record.workload.kind == Some(WorkloadKind::Engine);
        let is_distorted = (has("--dumpProfile") || has("--exportProfile"))
            && !has("--separateProfileRun")
            && record.tensorrt_major() < Some(11);
        record.workload.shapes = shapes;
        record.workload.precision.take_if(|_| has_own_precision);
        if is_distorted && self.timing.median_ns > 0 {
            // Each launch then waits for its layer, which would pass for a slow CPU.
            self.timing.enqueue_ns = None;
            let note =
                "the layers were timed in the same run, which slows it; add --separateProfileRun";
            record.notes.push(note.to_owned());
        }
        // Neither clock is what its name says on these chips. The first is the GPU's highest, and the
        // second is the GPU's limit in the power mode.
        let chip = record.board.sm.and_then(chip_with_sm);
        if chip.is_some_and(|chip| chip.cuda_gives_gpu_limit)
            && self.memory_clock <= self.compute_clock
        {
            record.board.gpu_clock.max_mhz = self.memory_clock;
            record.board.top_gpu_mhz = self.compute_clock;
        }
        record
            .repeats
            .extend(Some(self.timing).filter(|it| it.median_ns > 0));
        self.record
    }
}

/// Takes the model and its precision from the command, for a paste that lacks the list of options.
fn fill_from_flags(workload: &mut Workload) {
    let flags = &workload.flags;
    let value_of = |name: &str| flags.iter().find_map(|it| it.strip_prefix(name));
    let engine = value_of("--loadEngine=").map(|name| (WorkloadKind::Engine, name));
    let model = value_of("--onnx=").map(|name| (WorkloadKind::Model, name));
    let Some((kind, name)) = engine.or(model) else {
        return;
    };
    // A pasted command may be shortened, so the lack of a flag does not prove FP32.
    let named = flags.iter().filter_map(|it| match it.strip_prefix("--")? {
        "best" => Some(Precision::Int8),
        word => word.parse::<Precision>().ok(),
    });
    workload.precision = workload.precision.or(named.max());
    workload.kind = Some(kind);
    workload.name = Some(name.to_owned());
}

/// Reads a list such as `FP32+FP16+INT8`.
fn lowest_precision(list: &str) -> Option<Precision> {
    list.split('+')
        .filter_map(|word| word.to_lowercase().parse().ok())
        .max()
}
