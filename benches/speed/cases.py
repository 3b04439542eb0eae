"""The measurements, each with its target."""

from __future__ import annotations

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from practice.system import LabError, run

from . import exports, logs
from .job import job
from .measure import Command, Contender, Timing, interleaved
from .results import Figure, Result
from .tools import BARE, JSETUP, PEERS, Programs, on_fresh_boards

MEMORY_LIMIT = 50
UPLOAD_BYTES = 10**9
KERNELS, ANALYZE_MEMORY_LIMIT, NSYS = 10**6, 200, "nsys stats"


def ratio(timings: dict[str, Timing], to: str, limit: float, of: str = JSETUP) -> Figure:
    return Figure(f"{of} / {to}", timings[of].median / timings[to].median, limit)


@dataclass
class Cases:
    programs: Programs
    # Overrides of each case's own number of runs.
    runs: int | None
    peer_runs: int | None

    def turns(self, floor: str, runs: int, peer_runs: int = 0) -> dict[str, int]:
        peer_runs = peer_runs if self.peer_runs is None else self.peer_runs
        turns = dict.fromkeys((floor, JSETUP), self.runs or runs)
        return turns | dict.fromkeys(PEERS if peer_runs else (), peer_runs)

    def no_change(
        self,
        title: str,
        limit: float,
        runs: tuple[int, int],
        boards: int = 1,
        times: int = 1,
        round_trip: float = 0,
    ) -> Result:
        wanted, turns = job(times), self.turns(BARE, *runs)
        with on_fresh_boards(self.programs, boards, round_trip) as tools:
            contenders = {name: tools.doing(wanted, name) for name in turns}
            # Written as the peers would: jsetup leaves defaults and comments alone.
            edits = "".join(f"s/^#?{key} .*/{key} {value}/;" for key, value in wanted.sshd.items())
            for board in tools.boards:
                board.sh(f"sed -Ei '{edits}' /etc/ssh/sshd_config")
            contenders[JSETUP].seconds()
            before = [board.sh(wanted.check()) for board in tools.boards]
            contenders[BARE].seconds()

            def time_one(name: str) -> float:
                return contenders[name].seconds()

            timings = interleaved(turns, time_one)
            memory = contenders[JSETUP].peak_megabytes()
            for board, state in zip(tools.boards, before):
                if written := {*board.sh(wanted.check()).splitlines()} - {*state.splitlines()}:
                    raise LabError(f"a run that should have changed nothing wrote {written}")
        figures = [ratio(timings, BARE, limit), Figure("jsetup's peak MB", memory, MEMORY_LIMIT)]
        return Result(title, timings, figures)

    def first_apply(self, title: str, runs: tuple[int, int], round_trip: float = 0) -> Result:
        wanted = job(root_login="no")
        # A usual practice board skips fsync, of which jsetup makes many and the peers few.
        syncing = f"{JSETUP}, real fsync"

        def time_one(name: str) -> float:
            with on_fresh_boards(self.programs, 1, round_trip, durable=name == syncing) as tools:
                # The first login after a boot is slower, whoever makes it.
                tools.doing(wanted, BARE).seconds()
                os.sync()
                seconds = tools.doing(wanted, JSETUP if name == syncing else name).seconds()
                if name != BARE:
                    tools.boards[0].sh(wanted.check())
                return seconds

        turns = self.turns(BARE, *runs)
        timings = interleaved(turns | {syncing: turns[JSETUP]}, time_one)
        fastest = sorted(timings.keys() & PEERS, key=lambda name: timings[name].median)[:1]
        figures = [ratio(timings, peer, 1 / 3, of) for peer in fastest for of in (JSETUP, syncing)]
        if not round_trip:
            figures.insert(0, ratio(timings, BARE, 3.5))
        return Result(title, timings, figures)

    def orin_dev(self) -> Result:
        with on_fresh_boards(self.programs) as tools:
            (board,) = tools.boards
            mirror = {"from": "https://repo.download.nvidia.com/jetson"}
            mirror |= {"to": f"{board.about['url']}/jetson", "key": board.about["mirror_key"]}
            history = "cat /var/log/apt/history.log | grep -c ^Start-Date || :"
            before = int(board.sh(history))
            tools.jsetup({"extends": "builtin:orin-dev.yaml", "mirrors": [mirror]}).seconds()
            transactions = int(board.sh(history)) - before
            requests = Path(board.about["requests"]).read_text()
        updates = requests.count("/jetson/common/dists/r35.1/InRelease")
        if not updates or not transactions:
            raise LabError("apt's work was not seen, so it cannot be counted")
        figures = [Figure("apt-get updates", updates, 1), Figure("transactions", transactions, 1)]
        return Result("First apply of orin-dev.yaml", figures=figures)

    def upload(self, title: str, durable: bool) -> Result:
        path, floor = "/var/tmp/upload", "ssh cat; sync" if durable else "ssh cat"
        with on_fresh_boards(self.programs, durable=durable) as tools:
            (board,), source = tools.boards, tools.folder / "upload"
            with source.open("wb") as file:
                file.writelines(os.urandom(10**6) for _ in range(UPLOAD_BYTES // 10**6))
            digest = run("sha256sum", source).decode()[:64]
            jsetup = tools.jsetup({"steps": [{"file": {"path": path, "source": source.name}}]})
            cat = tools.ssh(f"cat >{path}" + f" && sync {path}" * durable, source)

            def time_one(name: str) -> float:
                board.sh(f"rm -f {path}")
                os.sync()
                seconds = (jsetup if name == JSETUP else cat).seconds()
                if board.sh(f"openssl sha256 -r {path}")[:64] != digest:
                    raise LabError(f"{name} did not deliver the file")
                return seconds

            turns = dict.fromkeys((floor, JSETUP), self.runs or 7)
            timings = interleaved(turns, time_one)
            received = "cat /sys/class/net/bench*/statistics/rx_bytes"
            before = int(board.sh(received))
            again = jsetup.seconds()
            sent_again = (int(board.sh(received)) - before) / 1e6
            board.sh(f"rm {path}")
            memory = jsetup.peak_megabytes()
        figures = [ratio(timings, floor, 1.2), Figure("jsetup's peak MB", memory, MEMORY_LIMIT)]
        figures += [Figure("MB sent when unchanged", sent_again, 1)]
        figures += [Figure(f"unchanged / {floor}", again / timings[floor].median)]
        return Result(title, timings, figures)

    def explain(self, title: str, shapes: list[str]) -> Result:
        with tempfile.TemporaryDirectory(prefix="bench-") as folder:
            log = Path(folder) / "log"
            logs.write_log(log, shapes)
            explain = (self.programs.jsetup, "explain", log)
            if logs.CAUSE.encode() not in run(*explain):
                raise LabError("explain missed the error in the log's last line")
            contenders = {
                "grep -c": Contender([Command(("grep", "-c", logs.MESSAGE, log), {})]),
                JSETUP: Contender([Command(explain, {})]),
            }
            turns = dict.fromkeys(contenders, self.runs or 15)
            timings = interleaved(turns, lambda name: contenders[name].seconds())
            memory = contenders[JSETUP].peak_megabytes()
        figures = [ratio(timings, "grep -c", 20), Figure("jsetup's peak MB", memory, MEMORY_LIMIT)]
        return Result(title, timings, figures)

    def analyze(self, title: str, times: int) -> Result:
        """On a larger export, jsetup is also timed on the usual one, to show how it grows."""
        usual = f"{JSETUP}, a million"
        with tempfile.TemporaryDirectory(prefix="bench-") as name:
            folder = Path(name)
            export, small = folder / "export.sqlite", folder / "small.sqlite"
            written = exports.write_export(export, KERNELS * times)
            analyze = (self.programs.jsetup, "analyze")
            summary = exports.kernel_summary(export, folder)
            if exports.total_of(run(*summary).decode()) != written:
                raise LabError("nsys did not add up the kernels that were written")
            if json.loads(run(*analyze, "--json", export))["gpu"]["kernel_ns"] != written:
                raise LabError("analyze and nsys disagree on the kernels' time")
            contenders = {
                NSYS: Contender([Command(summary)]),
                JSETUP: Contender([Command((*analyze, export), {})]),
            }
            if times > 1:
                exports.write_export(small, KERNELS)
                contenders[usual] = Contender([Command((*analyze, small), {})])
            turns = dict.fromkeys(contenders, self.runs or (9 if times == 1 else 3))
            timings = interleaved(turns, lambda name: contenders[name].seconds())
            memory = contenders[JSETUP].peak_megabytes()
        figures = [ratio(timings, NSYS, 0.5)]
        figures += [Figure("jsetup's peak MB", memory, ANALYZE_MEMORY_LIMIT)]
        figures += [ratio(timings, usual, 1.2 * times)] if times > 1 else []
        return Result(title, timings, figures)
