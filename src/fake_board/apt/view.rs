//! Answers the scripts under `templates/shell/apt/`, from the sources that the planner gives them.

use std::collections::BTreeMap;

use super::solver::{candidate, solve};
use super::{Apt, Deb, FakeBoard, Installed};
use crate::artifact::fetch::apt::fields;
use crate::jetpack::catalog::{Protection, catalog};

const OFFLINE: &str = "Err:1 https://repo.download.nvidia.com/jetson/common InRelease
  Temporary failure resolving 'repo.download.nvidia.com'
";

/// The packages that the fake apt can see through the source files in a script's arguments.
pub struct View<'a> {
    board: &'a FakeBoard,
    pub index: Vec<Deb>,
    /// What `apt-get update` printed, and the separator after it.
    refresh: String,
    /// The script's arguments after those that set up the view.
    pub arguments: &'a [&'a str],
}

impl<'a> View<'a> {
    pub fn of(board: &'a FakeBoard, arguments: &'a [&'a str]) -> Self {
        let end = arguments.iter().position(|it| *it == "--").unwrap();
        let pairs = arguments[1..end].chunks(2);
        let files: BTreeMap<_, _> = pairs.map(|pair| (pair[0], pair[1])).collect();
        let suite = (board.facts.l4t.as_ref()).and_then(|l4t| catalog().suite(l4t));
        let source = suite.map_or("/x86_64".to_owned(), |suite| format!("/common {suite} "));
        let mut lines = files.values().flat_map(|text| text.lines());
        let has_nvidia = lines.any(|line| line.starts_with("deb ") && line.contains(&source));
        let offered = (board.apt.index.iter()).filter(|deb| has_nvidia || !deb.is_nvidias);
        let is_listed = |url| {
            files
                .values()
                .any(|text| text.contains(&format!(" {url} ")))
        };
        let offered = offered.filter(|deb| deb.repository.is_none_or(is_listed));
        let (index, refresh) = match files.get("Packages") {
            Some(lock) => (locked(&board.apt, lock), ""),
            None if board.apt.is_offline => (Vec::new(), OFFLINE),
            None => (offered.cloned().collect(), ""),
        };
        Self {
            board,
            index,
            refresh: format!("{refresh}\u{1d}"),
            arguments: &arguments[end + 1..],
        }
    }

    pub fn reply(&self, script: &str) -> String {
        let (refresh, index) = (&self.refresh, self.index.iter());
        let is_named = |deb: &&Deb| self.arguments.contains(&deb.name.as_str());
        let name = |deb: &Deb| format!("{}\n", deb.name);
        match script {
            "apt/offered.sh" => {
                let is_there = |deb: &&Deb| match self.arguments[0].contains("/jetson/") {
                    true => deb.is_nvidias,
                    false => deb.repository == Some(self.arguments[0]),
                };
                refresh.clone() + &String::from_iter(index.filter(is_there).map(name))
            }
            "apt/known.sh" => {
                let installed = self.board.apt.installed.values().map(|it| &it.deb);
                index.chain(installed).filter(is_named).map(name).collect()
            }
            "apt/versions.sh" => {
                let row = |deb: &Deb| format!("{} | {} | Packages\n", deb.name, deb.version);
                refresh.clone() + &String::from_iter(index.filter(is_named).map(row))
            }
            "apt/describe.sh" => {
                let debs = (self.arguments.iter()).map(|it| candidate(&self.index, it).unwrap());
                let uris = String::from_iter(debs.clone().map(Deb::uri));
                uris + "\u{1d}" + &String::from_iter(debs.map(Deb::paragraph))
            }
            "apt/given.sh" => {
                let given = String::from_iter(self.given().values().map(|it| name(&it.deb)));
                let row = |it: &Installed| format!("{} {}\n", it.deb.name, it.deb.depends_field());
                let rows = String::from_iter(self.board.apt.installed.values().map(row));
                format!("{refresh}{given}\u{1d}{rows}")
            }
            "apt/solve.sh" => refresh.clone() + &self.simulate(),
            _ => panic!("the fake board cannot answer {script}"),
        }
    }

    /// Returns the installed packages that a lock file assumes rather than pins: the system
    /// packages, and those that no repository offers.
    fn given(&self) -> BTreeMap<String, Installed> {
        let l4t = self.board.facts.l4t.as_ref();
        let mut given = self.board.apt.installed.clone();
        given.retain(|name, _| {
            catalog().protection(name, l4t) == Some(Protection::System)
                || candidate(&self.index, name).is_err()
        });
        given
    }

    fn simulate(&self) -> String {
        let installed = match self.arguments.iter().any(|it| it.ends_with("/given")) {
            true => self.given(),
            false => self.board.apt.installed.clone(),
        };
        let solution = match solve(&self.index, &installed, self.arguments) {
            Ok(solution) => solution,
            Err(error) => return error,
        };
        let mut lines = Vec::from_iter(solution.removes.iter().map(|it| format!("Remv {it}\n")));
        for Deb { name, version, .. } in &solution.installs {
            let old = (installed.get(name)).map(|it| format!("[{}] ", it.deb.version));
            let old = old.unwrap_or_default();
            lines.push(format!(
                "Inst {name} {old}({version} stable)\nConf {name}\n"
            ));
        }
        let unfinished = installed.values().filter(|it| it.status != "installed");
        lines.extend(unfinished.map(|it| format!("Conf {}\n", it.deb.name)));
        lines.push("\u{1d}".to_owned());
        lines.extend(solution.installs.iter().map(Deb::uri));
        lines.concat()
    }
}

/// Returns the packages of a lock, which must have been made from this board's index.
fn locked(apt: &Apt, paragraphs: &str) -> Vec<Deb> {
    let deb = |paragraph| {
        let fields = fields(paragraph);
        let package = format!("{}={}", fields["package"], fields["version"]);
        candidate(&apt.index, &package).unwrap().clone()
    };
    paragraphs.split_terminator("\n\n").map(deb).collect()
}

impl Apt {
    /// Returns the output of `dpkg-deb --contents` for the .deb file at this path.
    pub fn contents(&self, archive: &str) -> String {
        let is_it = |deb: &&Deb| archive.ends_with(&format!("/{}", deb.file_name()));
        let files = &self.index.iter().find(is_it).unwrap().files;
        let row = |path| format!("-rw-r--r-- root/root 4 2024-01-01 00:00 .{path}\n");
        files.iter().map(row).collect()
    }
}
