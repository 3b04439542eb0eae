//! What a board is like, to be compared with what it was like.

use std::collections::BTreeSet;

use super::Board;

/// Left out: the backups, scratch files and locks of passwd's and gpasswd's family, and ldconfig's cache.
const SURVEY: &str = r#"
cd /
survey() {
    find etc root $(ls -d opt) srv usr/local home -regextype posix-extended \
        ! -regex 'etc/((passwd|shadow|group|gshadow|subuid|subgid)(-|\+|\.lock|\.[0-9]+)|\.pwd\.lock|ld\.so\.cache~?)' \
        ! -path 'home/*/.sudo_as_admin_successful' "$@"
}
survey -printf '%p %y %m %U:%G %l\n'
survey -type f -exec md5sum {} +
dpkg-query -W -f '${Package} ${db:Status-Abbrev} ${Version}\n' | grep -v ' .n '
grep -H . /proc/sys/vm/swappiness /proc/sys/kernel/perf_event_paranoid
ls -d var/lib/dpkg/updates/* var/lib/jsetup/guard var/lib/jsetup/litter var/lib/jsetup/owed/* 2>/dev/null || :
"#;

#[derive(Clone)]
pub struct State(BTreeSet<String>);

impl State {
    /// Every name, type, mode, owner and checksum in /etc and beyond, the packages, and two sysctls.
    #[track_caller]
    pub fn of(board: &Board) -> Self {
        Self(board.sh(SURVEY).lines().map(str::to_owned).collect())
    }

    pub fn differences(&self, now: &Self) -> Vec<String> {
        let gone = self.0.difference(&now.0).map(|line| format!("- {line}"));
        gone.chain(now.0.difference(&self.0).map(|line| format!("+ {line}")))
            .collect()
    }

    #[track_caller]
    pub fn assert_holds(&self, board: &Board) {
        let differences = self.differences(&Self::of(board));
        assert!(
            differences.is_empty(),
            "the board differs:\n{}",
            differences.join("\n")
        );
    }
}
