//! The `line` step, and reverts of files that others have edited too.

use super::Scenario;
use crate::engine::revert::Selection;
use crate::fake_board::FakeBoard;

const PATH: &str = "/opt/f";

fn board_with(content: impl Into<Vec<u8>>) -> FakeBoard {
    let mut board = FakeBoard::orin();
    board.files.write(PATH, content);
    board
}

fn recipe(steps: &[&str]) -> String {
    let steps = steps
        .iter()
        .map(|keys| format!("line: {{path: {PATH}, {keys}}}"));
    format!("steps: [{}]", Vec::from_iter(steps).join(", "))
}

#[test]
fn line() {
    Scenario::on_orin(
        r#"steps:
  - line: {path: /etc/hosts, text: "192.0.2.5 nas", match: '\snas$'}
  - line: {path: /etc/hosts, match: '\sold$', state: absent}
  - line: {path: /etc/new.d/new, text: a}"#,
    )
    .given(|it| { it.files.write("/etc/hosts", "192.0.2.9 nas\n::1 localhost\n192.0.2.7 old\n"); })
    .applied("absent")
    .present()
    .reverted()
    .case("a private file", |it| {
        it.files.write("/etc/hosts", "").mode(0o600);
    })
    .case("a large file", |it| {
        let text = "192.0.2.7 old\n".to_owned() + &"0.0.0.0 ad\n".repeat(30_000);
        it.files.write("/etc/hosts", text);
    })
    .case("UTF-16", |it| { it.files.write("/etc/hosts", *b"\xff\xfea\0"); })
    .recipe("steps:\n  - line: {path: /etc/fstab, text: /dev/sda1 /ssd ext4 defaults 0 2}\n  - line: {path: /etc/ssh/sshd_config, text: X11Forwarding no, match: ^X11}")
    .planned()
    .recipe("steps: [file: {path: /opt/f, content: a}, line: {path: /opt/f, text: b}]")
    .planned()
    .recipe(&recipe(&["text: a=1, match: ^a=", "text: a=2, match: ^a="]))
    .planned()
    .check("line");
}

#[test]
fn an_edit_leaves_every_other_byte_and_a_revert_brings_all_back() {
    let (set, unset) = ("text: k=2, match: '^k=\\d$'", "match: ^k=, state: absent");
    let cases: [(&str, &[u8], &[u8]); 11] = [
        (set, b"", b"k=2\n"),
        (set, b"a", b"a\nk=2\n"),
        (set, b"a\r\nb", b"a\r\nb\r\nk=2\r\n"),
        (set, b"a\nk=1", b"a\nk=2"),
        (set, b"\xe9\0\nk=1\r\nz\n", b"\xe9\0\nk=2\r\nz\n"),
        (set, b"\xef\xbb\xbfk=1\n", b"\xef\xbb\xbfk=2\n"),
        (set, b"k=1\na\nk=3\n", b"k=2\na\n"),
        (set, b"k=1\na\nk=2\n", b"a\nk=2\n"),
        (unset, b"k=1\na\r\nk=2", b"a\r\n"),
        ("text: other, match: ^k=", b"k=1\nk=2\n", b"other\n"),
        (
            "text: a.c, state: absent",
            b"abc\na.c\n a.c\n",
            b"abc\n a.c\n",
        ),
    ];
    for (keys, old, new) in cases {
        let mut board = board_with(old);
        board.apply(&recipe(&[keys]));
        assert_eq!(board.files.read(PATH), Some(new), "{keys}: {old:?}");
        board.revert(&Selection::Last, false);
        assert_eq!(board.files.read(PATH), Some(old), "{keys}");
    }
}

#[test]
fn a_revert_of_one_run_keeps_the_lines_of_the_others_and_the_users() {
    let mut board = board_with("k=1\nold\nz\n");
    board.apply(&recipe(&[
        "text: k=2, match: ^k=",
        "text: old, state: absent",
    ]));
    board.apply(&recipe(&["text: two"]));
    board.apply(&recipe(&["text: three"]));
    let edited = format!("first\n{}last\n", board.files.text(PATH));
    board.files.write(PATH, edited);
    for (selection, left) in [
        (
            Selection::Run("run-2".into()),
            "first\nk=2\nz\nthree\nlast\n",
        ),
        (Selection::Last, "first\nk=2\nz\nlast\n"),
        (Selection::All, "first\nk=1\nold\nz\nlast\n"),
    ] {
        board.revert(&selection, false);
        assert_eq!(board.files.text(PATH), left);
    }
}

#[test]
fn a_whole_file_is_not_restored_over_a_line_that_an_earlier_revert_kept() {
    let mut board = board_with("a\n");
    board.apply("steps: [file: {path: /opt/f, content: \"b\\n\"}]");
    board.apply(&recipe(&["text: c"]));
    board.files.write(PATH, "b\nc\nmine\n");
    board.revert(&Selection::Last, false);
    assert_eq!(board.files.text(PATH), "b\nmine\n");
    let plan = board.plan_revert(&Selection::Last, false).brief();
    assert!(plan.contains("[changed-since]"), "{plan}");
}

#[test]
fn any_runs_and_added_lines_revert_to_the_first_lines_and_the_added_ones() {
    let (mut random, fresh) = (
        fastrand::Rng::with_seed(13),
        board_with("a=0\nb=0\n#\nc=0\n"),
    );
    for _ in 0..60 {
        let (mut board, mut story) = (fresh.clone(), Vec::new());
        let mut expected = Vec::from_iter(board.files.text(PATH).lines().map(str::to_owned));
        for turn in 0..6 {
            let key = random.char('a'..='d');
            let keys = match random.u8(..4) {
                0 => format!("match: ^{key}=, state: absent"),
                _ => format!("match: ^{key}=, text: {key}={}", random.u8(..3)),
            };
            board.apply(&recipe(&[&keys]));
            if random.bool() {
                let text = board.files.text(PATH);
                let mut lines = Vec::from_iter(text.lines().map(|line| format!("{line}\n")));
                lines.insert(random.usize(..=lines.len()), format!("mine {turn}\n"));
                board.files.write(PATH, lines.concat());
                expected.push(format!("mine {turn}"));
            }
            story.push((keys, board.files.text(PATH)));
        }
        board.revert(&Selection::All, false);
        let mut left = Vec::from_iter(board.files.text(PATH).lines().map(str::to_owned));
        left.sort();
        expected.sort();
        assert_eq!(left, expected, "{story:#?}");
    }
}
