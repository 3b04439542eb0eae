"""The programs and libraries that go into the stand-in packages. All are real ELF files."""

from __future__ import annotations

import io
import tempfile
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from .architecture import target
from .deb import Program
from .system import SOURCE, run

SONAME_ROOM = "n" * 48
# NVIDIA builds against a glibc that still has these as separate libraries.
SYSTEM_NEEDS = ("libpthread.so.0", "librt.so.1", "libdl.so.2", "libm.so.6", "libgcc_s.so.1")


class Linking(NamedTuple):
    """What an ELF file asks of the loader, besides the system's libraries."""

    needs: tuple[str, ...] = ()
    rpath: str = ""
    runpath: str = ""


SYSTEM_ONLY = Linking()


def compile_c(source: str, *flags: str | Path) -> bytes:
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory) / "output"
        arguments = ("-s", "-o", output, "-x", "c", "-", "-x", "none", *flags)
        run(target().compiler, *arguments, stdin=source.encode())
        return output.read_bytes()


@lru_cache(maxsize=None)
def object_code(source: str) -> bytes:
    return compile_c(source, "-c", "-fPIC", "-ffreestanding", "-fno-stack-protector")


LABEL = 'const char stand_in[] = "A stand-in from the practice lab of jsetup.";'


@lru_cache(maxsize=None)
def blank_library() -> bytes:
    return compile_c(LABEL, "-shared", "-nostdlib", f"-Wl,-soname,{SONAME_ROOM}")


@lru_cache(maxsize=None)
def link(source: str, linking: Linking, *flags: str) -> bytes:
    """Links C source against empty libraries, which leaves their names and no symbol versions."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        inputs = {"code.o": object_code(source)}
        for soname in (*linking.needs, *SYSTEM_NEEDS, "libc.so.6"):
            padded = soname.encode().ljust(len(SONAME_ROOM), b"\0")
            inputs[soname] = blank_library().replace(SONAME_ROOM.encode(), padded)
        for file, content in inputs.items():
            (directory / file).write_bytes(content)
        if linking.rpath:
            flags += ("--disable-new-dtags", "-rpath", linking.rpath)
        if linking.runpath:
            flags += ("--enable-new-dtags", "-rpath", linking.runpath)
        files = (directory / file for file in inputs)
        run(target().linker, "-s", *flags, "-o", directory / "output", *files)
        return (directory / "output").read_bytes()


def library(soname: str, *needs: str) -> bytes:
    """A shared object with no code, which loads only if the libraries in `needs` do."""
    return link(LABEL, Linking(needs), "-shared", "-soname", soname)


def program(linking: Linking, main: str, *modules: Path) -> Program:
    """An executable that runs the Python code `main`, with `modules` in the package stand_ins."""
    launcher = (SOURCE / "practice/launcher.c").read_text()
    buffer = io.BytesIO()
    buffer.write(link(launcher, linking, "-pie", "-dynamic-linker", target().loader))
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr(zipfile.ZipInfo("__main__.py"), main)
        for path in modules:
            archive.writestr(zipfile.ZipInfo(f"stand_ins/{path.name}"), path.read_bytes())
    return Program(buffer.getvalue())


def stand_in(module: str, linking: Linking = SYSTEM_ONLY, /, **settings: str) -> Program:
    """One self-contained program that calls `stand_ins.MODULE.main(**settings)`."""
    main = f"from stand_ins import {module}, common\ncommon.start({module}.main, {settings!r})\n"
    family = module.partition("_")[0]
    modules = [
        path
        for path in sorted((SOURCE / "stand_ins").glob("*.py"))
        if path.stem in ("__init__", "common", "hardware", "launches")
        or path.stem.startswith(family)
    ]
    return program(linking, main, *modules)


def gui(needs: str) -> Program:
    """An executable that needs the library `needs` beside it, so that ldd has work to do."""
    return program(Linking((needs,), rpath="$ORIGIN"), 'print("stand-in: no GUI here")')


def onnx_model() -> bytes:
    """A valid ONNX model of one Relu over a 1x1x28x28 input, in the place of mnist.onnx."""

    def number(tag: int, value: int) -> bytes:
        return bytes([tag << 3, value])

    def nested(tag: int, body: bytes) -> bytes:
        return bytes([tag << 3 | 2, len(body)]) + body

    shape = b"".join(nested(1, number(1, size)) for size in (1, 1, 28, 28))
    tensor = nested(2, nested(1, number(1, 1) + nested(2, shape)))
    node = nested(1, nested(1, b"x") + nested(2, b"y") + nested(4, b"Relu"))
    ends = nested(11, nested(1, b"x") + tensor) + nested(12, nested(1, b"y") + tensor)
    graph = node + nested(2, b"mnist") + ends
    return number(1, 3) + nested(2, b"stand-in") + nested(7, graph) + nested(8, number(2, 8))
