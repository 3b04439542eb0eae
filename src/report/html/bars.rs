//! Lays out the lists of the page that show each time as a bar.

use serde::Serialize;

use crate::analysis::compare::{Moved, Side};
use crate::analysis::statistics::whole_median;
use crate::analysis::units::time;
use crate::base::text::{count, one_line};
use crate::report::comparison::cells;
use crate::report::names::shortened;

const ROWS: usize = 20;
const NAME_WIDTH: usize = 120;

#[derive(Serialize)]
pub struct Bars {
    title: String,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    whole_name: String,
    remark: String,
    /// A bar for each run.
    bars: Vec<Bar>,
}

#[derive(Serialize)]
struct Bar {
    /// The length, in percent of the list's longest bar.
    length: String,
    label: String,
}

/// A name, a remark, and the time in each run.
type Times<'a> = (&'a str, String, Vec<Option<u64>>);

impl Bars {
    /// Returns the list of the first rows, unless none of them has a time.
    fn of<'a>(title: &str, rows: impl Iterator<Item = Times<'a>>) -> Option<Self> {
        let mut rows = Vec::from_iter(rows.filter(|row| row.2.iter().any(Option::is_some)));
        let title = match rows.len() {
            ..=ROWS => title.to_owned(),
            all => format!("{title}: the first {ROWS} of {all}"),
        };
        rows.truncate(ROWS);
        let longest = rows.iter().flat_map(|row| &row.2).flatten().max()?;
        let scale = 100.0 / *longest.max(&1) as f64;
        let bar = |ns: Option<u64>| Bar {
            length: format!("{:.1}", ns.unwrap_or(0) as f64 * scale),
            label: ns.map_or("-".to_owned(), time),
        };
        let names = shortened(&Vec::from_iter(rows.iter().map(|row| row.0)), NAME_WIDTH);
        let rows = (rows.into_iter().zip(names)).map(|((whole, remark, times), name)| Row {
            name,
            whole_name: one_line(whole),
            remark,
            bars: times.into_iter().map(bar).collect(),
        });
        let rows = rows.collect();
        Some(Self { title, rows })
    }
}

pub fn latency(sides: &[&Side]) -> Option<Bars> {
    let row = |name, figure: fn(&Side) -> Option<u64>| {
        (
            name,
            String::new(),
            sides.iter().map(|it| figure(it)).collect(),
        )
    };
    let rows = [
        row("fastest", |it| {
            it.record.repeats.iter().filter_map(|it| it.min_ns).min()
        }),
        row("median", |it| Some(it.analysis.latency?.median_ns)),
        row("mean", |it| {
            whole_median(it.record.repeats.iter().filter_map(|it| it.mean_ns))
        }),
        row("99th percentile", |it| it.analysis.latency?.p99_ns),
    ];
    Bars::of("Latency of one inference", rows.into_iter())
}

pub fn layers(side: &Side) -> Option<Bars> {
    let rows = side.analysis.layers.iter().map(|layer| {
        let precision = layer.precision.map(|it| it.to_string()).unwrap_or_default();
        (layer.name.as_str(), precision, vec![layer.duration_ns])
    });
    Bars::of("Layers, the longest first", rows)
}

pub fn kernels(side: &Side) -> Option<Bars> {
    let rows = side.record.kernels.iter().map(|kernel| {
        let what = if kernel.graph { "graph run" } else { "call" };
        let launches = count(kernel.launches as usize, what);
        (
            kernel.name.as_str(),
            launches,
            vec![Some(kernel.duration_ns)],
        )
    });
    Bars::of("Kernels, the longest first", rows)
}

pub fn moved(title: &str, rows: &[Moved]) -> Option<Bars> {
    let rows = rows.iter().map(|row| {
        let [_, _, change] = cells(row);
        (row.name.as_str(), change, vec![row.before_ns, row.after_ns])
    });
    Bars::of(title, rows)
}
