"""trtexec's summary and exports, in the forms of each version's sampleReporting.cpp.

The times are those of ResNet-18 on an Orin Nano. They grow as the power mode lowers the GPU's clock.
"""

import json
import random
import statistics
from typing import Callable, Dict, List, Tuple

from .common import Flags, numbers
from .hardware import GPU_MAX, gpu_max

COMPUTE_MS = {"fp32": 1.55, "fp16": 0.75, "int8": 0.46}
FORMATS = {
    "fp32": "Row major linear FP32",
    "fp16": "Channel major FP16 format where channel % 8 == 0",
    "int8": "Thirty-two wide channel vectorized row major Int8 format",
}
# Each layer's name, type and share of the time.
LAYERS = (
    ("Conv_0 + Relu_1", "CaskConvolution", 0.34),
    ("MaxPool_2", "CaskPooling", 0.08),
    ("Conv_3 + Add_4 + Relu_5", "CaskConvolution", 0.51),
    ("Gemm_6", "CaskGemmConvolution", 0.07),
)
# A real run has thousands, which would only slow the tests.
MOST_TRACED = 200

Inference = Dict[str, float]


def compute_ms(precision: str) -> float:
    return float(COMPUTE_MS[precision] * (GPU_MAX / gpu_max()) ** 0.85)


def trace(precision: str, has_transfers: bool) -> List[Inference]:
    """Runs differ by up to 1%, and the inferences of one run by less."""
    typical = compute_ms(precision) * random.uniform(0.995, 1.005)
    times = {"enq": 0.21, "h2d": 0.04 * has_transfers, "d2h": 0.005 * has_transfers}
    inferences = []
    for _ in range(MOST_TRACED):
        one = {key: ms * random.gauss(1, 0.02) for key, ms in times.items()}
        one["compute"] = typical * random.gauss(1, 0.003)
        inferences.append({**one, "latency": one["h2d"] + one["compute"] + one["d2h"]})
    return inferences


def figures(inferences: List[Inference], key: str) -> List[Tuple[str, float]]:
    times = sorted(one[key] for one in inferences)
    basic = {"min": times[0], "max": times[-1], "mean": statistics.mean(times)}
    ranks = {f"percentile({rank}%)": times[len(times) * rank // 100] for rank in (90, 95, 99)}
    return list({**basic, "median": statistics.median(times), **ranks}.items())


def summary(
    inferences: List[Inference], flags: Flags, version: str, say: Callable[[str], None]
) -> None:
    each = statistics.mean(one["compute"] for one in inferences)
    warm_up = int(flags.get("warmUp", 200))
    count = max(
        int(flags.get("iterations", 10)), int(float(flags.get("duration", 3)) * 1000 / each)
    )
    seconds = count * each / 1000
    say(f"Warmup completed {int(warm_up / each)} queries over {warm_up} ms")
    say(f"Timing trace has {count} queries over {seconds:g} s")
    if numbers(version) < (8,):
        for title, key in (("Host Latency", "latency"), ("GPU Compute", "compute")):
            say(title)
            *basic, _, _, (_, p99) = figures(inferences, key)
            for name, ms in basic:
                say(f"{name}: {ms:g} ms" + f" (end to end {ms + 0.01:g} ms)" * (key == "latency"))
            say(f"percentile: {p99:g} ms at 99%")
            if key == "latency":
                say(f"throughput: {count / seconds:g} qps")
                say(f"walltime: {seconds:g} s")
        say(f"total compute time: {seconds:g} s")
        return
    say("=== Performance summary ===")
    say(f"Throughput: {count / seconds:g} qps")
    titles = ("Latency", "Enqueue Time", "H2D Latency", "GPU Compute Time", "D2H Latency")
    for title, key in zip(titles, ("latency", "enq", "h2d", "compute", "d2h")):
        shown = figures(inferences, key)
        if numbers(version) < (8, 5):
            del shown[4:6]
        say(f"{title}: " + ", ".join(f"{name} = {ms:g} ms" for name, ms in shown))
    say(f"Total Host Walltime: {seconds:g} s")
    say(f"Total GPU Compute Time: {seconds:g} s")


def write_array(path: str, rows: List[Dict[str, object]]) -> None:
    def text(value: object) -> str:
        return f"{value:g}" if isinstance(value, float) else json.dumps(value)

    cells = (", ".join(f'"{key}" : {text(value)}' for key, value in row.items()) for row in rows)
    with open(path, "w") as file:
        file.write("[\n  " + ", ".join(f"{{ {row} }}\n" for row in cells) + "]\n")


def export_times(path: str, inferences: List[Inference], version: str) -> None:
    into, back = ("In", "Out") if numbers(version) < (8,) else ("H2d", "D2h")
    rows: List[Dict[str, object]] = []
    clock = 0.0
    for one in inferences:
        row: Dict[str, object] = {"startEnqMs": clock, "endEnqMs": clock + one["enq"]}
        stages = ((into, "h2d"), ("Compute", "compute"), (back, "d2h"))
        at = clock
        for name, key in stages:
            row.update({f"start{name}Ms": at, f"end{name}Ms": at + one[key]})
            at += one[key]
        row.update({f"{name.lower()}Ms": one[key] for name, key in stages})
        row["latencyMs"] = one["latency"]
        if numbers(version) < (8, 4):
            row["endToEndMs"] = one["latency"] + 0.01
        rows.append(row)
        clock += one["compute"]
    write_array(path, rows)


def export_profile(path: str, precision: str, version: str) -> None:
    rows: List[Dict[str, object]] = [{"count": MOST_TRACED}]
    for name, _, share in LAYERS:
        # Timing a layer slows it.
        ms = compute_ms(precision) * share * 1.04
        row: Dict[str, object] = {"name": name, "timeMs": ms * MOST_TRACED, "averageMs": ms}
        if numbers(version) >= (8, 4):
            row["medianMs"] = ms
        rows.append({**row, "percentage": share * 100})
    write_array(path, rows)


def export_layers(path: str, precision: str, is_detailed: bool) -> None:
    """An engine that was not built with detailed verbosity tells only the names."""
    tensors = [{"Name": "x", "Dimensions": [1, 64, 56, 56], "Format/Datatype": FORMATS[precision]}]
    layers = [
        {"Name": name, "LayerType": kind, "Inputs": tensors, "Outputs": tensors}
        if is_detailed
        else name
        for name, kind, _ in LAYERS
    ]
    with open(path, "w") as file:
        json.dump({"Layers": layers, "Bindings": ["x", "y"]}, file)
