//! The `hostname`, `desktop` and `fan` steps.

use super::Scenario;
use crate::fake_board::FakeBoard;

fn named_orin(board: &mut FakeBoard) {
    board.first_day.hostname = "orin".to_owned();
    board.files.write("/etc/hostname", "orin\n");
    board
        .files
        .write("/etc/hosts", "127.0.0.1\tlocalhost\n127.0.1.1\torin\n");
}

#[test]
fn hostname() {
    Scenario::on_orin("steps: [hostname: lab-1]")
        .given(named_orin)
        .given(|it| it.login.host = Some("Orin.local".to_owned()))
        .applied("another name")
        .present()
        .reverted()
        .drifted("/etc/hosts", |it| {
            it.files.write("/etc/hosts", "::1 localhost");
        })
        .check("hostname");
}

#[test]
fn a_new_host_name_keeps_the_rest_of_its_line() {
    for (name, old, new) in [
        (
            "lab",
            "127.0.1.1 orin.example orin cam # own\r\n",
            "127.0.1.1 lab.example lab cam # own\r\n",
        ),
        (
            "lab",
            "127.0.1.1\tubuntu\n127.0.1.1\tOrin\n",
            "127.0.1.1\tubuntu\n127.0.1.1\tlab\n",
        ),
        (
            "lab",
            "127.0.1.1 orin2\n192.0.2.1 orin\n",
            "127.0.1.1 lab orin2\n192.0.2.1 orin\n",
        ),
        (
            "lab",
            "#127.0.1.1 orin\n",
            "#127.0.1.1 orin\n127.0.1.1\tlab\n",
        ),
        (
            "lab.example",
            "127.0.1.1 orin\n",
            "127.0.1.1 lab.example lab\n",
        ),
    ] {
        let mut board = FakeBoard::orin();
        named_orin(&mut board);
        board.files.write("/etc/hosts", old);
        board.apply(&format!("steps: [hostname: {name}]"));
        assert_eq!(board.files.text("/etc/hosts"), new);
    }
}

#[test]
fn desktop() {
    let first_boot = "/lib/systemd/system/nv-oem-config.target";
    Scenario::on_orin("steps: [desktop: off]")
        .given(|it| it.systemd.set("display-manager", "enabled", "active"))
        .case("somebody uses it", |it| {
            it.first_day.desktop_users.push("nvidia")
        })
        .case("before the first boot's set-up", |it| {
            it.files
                .link("/etc/systemd/system/default.target", first_boot);
        })
        .applied("nobody uses it")
        .present()
        .reverted()
        .recipe("steps: [desktop: on]")
        .case("no display manager", |it| {
            it.systemd.set("display-manager", "", "inactive")
        })
        .applied("off")
        .present()
        .check("desktop");
}

pub(super) const TWO_FANS: &str = "\
#\tFAN_PROFILE commented {
<FAN 1>
\tFAN_PROFILE quiet {
\t}
\tFAN_PROFILE cool {
\t}
\tFAN_PROFILE full {
\t}
\tFAN_DEFAULT_PROFILE  quiet # at night
<FAN 2>
\tFAN_PROFILE cool{
\t}
\tFAN_PROFILE quiet {
\t}
\tFAN_DEFAULT_PROFILE quiet
";

#[test]
fn fan() {
    Scenario::on_orin("steps: [fan: cool]")
        .case("a Nano", |_| {})
        .given(|it| it.first_day.fan = "quiet".to_owned())
        .case("a Xavier on JetPack 4", |_| {})
        .given(|it| {
            it.files.write("/etc/nvfancontrol.conf", TWO_FANS);
            it.files
                .move_behind_link("/etc/nvfancontrol.conf", "/etc/nvpower/fan.conf");
        })
        .case("the daemon is stopped", |_| {})
        .given(|it| it.systemd.set("nvfancontrol", "enabled", "active"))
        .applied("two fans")
        .present()
        .reverted()
        .drifted("the status overrides the file", |it| {
            it.first_day.fan = "quiet".to_owned()
        })
        .recipe("steps: [fan: full]")
        .planned()
        .check("fan");
}
