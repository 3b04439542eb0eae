//! Sums up series of numbers.

/// Returns the middle value, or the mean of the two in the middle.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut sorted = Vec::from_iter(values);
    sorted.sort_by(f64::total_cmp);
    let upper = sorted.get(sorted.len() / 2)?;
    Some((sorted[(sorted.len() - 1) / 2] + upper) / 2.0)
}

pub fn whole_median(values: impl IntoIterator<Item = u64>) -> Option<u64> {
    median(values.into_iter().map(|value| value as f64)).map(|it| it.round() as u64)
}

/// Returns `part` as a fraction of `whole`, unless that is nothing.
pub fn fraction(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

pub fn sum(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(0, u64::saturating_add)
}
