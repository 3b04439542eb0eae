//! Resolves the recipe's `steps` section. Each kind of step makes its own resources; this module
//! handles names, conditions and conflicts.

use std::collections::HashSet;

use super::{ResolveContext, Resolved};
use crate::base::error::Error;
use crate::plan::{Planned, Skip, Step};
use crate::recipe::steps;

pub fn resolve(context: &ResolveContext, resolved: &mut Resolved) -> Planned<()> {
    let (mut after_apt_changes, mut written) = (false, HashSet::new());
    for item in &context.recipe.steps {
        let around = steps::StepContext {
            answers: context.answers,
            mirrors: &context.recipe.mirrors,
            transaction: context.transaction(Vec::new()),
            after_apt_changes,
            venv: context.recipe.venv(),
            is_named: item.name.is_some(),
            is_skipped: item.skipped.is_some(),
            version: item.version,
        };
        let mut steps = item.action.steps(&around)?;
        if let Some(name) = &item.name {
            rename(&mut steps, &crate::base::text::without_url_passwords(name));
        }
        if let Some(condition) = &item.skipped {
            let skip = |step: Step| {
                Step::new(Skip {
                    id: step.id,
                    reason: format!("`{condition}` is false"),
                })
            };
            resolved.steps.extend(steps.into_iter().map(skip));
            continue;
        }
        resolved.add_once(item.action.prerequisites(&around)?);
        resolved.steps.extend(steps);
        let effects = item.action.effects();
        if let Some(path) = effects.writes.filter(|path| !written.insert(*path)) {
            let message = format!("two steps write {path}, so each run would change it again");
            return Err(Error::invalid(message)
                .help("keep one, or give them `when` conditions that exclude each other")
                .into());
        }
        after_apt_changes |= effects.may_change_apt_config;
    }
    Ok(())
}

fn rename(steps: &mut [Step], name: &str) {
    let is_alone = steps.len() == 1;
    for step in steps {
        step.id = match is_alone {
            true => name.to_owned(),
            false => format!("{name} ({})", step.id),
        };
    }
}
