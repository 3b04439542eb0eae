//! The recipe that the wizard writes.

use std::path::{Path, PathBuf};

use super::extras::Extra;
use super::goals::{Choice, Goal};
use crate::base::disk;
use crate::base::error::Result;
use crate::base::text::printable;
use crate::input::target::Target;
use crate::jetpack::catalog::Tool;
use crate::jetpack::facts::Facts;

const SCHEMA_FILE: &str = "jsetup.schema.json";

pub struct Draft<'a> {
    pub target: &'a Target,
    pub facts: &'a Facts,
    pub choices: &'a [Choice],
    pub extras: &'a [Extra],
    /// The steps that set the extras up, each as a line of YAML.
    pub steps: &'a [String],
    pub extends: Option<&'a Path>,
    /// The public key to install for the login user.
    pub new_key: Option<PathBuf>,
    /// Whether there is a key that root could be given.
    pub has_key: bool,
}

impl Draft<'_> {
    pub fn text(&self) -> String {
        let any = |test: fn(&Choice) -> bool| self.choices.iter().any(test);
        let uses = |tool: &Tool| self.choices.iter().any(|c| c.tools.contains(tool));
        let tools: Vec<_> = Tool::ALL.into_iter().filter(uses).map(Tool::name).collect();
        // `auto` leaves out a tool that the index lacks, where a list would fail.
        let toolchain = match any(|choice| choice.is_unsure) {
            true => "auto".to_owned(),
            false => format!("[{}]", tools.join(", ")),
        };
        let pytorch = any(|choice| choice.goal == Goal::Pytorch);
        // mnist would bring gigabytes of TensorRT to a user who has not asked for it.
        let workload = if uses(&Tool::Tensorrt) {
            "mnist"
        } else {
            "cuda"
        };
        let proofs = [
            (any(|choice| choice.proves_profiler), workload),
            (pytorch, "torch"),
            (self.extras.contains(&Extra::Docker), "docker"),
        ];
        let proofs = proofs
            .iter()
            .filter(|(wanted, _)| *wanted)
            .map(|(_, name)| *name);
        let values = serde_json::json!({
            "schema": format!("./{SCHEMA_FILE}"),
            "board": printable(&self.facts.headline()).replace(['\n', '\u{2028}', '\u{2029}'], " "),
            "extends": self.extends.map(path),
            "address": scalar(&self.target.address.to_string()),
            "identity": self.target.identity.as_deref().map(path),
            "toolchain": toolchain,
            "pytorch": pytorch,
            "power": self.extras.contains(&Extra::Power),
            "steps": self.steps,
            "access": !self.facts.container,
            "public_key": self.new_key.as_deref().map(path),
            "root_ssh": self.has_key
                && any(|choice| choice.goal == Goal::Cuda)
                && self.facts.user.as_deref() != Some("root"),
            "verify": proofs.collect::<Vec<_>>().join(", "),
        });
        let template = include_str!("../../../../templates/wizard-recipe.yaml.tera");
        tera::Context::from_serialize(&values)
            .and_then(|values| tera::Tera::one_off(template, &values, false))
            .expect("the built-in template is valid")
    }
}

/// Formats a path as a YAML value, with `~` for the home folder, so that a colleague can use the
/// recipe too.
fn path(path: &Path) -> String {
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    match home.and_then(|home| path.strip_prefix(home).ok()) {
        Some(below) => scalar(&format!("~/{}", below.display())),
        None => scalar(&path.to_string_lossy()),
    }
}

/// Quotes text where needed, so that YAML reads it back unchanged, even inside a list.
fn scalar(text: &str) -> String {
    let is_plain = text.contains(['@', '/'])
        && !text.starts_with(['@', '-'])
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "@/~._-".contains(c));
    match is_plain {
        true => text.to_owned(),
        false => serde_json::json!(text).to_string(),
    }
}

/// Writes the recipe, and beside it the schema that its first line names.
pub fn save(file: &Path, text: &str, may_replace: bool) -> Result<()> {
    let schema = format!("{:#}\n", crate::recipe::schema());
    disk::save(&file.with_file_name(SCHEMA_FILE), &schema, true)
        .and_then(|()| disk::save(file, text, may_replace))
        .map_err(|error| error.help("choose another place with --recipe FILE"))
}

/// Returns an unused name for a recipe, such as `jetson-2.yaml` for `jetson.yaml`.
pub fn free_name(file: &Path) -> PathBuf {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    (2..)
        .map(|number| file.with_file_name(format!("{stem}-{number}.yaml")))
        .find(|other| other.symlink_metadata().is_err())
        .expect("some number is free")
}

#[cfg(test)]
mod tests {
    use super::super::goals::{board, choices};
    use super::*;
    use crate::recipe::{Toolchain, Verify, load};

    #[test]
    fn every_set_of_answers_gives_a_recipe_that_says_them() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("new/r.yaml");
        let mut facts = board("35.4.1", "t234", "3.8");
        facts.model = Some("Orin\nsteps: [{run: x}]".to_owned());
        let mut target = Target::parse("me@[fd00::1]:2222").unwrap();
        target.identity = Some("/my keys/a: #b".into());
        let offered = choices(&facts).unwrap();
        for set in 1..1 << offered.len() {
            let picked = offered
                .iter()
                .enumerate()
                .filter(|(at, _)| set >> at & 1 == 1);
            let picked: Vec<_> = picked.map(|(_, choice)| choice.clone()).collect();
            let has = |goal| picked.iter().any(|choice| choice.goal == goal);
            let draft = Draft {
                target: &target,
                facts: &facts,
                choices: &picked,
                extras: &[],
                steps: &[],
                extends: None,
                new_key: None,
                has_key: true,
            };
            save(&file, &draft.text(), true).unwrap();
            let read = load(&file).unwrap();
            let recipe = read.base();
            assert_eq!(read.targets(), std::slice::from_ref(&target));
            assert!(recipe.steps.is_empty() && !recipe.verify.is_empty());
            assert_eq!(recipe.pytorch.is_some(), has(Goal::Pytorch));
            assert_eq!(recipe.verify.contains(&Verify::Torch), has(Goal::Pytorch));
            assert_eq!(recipe.verify.contains(&Verify::Mnist), has(Goal::Tensorrt));
            assert!(recipe.proves_profilers() || !(has(Goal::Cuda) || has(Goal::System)));
            assert_eq!(recipe.access.root_ssh.is_some(), has(Goal::Cuda));
            let has_ncu =
                matches!(&recipe.toolchain, Some(Toolchain::Tools(t)) if t.contains(&Tool::Ncu));
            assert_eq!(has_ncu, has(Goal::Cuda));
        }
        assert!(save(&file, "other", false).is_err());
        assert!(load(&file).is_ok());
    }
}
