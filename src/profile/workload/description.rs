//! The part of a record that says what ran, and where. It holds no secret.

use super::environment::is_named_like_a_secret;
use super::model::Source;
use super::request::{Request, Workload};
use crate::analysis::record::{self, Record, WorkloadKind};
use crate::base::text::without_url_passwords;
use crate::jetpack::catalog::catalog;
use crate::jetpack::facts::Facts;

const MASK: &str = "***";
/// The endings of files that say what a program ran.
const ENDINGS: &str = "py sh onnx engine plan trt pt pth gguf yaml yml json txt xml launch cfg toml \
    mp4 mkv h264 h265 jpg png";
const SETTINGS: &str =
    "fp32 tf32 bf16 fp16 fp8 int8 int4 half cuda cpu gpu true false on off run launch";

/// Returns the record of a run before anything has been measured.
pub fn describe(request: &Request, target: &str, facts: &Facts) -> Record {
    let workload = workload(&request.workload);
    let mut record = Record {
        label: (request.label.clone()).or_else(|| script_label(request.label(), &workload)),
        target: Some(target.to_owned()),
        recorded_at: Some(format!("{:.0}", jiff::Timestamp::now())),
        workload,
        ..Record::default()
    };
    record.workload.duration_s = request.window.duration;
    record.board.model = facts.model.clone();
    record.board.soc = facts.soc.clone();
    record.board.sm = (facts.soc.as_deref()).and_then(|id| catalog().soc(id)?.sm);
    let versions = &mut record.versions;
    versions.insert("jsetup".to_owned(), env!("CARGO_PKG_VERSION").to_owned());
    let mut known = vec![("l4t", &facts.l4t), ("jetpack", &facts.jetpack)];
    // An image may bring its own.
    if !matches!(request.workload, Workload::Container(_)) {
        known.extend([("cuda", &facts.cuda), ("tensorrt", &facts.tensorrt)]);
    }
    for (name, version) in known {
        versions.extend((version.iter()).map(|it| (name.to_owned(), it.to_string())));
    }
    record
}

/// Returns the default label if it names a script among the arguments that were not masked. Any
/// other repeats the workload's name, or is made from a line of shell code that may hold a secret.
fn script_label(label: String, workload: &record::Workload) -> Option<String> {
    let is_it = |flag: &String| flag.rsplit('/').next() == Some(label.as_str());
    workload.flags.iter().any(is_it).then_some(label)
}

fn workload(workload: &Workload) -> record::Workload {
    let (kind, name, flags) = match workload {
        Workload::Model(model) => {
            let kind = match model.source {
                Source::Onnx(_) => WorkloadKind::Model,
                _ => WorkloadKind::Engine,
            };
            let flags = model.flags.iter().map(|flag| without_url_passwords(flag));
            (
                kind,
                model.source.path().display().to_string(),
                flags.collect(),
            )
        }
        Workload::Command(words) => (WorkloadKind::Command, words[0].clone(), masked(&words[1..])),
        Workload::Container(it) => (
            WorkloadKind::Container,
            it.image.clone(),
            masked(&it.command),
        ),
        Workload::Service(unit) => (WorkloadKind::Service, unit.clone(), Vec::new()),
    };
    let shapes = flags.iter().find_map(|it| it.strip_prefix("--shapes="));
    record::Workload {
        kind: Some(kind),
        name: Some(name),
        shapes: shapes.map(str::to_owned),
        flags,
        ..record::Workload::default()
    }
}

/// Returns a program's arguments with all masked that could be a secret. A secret can look like any
/// word, so only what is known to be harmless stays: the names of options, short numbers, a few
/// settings, and the names of scripts, models and such files.
fn masked(arguments: &[String]) -> Vec<String> {
    let mut follows_secret_name = false;
    let mask = |word: &String| {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        let is_secret = std::mem::replace(&mut follows_secret_name, false);
        if is_secret || !is_option(name) {
            let is_kept = !is_secret && is_harmless(word);
            return if is_kept { word } else { MASK }.to_owned();
        }
        let has_secret_name =
            is_named_like_a_secret(name) || ["-p", "--pin", "--pw"].contains(&name);
        follows_secret_name = has_secret_name && name == word;
        match name == word || (!has_secret_name && is_harmless(value)) {
            true => word.clone(),
            false => format!("{name}={MASK}"),
        }
    };
    arguments.iter().map(mask).collect()
}

/// Whether a word is an option's name. A short option with more letters may hold its value.
fn is_option(word: &str) -> bool {
    match word.strip_prefix("--") {
        Some(name) => name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)),
        None => word.len() == 2 && word.starts_with('-'),
    }
}

fn is_harmless(value: &str) -> bool {
    let is_among = |list: &str, word: &str| list.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    let is_short_number = |part: &str| part.len() <= 5 && part.parse::<f32>().is_ok();
    let is_path = value
        .chars()
        .all(|c| c.is_alphanumeric() || "._-/~".contains(c));
    let ending = value.rsplit_once('.').map_or("", |(_, ending)| ending);
    value.split(['x', ',']).all(is_short_number)
        || is_among(SETTINGS, value)
        || (is_path && is_among(ENDINGS, ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(arguments: &str) -> String {
        masked(&shlex::split(arguments).unwrap()).join(" ")
    }

    #[test]
    fn a_line_of_shell_code_does_not_become_the_label() {
        let label = |command: &str| {
            let command = Workload::Command(shlex::split(command).unwrap());
            script_label(command.name(), &workload(&command))
        };
        assert_eq!(label("python3 job/train.py").as_deref(), Some("train.py"));
        assert_eq!(label("sh -c 'run --token hunter2 train.py'"), None);
    }

    #[test]
    fn settings_stay() {
        let arguments = "job/train.py --epochs 1 --lr=0.001 -b 8 --size 1x3x224x224 --half fp16";
        assert_eq!(shown(arguments), arguments);
    }

    #[test]
    fn whatever_could_be_a_secret_is_masked() {
        for (arguments, expected) in [
            ("hunter2 -phunter2 A=hunter2", "*** *** ***"),
            (
                "--token hunter2 --api-key=1234",
                "--token *** --api-key=***",
            ),
            ("--password --hunter2 -p 1234", "--password *** -p ***"),
            (
                "--source=rtsp://a:hunter2@cam/a.mp4 5551234567",
                "--source=*** ***",
            ),
            ("-c 'login hunter2; python3 a.py'", "-c ***"),
        ] {
            assert_eq!(shown(arguments), expected);
        }
    }
}
