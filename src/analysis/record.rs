//! The record of one run, which `profile` saves and every reader fills in part. A part that is not
//! known is `None` or empty. A record is a stored format, so a new field must have a default.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::kernel::Kernel;
use super::telemetry::Telemetry;

/// The end of a saved record's file name, after its label.
pub const SUFFIX: &str = ".profile.json";
/// The most latencies that [`Record::distribution_ns`] holds.
pub const DISTRIBUTION_POINTS: usize = 500;

/// The version of the record's format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Serialize, Deserialize, JsonSchema)]
pub struct FormatVersion(pub u32);

impl Default for FormatVersion {
    fn default() -> Self {
        Self(1)
    }
}

/// A record holds all that is known of one run: what ran, on which board, and what was measured.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Record {
    /// The version of this format. The key also tells a record from other JSON.
    pub jsetup_profile: FormatVersion,
    pub label: Option<String>,
    /// The name of the target that ran it.
    pub target: Option<String>,
    /// When the run started, in RFC 3339.
    pub recorded_at: Option<String>,
    pub workload: Workload,
    /// The version of each tool, by names such as `tensorrt`, `cuda`, `l4t`, `nsys` and `jsetup`.
    pub versions: BTreeMap<String, String>,
    pub board: Board,
    /// The timed runs of the workload, one for each repeat.
    pub repeats: Vec<Timing>,
    /// Latencies at evenly spaced ranks of all timed inferences, in rising order.
    pub distribution_ns: Vec<u64>,
    /// The totals of a traced run. They are absent if no profiler watched the GPU.
    pub gpu: Option<GpuTotals>,
    /// The kernels and whole CUDA graphs, the longest first.
    pub kernels: Vec<Kernel>,
    /// What ncu or nvprof's counters say of kernels, by the kernel's name.
    pub kernel_metrics: Vec<KernelMetrics>,
    /// The CPU's calls of CUDA, the longest first.
    pub api_calls: Vec<ApiCall>,
    /// The program's own NVTX ranges, the longest first.
    pub ranges: Vec<ApiCall>,
    pub copies: Vec<Copies>,
    /// The layers of a TensorRT engine, in the order in which they run.
    pub layers: Vec<Layer>,
    /// The layers that were meant for the DLA, and run on the GPU.
    pub dla_fallbacks: Vec<String>,
    pub telemetry: Telemetry,
    /// By how much each of the board's throttle counters, such as `oc3`, rose during the run.
    pub throttle_events: BTreeMap<String, u64>,
    /// What a reader of the figures should know, such as that a file held several runs.
    pub notes: Vec<String>,
}

impl Record {
    pub fn tensorrt_major(&self) -> Option<u32> {
        self.versions
            .get("tensorrt")?
            .split('.')
            .next()?
            .parse()
            .ok()
    }
}

/// The workload is what ran. It holds no secret, and no environment variable.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Workload {
    pub kind: Option<WorkloadKind>,
    /// The model's or engine's path, the image, the unit or the program.
    pub name: Option<String>,
    /// trtexec's flags for a model or an engine, and otherwise the program's arguments.
    pub flags: Vec<String>,
    pub model_sha256: Option<String>,
    /// The lowest precision that the engine's builder was allowed.
    pub precision: Option<Precision>,
    /// The shapes of the inputs, as trtexec's `--shapes` takes them.
    pub shapes: Option<String>,
    /// The seconds after which `--duration` ended the trace, whatever work was done by then.
    pub duration_s: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WorkloadKind {
    Model,
    Engine,
    Command,
    Container,
    Service,
}

/// A precision is a format of numbers. The widest comes first.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Precision {
    Fp32,
    Tf32,
    Bf16,
    Fp16,
    Fp8,
    Int8,
    Fp4,
    Int4,
}

/// The board is the machine that ran the workload, with its settings at the time.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Board {
    /// The product's name, as in the device tree.
    pub model: Option<String>,
    /// The chip's id in the catalog, such as `t234`.
    pub soc: Option<String>,
    /// The GPU's name, as CUDA gives it.
    pub gpu: Option<String>,
    /// The GPU's compute capability, as in sm_87. It decides which precisions the GPU has.
    pub sm: Option<u32>,
    /// The number of multiprocessors that were switched on.
    pub sm_count: Option<u32>,
    pub memory_mb: Option<u64>,
    pub power_mode: Option<String>,
    /// The fastest mode that the board's nvpmodel offers.
    pub fastest_power_mode: Option<String>,
    /// The highest GPU clock that any power mode allows.
    pub top_gpu_mhz: Option<u32>,
    pub gpu_clock: ClockLimits,
    pub memory_clock: ClockLimits,
    pub cpu_clock: ClockLimits,
}

/// The limits within which a governor may move a clock. A pinned clock has equal limits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClockLimits {
    pub min_mhz: Option<u32>,
    pub max_mhz: Option<u32>,
}

impl ClockLimits {
    /// Whether the clock is pinned. That is unknown unless both limits are known.
    pub fn is_pinned(self) -> Option<bool> {
        Some(self.min_mhz? == self.max_mhz?)
    }
}

/// A timing sums up the inferences of one timed run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Timing {
    pub inferences: Option<u64>,
    /// The median time of one inference from the host's side, copies included.
    pub median_ns: u64,
    pub p99_ns: Option<u64>,
    pub min_ns: Option<u64>,
    pub max_ns: Option<u64>,
    pub mean_ns: Option<u64>,
    pub throughput_per_s: Option<f64>,
    /// The median time that the GPU computed.
    pub compute_ns: Option<u64>,
    /// The median time that the CPU took to launch one inference.
    pub enqueue_ns: Option<u64>,
    /// The median time of the copy to the GPU.
    pub h2d_ns: Option<u64>,
    /// The median time of the copy from the GPU.
    pub d2h_ns: Option<u64>,
    /// When the inferences began and ended, on the clock of the telemetry's `started_at_s`.
    pub period_s: Option<(i64, i64)>,
}

/// The GPU's totals in a traced run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GpuTotals {
    /// The sum of all kernels' times.
    pub kernel_ns: Option<u64>,
    /// The sum of the CUDA graphs whose kernels were not traced.
    pub graph_ns: Option<u64>,
    /// The sum of all copies' times.
    pub copy_ns: Option<u64>,
    /// Whether a profiler ran each kernel alone, as ncu does. The kernels are then a sample of the
    /// run, and their times need not match a trace's.
    pub replayed: bool,
    pub timeline: Option<Timeline>,
}

/// A timeline sums up when the GPU worked. Work that overlaps counts once, and several GPUs add up.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Timeline {
    pub gpus: u32,
    /// The time from the start of the GPU's first work to the end of its last.
    pub span_ns: u64,
    /// The time in which a kernel or a graph ran.
    pub busy_ns: u64,
    /// The time in which only copies ran.
    pub copying_ns: u64,
    /// The idle time in gaps so short that they lie between the launches of one pass.
    pub short_gaps_ns: u64,
    /// The idle time before the GPU had done the first twentieth of its computing.
    pub early_idle_ns: u64,
}

/// The counters of one kernel, as means of its launches that are weighted by time.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct KernelMetrics {
    pub name: String,
    pub launches: u64,
    /// The time of the launches that were counted.
    pub duration_ns: Option<u64>,
    /// The use of the multiprocessors, in percent of their peak.
    pub compute_percent: Option<f64>,
    /// The use of the busiest part of the memory system, in percent of its peak. On a Jetson it
    /// covers the caches, and not the DRAM.
    pub memory_percent: Option<f64>,
    pub occupancy_percent: Option<f64>,
    pub theoretical_occupancy_percent: Option<f64>,
    pub tensor_percent: Option<f64>,
    /// How many times the grid fills the GPU.
    pub waves: Option<f64>,
}

/// A function of CUDA or a named range, with the totals of all its calls.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ApiCall {
    pub name: String,
    pub calls: u64,
    pub duration_ns: u64,
}

/// The totals of all copies in one direction.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Copies {
    pub direction: Direction,
    pub count: u64,
    pub duration_ns: u64,
    pub bytes: Option<u64>,
    /// The time of those that had pageable memory at one end.
    pub pageable_ns: Option<u64>,
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    ToDevice,
    ToHost,
    OnDevice,
    #[default]
    Other,
}

/// A layer of a TensorRT engine.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Layer {
    pub name: String,
    /// The layer's mean time in one inference.
    pub duration_ns: Option<u64>,
    pub precision: Option<Precision>,
    /// TensorRT's type for the layer, such as `Reformat`.
    pub kind: Option<String>,
}
