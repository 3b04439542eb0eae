//! The lock-out guard: what would shut the operator out is taken back, with or without jsetup.

use std::time::{Duration, Instant};

use crate::support::{Board, Fault, Output, State, Tripwire, run, wait_until};

const ONLY_ROOT: &str = "access: {sshd: {AllowUsers: root}}";

fn apply(board: &Board, recipe: &str) -> Output {
    board.jsetup(&["apply", &board.recipe(recipe), "--yes", "--json"])
}

fn file(path: &str, content: &str) -> String {
    format!("steps: [{{file: {{path: {path}, content: {content:?}}}}}]")
}

#[track_caller]
fn assert_gets_root(board: &Board) {
    board
        .ssh(&format!("echo {} | sudo -S true", board.password))
        .success();
}

/// Each is refused with this cause, and the very next login works.
#[track_caller]
fn assert_taken_back(board: &Board, recipes: &[(&str, &str)]) {
    let first = State::of(board);
    for (recipe, cause) in recipes {
        apply(board, recipe)
            .fails_with(cause)
            .says("was rolled back");
        assert_gets_root(board);
        first.assert_holds(board);
    }
}

/// Freezes jsetup once its change has shut the operator out, before it can try a login.
fn stop_while_armed(board: &Board, recipe: &str) -> Tripwire {
    let command = board.command(&["apply", &board.recipe(recipe), "--yes", "--json"]);
    let mut wire = Tripwire::start(command, |request| {
        request.script.contains("take_up restart") && !request.script.contains("hold_guard")
    });
    wire.requests();
    wait_until("the operator is shut out", || {
        board.ssh("true").status == 255
    });
    wire
}

#[test]
fn a_lock_out_is_taken_back_at_once() {
    let board = Board::boot("plain");
    assert_taken_back(
        &board,
        &[
            (ONLY_ROOT, "lock-out"),
            ("access: {sshd: {PubkeyAuthentication: no}}", "lock-out"),
            ("access: {sshd: {ListenAddress: 192.0.2.99}}", "lock-out"),
            (
                &file("/etc/sudoers.d/zz", "nvidia ALL=(ALL) !ALL\n"),
                "lock-out",
            ),
            (
                &file("/etc/ssh/sshd_config", "No such keyword\n"),
                "sshd-config",
            ),
            // The running daemon would go on taking logins, until the next boot.
            (&file("/etc/default/ssh", "SSHD_OPTS=-Z\n"), "lock-out"),
        ],
    );
    let first = State::of(&board);
    board
        .jsetup(&["revert", "--all", "--yes"])
        .success()
        .says("0 changes");
    first.assert_holds(&board);
}

#[test]
#[ignore = "heavy tier"]
fn slower_lock_outs_are_taken_back_too() {
    let unit = file(
        "/etc/systemd/system/ssh.service.d/lab.conf",
        "[Service]\nExecStartPre=/bin/false\n",
    );
    let keys = file("/home/nvidia/.ssh/authorized_keys", "");
    let recipes = [
        "access: {sshd: {ListenAddress: 127.0.0.1}}",
        "access: {sshd: {ListenAddress: 192.0.2.99}}",
        ONLY_ROOT,
        &unit,
        &keys,
        &file("/etc/pam.d/sudo", "auth requisite pam_deny.so\n"),
    ];
    std::thread::scope(|scope| {
        for kind in ["plain", "thor-r38.2", "nano-r32.7"] {
            scope.spawn(move || {
                assert_taken_back(
                    &Board::boot(kind),
                    &recipes.map(|recipe| (recipe, "lock-out")),
                )
            });
        }
    });
    let board = Board::boot("plain");
    assert_taken_back(
        &board,
        &[(
            "steps: [{service: {name: ssh, running: false}}]",
            "lock-out",
        )],
    );
}

#[test]
fn a_new_port_is_followed_there_and_back() {
    for kind in ["plain", "thor-r38.2"] {
        let board = Board::boot(kind);
        let first = State::of(&board);
        apply(&board, "access: {sshd: {Port: 2222}}")
            .success()
            .says("now listens on port 2222");
        board.ssh("true").expect_status(255);

        let mut revert = board.controller.jsetup();
        revert.env("JSETUP_SUDO_PASSWORD", &board.password);
        revert.args([
            "revert",
            "--yes",
            "--target",
            &format!("{}:2222", board.name),
            "--ssh-config",
        ]);
        run(revert.arg(&board.ssh_config))
            .success()
            .says("now listens on port 22:");
        assert_gets_root(&board);
        first.assert_holds(&board);
    }
}

/// The cases in which Ansible and pyinfra report success over a wrong state. `AllowUsers root` is above.
#[test]
fn success_means_that_the_running_sshd_agrees() {
    let board = Board::boot("plain");
    board.put("/etc/ssh/sshd_config.d/lab.conf", "PermitRootLogin no\n");
    board.sh("printf 'Match User backup\\n  X11Forwarding no\\n' >>/etc/ssh/sshd_config; systemctl restart ssh");
    apply(&board, "access: {root_ssh: key}").success();
    board.ssh_root("true").success();

    let before = State::of(&board);
    for _ in 0..2 {
        assert_ne!(
            apply(&board, "access: {sshd: {MaxAuthTries: many}}").status,
            0
        );
        before.assert_holds(&board);
    }

    // Killed between the edit and the reload.
    let off = "access: {root_ssh: off}";
    let command = board.command(&["apply", &board.recipe(off), "--yes"]);
    let mut wire = Tripwire::start(command, |request| request.arguments.contains(" inline "));
    wire.requests();
    wait_until("the file is edited", || {
        board.sh("sshd -T").contains("permitrootlogin no")
    });
    board.ssh_root("true").success();
    wire.strike(&board, Fault::Kill).expect_status(137);
    board.wait_for_guard();
    apply(&board, off).success();
    board.ssh_root("true").expect_status(255);
}

#[test]
fn the_board_rolls_back_alone_after_a_kill_or_a_power_cut() {
    let board = Board::boot("plain");
    let first = State::of(&board);
    for fault in [Fault::Kill, Fault::PowerCut] {
        stop_while_armed(&board, ONLY_ROOT).strike(&board, fault);
        board.wait_for_guard();
        assert_gets_root(&board);
        first.assert_holds(&board);
    }
}

/// Prints the seconds from each fault to the next login; `--nocapture` shows them.
#[test]
#[ignore = "heavy tier"]
#[expect(clippy::print_stderr, reason = "docs/testing.md quotes these figures")]
fn the_operator_gets_back_in_within_45_seconds() {
    let suffer = |kind: &str, recipe: &str, fault: Fault| {
        let board = Board::boot(kind);
        let first = State::of(&board);
        let wire = stop_while_armed(&board, recipe);
        let start = Instant::now();
        if fault == Fault::DroppedLink {
            // jsetup stays frozen, so that the board hears nothing more of it, not even a goodbye.
            board.order("link down");
            board.wait_for_guard();
            board.order("link up");
        } else {
            wire.strike(&board, fault);
        }
        wait_until("a login works", || board.ssh("true").status == 0);
        let taken = start.elapsed();
        eprintln!("{kind}, {recipe}, {fault:?}: {:.1} s", taken.as_secs_f64());
        assert!(taken < Duration::from_secs(45));
        board.wait_for_guard();
        first.assert_holds(&board);
    };
    for (kind, recipe) in [
        ("plain", ONLY_ROOT),
        ("plain", "access: {sshd: {ListenAddress: 192.0.2.99}}"),
        ("thor-r38.2", "access: {sshd: {ListenAddress: 192.0.2.99}}"),
    ] {
        std::thread::scope(|scope| {
            for fault in [
                Fault::Kill,
                Fault::DroppedLink,
                Fault::PowerCut,
                Fault::Reboot,
            ] {
                scope.spawn(move || suffer(kind, recipe, fault));
            }
        });
    }
}

/// Otherwise the edit would arrive after its rollback, with nothing left to guard it.
#[test]
#[ignore = "heavy tier"]
fn a_link_that_comes_back_after_the_rollback_changes_nothing() {
    let board = Board::boot("plain");
    let first = State::of(&board);
    let command = board.command(&["apply", &board.recipe(ONLY_ROOT), "--yes"]);
    let mut wire = Tripwire::start(command, |request| {
        request.script.contains("the watcher did not start")
    });
    wire.requests();
    for state in [0, 1] {
        wait_until("the guard comes and goes", || {
            board.exec("test -e /var/lib/jsetup/guard/watching").status == state
        });
    }
    wire.resume().expect_status(1);
    assert_gets_root(&board);
    first.assert_holds(&board);
}

#[test]
fn on_local_a_risky_keyword_needs_no_login_check() {
    let board = Board::boot("plain");
    board.put(
        "/var/tmp/jsetup",
        std::fs::read(env!("CARGO_BIN_EXE_jsetup")).unwrap(),
    );
    board.sh("chmod +x /var/tmp/jsetup");
    let local = |keywords: &str, flags: &str| {
        board.put(
            "/var/tmp/r.yaml",
            format!("access: {{sshd: {{{keywords}}}}}"),
        );
        board.exec(&format!(
            "/var/tmp/jsetup apply /var/tmp/r.yaml --target local --yes {flags}"
        ))
    };
    let first = State::of(&board);
    local("AllowUsers: root", "")
        .expect_status(1)
        .says("--no-login-check");
    first.assert_holds(&board);

    local("ClientAliveInterval: 60", "").success();
    local("AllowUsers: root", "--no-login-check").success();
    board.ssh("true").expect_status(255);
    let revert = "/var/tmp/jsetup revert --all --target local --yes";
    board.exec(revert).expect_status(1).says("--no-login-check");
    board.exec(&format!("{revert} --no-login-check")).success();
    assert_gets_root(&board);
    first.assert_holds(&board);
}

#[test]
#[ignore = "heavy tier"]
fn a_revert_goes_through_the_guard() {
    let board = Board::boot("plain");
    let first = State::of(&board);
    apply(&board, "access: {sshd: {ClientAliveInterval: 60}}").success();
    let joined = apply(&board, "steps: [{group: {name: ops, members: [nvidia]}}]")
        .success()
        .json();
    apply(&board, "access: {sshd: {AllowGroups: ops}}").success();

    let last = State::of(&board);
    let run = joined["targets"][0]["run"].as_str().unwrap();
    board
        .jsetup(&["revert", "--run", run, "--yes"])
        .expect_status(1)
        .says("would lock you out");
    last.assert_holds(&board);
    board.jsetup(&["revert", "--all", "--yes"]).success();
    first.assert_holds(&board);
}

/// The entry of the second step is sent into a dead link, so the board never has it.
#[test]
#[ignore = "heavy: waits for a dropped link to be noticed"]
fn an_entry_that_never_arrived_is_not_counted() {
    let board = Board::boot("plain");
    let first = State::of(&board);
    let recipe = board.recipe(
        "steps:
          - file: {path: /etc/profile.d/lab.sh, content: 'true'}
          - file: {path: /opt/late, content: late}
          - file: {path: /opt/lost, content: lost}",
    );
    let command = board.command(&["apply", &recipe, "--yes", "--json"]);
    let mut wire = Tripwire::start(command, |request| {
        request.arguments.contains(" inline late")
    });
    wire.requests();
    wait_until("the second file is there", || {
        board.exec("test -e /opt/late").status == 0
    });
    board.order("link down");
    wire.jsetup.signal(nix::sys::signal::Signal::SIGCONT);
    board.wait_for_guard();
    // The old connection must not come back with the link.
    board.sh("pkill -KILL -f '^sshd: nvidia' || :");
    board.order("link up");
    wire.jsetup.wait().expect_status(1);
    board.sh("test ! -e /opt/lost; test ! -e /var/lib/jsetup/journal/1/3.json");
    board.sh("grep -q '\"state\":\"failed\"' /var/lib/jsetup/journal/1/run.json");
    board.jsetup(&["revert", "--all", "--yes"]).success();
    first.assert_holds(&board);
}

#[test]
fn a_rollback_keeps_a_copy_of_what_it_replaces() {
    let board = Board::boot("plain");
    let mut wire = stop_while_armed(&board, ONLY_ROOT);
    board.sh("echo '# mine' >>/etc/ssh/sshd_config");
    wire.jsetup.signal(nix::sys::signal::Signal::SIGKILL);
    wire.jsetup.wait();
    board.wait_for_guard();
    assert_gets_root(&board);
    board.sh("grep -qx '# mine' /var/lib/jsetup/journal/1/*.rolled-back");
}

/// Both steps edit sshd_config, so the rollback passes through a state that only jsetup ever wrote.
#[test]
#[ignore = "heavy: reboots the board"]
fn a_rollback_of_two_changes_to_one_file_leaves_nothing_to_revert() {
    let board = Board::boot("plain");
    let first = State::of(&board);
    let recipe = board.recipe(
        "access: {sshd: {MaxAuthTries: 5}, root_ssh: password}\nsteps: [group: {name: lab}]",
    );
    let mut command = board.command(&["apply", &recipe, "--yes", "--json"]);
    command.env("JSETUP_ROOT_PASSWORD", &board.password);
    let mut wire = Tripwire::start(command, |request| {
        request.arguments.starts_with("set -- save ") && request.arguments.ends_with(" lab")
    });
    wire.requests();
    wire.strike(&board, Fault::Reboot)
        .expect_status(1)
        .says("was rolled back");
    board.jsetup(&["revert", "--all", "--yes"]).success();
    first.assert_holds(&board);
}

/// The command stands in for a watcher that fires just as the command starts.
#[test]
fn a_command_is_followed_to_its_end_even_if_the_guard_has_fired() {
    let board = Board::boot("plain");
    let command = "sh /var/lib/jsetup/guard/rollback; sleep 3; touch /ended";
    let recipe = format!(
        "access: {{sshd: {{MaxAuthTries: 5}}}}\nsteps: [run: {{command: '{command}', creates: /ended}}]"
    );
    apply(&board, &recipe)
        .fails_with("lock-out")
        .says("rolled the change back");
    board.sh("test -e /ended");
}
