use super::{read, refusal};
use crate::analysis::record::{Precision, Record};

pub const LOG: &str = "\
&&&& RUNNING TensorRT.trtexec [TensorRT v8502] # trtexec --onnx=net.onnx --fp16 --dumpProfile --separateProfileRun
[03/04/2026-09:59:00] [I] Model: net.onnx
[03/04/2026-09:59:00] [I] Precision: FP32+FP16
[03/04/2026-09:59:00] [I] DLACore:
[03/04/2026-09:59:00] [I] Selected Device: Orin
[03/04/2026-09:59:00] [I] Compute Capability: 8.7
[03/04/2026-09:59:00] [I] SMs: 4
[03/04/2026-09:59:00] [I] Compute Clock Rate: 1.02 GHz
[03/04/2026-09:59:00] [I] Memory Clock Rate: 0.408 GHz
[03/04/2026-09:59:01] [I] [TRT] ---------- Layers Running on GPU ----------
[03/04/2026-09:59:01] [I] [TRT] [GpuLayer] SOFTMAX: prob
[03/04/2026-10:00:00] [I] Starting inference
[03/04/2026-10:00:03] [I] Timing trace has 1400 queries over 3.001 s
[03/04/2026-10:00:03] [I] === Performance summary ===
[03/04/2026-10:00:03] [I] Throughput: 466.5 qps
[03/04/2026-10:00:03] [I] Latency: min = 2 ms, max = 3 ms, mean = 2.2 ms, median = 2.1 ms, percentile(90%) = 2.3 ms, percentile(99%) = 2.5 ms
[03/04/2026-10:00:03] [I] End-to-End Host Latency: min = 4 ms, max = 5 ms, mean = 4 ms, median = 4.1 ms
[03/04/2026-10:00:03] [I] Enqueue Time: min = 0.2 ms, max = 0.4 ms, mean = 0.3 ms, median = 0.25 ms
[03/04/2026-10:00:03] [I] GPU Compute Time: min = 1.9 ms, max = 2.9 ms, mean = 2.1 ms, median = 2.0 ms
[03/04/2026-10:00:03] [I] Total GPU Compute Time: 2.9 s
[03/04/2026-10:00:06] [I] === Profile (1000 iterations ) ===
[03/04/2026-10:00:06] [I]      Layer   Time (ms)   Avg. Time (ms)   Median Time (ms)   Time %
[03/04/2026-10:00:06] [I]  conv 1.5 + relu     1500.25           1.5002             1.5000     75.0
[03/04/2026-10:00:06] [I]       prob      500.00           0.5000             0.5000     25.0
[03/04/2026-10:00:06] [I]      Total     2000.25           2.0002             2.0000    100.0
&&&& PASSED TensorRT.trtexec [TensorRT v8502] # trtexec --onnx=net.onnx
";

fn layers(record: &Record) -> Vec<(&str, Option<u64>)> {
    record
        .layers
        .iter()
        .map(|it| (it.name.as_str(), it.duration_ns))
        .collect()
}

#[test]
fn a_log_gives_latency_layers_and_the_limit_of_the_gpus_clock() {
    let record = read(LOG);
    let it = &record.repeats[0];
    assert_eq!(
        (it.median_ns, it.p99_ns, it.enqueue_ns),
        (2_100_000, Some(2_500_000), Some(250_000))
    );
    assert_eq!(
        (it.throughput_per_s, it.period_s.map(|(from, to)| to - from)),
        (Some(466.5), Some(3))
    );
    assert_eq!(
        layers(&record),
        [
            ("conv 1.5 + relu", Some(1_500_250)),
            ("prob", Some(500_000))
        ]
    );
    assert_eq!(
        (record.workload.precision, &*record.versions["tensorrt"]),
        (Some(Precision::Fp16), "8.5.2")
    );
    assert_eq!(
        (record.board.gpu_clock.max_mhz, record.board.top_gpu_mhz),
        (Some(408), Some(1020))
    );
    assert_eq!(
        read(&LOG.replace("8.7", "8.6")).board.gpu_clock.max_mhz,
        None
    );
}

#[test]
fn layers_fall_back_only_from_a_dla_and_a_loaded_engine_has_no_known_precision() {
    assert!(read(LOG).dla_fallbacks.is_empty());
    assert_eq!(
        read(&LOG.replace("DLACore:", "DLACore: 0")).dla_fallbacks,
        ["SOFTMAX: prob"]
    );
    assert_eq!(
        read(&LOG.replace("Model: net.onnx", "Load engine: net.plan"))
            .workload
            .precision,
        None
    );
}

#[test]
fn the_oldest_summary_and_the_newest_layer_table_are_read() {
    let old = "[I] Host Latency\n[I] min: 3 ms (end to end 4 ms)\n[I] median: 3,25 ms (end to end 4 ms)\n\
        [I] percentile: 3.5 ms at 99% (end to end 4 ms at 99%)\n[I] throughput: 300 qps\n\
        [I] GPU Compute\n[I] median: 3.1 ms\n";
    let it = &read(old).repeats[0];
    assert_eq!(
        (it.median_ns, it.p99_ns, it.compute_ns),
        (3_250_000, Some(3_500_000), Some(3_100_000))
    );
    let new = "[I] === Profile (10 iterations ) ===\n[I]    Time(ms)     Avg.(ms)   Median(ms)   Time(%)   Layer\n\
        [I]   4.00   0.4000   0.4000   100.0   {ForeignNode[a...b]}\n[I]   4.00   0.4000   0.4000   100.0   Total\n";
    assert_eq!(
        layers(&read(new)),
        [("{ForeignNode[a...b]}", Some(400_000))]
    );
}

#[test]
fn only_runs_of_one_command_are_repeats() {
    assert_eq!(read(&LOG.repeat(3)).repeats.len(), 3);
    let mixed = read(&(LOG.to_owned() + &LOG.replace("--fp16", "--fp16 --batch=8")));
    assert!(mixed.repeats.len() == 1 && mixed.notes[0].contains("2 runs"));
}

#[test]
fn a_log_that_is_cut_off_or_failed_is_refused() {
    for last in ["Starting inference", "Enqueue Time", "  prob "] {
        assert!(
            refusal(&LOG[..LOG.find(last).unwrap()]).contains("cut off"),
            "{last}"
        );
    }
    let start = &LOG[..LOG.find("Starting").unwrap()];
    assert!(
        refusal(&format!("{start}\n&&&& FAILED TensorRT.trtexec\n")).contains("trtexec failed")
    );
}

#[test]
fn the_exports_of_a_run_join_its_log() {
    let times = r#"[{"startH2dMs": 0, "endD2hMs": 2, "latencyMs": 2.09}, {"latencyMs": 9},
        {"endD2hMs": 6, "latencyMs": 2.11}]"#;
    let described = r#"{"Layers": ["prob", {"Name": "conv 1.5 + relu", "LayerType": "CaskConvolution",
        "Inputs": [{"Format/Datatype": "Thirty-two wide channel vectorized row major Int8 format"}]}]}"#;
    let profile = r#"[{"count": 2}, {"name": "prob", "timeMs": 1, "averageMs": 0.5}]"#;
    let mut record = read(times);
    assert_eq!(
        (
            record.repeats[0].median_ns,
            record.repeats[0].throughput_per_s
        ),
        (2_110_000, Some(500.0))
    );
    for text in [described, profile, LOG] {
        record.merge(read(text));
    }
    assert_eq!(
        (record.repeats.len(), record.repeats[0].median_ns),
        (1, 2_100_000)
    );
    assert_eq!(record.distribution_ns, [2_090_000, 2_110_000, 9_000_000]);
    assert_eq!(
        layers(&record),
        [
            ("prob", Some(500_000)),
            ("conv 1.5 + relu", Some(1_500_250))
        ]
    );
    assert_eq!(record.layers[1].precision, Some(Precision::Int8));
}

#[test]
fn a_pasted_summary_takes_its_workload_from_the_last_line() {
    let summary = &LOG[LOG.find("=== Performance").unwrap()..];
    let precision = |flags: &str| {
        let record = read(&format!("{} {flags}\n", summary.trim_end()));
        assert_eq!(record.workload.name.as_deref(), Some("net.onnx"));
        assert_eq!(record.versions["tensorrt"], "8.5.2");
        record.workload.precision
    };
    assert_eq!(precision("--fp16"), Some(Precision::Fp16));
    assert_eq!(precision("--fp16 --best"), Some(Precision::Int8));
    assert_eq!(precision("..."), None);
    let end = "[I] GPU Compute\n[I] median: 3.1 ms\n[I] total compute time: 3 s\n";
    assert!(refusal(end).contains("without the latency"));
}

#[test]
fn only_a_large_variation_is_noted() {
    let notes = |percent: &str| {
        let warning = format!(
            "[W] * GPU compute time is unstable, with coefficient of variance = {percent}%.\n"
        );
        read(&LOG.replace("&&&& PASSED", &(warning + "&&&& PASSED"))).notes
    };
    assert!(notes("1.5").is_empty());
    assert!(notes("12.34")[0].contains("varies by 12.3%"));
}

#[test]
fn the_logs_clock_limit_does_not_hide_that_the_clock_was_pinned() {
    let mut record = read(LOG);
    assert_eq!(record.board.gpu_clock.is_pinned(), None);
    record.merge(read(
        r#"{"jsetup_profile": 1, "board": {"gpu_clock": {"min_mhz": 408, "max_mhz": 408}}}"#,
    ));
    record.merge(read(LOG));
    assert_eq!(record.board.gpu_clock.is_pinned(), Some(true));
}
