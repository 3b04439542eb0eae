//! Looks up the packages that boot a board, and those that must never be removed.

use serde::Deserialize;

use super::pattern::glob_matches;
use super::{Catalog, Range};
use crate::base::version::Version;

#[derive(Deserialize)]
pub(super) struct File {
    boot: Vec<Boot>,
    indispensable: Vec<Indispensable>,
}

#[derive(Deserialize)]
struct Boot {
    #[serde(default)]
    l4t: Range,
    packages: Vec<String>,
}

#[derive(Deserialize)]
struct Indispensable {
    reason: String,
    packages: Vec<String>,
}

fn is_among(name: &str, globs: &[String]) -> bool {
    globs.iter().any(|glob| glob_matches(glob, name))
}

impl Catalog {
    /// Whether a package holds this release's kernel or bootloader.
    pub fn is_boot_package(&self, name: &str, l4t: Option<&Version>) -> bool {
        (self.apt.boot.iter()).any(|rule| rule.l4t.admits(l4t) && is_among(name, &rule.packages))
    }

    /// Returns why a package must stay, in words that its name can follow, such as "logins need".
    pub fn need_for(&self, name: &str) -> Option<&str> {
        let mut rules = self.apt.indispensable.iter();
        let rule = rules.find(|rule| is_among(name, &rule.packages))?;
        Some(&rule.reason)
    }
}
