//! Compares two runs: whether the second is faster, what else differed, and what moved.

mod board;
mod difference;
mod metric;
mod moved;
mod side;
#[cfg(test)]
mod tests;
mod workload;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::difference::Difference;
pub use self::metric::Metric;
pub use self::moved::Moved;
pub use self::side::Side;
use super::knowledge::thresholds;
use super::units::percent;
use crate::base::finding::Finding;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Faster,
    /// The change is within the threshold, or within the noise of the runs' own repeats.
    Same,
    Slower,
    Incomparable,
}

/// A comparison says how the run AFTER differs from the run BEFORE. It is also the JSON of `compare`.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Comparison {
    pub verdict: Verdict,
    /// The figure that was compared. It is null if the runs have none in common.
    pub metric: Option<Metric>,
    pub before_ns: Option<u64>,
    pub after_ns: Option<u64>,
    /// `after_ns` divided by `before_ns`.
    pub ratio: Option<f64>,
    /// The largest change that counts as `same`: the threshold, or the noise if that is more.
    pub margin_percent: f64,
    /// Why the runs are `incomparable`.
    pub reason: Option<String>,
    /// The settings and the board's states that both runs tell, and that differ.
    pub differences: Vec<Difference>,
    /// The states of the board that can explain the change.
    pub findings: Vec<Finding>,
    /// The layers whose time changed, the largest change first.
    pub layers: Vec<Moved>,
    /// The kernels whose time changed, the largest change first.
    pub kernels: Vec<Moved>,
    /// What a reader of the verdict should know.
    pub notes: Vec<String>,
}

impl Comparison {
    /// Compares two runs. A change up to `threshold`, a fraction of 1, counts as none.
    pub fn of(before: &Side, after: &Side, threshold: f64) -> Self {
        let repetition = moved::repetition(&before.record, &after.record);
        let measured = metric::measure(before, after, repetition);
        let figures = measured.as_ref().ok();
        let noise = figures.map_or(0.0, |it| it.noise);
        let margin = threshold.max(noise);
        let change = figures.map(|it| it.ratio() - 1.0);
        let verdict = match change {
            None => Verdict::Incomparable,
            Some(change) if change > margin => Verdict::Slower,
            Some(change) if change < -margin => Verdict::Faster,
            Some(_) => Verdict::Same,
        };

        let states = board::differences(before, after);
        let hardware = board::hardware(before, after);
        let mut notes = Vec::new();
        if !hardware.is_empty() {
            notes.push("the runs were on different hardware, which can explain any change".into());
        }
        notes.extend(change.and_then(|change| noise_note(change.abs(), threshold, noise)));
        if verdict == Verdict::Slower && !board::is_known(before, after) {
            notes.push(
                "the files do not tell both boards' clocks, so a slower board is not ruled out; a saved record or a log of tegrastats tells them".into(),
            );
        }
        notes.extend(repetition.map(|times| {
            format!("AFTER's kernel times are divided by {times:.2}, as it launched them that many times as often")
        }));
        for (name, side) in [("BEFORE", before), ("AFTER", after)] {
            notes.extend((side.record.notes.iter()).map(|note| format!("{name}: {note}")));
        }

        // Clocks of different chips say nothing about which is faster.
        let findings = match hardware.is_empty() {
            true => board::findings(&states, verdict, before, after),
            false => Vec::new(),
        };
        let states = states.into_iter().map(|state| state.difference);
        let settings = workload::differences(&before.record, &after.record);
        Self {
            verdict,
            metric: figures.map(|it| it.metric),
            before_ns: figures.map(|it| it.before_ns),
            after_ns: figures.map(|it| it.after_ns),
            ratio: figures.map(|it| (it.ratio() * 1e4).round() / 1e4),
            margin_percent: (margin * 1e4).round() / 100.0,
            reason: measured.as_ref().err().cloned(),
            differences: hardware.into_iter().chain(states).chain(settings).collect(),
            findings,
            layers: moved::layers(&before.record, &after.record),
            kernels: moved::kernels(&before.record, &after.record, repetition),
            notes,
        }
    }

    /// Whether `compare --check` lets AFTER through.
    pub fn passes(&self) -> bool {
        matches!(self.verdict, Verdict::Faster | Verdict::Same)
    }
}

/// Warns if noise has overruled the threshold, or if the threshold is too small to rule noise out.
fn noise_note(change: f64, threshold: f64, noise: f64) -> Option<String> {
    let usual = thresholds().least_saving.value;
    if change <= threshold {
        None
    } else if change <= noise {
        Some(format!(
            "the repeats of one run differ by about {}, which hides a change of this size; pin the clocks, and use more repeats",
            percent(noise)
        ))
    } else {
        (change <= usual).then(|| {
            format!(
                "repeated runs of one model differ by up to {}, so this change may be noise",
                percent(usual)
            )
        })
    }
}
