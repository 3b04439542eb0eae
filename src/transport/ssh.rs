//! Builds the command line of the system's ssh.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tokio::process::Command;

use crate::base::secret;

/// The ssh options given on jsetup's command line. All else comes from the user's ssh
/// configuration.
#[derive(Debug, Clone, Default)]
pub struct SshOptions {
    pub identity: Option<PathBuf>,
    pub config: Option<PathBuf>,
    pub known_hosts: Option<PathBuf>,
    pub accept_new_host_keys: bool,
}

const ALWAYS: &[&str] = &[
    // A shared connection never logs in again: it proves nothing, and hides which key was used.
    "ControlPath=none",
    // The log names the key that logged in.
    "LogLevel=DEBUG1",
    "ConnectTimeout=20",
    // A dead link is noticed in 40 seconds.
    "ServerAliveInterval=10",
    "ServerAliveCountMax=3",
    // Settings for a person's own logins that would break a channel, or give a board more than it needs.
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "PermitLocalCommand=no",
    "ForwardAgent=no",
    "ForwardX11=no",
];

impl SshOptions {
    /// Returns the `ssh` command with its options. The caller adds the destination.
    pub(super) fn command(&self) -> Command {
        let mut ssh = Command::from(secret::command("ssh"));
        ssh.arg("-T");
        for option in ALWAYS {
            ssh.args(["-o", option]);
        }
        if let Some(config) = &self.config {
            ssh.arg("-F").arg(config);
        }
        if let Some(identity) = &self.identity {
            ssh.args([
                "-o",
                &path_option("IdentityFile", identity, || true),
                "-o",
                "IdentitiesOnly=yes",
            ]);
        }
        if let Some(known_hosts) = &self.known_hosts {
            let option = path_option("UserKnownHostsFile", known_hosts, || *EXPANDS_KNOWN_HOSTS);
            ssh.args(["-o", &option]);
        }
        if self.accept_new_host_keys {
            ssh.args(["-o", "StrictHostKeyChecking=accept-new"]);
        }
        ssh
    }
}

/// Whether ssh expands `%` in the path of known_hosts, as it does from OpenSSH 8.4 on. `-G` prints
/// the settings and connects to nothing.
static EXPANDS_KNOWN_HOSTS: LazyLock<bool> = LazyLock::new(|| {
    let settings = secret::command("ssh")
        .args([
            "-G",
            "-F",
            "/dev/null",
            "-o",
            "UserKnownHostsFile=/%%",
            "localhost",
        ])
        .output();
    !settings.is_ok_and(|settings| String::from_utf8_lossy(&settings.stdout).contains(" /%%"))
});

/// Returns the ssh option `keyword="path"`, quoted because ssh splits a value at spaces. A `%` is
/// doubled if `expands` says that ssh would expand it.
fn path_option(keyword: &str, path: &Path, expands: impl Fn() -> bool) -> String {
    let mut escaped = path
        .to_string_lossy()
        .replace('\\', "\\\\")
        .replace('"', "\\\"");
    if escaped.contains('%') && expands() {
        escaped = escaped.replace('%', "%%");
    }
    format!("{keyword}=\"{escaped}\"")
}

/// Undoes the octal escapes that ssh logs in place of bytes beyond ASCII.
pub(super) fn unescaped(text: &str) -> String {
    let escape = regex::bytes::Regex::new(r"\\([0-3][0-7]{2}|\\)").expect("the pattern is valid");
    let bytes = escape.replace_all(text.as_bytes(), |found: &regex::bytes::Captures| {
        [u8::from_str_radix(&String::from_utf8_lossy(&found[1]), 8).unwrap_or(b'\\')]
    });
    String::from_utf8_lossy(&bytes).into_owned()
}
