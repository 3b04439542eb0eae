//! Renders a template with run-time checks, which reject undefined names and limit its loops,
//! memory and output.

use std::io;
use std::sync::{Arc, Mutex};

use tera::{Context, Kwargs, State, Tera, TeraResult, Value};

use super::scan::{Outline, Usage};
use crate::base::version::VersionRange;
use crate::input::limits::{
    MIB, NESTING, TEMPLATE_LOOP_TURNS, TEMPLATE_OUTPUT_BYTES, TEMPLATE_WORK_BYTES,
};
use crate::input::truth_of;

const NAME: &str = "template";

#[derive(Debug, Clone)]
pub enum RenderError {
    /// A name is undefined. This and the next two variants hold an index into the outline's names.
    Undefined(usize),
    TextComparedWithNumber(usize),
    Withheld(usize),
    Limit(String),
    /// Tera failed with this message, at this byte offset into the template if it gave one.
    Tera(String, usize),
}

/// The result of a template.
pub struct Rendered {
    pub text: String,
    /// Each value that a `{{ }}` gave, with the index of that expression in the outline's outputs.
    pub outputs: Vec<(usize, Value)>,
}

fn new_tera() -> Tera {
    let mut tera = Tera::new();
    tera.autoescape_on(Vec::<&str>::new());
    super::filters::register(&mut tera);
    tera.register_test(
        "within",
        |version: Value, arguments: Kwargs, _: &State| -> TeraResult<bool> {
            let range: VersionRange = arguments
                .must_get::<&str>("range")?
                .parse()
                .map_err(tera::Error::message)?;
            if version.is_none() {
                return Ok(false);
            }
            Ok(range.contains(&version.to_string().parse().map_err(tera::Error::message)?))
        },
    );
    tera
}

pub fn check_syntax(text: &str) -> Result<(), RenderError> {
    new_tera()
        .add_raw_template(NAME, text)
        .map_err(|error| fault(&error, text))
}

fn fault(error: &tera::Error, text: &str) -> RenderError {
    if let tera::ErrorKind::SyntaxError(report) | tera::ErrorKind::RenderingError(report) =
        error.kind()
    {
        return RenderError::Tera(report.message().to_owned(), report.span().range.start);
    }
    // An unknown filter, test or function comes as a finished report.
    let report = error.to_string();
    let message = report
        .lines()
        .next()
        .unwrap_or_default()
        .trim_start_matches("error: ");
    let offset = || {
        let position = report
            .split_once(&format!("--> {NAME}:"))?
            .1
            .lines()
            .next()?;
        let (line, column) = position.split_once(':')?;
        let lines_before = text
            .split_inclusive('\n')
            .take(line.parse::<usize>().ok()?.checked_sub(1)?);
        let start: usize = lines_before.map(str::len).sum();
        Some(
            start
                + text[start..]
                    .char_indices()
                    .nth(column.parse::<usize>().ok()?.checked_sub(1)?)?
                    .0,
        )
    };
    RenderError::Tera(message.to_owned(), offset().unwrap_or(0))
}

/// Renders a template, and fails if it reads an undefined name or exceeds a limit on loops or size.
/// `withheld` holds the indexes in `outline.names` of the names that it must not read either. The
/// values of its expressions are kept only if it `watches` them.
pub fn render(
    text: &str,
    outline: &Outline,
    context: &Context,
    withheld: &[usize],
    watches: bool,
) -> Result<Rendered, RenderError> {
    let insertions = insertions(outline, withheld, watches);
    let (mut checked, mut copied) = (String::new(), 0);
    for (offset, insertion) in &insertions {
        checked.extend([&text[copied..*offset], insertion]);
        copied = *offset;
    }
    checked += &text[copied..];

    let meter = Arc::new(Mutex::new(Meter {
        usages: outline.names.iter().map(|name| name.usage).collect(),
        withheld: withheld.to_vec(),
        bytes_a_turn: if outline.captures { text.len() } else { 0 },
        ..Meter::default()
    }));
    let mut tera = new_tera();
    let shared = meter.clone();
    tera.register_filter(
        "jsetup_guard",
        move |value: Value, arguments: Kwargs, _: &State| -> TeraResult<Value> {
            let mut meter = shared.lock().map_err(tera::Error::message)?;
            if let Some(index) = arguments.get::<usize>("output")? {
                meter.outputs.push((index, value.clone()));
                return Ok(value);
            }
            let outcome = match arguments.get::<usize>("name")? {
                Some(index) => meter.name(index, value),
                None => meter.loop_over(value),
            };
            outcome.map_err(|fault| {
                meter.fault = Some(fault);
                tera::Error::message("stopped")
            })
        },
    );
    let mut output = Bounded(Vec::new());
    let Err(error) = tera
        .add_raw_template(NAME, &checked)
        .and_then(|()| tera.render_to(NAME, context, &mut output))
    else {
        let outputs = meter.lock().map(|mut it| std::mem::take(&mut it.outputs));
        return Ok(Rendered {
            text: String::from_utf8_lossy(&output.0).into_owned(),
            outputs: outputs.map_err(|error| RenderError::Tera(error.to_string(), 0))?,
        });
    };
    if matches!(error.kind(), tera::ErrorKind::Io(_)) {
        return Err(RenderError::Limit(format!(
            "writes more than the limit of {} MiB",
            TEMPLATE_OUTPUT_BYTES / MIB
        )));
    }
    let ours = meter.lock().ok().and_then(|mut meter| meter.fault.take());
    Err(match ours.unwrap_or_else(|| fault(&error, &checked)) {
        RenderError::Tera(message, offset) => {
            RenderError::Tera(message, offset_before(&insertions, offset))
        }
        other => other,
    })
}

/// Returns the text to insert into a template, sorted by offset, so that its names and loops pass
/// through the `jsetup_guard` filter. Where several share an offset, an output's brackets enclose
/// a loop's, and those a name's.
fn insertions(outline: &Outline, withheld: &[usize], watches: bool) -> Vec<(usize, String)> {
    let outputs = || {
        outline
            .outputs
            .iter()
            .filter(|_| watches)
            .map(|it| &it.span)
    };
    let opened = outputs().chain(&outline.loops);
    let mut insertions = Vec::from_iter(opened.map(|span| (span.start, "((".to_owned())));
    for (index, name) in outline.names.iter().enumerate() {
        if withheld.contains(&index) {
            // The check comes first, so that no `default` or subscript can get past it.
            let check = format!(" ((0 | jsetup_guard(name={index})) or ");
            insertions.extend([(name.span.start, check), (name.span.end, ")".to_owned())]);
        } else if name.usage != Usage::MayBeUndefined {
            insertions.push((name.span.start, " (".to_owned()));
            insertions.push((name.span.end, format!(" | jsetup_guard(name={index}))")));
        }
    }
    insertions.extend(
        outline
            .loops
            .iter()
            .map(|span| (span.end, ") | jsetup_guard)".to_owned())),
    );
    for (index, span) in outputs().enumerate() {
        insertions.push((span.end, format!(") | jsetup_guard(output={index}))")));
    }
    insertions.sort_by_key(|(offset, _)| *offset);
    insertions
}

/// Maps an offset in the text with inserted checks back to the user's own text.
fn offset_before(insertions: &[(usize, String)], mut offset: usize) -> usize {
    for (at, insertion) in insertions {
        if offset > *at {
            offset = offset.saturating_sub(insertion.len()).max(*at);
        }
    }
    offset
}

#[derive(Default)]
struct Meter {
    usages: Vec<Usage>,
    withheld: Vec<usize>,
    outputs: Vec<(usize, Value)>,
    /// The bytes that each loop iteration is charged for. It is zero unless the template captures
    /// output, as with `{% filter %}`, which the limit on output does not count.
    bytes_a_turn: usize,
    turns: usize,
    bytes: usize,
    fault: Option<RenderError>,
}

impl Meter {
    fn name(&mut self, index: usize, value: Value) -> Result<Value, RenderError> {
        if self.withheld.contains(&index) {
            return Err(RenderError::Withheld(index));
        }
        if value.is_undefined() {
            return Err(RenderError::Undefined(index));
        }
        self.weigh(&value, 0)?;
        match (self.usages.get(index), value.as_str()) {
            (Some(Usage::Truth), Some(word)) => Ok(truth_of(word).map_or(value, Value::from)),
            (Some(Usage::ComparedWithNumber), Some(_)) => {
                Err(RenderError::TextComparedWithNumber(index))
            }
            _ => Ok(value),
        }
    }

    fn loop_over(&mut self, value: Value) -> Result<Value, RenderError> {
        let turns = value.len().unwrap_or(0);
        self.turns += turns;
        if self.turns > TEMPLATE_LOOP_TURNS {
            return Err(RenderError::Limit(format!(
                "loops more than the limit of {TEMPLATE_LOOP_TURNS} times"
            )));
        }
        self.spend(turns.saturating_mul(self.bytes_a_turn))
            .map(|()| value)
    }

    fn weigh(&mut self, value: &Value, depth: usize) -> Result<(), RenderError> {
        if depth > 2 * NESTING {
            return Err(RenderError::Limit(format!(
                "nests values deeper than the limit of {} levels",
                2 * NESTING
            )));
        }
        self.spend(size_of::<Value>() + value.as_str().map_or(0, str::len))?;
        let items = value.as_array().into_iter().flatten();
        let fields = value.as_map().into_iter().flat_map(|map| map.values());
        items
            .chain(fields)
            .try_for_each(|inner| self.weigh(inner, depth + 1))
    }

    fn spend(&mut self, bytes: usize) -> Result<(), RenderError> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > TEMPLATE_WORK_BYTES {
            return Err(RenderError::Limit(format!(
                "handles more than the limit of {} MiB of values",
                TEMPLATE_WORK_BYTES / MIB
            )));
        }
        Ok(())
    }
}

struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > TEMPLATE_OUTPUT_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
