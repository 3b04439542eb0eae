//! L4T releases, their JetPack numbers and their apt repositories.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Catalog, Citations, Confidence, Tool};
use crate::base::version::Version;

#[derive(Deserialize)]
pub(super) struct File {
    repository: Repository,
    other_jetpacks: OtherJetpacks,
    kernels: Kernels,
    releases: Vec<Release>,
}

#[derive(Deserialize)]
struct Kernels {
    l4t: BTreeMap<Version, Vec<u32>>,
}

#[derive(Deserialize)]
struct Repository {
    url: String,
    key_url: String,
    key_fingerprint: String,
    first_l4t: Version,
    first_ffmpeg_suite: Version,
}

#[derive(Deserialize)]
struct OtherJetpacks {
    jetpacks: BTreeMap<Version, Version>,
}

/// One L4T suite, such as 35.1, with all of its point releases.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Release {
    pub l4t: Version,
    pub suite: Option<String>,
    /// The JetPack of each point release.
    pub jetpacks: BTreeMap<Version, Version>,
    pub socs: Vec<String>,
    /// The name of the second repository, beside `common`, if it is not named after the chip.
    soc_repository: Option<String>,
    pub ubuntu: String,
    pub python: Version,
    pub cuda: Version,
    pub tensorrt: Version,
    pub confidence: Confidence,
    pub source: Citations,
    #[serde(default)]
    pub(super) tools: BTreeMap<Tool, ReleaseTool>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ReleaseTool {
    pub package: Option<String>,
    #[serde(default)]
    pub with: Vec<String>,
    /// Whether the tool's build for the board ships inside a workstation package, from which it
    /// must be copied.
    #[serde(default, rename = "from_host")]
    pub from_workstation: bool,
    pub confidence: Confidence,
    pub source: Citations,
}

impl Catalog {
    /// Returns all releases, oldest first.
    pub fn releases(&self) -> &[Release] {
        &self.releases.releases
    }

    /// Returns the catalog's entry for the suite that an L4T version belongs to, such as 35.1 for
    /// 35.1.2. The point release itself need not be listed.
    pub fn release(&self, l4t: &Version) -> Option<&Release> {
        self.releases()
            .iter()
            .find(|release| l4t.starts_with(&release.l4t))
    }

    /// Returns the releases that a kernel such as `5.10.104-tegra` may belong to, oldest first.
    pub fn releases_with_kernel(&self, kernel: &str) -> Vec<&Release> {
        let is_its =
            |linux: &Version| kernel.starts_with(&format!("{linux}.")) && kernel.contains("tegra");
        let series = self
            .releases
            .kernels
            .l4t
            .iter()
            .find(|(linux, _)| is_its(linux));
        let fits =
            |release: &&Release| series.is_some_and(|(_, l4t)| l4t.contains(&release.l4t.major()));
        self.releases().iter().filter(fits).collect()
    }

    pub fn is_newer_than_catalog(&self, l4t: &Version) -> bool {
        self.release(l4t).is_none() && self.releases().iter().all(|release| release.l4t < *l4t)
    }

    /// Returns the release's own entry, or else the newest entry of the same or an earlier major
    /// version.
    fn nearest(&self, l4t: &Version) -> Option<&Release> {
        let mut newest_first = self.releases().iter().rev();
        self.release(l4t)
            .or_else(|| newest_first.find(|release| release.l4t.major() <= l4t.major()))
    }

    /// Whether a release may run on a chip. The answer is false only if the catalog rules it out.
    pub fn could_run(&self, l4t: &Version, soc: &str) -> bool {
        let runs = |release: &Release| release.socs.iter().any(|id| id == soc);
        match self.nearest(l4t) {
            Some(release) => runs(release),
            // Older than the catalog, so not for a chip that came later.
            None => self
                .releases()
                .iter()
                .position(runs)
                .is_none_or(|first| first == 0),
        }
    }

    /// Returns every known pair of an L4T version and its JetPack version.
    pub(super) fn jetpacks(&self) -> impl Iterator<Item = (&Version, &Version)> {
        let listed = self.releases().iter().flat_map(|release| &release.jetpacks);
        listed.chain(&self.releases.other_jetpacks.jetpacks)
    }

    /// Returns the JetPack version of exactly this point release, since one suite can span several
    /// JetPacks.
    pub fn jetpack(&self, l4t: &Version) -> Option<&Version> {
        self.jetpacks()
            .find(|(known, _)| *known == l4t)
            .map(|(_, jetpack)| jetpack)
    }

    /// Returns the highest L4T version that the whole catalog lists for `jetpack`. It has to choose,
    /// because several L4T versions can share one JetPack version.
    pub fn l4t(&self, jetpack: &Version) -> Option<&Version> {
        self.jetpacks()
            .filter(|(_, known)| *known == jetpack)
            .map(|(l4t, _)| l4t)
            .max()
    }

    /// Returns a release's apt suite, or `None` for a release from before NVIDIA had a repository.
    pub fn suite(&self, l4t: &Version) -> Option<String> {
        match self.release(l4t) {
            Some(release) => release.suite.clone(),
            None => (*l4t >= self.releases.repository.first_l4t)
                .then(|| format!("r{}.{}", l4t.major(), l4t.part(1))),
        }
    }

    /// Returns the suite of the `ffmpeg` repository that goes with a release.
    pub fn ffmpeg_suite(&self, l4t: &Version) -> String {
        let own = self.suite(l4t);
        own.filter(|_| *l4t >= self.releases.repository.first_ffmpeg_suite)
            .unwrap_or_else(|| "main".to_owned())
    }

    /// Returns the names of a board's repositories under [`Self::repository_url`], with `common`
    /// first.
    pub fn repositories(&self, l4t: &Version, soc: Option<&str>) -> Vec<String> {
        if self.suite(l4t).is_none() {
            return Vec::new();
        }
        let shared = self
            .nearest(l4t)
            .and_then(|release| release.soc_repository.as_deref());
        let only_soc = match self.release(l4t).map(|release| release.socs.as_slice()) {
            Some([only]) => Some(only.as_str()),
            _ => None,
        };
        let second = shared.or(soc).or(only_soc);
        ["common"]
            .into_iter()
            .chain(second)
            .map(str::to_owned)
            .collect()
    }

    /// Returns the base URL of NVIDIA's apt repositories, without a trailing slash.
    pub fn repository_url(&self) -> &str {
        &self.releases.repository.url
    }

    pub fn key_url(&self) -> &str {
        &self.releases.repository.key_url
    }

    /// Returns the fingerprint of NVIDIA's primary signing key, in upper case without spaces.
    pub fn key_fingerprint(&self) -> &str {
        &self.releases.repository.key_fingerprint
    }
}

#[cfg(test)]
mod tests {
    use crate::jetpack::catalog::catalog;

    #[test]
    fn the_last_releases_of_jetpack_5_have_their_own_numbers() {
        for (l4t, jetpack) in [
            ("35.6.4", "5.1.6"),
            ("35.6.5", "5.1.7"),
            ("35.7.0", "5.1.8"),
        ] {
            let found = catalog().jetpack(&l4t.parse().unwrap());
            assert_eq!(found.unwrap().to_string(), jetpack);
        }
    }
}
