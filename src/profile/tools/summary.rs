//! Reads the kernels out of a finished capture, trying each way that the profiler offers.

use std::path::Path;

use super::dialect::Summary;
use super::installed::{InstalledProfiler, KernelSource, ParsedReport};
use super::invocation::{Invocation, words};
use crate::analysis::kernel::Kernel;
use crate::analysis::read;
use crate::analysis::record::Record;
use crate::base::cause::Cause;
use crate::base::disk::{blocking, failed};
use crate::base::error::{Error, Result};
use crate::base::text::without_redraws;
use crate::profile::scratch::{Scratch, TimeBudget};
use crate::transport::Output;

pub const SQLITE_READER: &str = include_str!("../../../templates/python/nsys_kernels.py");

impl InstalledProfiler {
    /// Reads the kernels from the report whose path without a suffix is `stem`, trying each way
    /// that the profiler offers. `run` is the profiler's output. If there is no report or no
    /// kernel, the error carries all that the profiler printed.
    pub async fn collect(
        &self,
        scratch: &mut Scratch<'_>,
        stem: &str,
        run: &Output,
        budget: TimeBudget,
    ) -> Result<ParsedReport> {
        let printed = run.text();
        let Some(suffix) = scratch.written(stem, self.suffixes()).await? else {
            if scratch.written(stem, &["qdstrm"]).await?.is_some() {
                let name = self.name;
                let message = format!("{name} recorded a trace, but could not make a report of it");
                return Err(Error::new(Cause::ImporterMissing, message)
                    .help("install the whole Nsight Systems package, which has QdstrmImporter")
                    .output(without_redraws(&printed)));
            }
            return Err(self.no_kernels(run.status, "wrote no report", &printed));
        };
        let report = format!("{stem}.{suffix}");
        let mut attempts = Vec::new();
        for summary in self.dialect.summaries(&self.help, stem, &report) {
            let caveat = self.dialect.caveat(&summary);
            let export = match &summary {
                Summary::Sqlite { path, .. } => Some(KernelSource::Sqlite(path.clone())),
                _ => None,
            };
            let (text, mut notes) = self.read(scratch, summary, budget).await?;
            let kernels = self.dialect.kernels(text.as_ref().unwrap_or(&printed));
            if !kernels.is_empty() {
                notes.extend(caveat.map(str::to_owned));
                notes.extend(graph_note(self.name, &kernels));
                return Ok(ParsedReport {
                    report,
                    suffix,
                    kernels,
                    source: export.unwrap_or(KernelSource::Text(text.unwrap_or(printed))),
                    notes,
                });
            }
            let text = text.unwrap_or_default();
            if self.dialect.denies_kernels(&text) {
                // What the other ways lacked is not the cause, and would mislead.
                attempts = vec![text];
                break;
            }
            attempts.push(text);
        }
        attempts.dedup();
        let printed = format!("{printed}\n{}", attempts.join("\n"));
        Err(self.no_kernels(run.status, "its report shows no kernel", &printed))
    }

    /// Returns all that a report tells of the run. An export of nsys is fetched into `folder` for
    /// that, and removed again, because it holds the environment.
    pub async fn record(
        &self,
        scratch: &mut Scratch<'_>,
        parsed: &ParsedReport,
        folder: &Path,
        notes: &mut Vec<String>,
    ) -> Result<Record> {
        let read = match &parsed.source {
            KernelSource::Text(text) => Ok(self.dialect.record(text)),
            KernelSource::Sqlite(path) => read_export(scratch, path, folder).await,
        };
        let mut record = match read {
            Ok(record) => record,
            Err(error) if !scratch.session.is_usable() => return Err(error),
            Err(error) => {
                let why = error.message;
                notes.push(format!("the record has kernels, but no timeline: {why}"));
                Record::default()
            }
        };
        if record.kernels.is_empty() {
            record.kernels = parsed.kernels.clone();
        }
        // The profiler's own idea of the command may hold its secrets.
        record.workload = Default::default();
        Ok(record)
    }

    /// Gets the text of one kernel summary, by running a command or reading a file on the board,
    /// and returns it with any notes for the user. The text is `None` for `Summary::Output`, which
    /// the caller already has.
    async fn read(
        &self,
        scratch: &mut Scratch<'_>,
        summary: Summary,
        budget: TimeBudget,
    ) -> Result<(Option<String>, Vec<String>)> {
        let mut notes = Vec::new();
        let output = match summary {
            Summary::Output => return Ok((None, notes)),
            Summary::File(path) => scratch.read(&path).await?,
            Summary::Command(command) => self.query(scratch, command, &mut notes, budget).await?,
            Summary::Sqlite { export, path } => {
                let exported = match export {
                    Some(export) => self.query(scratch, export, &mut notes, budget).await?,
                    None => Output::default(),
                };
                // An export that failed half-way would give too few launches.
                if exported.status != 0 {
                    exported
                } else {
                    let read = words(&["python3", "-I", "-c", SQLITE_READER, &path]);
                    scratch.run(&self.reading(), &read, budget).await?
                }
            }
        };
        Ok((Some(output.text()), notes))
    }

    /// Runs a profiler command that reads a report, and returns its output. If the profiler refuses
    /// an optional flag, a note is added and the command is repeated without that flag.
    async fn query(
        &self,
        scratch: &mut Scratch<'_>,
        mut invocation: Invocation,
        notes: &mut Vec<String>,
        budget: TimeBudget,
    ) -> Result<Output> {
        loop {
            let command = self.command(&invocation);
            let output = scratch.run(&self.reading(), &command, budget).await?;
            let text = output.text();
            let refused = invocation.refused(&text);
            let Some(flag) = refused.filter(|_| self.dialect.kernels(&text).is_empty()) else {
                return Ok(output);
            };
            notes.push(flag.note(self.name));
            invocation.remove(&flag);
        }
    }

    fn reading(&self) -> String {
        format!("reading the report of {}", self.name)
    }

    fn no_kernels(&self, status: i32, what: &str, printed: &str) -> Error {
        let message = format!("{} exited with status {status} and {what}", self.name);
        Error::new(Cause::NoKernelsProfiled, message)
            .help("run `jsetup doctor` to see what stands in the way")
            .output(without_redraws(printed))
    }
}

async fn read_export(scratch: &mut Scratch<'_>, path: &str, folder: &Path) -> Result<Record> {
    let private = tempfile::tempdir_in(folder).map_err(failed("write in", folder))?;
    let local = private.path().join("export.sqlite");
    scratch.fetch(path, &local).await?;
    blocking(move || read::files::read(&[local])).await
}

fn graph_note(tool: &str, kernels: &[Kernel]) -> Option<String> {
    kernels.iter().any(|kernel| kernel.graph).then(|| {
        format!(
            "{tool} measured CUDA graphs as wholes, so each is one row, and the kernels inside are not listed"
        )
    })
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::super::dialect::Dialect;
    use super::super::nsys::Nsys;
    use super::*;
    use crate::analysis::read::rows::brief;

    const STRINGS: &str = "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
        INSERT INTO StringIds VALUES (1, 'gemm<float, 8>(\"é\")'), (2, 'gemm'), (3, 'TOKEN=x');";
    const GRAPHS: &str = "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE
            (start, end, globalPid, correlationId, graphId);
        INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES
            (0, 5000, 1, 7, 4), (6000, 9000, 1, 8, 4), (0, 900, 2, 7, 5), (9000, 0, 1, 9, 4);";

    /// Runs the reader on an export that `sql` builds.
    fn read(sql: &str) -> Vec<Kernel> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a ?#%41.sqlite");
        let python = |script: &str| {
            let mut command = Command::new("python3");
            command.args(["-I", "-c", script]).arg(&path).arg(sql);
            let output = command.output().unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        python("import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])");
        Nsys.kernels(&python(SQLITE_READER))
    }

    #[test]
    fn a_graph_launch_counts_as_its_kernels_or_as_a_whole_but_never_as_both() {
        let kernels = read(&format!(
            "{STRINGS} {GRAPHS} CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL
                (start, end, globalPid, correlationId, demangledName, shortName, graphNodeId);
            INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (0, 2000, 1, 7, 1, 2, 11),
                (2000, 4000, 1, 7, 1, 2, 12), (6000, 6100, 1, 3, 1, 2, NULL);"
        ));
        assert_eq!(
            brief(&kernels),
            [
                ("gemm<float, 8>(\"é\")", 3, 4100),
                ("CUDA graph 4", 1, 3000),
                ("CUDA graph 5", 1, 900)
            ]
        );
        let graphs: Vec<_> = kernels.iter().map(|kernel| kernel.graph).collect();
        assert_eq!(graphs, [false, true, true]);
    }

    #[test]
    fn an_export_may_lack_tables_and_columns() {
        assert_eq!(read(STRINGS), []);
        assert_eq!(
            brief(&read(GRAPHS)),
            [("CUDA graph 4", 2, 8000), ("CUDA graph 5", 1, 900)]
        );
        let short_names = read(&format!(
            "{STRINGS} CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, shortName);
            INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (10, 30, 2);"
        ));
        assert_eq!(brief(&short_names), [("gemm", 1, 20)]);
    }
}
