//! `profile`: runs the user's program or model under a profiler on each board, and fetches the report.

mod session;

use session::ProfileSession;

use super::{Fleet, ProofOptions, read_facts};
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::interrupt;
use crate::engine::Engine;
use crate::explain::Context;
use crate::input::target::Target;
use crate::jetpack::catalog::{Support, Tool, catalog};
use crate::jetpack::facts::Facts;
use crate::profile::diagnosis::diagnose;
use crate::profile::workload::upload::{Destination, Upload};
use crate::profile::workload::{ProfileRun, Request, WorkDir, Workload};
use crate::report::document::TargetReport;
use crate::report::profile::Stream;
use crate::report::profiled::side_by_side;
use crate::report::target as render;
use crate::report::upload::{left_out, overwritten};
use crate::resolve::Profiler;
use crate::transport::Privilege;

pub async fn profile(
    fleet: &Fleet,
    request: &Request,
    options: &ProofOptions,
) -> Vec<TargetReport> {
    if let Some(upload) = &request.upload {
        fleet.terminal.show(&left_out(upload.left_out()));
    }
    let work = async |target: &Target, report: &mut TargetReport| {
        profile_board(fleet, target, request, options, report).await
    };
    let reports = fleet.each(work, |_| None).await;
    fleet.terminal.show(&side_by_side(&reports));
    show_control_runs(fleet, request, &reports);
    reports
}

/// Profiles the workload on one board, from the login to the diagnosis.
async fn profile_board(
    fleet: &Fleet,
    target: &Target,
    request: &Request,
    options: &ProofOptions,
    report: &mut TargetReport,
) -> Result<()> {
    stop_if_interrupted("before its turn")?;
    let mut engine = fleet.connect(target, Privilege::User).await?;
    let facts = read_facts(&mut engine, Vec::new(), report).await?;
    fleet.terminal.show(&render::heading(report));
    let (prefix, observer) = (fleet.prefix(report), engine.observer.clone());
    let stream = Stream::new(&fleet.terminal, &*observer, &prefix);

    let candidates = candidates(request, &facts)?;
    let work_dir = read_work_dir(&mut engine, &facts, request).await?;
    let profiler = work_dir
        .find_profiler(&mut engine.session, candidates)
        .await?;
    if request.tool.is_none() && profiler.tool != Tool::Nsys {
        let note = format!("the board has no nsys, so {} is used", profiler.tool);
        stream.tell("Note", &note);
    }
    if let Some(upload) = &request.upload {
        upload_inputs(fleet, &mut engine, &facts, upload, &work_dir, report).await?;
    }
    let program = match &request.workload {
        Workload::Command(command) => command.first(),
        _ => None,
    };
    work_dir.check(&mut engine.session, program).await?;

    let run = ProfileRun {
        request,
        target: &target.name,
        facts: &facts,
        work_dir: &work_dir,
        profiler: &profiler,
        options: &options.for_target(&target.name),
        observer: &*observer,
        stream: &stream,
    };
    let mut session = ProfileSession::new(engine, &facts, run, &stream);
    let why_root = session.become_root_if_needed().await?;
    session.ask_for_service(fleet, &prefix).await?;
    let profile = session.profile(why_root).await?;
    let (profile, control) = session.investigate_failure(profile).await?;

    // trtexec reads none of the user's variables, and a container or a service has its own.
    let withheld = match &request.workload {
        Workload::Command(_) => work_dir.environment.withheld.as_slice(),
        _ => &[],
    };
    report.add_profile(diagnose(profile, control, withheld, &Context::from(&facts)));
    Ok(())
}

fn stop_if_interrupted(when: &str) -> Result<()> {
    match interrupt::is_pending() {
        true => Err(Error::new(
            Cause::Interrupted,
            format!("interrupted {when}"),
        )),
        false => Ok(()),
    }
}

/// Returns the profilers that may be used, best first, each with its program paths in this JetPack.
/// One that cannot work on the board's GPU is left out, or is an error if the user asked for it.
fn candidates(request: &Request, facts: &Facts) -> Result<Vec<Profiler>> {
    let mut tools = (request.tool).map_or(Tool::PROFILERS.to_vec(), |tool| vec![tool]);
    // nsys shows a whole run, and slows it the least.
    tools.sort_by_key(|tool| *tool != Tool::Nsys);
    let mut profilers = Vec::new();
    for tool in tools {
        let support = |l4t| catalog().support(tool, l4t, facts.soc.as_deref());
        let programs = match facts.l4t.as_ref().map(support) {
            Some(Support::Apt(install)) => install.programs,
            // Other refusals are about what can be installed, and this one may be there already.
            Some(Support::Unsupported {
                cause: cause @ Cause::GpuUnsupported,
                reason,
                alternative,
            }) => match request.tool {
                None => continue,
                Some(_) => {
                    let message = format!("{tool} cannot work on this board: {reason}");
                    return Err(Error::new(cause, message).help(alternative));
                }
            },
            _ => Vec::new(),
        };
        profilers.push(Profiler { tool, programs });
    }
    Ok(profilers)
}

/// Finds the folder and the variables that the workload runs with.
async fn read_work_dir(engine: &mut Engine, facts: &Facts, request: &Request) -> Result<WorkDir> {
    let is_under_sudo = engine.session.login.is_root && facts.user.as_deref() != Some("root");
    let inherit = engine.connector.is_local() && !is_under_sudo;
    let (cwd, env) = (request.cwd.as_deref(), &request.env);
    WorkDir::read(&mut engine.session, facts, inherit, cwd, env).await
}

/// Sends the files of `--upload`, and reports which files on the board they replaced. It fails if
/// some had to be put back to keep logins working, or if Ctrl-C was pressed.
async fn upload_inputs(
    fleet: &Fleet,
    engine: &mut Engine,
    facts: &Facts,
    upload: &Upload,
    work_dir: &WorkDir,
    report: &mut TargetReport,
) -> Result<()> {
    let to = Destination {
        folder: &work_dir.folder,
        home: facts.home.as_deref().unwrap_or("/"),
        connector: &engine.connector,
        observer: &*engine.observer,
    };
    let (uploaded, lock_out) = upload.send(&mut engine.session, &to).await?;
    fleet
        .terminal
        .show(&overwritten(&fleet.prefix(report), &uploaded));
    report.upload = Some(uploaded);
    lock_out.map_or(Ok(()), Err)?;
    stop_if_interrupted("after the upload")
}

/// Shows the verdict of each control run, in which a known workload was profiled after a failure.
/// It is printed last, where the user will read it.
fn show_control_runs(fleet: &Fleet, request: &Request, reports: &[TargetReport]) {
    let suspect = match (&request.workload, request.tool_args.is_empty()) {
        _ if request.kernel.is_some() => "the pattern of --kernel, or what you ran,",
        (Workload::Model(model), true) if model.flags.is_empty() => "your model",
        (Workload::Model(_), _) => "your model, or a flag that you gave,",
        (Workload::Command(_), true) => "your program, or what it loads,",
        (Workload::Command(_), false) => "your program, or a --tool-arg,",
        (Workload::Container(_), _) => "your container, or a flag that you gave,",
        (Workload::Service(_), _) => "your service, or a setting of its unit,",
    };
    for report in reports {
        if let Some(control) = &report.control {
            let verdict = control.render(&fleet.prefix(report), suspect);
            fleet.terminal.show(&verdict);
        }
    }
}
