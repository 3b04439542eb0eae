//! Finds a board that is throttled or short of memory, and work that never reaches the GPU.

use super::{Run, Saving, Suspect, fix};
use crate::analysis::knowledge::thresholds;
use crate::analysis::units::percent;
use crate::base::cause::Cause;

pub fn is_hot(run: &Run) -> bool {
    let limit = run.chip.and_then(|chip| chip.throttle_c);
    let both = run.record.telemetry.max_temperature_c().zip(limit);
    both.is_some_and(|(hottest, limit)| hottest >= limit - thresholds().heat_margin_c.value)
}

pub fn throttled(run: &Run) -> Option<Suspect> {
    let risen = run
        .record
        .throttle_events
        .iter()
        .filter(|(_, events)| **events > 0);
    let mut evidence = Vec::from_iter(
        risen.map(|(name, events)| format!("the throttle counter {name} rose by {events}")),
    );
    let is_hot = is_hot(run);
    if is_hot {
        let (hottest, limit) = (
            run.record.telemetry.max_temperature_c()?,
            run.chip?.throttle_c?,
        );
        evidence.push(format!(
            "the chip reached {hottest:.1} C, and slows its clocks at about {limit} C"
        ));
    }
    let limits = run.record.board.gpu_clock;
    let seen = run.working.values(|it| it.gpu_mhz).reduce(f64::max);
    let full = limits.max_mhz.map(f64::from).or(seen);
    let mut saving = Saving::Unknown(0.3);
    if let Some((mhz, full)) = run.working.median(|it| it.gpu_mhz).zip(full)
        && mhz < full * thresholds().slow_clock.value
    {
        // Nothing but throttling lowers a pinned clock.
        let is_pinned = limits.is_pinned() == Some(true);
        if is_pinned || !evidence.is_empty() && run.is_saturated() {
            evidence.push(format!(
                "the GPU ran at {mhz:.0} MHz, in place of {full:.0} MHz"
            ));
            saving = Saving::OfGpuTime(1.0 - mhz / full);
        }
    }
    (!evidence.is_empty()).then(|| Suspect {
        cause: Cause::Throttled,
        summary: match is_hot {
            true => "the board is so hot that it slows its clocks".to_owned(),
            false => "the board slowed its clocks to protect itself".to_owned(),
        },
        evidence,
        saving,
        fix: match is_hot {
            true => fix("add the step `fan: cool` to the recipe, and run `jsetup apply`", "check the fan, the heat sink and the air around the board"),
            false => fix("try the next lower mode, with `power: MODE` in the recipe", "check the power supply and the cooling; a mode within the module's budget is often steadier"),
        },
    })
}

pub fn memory_pressure(run: &Run) -> Option<Suspect> {
    let limits = thresholds();
    let used = run
        .working
        .median(|it| it.ram_used_mb.map(|mb| mb as f64))?;
    let total = run
        .working
        .median(|it| it.ram_total_mb.map(|mb| mb as f64))?;
    let swaps = || run.working.values(|it| it.swap_used_mb.map(|mb| mb as f64));
    let growth = swaps()
        .reduce(f64::max)
        .zip(swaps().next())
        .map(|(most, first)| most - first);
    let growth = growth.filter(|growth| *growth >= limits.swap_growth_mb.value);
    let is_full = total > 0.0 && used / total >= limits.full_memory.value;
    let mut evidence = vec![format!(
        "{used:.0} of {total:.0} MB were in use, which the CPU and the GPU share"
    )];
    evidence.extend(growth.map(|growth| format!("the swap grew by {growth:.0} MB during the run")));
    (is_full || growth.is_some()).then(|| Suspect {
        cause: Cause::MemoryPressure,
        summary: "the board is short of memory".to_owned(),
        evidence,
        saving: Saving::Unknown(if growth.is_some() { 0.5 } else { 0.1 }),
        fix: fix(
            "add the step `desktop: off` to the recipe, and run `jsetup apply`",
            "close other programs, or use a smaller batch or model",
        ),
    })
}

pub fn not_on_gpu(run: &Run) -> Option<Suspect> {
    let record = run.record;
    if run.is_of_trtexec() || !record.kernels.is_empty() || !record.kernel_metrics.is_empty() {
        return None;
    }
    let limits = thresholds();
    let evidence = if record
        .gpu
        .as_ref()
        .is_some_and(|gpu| gpu.kernel_ns == Some(0))
    {
        "the trace holds no kernel, so none ran or the profiler did not watch CUDA".to_owned()
    } else {
        let (gpu, cpu) = (
            run.working.median(|it| it.gpu_load)?,
            run.working.median(|it| it.cpu_load)?,
        );
        (gpu < limits.working_load.value && cpu >= limits.busy_core.value).then_some(())?;
        format!(
            "the GPU had {} load, while a CPU core had {}",
            percent(gpu),
            percent(cpu)
        )
    };
    Some(Suspect {
        cause: Cause::NotOnGpu,
        summary: "the work does not run on the GPU".to_owned(),
        evidence: vec![evidence],
        saving: Saving::Unknown(1.0),
        fix: fix(
            "run `jsetup doctor`, which finds a PyTorch that was built without CUDA",
            "move the model and its inputs to the GPU, and check which provider ONNX Runtime chose",
        ),
    })
}
