"""A CUDA program: lab-cuda-app [--rounds N] [--graphs N] [--seconds S] [--exit STATUS] [--loop]."""

import time
from typing import List

from .common import UsageError, fail, out, parse
from .hardware import keep_busy
from .launches import gpu_problem, launch


def main(arguments: List[str]) -> int:
    try:
        flags, _ = parse(arguments, "rounds= graphs= seconds= exit= loop", "1")
    except UsageError:
        fail(str(__doc__), 2)
    problem = gpu_problem()
    if problem:
        fail(problem)
    launch("program", int(flags.get("rounds", 3)))
    launch("inference", int(flags.get("graphs", 0)), as_graph=True)
    out("lab-cuda-app: kernels launched")
    while "loop" in flags:
        keep_busy(0.2)
        time.sleep(0.1)
        launch("program")
    time.sleep(float(flags.get("seconds", 0)))
    return int(flags.get("exit", 0))
