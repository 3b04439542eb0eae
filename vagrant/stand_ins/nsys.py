"""Nsight Systems' command line: profile, stats, export and status."""

import glob
import os
import sys
from typing import List, Tuple

from . import common, nsys_export, nsys_stats
from .common import Flags, UsageError, err, fail, out
from .launches import Launch, Session, find_program

OPTIONS = {
    "profile": """
        help,h trace,t= sample,s= cpuctxsw= output,o= force-overwrite,f= stats= export= delay,y=
        duration,d= kill= wait= show-output,w= env-var,e= inherit-environment,n= backtrace,b=
        capture-range,c= capture-range-end=@2021.1 stop-on-range-end=@0-2023 stop-on-exit,x=
        nvtx-capture,p= cudabacktrace= cuda-memory-usage= cuda-graph-trace=@2022.2 run-as=@2021.5
        osrt-threshold= sampling-period= sampling-frequency= trace-fork-before-exec= session-new=
        accelerator-trace= gpu-metrics-device=@2021.2 gpu-metrics-devices=@2024.5 gpuctxsw=
        soc-metrics=@2023.2 python-sampling=@2023.2 python-backtrace=@2023.2 pytorch=@2025.1
        resolve-symbols=@2022.2 cuda-flush-interval= discard-environment=@2025.5
    """,
    "stats": """
        help,h report,r= format,f= output,o= force-export= force-overwrite= sqlite= quiet,q
        timeunit=@2021.5 help-reports
    """,
    "export": "help,h type,t= output,o= force-overwrite,f= quiet,q= lazy,l=",
    "status": "help,h environment,e all",
}
BOOLEANS = ("force-overwrite", "force-export", "stats", "show-output", "inherit-environment")


def main(arguments: List[str], version: str) -> int:
    verb = arguments[0] if arguments else "--help"
    if verb in ("-v", "--version"):
        out(f"NVIDIA Nsight Systems version {version}.19-standin")
        return 0
    verbs = [name for name in OPTIONS if not common.is_hidden("nsys", name)]
    if verb in ("-h", "--help"):
        out("usage: nsys [--version] [--help] <command> [<args>]")
        out("\n".join(f"\t{name}" for name in verbs))
        return 0
    if verb not in verbs:
        fail(f"Unknown command: {verb}")
    flags, rest = read_flags(verb, arguments[1:], version)
    if "help" in flags:
        out(common.usage(common.offered("nsys", OPTIONS[verb]), version))
        return 0
    if verb == "status":
        out(f"Root privilege: {'enabled' if os.geteuid() == 0 else 'disabled'}")
        out(f"Linux Kernel Paranoid Level = {paranoid_level()}")
        out(f"Sampling Environment: {'OK' if can_sample() else 'Fail'}")
        return 0
    if "help-reports" in flags:
        out("\n".join(nsys_stats.report_names(version)))
        return 0
    if not rest:
        fail(f"usage: nsys {verb} [<args>] {'[application]' if verb == 'profile' else '<file>'}")
    action = {"profile": profile, "stats": nsys_stats.stats, "export": nsys_export.export}[verb]
    return action(flags, rest, version)


def read_flags(verb: str, arguments: List[str], version: str) -> Tuple[Flags, List[str]]:
    advice = f"\n\nusage: nsys {verb} [<args>]\nTry 'nsys {verb} --help' for more information."
    options = common.offered("nsys", OPTIONS[verb])
    try:
        flags, rest = common.parse(arguments, options, version)
        if verb != "profile":  # here options may follow the file
            more, extra = common.parse(rest[1:], options, version)
            flags, rest = {**flags, **more}, rest[:1] + extra
    except UsageError as bad:
        word = next(word for word in arguments if word.startswith(bad.option))
        fail(f"unrecognised option '{word}'{advice}")
    illegal = common.with_hidden_value("nsys", flags)
    if illegal == "format":
        fail(f"ERROR: Unknown format name {flags[illegal]}{advice}")
    if illegal:
        fail(f"Illegal --{illegal} argument: {flags[illegal]}.{advice}")
    for name in BOOLEANS:
        if flags.get(name, "true") not in ("true", "false"):
            fail(f"Illegal --{name} argument: {flags[name]}{advice}")
    return flags, rest


def paranoid_level() -> int:
    with open("/proc/sys/kernel/perf_event_paranoid") as file:
        return int(file.read())


def can_sample() -> bool:
    return os.geteuid() == 0 or paranoid_level() <= 2


def report_path(flags: Flags, suffix: str, temporary: str) -> str:
    stem = flags.get("output") or f"report{len(glob.glob('report*' + suffix)) + 1}"
    path = os.path.abspath(stem if stem.endswith(suffix) else stem + suffix)
    if os.path.exists(path) and flags.get("force-overwrite") != "true":
        reason = "File exists.\nUse `--force-overwrite true` to overwrite existing files."
    elif not os.access(os.path.dirname(path), os.W_OK):
        reason = "Permission denied."
    else:
        return path
    err(f"Failed to create '{path}': {reason}")
    return temporary + suffix


def traces_whole_graphs(flags: Flags, version: str) -> bool:
    """Whole graphs are the default where both nsys and the driver can trace them."""
    driver = common.numbers((common.gpu() or {}).get("cuda", "0"))
    is_possible = version >= "2022.2" and driver >= (11, 7)
    return is_possible and flags.get("cuda-graph-trace", "graph").startswith("graph")


def profile(flags: Flags, command: List[str], version: str) -> int:
    if not find_program(command[0]):
        fail(f"Executable not found in current directory or standard search paths: {command[0]}")
    if flags.get("sample") != "none" and not can_sample():
        out("WARNING: CPU IP/backtrace sampling not supported, disabling.")
    environment = dict(os.environ) if flags.get("inherit-environment") != "false" else {}
    for setting in filter(None, flags.get("env-var", "").split(",")):
        name, _, value = setting.partition("=")
        environment[name] = value
    if "run-as" in flags:
        user = flags["run-as"]
        command = ["/usr/bin/setpriv", "--reuid", user, "--regid", user, "--init-groups", *command]
    out("Collecting data...")
    launches: List[Launch] = []
    session = Session("nsys", command, True, environment)
    status = session.watch(
        launches.append, int(flags.get("duration", 0)), int(flags.get("delay", 0))
    )
    if "cuda" not in flags.get("trace", "cuda").split(","):
        launches = []
    # As in the real format, the environment is in the report in clear text.
    discard = flags.get("discard-environment") == "true"
    content = {
        "launches": launches,
        "whole_graphs": traces_whole_graphs(flags, version),
        "environment": {} if discard else environment,
    }

    temporary = f"{os.environ.get('TMPDIR', '/tmp')}/nsys-report-{os.urandom(2).hex()}"
    out(f"Generating '{temporary}.qdstrm'")
    home = os.path.realpath(sys.argv[0]).rsplit("/", 2)[0]
    if not glob.glob(f"{glob.escape(home)}/host-*/QdstrmImporter"):
        path = report_path(flags, ".qdstrm", temporary)
        common.save_report(path, "qdstrm", version, content)
        err("Importer error status: The importer binary and its dependencies were not found.")
        out(f"Generated:\n    {path}")
        return status
    path = report_path(flags, ".qdrep" if version < "2021.4" else ".nsys-rep", temporary)
    common.save_report(path, "nsys", version, content)
    name = os.path.basename(path)
    out(f"\r[1/1] [0%                          ] {name}\r[1/1] [{'=' * 24}100%] {name}")
    if flags.get("stats") == "true":
        nsys_stats.stats({"force-export": "true"}, [path], version)
    elif flags.get("export") == "sqlite":
        nsys_export.export(
            {"force-overwrite": "true", "output": path.rpartition(".")[0]}, [path], version
        )
    indent = "\t" if version >= "2025" else "    "
    out(f'Report file moved to "{path}"' if version < "2021.4" else f"Generated:\n{indent}{path}")
    return status
