//! Inspects a Python environment and its packages, without pip and without the network.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::json;

use super::{Environment, modules};
use crate::base::cause::Cause;
use crate::base::error::Error;
use crate::base::version::Version;
use crate::plan::{Answers, Planned};
use crate::transport::Script;

#[derive(Debug, Clone, Deserialize)]
pub struct Survey {
    pub program: String,
    pub python: Version,
    pub arch: String,
    pub prefix: String,
    /// The user who owns the environment. The root shell reports it, because the environment's own
    /// Python cannot be trusted to.
    #[serde(skip)]
    pub owner: String,
    pub is_managed: bool,
    pub has_pip: bool,
    /// pip's version. It is also `None` after an interrupted install, which may have left half a
    /// pip.
    pub pip: Option<Version>,
    pub has_setuptools: bool,
    pub can_make_venv: bool,
    /// Whether an install was interrupted. The next install repairs it.
    pub was_cut_off: bool,
    /// The requirements that were asked about and are not met.
    pub unmet: Vec<String>,
    /// The dependencies of those requirements that an installed version violates.
    pub conflicts: Vec<String>,
    /// The installed packages among the names that were asked about.
    pub packages: HashMap<String, InstalledDistribution>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct InstalledDistribution {
    pub version: String,
    pub place: String,
    pub is_whole: bool,
    /// The label of the build that jsetup installed, or `None` if somebody else installed the
    /// package.
    pub origin: Option<String>,
    pub cuda: Option<String>,
    /// Whether torch was built with Kineto. This is looked up only for a torch without an `origin`.
    pub kineto: Option<bool>,
    /// Whether the package lies outside the environment's own folders, as those of apt do.
    #[serde(default)]
    pub is_foreign: bool,
    /// The installed packages that require this one.
    #[serde(default)]
    pub needed_by: Vec<String>,
}

impl Environment {
    pub fn probe(&self, requirements: &[String], names: &[&str]) -> Script {
        let request = json!({"requirements": requirements, "names": names});
        self.script("look", modules!("survey"), request)
    }

    /// Inspects the environment for these requirements and package names. Returns `None` if it does
    /// not exist.
    pub fn survey(
        &self,
        requirements: &[String],
        names: &[&str],
        answers: &Answers,
    ) -> Planned<Option<Survey>> {
        let action = format!("look at {self}");
        let text = (answers.output(&self.probe(requirements, names), &action)?).text();
        // A `.pth` file may print something first.
        let last = text.lines().next_back();
        let owner = text.lines().next().unwrap_or_default().to_owned();
        let survey = last
            .map(|json| serde_json::from_str(json).map(|survey| Survey { owner, ..survey }))
            .transpose();
        Ok(survey.map_err(|error| {
            Error::new(Cause::CommandFailed, format!("cannot {action}: {error}")).output(&text)
        })?)
    }

    /// Surveys this environment or, until it is made, the system's Python that it will be made from.
    pub fn survey_or_system(&self, answers: &Answers) -> Planned<Survey> {
        let survey = match self.survey(&[], &[], answers)? {
            None => Self::default().survey(&[], &[], answers)?,
            found => found,
        };
        Ok(survey.ok_or_else(|| {
            Error::new(Cause::PipMissing, "the target has no python3")
                .help("install it with apt first")
        })?)
    }

    /// Returns the error with which a step is deferred while the environment has no pip.
    pub(super) fn without_pip(&self) -> Error {
        Error::new(Cause::PipMissing, format!("there is no pip in {self}"))
            .help("for a venv, run its `python -m ensurepip`, or name a new one")
    }
}
