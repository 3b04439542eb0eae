//! Reads the values of a YAML map by key, after checking that it has no unknown key.

use super::{Entry, Node, Place, ansible, suggest};
use crate::base::error::{Error, Result};

pub struct Fields<'a> {
    pub place: &'a Place,
    pub entries: &'a [Entry],
}

impl<'a> Fields<'a> {
    /// Returns the value of `key`, even if it is null.
    pub fn given(&self, key: &str) -> Option<&'a Node> {
        self.entries
            .iter()
            .find(|entry| entry.key == key)
            .map(|entry| &entry.value)
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.given(key).filter(|node| !node.is_null())
    }

    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&'a Node) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn or_default<T: Default>(
        &self,
        key: &str,
        read: impl FnOnce(&'a Node) -> Result<T>,
    ) -> Result<T> {
        self.optional(key, read).map(Option::unwrap_or_default)
    }

    pub fn required<T>(&self, key: &str, read: impl FnOnce(&'a Node) -> Result<T>) -> Result<T> {
        read(self.given(key).ok_or_else(|| self.place.missing_key(key))?)
    }

    /// Returns the one entry whose key is among `keys`, and fails if the map has none or several.
    /// `what` names the map in the error.
    pub fn one_of(&self, what: &str, keys: &[&str]) -> Result<&'a Entry> {
        let mut given = self
            .entries
            .iter()
            .filter(|entry| keys.contains(&entry.key.as_str()));
        let choices = || format!("`{}`", keys.join("`, `"));
        match (given.next(), given.next()) {
            (Some(only), None) => Ok(only),
            (Some(first), Some(second)) => Err(second
                .place
                .error(format!(
                    "{what} cannot have both `{}` and `{}`",
                    first.key, second.key
                ))
                .help(format!("keep one of {}", choices()))),
            (None, _) => Err(self
                .place
                .error(format!("{what} needs one of {}", choices()))
                .help("add one, or check the indentation")),
        }
    }
}

impl Node {
    /// Reads the node as a map that may have these keys and no other.
    pub fn fields(&self, valid: &[&str]) -> Result<Fields<'_>> {
        let entries = self.entries()?;
        match entries
            .iter()
            .find(|entry| !valid.contains(&entry.key.as_str()))
        {
            Some(unknown) => Err(unknown.unknown(valid)),
            None => Ok(Fields {
                place: &self.place,
                entries,
            }),
        }
    }
}

impl Place {
    /// Returns the error for a map at this position that lacks a required key.
    pub(super) fn missing_key(&self, key: &str) -> Error {
        self.error(format!("`{key}` is missing"))
            .help(format!("add `{key}: …`"))
    }
}

impl Entry {
    fn unknown(&self, valid: &[&str]) -> Error {
        let key = self.key.to_lowercase();
        // Without a space after the colon, the value is part of the key.
        let key = key.split([':', '=']).next().unwrap_or_default();
        let is_secret = [
            "pass",
            "password",
            "passwd",
            "passphrase",
            "pwd",
            "secret",
            "token",
        ]
        .iter()
        .any(|word| key.ends_with(word));
        if is_secret {
            return self.place.error_unquoted(format!("unknown key `{key}`: a recipe holds no password")).help(
                "type it at the prompt, or set JSETUP_SSH_PASSWORD, JSETUP_SUDO_PASSWORD or JSETUP_ROOT_PASSWORD; \
                 a target's `password_env` names a variable of its own, and `secrets` gives one to a step",
            );
        }
        let help = if self.key.contains(':') {
            "put a space after the colon".to_owned()
        } else {
            ansible::advice_for_key(key, valid).unwrap_or_else(|| suggest(key, valid))
        };
        self.place
            .error(format!("unknown key `{}`", self.key))
            .help(help)
    }
}
