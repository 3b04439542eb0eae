//! A YAML value whose texts may be templates. Rendering it gives an ordinary value, in which each
//! text keeps the position of its template, so any reader can check it.

use serde_json::Value as Json;

use crate::base::error::Result;
use crate::input::template::{Scope, Template};
use crate::input::{Entry, Node, Place, Value};

#[derive(Debug)]
pub enum ValueTemplate {
    /// A value with no template anywhere in it.
    Literal(Node),
    Text(Place, Template),
    /// A text that a shell will run.
    ShellCode(Place, Template),
    List(Place, Vec<Self>),
    /// A map, as pairs of a key and its value.
    Map(Place, Vec<[Self; 2]>),
}

fn scalar(place: &Place, text: String) -> Node {
    Node::new(place.clone(), Value::Scalar { text, plain: false })
}

impl ValueTemplate {
    /// Finds the templates in `node`. If `shell_keys` names keys that hold shell code, the map and
    /// its keys must be typed out, since a variable could otherwise supply such a key.
    pub fn read(node: &Node, shell_keys: &[&str]) -> Result<Self> {
        let place = node.place.clone();
        let found = match &*node.value {
            Value::Scalar { text, .. } if shell_keys.is_empty() => {
                Template::of_value(text, &place)?.map(|it| Self::Text(place, it))
            }
            Value::List(_) if shell_keys.is_empty() => {
                Some(Self::List(place, node.each(|it| Self::read(it, &[]))?))
            }
            Value::Map(entries) => {
                let pairs = entries.iter().map(|it| Self::read_entry(it, shell_keys));
                Some(Self::Map(place, pairs.collect::<Result<_>>()?))
            }
            _ => None,
        };
        let found = found.filter(|it| !it.templates().is_empty());
        Ok(found.unwrap_or_else(|| Self::Literal(node.clone())))
    }

    fn read_entry(entry: &Entry, shell_keys: &[&str]) -> Result<[Self; 2]> {
        let key = Self::read(&scalar(&entry.place, entry.key.clone()), shell_keys)?;
        let is_shell = shell_keys.contains(&entry.key.as_str());
        let value = match Self::read(&entry.value, &[])? {
            Self::Text(place, template) if is_shell => {
                template.check_as_shell_code()?;
                Self::ShellCode(place, template)
            }
            _ if is_shell => Self::Literal(entry.value.clone()),
            value => value,
        };
        Ok([key, value])
    }

    /// Returns every template in the value, with its position.
    pub fn templates(&self) -> Vec<(&Place, &Template)> {
        match self {
            Self::Literal(_) => Vec::new(),
            Self::Text(place, it) | Self::ShellCode(place, it) => vec![(place, it)],
            Self::List(_, items) => items.iter().flat_map(Self::templates).collect(),
            Self::Map(_, pairs) => pairs.iter().flatten().flat_map(Self::templates).collect(),
        }
    }

    /// Returns the templates of the value, but for those in the values of the keys `left_out`. Map
    /// keys are never left out.
    pub fn templates_except(&self, left_out: &[&str]) -> Vec<(&Place, &Template)> {
        let Self::Map(_, pairs) = self else {
            return self.templates();
        };
        let mut found = Vec::new();
        for [key, value] in pairs {
            let is_left_out = |key: &Node| key.text().is_ok_and(|key| left_out.contains(&key));
            match (key, value) {
                (Self::Literal(key), Self::Map(_, inner)) if is_left_out(key) => {
                    found.extend(inner.iter().flat_map(|[key, _]| key.templates()));
                }
                (Self::Literal(key), _) if is_left_out(key) => {}
                _ => found.extend([key, value].into_iter().flat_map(Self::templates)),
            }
        }
        found
    }

    pub fn render(&self, scope: &Scope) -> Result<Node> {
        self.render_where(scope, &|_| true)
    }

    /// Renders the templates that `is_wanted` accepts, and gives a null for each of the others.
    pub fn render_where(
        &self,
        scope: &Scope,
        is_wanted: &dyn Fn(&Template) -> bool,
    ) -> Result<Node> {
        self.fill(&|part| match part {
            Self::Text(place, it) if is_wanted(it) => {
                Ok(Some(node_of(place, it.render_value(scope)?)))
            }
            Self::ShellCode(place, it) if is_wanted(it) => {
                Ok(Some(scalar(place, it.render_shell_code(scope)?)))
            }
            _ => Ok(None),
        })
    }

    /// Returns the value with a null for each template, which a reader takes as left out.
    pub fn without_templates(&self) -> Result<Node> {
        self.fill(&|_| Ok(None))
    }

    /// Builds the value, with what `render` gives for each template.
    fn fill(&self, render: &dyn Fn(&Self) -> Result<Option<Node>>) -> Result<Node> {
        let (place, value) = match self {
            Self::Literal(node) => return Ok(node.clone()),
            Self::Text(place, _) | Self::ShellCode(place, _) => match render(self)? {
                Some(node) => return Ok(node),
                None => (place, Value::Null),
            },
            Self::List(place, parts) => {
                let (mut items, mut unknown) = (Vec::new(), Vec::new());
                for part in parts {
                    match (part, part.fill(render)?) {
                        (Self::Text(..), node) if node.is_null() => unknown.push(node),
                        // A variable that is a list adds its items.
                        (Self::Text(..), node) => items.extend_from_slice(node.items()),
                        (_, node) => items.push(node),
                    }
                }
                // A reader stops at its first error, so the known items go first.
                items.append(&mut unknown);
                (place, Value::List(items))
            }
            Self::Map(place, pairs) => (place, Value::Map(Self::fill_map(pairs, render)?)),
        };
        Ok(Node::new(place.clone(), value))
    }

    fn fill_map(
        pairs: &[[Self; 2]],
        render: &dyn Fn(&Self) -> Result<Option<Node>>,
    ) -> Result<Vec<Entry>> {
        let mut entries: Vec<Entry> = Vec::new();
        for [key, value] in pairs {
            let (name, value) = (key.fill(render)?, value.fill(render)?);
            // A reader that meets this entry fails at the key's template.
            let text = if name.is_null() { "" } else { name.text()? };
            if !name.is_null() && entries.iter().any(|entry| entry.key == text) {
                let error = name.place.error(format!("duplicate key `{text}`"));
                return Err(error.help("two keys are rendered alike; keep one"));
            }
            entries.push(Entry {
                key: text.to_owned(),
                place: name.place.clone(),
                value,
            });
        }
        Ok(entries)
    }
}

/// Converts a rendered value to YAML, all of which is at `place`.
fn node_of(place: &Place, value: Json) -> Node {
    let entry = |(key, value)| Entry {
        key,
        place: place.clone(),
        value: node_of(place, value),
    };
    let value = match value {
        Json::Null => Value::Null,
        Json::Array(items) => Value::List(items.into_iter().map(|it| node_of(place, it)).collect()),
        Json::Object(map) => Value::Map(map.into_iter().map(entry).collect()),
        Json::String(text) => return scalar(place, text),
        other => return scalar(place, other.to_string()),
    };
    Node::new(place.clone(), value)
}
