//! Parsing helpers for the profilers' tables: CSV rows among other output, time units, and numbers
//! in any locale.

use std::collections::BTreeMap;

use crate::analysis::kernel::Kernel;

pub type Row = Vec<String>;

/// Splits output into lines. A carriage return also ends a line, because progress bars print no
/// newline.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r'])
        .map(|line| line.trim_start_matches('\u{feff}').trim())
}

/// Reads the CSV rows among a tool's other output. Each line is read by itself, so that a stray quote
/// swallows no row.
pub fn csv(text: &str) -> impl Iterator<Item = Row> {
    lines(text)
        .filter(|line| line.contains(','))
        .filter_map(|line| {
            let mut reader = csv::ReaderBuilder::new()
                .has_headers(false)
                .trim(csv::Trim::All)
                .from_reader(line.as_bytes());
            let record = reader.records().next()?.ok()?;
            Some(record.iter().map(str::to_owned).collect())
        })
}

pub fn column(header: &[String], name: &str) -> Option<usize> {
    header.iter().position(|cell| cell == name)
}

/// Returns the nanoseconds in one `unit`, under any of the names that the tools have given that unit.
pub fn scale(unit: &str) -> Option<f64> {
    let prefix = ["seconds", "second", "sec", "s"]
        .iter()
        .find_map(|name| unit.trim().strip_suffix(name))?;
    match prefix {
        "n" | "nano" => Some(1.0),
        "u" | "\u{b5}" | "\u{3bc}" | "micro" => Some(1e3),
        "m" | "milli" => Some(1e6),
        "" => Some(1e9),
        _ => None,
    }
}

pub fn nanoseconds(cell: &str, scale: f64) -> Option<u64> {
    Some((number(cell, scale == 1.0)? * scale).round() as u64)
}

pub fn count(cell: &str) -> Option<u64> {
    number(cell, true)
        .filter(|count| count.fract() == 0.0)
        .map(|count| count as u64)
}

/// Parses a number with any locale's separators, such as `1,490,307`, `1.490.307` or `1 490 307`.
/// The point in an ambiguous `89.728` is a decimal point, unless the value is known to be a `whole`
/// number.
fn number(cell: &str, whole: bool) -> Option<f64> {
    let is_mark = |c| matches!(c, '.' | ',');
    let text = cell.replace(|c: char| c.is_whitespace() || matches!(c, '\'' | '’'), "");
    if !text.starts_with(|c: char| c.is_ascii_digit())
        || !text.chars().all(|c| c.is_ascii_digit() || is_mark(c))
    {
        return None;
    }
    let Some(at) = text.rfind(is_mark) else {
        return text.parse().ok();
    };
    let (before, mark, after) = (&text[..at], &text[at..=at], &text[at + 1..]);
    let could_group = after.len() == 3 && before.len() <= 3 && !before.starts_with('0');
    let groups = before.contains(mark) || could_group && (whole || mark == ",");
    let point = if groups { "" } else { "." };
    format!("{}{point}{after}", before.replace(is_mark, ""))
        .parse()
        .ok()
}

/// Adds up the rows of each kernel, and sorts the longest first. Memory copies, and rows that measured
/// nothing, are left out.
pub fn totals(rows: impl IntoIterator<Item = Kernel>) -> Vec<Kernel> {
    let mut sums = BTreeMap::<(String, bool), (u64, u64)>::new();
    for row in rows {
        // The tools put their own activities in brackets: `[CUDA memcpy HtoD]`.
        let is_kernel = !row.name.is_empty() && !row.name.starts_with('[');
        if is_kernel && row.launches > 0 && row.duration_ns > 0 {
            let (launches, duration) = sums.entry((row.name, row.graph)).or_default();
            *launches = launches.saturating_add(row.launches);
            *duration = duration.saturating_add(row.duration_ns);
        }
    }
    let mut kernels: Vec<_> = sums
        .into_iter()
        .map(|((name, graph), (launches, duration_ns))| Kernel {
            name,
            launches,
            duration_ns,
            graph,
        })
        .collect();
    kernels.sort_by_key(|kernel| std::cmp::Reverse(kernel.duration_ns));
    kernels
}

#[cfg(test)]
pub fn brief(kernels: &[Kernel]) -> Vec<(&str, u64, u64)> {
    kernels
        .iter()
        .map(|kernel| (kernel.name.as_str(), kernel.launches, kernel.duration_ns))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_reads_alike_in_every_locale_and_unit() {
        for (cell, unit) in [
            ("1490307", "ns"),
            ("1,490,307", "nsecond"),
            ("14,90,307", "ns"),
            ("1.490.307", "nsec"),
            ("1\u{202f}490\u{202f}307", "nanoseconds"),
            ("1’490’307", "ns"),
            ("1490307.000000", "ns"),
            ("1490.307", "us"),
            ("1,490.307000", "usecond"),
            ("1.490,307", "µs"),
            ("1,490307", "msecond"),
            ("0.001490307", "second"),
            ("0,001490307", "s"),
        ] {
            let read = nanoseconds(cell, scale(unit).unwrap());
            assert_eq!(read, Some(1_490_307), "{cell} {unit}");
        }
    }

    #[test]
    fn one_mark_before_three_digits_depends_on_the_unit() {
        assert_eq!(nanoseconds("89.728", 1.0), Some(89_728));
        assert_eq!(nanoseconds("89,728", 1.0), Some(89_728));
        assert_eq!(nanoseconds("89.728", 1e3), Some(89_728));
        assert_eq!(nanoseconds("89,73", 1e3), Some(89_730));
        assert_eq!(nanoseconds("0,728", 1e3), Some(728));
    }

    #[test]
    fn what_is_no_measurement_is_refused() {
        for cell in ["", "n/a", "nan", "inf", "-5", "(!) n/a", ".", "12%"] {
            assert_eq!(nanoseconds(cell, 1.0), None, "{cell}");
        }
        for unit in ["", "%", "cycles", "cycle/nsecond", "byte/s"] {
            assert_eq!(scale(unit), None, "{unit}");
        }
        assert_eq!(count("1.5"), None);
    }
}
