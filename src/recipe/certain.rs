//! Renders the steps that a target is certain to get, so that their mistakes are found before any
//! machine is contacted. What depends on the target's facts is found later, by `for_target`.

use super::layers::Layer;
use super::read::ConditionalStep;
use super::{RecipeFile, RecipeStep};
use crate::base::error::Result;
use crate::input::target::{Address, Target};
use crate::input::template::{Scope, Template};

impl RecipeFile {
    /// Fails if a step that one of `targets` is certain to get cannot be rendered for it. That
    /// includes a missing secret, and an inventory value that jsetup cannot evaluate.
    pub(super) fn check_before_connecting(&self, targets: &[Target]) -> Result<()> {
        if self.reads_secrets {
            self.secrets.read_available();
        }
        let renders_steps = self.documents.iter().any(|file| file.version > 1);
        if targets.is_empty() && renders_steps {
            return self.check_without_target();
        }
        for target in targets
            .iter()
            .filter(|it| renders_steps || !it.withheld.is_empty())
        {
            let Some((layer, scope)) = self.certain_layer(target)? else {
                continue;
            };
            for item in &layer.steps {
                if let Some(when) = &item.when {
                    when.check_withheld(&scope)?;
                    if when.holds(&scope) != Ok(true) {
                        continue;
                    }
                }
                (item.templates().iter()).try_for_each(|it| it.check_withheld(&scope))?;
                self.check_step(item, &scope, &|it| it.reads("facts"))?;
            }
        }
        Ok(())
    }

    /// Checks the steps with the recipe's own variables, where no target is given.
    fn check_without_target(&self) -> Result<()> {
        if (self.overrides.iter()).any(|(over, _)| changes_others(&over.layer)) {
            return Ok(());
        }
        let target = Target {
            name: "any target".to_owned(),
            ..Target::at(Address::Local)
        };
        let scope = Scope::without_facts(&target, &self.layer.vars);
        let mut steps = self.layer.steps.iter().filter(|item| item.when.is_none());
        steps.try_for_each(|item| {
            self.check_step(item, &scope, &|it| it.reads("facts") || it.reads("target"))
        })
    }

    fn check_step(
        &self,
        item: &ConditionalStep,
        scope: &Scope,
        is_unknown: &dyn Fn(&Template) -> bool,
    ) -> Result<()> {
        let templates = item.templates();
        if item.step.version == 1 || templates.is_empty() {
            return Ok(());
        }
        let masked = scope.with_secrets(&self.secrets, false);
        // A template file that a variable names may read facts too.
        let names_unknown_file = item.is_templated()
            && item.step.action.template().is_none()
            && !item.step.action.to_json()["template"].is_null();
        if !names_unknown_file && !templates.iter().any(|it| is_unknown(it)) {
            return self.rendered_step(scope, item).map(drop);
        }
        if item.is_templated() {
            item.check_in_part(&masked, is_unknown)?;
        }
        let mut needing = templates.iter().filter(|_| self.reads_secrets);
        needing.try_for_each(|it| it.check_secret_values(&self.secrets))
    }

    /// Returns the recipe with the overrides that hold for a target whatever its facts, and the scope
    /// of its steps. It is `None` if the facts decide which variables and steps there are.
    fn certain_layer(&self, target: &Target) -> Result<Option<(Layer, Scope)>> {
        let mut layer = self.layer.clone();
        for (over, _) in &self.overrides {
            let scope = Scope::without_facts(target, &layer.vars);
            over.when.check_withheld(&scope)?;
            match over.when.holds(&scope) {
                Ok(true) => layer.merge(&over.layer),
                Err(_) if changes_others(&over.layer) => return Ok(None),
                Ok(false) | Err(_) => {}
            }
        }
        let scope = Scope::without_facts(target, &layer.vars);
        Ok(Some((layer, scope)))
    }

    /// Returns the steps with templates that download, as they are rendered without facts: with the
    /// recipe's own variables, and for each of its targets.
    pub fn rendered_downloads(&self) -> Vec<RecipeStep> {
        let mut steps = Vec::new();
        for target in self.targets.iter().chain([&Target::at(Address::Local)]) {
            let scope = Scope::without_facts(target, &self.layer.vars);
            let (layer, scope) =
                (self.certain_layer(target).ok().flatten()).unwrap_or((self.layer.clone(), scope));
            let locked = layer
                .steps
                .iter()
                .filter(|it| it.locked_templates().is_some());
            steps.extend(locked.flat_map(|item| self.rendered_step(&scope, item)));
        }
        steps
    }
}

/// Whether an override bears on the steps of the layers under it.
fn changes_others(layer: &Layer) -> bool {
    layer.removes_steps || layer.removes_vars || !layer.vars.is_empty()
}
