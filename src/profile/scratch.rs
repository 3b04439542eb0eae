//! A private folder on the board, and the commands that run in it.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use super::profiler_lock::ProfilerLock;
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::operator::Observer;
use crate::base::text::count;
use crate::transport::{ForegroundJob, Job, Output, Script, Session, shell};

/// The folder on the board that holds the cached mnist engine and root's scratch folders. Only root can
/// read it.
pub const STORE: &str = "/var/cache/jsetup/proof";

/// A temporary folder on the board, with the session that uses it. If the session ends before
/// [`Scratch::close`], the board removes the folder.
pub struct Scratch<'a> {
    pub session: &'a mut Session,
    pub observer: &'a dyn Observer,
    pub path: String,
    /// The folder above `path`. It stays after the run.
    pub store: String,
    job_kind: JobKind,
    lock: ProfilerLock,
}

/// The way in which a scratch folder runs its commands.
#[derive(Clone, Copy)]
enum JobKind {
    /// As a [`Job`], which needs root.
    Background,
    /// As a [`ForegroundJob`].
    Foreground,
}

/// A time limit that several commands share. Waiting for the profiler lock does not count against it.
#[derive(Clone, Copy)]
pub struct TimeBudget {
    start: Instant,
    total: Duration,
}

impl TimeBudget {
    pub fn new(total: Duration) -> Self {
        Self {
            start: Instant::now(),
            total,
        }
    }

    /// Returns the time that is left. It is rounded up, because jobs count whole seconds.
    fn left(self, lock: &ProfilerLock) -> Duration {
        let spent = (self.start.elapsed()).saturating_sub(lock.waited_since(self.start));
        (self.total).saturating_sub(Duration::from_secs(spent.as_secs()))
    }
}

impl<'a> Scratch<'a> {
    /// Makes a scratch folder whose commands run as background jobs. The session must be root's.
    pub async fn open_for_root(
        session: &'a mut Session,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        Self::open_in(STORE.to_owned(), JobKind::Background, session, observer).await
    }

    /// Makes a scratch folder whose commands run as foreground jobs, which also works without root and
    /// inside a container.
    pub async fn open_for_any_user(
        session: &'a mut Session,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let store = session.run(&shell!("proof/store.sh").arg(STORE)).await?;
        let store = store.check("make a private folder")?.text();
        Self::open_in(store, JobKind::Foreground, session, observer).await
    }

    async fn open_in(
        store: String,
        job_kind: JobKind,
        session: &'a mut Session,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let janitor = shell!("lib/process.sh", "proof/scratch-janitor.sh");
        let open =
            shell!("lib/process.sh", "proof/scratch-open.sh").args([&store, &janitor.text()]);
        let output = session.run(&open).await?;
        let path = output.check(&format!("make a folder in {store}"))?.text();
        Ok(Self {
            session,
            observer,
            path,
            store,
            job_kind,
            lock: ProfilerLock::default(),
        })
    }

    /// Removes the folder, and frees the profiler lock. If that fails, the next run removes the folder.
    pub async fn close(self) -> Result<()> {
        let close = shell!("lib/process.sh", "proof/scratch-close.sh").arg(&self.path);
        self.session.run(&close).await.map(drop)
    }

    /// Takes the board's profiler lock, and waits if another run holds it. Every command must call this
    /// first.
    pub async fn take_lock(&mut self) -> Result<()> {
        (self.lock.take(self.session, &self.path, self.observer)).await
    }

    /// Takes the profiler lock, and runs a command in a minimal environment. Its processes are
    /// killed when `budget` runs out, which is an error, or when the session ends. `title` names
    /// the activity, such as "starting ncu", in progress and error messages.
    pub async fn run(
        &mut self,
        title: &str,
        command: &[String],
        budget: TimeBudget,
    ) -> Result<Output> {
        self.take_lock().await?;
        let timeout = budget.left(&self.lock);
        let script = shell!("lib/process.sh", "proof/run.sh")
            .arg(&self.path)
            .args(command);
        let outcome = match self.job_kind {
            JobKind::Foreground => {
                self.observer.activity(title);
                let job = ForegroundJob {
                    scratch: &self.path,
                    script,
                    timeout,
                    is_stoppable: false,
                };
                job.run(self.session, self.observer).await?
            }
            JobKind::Background => {
                let job = Job::new(title, script).timeout(timeout).ends_with_session();
                job.run(self.session, self.observer).await?
            }
        };
        if outcome.timed_out {
            let seconds = count(budget.total.as_secs() as usize, "second");
            return Err(Error::new(Cause::Timeout, format!("gave up {title} after {seconds}"))
                .help("if the board is only slow, raise --timeout; else stop what is using its GPU, or reboot it")
                .output(outcome.output.text()));
        }
        Ok(outcome.output)
    }

    /// Returns the first of `suffixes` for which the file `stem.suffix` exists and is not empty.
    pub async fn written<'s>(
        &mut self,
        stem: &str,
        suffixes: &[&'s str],
    ) -> Result<Option<&'s str>> {
        let tests: Vec<_> = suffixes
            .iter()
            .map(|suffix| Script::new(r#"test -s "$1""#).arg(format!("{stem}.{suffix}")))
            .collect();
        let outputs = self.session.batch(&tests).await?;
        let found = outputs.iter().position(|output| output.status == 0);
        Ok(found.map(|at| suffixes[at]))
    }

    pub async fn read(&mut self, path: &str) -> Result<Output> {
        self.session.run(&cat(path)).await
    }

    /// Reads a text file of any size and removes it. Returns `None` if there is no such file.
    pub async fn take(&mut self, path: &str) -> Result<Option<String>> {
        let (take, mut bytes) = (Script::new(r#"cat "$1" && rm "$1""#).arg(path), Vec::new());
        let output = self
            .session
            .download(&take, &mut bytes, self.observer)
            .await?;
        Ok((output.status == 0).then(|| String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// Copies a file from the board. `local` is replaced only once the whole file has arrived.
    pub async fn fetch(&mut self, remote: &str, local: &Path) -> Result<()> {
        let unwritable = |error| {
            Error::io(format_args!("write {}", local.display()), &error)
                .help("choose another folder with --out")
        };
        let folder = local.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder).map_err(unwritable)?;
        let mut file = tempfile::Builder::new()
            .permissions(std::fs::Permissions::from_mode(0o644))
            .tempfile_in(folder)
            .map_err(unwritable)?;
        self.observer.activity("fetching the report");
        self.session
            .download(&cat(remote), &mut file, self.observer)
            .await?
            .check("read the report on the board")?;
        file.persist(local).map_err(|e| unwritable(e.error))?;
        Ok(())
    }
}

/// Returns the path of the first of `places` that is a program on the board. Each is an absolute
/// path, which may hold a `*`, or a name to look up on PATH.
pub async fn locate(session: &mut Session, places: &[&str]) -> Result<Option<String>> {
    let output = session.run(&shell!("proof/locate.sh").args(places)).await?;
    let program = output.check("look for a program")?.text();
    Ok(Some(program).filter(|program| !program.is_empty()))
}

fn cat(path: &str) -> Script {
    Script::new(r#"cat "$1""#).arg(path)
}
