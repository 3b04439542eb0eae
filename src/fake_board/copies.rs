//! The scripts that look at the fake board's links and folders, and that copy a folder to it.

use std::io::Read;
use std::path::Path;

use tempfile::NamedTempFile;

use super::files::{Content, Files};
use crate::base::digest::{hash_file, sha256_hex};
use crate::plan::Payload;
use crate::resource::linux::copy::source::{Entry, Kind, PackFolder, list};

/// Returns the output of the task `ScanFolder`.
pub(super) fn scan(folder: &str) -> Vec<Entry> {
    let (folder, mut entries) = (Path::new(folder), Vec::new());
    list(folder, "", &mut entries).unwrap();
    for entry in entries.iter_mut().filter(|it| it.kind == Kind::File) {
        entry.content = hash_file(&folder.join(&entry.name)).unwrap().0;
    }
    entries
}

/// Returns the output of the task `PackFolder` with this key.
pub(super) fn pack(key: &str) -> NamedTempFile {
    let task: PackFolder = serde_json::from_str(key).unwrap();
    let mut archive = task.pack().unwrap();
    // The fake board drops a plan's answers before it makes the change. `unpack` removes the file.
    archive.disable_cleanup(true);
    archive
}

impl Files {
    /// Returns the output of `resource/path-kind.sh`.
    pub(super) fn kind(&self, path: &str) -> String {
        match self.entry(path).map(|node| &node.content) {
            None if path != "/" => String::new(),
            None | Some(Content::Directory) => "directory".to_owned(),
            Some(Content::File(_)) => "file".to_owned(),
            Some(Content::Link(target)) => format!("link {target}\0"),
        }
    }

    /// Returns the output of `resource/inspect-folder.sh` for a folder that no package owns.
    pub(super) fn inspect_folder(&self, path: &str) -> String {
        let held = self.clone().remove(path).into_keys();
        let sizes = Vec::from_iter(held.filter_map(|path| Some(self.read(&path)?.len())));
        format!("{}\n{}\nshared\n", sizes.len(), sizes.iter().sum::<usize>())
    }

    /// Returns what `listing` in `lib/listing.sh` prints, for the first field of each line.
    pub(super) fn listing(&self, folder: &str, names: &str) -> String {
        let lines = names.lines().filter_map(|line| {
            let name = line.split('\t').next()?;
            let node = self.entry(&format!("{folder}/{name}"))?;
            let content = match &node.content {
                Content::Directory => "d\t".to_owned(),
                Content::File(bytes) => format!("f\t{}", sha256_hex(bytes)),
                Content::Link(target) => format!("l\t{target}"),
            };
            let (mode, uid, gid) = (node.mode, node.uid, node.gid);
            Some(format!("{name}\t{content}\t{mode:o}\t{uid}:{gid}\n"))
        });
        lines.collect()
    }

    /// Does the work of `resource/copy-files.sh`.
    pub(super) fn unpack(&mut self, folder: &str, batches: &[&str], payload: &Payload) {
        let Payload::File(archive) = payload else {
            panic!("a copy is sent as a file");
        };
        let file = std::fs::File::open(archive).unwrap();
        std::fs::remove_file(archive).unwrap();
        let mut archive = tar::Archive::new(file);
        for mut entry in archive.entries().unwrap().map(Result::unwrap) {
            let path = format!("{folder}/{}", entry.path().unwrap().display());
            let (header, mut bytes) = (entry.header().clone(), Vec::new());
            entry.read_to_end(&mut bytes).unwrap();
            let node = match header.entry_type().is_dir() {
                true => self.mkdir(&path),
                false => self.write(&path, bytes),
            };
            node.mode = header.mode().unwrap();
            (node.uid, node.gid) = (header.uid().unwrap() as u32, header.gid().unwrap() as u32);
        }
        for batch in batches {
            let lines = Vec::from_iter(batch.lines());
            if let Some((uid, gid)) = lines[1].split_once(':') {
                let node = self.edit(&format!("{folder}/{}", lines[0]));
                (node.uid, node.gid) = (uid.parse().unwrap(), gid.parse().unwrap());
            }
        }
    }
}
