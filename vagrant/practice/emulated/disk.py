"""Turns a folder that holds an arm64 root file system into a disk that the emulated board boots."""

from __future__ import annotations

import struct
from pathlib import Path

from ..provision import UNITS, add_service
from ..system import SOURCE, link, run, write
from .network import SWITCH_ADDRESS

GIB, SECTOR = 1 << 30, 512
ROOT_BYTES, SSD_BYTES = 32 * GIB, 64 * GIB
PARTITION_START = 1 << 20
LINUX_PARTITION = 0x83

AGENT = "usr/lib/jsetup-lab/agent.py"
AGENT_UNIT = f"""[Unit]
After=ssh.service ssh.socket systemd-user-sessions.service systemd-logind.service
After=nvpmodel.service nvzramconfig.service
[Service]
ExecStart=/usr/lib/jsetup-lab/python -IS /{AGENT} serve
OOMPolicy=continue
"""


def connect_to_lab(root: Path, port: int) -> None:
    """Adds what `exec` talks to, and relays the board's loopback to the lab's servers."""
    write(root / AGENT, (SOURCE / "board/agent.py").read_bytes())
    add_service(root, "jsetup-lab-agent", AGENT_UNIT)
    for number in (port, 443):
        unit = f"lib/systemd/system/jsetup-lab-relay-{number}"
        write(root / f"{unit}.socket", f"[Socket]\nListenStream=127.0.0.1:{number}\nNoDelay=yes\n")
        relay = f"/lib/systemd/systemd-socket-proxyd {SWITCH_ADDRESS}:{number}"
        write(root / f"{unit}.service", f"[Service]\nExecStart={relay}\n")
        link(root / UNITS / f"sockets.target.wants/{Path(unit).name}.socket", f"/{unit}.socket")


def blank(path: Path, size: int) -> None:
    """Makes a sparse file, which takes no room until it is written."""
    with path.open("wb") as file:
        file.truncate(size)


def from_folder(root: Path, path: Path) -> None:
    """Writes a disk with one ext4 partition that holds the files of `root`."""
    blank(path, PARTITION_START + ROOT_BYTES)
    extended = f"offset={PARTITION_START},lazy_journal_init=1,nodiscard"
    options = ("-q", "-t", "ext4", "-L", "APP", "-E", extended, "-d", root)
    run("mke2fs", *options, path, f"{ROOT_BYTES >> 10}k")
    sectors = (PARTITION_START // SECTOR, ROOT_BYTES // SECTOR)
    with path.open("r+b") as file:
        file.write(struct.pack("<446x4xB3xII48x2s", LINUX_PARTITION, *sectors, b"\x55\xaa"))
