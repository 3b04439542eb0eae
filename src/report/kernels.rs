//! Renders the table of the kernels that took the most time.

use super::names::shortened;
use super::style::table_width;
use crate::analysis::kernel::Kernel;
use crate::base::text::count;

/// The columns that callers leave free before the table.
const INDENT: usize = 4;
const LEAST_ROOM: usize = 12;
const SHOWN: usize = 8;
const BAR: usize = 10;

/// Describes how many kernels and CUDA graphs there are, as in "3 kernels and 1 CUDA graph".
/// `adjective`, such as "other ", goes before each noun.
pub fn tally<'a>(rows: impl IntoIterator<Item = &'a Kernel>, adjective: &str) -> String {
    let (graphs, kernels): (Vec<&Kernel>, Vec<_>) = rows.into_iter().partition(|row| row.graph);
    let of_kernels = count(kernels.len(), &format!("{adjective}kernel"));
    let of_graphs = count(graphs.len(), &format!("{adjective}CUDA graph"));
    match (kernels.len(), graphs.len()) {
        (_, 0) => of_kernels,
        (0, _) => of_graphs,
        _ => format!("{of_kernels} and {of_graphs}"),
    }
}

/// Renders a table of the kernels that took the most time, with one last row that sums up the
/// others. The names take what is left of the terminal's width.
pub fn render(kernels: &[Kernel]) -> Vec<String> {
    if kernels.is_empty() {
        return Vec::new();
    }
    let mut sorted: Vec<_> = kernels.iter().collect();
    sorted.sort_by_key(|kernel| std::cmp::Reverse(kernel.duration_ns));
    let (shown, rest) = sorted.split_at(sorted.len().min(SHOWN));
    let total = nanoseconds(&sorted).max(1.0);

    let mut rows = vec![(
        figures("time", "share", "", "launches"),
        "kernel".to_owned(),
    )];
    for kernel in shown {
        let duration = kernel.duration_ns as f64;
        let bar = "#".repeat((duration / total * BAR as f64).round() as usize);
        let launches = kernel.launches.to_string();
        rows.push((
            figures(&time(duration), &share(duration / total), &bar, &launches),
            match kernel.graph {
                true => format!("[{}, as a whole]", kernel.name),
                false => kernel.name.clone(),
            },
        ));
    }
    if !rest.is_empty() {
        let duration = nanoseconds(rest);
        let launches = rest.iter().map(|k| u128::from(k.launches)).sum::<u128>();
        rows.push((
            figures(
                &time(duration),
                &share(duration / total),
                "",
                &launches.to_string(),
            ),
            format!("({})", tally(rest.iter().copied(), "other ")),
        ));
    }
    let taken = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    let room = table_width().saturating_sub(INDENT + taken).max(LEAST_ROOM);
    let names = shortened(&Vec::from_iter(rows.iter().map(|row| row.1.as_str())), room);
    let lines = rows.iter().zip(names);
    lines
        .map(|(row, name)| format!("{}{name}", row.0))
        .collect()
}

/// Gives the total time and the longest kernel, in one line.
pub fn in_brief(kernels: &[Kernel]) -> String {
    let total = time(nanoseconds(&Vec::from_iter(kernels)));
    let Some(longest) = kernels.iter().max_by_key(|kernel| kernel.duration_ns) else {
        return String::new();
    };
    let name = shortened(&[&longest.name], 32).concat();
    let own = time(longest.duration_ns as f64);
    format!("{total} in all, of which {own} in {name}")
}

fn nanoseconds(kernels: &[&Kernel]) -> f64 {
    kernels.iter().map(|kernel| kernel.duration_ns as f64).sum()
}

fn figures(time: &str, share: &str, bar: &str, launches: &str) -> String {
    format!("{time:>8} {share:>6} {bar:<BAR$} {launches:>8}  ")
}

fn share(fraction: f64) -> String {
    format!("{:.1}%", fraction * 100.0)
}

fn time(nanoseconds: f64) -> String {
    match nanoseconds {
        ..1e3 => format!("{nanoseconds} ns"),
        ..999_950.0 => format!("{:.1} us", nanoseconds / 1e3),
        ..999_950_000.0 => format!("{:.1} ms", nanoseconds / 1e6),
        _ => format!("{:.2} s", nanoseconds / 1e9),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernel(name: &str, launches: u64, duration_ns: u64) -> Kernel {
        Kernel {
            name: name.to_owned(),
            launches,
            duration_ns,
            graph: false,
        }
    }

    #[test]
    fn the_longest_comes_first() {
        let long = "void convolve<float, 128, 32, true>(const float *, float *)";
        let kernels = [
            kernel("pool", 4, 499_200),
            kernel(long, 2, 1_500_000),
            kernel("relu", 1, 800),
        ];
        assert_eq!(
            render(&kernels),
            [
                "    time  share            launches  kernel",
                "  1.5 ms  75.0% ########          2  convolve<float, 128, 32, true>(const...",
                "499.2 us  25.0% ##                4  pool",
                "  800 ns   0.0%                   1  relu",
            ]
        );
    }

    #[test]
    fn a_whole_graph_is_told_from_a_kernel_and_shares_the_total() {
        let graph = Kernel {
            graph: true,
            ..kernel("CUDA graph 1", 5, 3000)
        };
        let rows = [kernel("relu", 1, 1000), graph];
        assert_eq!(
            render(&rows)[1],
            "  3.0 us  75.0% ########          5  [CUDA graph 1, as a whole]"
        );
        assert_eq!(tally(&rows, ""), "1 kernel and 1 CUDA graph");
        assert_eq!(tally(&rows[1..], "other "), "1 other CUDA graph");
    }

    #[test]
    fn the_rest_are_summed_on_one_line() {
        let lines = render(&vec![kernel("k", 2, 1000); 10]);
        assert_eq!(lines.len(), 1 + SHOWN + 1);
        assert_eq!(
            lines[SHOWN + 1],
            "  2.0 us  20.0%                   4  (2 other kernels)"
        );
    }

    #[test]
    fn no_name_or_figure_breaks_the_table() {
        let wide = "卷积".repeat(40);
        let mut kernels = vec![kernel("a\x1b[2J\nb\r\tc", 1, u64::MAX)];
        kernels.extend(vec![kernel(&wide, u64::MAX, u64::MAX); 30]);
        for line in render(&kernels).iter().chain(&render(&[kernel("k", 0, 0)])) {
            assert!(console::measure_text_width(line) <= 76, "{line}");
            assert!(!line.contains(char::is_control) && !line.contains("NaN"));
        }
    }
}
