//! `jsetup analyze`, run as a user runs it.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

const KERNELS: &str = "Time (%),Total Time (ns),Instances,Name
75.0,3000000,12,ampere_sgemm_128x64_tn
25.0,1000000,4,relu\u{7}\u{9b}2J
";

/// Runs the command in `folder`, and returns its status and all that it printed.
fn analyze(folder: &Path, args: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jsetup"));
    command.arg("analyze").args(args).current_dir(folder);
    command
        .env("ALL_PROXY", "http://127.0.0.1:1")
        .env("PATH", folder);
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat());
    (output.status.code().unwrap(), printed.unwrap())
}

#[test]
fn the_screen_and_the_json_tell_the_same_and_guess_nothing() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("kernels"), KERNELS).unwrap();
    let (status, screen) = analyze(folder.path(), &["kernels"]);
    assert_eq!(status, 0, "{screen}");
    for text in [
        "3.00 ms  75.0%       12  ampere_sgemm",
        "[full-precision]",
        "could save at most",
        "--fp16",
    ] {
        assert!(screen.contains(text), "{text}: {screen}");
    }
    assert!(!screen.contains(|c: char| c.is_control() && c != '\n'));
    assert!(screen.lines().all(|line| line.chars().count() <= 80));

    let found: Value =
        serde_json::from_str(&analyze(folder.path(), &["kernels", "--json"]).1).unwrap();
    let keys = "schema latency throughput_per_s gpu kernels layers board findings";
    assert!(found.as_object().unwrap().keys().eq(keys.split(' ')));
    let gpu =
        json!({"kernel_ns": 4_000_000, "graph_ns": null, "copy_ns": null, "busy_share": null});
    assert_eq!(
        (&found["gpu"], &found["latency"], &found["board"]),
        (&gpu, &Value::Null, &Value::Null)
    );
    assert_eq!(found["findings"][0]["cause"], "full-precision");

    let (status, error) = analyze(folder.path(), &["missing"]);
    assert!(
        status == 2 && error.contains("cannot read missing"),
        "{error}"
    );
}

#[test]
fn a_report_is_handed_to_its_tool_as_a_copy() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("my run.ncu-rep"), b"NVR\0\x02\0\0\0").unwrap();
    // This stand-in for ncu writes beside its last argument, as the real nsys does.
    let install = |body: &str| {
        let ncu = folder.path().join("ncu");
        let script = format!("#!/bin/sh\nfor last; do :; done\n: >\"$last.new\"\n{body}\n");
        std::fs::write(&ncu, script).unwrap();
        std::fs::set_permissions(ncu, PermissionsExt::from_mode(0o755)).unwrap();
    };
    install(r"printf 'ID,Kernel Name,gpu__time_duration.sum\n,,ns\n0,scale,900\n'");
    let (status, screen) = analyze(folder.path(), &["my run.ncu-rep"]);
    assert!(status == 0 && screen.contains("900 ns"), "{screen}");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 2);

    install("exit 1");
    let (status, error) = analyze(folder.path(), &["my run.ncu-rep"]);
    assert!(
        status == 2 && error.contains("--import 'my run.ncu-rep' > 'my run.csv'"),
        "{error}"
    );
}
