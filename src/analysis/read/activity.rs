//! Adds up the kernels, copies and calls that any trace or summary lists.

use std::collections::{BTreeMap, HashMap};

use super::rows::totals;
use super::timeline::{Intervals, Work};
use crate::analysis::kernel::Kernel;
use crate::analysis::record::{ApiCall, Copies, Direction, GpuTotals, Record};

/// A number of events and their total time.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub count: u64,
    pub duration_ns: u64,
}

impl Tally {
    pub fn one(duration_ns: u64) -> Self {
        Self {
            count: 1,
            duration_ns,
        }
    }

    pub fn add(&mut self, other: Self) {
        self.count = self.count.saturating_add(other.count);
        self.duration_ns = self.duration_ns.saturating_add(other.duration_ns);
    }
}

/// Tallies by name.
#[derive(Default)]
pub struct Tallies(HashMap<String, Tally>);

impl Tallies {
    pub fn add(&mut self, name: &str, tally: Tally) {
        match self.0.get_mut(name) {
            Some(sum) => sum.add(tally),
            None => drop(self.0.insert(name.to_owned(), tally)),
        }
    }

    fn into_kernels(self, graph: bool) -> impl Iterator<Item = Kernel> {
        self.0.into_iter().map(move |(name, tally)| Kernel {
            name,
            launches: tally.count,
            duration_ns: tally.duration_ns,
            graph,
        })
    }

    fn into_calls(self) -> Vec<ApiCall> {
        let mut calls = Vec::from_iter(self.0.into_iter().map(|(name, tally)| ApiCall {
            name,
            calls: tally.count,
            duration_ns: tally.duration_ns,
        }));
        calls.sort_by(|a, b| (b.duration_ns, &a.name).cmp(&(a.duration_ns, &b.name)));
        calls
    }
}

/// The activity is what a reader has found so far.
#[derive(Default)]
pub struct Activity {
    pub kernels: Tallies,
    pub graphs: Tallies,
    pub calls: Tallies,
    pub ranges: Tallies,
    pub intervals: Intervals,
    copies: BTreeMap<Direction, Copies>,
}

/// One kernel, copy or memset of a trace that names them as nvprof does.
pub struct Event<'a> {
    pub name: &'a str,
    pub work: Work,
    pub device: i64,
    pub start_ns: i64,
    pub duration_ns: u64,
    pub bytes: Option<u64>,
    pub is_pageable: Option<bool>,
}

impl Activity {
    pub fn copies(&mut self, direction: Direction) -> &mut Copies {
        self.copies.entry(direction).or_insert_with(|| Copies {
            direction,
            ..Copies::default()
        })
    }

    pub fn copy(
        &mut self,
        to: Direction,
        tally: Tally,
        bytes: Option<u64>,
        pageable: Option<bool>,
    ) {
        let add = |sum: &mut Option<u64>, more: Option<u64>| {
            *sum = more
                .map(|more| more.saturating_add(sum.unwrap_or(0)))
                .or(*sum);
        };
        let copies = self.copies(to);
        copies.count = copies.count.saturating_add(tally.count);
        copies.duration_ns = copies.duration_ns.saturating_add(tally.duration_ns);
        add(&mut copies.bytes, bytes);
        let pageable_ns = pageable.map(|is| if is { tally.duration_ns } else { 0 });
        add(&mut copies.pageable_ns, pageable_ns);
    }

    /// Adds a row of a summary, in which all but kernels are in brackets: `[CUDA memcpy HtoD]`.
    pub fn summary_row(&mut self, name: &str, tally: Tally) {
        if name.starts_with("[CUDA graph ") {
            // This is how `nsys_kernels.py` writes a graph.
            self.graphs.add(name.trim_matches(['[', ']']), tally);
        } else if !name.starts_with('[') {
            self.kernels.add(name, tally);
        } else if let Some(direction) = direction_in(name) {
            self.copy(direction, tally, None, None);
        }
    }

    pub fn event(&mut self, event: &Event) {
        let tally = Tally::one(event.duration_ns);
        if event.work == Work::Compute {
            self.kernels.add(event.name, tally);
        } else if let Some(direction) = direction_in(event.name) {
            self.copy(direction, tally, event.bytes, event.is_pageable);
        }
        let end = event.start_ns.saturating_add_unsigned(event.duration_ns);
        self.intervals
            .add(event.device, event.work, event.start_ns, end);
    }

    /// Makes the record of summaries, where a missing table says nothing.
    pub fn into_summary(self) -> Record {
        let kernels = self.kernels.into_kernels(false);
        let kernels = totals(kernels.chain(self.graphs.into_kernels(true)));
        let time_of = |graph| {
            let rows = kernels.iter().filter(|row| row.graph == graph);
            rows.map(|row| row.duration_ns).reduce(u64::saturating_add)
        };
        let copies = Vec::from_iter(self.copies.into_values());
        let timed = copies.iter().filter(|it| it.count > 0);
        let gpu = GpuTotals {
            kernel_ns: time_of(false),
            graph_ns: time_of(true),
            copy_ns: timed.map(|it| it.duration_ns).reduce(u64::saturating_add),
            replayed: false,
            timeline: self.intervals.into_timeline(),
        };
        Record {
            gpu: Some(gpu).filter(|gpu| *gpu != GpuTotals::default()),
            kernels,
            copies,
            api_calls: self.calls.into_calls(),
            ranges: self.ranges.into_calls(),
            ..Record::default()
        }
    }

    /// Makes the record of a whole trace, where what is missing did not happen.
    pub fn into_trace(self) -> Record {
        let mut record = self.into_summary();
        let launched = record.api_calls.iter().any(|it| it.name.contains("Launch"));
        if record.kernels.is_empty() && launched {
            let note = "the program launched kernels, but the profiler recorded none of them";
            record.notes.push(note.to_owned());
            return record;
        }
        let gpu = record.gpu.get_or_insert_default();
        for total in [&mut gpu.kernel_ns, &mut gpu.graph_ns, &mut gpu.copy_ns] {
            total.get_or_insert(0);
        }
        record
    }
}

/// Tells a kernel from the tools' own activities, whose names are in brackets.
pub fn work_named(name: &str) -> Work {
    match name.starts_with('[') {
        true => Work::Copy,
        false => Work::Compute,
    }
}

/// Reads the direction from a copy's name. A memset has none.
pub fn direction_in(name: &str) -> Option<Direction> {
    let name = name.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    has(&["memcpy"]).then(|| {
        if has(&["htod", "htoa", "host-to-device", "host-to-array"]) {
            Direction::ToDevice
        } else if has(&["dtoh", "atoh", "device-to-host", "array-to-host"]) {
            Direction::ToHost
        } else if has(&["dtod", "dtoa", "atod", "atoa", "device-to-", "array-to-"]) {
            Direction::OnDevice
        } else {
            Direction::Other
        }
    })
}
