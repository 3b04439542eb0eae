//! Replaces the three Tera filters that multiply the size of their input with versions that have a
//! size limit. Otherwise a short chain of them could fill the memory before any other limit is
//! checked. It also adds Ansible's `b64encode`.

use base64::prelude::{BASE64_STANDARD, Engine};
use tera::{Kwargs, State, Tera, TeraResult, Value};

use crate::input::limits::{MIB, TEMPLATE_OUTPUT_BYTES};

pub fn register(tera: &mut Tera) {
    tera.register_filter(
        "b64encode",
        |text: &str, _: Kwargs, _: &State| -> TeraResult<String> {
            check(text.len(), text.len() / 3, 1)?;
            Ok(BASE64_STANDARD.encode(text))
        },
    );
    tera.register_filter(
        "replace",
        |text: &str, arguments: Kwargs, _: &State| -> TeraResult<String> {
            let (from, to) = (
                arguments.must_get::<&str>("from")?,
                arguments.must_get::<&str>("to")?,
            );
            check(text.len(), text.matches(from).count(), to.len())?;
            Ok(text.replace(from, to))
        },
    );
    tera.register_filter(
        "join",
        |items: &[Value], arguments: Kwargs, _: &State| -> TeraResult<String> {
            let separator = arguments.get::<&str>("sep")?.unwrap_or_default();
            let items: Vec<_> = items.iter().map(Value::to_string).collect();
            check(
                items.iter().map(String::len).sum(),
                items.len(),
                separator.len(),
            )?;
            Ok(items.join(separator))
        },
    );
    tera.register_filter(
        "indent",
        |text: &str, arguments: Kwargs, _: &State| -> TeraResult<String> {
            let (unit, width) = (
                arguments.get::<&str>("indentation")?.unwrap_or(" "),
                arguments.get::<usize>("width")?.unwrap_or(4),
            );
            let (first, blank) = (
                arguments.get("first")?.unwrap_or(false),
                arguments.get("blank")?.unwrap_or(false),
            );
            check(
                text.len(),
                text.lines().count() + 1,
                width.saturating_mul(unit.len()),
            )?;
            let margin = unit.repeat(width);
            let lines = text
                .split_inclusive('\n')
                .enumerate()
                .flat_map(|(index, line)| {
                    let is_indented = if index == 0 {
                        first
                    } else {
                        blank || !line.trim().is_empty()
                    };
                    [if is_indented { margin.as_str() } else { "" }, line]
                });
            Ok(lines.collect())
        },
    );
}

fn check(bytes: usize, insertions: usize, bytes_each: usize) -> TeraResult<()> {
    if bytes.saturating_add(insertions.saturating_mul(bytes_each)) > TEMPLATE_OUTPUT_BYTES {
        return Err(tera::Error::message(format!(
            "this filter makes more than the limit of {} MiB",
            TEMPLATE_OUTPUT_BYTES / MIB
        )));
    }
    Ok(())
}
