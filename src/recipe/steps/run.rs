//! The `run` step.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Action, Effects, StepContext, Syntax};
use crate::base::error::Result;
use crate::input::values::{BoardPath, ShellCommand, value_type};
use crate::input::{Node, from_node, names, schema};
use crate::plan::{Planned, Step};
use crate::resource::linux::run::{RunCommand, Until};

/// Runs a command as root, unless a test says that its work is done.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct RunStep {
    /// The shell command to run.
    command: ShellCommand,
    /// A path on the target. The command is not run if the path exists.
    #[serde(skip_serializing_if = "Option::is_none")]
    creates: Option<BoardPath>,
    /// A second shell command. The first is not run if this one succeeds.
    #[serde(skip_serializing_if = "Option::is_none")]
    unless: Option<ShellCommand>,
    /// Environment variables for the step's commands. Their values may hold any text.
    #[serde(skip_serializing_if = "Option::is_none")]
    env: Option<Environment>,
    /// The shell command that `jsetup revert` runs, if the first has been started.
    #[serde(skip_serializing_if = "Option::is_none")]
    undo: Option<ShellCommand>,
}

impl Syntax for RunStep {
    const KEY: &str = "run";
    const ONE_OF: &[&str] = &["creates", "unless"];
    const SHELL_KEYS: &[&str] = &["command", "unless", "undo"];
    const SECRET_KEYS: &[&str] = &["env", "command", "unless"];

    fn read(node: &Node) -> Result<Self> {
        if !node.is_map() {
            return Err(node
            .place
            .error("`run` needs `command`, and `creates` or `unless` to tell when it is done")
            .help(
                "write `run: {command: …, creates: PATH}` or `run: {command: …, unless: COMMAND}`",
            ));
        }
        from_node(node)
    }
}

impl Action for RunStep {
    fn steps(&self, context: &StepContext) -> Planned<Vec<Step>> {
        let until = match (&self.creates, &self.unless) {
            (Some(path), _) => Until::Creates(path.to_string()),
            (_, Some(test)) => Until::Unless(test.to_string()),
            (None, None) => unreachable!("`ONE_OF` demands one of these keys"),
        };
        Ok(vec![Step::new(RunCommand {
            command: self.command.to_string(),
            until,
            env: Vec::from_iter(self.env.iter().flat_map(|env| env.0.clone())),
            undo: self.undo.as_deref().cloned(),
            secrets: context.secrets.to_vec(),
        })])
    }

    fn effects(&self) -> Effects<'_> {
        Effects {
            runs: Some(&self.command),
            may_change_apt_config: true,
            ..Effects::default()
        }
    }
}

value_type! {
    /// The names of environment variables, with their values.
    #[derive(Serialize)]
    struct Environment(BTreeMap<String, String>);
    read: environment,
    schema: json!({"type": "object", "additionalProperties": schema::scalar()}),
}

fn environment(node: &Node) -> Result<BTreeMap<String, String>> {
    let mut variables = BTreeMap::new();
    for entry in node.entries()? {
        if !names::is_identifier(&entry.key) {
            let error = entry
                .place
                .error("this cannot name an environment variable");
            return Err(error.help("write `NAME: VALUE`, with letters, digits and `_` in the name"));
        }
        let value = entry.value.text()?;
        if value.contains('\0') {
            let error = entry
                .value
                .place
                .error("a variable cannot hold a NUL character");
            return Err(error.help("put such data in a file"));
        }
        variables.insert(entry.key.clone(), value.to_owned());
    }
    Ok(variables)
}
