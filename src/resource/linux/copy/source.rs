//! Lists a folder on the controller, and packs some of its paths into a tar file.

use std::fs;
use std::io::{self, BufWriter, Seek, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::base::cause::Cause;
use crate::base::digest::copy_hashing;
use crate::base::disk::{blocking, failed};
use crate::base::error::{Error, Result};
use crate::base::operator::Observer;
use crate::plan::{Controller, ControllerTask};

/// The number of paths that one copied folder may hold.
const MOST_PATHS: usize = 50_000;

/// The type of a path, by the letter that `find` prints for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
pub enum Kind {
    #[strum(serialize = "d")]
    Folder,
    #[strum(serialize = "f")]
    File,
    #[strum(serialize = "l")]
    Link,
}

/// One path in the source folder.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// The path below the folder.
    pub name: String,
    pub kind: Kind,
    /// A file's sha256, or a link's target.
    pub content: String,
    /// The mode that the copy gets. Only its owner may write it, whatever the controller's umask.
    pub mode: u32,
    pub size: u64,
}

/// Adds the paths below `folder` to `entries`, without their checksums. A folder comes right before
/// what it holds, and `prefix` is its name with a slash.
pub fn list(folder: &Path, prefix: &str, entries: &mut Vec<Entry>) -> Result<()> {
    let paths = fs::read_dir(folder).and_then(|found| found.map(|it| Ok(it?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(failed("read", folder))?;
    paths.sort();
    for path in paths {
        let refuse = |why: &str| {
            Error::new(Cause::LocalIo, format!("cannot copy {path:?}, as {why}"))
                .help("rename it, or move it out of the folder")
        };
        let plain = |text: Option<&str>| {
            let text = text.filter(|text| !text.contains(char::is_control));
            let why = "a name with a control character or outside UTF-8 is not supported";
            text.map(str::to_owned).ok_or_else(|| refuse(why))
        };
        let found = fs::symlink_metadata(&path).map_err(failed("read", &path))?;
        let (kind, content) = match found.file_type() {
            kind if kind.is_dir() => (Kind::Folder, String::new()),
            kind if kind.is_file() => (Kind::File, String::new()),
            kind if kind.is_symlink() => {
                let target = fs::read_link(&path).map_err(failed("read", &path))?;
                (Kind::Link, plain(target.to_str())?)
            }
            _ => return Err(refuse("it is no file, folder or link")),
        };
        let own_name = plain(path.file_name().and_then(|name| name.to_str()))?;
        let name = format!("{prefix}{own_name}");
        if entries.len() == MOST_PATHS {
            let message = format!("a copied folder has more than {MOST_PATHS} paths, with {name}");
            let help = "copy an archive with a `file` step, and unpack it in a `run` step";
            return Err(Error::new(Cause::LimitExceeded, message).help(help));
        }
        entries.push(Entry {
            name: name.clone(),
            kind,
            content,
            mode: found.mode() & 0o755,
            size: if kind == Kind::File { found.len() } else { 0 },
        });
        if kind == Kind::Folder {
            list(&path, &format!("{name}/"), entries)?;
        }
    }
    Ok(())
}

/// A task that lists a folder, with the checksum of each file.
#[derive(Clone)]
pub struct ScanFolder(pub PathBuf);

impl ControllerTask for ScanFolder {
    type Output = Vec<Entry>;

    fn key(&self) -> String {
        self.0.display().to_string()
    }

    async fn run(&self, controller: &Controller, _: &dyn Observer) -> Result<Vec<Entry>> {
        let (folder, mut entries) = (self.0.clone(), Vec::new());
        let listed = blocking(move || list(&folder, "", &mut entries).map(|()| entries));
        let mut entries = listed.await?;
        for entry in entries.iter_mut().filter(|it| it.kind == Kind::File) {
            let hashed = controller.file_hashes.of(&self.0.join(&entry.name)).await?;
            (entry.content, entry.size) = (hashed.sha256, hashed.size);
        }
        Ok(entries)
    }
}

/// A task that packs paths of a folder into a temporary tar file, each with its uid and gid.
#[derive(Clone, Serialize, Deserialize)]
pub struct PackFolder {
    pub folder: String,
    pub entries: Vec<(Entry, [u64; 2])>,
}

impl PackFolder {
    pub fn pack(&self) -> Result<NamedTempFile> {
        let folder = Path::new(&self.folder);
        let archive = NamedTempFile::with_prefix("jsetup-copy-").map_err(failed("pack", folder))?;
        let mut builder = tar::Builder::new(BufWriter::new(archive.as_file()));
        for (entry, ids) in &self.entries {
            let path = folder.join(&entry.name);
            if !append(&mut builder, &path, entry, *ids).map_err(failed("pack", &path))? {
                let message = format!("{} changed while jsetup was reading it", path.display());
                return Err(Error::new(Cause::ChecksumMismatch, message)
                    .help("run the same command again once nothing writes to it"));
            }
        }
        let finished = builder.into_inner().and_then(|mut writer| writer.flush());
        finished.map_err(failed("pack", folder))?;
        Ok(archive)
    }
}

/// Adds one path to an archive, and returns whether it still is what `entry` says.
fn append(
    builder: &mut tar::Builder<impl Write + Seek>,
    path: &Path,
    entry: &Entry,
    [uid, gid]: [u64; 2],
) -> io::Result<bool> {
    let mut header = tar::Header::new_gnu();
    header.set_mode(entry.mode);
    header.set_uid(uid);
    header.set_gid(gid);
    header.set_size(0);
    match entry.kind {
        Kind::Folder => {
            header.set_entry_type(tar::EntryType::Directory);
            builder.append_data(&mut header, &entry.name, io::empty())?;
        }
        Kind::Link => {
            header.set_entry_type(tar::EntryType::Symlink);
            builder.append_link(&mut header, &entry.name, &entry.content)?;
        }
        Kind::File => {
            header.set_entry_type(tar::EntryType::Regular);
            let mut writer = builder.append_writer(&mut header, &entry.name)?;
            let (sha256, _) = copy_hashing(&mut fs::File::open(path)?, &mut writer)?;
            writer.finish()?;
            return Ok(sha256 == entry.content);
        }
    }
    Ok(true)
}

impl ControllerTask for PackFolder {
    type Output = NamedTempFile;

    fn key(&self) -> String {
        serde_json::json!(self).to_string()
    }

    async fn run(&self, _: &Controller, observer: &dyn Observer) -> Result<NamedTempFile> {
        observer.activity(&format!("packing {}", self.folder));
        let task = self.clone();
        blocking(move || task.pack()).await
    }
}
