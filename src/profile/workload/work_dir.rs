//! Where the user's work runs: their folder on the board, with their files and their variables.

use super::environment::WorkloadEnvironment;
use crate::base::error::{Error, Result};
use crate::jetpack::facts::Facts;
use crate::profile::tools::installed::InstalledProfiler;
use crate::resolve::Profiler;
use crate::transport::{Session, nonce, shell};

/// The folder on the board in which the workload runs, and the variables that it gets.
pub struct WorkDir {
    pub folder: String,
    /// The login user's name, which is empty if it is unknown.
    pub user: String,
    pub home: String,
    pub environment: WorkloadEnvironment,
}

impl WorkDir {
    /// Works out the folder and the environment variables for the user's workload. The variables
    /// are read over `session`, which must be the login user's. With `inherit`, jsetup itself runs
    /// on the board as that user, so its own variables are used instead.
    pub async fn read(
        session: &mut Session,
        facts: &Facts,
        inherit: bool,
        cwd: Option<&str>,
        env: &[String],
    ) -> Result<Self> {
        let variables = match inherit {
            true => own_variables(),
            false => login_variables(session, facts).await?,
        };
        Ok(Self {
            folder: folder(facts.home.as_deref(), cwd),
            user: facts.user.clone().unwrap_or_default(),
            home: folder(facts.home.as_deref(), None),
            environment: WorkloadEnvironment::select(variables, env),
        })
    }

    /// Returns the absolute path of a file on the board. A relative path starts at this folder.
    pub fn path_of(&self, path: &str) -> String {
        let start = if path.starts_with("~/") {
            &self.home
        } else {
            &self.folder
        };
        folder(Some(start), Some(path))
    }

    /// Returns the first of `profilers` that is on the board, at NVIDIA's paths or else on the user's
    /// PATH. If none is there, the error is about the first.
    pub async fn find_profiler(
        &self,
        session: &mut Session,
        profilers: Vec<Profiler>,
    ) -> Result<Profiler> {
        let mut missing = None;
        for profiler in profilers {
            let tool = profiler.tool;
            let folders = self
                .path()
                .split(':')
                .filter(|folder| folder.starts_with('/'));
            let programs = folders.map(|folder| format!("{folder}/{tool}")).collect();
            for profiler in [profiler, Profiler { tool, programs }] {
                match InstalledProfiler::locate(session, &profiler).await {
                    Ok(_) => return Ok(profiler),
                    Err(error) => missing = missing.or(Some(error)),
                }
            }
        }
        Err(missing.unwrap_or_else(|| Error::invalid("no profiler is named")))
    }

    fn path(&self) -> &str {
        self.environment.get("PATH").unwrap_or("")
    }

    /// Fails if the working folder, or the program to profile, is missing on the board.
    pub async fn check(&self, session: &mut Session, program: Option<&String>) -> Result<()> {
        let check = shell!("lib/fail.sh", "proof/profile/check.sh")
            .args([&self.folder, self.path()])
            .args(program);
        let checked = session.run(&check).await?;
        checked.check("look for the program")?;
        Ok(())
    }
}

fn own_variables() -> Vec<(String, String)> {
    std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .collect()
}

async fn login_variables(session: &mut Session, facts: &Facts) -> Result<Vec<(String, String)>> {
    let mark = nonce();
    let ask = shell!("user/as-user.sh", "user/environment.sh")
        .args([&mark, facts.user.as_deref().unwrap_or("")]);
    let mut answer = session.run(&ask).await?;
    // Taken out first, so that no error can quote it.
    let printed = std::mem::take(&mut answer.stdout);
    answer.check("read the user's environment")?;
    Ok(variables_after(&mark, &printed))
}

/// Parses the variables that `environment.sh` printed after `mark`.
pub fn variables_after(mark: &str, printed: &[u8]) -> Vec<(String, String)> {
    let printed = String::from_utf8_lossy(printed);
    let variables = printed.rsplit_once(mark).map_or("", |(_, rest)| rest);
    variables
        .split_inclusive('\0')
        .filter_map(|entry| entry.strip_suffix('\0')?.split_once('='))
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect()
}

/// Returns the absolute path for `--cwd`. A relative path starts at the user's home.
fn folder(home: Option<&str>, cwd: Option<&str>) -> String {
    let home = home.unwrap_or("/");
    match cwd {
        None | Some("" | "~" | ".") => home.to_owned(),
        Some(cwd) if cwd.starts_with('/') => cwd.to_owned(),
        Some(cwd) => {
            let below = cwd.strip_prefix("~/").unwrap_or(cwd);
            format!("{}/{below}", home.trim_end_matches('/'))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::folder;

    #[test]
    fn a_relative_folder_starts_at_home() {
        for (cwd, expected) in [
            (None, "/home/a"),
            (Some("~"), "/home/a"),
            (Some("~/job"), "/home/a/job"),
            (Some("my job"), "/home/a/my job"),
            (Some("/opt/job"), "/opt/job"),
        ] {
            assert_eq!(folder(Some("/home/a"), cwd), expected);
        }
    }
}
