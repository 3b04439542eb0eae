"""Nsight Compute's command line: ncu, or nv-nsight-cu-cli in 2019.5."""

import os
import re
import stat
import sys
from typing import Any, Dict, List, NoReturn, Optional

from . import common, ncu_report
from .common import Flags, UsageError, fail, fault, numbers, out
from .launches import Launch, Session, find_program

OPTIONS = """
    help,h version,v mode= port,p= max-connections= hostname= target-processes= support-32bit
    injection-path-32= injection-path-64= nvtx nvtx-include= nvtx-exclude= devices= kernel-id=
    kernel-regex,k=@0-2021.1 kernel-name,k=@2021.1 kernel-regex-base=@0-2022 kill=
    kernel-name-base=@2021.1 launch-count,c= launch-skip,s= launch-skip-before-match= set=
    section= section-folder= section-folder-recursive= list-sets list-sections list-chips
    list-metrics query-metrics metrics= profile-from-start= disable-profiler-start-stop
    cache-control= clock-control= replay-mode=@2020.2 apply-rules= rule= sampling-interval=
    import-source=@2020.3 check-exit-code=@2020.3 graph-profiling=@2022.4 config-file=@2023.1
    call-stack@2020.2 export,o= force-overwrite,f import,i= csv page= details-all quiet
    log-file=@2020.2 units=@0-2022 print-units=@2020.1 fp@0-2022 print-fp@2020.1 summary=@0-2022
    print-summary=@2020.1 print-kernel-base=@2020.1 print-details=@2022.4
    target-processes-filter=@2021.3
"""

# The newest release that each CUDA driver takes.
NEWEST_FOR_DRIVER = {"10": "2020", "11": "2023", "12": "2025"}


def error(text: str, status: int = 1) -> NoReturn:
    fail(f"==ERROR== {text}", status, out)


def usage_error(problem: str, version: str) -> NoReturn:
    advice = "Use --help for further details."
    if version < "2022.4":
        fail(f"{problem}\n{advice}", 255, out)
    error(f"{problem}. {advice}")


def main(arguments: List[str], version: str, target: str) -> int:
    board = common.gpu()
    if target.endswith("-a64") != bool(board):
        fail(f"{sys.argv[0]}: cannot execute binary file: Exec format error", 126)
    options = common.offered("ncu", OPTIONS)
    try:
        flags, command = common.parse(arguments, options, version)
    except UsageError as bad:
        lacking = f"the required argument for option '{bad.option}' is missing"
        problem = lacking if bad.lacks_value else f"unrecognised option '{bad.option}'"
        usage_error(problem, version)
    invalid = common.with_hidden_value("ncu", flags)
    if invalid:
        usage_error(f"the argument for option '--{invalid}' is invalid", version)
    if "version" in flags:
        out("NVIDIA (R) Nsight Compute Command Line Profiler (stand-in)")
        build = f"{version}.0 (build 1) (public-release)"
        out(f"Version {version + ' (Build 1)' if version < '2020' else build}")
        return 0
    if "help" in flags or not arguments:
        out(f"usage: ncu [options] [program] [program-arguments]\n{common.usage(options, version)}")
        return 0
    if "import" in flags:
        ncu_report.show(load(flags["import"], version), flags, version, out)
        return 0
    if board and os.geteuid() != 0 and version >= "2020":
        out(
            "==WARNING== Insufficient privileges to launch app for profiling. "
            "Launch app with root privileges"
        )
        return 0
    if any(flag.startswith(("list-", "query-")) for flag in flags):
        out("gv11b, ga10b" if "list-chips" in flags else "SpeedOfLight")
        return 0
    if not command:
        error("No application specified. Use --help for further details.")
    if not find_program(command[0]):
        error(f"'{command[0]}' does not exist or is not an executable.")
    return Profile(flags, version, refusal(board, version, target)).run(command)


def load(path: str, version: str) -> Dict[str, Any]:
    report = common.load_report(path, "ncu")
    if not report and os.path.exists(path):
        out("==ERROR== The file is not an Nsight Compute profiler report.")
    if not report or numbers(report["version"])[:2] > numbers(version)[:2]:
        error(f"Failed to load report file '{path}'.")
    return report


def refusal(board: Optional[Dict[str, Any]], version: str, target: str) -> Optional[str]:
    """What goes wrong when the first kernel is launched."""
    if not board:
        return None
    soc = board["soc"]
    if os.geteuid() != 0 or fault("ncu", "no-permission"):
        return (
            "ERR_NVGPUCTRPERM - The user does not have permission to access NVIDIA GPU "
            "Performance Counters on the target device 0."
        )
    if soc in ("t210", "t186") or (soc != "t194" and numbers(version) < (2021, 2, 3)):
        return "Profiling is not supported on device 0."
    if ("desktop" in target) != (soc == "t264"):
        return "Failed to prepare kernel for profiling"
    if version >= NEWEST_FOR_DRIVER.get(board["cuda"].partition(".")[0], "9999"):
        return "Cuda driver is not compatible with Nsight Compute."
    if fault("ncu", "busy"):
        return "Profiling failed because a driver resource was unavailable."
    return None


def take_lock() -> None:
    """With fs.protected_regular, even root cannot open another user's file in a sticky folder."""
    directory = os.environ.get("TMPDIR", "/tmp")
    path = f"{directory}/nsight-compute-lock"
    try:
        foreign = os.path.exists(path) and os.stat(path).st_uid != os.geteuid()
        if foreign and os.stat(directory).st_mode & stat.S_ISVTX:
            raise PermissionError
        open(path, "a").close()
    except OSError:
        out(f"==ERROR== Failed to open/create lock file {path}.")
        error("Error: InterprocessLockFailed", 9)


class Profile:
    def __init__(self, flags: Flags, version: str, refused: Optional[str]) -> None:
        self.flags, self.version, self.refused = flags, version, refused
        self.profiled: List[Launch] = []
        self.seen = 0
        if "log-file" in flags:
            open(flags["log-file"], "w").close()

    def say(self, text: str) -> None:
        if "log-file" in self.flags:
            with open(self.flags["log-file"], "a") as log:
                print(text, file=log)
        elif not ("quiet" in self.flags and text.startswith("==")):
            out(text)

    def report_path(self) -> Optional[str]:
        if "export" not in self.flags:
            return None
        suffix = ".nsight-cuprof-report" if self.version < "2020" else ".ncu-rep"
        path = os.path.abspath(self.flags["export"])
        path += "" if path.endswith(suffix) else suffix
        if os.path.exists(path) and "force-overwrite" not in self.flags:
            error(f"File {path} already exists. Use '-f' for overwriting the file.")
        if not os.access(os.path.dirname(path), os.W_OK):
            error(f"Unable to write to file {path}. Please verify this file is not locked.")
        return path

    def has_metrics(self) -> bool:
        home = os.path.realpath(sys.argv[0]).rsplit("/", 3)[0]
        folder = self.flags.get("section-folder", f"{home}/sections")
        return "metrics" in self.flags or os.path.isdir(folder)

    def run(self, command: List[str]) -> int:
        flags, path = self.flags, self.report_path()
        take_lock()
        default = "all" if self.version >= "2024" else "application-only"
        children = flags.get("target-processes", default) == "all"
        self.program = find_program(command[0])
        self.session = Session("ncu", command, children, dict(os.environ))
        status = self.session.watch(self.on_launch)
        if self.seen:
            self.say(f"==PROF== Disconnected from process {self.session.pid}")
        if self.seen and self.refused:
            status = 9
        elif self.is_killing() and status > 128:
            status = 0
        if status:
            self.say(f"==ERROR== The application returned an error code ({status}).")
        if not self.profiled:
            if self.seen and not self.has_metrics():
                self.say("==WARNING== No metrics to collect found in sections.")
            self.say("==WARNING== No kernels were profiled.")
            if not children:
                self.say(
                    "==WARNING== Profiling kernels launched by child processes requires the "
                    "--target-processes all option."
                )
            return status
        report = {
            "process": os.path.basename(command[0]),
            "launches": self.profiled,
            "metrics": flags["metrics"].split(",") if "metrics" in flags else None,
            "sections": flags.get("section", "SpeedOfLight,LaunchStats,Occupancy").split(","),
        }
        if path:
            common.save_report(path, "ncu", self.version, report)
            self.say(f"==PROF== Report: {path}")
        if not path or "page" in flags:
            ncu_report.show(report, flags, self.version, self.say)
        return status

    def is_full(self) -> bool:
        return len(self.profiled) == int(self.flags.get("launch-count", -1))

    def is_killing(self) -> bool:
        return self.is_full() and self.flags.get("kill") in ("yes", "on", "1", "true")

    def is_wanted(self, name: str) -> bool:
        wanted = self.flags.get("kernel-name") or "regex:" + self.flags.get("kernel-regex", "")
        return bool(re.search(wanted[6:], name)) if wanted.startswith("regex:") else wanted == name

    def on_launch(self, launch: Launch) -> None:
        self.seen += 1
        short = re.sub(r"^void |[<(].*", "", launch.name)
        if self.seen == 1:
            self.say(f"==PROF== Connected to process {launch.pid} ({self.program})")
            if self.refused:
                self.say(f"==ERROR== {self.refused}")
                self.say(f'==ERROR== Failed to profile kernel "{short}" in process {launch.pid}')
        base = self.flags.get("kernel-name-base", self.flags.get("kernel-regex-base"))
        name = launch.name if base == "demangled" else short
        skipped = self.seen <= int(self.flags.get("launch-skip", 0)) or not self.is_wanted(name)
        if self.refused or skipped or self.is_full() or not self.has_metrics():
            return
        if "csv" not in self.flags:
            shown = short if len(short) <= 32 else short[:29] + "..."
            index = len(self.profiled) + (self.version < "2021")
            self.say(f'==PROF== Profiling "{shown}" - {index}: 0%....50%....100% - 9 passes')
        self.profiled.append(launch)
        if self.is_killing():
            self.session.stop()
