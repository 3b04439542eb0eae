//! Computes the recipe's digest that a lock file stores, so that a stale lock is detected without
//! contacting a board.

use serde_json::{Value, json};

use super::RecipeFile;
use super::read::ConditionalStep;
use super::steps::{LockInputs, UNLOCKED_KEYS, package_spec};
use crate::artifact::fetch::redacted;
use crate::base::digest::sha256_hex;

impl RecipeFile {
    /// Returns a digest of the parts of the recipe that decide which files are installed. Users'
    /// lock files store it, so its value for a given recipe must never change.
    pub fn digest_for_lock(&self) -> String {
        let form = self.normal_form();
        let overrides = (self.overrides.iter().enumerate()).map(|(index, (over, _))| {
            layer_inputs(&form["overrides"][index], &over.layer.steps, Vec::new())
        });
        let inputs = layer_inputs(&form, &self.layer.steps, overrides.collect());
        sha256_hex(inputs.to_string().as_bytes())
    }
}

/// Collects the values that go into the digest from a recipe or one override. `form` is its
/// normalized JSON, and `overrides` holds the values already collected from its overrides.
fn layer_inputs(form: &Value, steps: &[ConditionalStep], overrides: Vec<Value>) -> Value {
    let mut pytorch = form["pytorch"].clone();
    if let Some(wheel) = pytorch.get_mut("wheel") {
        let url = wheel.as_str().map(redacted);
        *wheel = json!(url.as_ref().and_then(|url| url.rsplit('/').next()));
    }
    json!([
        form["when"],
        form["toolchain"],
        pytorch,
        form["host"]["toolchain"],
        form["host"]["prefix"].is_null(),
        form["verify"],
        Value::from_iter(steps.iter().filter_map(step_inputs)),
        overrides,
    ])
}

fn step_inputs(item: &ConditionalStep) -> Option<Value> {
    let (step, when) = (&item.step, item.when.as_ref().map(ToString::to_string));
    if item.locked_templates().is_some() {
        let mut typed = step.action.to_json();
        if let Some(keys) = typed.as_object_mut() {
            keys.retain(|key, _| !UNLOCKED_KEYS.contains(&key.as_str()));
            // A key file's path differs from one controller to the next.
            keys.remove("key");
        }
        typed.sort_all_objects();
        return Some(json!([step.kind, {"template": typed}, when]));
    }
    let inputs = match step.action.lock_inputs()? {
        LockInputs::Packages(packages) => packages.iter().map(package_spec).collect(),
        LockInputs::Python { requirements, venv } => json!([requirements, venv]),
        LockInputs::Repository(settings) => settings,
        LockInputs::Download { url, sha256 } => json!([redacted(url), sha256]),
    };
    Some(json!([step.kind, inputs, when]))
}

#[cfg(test)]
mod tests {
    use crate::recipe::from_text;

    #[test]
    fn the_digest_follows_only_what_is_installed() {
        let digest = |text| from_text(text).unwrap().digest_for_lock();
        let plain = digest("steps: [apt: [a]]");
        assert_eq!(
            plain,
            digest("targets: [b]\nsteps: [directory: {path: /x}, apt: [a]]")
        );
        for other in [
            "steps: [apt: [a=1]]",
            "steps: [apt: [a], pip: [b]]",
            "toolchain: auto\nsteps: [apt: [a]]",
            "steps: [apt: [a]]\noverrides: [{when: 'true', steps: [apt: [b]]}]",
        ] {
            assert_ne!(plain, digest(other), "{other}");
        }
    }
}
