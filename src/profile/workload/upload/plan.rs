//! Decides what an upload sends, what it replaces, and what it keeps a copy of.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::destination::STAGING_DIR;
use super::outcome::{Overwritten, OverwrittenReason};
use super::record::{Sent, SentFiles};
use super::source::{FileKind, Sources, UploadEntry};
use super::survey::{FolderSurvey, RemoteEntry};
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};

/// The most GiB of overwritten files that one upload keeps copies of.
const COPY_LIMIT_GIB: u64 = 1;
const MOVE_IT: &str =
    "move it away on the board, leave it out with --exclude, or name another --cwd";

/// An upload plan lists what to send to one board, rename into place, back up, remove and record.
/// It is made before anything is sent, so that a refused upload overwrites nothing. Paths on the
/// board are relative to the destination folder.
#[derive(Default)]
pub struct UploadPlan {
    pub members: Vec<Member>,
    /// The existing folders that receive something. Each gets a staging folder.
    pub parents: BTreeSet<PathBuf>,
    /// The paths that are renamed into place. A new folder is renamed as a whole.
    pub targets: Vec<PathBuf>,
    pub to_copy: Vec<PathBuf>,
    /// The files and links that are in the way of a folder.
    pub to_remove: Vec<PathBuf>,
    pub overwritten: Vec<Overwritten>,
    /// The entries to add to the board's record of uploads.
    pub record: SentFiles,
    pub sent: usize,
    pub unchanged: usize,
}

/// An entry of the archive.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Member {
    /// The entry's path in the archive. It is the destination path, with the staging folder's name
    /// inserted after the deepest folder that already exists on the board.
    pub name: PathBuf,
    pub source: PathBuf,
    pub kind: FileKind,
    pub mode: u32,
}

impl UploadPlan {
    pub fn new(sources: &Sources, survey: &FolderSurvey) -> Result<Self> {
        let mut plan = Self::default();
        for (path, entry) in &sources.entries {
            plan.add(path, entry, survey)?;
        }
        let sizes = plan.to_copy.iter().map(|it| (survey.found[it].size, it));
        let total: u64 = sizes.clone().map(|(size, _)| size).sum();
        if let Some((_, largest)) = sizes.max().filter(|_| total > COPY_LIMIT_GIB << 30) {
            let message = format!(
                "the upload would overwrite more than {COPY_LIMIT_GIB} GiB that it did not send, which is too much to keep a copy of; the largest file is {}",
                survey.key(largest)
            );
            return Err(Error::new(Cause::LimitExceeded, message).help(MOVE_IT));
        }
        Ok(plan)
    }

    fn add(&mut self, path: &Path, entry: &UploadEntry, survey: &FolderSurvey) -> Result<()> {
        let (found, last_sent) = (survey.found.get(path), survey.last_sent(path));
        let mut mode = entry.mode;
        let mut is_there = false;
        if let Some(found) = found {
            if (found.kind, entry.kind) == (FileKind::Folder, FileKind::Folder) {
                return Ok(());
            }
            check_replaceable(found, &survey.key(path))?;
            if (found.kind, entry.kind) == (FileKind::File, FileKind::File)
                && last_sent.is_none_or(|sent| sent.mode != found.mode)
            {
                mode = no_less_private(mode, found.mode);
            }
            let holds = |sha256| found.sha256.as_ref() == Some(sha256);
            let is_same = found.kind == entry.kind && holds(&entry.sha256);
            is_there = is_same && (found.kind == FileKind::Link || found.mode == mode);
            let reason = match last_sent {
                _ if is_same => None,
                Some(sent) if holds(&sent.sha256) => None,
                Some(_) => Some(OverwrittenReason::Edited),
                None => Some(OverwrittenReason::NotUploaded),
            };
            // A file that a login reads may have to be put back, even if an upload sent it.
            if reason.is_some() || (!is_there && survey.affects_login(path)) {
                self.to_copy.push(path.to_owned());
            }
            self.overwritten.extend(reason.map(|reason| Overwritten {
                path: path.to_string_lossy().into_owned(),
                reason,
            }));
            if entry.kind == FileKind::Folder {
                self.to_remove.push(path.to_owned());
            }
        }
        if entry.kind != FileKind::Folder {
            let sent = Sent {
                sha256: entry.sha256.clone(),
                size: entry.size,
                mode: entry.mode,
            };
            if last_sent != Some(&sent) {
                self.record.insert(survey.key(path), sent);
            }
            self.unchanged += usize::from(is_there);
            self.sent += usize::from(!is_there);
        }
        if !is_there {
            self.stage(path, entry, mode, survey);
        }
        Ok(())
    }

    fn stage(&mut self, path: &Path, entry: &UploadEntry, mode: u32, survey: &FolderSurvey) {
        let exists =
            |it: &&Path| (survey.found.get(*it)).is_some_and(|it| it.kind == FileKind::Folder);
        let parent = path.ancestors().find(exists).unwrap_or("".as_ref());
        if path.parent() == Some(parent) {
            self.parents.insert(parent.to_owned());
            self.targets.push(path.to_owned());
        }
        let below = path.strip_prefix(parent).unwrap_or(path);
        self.members.push(Member {
            name: parent.join(STAGING_DIR).join(below),
            source: entry.source.clone(),
            kind: entry.kind,
            mode,
        });
    }
}

fn check_replaceable(found: &RemoteEntry, path: &str) -> Result<()> {
    let obstacle = match found.kind {
        FileKind::Folder => "is a folder, and the upload has a file or link of that name",
        FileKind::Special => "is a socket, a pipe or a device",
        FileKind::File if !found.is_readable => "cannot be read, so no copy of it can be kept",
        FileKind::File | FileKind::Link => return Ok(()),
    };
    let message = format!("{path} on the board {obstacle}; nothing was uploaded");
    Err(Error::new(Cause::UnsafePath, message).help(MOVE_IT))
}

/// Returns `mode` without its group bits if the `old` mode gave the group no access, and likewise
/// for others. An upload thus keeps a private file on the board private.
fn no_less_private(mode: u32, old: u32) -> u32 {
    let closed = [0o070, 0o007].into_iter().filter(|bits| old & bits == 0);
    closed.fold(mode, |mode, bits| mode & !bits)
}
