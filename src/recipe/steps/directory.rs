//! The `directory` step.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::{Action, Effects, StepContext, Syntax, attributes};
use crate::base::error::Result;
use crate::input::values::{BoardPath, Mode, Owner, State, value_type};
use crate::input::{Node, names, schema};
use crate::plan::{Planned, Step};
use crate::resource::linux::copy::CopiedFolder;
use crate::resource::linux::copy::source::ScanFolder;
use crate::resource::linux::directory::Directory;
use crate::resource::linux::removal::{Removal, RemovedBy};

/// Makes a directory, and any that are missing above it. It can also copy a folder there.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct DirectoryStep {
    /// The directory's absolute path on the target.
    path: BoardPath,
    /// A folder whose content is copied into the directory. Its path is relative to the recipe.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<LocalFolder>,
    /// The permissions in octal, such as 0755.
    mode: Option<Mode>,
    /// The user who owns the directory.
    owner: Option<Owner>,
    /// The group that owns the directory.
    group: Option<Owner>,
    /// Whether the directory should be there.
    #[serde(default, skip_serializing_if = "State::is_present")]
    state: State,
}

impl Syntax for DirectoryStep {
    const KEY: &str = "directory";
}

impl Action for DirectoryStep {
    fn steps(&self, context: &StepContext) -> Planned<Vec<Step>> {
        if !self.state.is_present() {
            return Ok(vec![Step::new(Removal::new(
                RemovedBy::Directory,
                &self.path,
            ))]);
        }
        let directory = Directory {
            path: self.path.to_string(),
            attributes: attributes(&self.mode, &self.owner, &self.group),
        };
        let Some(source) = self.source.as_deref().filter(|_| !context.is_skipped) else {
            return Ok(vec![Step::new(directory)]);
        };
        let entries = context
            .answers
            .controller_task(&ScanFolder(source.clone()))?;
        Ok(vec![Step::new(CopiedFolder {
            directory,
            source: source.clone(),
            entries: entries.clone(),
        })])
    }

    fn effects(&self) -> Effects<'_> {
        match self.source {
            Some(_) => Effects::changing(&format!("{}/", *self.path)),
            None => Effects::default(),
        }
    }
}

value_type! {
    /// A folder on the controller. Its path is written relative to the recipe that names it.
    struct LocalFolder(PathBuf);
    read: local_folder,
    schema: schema::text(),
}

fn local_folder(node: &Node) -> Result<PathBuf> {
    let path = names::local_path(node)?;
    if let Err(why) = std::fs::read_dir(&path) {
        let help = match path.is_file() {
            true => "copy one file with a `file` step",
            false => "a path is relative to the recipe that names it",
        };
        let message = format!("cannot read the folder {}: {why}", path.display());
        return Err(node.place.error(message).help(help));
    }
    Ok(path)
}

impl Serialize for LocalFolder {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_string_lossy().serialize(serializer)
    }
}
