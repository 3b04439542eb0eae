//! The fake board's `apt-get install`, which takes the newest version that fits and never backtracks.

use std::collections::BTreeMap;

use super::{Deb, Installed};

#[derive(Default)]
pub struct Solution {
    /// The packages to install, each after its dependencies.
    pub installs: Vec<Deb>,
    pub removes: Vec<String>,
}

fn split(package: &str) -> (&str, Option<&str>) {
    let parts = package.split_once('=');
    parts.map_or((package, None), |(name, version)| (name, Some(version)))
}

/// Returns the version that `NAME` or `NAME=VERSION` means, or apt's error.
pub fn candidate<'a>(index: &'a [Deb], package: &str) -> Result<&'a Deb, String> {
    let (name, version) = split(package);
    let versions = || index.iter().filter(move |deb| deb.name == name);
    let fitting = versions().filter(|deb| version.is_none_or(|it| it == deb.version));
    let newest = fitting.max_by_key(|deb| deb.version.parse::<debversion::Version>().unwrap());
    newest.ok_or_else(|| match version.zip(versions().next()) {
        Some((version, _)) => format!("E: Version '{version}' for '{name}' was not found"),
        None => format!("E: Unable to locate package {name}"),
    })
}

/// Solves for the arguments of `apt-get install`, which have `--` before the packages.
pub fn solve(
    index: &[Deb],
    installed: &BTreeMap<String, Installed>,
    arguments: &[&str],
) -> Result<Solution, String> {
    let mut parts = arguments.split(|argument| *argument == "--");
    let (options, packages) = (parts.next().unwrap(), parts.next().unwrap());
    let (forbidden, wanted): (Vec<&str>, Vec<&str>) =
        packages.iter().partition(|it| it.ends_with('-'));
    let mut installed = installed.clone();
    for package in wanted
        .iter()
        .filter(|_| options.contains(&"--allow-change-held-packages"))
    {
        installed
            .entry(split(package).0.to_owned())
            .and_modify(|it| it.is_held = false);
    }
    let installed = &installed;
    let mut solver = Solver {
        index,
        installed,
        forbidden,
        solution: Solution::default(),
    };
    for package in wanted {
        let is_held = (installed.get(split(package).0)).is_some_and(|it| it.is_held);
        if options.contains(&"--reinstall") || !solver.is_met(package) {
            if is_held {
                return Err("E: Held packages were changed and -y was used without --allow-change-held-packages.".to_owned());
            }
            solver.add(candidate(index, package)?)?;
        }
    }
    Ok(solver.solution)
}

struct Solver<'a> {
    index: &'a [Deb],
    installed: &'a BTreeMap<String, Installed>,
    forbidden: Vec<&'a str>,
    solution: Solution,
}

impl Solver<'_> {
    fn is_met(&self, package: &str) -> bool {
        let (name, version) = split(package);
        let chosen = self.solution.installs.iter().find(|deb| deb.name == name);
        let present = chosen.or(self.installed.get(name).map(|it| &it.deb));
        present.is_some_and(|deb| version.is_none_or(|it| it == deb.version))
    }

    fn add(&mut self, deb: &Deb) -> Result<(), String> {
        let broken = || "E: Unable to correct problems, you have held broken packages.".to_owned();
        let is_held = self.installed.get(&deb.name).is_some_and(|it| it.is_held);
        if is_held || self.forbidden.contains(&format!("{}-", deb.name).as_str()) {
            return Err(broken());
        }
        for package in &deb.depends {
            if !self.is_met(package) {
                self.add(candidate(self.index, package).map_err(|_| broken())?)?;
            }
        }
        let present = (deb.conflicts.iter()).filter(|name| self.installed.contains_key(*name));
        self.solution.removes.extend(present.cloned());
        self.solution.installs.retain(|it| it.name != deb.name);
        self.solution.installs.push(deb.clone());
        Ok(())
    }
}
