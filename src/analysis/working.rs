//! Picks the samples of the time in which the workload ran. A log often covers much else, such as
//! an engine's build, which would distort every median.

use super::knowledge::thresholds;
use super::record::Record;
use super::statistics::median;
use super::telemetry::Sample;

/// The samples that stand for the workload.
pub struct Working<'a>(pub Vec<&'a Sample>);

impl<'a> Working<'a> {
    /// Takes the samples of the timed runs, if the record tells when those were. Of these it keeps
    /// the stretches that saturate the GPU, or else the samples in which the GPU works, or else all.
    pub fn of(record: &'a Record) -> Self {
        let limits = thresholds();
        let all = &record.telemetry.samples;
        let timed = Vec::from_iter(all.iter().filter(|it| is_timed(record, it)));
        let samples = if timed.is_empty() {
            Vec::from_iter(all)
        } else {
            timed
        };
        let has_load = |sample: &Sample, least: f64| sample.gpu_load >= Some(least);
        let working = samples
            .iter()
            .copied()
            .filter(|it| has_load(it, limits.working_load.value));
        let working = Vec::from_iter(working);
        let stretches = samples.split(|it| !has_load(it, limits.saturated_load.value));
        let sustained = stretches.filter(|it| it.len() as f64 >= limits.sustained_samples.value);
        let saturated = Vec::from_iter(sustained.flatten().copied());
        let is_rare = |some: &[_], among: &[_]| {
            some.len() as f64 <= among.len() as f64 * limits.rare_share.value
        };
        // A benchmark follows its build. A burst in the middle of lighter work is not the workload.
        let is_later = |it: &&&Sample| {
            saturated
                .last()
                .is_none_or(|last| !std::ptr::eq(**it, *last))
        };
        let later = working.iter().rev().take_while(is_later).count();
        let is_steady = saturated.len() as f64 >= working.len() as f64 * limits.steady_share.value;
        let is_last = (later as f64) < limits.sustained_samples.value;
        Self(
            if !is_rare(&saturated, &working) && (is_steady || is_last) {
                saturated
            } else if !is_rare(&working, &samples) {
                working
            } else {
                samples
            },
        )
    }

    pub fn values<T: Into<f64>>(
        &self,
        figure: fn(&Sample) -> Option<T>,
    ) -> impl Iterator<Item = f64> {
        self.0
            .iter()
            .filter_map(move |sample| figure(sample).map(Into::into))
    }

    pub fn median<T: Into<f64>>(&self, figure: fn(&Sample) -> Option<T>) -> Option<f64> {
        median(self.values(figure))
    }
}

/// Whether a sample lies within a timed run. The first and last seconds are only partly in it.
fn is_timed(record: &Record, sample: &Sample) -> bool {
    let start = record.telemetry.started_at_s.zip(sample.at_ms);
    let Some(second) = start.map(|(start, ms)| start.saturating_add_unsigned(ms / 1000)) else {
        return false;
    };
    let mut periods = record.repeats.iter().filter_map(|timing| timing.period_s);
    periods.any(|(begin, end)| begin < second && second < end)
}
