//! Keeps the lock-out guard from rolling back the work of a `run` step.
//!
//! A login before each command would make that certain, but costs more than most commands do. The
//! guard is therefore disarmed early only for a command that runs long, or edits what it covers.

use crate::base::error::Result;
use crate::engine::guard::Armed;
use crate::engine::{Engine, journal};

impl Engine {
    /// Disarms the guard while a command is still running, if a fresh login works. A rollback would
    /// change files under the command. A login that fails is left to the closing check, since the
    /// command may be restarting sshd just now.
    pub(in crate::engine) async fn disarm_during_command(&mut self) -> Result<()> {
        if self.logins.armed == Armed::GuardedChanges && self.log_in().await.is_ok() {
            self.disarm().await?;
        }
        Ok(())
    }

    /// Tests a fresh login after a command, if it has altered anything that the guard would roll
    /// back. A login that fails stops the run: see [`Self::login_has_failed`].
    pub(in crate::engine) async fn disarm_after_command(&mut self) {
        if self.logins.armed == Armed::GuardedChanges && !self.covered_are_unchanged().await {
            // If the link is lost, the next request says so.
            let _ = self.check_logins_now().await;
        }
    }

    /// Whether each subject that the guard covers is still as jsetup left it.
    async fn covered_are_unchanged(&mut self) -> bool {
        let covered = self.logins.made.iter().filter(|made| made.is_armed);
        let records = Vec::from_iter(covered.flat_map(|made| &made.entry.records));
        let observe = Vec::from_iter(records.iter().flat_map(|it| it.subject.observe()));
        let left = records.iter().map(|record| record.after.clone());
        (journal::states(&mut self.session, observe).await)
            .is_ok_and(|now| now.into_iter().map(Some).eq(left))
    }
}
