//! Reads a recipe's `secrets` section, and the values that it points to.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value as Json, json};

use super::{Node, Place, Source, Value, names};
use crate::base::error::{Error, Result};
use crate::base::secret;

/// The secrets that a recipe declares, by name. A value is read when it is first asked for.
#[derive(Debug, Clone, Default)]
pub struct Secrets(BTreeMap<String, Rc<Secret>>);

struct Secret {
    place: Place,
    origin: Origin,
    /// The value is kept, since a pipe can be read only once.
    value: OnceCell<Result<SecretString>>,
}

#[derive(Debug)]
enum Origin {
    Variable(String),
    File(PathBuf),
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.origin.fmt(f)
    }
}

impl Secrets {
    /// Merges a `secrets` section over these. A null removes one secret, or all of them.
    pub fn merge(&mut self, section: &Node) -> Result<()> {
        let entries = match &*section.value {
            Value::Map(entries) => entries,
            Value::Null => {
                self.0.clear();
                return Ok(());
            }
            _ => return Err(misdeclared(&section.place)),
        };
        for entry in entries {
            if !names::is_identifier(&entry.key) {
                let error = entry.place.error_unquoted("this cannot name a secret");
                return Err(error.help("a name has letters, digits and `_`, such as wifi_psk"));
            }
            if entry.value.is_null() {
                self.0.remove(&entry.key);
                continue;
            }
            let secret = Secret {
                place: entry.place.clone(),
                origin: Origin::read(&entry.value)?,
                value: OnceCell::new(),
            };
            if let Origin::Variable(name) = &secret.origin {
                secret::withhold_variable(name);
            }
            self.0.insert(entry.key.clone(), Rc::new(secret));
        }
        Ok(())
    }

    pub fn names(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    /// Returns the value of a secret, or `None` if no secret has that name.
    pub fn value(&self, name: &str) -> Option<Result<&str>> {
        let secret = self.0.get(name)?;
        Some(match secret.value.get_or_init(|| secret.read(name)) {
            Ok(value) => Ok(value.expose_secret()),
            Err(error) => Err(error.clone()),
        })
    }

    /// Reads each secret that is at hand, so that output is masked even if no step of this run uses
    /// it. A pipe is left alone, as reading it may wait for ever.
    pub fn read_available(&self) {
        for (name, secret) in &self.0 {
            if !matches!(&secret.origin, Origin::File(path) if !path.is_file()) {
                self.value(name);
            }
        }
    }

    /// Returns the section as a recipe writes it, which says only where each secret comes from.
    pub fn normal_form(&self) -> Json {
        let form = |secret: &Secret| match &secret.origin {
            Origin::Variable(name) => json!({"env": name}),
            Origin::File(path) => json!({"file": path.to_string_lossy()}),
        };
        (self.0.iter().map(|(name, it)| (name.clone(), form(it)))).collect()
    }
}

/// Returns the error for a wrong declaration. It quotes nothing, as the secret itself may be there.
fn misdeclared(place: &Place) -> Error {
    place
        .error_unquoted("`secrets` says where each secret comes from, and holds none itself")
        .help("write `NAME: {env: VARIABLE}`, without `$`, or `NAME: {file: PATH}`")
}

impl Origin {
    fn read(node: &Node) -> Result<Self> {
        let Ok([entry]) = node.entries() else {
            return Err(misdeclared(&node.place));
        };
        match (entry.key.as_str(), entry.value.word()) {
            ("env", Ok(name)) if names::is_identifier(name) => Ok(Self::Variable(name.to_owned())),
            ("file", Ok(_)) => names::local_path(&entry.value).map(Self::File),
            _ => Err(misdeclared(&entry.place)),
        }
    }
}

impl Secret {
    fn read(&self, name: &str) -> Result<SecretString> {
        let (found, help) = match &self.origin {
            Origin::Variable(variable) => (
                from_variable(variable),
                format!(
                    "export {variable} before you run jsetup; sudo passes it on only with `--preserve-env={variable}`"
                ),
            ),
            Origin::File(path) => (
                from_file(path),
                "save the secret there as text; a path is relative to the recipe that names it"
                    .to_owned(),
            ),
        };
        let found = found.and_then(|text| match text {
            _ if text.trim().is_empty() => Err("it is empty".to_owned()),
            _ if text.contains('\0') => Err("it is not text".to_owned()),
            _ => Ok(text),
        });
        let text = found.map_err(|why| {
            let message = format!("the secret `{name}` is missing: {why}");
            self.place.error_unquoted(message).help(help)
        })?;
        secret::remember(&text);
        Ok(text.into())
    }
}

fn from_variable(name: &str) -> Result<String, String> {
    std::env::var(name).map_err(|error| match error {
        std::env::VarError::NotPresent => format!("the environment variable {name} is not set"),
        std::env::VarError::NotUnicode(_) => format!("{name} is not UTF-8"),
    })
}

/// Reads a secret from a file. One of a single line loses the spaces and line ends after it. One
/// of several lines keeps its last, which a private key needs.
fn from_file(path: &Path) -> Result<String, String> {
    let source = Source::read(path).map_err(|error| error.message)?;
    if source.damaged {
        return Err(format!("{} is not UTF-8", source.name));
    }
    let mut lines = source.text.lines().filter(|line| !line.trim().is_empty());
    Ok(match (lines.next(), lines.next()) {
        (Some(only), None) => only.trim_end().to_owned(),
        _ => source.text.clone(),
    })
}
