//! Finds what the GPU waits for: launches, the CPU's own work, copies, or the program's start.
//!
//! Where trtexec timed the work, its figures decide. A trace of the same model is a separate run,
//! whose gaps come from the profiler and from loading the engine.

use super::{Run, Saving, Suspect, fix};
use crate::analysis::knowledge::{Pattern, knowledge, thresholds};
use crate::analysis::record::{Direction, Timeline};
use crate::analysis::statistics::{fraction, sum};
use crate::analysis::units::{percent, time};
use crate::base::cause::Cause;

/// Returns the number and the time of the calls that match.
fn calls(run: &Run, names: &Pattern) -> (u64, u64) {
    let calls = || {
        run.record
            .api_calls
            .iter()
            .filter(|call| names.matches(&call.name))
    };
    (
        sum(calls().map(|it| it.calls)),
        sum(calls().map(|it| it.duration_ns)),
    )
}

/// Returns the share of the trace that one kind of idle time has, if that is large.
fn large_idle_share(timeline: &Timeline, idle_ns: u64) -> Option<f64> {
    fraction(idle_ns, timeline.span_ns).filter(|share| *share >= thresholds().idle_share.value)
}

pub fn launch_bound(run: &Run) -> Option<Suspect> {
    let limits = thresholds();
    let (launches, launch_ns) = calls(run, &knowledge().names.launch_calls);
    let (evidence, saving) = if let Some(latency) = run.latency_ns() {
        let (enqueue, compute) = (
            run.typical(|it| it.enqueue_ns)?,
            run.typical(|it| it.compute_ns)?,
        );
        (fraction(enqueue, compute)? >= limits.enqueue_share.value).then_some(())?;
        let evidence = format!(
            "launching an inference takes {}, and computing it {}",
            time(enqueue),
            time(compute)
        );
        (
            evidence,
            Saving::OfInference(fraction(enqueue.min(compute), latency)?),
        )
    } else if let Some(timeline) = run.timeline() {
        let share = large_idle_share(timeline, timeline.short_gaps_ns)?;
        let (idle, gap) = (time(timeline.short_gaps_ns), limits.short_gap_us.value);
        (
            format!("the GPU idles for {idle} in gaps of under {gap} us"),
            Saving::OfTrace(share),
        )
    } else {
        run.record.gpu.as_ref().filter(|gpu| !gpu.replayed)?;
        let kernel_ns = run.traced_ns()?;
        let mean_ns = fraction(
            kernel_ns,
            sum(run.record.kernels.iter().map(|it| it.launches)),
        )?;
        let is_slow = fraction(launch_ns, kernel_ns)? >= limits.launch_share.value;
        (is_slow && mean_ns < limits.short_gap_us.value * 1e3).then_some(())?;
        let evidence = format!(
            "{launches} launches took the CPU {}, for {} of kernels",
            time(launch_ns),
            time(kernel_ns)
        );
        (
            evidence,
            Saving::OfTrace(fraction(launch_ns, launch_ns.saturating_add(kernel_ns))?),
        )
    };
    let batch = "give each launch more work, with a larger batch";
    Some(Suspect {
        cause: Cause::LaunchBound,
        summary: "the CPU cannot launch the many small kernels fast enough".to_owned(),
        evidence: vec![evidence],
        saving,
        fix: if run.has_flag("--useCudaGraph") || run.record.tensorrt_major() >= Some(11) {
            batch.into()
        } else if run.is_of_trtexec() {
            fix(
                "run `jsetup profile -t BOARD --onnx MODEL` with `--trtexec-arg=--useCudaGraph`",
                format!("launch the engine through a CUDA graph, or {batch}"),
            )
        } else {
            fix(
                "export the model to ONNX, and run `jsetup profile -t BOARD --onnx MODEL`, which fuses layers",
                format!("replay each pass as a CUDA graph, or {batch}"),
            )
        },
    })
}

pub fn cpu_bound(run: &Run) -> Option<Suspect> {
    run.latency_ns().is_none().then_some(())?;
    let limits = thresholds();
    let core = run.working.median(|it| it.cpu_load);
    // With no busy core, the program waits for something else, such as a camera.
    core.is_none_or(|load| load >= limits.busy_core.value)
        .then_some(())?;
    let (evidence, saving) = match run.timeline() {
        Some(it) => {
            run.traced_ns()?;
            let accounted = sum([
                it.busy_ns,
                it.copying_ns,
                it.short_gaps_ns,
                it.early_idle_ns,
            ]);
            let idle = it.span_ns.saturating_sub(accounted);
            let evidence = format!(
                "the GPU idles for {} in long gaps, with nothing to do",
                time(idle)
            );
            (evidence, Saving::OfTrace(large_idle_share(it, idle)?))
        }
        None => {
            let load = core.and(run.working.median(|it| it.gpu_load))?;
            (limits.working_load.value..limits.starved_load.value)
                .contains(&load)
                .then_some(())?;
            (
                format!("the GPU had only {} load", percent(load)),
                Saving::OfInference(1.0 - load),
            )
        }
    };
    let core = core.map(|load| format!("the busiest CPU core had {} load", percent(load)));
    Some(Suspect {
        cause: Cause::CpuBound,
        summary: match core {
            Some(_) => "the GPU waits for work on the CPU".to_owned(),
            None => "the GPU waits for work on the CPU, or for input".to_owned(),
        },
        evidence: [evidence].into_iter().chain(core).collect(),
        saving,
        fix: fix(
            "see what the CPU does in the gaps, with `jsetup profile -t BOARD --tool nsys --tool-arg=--sample=cpu -- COMMAND`",
            "move decoding and preprocessing to the GPU, or prepare the next input on another thread",
        ),
    })
}

pub fn copy_bound(run: &Run) -> Option<Suspect> {
    let limits = thresholds();
    let (evidence, saving) = if let Some(latency) = run.latency_ns() {
        let (input, output) = (run.typical(|it| it.h2d_ns)?, run.typical(|it| it.d2h_ns)?);
        let share = fraction(input.saturating_add(output), latency)?;
        (share >= limits.transfer_share.value).then_some(())?;
        let evidence = format!(
            "each inference copies for {} to the GPU, and {} back",
            time(input),
            time(output)
        );
        (vec![evidence], Saving::OfInference(share))
    } else {
        let across = [Direction::ToDevice, Direction::ToHost];
        let copies = || {
            run.record
                .copies
                .iter()
                .filter(|it| across.contains(&it.direction))
        };
        let (copy_ns, kernel_ns) = (sum(copies().map(|it| it.duration_ns)), run.traced_ns()?);
        let share = fraction(copy_ns, copy_ns.saturating_add(kernel_ns))?;
        (share >= limits.traced_copy_share.value).then_some(())?;
        let bytes = sum(copies().filter_map(|it| it.bytes));
        let size = (bytes >= 1_000_000).then(|| format!(" of {} MB", bytes / 1_000_000));
        let (size, taken) = (size.unwrap_or_default(), time(copy_ns));
        let mut evidence = vec![format!(
            "copies{size} took {taken}, beside {} of computing",
            time(kernel_ns)
        )];
        let pageable = fraction(sum(copies().filter_map(|it| it.pageable_ns)), copy_ns);
        let pageable = pageable.filter(|share| *share >= limits.traced_copy_share.value);
        evidence.extend(
            pageable
                .map(|share| format!("{} of that time was for pageable memory", percent(share))),
        );
        // A copy that overlaps a kernel costs no time.
        let exposed = run
            .timeline()
            .and_then(|it| fraction(copy_ns.min(it.copying_ns), it.span_ns));
        (evidence, Saving::OfTrace(exposed.unwrap_or(share)))
    };
    let by_hand = match run.chip {
        Some(_) => {
            "map buffers with `cudaHostAlloc` in place of copying them, since a Jetson's CPU and GPU share one memory"
        }
        None => {
            "keep data on the GPU between steps, and copy the rest from pinned buffers on a second stream"
        }
    };
    Some(Suspect {
        cause: Cause::CopyBound,
        summary: "copies between the CPU and the GPU take much of the time".to_owned(),
        evidence,
        saving,
        fix: match run.is_of_trtexec() {
            true => fix(
                "see the gain with `jsetup profile -t BOARD --onnx MODEL` and `--trtexec-arg=--noDataTransfers`",
                by_hand,
            ),
            false => by_hand.into(),
        },
    })
}

pub fn start_up(run: &Run) -> Option<Suspect> {
    run.latency_ns().is_none().then_some(())?;
    let kernel_ns = run.traced_ns()?;
    let (_, loading_ns) = calls(run, &knowledge().names.loading_calls);
    let mut evidence = Vec::new();
    let share = match run.timeline() {
        Some(timeline) => {
            evidence.push(format!(
                "the GPU idles for {} before its work gets going",
                time(timeline.early_idle_ns)
            ));
            large_idle_share(timeline, timeline.early_idle_ns)?
        }
        None => {
            run.record.gpu.as_ref().filter(|gpu| !gpu.replayed)?;
            let share = fraction(loading_ns, loading_ns.saturating_add(kernel_ns));
            share.filter(|share| *share >= thresholds().idle_share.value)?
        }
    };
    evidence.extend(
        (loading_ns > 0).then(|| format!("loading the GPU's code took {}", time(loading_ns))),
    );
    Some(Suspect {
        cause: Cause::StartUp,
        summary: "much of the profile is the program's start, and not its steady work".to_owned(),
        evidence,
        saving: Saving::OfTrace(share),
        fix: fix(
            "skip the start, with `jsetup profile -t BOARD --delay SECONDS -- COMMAND`",
            "run a few passes before you measure, and keep the program running between requests",
        ),
    })
}
