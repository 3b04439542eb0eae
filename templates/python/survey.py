"""Describes a Python environment as one line of JSON, and changes nothing."""

import importlib.util
import json
import mmap
import os
import platform
import re
import sys
import sysconfig
from contextlib import suppress
from typing import Any, Dict, List

from installed import (
    Package,
    canonical,
    conflicts,
    is_met,
    own_sites,
    parse,
    read,
    visible,
    with_replaced,
)
from ledger import Ledger


def has_kineto(folder: str) -> bool:
    """Importing torch would take far longer than reading its build flags."""
    try:
        with open(os.path.join(folder, "torch/lib/libtorch_cpu.so"), "rb") as file:
            return mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ).find(b"-DUSE_KINETO") >= 0
    except (OSError, ValueError):
        return False


def describe(package: Package, ledgers: List[Ledger]) -> Dict[str, Any]:
    key = package.fingerprint()
    origins = (ledger.data.get("origins", {}).get(key) for ledger in ledgers)
    origin = next(filter(None, origins), None)
    source = read(os.path.join(package.folder, package.name, "version.py"))
    cuda = re.search(r"^cuda\b[^=]*= *['\"]([\d.]+)", source, re.MULTILINE)
    return {
        "version": package.version,
        "place": package.site,
        "is_whole": package.is_whole(),
        "origin": origin,
        "cuda": cuda and cuda.group(1),
        "kineto": None if origin or package.name != "torch" else has_kineto(package.folder),
    }


def needers(name: str, packages: Dict[str, Package]) -> List[str]:
    """The packages that require this one, other than for an extra."""
    return sorted(
        package.name
        for package in packages.values()
        for line in package.requires
        if canonical(re.split(r"[^\w.-]", line)[0]) == name and "extra" not in line
    )


def holds(text: str, packages: Dict[str, Package], ledgers: List[Ledger]) -> bool:
    requirement = parse(text)
    if requirement:
        return is_met(requirement, with_replaced(packages))
    # A path or URL names no version: it holds while what it brought is still there.
    present = {package.fingerprint() for package in packages.values()}
    return any(
        text in ledger.data.get("asked", []) and present.issuperset(ledger.data["direct"])
        for ledger in ledgers
    )


def main(request: Dict[str, Any]) -> None:
    is_user = request["is_user"]
    packages, ledgers = visible(is_user), Ledger.of_environment(is_user)
    is_venv = sys.prefix != sys.base_prefix or hasattr(sys, "real_prefix")
    marker = os.path.join(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED")
    was_cut_off = any(ledger.is_open for ledger in ledgers)
    # An install that was cut off may have left half a pip, which the next one mends.
    is_pip_sound = is_user or not was_cut_off
    pip = (visible() if is_user else packages).get("pip") if is_pip_sound else None
    broken = []
    # From 24.1 on, pip cannot compare versions such as Ubuntu's `0.23ubuntu1`.
    with suppress(ValueError):
        broken = conflicts(request["requirements"], packages) if pip else []
    survey = {
        "program": sys.executable,
        "python": ".".join(platform.python_version_tuple()[:2]),
        "arch": platform.machine(),
        "prefix": sys.prefix,
        "is_managed": not is_venv and os.path.exists(marker),
        "has_pip": bool(pip) or was_cut_off,
        "pip": pip and ".".join(re.findall(r"\d+", pip.version)[:3]),
        "has_setuptools": "setuptools" in packages,
        "can_make_venv": bool(importlib.util.find_spec("ensurepip")),
        "was_cut_off": was_cut_off,
        "unmet": [
            text
            for text in request["requirements"]
            if not pip or not holds(text, packages, ledgers)
        ],
        "conflicts": broken,
        "packages": {
            name: {
                **describe(packages[name], ledgers),
                "is_foreign": packages[name].site not in own_sites(is_user),
                "needed_by": needers(name, packages),
            }
            for name in request["names"]
            if name in packages
        },
    }
    print("\n" + json.dumps(survey))
