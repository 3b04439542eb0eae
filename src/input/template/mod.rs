//! Renders Tera templates and `when` conditions, in which an undefined name is always an error.

mod condition;
mod filters;
pub mod limiter;
mod scan;
mod scope;
mod secrets;
mod unrendered;
mod value;
mod variables;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use condition::BEFORE_CONDITION;
pub use condition::Condition;
use limiter::{RenderError, Rendered};
use scan::{Name, Outline, Usage};
pub use scope::{FACT_NAMES, Scope, check_variable_name};
use scope::{SCOPE_NAMES, TARGET_NAMES};
pub use secrets::SECRETS;
pub use unrendered::expressions_with_variables;

use crate::base::error::{Error, Result};
use crate::input::{Place, Source, suggest};

const DEFINE_IT: &str = "define it under `vars`, or test it first with `is defined`";

#[derive(Debug, Clone)]
pub struct Template(Arc<Checked>);

#[derive(Debug)]
struct Checked {
    source: Arc<Source>,
    outline: Outline,
    origin: Origin,
}

/// The place where a template was written.
#[derive(Debug, Clone)]
enum Origin {
    File,
    /// A `when` condition, with its position and its text.
    Condition(Place, String),
    /// A text of a step, which starts at this position.
    Value(Place),
}

impl Template {
    pub fn read(source: Arc<Source>) -> Result<Self> {
        if let Some(offset) = source.text.find('\u{fffd}').filter(|_| source.damaged) {
            return Err(source
                .place_at_byte(offset)
                .error("this template is not UTF-8")
                .help("save it as UTF-8, or copy it as it is with `source`"));
        }
        Self::check(source, Origin::File)
    }

    fn check(source: Arc<Source>, origin: Origin) -> Result<Self> {
        let mut checked = Checked {
            source,
            outline: Outline::default(),
            origin,
        };
        limiter::check_syntax(&checked.source.text).map_err(|fault| checked.error(fault, None))?;
        checked.outline = scan::outline(&checked.source.text);
        if let Some(offset) = checked.outline.unsupported {
            return Err(checked
                .place(offset)
                .error("a template stands alone: it has no `include`, `extends` or `component`")
                .help("write the text in place"));
        }
        for name in checked.required_names() {
            let (known, field) = match &name.path[..] {
                [root, field, ..] if root == "facts" => (FACT_NAMES, field),
                [root, field, ..] if root == "target" => (TARGET_NAMES, field),
                _ => continue,
            };
            if !known.contains(&field.as_str()) {
                return Err(checked.undefined(name).help(suggest(field, known)));
            }
        }
        Ok(Self(Arc::new(checked)))
    }

    pub fn path(&self) -> Option<&Path> {
        self.0.source.path.as_deref()
    }

    pub fn render(&self, scope: &Scope) -> Result<String> {
        Ok(self.render_in(scope, false)?.text)
    }

    /// Renders the template. If it `watches`, the result has the value of each `{{ }}`.
    fn render_in(&self, scope: &Scope, watches: bool) -> Result<Rendered> {
        match scope.access.as_ref().filter(|_| self.reads(SECRETS)) {
            Some(access) => self.render_secrets(scope, access),
            None => (self.try_render(scope, &scope.context, watches))
                .map_err(|fault| self.0.error(fault, Some(scope))),
        }
    }

    /// Fails if rendering reads a withheld variable, which is an inventory value that jsetup cannot
    /// evaluate. Any other rendering error is ignored, since `scope` may not have the target's
    /// facts yet.
    pub fn check_withheld(&self, scope: &Scope) -> Result<()> {
        let is_variable = |index: usize| self.0.outline.names[index].keys[0] != "facts";
        match self.try_render(scope, &scope.context, false) {
            Err(fault @ RenderError::Withheld(index)) if is_variable(index) => {
                Err(self.0.error(fault, Some(scope)))
            }
            _ => Ok(()),
        }
    }

    fn try_render(
        &self,
        scope: &Scope,
        context: &tera::Context,
        watches: bool,
    ) -> Result<Rendered, RenderError> {
        let Checked {
            source, outline, ..
        } = &*self.0;
        let names = &outline.names;
        let mut withheld = Vec::from_iter(0..names.len());
        withheld.retain(|index| scope.refusal(&names[*index]).is_some());
        // A use that is certain is found even where the facts before it are not known yet.
        let is_certain = |index: &&usize| {
            let name = &names[**index];
            name.keys[0] != "facts" && outline.first_branch.is_none_or(|at| name.span.start < at)
        };
        if let Some(index) = withheld.iter().find(is_certain) {
            return Err(RenderError::Withheld(*index));
        }
        let rendered = limiter::render(&source.text, outline, context, &withheld, watches)?;
        Ok(Rendered {
            text: self.as_typed(rendered.text),
            ..rendered
        })
    }
}

impl Checked {
    /// Returns the names that must be defined: those that the template neither sets itself nor
    /// tests with `is defined` anywhere.
    fn required_names(&self) -> impl Iterator<Item = &Name> {
        let Outline { names, locals, .. } = &self.outline;
        let tested = names
            .iter()
            .filter(|name| name.usage == Usage::MayBeUndefined);
        let excused: BTreeSet<_> = tested
            .flat_map(|name| {
                name.path
                    .iter()
                    .filter(|part| !SCOPE_NAMES.contains(&part.as_str()))
            })
            .chain(locals)
            .collect();
        names.iter().filter(move |name| {
            name.path[0] != "loop" && !name.path.iter().take(2).any(|part| excused.contains(part))
        })
    }

    fn place(&self, offset: usize) -> Place {
        let (place, expression) = match &self.origin {
            Origin::File => return self.source.place_at_byte(offset),
            Origin::Value(start) => return start.in_template(&self.source.text, offset),
            Origin::Condition(place, expression) => (place, expression),
        };
        // Where YAML has folded or unescaped the text, its start is the best that can be shown.
        let line = place.line_text();
        let inside = expression
            .get(..offset.saturating_sub(BEFORE_CONDITION.len()))
            .unwrap_or(expression);
        let column = line
            .rfind(expression)
            .map(|start| line[..start].chars().count() + inside.chars().count() + 1);
        Place {
            column: column.unwrap_or(place.column),
            ..place.clone()
        }
    }

    fn undefined(&self, name: &Name) -> Error {
        self.place(name.span.start).error(format!(
            "`{}` is not defined",
            &self.source.text[name.span.clone()]
        ))
    }

    fn error(&self, fault: RenderError, scope: Option<&Scope>) -> Error {
        let what = if matches!(self.origin, Origin::Condition(..)) {
            "`when`"
        } else {
            "the template"
        };
        match fault {
            RenderError::Undefined(index) => {
                let name = &self.outline.names[index];
                let hint = scope.map(|scope| match scope.suggest(&name.path) {
                    Some(hint) => format!("on {}: {hint}", scope.target),
                    None => format!("for {}, {DEFINE_IT}", scope.target),
                });
                Error { help: hint, ..self.undefined(name) }
            }
            RenderError::Withheld(index) => {
                let name = &self.outline.names[index];
                let error = scope.and_then(|scope| scope.refusal(name));
                let error = error.unwrap_or_else(|| self.undefined(name));
                let (place, help) = (self.place(name.span.start), error.help.clone());
                error.help(format!("it is used at {place}, so {}", help.unwrap_or_default()))
            }
            RenderError::TextComparedWithNumber(index) => {
                let span = self.outline.names[index].span.clone();
                self.place(span.start)
                    .error(format!("`{}` is text, so it never equals a number", &self.source.text[span]))
                    .help("put the number in quotes; for a version, write `is within(range=\"35.1\")`")
            }
            RenderError::Limit(excess) => self.place(0).error(format!("{what} {excess}")).help("look for a runaway loop, or make the file elsewhere and copy it with `source`"),
            RenderError::Tera(message, offset) => self.place(offset).error(format!("error in {what}: {message}")).help(match self.origin {
                Origin::Condition(..) => "`when` is a Tera expression such as `facts.soc == \"t234\" and not facts.container`, without `{{ }}`",
                Origin::Value(_) => "a literal `{{`, as for docker's --format, goes in `{% raw %}{{.Names}}{% endraw %}`",
                Origin::File => "text with a literal `{{`, `{%` or `{#` goes between `{% raw %}` and `{% endraw %}`",
            }),
        }
    }
}
