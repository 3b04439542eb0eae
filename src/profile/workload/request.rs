//! What the user has asked `profile` to do.

use std::path::Path;

use super::container::Container;
use super::model::Model;
use super::upload::Upload;
use crate::jetpack::catalog::Tool;
use crate::profile::tools::dialect::Window;

/// The number of kernel launches that ncu profiles, unless `--launches` is given.
const DEFAULT_LAUNCHES: u32 = 20;

/// The arguments of `profile` that are the same for every board.
pub struct Request {
    pub workload: Workload,
    /// The value of `--label`, if it was given.
    pub label: Option<String>,
    /// The profiler of `--tool`. Without it, the best one on the board is used.
    pub tool: Option<Tool>,
    pub as_root: bool,
    pub cwd: Option<String>,
    pub upload: Option<Upload>,
    /// The paths on the board of the files to bring back.
    pub downloads: Vec<String>,
    /// The values of `--env`. Each is `NAME=VALUE`, or the `NAME` of one of the user's variables.
    pub env: Vec<String>,
    /// The value of `--launches`, if it was given.
    pub launches: Option<u32>,
    /// The pattern of `--kernel`.
    pub kernel: Option<String>,
    /// The part of the run that the profiler records.
    pub window: Window,
    pub tool_args: Vec<String>,
}

impl Request {
    /// Returns the number of kernel launches that ncu may profile.
    pub fn launch_limit(&self) -> u32 {
        self.launches.unwrap_or(DEFAULT_LAUNCHES)
    }

    /// Returns the name of the run's record and report.
    pub fn label(&self) -> String {
        self.label.clone().unwrap_or_else(|| self.workload.name())
    }
}

/// The user's own work.
pub enum Workload {
    /// A program on the board and its arguments. The list is never empty.
    Command(Vec<String>),
    Model(Model),
    Container(Container),
    /// The name of a systemd service, as the user gave it.
    Service(String),
}

impl Workload {
    /// Returns the name that a person would use, such as `train.py` rather than `python3`.
    pub fn name(&self) -> String {
        let path = match self {
            Self::Model(model) => model.source.path(),
            Self::Command(words) => Path::new(
                script_in(words)
                    .or(words.first())
                    .map_or("", String::as_str),
            ),
            Self::Container(it) => Path::new(script_in(&it.command).unwrap_or(&it.image)),
            Self::Service(unit) => Path::new(unit.strip_suffix(".service").unwrap_or(unit)),
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.chars().map(|c| if is_plain(c) { c } else { '_' });
        name.take(48).collect()
    }
}

/// Whether a character may stand in a label, which becomes a file's name.
pub fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || "._-+".contains(c)
}

/// Returns the first word that ends like a script's name.
fn script_in(words: &[String]) -> Option<&String> {
    (words.iter()).find(|word| word.ends_with(".py") || word.ends_with(".sh"))
}
