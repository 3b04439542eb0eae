//! The files that a run leaves on the controller. None of them ever replaces an earlier one,
//! because the user may want to compare with it.

use std::path::{Path, PathBuf};

use crate::analysis::record::{self, Record};
use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::profile::proof::kernels::KnownWorkload;
use crate::profile::scratch::Scratch;
use crate::transport::shell;

/// Checks that a report can be saved in `folder`, so that this does not fail after an hour's run.
pub fn check_writable(folder: &Path) -> Result<()> {
    let file = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    file.map(drop).map_err(|error| {
        Error::io(format_args!("write in {}", folder.display()), &error)
            .help("choose another folder with --out")
    })
}

/// Returns an unused path for a new file, adding a number to `name` if it is taken or is reserved
/// for a proof's report. `ending` starts with its dot.
pub fn unused_path(folder: &Path, name: &str, ending: &str) -> PathBuf {
    let mut path = folder.join(format!("{name}{ending}"));
    for number in 2.. {
        // The proofs own the names `cuda.*` and `mnist.*`, and remove such files.
        let is_reserved =
            (KnownWorkload::ALL.iter()).any(|it| path.file_stem() == Some(it.name().as_ref()));
        if path.symlink_metadata().is_err() && !is_reserved {
            break;
        }
        path.set_file_name(format!("{name}-{number}{ending}"));
    }
    path
}

/// Saves a record under its label, and returns its path.
pub fn save_record(folder: &Path, label: &str, record: &Record) -> Result<PathBuf> {
    let text = serde_json::to_string_pretty(record)
        .map_err(|error| Error::io("write the record", &error.into()))?;
    loop {
        let path = unused_path(folder, label, record::SUFFIX);
        match disk::save(&path, &format!("{text}\n"), false) {
            // Another jsetup has just taken this name.
            Err(_) if path.exists() => {}
            saved => return saved.map(|()| path),
        }
    }
}

/// Brings back the file at `path` on the board, and returns its path in `folder`. `help` is the
/// next step if the file is missing.
pub async fn download(
    scratch: &mut Scratch<'_>,
    path: &str,
    folder: &Path,
    help: &str,
    notes: &mut Vec<String>,
) -> Result<PathBuf> {
    let check = shell!("lib/fail.sh", "proof/profile/download-check.sh");
    let checked = (scratch
        .session
        .run(&check.args([&scratch.path, path, help])))
    .await?;
    if checked
        .check("look for the file to download")?
        .text()
        .trim()
        == "old"
    {
        notes.push(format!("this run did not write {path}, which is older"));
    }
    let name = path.rsplit('/').next().unwrap_or(path);
    let dot = name.rfind('.').filter(|at| *at > 0).unwrap_or(name.len());
    let local = unused_path(folder, &name[..dot], &name[dot..]);
    scratch.fetch(path, &local).await?;
    Ok(local)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_numbered_and_a_proofs_name_is_left_to_it() {
        let folder = tempfile::tempdir().unwrap();
        let save = || save_record(folder.path(), "mnist", &Record::default()).unwrap();
        assert!(save().ends_with("mnist.profile.json"));
        assert!(save().ends_with("mnist-2.profile.json"));
        assert!(unused_path(folder.path(), "mnist", ".nsys-rep").ends_with("mnist-2.nsys-rep"));
    }
}
