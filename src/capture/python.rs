//! Captures PyTorch, and the Python packages that no other package needs.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::dependencies::Dependencies;
use super::files::Files;
use super::{Context, Part};
use crate::base::version::Version;
use crate::jetpack::catalog::{Wheel, catalog};
use crate::jetpack::facts::Facts;
use crate::plan::{Halt, Planned};
use crate::recipe::write::Entry;
use crate::resolve::wheels_for;
use crate::resource::python::{DEFAULT_VENV, Environment, ListedPackage, Listing};

const DIRECT: &str = "Python packages from a file, a folder or a URL";
const ELSEWHERE: &str = "other Python environments";
const OWN_TORCH: &str = "builds of torch that jsetup does not know";
const OTHER_TORCH: &str = "builds of torch for the GPU that `pytorch` does not stand for";
const INDEXES: &str = "pip's own indexes, which may hold packages that PyPI lacks";
/// No pip records the index that a package came from, so every step has this remark.
const BY_NAME: &str = "installed by name, so take out any that is not PyPI's";
/// How many venvs are read. Each costs a start of Python.
const VENV_LIMIT: usize = 12;
/// The packages that every environment has, or that jsetup renews when it needs to.
const TOOLS: [&str; 4] = ["pip", "setuptools", "wheel", "pkg-resources"];

/// The packages that one `pip` step stands for. Those of the system, the login user and jsetup's
/// default venv count as one place, which has no `venv`.
pub(super) struct Place<'a> {
    pub venv: Option<&'a str>,
    pub listings: Vec<Listing>,
}

pub fn capture(context: &Context, files: &Files) -> Planned<Part> {
    let (facts, answers) = (context.facts, context.answers);
    let defaults = Environment::defaults(facts.user.as_deref());
    let defaults = Halt::together(defaults.iter().map(|it| it.listing(answers)));
    let venvs = Vec::from_iter(files.venvs().into_iter().filter(|it| *it != DEFAULT_VENV));
    let listings = venvs.iter().enumerate().map(|(number, venv)| {
        let listing =
            (number < VENV_LIMIT).then(|| Environment::choose(Some(venv), None).listing(answers));
        // A broken venv is common on a used board, and the header names it.
        match listing {
            None | Some(Err(Halt::Failed(_))) => Ok(None),
            Some(outcome) => outcome,
        }
    });
    let (defaults, listings) = Halt::both(defaults, Halt::together(listings))?;

    let mut places = vec![Place {
        venv: None,
        listings: defaults.into_iter().flatten().collect(),
    }];
    let mut others = Vec::new();
    for (venv, listing) in venvs.into_iter().zip(listings) {
        // jsetup makes a venv only from the system's Python.
        match listing.filter(|it| facts.python.as_ref() == Some(&it.python)) {
            Some(listing) => places.push(Place {
                venv: Some(venv),
                listings: vec![listing],
            }),
            None => others.push(venv),
        }
    }
    let own_site = format!("{}/.local", facts.home.as_deref().unwrap_or_default());
    let python = facts
        .python
        .as_ref()
        .map(Version::to_string)
        .unwrap_or_default();
    let listed = [own_site.as_str(), "/usr/local"].map(|it| format!("{it}/lib/python{python}"));
    others.extend(
        files
            .sites()
            .filter(|site| listed.iter().all(|it| it != site)),
    );
    let mut part = describe(&places, facts);
    others.into_iter().for_each(|it| part.miss(ELSEWHERE, it));
    if !part.steps.is_empty() {
        files.pip_indexes().for_each(|it| part.miss(INDEXES, it));
    }
    for venv in files.open_venvs() {
        part.miss("the use of the system's packages in a venv", venv);
    }
    Ok(part)
}

pub(super) fn describe(places: &[Place], facts: &Facts) -> Part {
    let mut part = Part::default();
    // A recipe has one `pytorch`, so the first place that has torch for the GPU gets it.
    let torch = places
        .iter()
        .find_map(|it| Some((it.venv, it.pytorch(facts, &mut part)?)));
    for place in places {
        let wheel = torch.filter(|(venv, _)| *venv == place.venv).map(|it| it.1);
        let requirements = place.requirements(wheel, facts, &mut part);
        if requirements.is_empty() {
            continue;
        }
        let keys = match place.venv {
            Some(venv) => json!({"packages": requirements, "venv": venv}),
            // A step without a venv would install into PyTorch's.
            None if torch.is_some_and(|(venv, _)| venv.is_some()) => {
                let kind = "Python packages outside the venv of PyTorch";
                requirements.into_iter().for_each(|it| part.miss(kind, it));
                continue;
            }
            None => json!(requirements),
        };
        // A fresh Ubuntu 24.04's Python is externally managed, though a used board may have lost that mark.
        let is_managed = (facts.python.as_ref()).is_some_and(|it| *it >= Version::new(&[3, 12]));
        let remark = match place.venv {
            None if is_managed => format!("{BY_NAME}; they go into {DEFAULT_VENV}"),
            _ => BY_NAME.to_owned(),
        };
        part.add_step(
            Entry::new("pip", keys).remark(&remark),
            place.venv.unwrap_or("Python packages"),
        );
        part.explains.extend(place.venv.map(str::to_owned));
    }
    if !(part.steps.is_empty() && part.sections.is_empty()) {
        part.brings
            .extend(["python3-pip", "python3-venv"].map(str::to_owned));
    }
    part
}

impl Place<'_> {
    /// Returns, for each name, the package that an import finds.
    fn packages(&self) -> BTreeMap<&str, &ListedPackage> {
        let all = self.listings.iter().rev().flat_map(|it| &it.packages);
        all.map(|it| (it.name.as_str(), it)).collect()
    }

    /// Adds the section `pytorch` if this place has a torch for the GPU, and returns the build that
    /// a fresh board then gets.
    fn pytorch(&self, facts: &Facts, part: &mut Part) -> Option<&'static Wheel> {
        let torch = self.listings.iter().find_map(|it| it.torch.as_ref());
        let torch = torch.filter(|it| it.cuda.is_some())?;
        let mut wheels = wheels_for(facts);
        wheels.retain(|it| {
            facts
                .python
                .as_ref()
                .is_some_and(|python| it.is_for(python))
        });
        let version = Version::leading(&torch.version);
        let same = wheels
            .iter()
            .find(|it| Some(&it.version) == version.as_ref());
        let default = wheels.first()?;
        // jsetup has installed a wheel that a recipe named, and would replace it with the default.
        if same.is_none() && torch.origin.is_some() {
            return None;
        }
        if same.is_none() {
            let name = format!(
                "{}, in whose place the recipe has {}",
                torch.version, default.version
            );
            part.miss(OWN_TORCH, name);
        }
        let (wheel, has_vision) = (
            same.unwrap_or(default),
            self.packages().contains_key("torchvision"),
        );
        let keys = [
            (wheel.version != default.version)
                .then(|| ("version", json!(wheel.version.to_string()))),
            has_vision.then(|| ("torchvision", json!(true))),
            self.venv.map(|venv| ("venv", json!(venv))),
        ];
        let section = match keys.iter().all(Option::is_none) {
            true => Entry::new("pytorch", "kineto"),
            false => Entry::new("pytorch", Value::from_iter(keys.into_iter().flatten())),
        };
        part.sections
            .push(section.remark("a build for this JetPack's GPU"));
        part.explains.extend(self.venv.map(str::to_owned));
        part.brings.extend(wheel.apt.iter().cloned());
        if has_vision {
            (part.brings).extend(catalog().torchvision_build_packages(&wheel.cuda));
        }
        Some(*wheel)
    }

    /// Returns the requirements for the packages that no other one brings. `wheel` is the torch that
    /// the recipe puts here.
    fn requirements(&self, wheel: Option<&Wheel>, facts: &Facts, part: &mut Part) -> Vec<String> {
        let packages = self.packages();
        let all = self.listings.iter().flat_map(|it| &it.packages);
        part.explains
            .extend(all.flat_map(|it| it.programs.iter().cloned()));
        // The recipe has these whatever else it names, and jsetup chooses what they need.
        let mut given = BTreeSet::from(TOOLS);
        if let Some(wheel) = wheel {
            given.extend(["torch", "torchvision", "numpy"]);
            given.extend(
                wheel
                    .libraries
                    .iter()
                    .filter_map(|it| it.pip.split('=').next()),
            );
        }
        let torch = self.listings.iter().find_map(|it| it.torch.as_ref());
        let (mut bare, mut candidates) = (BTreeSet::new(), BTreeSet::new());
        for (&name, package) in &packages {
            let builds = catalog().pip_project(name).zip(facts.l4t.as_ref());
            let builds = builds.map_or(Vec::new(), |(project, l4t)| project.builds(l4t));
            let version = Version::leading(&package.version);
            let build = builds
                .iter()
                .position(|it| Some(&it.version) == version.as_ref());
            if let Some(torch) = torch.filter(|it| name == "torch" && it.cuda.is_some()) {
                if wheel.is_none() {
                    let place = self.venv.unwrap_or("the system's Python");
                    part.miss(OTHER_TORCH, format!("{} in {place}", torch.version));
                }
                given.insert(name);
            } else if name == "tensorrt" {
                part.brings.push("python3-libnvinfer".to_owned());
                bare.insert(name);
            } else if !builds.is_empty() && build.is_none_or(|at| at == 0) {
                // The bare name gets the build that fits the board.
                bare.insert(name);
            } else if given.contains(name) {
                continue;
            } else if builds.is_empty() && (package.is_direct || package.version.contains('+')) {
                part.miss(DIRECT, name);
            } else {
                candidates.insert(name);
            }
        }
        let needs = packages.iter().map(|(name, it)| (*name, &it.requires[..]));
        let dependencies = Dependencies::new(needs);
        let brought = dependencies.brought_by(given.union(&bare).copied());
        let (requested, others): (BTreeSet<_>, _) =
            (candidates.difference(&brought)).partition(|name| packages[**name].is_requested);
        let untraced = dependencies.top_level(&others, &requested);
        part.unknown_origin
            .extend(untraced.iter().map(|name| (*name).to_owned()));
        let pinned = &requested | &untraced;
        let requirements = pinned.union(&bare).map(|name| match bare.contains(name) {
            true => (*name).to_owned(),
            false => format!("{name}=={}", packages[name].version),
        });
        requirements.collect()
    }
}
