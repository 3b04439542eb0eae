use std::path::PathBuf;

use super::Status;
use crate::artifact::fetch::Fetcher;
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::text::count;
use crate::command::workflow;
use crate::report::Terminal;
use crate::report::style::{Block, Tone};

/// Pack what a locked recipe installs, for `apply --bundle`
///
/// Without a lock file, it first writes one from the targets. With one, it needs no target; any
/// that you name is checked against the lock.
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Example:\n  jsetup bundle lab.yaml --output lab.bundle")]
pub struct Args {
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    lock: super::lock::Args,
}

impl Args {
    pub async fn run(self, terminal: &Terminal) -> Result<Status> {
        let recipe = crate::recipe::load(&self.lock.recipe)?.without_secrets();
        let (path, output) = (recipe.lock_path(), &self.output);
        check_output(output, &[&self.lock.recipe, &path])?;
        let names_targets = self.lock.targets.names_targets();
        let found = recipe.load_lock()?;
        if let Some(lock) = &found {
            recipe.check_lock_variables(lock, &path.display().to_string())?;
            if !names_targets {
                super::lock::warn_if_lacking(&recipe, lock, terminal);
            }
        }
        let (reports, lock) = match found {
            None => {
                let fleet = self.lock.fleet(&recipe, None, terminal).await?;
                super::lock::write(&fleet, &recipe).await?
            }
            Some(lock) if lock.recipe != recipe.digest_for_lock() => {
                let message = format!("the recipe has changed since {} was made", path.display());
                return Err(
                    Error::new(Cause::LockMismatch, message).help("run `jsetup lock` again")
                );
            }
            Some(lock) if names_targets => {
                let fleet = self.lock.fleet(&recipe, Some(&lock), terminal).await?;
                let (reports, can_apply) = workflow::plan_and_check(&fleet, &recipe).await;
                (reports, can_apply.then_some(lock))
            }
            lock => (Vec::new(), lock),
        };
        if let Some(lock) = lock {
            let name = output.display().to_string();
            let observer = terminal.observer(&name);
            let (files, bytes) =
                workflow::bundle(&recipe, lock, output, &Fetcher::new(), &*observer).await?;
            drop(observer);
            let (files, size) = (count(files, "file"), indicatif::DecimalBytes(bytes));
            let text = format!("{name}: {files}, {size}");
            terminal.show(Block::default().status(Tone::Good, "Wrote", &text));
        }
        Ok(Status::conclude(reports, terminal))
    }
}

/// Fails if the bundle cannot be written to `output`, or would overwrite one of `inputs`. This is
/// checked before anything is downloaded.
fn check_output(output: &PathBuf, inputs: &[&PathBuf]) -> Result<()> {
    let place = |path: &PathBuf| {
        path.canonicalize()
            .or_else(|_| std::path::absolute(path))
            .ok()
    };
    let has_folder = place(output).is_some_and(|path| path.parent().is_some_and(|p| p.is_dir()));
    let problem = if inputs.iter().any(|input| place(input) == place(output)) {
        "would replace the recipe or its lock"
    } else if !has_folder {
        "is in a folder that does not exist"
    } else if output.exists() && !output.is_file() {
        "is not a regular file"
    } else {
        return Ok(());
    };
    Err(
        Error::invalid(format!("--output {} {problem}", output.display()))
            .help("name a file such as lab.bundle"),
    )
}
