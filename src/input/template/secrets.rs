//! Renders a template that reads `secrets`.
//!
//! What may be shown of it is rendered with no secret in reach, so no filter can carry one there.

use std::cell::RefCell;
use std::ops::Range;

use serde_json::{Map, Value as Json};

use super::limiter::{RenderError, Rendered};
use super::scan::{Name, Usage};
use super::{Checked, Scope, Template};
use crate::base::error::Result;
use crate::base::secret::{self, MASK, MaskedText};
use crate::input::secrets::Secrets;
use crate::input::{Source, suggest};

/// The name under which the templates of a version 2 step see the secrets.
pub const SECRETS: &str = "secrets";

/// A scope's access to the recipe's secrets.
pub(super) struct SecretAccess {
    pub secrets: Secrets,
    /// Whether templates get the values. Otherwise each secret is rendered as a mask.
    pub reveals: bool,
    /// Every text with a secret that has been rendered in the scope.
    pub rendered: RefCell<Vec<MaskedText>>,
}

impl Template {
    fn secret_names(&self) -> impl Iterator<Item = &Name> {
        let names = self.0.outline.names.iter();
        names.filter(|name| name.path[0] == SECRETS)
    }

    /// Fails if the template reads a secret that the recipe does not declare.
    pub fn check_secret_names(&self, secrets: &Secrets) -> Result<()> {
        let declared = secrets.names();
        let is_unknown = |name: &&Name| match &name.keys[..] {
            [root, key, ..] => root == SECRETS && !declared.contains(&key.as_str()),
            _ => false,
        };
        let Some(name) = self.0.required_names().find(is_unknown) else {
            return Ok(());
        };
        let key = &name.keys[1];
        Err(self.0.undefined(name).help(match declared.is_empty() {
            true => format!("declare it, as in `secrets: {{{key}: {{env: VARIABLE}}}}`"),
            false => suggest(key, &declared),
        }))
    }

    /// Fails if a secret that the template is certain to read has no value.
    pub fn check_secret_values(&self, secrets: &Secrets) -> Result<()> {
        let first_branch = self.0.outline.first_branch;
        let mut certain = self.secret_names().filter(|name| {
            name.usage != Usage::MayBeUndefined
                && first_branch.is_none_or(|at| name.span.start < at)
        });
        certain.try_for_each(|name| {
            let value = name.keys.get(1).and_then(|key| secrets.value(key));
            value.transpose().map(drop)
        })
    }

    pub(super) fn render_secrets(&self, scope: &Scope, access: &SecretAccess) -> Result<Rendered> {
        let shown = self.render_masked(scope)?;
        let shown_text = shown.text.clone();
        let rendered = match access.reveals {
            true => self.reveal(scope, &access.secrets)?,
            false => shown,
        };
        access.rendered.borrow_mut().push(MaskedText {
            text: rendered.text.clone(),
            shown: shown_text,
        });
        Ok(rendered)
    }

    /// Whether the expression at `span` reads a secret by name.
    pub(super) fn holds_secret(&self, span: &Range<usize>) -> bool {
        (self.secret_names()).any(|name| span.contains(&name.span.start))
    }

    /// Renders the template with a mask for each `{{ }}` that reads a secret. If a `{% %}` tag reads
    /// one, any of the output may depend on it, so the template's own text is returned.
    fn render_masked(&self, scope: &Scope) -> Result<Rendered> {
        let Checked {
            source,
            outline,
            origin,
        } = &*self.0;
        let spans = || outline.outputs.iter().map(|output| &output.span);
        let mut text = source.text.clone();
        if !(self.secret_names()).all(|name| spans().any(|it| it.contains(&name.span.start))) {
            let (text, outputs) = (self.as_typed(text), Vec::new());
            return Ok(Rendered { text, outputs });
        }
        for span in spans().filter(|span| self.holds_secret(span)) {
            // The padding keeps the positions that errors report.
            let mask = format!("'{MASK}'{}", " ".repeat(span.len() - MASK.len() - 2));
            text.replace_range(span.clone(), &mask);
        }
        let source = Source::from_text(source.name.clone(), &text);
        Self::check(source, origin.clone())?.render_in(scope, true)
    }

    /// Renders the template with the secrets' values, and remembers each value that it computes from
    /// them, so that a program cannot print that either.
    fn reveal(&self, scope: &Scope, secrets: &Secrets) -> Result<Rendered> {
        let (mut values, mut missing) = (Map::new(), None);
        for key in secrets.names() {
            let is_read = |name: &Name| name.keys.get(1).is_none_or(|it| it == key);
            if !self.secret_names().any(is_read) {
                continue;
            }
            match secrets.value(key) {
                Some(Ok(value)) => drop(values.insert(key.to_owned(), value.into())),
                other => missing = missing.or(other.and_then(Result::err)),
            }
        }
        let reads_all = self.secret_names().any(|it| it.span.len() == SECRETS.len());
        if let Some(error) = missing.clone().filter(|_| reads_all) {
            return Err(error);
        }
        let mut context = scope.context.clone();
        context.insert(SECRETS, &Json::from(values));
        let outline = &self.0.outline;
        let rendered = (self.try_render(scope, &context, true)).map_err(|fault| match fault {
            RenderError::Undefined(index) if outline.names[index].path[0] == SECRETS => {
                missing.unwrap_or_else(|| self.0.undefined(&outline.names[index]))
            }
            // Tera's messages quote the value at fault.
            RenderError::Tera(_, offset) => (self.0.place(offset))
                .error(
                    "this expression fails, and the reason is not shown, as it may hold a secret",
                )
                .help("try it with a variable in place of the secret; a secret is always text"),
            other => self.0.error(other, Some(scope)),
        })?;

        let is_local =
            |name: &&Name| name.path[0] != "loop" && outline.locals.contains(&name.path[0]);
        let is_in_a_tag =
            |name: &Name| !(outline.outputs.iter()).any(|it| it.span.contains(&name.span.start));
        let locals_may_be_secret = self.secret_names().any(is_in_a_tag);
        for (index, value) in &rendered.outputs {
            let span = &outline.outputs[*index].span;
            let mut locals = outline.names.iter().filter(is_local);
            let reads_local = locals.any(|name| span.contains(&name.span.start));
            if self.holds_secret(span) || (locals_may_be_secret && reads_local) {
                secret::remember(&value.to_string());
            }
        }
        if outline.captures {
            secret::remember(&rendered.text);
        }
        Ok(rendered)
    }
}
