//! Implements `--service`: restarts a systemd service under the profiler, by a drop-in under /run.
//!
//! The board itself puts the service back, so that happens without jsetup too.

use super::daemons::{Daemon, daemon_of};
use crate::base::error::{Error, Result};
use crate::transport::{Script, Session, quote, shell};

/// The place, as the service sees it, of the folder that the profiler writes in.
pub const SHARED: &str = "/run/jsetup-service/shared";

/// A service on the board that can be profiled.
pub struct Service {
    /// The unit's full name.
    pub unit: String,
    pub is_running: bool,
    /// The unit's `WorkingDirectory`, if it has one.
    pub folder: Option<String>,
    /// The special characters at the start of its `ExecStart`, such as `-`.
    prefix: String,
    /// The rest of its `ExecStart`, in systemd's own syntax. It may hold a secret.
    command: String,
}

impl Service {
    pub async fn find(session: &mut Session, unit: &str) -> Result<Self> {
        let check = shell!(
            "lib/fail.sh",
            "lib/unit.sh",
            "proof/profile/service-lib.sh",
            "proof/profile/service-check.sh"
        );
        let checked = session.run(&check.arg(unit)).await?;
        Self::parse(&checked.check("look at the service")?.text())
    }

    fn parse(printed: &str) -> Result<Self> {
        let mut lines = printed.lines();
        let [unit, state, folder] = std::array::from_fn(|_| lines.next().unwrap_or_default());
        let refuse = |why: &str| {
            Error::invalid(format!("{unit} {why}"))
                .help("stop the service, and profile its program by putting that after `--`")
        };
        let (Some(start), None) = (lines.next(), lines.next()) else {
            return Err(refuse("does not start exactly one command"));
        };
        let command = start.trim_start_matches(['-', '@', ':', '+', '!', '|']);
        let prefix = &start[..start.len() - command.len()];
        let words = Vec::from_iter(command.split_whitespace().map(str::to_owned));
        if words.iter().any(|word| word == ";") {
            return Err(refuse("does not start exactly one command"));
        }
        if let Some(special) = prefix.chars().find(|c| "@+|".contains(*c)) {
            return Err(refuse(&format!(
                "has the prefix `{special}` in its ExecStart, which a profiler cannot be put behind"
            )));
        }
        if daemon_of(&words) == Some(Daemon::Docker) {
            let message = format!("{unit} starts a container, which a profiler cannot see into");
            return Err(Error::invalid(message)
                .help("stop the service, and profile its image with --container IMAGE"));
        }
        let folder = folder.trim_start_matches(['!', '-']);
        Ok(Self {
            unit: unit.to_owned(),
            is_running: state == "running",
            folder: folder.starts_with('/').then(|| folder.to_owned()),
            prefix: prefix.to_owned(),
            command: command.to_owned(),
        })
    }

    /// Returns the question that asks for the user's consent.
    pub fn question(&self, as_root: bool) -> String {
        let (unit, who) = (&self.unit, if as_root { ", as root," } else { "" });
        match self.is_running {
            true => format!("Restart {unit} under the profiler{who} and again afterwards?"),
            false => format!("Start {unit} under the profiler{who} and stop it afterwards?"),
        }
    }

    /// Returns the script that runs the service under `profiler`, which is a command that lacks only
    /// the program. `variables` are the assignments of `--env`.
    pub fn script(
        &self,
        scratch: &str,
        profiler: &[String],
        variables: &[String],
        as_root: bool,
    ) -> Script {
        let quoted = |words: &[String]| Vec::from_iter(words.iter().map(|it| quote(it))).join(" ");
        let wrapper = format!(
            "profiler() {{\nexport PYTHONUNBUFFERED=1 {}\nexec {} \"$@\"\n}}\n{}",
            quoted(variables),
            quoted(profiler),
            include_str!("../../../templates/shell/proof/profile/service-wrapper.sh"),
        );
        shell!(
            "lib/fail.sh",
            "lib/unit.sh",
            "lib/hand-back.sh",
            "proof/profile/service-lib.sh",
            "proof/profile/service-run.sh"
        )
        .args([scratch, &self.unit, &self.exec_start(as_root), &wrapper])
        .arg(self.is_raised(as_root))
    }

    /// Whether the service gets root for this run, which it does not usually ask for.
    fn is_raised(&self, as_root: bool) -> bool {
        as_root && !self.prefix.contains('!')
    }

    /// Returns the unit's `ExecStart` with the wrapper before its program. systemd then expands its
    /// variables and specifiers as it always does.
    fn exec_start(&self, as_root: bool) -> String {
        // With `!`, systemd applies all of the unit's settings but its user.
        let root = if self.is_raised(as_root) { "!" } else { "" };
        let (prefix, command) = (&self.prefix, &self.command);
        format!("{prefix}{root}/bin/sh {SHARED}/wrapper.sh {command}")
    }

    pub fn clean_up() -> Script {
        shell!(
            "lib/fail.sh",
            "lib/unit.sh",
            "lib/hand-back.sh",
            "proof/profile/service-lib.sh",
            "proof/profile/service-put-back.sh"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn service(starts: &str) -> Result<Service> {
        Service::parse(&format!("cam.service\nrunning\n!/opt/cam\n{starts}\n"))
    }

    #[test]
    fn the_wrapper_goes_between_the_prefix_and_the_command() {
        let cam = service(r#"-/opt/cam/run "a b" $FLAGS %i"#).unwrap();
        assert_eq!(cam.folder.as_deref(), Some("/opt/cam"));
        assert_eq!(
            cam.exec_start(true),
            format!(r#"-!/bin/sh {SHARED}/wrapper.sh /opt/cam/run "a b" $FLAGS %i"#)
        );
        assert!(cam.exec_start(false).starts_with("-/bin/sh "));
    }

    #[test]
    fn what_cannot_be_wrapped_is_refused_without_quoting_it() {
        for (starts, why) in [
            ("/a hunter2\n/b", "exactly one"),
            ("/a hunter2 ; /b", "exactly one"),
            ("@/a hunter2", "prefix `@`"),
            ("/usr/bin/docker run -e hunter2 cam", "starts a container"),
        ] {
            let message = service(starts).err().unwrap().message;
            assert!(
                message.contains(why) && !message.contains("hunter2"),
                "{message}"
            );
        }
    }
}
