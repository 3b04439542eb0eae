//! Checks a recipe's use of variables before any machine is contacted.

use std::collections::{BTreeSet, HashSet};

use super::RecipeFile;
use super::layers::Layer;
use crate::base::cause::Cause;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::input::target::{Target, Vars};
use crate::input::template::{SECRETS, expressions_with_variables};
use crate::input::{Node, Place, Value};

const IN_STEP: &str =
    "write `version: 2` in that file, or move the text to a file that `template:` names";
const OUTSIDE_STEPS: &str =
    "write the expression in the step itself, or give each case its value under `overrides`";

impl RecipeFile {
    fn layers(&self) -> impl Iterator<Item = &Layer> {
        std::iter::once(&self.layer).chain(self.overrides.iter().map(|(over, _)| &over.layer))
    }

    fn defined<'a>(&'a self, targets: &'a [Target]) -> BTreeSet<&'a str> {
        let all_vars = (self.layers().map(|layer| &layer.vars))
            .chain(targets.iter().map(|target| &target.vars));
        all_vars.flat_map(Vars::keys).map(String::as_str).collect()
    }

    /// Fails if a condition or template uses a variable that neither the recipe nor any of
    /// `targets` defines, or an inventory value that jsetup cannot evaluate. `load` cannot check
    /// this, since an inventory may define more variables.
    pub fn check_variables(&self, targets: &[Target]) -> Result<()> {
        let defined = self.defined(targets);
        for (over, _) in &self.overrides {
            over.when.check_variables(&defined)?;
        }
        let with_secrets = defined.iter().copied().chain([SECRETS]).collect();
        for item in self.layers().flat_map(|layer| &layer.steps) {
            if let Some(when) = &item.when {
                when.check_variables(&defined)?;
            }
            let sees_secrets = item.step.version > 1;
            for template in item.templates() {
                // A step with `when` may be meant only for targets that have its variables.
                if item.when.is_none() {
                    template.check_variables(if sees_secrets {
                        &with_secrets
                    } else {
                        &defined
                    })?;
                }
                if sees_secrets {
                    template.check_secret_names(&self.secrets)?;
                }
            }
        }
        self.check_before_connecting(targets)
    }

    /// Returns a warning for each `{{ name }}` that names a variable or a fact, in a text that is not
    /// rendered. The braces would reach the target as they are.
    pub fn unrendered(&self, targets: &[Target]) -> Vec<Finding> {
        let mut defined = self.defined(targets);
        defined.extend((!self.secrets.names().is_empty()).then_some(SECRETS));
        let (mut warnings, mut seen) = (Vec::new(), HashSet::new());
        let steps = self.layers().flat_map(|layer| &layer.steps);
        let steps = steps.filter(|item| item.step.version == 1);
        let in_steps = steps.flat_map(|item| texts_except(&item.typed, &["when"]));
        let in_steps =
            in_steps.map(|text| (text, "a step is not a template in version 1", IN_STEP));
        let files = self.documents.iter().filter(|file| file.version > 1);
        let elsewhere = files.flat_map(|file| texts_except(&file.node, &["steps", "overrides"]));
        let elsewhere = elsewhere.map(|text| (text, "only steps are rendered", OUTSIDE_STEPS));
        for ((text, start), why, fix) in in_steps.chain(elsewhere) {
            for (offset, expression) in expressions_with_variables(text, &defined) {
                let place = start.in_template(text, offset);
                let summary =
                    format!("{place}: `{expression}` stays as it is written, since {why}");
                // A YAML alias repeats a step.
                if seen.insert(summary.clone()) {
                    warnings.push(Finding::warning(Cause::NotRendered, summary, fix));
                }
            }
        }
        warnings
    }
}

/// Returns every scalar and map key inside `node` with its position, but for those under the keys
/// of `node` itself that are `left_out`.
fn texts_except<'a>(node: &'a Node, left_out: &[&str]) -> Vec<(&'a str, &'a Place)> {
    match &*node.value {
        Value::Null => Vec::new(),
        Value::Scalar { text, .. } => vec![(text, &node.place)],
        Value::List(items) => items.iter().flat_map(|it| texts_except(it, &[])).collect(),
        Value::Map(entries) => (entries.iter())
            .filter(|entry| !left_out.contains(&entry.key.as_str()))
            .flat_map(|entry| {
                let own = (entry.key.as_str(), &entry.place);
                [vec![own], texts_except(&entry.value, &[])].concat()
            })
            .collect(),
    }
}
