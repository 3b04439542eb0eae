//! The user's files where a revert or an install was cut off or failed.

use super::{board_with, install, revert};
use crate::support::{Board, Output, wait_until};

const SLOW: &str = "ship slow/usr/share/slow/page shipped
    script slow/DEBIAN/postrm 'rm -rf /usr/share/slow /srv/ssd/data; [ ! -e /run/stall ] || { touch /run/stalled; sleep 600; }'
    deb slow 1";

fn run(board: &Board, command: &str, steps: &str, options: &[&str]) -> Output {
    let recipe = board.recipe(&format!("steps: [{steps}]"));
    board.jsetup(&[&[command, &recipe], options].concat())
}

fn cut_off_a_revert(board: &Board) {
    board.sh("echo mine >/usr/share/slow/mine; touch /run/stall");
    let running = board.spawn(&["revert", "--yes"]);
    wait_until("the script stalls", || {
        board.exec("test -e /run/stalled").status == 0
    });
    board.lab("power-cut", &[]);
    drop(running);
}

#[test]
#[ignore = "heavy: a power cut"]
fn files_that_a_script_deleted_before_a_power_cut_return_with_the_next_revert() {
    let board = board_with(SLOW);
    install(&board, "slow");
    cut_off_a_revert(&board);
    revert(&board).says("/usr/share/slow/mine");
    assert_eq!(board.sh("cat /usr/share/slow/*"), "mine");
}

#[test]
#[ignore = "heavy: a power cut"]
fn they_return_with_an_apply_too_and_those_on_a_missing_disk_wait_for_it() {
    let board = board_with(SLOW);
    let mount = "mkdir -p /usr/share/disk /srv/ssd; mount --bind /usr/share/disk /srv/ssd";
    board.sh(&format!(
        "{mount}; mkdir /srv/ssd/data; echo mine >/srv/ssd/data/set"
    ));
    install(&board, "slow");
    cut_off_a_revert(&board);
    board.sh("! mountpoint -q /srv/ssd && test ! -e /usr/share/disk/data");

    run(&board, "plan", "", &["--json"])
        .step_is("recover:files", "pending")
        .finds("apt-locked", "/srv/ssd, which is not mounted");
    run(&board, "apply", "", &["--yes", "--json"]).fails_with("apt-locked");
    assert_eq!(board.sh("cat /usr/share/slow/*; ls -A /srv/ssd"), "mine");

    board.sh(mount);
    run(&board, "apply", "", &["--yes"]).success();
    revert(&board);
    assert_eq!(
        board.sh("cat /srv/ssd/data/set; ls -A /srv/ssd; test ! -e /var/lib/jsetup/held"),
        "mine\ndata"
    );
}

#[test]
#[ignore = "heavy: two failed installs"]
fn a_recovery_keeps_the_edits_in_a_package_that_it_removes_or_unpacks_again() {
    let board = board_with(
        "ship bad/usr/share/bad/script shipped; script bad/DEBIAN/postinst 'test -e /run/mended'
        script bad/DEBIAN/postrm '[ $1 != remove ] || rm -rf /usr/share/bad'; deb bad 1",
    );
    run(&board, "apply", "apt: [bad]", &["--yes"]).expect_status(1);
    board.sh("cd /usr/share/bad; echo edited >script; echo added >notes");
    revert(&board).says("/usr/share/bad/script");
    assert_eq!(board.sh("cat /usr/share/bad/*"), "added\nedited");

    board.sh("rm -r /usr/share/bad");
    run(&board, "apply", "apt: [bad]", &["--yes"]).expect_status(1);
    board.sh(
        "echo again >/usr/share/bad/script; touch /run/mended
        sed -i '/^Package: bad$/,/^$/s/^Status: install ok/Status: install reinstreq/' /var/lib/dpkg/status",
    );
    run(&board, "apply", "", &["--yes"])
        .success()
        .says("/usr/share/bad/script was edited");
    let both = "cat /usr/share/bad/script /var/lib/jsetup/kept/*/usr/share/bad/script";
    assert_eq!(board.sh(both), "shipped\nagain");
}

#[test]
#[ignore = "heavy: a power cut"]
fn a_recovered_removal_lets_a_script_take_its_line_out_of_the_settings() {
    let board = board_with(
        "script auth/DEBIAN/prerm '[ ! -e /run/stall ] || { touch /run/stalled; sleep 600; }
            sed -i /auth/d /etc/modules.site'; deb auth 1",
    );
    board.sh("dpkg -i /usr/share/repo/auth-1.deb; sleep 2
        echo auth >/etc/modules.site; echo other >>/etc/modules.site; touch /run/stall");
    let recipe = board.recipe("steps: [apt: {packages: [auth], state: absent}]");
    let running = board.spawn(&["apply", &recipe, "--yes"]);
    wait_until("the script stalls", || {
        board.exec("test -e /run/stalled").status == 0
    });
    board.lab("power-cut", &[]);
    drop(running);
    (board.jsetup(&["apply", &recipe, "--yes", "--json"]))
        .success()
        .step_is("recover:dpkg", "changed");
    assert_eq!(board.sh("cat /etc/modules.site"), "other");
}
