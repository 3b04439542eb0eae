//! The `apt` step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use super::{Action, Effects, LockInputs, StepContext, Syntax};
use crate::base::error::Result;
use crate::input::names::{checked, is_name};
use crate::input::values::{Flag, NameList, NonEmpty, State, value_type};
use crate::input::{Node, from_node, schema};
use crate::plan::{Planned, Step};
use crate::resource::apt::hold::{Goal, Hold, L4T};
use crate::resource::apt::removal::Removal;
use crate::resource::apt::{Transaction, WantedPackage};

/// Installs, holds or removes Debian packages.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct AptStep {
    /// The packages, each written as `name` or `name=version`. With `hold`, `l4t` stands for the
    /// installed packages of the kernel and the bootloader.
    packages: NonEmpty<NameList<PackageSpec>>,
    /// Whether apt keeps the packages at their versions. By default, holds stay as they are.
    hold: Option<Flag>,
    /// `absent` removes the packages and those that depend on them. Their settings stay.
    #[serde(default)]
    state: State,
}

impl Syntax for AptStep {
    const KEY: &str = "apt";
    const SHORTHAND: Option<&str> = Some("packages");

    fn read(node: &Node) -> Result<Self> {
        let step: Self = from_node(node)?;
        let (is_absent, hold) = (!step.state.is_present(), step.hold.map(|it| it.0));
        let any = |test: fn(&PackageSpec) -> bool| step.packages.iter().any(test);
        let (message, help) = if is_absent && hold == Some(true) {
            ("a package that is absent cannot be held", "remove `hold`")
        } else if is_absent && any(|it| it.name == L4T) {
            ("jsetup never removes L4T", "take `l4t` out of this step")
        } else if is_absent && any(|it| it.version.is_some()) {
            ("`state: absent` takes no version", "write the name alone")
        } else if hold.is_some() && any(|it| it.name == L4T && it.version.is_some()) {
            (
                "`l4t` is held as it is installed, and takes no version",
                "write `l4t` alone",
            )
        } else {
            return Ok(step);
        };
        Err(node.place.error(message).help(help))
    }
}

impl Serialize for AptStep {
    /// The normal form of a step that only installs is its bare list.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.hold, self.state) {
            (None, State::Present) => json!(self.packages),
            (hold, state) => json!({"packages": self.packages, "hold": hold, "state": state}),
        }
        .serialize(serializer)
    }
}

impl AptStep {
    /// Returns the step's packages, without the name that stands for L4T's.
    fn packages(&self) -> Vec<WantedPackage> {
        let all = self.packages.iter().map(|spec| spec.0.clone());
        Vec::from_iter(all.filter(|it| self.hold.is_none() || it.name != L4T))
    }

    fn names(&self) -> Vec<String> {
        Vec::from_iter(self.packages().into_iter().map(|it| it.name))
    }
}

impl Action for AptStep {
    fn steps(&self, context: &StepContext) -> Planned<Vec<Step>> {
        let transaction = Transaction {
            packages: self.packages(),
            released: self.hold.map(|_| self.names()).unwrap_or_default(),
            with_recommends: true,
            after_apt_changes: context.after_apt_changes,
            ..context.transaction.clone()
        };
        let hold = |goal, with_l4t| {
            let transaction = transaction.clone();
            Step::new(Hold {
                goal,
                transaction,
                with_l4t,
            })
        };
        let packages = &transaction.packages;
        let (with_l4t, is_empty) = (packages.len() < self.packages.len(), packages.is_empty());
        let has_versions = packages.iter().any(|it| it.version.is_some())
            || (context.answers.supply.pins.is_some() && !is_empty);
        let (first, last) = match self.hold.map(|it| it.0) {
            None => (None, None),
            Some(false) => (Some(hold(Goal::Released, with_l4t)), None),
            Some(true) => (
                has_versions.then(|| hold(Goal::ReleasedForChange, false)),
                Some(hold(Goal::Held, with_l4t)),
            ),
        };
        let own = match self.state {
            State::Absent => vec![Step::new(Removal(transaction))],
            State::Present if context.is_named && !is_empty => vec![transaction.one_step()],
            State::Present => transaction.step_for_each_package(),
        };
        Ok(first.into_iter().chain(own).chain(last).collect())
    }

    fn effects(&self) -> Effects<'_> {
        Effects {
            removes_packages: match self.state {
                State::Present => Vec::new(),
                State::Absent => self.names(),
            },
            ..Effects::default()
        }
    }

    fn lock_inputs(&self) -> Option<LockInputs<'_>> {
        let packages = self.packages();
        (self.state.is_present() && !packages.is_empty()).then_some(LockInputs::Packages(packages))
    }
}

value_type! {
    /// A package's name, which may be followed by `=` and a version.
    struct PackageSpec(WantedPackage);
    read: package,
    schema: schema::text(),
}

impl Serialize for PackageSpec {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&package_spec(self))
    }
}

/// Writes a package as a recipe does: `name` or `name=version`.
pub fn package_spec(WantedPackage { name, version }: &WantedPackage) -> String {
    match version {
        Some(version) => format!("{name}={version}"),
        None => name.clone(),
    }
}

fn package(node: &Node) -> Result<WantedPackage> {
    // apt removes a package whose argument ends in a dash.
    let is_part = |text: &str, signs| {
        text.is_ascii()
            && is_name(text, signs)
            && !text.ends_with(['-', ':'])
            && !text.contains('_')
    };
    let help = "write `name` or `name=version`, with no dash at either end; several go in a list: [curl, less]";
    let word = checked(node, "a package", help, |word| match word.split_once('=') {
        Some((name, version)) => is_part(name.trim(), "+.-:") && is_part(version.trim(), "+.-:~"),
        None => is_part(word, "+.-:"),
    })?;
    let (name, version) = word
        .split_once('=')
        .map_or((word.as_str(), None), |(name, version)| {
            (name, Some(version))
        });
    Ok(WantedPackage {
        name: name.trim().to_lowercase(),
        version: version.map(|version| version.trim().to_owned()),
    })
}
