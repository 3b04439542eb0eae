"""Debian's kernel for virtual machines, its modules, and a tiny initramfs."""

from __future__ import annotations

import shutil
import stat
from pathlib import Path

from ..build import new_layer
from ..cache import digest, once
from ..system import SOURCE, run
from . import debian
from .user_mode import with_arm64_programs

BOOT_MODULES = ("virtio_mmio", "virtio_blk", "virtio_net")


def image() -> Path:
    [path] = debian.extras().glob("boot/vmlinuz-*")
    return path


def modules() -> Path:
    """Returns the layer with the kernel's modules."""
    [source] = debian.extras().glob("lib/modules/*")

    def index(directory: Path) -> None:
        with new_layer([debian.base()], directory) as root:
            shutil.copytree(source, root / "usr/lib/modules" / source.name)
            depmod = ("chroot", root, "depmod", source.name)
            with_arm64_programs(debian.qemu_user(), lambda: run(*depmod))

    return once(debian.FOLDER / f"modules-{digest(source)}", index) / "upper"


def boot_modules() -> list[Path]:
    """Returns the modules that the disk and the network need, each after its dependencies."""
    [folder] = modules().glob("usr/lib/modules/*")
    needed: list[str] = []
    for line in (folder / "modules.dep").read_text().splitlines():
        module, _, dependencies = line.partition(":")
        if Path(module).stem in BOOT_MODULES:
            needed += [*reversed(dependencies.split()), module]
    return [folder / module for module in dict.fromkeys(needed)]


def initramfs() -> bytes:
    """Returns a cpio archive in the kernel's `newc` format."""
    files = {"init": SOURCE / "board/initramfs.sh", "busybox": debian.busybox()}
    files.update({f"{n:02}-{path.name}": path for n, path in enumerate(boot_modules())})
    members = {**{name: path.read_bytes() for name, path in files.items()}, "TRAILER!!!": b""}
    archive = b""
    for inode, (name, data) in enumerate(members.items(), 1):
        fields = (inode, stat.S_IFREG | 0o755, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(name) + 1, 0)
        header = "070701" + "".join(f"{field:08x}" for field in fields) + name + "\0"
        for part in (header.encode(), data):
            archive += part + b"\0" * (-len(part) % 4)
    return archive
