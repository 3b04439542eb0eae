//! Finds the differences in what two runs ran, and with which versions of the tools.

use std::collections::BTreeMap;

use super::difference::Difference;
use crate::analysis::record::{Precision, Record, WorkloadKind};

/// The starts of trtexec's flags that do not bear on an inference's time, or that another
/// difference shows.
const UNLISTED_FLAGS: &[&str] = &[
    "--onnx",
    "--loadEngine",
    "--saveEngine",
    "--export",
    "--dump",
    "--timingCacheFile",
    "--profilingVerbosity",
    "--separateProfileRun",
    "--verbose",
    "--avgRuns",
    "--percentile",
    "--shapes",
    "--fp16",
    "--int8",
];

pub fn differences(before: &Record, after: &Record) -> Vec<Difference> {
    let both = [before, after];
    let checksums = both.map(|it| it.workload.model_sha256.as_ref());
    let shapes = both.map(|it| {
        let is_default = is_of_trtexec(it).then_some("the model's own");
        it.workload.shapes.as_deref().or(is_default)
    });
    let settings = [
        Difference::of("precision", both.map(precision)),
        Difference::of("workload", both.map(file_name)),
        Difference::of("model_sha256", checksums),
        Difference::of("shapes", shapes),
        Difference::of("flags", [flags(before, after), flags(after, before)]),
    ];
    let versions = before.versions.keys().map(|tool| {
        Difference::of(
            &format!("{tool}_version"),
            both.map(|it| it.versions.get(tool)),
        )
    });
    settings.into_iter().chain(versions).flatten().collect()
}

fn is_of_trtexec(record: &Record) -> bool {
    matches!(
        record.workload.kind,
        Some(WorkloadKind::Model | WorkloadKind::Engine)
    )
}

/// Returns the precision that the engine was built for, or else the one in which its layers spend
/// the most time.
fn precision(record: &Record) -> Option<Precision> {
    let mut times = BTreeMap::<Precision, u64>::new();
    for layer in &record.layers {
        if let Some(precision) = layer.precision {
            let time = times.entry(precision).or_default();
            *time = time.saturating_add(layer.duration_ns.unwrap_or(1));
        }
    }
    let longest = times.into_iter().max_by_key(|(_, time)| *time);
    (record.workload.precision).or(longest.map(|(precision, _)| precision))
}

fn file_name(record: &Record) -> Option<&str> {
    record.workload.name.as_ref()?.rsplit('/').next()
}

/// Returns the flags of `record` to set beside those of `other`. Of trtexec's, whose order has no
/// meaning, these are only the ones that `other` lacks.
fn flags(record: &Record, other: &Record) -> Option<String> {
    record.workload.kind?;
    let is_shown = |flag: &&str| {
        let is_listed = UNLISTED_FLAGS.iter().all(|start| !flag.starts_with(start));
        !is_of_trtexec(record) || is_listed && other.workload.flags.iter().all(|it| it != flag)
    };
    let shown = (record.workload.flags.iter().map(String::as_str)).filter(is_shown);
    Some(match Vec::from_iter(shown).join(" ") {
        none if none.is_empty() => "none".to_owned(),
        some => some,
    })
}
