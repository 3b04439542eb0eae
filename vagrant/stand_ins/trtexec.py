"""trtexec. Building launches the builder's trial kernels; inference launches the model's."""

import json
import sys
import time
from typing import Any, Dict, List, NoReturn, Tuple

from . import trtexec_report
from .common import Flags, UsageError, fault, gpu, numbers, out, parse, usage
from .hardware import keep_busy
from .launches import gpu_problem, launch

OPTIONS = """
    help,h verbose onnx= saveEngine= loadEngine= iterations= avgRuns= warmUp= duration= device=
    noTF32 shapes= minShapes= optShapes= maxShapes=
    inputIOFormats= outputIOFormats= loadInputs= useDLACore= allowGPUFallback plugins= sleepTime=
    idleTime=@8.2 streams= infStreams=@8.6 exposeDMA useSpinWait threads useCudaGraph percentile=
    noDataTransfers dumpOutput dumpProfile dumpLayerInfo@8.2 exportTimes= exportOutput= avgTiming=
    exportProfile= exportLayerInfo=@8.2 separateProfileRun@7.2 profilingVerbosity=@8.2 sparsity=@8
    timingCacheFile=@8 tacticSources=@7.2 noBuilderCache memPoolSize=@8.4 stronglyTyped@9
    builderOptimizationLevel=@8.6 skipInference@8.6 buildOnly@0-10 explicitBatch@0-10
    workspace=@0-10 batch=@0-10 maxBatch=@0-10 minTiming=@0-10 nvtxMode=@0-10
    fp16@0-11 int8@0-11 best@0-11 bf16@9-11 fp8@8.6-11 calib=@0-11
    noCudaGraph@11 includeDataTransfers@11 noSpinWait@11
"""
MAGIC = "ftrt"


def log(level: str, text: str) -> None:
    line = f"[{time.strftime('%m/%d/%Y-%H:%M:%S')}] [{level}] {text}"
    print(line, file=sys.stdout if level == "I" else sys.stderr, flush=True)


class Failed(Exception):
    pass


def refuse(*errors: str) -> NoReturn:
    for error in errors:
        log("E", error)
    raise Failed


def varint(data: bytes, at: int) -> Tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def is_onnx(data: bytes) -> bool:
    """Whether this is a whole protobuf message with a graph."""
    at, fields = 0, set()
    try:
        while at < len(data):
            key, at = varint(data, at)
            value, at = varint(data, at)
            if key & 7 not in (0, 2):
                return False
            at += value if key & 7 == 2 else 0
            fields.add(key >> 3)
    except IndexError:
        return False
    return at == len(data) and 7 in fields


def read_flags(arguments: List[str], version: str) -> Flags:
    flags: Flags = {}
    for argument in arguments:  # one at a time: values come only after `=`
        try:
            parsed, rest = parse([argument], OPTIONS, version)
        except UsageError:
            parsed, rest = {}, [argument]
        if rest:
            out(usage(OPTIONS, version))
            refuse(f"Unknown option: {argument.replace('=', ' ', 1)}")
        flags.update(parsed)
    return flags


def precision_of(flags: Flags) -> str:
    """A GPU without INT8 only gets a warning."""
    has_int8 = (gpu() or {}).get("soc") not in ("t210", "t186")
    if "int8" in flags and not has_int8:
        log("W", "[TRT] Int8 support requested on hardware without native Int8 support")
    if has_int8 and ("int8" in flags or "best" in flags):
        return "int8"
    return "fp16" if "fp16" in flags or "best" in flags else "fp32"


def build(flags: Flags, version: str) -> Dict[str, Any]:
    failures = ("Failed to parse onnx file", "Parsing model failed", "Engine set up failed")
    try:
        with open(flags["onnx"], "rb") as file:
            model = file.read()
    except OSError:
        refuse(f"[TRT] Could not open file {flags['onnx']}", *failures)
    if not is_onnx(model) or fault("trtexec", "model-error"):
        refuse(f"[TRT] Failed to parse ONNX model from file: {flags['onnx']}", *failures)
    log("I", "[TRT] Local timing cache in use. Profiling results will not be stored.")
    launch("builder", 16)
    log("I", "[TRT] Some tactics do not have sufficient workspace memory to run.")
    log("I", "Engine built in 0.1 sec.")
    is_detailed = flags.get("profilingVerbosity") == "detailed"
    engine = {"version": version, "precision": precision_of(flags), "detailed": is_detailed}
    if "saveEngine" in flags:
        try:
            with open(flags["saveEngine"], "w") as saved:
                saved.write(MAGIC + json.dumps({"stand-in": "trtexec", **engine}))
        except OSError:
            refuse(f"Cannot open engine file: {flags['saveEngine']}", "Engine set up failed")
    return engine


def load(path: str, version: str) -> Dict[str, Any]:
    try:
        with open(path, errors="replace") as file:
            engine = dict(json.load(file)) if file.read(len(MAGIC)) == MAGIC else {}
    except OSError:
        refuse(f"Error opening engine file: {path}", "Engine set up failed")
    except ValueError:
        engine = {}
    if not engine or engine["version"] != version:
        tag = "Version" if engine else "Magic"
        refuse(
            "Error[1]: [stdArchiveReader.cpp::StdArchiveReader::40] Error Code 1: Serialization "
            f"(Serialization assertion failed.{tag} tag does not match)",
            "Engine deserialization failed",
            "Engine set up failed",
        )
    return engine


def uses_graph(flags: Flags, version: str) -> bool:
    """From TensorRT 11 on, inference goes through a CUDA graph unless that is turned off."""
    return "noCudaGraph" not in flags if numbers(version) >= (11,) else "useCudaGraph" in flags


def run(flags: Flags, version: str) -> None:
    if "onnx" not in flags and "loadEngine" not in flags:
        refuse("Model missing or format not recognized")
    log("I", "=== Model Options ===")
    log("I", f"Model: {flags.get('onnx', '')}")
    problem = gpu_problem()
    if problem:
        refuse(problem)
    engine = load(flags["loadEngine"], version) if "loadEngine" in flags else build(flags, version)
    if "exportLayerInfo" in flags:
        trtexec_report.export_layers(
            flags["exportLayerInfo"], engine["precision"], engine["detailed"]
        )
    if "buildOnly" in flags or "skipInference" in flags:
        return
    log("I", f"CUDA Graph: {'Enabled' if uses_graph(flags, version) else 'Disabled'}")
    log("I", "Starting inference")
    # --iterations is only a minimum: inference goes on until the time is up, here ten times sooner.
    seconds = float(flags.get("duration", 3)) + float(flags.get("warmUp", 200)) / 1000
    rounds = max(int(flags.get("iterations", 10)), int(seconds * 100))
    launch("inference", rounds, uses_graph(flags, version))
    keep_busy(seconds / 10)
    time.sleep(seconds / 10)
    report(flags, version, engine["precision"])


def report(flags: Flags, version: str, precision: str) -> None:
    is_11 = numbers(version) >= (11,)
    has_transfers = "includeDataTransfers" in flags if is_11 else "noDataTransfers" not in flags
    inferences = trtexec_report.trace(precision, has_transfers)
    times_layers = "exportProfile" in flags or "dumpProfile" in flags
    if (
        times_layers
        and numbers(version) >= (8, 4)
        and not is_11
        and "separateProfileRun" not in flags
    ):
        log(
            "I",
            "The e2e network timing is not reported since it is inaccurate due to the extra "
            "synchronizations when the profiler is enabled.",
        )
    else:
        trtexec_report.summary(inferences, flags, version, lambda text: log("I", text))
        if "exportTimes" in flags:
            trtexec_report.export_times(flags["exportTimes"], inferences, version)
    if "exportProfile" in flags:
        trtexec_report.export_profile(flags["exportProfile"], precision, version)


def main(arguments: List[str], version: str) -> int:
    major, minor, patch = numbers(version)
    code = f"{major}{minor:02}{patch:02}" if major >= 10 else f"{major}{minor}{patch:02}"
    bracket = f" [TensorRT v{code}]" if major >= 8 else ""
    title = f"TensorRT.trtexec{bracket} # {' '.join(sys.argv)}"
    out(f"&&&& RUNNING {title}")
    try:
        flags = read_flags(arguments, version)
        if "help" in flags or not flags:
            out(usage(OPTIONS, version))
            return 0
        run(flags, version)
    except Failed:
        out(f"&&&& FAILED {title}")
        return 1
    out(f"&&&& PASSED {title}")
    return 0
