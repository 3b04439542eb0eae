//! How a kind of step is written, and the reader and schema that follow from that.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::Action;
use crate::base::error::Result;
use crate::input::values::State;
use crate::input::{Entry, Fields, Node, Value, from_node, schema};

/// The YAML rules of one kind of step that its struct's fields cannot express. Most kinds set only
/// `KEY`.
pub trait Syntax: DeserializeOwned + JsonSchema {
    /// The key that names this kind in a recipe, such as `apt`.
    const KEY: &str;

    /// The optional keys of which a step must have exactly one, unless it has `state: absent`.
    const ONE_OF: &[&str] = &[];

    /// The key whose value may stand for the whole map, as `pip: onnx` does for
    /// `pip: {packages: onnx}`.
    const SHORTHAND: Option<&str> = None;

    /// The keys whose text a shell runs. What a template renders there may have no sign of the shell.
    const SHELL_KEYS: &[&str] = &[];

    /// The keys whose templates may read `secrets`. The step must either write them into the file at
    /// its `path`, or mask them itself by [`StepContext::secrets`](super::StepContext::secrets).
    const SECRET_KEYS: &[&str] = &[];

    /// Reads the value under [`KEY`](Self::KEY). A kind overrides this to check keys against each other.
    fn read(node: &Node) -> Result<Self> {
        from_node(node)
    }
}

/// One kind of step with its type erased, so that all kinds fit in one list.
#[derive(Debug)]
pub struct Kind {
    pub key: &'static str,
    pub read: fn(&Node) -> Result<Rc<dyn Action>>,
    /// Checks each key by itself, for a step whose other keys are not known yet.
    pub check_keys: fn(&Node) -> Result<()>,
    /// Checks that the step has exactly one key of [`Syntax::ONE_OF`], whatever its value.
    pub check_one_of: fn(&Node) -> Result<()>,
    pub shell_keys: &'static [&'static str],
    pub secret_keys: &'static [&'static str],
    /// Returns the JSON Schema for editors. It has the usual spellings, and `read` accepts more.
    pub schema: fn() -> Json,
}

impl Kind {
    pub(super) const fn of<T: Syntax + Action + 'static>() -> Self {
        Self {
            key: T::KEY,
            read: read::<T>,
            check_keys: check_keys::<T>,
            check_one_of: |node| one_of::<T>(&written_out::<T>(node)).map(drop),
            shell_keys: T::SHELL_KEYS,
            secret_keys: T::SECRET_KEYS,
            schema: schema::<T>,
        }
    }
}

fn read<T: Syntax + Action + 'static>(node: &Node) -> Result<Rc<dyn Action>> {
    let node = &written_out::<T>(node);
    let step = T::read(node)?;
    // Serde took a null for a key that is left out, so the step would have none of them.
    if let Some(given) = one_of::<T>(node)?.filter(|it| it.value.is_null()) {
        return Err(given.value.expected("text"));
    }
    Ok(Rc::new(step))
}

fn check_keys<T: Syntax>(node: &Node) -> Result<()> {
    let node = &written_out::<T>(node);
    // A kind's own `read` may take further spellings, so an error counts only if it gives that too.
    match (from_node::<T>(node), T::read(node)) {
        (Err(of_a_key), Err(of_the_step)) if of_a_key == of_the_step => Err(of_a_key),
        _ => Ok(()),
    }
}

/// Returns the step's entry among the keys of [`Syntax::ONE_OF`], if its kind has such keys.
fn one_of<T: Syntax>(node: &Node) -> Result<Option<&Entry>> {
    if T::ONE_OF.is_empty() {
        return Ok(None);
    }
    let (place, entries) = (&node.place, node.entries()?);
    // A state that is still a template may come out as `absent`.
    let is_present = |it: &Entry| from_node::<State>(&it.value).is_ok_and(|it| it.is_present());
    if (entries.iter()).any(|it| it.key == "state" && !it.value.is_null() && !is_present(it)) {
        return Ok(None);
    }
    let given = Fields { place, entries }.one_of(&format!("`{}`", T::KEY), T::ONE_OF);
    given.map(Some)
}

/// Returns the map that a step's [shorthand](Syntax::SHORTHAND) stands for.
fn written_out<T: Syntax>(node: &Node) -> Node {
    match T::SHORTHAND {
        Some(key) if !node.is_map() => map_of_one(key, node),
        _ => node.clone(),
    }
}

fn map_of_one(key: &str, value: &Node) -> Node {
    let entry = Entry {
        key: key.to_owned(),
        place: value.place.clone(),
        value: value.clone(),
    };
    Node::new(value.place.clone(), Value::Map(vec![entry]))
}

fn schema<T: Syntax>() -> Json {
    let mut whole = schema::derived::<T>();
    if !T::ONE_OF.is_empty() {
        whole["if"] = json!({"required": ["state"], "properties": {"state": {"const": "absent"}}});
        whole["else"] = schema::exactly_one(json!({}), T::ONE_OF);
    }
    match T::SHORTHAND {
        Some(key) => schema::any([whole["properties"][key].clone(), whole]),
        None => whole,
    }
}
