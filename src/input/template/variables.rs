//! Tells which variables and facts a template reads, without rendering it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::scan::Name;
use super::scope::{FACT_NAMES, SCOPE_NAMES};
use super::{DEFINE_IT, SECRETS, Template};
use crate::base::error::Result;
use crate::input::{nearest, suggest};

static FIELD_IN_BRACKETS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\[\s*["']([\w-]+)["']\s*\]"#).expect("the pattern is valid"));

impl Template {
    /// Whether the template reads `root`, such as `facts`, or anything in it.
    pub fn reads(&self, root: &str) -> bool {
        self.0.outline.names.iter().any(|name| name.path[0] == root)
    }

    /// Returns the path of each variable that the template reads, such as `["lab", "room"]` for
    /// `lab.room`. Facts are left out, and an empty path means that it may read any variable.
    pub fn variables(&self) -> Vec<Vec<String>> {
        let variable = |name: &Name| {
            let text = self.0.source.text[name.span.clone()].replace('?', "");
            let text = FIELD_IN_BRACKETS.replace_all(&text, ".$1");
            let path = text.split('[').next()?.split('.').map(str::trim);
            let path = Vec::from_iter(path);
            let path = match &path[..] {
                ["vars", path @ ..] | ["target", "vars", path @ ..] => path,
                ["target"] => &[],
                ["facts" | "target", ..] => return None,
                path => path,
            };
            Some(path.iter().map(|part| (*part).to_owned()).collect())
        };
        self.0.outline.names.iter().filter_map(variable).collect()
    }

    /// Fails if the template needs a variable that is not among those `defined`.
    pub fn check_variables(&self, defined: &BTreeSet<&str>) -> Result<()> {
        for name in self.0.required_names() {
            let variable = match &name.path[..] {
                [root, variable, ..] if root == "vars" => variable,
                [root, ..] if !SCOPE_NAMES.contains(&root.as_str()) => root,
                _ => continue,
            };
            if !defined.contains(variable.as_str()) {
                return Err(self.0.undefined(name).help(advice(variable, defined)));
            }
        }
        Ok(())
    }
}

fn advice(variable: &str, defined: &BTreeSet<&str>) -> String {
    let known: Vec<_> = defined.iter().copied().chain(SCOPE_NAMES).collect();
    match variable {
        SECRETS => {
            "only the steps of a `version: 2` recipe see `secrets`, and no `when` does".to_owned()
        }
        "inventory_hostname" => "that is Ansible's; write `target.name`".to_owned(),
        "ansible_user" => "that is Ansible's; write `target.user`".to_owned(),
        "ansible_host" => "that is Ansible's; write `target.host`".to_owned(),
        _ if FACT_NAMES.contains(&variable) => format!("did you mean `facts.{variable}`?"),
        _ if nearest(variable, &known).is_some() => suggest(variable, &known),
        _ => format!("{DEFINE_IT}; text goes in quotes"),
    }
}
