//! Handles changes that need a reboot. The engine reboots and waits if the recipe allows that, and
//! otherwise leaves the step pending.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::Engine;
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::plan::{Change, Reboot, Step, Verdict};
use crate::transport::{Privilege, Script, Session, shell};

/// The time to wait for the reboot command. A board that goes down may not close its connections
/// first.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(30);
/// The time to wait for the board to come back. A boot that checks a disk or updates firmware takes
/// minutes.
const BOOT_TIMEOUT: Duration = Duration::from_secs(600);
const PAUSE: Duration = Duration::from_secs(1);

impl Engine {
    fn can_reboot(&self) -> bool {
        self.allows_reboot && !self.connector.is_local()
    }

    /// Turns a change into a verdict: `AwaitsReboot` if it is certain to need a reboot that is not
    /// allowed, and otherwise `Change`. An allowed reboot is added to the change's details.
    pub(super) fn check_reboot(&self, mut change: Box<Change>) -> Verdict {
        match change.reboot.as_ref().filter(|reboot| reboot.is_certain) {
            Some(reboot) if !self.can_reboot() => {
                return Verdict::AwaitsReboot(warning(&self.reboot_not_allowed(reboot)));
            }
            Some(_) => change.details.push("this reboots the board".to_owned()),
            None => {}
        }
        Verdict::Change(change)
    }

    fn reboot_not_allowed(&self, reboot: &Reboot) -> Error {
        let Reboot { what, by_hand, .. } = reboot;
        let (why, otherwise) = match self.connector.is_local() {
            true => ("jsetup never reboots the machine that it runs on", ""),
            false => (
                "the recipe allows none",
                ", or add `reboot: allow` to the recipe",
            ),
        };
        Error::new(
            Cause::RebootRequired,
            format!("{what} takes a reboot, and {why}"),
        )
        .help(format!("on the board, run {by_hand}{otherwise}"))
    }

    /// Reboots the target so that a change takes effect, checks that the step then holds, and
    /// returns a note for the operator. It fails first if reboots are not allowed or a fresh login
    /// does not work. After the boot, the lock is taken again in the name of `holder`.
    pub(super) async fn reboot_for(
        &mut self,
        step: &Step,
        reboot: &Reboot,
        holder: &str,
    ) -> Result<String> {
        if !self.can_reboot() {
            return Err(self.reboot_not_allowed(reboot));
        }
        // The reboot ends the channel over which a lock-out could be undone.
        self.check_logins_now().await?;
        self.observer.activity("rebooting");
        let old_boot = boot_id(&mut self.session).await?;
        let rebooting = self.connector.boots.begin_reboot();
        if let Ok(Ok(output)) = timeout(SHUTDOWN_TIMEOUT, self.session.run(&reboot.command)).await {
            // The shutdown may end the very command that began it.
            if !(129..=143).contains(&output.status) {
                output.check("reboot the board")?;
            }
        }
        self.session = self.next_boot(&old_boot).await?;
        self.connector.boots.add(self.session.login.system.as_ref());
        drop(rebooting);
        self.answers.login = self.session.login.clone();
        self.answers.forget_target();
        self.lock(holder, Vec::new()).await?;
        self.check_in_effect(step).await?;
        Ok(format!("the board was rebooted, for {}", reboot.what))
    }

    /// Waits for a later boot than `old_boot`, and returns a session once its services have
    /// started.
    async fn next_boot(&self, old_boot: &[u8]) -> Result<Session> {
        self.observer.activity("waiting for the board to boot");
        let deadline = Instant::now() + BOOT_TIMEOUT;
        loop {
            sleep(PAUSE).await;
            let attempt = async {
                let mut session = self.connector.connect(Privilege::Root).await?;
                if boot_id(&mut session).await? == old_boot {
                    return Err(Error::new(Cause::SshUnreachable, "it has not gone down"));
                }
                session.run(&shell!("engine/await-boot.sh")).await?;
                Ok(session)
            };
            match attempt.await {
                Ok(session) => return Ok(session),
                Err(error) if error.cause == Cause::SshHostKey => return Err(error),
                Err(error) if Instant::now() > deadline => {
                    let minutes = BOOT_TIMEOUT.as_secs() / 60;
                    let message = format!(
                        "the board is not back {minutes} minutes after its reboot: {error}"
                    );
                    return Err(Error::new(Cause::SshUnreachable, message).output(error.output).help(
                        "check its power, and whether its address changed; then run the same command again",
                    ));
                }
                // While a board stops or starts, logins are refused in many ways.
                Err(_) => {}
            }
        }
    }
}

pub(super) fn warning(not_allowed: &Error) -> Finding {
    let fix = not_allowed.help.clone().unwrap_or_default();
    Finding::warning(Cause::RebootRequired, &not_allowed.message, fix)
}

async fn boot_id(session: &mut Session) -> Result<Vec<u8>> {
    let read = Script::new("cat /proc/sys/kernel/random/boot_id");
    Ok(session.run(&read).await?.check("read the boot id")?.stdout)
}
