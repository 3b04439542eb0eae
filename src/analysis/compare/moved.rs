//! Finds the layers and kernels whose time changed between two runs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::knowledge::thresholds;
use crate::analysis::record::Record;
use crate::analysis::statistics::sum;

/// A layer or a kernel whose time changed. Its time is null in a run that does not have it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Moved {
    pub name: String,
    pub before_ns: Option<u64>,
    pub after_ns: Option<u64>,
}

impl Moved {
    pub fn change_ns(&self) -> u64 {
        (self.before_ns.unwrap_or(0)).abs_diff(self.after_ns.unwrap_or(0))
    }
}

/// Each name's figure in the two runs.
type Joined<'a> = BTreeMap<&'a str, [Option<u64>; 2]>;

/// Joins two lists by name. The figures of one name in one list add up.
fn join<'a>(sides: [impl Iterator<Item = (&'a str, u64)>; 2]) -> Joined<'a> {
    let mut joined = Joined::new();
    for (side, rows) in sides.into_iter().enumerate() {
        for (name, figure) in rows {
            let total = joined.entry(name).or_default()[side].get_or_insert(0);
            *total = total.saturating_add(figure);
        }
    }
    joined
}

fn totals(joined: &Joined) -> [u64; 2] {
    [0, 1].map(|side| sum(joined.values().filter_map(|figures| figures[side])))
}

pub fn layers(before: &Record, after: &Record) -> Vec<Moved> {
    moved(&join([before, after].map(|record| {
        (record.layers.iter()).filter_map(|it| Some((it.name.as_str(), it.duration_ns?)))
    })))
}

/// Returns the kernels that moved. AFTER's times are divided by `repetition`, if there is one.
pub fn kernels(before: &Record, after: &Record, repetition: Option<f64>) -> Vec<Moved> {
    let mut times = kernel_times(before, after);
    if let Some(repetition) = repetition {
        for time in times.values_mut().filter_map(|[_, after]| after.as_mut()) {
            *time = (*time as f64 / repetition).round() as u64;
        }
    }
    moved(&times)
}

fn kernel_times<'a>(before: &'a Record, after: &'a Record) -> Joined<'a> {
    join([before, after].map(|it| {
        it.kernels
            .iter()
            .map(|it| (it.name.as_str(), it.duration_ns))
    }))
}

/// Returns the layers or kernels whose time changed by more than both `clear_change` of their earlier
/// time and `moved_share` of the longer run's total, largest change first. These fixed thresholds,
/// from `catalog/analysis.yaml`, leave out run-to-run variation and changes too small to matter.
fn moved(times: &Joined) -> Vec<Moved> {
    let [before, after] = totals(times);
    if before == 0 || after == 0 {
        return Vec::new();
    }
    let limits = thresholds();
    let least = before.max(after) as f64 * limits.moved_share.value;
    let rows = times.iter().map(|(name, [before_ns, after_ns])| Moved {
        name: (*name).to_owned(),
        before_ns: *before_ns,
        after_ns: *after_ns,
    });
    let mut rows = Vec::from_iter(rows.filter(|row| {
        let noise = row.before_ns.unwrap_or(0) as f64 * limits.clear_change.value;
        row.change_ns() as f64 > least.max(noise)
    }));
    rows.sort_by_key(|row| Reverse(row.change_ns()));
    rows
}

/// Returns how many times as often AFTER launched its kernels, if nearly all of both runs' time is
/// in kernels whose counts differ by that one factor. The runs then differ in length, and their
/// totals say nothing about speed.
pub fn repetition(before: &Record, after: &Record) -> Option<f64> {
    let launches =
        join([before, after].map(|it| it.kernels.iter().map(|it| (it.name.as_str(), it.launches))));
    let factor = |name: &str| match launches[name] {
        [Some(before @ 1..), Some(after @ 1..)] => Some(after as f64 / before as f64),
        _ => None,
    };
    let mut times = kernel_times(before, after);
    let whole = totals(&times);
    let (longest, _) = times.iter().max_by_key(|(_, [before, _])| *before)?;
    let common = factor(longest)?;
    let limits = thresholds();
    let is_near = |a: f64, b: f64| (a / b - 1.0).abs() <= limits.clear_change.value;
    times.retain(|name, _| factor(name).is_some_and(|it| is_near(it, common)));
    let mut parts = totals(&times).into_iter().zip(whole);
    let is_most = parts.all(|(part, all)| part as f64 >= all as f64 * limits.same_work_share.value);
    (is_most && !is_near(common, 1.0)).then_some(common)
}
