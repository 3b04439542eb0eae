//! The board's cache of engines and uploaded models. An entry is a folder, named by a hash of all
//! that went into it.

use crate::base::error::Result;
use crate::profile::scratch::Scratch;
use crate::profile::workload::work_dir::WorkDir;
use crate::transport::shell;

/// The cache's place in the login user's home, where runs as root find it too.
const FOLDER: &str = ".cache/jsetup/engines";
/// The cache also never takes more than a quarter of the disk's room.
const MOST_KILOBYTES: u64 = 4 << 20;
const MOST_ENTRIES: u32 = 32;

/// An entry of the cache, which may not be filled yet.
pub struct Entry {
    key: String,
    cache: String,
    /// Whether the entry is there, and its files have their checksums.
    pub is_kept: bool,
}

impl Entry {
    /// Looks for the entry that `description` and the contents of `files` on the board stand for.
    pub async fn find(
        scratch: &mut Scratch<'_>,
        work_dir: &WorkDir,
        description: &str,
        files: &[&str],
    ) -> Result<Self> {
        // No other run removes entries while this one holds the lock.
        scratch.take_lock().await?;
        let cache = format!("{}/{FOLDER}", work_dir.home.trim_end_matches('/'));
        let find = shell!("proof/profile/cache-find.sh")
            .args([&cache, description, &work_dir.folder])
            .args(files);
        let found = scratch.session.run(&find.slow()).await?;
        let found = found.check("look in the cache of engines")?.text();
        let mut lines = found.lines();
        Ok(Self {
            key: lines.next().unwrap_or_default().to_owned(),
            is_kept: lines.next() == Some("kept"),
            cache,
        })
    }

    pub fn folder(&self) -> String {
        format!("{}/{}", self.cache, self.key)
    }

    /// Moves a folder into this entry, and returns whether that worked. If it did not, as when the
    /// folder is too large for the cache, the folder stays where it is.
    pub async fn keep(
        &self,
        scratch: &mut Scratch<'_>,
        work_dir: &WorkDir,
        folder: &str,
    ) -> Result<bool> {
        scratch.take_lock().await?;
        let keep = shell!("proof/profile/cache-keep.sh")
            .args([&self.cache, &self.key, folder, &work_dir.user])
            .arg(MOST_KILOBYTES)
            .arg(MOST_ENTRIES);
        Ok(scratch.session.run(&keep.slow()).await?.status == 0)
    }
}
