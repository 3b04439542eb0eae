//! `profile --container` with a real docker, which must be left without a container however the run ends.

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::support::{Board, wait_until};

/// The stand-ins need the board's Python and its GPU's files, which the tiny image lacks.
const IN_CONTAINER: [&str; 9] = [
    "profile",
    "--json",
    "--container=bot:1",
    "--docker-arg=-it",
    "--docker-arg=--volume=/usr:/usr:ro",
    "--docker-arg=--volume=/lib:/lib:ro",
    "--docker-arg=--volume=/var/lib/jsetup-lab:/var/lib/jsetup-lab:ro",
    "--docker-arg=--volume=/dev/nvmap:/dev/nvmap",
    "--docker-arg=--network=none",
];
const RUNTIME: &str = r#"{"runtimes": {"nvidia": {"path": "runc"}}}"#;
const IMPORT: &str = r#"docker import -c 'ENV PATH=/usr/local/bin:/usr/bin:/bin' \
    -c 'ENTRYPOINT ["env", "ENTERED=yes"]' -c 'CMD ["lab-cuda-app", "--loop"]' \
    /usr/lib/jsetup-lab/busybox.tar bot:1"#;

fn containers(board: &Board) -> String {
    board.sh("docker ps --all --quiet")
}

#[test]
#[ignore = "heavy tier"]
fn a_container_is_profiled_and_never_left_behind() {
    let board = Board::boot_emulated(&["--docker"]);
    let recipe = board.recipe("toolchain: [nsys]");
    board
        .jsetup(&["apply", &recipe, "--yes", "--no-verify"])
        .success();
    board.sh(IMPORT);
    let without_runtime = board.jsetup(&IN_CONTAINER);
    without_runtime.expect_status(1).says("no runtime `nvidia`");
    board.put("/etc/docker/daemon.json", RUNTIME);
    board.sh("systemctl restart docker");
    let absent = board.jsetup(&["profile", "--container=absent:1", "--", "true"]);
    absent.expect_status(2).says("docker pull absent:1");

    board
        .controller
        .write("job.sh", "echo $ENTERED $ROOM >result; exec lab-cuda-app");
    let job = [
        "--cwd=job",
        "--upload=job.sh",
        "--download=result",
        "--env=ROOM=hunter2",
    ];
    let command = [&IN_CONTAINER[..], &job, &["--", "sh", "job.sh"]].concat();
    let target = board.jsetup(&command).success().target();
    let read = |path: &Value| {
        std::fs::read_to_string(board.controller.dir().join(path.as_str().unwrap())).unwrap()
    };
    assert_eq!(
        target["analysis"]["kernels"][0]["name"],
        board.kernels.program[0]
    );
    assert!(target["analysis"]["board"]["max_temperature_c"].is_f64());
    assert_eq!(read(&target["downloads"][0]), "yes hunter2\n");
    assert!(!read(&target["record"]).contains("hunter2"));
    assert_eq!(board.sh("stat -c %U ~nvidia/job/result"), "nvidia");
    assert_eq!(containers(&board), "");

    // From here on the user needs no sudo.
    board.sh("gpasswd -a nvidia docker");
    board
        .jsetup(&[&IN_CONTAINER[..], &["--duration=15"]].concat())
        .success();
    assert_eq!(containers(&board), "");

    let start = || {
        let running = board.spawn(&IN_CONTAINER);
        wait_until("the container runs", || {
            running.printed().contains("kernels launched")
        });
        assert_ne!(containers(&board), "");
        running
    };
    let mut running = start();
    running.signal(Signal::SIGINT);
    let stopped = running.wait().expect_status(130).target();
    assert_eq!(stopped["proofs"][0]["status"], "passed");
    assert_eq!(containers(&board), "");

    start().signal(Signal::SIGKILL);
    wait_until("the board removes the container", || {
        containers(&board).is_empty()
    });

    let _running = start();
    board.sh("sync");
    board.lab("power-cut", &[]);
    board.exec("systemctl is-system-running --wait");
    assert_eq!(containers(&board), "");
}
