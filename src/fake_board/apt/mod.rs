//! The fake board's packages: what dpkg has, and what the repositories offer.

mod removal;
mod solver;
mod view;

use std::collections::BTreeMap;

pub(super) use view::View;

use super::FakeBoard;
use crate::base::digest::sha256_hex;

const SIZE: u64 = 1_000_000;

/// One version of a package.
#[derive(Clone, Default)]
pub struct Deb {
    pub name: String,
    pub version: String,
    /// The packages that this one depends on, each as `NAME` or `NAME=VERSION`.
    pub depends: Vec<String>,
    pub conflicts: Vec<String>,
    pub files: Vec<String>,
    /// The libraries that the package's programs are linked to, whether or not it depends on their
    /// packages.
    pub links_to: Vec<String>,
    /// Whether the package comes from NVIDIA's repository rather than Ubuntu's.
    pub is_nvidias: bool,
    /// The URL of a third party's repository, if the package comes from one.
    pub repository: Option<&'static str>,
    pub is_essential: bool,
}

impl Deb {
    pub fn ubuntu(name: &str, version: &str) -> Self {
        Self {
            name: name.to_owned(),
            version: version.to_owned(),
            ..Self::default()
        }
    }

    pub fn nvidia(name: &str, version: &str) -> Self {
        Self {
            is_nvidias: true,
            ..Self::ubuntu(name, version)
        }
    }

    pub fn depends(mut self, package: &str) -> Self {
        self.depends.push(package.to_owned());
        self
    }

    pub fn conflicts(mut self, package: &str) -> Self {
        self.conflicts.push(package.to_owned());
        self
    }

    pub fn library(mut self, name: &str) -> Self {
        self.files.push(FakeBoard::library_path(name));
        self
    }

    fn file_name(&self) -> String {
        format!("{}_{}.deb", self.name, self.version)
    }

    fn sha256(&self) -> String {
        sha256_hex(self.file_name().as_bytes())
    }

    /// Returns the package's line in the output of `apt-get --print-uris`.
    fn uri(&self) -> String {
        let repository = match self.is_nvidias {
            true => "https://repo.download.nvidia.com/jetson/common",
            false => "http://ports.ubuntu.com/ubuntu-ports",
        };
        let (file, sha256) = (self.file_name(), self.sha256());
        format!("'{repository}/pool/{file}' {file} {SIZE} SHA256:{sha256}\n")
    }

    fn depends_field(&self) -> String {
        let relation = |text: &String| match text.split_once('=') {
            Some((name, version)) => format!("{name} (= {version})"),
            None => text.clone(),
        };
        Vec::from_iter(self.depends.iter().map(relation)).join(", ")
    }

    /// Returns the package's paragraph in an apt index.
    pub(super) fn paragraph(&self) -> String {
        let Self { name, version, .. } = self;
        let (file, sha256, depends) = (self.file_name(), self.sha256(), self.depends_field());
        format!(
            "Package: {name}\nVersion: {version}\nArchitecture: all\nDepends: {depends}\n\
             Filename: pool/{file}\nSize: {SIZE}\nInstalled-Size: 2000\nSHA256: {sha256}\n\n"
        )
    }
}

#[derive(Clone)]
pub struct Installed {
    pub deb: Deb,
    /// The package's dpkg status, such as `installed` or `half-configured`.
    pub status: &'static str,
    pub is_held: bool,
}

#[derive(Clone, Default)]
pub struct Apt {
    pub installed: BTreeMap<String, Installed>,
    pub index: Vec<Deb>,
    /// Whether every repository is unreachable.
    pub is_offline: bool,
    /// The packages that an interrupted jsetup run was installing.
    pub recorded: Vec<String>,
}

impl Apt {
    pub fn offer(&mut self, deb: Deb) {
        self.index.push(deb);
    }

    /// Takes every version of a package out of the index.
    pub fn withdraw(&mut self, name: &str) {
        self.index.retain(|deb| deb.name != name);
    }

    /// Returns the first version of a package in the index, for a test to edit.
    #[track_caller]
    pub fn offered(&mut self, name: &str) -> &mut Deb {
        let found = self.index.iter_mut().find(|deb| deb.name == name);
        found.expect("the package is on offer")
    }

    #[track_caller]
    pub fn package(&mut self, name: &str) -> &mut Installed {
        (self.installed.get_mut(name)).expect("the package is installed")
    }

    /// Returns the output of `dpkg-query` for all packages.
    pub(super) fn listing(&self) -> String {
        let row = |Installed { deb, status, .. }: &Installed| {
            format!("{status}\t{}\tarm64\t{}\t\n", deb.name, deb.version)
        };
        self.installed.values().map(row).collect()
    }

    /// Returns the output of `apt/unfinished.sh`: the unfinished packages, and any interrupted
    /// run's record.
    pub(super) fn survey(&self) -> String {
        let unfinished = self
            .installed
            .values()
            .filter(|it| it.status != "installed");
        let mut survey = String::from_iter(unfinished.map(|Installed { deb, status, .. }| {
            format!("package install ok {status} {} {}\n", deb.name, deb.version)
        }));
        if !self.recorded.is_empty() {
            let packages = self.recorded.join(" ");
            survey += &format!("record version 1\nrecord packages {packages}\n");
        }
        survey
    }

    /// Marks these space-separated packages as installed, and clears the interrupted run's record,
    /// as `apt/finish.sh` does.
    pub(super) fn finish(&mut self, names: &str) {
        for name in names.split(' ') {
            self.package(name).status = "installed";
        }
        self.recorded.clear();
    }

    /// Returns the state of some packages as `undo/apt.sh` gives it to the journal.
    pub(super) fn state(&self, names: &[&str]) -> String {
        let rows = (self.installed.iter()).filter(|(name, _)| names.contains(&name.as_str()));
        rows.map(|(name, it)| format!("{name} {} {}\n", it.status, it.deb.version))
            .collect()
    }
}

impl FakeBoard {
    /// Installs packages and what they depend on, as a person would with apt.
    pub fn install(&mut self, packages: &[&str]) {
        let arguments = [&["--"], packages].concat();
        self.install_from(self.apt.index.clone(), &arguments);
    }

    pub(super) fn install_from(&mut self, index: Vec<Deb>, arguments: &[&str]) {
        let solution = solver::solve(&index, &self.apt.installed, arguments).unwrap();
        for name in solution.removes {
            self.uninstall(&name);
        }
        for deb in solution.installs {
            self.uninstall(&deb.name);
            for path in &deb.files {
                self.files.write(path, "\x7fELF");
            }
            let installed = Installed {
                deb: deb.clone(),
                status: "installed",
                is_held: false,
            };
            self.apt.installed.insert(deb.name, installed);
        }
        self.ldconfig();
    }

    pub fn uninstall(&mut self, name: &str) {
        let removed = self.apt.installed.remove(name);
        for path in removed.iter().flat_map(|it| &it.deb.files) {
            self.files.remove(path);
        }
    }
}
