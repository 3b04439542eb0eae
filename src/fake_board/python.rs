//! The fake board's Python environments, whose packages depend on nothing.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use super::FakeBoard;
use crate::base::version::Version;

#[derive(Clone, Default, serde::Serialize)]
pub struct Package {
    pub version: String,
    pub place: String,
    pub is_whole: bool,
    pub origin: Option<String>,
    pub cuda: Option<String>,
    pub kineto: Option<bool>,
    pub is_foreign: bool,
    pub needed_by: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Python {
    /// The installed packages of each environment, by name. An environment's key is `system`, a
    /// venv's path, or `~USER` for a user's site.
    pub sites: BTreeMap<String, BTreeMap<String, Package>>,
    pub was_cut_off: bool,
    pub(super) ledgers: BTreeSet<String>,
    /// The name of the wheel that was uploaded last.
    pub(super) upload: String,
}

impl Python {
    pub fn add(&mut self, site: &str, name: &str, version: &str) -> &mut Package {
        let package = Package {
            version: version.to_owned(),
            place: site.to_owned(),
            is_whole: true,
            ..Package::default()
        };
        let packages = self.sites.entry(site.to_owned()).or_default();
        let entry = packages.entry(name.to_owned()).insert_entry(package);
        entry.into_mut()
    }

    pub fn remove(&mut self, site: &str, name: &str) {
        self.sites.get_mut(site).unwrap().remove(name);
    }

    fn get(&self, site: &str, name: &str) -> Option<&Package> {
        self.sites.get(site)?.get(name)
    }

    fn meets(&self, site: &str, requirement: &str) -> bool {
        let (name, bounds) = split(requirement);
        (self.get(site, name)).is_some_and(|package| fits(&package.version, bounds))
    }
}

fn split(requirement: &str) -> (&str, &str) {
    let end = requirement.find(['<', '>', '=', '!']);
    requirement.split_at(end.unwrap_or(requirement.len()))
}

fn fits(version: &str, bounds: &str) -> bool {
    let version = Version::leading(version).unwrap();
    bounds.split_terminator(',').all(|bound| {
        let (operator, limit) = bound.split_at(bound.find(char::is_numeric).unwrap());
        let limit = Version::leading(limit).unwrap();
        match operator {
            "==" => version == limit,
            "!=" => version != limit,
            "<" => version < limit,
            ">=" => version >= limit,
            _ => panic!("the fake board cannot judge {bound}"),
        }
    })
}

fn texts(list: &Json) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().filter_map(Json::as_str)
}

/// A call of `python/run.sh`.
pub struct Call {
    pub site: String,
    /// The module whose `main` is called.
    pub module: String,
    pub request: Json,
}

impl Call {
    pub fn of(arguments: &[&str]) -> Self {
        let site = match arguments[1..3] {
            ["", ""] => "system".to_owned(),
            ["", user] => format!("~{user}"),
            _ => arguments[1].to_owned(),
        };
        let mut message: Json = serde_json::from_str(arguments[4]).unwrap();
        let module = &message["modules"].as_array().unwrap().last().unwrap()[0];
        Self {
            site,
            module: module.as_str().unwrap().to_owned(),
            request: message["request"].take(),
        }
    }
}

impl FakeBoard {
    pub(super) fn ask_python(&self, call: &Call) -> String {
        if call.site.starts_with('/') && !self.python.sites.contains_key(&call.site) {
            return String::new();
        }
        let reply = match call.module.as_str() {
            "survey" => self.survey(call),
            "resolve" if call.request.get("requirements").is_none() => {
                json!(["https://pypi.org/simple"])
            }
            module => panic!("the fake board cannot answer {module}.py: {}", call.request),
        };
        format!("root\n\n{reply}")
    }

    fn survey(&self, Call { site, request, .. }: &Call) -> Json {
        let (python, is_venv) = (self.facts.python.as_ref().unwrap(), site.starts_with('/'));
        let has = |package| self.apt.installed.contains_key(package);
        let ubuntus_pip = match python.part(1) {
            ..=6 => "9.0.1",
            7..=8 => "20.0.2",
            _ => "22.0.2",
        };
        let pip = self.python.get(site, "pip").map(|pip| pip.version.as_str());
        let pip = pip.or((is_venv || has("python3-pip")).then_some(ubuntus_pip));
        let unmet = texts(&request["requirements"]);
        let unmet = unmet.filter(|text| pip.is_none() || !self.python.meets(site, text));
        let packages = texts(&request["names"]);
        let packages = packages.filter_map(|name| Some((name, self.python.get(site, name)?)));
        let prefix = if is_venv { site } else { "/usr" };
        json!({
            "program": format!("{prefix}/bin/python3"),
            "python": python,
            "arch": self.facts.arch,
            "prefix": prefix,
            "is_managed": !is_venv && python.part(1) >= 12,
            "has_pip": pip.is_some(),
            "pip": pip,
            "has_setuptools": is_venv || python.part(1) > 6,
            "can_make_venv": has("python3-venv"),
            "was_cut_off": self.python.was_cut_off,
            "unmet": Vec::from_iter(unmet),
            "conflicts": [],
            "packages": BTreeMap::from_iter(packages),
        })
    }

    pub(super) fn change_python(&mut self, Call { site, request, .. }: &Call) {
        let ledger = request["ledger"].as_str().unwrap();
        self.python.ledgers.insert(ledger.to_owned());
        self.python.sites.entry(site.clone()).or_default();
        self.python.was_cut_off = false;
        if request["verb"] == "make-venv" {
            self.files.mkdir(site);
            return;
        }
        texts(&request["remove"]).for_each(|name| self.python.remove(site, name));
        if let Some(version) = request["tensorrt"].as_str() {
            self.python.add(site, "tensorrt", version);
        }
        if let Some(name) = request["build"]["name"].as_str() {
            let (version, cuda) = match request["build"]["requirement"].as_str().unwrap() {
                "" if name != "torch"
                    && self.python.upload.starts_with(&name.replace('-', "_")) =>
                {
                    (
                        self.python.upload.split('-').nth(1).unwrap().to_owned(),
                        None,
                    )
                }
                "" => {
                    let wheel = self.listed_wheel(&self.python.upload);
                    (wheel.version.to_string(), Some(wheel.cuda.to_string()))
                }
                requirement => (split(requirement).1.replace("==", ""), None),
            };
            let package = self.python.add(site, name, &version);
            package.origin = request["build"]["origin"].as_str().map(str::to_owned);
            package.cuda = cuda;
        }
        let newer_pip = texts(&request["newer_pip"]).take(1);
        let wanted = texts(&request["first"]).chain(texts(&request["requirements"]));
        for requirement in newer_pip.chain(wanted) {
            if !self.python.meets(site, requirement) {
                let (name, bounds) = split(requirement);
                let named = bounds.split([',', '<', '>', '=', '!']);
                let mut versions = named.filter(|it| !it.is_empty()).chain(["1.0"]);
                let version = versions.find(|version| fits(version, bounds));
                self.python.add(site, name, version.unwrap());
            }
        }
    }
}
