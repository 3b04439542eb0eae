//! Finds what limits the kernels themselves, by the rule that Nsight Compute uses.

use super::{Run, Saving, Suspect, brief, fix};
use crate::analysis::knowledge::{knowledge, thresholds};
use crate::analysis::record::KernelMetrics;
use crate::analysis::units::percent;
use crate::base::cause::Cause;
use crate::base::text::count;

#[derive(Clone, Copy, PartialEq)]
enum Limit {
    Memory,
    Compute,
    Occupancy,
}

/// Returns what limits a kernel, and the share of its time that would go if that limit did.
fn limit(kernel: &KernelMetrics) -> Option<(Limit, f64)> {
    let limits = thresholds();
    let (compute, memory) = (kernel.compute_percent?, kernel.memory_percent?);
    let (higher, lower) = (compute.max(memory), compute.min(memory));
    if higher < limits.unit_low.value {
        let is_sparse = kernel
            .occupancy_percent
            .is_some_and(|it| it < limits.low_occupancy.value);
        let is_small = kernel.waves.is_some_and(|waves| waves < 1.0);
        return (is_sparse || is_small).then_some((Limit::Occupancy, 1.0 - higher / 100.0));
    }
    let is_clear =
        higher >= limits.unit_near_limit.value || higher - lower >= limits.unit_lead.value;
    let limit = if memory > compute {
        Limit::Memory
    } else {
        Limit::Compute
    };
    is_clear.then_some((limit, 1.0 - lower / higher))
}

/// The kernels that have one limit.
struct Limited<'a> {
    longest: &'a KernelMetrics,
    evidence: Vec<String>,
    saving: Saving,
}

fn limited_by<'a>(run: &Run<'a>, wanted: Limit) -> Option<Limited<'a>> {
    let all = &run.record.kernel_metrics;
    let weight = |it: &KernelMetrics| it.duration_ns.unwrap_or(it.launches) as f64;
    let gains = all
        .iter()
        .filter_map(|it| Some((it, limit(it).filter(|found| found.0 == wanted)?.1)));
    let gains = Vec::from_iter(gains);
    let total: f64 = all.iter().map(weight).sum();
    let share = gains.iter().map(|(it, _)| weight(it)).sum::<f64>() / total;
    (share >= thresholds().kernel_share.value).then_some(())?;
    let (longest, _) = *gains
        .iter()
        .max_by(|a, b| weight(a.0).total_cmp(&weight(b.0)))?;
    let saved = gains
        .iter()
        .map(|(it, gain)| weight(it) * gain)
        .sum::<f64>()
        / total;
    let is_timed = longest.duration_ns.is_some();
    let (compute, memory) = (longest.compute_percent?, longest.memory_percent?);
    let whole = if is_timed { "time" } else { "launches" };
    Some(Limited {
        longest,
        evidence: vec![
            format!(
                "it holds for {}, with {} of the measured {whole}",
                count(gains.len(), "kernel"),
                percent(share)
            ),
            format!(
                "{} uses {compute:.0}% of the GPU's arithmetic and {memory:.0}% of its memory system",
                brief(&longest.name)
            ),
        ],
        saving: if is_timed {
            Saving::OfCountedTime(saved)
        } else {
            Saving::Unknown(saved)
        },
    })
}

fn has_int8(run: &Run) -> bool {
    run.sm()
        .is_some_and(|sm| knowledge().precisions.int8.is_in(sm))
}

pub fn memory_bound(run: &Run) -> Option<Suspect> {
    let load = run.working.median(|it| it.memory_load);
    let load = load.filter(|load| *load >= thresholds().memory_load.value && run.is_saturated());
    let (mut evidence, saving) = match limited_by(run, Limit::Memory) {
        Some(mut limited) => {
            let caveat =
                "on a Jetson that figure is of the caches, because ncu cannot see the DRAM";
            limited.evidence.extend(run.chip.map(|_| caveat.to_owned()));
            (limited.evidence, limited.saving)
        }
        None => load.map(|_| (Vec::new(), Saving::Unknown(0.2)))?,
    };
    evidence
        .extend(load.map(|load| format!("{} of the memory's bandwidth was in use", percent(load))));
    let formats = if has_int8(run) {
        "FP16 or INT8"
    } else {
        "narrower numbers"
    };
    Some(Suspect {
        cause: Cause::MemoryBound,
        summary: "the kernels wait for memory".to_owned(),
        evidence,
        saving,
        fix: fix(
            "for a model, run `jsetup profile -t BOARD --onnx MODEL`, which fuses layers so that they move less",
            format!(
                "move fewer bytes: store weights and tensors in {formats}, and fuse small kernels"
            ),
        ),
    })
}

pub fn compute_bound(run: &Run) -> Option<Suspect> {
    let mut limited = limited_by(run, Limit::Compute)?;
    let has_tensor_cores = run
        .sm()
        .is_some_and(|sm| knowledge().precisions.tensor_cores.is_in(sm));
    let is_unused = has_tensor_cores && limited.longest.tensor_percent == Some(0.0);
    limited
        .evidence
        .extend(is_unused.then(|| "it does not use the tensor cores".to_owned()));
    let less = "compute less, with a smaller input or model";
    Some(Suspect {
        cause: Cause::ComputeBound,
        summary: "the kernels are limited by the GPU's arithmetic".to_owned(),
        evidence: limited.evidence,
        saving: limited.saving,
        fix: match has_int8(run) {
            true => fix(
                "for a model, try `jsetup profile -t BOARD --onnx MODEL --fp16 --int8`",
                format!("use narrower numbers, or {less}"),
            ),
            false => less.into(),
        },
    })
}

pub fn low_occupancy(run: &Run) -> Option<Suspect> {
    let mut limited = limited_by(run, Limit::Occupancy)?;
    let kernel = limited.longest;
    let (line, by_hand) = match kernel.waves.filter(|waves| *waves < 1.0) {
        Some(waves) => (
            format!("its grid fills {} of the GPU", percent(waves)),
            "give each launch more blocks, as with a larger batch",
        ),
        None => {
            let possible = kernel
                .theoretical_occupancy_percent
                .map(|it| format!(", of a possible {it:.0}%"));
            let line = format!(
                "its occupancy is {:.0}%{}",
                kernel.occupancy_percent?,
                possible.unwrap_or_default()
            );
            (
                line,
                "use fewer registers and less shared memory in each block, or another block size",
            )
        }
    };
    limited.evidence.push(line);
    Some(Suspect {
        cause: Cause::LowOccupancy,
        summary: "the kernels run too few threads to keep the GPU busy".to_owned(),
        evidence: limited.evidence,
        saving: limited.saving,
        fix: fix(
            "for a model, try a larger batch with `jsetup profile -t BOARD --onnx MODEL --shapes SHAPES`",
            by_hand,
        ),
    })
}
