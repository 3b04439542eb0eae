//! JSON Schema for the shapes that [`Node`](super::Node) reads.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Value as Json, json};

/// Returns the derived schema of `T`, for the values that [`from_node`](super::from_node) reads.
pub fn derived<T: JsonSchema>() -> Json {
    let settings = SchemaSettings::draft07().with(|it| it.inline_subschemas = true);
    let mut schema = settings.into_generator().subschema_for::<T>();
    RecursiveTransform(add_struct_rules).transform(&mut schema);
    schema.to_value()
}

/// Makes a struct's schema agree with the deserializer: unknown keys are forbidden, and optional
/// keys may be null.
fn add_struct_rules(schema: &mut Schema) {
    let Some(properties) = schema.get("properties").cloned() else {
        return;
    };
    let required = schema.get("required").and_then(Json::as_array);
    let required = Vec::from_iter(required.into_iter().flatten().filter_map(Json::as_str));
    let mut rules = map(&required, properties);
    for key in ["properties", "additionalProperties"] {
        schema.insert(key.to_owned(), rules[key].take());
    }
}

/// Returns the schema of a map that allows only the keys in `properties`. A key that is not
/// `required` may also be null, which counts as leaving it out.
pub fn map(required: &[&str], mut properties: Json) -> Json {
    for (key, value) in properties.as_object_mut().into_iter().flatten() {
        if !required.contains(&key.as_str()) {
            *value = or_null(value.take());
        }
    }
    json!({"type": "object", "additionalProperties": false, "required": required, "properties": properties})
}

fn allows_null(schema: &Json) -> bool {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    schema["type"] == "null"
        || list("type").any(|name| name == "null")
        || list("enum").any(Json::is_null)
        || list("anyOf").any(allows_null)
}

pub fn or_null(mut schema: Json) -> Json {
    if allows_null(&schema) {
        return schema;
    }
    // Null must be among the values too, so another type would not be enough.
    if schema.get("enum").is_some() {
        return any([schema, json!({"type": "null"})]);
    }
    if let Some(choices) = schema.get_mut("anyOf").and_then(Json::as_array_mut) {
        choices.push(json!({"type": "null"}));
        return schema;
    }
    match schema.get_mut("type") {
        Some(Json::Array(types)) => types.push(json!("null")),
        Some(one) => *one = json!([one, "null"]),
        None => return any([schema, json!({"type": "null"})]),
    }
    schema
}

/// Returns `schema` changed so that it takes a text with `{{ }}` in place of any value.
pub fn or_template(mut schema: Json) -> Json {
    allow_templates_inside(&mut schema);
    match takes_any_text(&schema) {
        true => schema,
        false => {
            let description = schema
                .as_object_mut()
                .and_then(|it| it.shift_remove("description"));
            let mut either = any([schema, json!({"type": "string", "pattern": "\\{[{%]"})]);
            if let Some(description) = description {
                either["description"] = description;
            }
            either
        }
    }
}

fn allow_templates_inside(schema: &mut Json) {
    for (key, inner) in schema.as_object_mut().into_iter().flatten() {
        match (key.as_str(), inner) {
            ("anyOf", Json::Array(choices)) => choices.iter_mut().for_each(allow_templates_inside),
            ("properties", Json::Object(keys)) => {
                (keys.values_mut()).for_each(|it| *it = or_template(it.take()))
            }
            ("items" | "additionalProperties", inner) if inner.is_object() => {
                *inner = or_template(inner.take())
            }
            _ => {}
        }
    }
}

fn takes_any_text(schema: &Json) -> bool {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    let is_text = schema["type"] == "string" || list("type").any(|name| name == "string");
    let is_limited = ["pattern", "enum", "const", "oneOf"]
        .iter()
        .any(|key| schema.get(*key).is_some());
    (is_text && !is_limited) || list("anyOf").any(takes_any_text)
}

pub fn exactly_one(mut map: Json, keys: &[&str]) -> Json {
    map["oneOf"] = keys.iter().map(|key| json!({"required": [key]})).collect();
    map
}

pub fn any(choices: [Json; 2]) -> Json {
    json!({"anyOf": choices})
}

pub fn one_or_list(item: Json) -> Json {
    any([json!({"type": "array", "items": item}), item])
}

pub fn text() -> Json {
    json!({"type": "string"})
}

pub fn scalar() -> Json {
    json!({"type": ["string", "number", "boolean"]})
}

pub fn flag() -> Json {
    json!({"enum": [true, false, "yes", "no", "on", "off"]})
}

pub fn path() -> Json {
    json!({"type": "string", "pattern": "^/"})
}

pub fn sha256() -> Json {
    json!({"type": "string", "pattern": "^[0-9a-fA-F]{64}$"})
}
