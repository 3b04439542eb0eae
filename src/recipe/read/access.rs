//! The `access` section: the debug group, root's login and sshd's keywords.

use std::collections::HashSet;

use super::sections::distinct;
use crate::base::error::{Error, Result};
use crate::input::{Entry, Node, names};
use crate::recipe::public_keys::public_keys;
use crate::recipe::{Access, DebugGroup};
use crate::resource::ssh::root::RootLoginMethod;
use crate::resource::ssh::sshd::config::CUMULATIVE;

pub fn access(node: &Node) -> Result<Access> {
    let fields = node.fields(&["debug_group", "root_ssh", "root_keys", "login_keys", "sshd"])?;
    let root_ssh = fields.optional("root_ssh", root_ssh)?;
    Ok(Access {
        debug_group: fields.or_default("debug_group", debug_group)?,
        root_ssh,
        root_keys: fields.or_default("root_keys", public_keys)?,
        login_keys: fields.or_default("login_keys", public_keys)?,
        sshd: fields.or_default("sshd", |map| sshd(map, root_ssh))?,
    })
}

fn debug_group(node: &Node) -> Result<Option<DebugGroup>> {
    if let Ok(wanted) = node.boolean() {
        return Ok(wanted.then_some(DebugGroup::LoginUser));
    }
    let users = distinct(node.each_name(names::account)?);
    Ok((!users.is_empty()).then_some(DebugGroup::Users(users)))
}

fn root_ssh(node: &Node) -> Result<RootLoginMethod> {
    if node.truth() == Some(false) {
        return Ok(RootLoginMethod::Off);
    }
    node.choice(
        "a way for root to log in",
        &[
            ("key", RootLoginMethod::Key),
            ("password", RootLoginMethod::Password),
            ("off", RootLoginMethod::Off),
        ],
    )
    // Somebody may have typed the password itself.
    .map_err(|_| {
        node.place
            .error_unquoted("`root_ssh` must be `key`, `password` or `off`")
            .help(
                "with `password`, root's password comes from a prompt or from JSETUP_ROOT_PASSWORD",
            )
    })
}

fn sshd(map: &Node, root_ssh: Option<RootLoginMethod>) -> Result<Vec<(String, Vec<String>)>> {
    let mut seen = HashSet::new();
    let mut settings = Vec::new();
    for entry in map.entries()? {
        let keyword = entry.key.to_lowercase();
        let refuse = |why: &str, help: &str| -> Error {
            entry
                .place
                .error(format!("`{}` {why}", entry.key))
                .help(help)
        };
        if !keyword.starts_with(|c: char| c.is_ascii_alphabetic())
            || !keyword.chars().all(|c| c.is_ascii_alphanumeric())
        {
            return Err(refuse(
                "is not an sshd keyword",
                "write one such as `ClientAliveInterval: 60`",
            ));
        }
        if matches!(keyword.as_str(), "match" | "include") {
            return Err(refuse(
                "is not a setting: it changes what other lines mean",
                "name the settings themselves",
            ));
        }
        if !seen.insert(keyword.clone()) {
            return Err(refuse(
                "is given twice: sshd ignores letter case",
                "keep one",
            ));
        }
        if entry.value.is_null() {
            continue;
        }
        let values = sshd_values(&keyword, entry)?;
        if keyword == "permitrootlogin"
            && root_ssh.is_some_and(|method| !permits(method, &values[0]))
        {
            return Err(refuse(
                "contradicts `root_ssh`",
                "keep one; `root_ssh: null` removes one that is inherited",
            ));
        }
        settings.push((entry.key.clone(), values));
    }
    Ok(settings)
}

fn permits(method: RootLoginMethod, permit_root_login: &str) -> bool {
    match method {
        RootLoginMethod::Key => !matches!(permit_root_login, "no" | "forced-commands-only"),
        RootLoginMethod::Password => permit_root_login == "yes",
        RootLoginMethod::Off => permit_root_login == "no",
    }
}

/// Reads the value of an sshd keyword, and returns one string for each line to write to
/// sshd_config. sshd ignores repeats of most keywords, so a list is joined into one line unless the
/// keyword may repeat. Fails on a list for a keyword that takes one value.
fn sshd_values(keyword: &str, entry: &Entry) -> Result<Vec<String>> {
    const SPACED: [&str; 7] = [
        "authenticationmethods",
        "authorizedkeysfile",
        "channeltimeout",
        "ipqos",
        "permitlisten",
        "permitopen",
        "setenv",
    ];
    let is_repeated = CUMULATIVE.contains(&keyword);
    let is_free_text = is_repeated || keyword.ends_with("command") || keyword == "versionaddendum";
    let values = entry
        .value
        .each(|node| match node.truth().filter(|_| !is_free_text) {
            Some(truth) => Ok(if truth { "yes" } else { "no" }.to_owned()),
            None => names::one_line(node),
        })?;
    match values.len() {
        0 => Err(entry
            .place
            .error(format!("`{}` has no value", entry.key))
            .help("give it one, or remove it")),
        1 => Ok(values),
        _ if is_repeated => Ok(values),
        _ if SPACED.contains(&keyword) => Ok(vec![values.join(" ")]),
        _ if ["ciphers", "macs", "algorithms", "keytypes"]
            .iter()
            .any(|end| keyword.ends_with(end)) =>
        {
            Ok(vec![values.join(",")])
        }
        _ => Err(entry
            .place
            .error(format!("`{}` takes one value", entry.key))
            .help("write it as it would stand in sshd_config")),
    }
}
