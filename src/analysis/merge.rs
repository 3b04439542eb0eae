//! Joins the partial records of one run.

use std::collections::{HashMap, VecDeque};

use super::record::{Board, DISTRIBUTION_POINTS, Layer, Record, Timing, Workload};

/// Fills each named field of `$mine` that is unknown from `$theirs`.
macro_rules! fill {
    ($mine:expr, $theirs:expr; $($field:ident),+) => {
        $(if is_unknown(&$mine.$field) {
            $mine.$field = std::mem::take(&mut $theirs.$field);
        })+
    };
}

fn is_unknown<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Record {
    /// Adds what `other` knows of the same run. Where both know a part, this record's stays, so
    /// nothing counts twice. A timing that is not one of this record's is a further repeat.
    pub fn merge(&mut self, mut other: Record) {
        self.merge_timings(&mut other);
        self.merge_gpu(&mut other);
        merge_layers(&mut self.layers, std::mem::take(&mut other.layers));
        self.workload.merge(&mut other.workload);
        self.board.merge(&mut other.board);
        fill!(self, other; label, target, recorded_at, kernel_metrics, api_calls, copies);
        fill!(self, other; ranges, dla_fallbacks, telemetry, throttle_events);
        for (tool, version) in other.versions {
            self.versions.entry(tool).or_insert(version);
        }
        other.notes.retain(|note| !self.notes.contains(note));
        self.notes.append(&mut other.notes);
    }

    fn merge_timings(&mut self, other: &mut Record) {
        let mut unmatched = Vec::from_iter(0..self.repeats.len());
        for mut theirs in std::mem::take(&mut other.repeats) {
            let same = |at: &usize| self.repeats[*at].is_other_view_of(&theirs);
            match unmatched.iter().position(same) {
                Some(found) => self.repeats[unmatched.remove(found)].merge(&mut theirs),
                None => self.repeats.push(theirs),
            }
        }
        self.distribution_ns.append(&mut other.distribution_ns);
        self.distribution_ns = distribution(std::mem::take(&mut self.distribution_ns));
    }

    /// A trace's kernels win over those that ncu replayed, which are only a sample.
    fn merge_gpu(&mut self, other: &mut Record) {
        let rank = |record: &Record| {
            let gpu = record.gpu.as_ref();
            gpu.map(|gpu| {
                (
                    !record.kernels.is_empty(),
                    !gpu.replayed,
                    gpu.timeline.is_some(),
                )
            })
        };
        if rank(other) > rank(self) {
            std::mem::swap(&mut self.gpu, &mut other.gpu);
            std::mem::swap(&mut self.kernels, &mut other.kernels);
        }
        fill!(self, other; kernels);
        if let (Some(mine), Some(theirs)) = (&mut self.gpu, &mut other.gpu) {
            fill!(mine, theirs; kernel_ns, graph_ns, copy_ns);
        }
    }
}

impl Timing {
    /// Whether both are one run, as trtexec's log and its `--exportTimes` each tell it. Only the
    /// log tells when the run was, and the export may include the warm-up.
    fn is_other_view_of(&self, other: &Self) -> bool {
        let is_close = self.median_ns.abs_diff(other.median_ns) <= self.median_ns / 50;
        self.period_s.is_some() != other.period_s.is_some() && is_close
    }

    fn merge(&mut self, other: &mut Self) {
        if other.period_s.is_some() {
            std::mem::swap(self, other);
        }
        fill!(self, other; inferences, p99_ns, min_ns, max_ns, mean_ns, throughput_per_s);
        fill!(self, other; compute_ns, enqueue_ns, h2d_ns, d2h_ns, period_s);
    }
}

impl Workload {
    fn merge(&mut self, other: &mut Self) {
        fill!(self, other; kind, name, flags, model_sha256, precision, shapes, duration_s);
    }
}

impl Board {
    fn merge(&mut self, other: &mut Self) {
        // trtexec's log tells only the upper limit, which must not hide that the clock was pinned.
        if self.gpu_clock.is_pinned().is_none() && other.gpu_clock.is_pinned().is_some() {
            self.gpu_clock = other.gpu_clock;
        }
        fill!(self, other; model, soc, gpu, sm, sm_count, memory_mb, power_mode);
        fill!(self, other; fastest_power_mode, top_gpu_mhz, gpu_clock, memory_clock, cpu_clock);
    }
}

/// Joins layers by name. Those of one name are paired in order.
fn merge_layers(mine: &mut Vec<Layer>, theirs: Vec<Layer>) {
    let mut places = HashMap::<String, VecDeque<usize>>::new();
    for (at, layer) in mine.iter().enumerate() {
        places.entry(layer.name.clone()).or_default().push_back(at);
    }
    for mut layer in theirs {
        match places.get_mut(&layer.name).and_then(VecDeque::pop_front) {
            Some(at) => {
                fill!(mine[at], layer; duration_ns, precision, kind);
            }
            None => mine.push(layer),
        }
    }
}

/// Sorts latencies, and keeps a bounded number at evenly spaced ranks, with both extremes.
pub fn distribution(mut latencies: Vec<u64>) -> Vec<u64> {
    latencies.sort_unstable();
    if latencies.len() <= DISTRIBUTION_POINTS {
        return latencies;
    }
    let rank = |point| point * (latencies.len() - 1) / (DISTRIBUTION_POINTS - 1);
    (0..DISTRIBUTION_POINTS)
        .map(|point| latencies[rank(point)])
        .collect()
}
