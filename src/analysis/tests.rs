//! Starts from healthy runs, and changes one thing for each cause.

use serde_json::{Value, json};

use crate::analysis::Analysis;
use crate::analysis::record::Record;
use crate::base::finding::Finding;

fn patched(mut value: Value, patch: &Value) -> Value {
    for (key, change) in patch.as_object().into_iter().flatten() {
        value[key] = match change.is_object() && value[key].is_object() {
            true => patched(value[key].take(), change),
            false => change.clone(),
        };
    }
    value
}

fn sample(patch: Value) -> Value {
    let healthy = json!({"gpu_mhz": 1010, "gpu_load": 0.97, "memory_mhz": 3199, "memory_load": 0.3,
        "cpu_load": 0.3, "cores_off": 0, "temperature_c": 55, "ram_used_mb": 3000, "ram_total_mb": 7620});
    patched(healthy, &patch)
}

fn samples(patch: Value) -> Value {
    json!({"telemetry": {"samples": vec![sample(patch); 20]}})
}

fn timing(patch: Value) -> Value {
    let healthy = json!({"median_ns": 1_000_000, "compute_ns": 950_000, "enqueue_ns": 200_000, "h2d_ns": 40_000, "d2h_ns": 10_000});
    json!({"repeats": [patched(healthy, &patch)]})
}

fn kernel(name: &str) -> Value {
    json!({"kernels": [{"name": name, "launches": 10, "duration_ns": 9_000_000}]})
}

fn trace(timeline: Value) -> Value {
    let healthy = json!({"gpus": 1, "span_ns": 10_000_000, "busy_ns": 9_000_000});
    patched(
        kernel("relu"),
        &json!({"gpu": {"timeline": patched(healthy, &timeline)}}),
    )
}

fn counters(compute: u32, memory: u32, occupancy: u32) -> Value {
    json!({"kernel_metrics": [{"name": "k", "launches": 1, "duration_ns": 100,
        "compute_percent": compute, "memory_percent": memory, "occupancy_percent": occupancy}]})
}

fn analysis(patches: &[Value]) -> Analysis {
    let orin = json!({"board": {"soc": "t234", "memory_mb": 7620}});
    let record: Record = serde_json::from_value(patches.iter().fold(orin, patched)).unwrap();
    Analysis::of(&record)
}

fn causes(patches: &[Value]) -> Vec<String> {
    let findings = analysis(patches).findings;
    findings.iter().map(|it| it.cause.to_string()).collect()
}

fn only(patches: &[Value]) -> Finding {
    let mut findings = analysis(patches).findings;
    assert_eq!(findings.len(), 1, "{findings:?}");
    findings.remove(0)
}

#[test]
fn a_healthy_run_gets_no_alarm() {
    let fastest = json!({"board": {"power_mode": "15W", "fastest_power_mode": "15W"}});
    for run in [
        vec![
            samples(json!({})),
            timing(json!({})),
            kernel("ampere_fp16_sgemm_fp16_128x64_tn"),
        ],
        vec![trace(json!({}))],
        // The trace of a model is a separate run, and its gaps are not the timed run's.
        vec![
            timing(json!({})),
            trace(json!({"span_ns": 90_000_000, "early_idle_ns": 40_000_000})),
        ],
        vec![samples(
            json!({"gpu_load": 0, "gpu_mhz": 305, "memory_mhz": 204}),
        )],
        vec![samples(json!({"gpu_load": 0.2}))],
        vec![samples(json!({"gpu_mhz": 620})), fastest],
        vec![samples(json!({"gpu_mhz": 1300, "cores_off": 2}))],
        vec![counters(65, 62, 90)],
        vec![json!({"throttle_events": {"oc3": 0}})],
    ] {
        assert_eq!(causes(&run), [""; 0], "{run:?}");
    }
}

#[test]
fn each_cause_is_found_alone() {
    let pinned = json!({"board": {"gpu_clock": {"min_mhz": 1020, "max_mhz": 1020}}});
    let gaps = |kind: &str| trace(json!({"span_ns": 20_000_000, kind: 10_000_000}));
    let copies =
        json!({"copies": [{"direction": "to-device", "count": 1, "duration_ns": 5_000_000}]});
    let reformat = json!({"layers": [{"name": "Reformatting CopyNode for a", "duration_ns": 5}, {"name": "a", "duration_ns": 9}]});
    let launches = json!({"gpu": {}, "kernels": [{"name": "k", "launches": 1000, "duration_ns": 9_000_000}],
        "api_calls": [{"name": "cudaLaunchKernel", "calls": 1000, "duration_ns": 20_000_000}]});
    for (cause, run) in [
        (
            "power-mode",
            vec![json!({"board": {"power_mode": "7W", "fastest_power_mode": "MAXN"}})],
        ),
        ("power-mode", vec![samples(json!({"gpu_mhz": 407}))]),
        ("power-mode", vec![json!({"board": {"sm_count": 4}})]),
        (
            "power-mode",
            vec![samples(json!({"gpu_mhz": 612, "cores_off": 4}))],
        ),
        (
            "clocks-unpinned",
            vec![samples(json!({"gpu_mhz": 305, "gpu_load": 0.4}))],
        ),
        ("memory-clock", vec![samples(json!({"memory_mhz": 204}))]),
        ("throttled", vec![json!({"throttle_events": {"oc3": 12}})]),
        (
            "throttled",
            vec![samples(json!({"temperature_c": 99, "gpu_mhz": 407}))],
        ),
        ("throttled", vec![samples(json!({"gpu_mhz": 510})), pinned]),
        (
            "memory-pressure",
            vec![samples(json!({"ram_used_mb": 7400}))],
        ),
        (
            "not-on-gpu",
            vec![samples(json!({"gpu_load": 0, "cpu_load": 1}))],
        ),
        ("not-on-gpu", vec![json!({"gpu": {"kernel_ns": 0}})]),
        ("full-precision", vec![kernel("ampere_sgemm_128x64_tn")]),
        (
            "full-precision",
            vec![json!({"workload": {"precision": "fp32"}})],
        ),
        (
            "cast-overhead",
            vec![kernel(
                "void unrolled_elementwise_kernel<direct_copy_kernel_cuda>",
            )],
        ),
        ("cast-overhead", vec![reformat]),
        ("launch-bound", vec![timing(json!({"enqueue_ns": 900_000}))]),
        ("launch-bound", vec![gaps("short_gaps_ns")]),
        ("launch-bound", vec![launches]),
        ("cpu-bound", vec![trace(json!({"span_ns": 20_000_000}))]),
        (
            "cpu-bound",
            vec![samples(json!({"gpu_load": 0.2, "cpu_load": 1}))],
        ),
        ("copy-bound", vec![timing(json!({"h2d_ns": 400_000}))]),
        ("copy-bound", vec![kernel("relu"), copies]),
        ("memory-bound", vec![counters(30, 85, 90)]),
        ("memory-bound", vec![samples(json!({"memory_load": 0.8}))]),
        ("compute-bound", vec![counters(85, 30, 90)]),
        ("low-occupancy", vec![counters(20, 30, 15)]),
        ("start-up", vec![gaps("early_idle_ns")]),
        ("dla-fallback", vec![json!({"dla_fallbacks": ["prob"]})]),
    ] {
        assert_eq!(causes(&run), [cause], "{run:?}");
    }
}

#[test]
fn the_most_costly_comes_first_with_its_saving() {
    let slow = |mhz: u32| json!({"board": {"sm_count": 8, "top_gpu_mhz": 1000, "gpu_clock": {"max_mhz": mhz}}});
    let copying = timing(json!({"compute_ns": 600_000, "h2d_ns": 390_000}));
    assert_eq!(
        causes(&[slow(800), copying.clone()]),
        ["copy-bound", "power-mode"]
    );
    let findings = analysis(&[slow(250), copying]).findings;
    assert_eq!(
        findings[0].evidence.last().unwrap(),
        "could save at most 75% of the GPU's time (450 us)"
    );
}

#[test]
fn advice_fits_the_gpu_and_tensorrt() {
    let model = json!({"workload": {"kind": "model", "precision": "fp32"}});
    let advice = |more: Value| only(&[model.clone(), more]).fix.to_string().to_lowercase();
    assert!(advice(json!({})).contains("int8"));
    for soc in ["t210", "t186"] {
        let board = json!({"board": {"soc": soc}});
        assert!(
            advice(board.clone()).contains("--fp16") && !advice(board.clone()).contains("int8")
        );
        for limited in [counters(85, 30, 90), counters(30, 85, 90)] {
            assert!(
                !only(&[board.clone(), limited])
                    .fix
                    .to_string()
                    .to_lowercase()
                    .contains("int8")
            );
        }
    }
    assert!(!advice(json!({"versions": {"tensorrt": "11.0.0"}})).contains("--fp16"));
}

#[test]
fn an_engines_build_does_not_distort_the_boards_state() {
    let stretch = |count: u64, from_s: u64, load: f64| {
        Vec::from_iter(
            (0..count)
                .map(|at| sample(json!({"gpu_load": load, "at_ms": from_s * 1000 + at * 100}))),
        )
    };
    let load = |stretches: &[Vec<Value>], period: Value| {
        let telemetry = json!({"telemetry": {"started_at_s": 100, "samples": stretches.concat()}});
        analysis(&[telemetry, timing(json!({"period_s": period}))])
            .board
            .unwrap()
            .gpu_load
    };
    let (idle, build) = (stretch(100, 0, 0.0), stretch(80, 10, 0.4));
    assert_eq!(
        load(
            &[idle.clone(), build.clone(), stretch(12, 20, 0.97)],
            json!(null)
        ),
        Some(0.97)
    );
    // A burst amid lighter work is no benchmark.
    assert_eq!(
        load(
            &[build.clone(), stretch(12, 20, 0.97), build.clone()],
            json!(null)
        ),
        Some(0.4)
    );
    assert_eq!(
        load(&[idle, build, stretch(12, 20, 0.6)], json!([119, 122])),
        Some(0.6)
    );
}
