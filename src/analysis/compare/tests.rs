use super::*;
use crate::analysis::kernel::Kernel;
use crate::analysis::record::{GpuTotals, Layer, Precision, Record, Timing, WorkloadKind};
use crate::analysis::telemetry::{Sample, Telemetry};
use crate::base::cause::Cause;

fn timed(medians_us: &[u64]) -> Record {
    let timing = |us: &u64| Timing {
        median_ns: us * 1000,
        inferences: Some(1_000_000),
        ..Timing::default()
    };
    Record {
        repeats: medians_us.iter().map(timing).collect(),
        ..Record::default()
    }
}

fn traced(kernels: &[(&str, u64, u64)]) -> Record {
    let kernel = |&(name, launches, us): &(&str, u64, u64)| Kernel {
        name: name.to_owned(),
        launches,
        duration_ns: us * 1000,
        graph: false,
    };
    Record {
        kernels: kernels.iter().map(kernel).collect(),
        gpu: Some(GpuTotals::default()),
        ..Record::default()
    }
}

fn at_clocks(mut record: Record, gpu_mhz: u32, memory_mhz: u32) -> Record {
    let sample = Sample {
        gpu_mhz: Some(gpu_mhz),
        gpu_load: Some(0.99),
        memory_mhz: Some(memory_mhz),
        ..Sample::default()
    };
    record.telemetry = Telemetry::new(None, vec![sample; 20]);
    record
}

fn within(threshold: f64, before: Record, after: Record) -> Comparison {
    Comparison::of(&Side::new("a", before), &Side::new("b", after), threshold)
}

fn compare(before: Record, after: Record) -> Comparison {
    within(0.05, before, after)
}

fn causes(comparison: &Comparison) -> Vec<Cause> {
    Vec::from_iter(comparison.findings.iter().map(|it| it.cause.clone()))
}

fn differences(comparison: &Comparison) -> Vec<String> {
    let line = |it: &Difference| format!("{}: {} > {}", it.what, it.before, it.after);
    comparison.differences.iter().map(line).collect()
}

#[test]
fn a_change_within_the_threshold_is_none_however_many_samples_there_are() {
    for (after, verdict) in [
        (500, Verdict::Faster),
        (940, Verdict::Faster),
        (970, Verdict::Same),
        (1030, Verdict::Same),
        (1060, Verdict::Slower),
    ] {
        assert_eq!(compare(timed(&[1000]), timed(&[after])).verdict, verdict);
    }
    assert!(within(0.1, timed(&[1000]), timed(&[1060])).passes());
    let strict = within(0.01, timed(&[1000]), timed(&[1020]));
    assert!(!strict.passes() && strict.notes[0].contains("may be noise"));
}

#[test]
fn noisy_repeats_widen_the_margin_but_one_outlier_does_not() {
    let noisy = compare(timed(&[900, 1000, 1100]), timed(&[1000, 1100, 1200]));
    assert_eq!((noisy.verdict, noisy.margin_percent), (Verdict::Same, 20.0));
    assert!(noisy.notes[0].contains("hides a change"));
    let disturbed = compare(timed(&[1000, 1001, 3000]), timed(&[1200, 1201, 1202]));
    assert_eq!(disturbed.verdict, Verdict::Slower);
}

#[test]
fn latency_comes_first_then_kernels_then_layers() {
    let with_layer = |mut record: Record, us: u64| {
        record.layers.push(Layer {
            duration_ns: Some(us * 1000),
            ..Layer::default()
        });
        record
    };
    let whole = || Record {
        repeats: timed(&[1000]).repeats,
        ..with_layer(traced(&[("k", 1, 100)]), 10)
    };
    for (after, metric, ratio) in [
        (timed(&[2000]), Metric::Latency, 2.0),
        (traced(&[("k", 1, 300)]), Metric::GpuTime, 3.0),
        (with_layer(Record::default(), 40), Metric::GpuTime, 4.0),
    ] {
        let comparison = compare(whole(), after);
        assert_eq!(
            (comparison.metric, comparison.ratio),
            (Some(metric), Some(ratio))
        );
    }
}

#[test]
fn runs_without_a_common_figure_are_incomparable_and_fail_the_check() {
    let mut replayed = traced(&[("k", 1, 100)]);
    replayed.gpu.as_mut().unwrap().replayed = true;
    for (after, words) in [
        (timed(&[100]), "AFTER has a latency"),
        (timed(&[0]), "AFTER has no time"),
        (replayed, "AFTER has kernel times from ncu"),
    ] {
        let comparison = compare(traced(&[("k", 1, 100)]), after);
        assert_eq!(comparison.verdict, Verdict::Incomparable);
        assert!(!comparison.passes() && comparison.ratio.is_none());
        assert!(comparison.reason.unwrap().contains(words), "{words}");
    }
}

#[test]
fn a_shorter_trace_of_the_same_work_is_not_faster() {
    let before = || traced(&[("conv", 200, 2000), ("pool", 100, 1000), ("load", 1, 5)]);
    let half = traced(&[("conv", 100, 1500), ("pool", 50, 500), ("load", 1, 5)]);
    let comparison = compare(before(), half);
    assert_eq!(comparison.verdict, Verdict::Incomparable);
    assert!(comparison.reason.unwrap().contains("0.50 times as often"));
    let moved = Moved {
        name: "conv".to_owned(),
        before_ns: Some(2_000_000),
        after_ns: Some(3_000_000),
    };
    assert_eq!(comparison.kernels, [moved]);

    let fused = traced(&[("conv", 100, 1000), ("pool", 100, 1000), ("load", 1, 5)]);
    assert_eq!(compare(before(), fused).verdict, Verdict::Faster);
}

#[test]
fn traces_of_a_fixed_length_need_a_kernel_that_counts_their_work() {
    let cut = |kernels| {
        let mut record = traced(kernels);
        record.workload.duration_s = Some(10);
        record
    };
    let before = || cut(&[("sgemm", 300, 9000), ("resize", 300, 90)]);
    let saturated = cut(&[("hgemm", 900, 8800), ("resize", 900, 270)]);
    assert_eq!(compare(before(), saturated).verdict, Verdict::Incomparable);
    let paced = cut(&[("hgemm", 301, 3000), ("resize", 301, 90)]);
    assert_eq!(compare(before(), paced).verdict, Verdict::Faster);
}

#[test]
fn two_programs_without_a_common_kernel_are_incomparable() {
    let program = |name: &str, kernel| {
        let mut record = traced(&[(kernel, 9, 900)]);
        record.workload.name = Some(name.to_owned());
        record
    };
    assert!(!compare(program("cam", "a"), program("train", "b")).passes());
    assert!(compare(program("cam", "a"), program("cam", "b")).passes());
}

#[test]
fn new_and_removed_kernels_are_listed_by_the_size_of_their_change() {
    let before = traced(&[("sgemm", 9, 3000), ("pool", 9, 1000), ("tiny", 9, 1)]);
    let after = traced(&[("hgemm", 9, 900), ("pool", 9, 1020), ("tiny", 9, 3)]);
    let moved = compare(before, after).kernels;
    let rows = Vec::from_iter(
        moved
            .iter()
            .map(|it| (&*it.name, it.before_ns, it.after_ns)),
    );
    assert_eq!(
        rows,
        [
            ("sgemm", Some(3_000_000), None),
            ("hgemm", None, Some(900_000))
        ]
    );
    assert!(
        compare(traced(&[("k", 1, 9)]), timed(&[9]))
            .kernels
            .is_empty()
    );
}

#[test]
fn a_lower_power_mode_is_blamed_on_the_board_in_both_directions() {
    let in_mode = |us, mode: &str, mhz, multiprocessors| {
        let mut record = at_clocks(timed(&[us]), mhz, 2133);
        record.board.power_mode = Some(mode.to_owned());
        record.board.sm_count = Some(multiprocessors);
        record
    };
    let (fast, slow) = (in_mode(1160, "MAXN", 1012, 8), in_mode(3730, "7W", 408, 4));
    let slower = compare(fast.clone(), slow.clone());
    assert_eq!(causes(&slower), [Cause::PowerMode]);
    assert!(
        slower.findings[0]
            .summary
            .starts_with("AFTER ran in a lower")
    );
    assert_eq!(
        differences(&slower),
        [
            "power_mode: MAXN > 7W",
            "multiprocessors: 8 > 4",
            "gpu_clock: 1012 MHz > 408 MHz"
        ]
    );
    assert!(
        compare(slow, fast.clone()).findings[0]
            .summary
            .starts_with("BEFORE ran")
    );
    // A run that gained in spite of its board has nothing to explain.
    assert!(
        compare(fast, in_mode(500, "7W", 408, 4))
            .findings
            .is_empty()
    );
}

#[test]
fn a_slower_model_on_the_same_board_is_not_blamed_on_the_board() {
    let before = at_clocks(timed(&[750]), 1018, 3199);
    let comparison = compare(before.clone(), at_clocks(timed(&[1550]), 1002, 3199));
    assert_eq!(comparison.verdict, Verdict::Slower);
    assert!(comparison.differences.is_empty() && comparison.findings.is_empty());
    assert_eq!(comparison.notes, [""; 0]);
    assert!(compare(before, timed(&[1550])).notes[0].contains("not ruled out"));
}

#[test]
fn a_slow_memory_clock_and_throttling_are_named() {
    let healthy = || at_clocks(timed(&[4200]), 1012, 3199);
    let slow_memory = at_clocks(timed(&[22800]), 1012, 204);
    assert_eq!(
        causes(&compare(healthy(), slow_memory)),
        [Cause::MemoryClock]
    );
    let mut throttled = at_clocks(timed(&[6000]), 700, 3199);
    throttled.throttle_events.insert("oc3".to_owned(), 40);
    let comparison = compare(healthy(), throttled);
    assert_eq!(causes(&comparison), [Cause::Throttled]);
    assert!(differences(&comparison).contains(&"throttled: no > yes".to_owned()));
}

#[test]
fn the_clocks_of_different_chips_are_not_set_against_each_other() {
    let on = |model: &str, us, mhz| {
        let mut record = at_clocks(timed(&[us]), mhz, 1600);
        record.board.model = Some(model.to_owned());
        record
    };
    let comparison = compare(on("Orin", 1000, 1300), on("Nano", 9000, 921));
    assert!(comparison.findings.is_empty());
    assert_eq!(differences(&comparison)[0], "board: Orin > Nano");
    assert!(comparison.notes[0].contains("different hardware"));

    let sampled = |soc: &str, us, mhz| {
        let mut record = at_clocks(timed(&[us]), mhz, 1600);
        record.board.soc = Some(soc.to_owned());
        record
    };
    let comparison = compare(sampled("t234", 1000, 1300), sampled("t210", 9000, 921));
    assert!(comparison.findings.is_empty());
    assert_eq!(differences(&comparison)[0], "chip: t234 > t210");
}

#[test]
fn only_settings_that_bear_on_speed_are_listed() {
    let run = |precision, flags: &str, tensorrt: &str| {
        let mut record = timed(&[1000]);
        record.workload.kind = Some(WorkloadKind::Model);
        record.workload.precision = Some(precision);
        record.workload.flags = flags.split(' ').map(str::to_owned).collect();
        (record.versions).insert("tensorrt".to_owned(), tensorrt.to_owned());
        record
    };
    let before = run(Precision::Fp32, "--saveEngine=a --useSpinWait", "10.3.0");
    let after = run(
        Precision::Fp16,
        "--fp16 --useSpinWait --useCudaGraph --saveEngine=b",
        "10.7.0",
    );
    assert_eq!(
        differences(&compare(before, after)),
        [
            "precision: fp32 > fp16",
            "flags: none > --useCudaGraph",
            "tensorrt_version: 10.3.0 > 10.7.0"
        ]
    );
}
