//! Evaluates a `when` condition, by rendering it as a template that prints something if it holds.

use std::collections::BTreeSet;
use std::fmt;

use super::{Origin, Scope, Template};
use crate::base::error::Result;
use crate::input::{Node, Source};

pub const BEFORE_CONDITION: &str = "{% if ";

#[derive(Debug, Clone)]
pub struct Condition {
    text: String,
    template: Template,
}

impl Condition {
    pub fn read(node: &Node) -> Result<Self> {
        let text = node
            .truth()
            .map_or(node.word()?.to_owned(), |truth| truth.to_string());
        if text.contains("%}") {
            return Err(node
                .place
                .error("`when` is one expression, without `{% %}`")
                .help("write one such as `facts.soc == \"t234\"`"));
        }
        let source = Source::from_text(
            String::new(),
            &format!("{BEFORE_CONDITION}{text} %}}1{{% endif %}}"),
        );
        let template =
            Template::check(source, Origin::Condition(node.place.clone(), text.clone()))?;
        Ok(Self { text, template })
    }

    pub fn holds(&self, scope: &Scope) -> Result<bool> {
        Ok(!self.template.render(scope)?.is_empty())
    }

    /// Fails if evaluating the condition reads a withheld variable, which is an inventory value
    /// that jsetup cannot evaluate. Any other evaluation error is ignored.
    pub fn check_withheld(&self, scope: &Scope) -> Result<()> {
        self.template.check_withheld(scope)
    }

    /// Returns the [variables](Template::variables) that the condition reads.
    pub fn variables(&self) -> Vec<Vec<String>> {
        self.template.variables()
    }

    pub fn check_variables(&self, defined: &BTreeSet<&str>) -> Result<()> {
        self.template.check_variables(defined)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
