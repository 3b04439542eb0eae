//! The site of a profiler run: the board itself, a container or a service.

use super::container::{self, DockerRun};
use super::launcher::wait_for_clean_up;
use super::service::{self, Service};
use crate::base::error::Result;
use crate::profile::scratch::{Scratch, TimeBudget, locate};
use crate::profile::tools::invocation::words;
use crate::transport::{Script, shell};

/// A site is where the profiler starts, with the program that it starts there.
pub enum Site {
    Board(Vec<String>),
    Container(DockerRun),
    Service {
        service: Service,
        /// The assignments of `--env`.
        variables: Vec<String>,
        as_root: bool,
    },
}

impl Site {
    /// Returns the program to profile. A service's is added by systemd.
    pub fn program(&self) -> &[String] {
        match self {
            Self::Board(program) | Self::Container(DockerRun { program, .. }) => program,
            Self::Service { .. } => &[],
        }
    }

    /// Returns the report's path without its suffix, as the profiler sees it.
    pub fn stem(&self, scratch: &str) -> String {
        let folder = match self {
            Self::Board(_) => scratch,
            Self::Container(_) => container::SHARED,
            Self::Service { .. } => service::SHARED,
        };
        format!("{folder}/profile")
    }

    pub fn clean_up(&self) -> Option<Script> {
        match self {
            Self::Board(_) => None,
            Self::Container(docker) => Some(docker.clean_up.clone()),
            Self::Service { .. } => Some(Service::clean_up()),
        }
    }

    /// Makes the site ready for one run, and returns the command that starts `profiler` there.
    pub async fn open(
        &self,
        scratch: &mut Scratch<'_>,
        profiler: Vec<String>,
    ) -> Result<Vec<String>> {
        let path = &scratch.path;
        let mut scripts = vec![shell!("proof/profile/shared-open.sh").arg(path)];
        let command = match self {
            Self::Board(_) => return Ok(profiler),
            // The profiler's program is the container's entry point.
            Self::Container(docker) => [&docker.start, &profiler[1..]].concat(),
            Self::Service {
                service,
                variables,
                as_root,
            } => {
                let script = service.script(path, &profiler, variables, *as_root);
                let save = r#"printf '%s' "$2" >"$1/service.sh" && : >"$1/starting""#;
                scripts.push(Script::new(save).args([path, &script.text()]));
                words(&["/bin/sh", &format!("{path}/service.sh")])
            }
        };
        for output in scratch.session.batch(&scripts).await? {
            output.check("make a folder for the report")?;
        }
        Ok(command)
    }

    /// Waits for the clean-up after a run, and moves the profiler's files into the scratch folder.
    /// The inner result is that of the clean-up, whose failure must not lose the report.
    pub async fn close(&self, scratch: &mut Scratch<'_>, budget: TimeBudget) -> Result<Result<()>> {
        if let Self::Service { service, .. } = self {
            (scratch.observer).activity(&format!("putting {} back", service.unit));
        }
        let cleaned = wait_for_clean_up(scratch).await;
        if !matches!(self, Self::Board(_)) && scratch.session.is_usable() {
            let close = shell!("proof/profile/shared-close.sh").arg(&scratch.path);
            scratch
                .session
                .run(&close)
                .await?
                .check("take the report")?;
        }
        if let Self::Container(docker) = self {
            import_trace(scratch, &docker.profiler_folder, budget).await?;
        }
        match cleaned {
            Err(error) if !scratch.session.is_usable() => Err(error),
            cleaned => Ok(cleaned),
        }
    }
}

/// Makes a report of a raw trace of nsys, whose importer needs libraries that an image may lack.
async fn import_trace(scratch: &mut Scratch<'_>, folder: &str, budget: TimeBudget) -> Result<()> {
    let stem = format!("{}/profile", scratch.path);
    let written = scratch
        .written(&stem, &["nsys-rep", "qdrep", "qdstrm"])
        .await?;
    if written == Some("qdstrm")
        && let Some(importer) = locate(
            scratch.session,
            &[&format!("{folder}/host-*/QdstrmImporter")],
        )
        .await?
    {
        let command = words(&[&importer, "-i", &format!("{stem}.qdstrm")]);
        scratch.run("making the report", &command, budget).await?;
    }
    Ok(())
}
