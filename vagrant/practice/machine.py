"""A board's processes: systemd in its own namespaces and control group."""

from __future__ import annotations

import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from .system import LabError, run

BOOT_SECONDS, EMULATED_BOOT_SECONDS = 120, 900
# An emulated board's folder has this file, and its console has this line once it has booted.
EMULATED, CONSOLE, READY_LINE = "emulated", "console.log", b"jsetup-lab: ready"
JOIN_CGROUP = 'echo 0 >"$0/cgroup.procs" && exec unshare --cgroup sh "$@"'


def cgroup(name: str) -> Path:
    for root in (Path("/sys/fs/cgroup"), Path("/sys/fs/cgroup/unified")):
        if (root / "cgroup.controllers").exists():
            return root / "jsetup-lab" / name
    raise LabError("no cgroup2 file system is mounted under /sys/fs/cgroup")


def remove_cgroup(name: str) -> None:
    for directory, _, _ in os.walk(cgroup(name), topdown=False):
        with suppress(OSError):
            os.rmdir(directory)


def remove_board(directory: Path) -> None:
    remove_cgroup(directory.name)
    run("rm", "-rf", "--one-file-system", directory)


def is_ready(directory: Path) -> bool:
    try:
        if (directory / EMULATED).exists():
            return READY_LINE in (directory / CONSOLE).read_bytes()
        init = int((directory / "init.pid").read_text())
        return Path(f"/proc/{init}/root/run/jsetup-lab/ready").exists()
    except (OSError, ValueError):
        return False


def boot_deadline(directory: Path) -> float:
    is_emulated = (directory / EMULATED).exists()
    return time.monotonic() + (EMULATED_BOOT_SECONDS if is_emulated else BOOT_SECONDS)


def wait_until_ready(directory: Path) -> None:
    deadline = boot_deadline(directory)
    while not is_ready(directory):
        if time.monotonic() > deadline or not directory.exists():
            raise LabError(f"{directory.name} did not come up")
        time.sleep(0.03)


class Machine:
    def __init__(self, directory: Path, network_namespace: str) -> None:
        self.directory, self.network_namespace = directory, network_namespace
        self.process: subprocess.Popen[bytes] | None = None

    def power_on(self) -> None:
        name = self.directory.name
        remove_cgroup(name)
        cgroup(name).mkdir(parents=True, exist_ok=True)
        # Each link of the chain dies with its parent, so a killed supervisor leaves no process.
        self.process = subprocess.Popen(
            [
                *("/usr/bin/python3", "-IS", self.directory / "forbid_swap.py"),
                *("setpriv", "--pdeathsig", "KILL", "nsenter", f"--net={self.network_namespace}"),
                *("unshare", "--fork", "--kill-child", "--pid", "--mount", "--uts", "--ipc"),
                *("sh", "-c", JOIN_CGROUP, cgroup(name)),
                *(self.directory / "boot.sh", self.directory, name),
            ],
            stdin=subprocess.DEVNULL,
        )

    def power_off(self) -> None:
        """Killing process 1 makes the kernel kill every other process of the board."""
        pid_file = self.directory / "init.pid"
        if self.process and self.process.poll() is None:
            try:
                os.kill(int(pid_file.read_text()), signal.SIGKILL)
            except (OSError, ValueError):
                self.process.kill()
            self.process.wait()
        self.process = None
        pid_file.unlink(missing_ok=True)

    def follow(self) -> None:
        """Boots again after a reboot, which the kernel reports as process 1 dying of SIGHUP."""
        status = self.process.poll() if self.process else None
        if status is not None:
            self.power_off()
            if status in (-signal.SIGHUP, 128 + signal.SIGHUP):
                self.power_on()
