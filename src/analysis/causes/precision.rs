//! Finds a model that computes in too wide a format, converts too much, or falls off the DLA.

use super::{Run, Saving, Suspect, brief, fix};
use crate::analysis::knowledge::{knowledge, thresholds};
use crate::analysis::record::{Layer, Precision};
use crate::analysis::statistics::{fraction, sum};
use crate::analysis::units::percent;
use crate::base::cause::Cause;
use crate::base::finding::Fix;
use crate::base::text::count;

/// A part is some of the layers or kernels, with their share of the time of all.
struct Part {
    share: f64,
    evidence: Vec<String>,
}

impl Part {
    /// Takes rows of a name, a time, and whether the row belongs to the part.
    fn of<'a>(
        rows: impl Iterator<Item = (&'a str, u64, bool)>,
        noun: &str,
        what: &str,
    ) -> Option<Self> {
        let rows = Vec::from_iter(rows);
        let chosen = || rows.iter().filter(|row| row.2);
        let share = fraction(
            sum(chosen().map(|row| row.1)),
            sum(rows.iter().map(|row| row.1)),
        )?;
        let longest = chosen().max_by_key(|row| row.1).map(|row| brief(row.0));
        let number = count(chosen().count(), noun);
        let mut evidence = vec![format!(
            "{} of the time is in {number} {what}",
            percent(share)
        )];
        evidence.extend(longest.map(|name| format!("the longest is {name}")));
        Some(Self { share, evidence })
    }

    fn of_layers(run: &Run, what: &str, test: impl Fn(&Layer) -> bool) -> Option<Self> {
        let layers = run.record.layers.iter();
        let rows = layers.filter_map(|it| Some((it.name.as_str(), it.duration_ns?, test(it))));
        Self::of(rows, "layer", what)
    }

    fn of_kernels(run: &Run, what: &str, test: impl Fn(&str) -> bool) -> Option<Self> {
        let kernels = run.record.kernels.iter();
        let rows = kernels.map(|it| (it.name.as_str(), it.duration_ns, test(&it.name)));
        Self::of(rows, "kernel", what)
    }
}

fn is_cast(layer: &Layer) -> bool {
    layer.kind.as_deref() == Some("Reformat") || knowledge().names.cast_layers.matches(&layer.name)
}

/// Returns the work in FP32, by the best evidence that the record has.
fn in_full_precision(run: &Run) -> Option<Part> {
    let (record, names) = (run.record, &knowledge().names);
    if record
        .layers
        .iter()
        .any(|it| it.precision.is_some() && it.duration_ns.is_some())
    {
        let is_wide = |it: &Layer| it.precision == Some(Precision::Fp32) && !is_cast(it);
        return Part::of_layers(run, "in FP32", is_wide);
    }
    let typed = Vec::from_iter(record.layers.iter().filter_map(|it| it.precision));
    let evidence = match (record.workload.precision, typed.iter().max()) {
        (_, Some(Precision::Fp32)) => "every layer is in FP32",
        (Some(Precision::Fp32), None) => "the engine was built without --fp16 or --int8",
        _ => {
            return Part::of_kernels(run, "in FP32 or TF32", |name| {
                names.full_precision_kernels.matches(name)
                    && !names.reduced_precision_kernels.matches(name)
            });
        }
    };
    Some(Part {
        share: 1.0,
        evidence: vec![evidence.to_owned()],
    })
}

pub fn full_precision(run: &Run) -> Option<Suspect> {
    let part = in_full_precision(run)?;
    (part.share >= thresholds().full_precision_share.value).then_some(())?;
    let abilities = &knowledge().precisions;
    let has_fp16 = run.sm().is_none_or(|sm| abilities.fp16.is_in(sm));
    let has_int8 = run.sm().is_some_and(|sm| abilities.int8.is_in(sm));
    let ability = match run.sm() {
        Some(sm) if !abilities.tensor_cores.is_in(sm) && has_int8 => &abilities.int8,
        Some(sm) if !abilities.tensor_cores.is_in(sm) => has_fp16.then_some(&abilities.fp16)?,
        _ => &abilities.tensor_cores,
    };
    Some(Suspect {
        cause: Cause::FullPrecision,
        summary: "the model computes with 32-bit numbers".to_owned(),
        evidence: part.evidence,
        saving: Saving::OfGpuTime(part.share * (1.0 - 1.0 / ability.speedup)),
        fix: lower_precision(run, has_fp16, has_int8),
    })
}

fn lower_precision(run: &Run, has_fp16: bool, has_int8: bool) -> Fix {
    let check = "then check the model's accuracy";
    let flag = if has_fp16 { "--fp16" } else { "--int8" };
    let is_typed = run.record.tensorrt_major() >= Some(11) || run.has_flag("--stronglyTyped");
    let further = if has_fp16 && has_int8 {
        "; INT8 can gain more, and needs calibration"
    } else {
        ""
    };
    if !run.is_of_trtexec() {
        let how = match has_fp16 {
            true => "convert the model and its inputs to FP16 once, as with `model.half()`",
            false => "quantize the model to INT8",
        };
        let export = format!(
            "export the model to ONNX, and run `jsetup profile -t BOARD --onnx MODEL {flag}`"
        );
        fix(export, format!("{how}, {check}"))
    } else if is_typed {
        let convert = "`python -m modelopt.onnx.autocast --onnx_path MODEL`";
        format!("this engine takes its precision from the model, so convert that with {convert}, {check}").into()
    } else {
        let again = format!(
            "run `jsetup profile -t BOARD --onnx MODEL {flag}`, and compare the two records"
        );
        fix(
            again,
            format!("build the engine with `trtexec {flag}`, {check}{further}"),
        )
    }
}

pub fn casts(run: &Run) -> Option<Suspect> {
    let what = "for casts and reformats";
    let is_costly = |part: &Part| part.share >= thresholds().cast_share.value;
    let layers = Part::of_layers(run, what, is_cast).filter(is_costly);
    let kernels = || {
        Part::of_kernels(run, what, |name| {
            knowledge().names.cast_kernels.matches(name)
        })
    };
    let part = layers.or_else(kernels).filter(is_costly)?;
    Some(Suspect {
        cause: Cause::CastOverhead,
        summary: "the GPU spends its time on casts between formats".to_owned(),
        evidence: part.evidence,
        saving: Saving::OfGpuTime(part.share),
        fix: match run.is_of_trtexec() {
            true => fix(
                "try `jsetup profile -t BOARD --onnx MODEL --fp16` with `--trtexec-arg=--inputIOFormats=fp16:chw`",
                "give the engine its inputs in the format that it computes in, and keep neighbouring layers in one precision",
            ),
            false => "convert the model and its inputs once, with `model.half()` and `x.half()`, in place of autocast; \
                for casts between layouts, use `model.to(memory_format=torch.channels_last)`".into(),
        },
    })
}

pub fn dla_fallback(run: &Run) -> Option<Suspect> {
    let names = &run.record.dla_fallbacks;
    let first = brief(names.first()?);
    // The DLA's own parts are the only layers that TensorRT names in braces.
    let timed = Part::of_layers(run, "outside the DLA", |layer| !layer.name.starts_with('{'));
    let mut evidence = vec![format!(
        "{} fell back to the GPU, first {first}",
        count(names.len(), "layer")
    )];
    evidence.extend(
        timed
            .as_ref()
            .and_then(|part| part.evidence.first().cloned()),
    );
    Some(Suspect {
        cause: Cause::DlaFallback,
        summary: "the model is split between the DLA and the GPU".to_owned(),
        evidence,
        saving: timed.map_or(Saving::Unknown(0.4), |part| Saving::OfGpuTime(part.share)),
        fix: fix(
            "run `jsetup profile -t BOARD --onnx MODEL --fp16` without --useDLACore, and compare the two records",
            "run the whole model on the GPU, or replace the layers that the DLA lacks",
        ),
    })
}
