//! What `fuzz/` feeds: every parser that reads text from a file, a board or a repository.
//! None may panic, hang or use memory out of step with its input.

use crate::artifact::fetch;
use crate::base::text;
use crate::input::target::Target;
use crate::jetpack::catalog::Tool;
use crate::jetpack::facts;
use crate::resource::KNOWN_KINDS;
use crate::resource::apt::refresh::Refresh;
use crate::resource::apt::solution::Solution;
use crate::resource::apt::sources;
use crate::resource::ssh::public_key::PublicKey;
use crate::resource::ssh::sshd::config::{Config, Setting};
use crate::{analysis, engine, explain, profile, recipe, report};

pub fn recipe(data: &[u8]) {
    let text = text::decode(data);
    let _ = (
        Target::parse(&text),
        text.parse::<crate::base::version::VersionRange>(),
    );
    if let (Ok(file), Ok(target)) = (recipe::from_text(&text), Target::parse("orin")) {
        let _ = (file.normal_form(), file.check_variables(file.targets()));
        let _ = file.for_target(&serde_json::json!(facts::Facts::default()), &target);
    }
}

/// What probes print.
pub fn board(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let _ = (
        facts::parse(data),
        Solution::parse(&text, &text),
        Refresh(&text).failures(),
        PublicKey::parse(&text),
    );
    if let Ok(runs) = engine::journal::parse(&text, KNOWN_KINDS) {
        let all = engine::revert::Reversal::of(runs, &engine::revert::Selection::All);
        let _ = all.map(|reversal| reversal.steps(false));
    }
    assert!(!text::printable(&text).contains(['\x1b', '\r', '\x07']));
    for path in ["a.list", "a.sources"] {
        let entries = sources::entries(path, &text);
        let edits = entries.iter().flat_map(|entry| {
            entry
                .urls
                .iter()
                .map(|url| (url.clone(), "url".to_owned()))
                .chain([entry.signed_by("/key")])
        });
        sources::replaced(&text, edits.collect());
    }
    let (mut config, setting) = (Config::parse(data), Setting::new("PermitRootLogin", "no"));
    config.set_global(&setting);
    config.set_for_user("root", &setting);
    let _ = (
        config.may_overrule("root", &setting),
        config.edited().count(),
    );
}

/// What profilers print.
pub fn profiler(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    for dialect in Tool::PROFILERS
        .into_iter()
        .filter_map(profile::tools::profilers::dialect)
    {
        report::kernels::render(&dialect.kernels(&text));
    }
    profile::version_in(&text);
    // An export is read from a file. A binary report would start the profiler.
    let record = match (data.starts_with(b"SQLite"), tempfile::NamedTempFile::new()) {
        (true, Ok(file)) if std::fs::write(&file, data).is_ok() => {
            analysis::read::files::read(&[file.path().to_owned()])
        }
        _ => analysis::read::content::read(data),
    };
    if let Ok(record) = record {
        let found = analysis::Analysis::of(&record);
        let shown = report::analysis::render(&record, &found, Default::default());
        let shown = console::strip_ansi_codes(&shown.0);
        assert!(!shown.contains(|c: char| c.is_control() && c != '\n'));
    }
}

/// What people paste.
pub fn log(data: &[u8]) {
    let _ = explain::explain(data, &explain::Context::default());
    explain::lines_that_matter(&String::from_utf8_lossy(data));
}

/// Inventories and lock files.
pub fn lab(data: &[u8]) {
    let _ = crate::artifact::lock::Lock::parse(data, "a.lock").map(|lock| lock.text());
    let Ok(folder) = tempfile::tempdir() else {
        return;
    };
    for file in ["hosts.ini", "hosts.yaml"].map(|name| folder.path().join(name)) {
        if std::fs::write(&file, data).is_ok() {
            let _ =
                crate::recipe::inventory::Inventory::read(&file).and_then(|all| all.select(&[]));
        }
    }
}

/// What is downloaded.
pub fn download(data: &[u8]) {
    fetch::apt::fuzz(&String::from_utf8_lossy(data));
    let Ok(folder) = tempfile::tempdir() else {
        return;
    };
    let file = folder.path().join("input");
    if std::fs::write(&file, data).is_ok() {
        let _ = (
            crate::artifact::wheel::inspect(&file),
            fetch::archive::unpack_deb(&file, &folder.path().join("prefix"), &|_| true),
        );
        let mut beside = std::fs::read_dir(folder.path())
            .into_iter()
            .flatten()
            .flatten();
        assert!(beside.all(|entry| entry.file_name() == "input" || entry.file_name() == "prefix"));
    }
}
