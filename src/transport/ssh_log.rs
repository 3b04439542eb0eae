//! Reads the key, the host's name and the reason for a failure from ssh's debug log.

use std::process::Stdio;

use super::ChangedKey;
use super::ssh::unescaped;
use crate::base::cause::Cause;
use crate::base::error::Error;
use crate::base::secret;

/// The key that logged in, as far as the log names it.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum AcceptedKey {
    Fingerprint(String),
    /// The path of the private key. ssh logs no fingerprint for a key that has no `.pub` file, if
    /// the key is in PEM format or OpenSSH is older than 8.3.
    File(String),
}

impl AcceptedKey {
    /// Returns the key's fingerprint, or `None` if ssh-keygen cannot read the file without its
    /// passphrase.
    pub async fn fingerprint(self) -> Option<String> {
        match self {
            Self::Fingerprint(fingerprint) => Some(fingerprint),
            Self::File(path) => {
                let mut keygen = tokio::process::Command::from(secret::command("ssh-keygen"));
                let listed = keygen
                    .args(["-l", "-f", &path])
                    .stdin(Stdio::null())
                    .output();
                fingerprint_in(&String::from_utf8_lossy(&listed.await.ok()?.stdout))
            }
        }
    }
}

fn fingerprint_in(line: &str) -> Option<String> {
    let mut words = line.split(' ');
    words
        .find(|word| word.starts_with("SHA256:"))
        .map(str::to_owned)
}

/// The text that ssh has written to its standard error.
pub(super) struct Log(pub String);

impl Log {
    /// Whether ssh is past any jump host. Earlier prompts do not come from the target.
    pub fn reached_target(&self) -> bool {
        self.0.contains("debug1: Authenticating to ")
    }

    /// Returns the key that logged in, which is the last one that ssh tried.
    pub fn accepted_key(&self) -> Option<AcceptedKey> {
        let by_key = |line: &&str| {
            line.ends_with("using \"publickey\".") || line.ends_with("succeeded (publickey).")
        };
        self.lines().find(by_key)?;
        let keys = self.lines().filter_map(|line| {
            let line = line.strip_prefix("debug1: ")?;
            if let Some(path) = line.strip_prefix("Trying private key: ") {
                return Some(AcceptedKey::File(unescaped(path)));
            }
            // OpenSSH 7.6 prints the fingerprint only when it offers a key.
            let is_about_a_key =
                line.starts_with("Server accepts key") || line.starts_with("Offering ");
            let fingerprint = fingerprint_in(line).filter(|_| is_about_a_key);
            fingerprint.map(AcceptedKey::Fingerprint)
        });
        keys.last()
    }

    /// Whether the key's options in `authorized_keys` allow a terminal. sshd reports the options,
    /// and from OpenSSH 7.7 on it lists what is allowed rather than what is forbidden.
    pub fn key_allows_terminal(&self) -> bool {
        let mut told = (self.lines()).filter_map(|line| line.strip_prefix("debug1: Remote: "));
        !told.any(|line| match line.rsplit_once(": key options:") {
            Some((_, options)) => options.split(' ').all(|option| option != "pty"),
            None => line.eq_ignore_ascii_case("pty allocation disabled."),
        })
    }

    /// Returns the target's name in known_hosts, which identifies its key even after sshd moves to
    /// another port.
    pub fn host_key_name(&self) -> Option<String> {
        self.lines().find_map(|line| {
            let known = line
                .strip_prefix("debug1: Host '")
                .and_then(|rest| rest.split_once("' is known"));
            let added = || {
                line.strip_prefix("Warning: Permanently added '")?
                    .split_once(['\'', ','])
            };
            known.or_else(added).map(|(name, _)| name.to_owned())
        })
    }

    /// Returns the error that explains why ssh ended before the target's shell started.
    pub fn failure(&self, target: &str) -> Error {
        let said: Vec<_> = self
            .lines()
            .filter(|line| !line.starts_with("debug") && !line.starts_with("OpenSSH_"))
            .collect();
        let said = said.join("\n");
        let has = |words: &str| said.contains(words);
        let error = if has("HOST IDENTIFICATION HAS CHANGED") && !self.reached_target() {
            // Without ssh's words, nothing takes this for a reflashed board and forgets the key.
            return Error::new(
                Cause::SshHostKey,
                format!("the host key of a jump host on the way to {target} has changed"),
            )
            .help("log in with ssh to see which, and ask whoever runs it");
        } else if has("HOST IDENTIFICATION HAS CHANGED") {
            // Only Debian's ssh prints the command itself.
            let removal = ChangedKey::in_warning(&said).map_or_else(
                || "delete the line that ssh calls offending".to_owned(),
                |key| key.removal(),
            );
            Error::new(
                Cause::SshHostKey,
                format!("the host key of {target} has changed"),
            )
            .help(format!(
                "if the board was reflashed, forget the old key and try again:\n{removal}"
            ))
        } else if has("Host key verification failed") {
            unknown_host_key(target)
        } else if has("Permission denied (") || has("Too many authentication failures") {
            Error::new(
                Cause::SshLoginRefused,
                format!("{target} refused the login"),
            )
            .help("check the user name (--target USER@HOST) and the key (--identity FILE)")
        } else if has("Bad configuration option")
            || has("Can't open user config file")
            || has("Bad owner or permissions")
        {
            Error::invalid("ssh cannot use its configuration file")
                .help("mend the file that ssh names")
        } else {
            Error::new(Cause::SshUnreachable, format!("cannot reach {target} over ssh"))
                .help("check the address and port, and that the board is on and has finished its first-boot set-up")
        };
        error.output(said)
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.0.lines().map(str::trim_end)
    }
}

pub(super) fn unknown_host_key(target: &str) -> Error {
    Error::new(
        Cause::SshHostKey,
        format!("the host key of {target} is not known yet"),
    )
    .help("log in once with ssh to check it, or pass --accept-new-host-keys")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_that_logged_in_is_read_from_old_and_new_clients() {
        let new = "debug1: Offering public key: /k/a RSA SHA256:first explicit\r\n\
            debug1: Offering public key: /k/b ED25519 SHA256:second agent\r\n\
            debug1: Server accepts key: /k/b ED25519 SHA256:second agent\r\n\
            Authenticated to orin ([127.0.0.1]:22) using \"publickey\".\r\n";
        let old = "debug1: Offering public key: RSA SHA256:second /k/b\n\
            debug1: Server accepts key: pkalg rsa-sha2-512 blen 279\n\
            debug1: Authentication succeeded (publickey).\n";
        for log in [new, old] {
            assert_eq!(
                Log(log.into()).accepted_key(),
                Some(AcceptedKey::Fingerprint("SHA256:second".into()))
            );
        }
        assert_eq!(
            Log(new.replace("\"publickey\"", "\"password\"")).accepted_key(),
            None
        );
    }

    #[test]
    fn a_key_without_its_public_half_is_not_mistaken_for_one_that_was_refused() {
        let log = "debug1: Offering public key: /k/a RSA SHA256:refused agent\r\n\
            debug1: Trying private key: /home/zo\\303\\253/my key\r\n\
            debug1: Authentication succeeded (publickey).\r\n";
        let file = AcceptedKey::File("/home/zoë/my key".into());
        assert_eq!(Log(log.into()).accepted_key(), Some(file));
    }

    #[test]
    fn the_command_that_forgets_a_key_does_not_rely_on_debians_hint() {
        let log = "debug1: Authenticating to orin:2222 as 'nvidia'\r\n\
            @    WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED!     @\r\n\
            The fingerprint for the ED25519 key sent by the remote host is\nSHA256:abc.\r\n\
            Offending ED25519 key in /my files/known_hosts:3\r\n\
            Host key for [orin]:2222 has changed and you have requested strict checking.\r\n";
        let help = Log(log.into()).failure("orin").help.unwrap();
        assert!(
            help.ends_with("ssh-keygen -f '/my files/known_hosts' -R '[orin]:2222'"),
            "{help}"
        );
    }
}
