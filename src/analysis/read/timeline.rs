//! Works out when the GPUs were busy, from intervals that come in any order and may overlap.

use std::collections::BTreeMap;

use crate::analysis::knowledge::thresholds;
use crate::analysis::record::Timeline;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// A kernel or a graph ran.
    Compute,
    /// A copy or a memset ran.
    Copy,
}

type Interval = (i64, i64);

/// The intervals of each GPU. One takes 16 bytes, so ten million fit in 160 MB.
#[derive(Default)]
pub struct Intervals(BTreeMap<i64, Device>);

#[derive(Default)]
struct Device {
    compute: Vec<Interval>,
    copies: Vec<Interval>,
}

impl Intervals {
    pub fn add(&mut self, device: i64, work: Work, start: i64, end: i64) {
        let device = self.0.entry(device).or_default();
        match work {
            Work::Compute => device.compute.push((start, end)),
            Work::Copy => device.copies.push((start, end)),
        }
    }

    pub fn into_timeline(self) -> Option<Timeline> {
        let mut timeline = Timeline::default();
        for device in self.0.into_values() {
            device.add_to(&mut timeline);
        }
        Some(timeline).filter(|timeline| timeline.span_ns > 0)
    }
}

impl Device {
    fn add_to(mut self, timeline: &mut Timeline) {
        let add = |sum: &mut u64, more: u64| *sum = sum.saturating_add(more);
        join(&mut self.compute);
        let busy = length(&self.compute);
        let mut done = 0;
        let warm = self.compute.iter().find(|(start, end)| {
            done += end.abs_diff(*start);
            done > busy / 20
        });
        let warm_at = warm.map_or(i64::MIN, |(start, _)| *start);

        let mut all = self.compute;
        all.append(&mut self.copies);
        join(&mut all);
        let (Some(first), Some(last)) = (all.first(), all.last()) else {
            return;
        };
        timeline.gpus += 1;
        add(&mut timeline.span_ns, last.1.abs_diff(first.0));
        add(&mut timeline.busy_ns, busy);
        add(&mut timeline.copying_ns, length(&all) - busy);
        let short_gap_ns = (thresholds().short_gap_us.value * 1e3) as u64;
        for pair in all.windows(2) {
            let gap = pair[1].0.abs_diff(pair[0].1);
            if gap <= short_gap_ns {
                add(&mut timeline.short_gaps_ns, gap);
            } else if pair[1].0 <= warm_at {
                add(&mut timeline.early_idle_ns, gap);
            }
        }
    }
}

/// Sorts intervals, and makes one of those that overlap.
fn join(intervals: &mut Vec<Interval>) {
    intervals.sort_unstable();
    intervals.dedup_by(|next, kept| {
        let overlaps = next.0 <= kept.1;
        if overlaps {
            kept.1 = kept.1.max(next.1);
        }
        overlaps
    });
}

fn length(joined: &[Interval]) -> u64 {
    joined.iter().map(|(start, end)| end.abs_diff(*start)).sum()
}
