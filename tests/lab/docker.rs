//! What the `docker` step does around the daemon on JetPack 7. No dockerd can run on this board, so
//! a unit that only sleeps stands in for it. `emulated/docker.rs` has the real one.

use crate::support::Board;

const DAEMON: &str =
    "[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n";

#[test]
#[ignore = "heavy tier"]
fn jetpack_7_gets_cdi_and_keeps_its_docker() {
    let board = Board::boot("orin-r39.2");
    board.put("/usr/bin/dockerd", "");
    board.put("/etc/systemd/system/docker.service", DAEMON);
    board.sh("systemctl daemon-reload; systemctl enable --now docker");
    let recipe = board.recipe("steps: [docker: true]");
    board.applied(&recipe).step_is("docker:cdi", "ok");
    board.sh("grep -q nvidia.com/gpu /var/run/cdi/nvidia.yaml");

    // The installer would stop Docker.
    board.apt_install("nvidia-container");
    board.sh("rm /var/run/cdi/nvidia.yaml");
    let again = board.applied(&recipe);
    assert_eq!(again.steps_with("changed"), ["docker:cdi"]);
    board.sh("grep -q nvidia.com/gpu /etc/cdi/nvidia.yaml");

    // Without its drop-in it fails, as it does offline, and waits to try again.
    board.sh("rm -r /etc/systemd/system/nv-install-docker.service.d
        systemctl daemon-reload; systemctl start nv-install-docker");
    board.applied(&recipe).step_is("docker:daemon", "changed");
    let active = board.exec("systemctl is-active docker nv-install-docker");
    assert!(active.stdout.starts_with("active\n"), "{active}");
    assert!(!active.stdout.contains("activating"), "{active}");
}
