//! Reads the files of trtexec's `--exportTimes`, `--exportProfile` and `--exportLayerInfo`.

use serde_json::Value;

use super::{bad_json, of_another_kind};
use crate::analysis::merge::distribution;
use crate::analysis::record::{Layer, Precision, Record, Timing};
use crate::analysis::statistics::median;
use crate::base::error::Result;

/// The words by which a tensor's format gives its precision. The first that fits wins.
const FORMATS: &[(&str, Precision)] = &[
    ("bf16", Precision::Bf16),
    ("bfloat16", Precision::Bf16),
    ("fp16", Precision::Fp16),
    ("half", Precision::Fp16),
    ("int8", Precision::Int8),
    ("fp8", Precision::Fp8),
    ("int4", Precision::Int4),
    ("fp4", Precision::Fp4),
    ("fp32", Precision::Fp32),
    ("float", Precision::Fp32),
];

/// Reads any of the three files. Of several runs that were appended to one file, it reads the first.
pub fn read(text: &str) -> Result<Record> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let first = values
        .next()
        .transpose()
        .map_err(|error| bad_json(&error))?;
    let first = first.unwrap_or_default();
    let items = first.as_array().map_or(&[][..], Vec::as_slice);
    let has = |key| items.iter().any(|item| item.get(key).is_some());
    let mut record = if let Some(layers) = first["Layers"].as_array() {
        with_layers(layers.iter().filter_map(described_layer))
    } else if has("averageMs") {
        with_layers(items.iter().filter_map(timed_layer))
    } else if let Some(record) = times(items) {
        record
    } else {
        return Err(of_another_kind(
            "JSON with no times, layers or trace events",
        ));
    };
    let more = values.try_fold(0, |count, value| value.map(|_| count + 1));
    match more.map_err(|error| bad_json(&error))? {
        0 => {}
        more => record.notes.push(super::first_of_several(more + 1)),
    }
    Ok(record)
}

fn with_layers(layers: impl Iterator<Item = Layer>) -> Record {
    Record {
        layers: layers.collect(),
        ..Record::default()
    }
}

fn number(value: &Value) -> Option<f64> {
    value
        .as_f64()
        .or_else(|| super::rows::decimal(value.as_str()?))
}

fn nanoseconds(milliseconds: f64) -> u64 {
    (milliseconds * 1e6).round() as u64
}

fn timed_layer(item: &Value) -> Option<Layer> {
    Some(Layer {
        name: item["name"].as_str()?.to_owned(),
        duration_ns: number(&item["averageMs"]).map(nanoseconds),
        ..Layer::default()
    })
}

/// Reads a layer, which is a bare name unless the engine was built with detailed verbosity.
fn described_layer(item: &Value) -> Option<Layer> {
    let precision_of = |tensors: &str| {
        let tensor = &item[tensors][0];
        let format = tensor["Format/Datatype"]
            .as_str()
            .or(tensor["Datatype"].as_str())?;
        let format = format.to_lowercase();
        FORMATS
            .iter()
            .find(|(word, _)| format.contains(word))
            .map(|it| it.1)
    };
    Some(Layer {
        name: item.as_str().or(item["Name"].as_str())?.to_owned(),
        duration_ns: None,
        // A layer computes in the precision of its input.
        precision: precision_of("Inputs").or_else(|| precision_of("Outputs")),
        kind: item["LayerType"].as_str().map(str::to_owned),
    })
}

fn times(items: &[Value]) -> Option<Record> {
    // TensorRT 8 renamed the copies.
    let figure = |item: &Value, keys: &[&str]| keys.iter().find_map(|key| number(&item[*key]));
    let median_of =
        |keys: &[&str]| median(items.iter().filter_map(|it| figure(it, keys))).map(nanoseconds);
    let latencies = items.iter().filter_map(|item| number(&item["latencyMs"]));
    let mut sorted = Vec::from_iter(latencies.clone().map(nanoseconds));
    sorted.sort_unstable();
    let count = sorted.len();
    let enqueue = |item: &Value| Some(number(&item["endEnqMs"])? - number(&item["startEnqMs"])?);
    let start = figure(items.first()?, &["startH2dMs", "startInMs"]);
    let end = figure(items.last()?, &["endD2hMs", "endOutMs"]);
    let seconds = start.zip(end).map(|(start, end)| (end - start) / 1e3);
    let timing = Timing {
        inferences: Some(count as u64),
        median_ns: median_of(&["latencyMs"])?,
        // This is the rank that trtexec takes.
        p99_ns: sorted.get(count - 1 - count / 100).copied(),
        min_ns: sorted.first().copied(),
        max_ns: sorted.last().copied(),
        mean_ns: Some(nanoseconds(latencies.sum::<f64>() / count as f64)),
        throughput_per_s: seconds.filter(|it| *it > 0.0).map(|it| count as f64 / it),
        compute_ns: median_of(&["computeMs"]),
        enqueue_ns: median(items.iter().filter_map(enqueue)).map(nanoseconds),
        h2d_ns: median_of(&["h2dMs", "inMs"]),
        d2h_ns: median_of(&["d2hMs", "outMs"]),
        period_s: None,
    };
    Some(Record {
        repeats: vec![timing],
        distribution_ns: distribution(sorted),
        ..Record::default()
    })
}
