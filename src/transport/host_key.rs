//! Detects and removes a host key that has changed, as it does when a board is reflashed.

use std::process::Stdio;

use super::quote;
use super::ssh::unescaped;
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::secret;

/// The details of ssh's warning about a changed host key.
#[derive(Debug, PartialEq, Eq)]
pub struct ChangedKey {
    /// The host's name, as known_hosts spells it.
    pub host: String,
    pub file: String,
    /// The fingerprint of the new key.
    pub fingerprint: String,
}

impl ChangedKey {
    pub fn in_warning(warning: &str) -> Option<Self> {
        let lines = || warning.lines().map(str::trim);
        let file = lines()
            .filter(|line| line.starts_with("Offending ") && !line.contains(" for IP "))
            .find_map(|line| line.split_once(" key in ")?.1.rsplit_once(':'))?;
        let host = lines().find_map(|line| {
            let (_, rest) = line.split_once("ost key for ")?;
            rest.split_once(" has changed")
        })?;
        let fingerprint =
            lines().find(|line| line.starts_with("SHA256:") || line.starts_with("MD5:"))?;
        Some(Self {
            host: host.0.to_owned(),
            file: unescaped(file.0),
            fingerprint: fingerprint.trim_end_matches('.').to_owned(),
        })
    }

    /// Returns the stale entry for the board's IP address, if the warning names one. Before OpenSSH
    /// 8.5 the old key is also stored under the address, which ssh mentions only once the entry for
    /// the name is gone.
    pub fn under_address(self, warning: &str) -> Option<Self> {
        let (_, rest) = warning.split_once("differs from the key for the IP address '")?;
        let host = rest.split('\'').next()?.to_owned();
        Some(Self { host, ..self })
    }

    /// Returns the command that does what [`Self::forget`] does.
    pub fn removal(&self) -> String {
        format!(
            "ssh-keygen -f {} -R {}",
            quote(&self.file),
            quote(&self.host)
        )
    }

    /// Removes the old key from known_hosts. ssh-keygen keeps a backup of the file with the suffix
    /// `.old`.
    pub async fn forget(&self) -> Result<()> {
        let action = format!("remove the old key from {}", self.file);
        let output = tokio::process::Command::from(secret::command("ssh-keygen"))
            .args(["-f", &self.file, "-R", &self.host])
            .stdin(Stdio::null())
            .output()
            .await
            .map_err(|error| Error::io(&action, &error))?;
        if output.status.success() {
            return Ok(());
        }
        Err(Error::new(Cause::SshHostKey, format!("cannot {action}"))
            .help(format!("delete the lines of {} there by hand", self.host))
            .output(String::from_utf8_lossy(&output.stderr)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_and_new_clients_name_the_host_and_the_file() {
        for start in ["Host", "ECDSA host"] {
            let warning = format!(
                "The fingerprint for the ECDSA key sent by the remote host is\nSHA256:abc.\r\n\
                 Offending key for IP in /other:1\nOffending ECDSA key in /my files/known:12\r\n\
                 {start} key for [orin]:2222 has changed and you have requested strict checking.\n"
            );
            let key = || ChangedKey::in_warning(&warning).unwrap();
            let second = "Warning: the ECDSA host key for 'orin' differs from the key for the IP address '192.0.2.2'";
            assert_eq!(key().under_address(second).unwrap().host, "192.0.2.2");
            let key = key();
            assert_eq!(
                [key.host, key.file, key.fingerprint],
                ["[orin]:2222", "/my files/known", "SHA256:abc"]
            );
        }
        assert_eq!(
            ChangedKey::in_warning("Host key verification failed."),
            None
        );
    }
}
