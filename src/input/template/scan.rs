//! Finds the names and loops in a template that Tera has already accepted.
//!
//! Tera takes an undefined name in a condition as false, bounds no loop, and keeps its syntax tree
//! private. So the text is scanned here, and `limiter` puts a check around each name and loop.

use std::ops::Range;

#[derive(Debug, Default)]
pub struct Outline {
    pub names: Vec<Name>,
    /// The span of the expression that each loop iterates over.
    pub loops: Vec<Range<usize>>,
    /// The expression of each `{{ }}`.
    pub outputs: Vec<Output>,
    /// Names that the template sets itself.
    pub locals: Vec<String>,
    /// Whether output is captured by `{% filter %}` or `{% set %}…{% endset %}`.
    pub captures: bool,
    /// The offset of the first tag that needs another template, such as `include`.
    pub unsupported: Option<usize>,
    /// The offset of the first tag that branches. Names from there on may never be evaluated.
    pub first_branch: Option<usize>,
}

/// An expression whose value the template prints.
#[derive(Debug)]
pub struct Output {
    pub span: Range<usize>,
    /// Whether the expression is only a text in quotes.
    pub is_literal: bool,
}

/// A name with the fields and subscripts that follow it.
#[derive(Debug)]
pub struct Name {
    pub span: Range<usize>,
    /// The name and its fields, up to the first subscript: `facts.soc` is `["facts", "soc"]`.
    pub path: Vec<String>,
    /// The path with the constant subscripts too: `a["b"][0][c]` is `["a", "b", "0"]`.
    pub keys: Vec<String>,
    pub usage: Usage,
    /// Whether the name is only tested with `is defined` or `is undefined`, which do not read the
    /// value.
    pub is_only_tested: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// The name is used with `is defined`, `default` or `?.`.
    MayBeUndefined,
    /// The name is used as a condition, or is compared with `true` or `false`.
    Truth,
    ComparedWithNumber,
    Value,
}

const KEYWORDS: [&str; 16] = [
    "and", "or", "not", "in", "is", "if", "elif", "else", "for", "true", "True", "false", "False",
    "none", "None", "null",
];

struct Token<'a> {
    text: &'a str,
    start: usize,
}

pub fn outline(text: &str) -> Outline {
    let mut outline = Outline::default();
    let mut in_raw = false;
    let mut at = 0;
    while let Some(found) = text[at..].find('{') {
        let start = at + found;
        let rest = &text[start..];
        at = start + 1;
        if in_raw {
            let tag = rest
                .strip_prefix("{%")
                .map(|tag| tag.trim_start_matches('-').trim_start());
            in_raw = !tag.is_some_and(|tag| tag.starts_with("endraw"));
        } else if rest.starts_with("{#") {
            at = rest.find("#}").map_or(text.len(), |end| start + end + 2);
        } else if rest.starts_with("{{") || rest.starts_with("{%") {
            let tokens;
            (tokens, at) = tokens_of_tag(text, start);
            let branches = |token: &Token| matches!(token.text, "if" | "for" | "and" | "or");
            if tokens.iter().any(branches) {
                outline.first_branch.get_or_insert(start);
            }
            match tokens
                .first()
                .filter(|_| rest.starts_with("{%"))
                .map(|token| token.text)
            {
                None => outline.output(&tokens),
                Some("raw") => in_raw = true,
                Some("if" | "elif" | "for") => outline.expression(&tokens, 0),
                Some("set" | "set_global") => {
                    outline
                        .locals
                        .extend(tokens.get(1).map(|name| name.text.to_owned()));
                    outline.expression(&tokens, 2);
                }
                Some("filter") => outline.expression(&tokens, 2),
                Some("endfilter" | "endset") => outline.captures = true,
                Some("include" | "extends" | "component") => {
                    outline.unsupported = outline.unsupported.or(Some(start))
                }
                Some(_) => {}
            }
        }
    }
    outline
}

/// Returns the tokens of the tag that opens at `start`, and the offset after the tag.
fn tokens_of_tag(text: &str, start: usize) -> (Vec<Token<'_>>, usize) {
    let close = if text[start..].starts_with("{{") {
        "}}"
    } else {
        "%}"
    };
    let mut at = start + 2 + usize::from(text[start + 2..].starts_with('-'));
    let mut tokens = Vec::new();
    let mut open_braces = 0_usize;
    loop {
        let rest = text[at..].trim_start();
        at = text.len() - rest.len();
        let Some(first) = rest.chars().next() else {
            return (tokens, at);
        };
        if let Some(after) = rest
            .strip_prefix('-')
            .unwrap_or(rest)
            .strip_prefix(close)
            .filter(|_| open_braces == 0)
        {
            return (tokens, text.len() - after.len());
        }
        let length = match first {
            '"' | '\'' | '`' => string_length(rest, first),
            c if is_word_char(c) => rest.find(|c| !is_word_char(c)).unwrap_or(rest.len()),
            _ => ["...", "==", "!=", "<=", ">=", "?.", "?["]
                .iter()
                .find(|sign| rest.starts_with(**sign))
                .map_or(first.len_utf8(), |sign| sign.len()),
        };
        match first {
            '{' => open_braces += 1,
            '}' => open_braces = open_braces.saturating_sub(1),
            _ => {}
        }
        tokens.push(Token {
            text: &rest[..length],
            start: at,
        });
        at += length;
    }
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn string_length(text: &str, quote: char) -> usize {
    let mut escaped = false;
    for (index, c) in text.char_indices().skip(1) {
        if c == quote && !escaped {
            return index + 1;
        }
        escaped = c == '\\' && !escaped;
    }
    text.len()
}

/// Returns the token at `index`, or an empty string if the index is out of range.
fn word<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| token.text)
}

/// Returns the index of the first token from `from` on that closes an earlier bracket, or that is
/// `stop` outside any bracket.
fn end_of_group(tokens: &[Token], from: usize, stop: Option<&str>) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(from) {
        match token.text {
            "(" | "[" | "?[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 0 => return index,
            ")" | "]" | "}" => depth -= 1,
            text if depth == 0 && Some(text) == stop => return index,
            _ => {}
        }
    }
    tokens.len()
}

fn span(tokens: &[Token], range: Range<usize>) -> Option<Range<usize>> {
    let tokens = tokens.get(range)?;
    Some(tokens.first()?.start..tokens.last().map(|last| last.start + last.text.len())?)
}

impl Outline {
    fn output(&mut self, tokens: &[Token]) {
        let is_literal = matches!(tokens, [only] if only.text.starts_with(['"', '\'', '`']));
        let span = span(tokens, 0..tokens.len());
        (self.outputs).extend(span.map(|span| Output { span, is_literal }));
        self.expression(tokens, 0);
    }

    fn expression(&mut self, tokens: &[Token], mut index: usize) {
        while index < tokens.len() {
            if tokens[index].text == "for" && word(tokens, index.wrapping_sub(1)) != "." {
                let inside = end_of_group(tokens, index, Some("in"));
                self.locals.extend(
                    tokens[index + 1..inside]
                        .iter()
                        .map(|token| token.text.to_owned()),
                );
                // In a list comprehension, `if` starts the filter.
                let end = end_of_group(tokens, inside + 1, (index > 0).then_some("if"));
                self.loops.extend(span(tokens, inside + 1..end));
                index = inside;
            } else {
                self.names.extend(name_at(tokens, index));
            }
            index += 1;
        }
    }
}

fn name_at(tokens: &[Token], start: usize) -> Option<Name> {
    let before = |count| word(tokens, start.wrapping_sub(count));
    let root = word(tokens, start);
    let is_field_filter_or_test = matches!(
        (before(2), before(1)),
        (_, "." | "?." | "|" | "is") | ("is", "not")
    );
    let is_function_or_argument = matches!(word(tokens, start + 1), "(" | "=");
    if !root.starts_with(|c: char| c.is_alphabetic() || c == '_')
        || KEYWORDS.contains(&root)
        || is_field_filter_or_test
        || is_function_or_argument
    {
        return None;
    }
    let mut path = vec![root.to_owned()];
    let mut end = start + 1;
    while word(tokens, end) == "." {
        path.push(word(tokens, end + 1).to_owned());
        end += 2;
    }
    let mut optional = false;
    loop {
        let sign = word(tokens, end);
        optional |= sign.starts_with('?');
        end = match sign {
            "." | "?." => end + 2,
            "[" | "?[" => end_of_group(tokens, end + 1, None) + 1,
            _ => break,
        };
    }
    let after = |count| word(tokens, end + count);
    let compared_with = match (before(1), after(0)) {
        (_, "==" | "!=") => after(1),
        ("==" | "!=", _) => before(2),
        _ => "",
    };
    let opens_condition = |token| matches!(token, "if" | "elif" | "and" | "or" | "not");
    let in_condition =
        matches!(word(tokens, 0), "if" | "elif") || matches!(before(1), "if" | "not");
    let stands_alone = (opens_condition(before(1)) || before(1) == "(")
        && matches!(after(0), "" | "and" | "or" | "else" | ")" | "]");
    let is_only_tested = matches!(
        (after(0), after(1), after(2)),
        ("is", "defined" | "undefined", _) | ("is", "not", "defined" | "undefined")
    );
    let usage = match (after(0), after(1)) {
        ("|", "default") => Usage::MayBeUndefined,
        _ if optional || is_only_tested => Usage::MayBeUndefined,
        _ if in_condition && stands_alone
            || matches!(compared_with, "true" | "True" | "false" | "False") =>
        {
            Usage::Truth
        }
        _ if compared_with.starts_with(|c: char| c.is_ascii_digit()) => Usage::ComparedWithNumber,
        _ => Usage::Value,
    };
    Some(Name {
        span: span(tokens, start..end)?,
        path,
        keys: constant_keys(tokens, start),
        usage,
        is_only_tested,
    })
}

fn constant_keys(tokens: &[Token], start: usize) -> Vec<String> {
    let (mut keys, mut at) = (vec![word(tokens, start).to_owned()], start + 1);
    loop {
        let key = word(tokens, at + 1);
        let is_constant = key.parse::<usize>().is_ok()
            || key.starts_with(['"', '\'', '`']) && !key.contains('\\');
        at += match (word(tokens, at), word(tokens, at + 2)) {
            ("." | "?.", _) => 2,
            ("[" | "?[", "]") if is_constant => 3,
            _ => return keys,
        };
        keys.push(key.trim_matches(['"', '\'', '`']).to_owned());
    }
}
