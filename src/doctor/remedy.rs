//! Builds the recipe that fixes the problems that `doctor` found.

use std::fmt;

use serde_json::{Map, Value, json};

use super::{Diagnosis, Problem};

/// The sections that a remedy may set, in the order in which they take effect.
const SECTIONS: [&str; 8] = [
    "time",
    "toolchain",
    "pytorch",
    "access",
    "power",
    "steps",
    "host",
    "verify",
];

/// A part of a recipe that fixes one problem. It displays on one line, as a user would write it.
#[derive(Clone)]
pub struct Remedy {
    section: &'static str,
    value: Value,
}

impl Remedy {
    pub(super) fn new(section: &'static str, value: impl Into<Value>) -> Self {
        debug_assert!(SECTIONS.contains(&section));
        let value = value.into();
        Self { section, value }
    }

    pub(super) fn step(step: Value) -> Self {
        Self::new("steps", json!([step]))
    }

    pub(super) fn docker() -> Self {
        Self::step(json!({"docker": true}))
    }

    pub(super) fn profilers() -> Self {
        Self::new("toolchain", "auto")
    }

    /// Returns the `verify` entry that shows whether this remedy worked.
    fn proof(&self) -> Option<&'static str> {
        match self.section {
            "toolchain" if self.value == "auto" => Some("mnist"),
            "pytorch" => Some("torch"),
            "steps" if self.value == Self::docker().value => Some("docker"),
            _ => None,
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.section, one_line(&self.value))
    }
}

/// Formats a value in YAML's flow style, which needs fewer quotes than JSON.
fn one_line(value: &Value) -> String {
    let is_plain = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
            && (text.chars()).all(|c| c.is_ascii_alphanumeric() || "/._-=@".contains(c))
            && !["null", "true", "false"].contains(&text.to_lowercase().as_str())
    };
    match value {
        Value::String(text) if is_plain(text) => text.clone(),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(one_line).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(fields) => {
            let field = |(key, value)| format!("{key}: {}", one_line(value));
            let fields: Vec<_> = fields.iter().map(field).collect();
            format!("{{{}}}", fields.join(", "))
        }
        other => other.to_string(),
    }
}

/// Merges the recipe value `from` into `into`. Maps are merged recursively, lists gain the items
/// that they lack, and other values are replaced. A map is never replaced by a word such as
/// `kineto`, because the map is more specific.
fn merge(into: &mut Value, from: Value) {
    match (into, from) {
        (Value::Object(into), Value::Object(from)) => {
            for (key, value) in from {
                merge(into.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(into), Value::Array(from)) => {
            for item in from {
                if !into.contains(&item) {
                    into.push(item);
                }
            }
        }
        (Value::Object(_), _) => {}
        (into, from) => *into = from,
    }
}

fn sections<'a>(problems: impl Iterator<Item = &'a Problem>) -> Map<String, Value> {
    let mut all = json!({});
    for remedy in problems.filter_map(|problem| problem.remedy.as_ref()) {
        merge(&mut all, json!({remedy.section: remedy.value}));
        if let Some(proof) = remedy.proof() {
            merge(&mut all, json!({"verify": [proof]}));
        }
    }
    let present = |name: &&str| Some((name.to_string(), all.get(name)?.clone()));
    SECTIONS.iter().filter_map(present).collect()
}

/// Formats a recipe's sections as YAML, with one line for each section and each step.
fn lines(sections: &Map<String, Value>, indent: &str) -> String {
    let section = |(name, value): (&String, &Value)| match value {
        Value::Array(steps) if name == "steps" => {
            let step = |step| format!("{indent}  - {}\n", one_line(step));
            format!(
                "{indent}steps:\n{}",
                steps.iter().map(step).collect::<String>()
            )
        }
        _ => format!("{indent}{name}: {}\n", one_line(value)),
    };
    sections.iter().map(section).collect()
}

/// Returns the recipe that fixes these named boards and their workstation, or `None` if it would
/// fix nothing. With several boards, each gets only what it lacks.
pub fn recipe(boards: &[(&str, &Diagnosis)], workstation: Option<&Diagnosis>) -> Option<String> {
    let of_workstation = || {
        workstation
            .into_iter()
            .flat_map(|workstation| &workstation.problems)
    };
    let all = || (boards.iter().flat_map(|(_, board)| &board.problems)).chain(of_workstation());
    all().find(|problem| problem.remedy.is_some())?;

    let mut text = "# Written by `jsetup doctor`.\n".to_owned();
    for (heading, is_fixed) in [("Mends", true), ("Cannot mend", false)] {
        let causes: std::collections::BTreeSet<_> = all()
            .filter(|problem| problem.remedy.is_some() == is_fixed)
            .map(|problem| problem.finding.cause.to_string())
            .collect();
        if !causes.is_empty() {
            let line = format!("{heading}: {}", Vec::from_iter(causes).join(", "));
            let options = crate::base::text::wrapping(80)
                .initial_indent("# ")
                .subsequent_indent("#   ");
            text += &(textwrap::fill(&line, options) + "\n");
        }
    }
    text += "version: 1\n";
    if boards.len() == 1 {
        return Some(text + &lines(&sections(all()), ""));
    }
    text += &lines(&sections(of_workstation()), "");
    let mut heading = "overrides:\n";
    for (name, board) in boards {
        let own = sections(board.problems.iter());
        if !own.is_empty() {
            let when = json!(format!("target.name == {}", json!(name)));
            text += std::mem::take(&mut heading);
            text += &format!("  - when: {when}\n{}", lines(&own, "    "));
        }
    }
    Some(text)
}
