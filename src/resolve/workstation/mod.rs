//! Resolves the recipe's `host` section. JetPack's tools are installed on a workstation by apt, or
//! unpacked into a prefix.

pub mod choice;
pub mod need;

use std::rc::Rc;

use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::version::Version;
use crate::jetpack::catalog::{Platform, Protection, Tool, catalog};
use crate::jetpack::facts::Facts;
use crate::plan::{Answers, Planned, Step};
use crate::resource::apt::default_cuda::keeping_default_cuda;
use crate::resource::apt::installed::Installed;
use crate::resource::apt::{Apt, Transaction, WantedPackage, locked};
use crate::resource::nvidia::tree::{Layout, State, Tree};
use crate::resource::nvidia::workstation_repository::WorkstationRepository;
use crate::resource::nvidia::workstation_source::WorkstationSource;
use crate::transport::Script;
use choice::choose;
use need::WorkstationNeed;

pub const DEFAULT_PREFIX: &str = "~/.local/jetpack";

/// The workstation's tools for the boards of one L4T suite.
pub struct WorkstationTools {
    pub need: WorkstationNeed,
    /// The folder under which the tools' `/opt` and `/usr` paths are unpacked. It is empty if apt
    /// installs the tools.
    pub root: String,
    pub tools: Vec<(Tool, Version)>,
    /// The reason why Nsight Compute may be unable to profile the boards from this workstation.
    pub lacks_target: Option<String>,
}

#[derive(Default)]
pub struct WorkstationSteps {
    pub tool_sets: Vec<WorkstationTools>,
    /// The steps that need root. They are empty unless apt has something to install, so that sudo
    /// is not asked for needlessly.
    pub root_steps: Vec<Step>,
    pub user_steps: Vec<Step>,
    pub warnings: Vec<Finding>,
}

/// Refuses a machine that cannot run JetPack's workstation tools.
fn check(facts: &Facts) -> Result<()> {
    let what = match (facts.platform, facts.os.as_deref(), facts.arch.as_deref()) {
        (Platform::Jetson, ..) => "is a Jetson",
        (Platform::Drive, ..) => "is a DRIVE system",
        (_, Some("macos"), _) => "runs macOS",
        (_, _, Some("x86_64")) => return Ok(()),
        (_, _, arch) => &format!("is {}", arch.unwrap_or("of an unknown kind")),
    };
    let message =
        format!("JetPack's workstation tools need x86_64 Linux, and this workstation {what}");
    Err(Error::new(Cause::PlatformUnsupported, message).help(
        "name such a machine as `ssh` under `host`; or set up the boards alone, with a recipe that `extends` this one and says `host: null`",
    ))
}

pub fn resolve(
    needs: &[WorkstationNeed],
    facts: &Facts,
    answers: &Answers,
) -> Planned<WorkstationSteps> {
    check(facts)?;
    let mut resolved = WorkstationSteps::default();
    let (mut apt, mut sources, mut packages) = (Apt::default(), Vec::new(), Vec::new());
    for need in needs {
        let is_this_system = |version: &str| {
            facts.os.as_deref() == Some("ubuntu") && facts.os_version.as_deref() == Some(version)
        };
        let supported = (need.support.ubuntu.iter()).find(|ubuntu| is_this_system(&ubuntu.version));
        let Some(ubuntu) = supported.or(need.support.ubuntu.last()) else {
            continue;
        };
        let repository = WorkstationRepository::new(&ubuntu.apt, &need.mirrors);
        let by_apt = supported.is_some() && need.prefix.is_none();
        let root = if by_apt {
            String::new()
        } else {
            folder(need, answers)?
        };
        let present = match by_apt {
            true => Installed::on(answers)?.names(),
            false => match State::of(&root, answers)? {
                State::Whole { packages, .. } => packages,
                _ => Vec::new(),
            },
        };
        let supply = &answers.supply;
        let trusted = if supply.is_exact() { &[][..] } else { &present };
        let choice = choose(need, trusted, &repository, answers)?;
        let is_missing = supply.is_locking
            || choice.packages.iter().any(|name| !present.contains(name))
            || (by_apt && locked::differs(&choice.packages, answers)?);
        if by_apt {
            packages.extend(choice.packages);
            if is_missing {
                let source = WorkstationSource {
                    suite: need.suite.clone(),
                    original: ubuntu.apt.clone(),
                    repository,
                };
                apt.edits.push(Rc::new(source.clone()));
                apt.mirrors.extend(need.mirrors.iter().cloned());
                // As on a board, this keeps apt away from the GPU driver.
                apt.l4t = Some(need.l4t.clone());
                sources.push(Step::new(source));
            }
        } else if !choice.packages.is_empty() {
            let l4t = need.l4t.clone();
            let is_driver = move |name: &str| {
                catalog().protection(name, Some(&l4t)) == Some(Protection::DesktopDriver)
            };
            resolved.user_steps.push(Step::new(Tree {
                id: format!("unpack:{}", need.suite),
                what: format!("the tools for {}", need.release()),
                path: root.clone(),
                suite: need.suite.clone(),
                repository,
                packages: choice.packages,
                layout: Layout::Whole(Box::new(is_driver)),
            }));
        }
        resolved.warnings.extend(choice.warnings);
        resolved.tool_sets.push(WorkstationTools {
            need: need.clone(),
            root,
            tools: choice.tools,
            lacks_target: choice.lacks_target,
        });
    }

    packages.sort();
    packages.dedup();
    let transaction = Transaction {
        apt,
        packages: (packages.into_iter())
            .map(|name| WantedPackage {
                name,
                version: None,
            })
            .collect(),
        libraries: Vec::new(),
        released: Vec::new(),
        with_recommends: false,
        after_apt_changes: false,
        after_clock_is_set: false,
    };
    let installs = transaction.step_for_each_package().into_iter();
    if sources.is_empty() {
        resolved.user_steps.extend(installs);
    } else {
        sources.extend(installs.map(keeping_default_cuda));
        resolved.root_steps = sources;
    }
    Ok(resolved)
}

/// Returns the folder into which the tools are unpacked. Each suite has its own, since two may have
/// different builds of one CUDA version.
fn folder(need: &WorkstationNeed, answers: &Answers) -> Planned<String> {
    let prefix = need.prefix.as_deref().unwrap_or(DEFAULT_PREFIX);
    let prefix = match prefix.strip_prefix('~') {
        Some(rest) => {
            let home = Script::new(r#"printf %s "${HOME%/}""#);
            answers.output(&home, "find the home folder")?.text() + rest
        }
        None => prefix.to_owned(),
    };
    Ok(format!("{}/{}", prefix.trim_end_matches('/'), need.suite))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_x86_64_linux_that_is_no_board_can_be_a_workstation() {
        for (platform, os, arch, refusal) in [
            (Platform::Other, "fedora", "x86_64", None),
            (Platform::Other, "macos", "x86_64", Some("runs macOS")),
            (Platform::Other, "ubuntu", "aarch64", Some("is aarch64")),
            (Platform::Jetson, "ubuntu", "aarch64", Some("is a Jetson")),
        ] {
            let facts = Facts {
                platform,
                os: Some(os.into()),
                arch: Some(arch.into()),
                ..Facts::default()
            };
            let said = check(&facts).err().map(|error| error.message);
            assert_eq!(
                said.as_deref()
                    .and_then(|said| said.split("this workstation ").nth(1)),
                refusal
            );
        }
    }
}
