//! Links, copied folders, and `state: absent`.

use super::Scenario;

#[test]
fn link() {
    Scenario::on_orin("steps: [link: {path: /opt/new/data, to: /ssd/data}]")
        .applied("absent")
        .present()
        .reverted()
        .drifted("another target", |it| it.files.link("/opt/new/data", "/usr/local"))
        .recipe("steps: [link: {path: /opt/data, to: /ssd/data}]")
        .case("a file", |it| { it.files.write("/opt/data", "mine"); })
        .given(|it| { it.files.write("/opt/data/a", "mine"); })
        .planned()
        .recipe("steps: [directory: {path: /opt/data, state: absent}, link: {path: /opt/data, to: /ssd/data}]")
        .applied("in the place of a folder")
        .recipe("steps: [link: {path: /etc/systemd/system/ssh.service, to: /dev/null}, link: {path: /lib, to: /opt}]")
        .planned()
        .check("link");
}

#[test]
fn copied_directory() {
    let mut scenario = Scenario::on_orin("steps: [directory: {path: /opt/job, source: job}]")
        .given(|it| {
            std::fs::create_dir_all(it.controller.folder().join("job/bin")).unwrap();
            for (name, mode) in [("job/bin/run", 0o775), ("job/a.conf", 0o664), ("job/key", 0o600)] {
                it.controller.write(name, "new\n");
                it.controller.chmod(name, mode);
            }
            it.controller.chmod("job/bin", 0o755);
        })
        .applied("absent")
        .present()
        .reverted()
        .drifted("edits on both sides", |it| {
            it.controller.write("job/a.conf", "newer\n");
            it.files.write("/opt/job/key", "secret\n");
            it.files.edit("/opt/job/bin/run").mode(0o644);
            it.files.write("/opt/job/bin/mine", "");
        })
        .case("a link in the place of a folder", |it| {
            it.files.move_behind_link("/opt/job/bin", "/ssd/bin");
        })
        .recipe("steps: [directory: {path: /opt/job, source: job, owner: nvidia}]")
        .applied("a new owner")
        .present()
        .recipe("steps: [directory: {path: /opt/job, source: job}, file: {path: /opt/job/key, content: a}]")
        .planned()
        .recipe("steps: [directory: {path: /etc/sudoers.d, source: job/bin}]")
        .planned();
    assert!(scenario.board.files.get("/opt/job/bin/mine").is_some());
    // The archive's name is random.
    let archive = regex::Regex::new(r"\S*jsetup-copy-\w+").unwrap();
    scenario.text = archive.replace_all(&scenario.text, "TAR").into_owned();
    scenario.check("copied_directory");
}

#[test]
fn absent() {
    Scenario::on_orin(
        "steps:
  - file: {path: /opt/old, state: absent}
  - download: {path: /opt/model, state: absent}
  - link: {path: /opt/local, state: absent}
  - directory: {path: /opt/job/, state: absent}
  - group: {name: video, members: nvidia, state: absent}
  - group: {name: lab, state: absent}
  - sysctl: {vm.swappiness: null, state: absent}",
    )
    .given(|it| {
        it.files.write("/opt/old", "old\n");
        it.files.write("/opt/job/a/b", "mine\n");
        it.files.link("/opt/model", "/nowhere");
        it.files.link("/opt/local", "/usr/local");
        it.files
            .write("/etc/sysctl.d/99-zz-jsetup-vm.swappiness.conf", "");
        it.accounts.add_group("lab", &["nvidia", "gone"]);
    })
    .applied("there")
    .present()
    .reverted()
    .case("other types", |it| {
        it.files.mkdir("/opt/old");
        it.files.write("/opt/local", "");
        it.files.write("/opt/job", "");
    })
    .recipe(
        "steps:
  - directory: {path: /, state: absent}
  - directory: {path: /usr, state: absent}
  - directory: {path: /home/nvidia, state: absent}
  - group: {name: root, state: absent}
  - group: {name: nvidia, state: absent}",
    )
    .planned()
    .recipe(
        "steps:
  - file: {path: /opt/a, content: a}
  - file: {path: /opt/a, state: absent}
  - directory: {path: /opt/b, state: absent}
  - line: {path: /opt/b/c, text: c}
  - group: {name: video, members: nvidia, state: absent}
  - group: {name: video, members: nvidia}
  - sysctl: {vm.swappiness: null, state: absent}
  - sysctl: {vm.swappiness: 1}",
    )
    .planned()
    .check("absent");
}
