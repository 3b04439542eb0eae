//! A version 2 recipe on a board: its secrets, and the `env` and `undo` of its commands.

use crate::support::{Board, Output, Running, wait_until};

const SECRET: &str = "zq7'Kumquat $(x) w9";
const TOKEN: &str = "Xylophone-4471";

/// A piece of each form that the recipe gives its secrets, as a pattern for grep.
const PIECES: &str = "kumquat|tauqmuk|xylophone|enE3J0t1bXF1YXQg";

const RECIPE: &str = r#"
    version: 2
    vars: {room: "b 1; reboot"}
    secrets: {psk: {env: LAB_PSK}, token: {file: token.txt}}
    steps:
      - file: {path: /etc/wifi.conf, content: "{{ target.name }}\npsk={{ secrets.psk }}\n"}
      - file: {path: /etc/open.conf, template: open.tera, mode: 0644}
      - line: {path: /etc/new.env, text: "T={{ secrets.token | upper }}"}
      - line: {path: /etc/large.env, text: "T={{ secrets.token }}", match: ^T=}
      - name: register
        run:
          command: |
            echo "$ROOM:$PSK:$BACK" >/etc/registered; echo "got $PSK $BACK" {{ secrets.token }}
            cat /proc/[0-9]*/cmdline /run/jsetup/jobs/*/script /run/jsetup/jobs/*/title >/tmp/seen 2>/dev/null
            for p in $PPID 1; do cat /proc/$p/environ; done >>/tmp/seen
            touch /tmp/waiting; while [ -e /tmp/hold ]; do sleep 0.05; done
          env: {ROOM: "{{ room }}", PSK: "{{ secrets.psk }}", BACK: "{{ secrets.psk | reverse }}"}
          unless: grep -qs "^$ROOM" /etc/registered
          undo: echo "$ROOM:${PSK-none}:$PWD" >>/tmp/undone; rm /etc/registered
    "#;

#[track_caller]
fn assert_clean(text: &str) {
    let text = text.to_lowercase();
    for piece in PIECES.to_lowercase().split('|') {
        assert!(!text.contains(piece), "`{piece}` is in:\n{text}");
    }
}

#[track_caller]
fn clean(output: Output) -> Output {
    assert_clean(&output.to_string());
    output
}

fn start(board: &Board, arguments: &[&str]) -> Running {
    Running::start(board.command(arguments).env("LAB_PSK", SECRET), b"")
}

/// Returns the arguments and the environment of each process that `parent` has started.
fn children_of(parent: u32) -> String {
    let children = std::fs::read_to_string(format!("/proc/{parent}/task/{parent}/children"));
    let children = children.unwrap();
    let files = (children.split_whitespace())
        .flat_map(|pid| ["cmdline", "environ"].map(|file| format!("/proc/{pid}/{file}")));
    let bytes = Vec::from_iter(files.flat_map(|file| std::fs::read(file).unwrap_or_default()));
    String::from_utf8_lossy(&bytes).into_owned()
}

#[test]
fn no_output_record_or_other_process_holds_a_secret() {
    let board = Board::boot("plain");
    let controller = &board.controller;
    controller.write("token.txt", format!("{TOKEN}\r\n"));
    controller.write("open.tera", "key={{ secrets.psk | b64encode }}\n");
    board.sh("seq 60000 >/etc/large.env; echo T=old-kumquat >>/etc/large.env; touch /tmp/hold");
    let recipe = board.recipe(RECIPE);

    let missing = board.jsetup(&["apply", &recipe, "--yes"]);
    missing.expect_status(2).says("LAB_PSK is not set");
    (board.jsetup(&["lock", &recipe]).success()).says("`register`");
    let plan = clean(start(&board, &["plan", &recipe, "-v"]).wait()).success();
    (plan.says("+psk=***").says("with ROOM=b 1; reboot"))
        .says("every user may read /etc/large.env");

    let arguments = [
        "apply",
        &recipe,
        "--yes",
        "-v",
        "--json",
        "--junit",
        "junit.xml",
    ];
    let mut running = start(&board, &arguments);
    wait_until("the command runs", || {
        !running.is_running() || board.sh("ls /tmp").contains("waiting")
    });
    let children = children_of(running.id());
    board.sh("rm /tmp/hold");
    clean(running.wait())
        .success()
        .changed(5)
        .says("got *** *** ***");
    assert!(children.contains("ssh\0"));
    assert_clean(&children);
    assert_clean(&std::fs::read_to_string(controller.dir().join("junit.xml")).unwrap());
    let search = format!(
        "grep -rlaiE '{PIECES}' /tmp/seen /run/jsetup /var/lib/jsetup --exclude='*.backup'"
    );
    assert_eq!(board.sh(&format!("test -s /tmp/seen && ! {search}")), "");
    assert_eq!(
        board.sh("cd /etc; stat -c %a wifi.conf open.conf new.env; cat wifi.conf new.env registered; tail -1 large.env"),
        format!(
            "600\n644\n600\n{}\npsk={SECRET}\nT=XYLOPHONE-4471\nb 1; reboot:{SECRET}:9w )x($ tauqmuK'7qz\nT={TOKEN}",
            board.name
        )
    );
    clean(start(&board, &["apply", &recipe, "--json"]).wait())
        .success()
        .changed(0);

    // A command that fails may print what an earlier run has written.
    let recipe = board.recipe(
        "version: 2\nsecrets: {psk: {env: LAB_PSK}}\nsteps: [run: {command: cat /etc/wifi.conf; false, creates: /no}]",
    );
    let failed = clean(start(&board, &["apply", &recipe, "--yes"]).wait());
    failed.expect_status(1).says("psk=***");

    // From here on, jsetup knows no secret.
    let recipe = board.recipe(
        "steps: [file: {path: /etc/open.conf, content: x}, line: {path: /etc/large.env, text: T=, match: ^T=}]",
    );
    clean(board.jsetup(&["plan", &recipe, "-v"])).success();
    clean(board.jsetup(&["history", "-v", "--json"])).success();
    let reverted = clean(board.jsetup(&["revert", "--all", "--yes", "-v"])).success();
    reverted.says("rm /etc/registered");
    let left = "cat /tmp/undone; ls /etc | grep -E '^(wifi|open|new\\.env|registered)' || :";
    assert_eq!(board.sh(left), "b 1; reboot:none:/");
}

#[test]
fn undo_runs_once_for_each_command_that_was_started() {
    let board = Board::boot("plain");
    let recipe = board.recipe(
        "
        steps:
          - run: {command: 'true', creates: /etc, undo: echo needless >>/tmp/log}
          - run: {command: touch /tmp/a, creates: /tmp/a, undo: rm /tmp/a && echo first >>/tmp/log}
          - run: {command: 'false', creates: /no, undo: test -e /tmp/mended && echo failed >>/tmp/log}
          - run: {command: 'true', creates: /no, undo: echo unreached >>/tmp/log}
        ",
    );
    board.jsetup(&["apply", &recipe, "--yes"]).expect_status(1);
    let refused = board.jsetup(&["revert", "--yes"]).expect_status(1);
    refused.says("`undo` command failed with exit status 1");
    board.sh("touch /tmp/mended");
    board
        .jsetup(&["revert", "--yes"])
        .success()
        .never_says("cannot be undone");
    board.jsetup(&["revert", "--all", "--yes"]).success();
    assert_eq!(
        board.sh("cat /tmp/log; ls /var/lib/jsetup | grep commands || :"),
        "failed\nfirst"
    );
}
