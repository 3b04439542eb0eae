//! Lines, links, copied folders and removals, with the board's real sed, diff and tar.

use crate::support::{Board, State, run};

/// Files as a board that was used by hand has them. One is larger than jsetup reads whole.
const USED: &str = r#"cd /opt
    printf 'caf\351\r\n192.0.2.9 nas\r\nold\r\nlast' >real; chown nvidia real; chmod 640 real; ln -s real hosts
    { echo k=1; yes 0.0.0.0 ads.example.org | head -n 750000; echo old; } >large
    mkdir -p job/lib 'gone/a b'; echo old >job/lib/a.py; echo mine >job/mine; echo same >job/same
    echo work >'gone/a b/work'; chown -R nvidia gone; ln -s /etc gone/etc
    echo old >old.conf; echo file >data; ln -s /etc old-link
    groupadd -g 4321 lab; gpasswd -a nvidia lab"#;

const RECIPE: &str = r#"steps:
  - line: {path: /opt/hosts, text: '192.0.2.5 nas & \1 $(x)', match: '\snas$'}
  - line: {path: /opt/hosts, text: old, state: absent}
  - line: {path: /opt/hosts, text: added}
  - line: {path: /opt/large, text: k=2, match: '^k=\d$'}
  - line: {path: /opt/large, match: '^old$', state: absent}
  - line: {path: /opt/new/file, text: first}
  - link: {path: /opt/data, to: /ssd/data}
  - directory: {path: /opt/job, source: job/, owner: nvidia}
  - directory: {path: /opt/gone, state: absent}
  - file: {path: /opt/old.conf, state: absent}
  - link: {path: /opt/old-link, state: absent}
  - group: {name: lab, state: absent}"#;

/// Writes the folder `job` beside the recipe, with `many` small files among the rest.
fn write_job(board: &Board, many: usize) {
    let script = format!(
        r#"mkdir -p job/lib job/many job/empty && cd job && echo new >lib/a.py && echo same >same
        echo true >run && chmod 775 run && ln -s lib/a.py current && echo odd >'-a \n*"$x'
        seq {many} | (cd many && xargs touch)"#
    );
    run(board.controller.program("sh").args(["-ec", &script])).success();
}

#[test]
fn every_kind_applies_and_reverts_with_and_without_hand_edits() {
    let board = Board::boot("plain");
    board.sh(USED);
    write_job(&board, 300);
    let (before, recipe) = (State::of(&board), board.recipe(RECIPE));

    board.applied(&recipe).changed(12);
    board.sh(
        r#"cd /opt; [ -L hosts ]; [ "$(stat -c %a:%U real)" = 640:nvidia ]
        printf 'caf\351\r\n192.0.2.5 nas & \\1 $(x)\r\nlast\r\nadded\r\n' | cmp - real
        [ "$(grep -v ads large)" = k=2 ]; [ "$(wc -l <large)" = 750001 ]
        [ "$(cat job/current job/mine)" = "$(printf 'new\nmine')" ]; [ -d job/empty ]
        [ "$(stat -c %a:%U job/run)" = 755:nvidia ]; [ "$(find job ! -user nvidia)" = job/mine ]
        [ "$(readlink data)" = /ssd/data ]; [ ! -e gone ]; [ ! -e old-link ]; [ -e /etc/passwd ]"#,
    );
    board.applied(&recipe).changed(0);
    board.jsetup(&["revert", "--yes"]).success();
    before.assert_holds(&board);
    assert_eq!(board.sh("getent group lab"), "lab:x:4321:nvidia");
    assert_eq!(board.sh("find /var/lib/jsetup -name '*.backup'"), "");

    board.applied(&recipe).changed(12);
    board.controller.write("job/lib/a.py", "newer\n");
    board.applied(&recipe).changed(1);
    board.sh(
        r#"cd /opt; printf 'mine\r\n' >>real; sed -i '2i mine' large; echo mine >>new/file
        echo edited >job/run; echo mine >job/many/mine; mkdir gone; echo anew >gone/anew"#,
    );
    let reverted = board.jsetup(&["revert", "--all", "--yes"]).success();
    reverted.says("keeps /opt/job/run").says("made anew");
    board.sh(r#"cd /opt; printf 'caf\351\r\n192.0.2.9 nas\r\nold\r\nlast\r\nmine\r\n' | cmp - real
        [ "$(grep -nv ads large | xargs)" = '1:k=1 2:mine 750003:old' ]; [ "$(cat new/file)" = mine ]
        [ "$(find job -type f | sort | xargs cat | xargs)" = 'old mine mine edited same' ]
        [ "$(cat gone/anew /var/lib/jsetup/journal/*/*.backup/a*/work | xargs)" = 'anew work' ]"#);

    board.sh("mkdir -p '/opt/busy/a b'; mount -t tmpfs tmpfs '/opt/busy/a b'");
    for (path, why) in [
        ("/opt/busy", "a mount point"),
        ("/usr/share/dpkg", "belongs to"),
    ] {
        let recipe = board.recipe(&format!(
            "steps: [directory: {{path: {path}, state: absent}}]"
        ));
        board.jsetup(&["plan", &recipe]).expect_status(1).says(why);
    }
}

#[test]
#[ignore = "heavy: copies 20,000 files"]
fn a_folder_of_many_files_is_copied_and_taken_back() {
    let board = Board::boot("plain");
    board.sh("mkdir -p /opt/job/many");
    write_job(&board, 20_000);
    let before = State::of(&board);
    let recipe = board.recipe("steps: [directory: {path: /opt/job, source: job}]");
    board.applied(&recipe).changed(1);
    assert_eq!(board.sh("ls /opt/job/many | wc -l"), "20000");
    board.applied(&recipe).changed(0);
    board.jsetup(&["revert", "--yes"]).success();
    before.assert_holds(&board);
}
