//! A file, a link or a folder that must not be on the target. The journal keeps what is removed.

mod folder;

pub use self::folder::UNDO;
use super::content::Content;
use super::file::{self, diff};
use super::link::Found;
use super::location::Location;
use super::{next_boot, system_folders};
use crate::base::cause::Cause;
use crate::base::error::Error;
use crate::plan::{Answers, Change, Claim, Guard, Planned, Probe, Resource, Verdict};

/// The kind of step that asks for a removal, which decides what it may remove.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum RemovedBy {
    File,
    Download,
    Link,
    Directory,
}

pub struct Removal {
    kind: RemovedBy,
    path: String,
}

impl Removal {
    pub fn new(kind: RemovedBy, path: &str) -> Self {
        // With a slash at its end, the path of a link would stand for the folder behind it.
        let parts = path.split('/').filter(|part| !["", "."].contains(part));
        let path = format!("/{}", Vec::from_iter(parts).join("/"));
        Self { kind, path }
    }

    /// Returns the change that removes a file, or a link but not what it leads to.
    fn unlink(&self, found: &Found, answers: &Answers) -> Planned<Change> {
        let path = &self.path;
        let location = match found {
            Found::Link(_) => Location::of_link(path, answers)?,
            _ => Location::of(path, answers)?,
        };
        system_folders::refuse(&location.path, "remove")?;
        let mut change = file::removal_at(path, &location);
        if next_boot::depends_on(&location.role) {
            change.warnings = next_boot::review(&location.role, &Content::Missing, None)?;
        }
        if let Found::Link(target) = found {
            (change.details).push(format!("it is a link to {target}, which stays"));
            // A path that logins need may lead through it.
            change.guard.get_or_insert_with(Guard::default);
        } else if let Some(state) = answers.path(path)? {
            diff::show(&mut change, path, &location, [Some(state.mode), None], b"");
        }
        Ok(change)
    }
}

impl Resource for Removal {
    fn id(&self) -> String {
        format!("{}:{}", self.kind, self.path)
    }

    fn probes(&self, _: &Answers) -> Vec<Probe> {
        let mut probes = Found::probes(&self.path);
        probes.push(Probe::Path(self.path.clone()));
        probes
    }

    fn claim(&self) -> Option<Claim<'_>> {
        Some(match self.kind {
            RemovedBy::Directory => Claim::NoFolder(&self.path),
            _ => Claim::NoFile(&self.path),
        })
    }

    fn plan(&self, answers: &Answers) -> Planned<Verdict> {
        let path = &self.path;
        let found = Found::at(path, answers)?;
        let help = match (self.kind, &found) {
            (_, Found::Nothing) => return Ok(Verdict::Satisfied),
            (RemovedBy::Directory, Found::Directory) => return folder::removal(path, answers),
            // A later step may have put a link in the folder's place.
            (RemovedBy::Directory, Found::Link(target)) => {
                system_folders::refuse(path, "remove")?;
                let why = format!("{path} is a link to {target}, which a `link` step can remove");
                return Ok(Verdict::Skipped(why));
            }
            (_, Found::Link(_)) | (RemovedBy::File | RemovedBy::Download, Found::File) => {
                return Ok(self.unlink(&found, answers)?.into());
            }
            (_, Found::File) => "check the path, or remove it with a `file` step",
            (_, Found::Directory) => "check the path, or remove it with a `directory` step",
            (_, Found::Other) => "check the path, or remove it with a `run` step",
        };
        let (noun, kind) = (found.noun(), self.kind);
        let message = format!("{path} is {noun}, which a `{kind}` step does not remove");
        Err(Error::new(Cause::UnsafePath, message).help(help).into())
    }
}
