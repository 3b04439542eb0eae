//! Timing a model, the cache of engines, and the record.

use serde_json::Value;

use super::{MODEL, kernels, leftovers, prepared, profile, record, target, without_sudo};
use crate::support::Board;

const CACHE: &str = "/home/nvidia/.cache/jsetup/engines";

fn builds(board: &Board) -> usize {
    board.calls().matches("--saveEngine=").count()
}

fn latency(record: &Value) -> f64 {
    record["repeats"][0]["median_ns"].as_f64().unwrap()
}

#[test]
fn a_model_is_timed_recorded_and_built_once() {
    let board = prepared("orin-nano-r36.4", "[nsys, ncu, tensorrt]");
    board.controller.write("net.onnx", MODEL);
    let built = builds(&board);

    let first = without_sudo(&board, &["--onnx=net.onnx", "--repeat=2"]).success();
    let fp32 = record(&board, &first);
    assert_eq!(fp32["repeats"].as_array().unwrap().len(), 2, "{fp32}");
    assert_eq!(fp32["workload"]["model_sha256"].as_str().unwrap().len(), 64);
    assert_eq!(fp32["versions"]["tensorrt"], "10.3.0");
    assert_eq!(fp32["board"]["power_mode"], "25W");
    assert_eq!(fp32["board"]["gpu_clock"]["max_mhz"], 612);
    assert_eq!(fp32["board"]["top_gpu_mhz"], 1300);
    assert_eq!(fp32["throttle_events"]["oc3"], 0);
    assert_eq!(fp32["layers"][0]["precision"], "fp32");
    assert!(fp32["gpu"]["timeline"]["busy_ns"].as_u64() > Some(0));
    assert_eq!(fp32["api_calls"][0]["name"], "cudaLaunchKernel");
    // Without root, the clock comes from sysfs.
    assert_eq!(fp32["telemetry"]["samples"][0]["gpu_mhz"], 612);
    assert_eq!(board.calls().matches(" tegrastats ").count(), 2);
    let causes = target(&first)["analysis"]["findings"].to_string();
    assert!(
        causes.contains("power-mode") && causes.contains("full-precision"),
        "{first}"
    );

    let fp16 = ["--onnx=net.onnx", "--repeat=1", "--fp16", "--label=half"];
    let second = without_sudo(&board, &fp16)
        .success()
        .says("half.profile.json");
    let half = record(&board, &second);
    assert!(latency(&half) < 0.6 * latency(&fp32));
    assert_eq!(half["workload"]["precision"], "fp16");

    // A run as root finds the user's engine.
    let one = profile(&board, &[&fp16[..], &["--kernel=^gemv"]].concat()).success();
    assert_eq!(kernels(&one), board.kernels.inference[2..]);
    assert_eq!(
        record(&board, &one)["kernel_metrics"][0]["memory_percent"],
        86.1
    );
    one.says("half-2.profile.json").says("half.ncu-rep");
    assert_eq!(builds(&board), built + 2);

    board
        .controller
        .write("best.pt", b"PK\x03\x04best/data.pkl");
    let refused = profile(&board, &["--onnx=best.pt"]).expect_status(2);
    refused.says("PyTorch checkpoint");
    assert_eq!(leftovers(&board), "");
}

#[test]
#[ignore = "heavy tier"]
fn the_cache_is_bounded_checked_and_the_users() {
    let board = prepared("orin-r35.4", "[nsys, tensorrt]");
    board.controller.write("net.onnx", MODEL);
    let run = |more: &[&str]| profile(&board, &[&["--repeat=1", "--duration=1"], more].concat());
    run(&["--onnx=net.onnx", "--root"]).success();
    assert_eq!(board.sh("find /home/nvidia ! -user nvidia"), "");

    let built = builds(&board);
    board.sh(&format!("echo junk | tee -a {CACHE}/*/model.engine"));
    run(&["--onnx=net.onnx"]).success();
    assert_eq!(builds(&board), built + 1);

    let engine = board.sh(&format!(
        "cat {CACHE}/*/model.engine | tee /home/nvidia/there.plan"
    ));
    board.controller.write("here.plan", engine);
    for file in ["--engine=here.plan", "--engine=there.plan"] {
        let timed = record(&board, &run(&[file]).success());
        assert_eq!(timed["workload"]["kind"], "engine");
        assert!(latency(&timed) > 0.0);
    }
    run(&["--engine=nowhere.plan"]).expect_status(2);
    run(&["--onnx=here.plan"]).expect_status(2).says("--engine");
    assert_eq!(builds(&board), built + 1);

    board.sh(&format!(
        "cd {CACHE}; for n in $(seq 40); do mkdir $(printf %024d $n); done
        touch -d yesterday 0000*; chown -R nvidia: ."
    ));
    run(&["--onnx=net.onnx", "--shapes=x:2x1x28x28"]).success();
    assert_eq!(board.sh(&format!("ls {CACHE} | wc -l")), "32");
    assert_eq!(board.sh(&format!("ls {CACHE}/*/model.engine | wc -l")), "2");
}

#[test]
#[ignore = "heavy tier"]
fn each_tensorrt_and_each_family_gives_a_record() {
    for (kind, flags, refused) in [
        ("xavier-r32.5", &["--int8"][..], None),
        ("nano-r32.7", &["--fp16"], Some(("--int8", "has no INT8"))),
        ("thor-r38.2", &[], None),
        ("orin-r40.1", &[], Some(("--fp16", "from TensorRT 11 on"))),
    ] {
        let board = prepared(kind, "[nsys, tensorrt]");
        board.controller.write("net.onnx", MODEL);
        let timed = profile(&board, &[&["--onnx=net.onnx"], flags].concat()).success();
        let timed = record(&board, &timed);
        assert_eq!(timed["repeats"].as_array().unwrap().len(), 3, "{kind}");
        assert!(
            timed["repeats"][0]["h2d_ns"].as_u64() > Some(0),
            "{kind}: {timed}"
        );
        assert!(timed["layers"][0]["duration_ns"].is_u64(), "{kind}");
        let sample = &timed["telemetry"]["samples"][0];
        assert!(
            sample["gpu_mhz"].is_u64() && sample["power_mw"].is_u64(),
            "{kind}"
        );
        if let Some((flag, reason)) = refused {
            let told = profile(&board, &["--onnx=net.onnx", flag]);
            told.expect_status(2).says(reason);
        }
    }
}

#[test]
#[ignore = "heavy tier"]
fn an_endless_program_is_ended_and_roots_files_become_the_users() {
    let board = prepared("orin-r36.4", "auto");
    board.sh("touch /home/nvidia/roots");
    let program = "mkdir -p out && echo result >>out/a.txt && echo >>/tmp/own.log || exit 7
        exec lab-cuda-app --loop";
    let run = |flags: &[&str]| {
        let common = ["--duration=3", "--download=out/a.txt", "--env=API=hunter2"];
        let command = ["--", "sh", "-c", program, "--token", "hunter2"];
        profile(&board, &[flags, &common, &command].concat()).success()
    };
    let as_root = run(&["--tool=ncu", "--launches=9999"]).says("/a.txt");
    assert!(!record(&board, &as_root).to_string().contains("hunter2"));
    assert_eq!(
        board.sh("find /home/nvidia /tmp/own.log -user root"),
        "/home/nvidia/roots"
    );
    let as_user = run(&["--delay=1"]);
    assert_eq!(kernels(&as_user), board.kernels.program);
    let fetched = target(&as_user)["downloads"][0].clone();
    let fetched = board.controller.dir().join(fetched.as_str().unwrap());
    assert!(fetched.ends_with("a-2.txt"));
    assert_eq!(
        std::fs::read_to_string(fetched).unwrap(),
        "result\nresult\n"
    );

    let counter = "/run/jsetup-lab/class/hwmon/hwmon0/oc3_event_cnt";
    let surge = format!("echo 4 >{counter}; exec lab-cuda-app");
    let missing = profile(
        &board,
        &["--root", "--download=absent", "--", "sh", "-c", &surge],
    );
    assert_eq!(record(&board, &missing)["throttle_events"]["oc3"], 4);
    missing.expect_status(1).says("no readable file");
    profile(&board, &["--delay=5", "--", "lab-cuda-app"])
        .expect_status(1)
        .says("before --delay");
    assert_eq!(leftovers(&board), "");
}
