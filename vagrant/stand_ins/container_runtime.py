"""The part of nvidia-container-runtime that edits a container's config.json before runc reads it.

It follows the CSV mode of NVIDIA's toolkit (internal/modifier/csv.go, internal/platform-support/tegra).
The real one makes links and the loader's cache by hooks. This one mounts a link's target in its place,
and makes no cache.
"""

import json
import os
import stat
from typing import Any, Dict, Iterator, List, Tuple

FOLDER = "/etc/nvidia-container-runtime/host-files-for-container.d"
FILES = ("devices.csv", "drivers.csv", "l4t.csv")


def listed() -> Iterator[Tuple[str, str]]:
    """Yields each kind and path that the CSV files name. A path that is missing is skipped."""
    for name in FILES:
        if os.path.exists(f"{FOLDER}/{name}"):
            with open(f"{FOLDER}/{name}") as file:
                for line in file:
                    kind, _, path = (part.strip() for part in line.partition(","))
                    if kind in ("dev", "dir", "lib", "sym") and os.path.exists(path):
                        yield kind, path


def inject(spec: Dict[str, Any], path: str) -> None:
    state = os.stat(path)
    if stat.S_ISCHR(state.st_mode):
        node = {"type": "c", "major": os.major(state.st_rdev), "minor": os.minor(state.st_rdev)}
        linux = spec["linux"]
        linux["devices"] = [
            *(linux.get("devices") or []),
            {"path": path, "fileMode": 0o666, **node},
        ]
        linux["resources"]["devices"].append({"allow": True, "access": "rwm", **node})
    else:
        access = "rw" if path.startswith("/dev/") else "ro"
        source, options = os.path.realpath(path), [access, "nosuid", "bind"]
        mount = {"destination": path, "source": source, "type": "bind", "options": options}
        spec["mounts"].append(mount)


def main(arguments: List[str]) -> int:
    bundle = arguments[arguments.index("--bundle") + 1] if "--bundle" in arguments else "."
    with open(f"{bundle}/config.json") as file:
        spec = json.load(file)
    environment = dict(setting.partition("=")[::2] for setting in spec["process"]["env"])
    if environment.get("NVIDIA_VISIBLE_DEVICES", "") in ("", "void"):
        return 0
    for _, path in listed():
        inject(spec, path)
    with open(f"{bundle}/config.json", "w") as file:
        json.dump(spec, file)
    return 0
