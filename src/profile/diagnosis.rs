//! Works out the advice for a profile from its error and its control run. Nothing here touches the board.

use super::control_run::{Control, Fault};
use super::workload::Profile;
use crate::base::cause::Cause;
use crate::base::finding::Finding;
use crate::explain::{self, Context};
use crate::jetpack::catalog::Tool;

/// The most environment variables that the note about withheld variables lists by name.
const MOST_NAMES: usize = 24;

/// A profile with all that is known about its failure, if it failed.
pub struct DiagnosedProfile {
    pub profile: Profile,
    pub control: Option<Control>,
    /// The causes of the failure, root cause first.
    pub findings: Vec<Finding>,
}

/// Works out the findings that explain a failed profile, using the result of the control run if
/// there was one. `withheld` names the user's environment variables that the workload did not get;
/// a note lists them unless the control run blamed the set-up.
pub fn diagnose(
    mut profile: Profile,
    control: Option<Control>,
    withheld: &[String],
    board: &Context,
) -> DiagnosedProfile {
    let findings = match &control {
        None => findings_of(&profile, board),
        Some(control) => {
            let mut findings = match control.at_fault {
                Fault::Workload => blame_workload(&mut profile, board),
                Fault::Setup => blame_setup(&profile, control, board),
                Fault::Unknown => findings_of(&profile, board),
            };
            // The control run has just been made, so it is not suggested again.
            for finding in findings.iter_mut().filter(|it| it.fix.suggests_control_run) {
                finding.fix.with_jsetup = None;
            }
            findings
        }
    };
    if control
        .as_ref()
        .is_none_or(|it| it.at_fault != Fault::Setup)
    {
        profile.notes.extend(withheld_note(withheld));
    }
    DiagnosedProfile {
        profile,
        control,
        findings,
    }
}

fn findings_of(profile: &Profile, board: &Context) -> Vec<Finding> {
    let errors = profile.error.iter();
    Vec::from_iter(errors.flat_map(|error| explain::explain_error(error, board)))
}

/// Returns the findings for a failure that the control run blames on the user's workload. If no
/// kernel was profiled, the usual advice to check the set-up is replaced with advice to check the
/// program, in the profile's error too.
fn blame_workload(profile: &mut Profile, board: &Context) -> Vec<Finding> {
    let Some(error) = &mut profile.error else {
        return Vec::new();
    };
    if error.cause == Cause::NoKernelsProfiled {
        let help = match profile.tool {
            Tool::Nvprof => "check that the program uses the GPU, and not in a child process",
            _ => {
                "check that the program uses the GPU, and that no --kernel or --tool-arg leaves its kernels out"
            }
        };
        error.help = Some(help.to_owned());
    }
    let mut findings = explain::explain_error(error, board);
    for finding in &mut findings {
        if error.is_vague() && finding.cause == Cause::NoKernelsProfiled {
            *finding = Finding::from(&*error);
        }
    }
    findings
}

/// Returns the findings for a failure that the control run blames on the board's set-up. The
/// control run's findings come first, as the root cause, followed by the profile's findings with
/// other causes.
fn blame_setup(profile: &Profile, control: &Control, board: &Context) -> Vec<Finding> {
    let errors = control.proof.errors();
    let root_causes = Vec::from_iter(errors.flat_map(|error| explain::explain_error(error, board)));
    let mut others = findings_of(profile, board);
    others.retain(|other| root_causes.iter().all(|root| root.cause != other.cause));
    [root_causes, others].concat()
}

fn withheld_note(withheld: &[String]) -> Option<String> {
    let names = withheld.chunks(MOST_NAMES).next()?.join(", ");
    let more = if withheld.len() > MOST_NAMES {
        " and more"
    } else {
        ""
    };
    Some(format!(
        "it ran without {names}{more}, since reports hold the environment; --env NAME lets one through"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::Error;
    use crate::profile::proof::result::Proof;

    /// Diagnoses a run of ncu that saw no kernel, after a control run with this result.
    fn diagnosis(control: Option<(Fault, Cause)>) -> DiagnosedProfile {
        let error = Error::new(Cause::NoKernelsProfiled, "none")
            .output("==WARNING== No kernels were profiled.");
        let profile = Profile {
            error: Some(error),
            ..Profile::new("a.py".to_owned(), Tool::Ncu)
        };
        let control = control.map(|(at_fault, cause)| Control {
            at_fault,
            proof: match at_fault {
                Fault::Workload => Proof::passed("ncu", Vec::new()),
                _ => Proof::failed("ncu", Error::new(cause, "it failed")),
            },
        });
        diagnose(profile, control, &["DB".to_owned()], &Context::default())
    }

    #[test]
    fn a_control_run_is_suggested_only_until_it_has_been_made() {
        let before = diagnosis(None).findings.remove(0).fix;
        assert!(before.with_jsetup.is_some());
        let after = diagnosis(Some((Fault::Unknown, Cause::DiskFull)))
            .findings
            .remove(0)
            .fix;
        assert_eq!(after.to_string(), before.by_hand);
    }

    #[test]
    fn a_working_set_up_points_to_the_program_and_its_variables() {
        let DiagnosedProfile {
            profile, findings, ..
        } = diagnosis(Some((Fault::Workload, Cause::CommandFailed)));
        assert!(findings[0].fix.by_hand.contains("--tool-arg leaves"));
        assert_eq!(
            profile.error.unwrap().help,
            Some(findings[0].fix.to_string())
        );
        assert!(profile.notes[0].starts_with("it ran without DB, since"));
    }

    #[test]
    fn a_broken_set_up_is_the_root_cause() {
        let DiagnosedProfile {
            profile, findings, ..
        } = diagnosis(Some((Fault::Setup, Cause::GpuNotStarted)));
        let causes = Vec::from_iter(findings.iter().map(|finding| finding.cause.clone()));
        assert_eq!(causes, [Cause::GpuNotStarted, Cause::NoKernelsProfiled]);
        assert!(profile.notes.is_empty());
    }
}
