//! Gathers what the whole recipe says about apt, so that every transaction sees it.

use std::rc::Rc;

use crate::base::error::{Error, Result};
use crate::jetpack::facts::Facts;
use crate::recipe::Recipe;
use crate::resource::apt::Apt;
use crate::resource::apt::source::Source;

/// Returns apt's settings for a recipe. They have all of its sources from the start, so a lock made
/// on a fresh board is the same as one made after `apply`.
pub fn settings(recipe: &Recipe, facts: &Facts) -> Result<Apt> {
    let mut apt = Apt {
        mirrors: recipe.mirrors.clone(),
        l4t: facts.l4t.clone(),
        ..Apt::default()
    };
    let mut sources: Vec<Source> = Vec::new();
    for step in recipe.active_steps() {
        let effects = step.action.effects();
        (apt.wanted).extend(step.apt_packages().into_iter().map(|it| it.name));
        apt.unwanted.extend(effects.removes_packages);
        let Some(source) = effects.apt_source else {
            continue;
        };
        if let Some(earlier) = sources.iter().find(|it| it.clashes_with(&source)) {
            let message = format!(
                "the apt sources `{}` and `{}` have the same name or the same repository, so each run would change it again",
                earlier.name, source.name
            );
            return Err(Error::invalid(message).help("keep one step, with all the components"));
        }
        apt.edits.push(Rc::new(source.clone()));
        sources.push(source);
    }
    Ok(apt)
}
