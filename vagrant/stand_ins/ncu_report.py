"""ncu's pages, as tables and as CSV, with the columns and units of each version."""

from typing import Any, Callable, Dict, List, Tuple

from .common import Flags, gpu, localised

DURATION = "gpu__time_duration.sum"
LABELS = {DURATION: "Duration", "gpc__cycles_elapsed.max": "Elapsed Cycles"}
# The headers of ncu's section files, with the figures of a kernel that memory limits.
SECTIONS = {
    "SpeedOfLight": {
        "sm__throughput.avg.pct_of_peak_sustained_elapsed": ("%", 23.4),
        "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed": ("%", 86.1),
    },
    "LaunchStats": {"launch__waves_per_multiprocessor": ("", 12.25)},
    "Occupancy": {
        "sm__warps_active.avg.pct_of_peak_sustained_active": ("%", 93.7),
        "sm__maximum_warps_per_active_cycle_pct": ("%", 100.0),
    },
    "ComputeWorkloadAnalysis": {
        "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active": ("%", 0.0),
    },
}
CAPABILITY = {"t194": "7.2", "t234": "8.7", "t264": "11.0"}


def measure(metric: str, nanoseconds: int, flags: Flags, version: str) -> Tuple[str, str]:
    """The unit and the value."""
    if metric.startswith("gpu__time_duration"):
        second = "second" if version < "2024.2" else "s"
        if flags.get("print-units", flags.get("units")) == "base":
            return "n" + second, localised(nanoseconds)
        prefix, scale = ("m", 1e6) if nanoseconds >= 1e6 else ("u", 1e3)
        return prefix + second, localised(
            nanoseconds / scale, 6 if flags.get("page") == "raw" else 2
        )
    for section in SECTIONS.values():
        if metric in section:
            return section[metric][0], localised(section[metric][1], 2)
    if "cycles" in metric:
        return "cycle", localised(nanoseconds * 1.3)
    return ("%", localised(42.5, 2)) if "throughput" in metric else ("", "n/a")


def identity(index: int, pid: int, process: str, name: str, version: str) -> Dict[str, str]:
    columns = {"ID": str(index), "Process ID": str(pid), "Process Name": process}
    columns.update({"Host Name": "127.0.0.1", "Kernel Name": name})
    if version < "2022.4":
        columns["Kernel Time"] = "2022-Nov-21 09:10:01"
    columns.update({"Context": "1", "Stream": "7"})
    if version >= "2022.4":
        capability = CAPABILITY.get((gpu() or {}).get("soc", ""), "8.7")
        columns.update({"Block Size": "(128, 1, 1)", "Grid Size": "(5, 1, 1)"})
        columns.update({"Device": "0", "CC": capability})
    return columns


def show(report: Dict[str, Any], flags: Flags, version: str, say: Callable[[str], None]) -> None:
    def row(*cells: str) -> None:
        say(",".join('"' + cell.replace('"', '""') + '"' for cell in cells))

    metrics: List[str] = report["metrics"] or sorted(LABELS)
    raw = flags.get("page") == "raw"
    if raw and not report["metrics"]:
        metrics += [metric for name in report["sections"] for metric in SECTIONS.get(name, ())]
    if "import" in flags and "metrics" in flags:
        metrics = [metric for metric in metrics if metric in flags["metrics"].split(",")]
    section = "GPU Speed Of Light" + " Throughput" * (version >= "2021.2")
    section = "Command line profiler metrics" if report["metrics"] else section
    labels = metrics if raw or report["metrics"] else [LABELS[metric] for metric in metrics]
    for index, (pid, nanoseconds, name, _) in enumerate(report["launches"]):
        columns = identity(index, pid, report["process"], name, version)
        measures = [measure(metric, nanoseconds, flags, version) for metric in metrics]
        if "csv" not in flags:
            if index == 0:
                say(f"[{pid}] {report['process']}@127.0.0.1")
            say(f"  {name}, Context 1, Stream 7\n    Section: {section}")
            for label, (unit, value) in zip(labels, measures):
                say(f"    {label:<50} {unit:>15} {value:>20}")
        elif raw:
            if index == 0:
                row(*columns, *labels)
                row(*[""] * len(columns), *(unit for unit, _ in measures))
            row(*columns.values(), *(value for _, value in measures))
        else:
            if index == 0:
                row(*columns, "Section Name", "Metric Name", "Metric Unit", "Metric Value")
            for label, (unit, value) in zip(labels, measures):
                row(*columns.values(), section, label, unit, value)
