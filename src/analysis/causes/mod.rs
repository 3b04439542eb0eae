//! The rules that find causes of slowness. Each looks at one run, and gives at most one finding.

mod board;
mod clocks;
mod counters;
mod precision;
mod waiting;

use super::kernel::{Kernel, plain_name};
use super::knowledge::{Chip, chip_of, thresholds};
use super::record::{Record, Timeline, Timing, WorkloadKind};
use super::statistics::{fraction, sum, whole_median};
use super::units::{percent, time};
use super::working::Working;
use crate::base::cause::Cause;
use crate::base::finding::{Finding, Fix};

const RULES: &[fn(&Run) -> Option<Suspect>] = &[
    board::not_on_gpu,
    clocks::power_mode,
    clocks::unpinned,
    clocks::memory_clock,
    board::throttled,
    board::memory_pressure,
    precision::dla_fallback,
    precision::full_precision,
    precision::casts,
    waiting::launch_bound,
    waiting::cpu_bound,
    waiting::copy_bound,
    waiting::start_up,
    counters::memory_bound,
    counters::compute_bound,
    counters::low_occupancy,
];

/// Returns the findings, the most costly first. Those that could save next to nothing are left out.
pub fn find(record: &Record, working: &Working) -> Vec<Finding> {
    let run = Run {
        record,
        working,
        chip: chip_of(&record.board),
    };
    let found = RULES.iter().filter_map(|rule| rule(&run));
    let mut ranked = Vec::from_iter(found.map(|suspect| (suspect.saving.weight(&run), suspect)));
    ranked.retain(|(weight, _)| *weight >= thresholds().least_saving.value);
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let finding = |(_, mut suspect): (f64, Suspect)| {
        suspect.evidence.push(suspect.saving.describe(&run));
        Finding {
            evidence: suspect.evidence,
            ..Finding::warning(suspect.cause, suspect.summary, suspect.fix)
        }
    };
    ranked.into_iter().map(finding).collect()
}

/// A suspect is a cause that a rule has found, before it is ranked.
struct Suspect {
    cause: Cause,
    summary: String,
    evidence: Vec<String>,
    saving: Saving,
    fix: Fix,
}

/// A saving is the most that removing a cause could gain.
#[derive(Clone, Copy)]
enum Saving {
    /// A share of the time in which the GPU computes.
    OfGpuTime(f64),
    /// A share of the time of the kernels whose counters were read.
    OfCountedTime(f64),
    OfInference(f64),
    /// A share of the time from the GPU's first work to its last.
    OfTrace(f64),
    /// The files give no bound. The number only places the finding among the others.
    Unknown(f64),
}

impl Saving {
    /// Returns the share of the whole run, as far as the record tells it.
    fn weight(self, run: &Run) -> f64 {
        let of_inference = || fraction(run.typical(|it| it.compute_ns)?, run.latency_ns()?);
        let of_trace = || {
            run.timeline()
                .and_then(|it| fraction(it.busy_ns, it.span_ns))
        };
        match self {
            Self::OfGpuTime(share) | Self::OfCountedTime(share) => {
                // A long pause in a trace must not hide what slows the work itself.
                let whole = share * of_inference().or_else(of_trace).unwrap_or(1.0);
                whole.max(share.min(thresholds().least_saving.value))
            }
            Self::OfInference(share) | Self::OfTrace(share) | Self::Unknown(share) => share,
        }
    }

    fn describe(self, run: &Run) -> String {
        let computed = run.typical(|it| it.compute_ns).or(run.traced_ns());
        let (share, whole, what) = match self {
            Self::OfGpuTime(share) => (share, computed, "the GPU's time"),
            Self::OfCountedTime(share) => (share, None, "the measured kernels' time"),
            Self::OfInference(share) => (share, run.latency_ns(), "an inference"),
            Self::OfTrace(share) => (share, run.timeline().map(|it| it.span_ns), "the trace"),
            Self::Unknown(_) => return "these files do not tell how much it could save".to_owned(),
        };
        let share = share.clamp(0.0, 1.0);
        let amount = whole.map(|whole| format!(" ({})", time((whole as f64 * share) as u64)));
        format!(
            "could save at most {} of {what}{}",
            percent(share),
            amount.unwrap_or_default()
        )
    }
}

/// The run is what the rules look at.
struct Run<'a> {
    record: &'a Record,
    working: &'a Working<'a>,
    chip: Option<&'static Chip>,
}

impl Run<'_> {
    /// Returns the median of a figure over the repeats.
    fn typical(&self, figure: fn(&Timing) -> Option<u64>) -> Option<u64> {
        whole_median(self.record.repeats.iter().filter_map(figure))
    }

    fn latency_ns(&self) -> Option<u64> {
        self.typical(|it| Some(it.median_ns))
    }

    fn timeline(&self) -> Option<&Timeline> {
        self.record.gpu.as_ref()?.timeline.as_ref()
    }

    /// Returns the time of all kernels and graphs.
    fn traced_ns(&self) -> Option<u64> {
        Some(time_of(&self.record.kernels)).filter(|time| *time > 0)
    }

    fn sm(&self) -> Option<u32> {
        self.record.board.sm.or_else(|| self.chip?.sm())
    }

    fn is_saturated(&self) -> bool {
        self.working.median(|it| it.gpu_load) >= Some(thresholds().saturated_load.value)
    }

    /// Whether trtexec ran the workload, so that `profile` can try its flags.
    fn is_of_trtexec(&self) -> bool {
        let record = self.record;
        let is_model = matches!(
            record.workload.kind,
            Some(WorkloadKind::Model | WorkloadKind::Engine)
        );
        is_model
            || !record.layers.is_empty()
            || record.workload.kind.is_none() && !record.repeats.is_empty()
    }

    fn has_flag(&self, flag: &str) -> bool {
        self.record.workload.flags.iter().any(|it| it == flag)
    }
}

fn time_of<'a>(kernels: impl IntoIterator<Item = &'a Kernel>) -> u64 {
    sum(kernels.into_iter().map(|kernel| kernel.duration_ns))
}

/// Shortens the name of a kernel or a layer, for a line of evidence.
fn brief(name: &str) -> String {
    let name = crate::base::text::one_line(&plain_name(name));
    console::truncate_str(&name, 50, "...").into_owned()
}

fn fix(with_jsetup: impl Into<String>, by_hand: impl Into<String>) -> Fix {
    Fix {
        with_jsetup: Some(with_jsetup.into()),
        ..Fix::from(by_hand)
    }
}
