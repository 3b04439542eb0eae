//! Resolves pip requirements for a target that has no network. The target's pip runs in rounds, and
//! the controller fetches the index pages and wheels that each round asks for. See
//! `templates/python/resolve.py`.

use std::collections::BTreeMap;

use futures_util::future::try_join_all;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Environment, WHEEL_FOLDER, modules, pip};
use crate::artifact::fetch::simple::Link;
use crate::artifact::fetch::{Fetched, mirror_for};
use crate::artifact::lock::PipRequest;
use crate::artifact::wheel;
use crate::base::cause::Cause;
use crate::base::disk::blocking;
use crate::base::error::{Error, Result};
use crate::base::operator::Observer;
use crate::plan::stage::{Stage, Staged};
use crate::plan::{Answers, Controller, ControllerTask, Planned};

/// The limit on rounds of resolving. Each round learns of at least one more project or wheel.
const MAX_ROUNDS: usize = 200;

#[derive(Default)]
pub struct Resolution {
    /// The projects that each requirement resolves to, dependencies included.
    pub asked: BTreeMap<String, Vec<String>>,
    /// The wheel for each project, except those that the request supplies itself or that stay as
    /// installed.
    pub wheels: BTreeMap<String, (Link, Fetched)>,
}

/// The indexes that a target's pip uses.
#[derive(Deserialize)]
struct Indexes(Vec<String>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Round {
    unlisted: Vec<String>,
    files: BTreeMap<String, String>,
    asked: BTreeMap<String, Vec<String>>,
}

/// The controller task that lists the wheels of some projects, from all of the indexes.
#[derive(Clone, Debug)]
struct Pages {
    indexes: Vec<String>,
    projects: Vec<String>,
}

impl ControllerTask for Pages {
    type Output = BTreeMap<String, Vec<Link>>;

    fn key(&self) -> String {
        format!("{self:?}")
    }

    async fn run(&self, controller: &Controller, observer: &dyn Observer) -> Result<Self::Output> {
        observer.activity("reading pip's index");
        let page = async |project: &String| {
            let mut links: Vec<Link> = Vec::new();
            for index in &self.indexes {
                links.extend(controller.fetcher.wheels_of(index, project).await?);
            }
            links.retain(|link| link.file.contains("linux") || link.file.ends_with("-any.whl"));
            links.sort_by(|one, other| one.file.cmp(&other.file));
            links.dedup_by(|later, first| later.file == first.file);
            Ok((project.clone(), links))
        };
        let pages: Result<Vec<_>> = try_join_all(self.projects.iter().map(page)).await;
        Ok(pages?.into_iter().collect())
    }
}

/// The controller task that reads a wheel's metadata for pip. The string names the wheel in an
/// error.
#[derive(Clone)]
pub struct Metadata(pub std::path::PathBuf, pub String);

impl ControllerTask for Metadata {
    type Output = String;

    fn key(&self) -> String {
        self.0.display().to_string()
    }

    async fn run(&self, _: &Controller, _: &dyn Observer) -> Result<String> {
        let Self(file, name) = self.clone();
        blocking(move || wheel::metadata(&file, &name)).await
    }
}

impl Indexes {
    fn pages<'a>(
        &self,
        projects: Vec<String>,
        answers: &'a Answers,
    ) -> Planned<&'a BTreeMap<String, Vec<Link>>> {
        let mirrored = |url: &String| {
            mirror_for(url, &answers.supply.mirrors).map_or_else(|| url.clone(), |(url, _)| url)
        };
        let indexes = self.0.iter().map(mirrored).collect();
        answers.controller_task(&Pages { indexes, projects })
    }
}

/// Returns the Python environment that resolves requirements for `venv`, and whether `venv` exists.
/// Until it does, the system's Python stands in, as the venv will be made from it.
fn asked_for(venv: Option<&str>, answers: &Answers) -> Planned<(Environment, bool)> {
    let python = Environment::choose(venv, None);
    let exists = python.survey(&[], &[], answers)?.is_some();
    Ok((
        if exists {
            python
        } else {
            Environment::default()
        },
        exists,
    ))
}

/// Lists the wheels of `project` in the indexes that the target's pip uses.
pub fn links<'a>(project: &str, venv: Option<&str>, answers: &'a Answers) -> Planned<&'a [Link]> {
    let indexes: Indexes = asked_for(venv, answers)?.0.ask(json!({}), answers)?;
    let pages = indexes.pages(vec![project.to_owned()], answers)?;
    Ok(pages.get(project).map_or(&[], Vec::as_slice))
}

/// Looks up the URL of one wheel of `project` in the indexes that the target's pip uses.
pub fn url_of(file: &str, project: &str, venv: Option<&str>, answers: &Answers) -> Planned<String> {
    let mut links = links(project, venv, answers)?.iter();
    let link = links.find(|link| link.file == file).ok_or_else(|| {
        Error::new(
            Cause::DownloadFailed,
            format!("the target's pip index does not have {file}"),
        )
        .help("check its pip.conf, or name a copy: `pytorch: {wheel: FILE}`")
    })?;
    Ok(link.download.url.clone())
}

/// Resolves a request into wheels, and downloads them to the controller. Without `keep_installed`,
/// the result does not depend on what the environment holds.
pub fn resolve(
    pip_request: &PipRequest,
    keep_installed: bool,
    answers: &Answers,
) -> Planned<Resolution> {
    let (python, exists) = asked_for(pip_request.venv.as_deref(), answers)?;
    let survey = python.survey_or_system(answers)?;
    let indexes: Indexes = python.ask(json!({}), answers)?;
    let pages = |projects| indexes.pages(projects, answers);
    let newer_pip = || {
        let links = pages(vec!["pip".to_owned()])?.values().flatten();
        let link = pip::newest(links, &survey.python);
        link.map(|link| {
            Planned::Ok((
                link.clone(),
                answers.controller_task(&link.download)?.clone(),
            ))
        })
        .transpose()
    };
    // A newer pip runs from its wheel, and is not installed.
    let mut borrowed = String::new();
    if survey.pip.is_none() || survey.lacks_resolver() {
        match newer_pip()? {
            Some((link, fetched)) => {
                answers.staged(&stage([(&link, &fetched)]))?;
                borrowed = format!("{WHEEL_FOLDER}/{}", link.file);
            }
            None => pip::check_usable(&survey, &python)?,
        }
    }
    // A lock also serves the targets that still have Ubuntu's pip.
    let brings_pip =
        survey.lacks_resolver() || !keep_installed && pip::comes_without_resolver(&survey.python);

    let (mut projects, mut metadata) = (BTreeMap::new(), BTreeMap::new());
    for _ in 0..MAX_ROUNDS {
        let request = json!({
            "requirements": pip_request.requirements, "given": pip_request.given, "pip": borrowed,
            "keep_installed": keep_installed && exists, "projects": projects, "metadata": metadata,
        });
        let round: Round = python.ask(request, answers)?;
        if !round.unlisted.is_empty() {
            projects.extend(pages(round.unlisted)?);
            continue;
        }
        let (known, mut wheels) = (metadata.len(), BTreeMap::new());
        for (project, file) in round.files {
            let mut links = projects.values().copied().flatten();
            let link = links.find(|link| link.file == file);
            let link =
                link.ok_or_else(|| unreadable(&format!("pip chose {file}, which no index has")))?;
            let fetched = answers.controller_task(&link.download)?;
            let text = answers.controller_task(&Metadata(fetched.path.clone(), file.clone()))?;
            metadata.insert(file, text);
            wheels.insert(project, (link.clone(), fetched.clone()));
        }
        if metadata.len() == known {
            if brings_pip && !wheels.contains_key("pip") {
                wheels.extend(newer_pip()?.map(|wheel| ("pip".to_owned(), wheel)));
            }
            let asked = round.asked;
            return Ok(Resolution { asked, wheels });
        }
    }
    let message = format!("pip is still undecided after {MAX_ROUNDS} rounds");
    Err((Error::new(Cause::CannotLock, message).help("give the requirements versions")).into())
}

/// Returns the stage that uploads these wheels from the controller's cache to the target.
pub fn stage<'a>(wheels: impl IntoIterator<Item = (&'a Link, &'a Fetched)>) -> Stage {
    let staged = wheels.into_iter().map(|(link, fetched)| Staged {
        what: link.file.clone(),
        name: link.file.clone(),
        sha256: fetched.sha256.clone(),
        urls: Vec::new(),
    });
    Stage {
        folder: WHEEL_FOLDER.to_owned(),
        files: staged.collect(),
    }
}

impl Environment {
    fn ask<T: DeserializeOwned>(&self, request: Value, answers: &Answers) -> Planned<T> {
        let script = self.script("look", modules!("resolve"), request);
        let text = answers
            .output(&script, "resolve pip's requirements")?
            .text();
        let last = text.lines().next_back().ok_or_else(|| {
            Error::new(Cause::PipMissing, "the target has no python3")
                .help("install it with apt first")
        })?;
        Ok(serde_json::from_str(last).map_err(|error| unreadable(&error).output(&text))?)
    }
}

fn unreadable(why: &dyn std::fmt::Display) -> Error {
    let message = format!("cannot resolve pip's requirements: {why}");
    Error::new(Cause::CommandFailed, message)
}
