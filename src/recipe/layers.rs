//! Merging a recipe's files: `extends` first, then `overrides`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::find::find;
use super::read::{self, ConditionalStep, SECTIONS};
use crate::base::error::Result;
use crate::input::limits::{EXTENDS_DEPTH, OVERRIDES};
use crate::input::target::{Target, Vars, merge_vars};
use crate::input::template::Condition;
use crate::input::{Entry, Fields, Node, Source, Value, yaml};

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
        Ok(Self {
            sections: Node::new(
                fields.place.clone(),
                Value::Map(sections.cloned().collect()),
            ),
            steps: fields
                .or_default("steps", |list| list.each(|node| read::step(node, version)))?,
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
}

pub fn read_all(source: Arc<Source>) -> Result<Merged> {
    let keys = [
        &[
            "version",
            "extends",
            "targets",
            "vars",
            "overrides",
            "steps",
        ],
        &SECTIONS[..],
    ]
    .concat();
    let nothing = Node::new(source.place_at_byte(0), Value::Map(Vec::new()));
    let mut merged = Merged {
        layer: Layer::read(&nothing.fields(&[])?, 1)?,
        overrides: Vec::new(),
        targets: Vec::new(),
    };
    for document in chain(source)?.iter().rev() {
        let fields = document.fields(&keys)?;
        let version = fields.optional("version", format_version)?.unwrap_or(1);
        merged.layer.merge(&Layer::read(&fields, version)?);
        if fields.given("overrides").is_some() {
            merged.overrides = fields.or_default("overrides", |list| overrides(list, version))?;
        }
        if fields.given("targets").is_some() {
            merged.targets = fields.or_default("targets", read::targets)?;
        }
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

/// Parses a recipe and follows its `extends`, and returns the documents with the recipe's own
/// first. Fails on a cycle, on too long a chain, or on an unknown format version.
fn chain(mut source: Arc<Source>) -> Result<Vec<Node>> {
    let identity = |source: &Source| {
        source
            .path
            .as_ref()
            .and_then(|path| path.canonicalize().ok())
            .unwrap_or_else(|| PathBuf::from(&source.name))
    };
    let mut documents = Vec::new();
    let mut seen = Vec::new();
    loop {
        let document = yaml::parse(&source)?;
        if document.is_null() {
            return Ok(documents);
        }
        // Keys are checked later, so that a newer format is not reported as a misspelt key.
        let fields = Fields {
            place: &document.place,
            entries: document.entries()?,
        };
        fields.optional("version", format_version)?;
        documents.push(document.clone());
        seen.push(identity(&source));
        let Some(extends) = fields.get("extends") else {
            return Ok(documents);
        };
        let name = extends.word()?;
        source = find(Path::new(name), &source.resolve(name))
            .map_err(|error| extends.place.locate(error))?;
        if seen.contains(&identity(&source)) {
            return Err(extends
                .place
                .error(format!(
                    "`extends` makes a cycle: it leads back to {}",
                    source.name
                ))
                .help(
                    "remove one `extends`; a built-in recipe of the same name is `builtin:NAME`",
                ));
        }
        if seen.len() > EXTENDS_DEPTH {
            return Err(extends
                .place
                .error(format!(
                    "`extends` is deeper than the limit of {EXTENDS_DEPTH} files"
                ))
                .help("join some of the files"));
        }
    }
}

fn format_version(node: &Node) -> Result<u32> {
    let typed = node.word()?;
    match typed.parse::<crate::base::version::Version>() {
        Ok(version)
            if matches!(version.major(), 1 | 2)
                && version.parts()[1..].iter().all(|part| *part == 0) =>
        {
            Ok(version.major())
        }
        Ok(version) if version.major() >= 1 => Err(node
            .place
            .error(format!(
                "this recipe has format version {version}, and this jsetup reads versions 1 and 2"
            ))
            .help("upgrade jsetup")),
        _ => Err(node
            .place
            .error(format!("`{typed}` is not a recipe format version"))
            .help("write `version: 2`")),
    }
}
