//! Writes times and fractions for people.

/// Writes a time with three significant digits, as in `1.59 ms`.
pub fn time(nanoseconds: u64) -> String {
    let (value, unit) = match nanoseconds {
        ..1000 => return format!("{nanoseconds} ns"),
        1000..999_500 => (nanoseconds as f64 / 1e3, "us"),
        999_500..999_500_000 => (nanoseconds as f64 / 1e6, "ms"),
        _ => (nanoseconds as f64 / 1e9, "s"),
    };
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$} {unit}")
}

pub fn percent(fraction: f64) -> String {
    format!("{:.0}%", fraction * 100.0)
}
