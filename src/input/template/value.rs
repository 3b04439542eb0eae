//! Renders one text of a version 2 step, such as a path or a command.

use serde_json::Value as Json;

use super::{Origin, SECRETS, Scope, Template};
use crate::base::error::Result;
use crate::input::{Place, Source};

/// The signs that a rendered value may have in shell code, besides letters and digits.
const SHELL_SIGNS: &str = "_.,:=@%+/-";

/// The shell's `${#name}` would open a Tera comment, so Tera gets a stand-in of the same length.
const SHELL_LENGTH: [&str; 2] = ["${#", "${\0"];

impl Template {
    /// Reads the text of a YAML value as a template. Returns `None` if it has nothing to render.
    pub fn of_value(text: &str, place: &Place) -> Result<Option<Self>> {
        let text = text.replace(SHELL_LENGTH[0], SHELL_LENGTH[1]);
        let has_comment = (text.split_once("{#")).is_some_and(|(_, rest)| rest.contains("#}"));
        if !text.contains("{{") && !text.contains("{%") && !has_comment {
            return Ok(None);
        }
        let source = Source::from_text(String::new(), &text);
        Self::check(source, Origin::Value(place.clone())).map(Some)
    }

    /// Gives a text that comes from this template its `${#` back.
    pub(super) fn as_typed(&self, text: String) -> String {
        match self.0.origin {
            Origin::Value(_) => text.replace(SHELL_LENGTH[1], SHELL_LENGTH[0]),
            Origin::File | Origin::Condition(..) => text,
        }
    }

    /// Renders a value. The result is text, unless the template is a single `{{ }}` whose value is
    /// a list, a map or `none`.
    pub fn render_value(&self, scope: &Scope) -> Result<Json> {
        let rendered = self.render_in(scope, true)?;
        if let [(_, value)] = &rendered.outputs[..]
            && (value.as_array().is_some() || value.as_map().is_some() || value.is_none())
            && value.to_string() == rendered.text
            && !self.reads(SECRETS)
            && let Ok(data) = serde_json::to_value(value)
        {
            return Ok(data);
        }
        Ok(rendered.text.into())
    }

    /// Fails if the template could put a variable into shell code other than through `{{ }}`.
    pub fn check_as_shell_code(&self) -> Result<()> {
        if self.0.outline.captures {
            let message = "a command cannot have a `{% filter %}` or `{% endset %}` block";
            let error = self.0.place(0).error(message);
            return Err(error.help("move that text to `env`, and write \"$NAME\" in the command"));
        }
        Ok(())
    }

    /// Renders shell code. It fails if a rendered value has a character that the shell could read
    /// as code. Text in quotes, as in `{{ '{{' }}`, is the author's own and may hold anything.
    pub fn render_shell_code(&self, scope: &Scope) -> Result<String> {
        let rendered = self.render_in(scope, true)?;
        let masks_secrets = scope.access.as_ref().is_some_and(|it| !it.reveals);
        let is_plain = |c: char| c.is_alphanumeric() || SHELL_SIGNS.contains(c);
        for (index, value) in &rendered.outputs {
            let output = &self.0.outline.outputs[*index];
            let is_mask = masks_secrets && self.holds_secret(&output.span);
            if output.is_literal
                || is_mask
                || value.is_none()
                || value.to_string().chars().all(is_plain)
            {
                continue;
            }
            // The value is not shown, as it may be a secret or an inventory's password.
            let typed = &self.0.source.text[output.span.clone()];
            let message = format!(
                "on {}, the value of `{typed}` could become shell code: in a command, a value may \
                 hold only letters, digits and `{SHELL_SIGNS}`",
                scope.target
            );
            return Err(self.0.place(output.span.start).error(message).help(format!(
                "pass it in `env`, as in `env: {{VALUE: \"{{{{ {typed} }}}}\"}}`, and write \"$VALUE\" in the command"
            )));
        }
        Ok(rendered.text)
    }
}
