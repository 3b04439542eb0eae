//! An apt repository of the user's, with its key.

mod others;
mod step;

use others::{Edit, edited};
pub use others::{place, release_folder};
pub use step::AptSource;

use super::sources::{self, SourceEntry};
use super::view::{Files, SourceEdits, armored_key, source_files};
use crate::artifact::fetch::apt::Key;
use crate::artifact::fetch::{Download, mirror_for, redacted};
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::plan::controller_tasks::ReadFile;
use crate::plan::{Answers, Planned};

/// The start of the names of the files that an `apt_source` step writes.
pub const FILE_PREFIX: &str = "jsetup-source-";

#[derive(Clone)]
pub enum SourceKey {
    Armored(String),
    Url(Download),
}

/// A repository as the recipe gives it. One that is to be absent may lack a URL and a suite.
#[derive(Clone)]
pub struct Source {
    pub name: String,
    pub url: String,
    /// The suite, or the folder of a flat repository, which ends in a slash.
    pub suite: String,
    pub components: Vec<String>,
    pub key: Option<SourceKey>,
    pub is_present: bool,
}

impl Source {
    fn id(&self) -> String {
        format!("apt-source:{}", self.name)
    }

    fn list_path(&self) -> String {
        format!("/etc/apt/sources.list.d/{FILE_PREFIX}{}.list", self.name)
    }

    /// Returns the key's path. apt reads an armored key only from a file that ends in `.asc`.
    fn key_path(&self) -> String {
        format!("/etc/apt/keyrings/{FILE_PREFIX}{}.asc", self.name)
    }

    /// Whether two steps would undo each other's work.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let is_same_suite = match self.suite.is_empty() || other.suite.is_empty() {
            true => place(&self.url) == place(&other.url),
            false => self.folder() == other.folder(),
        };
        self.name == other.name || (is_same_suite && (self.is_present || other.is_present))
    }

    fn folder(&self) -> String {
        release_folder(&self.url, &self.suite)
    }

    /// Returns the URL and the key that the target gets. Both are a mirror's, if one applies.
    fn as_listed(&self, answers: &Answers) -> Planned<(String, Option<SourceKey>)> {
        let Some((url, mirror)) = mirror_for(&self.url, &answers.supply.mirrors)
            // Every user can read the list, so a mirror with a login stays out of it.
            .filter(|(url, _)| redacted(url) == *url)
        else {
            return Ok((self.url.clone(), self.key.clone()));
        };
        let key = (mirror.key.as_ref()).map(|file| armored_key(file, answers));
        let key = key.transpose()?.map(SourceKey::Armored);
        Ok((url, key.or(self.key.clone())))
    }

    /// Returns the files that add the repository: its list, its key, and the other lists that
    /// would conflict with it.
    fn added(&self, sources: &Files, answers: &Answers) -> Planned<Files> {
        let (url, key) = self.as_listed(answers)?;
        let (key_path, mirrors) = (self.key_path(), &answers.supply.mirrors);
        let signed_by = key.as_ref().map(|_| key_path.as_str());
        let listed = release_folder(&url, &self.suite);
        let mirror = mirror_for(&self.url, mirrors);
        let has_mirror_key = mirror.is_some_and(|(_, mirror)| mirror.key.is_some());
        let mut files = self.edit_others(sources, |_, text, entry| {
            let folders = folders(entry, text);
            let is_ours = |it: &String| *it == listed || *it == self.folder();
            let mut components = entry.components.iter().map(|it| &text[it.clone()]);
            Ok(match folders.iter().filter(|it| is_ours(it)).count() {
                0 => Edit::Keep,
                ours if ours == folders.len()
                    && !entry.has_sources
                    && components.all(|it| self.components.iter().any(|own| own == it)) =>
                {
                    Edit::Disable
                }
                // The mirror's key is no good for the server that it stands in for.
                _ if has_mirror_key && !folders.contains(&listed) => Edit::Keep,
                _ => Edit::SignBy(signed_by),
            })
        })?;
        let options = signed_by.map_or(String::new(), |path| format!("[signed-by={path}] "));
        let words = [&[url, self.suite.clone()][..], &self.components].concat();
        let list = format!("# Added by jsetup.\ndeb {options}{}\n", words.join(" "));
        files.insert(self.list_path(), list);
        let key = key.map(|key| key.armored(answers)).transpose()?;
        files.insert(key_path, key.unwrap_or_default());
        Ok(files)
    }

    /// Returns the files that take the repository away. Entries that were written by hand are
    /// disabled if their file has the step's name, or if they have its URL.
    fn removed(&self, sources: &Files, answers: &Answers) -> Planned<Files> {
        let mirrored = mirror_for(&self.url, &answers.supply.mirrors).map(|(url, _)| url);
        let urls = Vec::from_iter(mirrored.iter().chain([&self.url]));
        let mut files = self.edit_others(sources, |path, text, entry| {
            let stem = path.rsplit('/').next().and_then(|it| it.rsplit_once('.'));
            if self.url.is_empty() {
                let is_named = stem.is_some_and(|(stem, _)| stem == self.name);
                return Ok(if is_named { Edit::Disable } else { Edit::Keep });
            }
            let is_ours = |folder: &&String| {
                urls.iter().any(|url| match self.suite.as_str() {
                    "" => folder.split("/dists/").next() == Some(place(url)),
                    suite => **folder == release_folder(url, suite),
                })
            };
            let folders = folders(entry, text);
            match folders.iter().filter(is_ours).count() {
                0 => Ok(Edit::Keep),
                ours if ours == folders.len() => Ok(Edit::Disable),
                _ => {
                    let message = format!("{path} lists {} in one entry with others", self.url);
                    Err(Error::new(Cause::AptSourceBroken, message)
                        .help("take it out of that entry by hand"))
                }
            }
        })?;
        let mut remaining = sources.clone();
        files.insert(self.list_path(), String::new());
        remaining.extend(files.clone());
        let is_in_use = remaining.iter().any(|(path, text)| {
            (sources::entries(path, text).iter()).any(|it| it.keys(text).contains(&self.key_path()))
        });
        files.extend((!is_in_use).then(|| (self.key_path(), String::new())));
        Ok(files)
    }

    /// Returns the other source files that `decide` changes. It gets each entry with the path and
    /// the text of its file.
    fn edit_others<'a>(
        &self,
        sources: &Files,
        decide: impl Fn(&str, &str, &SourceEntry) -> Result<Edit<'a>>,
    ) -> Result<Files> {
        let mut files = Files::new();
        for (path, text) in sources.iter().filter(|it| *it.0 != self.list_path()) {
            let new = edited((path, text), &self.id(), |it| decide(path, text, it))?;
            files.extend((new != *text).then(|| (path.clone(), new)));
        }
        Ok(files)
    }
}

/// Whether any of the target's source files lists this suite with these components.
pub fn is_listed(
    url: &str,
    suite: &str,
    components: &[String],
    answers: &Answers,
) -> Planned<bool> {
    let (folder, mut listed) = (release_folder(url, suite), None::<Vec<String>>);
    for (path, text) in source_files(answers)? {
        for entry in sources::entries(&path, &text) {
            if entry.has_binaries && folders(&entry, &text).contains(&folder) {
                let own = entry.components.into_iter().map(|it| text[it].to_owned());
                listed.get_or_insert_default().extend(own);
            }
        }
    }
    Ok(listed.is_some_and(|listed| components.iter().all(|it| listed.contains(it))))
}

/// Returns the folder of each suite that an entry lists.
fn folders(entry: &SourceEntry, text: &str) -> Vec<String> {
    let urls = entry.urls.iter().map(|url| &text[url.clone()]);
    urls.flat_map(|url| (entry.suites.iter()).map(move |it| release_folder(url, &text[it.clone()])))
        .collect()
}

impl SourceKey {
    fn download(download: &Download, answers: &Answers) -> Result<Download> {
        (answers.supply).pinned(&download.clone().mirrored(&answers.supply.mirrors))
    }

    fn armored(self, answers: &Answers) -> Planned<String> {
        match self {
            Self::Armored(text) => Ok(text),
            Self::Url(download) => {
                let fetched = answers.controller_task(&Self::download(&download, answers)?)?;
                let bytes = answers.controller_task(&ReadFile(fetched.path.clone()))?;
                Ok(Key::parse(bytes, &redacted(&download.url))?.armored()?)
            }
        }
    }
}

impl SourceEdits for Source {
    fn files(&self, sources: &Files, answers: &Answers) -> Planned<Files> {
        match self.is_present {
            true => self.added(sources, answers),
            false => self.removed(sources, answers),
        }
    }
}
