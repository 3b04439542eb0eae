//! Corrects a run's record after the closing login check has undone a change or put it back.

use super::{Entry, Journal};
use crate::base::error::Result;
use crate::engine::StepReport;
use crate::transport::Session;

impl Journal {
    pub(in crate::engine) async fn rewrite(
        &mut self,
        session: &mut Session,
        entry: &Entry,
    ) -> Result<()> {
        let write = self.replace(session, entry).await?;
        (session.run(&write).await?)
            .check("write the journal")
            .map(drop)
    }

    /// Removes a step from this run's list of changes, which `jsetup history` shows.
    pub fn retract(&mut self, step: &StepReport) {
        let changes = &mut self.run_file.changes;
        let summary = step.summary.as_deref().unwrap_or_default();
        let place = changes
            .iter()
            .rposition(|it| it.id == step.id && it.summary == summary);
        if let Some(place) = place {
            changes.remove(place);
        }
    }
}
