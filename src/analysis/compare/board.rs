//! Finds the differences between the boards of two runs, so that a slower board is not blamed on
//! the model.

use super::Verdict;
use super::difference::Difference;
use super::side::Side;
use crate::analysis::knowledge::{chip_of, thresholds};
use crate::analysis::working::Working;
use crate::base::cause::Cause;
use crate::base::finding::{Finding, Fix};

/// A state of the board that differed between the runs.
pub struct State {
    pub difference: Difference,
    /// The cause of slowness that the state stands for.
    cause: Cause,
    /// Whether AFTER had the slower state. It is `None` for a name, which has no order.
    is_after_slower: Option<bool>,
}

/// Returns the differences that show the runs to be from different kinds of machine.
pub fn hardware(before: &Side, after: &Side) -> Vec<Difference> {
    let boards = [before, after].map(|it| &it.record.board);
    let sm = boards.map(|it| it.sm.map(|sm| format!("sm_{sm}")));
    let named = Difference::of("board", boards.map(|it| it.model.as_ref()))
        .or(Difference::of("gpu", boards.map(|it| it.gpu.as_ref())));
    // A log of tegrastats tells only the chip.
    let chip = Difference::of("chip", boards.map(|it| chip_of(it).map(|chip| &chip.soc)));
    Vec::from_iter(named.or(Difference::of("gpu", sm)).or(chip))
}

/// Whether both runs tell at which clock the GPU ran, or to which it was limited.
pub fn is_known(before: &Side, after: &Side) -> bool {
    [before, after].iter().all(|side| {
        let measured = side.analysis.board.as_ref().and_then(|it| it.gpu_mhz);
        measured.or(side.record.board.gpu_clock.max_mhz).is_some()
    })
}

pub fn differences(before: &Side, after: &Side) -> Vec<State> {
    let both = [before, after];
    let boards = both.map(|it| &it.record.board);
    let working = both.map(|it| Working::of(&it.record));
    let working = working.each_ref();
    let mode = Difference::of("power_mode", boards.map(|it| it.power_mode.as_ref()));
    let mut states = Vec::from_iter(mode.map(|difference| State {
        difference,
        cause: Cause::PowerMode,
        is_after_slower: None,
    }));
    let limits = boards.map(|it| it.gpu_clock.max_mhz.map(f64::from));
    let multiprocessors = boards.map(|it| it.sm_count.map(f64::from));
    let cores = working.map(|it| it.median(|it| it.cores?.checked_sub(it.cores_off?)));
    states.extend(amount("gpu_clock_limit", " MHz", Cause::PowerMode, limits));
    states.extend(amount(
        "multiprocessors",
        "",
        Cause::PowerMode,
        multiprocessors,
    ));
    states.extend(amount("cpu_cores", "", Cause::PowerMode, cores));

    let throttled = both.map(|side| {
        let is_watched = !side.record.telemetry.samples.is_empty();
        let is_throttled = finding(side, &Cause::Throttled).is_some();
        (is_watched || is_throttled).then_some(is_throttled)
    });
    // The clock that the GPU had follows from the mode or from throttling, where those differ.
    let was_limited = both
        .iter()
        .any(|it| finding(it, &Cause::PowerMode).is_some());
    let clock_cause = match throttled {
        _ if !states.is_empty() => Cause::PowerMode,
        [Some(true), _] | [_, Some(true)] => Cause::Throttled,
        _ if was_limited && limits.contains(&None) => Cause::PowerMode,
        _ => Cause::ClocksUnpinned,
    };
    let memory_cause = match states.is_empty() {
        true => Cause::MemoryClock,
        false => Cause::PowerMode,
    };
    let gpu = working.map(|it| it.median(|it| it.gpu_mhz));
    let memory = working.map(|it| it.median(|it| it.memory_mhz));
    states.extend(amount("gpu_clock", " MHz", clock_cause, gpu));
    states.extend(amount("memory_clock", " MHz", memory_cause, memory));
    let pinned = boards.map(|it| it.gpu_clock.is_pinned());
    states.extend(switch(
        "clocks_pinned",
        Cause::ClocksUnpinned,
        pinned,
        false,
    ));
    states.extend(switch("throttled", Cause::Throttled, throttled, true));
    states
}

/// Compares an amount of which more is faster. Measured clocks waver, so a small change is none.
fn amount(what: &str, unit: &str, cause: Cause, values: [Option<f64>; 2]) -> Option<State> {
    let (before, after) = (values[0]?, values[1]?);
    let is_clear = (after - before).abs() > before.max(after) * thresholds().clear_change.value;
    let shown = values.map(|value| value.map(|it| format!("{it:.0}{unit}")));
    Some(State {
        difference: Difference::of(what, shown).filter(|_| is_clear)?,
        cause,
        is_after_slower: Some(after < before),
    })
}

/// Compares a state that is on or off, of which `slower` is the slower one.
fn switch(what: &str, cause: Cause, values: [Option<bool>; 2], slower: bool) -> Option<State> {
    let shown = values.map(|value| value.map(|is_on| if is_on { "yes" } else { "no" }));
    Some(State {
        difference: Difference::of(what, shown)?,
        cause,
        is_after_slower: Some(values[1]? == slower),
    })
}

fn finding<'a>(side: &'a Side, cause: &Cause) -> Option<&'a Finding> {
    side.analysis.findings.iter().find(|it| it.cause == *cause)
}

/// Returns a finding for each cause that changed the board's speed in the verdict's direction.
pub fn findings(states: &[State], verdict: Verdict, before: &Side, after: &Side) -> Vec<Finding> {
    let is_after_slower = match verdict {
        Verdict::Same => return Vec::new(),
        Verdict::Slower => true,
        Verdict::Faster => false,
        Verdict::Incomparable => states.iter().find_map(|it| it.is_after_slower) != Some(false),
    };
    let (slower, side) = match is_after_slower {
        true => ("AFTER", after),
        false => ("BEFORE", before),
    };
    let blame = match verdict {
        Verdict::Incomparable => "",
        _ => ", so the board and not the workload may have made this change",
    };
    let causes = [
        (Cause::PowerMode, "ran in a lower power mode"),
        (Cause::Throttled, "ran on a board that was throttled"),
        (Cause::MemoryClock, "ran with a slower memory clock"),
        (Cause::ClocksUnpinned, "ran with lower or unpinned clocks"),
    ];
    let found = causes.into_iter().filter_map(|(cause, what)| {
        let own = Vec::from_iter(states.iter().filter(|it| it.cause == cause));
        let mut directions = own.iter().filter_map(|it| it.is_after_slower).peekable();
        let is_unordered = directions.peek().is_none() && !own.is_empty();
        let explains = directions.any(|it| it == is_after_slower)
            || is_unordered && finding(side, &cause).is_some();
        explains.then_some(())?;
        let evidence = own.iter().map(|State { difference: it, .. }| {
            format!("{}: {} before, {} after", it.title(), it.before, it.after)
        });
        let fix = match finding(side, &cause).filter(|_| is_after_slower) {
            Some(finding) => finding.fix.clone(),
            None => Fix::from(
                "to judge the workload alone, profile both with `power: {mode: max, pin_clocks: true}` applied",
            ),
        };
        Some(Finding {
            evidence: evidence.collect(),
            ..Finding::warning(cause, format!("{slower} {what}{blame}"), fix)
        })
    });
    found.collect()
}
