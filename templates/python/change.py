"""Changes a Python environment: all of a request or, if any part fails, none of it."""

import fcntl
import glob
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from typing import Any, Dict, List

import jetson
import rollback
import venvs
from edits import digest, printable
from installed import fail, packages_in, remove, visible
from installer import Pip, python
from ledger import Ledger

Request = Dict[str, Any]

# /tmp may be small, and pip unpacks whole wheels.
WORKSHOP = f"/var/tmp/jsetup-pip-{os.geteuid()}-"


def named_for_pip(upload: str, folder: str) -> str:
    """pip trusts a wheel's file name, so it gets the one that the contents call for."""
    name = "source.tar.gz"
    if zipfile.is_zipfile(upload):
        with zipfile.ZipFile(upload) as wheel:
            member = next(n for n in wheel.namelist() if re.match(r"[^/]+\.dist-info/WHEEL$", n))
            tag = re.findall(r"^Tag: *([\w.-]+)", wheel.read(member).decode(), re.MULTILINE)[0]
        name = member[: -len(".dist-info/WHEEL")] + f"-{tag}.whl"
    os.symlink(upload, os.path.join(folder, name))
    return os.path.join(folder, name)


def sha256(path: str) -> str:
    hashed = hashlib.sha256()
    with open(path, "rb") as file:
        for chunk in iter(lambda: file.read(1 << 20), b""):
            hashed.update(chunk)
    return hashed.hexdigest()


def replace(build: Request, folder: str, pip: Pip) -> None:
    """Puts one build in the place of any other of its name, also of the same version."""
    if build["upload"]:
        file = named_for_pip(build["upload"], folder)
    else:
        only = ("--no-deps", "--only-binary=:all:", "--dest", folder)
        pip.run("download", *only, build["requirement"])
        (file,) = glob.glob(os.path.join(folder, "*.whl"))
    found = build["sha256"] and sha256(file)
    if found != build["sha256"]:
        message = f"{os.path.basename(file)} has sha256 {found}, but expected {build['sha256']}"
        fail("checksum-mismatch", message, "if you trust that file, name it in `pytorch.wheel`")
    # A compiler needs about 2 GB, and a Nano has 4 for four cores.
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    jobs = max(1, min(os.cpu_count() or 1, memory // (2 << 30)))
    options = ("--upgrade", "--force-reinstall", "--no-deps", "--no-build-isolation")
    pip.run("install", *options, file, MAX_JOBS=str(jobs))


def link_libraries(name: str, libraries: List[str]) -> None:
    """Beside a package's own libraries, the loader finds them with no setting."""
    package = visible()[name]
    for library in libraries:
        link = os.path.join(name, "lib", os.path.basename(library))
        if not os.path.lexists(os.path.join(package.site, link)):
            os.symlink(os.path.join("../..", library), os.path.join(package.site, link))
            with open(package.record, "a") as record:
                record.write(f"{link},,\n")


def run_pip(request: Request, folder: str, ledger: Ledger) -> None:
    pip, build = Pip(request["environment"], ledger, request["is_locked"]), request["build"]
    # An earlier install may have lost power between installing pip and patching it.
    pip.patch()
    pip.upgrade(request["newer_pip"])
    if request["may_build"]:
        pip.add_setuptools()
    if request["first"]:
        pip.install(request["first"])
    if build:
        replace(build, folder, pip)
        link_libraries(build["name"], build["libraries"])
        jetson.amend(visible()[build["name"]], build["numpy"], build["replaces"])
    if request["requirements"]:
        pip.install(request["requirements"])
    if request["check"]:
        python("-B", "-c", request["check"])


def uninstall(names: List[str], ledger: Ledger) -> None:
    """Removes packages, but for the files that are just as a remaining package wrote them."""
    packages = packages_in(ledger.data["sites"]) if names else []
    staying = [it.recorded() for it in packages if it.name not in names]
    for package in (it for it in packages if it.name in names):
        print(f"removing {package.name} {package.version}")
        files = set(filter(os.path.isfile, package.files()))
        shared = ((path, it[path][0]) for it in staying for path in files.intersection(it))
        remove(package, {path for path, checksum in shared if checksum == digest(path)})


def install(request: Request, ledger: Ledger) -> None:
    is_user, build = request["is_user"], request["build"]
    for earlier in Ledger.of_environment(is_user):
        if earlier.is_open:
            print("mending an install that was cut off")
            earlier.mend()
    with tempfile.TemporaryDirectory(prefix=WORKSHOP) as folder:
        os.environ["TMPDIR"] = folder
        try:
            ledger.open(is_user)
            uninstall(request["remove"], ledger)
            if request["tensorrt"]:
                jetson.add_tensorrt(request["tensorrt"])
            if build or request["first"] or request["requirements"]:
                run_pip(request, folder, ledger)
        except BaseException:
            print("jsetup: putting the packages back as they were")
            if ledger.data:
                rollback.undo(ledger)
            else:
                ledger.discard()
            raise
    packages = visible(is_user)
    ledger.close(
        asked=request["requirements"],
        direct=[
            package.fingerprint()
            for package in packages.values()
            if os.path.exists(os.path.join(package.info, "direct_url.json"))
            if package.fingerprint() not in ledger.data["before"]
        ],
        origins={packages[build["name"]].fingerprint(): build["origin"]} if build else {},
    )


def make_venv(request: Request, ledger: Ledger) -> None:
    venvs.make(request["venv"], ledger)


def undo(_: Request, ledger: Ledger) -> None:
    if not ledger.data:
        rollback.check(ledger)
        return ledger.discard()
    reasons = venvs.remove(ledger) if "venv" in ledger.data else rollback.undo(ledger)
    if reasons:
        fail("kept", "; ".join(reasons))


def look(verb: str, ledger: Ledger) -> None:
    """Answers the verbs that change nothing."""
    if verb == "check":
        rollback.check(ledger)
    elif ledger.data:
        paths = (venvs if "venv" in ledger.data else rollback).would_stay(ledger)
        for path in sorted(set(paths)):
            print(printable(path))


def main(request: Request) -> None:
    if request["verb"] in ("check", "keeps"):
        return look(request["verb"], Ledger(request["ledger"]))
    fcntl.flock(os.open(".", os.O_RDONLY), fcntl.LOCK_EX)
    for litter in glob.glob(WORKSHOP + "*"):
        if os.lstat(litter).st_uid == os.geteuid():
            shutil.rmtree(litter, ignore_errors=True)
    verb = {"install": install, "make-venv": make_venv, "undo": undo}[request["verb"]]
    try:
        verb(request, Ledger(request["ledger"]))
    except subprocess.CalledProcessError as error:
        if error.returncode == -4:
            print("Illegal instruction (core dumped)")
        sys.exit(1)
