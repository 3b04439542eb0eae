//! Loads the thresholds, name patterns and facts about chips from `catalog/analysis.yaml`.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::record::Board;
use crate::jetpack::catalog::{Citations, Confidence, catalog};

/// Where an entry comes from. It is read only so that no entry can lack it.
#[derive(Deserialize)]
struct Attested {
    #[serde(rename = "confidence")]
    _confidence: Confidence,
    #[serde(rename = "source")]
    _source: Citations,
}

/// The knowledge is all of the file, which explains each entry.
#[derive(Deserialize)]
pub struct Knowledge {
    pub thresholds: Thresholds,
    pub names: Names,
    pub precisions: Precisions,
    pub power_rails: PowerRails,
    pub chips: Vec<Chip>,
}

#[derive(Deserialize)]
pub struct Threshold {
    pub value: f64,
    #[serde(flatten)]
    _attested: Attested,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Thresholds {
    pub least_saving: Threshold,
    pub clear_change: Threshold,
    pub moved_share: Threshold,
    pub same_work_share: Threshold,
    pub working_load: Threshold,
    pub saturated_load: Threshold,
    pub sustained_samples: Threshold,
    pub steady_share: Threshold,
    pub rare_share: Threshold,
    pub slow_clock: Threshold,
    pub slow_memory_clock: Threshold,
    pub heat_margin_c: Threshold,
    pub full_memory: Threshold,
    pub swap_growth_mb: Threshold,
    pub busy_core: Threshold,
    pub starved_load: Threshold,
    pub full_precision_share: Threshold,
    pub cast_share: Threshold,
    pub enqueue_share: Threshold,
    pub short_gap_us: Threshold,
    pub launch_share: Threshold,
    pub idle_share: Threshold,
    pub transfer_share: Threshold,
    pub traced_copy_share: Threshold,
    pub memory_load: Threshold,
    pub unit_near_limit: Threshold,
    pub unit_low: Threshold,
    pub unit_lead: Threshold,
    pub low_occupancy: Threshold,
    pub kernel_share: Threshold,
}

#[derive(Deserialize)]
pub struct Names {
    pub full_precision_kernels: Pattern,
    pub reduced_precision_kernels: Pattern,
    pub cast_kernels: Pattern,
    pub cast_layers: Pattern,
    pub launch_calls: Pattern,
    pub loading_calls: Pattern,
}

#[derive(Deserialize)]
pub struct Pattern {
    #[serde(deserialize_with = "regex")]
    pattern: Regex,
    #[serde(flatten)]
    _attested: Attested,
}

impl Pattern {
    pub fn matches(&self, name: &str) -> bool {
        self.pattern.is_match(name)
    }
}

fn regex<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Regex, D::Error> {
    Regex::new(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

#[derive(Deserialize)]
pub struct Precisions {
    pub fp16: Ability,
    pub int8: Ability,
    pub tensor_cores: Ability,
}

/// An ability is something that GPUs have from one compute capability on.
#[derive(Deserialize)]
pub struct Ability {
    from_sm: u32,
    #[serde(default)]
    except: Vec<u32>,
    /// The most by which it speeds up work that was in FP32.
    pub speedup: f64,
    #[serde(flatten)]
    _attested: Attested,
}

impl Ability {
    pub fn is_in(&self, sm: u32) -> bool {
        sm >= self.from_sm && !self.except.contains(&sm)
    }
}

#[derive(Deserialize)]
pub struct PowerRails {
    pub sums: Vec<Vec<String>>,
    #[serde(flatten)]
    _attested: Attested,
}

#[derive(Deserialize)]
pub struct Chip {
    pub soc: String,
    pub tegrastats_marks: Vec<String>,
    #[serde(default)]
    pub cuda_gives_gpu_limit: bool,
    pub throttle_c: Option<f64>,
    pub gpu_mhz: Option<GpuClocks>,
    pub memory_mhz: Option<MemoryClocks>,
    #[serde(default)]
    multiprocessors: Vec<Module>,
    #[serde(flatten)]
    _attested: Attested,
}

#[derive(Deserialize, Clone, Copy)]
pub struct GpuClocks {
    pub lowest_limit: u32,
    pub slowest_module: u32,
    pub fastest_module: u32,
}

#[derive(Deserialize, Clone, Copy)]
pub struct MemoryClocks {
    pub usual: u32,
    pub fastest_module: u32,
}

#[derive(Deserialize)]
struct Module {
    from_memory_mb: u64,
    count: u32,
}

impl Chip {
    /// Returns the fewest multiprocessors that a module with this much memory has when all are on.
    pub fn multiprocessors(&self, memory_mb: u64) -> Option<u32> {
        let fitting = self
            .multiprocessors
            .iter()
            .filter(|it| memory_mb >= it.from_memory_mb);
        fitting.map(|module| module.count).max()
    }

    pub fn sm(&self) -> Option<u32> {
        catalog().soc(&self.soc)?.sm
    }
}

pub fn knowledge() -> &'static Knowledge {
    static FILE: LazyLock<Knowledge> = LazyLock::new(|| {
        serde_yaml::from_str(include_str!("../../catalog/analysis.yaml"))
            .expect("the catalog is compiled in, and a test reads all of it")
    });
    &FILE
}

pub fn thresholds() -> &'static Thresholds {
    &knowledge().thresholds
}

pub fn chip_with_sm(sm: u32) -> Option<&'static Chip> {
    knowledge().chips.iter().find(|chip| chip.sm() == Some(sm))
}

/// Returns the Jetson's chip, or `None` for another machine or an unknown one.
pub fn chip_of(board: &Board) -> Option<&'static Chip> {
    let named = knowledge()
        .chips
        .iter()
        .find(|chip| Some(&chip.soc) == board.soc.as_ref());
    named.or_else(|| chip_with_sm(board.sm?))
}
