//! The record, on the target, of each change and of what was there before it.

mod amend;
mod damage;
mod entries;
mod format;
mod identity;
mod past;

pub use damage::Damage;
pub(super) use entries::{PATH_EXISTS, observe_after, states};
pub use format::{Command, Entry, Header, Record, RecordedChange, RunState};
use format::{FOLDER, IN_MEMORY, RunFile, VERSION};
pub use identity::RunIdentity;
#[cfg(any(test, fuzzing))]
pub use past::parse;
pub use past::{RecordedRun, read};
use serde::Serialize;

use super::StepReport;
use crate::base::error::Result;
use crate::plan::Change;
use crate::transport::{Batch, Script, Session, shell};

/// The writer of one run's journal. A run that changes nothing leaves no trace.
pub struct Journal {
    run_file: RunFile,
    folder: Option<String>,
    entries: Vec<Entry>,
    /// The number of changes that a revert has planned. It must reserve room for their records.
    planned_changes: usize,
    is_recorded: bool,
}

impl Journal {
    pub fn for_apply(recipe: Option<&str>) -> Self {
        Self::new(RunIdentity::starting_now(), Command::Apply, recipe)
    }

    /// Returns the journal of a revert that has planned this many `changes`.
    pub fn for_revert(run: RunIdentity, changes: usize) -> Self {
        Self {
            planned_changes: changes,
            ..Self::new(run, Command::Revert, None)
        }
    }

    fn new(run: RunIdentity, command: Command, recipe: Option<&str>) -> Self {
        let header = Header {
            version: VERSION,
            id: run.id,
            command,
            recipe: recipe.map(str::to_owned),
            started: run.started,
            operator: run.operator,
            state: RunState::Unfinished,
        };
        Self {
            run_file: RunFile {
                header,
                changes: Vec::new(),
                kept: Vec::new(),
                entries: Some(0),
            },
            folder: None,
            entries: Vec::new(),
            planned_changes: 0,
            is_recorded: true,
        }
    }

    /// Returns a journal that writes nothing. It is for changes made without root, which cannot
    /// write the journal.
    pub fn unrecorded() -> Self {
        Self {
            is_recorded: false,
            ..Self::for_apply(None)
        }
    }

    pub fn is_revert(&self) -> bool {
        self.run_file.header.command == Command::Revert
    }

    pub(super) fn is_recorded(&self) -> bool {
        self.is_recorded
    }

    /// Adds a journal entry for a change that is made on another machine, such as a workstation. It
    /// does nothing unless this run has already recorded something on this target.
    pub async fn mention(
        &mut self,
        session: &mut Session,
        step: &str,
        change: &Change,
    ) -> Result<()> {
        if self.folder.is_some() {
            let state = self.run_file.header.state;
            let draft = self.draft(session, step, change, false).await?;
            (session.run(&draft.write).await?).check("write the journal")?;
            self.add(draft.entry);
            self.close(session, state).await?;
        }
        Ok(())
    }

    /// Returns the run's name in messages, such as "run 20261225-081500-3f2a by ann@desk".
    pub fn title(&self) -> String {
        identity::title(&self.run_file.header.id, &self.run_file.header.operator)
    }

    /// Returns the run's id, or `None` until the run has recorded something.
    pub fn recorded_id(&self) -> Option<&str> {
        self.folder
            .as_ref()
            .map(|_| self.run_file.header.id.as_str())
    }

    /// Returns this run's changes so far, oldest first.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Adds a step to this run's list of changes, which `jsetup history` shows.
    pub(super) fn note(&mut self, step: &StepReport) {
        self.run_file.changes.push(RecordedChange {
            id: step.id.clone(),
            summary: step.summary.clone().unwrap_or_default(),
        });
    }

    /// Writes `run.json` with the given state, unless the run has recorded nothing. If this write
    /// or an earlier unawaited one failed, it marks the run as failed and returns the error.
    pub async fn close(&mut self, session: &mut Session, state: RunState) -> Result<()> {
        self.run_file.header.state = state;
        let Some(folder) = &self.folder else {
            return Ok(());
        };
        let batch =
            Batch::default().require_with_posts(write_script(folder, "run", &self.run_file));
        let written = session.run_batch(&batch).await?.remove(0);
        if written.status != 0 {
            self.run_file.header.state = RunState::Failed;
            write(session, folder, "run", &self.run_file).await?;
        }
        written.check("write the journal").map(drop)
    }

    /// Cleans up after a revert: deletes `backups`, and moves to disk any records that were kept in
    /// memory. If `runs_remain`, it refills the disk space that is reserved for later reverts.
    pub async fn tidy(
        &self,
        session: &mut Session,
        backups: &[String],
        runs_remain: bool,
    ) -> Result<()> {
        let tidy = shell!(
            "lib/room.sh",
            "lib/reserve.sh",
            "lib/journal.sh",
            "engine/journal-tidy.sh"
        )
        .args([FOLDER, self.folder.as_deref().unwrap_or_default()])
        .arg(runs_remain)
        .args(backups);
        let output = session.run(&tidy).await?;
        output.check("remove the backups").map(drop)
    }

    /// Returns the run's folder in the journal, and creates it on the first call.
    pub(super) async fn folder(&mut self, session: &mut Session) -> Result<String> {
        if let Some(folder) = &self.folder {
            return Ok(folder.clone());
        }
        let mut start = shell!(
            "lib/process.sh",
            "lib/room.sh",
            "lib/reserve.sh",
            "lib/journal.sh",
            "engine/journal-start.sh"
        )
        .arg(FOLDER);
        if self.is_revert() {
            start = start.arg(IN_MEMORY).arg(self.planned_changes);
        }
        let folder = session
            .run(&start)
            .await?
            .check("start the journal")?
            .text();
        session
            .post(&write_script(&folder, "run", &self.run_file))
            .await?;
        Ok(self.folder.insert(folder).clone())
    }
}

/// Returns the script that writes a document of the journal, as `NAME.json` in `folder`.
fn write_script(folder: &str, name: &str, document: &impl Serialize) -> Script {
    let json = serde_json::to_string(document).expect("journal documents are plain data");
    shell!("lib/fail.sh", "engine/journal-write.sh").args([folder, name, &json])
}

async fn write(
    session: &mut Session,
    folder: &str,
    name: &str,
    document: &impl Serialize,
) -> Result<()> {
    let output = session.run(&write_script(folder, name, document)).await?;
    output.check("write the journal").map(drop)
}
