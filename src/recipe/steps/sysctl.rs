//! The `sysctl` step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use super::{Action, Effects, StepContext, Syntax};
use crate::base::error::Result;
use crate::input::schema::{one_or_list, or_null, scalar};
use crate::input::values::{NonEmpty, State, value_type};
use crate::input::{Node, from_node, names};
use crate::plan::{Planned, Step};
use crate::resource::linux::sysctl::{AbsentSysctl, Sysctl};

/// Sets kernel parameters, now and at every boot. With `state: absent`, a boot no longer sets them.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct SysctlStep(NonEmpty<Settings>);

impl Syntax for SysctlStep {
    const KEY: &str = "sysctl";
}

impl Action for SysctlStep {
    fn steps(&self, _: &StepContext) -> Planned<Vec<Step>> {
        let step = |(key, value): (String, Option<String>)| match value {
            Some(value) => Step::new(Sysctl { key, value }),
            None => Step::new(AbsentSysctl { key }),
        };
        Ok(self.0.iter().cloned().map(step).collect())
    }

    fn effects(&self) -> Effects<'_> {
        Effects {
            sysctl_keys: self.0.iter().map(|(key, _)| key.as_str()).collect(),
            ..Effects::default()
        }
    }
}

value_type! {
    /// The keys and their values, in the order in which they are written. An absent one has no value.
    struct Settings(Vec<(String, Option<String>)>);
    read: settings,
    schema: json!({"type": "object", "additionalProperties": or_null(one_or_list(scalar()))}),
}

impl Serialize for Settings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let settings = self.iter().map(|(key, it)| (key.as_str(), it.as_deref()));
        let is_absent = self.iter().any(|(_, value)| value.is_none());
        serializer.collect_map(settings.chain(is_absent.then_some(("state", Some("absent")))))
    }
}

fn settings(node: &Node) -> Result<Vec<(String, Option<String>)>> {
    let (states, entries): (Vec<_>, Vec<_>) =
        node.entries()?.iter().partition(|it| it.key == "state");
    let mut state = State::Present;
    if let Some(given) = states.first() {
        state = from_node(&given.value)?;
        if entries.is_empty() {
            let error = node.place.error("this step names no setting");
            return Err(error.help("write it as `{vm.swappiness: null, state: absent}`"));
        }
    }
    let mut settings = Vec::new();
    for entry in entries {
        if !is_key(&entry.key) {
            return Err(entry
                .place
                .error(format!("`{}` is not a sysctl key", entry.key))
                .help("write one such as `kernel.perf_event_paranoid: 1`"));
        }
        let value = match entry.value.truth() {
            _ if !state.is_present() => None,
            // Only this key takes the words `on` and `off`.
            Some(truth) if !entry.key.ends_with("printk_devkmsg") => {
                Some(u8::from(truth).to_string())
            }
            _ => Some(entry.value.each(names::one_line)?.join(" ")),
        };
        settings.push((entry.key.clone(), value));
    }
    Ok(settings)
}

fn is_key(key: &str) -> bool {
    names::is_name(key, "._-/:@")
        && key.contains(['.', '/'])
        && key.split(['.', '/']).all(|part| !part.is_empty())
}
