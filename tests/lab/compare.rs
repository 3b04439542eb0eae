//! `compare` as a CI job calls it, and its page in a real browser.

use serde_json::{Value, json};

use crate::support::{Controller, Output, run};

/// Writes the folder of one run, as trtexec and tegrastats would fill it.
fn write_run(controller: &Controller, folder: &str, latency_ms: f64, memory_mhz: u32) {
    let inference = |n: u32| {
        let ms = latency_ms * (1.0 + f64::from(n % 11) / 1000.0);
        json!({"h2dMs": 0.01, "computeMs": ms - 0.02, "d2hMs": 0.01, "latencyMs": ms})
    };
    let name = format!("<img src=x>|`{}", "VeryLongLayerName".repeat(20));
    let layers = json!([{"count": 100}, {"name": name, "timeMs": latency_ms * 100.0, "averageMs": latency_ms}]);
    let sample = format!(
        "RAM 2000/7620MB (lfb 4x4MB) CPU [9%@1728,3%@1728] EMC_FREQ 30%@{memory_mhz} GR3D_FREQ 98%@[1012] tj@51C VDD_IN 9000mW/9000mW\n"
    );
    let times = Value::from_iter((0..110).map(inference));
    controller.write(&format!("{folder}/times.json"), times.to_string());
    controller.write(&format!("{folder}/layers.json"), layers.to_string());
    controller.write(&format!("{folder}/tegrastats.log"), sample.repeat(30));
}

fn with_runs() -> Controller {
    let controller = Controller::new();
    write_run(&controller, "base", 4.0, 3199);
    write_run(&controller, "again", 4.12, 3199);
    write_run(&controller, "slow", 20.0, 204);
    controller
}

fn compare(controller: &Controller, arguments: &str) -> Output {
    run(controller
        .jsetup()
        .arg("compare")
        .args(arguments.split(' ')))
}

#[test]
fn the_gate_fails_for_a_slower_run_and_for_no_verdict() {
    let controller = with_runs();
    for (arguments, verdict, status) in [
        ("base again --check", "same", 0),
        ("slow base --check", "faster", 0),
        ("base slow", "slower", 0),
        ("base slow --check", "slower", 3),
        ("base again --check --threshold 2%", "slower", 3),
        ("base slow/tegrastats.log --check", "incomparable", 3),
    ] {
        let compared = compare(
            &controller,
            &format!("{arguments} --json --junit junit.xml"),
        );
        assert_eq!(compared.expect_status(status).json()["verdict"], verdict);
        let junit = std::fs::read_to_string(controller.dir().join("junit.xml")).unwrap();
        let junit = roxmltree::Document::parse(&junit).unwrap();
        let failure = junit.descendants().find(|it| it.has_tag_name("failure"));
        let expected = ["slower", "incomparable"]
            .contains(&verdict)
            .then_some(verdict);
        assert_eq!(failure.and_then(|it| it.attribute("type")), expected);
    }

    let document = compare(&controller, "base slow --json").json();
    assert_eq!(
        (&document["metric"], &document["ratio"]),
        (&json!("latency"), &json!(5.0))
    );
    assert_eq!(
        document["differences"],
        json!([{"what": "memory_clock", "before": "3199 MHz", "after": "204 MHz"}])
    );
    assert_eq!(document["findings"][0]["cause"], "memory-clock");
    compare(&controller, "base slow --markdown")
        .says("### AFTER is slower")
        .says("| `` <img src=x>\\|`VeryLong");
    compare(&controller, "base missing --check")
        .expect_status(2)
        .says("missing");
    compare(&controller, "base slow --html base/times.json").expect_status(2);
    compare(&controller, "base again").success();
}

/// Shows each page in frames of a phone's and a desktop's width, light and dark, and writes what
/// the browser made of it.
const FRAMES: &str = r#"<!DOCTYPE html><body><script>
const brightness = colour => colour.match(/[\d.]+/g).slice(0, 3).reduce((sum, it) => sum + +it, 0) / 765;
for (const page of ["one.html", "two.html"]) for (const width of [320, 1200]) for (const theme of ["light", "dark"]) {
  const frame = document.createElement("iframe");
  frame.style = `width: ${width}px; height: 600px; color-scheme: ${theme}`;
  frame.src = page;
  frame.onload = () => {
    const shown = frame.contentDocument, style = it => frame.contentWindow.getComputedStyle(it);
    const all = selector => [...shown.querySelectorAll(selector)];
    const page = brightness(style(shown.body).backgroundColor);
    document.body.append(`@${JSON.stringify({
      theme, is_dark: page < 0.5,
      overflow: shown.documentElement.scrollWidth - shown.documentElement.clientWidth,
      contrast: Math.min(...all("body *").map(it => Math.abs(brightness(style(it).color) - page))),
      font: Math.min(...all("body *").map(it => parseFloat(style(it).fontSize))),
      lines: all("polyline").filter(it => it.getBoundingClientRect().width > 150).length,
      images: shown.images.length,
      fetched: frame.contentWindow.performance.getEntriesByType("resource").length,
    })}@`);
  };
  document.body.append(frame);
}
</script>"#;

#[test]
#[ignore = "heavy tier: needs Chromium"]
fn the_page_is_readable_in_a_browser_on_a_phone_and_in_the_dark() {
    let controller = with_runs();
    run(controller
        .jsetup()
        .args(["analyze", "slow", "--html", "one.html"]))
    .success();
    compare(&controller, "base slow --html two.html").success();
    let frames = controller.write("frames.html", FRAMES);
    let mut browser = controller.program("chromium");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--allow-file-access-from-files",
        "--dump-dom",
    ]);
    browser.args(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
    let dumped = run(browser.arg(frames)).success().stdout;
    let seen = dumped.split('@').filter(|it| it.starts_with("{\"theme\""));
    let seen = Vec::from_iter(seen.map(|it| serde_json::from_str::<Value>(it).unwrap()));
    assert_eq!(seen.len(), 8, "{dumped}");
    for page in seen {
        let number = |name: &str| page[name].as_f64().unwrap();
        assert_eq!(page["is_dark"], page["theme"] == "dark", "{page}");
        assert_eq!(
            ["overflow", "images", "fetched"].map(number),
            [0.0; 3],
            "{page}"
        );
        assert!(number("contrast") > 0.5 && number("font") >= 13.0, "{page}");
        assert!(number("lines") >= 7.0, "{page}");
    }
}
