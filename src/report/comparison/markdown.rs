//! Renders a comparison as Markdown, for a CI job's summary or a comment on a merge request.

use super::{cells, explanation, headline};
use crate::analysis::compare::{Comparison, Moved, Side};
use crate::base::text::one_line;
use crate::report::names::shortened;

const ROWS: usize = 10;
const NAME_WIDTH: usize = 80;

pub fn render([before, after]: [&Side; 2], comparison: &Comparison) -> String {
    let mut parts = vec![
        format!("### {}", headline(comparison)),
        format!("- BEFORE: {}", code(&before.name))
            + &format!("\n- AFTER: {}", code(&after.name))
            + &format!("\n- Result: {}", text(&explanation(comparison))),
    ];
    for finding in &comparison.findings {
        // A fix is jsetup's own text, which marks its commands as code.
        let fix = finding.fix.to_string().replace('\n', ". ");
        parts.push(format!("**{}.** Fix: {fix}.", text(&finding.summary)));
    }
    let differences = comparison.differences.iter();
    let rows = differences.map(|it| vec![text(&it.title()), cell(&it.before), cell(&it.after)]);
    parts.extend(table(
        "| What else differed | Before | After |\n|---|---|---|",
        rows,
    ));
    parts.extend(moved("Layer", &comparison.layers));
    parts.extend(moved("Kernel", &comparison.kernels));
    parts.extend((comparison.notes.iter()).map(|note| format!("Note: {}.", text(note))));
    parts.join("\n\n") + "\n"
}

fn moved(noun: &str, rows: &[Moved]) -> Option<String> {
    let rows = &rows[..rows.len().min(ROWS)];
    let names = Vec::from_iter(rows.iter().map(|row| row.name.as_str()));
    let rows = rows.iter().zip(shortened(&names, NAME_WIDTH));
    table(
        &format!("| {noun} | Before | After | Change |\n|---|--:|--:|--:|"),
        rows.map(|(row, name)| [vec![cell(&name)], cells(row).into()].concat()),
    )
}

/// Returns a table, unless it has no row.
fn table(heading: &str, rows: impl Iterator<Item = Vec<String>>) -> Option<String> {
    let rows = String::from_iter(rows.map(|cells| format!("\n| {} |", cells.join(" | "))));
    (!rows.is_empty()).then(|| format!("{heading}{rows}"))
}

/// Escapes all that could start markup in running text.
fn text(text: &str) -> String {
    let escaped = |c| match "\\`*_[]<>&|~$".contains(c) {
        true => format!("\\{c}"),
        false => String::from(c),
    };
    one_line(text).chars().map(escaped).collect()
}

/// Quotes a name as code, in which no link, mention or tag takes effect.
fn code(name: &str) -> String {
    let name = one_line(name);
    let longest_run = name.split(|c| c != '`').map(str::len).max();
    let fence = "`".repeat(longest_run.unwrap_or(0) + 1);
    format!("{fence} {name} {fence}")
}

/// Quotes a name for a table, where a bar ends the cell even inside code.
fn cell(name: &str) -> String {
    // A backslash of the name's own would cancel the one that protects the bar.
    code(name).replace("\\|", "\\ |").replace('|', "\\|")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_cannot_end_their_cell_or_start_markup() {
        assert_eq!(cell("a|b\n`<img>`"), "`` a\\|b `<img>` ``");
        assert_eq!(cell("a\\|b"), "` a\\ \\|b `");
        assert_eq!(text("[x](y) <b>"), "\\[x\\](y) \\<b\\>");
    }
}
