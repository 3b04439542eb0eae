//! The board's clocks, load, temperature, power and memory over time.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most samples that a record holds.
const MOST_SAMPLES: usize = 2000;

/// The telemetry is a bounded series of samples, oldest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Telemetry {
    /// The board's local time at which `at_ms` is 0, in seconds since 1970.
    pub started_at_s: Option<i64>,
    pub samples: Vec<Sample>,
}

/// A sample is the board's state at one moment. A load is a fraction of 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Sample {
    /// The time since the series began.
    pub at_ms: Option<u64>,
    pub gpu_mhz: Option<u32>,
    pub gpu_load: Option<f64>,
    /// The number of the GPU's processing clusters that were switched off.
    pub gpu_clusters_off: Option<u32>,
    pub memory_mhz: Option<u32>,
    /// The use of the memory's bandwidth at that clock.
    pub memory_load: Option<f64>,
    /// The clock of the fastest core.
    pub cpu_mhz: Option<u32>,
    /// The load of the busiest core.
    pub cpu_load: Option<f64>,
    pub cores: Option<u32>,
    pub cores_off: Option<u32>,
    /// The temperature of the chip's hottest sensor.
    pub temperature_c: Option<f64>,
    /// The power that the whole module drew.
    pub power_mw: Option<u32>,
    pub ram_used_mb: Option<u64>,
    pub ram_total_mb: Option<u64>,
    pub swap_used_mb: Option<u64>,
}

impl Telemetry {
    pub fn max_temperature_c(&self) -> Option<f64> {
        self.samples
            .iter()
            .filter_map(|it| it.temperature_c)
            .reduce(f64::max)
    }

    /// Makes a series of any number of samples. Of too many it keeps evenly spaced ones, and the
    /// hottest.
    pub fn new(started_at_s: Option<i64>, mut samples: Vec<Sample>) -> Self {
        if samples.len() > MOST_SAMPLES {
            let heat = |at: &usize| samples[*at].temperature_c.unwrap_or(f64::MIN);
            let hottest = (0..samples.len()).max_by(|a, b| heat(a).total_cmp(&heat(b)));
            let step = samples.len().div_ceil(MOST_SAMPLES - 1);
            let numbered = samples.into_iter().enumerate();
            let kept = numbered.filter(|(at, _)| at % step == 0 || Some(*at) == hottest);
            samples = kept.map(|(_, sample)| sample).collect();
        }
        Self {
            started_at_s,
            samples,
        }
    }
}
