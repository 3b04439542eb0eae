//! Recognises commands that only ask a daemon to start the real work, where no profiler can follow.

use crate::base::error::{Error, Result};

/// A daemon is a program that starts work for its clients.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Daemon {
    Docker,
    Systemd,
}

/// Returns the daemon that a command hands its work to, if any.
pub fn daemon_of(command: &[String]) -> Option<Daemon> {
    let names = command
        .iter()
        .map(|word| word.rsplit('/').next().unwrap_or(word));
    let is_prelude = |word: &&str| {
        ["sudo", "env", "exec", "nohup"].contains(word)
            || word.starts_with('-')
            || word.contains('=')
    };
    let mut words = names.skip_while(is_prelude);
    let (daemon, verbs): (_, &[&str]) = match words.next()? {
        "docker" | "docker-compose" | "nvidia-docker" | "jetson-containers" => {
            (Daemon::Docker, &["run", "exec", "start", "up"])
        }
        "systemctl" | "service" => (Daemon::Systemd, &["start", "restart", "try-restart"]),
        _ => return None,
    };
    words.any(|word| verbs.contains(&word)).then_some(daemon)
}

/// Fails if profiling `command` would show only a daemon's client, and names the flag to use.
pub fn refuse_clients(command: &[String]) -> Result<()> {
    let (who, help) = match daemon_of(command) {
        None => return Ok(()),
        Some(Daemon::Docker) => (
            "docker's daemon",
            "use `--container IMAGE -- COMMAND`, and give each option of docker as a --docker-arg",
        ),
        Some(Daemon::Systemd) => ("systemd", "use `--service UNIT`"),
    };
    let message = format!("{who} would start the program, so the profiler would see none of it");
    Err(Error::invalid(message).help(help))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_client_that_starts_work_is_recognised() {
        for (command, daemon) in [
            ("docker run --rm image", Some(Daemon::Docker)),
            ("sudo -E /usr/bin/docker compose up", Some(Daemon::Docker)),
            (
                "env A=b systemctl --user restart cam",
                Some(Daemon::Systemd),
            ),
            ("service cam start", Some(Daemon::Systemd)),
            ("./service --port 80", None),
            ("python3 docker run", None),
        ] {
            let words = Vec::from_iter(command.split(' ').map(str::to_owned));
            assert_eq!(daemon_of(&words), daemon, "{command}");
        }
    }
}
