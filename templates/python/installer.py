"""Runs pip so that it leaves apt's files alone, and replaces a pip that is too old."""

import os
import re
import subprocess
import sys
from typing import Dict, List, Optional

import jetson
from installed import SPARE_APT, Package, conflicts, fail, merged, read, visible
from ledger import Ledger

Variables = Dict[str, str]

# pip 19.3 is the first that knows manylinux2014. An older one would compile numpy from source.
OLDEST_USABLE = [19, 3]
# Before 20.3, pip takes the first requirement that names a project, and ignores the others.
FIRST_WITH_RESOLVER = [20, 3]
# From 23.1 on, pip fetches setuptools for a source package by itself.
FIRST_TO_FETCH_SETUPTOOLS = [23, 1]
# pip.conf may send packages elsewhere, where Python would not find the tools that it needs.
DEFAULT_PLACE = ("--target=", "--prefix=", "--root=/")

RUN_SPARING_APT = f"""import runpy, sys
from pip._internal.utils import misc
exec({SPARE_APT!r}, vars(misc))
runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)"""


def python(*arguments: str, environment: Optional[Variables] = None) -> None:
    sys.stdout.flush()
    variables = {**os.environ, **(environment or {})}
    subprocess.run([sys.executable, "-I", *arguments], cwd="/", env=variables, check=True)


def installed_pip() -> Package:
    found = visible().get("pip")
    if not found:
        fail("pip-missing", f"{sys.executable} has no pip", "run it with `-m ensurepip`")
    return found


def pip_version() -> List[int]:
    return [int(part) for part in re.findall(r"\d+", installed_pip().version)]


class Pip:
    def __init__(self, environment: Variables, ledger: Ledger, is_locked: bool) -> None:
        self.ledger, self.is_locked = ledger, is_locked
        quiet = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_ROOT_USER_ACTION": "ignore"}
        self.environment = {**quiet, "PIP_NO_INPUT": "1", "PIP_USER": "0", **environment}

    def run(self, verb: str, *arguments: str, **variables: str) -> None:
        # pip 9 has no `_internal`, and only ever installs its successor.
        launcher = ["-m"] if pip_version() < [10] else ["-c", RUN_SPARING_APT]
        environment = {**self.environment, **variables}
        python(*launcher, "pip", verb, "--no-cache-dir", *arguments, environment=environment)
        self.ledger.restore_scripts()
        self.patch()

    def patch(self) -> None:
        """Makes a pip that jsetup installed into the system's Python spare apt's files for good."""
        pip = installed_pip()
        module = os.path.join(pip.site, "pip/_internal/utils/misc.py")
        if sys.prefix != "/usr" or pip.site not in self.ledger.data["sites"]:
            return
        source = read(module)
        if source and SPARE_APT not in source and self.ledger.is_from_jsetup(pip):
            with open(module + ".new", "w", encoding="utf-8") as file:
                file.write(source + SPARE_APT)
                file.flush()
                os.fsync(file.fileno())
            os.replace(module + ".new", module)

    def install(self, requirements: List[str]) -> None:
        with jetson.standing_in():
            self.install_from_index(requirements)

    def install_from_index(self, requirements: List[str]) -> None:
        if self.is_locked:
            # A lock lists every dependency, and one made with pip 20.0.2 may hold a conflict.
            return self.run("install", "--no-deps", "--", *requirements)
        requirements = requirements + jetson.numpy_bounds(requirements)
        has_resolver = pip_version() >= FIRST_WITH_RESOLVER
        self.run("install", "--", *(requirements if has_resolver else merged(requirements)))
        broken = [] if has_resolver else conflicts(requirements, visible())
        if broken:
            fail(
                "command-failed",
                f"pip {installed_pip().version} left these unmet: {', '.join(broken)}",
                "make the requirements agree, or put pip 20.3 or later in the target's index",
            )

    def upgrade(self, candidates: List[str]) -> None:
        """Installs a newer pip. An index or a lock may have none, which a usable pip survives."""
        old = installed_pip()
        is_apts = old.site.startswith("/usr/lib/")
        if pip_version() < FIRST_WITH_RESOLVER:
            how = "--ignore-installed" if is_apts else "--upgrade"
            for candidate in candidates:
                # pip 9 would write through a link.
                self.ledger.remove_scripts()
                if self.try_wheel(how, candidate):
                    break
            self.ledger.restore_scripts()
        if pip_version() < OLDEST_USABLE:
            # With this cause, jsetup looks for the reason in pip's output.
            fail(
                "command-failed",
                f"pip {old.version} is too old, and no newer one could be fetched",
                "if the target has no network, pass --via-host; else add a wheel of pip 21.3.1 to "
                "the index that its pip.conf names, and make any lock again",
            )

    def add_setuptools(self) -> None:
        """A source package needs setuptools, which Ubuntu 18.04's pip only recommends."""
        if pip_version() < FIRST_TO_FETCH_SETUPTOOLS and "setuptools" not in visible():
            self.try_wheel("setuptools")

    def try_wheel(self, *arguments: str) -> bool:
        try:
            self.run("install", "--only-binary=:all:", *DEFAULT_PLACE, *arguments)
        except subprocess.CalledProcessError:
            return False
        return True
