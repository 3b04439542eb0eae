//! Tests the templates in the steps of a version 2 recipe, and files of both versions together.

use super::*;

fn version_2(rest: &str) -> String {
    format!("version: 2\nvars: {{room: a, tools: [curl, less], odd: 'a; b', on: no}}\n{rest}")
}

fn with_step(step: &str) -> String {
    version_2(&format!("steps:\n- {step}"))
}

fn forms(recipe: &Recipe) -> Json {
    recipe.steps.iter().map(|it| it.action.to_json()).collect()
}

/// The error that `validate` gives, before any target is known.
#[track_caller]
fn invalid(recipe: &str) -> String {
    let file = Folder::new().load(recipe);
    refusal(file.and_then(|file| file.check_variables(file.targets())))
}

#[test]
fn a_rendered_step_equals_the_one_that_is_typed_out() {
    for (template, typed) in [
        (
            "directory: {path: '/opt/{{ room }}/{{ facts.soc }}', mode: '0{{ 700 + 50 }}'}",
            "directory: {path: /opt/a/t234, mode: 750}",
        ),
        ("apt: '{{ tools }}'", "apt: [curl, less]"),
        (
            "apt: [git, '{{ tools }}', 'lib{{ room }}']",
            "apt: [git, curl, less, liba]",
        ),
        (
            "sysctl: {'net.{{ room }}.b': '{{ on }}'}",
            "sysctl: {net.a.b: 0}",
        ),
        (
            "service: {name: '{{ target.name }}', running: '{{ on }}'}",
            "service: {name: board, running: false}",
        ),
        (
            "file: {path: /a, content: '{% for t in tools %}{{ t }};{% endfor %}{# x #}'}",
            "file: {path: /a, content: 'curl;less;'}",
        ),
        (
            "run: {command: 'echo ${#1} {{ room }} ${#2}', creates: /a, env: {A: '{{ odd }}'}}",
            "run: {command: 'echo ${#1} a ${#2}', creates: /a, env: {A: 'a; b'}}",
        ),
        (
            "run: {command: 'ps {% raw %}{{.Names}}{% endraw %} {{ \"{{.ID}}\" }}', creates: /a}",
            "run: {command: 'ps {{.Names}} {{.ID}}', creates: /a}",
        ),
    ] {
        let file = loaded(&with_step(template));
        file.check_variables(&[]).unwrap();
        let expected = forms(loaded(&format!("steps:\n- {typed}")).base());
        assert_eq!(forms(&on(&file, "t234").unwrap()), expected);
        let again = loaded(&file.normal_form().to_string());
        assert_eq!(forms(&on(&again, "t234").unwrap()), expected);
        assert_eq!(again.digest_for_lock(), file.digest_for_lock());
    }
}

#[test]
fn mistakes_are_found_before_any_connection() {
    for (step, says) in [
        (
            "directory: {path: '/{{ facts.soc }}', mod: 755}",
            "4:41: unknown key `mod`",
        ),
        (
            "directory: {path: '/{{ facts.soc }}', mode: 999}",
            "not a file mode",
        ),
        (
            "directory: {path: '/{{ facts.soc }}', mode: '{{ room }}'}",
            "4:47: `a` is not a file mode",
        ),
        ("directory: {mode: '{{ facts.soc }}'}", "`path` is missing"),
        ("apt: ['{{ facts.soc }}', -y]", "not a package"),
        (
            "directory: {path: '/{{ rom }}'}",
            "4:26: `rom` is not defined",
        ),
        ("directory: {path: '/{{ facts.sok }}'}", "`soc`"),
        ("directory: {path: '{{ room }}'}", "not an absolute path"),
        (
            "directory: {path: '/{{ inventory_hostname }}'}",
            "`target.name`",
        ),
        (
            "run: {command: 'docker ps --format {{.Names}}', creates: /a}",
            "{% raw %}",
        ),
        ("run: {command: 'a {{ facts.soc }}'}", "needs one of"),
        ("apt: {{ room }}", "put the whole value in quotes"),
        ("apt: {{ room }}-dev", "put the whole value in quotes"),
        (
            "directory: {path: /opt/{{ room }}}",
            "put the whole value in quotes",
        ),
    ] {
        assert_says(&invalid(&with_step(step)), &["r.yaml:4:", says]);
    }
}

#[test]
fn a_variable_never_becomes_shell_code() {
    for code in [
        "{{ odd }}",
        "{{ tools }}",
        "{{ room ~ odd | upper }}",
        "{% set x = odd %}{{ x }}",
        "{% for c in odd | split(pat=\"a\") %}{{ c }}{% endfor %}",
        "{% filter replace(from=\"x\", to=odd) %}x{% endfilter %}",
    ] {
        for keys in [
            "command: 'CODE', unless: b",
            "command: a, unless: 'CODE'",
            "command: a, unless: b, undo: 'CODE'",
        ] {
            let step = format!("run: {{{}}}", keys.replace("CODE", code));
            assert_says(&invalid(&with_step(&step)), &["r.yaml:4:", "`env`"]);
        }
    }
    let whole = "version: 2\nvars: {key: command, all: {command: a, unless: b}}\nsteps:\n- run: ";
    assert_says(
        &invalid(&format!("{whole}'{{{{ all }}}}'")),
        &["needs `command`"],
    );
    assert_says(
        &invalid(&format!("{whole}{{'{{{{ key }}}}': a, unless: b}}")),
        &["unknown key"],
    );

    let file = loaded(&with_step(
        "run: {command: 'echo {{ facts.soc }}', creates: /a}",
    ));
    on(&file, "a_.,:=@%+/-1").unwrap();
    assert_says(&refusal(on(&file, "$(reboot)")), &["4:27:", "`facts.soc`"]);
}

#[test]
fn each_step_keeps_the_version_of_its_file() {
    let old = "vars: {room: a, secrets: {pin: 1}}\nsteps:\n- file: {path: /a, content: '{{ room }}'}\n- file: {path: /b, template: t}";
    let new = "version: 2\nsteps: [file: {path: '/{{ room }}2', template: u}]";
    let folder = Folder::new()
        .with("t", "{{ secrets.pin }}")
        .with("u", "{{ room }}");
    let folder = folder.with("old.yaml", old).with("new.yaml", new);
    for version in [1, 2] {
        let file = folder
            .load(format!("version: {version}\nextends: [old, new]"))
            .unwrap();
        for file in [folder.load(file.normal_form().to_string()).unwrap(), file] {
            file.check_variables(&[]).unwrap();
            let recipe = on(&file, "t234").unwrap();
            let steps = recipe
                .steps
                .iter()
                .map(|it| json!([it.version, it.action.to_json()["content"]]));
            assert_eq!(
                Json::from_iter(steps),
                json!([[1, "{{ room }}"], [1, "1"], [2, "a"]])
            );
        }
    }
    assert_says(&invalid("secrets: {a: {env: A}}"), &["needs `version: 2`"]);
    assert_says(
        &invalid("version: 2\nvars: {secrets: 1}"),
        &["cannot be named"],
    );
}

#[test]
fn a_list_is_extended_in_order_and_a_shared_base_only_once() {
    let folder = Folder::new()
        .with("base.yaml", "vars: {a: base, b: base}\nsteps: [apt: base]")
        .with(
            "one.yaml",
            "extends: base\nvars: {a: one, b: one}\nsteps: [apt: one]",
        )
        .with(
            "two.yaml",
            "extends: base\nvars: {b: two}\nsteps: [apt: two]",
        );
    let file = folder
        .load("extends: [one, two]\nsteps: [apt: own]")
        .unwrap();
    let names = file.base().apt_packages().into_iter().map(|it| it.name);
    assert_eq!(Vec::from_iter(names), ["base", "one", "two", "own"]);
    assert_eq!(file.normal_form()["vars"], json!({"a": "one", "b": "two"}));
    assert_says(
        &refusal(folder.load("extends: [one, r]")),
        &["1:16", "cycle"],
    );
}

#[test]
fn a_skipped_step_needs_none_of_its_variables() {
    let file = loaded(&version_2(
        "steps: [{directory: {path: '/{{ disk }}'}, when: disk is defined}]
overrides: [{when: facts.soc == 't210', vars: {disk: ssd}, steps: [{name: 'on {{ disk }}', apt: a}]}]",
    ));
    file.check_variables(&[]).unwrap();
    assert!(on(&file, "t234").unwrap().steps[0].skipped.is_some());
    let recipe = on(&file, "t210").unwrap();
    assert_eq!(forms(&recipe)[0]["path"], "/ssd");
    assert_eq!(recipe.steps[1].name.as_deref(), Some("on ssd"));
}

#[test]
fn a_lock_covers_the_templates_and_variables_that_decide_what_is_installed() {
    let recipe = "version: 2
vars: {v: 1, dir: a}
targets: [{name: b, vars: {v: 2}}]
steps: [download: {url: 'http://lab/m?v={{ v }}', path: '/{{ dir }}/m'}, directory: {path: '/{{ dir }}'}]";
    let lock = |from: &str, to: &str| {
        let file = loaded(&recipe.replace(from, to));
        (file.digest_for_lock(), file.variables_for_lock())
    };
    let (digest, variables) = lock("", "");
    assert_eq!(Vec::from_iter(variables.keys()), ["v"]);
    assert_eq!(lock("dir: a", "dir: b"), lock("/m'", "/n'"));
    assert_ne!(lock("m?v", "n?v").0, digest);
    assert_ne!(lock("v: 2", "v: 3").1, variables);
    let downloads = loaded(recipe).rendered_downloads().into_iter();
    let urls = Json::from_iter(downloads.map(|it| it.action.to_json()["url"].take()));
    assert_eq!(urls, json!(["http://lab/m?v=2", "http://lab/m?v=1"]));
}

#[test]
fn a_template_outside_the_steps_is_warned_of() {
    let file = loaded("version: 2\nvars: {a: 1, b: '{{ a }}'}\nsteps: [apt: 'x{{ a }}']");
    let warnings = file.unrendered(&[]);
    assert_eq!(warnings.len(), 1);
    assert_says(&warnings[0].summary, &["2:18", "only steps are rendered"]);
}

#[test]
fn ansibles_keys_point_to_ours() {
    for (recipe, says) in [
        ("- hosts: all\n  tasks: []", "playbook"),
        ("tasks: []", "`steps`"),
        ("become: true", "runs as root"),
        ("steps: [copy: {}]", "`file: {"),
        ("steps: [ansible.builtin.lineinfile: {}]", "`line: {"),
        ("steps: [ansible.builtin.apt: {}]", "write `apt` alone"),
        ("steps: [apt_repository: {}]", "`apt_source: {"),
        ("steps: [systemd: {}]", "`service: {"),
        ("steps: [shell: ls]", "`run: {"),
        ("steps: [{apt: a, notify: b}]", "restart_on"),
        ("steps: [{apt: a, with_items: b}]", "take a list"),
        ("steps: [file: {dest: /a}]", "`path`"),
        ("steps: [file: {src: a}]", "`source`"),
        ("steps: [line: {regexp: a}]", "`match`"),
        (
            "steps: [line: {path: /a, text: a, state: latest}]",
            "`present`",
        ),
        ("steps: [pip: {name: a}]", "`packages`"),
        (
            "steps: [service: {name: a, state: started}]",
            "`running: true`",
        ),
    ] {
        assert_says(&invalid(recipe), &["Ansible", says]);
    }
}
