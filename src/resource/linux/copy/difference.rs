//! Compares a source folder with what the target has at the same paths.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::source::{Entry, Kind};
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};

/// One path on the target, from a line of `listing` in `lib/listing.sh`.
pub struct Listed<'a> {
    kind: &'a str,
    content: &'a str,
    pub mode: u32,
    ids: [u64; 2],
}

/// Returns the listed paths by name.
pub fn parse(listing: &str) -> HashMap<&str, Listed<'_>> {
    let listed = listing.lines().filter_map(|line| {
        let [name, kind, content, mode, ids] = Vec::from_iter(line.split('\t'))[..] else {
            return None;
        };
        let (uid, gid) = ids.split_once(':')?;
        let listed = Listed {
            kind,
            content,
            mode: u32::from_str_radix(mode, 8).ok()?,
            ids: [uid.parse().ok()?, gid.parse().ok()?],
        };
        Some((name, listed))
    });
    listed.collect()
}

/// A path that the copy changes.
pub struct Due<'a> {
    pub entry: &'a Entry,
    /// What is there now. A folder that is there only gets a new owner.
    pub old: Option<&'a Listed<'a>>,
    /// The uid and gid that the path gets.
    pub ids: [u64; 2],
}

impl Due<'_> {
    pub fn is_sent(&self) -> bool {
        self.old.is_none() || self.entry.kind != Kind::Folder
    }

    pub fn has_new_content(&self) -> bool {
        (self.old).is_none_or(|old| old.content != self.entry.content)
    }

    pub fn replaces_a_file(&self) -> bool {
        self.entry.kind == Kind::File && self.old.is_some_and(|old| old.kind == "f")
    }
}

fn parent(name: &str) -> Option<&str> {
    name.rsplit_once('/').map(|(parent, _)| parent)
}

/// Returns the paths that differ below `folder`. An id that is not `wanted` stays as it is, and is
/// root's for a new path.
pub fn compare<'a>(
    folder: &str,
    entries: &'a [Entry],
    listed: &'a HashMap<&'a str, Listed<'a>>,
    wanted: [Option<u64>; 2],
) -> Result<Vec<Due<'a>>> {
    let mut due = Vec::new();
    for entry in entries {
        let old = listed.get(entry.name.as_str());
        let ids = [0, 1].map(|at| wanted[at].or(old.map(|old| old.ids[at])).unwrap_or(0));
        let is_same = match (entry.kind, old) {
            (_, None) => false,
            (Kind::Folder, Some(old)) if old.kind == "d" => old.ids == ids,
            (Kind::File | Kind::Link, Some(old)) if ["f", "l"].contains(&old.kind) => {
                let has_mode = entry.kind == Kind::Link || old.mode == entry.mode;
                let kind: &str = entry.kind.into();
                (old.kind, old.content, old.ids) == (kind, entry.content.as_str(), ids) && has_mode
            }
            (kind, Some(_)) => {
                let wanted = if kind == Kind::Folder {
                    "folder"
                } else {
                    "file"
                };
                let name = &entry.name;
                let message = format!("{folder}/{name} is there, but is not a {wanted}");
                return Err(Error::new(Cause::UnsafePath, message).help("move it away"));
            }
        };
        due.extend((!is_same).then_some(Due { entry, old, ids }));
    }
    Ok(due)
}

/// Returns the argument WRITTEN of `undo/copy.sh`.
pub fn written(entries: &[Entry], due: &[Due]) -> String {
    let changed: HashMap<_, _> = due.iter().map(|it| (&it.entry.name, it)).collect();
    let above: HashSet<_> = (due.iter())
        .flat_map(|it| std::iter::successors(parent(&it.entry.name), |name| parent(name)))
        .collect();
    let lines = entries.iter().filter_map(|entry| {
        let content = match changed.get(&entry.name) {
            Some(due) if !due.is_sent() => "owner",
            Some(_) => &entry.content,
            None if above.contains(entry.name.as_str()) => "",
            None => return None,
        };
        let kind: &str = entry.kind.into();
        Some(format!("{}\t{kind}\t{content}", entry.name))
    });
    Vec::from_iter(lines).join("\n")
}

/// Returns the batches of `resource/copy-files.sh`. A new folder is moved with all that it holds.
pub fn batches(due: &[Due]) -> Vec<String> {
    let (mut folders, mut new) = (BTreeMap::new(), HashSet::new());
    for item @ Due { entry, ids, .. } in due {
        let (name, [uid, gid]) = (entry.name.as_str(), ids);
        let folder = parent(name).unwrap_or(".");
        if !item.is_sent() {
            folders.insert(name, vec![format!("{uid}:{gid}")]);
            continue;
        }
        if !new.contains(folder) {
            let batch = folders.entry(folder).or_insert_with(|| vec!["-".into()]);
            batch.push(name.to_owned());
        }
        new.extend((entry.kind == Kind::Folder).then_some(name));
    }
    let batch = |(folder, lines): (&str, Vec<String>)| format!("{folder}\n{}", lines.join("\n"));
    folders.into_iter().map(batch).collect()
}
