//! The host name, the desktop and the fan, with real systemd and the fan's stand-ins.

use crate::support::{Board, State, wait_until};

const LOOK: &str = "uname -n; systemctl get-default; systemctl is-active gdm || :
    until nvfancontrol -q 2>/dev/null | grep PROFILE; do sleep 0.1; done";

fn reboot(board: &Board) {
    let boot = board.boot_id();
    board.exec("systemctl reboot");
    board.wait_for_reboot(&boot);
}

#[test]
fn the_name_the_desktop_and_the_fan_last_across_a_reboot_and_revert() {
    let board = Board::boot("orin-r36.4");
    let (before, first) = (State::of(&board), board.sh(LOOK));
    let recipe = board.recipe("steps: [hostname: lab-1, desktop: off, fan: quiet]");
    board.applied(&recipe).changed(3);
    let wanted = "lab-1\nmulti-user.target\ninactive\nFAN1:FAN_PROFILE:quiet";
    assert_eq!(board.sh(LOOK), wanted);
    board.sh("[ -L /etc/nvfancontrol.conf ]; getent hosts lab-1; systemctl is-active nvfancontrol");
    reboot(&board);
    assert_eq!(board.sh(LOOK), wanted);
    board.applied(&recipe).changed(0);
    board.jsetup(&["revert", "--yes"]).success();
    before.assert_holds(&board);
    assert_eq!(board.sh(LOOK), first);

    board.sh("systemd-run -p PAMName=login -p User=nvidia -E XDG_SESSION_TYPE=x11 sleep 600");
    wait_until("a desktop session starts", || {
        board.exec("grep -r TYPE=x11 /run/systemd/sessions").status == 0
    });
    let recipe = board.recipe("steps: [desktop: off]");
    board.applied(&recipe).says("nvidia is logged in to it");
    board.sh("systemctl is-active gdm");
}

#[test]
#[ignore = "heavy: boots two more boards"]
fn on_jetpack_4_a_xavier_has_fan_modes_and_a_nano_has_none() {
    let board = Board::boot("xavier-r32.5");
    let recipe = board.recipe("power: MAXN\nsteps: [fan: cool]");
    board.applied(&recipe).changed(2);
    reboot(&board);
    board.applied(&recipe).changed(0);
    assert!(board.sh("nvpmodel -q").contains("NV Fan Mode:cool"));
    board.jsetup(&["revert", "--yes"]).success();
    assert!(board.sh("nvpmodel -q").contains("NV Fan Mode:quiet"));

    let board = Board::boot("nano-r32.7");
    let recipe = board.recipe("steps: [fan: cool]");
    let planned = board.jsetup(&["plan", &recipe, "--json"]);
    planned.fails_with("unknown-fan-profile");
}
