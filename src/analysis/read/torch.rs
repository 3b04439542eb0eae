//! Reads the Chrome trace that `torch.profiler` exports.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use super::activity::{Activity, Event, Tally};
use super::timeline::Work;
use crate::analysis::record::{Board, Record};
use crate::base::error::Result;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Trace<'a> {
    #[serde(borrow)]
    trace_events: Vec<Slice<'a>>,
    #[serde(default)]
    device_properties: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Slice<'a> {
    #[serde(borrow)]
    cat: Cow<'a, str>,
    #[serde(borrow)]
    name: Cow<'a, str>,
    /// The start, in microseconds.
    ts: Option<f64>,
    dur: Option<f64>,
    args: Option<Arguments>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    device: Option<Box<Value>>,
    bytes: Option<Box<Value>>,
}

pub fn read(text: &str) -> Result<Record> {
    let trace: Trace = serde_json::from_str(text).map_err(|error| super::bad_json(&error))?;
    let mut activity = Activity::default();
    let (mut is_of_torch, mut used_device) = (false, None);
    for slice in &trace.trace_events {
        let (Some(start), Some(duration)) = (slice.ts, slice.dur.filter(|it| *it >= 0.0)) else {
            continue;
        };
        let duration_ns = (duration * 1e3).round() as u64;
        // The categories were renamed in PyTorch 1.12.
        let work = match slice.cat.as_ref() {
            "kernel" | "Kernel" => Work::Compute,
            "gpu_memcpy" | "Memcpy" | "gpu_memset" | "Memset" => Work::Copy,
            "cuda_runtime" | "cuda_driver" | "Runtime" => {
                activity.calls.add(&slice.name, Tally::one(duration_ns));
                is_of_torch = true;
                continue;
            }
            other => {
                is_of_torch |= matches!(other, "cpu_op" | "Operator");
                continue;
            }
        };
        let arguments = slice.args.as_ref();
        let device = arguments
            .and_then(|it| it.device.as_ref()?.as_i64())
            .unwrap_or(0);
        used_device.get_or_insert(device);
        // The time since 1970 in nanoseconds is too large for a float to hold exactly.
        let start_ns = (start as i64).saturating_mul(1000);
        activity.event(&Event {
            name: &slice.name,
            work,
            device,
            start_ns: start_ns.saturating_add((start.fract() * 1e3).round() as i64),
            duration_ns,
            bytes: arguments.and_then(|it| it.bytes.as_ref()?.as_u64()),
            is_pageable: Some(slice.name.contains("Pageable")),
        });
    }
    if !is_of_torch && used_device.is_none() {
        return Err(super::of_another_kind(
            "a trace with no event of `torch.profiler`",
        ));
    }
    let mut gpus = trace.device_properties.iter();
    let gpu = gpus.find(|gpu| gpu["id"].as_i64() == used_device.or(Some(0)));
    Ok(Record {
        board: gpu.map(board).unwrap_or_default(),
        ..activity.into_trace()
    })
}

fn board(gpu: &Value) -> Board {
    let number = |key| u16::try_from(gpu[key].as_u64()?).ok().map(u32::from);
    let capability = number("computeMajor").zip(number("computeMinor"));
    Board {
        gpu: gpu["name"].as_str().map(str::to_owned),
        sm: capability.map(|(major, minor)| major * 10 + minor),
        sm_count: number("numSms"),
        memory_mb: gpu["totalGlobalMem"].as_u64().map(|bytes| bytes >> 20),
        ..Board::default()
    }
}
