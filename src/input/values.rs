//! The checked types that the keys of a step can have. Each brings its own reader, error messages
//! and schema, so a struct of them only has to derive `Deserialize`, `Serialize` and `JsonSchema`.

use std::borrow::Cow;
use std::ops::Deref;
use std::path::PathBuf;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;

use super::template::Template;
use super::{Node, Source, Value, from_node, names, schema, with_node};
use crate::base::error::Result;

/// Defines a newtype that is deserialized by the function `read`, and has the given JSON Schema.
macro_rules! value_type {
    ($(#[$attribute:meta])* $vis:vis struct $name:ident($inner:ty); read: $read:expr, schema: $schema:expr,) => {
        $(#[$attribute])*
        #[derive(Debug, Clone)]
        $vis struct $name(pub $inner);

        impl std::ops::Deref for $name {
            type Target = $inner;

            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
                $crate::input::with_node(from, $read).map(Self)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                concat!(module_path!(), "::", stringify!($name)).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $schema.try_into().expect("a schema is a JSON object")
            }
        }
    };
}
pub(crate) use value_type;

value_type! {
    /// An absolute path on the target.
    #[derive(Serialize)]
    pub struct BoardPath(String);
    read: names::board_path,
    schema: schema::path(),
}

value_type! {
    /// An absolute path on the target that ends in a file's name.
    #[derive(Serialize)]
    pub struct BoardFile(String);
    read: names::board_file,
    schema: schema::path(),
}

value_type! {
    /// An absolute path on the target that can stand in a table such as /etc/fstab or /etc/passwd.
    #[derive(Serialize)]
    pub struct PlainPath(String);
    read: names::plain_path,
    schema: schema::path(),
}

value_type! {
    /// The name of a user or a group.
    #[derive(Serialize)]
    pub struct Account(String);
    read: names::account,
    schema: schema::text(),
}

value_type! {
    /// The user or the group that owns a path, by name or by number.
    #[derive(Serialize)]
    pub struct Owner(String);
    read: names::account,
    schema: json!({"type": ["string", "integer"]}),
}

value_type! {
    /// A file mode, written in octal.
    pub struct Mode(u32);
    read: names::mode,
    schema: json!({"type": ["string", "integer"], "pattern": "^(0o)?0?[0-7]{3,4}$"}),
}

impl Serialize for Mode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:04o}", self.0))
    }
}

value_type! {
    /// A boolean. Unlike that of `bool`, its schema also allows `yes`, `no`, `on` and `off`.
    #[derive(Serialize, Copy, Default)]
    pub struct Flag(bool);
    read: Node::boolean,
    schema: schema::flag(),
}

value_type! {
    /// Any text, exactly as it is written.
    #[derive(Serialize)]
    pub struct Text(String);
    read: |node| node.text().map(str::to_owned),
    schema: schema::scalar(),
}

value_type! {
    /// A shell command, which is not blank and holds no NUL.
    #[derive(Serialize)]
    pub struct ShellCommand(String);
    read: names::argument,
    schema: schema::scalar(),
}

value_type! {
    /// An HTTP or HTTPS URL without a password.
    #[derive(Serialize)]
    pub struct Url(String);
    read: names::url,
    schema: schema::text(),
}

value_type! {
    /// A SHA-256 checksum, in lower case.
    #[derive(Serialize)]
    pub struct Sha256(String);
    read: names::sha256,
    schema: schema::sha256(),
}

value_type! {
    /// A readable file on the controller. Its path is written relative to the recipe that names it.
    pub struct LocalFile(PathBuf);
    read: names::local_file,
    schema: schema::text(),
}

impl Serialize for LocalFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_string_lossy().serialize(serializer)
    }
}

value_type! {
    /// A Tera template in a file on the controller, already read and checked.
    pub struct TemplateFile(Template);
    read: template_file,
    schema: schema::text(),
}

fn template_file(node: &Node) -> Result<Template> {
    let source = Source::read(&names::local_file(node)?);
    Template::read(source.map_err(|error| node.place.locate(error))?)
}

impl Serialize for TemplateFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.path().map(|path| path.to_string_lossy())).serialize(serializer)
    }
}

/// Whether the thing that a step names should be on the target.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    #[default]
    Present,
    Absent,
}

impl State {
    /// Whether this is the default, which the normal form of a step leaves out.
    pub fn is_present(&self) -> bool {
        *self == Self::Present
    }
}

/// A list, or a single value that stands for a list of one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OneOrMany<T>(pub Vec<T>);

impl<T> Deref for OneOrMany<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: JsonSchema> JsonSchema for OneOrMany<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("OneOrMany<{}>", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let schema = schema::one_or_list(generator.subschema_for::<T>().to_value());
        schema.try_into().expect("a schema is a JSON object")
    }
}

/// A list of names. It is read like [`OneOrMany`], and may also be typed `a, b` without brackets.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct NameList<T>(OneOrMany<T>);

impl<T> Deref for NameList<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> Default for NameList<T> {
    fn default() -> Self {
        Self(OneOrMany::default())
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for NameList<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let names = with_node(deserializer, |node| node.each_name(from_node::<T>))?;
        Ok(Self(OneOrMany(names)))
    }
}

/// A list or a map that must have an item, because its step would otherwise do nothing.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct NonEmpty<T>(T);

impl<T> Deref for NonEmpty<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for NonEmpty<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        with_node(deserializer, |node| {
            let value = from_node(node)?;
            let is_empty = match &*node.value {
                Value::Map(entries) => entries.is_empty(),
                _ => node.items().is_empty(),
            };
            if is_empty {
                let error = node.place.error("this step names nothing");
                return Err(error.help("fill it in, or remove it"));
            }
            Ok(Self(value))
        })
    }
}
