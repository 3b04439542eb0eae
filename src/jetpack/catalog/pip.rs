//! The builds of Python projects that are made for a Jetson, and are not on PyPI.

use serde::Deserialize;

use super::{Catalog, Range};
use crate::base::version::Version;

#[derive(Deserialize)]
pub(super) struct File {
    projects: Vec<PipProject>,
}

#[derive(Debug, Deserialize)]
pub struct PipProject {
    /// The name in its normal form, such as `onnxruntime-gpu`.
    pub name: String,
    /// Python code that must run without error after an install.
    pub check: String,
    /// The projects that have the same modules, and so cannot be installed beside this one.
    #[serde(default)]
    pub replaces: Vec<String>,
    /// Whether PyPI has a build for aarch64, which does not use the GPU.
    #[serde(default)]
    pub has_cpu_build: bool,
    builds: Vec<JetsonBuild>,
}

#[derive(Debug, Deserialize)]
pub struct JetsonBuild {
    pub version: Version,
    l4t: Range,
    pub python: Version,
    pub url: String,
    pub sha256: Option<String>,
    /// The pip specifier of the NumPy that works, in place of the wheel's own.
    pub numpy: Option<String>,
    /// The Debian packages without which the build runs on the CPU.
    pub apt: Vec<String>,
    pub note: Option<String>,
}

impl PipProject {
    /// Returns the builds for a release, with the default first.
    pub fn builds(&self, l4t: &Version) -> Vec<&JetsonBuild> {
        Vec::from_iter(self.builds.iter().filter(|build| build.l4t.contains(l4t)))
    }
}

impl Catalog {
    pub fn pip_project(&self, name: &str) -> Option<&PipProject> {
        self.pip.projects.iter().find(|it| it.name == name)
    }
}

#[cfg(test)]
mod tests {
    use crate::jetpack::catalog::{Citations, Confidence, catalog};

    #[test]
    fn every_build_is_cited_and_fits_its_releases_python() {
        let yaml = include_str!("../../../catalog/pip.yaml");
        let file: serde_yaml::Value = serde_yaml::from_str(yaml).unwrap();
        let projects = file["projects"].as_sequence().unwrap().iter();
        for build in projects.flat_map(|it| it["builds"].as_sequence().unwrap()) {
            serde_yaml::from_value::<Confidence>(build["confidence"].clone()).unwrap();
            serde_yaml::from_value::<Citations>(build["source"].clone()).unwrap();
        }
        let project = catalog().pip_project("onnxruntime-gpu").unwrap();
        for l4t in "32.5.1 32.7.6 34.1.1 35.1.0 35.2.1 35.6.0 36.3.0 36.4.3 38.2.1".split(' ') {
            let l4t = l4t.parse().unwrap();
            let python = &catalog().release(&l4t).unwrap().python;
            let builds = project.builds(&l4t);
            assert!(!builds.is_empty(), "{l4t}");
            assert!(builds.iter().all(|it| it.python == *python), "{l4t}");
        }
    }
}
