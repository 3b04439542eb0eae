//! The `service` step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, Effects, StepContext, Syntax};
use crate::base::error::Result;
use crate::input::names::{checked, is_name};
use crate::input::values::{BoardPath, Flag, OneOrMany, value_type};
use crate::input::{Node, from_node, schema};
use crate::plan::{Planned, Step};
use crate::resource::linux::service::{OnUnitChange, Service};

/// Sets whether a systemd unit starts at boot and whether it runs now, and restarts it when its files
/// change.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct ServiceStep {
    /// The unit's name, such as `nvfancontrol`.
    name: UnitName,
    /// Whether the unit starts at boot.
    enabled: Option<Flag>,
    /// Whether the unit runs now.
    running: Option<Flag>,
    /// The files and folders whose change restarts the unit, if it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    restart_on: Option<OneOrMany<BoardPath>>,
}

impl Syntax for ServiceStep {
    const KEY: &str = "service";

    fn read(node: &Node) -> Result<Self> {
        let step: Self = from_node(node)?;
        if step.enabled.is_none() && step.running.is_none() && step.restart_on.is_none() {
            let error = node.place.error("`service` needs `enabled` or `running`");
            return Err(error.help("add `enabled: true`, `running: true` or both"));
        }
        if step.restart_on.is_some() && step.running.is_some_and(|it| !*it) {
            let error = (node.place).error("a unit that does not run cannot be restarted");
            return Err(error.help("remove `restart_on`, or write `running: true`"));
        }
        Ok(step)
    }
}

impl Action for ServiceStep {
    fn steps(&self, context: &StepContext) -> Planned<Vec<Step>> {
        let running = self.running.as_deref().copied();
        let restart_on = self.restart_on.iter().flat_map(|paths| paths.iter());
        Ok(vec![Step::new(Service {
            name: self.name.to_string(),
            enabled: self.enabled.as_deref().copied(),
            running,
            restart_on: restart_on.map(|path| path.to_string()).collect(),
            on_unit_change: match (running, context.version) {
                (Some(true), 1) => OnUnitChange::Warn,
                (Some(true), _) => OnUnitChange::Restart,
                _ => OnUnitChange::Nothing,
            },
            is_restart_postponed: false,
        })])
    }

    fn effects(&self) -> Effects<'_> {
        Effects {
            may_change_apt_config: true,
            ..Effects::default()
        }
    }
}

value_type! {
    /// The name of a systemd unit.
    #[derive(Serialize)]
    struct UnitName(String);
    read: unit_name,
    schema: schema::text(),
}

fn unit_name(node: &Node) -> Result<String> {
    checked(
        node,
        "a service name",
        "name one systemd unit, such as `nvfancontrol` or `getty@tty1.service`",
        |name| is_name(name, "._-@:\\"),
    )
}
