//! Tests of apt's `hold` and `state: absent`.

use super::Scenario;
use crate::fake_board::{Deb, FakeBoard};

fn add(board: &mut FakeBoard, deb: Deb) {
    let name = deb.name.clone();
    board.apt.offer(deb);
    board.install(&[&name]);
}

#[test]
fn apt_hold() {
    Scenario::on_orin("steps: [apt: {packages: [l4t, htop], hold: true}]")
        .given(|it| {
            for name in ["kernel", "kernel-dtbs", "bootloader"] {
                add(it, Deb::nvidia(&format!("nvidia-l4t-{name}"), "1"));
            }
            it.apt.offer(Deb::nvidia("nvidia-l4t-kernel-headers", "1"));
            it.apt.package("nvidia-l4t-bootloader").is_held = true;
        })
        .applied("the user holds the bootloader already")
        .present()
        .reverted()
        .given(|it| it.apt.offer(Deb::ubuntu("htop", "2")))
        .recipe("steps: [apt: {packages: [htop=2], hold: true}]")
        .applied("held at another version")
        .recipe("steps: [apt: {packages: [l4t, htop], hold: false}]")
        .applied("held")
        .reverted()
        .given(|it| *it = it.workstation("22.04"))
        .recipe("steps: [apt: {packages: [l4t], hold: true}]")
        .case("not a Jetson", |_| ())
        .check("apt_hold");
}

#[test]
fn apt_absent() {
    let needer = |name: &'static str| {
        move |it: &mut FakeBoard| add(it, Deb::ubuntu(name, "1").depends("libcurl4"))
    };
    Scenario::on_orin("steps: [apt: {packages: [libcurl4, unknown], state: absent}]")
        .given(|it| it.install(&["curl"]))
        .case("L4T needs it", needer("nvidia-l4t-gstreamer"))
        .case("sshd needs it", needer("openssh-server"))
        .case("essential", |it| {
            it.apt.package("curl").deb.is_essential = true
        })
        .case("held", |it| it.apt.package("curl").is_held = true)
        .case("it leaves CUDA unneeded", |it| {
            add(it, Deb::ubuntu("cuda-cudart", "1"));
            add(
                it,
                Deb::ubuntu("app", "1")
                    .depends("curl")
                    .depends("cuda-cudart"),
            );
        })
        .case("no longer on offer", |it| it.apt.withdraw("curl"))
        .case("offline, and no room for copies", |it| {
            needer("wget")(it);
            it.apt.is_offline = true;
        })
        .applied("installed")
        .present()
        .reverted()
        .recipe("steps: [apt: [curl], apt: {packages: [libcurl4], state: absent}]")
        .case("an install would bring it back", |_| ())
        .case("the recipe wants its dependent", |it| it.install(&["curl"]))
        .recipe("steps: [apt: [htop], apt: {packages: [htop], state: absent}]")
        .planned()
        .check("apt_absent");
}
