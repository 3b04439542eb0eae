//! Reads the cells of the tools' output: times, units, dates, and numbers in any locale.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::analysis::kernel::Kernel;

/// Splits output into lines. A carriage return also ends a line, because progress bars print no
/// newline.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r'])
        .map(|line| line.trim_start_matches('\u{feff}').trim())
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

pub fn decimal(cell: &str) -> Option<f64> {
    // Only ncu groups the digits of a fraction, and it then writes decimals too.
    number(cell, false).map(|value| match cell.split_once(',') {
        Some((_, after)) if after.len() == 3 && value >= 1000.0 && !cell.contains('.') => {
            value / 1000.0
        }
        _ => value,
    })
}

/// Reads a compute capability, so that `8.7` gives 87.
pub fn capability(cell: &str) -> Option<u32> {
    let (major, minor) = cell.trim().split_once(['.', ',']).unwrap_or((cell, "0"));
    Some(u32::from(major.parse::<u8>().ok()?) * 10 + u32::from(minor.parse::<u8>().ok()?))
}

/// Reads the number at the end of a GPU's name, as in `Orin (0)`.
pub fn device_number(cell: &str) -> Option<i64> {
    cell.strip_suffix(')')?.rsplit_once('(')?.1.parse().ok()
}

/// Finds the local time that trtexec or tegrastats puts before a line, in seconds since 1970.
pub fn clock_time(text: &str) -> Option<i64> {
    static STAMP: LazyLock<Regex> = LazyLock::new(|| {
        super::pattern(r"(?-u)(\d\d)[/-](\d\d)[/-](\d{4})[ -](\d\d):(\d\d):(\d\d)")
    });
    let (_, [month, day, year, hour, minute, second]) = STAMP.captures(text)?.extract();
    let time = format!("{year}-{month}-{day}T{hour}:{minute}:{second}Z");
    Some(time.parse::<jiff::Timestamp>().ok()?.as_second())
}

/// Parses a number with any locale's separators, such as `1,490,307`, `1.490.307` or `1 490 307`.
/// The point in an ambiguous `89.728` is a decimal point, unless the value is known to be a `whole`
/// number.
fn number(cell: &str, whole: bool) -> Option<f64> {
    let is_mark = |c| matches!(c, '.' | ',');
    let text = cell.replace(|c: char| c.is_whitespace() || matches!(c, '\'' | '’'), "");
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    if text.contains(['e', 'E']) {
        return text
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite());
    }
    if !text.chars().all(|c| c.is_ascii_digit() || is_mark(c)) {
        return None;
    }
    let Some(at) = text.rfind(is_mark) else {
        return text.parse().ok().filter(|it: &f64| it.is_finite());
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
