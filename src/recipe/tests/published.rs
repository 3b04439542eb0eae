//! The built-in recipes, the schema and the manual agree with the reader.

use super::*;

const MANUAL: &str = include_str!("../../../docs/recipes.md");

fn in_repository(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files that the manual's recipes name.
fn manual_folder() -> Folder {
    Folder::new()
        .with("lab.asc", "")
        .with("lab.pub", KEY)
        .with("lab.sh.tera", "{{ room }}")
}

fn manual_recipes() -> Vec<&'static str> {
    MANUAL
        .split("```yaml\n")
        .skip(1)
        .map(|block| block.split_once("```").unwrap().0)
        .collect()
}

#[test]
fn every_recipe_in_the_folder_is_built_in_and_names_no_machine() {
    let files: Vec<_> = std::fs::read_dir(in_repository("recipes"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    assert_eq!(files.len(), BUILTIN.len());
    for name in files {
        let file = load(Path::new(&name)).unwrap();
        assert!(file.path().is_none() && file.targets().is_empty());
        assert_eq!(file.has_proofs(), name != "dl-designer.yaml");
        assert!(MANUAL.contains(name.to_str().unwrap()));
    }
}

#[test]
fn every_recipe_in_the_manual_loads_and_so_does_its_normal_form() {
    let folder = manual_folder();
    assert!(manual_recipes().len() >= 3);
    for recipe in manual_recipes() {
        let file = folder
            .load(recipe)
            .unwrap_or_else(|error| panic!("{error}"))
            .without_secrets();
        file.check_variables(file.targets()).unwrap();
        on(&file, "t234").unwrap();
        assert_eq!(
            folder
                .load(file.normal_form().to_string())
                .unwrap()
                .normal_form(),
            file.normal_form()
        );
    }
}

/// Whether the schema has every key of the value, at every depth.
fn has_keys(root: &Json, schema: &Json, value: &Json) -> bool {
    if let Some(reference) = schema["$ref"].as_str() {
        return has_keys(root, root.pointer(&reference[1..]).unwrap(), value);
    }
    if let Some(choices) = schema["anyOf"].as_array() {
        return choices.iter().any(|choice| has_keys(root, choice, value));
    }
    match value {
        Json::Array(items) => items
            .iter()
            .all(|item| has_keys(root, &schema["items"], item)),
        Json::Object(map) if schema["properties"].is_object() => map.iter().all(|(key, value)| {
            schema["properties"]
                .get(key)
                .is_some_and(|inner| has_keys(root, inner, value))
        }),
        Json::Object(_) => schema["type"].to_string().contains("object"),
        _ => true,
    }
}

#[test]
fn the_schema_has_every_key() {
    let (schema, folder) = (schema(), manual_folder());
    for recipe in manual_recipes() {
        assert!(
            has_keys(
                &schema,
                &schema,
                &folder.load(recipe).unwrap().normal_form()
            ),
            "{recipe}"
        );
    }
    assert!(!has_keys(
        &schema,
        &schema,
        &json!({"steps": [{"run": {"other": 1}}]})
    ));
}
