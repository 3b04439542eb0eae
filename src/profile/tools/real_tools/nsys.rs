//! Real builds of nsys from 2020 on: their flags, their SQLite exports and their `stats`.

use std::process::Command;

use super::{NCU_REFUSES, RealTool, source, succeed, suites, unpack};
use crate::analysis::read::rows::brief;
use crate::profile::tools::dialect::{Detail, Dialect};
use crate::profile::tools::invocation::words;
use crate::profile::tools::ncu::Ncu;
use crate::profile::tools::nsys::Nsys;

const NSYS_REFUSES: &[&[&str]] = &[
    &["--unheard-of=1"],
    &["--cpuctxsw=some"],
    &["--sample=some"],
    &["--cuda-graph-trace=some"],
];

#[test]
#[ignore = "heavy tier"]
fn real_nsys_takes_our_flags_and_has_rows_only_for_kernels() {
    let mut tools = suites()
        .into_iter()
        .map(|suite| RealTool::new(suite.nsys, &Nsys));
    // 2022.4's agent often spins for ever at the end of a capture, so it only reads exports.
    let reader = tools.next().unwrap();
    reader.refuses(NSYS_REFUSES);
    for nsys in tools {
        nsys.by_hand();
        nsys.refuses(NSYS_REFUSES);
        for detail in [Detail::Full, Detail::Times] {
            let _ = std::fs::remove_file(nsys.path("r.nsys-rep"));
            nsys.capture(detail, &[]);
            has_no_kernels(&nsys, "r.nsys-rep");
        }
        reads_added_rows(&nsys, true);
        std::fs::copy(nsys.path("r.sqlite"), reader.path("r.sqlite")).unwrap();
        let summary = &reader.summaries(&reader.path("r.sqlite"))[2];
        assert_eq!(brief(&Nsys.kernels(summary)), ADDED_KERNELS, "{summary}");
    }
}

#[test]
#[ignore = "heavy tier"]
fn real_tools_of_2020_refuse_only_the_graph_flag() {
    let usr = unpack(&["debian", "bullseye"]).join("usr");
    let ncu = "lib/x86_64-linux-gnu/nsight-compute/target/linux-desktop-glibc_2_11_3-x64/ncu";
    let ncu = RealTool::new(usr.join(ncu), &Ncu);
    ncu.refuses(NCU_REFUSES);
    ncu.capture(Detail::Times, &[]);
    ncu.capture(Detail::Full, &[]);

    let nsys = RealTool::new(usr.join("lib/nsight-systems/bin/nsys"), &Nsys);
    assert_eq!(nsys.version().major(), 2020);
    nsys.refuses(NSYS_REFUSES);
    nsys.launches(|command| {
        let mut invocation = nsys.invocation(Detail::Times, &[], command);
        let flag = invocation
            .refused(&nsys.run(&invocation.arguments()))
            .unwrap();
        assert_eq!(flag.name(), "--cuda-graph-trace");
        invocation.remove(&flag);
        invocation.arguments()
    });
    has_no_kernels(&nsys, "r.qdrep");
    reads_added_rows(&nsys, false);
}

/// The kernels that `kernel_rows.py` adds.
const ADDED_KERNELS: [(&str, u64, u64); 2] =
    [("gemm<float, 8>(float *)", 1, 1_200_000), ("relu", 2, 1500)];

fn has_no_kernels(nsys: &RealTool, report: &str) {
    let summaries = nsys.summaries(&nsys.path(report));
    assert!(
        summaries.iter().any(|text| Nsys.denies_kernels(text)),
        "{summaries:?}"
    );
    assert_eq!(Nsys.kernels(&summaries.concat()), []);
}

/// Checks that our reader and `nsys stats` agree on kernels, and that only ours sees the graph.
fn reads_added_rows(nsys: &RealTool, has_new_report_names: bool) {
    let export = nsys.path("r.sqlite");
    let add_rows = source("tests/tools/kernel_rows.py");
    succeed(Command::new("python3").arg(add_rows).arg(&export));
    for report in Nsys.suffixes() {
        let _ = std::fs::remove_file(nsys.path(&format!("r.{report}")));
    }
    let summaries = nsys.summaries(&export);
    let ours = Nsys.kernels(&summaries[0]);
    assert_eq!(brief(&ours[..1]), [("CUDA graph 1", 1, 5_000_000)]);
    assert_eq!(brief(&ours[1..]), ADDED_KERNELS);
    let (at, name) = match has_new_report_names {
        true => (1, "cuda_gpu_kern_sum"),
        false => (2, "gpukernsum"),
    };
    let without_format = nsys.run(&words(&["stats", "--report", name, &export]));
    for summary in [&summaries[at], &without_format] {
        assert_eq!(brief(&Nsys.kernels(summary)), ADDED_KERNELS, "{summary}");
    }
}
