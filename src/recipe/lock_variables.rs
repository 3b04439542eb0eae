//! The variables that decide what a recipe installs. A lock is stale once one of them changes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use super::RecipeFile;
use super::layers::Layer;
use super::read::ConditionalStep;
use crate::artifact::lock::Lock;
use crate::base::cause::Cause;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::input::Value;
use crate::input::target::{Target, Vars};

/// The sections that the lock's digest covers.
const LOCKED_SECTIONS: [&str; 4] = ["toolchain", "pytorch", "host", "verify"];

/// A variable's name, and those of the fields below it. An empty path stands for all variables.
type Path = Vec<String>;

impl RecipeFile {
    /// Returns a digest of each variable that affects what the recipe installs, by name. Only the
    /// values in the recipe are covered, because `jsetup bundle` may have no inventory, and an
    /// inventory's values may be secret.
    pub fn variables_for_lock(&self) -> BTreeMap<String, String> {
        let salt = self.digest_for_lock();
        let entry = |path: Path| {
            let overrides = self.overrides.iter().map(|(over, _)| {
                json!([over.layer.removes_vars, value_at(&over.layer.vars, &path)])
            });
            // A further target with a value that is already covered changes nothing.
            let targets = self.targets.iter();
            let targets = targets.filter_map(|target| value_at(&target.vars, &path));
            let own = value_at(&self.layer.vars, &path);
            let targets = BTreeSet::from_iter(targets.filter(|it| Some(it) != own.as_ref()));
            let values = json!([salt, path, own, Json::from_iter(overrides), targets]);
            (name(&path), sha256_hex(values.to_string().as_bytes()))
        };
        self.deciding_variables().into_iter().map(entry).collect()
    }

    /// Fails if `lock` was made from this recipe, but a variable that affects what is installed has
    /// changed since. `place` names the lock in the error.
    pub fn check_lock_variables(&self, lock: &Lock, place: &str) -> Result<()> {
        if lock.recipe != self.digest_for_lock() {
            return Ok(());
        }
        let now = self.variables_for_lock();
        // A lock that kept no digest of a variable says nothing about it.
        let differs =
            |(name, digest): &(&String, &String)| now.get(*name).is_some_and(|now| now != *digest);
        let Some((name, _)) = lock.vars.iter().find(differs) else {
            return Ok(());
        };
        let message = format!(
            "the variable `{name}` has changed since {place} was made, and it decides what the \
             recipe installs"
        );
        Err(Error::new(Cause::LockMismatch, message)
            .help("run `jsetup lock` again, and make any bundle again"))
    }

    /// Returns the names of the variables that affect what the recipe installs, and that any of
    /// `targets` sets outside the recipe, as in an inventory.
    pub fn variables_from_inventory(&self, targets: &[Target]) -> Vec<String> {
        let is_own = |target: &Target| self.targets.iter().any(|own| own.vars == target.vars);
        let others = Vec::from_iter(targets.iter().filter(|target| !is_own(target)));
        let is_given = |path: &&Path| others.iter().any(|it| value_at(&it.vars, path).is_some());
        let paths = self.deciding_variables();
        paths.iter().filter(is_given).map(name).collect()
    }

    fn deciding_variables(&self) -> BTreeSet<Path> {
        let overrides = || self.overrides.iter().map(|(over, _)| over);
        let layers = overrides().map(|over| &over.layer).chain([&self.layer]);
        let steps = layers
            .flat_map(|layer| &layer.steps)
            .filter(|it| is_locked(it));
        let mut paths = BTreeSet::new();
        for step in steps {
            paths.extend(step.when.iter().flat_map(|when| when.variables()));
            let templates = step.locked_templates().into_iter().flatten();
            paths.extend(templates.flat_map(|template| template.variables()));
        }
        // An override also decides if it sets a variable that does.
        loop {
            let deciding = overrides().filter(|over| decides(&over.layer, &paths));
            let more = BTreeSet::from_iter(deciding.flat_map(|over| over.when.variables()));
            if more.is_subset(&paths) {
                return paths;
            }
            paths.extend(more);
        }
    }
}

fn name(path: &Path) -> String {
    match path.is_empty() {
        true => "vars".to_owned(),
        false => path.join("."),
    }
}

fn is_locked(item: &ConditionalStep) -> bool {
    item.step.action.lock_inputs().is_some() || item.locked_templates().is_some()
}

fn decides(layer: &Layer, variables: &BTreeSet<Path>) -> bool {
    let has_section = matches!(&*layer.sections.value, Value::Map(entries)
        if entries.iter().any(|entry| LOCKED_SECTIONS.contains(&entry.key.as_str())));
    let sets = |path: &Path| layer.removes_vars || value_at(&layer.vars, path).is_some();
    has_section
        || layer.removes_steps
        || layer.steps.iter().any(is_locked)
        || variables.iter().any(sets)
}

/// Returns the value at `path` as JSON text with sorted keys. If the path meets a value that is not
/// a map, such as a null, that value is returned instead.
fn value_at(vars: &Vars, path: &[String]) -> Option<String> {
    let mut value = match path.split_first() {
        None if vars.is_empty() => return None,
        None => Json::from(vars.clone()),
        Some((name, below)) => match vars.get(name)? {
            Json::Object(inner) if !below.is_empty() => return value_at(inner, below),
            value => value.clone(),
        },
    };
    value.sort_all_objects();
    Some(value.to_string())
}
