"""The emulated board's Python: the other boards' layout, with conda-forge's arm64 build."""

from __future__ import annotations

import shutil
from pathlib import Path

from ..cache import digest, once
from ..python import downloads
from ..python.layout import INTERPRETER, parts
from ..python.versions import Python
from ..system import run
from . import debian


def interpreter(python: Python) -> Path:
    """Returns the layer with the board's Python, in which arm64 files replace the compiled ones."""
    native, name = parts(python), f"python{python.version}"

    def convert(directory: Path) -> None:
        conda, root = downloads.interpreter(python.conda, "linux-aarch64"), directory / "root"
        run("cp", "--archive", native / INTERPRETER, root)
        run("aarch64-linux-gnu-strip", "-o", root / "usr/bin" / name, conda / "bin" / name)
        private = root / "usr/lib/jsetup-lab/conda"
        shutil.rmtree(private)
        shutil.copytree(conda / "lib" / name / "lib-dynload", private / name / "lib-dynload")
        for shared in conda.glob("lib/lib*.so.*"):
            # Here sqlite3 needs conda's libstdc++, which is newer than Debian's.
            if not shared.name.startswith("libpython"):
                shutil.copy(shared, private, follow_symlinks=False)
        for settings in conda.glob(f"lib/{name}/_sysconfigdata*.py"):
            shutil.copy(settings, root / "usr/lib" / name)
        run("chmod", "-R", "go-w", root)

    inputs = digest((native, Path(__file__).read_bytes()))
    return once(debian.FOLDER / f"{name}-{inputs}", convert) / "root"
