"""The command line behind benches/run."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from practice.system import LabError

from . import logs, network
from .cases import Cases
from .results import Result
from .tools import Programs

CASES: dict[str, Callable[[Cases], Result]] = {
    "one": lambda cases: cases.no_change("No change, one board", 1.3, (21, 5)),
    "far": lambda cases: cases.no_change("No change, 50 ms away", 1.4, (15, 3), round_trip=0.05),
    "150": lambda cases: cases.no_change("No change, 150 steps", 1.5, (21, 0), times=10),
    "20": lambda cases: cases.no_change("No change, 20 boards", 1.3, (9, 1), boards=20),
    "100": lambda cases: cases.no_change("No change, 100 boards", 1.3, (5, 0), boards=100),
    "first": lambda cases: cases.first_apply("First apply, with the guard", (7, 3)),
    "first-far": lambda cases: cases.first_apply("First apply, 50 ms away", (5, 3), 0.05),
    "orin-dev": Cases.orin_dev,
    "upload": lambda cases: cases.upload("1 GB upload", durable=False),
    "upload-fsync": lambda cases: cases.upload("1 GB upload, with real fsync", durable=True),
    "explain": lambda cases: cases.explain("explain, 100 MB", logs.ORDINARY),
    "explain-errors": lambda cases: cases.explain("explain, 100 MB of errors", logs.ERRORS),
    "analyze": lambda cases: cases.analyze("analyze, a million kernels", times=1),
    "analyze-10x": lambda cases: cases.analyze("analyze, ten million kernels", times=10),
}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="benches/run",
        description="Prints medians and ratios, and exits 1 if a target is missed.",
        epilog="docs/speed.md describes the cases. JSETUP=FILE times that binary in place of a fresh release build.",
    )
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: {', '.join(CASES)}")
    parser.add_argument("--runs", type=int, metavar="N", help="of jsetup, and of ssh or grep")
    parser.add_argument("--peer-runs", type=int, metavar="N", help="of each peer; 0 for none")
    parser.add_argument(
        "-o", action="append", default=[], metavar="SETTING", help="a line for ssh_config"
    )
    parser.add_argument("--jsetup", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--peers-venv", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - CASES.keys():
        parser.error(f"no such case: {', '.join(unknown)}; there are {', '.join(CASES)}")

    network.leave_the_hosts_network()
    programs = Programs(arguments.jsetup, arguments.peers_venv, arguments.o)
    cases = Cases(programs, arguments.runs, arguments.peer_runs)
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n", flush=True)
    missed = False
    for name in arguments.cases or CASES:
        result = CASES[name](cases)
        print(result.text(), flush=True)
        missed |= any(figure.is_missed() for figure in result.figures)
    return int(missed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except LabError as error:
        sys.exit(f"benches/run: {error}")
