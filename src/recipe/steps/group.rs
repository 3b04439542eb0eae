//! The `group` step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, StepContext, Syntax};
use crate::base::error::Result;
use crate::input::values::{Account, NameList, State};
use crate::input::{Node, from_node};
use crate::plan::{Planned, Step};
use crate::resource::linux::absent_group::AbsentGroup;
use crate::resource::linux::group::Group;

/// Makes a group, and adds users to it.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct GroupStep {
    /// The group's name.
    name: Account,
    /// The users to add. Other members stay.
    #[serde(default, skip_serializing_if = "<[Account]>::is_empty")]
    members: NameList<Account>,
    /// Whether the `members` should be in the group. Without that key, whether the group should exist.
    #[serde(default, skip_serializing_if = "State::is_present")]
    state: State,
}

impl Syntax for GroupStep {
    const KEY: &str = "group";

    fn read(node: &Node) -> Result<Self> {
        let step: Self = from_node(node)?;
        // A list that came out empty must not take the whole group away.
        let has_list = node.entries()?.iter().any(|entry| entry.key == "members");
        if has_list && step.members.is_empty() && !step.state.is_present() {
            let error = node.place.error("`members` names nobody to take out");
            return Err(error.help("to remove the whole group, leave `members` out"));
        }
        Ok(step)
    }
}

impl Action for GroupStep {
    fn steps(&self, _: &StepContext) -> Planned<Vec<Step>> {
        let name = self.name.to_string();
        let members = self.members.iter().map(|user| user.to_string()).collect();
        Ok(vec![match self.state {
            State::Present => Step::new(Group { name, members }),
            State::Absent => Step::new(AbsentGroup { name, members }),
        }])
    }
}
