//! Installs one build of torch in a Python environment, with its dependencies.

mod replacement;

use std::path::PathBuf;

use super::compatibility::Compatibility;
use super::install::PipInstall;
use super::resolver::Metadata;
use super::{Environment, InstalledDistribution, Survey};
use crate::artifact::fetch::Download;
use crate::artifact::lock::{self, Pins};
use crate::base::cause::Cause;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::version::Version;
use crate::jetpack::catalog::Wheel;
use crate::plan::controller_tasks::{HashFile, Inspect, unconfirmed};
use crate::plan::{Answers, Halt, Planned, Prefetch, Probe, Resource, Verdict};

const NAMES: &[&str] = &["torch", "torchvision"];
const DOWNLOAD_FAILURES: [Cause; 4] = [
    Cause::DownloadFailed,
    Cause::NetworkUnreachable,
    Cause::WheelCorrupt,
    Cause::ChecksumMismatch,
];
const IMPORTS: &str = "import torch; torch.ones(2).numpy()";

#[derive(Clone)]
pub enum WheelSource {
    File(PathBuf, Option<String>),
    Url(Download),
    /// The catalog's wheel, from the target's own pip index.
    Index(&'static Wheel),
}

#[derive(Clone)]
pub struct Torch {
    pub environment: Environment,
    pub source: WheelSource,
    /// The wheel's catalog entry, if `source` comes from the catalog.
    pub listed: Option<&'static Wheel>,
    /// The version specifier for NumPy with this release and Python.
    pub numpy: Option<String>,
    pub compatibility: Compatibility,
    pub with_torchvision: bool,
    pub in_container: bool,
}

impl Torch {
    pub(super) fn survey(&self, answers: &Answers) -> Planned<Option<Survey>> {
        self.environment.survey(&self.asked(), NAMES, answers)
    }

    fn asked(&self) -> Vec<String> {
        let numpy = format!("numpy{}", self.numpy.as_deref().unwrap_or_default());
        vec!["torch".to_owned(), numpy]
    }

    /// Returns the NumPy requirement for a version of torch. Builds before 2.3 cannot use NumPy 2.
    pub(super) fn numpy_for(&self, version: &str) -> String {
        let is_old = Version::leading(version).is_some_and(|it| it < Version::new(&[2, 3]));
        let bound = self.numpy.as_deref().or(is_old.then_some("<2"));
        format!("numpy{}", bound.unwrap_or_default())
    }

    fn origin(&self, answers: &Answers) -> Planned<String> {
        Ok(match (&self.source, self.listed) {
            (WheelSource::File(file, expected), _) => {
                let (found, _) = answers.controller_task(&HashFile(file.clone()))?;
                if let Some(expected) = expected.as_ref().filter(|it| *it != found) {
                    let file = file.display();
                    let message = format!("{file} has sha256 {found}, but expected {expected}");
                    let error = Error::new(Cause::ChecksumMismatch, message);
                    return Err(error.help("fetch the wheel again, or mend `sha256`").into());
                }
                let name = file_name(file);
                if let Some(pins) = &answers.supply.pins
                    && pins.own_wheels.get(&name) != Some(found)
                {
                    let message = format!("{name} with sha256 {found} is not in the lock");
                    return Err(lock::stale(message).into());
                }
                found.clone()
            }
            (WheelSource::Url(download), listed) => (download.sha256.clone())
                .or(listed.map(|listed| listed.file.clone()))
                .or_else(|| Some(answers.controller_task(download).ok()?.sha256.clone()))
                .unwrap_or_else(|| sha256_hex(download.url.as_bytes())),
            (WheelSource::Index(listed), _) => listed.file.clone(),
        })
    }

    /// Returns the installed torch, if it is intact and is the build that the recipe asks for. For
    /// a wheel URL without a checksum, this asks the server whether the wheel has changed.
    pub fn in_place(&self, answers: &Answers) -> Planned<Option<InstalledDistribution>> {
        let survey = self.survey(answers)?;
        let installed = survey.as_ref().and_then(|it| it.packages.get("torch"));
        if let (WheelSource::Url(download), None) = (&self.source, self.listed)
            && let Some(found) = installed.filter(|it| it.is_whole && download.sha256.is_none())
            && let Some(origin) = &found.origin
        {
            // The first release recorded only the URL, which says nothing of the file.
            if *origin == sha256_hex(download.url.as_bytes()) {
                return Ok(installed.cloned());
            }
            // Only the server knows whether its wheel is still the installed one.
            let fetched = answers.controller_task(download)?;
            if let Some(error) = fetched.unconfirmed.clone()
                && fetched.sha256 != *origin
            {
                return Err(error.into());
            }
        }
        let origin = self.origin(answers)?;
        let is_right = |torch: &InstalledDistribution| match (&torch.origin, self.listed) {
            (Some(found), _) => *found == origin,
            // Somebody installed the catalog's build by hand.
            (None, Some(listed)) if answers.supply.pins.is_none() => {
                let cuda = torch.cuda.as_deref().and_then(Version::leading);
                Version::leading(&torch.version).as_ref() == Some(&listed.version)
                    && cuda.as_ref() == Some(&listed.cuda)
                    && (torch.kineto == Some(true) || !self.compatibility.needs_kineto)
            }
            (None, _) => false,
        };
        let torch = survey.and_then(|mut survey| survey.packages.remove("torch"));
        Ok(torch.filter(|torch| torch.is_whole && is_right(torch)))
    }

    /// Returns the installed torch and the survey of its environment, or `None` if the recipe's
    /// torch is not installed.
    pub(super) fn found(
        &self,
        answers: &Answers,
    ) -> Planned<Option<(InstalledDistribution, Survey)>> {
        Ok(self.in_place(answers)?.zip(self.survey(answers)?))
    }

    pub fn has_torchvision(&self, answers: &Answers) -> Planned<bool> {
        let survey = self.survey(answers)?;
        Ok(survey.is_some_and(|survey| survey.packages.contains_key("torchvision")))
    }

    /// Returns the verdict that defers a step until the recipe's torch is installed.
    pub(super) fn not_yet(&self) -> Verdict {
        let message = format!("{} lacks the recipe's torch", self.environment);
        Verdict::Deferred(Error::new(Cause::NotInEffect, message))
    }

    pub(super) fn refuse_in_container(&self, old: &InstalledDistribution) -> Result<()> {
        if !self.in_container {
            return Ok(());
        }
        let message = format!(
            "this is a container, whose torch {} belongs to its image and is not replaced",
            old.version
        );
        Err(Error::new(Cause::InContainer, message).help(
            "outside the container, run `jsetup apply RECIPE --target local` with this recipe; or \
             name a new `venv` under `pytorch`",
        ))
    }

    /// Returns the torch wheel's metadata and version, downloading it if needed, and fails if it
    /// does not fit the target. A wheel from the target's index is not read, and gives no metadata.
    pub(super) fn read(&self, answers: &Answers) -> Planned<(Option<String>, String)> {
        let file = match &self.source {
            WheelSource::Index(listed) => return Ok((None, listed.version.to_string())),
            WheelSource::File(file, _) => file.clone(),
            WheelSource::Url(download) => {
                let fetched = answers.controller_task(download);
                fetched
                    .map_err(|halt| self.with_alternatives(halt))?
                    .path
                    .clone()
            }
        };
        let info = answers.controller_task(&Inspect(file.clone()))?;
        self.compatibility.check(info)?;
        let metadata = answers.controller_task(&Metadata(file, "torch".to_owned()))?;
        Ok((Some(metadata.clone()), info.version.clone()))
    }

    /// Adds advice on other builds of torch to the error from a failed download of the catalog's
    /// wheel, which may no longer be hosted. Any other `halt` is returned unchanged.
    fn with_alternatives(&self, halt: Halt) -> Halt {
        match halt {
            Halt::Failed(error)
                if self.listed.is_some() && DOWNLOAD_FAILURES.contains(&error.cause) =>
            {
                let first = error.help.iter().map(|help| format!("{help}. "));
                let (first, instead) = (first.collect::<String>(), &self.compatibility.instead);
                let help = format!("{first}If this build is no longer offered, {instead}");
                error.help(help).into()
            }
            other => other,
        }
    }

    /// Returns the pip requirements of the shared libraries that the catalog lists for this build.
    fn libraries(&self) -> Vec<String> {
        let libraries = self.listed.iter().flat_map(|listed| &listed.libraries);
        libraries.map(|library| library.pip.clone()).collect()
    }

    fn dependencies(&self, version: &str) -> PipInstall {
        PipInstall {
            requirements: vec!["torch".to_owned(), self.numpy_for(version)],
            check: Some(IMPORTS),
            ..PipInstall::unconstrained()
        }
    }
}

impl Resource for Torch {
    fn id(&self) -> String {
        "pytorch".to_owned()
    }

    fn probes(&self, _: &Answers) -> Vec<Probe> {
        vec![Probe::Script(self.environment.probe(&self.asked(), NAMES))]
    }

    fn plan(&self, answers: &Answers) -> Planned<Verdict> {
        let survey = self.survey(answers)?;
        let (Some(torch), Some(survey)) = (self.in_place(answers)?, &survey) else {
            return Ok(self.replacement(survey.as_ref(), answers)?.into());
        };
        let (version, environment) = (&torch.version, &self.environment);
        let mut install = self.dependencies(version);
        if answers.supply.pins.is_some() {
            install.first = self.libraries();
        }
        let wanted = [&install.first[..], &install.requirements].concat();
        if survey.unmet.is_empty()
            && !survey.was_cut_off
            && environment.is_as_locked(&wanted, answers)?
        {
            let fetched = match &self.source {
                WheelSource::Url(download) if self.listed.is_none() => {
                    answers.controller_task(download).ok()
                }
                _ => None,
            };
            return Ok((fetched.and_then(unconfirmed))
                .map_or(Verdict::Satisfied, Verdict::SkippedWithWarning));
        }
        let numpy = self.numpy_for(version);
        let summary =
            format!("install {numpy} and what else torch {version} needs into {environment}");
        Ok(install.change(environment, summary, answers)?.into())
    }

    fn notes(&self, answers: &Answers) -> Planned<Vec<String>> {
        let Some(torch) = self.in_place(answers)? else {
            return Ok(Vec::new());
        };
        let wanted = [
            self.libraries(),
            self.dependencies(&torch.version).requirements,
        ]
        .concat();
        self.environment.lock_conflicts(&wanted, &[], answers)
    }

    fn files_to_prefetch(&self, answers: &Answers) -> Planned<Vec<Prefetch>> {
        let wheels = self.environment.locked_wheels(answers)?;
        let mut files = Vec::from_iter(wheels.map(Prefetch::Stage));
        if let WheelSource::Url(download) = &self.source {
            files.push(Prefetch::Download(download.clone()));
        }
        Ok(files)
    }

    fn pins(&self, answers: &Answers) -> Planned<Pins> {
        let (metadata, version) = self.read(answers)?;
        let mut asked = [self.libraries(), self.dependencies(&version).requirements].concat();
        let mut pins = Pins::default();
        match &self.source {
            WheelSource::Index(_) => {
                // A file that `apply` would refuse is refused now.
                if let WheelSource::Url(download) = self.located(answers)? {
                    answers.controller_task(&download)?;
                }
                asked.push(format!("torch=={version}"));
            }
            WheelSource::File(file, _) => pins
                .own_wheels
                .extend([(file_name(file), self.origin(answers)?)]),
            WheelSource::Url(download) => pins = download.pins(answers)?,
        }
        pins.merge(
            self.environment
                .pip_request(asked, Vec::from_iter(metadata)),
        )?;
        Ok(pins)
    }
}

fn file_name(file: &std::path::Path) -> String {
    file.file_name().unwrap_or_default().display().to_string()
}
