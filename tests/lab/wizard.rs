//! `jsetup init` in a pseudo-terminal. ssh finds ~/.ssh through the passwd entry, so each run names
//! an ssh_config that points it elsewhere.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::support::{Board, Controller, Pty, run};

const CTRL_C: &str = "\x03";

/// A board with only a password, whose host key is unknown.
fn fresh(kind: &str) -> Board {
    let board = Board::boot_with(kind, &["--password-only"]);
    board.recipe("");
    fs::remove_file(known_hosts(&board)).unwrap();
    board
}

fn known_hosts(board: &Board) -> PathBuf {
    board.ssh_config.with_file_name("known_hosts")
}

/// No password is in its environment.
fn jsetup(board: &Board, arguments: &[&str]) -> Command {
    let mut command = board.controller.jsetup();
    command
        .args(arguments)
        .arg("--ssh-config")
        .arg(&board.ssh_config);
    command
}

/// `recipe.yaml` has only the lab's mirror.
fn init(board: &Board, arguments: &[&str]) -> Pty {
    Pty::start(jsetup(
        board,
        &[&["init", "--extends", "recipe.yaml"], arguments].concat(),
    ))
}

/// Gives a shell each jsetup command of the `Next` block. Returns how many there were.
fn follow(board: &Board, printed: &str) -> usize {
    let controller = &board.controller;
    controller.write("model.onnx", include_bytes!("../../models/mnist.onnx"));
    controller.write("train.py", "import os\nos.execlp('lab-cuda-app', 'app')\n");
    let (_, next) = printed.split_once(" Next ").unwrap();
    let commands = next
        .lines()
        .filter_map(|it| it.trim().strip_prefix("jsetup "));
    let commands = Vec::from_iter(commands);
    for command in &commands {
        let mut shell = controller.program("sh");
        shell.args([
            "-c",
            &format!("\"$0\" {command}"),
            env!("CARGO_BIN_EXE_jsetup"),
        ]);
        run(shell.env("JSETUP_SUDO_PASSWORD", &board.password)).success();
    }
    commands.len()
}

#[test]
fn the_suggestions_work_as_printed_and_what_is_not_offered_is_explained() {
    let board = Board::boot("tx2-r32.7");
    let key = board.identity.to_str().unwrap();
    board.recipe("");
    let init = ["init", "--extends", "recipe.yaml", "--yes", "-i", key];
    let init = |more: &[&str]| board.jsetup(&[&init[..], more].concat());

    let only_cuda = init(&["--profile", "cuda", "--recipe", "my lab/it's.yaml"]).success();
    assert_eq!(follow(&board, &only_cuda.stdout), 1, "{only_cuda}");
    let written = init(&["--no-apply"]).success().says("Not offered ncu: ");
    assert_eq!(follow(&board, &written.stdout), 1, "{written}");

    board.recipe("steps: [run: {command: 'false', creates: /never}]");
    board.sh("gpasswd -d nvidia debug");
    let failed = init(&["--force"]).expect_status(1);
    board.recipe("");
    assert_eq!(follow(&board, &failed.stdout), 2, "{failed}");
}

#[test]
fn only_the_extras_that_apply_are_offered_and_the_picked_ones_are_written() {
    let board = Board::boot("orin-nano-r36.4");
    board.recipe("");
    let flags = ["-t", &board.name, "--profile", "cuda", "--no-apply"];
    let mut wizard = init(&board, &flags);
    wizard
        .answer("Power: change the power mode", "a\r")
        .exits_with(0);
    assert!(!wizard.screen().contains("SSD") && !wizard.screen().contains("Swap"));
    let recipe = fs::read_to_string(board.controller.dir().join("jetson.yaml")).unwrap();
    for line in [
        "power: max",
        "docker: {users: [\"nvidia\"]}",
        "[cuda, docker]",
    ] {
        assert!(recipe.contains(line), "{recipe}");
    }

    let init = ["init", "--yes", "--force", "--no-apply", "--set-up", "ssd"];
    (board.jsetup(&init).expect_status(2)).says("no unused NVMe disk");
}

fn files(board: &Board) -> Vec<String> {
    let entries = fs::read_dir(board.controller.dir()).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn seven_answers_lead_from_an_empty_home_to_a_passed_proof() {
    let board = fresh("orin-r35.1");
    let password = format!("{}\r", board.password);
    let mut wizard = init(&board, &[]);
    wizard
        .expect(&format!("1 {} (in ssh_config)", board.name))
        .answer("Which board?", "\r")
        .answer("Trust this key?", "\r")
        .answer("Password for", &password)
        .expect("L4T 35.1.0 (JetPack 5.0.2)")
        .answer("Make the key", "\r")
        .answer("CUDA kernels, with ncu", "\r")
        .answer("Docker: with the GPU", "\r")
        .expect("let nvidia log in by key")
        .answer("changes?", "\r")
        .expect("GPU profiling proven")
        .expect("./your-program")
        .exits_with(0);
    assert_eq!(wizard.screen().matches(" Next ").count(), 1);
    assert!(!wizard.screen().contains(&board.password));

    let dir = board.controller.dir();
    let recipe = fs::read_to_string(dir.join("jetson.yaml")).unwrap();
    let first = recipe.lines().next().unwrap();
    let schema = first
        .strip_prefix("# yaml-language-server: $schema=")
        .unwrap();
    let schema = fs::read_to_string(dir.join(schema)).unwrap();
    assert!(schema == run(board.controller.jsetup().arg("schema")).stdout);

    // The recipe now stands alone: it logs in by the new key, and only sudo needs the password.
    let with_key = |arguments: &[&str]| {
        let mut command = jsetup(&board, arguments);
        run(command.env("JSETUP_SUDO_PASSWORD", &board.password))
    };
    with_key(&["plan", "jetson.yaml", "--check"]).success();
    for command in ["facts", "history", "doctor"] {
        with_key(&[command, "--recipe", "jetson.yaml"]).success();
    }
    assert_eq!(follow(&board, &wizard.screen()), 2);
    let keys = "/home/nvidia/.ssh/authorized_keys";
    assert_eq!(board.sh(&format!("stat -c '%U %a' {keys}")), "nvidia 600");
    with_key(&["revert", "--recipe", "jetson.yaml", "--yes"]).success();
    assert_eq!(board.sh(&format!("cat {keys} 2>/dev/null || :")), "");
}

#[test]
fn nothing_is_replaced_unasked_and_ctrl_c_leaves_nothing() {
    let board = fresh("tx2-r32.7");
    let (dir, password) = (board.controller.dir(), format!("{}\r", board.password));
    let target = ["--target", &board.name, "--no-key"];

    let mut stopped = init(&board, &[&target[..], &["--accept-new-host-keys"]].concat());
    stopped
        .answer("Password for", &password)
        .answer("CUDA kernels, with nvprof", CTRL_C)
        .exits_with(130);
    assert!(stopped.echoes());
    assert_eq!(files(&board), ["home", "recipe.yaml"]);
    assert!(!board.controller.home().join(".ssh").exists());

    let stranger = fs::read_to_string(board.identity.with_extension("pub")).unwrap();
    let before = format!("other {stranger}{} {stranger}", board.name);
    fs::write(known_hosts(&board), &before).unwrap();
    init(&board, &target)
        .answer("Was the board reflashed", "\r")
        .expect("--reflashed")
        .exits_with(1);
    init(
        &board,
        &[&target[..], &["--yes", "--accept-new-host-keys"]].concat(),
    )
    .exits_with(1);
    assert_eq!(fs::read_to_string(known_hosts(&board)).unwrap(), before);

    board.controller.write("jetson.yaml", "mine");
    init(&board, &[&target[..], &["--profile", "cuda"]].concat())
        .answer("jetson.yaml exists", "\r")
        .answer("Was the board reflashed", "y")
        .answer("", "\r")
        .answer("Password for", &password)
        .answer("Set up anything else?", "\r")
        .answer("changes?", "n")
        .answer("", "\r")
        .expect("jsetup apply jetson-2.yaml")
        .exits_with(1);
    let after = fs::read_to_string(known_hosts(&board)).unwrap();
    assert!(after.starts_with("other ") && after.matches(stranger.trim()).count() == 1);
    let beside = fs::read_to_string(dir.join("jetson-2.yaml")).unwrap();
    assert!(beside.contains("toolchain: [nvprof]") && !beside.contains("key"));
    assert_eq!(board.sh("ls /usr/local | grep cuda || :"), "");

    // Without a terminal, flags give every answer.
    let unattended = ["init", "--yes", "--no-apply", "--reflashed", "--json"];
    board
        .jsetup(&unattended[..1])
        .expect_status(2)
        .says("--yes");
    board.jsetup(&unattended).expect_status(2).says("--force");
    assert_eq!(fs::read_to_string(dir.join("jetson.yaml")).unwrap(), "mine");
    fs::write(known_hosts(&board), &before).unwrap();
    let forced = board
        .jsetup(&[&unattended[..], &["--force"]].concat())
        .success();
    assert_eq!(forced.json()["targets"][0]["facts"]["soc"], "t186");
    let replaced = fs::read_to_string(dir.join("jetson.yaml")).unwrap();
    assert!(replaced.contains("login_keys: [~/.ssh/id_ed25519.pub]"));
}

#[test]
fn a_bare_jsetup_offers_the_wizard_only_in_a_terminal() {
    let controller = Controller::new();
    controller.write("home/.ssh/config", "Host mail bench\n");
    Pty::start(controller.jsetup())
        .expect("jsetup --help")
        .expect("2 bench")
        .answer("Which board?", "7")
        .answer("7", "\r")
        .expect("no board has the number 7")
        .answer("Which board?", CTRL_C)
        .exits_with(130);
    let piped = run(&mut controller.jsetup());
    piped.expect_status(2).says("Usage: jsetup");
}

#[test]
#[ignore = "heavy tier"]
fn pytorch_alone_ends_in_the_torch_proof() {
    let board = fresh("orin-r35.1");
    let equip = concat!(env!("CARGO_MANIFEST_DIR"), "/vagrant/pytorch/equip");
    let wheels = run(Command::new(equip).arg(&board.name)).success().stdout;
    let mirrors = format!("mirrors:\n  - {}\n{wheels}", board.mirror());
    board.controller.write("recipe.yaml", mirrors);
    let answers = ["--profile", "pytorch", "--accept-new-host-keys", "--yes"];
    let command = [
        &["init", "--extends", "recipe.yaml", "--json"],
        &answers[..],
    ];
    let done = board.jsetup(&command.concat()).success();
    let proofs = done.json()["targets"][0]["proofs"].clone();
    assert_eq!(proofs[0]["tool"], "torch", "{done}");
    assert_eq!(proofs[0]["status"], "passed", "{done}");
}
