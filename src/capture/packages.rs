//! Captures the Debian packages that were installed by hand, and those that are held.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::origin::History;
use super::sources::Reach;
use super::{Context, Part};
use crate::jetpack::catalog::catalog;
use crate::jetpack::facts::Facts;
use crate::plan::{Halt, Planned};
use crate::recipe::write::Entry;
use crate::resource::apt::hold::{Held, L4T};
use crate::resource::apt::installed::Installed;
use crate::transport::shell;

const UNOFFERED: &str = "packages that no captured source offers";
/// What apt recommends with pip, for packages that are built from source. A `pip` step installs pip
/// without them.
const WITH_PIP: [&str; 2] = ["build-essential", "python3-dev"];

pub struct Packages {
    /// Each installed package's version.
    pub installed: BTreeMap<String, String>,
    pub held: BTreeSet<String>,
    pub history: History,
    /// The output of `capture/offered.sh`.
    pub indexes: String,
}

/// What the sources of a captured recipe offer.
struct Offers<'a> {
    /// Each installed package that is on offer, with whether its very version is.
    packages: BTreeMap<&'a str, bool>,
    /// The packages of the sources that the recipe lacks.
    out_of_reach: BTreeSet<&'a str>,
    /// Whether the board has an index for each of its sources.
    is_complete: bool,
}

impl<'a> Offers<'a> {
    fn parse(text: &'a str, reach: &Reach) -> Self {
        let mut offers = Self {
            packages: BTreeMap::new(),
            out_of_reach: BTreeSet::new(),
            is_complete: reach.is_covered_by(&Vec::from_iter(super::tagged(text, "index"))),
        };
        let mut is_reachable = false;
        for (word, name) in text.lines().filter_map(|line| line.split_once(' ')) {
            match word {
                "index" => is_reachable = reach.includes(name),
                _ if is_reachable => *offers.packages.entry(name).or_default() |= word == "same",
                _ => drop(offers.out_of_reach.insert(name)),
            }
        }
        offers
    }

    /// Whether a fresh board can install a package. Without the indexes, only the logs can deny it.
    fn has(&self, name: &str, history: &History) -> bool {
        self.packages.contains_key(name)
            || !(self.is_complete
                || self.out_of_reach.contains(name)
                || history.is_from_a_file(name))
    }
}

impl Packages {
    pub fn observe(context: &Context) -> Planned<Self> {
        let answers = context.answers;
        let probe = shell!("capture/offered.sh").slow();
        let (state, evidence) = (
            Halt::both(Installed::on(answers), Held::on(answers)),
            Halt::both(
                History::observe(context),
                answers.output(&probe, "read apt's indexes"),
            ),
        );
        let ((installed, held), (history, indexes)) = Halt::both(state, evidence)?;
        let versions = installed
            .versions()
            .map(|(name, it)| (name.to_owned(), it.to_owned()));
        Ok(Self {
            installed: versions.collect(),
            held: installed
                .names()
                .into_iter()
                .filter(|it| held.has(it))
                .collect(),
            history,
            indexes: indexes.text(),
        })
    }

    /// Returns the `apt` steps. `brought` has the packages that the recipe's other parts install.
    pub fn capture(&self, brought: &BTreeSet<String>, reach: &Reach, facts: &Facts) -> Part {
        let (mut part, offers) = (Part::default(), Offers::parse(&self.indexes, reach));
        // Packages such as nvidia-jetpack need that very release, and no recipe upgrades L4T.
        if let Some(l4t) = (facts.l4t.as_ref()).filter(|_| self.history.has_upgraded_l4t()) {
            part.miss(
                "an upgrade of L4T, which a new board needs first",
                l4t.to_string(),
            );
        }
        let names = self.installed.keys().map(String::as_str);
        let came_with_pip = |name: &str| {
            brought.contains("python3-pip")
                && WITH_PIP.contains(&name)
                && self.history.is_added(name)
        };
        let is_wanted = |name: &str| self.history.is_by_hand(name) || came_with_pip(name);
        let by_hand = names.filter(|it| is_wanted(it) && !brought.contains(*it));
        let (offered, unoffered): (BTreeSet<_>, BTreeSet<_>) =
            by_hand.partition(|name| offers.has(name, &self.history));

        // SDK Manager names dozens of packages that one of them would have brought.
        let dependencies = self.history.dependencies();
        let brought = brought.iter().map(String::as_str).collect();
        let mut wanted = dependencies.top_level(&offered, &brought);
        let covered = dependencies.brought_by(wanted.union(&brought).copied());
        for name in unoffered.difference(&covered) {
            part.miss(UNOFFERED, *name);
        }

        wanted.retain(|name| !self.held.contains(*name));
        if !wanted.is_empty() {
            part.add_step(Entry::new("apt", json!(wanted)), "the installed packages");
        }
        let held = self.holds(&unoffered, &offers, facts);
        if !held.is_empty() {
            let step = Entry::new("apt", json!({"packages": held, "hold": true}));
            part.add_step(step, "the held packages");
        }
        part
    }

    /// Returns the held packages as a step names them. One has its version where a fresh board can
    /// still get that, and L4T's own never have.
    fn holds(&self, unoffered: &BTreeSet<&str>, offers: &Offers, facts: &Facts) -> Vec<String> {
        let is_boot = |name: &&String| catalog().is_boot_package(name, facts.l4t.as_ref());
        let boot = Vec::from_iter(self.installed.keys().filter(is_boot));
        let is_all_boot = !boot.is_empty() && boot.iter().all(|it| self.held.contains(*it));
        let mut names = Vec::from_iter(is_all_boot.then(|| L4T.to_owned()));
        for name in &self.held {
            if unoffered.contains(name.as_str()) || is_all_boot && boot.contains(&name) {
                continue;
            }
            let is_exact = offers.packages.get(name.as_str()) == Some(&true);
            names.push(match is_exact && !catalog().flash().packages.has(name) {
                true => format!("{name}={}", self.installed[name]),
                false => name.clone(),
            });
        }
        names
    }
}
