"""One round of resolving requirements for this Python, with no network and no change.

The controller sends the projects' lists of wheels, and the metadata of those that it has fetched.
pip chooses among stand-ins that hold only that metadata. The answer names the projects that the
controller must still list, or else pip's choice.
"""

import configparser
import email
import html
import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from types import SimpleNamespace
from typing import Any, Dict, List, Optional, Set, Tuple

from installed import applies, canonical, conflicts, fail, merged, parse, visible, with_replaced

Request = Dict[str, Any]

CONFIGS = ["/etc/xdg/pip/pip.conf", "/etc/pip.conf", "~/.pip/pip.conf", "~/.config/pip/pip.conf"]
DEFAULT_INDEX = "https://pypi.org/simple"
# Runs pip from its wheel. Ubuntu's Python has no distutils until python3-pip is installed. pip
# imports it, but `download` calls nothing of it, so empty modules do.
RUN_PIP = """import runpy, sys, sysconfig, types
class Empty(types.ModuleType):
    __path__ = []
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
for name in ("", ".cmd", ".command", ".command.install", ".sysconfig", ".util"):
    sys.modules["distutils" + name] = Empty("distutils" + name)
sysconfig._PIP_USE_SYSCONFIG = True
sys.path.insert(0, sys.argv.pop(1))
runpy.run_module("pip", run_name="__main__")"""
# Replacing one of these is the last resort: the index's torch has no CUDA, and numpy is pinned.
HELD = ("torch", "torchvision", "numpy")


def indexes() -> List[str]:
    """The indexes that pip uses here, or will use once it is installed."""
    config = configparser.RawConfigParser(strict=False)
    config.read([*map(os.path.expanduser, CONFIGS), os.path.join(sys.prefix, "pip.conf")])
    values = {"index-url": "", "extra-index-url": ""}
    for section in filter(config.has_section, ("global", "install")):
        values.update({key.replace("_", "-"): value for key, value in config.items(section)})
    # Asking an index instead could bring a stranger's package of the same name.
    no_index = values.get("no-index", "").lower() in ("1", "true", "yes", "on")
    if no_index or values.get("find-links"):
        fail(
            "cannot-lock",
            "the target's pip.conf has `no-index` or `find-links`, which the controller cannot follow",
            "serve those wheels from an index, and name it as `index-url`",
        )
    return [values["index-url"] or DEFAULT_INDEX, *values["extra-index-url"].split()]


def headers(name: str, version: str, requires: List[str]) -> str:
    needs = "".join(f"Requires-Dist: {need}\n" for need in requires)
    extras = sorted(set(re.findall(r"extra *== *['\"]([^'\"]+)", needs)))
    provided = "".join(f"Provides-Extra: {extra}\n" for extra in extras)
    return f"Name: {name}\nVersion: {version}\n{needs}{provided}"


def identity(metadata: str) -> Tuple[str, str]:
    message = email.message_from_string(metadata)
    return canonical(message["Name"]), message["Version"]


def described(metadata: str) -> SimpleNamespace:
    message = email.message_from_string(metadata)
    requires = message.get_all("Requires-Dist", [])
    return SimpleNamespace(version=message["Version"], requires=requires)


def project_of(file: str) -> str:
    return canonical(file.split("-")[0])


def reach(texts: List[str], known: Dict[str, List[str]]) -> List[str]:
    """The projects that these requirements lead to, by any of each project's known metadata."""
    seen: Set[Tuple[str, Any]] = set()
    queue: List[Tuple[str, Any]] = [(text, ()) for text in texts]
    while queue:
        text, extras = queue.pop()
        need = parse(text)
        if not need:
            if ";" in text and "extra" in text.rsplit(";", 1)[1]:
                continue
            shown = re.sub(r"://[^/]*@", "://", text)
            message = f"`{shown}` is a path or a URL, and only wheels of an index can be supplied"
            fail("cannot-lock", message, "put a wheel of it in an index that pip.conf names")
        key = (canonical(need.name), frozenset(need.extras))
        if applies(need, extras) and key not in seen:
            seen.add(key)
            for metadata in known.get(key[0], []):
                queue += [(each, need.extras) for each in described(metadata).requires]
    return sorted({name for name, _ in seen})


def stand_in(folder: str, link: Request, metadata: Optional[str]) -> str:
    """Writes a wheel with no code, and gives its line of an index page."""
    name, version = link["file"].split("-")[:2]
    with zipfile.ZipFile(os.path.join(folder, link["file"]), "w") as wheel:
        info = f"{name}-{version}.dist-info"
        text = metadata or headers(name, version, [])
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\n{text}")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
    python = html.escape(link.get("requires_python") or "")
    yanked = ' data-yanked=""' * bool(link.get("is_yanked"))
    return f'<a href="{link["file"]}" data-requires-python="{python}"{yanked}>x</a>\n'


def choose(request: Request, folder: str, pins: List[str]) -> Tuple[Optional[List[str]], str]:
    """The files that pip takes, or None; and what it said."""
    constraints, chosen = os.path.join(folder, "pins.txt"), tempfile.mkdtemp(dir=folder)
    with open(constraints, "w") as file:
        file.write("\n".join(pins))
    options = ["--no-index", "--no-cache-dir", "--disable-pip-version-check", "-d", chosen]
    options += ["--find-links", os.path.join(folder, "index.html"), "-c", constraints]
    program = ["-c", RUN_PIP, request["pip"]] if request["pip"] else ["-m", "pip"]
    pip = subprocess.run(
        [sys.executable, "-I", "-B", *program, "download", *options, "--"]
        + merged(request["requirements"]),
        env={**os.environ, "PIP_CONFIG_FILE": os.devnull},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    said = pip.stdout.decode(errors="replace")
    return (None if pip.returncode else sorted(os.listdir(chosen))), said


def best_choice(
    request: Request, folder: str, attempts: List[List[str]], metadata: Dict[str, str]
) -> List[str]:
    """The files that pip takes with the first list of pins that allows any."""
    requirements, said = request["requirements"], ""
    for index, pins in enumerate(attempts):
        if pins in attempts[:index]:
            continue
        files, said = choose(request, folder, pins)
        # pip before 20.3 reports success although its choice breaks a requirement.
        known = {project_of(it): described(metadata[it]) for it in files or [] if it in metadata}
        broken = conflicts(requirements, known)
        if files is not None and not broken:
            return files
        said += "".join(f"ERROR: {text} conflicts with another requirement\n" for text in broken)
    print(said)
    fail(
        "cannot-lock",
        f"pip finds no set of wheels for {', '.join(requirements)} that fits this Python",
        "check the names and versions; a project that has only a source archive needs a wheel "
        "of it in an index that pip.conf names",
    )


def resolve(request: Request, folder: str) -> Dict[str, Any]:
    requirements, projects, fetched = (request[k] for k in ("requirements", "projects", "metadata"))
    given = {identity(metadata)[0]: metadata for metadata in request["given"]}
    kept = with_replaced(visible()) if request["keep_installed"] else {}
    own = {name: headers(name, it.version, it.requires) for name, it in kept.items()}
    own.update(given)
    known = {name: [metadata] for name, metadata in own.items()}
    for file, metadata in fetched.items():
        known.setdefault(project_of(file), []).append(metadata)
    names = reach(requirements, known)
    unlisted = [name for name in names if name not in projects and name not in given]
    if unlisted:
        return {"unlisted": unlisted}

    page, own_files, pins = "<!DOCTYPE html>\n", {}, {}
    for name in names:
        version = identity(own[name])[1] if name in own else None
        if version:
            file = f"{name.replace('-', '_')}-{version}-py3-none-any.whl"
            page += stand_in(folder, {"file": file}, own[name])
            own_files[file], pins[name] = own[name], f"{name}=={version}"
        for link in [] if name in given else projects[name]:
            if link["file"].split("-")[1] != version:
                page += stand_in(folder, link, fetched.get(link["file"]))
    with open(os.path.join(folder, "index.html"), "w") as index:
        index.write(page)

    # What is installed stays if it can, as with `pip install`.
    for name in set(pins) - set(given):
        alone = SimpleNamespace(version=identity(own[name])[1], requires=[])
        if conflicts(requirements, {name: alone}):
            del pins[name]
    attempts = [
        [pin for name, pin in pins.items() if name in staying]
        for staying in (pins, [*given, *HELD], given)
    ]
    every = {**fetched, **own_files}
    files = best_choice(request, folder, attempts, every)
    chosen = {project_of(file): [every.get(file, "")] for file in files}
    return {
        "files": {project_of(file): file for file in files if file not in own_files},
        "asked": {text: reach([text], chosen) for text in requirements},
    }


def main(request: Request) -> None:
    if "requirements" not in request:
        return print("\n" + json.dumps(indexes()))
    sys.path[:0] = filter(None, [request["pip"]])
    with tempfile.TemporaryDirectory(prefix="jsetup-pip-") as folder:
        print("\n" + json.dumps(resolve(request, folder)))
