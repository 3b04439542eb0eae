//! The `download` step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, Effects, LockInputs, StepContext, Syntax, attributes};
use crate::artifact::fetch;
use crate::base::error::Result;
use crate::input::values::{BoardFile, Mode, Owner, Sha256, State, Url};
use crate::input::{Node, from_node};
use crate::plan::{Planned, Step};
use crate::resource::linux::file::{File, FileSource, Unpinned};
use crate::resource::linux::removal::{Removal, RemovedBy};

/// Downloads a file on the controller, and copies it to the target.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct DownloadStep {
    /// The HTTP or HTTPS address to download.
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<Url>,
    /// The checksum that the download must have.
    sha256: Option<Sha256>,
    /// The file's absolute path on the target.
    path: BoardFile,
    /// The permissions in octal, such as 0644.
    mode: Option<Mode>,
    /// The user who owns the file.
    owner: Option<Owner>,
    /// The group that owns the file.
    group: Option<Owner>,
    /// Whether the file should be there.
    #[serde(default, skip_serializing_if = "State::is_present")]
    state: State,
}

impl Syntax for DownloadStep {
    const KEY: &str = "download";

    fn read(node: &Node) -> Result<Self> {
        let step: Self = from_node(node)?;
        if step.url.is_none() && step.state.is_present() {
            let error = node.place.error("`url` is missing");
            return Err(error.help("add the address to download"));
        }
        Ok(step)
    }
}

impl DownloadStep {
    /// Returns the address to download, or `None` if the step removes the file.
    fn url(&self) -> Option<&Url> {
        self.url.as_ref().filter(|_| self.state.is_present())
    }
}

impl Action for DownloadStep {
    fn steps(&self, context: &StepContext) -> Planned<Vec<Step>> {
        let Some(url) = self.url() else {
            return Ok(vec![Step::new(Removal::new(
                RemovedBy::Download,
                &self.path,
            ))]);
        };
        let download = fetch::Download {
            url: url.to_string(),
            sha256: self.sha256.as_deref().cloned(),
            kind: fetch::FileType::Any,
        };
        let mut download = download.mirrored(context.mirrors);
        if !context.is_skipped {
            download = context.answers.supply.pinned(&download)?;
        }
        let file = File {
            path: self.path.to_string(),
            source: FileSource::Url(download.clone()),
            attributes: attributes(&self.mode, &self.owner, &self.group),
        };
        Ok(vec![match download.sha256 {
            Some(_) => Step::new(file),
            None => Step::new(Unpinned { file, download }),
        }])
    }

    fn effects(&self) -> Effects<'_> {
        match self.state {
            State::Present => Effects::writing(&self.path),
            State::Absent => Effects::changing(&self.path),
        }
    }

    fn lock_inputs(&self) -> Option<LockInputs<'_>> {
        Some(LockInputs::Download {
            url: self.url()?,
            sha256: self.sha256.as_deref().map(String::as_str),
        })
    }
}
