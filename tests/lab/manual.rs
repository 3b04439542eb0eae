//! The manual's recipes and commands. Whatever stands in a fence is checked here or named below.

mod pages;
mod reader;

use pages::{Page, pages};
use reader::Reader;

use crate::support::{Controller, run};

/// Fences that are neither a recipe, an inventory, commands nor output: the page, the language, and why.
const OTHER_FENCES: &[(&str, &str, &str)] = &[
    ("CONTRIBUTING.md", "rust", "a change to the source"),
    ("CONTRIBUTING.md", "yaml", "entries of the catalog"),
    ("docs/json.md", "json", "output, shortened"),
    ("docs/lab.md", "rust", "a piece of a test"),
];

/// How fenced commands start that are not run, and why.
const NOT_RUN: &[(&str, &str)] = &[
    ("INSTA_UPDATE=always cargo test ", "rewrites the snapshots"),
    ("UPDATE_EXPECTED=1 cargo test ", "rewrites the manual"),
    ("benches/run", "a benchmark, which takes a quiet machine"),
    ("cargo install ", "tests/lab/install.rs installs this way"),
    ("cargo run ", "follows a change to the source"),
    ("cargo test --lib", "runs beside this test"),
    ("scripts/test", "runs this test"),
    ("vagrant/demo", "makes a release build"),
    ("vagrant/lab ", "every test's board is driven by it"),
];

/// What a word in capitals stands for, where the parser would refuse the word itself.
const PLACEHOLDERS: &[(&str, &str)] = &[
    ("COMMAND", "apply"),
    ("NAME", "targets"),
    ("VERSION", "35.1"),
];

/// The pages that the quick tier follows. The heavy tier follows all others.
const QUICK: &[&str] = &["README.md", "docs/toolchain.md"];

fn is_excused(command: &str) -> bool {
    NOT_RUN.iter().any(|(start, _)| command.starts_with(start))
}

fn is_other(page: &Page, language: &str) -> bool {
    let mut others = OTHER_FENCES.iter();
    others.any(|other| (other.0, other.1) == (&page.path, language))
}

#[test]
fn every_fence_is_run_or_named_with_a_reason() {
    let pages = pages();
    for page in &pages {
        for fence in &page.fences {
            let language = fence.language.as_str();
            assert!(
                ["sh", "yaml", "ini", "text"].contains(&language) || is_other(page, language),
                "{}: name the {language:?} fence in OTHER_FENCES",
                page.path
            );
        }
        for command in page.commands() {
            assert!(
                reader::can_run(&command) || is_excused(&command),
                "{}: name `{command}` in NOT_RUN",
                page.path
            );
        }
    }
    let commands: Vec<_> = pages.iter().flat_map(Page::commands).collect();
    for (start, _) in NOT_RUN {
        let is_used = commands.iter().any(|command| command.starts_with(start));
        assert!(is_used, "no command starts with `{start}`");
    }
    for (path, language, _) in OTHER_FENCES {
        let has_it = |page: &Page| page.path == *path && page.fenced(language).next().is_some();
        assert!(pages.iter().any(has_it), "{path} has no {language} fence");
    }
}

#[test]
fn every_recipe_and_inventory_is_valid() {
    let controller = Controller::new();
    // The files that the recipes name.
    controller.write("job/run", "");
    controller.write("lab.asc", include_str!("../fixtures/apt-source/key.asc"));
    controller.write("lab.sh.tera", "{{ room }}");
    let keygen = ["-q", "-t", "ed25519", "-N", "", "-f", "lab"];
    run(controller.program("ssh-keygen").args(keygen)).success();
    let public_key = std::fs::read(controller.dir().join("lab.pub")).unwrap();
    controller.write("home/.ssh/id_ed25519.pub", public_key);
    controller.write("home/.ssh/id_ed25519", "");
    for (language, file, arguments) in [
        ("yaml", "lab.yaml", &["lab.yaml"][..]),
        ("ini", "hosts.ini", &["orin-dev", "--inventory=hosts.ini"]),
    ] {
        let mut checked = 0;
        for page in pages().iter().filter(|page| !is_other(page, language)) {
            for text in page.fenced(language) {
                controller.write(file, text);
                let validated = run(controller.jsetup().arg("validate").args(arguments));
                assert_eq!(validated.status, 0, "{}:\n{text}{validated}", page.path);
                checked += 1;
            }
        }
        assert!(checked > 0, "no {language} fence was found");
    }
}

/// The parser's complaint, if it has one. The command goes on to fail harmlessly: there is no ssh
/// to start, this machine is never the target, no path leaves the folder, and nothing is confirmed.
fn refusal(arguments: &[String]) -> Option<String> {
    let mut words: Vec<_> = arguments
        .iter()
        .map(|word| {
            let placeholder = PLACEHOLDERS.iter().find(|(name, _)| name == word);
            placeholder.map_or(&**word, |(_, value)| value)
        })
        .filter(|word| !["--yes", "-y"].contains(word))
        .map(|word| word.replace("local", "board").replace('/', "_"))
        .collect();
    // Prose names a command without its arguments.
    if words.len() < 2 {
        words.push("--help".into());
    }
    let controller = Controller::new();
    let ended = run(controller.jsetup().env("PATH", "").args(words));
    let is_refused = ended.stderr.contains("try '--help'");
    is_refused.then_some(ended.stderr)
}

#[test]
fn the_parser_accepts_every_command_in_a_fence_or_in_the_text() {
    for wrong in [
        "aply",
        "apply --yes --json",
        "plan lab.yaml --chek",
        "revert --all --run 1",
    ] {
        assert!(refusal(&shlex::split(wrong).unwrap()).is_some(), "{wrong}");
    }
    let mut checked = std::collections::HashSet::new();
    for page in pages() {
        for arguments in page.jsetup_arguments() {
            if checked.insert(arguments.clone()) {
                assert_eq!(refusal(&arguments), None, "{}: {arguments:?}", page.path);
            }
        }
    }
    assert!(checked.len() > 50);
}

/// Runs each page's commands in order, on boards of its own.
fn follow(is_wanted: impl Fn(&str) -> bool) {
    let mut followed = 0;
    for page in pages().iter().filter(|page| is_wanted(&page.path)) {
        let mut commands = page.commands();
        commands.retain(|command| !is_excused(command));
        if commands.is_empty() {
            continue;
        }
        let reader = Reader::of(&page.path, &commands.join("\n"));
        for command in &commands {
            reader.types(command);
        }
        followed += 1;
    }
    assert!(followed >= QUICK.len());
}

#[test]
fn the_commands_of_the_first_pages_run_as_written() {
    follow(|path| QUICK.contains(&path));
}

#[test]
#[ignore = "heavy tier"]
fn the_commands_of_all_other_pages_run_as_written() {
    follow(|path| !QUICK.contains(&path));
}
