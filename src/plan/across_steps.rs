//! Checks that compare the steps of a plan with each other, such as for two that write one file.
//! Paths are compared with their links resolved.

use std::collections::{HashMap, HashSet};

use super::{Answers, Change, NewParent, Step, Verdict};
use crate::base::error::{Error, Result};
use crate::base::path::below;

/// A path that a step manages, whether or not the step has to change it.
pub enum Claim<'a> {
    /// The step decides this file's whole content.
    Content(&'a str),
    /// The step keeps other users out of this folder.
    PrivateFolder(&'a str),
    /// The step decides some lines of this file.
    Line(&'a str, &'a dyn LineClaim),
}

/// What a step wants of a file's lines.
pub trait LineClaim {
    /// Returns the line that the file must have.
    fn line(&self) -> Option<&str>;

    /// Whether the file must not have this line.
    fn removes(&self, line: &[u8]) -> bool;
}

/// Adjusts the verdicts in the light of the other steps. It fails a step that writes the same file
/// as an earlier one, or that waits for a `run` step that is not due. It also lists new parent
/// folders, and hides the diffs of files in private folders.
pub fn review(steps: &[Step], verdicts: &mut [Result<Verdict>], answers: &Answers) {
    fail_needless_waits(steps, verdicts, answers);
    let (mut written, mut private) = (HashMap::new(), Vec::new());
    for (step, verdict) in steps.iter().zip(verdicts.iter_mut()) {
        match step.resource.claim() {
            Some(Claim::PrivateFolder(path)) => private.push(answers.real_path(path)),
            Some(Claim::Content(path)) => {
                if let Some(first) = written.insert(answers.real_path(path), path) {
                    *verdict = Err(written_twice(first, path));
                }
            }
            Some(Claim::Line(..)) | None => {}
        }
    }
    let mut created = HashSet::new();
    for verdict in verdicts {
        if let Ok(Verdict::Change(change)) = verdict {
            name_new_parents(change, &mut created);
            let is_private = |path: &String| private.iter().any(|it| below(path, it).is_some());
            if !change.diff.is_empty() && paths(change).any(is_private) {
                change.hide_diff();
            }
        }
    }
}

/// Fails each deferred step that only a `run` step could unblock, if no `run` step is due before
/// it.
fn fail_needless_waits(steps: &[Step], verdicts: &mut [Result<Verdict>], answers: &Answers) {
    for (step, verdict) in steps.iter().zip(verdicts) {
        match verdict {
            Ok(Verdict::Change(change)) if change.command.is_some() => return,
            Ok(Verdict::Deferred(why)) if step.resource.waits_for_a_command(answers) => {
                *verdict = Err(why.clone());
            }
            _ => {}
        }
    }
}

fn paths(change: &Change) -> impl Iterator<Item = &String> {
    change.undo.iter().filter_map(|it| it.args.first())
}

/// Adds a line to the change's details for each parent folder that it creates, unless an earlier
/// change has `created` it. The change's own folders and paths are then added to `created`.
fn name_new_parents(change: &mut Change, created: &mut HashSet<String>) {
    for NewParent { path, owner } in &change.new_parents {
        if created.insert(path.clone()) {
            change.details.push(match owner {
                Some(owner) => format!("creates the folder {path} for {owner}"),
                None => format!("creates the folder {path}"),
            });
        }
    }
    created.extend(paths(change).cloned());
}

fn written_twice(first: &str, second: &str) -> Error {
    Error::invalid(format!(
        "two steps write {first}, which is the same file as {second}, so each run would change it again"
    ))
    .help("keep one, or give them `when` conditions that exclude each other")
}
