//! Picks the figure by which two runs are compared, and estimates its noise.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::side::Side;
use crate::analysis::knowledge::thresholds;
use crate::analysis::record::Record;
use crate::analysis::statistics::{median, sum};
use crate::analysis::units::time;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// The median time of one inference.
    Latency,
    /// The sum of all kernels and graphs, or else of all layers.
    GpuTime,
}

/// The figures are one metric's values for both runs. Neither is zero.
pub struct Figures {
    pub metric: Metric,
    pub before_ns: u64,
    pub after_ns: u64,
    /// The change, as a fraction of 1, that the runs' own repeats show to be noise.
    pub noise: f64,
}

impl Figures {
    pub fn ratio(&self) -> f64 {
        self.after_ns as f64 / self.before_ns as f64
    }
}

/// Returns the best figure that both runs have, or the reason why they cannot be compared.
/// `repetition` is how many times as often AFTER launched the same kernels, if that differs.
pub fn measure(before: &Side, after: &Side, repetition: Option<f64>) -> Result<Figures, String> {
    let both = |metric, figure: fn(&Side) -> Option<u64>| {
        let [before_ns, after_ns] = [before, after].map(|it| figure(it).filter(|ns| *ns > 0));
        Some(Figures {
            metric,
            before_ns: before_ns?,
            after_ns: after_ns?,
            noise: 0.0,
        })
    };
    if let Some(latency) = both(Metric::Latency, latency_ns) {
        let noise = spread(&before.record).max(spread(&after.record));
        return Ok(Figures { noise, ..latency });
    }
    let of_kernels = both(Metric::GpuTime, kernel_ns).map(|figures| match repetition {
        _ if is_replayed(&before.record) != is_replayed(&after.record) => Err(format!(
            "BEFORE has {}, and AFTER has {}; ncu times only a sample of the kernels, at other clocks",
            holds(before),
            holds(after)
        )),
        Some(times) => Err(format!(
            "AFTER launched the same kernels {times:.2} times as often, so the runs did different amounts of work; for equal work it took {} where BEFORE took {}",
            time((figures.after_ns as f64 / times) as u64),
            time(figures.before_ns)
        )),
        None if (is_cut(before) || is_cut(after)) && !share_a_count(before, after) => Err(
            "a run was ended by --duration, and no kernel shows that both did the same amount of work; have the program do a fixed amount".to_owned(),
        ),
        None if are_unrelated(&before.record, &after.record) => Err(
            "the runs are of different workloads, and have no kernel in common".to_owned(),
        ),
        None => Ok(figures),
    });
    match (of_kernels, both(Metric::GpuTime, layer_ns)) {
        (Some(Ok(figures)), _) | (_, Some(figures)) => Ok(figures),
        (Some(Err(reason)), None) => Err(reason),
        (None, None) => Err(format!(
            "BEFORE has {}, and AFTER has {}; both need a latency, or both the times of kernels or of layers",
            holds(before),
            holds(after)
        )),
    }
}

fn latency_ns(side: &Side) -> Option<u64> {
    Some(side.analysis.latency?.median_ns)
}

fn kernel_ns(side: &Side) -> Option<u64> {
    Some(sum(side.record.kernels.iter().map(|it| it.duration_ns)))
}

fn layer_ns(side: &Side) -> Option<u64> {
    Some(sum(side.record.layers.iter().flat_map(|it| it.duration_ns)))
}

fn are_unrelated(before: &Record, after: &Record) -> bool {
    let names = [before, after].map(|it| it.workload.name.as_ref());
    let kernels = HashSet::<_>::from_iter(before.kernels.iter().map(|it| &it.name));
    matches!(names, [Some(a), Some(b)] if a != b)
        && after.kernels.iter().all(|it| !kernels.contains(&it.name))
}

fn is_cut(side: &Side) -> bool {
    side.record.workload.duration_s.is_some()
}

/// Whether both runs launched some repeated kernel about equally often, as they do at a fixed frame
/// rate.
fn share_a_count(before: &Side, after: &Side) -> bool {
    let repeated = before.record.kernels.iter().filter(|it| it.launches > 1);
    let counts = HashMap::<_, _>::from_iter(repeated.map(|it| (&it.name, it.launches as f64)));
    after.record.kernels.iter().any(|it| {
        let change = counts
            .get(&it.name)
            .map(|count| it.launches as f64 / count - 1.0);
        change.is_some_and(|change| change.abs() <= thresholds().clear_change.value)
    })
}

fn is_replayed(record: &Record) -> bool {
    record.gpu.as_ref().is_some_and(|gpu| gpu.replayed)
}

/// Names the best figure that a run has.
fn holds(side: &Side) -> &'static str {
    let has = |figure: fn(&Side) -> Option<u64>| figure(side) > Some(0);
    if has(latency_ns) {
        "a latency"
    } else if has(kernel_ns) && is_replayed(&side.record) {
        "kernel times from ncu"
    } else if has(kernel_ns) {
        "kernel times from a trace"
    } else if has(layer_ns) {
        "layer times"
    } else {
        "no time"
    }
}

/// Returns how far the medians of a run's repeats lie apart, as a fraction of their median. It is
/// twice their median deviation, so that one disturbed repeat cannot hide a real change. The number
/// of inferences plays no part, since those of one repeat share its engine and its board's state.
fn spread(record: &Record) -> f64 {
    let medians = || record.repeats.iter().map(|it| it.median_ns as f64);
    let deviation = median(medians())
        .and_then(|middle| median(medians().map(|it| (it - middle).abs() / middle)));
    2.0 * deviation.unwrap_or(0.0)
}
