//! Looks up protected packages, profiling permissions and upgrade advice.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entry::covers;
use super::pattern::glob_matches;
use super::{Catalog, Citations, Confidence, Range};
use crate::base::version::Version;

#[derive(Deserialize)]
pub(super) struct File {
    protected: Vec<Protected>,
    recorded: Vec<String>,
    permissions: Vec<Permissions>,
    gpu_groups: Vec<GpuGroups>,
    upgrades: Vec<Upgrade>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Protection {
    /// The package is part of the kernel, the bootloader or L4T, which jsetup never upgrades,
    /// installs or removes.
    System,
    /// The package is a driver for a desktop or server GPU, which breaks CUDA on a Jetson.
    DesktopDriver,
}

#[derive(Deserialize)]
struct Protected {
    protection: Protection,
    #[serde(default)]
    l4t: Range,
    packages: Vec<String>,
    #[serde(default)]
    except: Vec<String>,
}

/// What profiling needs from the system.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct Permissions {
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    l4t: Range,
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    socs: Vec<String>,
    /// No group or option opens the GPU's counters to another user.
    pub counters_need_root: bool,
    /// The groups that own the GPU's device nodes.
    pub groups: Vec<String>,
    /// A line for /etc/modprobe.d that opens the counters after a reboot.
    pub module_option: Option<String>,
    /// The highest `kernel.perf_event_paranoid` at which nsys samples the CPU.
    pub perf_event_paranoid: i32,
    pub note: String,
    pub confidence: Confidence,
    pub source: Citations,
}

#[derive(Deserialize)]
struct GpuGroups {
    #[serde(default)]
    l4t: Range,
    groups: Vec<String>,
}

#[derive(Deserialize)]
struct Upgrade {
    l4t: Range,
    advice: String,
}

impl Catalog {
    /// Returns why a package is protected, if it is. `package` may end in `:arch`. On a machine
    /// without L4T, desktop drivers are ordinary packages.
    pub fn protection(&self, package: &str, l4t: Option<&Version>) -> Option<Protection> {
        let name = package.split_once(':').map_or(package, |(name, _)| name);
        let any = |globs: &[String]| globs.iter().any(|glob| glob_matches(glob, name));
        (self.system.protected.iter())
            .find(|rule| rule.l4t.admits(l4t) && any(&rule.packages) && !any(&rule.except))
            .map(|rule| rule.protection)
    }

    /// Returns two lists of package globs: the protected packages of the kernel, the bootloader and
    /// L4T, and the exceptions to that protection.
    pub fn system_package_globs(&self) -> [Vec<&str>; 2] {
        let rules = self.system.protected.iter();
        let rules = rules.filter(|rule| rule.protection == Protection::System);
        let packages = rules.clone().flat_map(|rule| &rule.packages);
        let exceptions = rules.flat_map(|rule| &rule.except);
        [
            packages.map(String::as_str).collect(),
            exceptions.map(String::as_str).collect(),
        ]
    }

    /// Whether this package's installed version always goes into `provenance.json`, even if the
    /// recipe does not name the package.
    pub fn is_recorded(&self, package: &str) -> bool {
        self.system
            .recorded
            .iter()
            .any(|glob| glob_matches(glob, package))
    }

    pub fn permissions(&self, l4t: &Version, soc: Option<&str>) -> Permissions {
        let possible = self.possible_socs(l4t, soc);
        let fits = |rule: &&Permissions| {
            rule.l4t.contains(l4t) && possible.iter().all(|soc| covers(&rule.socs, *soc))
        };
        let rule = self.system.permissions.iter().find(fits);
        rule.expect("the last rule fits every board").clone()
    }

    /// Returns the groups that a user needs to run CUDA programs on this release.
    pub fn gpu_groups(&self, l4t: &Version) -> &[String] {
        let rule = self
            .system
            .gpu_groups
            .iter()
            .find(|it| it.l4t.contains(l4t));
        rule.map_or(&[], |rule| &rule.groups)
    }

    /// Returns the catalog's advice to upgrade, if this release has profiling limits that only a
    /// newer release lifts.
    pub fn upgrade_advice(&self, l4t: &Version) -> Option<String> {
        let upgrade = self
            .system
            .upgrades
            .iter()
            .find(|upgrade| upgrade.l4t.contains(l4t));
        upgrade.map(|upgrade| upgrade.advice.clone())
    }
}
