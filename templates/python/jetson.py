"""Fits Jetson builds and JetPack's TensorRT into an environment that pip manages."""

import glob
import os
import re
import shutil
import sys
import sysconfig
from contextlib import contextmanager
from typing import Iterator, List, Optional

from edits import digest
from installed import Package, fail, own_sites, read, visible

NUMPY = re.compile(r"numpy(?![\w.-])", re.IGNORECASE)
JETPACK = ["/usr/lib/python{}.{}/dist-packages".format(*sys.version_info)]
JETPACK += ["/usr/lib/python3/dist-packages"]
# Python runs this line as it starts. The finder comes last, so a venv's own packages win, and it
# shows nothing else of the system's, as `--system-site-packages` would.
HOOK = (
    "import sys, types, importlib.machinery as m; sys.meta_path.append(types.SimpleNamespace("
    "find_spec=lambda name, path=None, target=None, find=m.PathFinder.find_spec: "
    f"find(name, {JETPACK!r}) if name in ('tensorrt', 'tensorrt_lean', 'tensorrt_dispatch') "
    "else None))\n"
)


def is_jetson() -> bool:
    return os.path.exists("/etc/nv_tegra_release")


def write(path: str, text: str) -> None:
    """The ledger may hold a second name of the file, so it is replaced and not written into."""
    with open(path + ".new", "w", encoding="utf-8") as file:
        file.write(text)
    os.replace(path + ".new", path)


def write_hook(path: str) -> None:
    write(path, "# Added by jsetup: JetPack's TensorRT can be imported here.\n" + HOOK)


def record_line(path: str, site: str) -> str:
    return f"{os.path.relpath(path, site)},{digest(path)},{os.path.getsize(path)}\n"


def declare(site: str, name: str, version: str) -> str:
    """Tells pip that a package is installed, and returns the folder that says so."""
    info = f"{site}/{name.replace('-', '_')}-{version}.dist-info"
    os.mkdir(info)
    write(info + "/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    return info


def add_tensorrt(version: str) -> None:
    """Makes JetPack's TensorRT a package of this venv, which pip can list and uninstall."""
    if not any(glob.glob(folder + "/tensorrt/__init__.py") for folder in JETPACK):
        fail(
            "tensorrt-python-missing",
            f"TensorRT's bindings for this Python are not in {JETPACK[0]}",
            "run `sudo apt install --reinstall python3-libnvinfer` on the target",
        )
    site = sysconfig.get_path("purelib")
    info = declare(site, "tensorrt", version)
    write_hook(site + "/jsetup-tensorrt.pth")
    lines = [record_line(it, site) for it in (site + "/jsetup-tensorrt.pth", info + "/METADATA")]
    write(info + "/RECORD", "".join(lines) + os.path.basename(info) + "/RECORD,,\n")


def amend(package: Package, numpy: Optional[str], replaces: List[str]) -> None:
    """Writes the NumPy that works, and the projects that it stands for, into a build's metadata."""
    if not numpy and not replaces:
        return
    path = os.path.join(package.info, "METADATA")
    head, _, body = read(path).partition("\n\n")
    lines = head.splitlines() + [f"Jsetup-Replaces: {name}" for name in replaces]
    if numpy:
        lines = [it for it in lines if not re.match("Requires-Dist: *" + NUMPY.pattern, it)]
        lines += [f"Requires-Dist: numpy{numpy}", f"Jsetup-Numpy: numpy{numpy}"]
    write(path, "\n".join(lines) + "\n\n" + body)
    package.disown([path])
    write(package.record, read(package.record) + record_line(path, package.site))


def numpy_bounds(requirements: List[str]) -> List[str]:
    """pip would upgrade NumPy for a later package, although that breaks an installed build."""
    is_named = any(map(NUMPY.match, requirements))
    return [it.numpy for it in visible().values() if it.numpy and not is_named]


@contextmanager
def standing_in() -> Iterator[None]:
    """Keeps pip from writing a dependency, such as plain onnxruntime, over a Jetson build.

    The declarations have no RECORD, so the next install removes any that a power cut has left.
    """
    packages = visible()
    own = [it for it in packages.values() if it.site in own_sites(False)]
    replaced = [(it, name) for it in own for name in it.replaces if name not in packages]
    declared = [declare(it.site, name, it.version) for it, name in replaced]
    try:
        yield
    finally:
        for info in declared:
            shutil.rmtree(info, ignore_errors=True)
