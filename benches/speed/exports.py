"""Large SQLite exports for `analyze`, the same on every run, and the real nsys that reads them."""

from __future__ import annotations

import csv
import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from practice.system import run

NSYS_PACKAGE, NSYS = "2025.3.1.4", "env/nsight-compute-2025.3.1/host/target-linux-x64/nsys"
NAMES, STREAMS, LAUNCH_CALL, PROCESS = 200, 2, 1000, 281487861612544

# The tables as nsys 2025.3 exports them. Only these columns differ between kernels.
KERNEL_COLUMNS = "start, end, streamId, correlationId, demangledName, shortName, mangledName"
KERNEL_TABLE = f"""
    start INTEGER NOT NULL, end INTEGER NOT NULL, deviceId DEFAULT 0, contextId DEFAULT 1,
    greenContextId, streamId, correlationId, globalPid DEFAULT {PROCESS}, demangledName INTEGER,
    shortName INTEGER, mangledName INTEGER, launchType DEFAULT 1, cacheConfig DEFAULT 1,
    registersPerThread DEFAULT 64, gridX DEFAULT 392, gridY DEFAULT 2, gridZ DEFAULT 1,
    blockX DEFAULT 128, blockY DEFAULT 1, blockZ DEFAULT 1, staticSharedMemory DEFAULT 0,
    dynamicSharedMemory DEFAULT 49152, localMemoryPerThread DEFAULT 0,
    localMemoryTotal DEFAULT 18874368, gridId DEFAULT 7, sharedMemoryExecuted DEFAULT 102400,
    graphNodeId, sharedMemoryLimitConfig DEFAULT 0"""
SCHEMA = f"""
    PRAGMA journal_mode = OFF;
    CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL ({KERNEL_TABLE});
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (
        start INTEGER NOT NULL, end INTEGER NOT NULL, eventClass, globalTid, correlationId,
        nameId INTEGER, returnValue, callchainId);"""
# Each kernel has the call that launched it, as in a real trace.
CALLS = f"""
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME
    SELECT start - 30000, start - 9000, 0, globalPid + 1, correlationId, {LAUNCH_CALL}, 0, NULL
    FROM CUPTI_ACTIVITY_KIND_KERNEL"""


def launches(count: int) -> Iterator[tuple[int, ...]]:
    """The streams overlap, so the rows are not quite in the order of their starts."""
    draw = random.Random(1)
    free_at = [10**9] * STREAMS
    for launch in range(count):
        stream, name = launch % STREAMS, draw.randrange(NAMES)
        start = free_at[stream] + draw.randrange(1000, 200_000)
        free_at[stream] = start + draw.randrange(2000, 60_000)
        yield start, free_at[stream], stream + 7, launch, name, name, name


def write_export(path: Path, kernels: int) -> int:
    """Returns the total time of the kernels."""
    names = [(n, f"void gemm_kernel<float, (int){n}>(const T1 *, T1 *)") for n in range(NAMES)]
    names.append((LAUNCH_CALL, "cudaLaunchKernel_v7000"))
    with closing(sqlite3.connect(path)) as export:
        export.executescript(SCHEMA)
        export.executemany("INSERT INTO StringIds VALUES (?, ?)", names)
        insert = f"INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL ({KERNEL_COLUMNS}) VALUES (?,?,?,?,?,?,?)"
        export.executemany(insert, launches(kernels))
        export.execute(CALLS)
        export.commit()
        total = "SELECT sum(end - start) FROM CUPTI_ACTIVITY_KIND_KERNEL"
        return int(export.execute(total).fetchone()[0])


def kernel_summary(export: Path, home: Path) -> tuple[str | Path, ...]:
    """The command of the real nsys, with no network, and no sight of other processes."""
    unpack = Path(__file__).parents[2] / "tests/tools/real-tools.sh"
    nsys = Path(run(unpack, "conda", NSYS_PACKAGE).decode().strip()) / NSYS
    alone = ("unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc")
    script = 'ip link set lo up && mount -t tmpfs tmpfs /dev/shm && "$0" "$@"'
    variables = (f"HOME={home}", f"TMPDIR={home}", "LC_ALL=C", "PATH=/usr/bin:/bin:/usr/sbin:/sbin")
    report = ("stats", "--quiet", "--report", "cuda_gpu_kern_sum", "--format", "csv", export)
    return ("env", "-i", *variables, *alone, "sh", "-c", script, nsys, *report)


def total_of(summary: str) -> int:
    return sum(
        int(row[1]) for row in csv.reader(summary.splitlines()) if row and row[0][0].isdigit()
    )
