//! Tests the error messages for invalid recipes.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::input::limits;

fn refused(recipe: &str) -> String {
    refusal(Folder::new().load(recipe))
}

#[test]
fn an_error_shows_the_line_and_the_nearest_key() {
    let expected = "r.yaml:2:3: unknown key `root_shh`\n 2 |   root_shh: key\n   |   ^\ndid you mean `root_ssh`?";
    assert_says(&refused("access:\n  root_shh: key\n"), &[expected]);
}

#[test]
fn each_mistake_is_named() {
    for (recipe, says) in [
        ("time: sync\ntime: sync", "r.yaml:2:1: duplicate key `time`"),
        ("access: {sshd: {Port: 1, port: 2}}", "given twice"),
        ("access: {root_shh: null}", "`root_ssh`"),
        ("```yaml\ntime: sync\n```", "Markdown fence"),
        ("require:\n  l4t: >=35.1", "goes in quotes"),
        ("Toolchain: auto", "`toolchain`"),
        ("version: 3\nnew_key: 1", "upgrade jsetup"),
        ("require: {soc: nano}", "ambiguous"),
        ("require: {l4t: latest}", "not a version"),
        ("toolchain: [auto, ncu]", "`auto` alone"),
        ("toolchain: [nsy]", "`nsys`"),
        ("access:\n\troot_ssh: key", "no tab"),
        ("access:\n\u{a0}\u{a0}root_ssh: key", "non-breaking"),
        ("steps: [file: {path: /a, content: “hi”}]", "curly quotes"),
        ("time: sync\n\0verify: mnist", "control character"),
        ("time: sync\n---\nverify: mnist", "second YAML document"),
        ("- apt: curl", "found a list"),
        ("vars: &a [*a]", "own anchor"),
        ("vars: {facts: 1}", "cannot be named"),
        ("targets: [a@b, c@b]", "two targets are named `b`"),
        (
            "overrides: [{when: false, power: {mod: max}}]",
            "1:35: unknown key `mod`",
        ),
        ("overrides: [{power: max}]", "`when` is missing"),
        ("pytorch: {wheel: gone.whl}", "cannot read"),
        ("access: {root_keys: gone.pub}", "cannot read"),
        (
            "access: {root_keys: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAA}",
            "not a whole",
        ),
        (
            "access: {root_ssh: key, sshd: {PermitRootLogin: no}}",
            "contradicts",
        ),
        ("access: {sshd: {Match: all}}", "not a setting"),
        ("access: {sshd: {Banner: \"a\\nPort 1\"}}", "one line"),
        ("access: {sshd: {Port 1: 2}}", "not an sshd keyword"),
        ("access: {sshd: {Banner: [a, b]}}", "one value"),
    ] {
        assert_says(&refused(recipe), &["r.yaml:", says]);
    }
    assert_says(
        &refusal(Folder::new().load(b"vars: {a: caf\xe9}")),
        &["not UTF-8"],
    );
}

#[test]
fn each_mistake_in_a_step_is_named() {
    for (step, says) in [
        ("{apt: a, pip: b}", "both `apt` and `pip`"),
        ("{name: a}", "needs one of"),
        ("{apt: a, when: }", "found nothing"),
        ("apt: []", "names nothing"),
        ("apt: [-y]", "not a package"),
        ("apt: [curl-]", "not a package"),
        ("apt: [curl=1-]", "not a package"),
        ("apt: curl git", "not a package"),
        ("pip: [--pre]", "not a pip requirement"),
        ("pip: [a -r b]", "not a pip requirement"),
        ("pip: [numpy>=1,<2]", "in quotes"),
        ("group: {name: a, members: [-r]}", "not a user or group"),
        ("service: {name: --all, running: true}", "not a service"),
        ("service: {name: a}", "needs `enabled` or `running`"),
        ("sysctl: {a/../b: 1}", "not a sysctl key"),
        ("sysctl: {a.b: \"1\\nc.d=2\"}", "one line"),
        ("directory: {path: opt}", "not an absolute path"),
        ("directory: {path: \"/a\\0\"}", "NUL"),
        ("directory: {path: /a, mode: 0888}", "not a file mode"),
        ("file: {path: /a/, content: x}", "names a folder"),
        (
            "file: {path: /a, content: {{ x }}}",
            "only in `template` files",
        ),
        ("file: {path: /a, source: gone}", "cannot read"),
        ("file: {path: /a, template: .}", "not a plain file"),
        ("download: {url: 'ftp://a/b', path: /b}", "not a URL"),
        (
            "download: {url: 'http://a/b', path: /b, sha256: abc}",
            "64 hexadecimal",
        ),
        ("run: {command: a}", "`creates`, `unless`"),
        ("run: {command: a, unless: ! test -e b}", "YAML tag"),
    ] {
        assert_says(&refused(&format!("steps:\n- {step}")), &["r.yaml:2:", says]);
    }
}

#[test]
fn a_secret_is_refused_and_never_repeated() {
    let private =
        "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2\n-----END OPENSSH PRIVATE KEY-----\n";
    let folder = Folder::new().with("id", private);
    for (recipe, says) in [
        (
            "targets: [{ssh: a, password: hunter2}]",
            "holds no password",
        ),
        ("access: {root_password:hunter2}", "holds no password"),
        (
            "targets: [{shh: a, password: hunter2}]",
            "unknown key `shh`",
        ),
        ("targets: ['me:hunter2@a']", "cannot hold a password"),
        (
            "targets: [{ssh: a, password_env: hunter2!}]",
            "not a password",
        ),
        ("access: {root_ssh: hunter2}", "must be"),
        (
            "pytorch: {wheel: 'https://me:hunter2@a/b'}",
            "has a password",
        ),
        ("access: {root_keys: id}", "private key"),
        (
            &format!("access: {{root_keys: {private:?}}}"),
            "private key",
        ),
        (&format!("access:\n  root_keys: {private}"), "r.yaml:"),
    ] {
        let text = refusal(folder.load(recipe));
        assert_says(&text, &[says]);
        assert!(!text.contains("hunter2"), "{text}");
    }
}

#[test]
fn limits_are_named() {
    let doubling = |wrap: fn(String) -> String, count| -> String {
        let levels =
            (0..count).map(|n| format!("  a{}: &a{} {}\n", n + 1, n + 1, wrap(format!("*a{n}"))));
        format!("vars:\n  a0: &a0 x\n{}", levels.collect::<String>())
    };
    for (recipe, says) in [
        ("#".repeat(limits::FILE_BYTES + 1), "larger than the limit"),
        (format!("vars: {}", "[".repeat(5000)), "nesting is deeper"),
        ("- ".repeat(5000), "nesting is deeper"),
        (
            doubling(|alias| format!("[{alias}]"), 100),
            "nesting is deeper",
        ),
        (
            doubling(|alias| format!("[{alias}, {alias}]"), 40),
            "aliases expanded",
        ),
        (
            format!(
                "overrides: [{}]",
                "{when: true},".repeat(limits::OVERRIDES + 1)
            ),
            "more overrides",
        ),
    ] {
        let text = refused(&recipe);
        assert_says(&text, &[says]);
        assert!(text.len() < 600);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 500, ..Config::default() })]

    #[test]
    fn a_damaged_recipe_loads_or_is_refused_with_its_position(at in 0..150_usize, cut in 0..4_usize, noise in "[-\\[\\]{}()\"'&*!|:,.#%?\n\t é]{0,3}") {
        let clean = "vars: &v {a: [1, b]}\nsteps:\n  - apt: [curl]\n    when: a[0] == 1 and [x for x in a if x] | length > 0\noverrides:\n  - {when: facts.soc, vars: {<<: *v}}\n";
        let text = format!("{}{noise}{}", &clean[..at.min(clean.len())], &clean[(at + cut).min(clean.len())..]);
        if let Err(error) = RecipeFile::read(Source::from_text("r".into(), &text)).and_then(|file| on(&file, "t234")) {
            prop_assert!(error.message.starts_with("r:"), "{error}");
        }
    }
}
