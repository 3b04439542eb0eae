//! Builds the change that installs the recipe's torch in place of any other.

use super::{Torch, WheelSource};
use crate::artifact::fetch::{Download, FileType, redacted};
use crate::artifact::lock::LockedUrl;
use crate::base::cause::Cause;
use crate::base::finding::Finding;
use crate::jetpack::catalog::Wheel;
use crate::plan::controller_tasks::{HashFile, Inspect, download_at_apply};
use crate::plan::{Answers, Change, Payload, Planned};
use crate::resource::python::install::{Build, PipInstall, UNPACKED};
use crate::resource::python::{InstalledDistribution, Survey, pip, resolver};

impl Torch {
    pub(super) fn replacement(
        &self,
        survey: Option<&Survey>,
        answers: &Answers,
    ) -> Planned<Change> {
        let old = survey.and_then(|survey| survey.packages.get("torch"));
        old.map_or(Ok(()), |old| self.refuse_in_container(old))?;
        let mut change = self.outline(old);
        let vision = survey.and_then(|survey| survey.packages.get("torchvision"));
        if let Some(vision) = vision.filter(|_| !self.with_torchvision) {
            let summary = format!(
                "torchvision {} stays, and may not work with the new torch",
                vision.version
            );
            let fix = "add `torchvision: true` under `pytorch`";
            change
                .warnings
                .push(Finding::warning(Cause::TorchvisionMismatch, summary, fix));
        }
        let libraries = self.listed.map_or(&[][..], |listed| &listed.libraries);
        let mut build = Build {
            name: "torch",
            origin: self.origin(answers)?,
            libraries: (libraries.iter())
                .map(|library| format!("{}/{}", library.directory, library.library))
                .collect(),
            ..Build::default()
        };
        let place = self.environment.venv.as_deref().unwrap_or("/usr/local");
        let room = |size| {
            [(place, size * UNPACKED), ("/var/cache", size)]
                .map(|(path, bytes)| (path.to_owned(), bytes))
                .to_vec()
        };
        change.disk = room(change.download_bytes);

        let file = match &self.located(answers)? {
            WheelSource::Index(listed) => {
                build.requirement = format!("torch=={}", listed.version);
                let locked = self.environment.locked(answers);
                let locked = locked.and_then(|python| python.wheels.get("torch"));
                let url = locked.map(|wheel| LockedUrl::url(&wheel.url, &answers.supply.mirrors));
                build.sha256 = checked(url.unwrap_or_default(), listed, answers).sha256;
                None
            }
            WheelSource::File(file, _) => {
                change.disk = room(answers.controller_task(&HashFile(file.clone()))?.1);
                Some(file.clone())
            }
            WheelSource::Url(download) => {
                let fetched = download_at_apply(download, &mut change, answers);
                let Some(fetched) = fetched.map_err(|halt| self.with_alternatives(halt))? else {
                    if !self.environment.newer_pip(answers)?.is_empty() {
                        change.details.push(self.environment.newer_pip_line());
                    }
                    if !answers.supply.is_staged() && self.environment.needs_setuptools(answers)? {
                        change.details.push(pip::SETUPTOOLS_LINE.to_owned());
                    }
                    return Ok(change);
                };
                change.disk = room(fetched.size);
                Some(fetched.path.clone())
            }
        };
        let mut version = self.listed.map(|listed| listed.version.to_string());
        if let Some(file) = &file {
            let info = answers.controller_task(&Inspect(file.clone()))?;
            change.warnings.extend(self.compatibility.check(info)?);
            change.details.push(info.to_string());
            version = Some(info.version.clone());
        }
        build.payload = file.map(Payload::File);
        let install = PipInstall {
            first: self.libraries(),
            build: Some(build),
            ..self.dependencies(&version.unwrap_or_default())
        };
        change.absorb(install.change(&self.environment, String::new(), answers)?);
        Ok(change)
    }

    /// Starts the change that replaces the torch `old`, with the summary, details and download size
    /// that are known before the wheel has been read.
    fn outline(&self, old: Option<&InstalledDistribution>) -> Change {
        let name = match (self.listed, &self.source) {
            (Some(listed), _) | (_, &WheelSource::Index(listed)) => listed.file.clone(),
            (_, WheelSource::File(file, _)) => file.display().to_string(),
            (_, WheelSource::Url(download)) => redacted(&download.url),
        };
        let mut change = Change::new(format!("install {name} into {}", self.environment));
        change.details.extend(old.map(|old| {
            let lacks = match (&old.cuda, old.kineto) {
                _ if !old.is_whole => ", which is damaged",
                (None, _) => ", which has no CUDA",
                (_, Some(false)) => ", which has no Kineto",
                _ => "",
            };
            format!("replaces torch {} in {}{lacks}", old.version, old.place)
        }));
        if let (Some(_), WheelSource::Url(download)) = (self.listed, &self.source) {
            let url = redacted(&download.url);
            change.details.push(format!("from {url}"));
        }
        let note = self.listed.and_then(|listed| listed.note.as_ref());
        change.details.extend(note.cloned());
        change.download_bytes = self.listed.and_then(|it| it.size).unwrap_or(0);
        change
    }

    /// Returns the wheel's source, with a wheel from the target's index turned into its download
    /// URL. With a lock file the source is unchanged, as the lock file names that wheel.
    pub(super) fn located(&self, answers: &Answers) -> Planned<WheelSource> {
        let (WheelSource::Index(listed), None) = (&self.source, &answers.supply.pins) else {
            return Ok(self.source.clone());
        };
        let url = resolver::url_of(
            &listed.file,
            "torch",
            self.environment.venv.as_deref(),
            answers,
        )?;
        Ok(WheelSource::Url(checked(url, listed, answers)))
    }
}

/// Returns the download of an index's wheel, with the checksum that it must have: a mirror's, or
/// else the catalog's.
fn checked(url: String, listed: &Wheel, answers: &Answers) -> Download {
    let download = Download {
        url,
        sha256: listed.sha256.clone(),
        kind: FileType::Zip,
    };
    download.mirrored(&answers.supply.mirrors)
}
