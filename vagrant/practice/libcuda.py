"""Compiles the stand-in for the CUDA driver's library, from stand_ins/libcuda."""

from __future__ import annotations

import tempfile
from functools import lru_cache
from pathlib import Path

from .architecture import target
from .binaries import library
from .system import SOURCE, run


def driver_library(cuda: str) -> bytes:
    """libcuda.so.1, with the symbols that the driver of this CUDA version exports."""
    return compile_libcuda(int(cuda.partition(".")[0]) < 11)


@lru_cache(maxsize=None)
def compile_libcuda(before_cuda_11: bool) -> bytes:
    # Strict C11 keeps out the symbols that a newer glibc than the oldest board's would bring.
    flags = ["-std=c11", "-D_POSIX_C_SOURCE=200809L", "-Wall", "-Wextra", "-fvisibility=hidden"]
    flags += ["-shared", "-fPIC", "-s", "-Wl,-soname,libcuda.so.1"]
    flags += ["-DBEFORE_CUDA_11"] * before_cuda_11
    with tempfile.TemporaryDirectory() as directory:
        output, needed = Path(directory) / "libcuda.so.1", Path(directory) / "libnvrm_gpu.so"
        needed.write_bytes(library(needed.name))
        sources = sorted((SOURCE / "stand_ins/libcuda").glob("*.c"))
        run(target().compiler, *flags, "-o", output, *sources, "-Wl,--no-as-needed", needed)
        return output.read_bytes()
