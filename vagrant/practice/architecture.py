"""The processor that the stand-ins are built for. One run of the lab builds for one."""

from __future__ import annotations

from typing import NamedTuple


class Architecture(NamedTuple):
    debian: str
    compiler: str
    linker: str
    loader: str


AMD64 = Architecture("amd64", "cc", "ld", "/lib64/ld-linux-x86-64.so.2")
ARM64 = Architecture(
    "arm64", "aarch64-linux-gnu-gcc", "aarch64-linux-gnu-ld", "/lib/ld-linux-aarch64.so.1"
)

_selected = AMD64


def select(architecture: Architecture) -> None:
    """Must come before the first stand-in is built, since those are cached."""
    global _selected
    _selected = architecture


def target() -> Architecture:
    return _selected
