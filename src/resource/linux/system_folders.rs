//! The folders that no step may remove or replace.

use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::path::below;

/// The folders that the system needs, along with those above them. What they hold may go.
const NEEDED: &[&str] = &[
    "/bin",
    "/boot",
    "/dev",
    "/etc/systemd/system",
    "/home",
    "/lib",
    "/lib32",
    "/lib64",
    "/media",
    "/mnt",
    "/opt",
    "/root",
    "/run",
    "/sbin",
    "/srv",
    "/tmp",
    "/usr/bin",
    "/usr/include",
    "/usr/lib/aarch64-linux-gnu",
    "/usr/lib/modules",
    "/usr/lib/systemd",
    "/usr/lib/x86_64-linux-gnu",
    "/usr/local/bin",
    "/usr/local/lib",
    "/usr/sbin",
    "/usr/share",
    "/var/cache",
    "/var/lock",
    "/var/log",
    "/var/run",
    "/var/tmp",
];

/// The folders of the kernel, dpkg and jsetup itself, of which no part may go.
const WHOLLY_NEEDED: &[&str] = &[
    "/proc",
    "/sys",
    "/run/jsetup",
    "/var/lib/jsetup",
    "/var/lib/dpkg/info",
    "/var/lib/dpkg/status",
];

/// Fails if the real path `path` is one of these folders. `verb` says what the step would do to it.
pub fn refuse(path: &str, verb: &str) -> Result<()> {
    let holds = |folder: &&str| below(folder, path).is_some();
    let is_within = |folder: &&str| below(path, folder).is_some();
    if NEEDED.iter().chain(WHOLLY_NEEDED).any(holds) || WHOLLY_NEEDED.iter().any(is_within) {
        let message = format!("jsetup does not {verb} {path}, as the system needs it");
        return Err(Error::new(Cause::UnsafePath, message).help("check the path"));
    }
    Ok(())
}
