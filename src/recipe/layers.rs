//! Merging a recipe's files: `extends` first, then `overrides`.

use std::collections::HashMap;
use std::sync::Arc;

use super::extends::{self, Document};
use super::read::{self, ConditionalStep, SECTIONS};
use crate::base::error::Result;
use crate::input::limits::OVERRIDES;
use crate::input::secrets::Secrets;
use crate::input::target::{Target, Vars, merge_vars};
use crate::input::template::{Condition, SECRETS};
use crate::input::{Entry, Fields, Node, Source, Value};

/// The contents of one recipe file or one override, or of several that have been merged.
#[derive(Debug, Clone)]
pub struct Layer {
    /// A map with the keys of `SECTIONS`.
    pub sections: Node,
    pub steps: Vec<ConditionalStep>,
    pub vars: Vars,
    /// Whether the layer says `steps: null`, which discards the steps of the layers under it.
    pub removes_steps: bool,
    /// Whether the layer says `vars: null`, which discards the variables of the layers under it.
    pub removes_vars: bool,
}

#[derive(Debug, Clone)]
pub struct Override {
    pub when: Condition,
    pub layer: Layer,
}

impl Layer {
    fn read(fields: &Fields, version: u32) -> Result<Self> {
        let sections = fields
            .entries
            .iter()
            .filter(|entry| SECTIONS.contains(&entry.key.as_str()));
        let steps = fields.or_default("steps", |list| list.each(|it| read::step(it, version)))?;
        // A step of version 1 may still read a variable of that name.
        let vars = fields.get("vars").and_then(|it| it.entries().ok());
        if let Some(entry) = vars.into_iter().flatten().find(|it| it.key == SECRETS)
            && version > 1
            && steps.iter().all(|it| it.step.version > 1)
        {
            let error = entry
                .place
                .error_unquoted("in version 2, a variable cannot be named `secrets`");
            return Err(error.help("move it to the top of the recipe, as `secrets: {NAME: {env: VARIABLE}}`, or rename it"));
        }
        Ok(Self {
            sections: Node::new(
                fields.place.clone(),
                Value::Map(sections.cloned().collect()),
            ),
            steps,
            vars: fields.or_default("vars", read::vars)?,
            removes_steps: fields.given("steps").is_some_and(Node::is_null),
            removes_vars: fields.given("vars").is_some_and(Node::is_null),
        })
    }

    pub fn merge(&mut self, over: &Self) {
        self.sections = merged(&self.sections, &over.sections, false);
        if over.removes_steps {
            self.steps.clear();
        }
        self.steps.extend(over.steps.iter().cloned());
        if over.removes_vars {
            self.vars.clear();
        }
        merge_vars(&mut self.vars, &over.vars);
    }
}

/// Merges the YAML value `over` onto `under`. Maps are merged recursively, except under `mirrors`,
/// and any other value replaces the old one. A null is kept, so that its key is still validated,
/// and later reads as absent.
pub fn merged(under: &Node, over: &Node, ignore_case: bool) -> Node {
    let (Value::Map(below), Value::Map(above)) = (&*under.value, &*over.value) else {
        return over.clone();
    };
    let id = |entry: &Entry| {
        if ignore_case {
            entry.key.to_lowercase()
        } else {
            entry.key.clone()
        }
    };
    let mut positions: HashMap<_, _> = below.iter().map(id).zip(0..).collect();
    let mut entries = below.clone();
    for entry in above {
        match positions.remove(&id(entry)) {
            // One mirror without brackets is still a list, and lists are replaced.
            Some(index) if entry.key == "mirrors" => entries[index] = entry.clone(),
            Some(index) => {
                let value = merged(&entries[index].value, &entry.value, entry.key == "sshd");
                entries[index] = Entry {
                    value,
                    ..entry.clone()
                };
            }
            None => entries.push(entry.clone()),
        }
    }
    Node::new(over.place.clone(), Value::Map(entries))
}

/// A recipe after it has been merged with the recipes that it `extends`. Its overrides are not
/// applied yet.
pub struct Merged {
    pub layer: Layer,
    pub overrides: Vec<Override>,
    pub targets: Vec<Target>,
    pub secrets: Secrets,
    pub documents: Vec<Document>,
}

pub fn read_all(source: Arc<Source>) -> Result<Merged> {
    let own_keys = [
        "version",
        "extends",
        "targets",
        "vars",
        "overrides",
        "steps",
        SECRETS,
    ];
    let keys = [&own_keys, &SECTIONS[..]].concat();
    let nothing = Node::new(source.place_at_byte(0), Value::Map(Vec::new()));
    let mut merged = Merged {
        layer: Layer::read(&nothing.fields(&[])?, 1)?,
        overrides: Vec::new(),
        targets: Vec::new(),
        secrets: Secrets::default(),
        documents: Vec::new(),
    };
    for document in extends::documents(&source)? {
        let (fields, version) = (document.node.fields(&keys)?, document.version);
        merged.layer.merge(&Layer::read(&fields, version)?);
        if fields.given("overrides").is_some() {
            merged.overrides = fields.or_default("overrides", |list| overrides(list, version))?;
        }
        if fields.given("targets").is_some() {
            merged.targets = fields.or_default("targets", read::targets)?;
        }
        if let Some(entry) = fields.entries.iter().find(|entry| entry.key == SECRETS) {
            if version == 1 {
                let error = entry.place.error_unquoted("`secrets` needs `version: 2`");
                return Err(error
                    .help("add `version: 2` to this file; `{{ }}` is then rendered in its steps"));
            }
            merged.secrets.merge(&entry.value)?;
        }
        merged.documents.push(document);
    }
    Ok(merged)
}

fn overrides(list: &Node, version: u32) -> Result<Vec<Override>> {
    if let Some(extra) = list.items().get(OVERRIDES) {
        return Err(extra
            .place
            .error(format!(
                "there are more overrides than the limit of {OVERRIDES}"
            ))
            .help("give each target `vars` instead"));
    }
    let keys = [&["when", "vars", "steps"], &SECTIONS[..]].concat();
    list.each(|node| {
        let fields = node.fields(&keys)?;
        Ok(Override {
            when: fields.required("when", Condition::read)?,
            layer: Layer::read(&fields, version)?,
        })
    })
}
