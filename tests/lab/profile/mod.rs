//! `jsetup profile` against the stand-in profilers.

mod abilities;
mod model;
mod service;
mod turns;
mod upload;

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::support::{Board, Output, run, wait_until};

const MODEL: &[u8] = include_bytes!("../../../models/mnist.onnx");

fn prepared(kind: &str, toolchain: &str) -> Board {
    let board = Board::boot(kind);
    let recipe = board.recipe(&format!("toolchain: {toolchain}"));
    board.jsetup(&["apply", &recipe, "--yes"]).success();
    board
}

fn profile(board: &Board, arguments: &[&str]) -> Output {
    board.jsetup(&[&["profile", "--json"], arguments].concat())
}

fn without_sudo(board: &Board, arguments: &[&str]) -> Output {
    let mut command = board.command(&[&["profile", "--json"], arguments].concat());
    run(command.env_remove("JSETUP_SUDO_PASSWORD"))
}

fn target(output: &Output) -> Value {
    output.json()["targets"][0].clone()
}

#[track_caller]
fn kernels(output: &Output) -> Vec<String> {
    let proof = &target(output)["proofs"][0];
    let kernels = proof["kernels"].as_array();
    let kernels = kernels.unwrap_or_else(|| panic!("no proof: {output}"));
    let name = |kernel: &Value| kernel["name"].as_str().unwrap().to_owned();
    kernels.iter().map(name).collect()
}

#[track_caller]
fn report(board: &Board, output: &Output) -> String {
    let proof = &target(output)["proofs"][0];
    let path = proof["report"].as_str();
    let path = path.unwrap_or_else(|| panic!("no report: {output}"));
    std::fs::read_to_string(board.controller.dir().join(path)).unwrap()
}

#[track_caller]
fn record(board: &Board, output: &Output) -> Value {
    let path = target(output)["record"].clone();
    let path = path
        .as_str()
        .unwrap_or_else(|| panic!("no record: {output}"));
    let text = std::fs::read_to_string(board.controller.dir().join(path)).unwrap();
    serde_json::from_str(&text).unwrap()
}

#[track_caller]
fn blames(output: &Output, fault: &str) {
    assert_eq!(output.status, 1, "{output}");
    assert_eq!(target(output)["control"]["at_fault"], fault, "{output}");
}

fn leftovers(board: &Board) -> String {
    let processes = "pgrep -af '[s]tand-in-agent|[l]ab-cuda-app|[j]anitor.sh|[/]job/|[t]egrastats|[g]uard.start'";
    let folders = "ls /var/cache/jsetup/proof /var/tmp/jsetup-* 2>/dev/null | grep ^run-";
    board.sh(&format!("{processes} || :; {folders} || :"))
}

#[test]
fn a_program_runs_in_the_users_folder_and_environment() {
    let board = prepared("orin-r36.4", "auto");
    board.sh(
        "cd /home/nvidia; mkdir -p lib job /srv/other; echo 'NAME = \"mine\"' >lib/mine.py
        echo 'export PYTHONPATH=$HOME/lib HF_TOKEN=hunter2 DATABASE=hunter2' >>.bashrc
        echo kept >/srv/other/file; ln -s /srv/other/file job/train.py; ln -s /srv/other job/data
        chown -hR nvidia: . /srv/other",
    );
    let script = "import os, sys, mine\n\
        print('ran', mine.NAME, os.getuid(), os.getcwd(), open('data/file').read(), sys.argv[1:])\n\
        os.execvp('lab-cuda-app', ['lab-cuda-app', '--rounds', '15'])";
    board.controller.write("train.py", script);
    board.controller.write("data/file", "sent");

    let hostile = "$(touch x); `touch x` *";
    let uploads = ["--cwd", "job", "--upload", "train.py", "--upload", "data/"];
    let command = ["--", "python3", "train.py", hostile, "", "--json"];
    let first = without_sudo(&board, &[&uploads[..], &command].concat())
        .success()
        .says(&format!(
            "ran mine 1000 /home/nvidia/job sent ['{hostile}', '', '--json']"
        ))
        .says("open the report with Nsight Systems 2024.")
        .says("it ran without DATABASE, HF_TOKEN");
    assert_eq!(kernels(&first), board.kernels.program);
    let recorded = report(&board, &first);
    assert!(recorded.contains("PYTHONPATH") && !recorded.contains("hunter2"));
    assert_eq!(
        board.sh("cat /srv/other/*; cd /home/nvidia/job; stat -c '%n %U %F' *"),
        "kept\ndata nvidia directory\ntrain.py nvidia regular file"
    );

    let with_ncu = [&["--cwd", "job", "--tool", "ncu"], &command[..3]].concat();
    let as_root = profile(&board, &with_ncu)
        .success()
        .says("ran mine 0 /home/nvidia/job")
        .says("ncu needs root");
    let seen = target(&as_root)["proofs"][0]["kernels"].clone();
    let launches = seen.as_array().unwrap().iter();
    let launches: u64 = launches.map(|k| k["launches"].as_u64().unwrap()).sum();
    assert_eq!(launches, 20);
    without_sudo(&board, &with_ncu)
        .expect_status(1)
        .says("--tool nsys");

    let long = ["lab-cuda-app", "--seconds", "500"];
    let mut running =
        board.spawn(&[&["profile", "--json", "--launches=5", "--"], &long[..]].concat());
    wait_until("the output streams", || {
        running.printed().contains("kernels launched")
    });
    running.signal(Signal::SIGINT);
    let stopped = running
        .wait()
        .expect_status(130)
        .says("--launches limits only ncu");
    assert_eq!(kernels(&stopped), board.kernels.program);
    assert!(report(&board, &stopped).contains("launches"));
    assert_eq!(leftovers(&board), "");

    let shown = board.jsetup(&["profile", "--", "lab-cuda-app"]).success();
    shown.says("% ###").says("lab-cuda-app-2.nsys-rep");
}

#[track_caller]
fn notes(output: &Output) -> String {
    target(output)["notes"].to_string()
}

#[test]
fn the_control_tells_the_model_from_the_set_up() {
    let board = prepared("orin-r35.1", "[nsys, tensorrt]");
    board.controller.write("my net.onnx", MODEL);
    board.controller.write("bad.onnx", "not a model");

    let flags = [
        "--trtexec-arg",
        "--fp16",
        "--trtexec-arg=--iterations=7",
        "--repeat=1",
    ];
    let good = without_sudo(&board, &[&["--onnx", "my net.onnx"], &flags[..]].concat()).success();
    assert_eq!(kernels(&good), board.kernels.inference);
    assert_eq!(target(&good)["proofs"][0]["kernels"][0]["launches"], 7);
    let calls = board.calls();
    let mut runs = calls.lines().filter(|call| call.contains("Engine="));
    assert!(runs.all(|call| call.contains("--fp16")), "{calls}");

    let bad = without_sudo(&board, &["--onnx", "bad.onnx"]);
    blames(&bad, "workload");
    assert_eq!(target(&bad)["findings"][0]["cause"], "model-error", "{bad}");
    assert_eq!(target(&bad)["proven"], false);
    assert!(!bad.stdout.contains("`jsetup profile"), "{bad}");

    let crashed = profile(&board, &["--", "lab-cuda-app", "--exit", "3"]);
    blames(&crashed, "workload");
    assert!(report(&board, &crashed).contains("launches"));

    let early = profile(&board, &["--", "python3", "-c", "import nosuch"]);
    blames(&early, "workload");
    assert_eq!(
        target(&early)["findings"][0]["cause"],
        "command-failed",
        "{early}"
    );

    board.set_faults(&["no-kernels"]);
    blames(&profile(&board, &["--", "lab-cuda-app"]), "setup");
    board.set_faults(&[]);

    profile(&board, &["--", "absent"])
        .expect_status(1)
        .says("command-not-found");
    for wrong in [
        &["--onnx", "absent.onnx"][..],
        &["--upload", "absent", "--", "true"],
        &["--onnx", "bad.onnx", "--", "true"],
        &["--env", "A B", "--", "true"],
        &["--tool-arg=-o", "--", "true"],
        &["--fp16", "--", "true"],
        &["--kernel=a", "--tool=nsys", "--", "true"],
        &["--label=../a", "--", "true"],
        &["--duration=600", "--", "true"],
        &[],
    ] {
        profile(&board, wrong).expect_status(2);
    }
    assert_eq!(leftovers(&board), "");
}

#[test]
#[ignore = "heavy tier"]
fn time_runs_out_and_root_is_tried_only_when_the_control_needs_it() {
    let board = prepared("tx2-r32.7", "auto");
    let nvprof = profile(&board, &["--tool", "nvprof", "--", "lab-cuda-app"]).success();
    assert_eq!(kernels(&nvprof), board.kernels.program);
    nvprof.says("(nvvp) of CUDA 10.2").says("lab-cuda-app.nvvp");
    for flag in ["--print-gpu-summary", "--export-profile"] {
        board.set_faults(&[&format!("nvprof:hide={flag}")]);
        let without = profile(&board, &["--tool", "nvprof", "--", "lab-cuda-app"]).success();
        assert_eq!(kernels(&without), board.kernels.program);
        assert!(notes(&without).contains(flag), "{without}");
    }
    profile(&board, &["--tool", "ncu", "--", "lab-cuda-app"])
        .expect_status(1)
        .says("gpu-unsupported");

    let long = ["--timeout", "10", "--", "lab-cuda-app", "--seconds", "500"];
    let late = profile(&board, &long).expect_status(1);
    assert_eq!(target(&late)["error"]["cause"], "timeout");
    assert_eq!(kernels(&late), board.kernels.program);

    let noisy = "yes 0123456789012345678901234567890123456789 | head -n 100000; exec lab-cuda-app";
    let flood = profile(&board, &["--", "sh", "-c", noisy]).success();
    assert_eq!(flood.stderr.matches("789\n").count(), 100_000);

    board.set_faults(&["nsys:hang"]);
    let mut hanging = board.spawn(&["profile", "--", "lab-cuda-app"]);
    wait_until("nsys hangs", || {
        leftovers(&board).contains("stand-in-agent")
    });
    wait_until("Ctrl-C is pressed twice", || {
        hanging.signal(Signal::SIGINT);
        !hanging.is_running()
    });
    hanging.wait().expect_status(130);
    wait_until("the board cleans up", || leftovers(&board).is_empty());
    board.set_faults(&[]);

    board.sh("gpasswd -d nvidia video");
    let denied = without_sudo(&board, &["--", "lab-cuda-app"]);
    blames(&denied, "setup");
    assert_eq!(target(&denied)["findings"][0]["cause"], "gpu-access-denied");
    profile(&board, &["--", "lab-cuda-app"])
        .success()
        .says("with nsys, as root");

    board.sh("rm /usr/src/tensorrt/bin/trtexec");
    let without_tensorrt = profile(&board, &["--", "false"]);
    blames(&without_tensorrt, "workload");
    assert_eq!(
        target(&without_tensorrt)["control"]["proof"]["workload"],
        "cuda"
    );
}

#[test]
#[ignore = "heavy tier"]
fn a_container_needs_no_systemd_and_sudo_keeps_uploads_the_users() {
    let board = prepared("orin-r36.4", "[nsys]");
    board.put(
        "/opt/jsetup",
        std::fs::read(env!("CARGO_BIN_EXE_jsetup")).unwrap(),
    );
    board.sh("chmod 755 /opt/jsetup; touch /.dockerenv /tmp/sent
        mv /run/systemd/system /run/systemd/hidden; cd /usr/bin; rm systemctl systemd-run pgrep");
    let jsetup = "/opt/jsetup profile --target local --json";
    let show = "sh -c 'echo path=$PYTHONPATH; exec lab-cuda-app'";
    let inside = board
        .ssh(&format!(
            "PYTHONPATH=/venv API_KEY=hunter2 {jsetup} -- {show}"
        ))
        .success();
    assert_eq!(target(&inside)["facts"]["container"], true);
    assert_eq!(kernels(&inside), board.kernels.program);
    inside.says("path=/venv");
    let recorded = board.sh("cat /home/nvidia/jsetup-out/local/sh.nsys-rep");
    assert!(!recorded.contains("hunter2"));

    board.sh("mv /opt/nvidia/nsight-systems/* /opt/mine");
    let on_path = format!("PATH=$PATH:$(echo /opt/mine/target-*) {jsetup} -- lab-cuda-app");
    board.ssh(&on_path).success();
    board.sh("mv /opt/mine /opt/nvidia/nsight-systems/");

    let sudo = format!("echo '{}' | sudo -S", board.password);
    board
        .ssh(&format!(
            "{sudo} {jsetup} --upload /tmp/sent -- lab-cuda-app"
        ))
        .success();
    assert_eq!(board.sh("stat -c %U /home/nvidia/sent"), "nvidia");
}

#[test]
#[ignore = "heavy: two boards"]
fn each_board_has_its_own_table() {
    let mut orin = prepared("orin-r35.1", "[nsys]");
    let other = orin.boot_beside("orin-r35.1", &[]);
    other.applied(&other.recipe("toolchain: [nsys]"));
    orin.controller.write("job/file", "sent");
    let arguments = ["--target", &other.name, "--upload", "job"];
    let shown = orin.jsetup(&[&["profile"], &arguments[..], &["--", "lab-cuda-app"]].concat());
    let shown = shown.success().says("power mode MODE_30W MODE_30W");
    for board in [&orin, &other] {
        let has_all = (board.kernels.program.iter()).all(|name| shown.stdout.contains(name));
        assert!(has_all, "{shown}");
        assert_eq!(board.sh("cat /home/nvidia/job/file"), "sent");
    }
}
