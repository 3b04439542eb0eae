//! Adds up the counters of kernel launches, as ncu and nvprof report them.

use std::collections::BTreeMap;

use super::rows::totals;
use crate::analysis::kernel::Kernel;
use crate::analysis::record::{GpuTotals, KernelMetrics, Record};

/// Makes a record of results, each of which covers one or more launches of a kernel.
pub fn record(results: Vec<KernelMetrics>) -> Record {
    let mut by_name = BTreeMap::<String, Vec<KernelMetrics>>::new();
    for result in results {
        by_name.entry(result.name.clone()).or_default().push(result);
    }
    let mut kernel_metrics =
        Vec::from_iter(by_name.into_iter().map(|(name, all)| mean(name, &all)));
    kernel_metrics.sort_by_key(|metrics| std::cmp::Reverse(metrics.duration_ns));
    let kernels = totals(kernel_metrics.iter().filter_map(|metrics| {
        // Under `--graph-profiling graph`, every graph is one result with this name.
        let graph = metrics.name == "graph";
        Some(Kernel {
            name: if graph { "CUDA graphs" } else { &metrics.name }.to_owned(),
            launches: metrics.launches,
            duration_ns: metrics.duration_ns?,
            graph,
        })
    }));
    let time_of = |graph| {
        let rows = kernels.iter().filter(|row| row.graph == graph);
        rows.map(|row| row.duration_ns).reduce(u64::saturating_add)
    };
    Record {
        gpu: (!kernels.is_empty()).then(|| GpuTotals {
            kernel_ns: time_of(false),
            graph_ns: time_of(true),
            replayed: true,
            ..GpuTotals::default()
        }),
        kernels,
        kernel_metrics,
        ..Record::default()
    }
}

fn mean(name: String, results: &[KernelMetrics]) -> KernelMetrics {
    let of = |figure: fn(&KernelMetrics) -> Option<f64>| {
        let (mut sum, mut weights) = (0.0, 0.0);
        for result in results {
            if let Some(value) = figure(result) {
                let weight = result.duration_ns.unwrap_or(result.launches) as f64;
                (sum, weights) = (sum + value * weight, weights + weight);
            }
        }
        Some((sum / weights * 100.0).round() / 100.0).filter(|mean| mean.is_finite())
    };
    // Where some launches were timed, the others do not count.
    let duration_ns = results
        .iter()
        .filter_map(|it| it.duration_ns)
        .reduce(u64::saturating_add);
    let counted = results
        .iter()
        .filter(|it| it.duration_ns.is_some() == duration_ns.is_some());
    KernelMetrics {
        name,
        launches: counted.map(|it| it.launches).fold(0, u64::saturating_add),
        duration_ns,
        compute_percent: of(|it| it.compute_percent),
        memory_percent: of(|it| it.memory_percent),
        // On an Orin, ncu reports up to 130%.
        occupancy_percent: of(|it| Some(it.occupancy_percent?.min(100.0))),
        theoretical_occupancy_percent: of(|it| it.theoretical_occupancy_percent),
        tensor_percent: of(|it| it.tensor_percent),
        waves: of(|it| it.waves),
    }
}
