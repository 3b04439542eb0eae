//! Recognises a tool's output by its content, and hands it to its reader.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::{bad_json, cut_off, of_another_kind, pattern};
use super::{ncu, nsys_stats, nvprof, tegrastats, torch, trtexec_json, trtexec_log};
use crate::analysis::record::{FormatVersion, Record};
use crate::base::error::{Error, Result};
use crate::base::text::decode;

/// Matches what CI systems, journalctl, Docker, ROS and mail put before each line, and
/// Markdown's fences.
static LOG_PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m-u)^(?:(?:",
        r"\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?",
        r"(?: std(?:out|err) F| [\w.-]+ [\w.@-]+\[\d+\]:)?",
        r"|[A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d [\w.-]+ [\w.@-]+(?:\[\d+\])?:",
        r"|(?u:[^\t\n]+\t[^\t\n]+\t\x{feff}?)\d{4}-\d\d-\d\dT[\d:.]+Z",
        r"|#\d+ \d+\.\d+|[a-z][a-z\d_.-]*  +\|",
        r"|\[?INFO\]?:?|\[ *\d+\.\d+\]|\[[\w.-]+-\d+\]|[A-Za-z][\w.-]*[-_]\d+ +\||>",
        r")(?: |$))+|^```\w*$",
    ))
});
/// Matches the start of the JSON that any of the tools writes.
static JSON: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^\s*(?:\{|\[\s*(?:[{\]"]|$))"#));

/// Reads the text of any tool, however it was saved.
pub fn read(bytes: &[u8]) -> Result<Record> {
    let text = decode(bytes);
    if text.starts_with("{\"log\":\"") {
        return read(docker_log(&text)?.as_bytes());
    }
    if JSON.is_match(&text) {
        return json(&text);
    }
    // A power cut leaves zeros in a log, and a web page has its own spaces.
    let text = console::strip_ansi_codes(&text).replace('\r', "\n");
    let text = text.replace('\0', "").replace('\u{a0}', " ");
    let text = LOG_PREFIX.replace_all(&text, "");
    if text.trim().is_empty() {
        return Err(of_another_kind("empty"));
    }
    if JSON.is_match(&text) {
        return json(&text);
    }
    // Without --quiet, nsys prints its progress around its JSON.
    if text.contains("\"Total Time (ns)\":") {
        let lines = text
            .lines()
            .filter(|line| !line.starts_with(char::is_alphabetic));
        return json(&String::from_iter(lines));
    }
    tables(&text)
}

/// Returns what a container printed, from the file in which Docker keeps each line as JSON.
fn docker_log(text: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Line {
        log: String,
    }
    serde_json::Deserializer::from_str(text)
        .into_iter::<Line>()
        .map(|line| line.map(|it| it.log).map_err(|error| bad_json(&error)))
        .collect()
}

/// Reads text that is not JSON. One log can hold several tools' output, as when trtexec runs under a
/// profiler.
fn tables(text: &str) -> Result<Record> {
    let parsers = [
        nsys_stats::parse,
        ncu::parse,
        nvprof::first_run,
        tegrastats::parse,
    ];
    let mut records = Vec::new();
    for parsed in parsers.iter().filter_map(|parse| parse(text)) {
        if parsed.is_cut_off {
            return Err(cut_off());
        }
        records.push(parsed.record);
    }
    if trtexec_log::is_one(text) {
        records.push(trtexec_log::read(text)?);
    }
    let merged = records.into_iter().reduce(|mut all, record| {
        all.merge(record);
        all
    });
    merged.ok_or_else(|| unknown(text))
}

/// Says what is wrong with text that no reader knows.
fn unknown(text: &str) -> Error {
    let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    if text.starts_with("version https://git-lfs") {
        Error::invalid("it is only Git LFS's pointer to the file").help("run `git lfs pull`")
    } else if has(&[".sqlite] with [", "KAvg"]) {
        Error::invalid("it is a report of `nsys stats` with no totals of kernels, copies or calls")
            .help("give the SQLite export, or the output of `nsys stats` without --report")
    } else if has(&["==PROF==", "==ERROR=="]) {
        Error::invalid("it has a profiler's messages, but no table of kernels")
            .help("give the profiler's report; if the profiler failed, `jsetup explain FILE` looks for the cause")
    } else {
        of_another_kind("not the output of a tool that jsetup knows")
    }
}

fn json(text: &str) -> Result<Record> {
    if text.contains("\"jsetup_profile\"") {
        saved_record(text)
    } else if text.contains("\"traceEvents\"") {
        torch::read(text)
    } else if text.contains("\"Total Time") {
        tables(&nsys_stats::json_as_csv(text)?)
    } else {
        trtexec_json::read(text)
    }
}

fn saved_record(text: &str) -> Result<Record> {
    #[derive(Deserialize)]
    struct Start {
        jsetup_profile: FormatVersion,
    }
    let start: Start = serde_json::from_str(text).map_err(|error| bad_json(&error))?;
    if start.jsetup_profile > FormatVersion::default() {
        let version = start.jsetup_profile.0;
        return Err(Error::invalid(format!(
            "it is a record of version {version}, from a newer jsetup"
        ))
        .help("upgrade jsetup"));
    }
    serde_json::from_str(text).map_err(|error| bad_json(&error))
}
