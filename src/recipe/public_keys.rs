//! Reads the OpenSSH public keys that a recipe gives, as text or in files.

use std::collections::HashSet;

use crate::base::error::Result;
use crate::input::{Node, Source, names};
use crate::resource::ssh::public_key::PublicKey;

/// Reads one value or a list of them, and returns each key once.
pub fn public_keys(list: &Node) -> Result<Vec<String>> {
    let (mut keys, mut seen) = (list.each(in_one_value)?.concat(), HashSet::new());
    keys.retain(|key| seen.insert(key.clone()));
    Ok(keys)
}

/// Reads OpenSSH public keys, one on each line, from the node's own text or from the file that it
/// names. Fails on a private or incomplete key.
fn in_one_value(node: &Node) -> Result<Vec<String>> {
    let typed = node.word()?;
    let is_inline = typed.contains('\n')
        || is_private(typed)
        || typed.contains(" AAAA")
        || typed.starts_with("AAAA");
    let text = if is_inline {
        typed.to_owned()
    } else {
        Source::read(&names::local_file(node)?)
            .map_err(|error| node.place.locate(error))?
            .text
            .clone()
    };
    if is_private(&text) {
        return Err(node
            .place
            .error_unquoted("this is a private key, which must not leave this machine")
            .help(
                "name the public key, whose file ends in .pub; `ssh-keygen -y -f FILE` prints it",
            ));
    }
    let lines: Vec<_> = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect();
    if lines.is_empty() || !lines.iter().all(|line| is_public_key(line)) {
        return Err(node.place.error_unquoted("this is not a whole OpenSSH public key")
            .help("a key is one line such as `ssh-ed25519 AAAA… comment`; `ssh-keygen -i -f FILE` converts other formats"));
    }
    Ok(lines.into_iter().map(str::to_owned).collect())
}

fn is_private(text: &str) -> bool {
    text.contains("PRIVATE KEY") || text.contains("PuTTY-User-Key-File")
}

fn is_public_key(line: &str) -> bool {
    !line.contains(|c: char| c.is_control() && c != '\t')
        && PublicKey::parse(line).is_some_and(|key| key.is_whole)
}
