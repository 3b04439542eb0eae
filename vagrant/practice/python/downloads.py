"""Fetches interpreters from conda-forge and wheels from PyPI, each once."""

from __future__ import annotations

import sys
from pathlib import Path

from ..cache import digest, once
from ..system import CACHE, LabError, run, say

DOWNLOADS = CACHE / "downloads"
NATIVE = "linux-64"
RATTLER = "py-rattler==0.30.0"


def clients() -> Path:
    """Returns the Python of a venv that has pip and py-rattler."""

    def create(directory: Path) -> None:
        if sys.hexversion < 0x030A0000:
            raise LabError("the practice lab needs Python 3.10 or later as /usr/bin/python3")
        run(sys.executable, "-m", "venv", directory)
        run(directory / "bin/python", "-m", "pip", "install", "--no-compile", RATTLER)

    return once(DOWNLOADS / f"clients-{digest((RATTLER, sys.version))}", create) / "bin/python"


def interpreter(version: str, platform: str = NATIVE) -> Path:
    """Returns a conda environment whose files believe that they are under /usr."""

    def fetch(directory: Path) -> None:
        say(f"fetching Python {version} from conda-forge, once")
        script = Path(__file__).with_name("conda.py")
        # Other platforms may lack the last patch releases.
        series = version.rpartition(".")[0]
        versions = f"=={version}" if platform == NATIVE else f">={series},<={version}"
        run(clients(), "-I", script, versions, platform, directory, DOWNLOADS / "conda")

    suffix = "" if platform == NATIVE else f"-{platform}"
    return once(DOWNLOADS / f"python-{version}{suffix}", fetch)


def wheels(python: str, requirements: tuple[str, ...]) -> dict[str, Path]:
    """Returns the wheel of each requirement, by its project's name."""

    def fetch(directory: Path) -> None:
        options = ("--no-deps", "--only-binary=:all:", f"--python-version={python}")
        run(clients(), "-m", "pip", "download", *options, "--dest", directory, *requirements)

    directory = once(DOWNLOADS / f"wheels-{digest((python, requirements))}", fetch)
    return {path.name.partition("-")[0]: path for path in directory.iterdir()}
