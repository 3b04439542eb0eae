//! Reads the files of one run into one record.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use super::binary::Report;
use super::{content, cut_off, is_of_another_kind, nsys_sqlite, of_another_kind};
use crate::analysis::knowledge::chip_of;
use crate::analysis::record::Record;
use crate::base::error::{Error, Result};

/// The most text that one file may hold. An SQLite export is streamed, and has no limit.
const MOST_BYTES: u64 = 2 << 30;

/// Reads files, and the files in folders. A folder may also hold files of other kinds.
pub fn read(paths: &[PathBuf]) -> Result<Record> {
    let mut run = Run::default();
    for path in paths {
        match path.is_dir() {
            true => run.add_folder(path).map_err(|error| naming(path, error))?,
            false => run.add(path, file(path).map_err(|error| naming(path, error))?)?,
        }
    }
    Ok(run.record)
}

fn naming(path: &Path, mut error: Error) -> Error {
    error.message = format!("cannot read {}: {}", path.display(), error.message);
    error
}

#[derive(Default)]
struct Run {
    record: Record,
    files: Vec<PathBuf>,
}

impl Run {
    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let entries = std::fs::read_dir(folder).map_err(unreadable)?;
        let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
        paths.retain(|path| path.is_file());
        paths.sort();
        let kind_of = |path: &PathBuf| start_of(&mut File::open(path).ok()?).ok();
        let is_report =
            |path: &PathBuf| kind_of(path).is_some_and(|it| Report::starting_with(&it).is_some());
        // A report needs its tool, so it is read only if the other files give no kernels.
        let (reports, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_report);
        let before = self.files.len();
        for path in &others {
            let is_binary = kind_of(path).is_some_and(|start| is_foreign(&start));
            match (!is_binary).then(|| file(path)) {
                Some(Ok(record)) => self.add(path, record)?,
                Some(Err(error)) if !is_of_another_kind(&error) => return Err(naming(path, error)),
                _ => {}
            }
        }
        if self.record.kernels.is_empty() {
            for path in &reports {
                self.add(path, file(path).map_err(|error| naming(path, error))?)?;
            }
        }
        match self.files.len() > before {
            true => Ok(()),
            false => Err(of_another_kind("a folder with no profile in it")),
        }
    }

    fn add(&mut self, path: &Path, other: Record) -> Result<()> {
        if self.files.iter().any(|seen| seen == path) {
            return Ok(());
        }
        let mine = &mut self.record;
        if let Some(what) = difference(mine, &other) {
            return Err(Error::invalid(format!(
                "{} is of another run than the files before it: its {what} differs",
                path.display()
            ))
            .help("give the files of one run, or set two runs side by side with `jsetup compare BEFORE AFTER`"));
        }
        let is_traced = |it: &Record| {
            !it.kernels.is_empty() && it.gpu.as_ref().is_some_and(|gpu| !gpu.replayed)
        };
        let launches = |it: &Record| {
            Vec::from_iter(
                it.kernels
                    .iter()
                    .filter(|row| !row.graph)
                    .map(|row| row.duration_ns),
            )
        };
        let has_samples = |it: &Record| !it.telemetry.samples.is_empty();
        let name = path.display();
        if is_traced(mine)
            && is_traced(&other)
            && launches(mine).first() != launches(&other).first()
        {
            mine.notes.push(format!(
                "{name} has other kernel times than the files before it, and only one set counts"
            ));
        }
        if has_samples(mine) && has_samples(&other) {
            mine.notes.push(format!(
                "the samples of {name} are left out, because an earlier file has some"
            ));
        }
        if !has_samples(mine) && are_apart(mine, &other) || are_apart(&other, mine) {
            // A container's clock may only be in another time zone, so this is no error.
            let note = "by their clocks, tegrastats did not run while trtexec timed the model, so the board's figures may be of another run";
            if !mine.notes.iter().any(|it| it == note) {
                mine.notes.push(note.to_owned());
            }
        }
        mine.merge(other);
        self.files.push(path.to_owned());
        Ok(())
    }
}

/// Whether one record's timed runs all lie outside the other's samples.
fn are_apart(timed: &Record, sampled: &Record) -> bool {
    let telemetry = &sampled.telemetry;
    let last_ms = telemetry.samples.iter().filter_map(|it| it.at_ms).max();
    let Some((start, last_ms)) = telemetry.started_at_s.zip(last_ms) else {
        return false;
    };
    let end = start.saturating_add_unsigned(last_ms / 1000);
    let periods = Vec::from_iter(timed.repeats.iter().filter_map(|it| it.period_s));
    !periods.is_empty() && periods.iter().all(|(from, to)| *to < start || end < *from)
}

/// Names a setting that shows two records to be of different runs.
fn difference(a: &Record, b: &Record) -> Option<&'static str> {
    fn differs<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
        a.is_some() && b.is_some() && a != b
    }
    let same_kind = a.workload.kind == b.workload.kind;
    let file_name = |it: &Record| Some(it.workload.name.as_ref()?.rsplit('/').next()?.to_owned());
    let soc = |it: &Record| chip_of(&it.board).map(|chip| chip.soc.clone());
    let are_both_timed = !a.repeats.is_empty() && !b.repeats.is_empty();
    let differences = [
        ("label", differs(&a.label, &b.label)),
        (
            "precision",
            differs(&a.workload.precision, &b.workload.precision),
        ),
        (
            "workload",
            same_kind && differs(&file_name(a), &file_name(b)),
        ),
        (
            "input shape",
            are_both_timed && differs(&a.workload.shapes, &b.workload.shapes),
        ),
        // Records of one label are numbered, so an old one may lie beside the new one.
        ("start time", differs(&a.recorded_at, &b.recorded_at)),
        ("target", differs(&a.target, &b.target)),
        ("GPU", differs(&a.board.sm, &b.board.sm)),
        ("chip", differs(&soc(a), &soc(b))),
        (
            "GPU clock limit",
            differs(&a.board.gpu_clock.max_mhz, &b.board.gpu_clock.max_mhz) && a.label == b.label,
        ),
    ];
    differences.iter().find(|it| it.1).map(|it| it.0)
}

/// Reads one file of any kind. Its errors do not name it.
fn file(path: &Path) -> Result<Record> {
    let mut file = File::open(path).map_err(unreadable)?;
    let start = start_of(&mut file).map_err(unreadable)?;
    if start.starts_with(b"SQLite format 3") {
        return nsys_sqlite::read(path);
    }
    if let Some(report) = Report::starting_with(&start) {
        return report.read(path);
    }
    if is_foreign(&start) {
        return Err(of_another_kind(
            "a binary file, and not a report of nsys or ncu",
        ));
    }
    let too_large = || {
        Error::invalid("it holds more than 2 GiB of text").help("profile a shorter part of the run")
    };
    if file.metadata().is_ok_and(|it| it.len() > MOST_BYTES) {
        return Err(too_large());
    }
    let whole = start.as_slice().chain(file);
    let mut bytes = Vec::new();
    let read = match is_gzip(&start) {
        true => MultiGzDecoder::new(whole)
            .take(MOST_BYTES + 1)
            .read_to_end(&mut bytes),
        false => whole.take(MOST_BYTES + 1).read_to_end(&mut bytes),
    };
    match read {
        Ok(length) if length as u64 > MOST_BYTES => Err(too_large()),
        Ok(_) => content::read(&bytes),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(cut_off()),
        Err(error) => Err(unreadable(error)),
    }
}

fn start_of(file: &mut File) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.take(512).read_to_end(&mut start)?;
    Ok(start)
}

fn is_gzip(start: &[u8]) -> bool {
    start.starts_with(&[0x1f, 0x8b])
}

/// Whether a file is binary, such as a model or an engine, and neither packed nor a database.
fn is_foreign(start: &[u8]) -> bool {
    let is_odd = |c: &char| c.is_control() && !c.is_whitespace() && *c != '\x1b';
    let is_text = crate::base::text::decode(start)
        .chars()
        .filter(is_odd)
        .count()
        <= start.len() / 32;
    !is_text && !is_gzip(start) && !start.starts_with(b"SQLite format 3")
}

fn unreadable(error: io::Error) -> Error {
    Error::invalid(error.to_string()).help("check the file's name, and that you may read it")
}
