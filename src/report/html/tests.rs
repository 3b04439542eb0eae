use super::*;
use crate::analysis::kernel::Kernel;
use crate::analysis::record::{Layer, Record, Timing};
use crate::analysis::telemetry::{Sample, Telemetry};

const MARKUP: &str = "\"><script>alert('x')</script>{{ 6 * 7 }}&amp;";

/// Returns a run that fills every part of the page, with markup in each name.
fn run(scale: u64, mode: &str) -> Side {
    let sample = |second: u64| Sample {
        at_ms: Some(second * 1000),
        gpu_mhz: Some(1000 / scale as u32),
        gpu_load: Some(0.99),
        power_mw: Some(9000),
        temperature_c: Some(50.0 + second as f64),
        ..Sample::default()
    };
    let mut record = Record {
        label: Some(MARKUP.to_owned()),
        repeats: vec![Timing {
            median_ns: 1050 * scale,
            ..Timing::default()
        }],
        distribution_ns: Vec::from_iter((1000..1100).map(|ns| ns * scale)),
        kernels: vec![Kernel {
            name: MARKUP.to_owned(),
            launches: 1,
            duration_ns: 900 * scale,
            graph: false,
        }],
        layers: vec![Layer {
            name: MARKUP.to_owned(),
            duration_ns: Some(900 * scale),
            ..Layer::default()
        }],
        telemetry: Telemetry::new(None, (0..20).map(sample).collect()),
        notes: vec![MARKUP.to_owned()],
        ..Record::default()
    };
    record.board.power_mode = Some(format!("{mode}{MARKUP}"));
    record.board.fastest_power_mode = Some(format!("MAXN{MARKUP}"));
    Side::new(MARKUP, record)
}

/// Parses a page, which is also well-formed XML, and returns its elements' names and its text.
fn parsed(page: &Page) -> (Vec<String>, String) {
    let html = page.html();
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    let document = roxmltree::Document::parse_with_options(&html, options).unwrap();
    let elements = document.descendants().filter(|it| it.is_element());
    let mut attributes = elements.clone().flat_map(|it| it.attributes());
    assert!(attributes.all(|it| !["src", "href"].contains(&it.name())));
    assert!(!html.contains("NaN") && !html.contains("url("));
    let text = document.descendants().filter(|it| it.is_text());
    (
        elements.map(|it| it.tag_name().name().to_owned()).collect(),
        text.filter_map(|it| it.text()).collect(),
    )
}

#[test]
fn every_part_is_shown_and_names_stay_text() {
    let (before, after) = (run(1, "MAXN"), run(2, "7W"));
    let comparison = Comparison::of(&before, &after, 0.05);
    for (page, headline, lines) in [
        (
            Page::of_analysis(&after),
            "The board is in power mode 7W",
            5,
        ),
        (
            Page::of_comparison([&before, &after], &comparison),
            "AFTER is slower",
            10,
        ),
    ] {
        let (elements, text) = parsed(&page);
        assert!(!elements.contains(&"script".to_owned()));
        assert_eq!(
            elements.iter().filter(|it| *it == "polyline").count(),
            lines
        );
        assert!(text.matches(MARKUP).count() >= 5, "{text}");
        for part in [
            headline,
            "Layers",
            "Kernels",
            "by latency",
            "Power, in W",
            "power: max",
        ] {
            assert!(text.contains(part), "{part}");
        }
    }
}

#[test]
fn a_run_that_tells_little_gets_no_empty_chart() {
    let bare = Record {
        distribution_ns: vec![0],
        telemetry: Telemetry::new(None, vec![Sample::default()]),
        ..Record::default()
    };
    let (elements, text) = parsed(&Page::of_analysis(&Side::new("log", bare)));
    assert_eq!(elements.iter().filter(|it| *it == "svg").count(), 1);
    assert!(!text.contains("over time") && !text.contains("Kernels"));
}

#[test]
fn a_page_replaces_only_a_page() {
    let folder = tempfile::tempdir().unwrap();
    let (page, path) = (
        Page::of_analysis(&run(1, "MAXN")),
        folder.path().join("out"),
    );
    page.save(&path).unwrap();
    page.save(&path).unwrap();
    std::fs::write(&path, "{}").unwrap();
    assert!(
        page.save(&path)
            .unwrap_err()
            .message
            .contains("would overwrite")
    );
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "{}");
}
