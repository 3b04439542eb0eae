//! Adapts one step to a target: evaluates its `when`, and renders its templates.

use std::rc::Rc;

use super::read::ConditionalStep;
use super::steps::Action;
use super::{RecipeFile, RecipeStep, SecretStep};
use crate::base::error::Result;
use crate::input::template::Scope;
use crate::input::{Node, names};

impl RecipeFile {
    pub(super) fn step_in(&self, scope: &Scope, item: &ConditionalStep) -> Result<RecipeStep> {
        match &item.when {
            Some(when) if !when.holds(scope)? => {
                // A skipped step may use variables that this target lacks.
                let rendered = (item.step.version > 1).then(|| self.masked_step(scope, item));
                let step = rendered.and_then(Result::ok);
                Ok(RecipeStep {
                    skipped: Some(when.to_string()),
                    secret: None,
                    ..step.unwrap_or_else(|| item.step.clone())
                })
            }
            _ => self.rendered_step(scope, item),
        }
    }

    /// Renders a step whatever its `when`. A step that holds a secret is rendered twice.
    pub(super) fn rendered_step(
        &self,
        scope: &Scope,
        item: &ConditionalStep,
    ) -> Result<RecipeStep> {
        let mut step = self.masked_step(scope, item)?;
        if step.secret.is_some() && self.reads_secrets {
            let scope = scope.with_secrets(&self.secrets, true);
            let action = action_of(item, &item.value.render(&scope)?, &scope)?;
            let texts = scope.texts_with_secrets();
            step.secret = Some(SecretStep::Revealed { action, texts });
        }
        Ok(step)
    }

    /// Renders a step with a mask in place of each secret.
    fn masked_step(&self, scope: &Scope, item: &ConditionalStep) -> Result<RecipeStep> {
        let mut step = item.step.clone();
        if step.version == 1 || item.templates().is_empty() {
            step.action = step.action.rendered(scope)?.unwrap_or(step.action);
            return Ok(step);
        }
        let scope = scope.with_secrets(&self.secrets, false);
        if let Some(name) = &item.name {
            step.name = Some(names::argument(&name.render(&scope)?)?);
        }
        step.action = action_of(item, &item.value.render(&scope)?, &scope)?;
        step.secret = (!scope.texts_with_secrets().is_empty()).then_some(SecretStep::Unread);
        Ok(step)
    }
}

/// Reads a step's rendered keys, and renders the template file that they may name.
fn action_of(item: &ConditionalStep, node: &Node, scope: &Scope) -> Result<Rc<dyn Action>> {
    let action = (item.kind.read)(node).map_err(|error| {
        let advice = error.help.clone().unwrap_or_default();
        error.help(format!("for {}: {advice}", scope.target_name()))
    })?;
    Ok(action.rendered(scope)?.unwrap_or(action))
}
