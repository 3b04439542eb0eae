"""Writes .deb files. Doing it in process builds the whole repository in seconds."""

from __future__ import annotations

import io
import tarfile
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple, Union

from .architecture import target

MTIME = 1_600_000_000


class Program(NamedTuple):
    content: bytes


class Link(NamedTuple):
    target: str


Entry = Union[str, bytes, Program, Link]


def script(body: str) -> Program:
    return Program(f"#!/bin/sh\n# A stand-in from jsetup's practice lab.\n{body}\n".encode())


@dataclass
class Package:
    name: str
    version: str
    installed_kb: int = 16  # about what the real package takes, not what the stand-in does
    depends: list[str] = field(default_factory=list)
    files: dict[str, Entry] = field(default_factory=dict)
    fields: dict[str, str] = field(default_factory=dict)
    scripts: dict[str, str] = field(default_factory=dict)
    architecture: str = field(default_factory=lambda: target().debian)

    @property
    def file_name(self) -> str:
        without_epoch = self.version.rpartition(":")[2]
        return f"{self.name}_{without_epoch}_{self.architecture}.deb"

    def control(self) -> str:
        fields = {
            "Package": self.name,
            "Version": self.version,
            "Architecture": self.architecture,
            "Maintainer": "jsetup practice lab <lab@jsetup.invalid>",
            "Installed-Size": str(self.installed_kb),
            "Depends": ", ".join(self.depends),
            **self.fields,
            "Priority": "optional",
            "Description": f"stand-in for {self.name}, from jsetup's practice lab",
        }
        return "".join(f"{key}: {value}\n" for key, value in fields.items() if value)

    def build(self) -> bytes:
        control: dict[str, Entry] = {"/control": self.control()}
        control.update({f"/{name}": script(body) for name, body in self.scripts.items()})
        label = {f"/usr/share/doc/{self.name}/STAND-IN": "Not the real package.\n"}
        members = {
            "debian-binary": b"2.0\n",
            "control.tar.xz": archive(control),
            "data.tar.xz": archive({**self.files, **label}),
        }
        output = b"!<arch>\n"
        for name, data in members.items():
            header = f"{name:<16}{MTIME:<12}{0:<6}{0:<6}{100644:<8}{len(data):<10}`\n"
            output += header.encode() + data + b"\n" * (len(data) % 2)
        return output


def archive(files: dict[str, Entry]) -> bytes:
    buffer = io.BytesIO()
    directories = {str(parent) for path in files for parent in PurePosixPath(path).parents}
    with tarfile.open(fileobj=buffer, mode="w:xz", format=tarfile.GNU_FORMAT, preset=0) as tar:
        for path in sorted(directories) + sorted(files):
            member = tarfile.TarInfo("." + path)
            member.mtime, member.uname, member.gname = MTIME, "root", "root"
            entry, data = files.get(path), b""
            if entry is None:
                member.type, member.mode = tarfile.DIRTYPE, 0o755
            elif isinstance(entry, Link):
                member.type, member.linkname, member.mode = tarfile.SYMTYPE, entry.target, 0o777
            elif isinstance(entry, Program):
                data, member.mode = entry.content, 0o755
            else:
                data = entry.encode() if isinstance(entry, str) else entry
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return buffer.getvalue()
