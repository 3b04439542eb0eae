//! Each way to install jsetup gives one that works away from the checkout.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Board, Controller, Output, run};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const RECIPE: &str = "extends: builtin:orin-dev.yaml";

/// The folder that scripts/release has filled.
static DIST: LazyLock<PathBuf> = LazyLock::new(|| {
    run(&mut in_checkout(path("scripts/release"))).success();
    path("target/dist")
});

pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// Without the variables that cargo gives a test, at which build scripts would run again.
pub fn in_checkout(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars() {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command.current_dir(path(""));
    command
}

fn tool(set: &str, program: &str) -> PathBuf {
    let installed = run(Command::new(path("tests/tools/ci-tools.sh")).arg(set)).success();
    Path::new(installed.stdout.trim()).join("bin").join(program)
}

#[track_caller]
fn assert_proven(board: &Board, applied: Output) {
    let target = applied.success().target();
    assert_eq!(target["proven"], true);
    assert_eq!(
        target["proofs"][0]["kernels"][0]["name"],
        board.kernels.inference[0]
    );
}

/// `jsetup` is a command line that lacks only jsetup's own arguments.
#[track_caller]
fn assert_sets_up_an_orin(jsetup: &[&OsStr]) {
    let board = Board::boot("orin-r35.1");
    let usual = board.command(&["apply", &board.recipe(RECIPE), "--yes", "--json"]);
    let mut apply = board.controller.program(jsetup[0]);
    apply.args(&jsetup[1..]).args(usual.get_args());
    let applied = run(apply.env("JSETUP_SUDO_PASSWORD", &board.password));
    assert_proven(&board, applied);
}

/// Installs into the user's `~/.cargo`. All installs share their compiled dependencies.
fn cargo_install(user: &Controller, source: &[&OsStr]) -> PathBuf {
    let (root, work) = (user.home().join(".cargo"), path("target/installing"));
    fs::create_dir_all(&work).unwrap();
    // cargo copies the binary out after it has let go of its own lock.
    let turn = File::create(work.join("turn")).unwrap();
    turn.lock().unwrap();
    let mut cargo = in_checkout("cargo");
    cargo.args(["install", "--locked", "--debug"]).args(source);
    cargo.arg("--root").arg(&root).arg("--target-dir").arg(work);
    run(cargo.env("CARGO_INCREMENTAL", "0")).success();
    root.join("bin/jsetup")
}

/// Unpacks the release's tarball as docs/install.md says, and returns the prefix.
fn unpack_tarball(user: &Controller, arch: &str) -> PathBuf {
    let prefix = user.home().join(".local");
    fs::create_dir(&prefix).unwrap();
    let tarball = DIST.join(format!("jsetup-{VERSION}-{arch}-unknown-linux-gnu.tar.gz"));
    let mut tar = user.program("tar");
    tar.arg("-xzf").arg(tarball).arg("--strip-components=1");
    run(tar.arg("-C").arg(&prefix)).success();
    prefix
}

/// The loader of the release toolchain's glibc 2.17, and its arguments.
fn old_glibc(arch: &str) -> [PathBuf; 4] {
    let only = |pattern: String| {
        let pattern = path("target/releasing/toolchain").join(pattern);
        let mut found = glob::glob(pattern.to_str().unwrap()).unwrap();
        found.next().unwrap().unwrap()
    };
    let loader = only(format!("{arch}-conda-linux-gnu/sysroot/lib64/ld-2.17.so"));
    let libgcc = only(format!("lib/gcc/{arch}-conda-linux-gnu/*/libgcc_s.so.1"));
    let libraries = std::env::join_paths([&loader, &libgcc].map(|file| file.parent().unwrap()));
    [
        loader,
        "--inhibit-cache".into(),
        "--library-path".into(),
        libraries.unwrap().into(),
    ]
}

#[test]
fn every_command_has_a_man_page() {
    let user = Controller::new();
    run(user.jsetup().args(["man", "new/man1"])).success();
    let page = |name: &str| {
        let roff = fs::read_to_string(user.dir().join(format!("new/man1/{name}.1")));
        roff.unwrap().replace("\\-", "-")
    };
    let overview = run(user.jsetup().arg("--help")).success().stdout;
    let commands = overview.split("Commands:\n").nth(1).unwrap().lines();
    let commands: Vec<_> = commands
        .take_while(|line| !line.starts_with("  help "))
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !name.is_empty())
        .collect();
    assert!(commands.contains(&"apply"), "{overview}");
    for command in commands {
        assert!(page("jsetup").contains(&format!("jsetup-{command}(1)")));
        let page = page(&format!("jsetup-{command}"));
        let (_, examples) = page.split_once(".SH EXAMPLES").unwrap();
        assert!(examples.contains(&format!("jsetup {command}")), "{page}");
    }
    assert!(page("jsetup-apply").contains("--ssh-config"));
    assert_eq!(page("jsetup-apply").matches(".SH OPTIONS").count(), 1);

    user.write("file", "");
    run(user.jsetup().args(["man", "file/man1"]))
        .expect_status(1)
        .says("cannot write in file/man1");
}

#[test]
#[ignore = "heavy tier"]
fn cargo_installs_the_packaged_crate() {
    let (user, work) = (Controller::new(), path("target/installing"));
    let mut package = in_checkout("cargo");
    package.args(["package", "--locked", "--allow-dirty", "--no-verify"]);
    run(package.arg("--target-dir").arg(&work)).success();
    let source = work.join(format!("package/jsetup-{VERSION}"));
    // A crate's files all have one old date, by which cargo would take the last build for current.
    let mut tar = Command::new("tar");
    tar.args(["--touch", "-xzf", &format!("jsetup-{VERSION}.crate")]);
    run(tar.current_dir(work.join("package"))).success();

    let jsetup = cargo_install(&user, &["--path".as_ref(), source.as_ref()]);
    fs::remove_dir_all(source).unwrap();
    assert_sets_up_an_orin(&[jsetup.as_ref()]);
}

/// This installs the last commit, not the working tree.
#[test]
#[ignore = "heavy tier"]
fn cargo_installs_from_a_git_url() {
    let (user, url) = (Controller::new(), format!("file://{}", path("").display()));
    let jsetup = cargo_install(&user, &["--git", &url, "jsetup"].map(OsStr::new));
    assert_sets_up_an_orin(&[jsetup.as_ref()]);
}

#[test]
#[ignore = "heavy tier"]
fn the_release_has_its_checksums_notices_and_manual() {
    let mut sha256sum = Command::new("sha256sum");
    let checked = run(sha256sum.args(["-c", "SHA256SUMS"]).current_dir(&*DIST)).success();
    assert_eq!(checked.stdout.matches(": OK").count(), 4, "{checked}");

    let user = Controller::new();
    let prefix = unpack_tarball(&user, "x86_64");
    run(user.program(prefix.join("bin/jsetup")).arg("--version"))
        .success()
        .says(&format!("jsetup {VERSION}"));
    let mut man = user.program("man");
    man.env("MANPATH", prefix.join("share/man"));
    let page = run(man.args(["--warnings", "jsetup", "apply"])).success();
    assert_eq!(page.says("--require-proof").stderr, "");

    let notices = fs::read_to_string(prefix.join("share/doc/jsetup/NOTICES-crates.txt")).unwrap();
    assert!(notices.contains("\nring ") && notices.contains("Brian Smith"));
    assert!(!notices.contains("\nproptest "), "only tests use it");
}

#[test]
#[ignore = "heavy tier"]
fn the_release_for_x86_64_works_on_an_old_glibc() {
    let user = Controller::new();
    let jsetup = unpack_tarball(&user, "x86_64").join("bin/jsetup");
    let line = [&old_glibc("x86_64")[..], &[jsetup]].concat();
    assert_sets_up_an_orin(&Vec::from_iter(line.iter().map(|word| word.as_os_str())));
}

#[test]
#[ignore = "heavy tier"]
fn the_release_for_aarch64_works_on_an_old_glibc_under_qemu() {
    let user = Controller::new();
    let jsetup = unpack_tarball(&user, "aarch64").join("bin/jsetup");

    let deb = DIST.join(format!("jsetup_{VERSION}_arm64.deb"));
    run(user.program("dpkg-deb").arg("-x").arg(deb).arg("deb")).success();
    let packaged = user.dir().join("deb/usr/bin/jsetup");
    assert!(fs::read(packaged).unwrap() == fs::read(&jsetup).unwrap());

    let qemu = tool("qemu", "qemu-aarch64");
    let line = [&[qemu][..], &old_glibc("aarch64"), &[jsetup]].concat();
    assert_sets_up_an_orin(&Vec::from_iter(line.iter().map(|word| word.as_os_str())));
}

#[test]
#[ignore = "heavy tier"]
fn the_release_installs_with_apt_and_sets_up_the_board_that_it_is_on() {
    let deb = fs::read(DIST.join(format!("jsetup_{VERSION}_amd64.deb"))).unwrap();
    let board = Board::boot("orin-r35.1");
    board.put("/tmp/jsetup.deb", deb);
    // A practice board's dpkg is told to drop manuals.
    board.sh("sed -i /^path-exclude/d /etc/dpkg/dpkg.cfg.d/*; apt-get install -qq /tmp/jsetup.deb");
    assert_eq!(board.sh("dpkg --verify jsetup"), "");
    board.sh(
        "cd /usr/share; gzip -t man/man1/jsetup.1.gz man/man1/jsetup-apply.1.gz
        test -s zsh/vendor-completions/_jsetup; test -s fish/vendor_completions.d/jsetup.fish",
    );
    let completed = board.sh(r#"bash -c '. /usr/share/bash-completion/completions/jsetup
        COMP_WORDS=(jsetup rev) COMP_CWORD=1; _jsetup jsetup rev jsetup; echo "${COMPREPLY[@]}"'"#);
    assert_eq!(completed, "revert");

    let key = board.mirror_key.to_str().unwrap();
    board.put(key, fs::read(key).unwrap());
    board.put("/tmp/lab.yaml", fs::read(board.recipe(RECIPE)).unwrap());
    let applied = board.ssh(&format!(
        "export JSETUP_SUDO_PASSWORD={} all_proxy=http://127.0.0.1:9 no_proxy=127.0.0.1
        jsetup apply /tmp/lab.yaml --yes --json",
        board.password
    ));
    assert_proven(&board, applied);

    board.sh("apt-get purge -qq jsetup; test ! -e /usr/bin/jsetup; test ! -e /usr/share/jsetup");
}

#[test]
#[ignore = "heavy tier"]
fn a_binary_that_needs_a_newer_glibc_is_refused() {
    run(Command::new(path("packaging/check-portable")).arg(env!("CARGO_BIN_EXE_jsetup")))
        .expect_status(1)
        .says("which is newer than 2.27");
}

#[test]
#[ignore = "heavy tier"]
fn the_code_type_checks_for_macos() {
    run(&mut in_checkout(path("packaging/check-macos"))).success();
}

#[test]
#[ignore = "heavy tier"]
fn our_own_workflows_pass_actionlint() {
    let mut actionlint = in_checkout(tool("actionlint", "actionlint"));
    actionlint.args(["-verbose", "-shellcheck"]);
    run(actionlint.arg(tool("actionlint", "shellcheck")))
        .success()
        .says("release.yml");
}
