//! A YAML value with its position, and the ways of reading one as people type it.

use std::sync::Arc;

use serde_json::Value as Json;

use super::{Place, ansible, suggest};
use crate::base::error::{Error, Result};

#[derive(Debug, Clone)]
pub struct Node {
    pub place: Place,
    pub value: Arc<Value>,
    /// The value's YAML tag without its `!`, if it is one of the tags that the parser was told to
    /// accept.
    pub tag: Option<Arc<str>>,
}

#[derive(Debug)]
pub enum Value {
    Null,
    /// A single value, which is `plain` if it has no quotes.
    Scalar {
        text: String,
        plain: bool,
    },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub key: String,
    pub place: Place,
    pub value: Node,
}

pub fn truth_of(word: &str) -> Option<bool> {
    let is_any = |words: [&str; 3]| {
        words
            .iter()
            .any(|known| word.trim().eq_ignore_ascii_case(known))
    };
    is_any(["true", "yes", "on"])
        .then_some(true)
        .or(is_any(["false", "no", "off"]).then_some(false))
}

impl Node {
    pub fn new(place: Place, value: Value) -> Self {
        Self {
            place,
            value: Arc::new(value),
            tag: None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(*self.value, Value::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(*self.value, Value::Map(_))
    }

    pub fn expected(&self, what: &str) -> Error {
        let (found, help) = match &*self.value {
            Value::Null => ("nothing", "give it a value; empty text is written \"\""),
            Value::Scalar { .. } => (
                "a single value",
                "a map is written `key: value`, with a space after the colon",
            ),
            Value::List(_) => (
                "a list",
                "remove the `- ` or the brackets, or quote text that starts with `[`",
            ),
            Value::Map(_) => (
                "a map",
                "check the indentation, and quote text that holds `: ` or starts with `{`",
            ),
        };
        self.place
            .error(format!("expected {what}, found {found}"))
            .help(help)
    }

    /// Returns a scalar's text exactly as written. Fails if the node is a list, a map or null.
    pub fn text(&self) -> Result<&str> {
        match &*self.value {
            Value::Scalar { text, .. } => Ok(text),
            _ => Err(self.expected("text")),
        }
    }

    /// Returns a scalar's text with leading and trailing whitespace trimmed. Fails if the node is a
    /// list, a map or null.
    pub fn word(&self) -> Result<&str> {
        self.text().map(str::trim)
    }

    pub fn truth(&self) -> Option<bool> {
        match &*self.value {
            Value::Scalar { text, .. } => truth_of(text),
            _ => None,
        }
    }

    pub fn boolean(&self) -> Result<bool> {
        match self.word()?.to_lowercase().as_str() {
            "1" | "y" => Ok(true),
            "0" | "n" => Ok(false),
            word => truth_of(word).ok_or_else(|| {
                self.place
                    .error(format!("`{word}` is neither true nor false"))
                    .help("write `true` or `false`")
            }),
        }
    }

    /// Returns the value in `choices` whose name is this node's text, ignoring letter case and
    /// reading `_` or a space as `-`. For any other text, the error says that it is not `what`, and
    /// suggests a name.
    pub fn choice<T: Copy>(&self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        let typed = self.word()?;
        let word = typed.to_lowercase().replace(['_', ' '], "-");
        let found = choices.iter().find(|(name, _)| *name == word);
        found.map(|(_, value)| *value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            self.place.error(format!("`{typed}` is not {what}")).help(
                ansible::advice_for_state(&word, &names).unwrap_or_else(|| suggest(typed, &names)),
            )
        })
    }

    /// Returns the items of a list. A node that is not a list is returned as the only item.
    pub fn items(&self) -> &[Node] {
        match &*self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn each<T>(&self, read: impl FnMut(&Node) -> Result<T>) -> Result<Vec<T>> {
        self.items().iter().map(read).collect()
    }

    /// Applies `read` to each name in a list. A single scalar such as `a, b` is split at its
    /// commas.
    pub fn each_name<T>(&self, read: impl Fn(&Node) -> Result<T>) -> Result<Vec<T>> {
        let Value::Scalar { text, plain } = &*self.value else {
            return self.each(read);
        };
        let part = |text: &str| {
            Node::new(
                self.place.clone(),
                Value::Scalar {
                    text: text.to_owned(),
                    plain: *plain,
                },
            )
        };
        text.split(',').map(|name| read(&part(name))).collect()
    }

    pub fn entries(&self) -> Result<&[Entry]> {
        match &*self.value {
            Value::Map(entries) => Ok(entries),
            _ => Err(self.expected("a map of keys and values")),
        }
    }

    /// Converts the node to JSON. The function `plain` gives each unquoted value its type.
    pub fn to_json(&self, plain: &impl Fn(&str) -> Json) -> Json {
        match &*self.value {
            Value::Null => Json::Null,
            Value::List(items) => items.iter().map(|item| item.to_json(plain)).collect(),
            Value::Map(entries) => entries
                .iter()
                .map(|entry| (entry.key.clone(), entry.value.to_json(plain)))
                .collect(),
            Value::Scalar { text, plain: false } => text.as_str().into(),
            Value::Scalar { text, plain: true } => plain(text),
        }
    }
}

/// Converts unquoted text to a JSON number, or else to a string. A number whose spelling could
/// change when it is printed, such as 35.10 or 5.0, stays a string.
pub fn number_or_text(text: &str) -> Json {
    match text.parse::<serde_json::Number>() {
        Ok(number) if number.to_string() == text && !text.ends_with(".0") => number.into(),
        _ => text.into(),
    }
}
