//! Captures the apt sources that a flash does not have, each with its key.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::{Context, ODD, Part, is_valid, secrets, tagged};
use crate::artifact::fetch::apt::Key;
use crate::base::version::Version;
use crate::jetpack::catalog::catalog;
use crate::plan::{Answers, Halt, Planned};
use crate::recipe::write::Entry;
use crate::resource::apt::source::{FILE_PREFIX, place, release_folder};
use crate::resource::apt::sources::entries;
use crate::resource::apt::view::{Files, source_files};
use crate::resource::linux::content::Content;
use crate::resource::nvidia::board_source::{self, NvidiaSource};
use crate::transport::shell;

const PRIVATE: &str = "apt sources with a login or a token";
const UNUSABLE: &str = "apt sources that are local, unsigned or without a readable key";
const DEAD: &str = "apt sources that apt has not been able to read";
/// The files in which Ubuntu lists its own archive.
const UBUNTU_FILES: [&str; 2] = [
    "/etc/apt/sources.list",
    "/etc/apt/sources.list.d/ubuntu.sources",
];

pub struct Sources {
    pub part: Part,
    pub reach: Reach,
}

/// The sources that a fresh board has once it is given the recipe, and those that it lacks. Each is
/// the start of the names of its indexes.
#[derive(Default)]
pub struct Reach {
    pub kept: Vec<String>,
    pub left_out: Vec<String>,
}

impl Reach {
    /// Whether the packages of the index with this file name can be had.
    pub fn includes(&self, index: &str) -> bool {
        !self.left_out.iter().any(|it| index.starts_with(it))
    }

    pub fn is_covered_by(&self, indexes: &[&str]) -> bool {
        let has_index = |start: &String| indexes.iter().any(|it| it.starts_with(start));
        !indexes.is_empty() && self.kept.iter().all(has_index)
    }
}

/// One suite of one repository.
#[derive(Debug)]
pub(super) struct Suite {
    pub name: String,
    url: String,
    suite: String,
    components: BTreeSet<String>,
    /// The values of its `signed-by`.
    keys: Vec<String>,
    is_trusted: bool,
    pub is_stock: bool,
    /// Whether an `apt_source` step wrote it. jsetup keeps its indexes apart from those of the board.
    is_jsetups: bool,
}

/// The key that signs a suite.
enum Signer {
    Key(Key),
    /// It is one of the keys of a flash.
    Stock,
    /// A recipe cannot have the suite, for this kind of reason.
    LeftOut(&'static str),
}

impl Suite {
    /// Returns the start of the names under which apt keeps this suite's files.
    pub fn index_name(&self) -> String {
        let url = match self.url.strip_prefix("file:") {
            Some(path) => format!("/{}", path.trim_start_matches('/')),
            None => self.url.replace("$(ARCH)", "arm64"),
        };
        let folder = match self.suite.as_str() {
            "./" => format!("{}/.", place(&url)),
            suite => release_folder(&url, suite),
        };
        let each = folder.chars().map(|c| match c {
            '/' => "_".to_owned(),
            c if r#"\|{}[]<>"^~_=!@#$%&*"#.contains(c) => format!("%{:02x}", u32::from(c)),
            c => c.to_string(),
        });
        each.collect::<String>() + "_"
    }

    fn host(&self) -> String {
        let url = reqwest::Url::parse(&self.url).ok();
        // What follows a password's bare slash would be taken for the path, and its start for the host.
        let is_clear = !self.url.contains('@')
            || url
                .as_ref()
                .is_some_and(|it| !it.username().is_empty() && !it.path().contains('@'));
        let host = url
            .as_ref()
            .and_then(|it| it.host_str())
            .filter(|_| is_clear);
        host.unwrap_or("one without a host").to_owned()
    }

    /// Returns the kind of reason for which a recipe cannot have this source, if there is one.
    /// `logins` has the places for which apt knows a login, and `releases` the files that it has fetched.
    pub fn obstacle(&self, logins: &[&str], releases: &[&str]) -> Option<&'static str> {
        let has_login = (logins.iter()).any(|it| {
            let (login, own) = (place(it), place(&self.url));
            own.starts_with(login) || login.starts_with(own)
        });
        let mut words = [&self.url, &self.suite].into_iter().chain(&self.components);
        if has_login || words.any(|it| secrets::is_private(it)) {
            return Some(PRIVATE);
        }
        if self.is_trusted || !self.url.starts_with("http") {
            return Some(UNUSABLE);
        }
        // A source that has never answered would stop every apply. Without any index, nothing tells.
        let index = self.index_name();
        let is_read = releases.iter().any(|it| it.starts_with(&index));
        (!(is_read || self.is_jsetups || releases.is_empty())).then_some(DEAD)
    }

    /// Finds the suite's key in its own files, or else among the `keyrings` that apt trusts.
    fn key(&self, keyrings: &[&str], answers: &Answers) -> Planned<Signer> {
        if let Some(inline) = self.keys.iter().find(|it| it.contains("-----BEGIN")) {
            return Ok(
                Key::parse(inline.as_bytes(), "").map_or(Signer::LeftOut(UNUSABLE), Signer::Key)
            );
        }
        let own = self.keys.iter().filter(|it| it.starts_with('/'));
        let own = Vec::from_iter(own.map(String::as_str));
        let added = keyrings
            .iter()
            .filter(|it| !catalog().flash().keyrings.has(it));
        let paths = match own.is_empty() {
            true => added.copied().collect(),
            false => own.clone(),
        };
        let release = format!("/var/lib/apt/lists/{}InRelease", self.index_name());
        let files = Halt::together(paths.iter().map(|path| Content::read(path, answers)));
        let (files, release) = Halt::both(files, Content::read(&release, answers))?;
        Ok(match Key::any_of(&files, "") {
            Ok(key) if !own.is_empty() => Signer::Key(key),
            // apt-key puts the keys of all repositories in one file.
            Ok(key) => Signer::Key(key.signer_of(&release).unwrap_or(key)),
            Err(_) if paths.is_empty() => Signer::Stock,
            Err(_) => Signer::LeftOut(UNUSABLE),
        })
    }

    /// Adds the step and the file of its key, and returns whether a recipe can hold them.
    fn add_to(&self, part: &mut Part, key: Option<Key>) -> bool {
        let mut keys = json!({"name": self.name, "url": self.url, "suite": self.suite});
        if !self.components.is_empty() {
            keys["components"] = json!(self.components);
        }
        // The key's file is not written yet, so the step is checked without it.
        let step = Entry::new("apt_source", keys.clone());
        let armored = key.as_ref().map(Key::armored).transpose();
        let (true, Ok(armored)) = (is_valid(Entry::steps(vec![vec![step]])), armored) else {
            return false;
        };
        let fingerprint = key.and_then(|key| key.fingerprints().next());
        if let Some((text, fingerprint)) = armored.zip(fingerprint) {
            // With its id in the name, a key is never mistaken for that of another recipe.
            let file = format!(
                "{}-{}.asc",
                self.name,
                &fingerprint[fingerprint.len() - 8..]
            );
            keys["key"] = json!(file);
            part.files.push((file, text));
        }
        part.steps.push(Entry::new("apt_source", keys));
        true
    }
}

/// Returns each suite of the source files once, in the order of their names.
pub(super) fn suites(files: &Files) -> Vec<Suite> {
    let nvidia = NvidiaSource::of(&Version::new(&[0]), None, Vec::new());
    // A lab's own mirror of Ubuntu is known only by its place, at the top of Ubuntu's file.
    let ubuntus_file = UBUNTU_FILES.iter().rfind(|it| files.contains_key(**it));
    let mut found = BTreeMap::<String, Suite>::new();
    for (path, text) in files {
        let entries = entries(path, text).into_iter().filter(|it| it.has_binaries);
        let mut first = None;
        for entry in entries {
            let words = |ranges: &[std::ops::Range<usize>]| {
                Vec::from_iter(ranges.iter().map(|it| text[it.clone()].to_owned()))
            };
            for url in words(&entry.urls) {
                let url = url.trim_end_matches('/');
                let is_first = place(url) == *first.get_or_insert_with(|| place(url).to_owned());
                let is_stock = is_ubuntus(url)
                    || is_first && Some(&path.as_str()) == ubuntus_file
                    || path == board_source::LIST
                    || nvidia.repository(url).is_some();
                for suite in words(&entry.suites) {
                    let new = Suite {
                        name: name_of(path, url),
                        url: url.to_owned(),
                        components: BTreeSet::new(),
                        keys: entry.keys(text),
                        is_trusted: entry.is_trusted,
                        is_stock,
                        is_jsetups: path.contains(FILE_PREFIX),
                        suite,
                    };
                    let known = found.entry(release_folder(url, &new.suite)).or_insert(new);
                    known.components.extend(words(&entry.components));
                }
            }
        }
    }
    let (mut suites, mut taken) = (Vec::from_iter(found.into_values()), BTreeSet::new());
    for suite in suites.iter_mut().filter(|it| !it.is_stock) {
        let stem = suite.name.clone();
        for number in 2.. {
            if taken.insert(suite.name.clone()) {
                break;
            }
            suite.name = format!("{stem}-{number}");
        }
    }
    suites.sort_by(|one, other| one.name.cmp(&other.name));
    suites
}

/// Whether this is Ubuntu's archive, or a country's mirror of it. Its other hosts, such as `esm`
/// and `ddebs`, are sources that somebody added.
fn is_ubuntus(url: &str) -> bool {
    let host = place(url).split('/').next().unwrap_or_default();
    let service = host
        .strip_suffix(".ubuntu.com")
        .and_then(|it| it.rsplit('.').next());
    matches!(
        service,
        Some("archive" | "old-releases" | "ports" | "security")
    ) || url.ends_with("/ubuntu-ports")
}

/// Returns a name for a source: that of its file, or else that of its host.
fn name_of(path: &str, url: &str) -> String {
    let file = path.rsplit('/').next().unwrap_or_default();
    let stem = file.rsplit_once('.').map_or(file, |it| it.0);
    let stem = stem.strip_prefix(FILE_PREFIX).unwrap_or(stem);
    // add-apt-repository names a file after the whole address of one of its sources.
    let is_telling = !UBUNTU_FILES.contains(&path)
        && !stem.starts_with("archive_uri-")
        && secrets::masked(stem) == stem;
    let host = place(url).split(['/', ':']).next().unwrap_or_default();
    let name = if is_telling { stem } else { host };
    name.replace(
        |c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c),
        "-",
    )
}

pub fn capture(context: &Context) -> Planned<Sources> {
    let answers = context.answers;
    let trust = answers.output(&shell!("capture/apt-trust.sh"), "list apt's keys");
    let (files, trust) = Halt::both(source_files(answers), trust)?;
    let (suites, trust) = (suites(&files), trust.text());
    let [keyrings, logins, releases] =
        ["keyring", "login", "release"].map(|it| Vec::from_iter(tagged(&trust, it)));
    let signers = Halt::together(suites.iter().map(|suite| {
        if suite.is_stock {
            return Ok(Signer::Stock);
        }
        match suite.obstacle(&logins, &releases) {
            Some(kind) => Ok(Signer::LeftOut(kind)),
            None => suite.key(&keyrings, answers),
        }
    }))?;

    let (mut part, mut reach) = (Part::default(), Reach::default());
    for (suite, signer) in suites.iter().zip(signers) {
        let obstacle = match signer {
            _ if suite.is_stock => None,
            Signer::Key(key) => (!suite.add_to(&mut part, Some(key))).then_some(ODD),
            Signer::Stock => (!suite.add_to(&mut part, None)).then_some(ODD),
            Signer::LeftOut(kind) => Some(kind),
        };
        match obstacle {
            None => reach.kept.push(suite.index_name()),
            Some(kind) => {
                let is_local = !suite.url.contains("://") || suite.url.starts_with("file:");
                part.miss(
                    kind,
                    if is_local {
                        suite.name.clone()
                    } else {
                        suite.host()
                    },
                );
                reach.left_out.push(suite.index_name());
            }
        }
    }
    Ok(Sources { part, reach })
}
