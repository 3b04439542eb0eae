//! Makes pip install from a folder of checked wheels and use no index, under a lock or
//! `--via-host`.

use std::collections::{BTreeMap, BTreeSet};

use super::install::PipInstall;
use super::resolver::{self, Metadata};
use super::{Environment, WHEEL_FOLDER};
use crate::artifact::lock::{self, LockedUrl, Pins, PipRequest, Python, Wheel};
use crate::base::text::without_url_passwords;
use crate::plan::stage::{Stage, Staged};
use crate::plan::{Answers, Op, Payload, Planned};

fn name_in_lock(venv: &Option<String>) -> &str {
    venv.as_deref().unwrap_or("system")
}

/// Resolves pip's requests into pins for a lock. Each environment is resolved as a whole, so that
/// no step undoes what another installed.
pub fn pins(pip_requests: &[PipRequest], answers: &Answers) -> Planned<Pins> {
    let mut wholes: BTreeMap<_, PipRequest> = BTreeMap::new();
    for pip_request in pip_requests {
        let whole = wholes.entry(name_in_lock(&pip_request.venv)).or_default();
        whole.venv = pip_request.venv.clone();
        whole.requirements.extend(pip_request.requirements.clone());
        whole.given.extend(pip_request.given.clone());
    }
    let mut pins = Pins::default();
    for (name, mut whole) in wholes {
        whole.requirements.sort();
        whole.requirements.dedup();
        let resolver::Resolution { asked, wheels } = resolver::resolve(&whole, false, answers)?;
        let wheels = wheels.into_iter().map(|(project, (link, fetched))| {
            let wheel = Wheel {
                version: link.version().to_owned(),
                url: LockedUrl::of(&link.download.url, &answers.supply.mirrors),
                file: link.file,
                sha256: fetched.sha256,
                size: fetched.size,
            };
            (project, wheel)
        });
        let wheels = wheels.collect();
        pins.python.insert(name.into(), Python { asked, wheels });
    }
    Ok(pins)
}

impl Environment {
    /// Returns a [`Pins`] that holds only an unresolved request for these requirements in this
    /// environment, which [`pins`] later resolves. `given` is the metadata of the packages that are
    /// installed in another way.
    pub(super) fn pip_request(&self, requirements: Vec<String>, given: Vec<String>) -> Pins {
        let venv = self.venv.clone();
        Pins {
            pip_requests: vec![PipRequest {
                venv,
                requirements,
                given,
            }],
            ..Pins::default()
        }
    }

    /// Returns this environment's part of the lock, if there is one.
    pub(super) fn locked<'a>(&self, answers: &'a Answers) -> Option<&'a Python> {
        let pins = answers.supply.pins.as_ref()?;
        pins.python.get(name_in_lock(&self.venv))
    }

    /// Returns the NumPy version in the lock file, if an earlier jsetup locked it as
    /// `numpy==VERSION` rather than with the catalog's version specifier `bound`.
    pub fn other_locked_numpy<'a>(&self, bound: &str, answers: &'a Answers) -> Option<&'a str> {
        let python = self.locked(answers)?;
        let version = &python.wheels.get("numpy")?.version;
        let has = |text: &str| python.asked.contains_key(text);
        let is_other = !has(&format!("numpy{bound}")) && has(&format!("numpy=={version}"));
        is_other.then_some(version)
    }

    /// Expands requirements into `name==version` for each locked package that they need, and fails
    /// if one is not in the lock file. Without a lock file, they are returned unchanged.
    pub(super) fn exactly(
        &self,
        requirements: &[String],
        answers: &Answers,
    ) -> Planned<Vec<String>> {
        if answers.supply.pins.is_none() {
            return Ok(requirements.to_vec());
        }
        let mut exact = BTreeSet::new();
        for text in requirements {
            let python = self.locked(answers);
            let found = python.and_then(|python| Some((python, python.asked.get(text)?)));
            let (python, projects) = found.ok_or_else(|| {
                let text = without_url_passwords(text);
                lock::stale(format!("{text} for {self} is not in the lock"))
            })?;
            exact.extend(projects.iter().map(|name| match python.wheels.get(name) {
                Some(wheel) => format!("{name}=={}", wheel.version),
                None => name.clone(),
            }));
        }
        Ok(exact.into_iter().collect())
    }

    /// Whether these requirements and their dependencies are installed as the lock has them.
    /// Without a lock, this is true.
    pub(super) fn is_as_locked(&self, requirements: &[String], answers: &Answers) -> Planned<bool> {
        if answers.supply.pins.is_none() {
            return Ok(true);
        }
        let survey = self.survey(&self.exactly(requirements, answers)?, &[], answers)?;
        Ok(survey.is_some_and(|survey| survey.unmet.is_empty()))
    }

    /// Returns a note if the locked versions break each other's requirements, as pip 20.0.2 allowed.
    /// `names` are those that the step's own survey asks about.
    pub(super) fn lock_conflicts(
        &self,
        requirements: &[String],
        names: &[&str],
        answers: &Answers,
    ) -> Planned<Vec<String>> {
        if answers.supply.pins.is_none() {
            return Ok(Vec::new());
        }
        let survey = self.survey(&self.exactly(requirements, answers)?, names, answers)?;
        let broken = survey.map(|survey| survey.conflicts.join(", "));
        let note = |broken| {
            format!(
                "the lock's versions conflict, and leave {broken} unmet in {self}. Make the recipe's \
             requirements agree, run `jsetup lock` again, and make any bundle again"
            )
        };
        Ok(Vec::from_iter(broken.filter(|it| !it.is_empty()).map(note)))
    }

    /// Returns the stage with this environment's locked wheels that are not installed yet, or
    /// `None` without a lock file. The wheels of torch and torchvision are always included.
    pub(super) fn locked_wheels(&self, answers: &Answers) -> Planned<Option<Stage>> {
        if answers.supply.pins.is_none() {
            return Ok(None);
        }
        let python = self.locked(answers);
        let wheels: Vec<_> = python.iter().flat_map(|python| &python.wheels).collect();
        let names: Vec<_> = wheels.iter().map(|(name, _)| name.as_str()).collect();
        let survey = self.survey(&[], &names, answers)?;
        let installed = survey.filter(|survey| !survey.was_cut_off);
        let installed = installed.map(|survey| survey.packages).unwrap_or_default();
        let is_there = |name: &str, wheel: &Wheel| {
            // These two are put in the place of another build of the same version.
            !["torch", "torchvision"].contains(&name)
                && (installed.get(name))
                    .is_some_and(|it| it.is_whole && it.version == wheel.version)
        };
        let missing = wheels
            .into_iter()
            .filter(|(name, wheel)| !is_there(name, wheel));
        let files = missing.map(|(name, wheel)| Staged {
            what: format!("{name} {}", wheel.version),
            name: wheel.file.clone(),
            sha256: wheel.sha256.clone(),
            urls: vec![LockedUrl::url(&wheel.url, &answers.supply.mirrors)],
        });
        Ok(Some(Stage {
            folder: WHEEL_FOLDER.to_owned(),
            files: files.collect(),
        }))
    }
}

impl PipInstall {
    /// Makes this installation use only staged wheels, and returns the operation that stages them.
    /// With a lock file, it also replaces the requirements with the locked versions. Returns `None`
    /// if pip downloads for itself, or has nothing to install.
    pub(super) fn supply(&mut self, into: &Environment, answers: &Answers) -> Planned<Option<Op>> {
        let build = self.build.as_ref();
        let from_index = build.filter(|build| build.payload.is_none());
        let from_index = from_index.map(|build| build.requirement.clone());
        let requirements = [&self.first[..], &self.requirements, from_index.as_slice()].concat();
        if !answers.supply.is_staged() || requirements.is_empty() {
            return Ok(None);
        }
        let settings = [("PIP_NO_INDEX", "1"), ("PIP_FIND_LINKS", WHEEL_FOLDER)];
        (self.environment).extend(settings.map(|(name, value)| (name, value.to_owned())));
        if answers.supply.pins.is_some() {
            into.exactly(&requirements, answers)?;
            self.first = into.exactly(&self.first, answers)?;
            self.requirements = into.exactly(&self.requirements, answers)?;
            return Ok(into.locked_wheels(answers)?.map(Op::Stage));
        }
        let mut given = Vec::new();
        if let Some(build) = build
            && let Some(Payload::File(file)) = &build.payload
        {
            let metadata = Metadata(file.clone(), build.name.into());
            given = build.given(answers.controller_task(&metadata)?);
        }
        let pip_request = PipRequest {
            venv: into.venv.clone(),
            requirements,
            given,
        };
        // A build from the index replaces one of the same version, so its wheel is always needed.
        let wheels = resolver::resolve(&pip_request, from_index.is_none(), answers)?.wheels;
        // With no index, the only newer pip is the one that was staged, if any.
        let pip = wheels.get("pip").filter(|_| !self.newer_pip.is_empty());
        self.newer_pip = Vec::from_iter(pip.map(|(link, _)| format!("pip=={}", link.version())));
        let wheels = wheels.values().map(|(link, fetched)| (link, fetched));
        Ok(Some(Op::Stage(resolver::stage(wheels))))
    }
}
