"""How a profiler learns of kernels: the program that it starts reports each launch.

The program appends the line `PID NANOSECONDS NAME` to the file that $STAND_IN_LAUNCHES names.
The line `PID COUNT [graph]` says that the next COUNT kernels are one launch of a CUDA graph.
"""

import os
import signal
import time
from contextlib import suppress
from typing import Callable, Dict, List, NamedTuple, Optional

from .common import fault, gpu

VARIABLE = "STAND_IN_LAUNCHES"
GRAPH = "[graph]"


class Launch(NamedTuple):
    pid: int
    nanoseconds: int
    name: str
    graph: int = 0  # the number of the graph launch that this kernel is part of, if any


def gpu_problem() -> Optional[str]:
    """Why a CUDA program could not start here."""
    if gpu() and os.access("/dev/nvmap", os.R_OK | os.W_OK):
        return None
    denied = "NvRmMemInitNvmap failed with Permission denied\n" if gpu() else ""
    return denied + "Cuda failure: no CUDA-capable device is detected"


def launch(group: str, rounds: int = 1, as_graph: bool = False) -> None:
    """Launches each of the board's kernels of one group; the first of them takes longest."""
    board, path = gpu(), os.environ.get(VARIABLE)
    if board and path:
        kernels = enumerate(board["kernels"][group], 1)
        lines = "".join(f"{os.getpid()} {49152 // rank} {name}\n" for rank, name in kernels)
        if as_graph:
            lines = f"{os.getpid()} {len(board['kernels'][group])} {GRAPH}\n{lines}"
        # A program may outlive its profiler.
        with suppress(FileNotFoundError), open(path, "a") as file:
            file.write(lines * rounds)


def find_program(name: str) -> Optional[str]:
    candidates = [name] if "/" in name else [f"{d}/{name}" for d in os.get_exec_path()]
    return next((c for c in candidates if os.path.isfile(c) and os.access(c, os.X_OK)), None)


def hang() -> None:
    """Never ends, and leaves a child in a session of its own, as the real agents do."""
    if os.fork() == 0:
        os.setsid()
        os.execv("/bin/sleep", ["stand-in-agent", "86400"])
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    time.sleep(86400)


class Session:
    """One run of a program under a profiler."""

    def __init__(
        self, tool: str, command: List[str], children: bool, environment: Dict[str, str]
    ) -> None:
        if fault(tool, "hang"):
            hang()
        self.blind, self.children, self.interrupted = fault(tool, "no-kernels"), children, False
        # Outside TMPDIR and open to all, since the program may run as another user.
        self.directory = f"/dev/shm/stand-in-{os.urandom(8).hex()}"
        os.mkdir(self.directory)
        os.chmod(self.directory, 0o711)
        self.path = f"{self.directory}/launches"
        self.file = open(self.path, "x+")  # noqa: SIM115 - read until the program ends
        os.chmod(self.path, 0o666)
        self.pid = os.fork()
        if self.pid == 0:
            try:
                signal.signal(signal.SIGPIPE, signal.SIG_DFL)
                os.execvpe(command[0], command, {**environment, VARIABLE: self.path})
            finally:
                os._exit(127)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda received, _: self.stop(received))

    def stop(self, number: int = signal.SIGTERM) -> None:
        if not self.interrupted:
            self.interrupted = True
            os.kill(self.pid, number)

    def watch(
        self, on_launch: Callable[[Launch], None], seconds: float = 0, delay: float = 0
    ) -> int:
        """Returns the program's exit status. Launches count after `delay`, and `seconds` later, if
        that is given, the program gets SIGTERM and is not waited for."""
        began, pending = time.monotonic() + delay, ""
        graphs, nodes_left = 0, 0
        while True:
            ended, status = os.waitpid(self.pid, os.WNOHANG)
            if ended:
                self.interrupted = True
            *lines, pending = (pending + self.file.read()).split("\n")
            for line in lines:
                pid, nanoseconds, name = line.split(" ", 2)
                if name == GRAPH:
                    graphs, nodes_left = graphs + 1, int(nanoseconds)
                    continue
                graph, nodes_left = graphs if nodes_left else 0, max(nodes_left - 1, 0)
                is_seen = not self.blind and time.monotonic() >= began
                if is_seen and (self.children or int(pid) == self.pid):
                    on_launch(Launch(int(pid), int(nanoseconds), name, graph))
            if ended:
                break
            if seconds and time.monotonic() - began > seconds:
                self.stop()
                status = signal.SIGTERM
                break
            time.sleep(0.02)
        os.unlink(self.path)
        os.rmdir(self.directory)
        return os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)


def by_kernel(launches: List[Launch]) -> Dict[str, List[int]]:
    """Each kernel's durations, the largest total first."""
    durations: Dict[str, List[int]] = {}
    for _, nanoseconds, name, _ in launches:
        durations.setdefault(name, []).append(nanoseconds)
    return dict(sorted(durations.items(), key=lambda item: -sum(item[1])))
