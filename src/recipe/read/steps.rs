//! Reads an item of `steps`: its `name`, its `when`, and which kind of step it is. That kind then
//! reads its own keys, at once or, if they have templates, for each target.

use std::rc::Rc;

use super::format_version;
use super::value_template::ValueTemplate;
use crate::base::error::{Error, Result};
use crate::input::template::{Condition, SECRETS, Scope, Template};
use crate::input::{Node, Place, names};
use crate::recipe::RecipeStep;
use crate::recipe::steps::{Action, KINDS, Kind, LOCKED_KINDS, UNLOCKED_KEYS, Unrendered};

/// The key that marks a step of an older format, as the normal form of mixed files needs to.
pub const STEP_VERSION: &str = "recipe_version";

/// A step as the recipe has it, before it is adapted to a target.
#[derive(Debug, Clone)]
pub struct ConditionalStep {
    pub when: Option<Condition>,
    /// The step. Its action is [`Unrendered`] if `value` has templates.
    pub step: RecipeStep,
    pub typed: Node,
    pub kind: &'static Kind,
    /// The value under the kind's key.
    pub value: Rc<ValueTemplate>,
    pub name: Option<Rc<ValueTemplate>>,
}

impl ConditionalStep {
    /// Whether the kind's keys have templates, so that they can be read only for a target.
    pub fn is_templated(&self) -> bool {
        !matches!(*self.value, ValueTemplate::Literal(_))
    }

    /// Returns the templates in the step's texts, and the one in the file that it names.
    pub fn templates(&self) -> Vec<&Template> {
        let texts = self.name.iter().chain([&self.value]);
        let texts = texts.flat_map(|it| it.templates()).map(|(_, it)| it);
        texts.chain(self.step.action.template()).collect()
    }

    /// Checks the step as far as it can be rendered without the templates that `is_unknown` picks.
    pub fn check_in_part(
        &self,
        scope: &Scope,
        is_unknown: &dyn Fn(&Template) -> bool,
    ) -> Result<()> {
        let node = self.value.render_where(scope, &|it| !is_unknown(it))?;
        let mut unknown = self.value.templates();
        unknown.retain(|(_, it)| is_unknown(it));
        check_known_keys(self.kind, &node, &unknown)
    }

    /// Returns the templates that decide what the step downloads, or `None` if it has no template or
    /// is of a kind that downloads nothing.
    pub fn locked_templates(&self) -> Option<Vec<&Template>> {
        let templates = self.value.templates_except(UNLOCKED_KEYS).into_iter();
        (self.is_templated() && LOCKED_KINDS.contains(&self.kind.key))
            .then(|| templates.map(|(_, it)| it).collect())
    }
}

/// Reads a step of a file whose format has this `version`.
pub fn step(node: &Node, version: u32) -> Result<ConditionalStep> {
    let keys: Vec<_> = KINDS.iter().map(|kind| kind.key).collect();
    let own_keys = &["name", "when", STEP_VERSION][..if version > 1 { 3 } else { 2 }];
    let fields = node.fields(&[&keys[..], own_keys].concat())?;
    let version = (fields.optional(STEP_VERSION, format_version)?).unwrap_or(version);
    let given = fields.one_of("a step", &keys)?;
    let kind = KINDS.iter().find(|kind| kind.key == given.key);
    let kind = kind.expect("`one_of` gives one of the keys");
    let find_templates = |node: &Node, shell_keys: &[&str]| match version {
        1 => Ok(ValueTemplate::Literal(node.clone())),
        _ => ValueTemplate::read(node, shell_keys),
    };
    let value = find_templates(&given.value, kind.shell_keys)?;
    let name = fields.optional("name", |node| find_templates(node, &[]))?;
    let public = value.templates_except(kind.secret_keys).into_iter();
    let mut public = public.chain(name.iter().flat_map(ValueTemplate::templates));
    if let Some((place, _)) = public.find(|(_, template)| template.reads(SECRETS)) {
        return Err(misplaced_secret(place));
    }
    let action: Rc<dyn Action> = match &value {
        ValueTemplate::Literal(node) => (kind.read)(node)?,
        _ => {
            check_known_keys(kind, &value.without_templates()?, &value.templates())?;
            Rc::new(Unrendered::new(kind.key, &given.value))
        }
    };
    let step = RecipeStep {
        kind: kind.key,
        action,
        name: fields.optional("name", names::argument)?,
        skipped: None,
        version,
        secret: None,
    };
    // An empty `when` is a mistake, not a wish to run everywhere.
    let when = fields.given("when").map(Condition::read).transpose()?;
    Ok(ConditionalStep {
        when,
        step,
        typed: node.clone(),
        kind,
        value: Rc::new(value),
        name: name.map(Rc::new),
    })
}

fn misplaced_secret(place: &Place) -> Error {
    let keys = KINDS.iter().flat_map(|kind| {
        let keys = kind.secret_keys.iter();
        keys.map(|key| format!("`{}.{key}`", kind.key))
    });
    place
        .error("a secret cannot be used here, since this value is shown and recorded")
        .help(format!(
            "a secret can be in {}",
            Vec::from_iter(keys).join(", ")
        ))
}

/// Checks a step's keys and their values. `node` has a null for each of the `unknown` templates.
fn check_known_keys(kind: &Kind, node: &Node, unknown: &[(&Place, &Template)]) -> Result<()> {
    let is_at = |error: &Error, place: &Place| error.message.starts_with(&format!("{place}:"));
    match (kind.check_keys)(node) {
        Err(error) if unknown.iter().any(|(place, _)| is_at(&error, place)) => {}
        outcome => outcome?,
    }
    // A key that is empty here has a template for its name.
    match node.entries() {
        Ok(entries) if entries.iter().all(|it| !it.key.is_empty()) => (kind.check_one_of)(node),
        _ => Ok(()),
    }
}
