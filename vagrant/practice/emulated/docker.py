"""Debian's real Docker, and an image that needs no registry."""

from __future__ import annotations

import email
import lzma
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..build import new_layer
from ..cache import digest, once
from ..deb import Entry, Link, Package, Program, archive
from ..system import run, say, write
from . import debian
from .user_mode import with_arm64_programs

IMAGE = "usr/lib/jsetup-lab/busybox.tar"
COMMANDS = "sh cat echo env grep id ls mkdir sleep test touch true uname"


@dataclass
class DebianPackage(Package):
    """A package as Debian built it."""

    path: Path = Path()
    paragraph: str = ""

    def control(self) -> str:
        return self.paragraph

    def build(self) -> bytes:
        return self.path.read_bytes()


def packages() -> list[DebianPackage]:
    """Returns docker.io, and what it needs that the base does not have."""
    status = (debian.base() / "var/lib/dpkg/status").read_text().split("\n\n")
    present = {(it["Package"], it["Version"]) for it in map(email.message_from_string, status)}
    found = []
    for path in sorted(debian.docker_packages().iterdir()):
        paragraph = run("dpkg-deb", "--field", path).decode()
        fields = email.message_from_string(paragraph)
        name, version = fields["Package"], fields["Version"]
        if (name, version) not in present:
            package = DebianPackage(name, version, path=path, paragraph=paragraph)
            package.architecture = fields["Architecture"]
            found.append(package)
    return found


def installed() -> Path:
    """Returns the layer that installing Docker adds to the base."""

    def install(directory: Path) -> None:
        say("installing Docker for the emulated board, once (a few minutes)")
        with new_layer([debian.base()], directory) as root:
            debs, policy = root / "var/tmp/debs", root / "usr/sbin/policy-rc.d"
            write(policy, "#!/bin/sh\nexit 101\n", 0o755)
            for package in packages():
                write(debs / package.file_name, package.build())
            dpkg = ("chroot", root, "dpkg", "--install", "--recursive", "/var/tmp/debs")
            with_arm64_programs(debian.qemu_user(), lambda: run(*dpkg))
            shutil.rmtree(debs)
            policy.unlink()

    name = f"with-docker-{digest((debian.base(), debian.docker_packages()))}"
    return once(debian.FOLDER / name, install) / "upper"


def add_image(root: Path) -> None:
    """Adds a file for `docker import`. It is not compressed, since that is slow to undo."""
    files: dict[str, Entry] = {f"/bin/{name}": Link("busybox") for name in COMMANDS.split()}
    files["/bin/busybox"] = Program(debian.busybox().read_bytes())
    write(root / IMAGE, lzma.decompress(archive(files)))
