"""`nsys export`, which writes the SQLite tables of the real tool."""

import os
import sqlite3
from typing import Any, Dict, List

from .common import Flags, fail, load_report, numbers
from .launches import Launch, by_kernel

KERNELS = "CUPTI_ACTIVITY_KIND_KERNEL"
GRAPHS = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE"
COPIES = "CUPTI_ACTIVITY_KIND_MEMCPY"
CALLS = "CUPTI_ACTIVITY_KIND_RUNTIME"
LAUNCH = "cudaLaunchKernel_v7000"
SHARED_COLUMNS = "start end deviceId contextId streamId correlationId globalPid"
COLUMNS = {
    KERNELS: f"""{SHARED_COLUMNS} demangledName shortName launchType cacheConfig registersPerThread
        gridX gridY gridZ blockX blockY blockZ staticSharedMemory dynamicSharedMemory
        localMemoryPerThread localMemoryTotal gridId sharedMemoryExecuted graphNodeId""",
    GRAPHS: f"{SHARED_COLUMNS} graphId graphExecId",
    COPIES: f"{SHARED_COLUMNS} bytes copyKind srcKind dstKind",
    CALLS: "start end eventClass globalTid correlationId nameId returnValue",
}


def short_name(name: str) -> str:
    return name.partition("(")[0].partition("<")[0].split()[-1]


def tables(launches: List[Launch], whole_graphs: bool, strings: List[str]) -> Dict[str, List[Any]]:
    """Lays the launches end to end. The kernels of one graph launch share a correlation id."""
    kernels: List[Any] = []
    graphs: Dict[int, Any] = {}
    clock = 1_000_000
    for index, launch in enumerate(launches, 1):
        row = {
            "start": clock,
            "end": clock + launch.nanoseconds,
            "correlationId": 2 * launch.graph or 2 * index + 1,
            "globalPid": launch.pid << 24,
        }
        clock += launch.nanoseconds
        if launch.graph and whole_graphs:
            graphs.setdefault(launch.graph, {**row, "graphId": 1, "graphExecId": 2})["end"] = clock
            continue
        names = {"demangledName": launch.name, "shortName": short_name(launch.name)}
        ids = {column: strings.index(name) for column, name in names.items()}
        kernels.append({**row, **ids, "graphNodeId": (1 << 32) + index if launch.graph else None})
    launched = {"nameId": strings.index(LAUNCH), "returnValue": 0}
    calls = [
        {**k, **launched, "start": k["start"] - 9000, "end": k["start"] - 4000} for k in kernels
    ]
    # One copy from pinned memory comes before the first kernel.
    upload = {"start": 998_000, "end": 1_000_000, "bytes": 3136, "copyKind": 1, "dstKind": 2}
    copies = [upload] if launches else []
    return {KERNELS: kernels, GRAPHS: list(graphs.values()), COPIES: copies, CALLS: calls}


def write_sqlite(source: str, path: str, version: str) -> None:
    if not os.path.exists(source):
        fail(f"ERROR: Specified input file ({source}) does not exist.")
    report = load_report(source, "nsys")
    if not report:
        fail("Exportation error: Invalid version prefix.")
    if numbers(report["version"])[:2] > numbers(version)[:2]:
        fail("Exportation error: Version not supported: 36398880")
    if not os.access(os.path.dirname(os.path.abspath(path)), os.W_OK):
        fail(f"Exportation error: Failed to create '{path}': Permission denied.")
    if os.path.exists(path):
        os.unlink(path)
    launches = [Launch(*launch) for launch in report["launches"]]
    names = list(by_kernel(launches))
    # As in the real export, the environment is among the strings.
    strings = [ascii(f"{name}={value}")[1:-1] for name, value in report["environment"].items()]
    strings += names + [short_name(name) for name in names] + [LAUNCH]
    with sqlite3.connect(path) as database:
        database.execute("CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT NOT NULL)")
        database.executemany("INSERT INTO StringIds VALUES (?, ?)", enumerate(strings))
        for table, rows in tables(launches, report["whole_graphs"], strings).items():
            if not rows:  # a table without rows is absent
                continue
            columns = COLUMNS[table].split()
            database.execute(f"CREATE TABLE {table} ({' INTEGER, '.join(columns)} INTEGER)")
            insert = f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})"
            database.executemany(insert, ([row.get(c, 1) for c in columns] for row in rows))


def export(flags: Flags, files: List[str], version: str) -> int:
    path = flags.get("output", os.path.basename(files[0]).rpartition(".")[0])
    path += "" if path.endswith(".sqlite") else ".sqlite"
    if os.path.exists(path) and flags.get("force-overwrite") != "true":
        fail(f"Failed to create '{path}': File exists.")
    write_sqlite(files[0], path, version)
    return 0
