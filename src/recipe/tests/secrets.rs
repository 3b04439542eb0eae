//! Tests where a secret may be used, how it is read, and that no error shows it.

use super::*;

const SECRET: &str = "hunter2 of old";

fn with_step(step: &str) -> String {
    format!(
        "version: 2\nvars: {{which: a}}\nsecrets: {{a: {{file: a}}, gone: {{env: JSETUP_NEVER_SET}}}}\nsteps:\n- {step}"
    )
}

/// Returns the text of a step that holds a secret, and the form in which it is shown.
fn texts(folder: &Folder, content: &str) -> Result<[String; 2]> {
    let file = folder.load(with_step(&format!(
        "file: {{path: /a, content: '{content}'}}"
    )))?;
    file.check_variables(&[Target::parse("board")?])?;
    let Some(SecretStep::Revealed { texts, .. }) = on(&file, "t234")?.steps.remove(0).secret else {
        panic!("{content} holds no secret");
    };
    Ok([texts[0].text.clone(), texts[0].shown.clone()])
}

#[test]
fn what_is_computed_from_a_secret_is_masked_too() {
    let folder = Folder::new().with("a", SECRET);
    for (content, text, shown) in [
        (
            "{{ which }}={{ secrets.a }} ${#x}",
            "a=hunter2 of old ${#x}",
            "a=*** ${#x}",
        ),
        ("{{ secrets.a | reverse | upper }}", "DLO FO 2RETNUH", "***"),
        (
            "{{ secrets[which] | b64encode }}.",
            "aHVudGVyMiBvZiBvbGQ=.",
            "***.",
        ),
        ("{{ secrets.gone | default(value=1) }}", "1", "***"),
        (
            "{% set s = secrets.a %}{{ s | title }}",
            "Hunter2 Of Old",
            "{% set s = secrets.a %}{{ s | title }}",
        ),
    ] {
        assert_eq!(texts(&folder, content).unwrap(), [text, shown]);
    }
    assert_eq!(crate::base::secret::masked("got DLO FO 2RETNUH"), "got ***");
}

#[test]
fn a_secret_file_reads_alike_however_it_is_saved() {
    let utf16 = Vec::from_iter(
        "\u{feff}pä ss\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    let read = |saved: &[u8]| texts(&Folder::new().with("a", saved), "{{ secrets.a }}");
    for saved in [
        "pä ss".as_bytes(),
        "pä ss \n  \n".as_bytes(),
        "\u{feff}pä ss\r\n\r\n".as_bytes(),
        &utf16[..],
    ] {
        assert_eq!(read(saved).unwrap()[0], "pä ss");
    }
    assert_eq!(read(b"key\r\nend\r\n").unwrap()[0], "key\nend\n");
    assert_says(&refusal(read(b"\n")), &["`a` is missing", "empty"]);
    assert_says(&refusal(read(b"p\xe4 ss")), &["not UTF-8"]);
}

#[test]
fn each_mistake_is_named_without_the_secret() {
    let folder = Folder::new().with("a", SECRET);
    let steps = [
        (
            "file: {path: '/{{ secrets.a }}', content: x}",
            "cannot be used here",
        ),
        ("{name: '{{ secrets.a }}', apt: a}", "cannot be used here"),
        ("apt: '{{ secrets.a }}'", "`run.env`"),
        (
            "run: {command: a, creates: /a, undo: '{{ secrets.a }}'}",
            "cannot be used here",
        ),
        (
            "run: {command: a, creates: /a, env: {'{{ secrets.a }}': b}}",
            "cannot be used here",
        ),
        ("run: {command: 'a {{ secrets.a }}', creates: /a}", "`env`"),
        ("{apt: a, when: secrets.a}", "no `when`"),
        (
            "{file: {path: /a, content: '{{ secrets.gon }}'}, when: false}",
            "`gone`",
        ),
        (
            "file: {path: /a, content: '{{ secrets.a | reverse | int }}'}",
            "not shown",
        ),
        (
            "file: {path: /a, content: '{{ secrets.gone }}'}",
            "JSETUP_NEVER_SET is not set",
        ),
        (
            "file: {path: /a, content: '{{ facts.soc }}{{ secrets.gone }}'}",
            "is not set",
        ),
    ];
    let declared = [
        "hunter2",
        "{a: hunter2}",
        "{a: {value: hunter2}}",
        "{a: {env: hunter2!}}",
    ];
    let declared = declared.map(|it| (format!("version: 2\nsecrets: {it}"), "{env: VARIABLE}"));
    for (recipe, says) in steps
        .map(|(step, says)| (with_step(step), says))
        .into_iter()
        .chain(declared)
    {
        let targets = [Target::parse("board").unwrap()];
        let error = refusal(
            folder
                .load(recipe)
                .and_then(|it| it.check_variables(&targets)),
        );
        assert_says(&error, &["r.yaml:", says]);
        assert!(
            !error.contains("hunter2") && !error.contains("2retnuh"),
            "{error}"
        );
    }
}

#[test]
fn only_a_step_that_is_planned_needs_its_secret() {
    let step = "file: {path: /a, content: '{{ secrets.gone }}'}";
    let targets = [Target::parse("board").unwrap()];
    let skipped = loaded(&with_step(&format!("{{{step}, when: which == 'b'}}")));
    for file in [skipped, loaded(&with_step(step)).without_secrets()] {
        file.check_variables(&targets).unwrap();
        on(&file, "t234").unwrap();
        assert_eq!(
            file.normal_form()["secrets"]["gone"],
            json!({"env": "JSETUP_NEVER_SET"})
        );
    }
}
