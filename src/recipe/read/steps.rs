//! Reads an item of `steps`: its `name`, its `when`, and which kind of step it is. That kind then
//! reads its own keys.

use crate::base::error::Result;
use crate::input::template::Condition;
use crate::input::{Node, names};
use crate::recipe::RecipeStep;
use crate::recipe::steps::KINDS;

#[derive(Debug, Clone)]
pub struct ConditionalStep {
    pub when: Option<Condition>,
    pub step: RecipeStep,
    pub typed: Node,
}

pub fn step(node: &Node, version: u32) -> Result<ConditionalStep> {
    let keys: Vec<_> = KINDS.iter().map(|kind| kind.key).collect();
    let fields = node.fields(&[&keys[..], &["name", "when"]].concat())?;
    let given = fields.one_of("a step", &keys)?;
    let kind = KINDS.iter().find(|kind| kind.key == given.key);
    let kind = kind.expect("`one_of` gives one of the keys");
    let step = RecipeStep {
        kind: kind.key,
        action: (kind.read)(&given.value)?,
        name: fields.optional("name", names::argument)?,
        skipped: None,
        version,
    };
    // An empty `when` is a mistake, not a wish to run everywhere.
    let when = fields.given("when").map(Condition::read).transpose()?;
    Ok(ConditionalStep {
        when,
        step,
        typed: node.clone(),
    })
}
