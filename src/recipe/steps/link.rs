//! The `link` step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, Effects, StepContext, Syntax};
use crate::base::error::Result;
use crate::input::values::{BoardFile, State, value_type};
use crate::input::{Node, from_node, names, schema};
use crate::plan::{Planned, Step};
use crate::resource::linux::link::Link;
use crate::resource::linux::removal::{Removal, RemovedBy};

/// Makes a symbolic link.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct LinkStep {
    /// The link's absolute path on the target.
    path: BoardFile,
    /// The path that the link leads to. It may be relative to the link's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<LinkTarget>,
    /// Whether the link should be there.
    #[serde(default, skip_serializing_if = "State::is_present")]
    state: State,
}

impl Syntax for LinkStep {
    const KEY: &str = "link";

    fn read(node: &Node) -> Result<Self> {
        let step: Self = from_node(node)?;
        let name = step.path.rsplit('/').next().unwrap_or_default();
        let problem = match step.to.as_ref().map(|to| to.trim_end_matches('/')) {
            None if step.state.is_present() => "`link` needs `to`",
            Some(to) if to == *step.path || to == name => "this link would lead to itself",
            _ => return Ok(step),
        };
        let help = "`path` is the link, and `to` is what it leads to";
        Err(node.place.error(problem).help(help))
    }
}

impl Action for LinkStep {
    fn steps(&self, _: &StepContext) -> Planned<Vec<Step>> {
        Ok(vec![match (&self.to, self.state) {
            (Some(to), State::Present) => Step::new(Link {
                path: self.path.to_string(),
                to: to.to_string(),
            }),
            _ => Step::new(Removal::new(RemovedBy::Link, &self.path)),
        }])
    }

    fn effects(&self) -> Effects<'_> {
        Effects::changing(&self.path)
    }
}

value_type! {
    /// The target of a link.
    #[derive(Serialize)]
    struct LinkTarget(String);
    read: link_target,
    schema: schema::text(),
}

fn link_target(node: &Node) -> Result<String> {
    let help = "write a path on the target, with a home folder in full, as /home/nvidia";
    names::checked(node, "a path", help, |path| {
        !path.is_empty() && !path.starts_with('~') && !path.contains(char::is_control)
    })
}
