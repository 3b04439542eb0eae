"""Makes a venv, and later removes those of its files that are still as they were made."""

import glob
import os
from contextlib import suppress
from typing import Dict, List

import jetson
from edits import is_same, signature, staying, written
from installed import fail, is_cache, packages_in, tree
from installer import python
from ledger import Ledger, link_or_copy

UNFINISHED = ".jsetup-unfinished"
PARTS = ("bin", "lib64", "lib", "include", "share", "pyvenv.cfg", ".gitignore")
# Python makes these folders, and may leave them empty.
EMPTY = ("bin", "include", "include/python*", "lib", "lib/python*", "lib/python*/site-packages")


def matching(venv: str, *patterns: str) -> List[str]:
    return [path for it in patterns for path in glob.glob(os.path.join(glob.escape(venv), it))]


def contents(venv: str) -> List[str]:
    """Returns every file, link and folder, with each folder after what it holds."""
    walk = os.walk(venv, topdown=False)
    return [os.path.join(folder, name) for folder, inner, files in walk for name in files + inner]


def inferred_manifest(ledger: Ledger) -> Dict[str, str]:
    """Goes by the files' times, for a venv that was cut off or that an older jsetup made."""
    venv, start = ledger.data["venv"], written(ledger.path)
    # The activation scripts are written last.
    ends = [written(path) + 0.25 for path in matching(venv, "bin/activate*")]
    ends = [end for end in ends if start <= end] or [start]
    if os.path.exists(os.path.join(venv, UNFINISHED)):
        ends = [min(ledger.cut_at(), start + 300)]
    files = (path for part in matching(venv, *PARTS) for path in tree(part))
    made = {path for path in files if start <= written(path) <= min(ends)}
    for path in list(made):
        while os.path.dirname(path) != venv:
            path = os.path.dirname(path)
            made.add(path)
    made.update(path for path in matching(venv, *EMPTY) if signature(path) == "folder")
    return {path: signature(path) for path in made}


def manifest_of(ledger: Ledger) -> Dict[str, str]:
    """Returns the signature of all that the venv held when it was new."""
    manifest: Dict[str, str] = ledger.data.get("manifest") or inferred_manifest(ledger)
    return manifest


def is_ours(path: str, manifest: Dict[str, str]) -> bool:
    if is_cache(path) or os.path.basename(path) == UNFINISHED:
        return True
    if os.path.basename(path) == "__pycache__":
        return signature(path) == "folder"
    return path in manifest and signature(path) == manifest[path]


def users_files(venv: str, manifest: Dict[str, str]) -> List[str]:
    """A folder counts only if it is empty."""
    paths = contents(venv)
    filled = {os.path.dirname(path) for path in paths}
    return [path for path in paths if path not in filled and not is_ours(path, manifest)]


def clear(ledger: Ledger) -> None:
    if "manifest" not in ledger.data:
        # The times that it is inferred from are about to go.
        ledger.save(manifest=manifest_of(ledger))
    for path in contents(ledger.data["venv"]):
        if is_ours(path, ledger.data["manifest"]) and not path.endswith(UNFINISHED):
            with suppress(OSError):
                (os.rmdir if signature(path) == "folder" else os.unlink)(path)


def make(venv: str, ledger: Ledger) -> None:
    marker = os.path.join(venv, UNFINISHED)
    earlier = [it for it in Ledger.all() if it.data.get("venv") == venv]
    # What a revert or a cut-off run left there is no reason to refuse.
    earlier = [it for it in earlier if it.data.get("is_left") or os.path.exists(marker)]
    if os.path.isdir(venv) and os.listdir(venv) and not earlier and not os.path.exists(marker):
        fail("unsafe-path", f"{venv} holds files, but no working Python", "name another `venv`")
    for other in earlier:
        clear(other)
    made, folder = [], venv
    while not os.path.lexists(folder):
        made.append(folder)
        folder = os.path.dirname(folder)
    users = {path: signature(path) for path in contents(venv) if path != marker}
    # Python would write over these, or through them.
    moved = [
        *matching(venv, "bin/[Aa]ctivate*", "bin/pip*", "bin/python*", "pyvenv.cfg", ".gitignore")
    ]
    moved += [path for it in matching(venv, "lib/python*/site-packages/pip") for path in tree(it)]
    for path in moved:
        link_or_copy(path, ledger.name + "/moved" + path)
    ledger.save(venv=venv, made=made, moved=moved)
    ledger.start_heartbeat()
    os.makedirs(venv, exist_ok=True)
    open(marker, "w").close()
    for path in moved:
        os.unlink(path)
    try:
        python("-m", "venv", venv)
        for site in matching(venv, "lib/python*/site-packages") if jetson.is_jetson() else []:
            jetson.write_hook(os.path.join(site, "jsetup-jetpack.pth"))
        new = {path: signature(path) for path in contents(venv) if path != marker}
        new = {path: it for path, it in new.items() if users.get(path) != it or path in moved}
        ledger.save(manifest=new)
    finally:
        for each in (*earlier, ledger):
            move_back(each)
    os.sync()
    os.unlink(marker)


def move_back(ledger: Ledger) -> None:
    for path in ledger.data.get("moved", []):
        if not is_same(ledger.name + "/moved" + path, path):
            link_or_copy(ledger.name + "/moved" + path, path)
    if ledger.data.get("moved"):
        ledger.save(moved=[], manifest=manifest_of(ledger))


def users_packages(venv: str, manifest: Dict[str, str]) -> List[str]:
    """Returns the metadata of the packages that did not come with the venv."""
    sites = matching(venv, "lib/python*/site-packages")
    packages = [package.info for package in packages_in(sites) if package.info not in manifest]
    return packages + matching(venv, "lib/python*/site-packages/*.egg-link")


def would_stay(ledger: Ledger) -> List[str]:
    """Returns the user's files and packages. The installs' own ledgers answer for their packages."""
    venv, manifest = ledger.data["venv"], manifest_of(ledger)
    packages = packages_in(matching(venv, "lib/python*/site-packages"))
    added = {key for it in Ledger.all() for key in it.data.get("added", {})}
    ours = {package.info for package in packages if package.fingerprint() in added}
    owned = {path for it in packages if it.info not in manifest for path in it.files()}
    files = [path for path in users_files(venv, manifest) if path not in owned]
    return files + [info for info in users_packages(venv, manifest) if info not in ours]


def remove(ledger: Ledger) -> List[str]:
    """Returns a sentence for each thing that stays."""
    move_back(ledger)
    venv = ledger.data["venv"]
    packages = users_packages(venv, manifest_of(ledger))
    if packages and not os.path.exists(os.path.join(venv, UNFINISHED)):
        # By this link, the revert of apt's packages knows to leave what the venv's pip needs.
        with suppress(OSError):
            os.symlink(os.path.join(venv, "pyvenv.cfg"), os.path.join(ledger.name, "in-use"))
        names = ", ".join(sorted(os.path.splitext(os.path.basename(it))[0] for it in packages))
        files = set(would_stay(ledger)).difference(packages)
        return [f"the venv {venv} stays, for the sake of {names}", *staying(files)]
    clear(ledger)
    with suppress(FileNotFoundError):
        os.unlink(os.path.join(venv, UNFINISHED))
    for folder in ledger.data["made"]:
        with suppress(OSError):
            os.rmdir(folder)
    left = users_files(venv, ledger.data["manifest"])
    if not contents(venv):
        ledger.discard()
        return []
    ledger.save(is_left=True)
    return [*staying(left), f"the rest of {venv} is gone, so it is no longer a working venv"]
