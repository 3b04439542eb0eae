//! The analysis of a record, which is also the JSON of `analyze`.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use super::causes;
use super::record::{Precision, Record};
use super::statistics::{fraction, median, whole_median};
use super::working::Working;
use crate::base::finding::Finding;

/// An analysis says where a run's time goes, and what to try. A part that the files cannot tell is
/// null or empty.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Analysis {
    /// The time of one inference from the host's side, copies included. Of several repeats it is
    /// the median.
    pub latency: Option<Latency>,
    pub throughput_per_s: Option<f64>,
    pub gpu: Option<GpuTime>,
    /// The kernels, the longest first. CUDA graphs that were traced as wholes are not among them.
    pub kernels: Vec<KernelTime>,
    /// The layers, the longest first.
    pub layers: Vec<LayerTime>,
    pub board: Option<BoardState>,
    /// The causes of slowness, the most costly first.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Latency {
    pub median_ns: u64,
    pub p99_ns: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct GpuTime {
    /// The sum of all kernels' times.
    pub kernel_ns: Option<u64>,
    /// The sum of the CUDA graphs whose kernels were not traced.
    pub graph_ns: Option<u64>,
    pub copy_ns: Option<u64>,
    /// The share of the time, from the GPU's first work to its last, in which it computed or copied.
    pub busy_share: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct KernelTime {
    pub name: String,
    pub launches: u64,
    /// The total time of all launches.
    pub duration_ns: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct LayerTime {
    pub name: String,
    /// The layer's mean time in one inference.
    pub duration_ns: Option<u64>,
    pub precision: Option<Precision>,
}

/// The board's state is given as medians of the time in which the workload ran.
#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
pub struct BoardState {
    pub power_mode: Option<String>,
    pub gpu_mhz: Option<u32>,
    pub gpu_load: Option<f64>,
    /// The highest temperature of all samples.
    pub max_temperature_c: Option<f64>,
    pub power_mw: Option<u32>,
}

impl Analysis {
    pub fn of(record: &Record) -> Self {
        let working = Working::of(record);
        let repeats = || record.repeats.iter();
        let latency = whole_median(repeats().map(|it| it.median_ns)).map(|median_ns| Latency {
            median_ns,
            p99_ns: whole_median(repeats().filter_map(|it| it.p99_ns)),
        });
        let mut layers = Vec::from_iter(record.layers.iter().map(|layer| LayerTime {
            name: layer.name.clone(),
            duration_ns: layer.duration_ns,
            precision: layer.precision,
        }));
        layers.sort_by_key(|layer| Reverse(layer.duration_ns));
        Self {
            latency,
            throughput_per_s: median(repeats().filter_map(|it| it.throughput_per_s)),
            gpu: record.gpu.as_ref().map(|gpu| GpuTime {
                kernel_ns: gpu.kernel_ns,
                graph_ns: gpu.graph_ns,
                copy_ns: gpu.copy_ns,
                busy_share: gpu.timeline.as_ref().and_then(|it| {
                    fraction(it.busy_ns.saturating_add(it.copying_ns), it.span_ns).map(rounded)
                }),
            }),
            kernels: kernels(record),
            layers,
            board: Some(board(record, &working)).filter(|it| *it != BoardState::default()),
            findings: causes::find(record, &working),
        }
    }
}

fn rounded(fraction: f64) -> f64 {
    (fraction * 1e4).round() / 1e4
}

fn kernels(record: &Record) -> Vec<KernelTime> {
    let row = |name: &String, launches, duration_ns| KernelTime {
        name: name.clone(),
        launches,
        duration_ns,
    };
    if record.kernels.is_empty() {
        // Counters can be collected without any time.
        let counted = record.kernel_metrics.iter();
        return counted
            .map(|it| row(&it.name, it.launches, it.duration_ns))
            .collect();
    }
    let timed = record.kernels.iter().filter(|kernel| !kernel.graph);
    let mut rows = Vec::from_iter(timed.map(|it| row(&it.name, it.launches, Some(it.duration_ns))));
    rows.sort_by_key(|row| Reverse(row.duration_ns));
    rows
}

fn board(record: &Record, working: &Working) -> BoardState {
    let whole = |median: Option<f64>| median.map(|it| it.round() as u32);
    BoardState {
        power_mode: record.board.power_mode.clone(),
        gpu_mhz: whole(working.median(|it| it.gpu_mhz)),
        gpu_load: working.median(|it| it.gpu_load).map(rounded),
        max_temperature_c: record.telemetry.max_temperature_c(),
        power_mw: whole(working.median(|it| it.power_mw)),
    }
}
