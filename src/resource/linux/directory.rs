//! Creates a directory with any missing parents, and sets its mode and owner.

use super::attributes::Attributes;
use super::location::{Location, attribute_differences, make_directory, unknown_account};
use super::login_places;
use super::next_boot;
use crate::base::cause::Cause;
use crate::base::error::Error;
use crate::plan::undo::Subject;
use crate::plan::{Answers, Change, Claim, PathKind, Planned, Probe, Resource, Verdict};

#[derive(Debug, Clone)]
pub struct Directory {
    pub path: String,
    pub attributes: Attributes,
}

impl Directory {
    /// Returns the change that creates or corrects this directory, or `None` if it is right.
    pub fn change(&self, answers: &Answers) -> Planned<Option<Change>> {
        let path = &self.path;
        let state = answers.path(path)?;
        let summary = match state {
            None => format!("create {path}"),
            Some(state) if state.kind != PathKind::Directory => {
                return Err(Error::new(
                    Cause::UnsafePath,
                    format!("{path} is there, but is not a directory"),
                )
                .help("move it away, or name another path")
                .into());
            }
            Some(state) => match attribute_differences(&self.attributes, state) {
                differences if differences.is_empty() => return Ok(None),
                differences => format!("change {}", differences.join(", ")),
            },
        };
        let location = Location::of(path, answers)?;
        next_boot::refuse_flag(&location.role.names)?;
        let mut change = location
            .change(summary, &self.attributes, answers)?
            .undo(Subject::path(&location.path).expecting("directory"));
        if let Some(guard) = &mut change.guard
            && state.is_some_and(|state| location.role.is_shut_by(&self.attributes, state))
        {
            guard.risk = Some(format!("this change to {path}"));
        }
        Ok(Some(
            change.run(make_directory(&location.path, &self.attributes)),
        ))
    }
}

impl Resource for Directory {
    fn id(&self) -> String {
        format!("directory:{}", self.path)
    }

    fn probes(&self, _: &Answers) -> Vec<Probe> {
        vec![Probe::Path(self.path.clone())]
    }

    fn claim(&self) -> Option<Claim<'_>> {
        let is_private = self.attributes.mode.is_some_and(|mode| mode & 0o001 == 0);
        Some(match is_private {
            true => Claim::PrivateFolder(&self.path),
            false => Claim::Folder(&self.path),
        })
    }

    fn plan(&self, answers: &Answers) -> Planned<Verdict> {
        let Some(change) = self.change(answers)? else {
            return Ok(Verdict::Satisfied);
        };
        let change = login_places::unmoved_by(change);
        Ok(unknown_account(&self.attributes, answers)?.map_or(change.into(), Verdict::Deferred))
    }
}
