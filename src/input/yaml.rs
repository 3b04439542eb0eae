//! Parses YAML into a tree in which every value keeps its source position and its text as typed.
//!
//! A serde reader would do neither: `35.10` would pass through a float, and merging would lose
//! the file that each value came from.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use granit_parser::{Event, Marker, Parser, ScalarStyle, ScanError, StrInput, Tag};

use super::limits::{EXPANDED_BYTES, EXPANDED_VALUES, MIB, NESTING};
use super::yaml_hints;
use super::{Entry, Node, Place, Source, Value};
use crate::base::error::{Error, Result};

pub fn parse(source: &Arc<Source>) -> Result<Node> {
    parse_with_tags(source, &[])
}

/// Parses a YAML file like [`parse`], but also accepts the given `tags`, such as Ansible's
/// `!vault`. A value with such a tag keeps it in its node.
pub fn parse_with_tags(source: &Arc<Source>, tags: &[&str]) -> Result<Node> {
    let not_text = |c: char| c.is_ascii_control() && !matches!(c, '\n' | '\r' | '\t');
    if let Some(offset) = source.text.find(not_text) {
        return Err(source.place_at_byte(offset).error_unquoted("this is not a text file: it has a control character")
            .help("save it as UTF-8 text; inside double quotes, write such a character as an escape like \\e"));
    }
    let mut reader = Reader {
        source,
        tags,
        parser: Parser::new_from_str(&source.text),
        anchors: HashMap::new(),
        size: Size::default(),
        deepest: 0,
    };
    let mut document = Node::new(source.place_at_byte(0), Value::Null);
    loop {
        match reader.next()? {
            (Event::StreamEnd { .. }, _) => return Ok(document),
            (
                Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. },
                _,
            ) => {}
            (event, place) => {
                let node = reader.node(event, place, 0)?;
                if document.is_null() {
                    document = node;
                } else if !node.is_null() {
                    return Err(node.place.error("a second YAML document starts here")
                        .help("remove the `---` above, or put the first in a file that this one `extends`"));
                }
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
}

struct Anchor {
    node: Node,
    size: Size,
    height: usize,
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    tags: &'a [&'a str],
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchor>,
    /// The size of the document so far, with its aliases expanded.
    size: Size,
    /// The greatest depth reached inside the value being read.
    deepest: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Place)> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, self.place(&span.start))),
            Some(Err(error)) => Err(self.syntax_error(&error)),
            None => Err(self
                .source
                .place_at_byte(usize::MAX)
                .error("the file ends too early")),
        }
    }

    fn place(&self, marker: &Marker) -> Place {
        Place {
            source: self.source.clone(),
            line: marker.line(),
            column: marker.col() + 1,
        }
    }

    fn syntax_error(&self, error: &ScanError) -> Error {
        let place = self.place(error.marker());
        if error.info().contains("recursion limit") {
            return too_deep(&place);
        }
        let help = yaml_hints::syntax_help(place.line_text(), &error.info());
        place
            .error(format!("this is not valid YAML: {}", error.info()))
            .help(help)
    }

    fn grow(&mut self, by: Size, depth: usize, place: &Place) -> Result<()> {
        self.size.values += by.values;
        self.size.bytes += by.bytes;
        self.deepest = self.deepest.max(depth);
        if depth > NESTING {
            return Err(too_deep(place));
        }
        if self.size.values > EXPANDED_VALUES || self.size.bytes > EXPANDED_BYTES {
            let limit = format!("{EXPANDED_VALUES} values or {} MiB", EXPANDED_BYTES / MIB);
            return Err(place
                .error(format!(
                    "with its aliases expanded, the file passes the limit of {limit}"
                ))
                .help("look for aliases of values that are themselves full of aliases"));
        }
        Ok(())
    }

    fn node(&mut self, event: Event<'a>, place: Place, depth: usize) -> Result<Node> {
        if let Event::Alias { anchor_id: id, .. } = event {
            let anchor = self
                .anchors
                .get(&id)
                .ok_or_else(|| place.error("an alias cannot be used inside its own anchor"))?;
            let node = anchor.node.clone();
            self.grow(anchor.size, depth + anchor.height, &place)?;
            return Ok(node);
        }
        let (before, deepest_outside) = (self.size, std::mem::take(&mut self.deepest));
        self.grow(
            Size {
                values: 1,
                bytes: 0,
            },
            depth,
            &place,
        )?;
        let (value, anchor, tag) = match event {
            Event::Scalar {
                value: text,
                style,
                anchor_id: anchor,
                tag,
                ..
            } => {
                self.grow(
                    Size {
                        values: 0,
                        bytes: text.len(),
                    },
                    depth,
                    &place,
                )?;
                let plain = matches!(style, ScalarStyle::Plain { .. })
                    && tag.as_ref().is_none_or(|tag| tag.suffix() != "str");
                (scalar(&text, plain, &place)?, anchor, tag)
            }
            Event::SequenceStart { anchor_id, tag, .. } => (self.list(depth)?, anchor_id, tag),
            Event::MappingStart { anchor_id, tag, .. } => (self.map(depth)?, anchor_id, tag),
            _ => return Err(place.error("a value is missing here")),
        };
        let mut node = Node::new(place, value);
        match tag {
            Some(tag) if self.tags.contains(&tag.suffix()) => node.tag = Some(tag.suffix().into()),
            other => check_tag(other.as_deref(), &node.place)?,
        }
        if anchor != 0 {
            let size = Size {
                values: self.size.values - before.values,
                bytes: self.size.bytes - before.bytes,
            };
            self.anchors.insert(
                anchor,
                Anchor {
                    node: node.clone(),
                    size,
                    height: self.deepest - depth,
                },
            );
        }
        self.deepest = self.deepest.max(deepest_outside);
        Ok(node)
    }

    fn list(&mut self, depth: usize) -> Result<Value> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => return Ok(Value::List(items)),
                (event, place) => items.push(self.node(event, place, depth + 1)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Value> {
        let mut entries = Vec::new();
        let mut lines = HashMap::new();
        loop {
            let key = match self.next()? {
                (Event::MappingEnd { .. }, _) => return merge_keys(entries).map(Value::Map),
                (event, place) => self.node(event, place, depth + 1)?,
            };
            let Value::Scalar { text, .. } = &*key.value else {
                return Err(yaml_hints::not_a_key(&key));
            };
            if let Some(first) = lines.insert(text.clone(), key.place.line) {
                return Err(key
                    .place
                    .error(format!(
                        "duplicate key `{text}`: it is given twice, first on line {first}"
                    ))
                    .help(
                        "keep one, or join the two; each item of a list starts with its own `- `",
                    ));
            }
            let (event, place) = self.next()?;
            let mut value = self.node(event, place, depth + 1)?;
            if value.is_null() {
                // An empty value has no position of its own.
                value.place = key.place.clone();
            }
            entries.push(Entry {
                key: text.clone(),
                place: key.place,
                value,
            });
        }
    }
}

/// Expands YAML's merge key `<<` in a map's entries. If a key occurs twice, the map's own value
/// wins, or else that of the first merged map.
fn merge_keys(entries: Vec<Entry>) -> Result<Vec<Entry>> {
    let (merges, mut own): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| entry.key == "<<");
    for merge in merges {
        let mut seen: HashSet<_> = own.iter().map(|entry| entry.key.clone()).collect();
        for map in merge.value.items() {
            own.extend(
                map.entries()?
                    .iter()
                    .filter(|entry| seen.insert(entry.key.clone()))
                    .cloned(),
            );
        }
    }
    Ok(own)
}

fn scalar(text: &str, plain: bool, place: &Place) -> Result<Value> {
    if place.source.damaged && text.contains('\u{fffd}') {
        return Err(place
            .error("this text is not UTF-8")
            .help("save the file as UTF-8"));
    }
    if plain {
        if matches!(text, "" | "~" | "null" | "Null" | "NULL") {
            return Ok(Value::Null);
        }
        yaml_hints::check_unquoted(text, place)?;
    }
    Ok(Value::Scalar {
        text: text.to_owned(),
        plain,
    })
}

/// Rejects any YAML tag but the standard ones, such as `!!str`. YAML reads the `!` in
/// `unless: ! test -e x` as a tag, so ignoring it would invert the test.
fn check_tag(tag: Option<&Tag>, place: &Place) -> Result<()> {
    const HARMLESS: [&str; 7] = ["str", "int", "float", "bool", "null", "seq", "map"];
    match tag {
        Some(tag) if !(tag.is_yaml_core_schema() && HARMLESS.contains(&tag.suffix())) => Err(place
            .error("a leading `!` is a YAML tag, and recipes have none")
            .help("put the whole value in quotes")),
        _ => Ok(()),
    }
}

fn too_deep(place: &Place) -> Error {
    place
        .error(format!(
            "nesting is deeper than the limit of {NESTING} levels"
        ))
        .help("look for brackets that are never closed")
}
