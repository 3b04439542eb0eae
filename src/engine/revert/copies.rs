//! Decides which backups a revert deletes. A backup is deleted only if jsetup wrote its content, or
//! if that content is back in place. Any other may be the only copy of somebody's work.

use super::{Reversal, is_apply};
use crate::engine::journal::{Entry, Record, RunState};
use crate::plan::undo::Backup;
use crate::plan::undo::path::{content, has_content};
use crate::plan::{Answers, Halt, Planned};

#[derive(Default)]
pub struct Copies {
    /// The backups that can be deleted.
    pub needless: Vec<String>,
    /// A sentence for each copy that stays, with its path.
    pub notes: Vec<String>,
}

enum BackupAction {
    Delete,
    /// The backup stays, and the operator is told where it is.
    Report,
    /// The backup stays without a note, or does not exist.
    Leave,
}

impl Reversal {
    /// Sorts the backups into those to delete and those to tell the operator about. `done` holds
    /// this revert's journal entries, and `kept` the ids of the steps that it could not fully undo,
    /// whose backups stay. Unless `has_ended`, nothing is to be deleted.
    pub fn copies(
        &self,
        done: &[Entry],
        kept: &[String],
        has_ended: bool,
        answers: &Answers,
    ) -> Planned<Copies> {
        // An earlier attempt that was cut off or failed has not seen to its own backups.
        let attempts =
            (self.later_reverts()).filter(|it| it.run_file.header.state != RunState::Finished);
        let earlier = self.runs.iter().chain(attempts).filter(|_| has_ended);
        let mut records = Vec::new();
        for (entry, is_sound) in earlier
            .flat_map(|run| run.entries.iter().map(|it| (it, run.damage.is_empty())))
            .chain(done.iter().map(|entry| (entry, true)))
        {
            let is_spent = has_ended && is_sound && !kept.contains(&entry.step);
            records.extend(entry.records.iter().map(|record| (record, is_spent)));
        }
        let actions = records
            .iter()
            .map(|(it, _)| self.backup_action(it, done, answers));
        let mut copies = Copies::default();
        for ((record, is_spent), action) in records.iter().zip(Halt::together(actions)?) {
            match action {
                BackupAction::Delete if *is_spent => copies.needless.push(record.backup.clone()),
                BackupAction::Report => copies.notes.push(format!(
                    "kept a copy of {} as it was before jsetup overwrote it: {}",
                    record.subject.what, record.backup
                )),
                BackupAction::Delete | BackupAction::Leave => {}
            }
        }
        Ok(copies)
    }

    fn backup_action(
        &self,
        record: &Record,
        done: &[Entry],
        answers: &Answers,
    ) -> Planned<BackupAction> {
        let Record {
            subject,
            backup,
            before,
            ..
        } = record;
        let kind = subject.kind()?.backup;
        if kind == Backup::Notes {
            return Ok(BackupAction::Delete);
        }
        if subject.keeps_content || !has_content(before) {
            return Ok(BackupAction::Leave);
        }
        let (check, observe) = (subject.check(backup, before)?, subject.observe()?);
        let outputs = Halt::together([&check, &observe].map(|it| answers.outcome(it)))?;
        let (is_sound, now) = (outputs[0].status == 0, outputs[1].text());
        // Purging a package takes its settings away again after they were put back.
        let mut restored = done.iter().flat_map(|entry| &entry.records);
        let is_back = content(now.trim_end()) == content(before)
            || restored.any(|it| {
                it.subject.is(subject) && it.after.as_deref().map(content) == Some(content(before))
            });
        let took_no_line =
            (subject.lines.as_ref()).is_some_and(|lines| lines.iter().all(|it| it.old.is_none()));
        let is_needless = is_back || took_no_line || self.is_own_content(record);
        let exists = || answers.path(backup).map(|state| state.is_some());
        Ok(match (is_needless, is_sound) {
            (true, true) if kind == Backup::Copy => BackupAction::Delete,
            (true, true) => BackupAction::Leave,
            (false, true) => BackupAction::Report,
            // A hard link changes with the file, so this may hold what no record knows of.
            (_, false) if exists()? => BackupAction::Report,
            (_, false) => BackupAction::Leave,
        })
    }

    /// Whether the content that this record backed up was written by an earlier apply, and so is
    /// jsetup's own.
    fn is_own_content(&self, record: &Record) -> bool {
        let entries =
            (self.journal.iter()).flat_map(|run| run.entries.iter().map(move |it| (run, it)));
        entries
            .flat_map(|(run, entry)| entry.records.iter().map(move |it| (run, it)))
            .take_while(|(run, earlier)| !is_apply(run) || earlier.backup != record.backup)
            .any(|(run, earlier)| {
                is_apply(run)
                    && earlier.subject.is(&record.subject)
                    && earlier.wrote(&record.before)
            })
    }
}
