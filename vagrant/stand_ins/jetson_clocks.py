"""jetson_clocks. It stores and restores lines of PATH:VALUE, as NVIDIA's script does."""

import json
import os
from typing import Dict, List

from .common import fail, out
from .hardware import gpu_max, set_clock

# The kernel's settings, which a reboot loses. The nvpmodel stand-in reads them too.
SAVED = "/run/jsetup-lab-clocks.json"

CPU_ONLINE = "/sys/devices/system/cpu/cpu0/online"
CPU_MIN = "/sys/devices/system/cpu/cpu0/cpufreq/scaling_min_freq"
CPU_IDLE_OFF = "/sys/devices/system/cpu/cpu0/cpuidle/state0/disable"
GPU_MIN = "/sys/class/devfreq/17000000.gpu/min_freq"
GPU_RAIL_GATE = "/sys/class/devfreq/17000000.gpu/device/railgate_enable"
EMC_LOCKED = "/sys/kernel/debug/bpmp/debug/clk/emc/mrq_rate_locked"

AT_BOOT = {
    CPU_ONLINE: 1,
    CPU_MIN: 729600,
    CPU_IDLE_OFF: 0,
    GPU_MIN: 306000000,
    GPU_RAIL_GATE: 1,
    EMC_LOCKED: 0,
}
CPU_MAX = 2201600


def load() -> Dict[str, int]:
    try:
        with open(SAVED) as file:
            return dict(json.load(file))
    except FileNotFoundError:
        return dict(AT_BOOT)


def update(changes: Dict[str, int]) -> None:
    """Writes settings. Like the kernel, it raises a frequency to the lowest that exists."""
    settings = {**load(), **changes}
    for lowest in (CPU_MIN, GPU_MIN):
        settings[lowest] = max(settings[lowest], AT_BOOT[lowest])
    with open(SAVED, "w") as file:
        json.dump(settings, file)
    set_clock("min_freq", settings[GPU_MIN])


def main(arguments: List[str]) -> int:
    if os.geteuid() != 0:
        fail("Error: Run this script(/usr/bin/jetson_clocks) as a root user", to=out)
    action = arguments[0] if arguments else "--fan"
    store = arguments[1] if len(arguments) > 1 else os.path.expanduser("~/l4t_dfs.conf")
    if action == "--show":
        show()
    elif action == "--store":
        if os.path.exists(store):
            fail(f"Error: file {store} already exists!", to=out)
        with open(store, "w") as file:
            file.writelines(f"{path}:{value}\n" for path, value in load().items())
    elif action == "--restore":
        if not os.path.exists(store):
            fail(f"Error: {store} file not found !", to=out)
        with open(store) as file:
            lines = [line.split(":") for line in file.read().split()]
        update({path: int(value) for path, value in lines})
    elif action == "--fan":
        update(
            {
                CPU_MIN: CPU_MAX,
                CPU_IDLE_OFF: 1,
                GPU_MIN: gpu_max(),
                GPU_RAIL_GATE: 0,
                EMC_LOCKED: 1,
            }
        )
    else:
        fail(f"Unknown option: {action}", to=out)
    return 0


def show() -> None:
    now = load()
    cpu, gpu = now[CPU_MIN], now[GPU_MIN]
    out(
        f"cpu0: Online={now[CPU_ONLINE]} Governor=schedutil"
        f" MinFreq={cpu} MaxFreq={CPU_MAX} CurrentFreq={cpu}"
    )
    out(f"GPU MinFreq={gpu} MaxFreq={gpu_max()} CurrentFreq={gpu}")
    out(
        "EMC MinFreq=204000000 MaxFreq=3199000000 CurrentFreq=3199000000"
        f" FreqOverride={now[EMC_LOCKED]}"
    )
