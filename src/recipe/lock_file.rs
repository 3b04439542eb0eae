//! Reads a recipe's lock file. Locks written by jsetup's first release have no closing line and no
//! digests of variables, so they are compared with the recipe to find missing entries.

use serde_json::json;

use super::steps::LockInputs;
use super::{RecipeFile, RecipeStep, Toolchain};
use crate::artifact::fetch::{mirror_for, redacted};
use crate::artifact::lock::{self, Lock, LockedUrl, Pins};
use crate::base::error::Result;
use crate::base::text::without_url_passwords;
use crate::input::target::{Address, Target};
use crate::input::template::Scope;
use crate::jetpack::catalog::Tool;

impl RecipeFile {
    /// Returns the lock beside the recipe, or `None` if there is none. A damaged one is an error.
    pub fn load_lock(&self) -> Result<Option<Lock>> {
        let path = self.lock_path();
        let lock = Lock::load(&path)?;
        match lock.as_ref().and_then(|lock| self.lacking_at_end(lock)) {
            Some(why) => Err(lock::damaged(&path.display().to_string(), &why)),
            None => Ok(lock),
        }
    }

    /// Describes a package or download that a lock from jsetup's first release lacks, for a step
    /// whose `when` is true with the recipe's own variables. The lock may still be right, since it
    /// may have been made with an inventory's variables.
    pub fn lacking_for_conditions(&self, lock: &Lock) -> Option<String> {
        if !self.can_check(lock) {
            return None;
        }
        // A condition that reads a fact fails here, and so says nothing.
        let scope = Scope::new(&json!({}), &Target::at(Address::Local), &self.layer.vars);
        let mut steps = self.layer.steps.iter();
        steps.find_map(|item| {
            let when = item.when.as_ref()?;
            when.holds(&scope).ok().filter(|holds| *holds)?;
            let mut boards = lock.kinds.iter().filter(|(kind, _)| is_board(kind));
            boards.find_map(|(kind, pins)| {
                let what = self.lacking(&item.step, pins)?;
                Some(format!("{what} for {kind}, although `{when}` is true"))
            })
        })
    }

    /// Whether the lock can be checked for missing entries against the recipe's steps. It must have
    /// no closing line and be made from this recipe, and no override may remove steps.
    fn can_check(&self, lock: &Lock) -> bool {
        !lock.has_last_line
            && lock.recipe == self.digest_for_lock()
            && (self.overrides.iter()).all(|(over, _)| !over.layer.removes_steps)
    }

    fn lacking_at_end(&self, lock: &Lock) -> Option<String> {
        let (kind, pins) = lock.kinds.last_key_value()?;
        if !self.can_check(lock) || !lock.keys.is_empty() || !is_board(kind) {
            return None;
        }
        let steps = self.layer.steps.iter().filter(|item| item.when.is_none());
        let mut steps = steps.map(|item| &item.step);
        let what = steps.find_map(|step| self.lacking(step, pins));
        let what = what.or_else(|| self.lacking_section(kind, pins))?;
        Some(format!("it lacks {what} for {kind}"))
    }

    fn lacking_section(&self, kind: &str, pins: &Pins) -> Option<String> {
        let recipes = || (self.overrides.iter().map(|(_, alone)| alone)).chain([&self.base]);
        if recipes().all(|recipe| recipe.pytorch.is_some()) && pins.python.is_empty() {
            return Some("PyTorch".to_owned());
        }
        // The other tools have other names from release to release, or are on the workstation.
        let has_tensorrt = |tools: &Option<Toolchain>| matches!(tools, Some(Toolchain::Tools(tools)) if tools.contains(&Tool::Tensorrt));
        let is_lacking = kind.starts_with("l4t-")
            && recipes().all(|recipe| has_tensorrt(&recipe.toolchain))
            && !pins.package_names().any(|name| name.contains("nvinfer"));
        is_lacking.then(|| "TensorRT".to_owned())
    }

    /// Names the first thing that `step` downloads and `pins` does not have.
    fn lacking(&self, step: &RecipeStep, pins: &Pins) -> Option<String> {
        match step.action.lock_inputs()? {
            LockInputs::Packages(packages) => {
                let provided = (pins.packages.values()).filter_map(|it| it.control.get("provides"));
                let provided =
                    provided.flat_map(|names| names.split([',', ' ']).map(str::to_owned));
                let known = Vec::from_iter(pins.package_names().chain(provided));
                let mut names = packages.iter().filter_map(|it| it.name.split(':').next());
                let name = names.find(|name| known.iter().all(|known| known != name))?;
                Some(format!("the package {name}"))
            }
            LockInputs::Python { requirements, .. } => {
                let is_asked = |text| pins.python.values().any(|it| it.asked.contains_key(text));
                let text = requirements.iter().find(|text| !is_asked(*text))?;
                Some(format!("the requirement {}", without_url_passwords(text)))
            }
            LockInputs::Repository(_) => None,
            LockInputs::Download { url, .. } => self.lacking_download(url, pins),
        }
    }

    fn lacking_download(&self, url: &str, pins: &Pins) -> Option<String> {
        // The digest covers neither mirrors nor queries, so the file's name alone is compared.
        let name = |url: &str| redacted(url).rsplit('/').next().map(str::to_owned);
        let places = self.all_mirrors().map(|mirrors| {
            let mirrored = mirror_for(url, mirrors).map_or(url.to_owned(), |(url, _)| url);
            name(&LockedUrl::of(&mirrored, mirrors))
        });
        let names = Vec::from_iter(places.chain([name(url)]));
        let is_there = (pins.downloads.keys()).any(|place| names.contains(&name(place)));
        (!is_there).then(|| redacted(url))
    }
}

fn is_board(kind: &str) -> bool {
    !kind.starts_with("workstation")
}
