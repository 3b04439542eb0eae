//! Looks up what Docker needs on a release.

use serde::Deserialize;

use super::{Catalog, Range};
use crate::base::version::Version;

/// The content of `catalog/docker.yaml`, whose comments describe the fields.
#[derive(Deserialize)]
pub struct Docker {
    pub engine: String,
    releases: Vec<DockerRelease>,
    pub raw_table: RawTable,
}

#[derive(Deserialize)]
pub struct DockerRelease {
    l4t: Range,
    pub runtime: Vec<String>,
    pub installer: Option<String>,
    pub cdi_mode: Option<String>,
    pub cdi_refresh: Option<String>,
}

/// The versions of Docker that need the iptables table `raw`, and that can be told to do without.
#[derive(Deserialize)]
pub struct RawTable {
    pub needed_from: Version,
    pub optional_from: Version,
    /// The setting of Docker's environment that makes it do without.
    pub switch: String,
}

impl Catalog {
    pub fn docker(&self) -> &Docker {
        &self.docker
    }
}

impl Docker {
    pub fn on(&self, l4t: &Version) -> &DockerRelease {
        let found = self.releases.iter().find(|it| it.l4t.contains(l4t));
        found.expect("the ranges cover every release")
    }
}
