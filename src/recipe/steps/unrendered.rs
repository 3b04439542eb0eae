//! The stand-in for a step whose templates have not been rendered for a target.

use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::{Action, StepContext};
use crate::base::text::without_url_passwords;
use crate::input::template::Template;
use crate::input::values::TemplateFile;
use crate::input::{Node, from_node};
use crate::plan::{Planned, Skip, Step};

/// The keys whose values may be files on the controller.
const LOCAL_FILE_KEYS: [&str; 4] = ["source", "template", "key", "keys"];

/// The keys that say best which thing a step is about.
const NAMING_KEYS: [&str; 4] = ["path", "name", "command", "packages"];

#[derive(Debug)]
pub struct Unrendered {
    kind: &'static str,
    /// The step's keys as they were typed, but with absolute paths for the controller's files.
    form: Json,
    template: Option<TemplateFile>,
}

impl Unrendered {
    pub fn new(kind: &'static str, typed: &Node) -> Self {
        let mut form = typed.to_json(&|text| text.into());
        if let Some(keys) = form.as_object_mut() {
            keys.retain(|_, value| !value.is_null());
        }
        let mut template = None;
        for entry in typed.entries().unwrap_or_default() {
            if entry.key == "template" {
                template = from_node(&entry.value).ok();
            }
            if LOCAL_FILE_KEYS.contains(&entry.key.as_str()) && !entry.value.is_null() {
                let paths = match &mut form[&entry.key] {
                    Json::Array(items) => &mut items[..],
                    one => std::slice::from_mut(one),
                };
                for path in paths {
                    let absolute = path.as_str().map(|it| entry.place.source.resolve(it));
                    if let Some(absolute) = absolute.filter(|it| it.exists()) {
                        *path = absolute.to_string_lossy().into();
                    }
                }
            }
        }
        Self {
            kind,
            form,
            template,
        }
    }
}

impl Serialize for Unrendered {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.form.serialize(serializer)
    }
}

impl Action for Unrendered {
    /// Only a step that is skipped stays unrendered for a target, so all that counts is its id.
    fn steps(&self, _: &StepContext) -> Planned<Vec<Step>> {
        let named = NAMING_KEYS.iter().find_map(|key| self.form.get(*key));
        let named = named.unwrap_or(&self.form);
        let text = named.get(0).unwrap_or(named).as_str().unwrap_or_default();
        let line = without_url_passwords(text.trim().lines().next().unwrap_or_default());
        Ok(vec![Step::new(Skip {
            id: format!("{}:{line}", self.kind),
            reason: "its templates are not rendered".to_owned(),
        })])
    }

    fn template(&self) -> Option<&Template> {
        self.template.as_deref()
    }
}
