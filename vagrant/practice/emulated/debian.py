"""What the emulated board takes from Debian. None of it depends on the lab's own source."""

from __future__ import annotations

from pathlib import Path

from ..build import BOARD_PACKAGES, BOOKWORM, BOOTSTRAP, mmdebstrap
from ..cache import digest, once
from ..system import CACHE, say
from .user_mode import with_arm64_programs

FOLDER = CACHE / "emulated"
ARM64 = ("--architectures=arm64", "--skip=check/qemu")


def unpacked(name: str, *arguments: str) -> Path:
    """Returns a directory with packages and all that they need: `debs`, and their files in `root`."""

    def fetch(directory: Path) -> None:
        say(f"fetching {name} from Debian, once")
        directory.chmod(0o700)
        (directory / "debs").mkdir()
        keep = f'--extract-hook=cp "$1"/var/cache/apt/archives/*.deb {directory}/debs'
        mmdebstrap(BOOKWORM, directory / "root", "--variant=extract", keep, *arguments)

    return once(FOLDER / f"{name}-{digest(arguments)}", fetch)


def qemu() -> Path:
    """QEMU is only unpacked, since installing it would change this machine's binfmt_misc."""
    return unpacked("qemu", "--include=qemu-system-arm,qemu-user-static") / "root"


def qemu_user() -> Path:
    return qemu() / "usr/bin/qemu-aarch64-static"


def extras() -> Path:
    return unpacked("linux", *ARM64, "--include=linux-image-cloud-arm64,busybox-static") / "root"


def busybox() -> Path:
    return extras() / "bin/busybox"


def docker_packages() -> Path:
    return unpacked("docker", *ARM64, "--include=docker.io,usr-is-merged") / "debs"


def base() -> Path:
    packages = f"--include={BOARD_PACKAGES},python{BOOKWORM.python},udev,kmod,fdisk"
    arguments = (*BOOTSTRAP, *ARM64, packages)

    def bootstrap(directory: Path) -> None:
        say("building the arm64 root file system, once (about ten minutes)")
        directory.chmod(0o700)
        root = directory / "root"
        with_arm64_programs(qemu_user(), lambda: mmdebstrap(BOOKWORM, root, *arguments))

    return once(FOLDER / f"base-{digest(arguments)}", bootstrap) / "root"
