//! The fake board's files, folders and links.

use std::collections::BTreeMap;

use crate::base::digest::sha256_hex;

#[derive(Clone, PartialEq)]
pub enum Content {
    File(Vec<u8>),
    Directory,
    Link(String),
}

#[derive(Clone)]
pub struct Node {
    pub content: Content,
    pub mode: u32,
    pub uid: u32,
    pub gid: u32,
}

impl Node {
    pub fn mode(&mut self, mode: u32) -> &mut Self {
        self.mode = mode;
        self
    }

    /// Sets the node's owner and group, both to the id `id`.
    pub fn owner(&mut self, id: u32) -> &mut Self {
        (self.uid, self.gid) = (id, id);
        self
    }
}

/// The fake file system, with each node keyed by its real path. The root's path is the empty
/// string.
#[derive(Clone, Default)]
pub struct Files(BTreeMap<String, Node>);

fn parent(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(parent, _)| parent)
}

fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

impl Files {
    /// Creates or replaces a file. An existing one keeps its mode and owner.
    pub fn write(&mut self, path: &str, content: impl Into<Vec<u8>>) -> &mut Node {
        self.put(&self.real_path(path), Content::File(content.into()), 0o644)
    }

    pub fn mkdir(&mut self, path: &str) -> &mut Node {
        self.put(&self.real_path(path), Content::Directory, 0o755)
    }

    /// Puts a link in the place of `path`, and moves what was there to `target`.
    pub fn move_behind_link(&mut self, path: &str, target: &str) -> &mut Node {
        self.mkdir(parent(target).unwrap());
        for (old, node) in self.remove(path) {
            self.0.insert(old.replacen(path, target, 1), node);
        }
        self.put(path, Content::Link(target.to_owned()), 0o777)
    }

    /// Puts a link in the place of whatever is at a real path.
    pub fn link(&mut self, path: &str, target: &str) {
        self.put(path, Content::Link(target.to_owned()), 0o777);
    }

    /// Returns the node at a path, without following a link at its end.
    pub(super) fn entry(&self, path: &str) -> Option<&Node> {
        let (folder, name) = path.rsplit_once('/')?;
        self.0.get(&format!("{}/{name}", self.real_path(folder)))
    }

    fn put(&mut self, path: &str, content: Content, mode: u32) -> &mut Node {
        if let Some(parent) = parent(path).filter(|parent| !self.0.contains_key(*parent)) {
            self.put(parent, Content::Directory, 0o755);
        }
        let node = self.0.entry(path.to_owned()).or_insert(Node {
            content: Content::Directory,
            mode,
            uid: 0,
            gid: 0,
        });
        node.content = content;
        node
    }

    /// Removes a path with all below it, and returns what was removed.
    pub fn remove(&mut self, path: &str) -> BTreeMap<String, Node> {
        let is_within = |other: &str| ancestors(other).any(|above| above == path);
        let all = std::mem::take(&mut self.0).into_iter();
        let removed;
        (removed, self.0) = all.partition(|(other, _)| is_within(other));
        removed
    }

    /// Returns the node at a path, with links followed.
    pub fn get(&self, path: &str) -> Option<&Node> {
        self.0.get(&self.real_path(path))
    }

    #[track_caller]
    pub fn edit(&mut self, path: &str) -> &mut Node {
        let real = self.real_path(path);
        self.0.get_mut(&real).expect("the path exists")
    }

    pub fn read(&self, path: &str) -> Option<&[u8]> {
        match &self.get(path)?.content {
            Content::File(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// Returns a file's text, which is empty if there is no such file.
    pub fn text(&self, path: &str) -> String {
        String::from_utf8_lossy(self.read(path).unwrap_or_default()).into_owned()
    }

    pub fn matching(&self, glob: &str) -> Vec<&str> {
        let pattern = glob::Pattern::new(glob).unwrap();
        let paths = self.0.keys().map(String::as_str);
        let is_as_deep = |path: &&str| path.split('/').count() == glob.split('/').count();
        let matches = paths.filter(is_as_deep).filter(|it| pattern.matches(it));
        matches.collect()
    }

    pub(super) fn real_path(&self, path: &str) -> String {
        self.follow(path).0
    }

    /// Returns where a path leads, and the owners of the links on the way. Links are absolute.
    fn follow(&self, path: &str) -> (String, Vec<u32>) {
        let (mut real, mut owners) = (String::new(), Vec::new());
        for part in path.split('/').filter(|part| !part.is_empty()) {
            real = format!("{real}/{part}");
            if let Some(node) = self.0.get(&real)
                && let Content::Link(target) = &node.content
            {
                let further;
                (real, further) = self.follow(target);
                owners.extend(further.into_iter().chain([node.uid]));
            }
        }
        (real, owners)
    }

    /// Returns the output of `resource/locate.sh` for a path, or `None` where the script would
    /// refuse to follow a user's link.
    pub(super) fn locate(&self, path: &str, limit: usize) -> Option<Vec<u8>> {
        let (real, owners) = self.follow(path);
        let existing = || ancestors(&real).filter_map(|path| Some((path, self.0.get(path)?)));
        let is_theirs = |owner: &u32| existing().any(|(_, node)| node.uid == *owner);
        let (folder, _) = existing().find(|(_, node)| node.content == Content::Directory)?;
        let rest = real[folder.len()..].trim_start_matches('/');
        let modes = ancestors(folder).map(|above| format!("{:o} ", self.0[above].mode));
        let modes = String::from_iter(modes);
        let folder = if folder.is_empty() { "/" } else { folder };
        let head = format!("{folder}\0{rest}\0{modes}\0");
        let reply = [head.into_bytes(), self.content(&real, limit)].concat();
        owners.iter().all(is_theirs).then_some(reply)
    }

    /// Returns a file's content as `lib/content.sh` prints it.
    pub(super) fn content(&self, path: &str, limit: usize) -> Vec<u8> {
        match self.read(path) {
            None => Vec::new(),
            Some(bytes) if bytes.len() > limit => b"L".to_vec(),
            Some(bytes) => [b"B", bytes].concat(),
        }
    }

    /// Returns the output of `resource/login-places.sh`, which lists where the login-related paths
    /// lead, for a login user whose shell is bash.
    pub(super) fn login_places(&self, user: &str, home: &str, prefixes: &[&str]) -> String {
        let mut places = vec![("/bin/sh".to_owned(), self.real_path("/bin/bash"))];
        for prefix in prefixes {
            let (tilde, bases) = match prefix.starts_with('~') {
                true => ("~", vec![self.real_path(home), self.real_path("/root")]),
                false => ("", vec![String::new()]),
            };
            let (folder, start) = prefix[tilde.len()..].rsplit_once('/').unwrap();
            for base in bases {
                let real = self.real_path(&format!("{base}{folder}"));
                for (path, node) in self.0.range(format!("{real}/{start}")..) {
                    let Some(rest) = path.strip_prefix(&format!("{real}/{start}")) else {
                        break;
                    };
                    if matches!(node.content, Content::Link(_)) {
                        places.push((format!("{prefix}{rest}"), self.real_path(path)));
                    }
                }
                places.push((format!("{tilde}{folder}"), real));
            }
        }
        let (names, real): (Vec<_>, Vec<_>) = places.into_iter().unzip();
        format!("{user}\0{}\0\0{}\0", names.join("\0"), real.join("\0"))
    }

    /// Returns a path's state as `undo/path.sh` gives it to the journal.
    pub(super) fn state(&self, path: &str) -> String {
        let Some(node) = self.0.get(path) else {
            return "absent".to_owned();
        };
        let attributes = format!("{:o} {}:{}", node.mode, node.uid, node.gid);
        match &node.content {
            Content::File(bytes) => format!("file {} {attributes}", sha256_hex(bytes)),
            Content::Directory => format!("directory {attributes}"),
            Content::Link(target) => format!("link {target}"),
        }
    }
}
