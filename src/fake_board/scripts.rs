//! Gives every script a short name, by which the fake board and the snapshots know it.

use crate::transport::Script;

/// The label of each script that has no file, and a piece of its text that no other has.
const INLINE: &[(&str, &str)] = &[
    ("apt-mark-auto", "apt-mark auto"),
    ("apt-mark-showhold", "apt-mark showhold"),
    ("are-counters-restricted", "RmProfilingAdminOnly"),
    ("chpasswd", "| chpasswd"),
    ("date", "date +%s"),
    ("decides-logins", "(Allow|Deny)Groups"),
    ("diff", "diff -a -U0"),
    ("dpkg-deb-contents", "dpkg-deb --contents"),
    ("dpkg-query", "dpkg-query -W"),
    ("find-a-file", "! -type d -print -quit"),
    ("getent", "getent --"),
    ("gpasswd-remove", "gpasswd -d"),
    ("groupdel", "groupdel --"),
    ("hostname", "hostname --"),
    ("primary-members", "$4 == gid"),
    ("gpasswd-add", "gpasswd -a"),
    ("groupadd", "groupadd --system"),
    ("groupadd-for-user", "groupadd --gid"),
    ("home", "${HOME%/}"),
    ("is-enabled", "systemctl is-enabled"),
    ("ls", "|| ls "),
    ("mountinfo", "cat /proc/self/mountinfo"),
    ("reboot", "systemctl reboot"),
    ("sh", "| sh /dev/fd/4"),
    ("swaps", "cat /proc/swaps"),
    ("sync-etc", "sync /etc"),
    ("touch", ": >\"$1\""),
    ("use-legacy", "update-alternatives --set"),
    ("useradd", "useradd -M"),
    ("usermod-password", "usermod -p"),
    ("usermod-shell", "usermod -s"),
    ("write-sysctl", "env printf"),
];

/// Returns a script's name and its arguments. The name is its file, or else its label in
/// [`INLINE`], or else its text.
pub fn parts(script: &Script) -> (&'static str, Vec<&str>) {
    let name = script.name();
    let labelled = INLINE.iter().find(|(_, piece)| name.contains(piece));
    let arguments = script.arguments().iter().map(String::as_str).collect();
    (labelled.map_or(name, |(label, _)| label), arguments)
}
