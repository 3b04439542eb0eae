"""Lays packages out as signed apt repositories, with a small pip index beside them."""

from __future__ import annotations

import gzip
import hashlib
import io
import shutil
import zipfile
from collections.abc import Iterable
from email.utils import formatdate
from pathlib import Path

from .architecture import target
from .deb import Package
from .keys import Keyring, keyring
from .packages.suites import Suite
from .system import LabError, write

VENDOR_SUFFIX = ".vendor"


def build(root: Path, keys: Path, suites: Iterable[Suite]) -> None:
    with keyring(keys) as ring:
        for suite in suites:
            index = "".join(add(root / suite.repository, p, suite.name) for p in suite.packages)
            sign(root, suite.repository, suite.name, suite.component, index, ring)
    shutil.copy(keys / "mirror.asc", root / "jetson/jetson-ota-public.asc")
    shutil.copy(keys / "vendor.asc", root / f"jetson/jetson-ota-public.asc{VENDOR_SUFFIX}")
    add_wheel(root, "lab_tiny", "1.0")
    add_wheel(root, "lab_tiny", "1.1")
    add_wheel(root, "lab_app", "2.0", "lab-tiny>=1.0")


def add(repository: Path, package: Package, suite: str) -> str:
    """Puts a package in the pool and returns its paragraph of the index."""
    data = package.build()
    path = f"pool/main/{package.name[0]}/{package.name}/{package.file_name}"
    if (repository / path).exists() and (repository / path).read_bytes() != data:
        path = f"pool/{suite}/{package.file_name}"
    write(repository / path, data)
    return (
        f"{package.control()}Filename: {path}\nSize: {len(data)}\n"
        f"SHA256: {hashlib.sha256(data).hexdigest()}\n\n"
    )


def sign(
    root: Path, repository: str, suite: str, component: str, index: str, ring: Keyring
) -> None:
    directory = root / repository / "dists" / suite
    release = (
        f"Origin: {'Ubuntu' if repository == 'ubuntu' else 'Nvidia'}\nLabel: jsetup stand-in\n"
        f"Suite: {suite}\nCodename: {suite}\nDate: {formatdate(usegmt=True)[:-3]}UTC\n"
        f"Architectures: {target().debian}\nComponents: {component}\nSHA256:\n"
    )
    plain = index.encode()
    for name, data in (("Packages", plain), ("Packages.gz", gzip.compress(plain, mtime=0))):
        path = f"{component}/binary-{target().debian}/{name}"
        write(directory / path, data)
        release += f" {hashlib.sha256(data).hexdigest()} {len(data)} {path}\n"
    write(directory / "Release", release)
    signer = "ubuntu" if repository == "ubuntu" else "mirror"
    write(directory / "InRelease", ring.sign(signer, "--clearsign", release.encode()))
    write(directory / "Release.gpg", ring.sign(signer, "--detach-sign", release.encode()))
    if signer == "mirror":
        signed = ring.sign("vendor", "--clearsign", release.encode())
        write(directory / f"InRelease{VENDOR_SUFFIX}", signed)


def publish(site: Path, built: Path, keys: Path, where: str, suite: str, package: Package) -> None:
    """Adds a package to one site's view of a suite; the shared build stays as it is."""
    pattern = f"{where}/dists/{suite}/*/binary-{target().debian}/Packages"
    indexes = [*site.glob(pattern), *built.glob(pattern)]
    if not indexes:
        raise LabError(f"the repository {where} has no suite {suite}")
    index = indexes[0].read_text() + add(site / where, package, suite)
    with keyring(keys) as ring:
        sign(site, where, suite, indexes[0].parent.parent.name, index, ring)


def add_wheel(root: Path, name: str, version: str, *requires: str) -> None:
    info = f"{name}-{version}.dist-info"
    files = {
        f"{name}.py": f'__version__ = "{version}"\n',
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        + "".join(f"Requires-Dist: {requirement}\n" for requirement in requires),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as wheel:
        for path, text in files.items():
            wheel.writestr(zipfile.ZipInfo(path), text)
    project = root / "simple" / name.replace("_", "-")
    write(project / f"{name}-{version}-py3-none-any.whl", buffer.getvalue())
