//! Decides which user the profiler runs as on one board, and profiles a known workload as a control
//! after a failure.

use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::command::workflow::Fleet;
use crate::engine::Engine;
use crate::jetpack::catalog::{Tool, catalog};
use crate::jetpack::facts::Facts;
use crate::profile::control_run::{Control, Fault, needs_control_run};
use crate::profile::workload::{Container, Profile, ProfileRun, Service, Workload};
use crate::report::profile::Stream;
use crate::transport::Privilege;

/// The connection over which one board is profiled. It is the login user's until root is needed.
pub struct ProfileSession<'a> {
    engine: Engine,
    facts: &'a Facts,
    run: ProfileRun<'a>,
    stream: &'a Stream<'a>,
}

impl<'a> ProfileSession<'a> {
    pub fn new(
        engine: Engine,
        facts: &'a Facts,
        run: ProfileRun<'a>,
        stream: &'a Stream<'a>,
    ) -> Self {
        Self {
            engine,
            facts,
            run,
            stream,
        }
    }

    /// Switches to root if the user or the profiler asks for that. Returns the reason, if the
    /// workload will run as root although the login user is another.
    pub async fn become_root_if_needed(&mut self) -> Result<Option<String>> {
        let tool = self.run.profiler.tool;
        let needs_root = match &self.run.request.workload {
            Workload::Container(_) => Some(Container::needs_root(&mut self.engine.session).await?),
            Workload::Service(_) => Some(!self.engine.session.login.is_root),
            Workload::Command(_) | Workload::Model(_) => None,
        };
        // Root only talks to docker or systemd, which start the workload as its own user.
        if let Some(needs_root) = needs_root {
            if needs_root {
                self.engine.session = self.engine.connector.connect(Privilege::Root).await?;
            }
            Ok(None)
        } else if self.engine.session.login.is_root {
            let is_under_sudo = self
                .facts
                .user
                .as_deref()
                .is_some_and(|user| user != "root");
            Ok(is_under_sudo.then(|| "jsetup was started with sudo".to_owned()))
        } else if self.run.request.as_root {
            self.engine.session = self.engine.connector.connect(Privilege::Root).await?;
            Ok(Some("--root was given".to_owned()))
        } else if tool != Tool::Nsys && self.become_root_for_counters().await? {
            Ok(Some(format!(
                "{tool} needs root to read the GPU's counters"
            )))
        } else {
            Ok(None)
        }
    }

    /// Asks for the user's consent if the workload is a service, which is restarted for the run.
    pub async fn ask_for_service(&mut self, fleet: &Fleet, prefix: &str) -> Result<()> {
        let Workload::Service(unit) = &self.run.request.workload else {
            return Ok(());
        };
        let service = Service::find(&mut self.engine.session, unit).await?;
        if fleet.yes {
            return Ok(());
        }
        let question = format!("{prefix}{}", service.question(self.run.needs_root()));
        let (prompter, unit) = (&fleet.controller.passwords.prompter, service.unit);
        match prompter.confirm(&question, false).await {
            Some(true) => Ok(()),
            Some(false) => Err(Error::new(
                Cause::NotConfirmed,
                format!("{unit} was left alone"),
            )),
            None => Err(Error::invalid(format!(
                "profiling restarts {unit}, and there is no terminal in which to confirm that"
            ))
            .help("pass --yes")),
        }
    }

    /// Switches to root for a profiler that reads the GPU's counters, and returns true. If sudo
    /// refuses, it returns false on a release where other users may be able to read them, and fails
    /// on any other.
    async fn become_root_for_counters(&mut self) -> Result<bool> {
        let only_root = self.facts.l4t.as_ref().is_some_and(|l4t| {
            let permissions = catalog().permissions(l4t, self.facts.soc.as_deref());
            permissions.counters_need_root
        });
        match self.engine.connector.connect(Privilege::Root).await {
            Ok(root) => self.engine.session = root,
            Err(error) if error.cause == Cause::SudoRefused && !only_root => return Ok(false),
            Err(mut error) => {
                if let Some(help) = error
                    .help
                    .as_mut()
                    .filter(|_| error.cause == Cause::SudoRefused)
                {
                    let tool = self.run.profiler.tool;
                    help.push_str(&format!(
                        "; {tool} needs root here, and --tool nsys may not"
                    ));
                }
                return Err(error);
            }
        }
        Ok(true)
    }

    /// Prints which user runs the workload, and profiles it. `why_root` is the reason to show if
    /// that user is root.
    pub async fn profile(&mut self, why_root: Option<String>) -> Result<Profile> {
        let (name, tool) = (self.run.request.workload.name(), self.run.profiler.tool);
        let user = self.facts.user.as_deref().unwrap_or("the login user");
        let who = match (
            &self.run.request.workload,
            self.engine.session.login.is_root,
        ) {
            (Workload::Container(_), _) => "in a container".to_owned(),
            (Workload::Service(_), _) => "as a service".to_owned(),
            (_, true) => "as root".to_owned(),
            (_, false) => format!("as {user}"),
        };
        self.stream
            .tell("Profiling", &format!("{name} with {tool}, {who}"));
        if let Some(reason) = why_root {
            let note = format!(
                "{reason}, so {name} runs as root, with the home, PATH and Python environment of {user}; {user} gets the files that it makes"
            );
            self.stream.tell("Note", &note);
        }
        self.run.profile(&mut self.engine.session).await
    }

    /// Profiles a known workload as a control if `profile` failed, to tell a faulty setup from a
    /// faulty program. If the control passes only as root, the user's workload is profiled again as
    /// root. Returns the last profile, and the control that explains its failure.
    pub async fn investigate_failure(
        &mut self,
        profile: Profile,
    ) -> Result<(Profile, Option<Control>)> {
        if !needs_control_run(&profile) {
            return Ok((profile, None));
        }
        self.stream.tell(
            "Checking",
            "that failed, so a known workload is profiled as a control",
        );
        let control = Control::run(&self.run, &mut self.engine.session).await?;

        // Only the control decides this: nothing that the program prints can make it run as root.
        let may_need_root = control.at_fault == Fault::Setup
            && profile.kernels.is_empty()
            && !self.engine.session.login.is_root
            && !matches!(self.run.request.workload, Workload::Container(_));
        if may_need_root && let Ok(mut root) = self.engine.connector.connect(Privilege::Root).await
        {
            let as_root = Control::run(&self.run, &mut root).await?;
            if as_root.proof.error.is_none() {
                self.engine.session = root;
                let tool = self.run.profiler.tool;
                let reason = format!("on this board {tool} sees kernels only as root");
                let again = self.profile(Some(reason)).await?;
                let control = needs_control_run(&again).then_some(as_root);
                return Ok((again, control));
            }
        }
        Ok((profile, Some(control)))
    }
}
