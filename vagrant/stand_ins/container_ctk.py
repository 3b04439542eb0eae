"""nvidia-ctk, with `cdi generate` alone, after cmd/nvidia-ctk of NVIDIA's toolkit.

Its automatic mode picks NVML and fails, as in NVIDIA-ISAAC-ROS/isaac_ros_common#163.
"""

import json
import os
from typing import List

from .common import UsageError, fail, out, parse
from .container_runtime import listed


def main(arguments: List[str]) -> int:
    if arguments[:2] != ["cdi", "generate"]:
        fail(f"No help topic for '{' '.join(arguments[:1])}'", 3)
    try:
        flags, _ = parse(arguments[2:], "mode= output=", "1")
    except UsageError as error:
        fail(f"Incorrect Usage: flag provided but not defined: {error.option}")
    if flags.get("mode", os.environ.get("NVIDIA_CTK_CDI_GENERATE_MODE")) != "csv":
        fail('level=error msg="failed to generate CDI spec: failed to initialize NVML"')
    edits = {
        "deviceNodes": [{"path": path} for kind, path in listed() if kind == "dev"],
        "mounts": [{"hostPath": p, "containerPath": p} for kind, p in listed() if kind != "dev"],
    }
    devices = [{"name": "all", "containerEdits": edits}]
    text = json.dumps({"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu", "devices": devices})
    output = flags.get("output", os.environ.get("NVIDIA_CTK_CDI_OUTPUT_FILE_PATH"))
    if not output:
        out(text)
        return 0
    # The real one adds the extension that the name lacks.
    output += "" if output.endswith((".yaml", ".json")) else ".yaml"
    os.makedirs(os.path.dirname(output), exist_ok=True)
    with open(output, "w") as file:
        file.write(text)
    return 0
