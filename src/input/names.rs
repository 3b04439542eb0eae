//! Reads and validates names, paths and numbers from YAML. A valid name cannot be mistaken for a
//! command-line option, and holds no line break.

use std::path::PathBuf;

use super::Node;
use crate::base::digest::checksum;
use crate::base::error::Result;

/// Whether `text` has only letters, digits and the characters in `signs`, and starts with a letter,
/// a digit or `_`.
pub fn is_name(text: &str, signs: &str) -> bool {
    text.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || signs.contains(c))
}

/// Whether `text` can name a variable in a shell or a template.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Returns the trimmed text if `is_valid` accepts it. Otherwise the error says that it is not `what`.
pub fn checked(
    node: &Node,
    what: &str,
    help: &str,
    is_valid: impl Fn(&str) -> bool,
) -> Result<String> {
    let word = node.word()?;
    if is_valid(word) {
        return Ok(word.to_owned());
    }
    Err(node
        .place
        .error(format!("`{}` is not {what}", word.replace('\n', "\\n")))
        .help(help))
}

/// Reads the name of a user or a group.
pub fn account(node: &Node) -> Result<String> {
    let help = "a name has letters, digits, `.`, `_` and `-`, and starts with no dash";
    checked(node, "a user or group name", help, |name| {
        is_name(name.strip_suffix('$').unwrap_or(name), "._-@")
    })
}

pub fn one_line(node: &Node) -> Result<String> {
    checked(
        node,
        "one line of text",
        "write a value, with no line break or control character",
        |text| !text.is_empty() && !text.contains(|c: char| c.is_control() && c != '\t'),
    )
}

pub fn sha256(node: &Node) -> Result<String> {
    let word = node.word()?.to_lowercase();
    let digits = word.strip_prefix("sha256:").unwrap_or(&word);
    checksum(digits).map_err(|_| {
        node.place
            .error("a sha256 is 64 hexadecimal digits")
            .help("copy it from the output of `sha256sum FILE`")
    })
}

pub fn refuse_password(node: &Node) -> Result<()> {
    let after_scheme = node.word()?.split_once("://").map_or("", |(_, rest)| rest);
    let authority = after_scheme.split('/').next().unwrap_or_default();
    if authority
        .rsplit_once('@')
        .is_some_and(|(login, _)| login.contains(':'))
    {
        return Err(node
            .place
            .error_unquoted("this URL has a password, and a recipe holds none")
            .help("download the file yourself and name its path, or serve it without a login"));
    }
    Ok(())
}

pub fn url(node: &Node) -> Result<String> {
    refuse_password(node)?;
    let url = checked(
        node,
        "a URL",
        "start it with https:// or http://, and write a space as %20",
        |text| {
            text.contains("://")
                && !text.contains(|c: char| c.is_whitespace() || c.is_control())
                && reqwest::Url::parse(text)
                    .is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
        },
    )?;
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    Ok(format!("{}:{rest}", scheme.to_lowercase()))
}

/// Reads a file mode. The digits are always octal, as chmod reads them.
pub fn mode(node: &Node) -> Result<u32> {
    let word = node.word()?.to_lowercase();
    let digits = word.strip_prefix("0o").unwrap_or(&word);
    let mode = u32::from_str_radix(digits, 8)
        .ok()
        .filter(|mode| *mode <= 0o7777 && digits.len() >= 3 && !digits.starts_with('+'));
    mode.ok_or_else(|| {
        node.place
            .error(format!("`{word}` is not a file mode"))
            .help("write three or four octal digits, such as 0644")
    })
}

/// Reads any text that can be passed to a program: not blank, and without NUL.
pub fn argument(node: &Node) -> Result<String> {
    let text = node.text()?;
    if text.trim().is_empty() || text.contains('\0') {
        return Err(node
            .place
            .error("this cannot be empty or hold a NUL character")
            .help("give it a value"));
    }
    Ok(text.to_owned())
}

pub fn board_path(node: &Node) -> Result<String> {
    let path = argument(node)?;
    if !path.starts_with('/') {
        return Err(node.place.error(format!("`{path}` is not an absolute path"))
            .help("a path on the target starts with `/`; write a home folder in full, as /home/nvidia"));
    }
    Ok(path)
}

pub fn board_file(node: &Node) -> Result<String> {
    let path = board_path(node)?;
    if matches!(path.rsplit('/').next(), Some("" | "." | "..")) {
        return Err(node
            .place
            .error(format!("`{path}` names a folder"))
            .help("add the file's name"));
    }
    Ok(path)
}

/// Reads an absolute path other than `/`, and returns it without needless slashes.
pub fn plain_path(node: &Node) -> Result<String> {
    let path = board_path(node)?;
    let parts = Vec::from_iter(path.split('/').filter(|part| !["", "."].contains(part)));
    if parts.is_empty()
        || parts.contains(&"..")
        || path.contains(|c: char| c.is_control() || c == ':')
    {
        let error = node
            .place
            .error(format!("`{}` cannot be used here", path.escape_debug()));
        return Err(error.help("name a path below `/`, without `..`, `:` or a control character"));
    }
    Ok(format!("/{}", parts.join("/")))
}

/// Reads a path on the controller, relative to the file that names it.
pub fn local_path(node: &Node) -> Result<PathBuf> {
    Ok(node.place.source.resolve(&argument(node)?))
}

pub fn local_file(node: &Node) -> Result<PathBuf> {
    let path = local_path(node)?;
    // Asked before opening, which would wait for ever on a pipe.
    let problem = match path.metadata() {
        Ok(found) if !found.is_file() => Some("it is not a plain file".to_owned()),
        _ => std::fs::File::open(&path)
            .err()
            .map(|error| error.to_string()),
    };
    match problem {
        Some(why) => Err(node
            .place
            .error(format!("cannot read {}: {why}", path.display()))
            .help("a path is relative to the recipe that names it")),
        None => Ok(path),
    }
}
