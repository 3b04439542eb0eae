//! Tests that a change to a service's files takes effect, once, and that its revert does too.

use super::Scenario;
use crate::engine::revert::Selection;
use crate::fake_board::FakeBoard;

const CONFIG: &str = "file: {path: /etc/cam.conf, content: new}";
const UNIT: &str = "file: {path: /etc/systemd/system/cam.service, content: new}";
const DROP_IN: &str = "file: {path: /etc/systemd/system/cam.service.d/a.conf, content: new}";
const SERVICE: &str = "service: {name: cam, running: true, restart_on: [/etc/cam.conf]}";

fn board() -> FakeBoard {
    let mut board = FakeBoard::orin();
    board.files.write("/etc/cam.conf", "old");
    board.files.write("/etc/systemd/system/cam.service", "old");
    board.systemd.set("cam", "enabled", "active");
    board
}

fn recipe(version: u32, steps: &[&str]) -> String {
    format!("version: {version}\nsteps:\n- {}", steps.join("\n- "))
}

#[test]
fn plans() {
    let other = "file: {path: /opt/cam.service, content: a copy}";
    let mode = "file: {path: /etc/cam.conf, content: old, mode: 0600}";
    Scenario::new(board(), &recipe(2, &[CONFIG, DROP_IN, SERVICE]))
        .applied("both change")
        .present()
        .reverted()
        .drifted("systemd has not read the unit", |it| {
            it.systemd.property("cam", "NeedDaemonReload", "yes");
        })
        .given(|it| *it = board())
        .recipe(&recipe(2, &[SERVICE, CONFIG]))
        .planned()
        .recipe(&recipe(2, &[other, mode, SERVICE]))
        .planned()
        .recipe(&recipe(1, &[UNIT, SERVICE]))
        .planned()
        .given(|it| _ = it.apply(&recipe(1, &[UNIT, SERVICE])))
        .present()
        .recipe(&recipe(2, &[UNIT, SERVICE]))
        .applied("the restart is still owed")
        .recipe(&recipe(
            2,
            &[CONFIG, "service: {name: ssh, restart_on: /etc/cam.conf}"],
        ))
        .planned()
        .check("service_restarts");
}

#[test]
fn every_order_of_the_steps_restarts_once_and_so_does_its_revert() {
    for steps in [
        [CONFIG, UNIT, SERVICE],
        [CONFIG, SERVICE, UNIT],
        [SERVICE, UNIT, CONFIG],
    ] {
        let (mut board, recipe) = (board(), recipe(2, &steps));
        assert_eq!(
            board.plan(&recipe).brief().matches("restart cam").count(),
            1
        );
        board.apply(&recipe);
        assert_eq!(board.watches.restarted, ["cam"], "{recipe}");
        assert!(board.plan(&recipe).changes_nothing());

        board.revert(&Selection::Last, false);
        assert_eq!(board.watches.restarted, ["cam", "cam"], "{recipe}");
        assert_eq!(board.outdated("cam", &["unit", "/etc/cam.conf"]), "");
    }
}
