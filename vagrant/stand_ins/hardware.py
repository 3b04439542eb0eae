"""The GPU's clock and load, which the stand-ins share. boot.sh shows the clock's files in /sys."""

import glob
import re
import time
from contextlib import suppress

GPU_FOLDERS = "/run/jsetup-lab/class/devfreq/*"
BUSY_UNTIL = "/run/jsetup-lab/gpu-busy-until"
GPU_MAX = 1300500000


def gpu_max() -> int:
    """Returns the highest GPU clock that the power mode allows."""
    with suppress(FileNotFoundError):
        with open("/var/lib/nvpmodel/status") as status, open("/etc/nvpmodel.conf") as conf:
            mode = int(status.read().split()[0].partition(":")[2])
            pattern = rf"^< POWER_MODEL ID={mode} [^<]*GPU MAX_FREQ (\d+)"
            cap = re.search(pattern, conf.read(), re.MULTILINE)
        return int(cap.group(1)) if cap else GPU_MAX
    return GPU_MAX


def set_clock(name: str, hertz: int) -> None:
    """Writes a file of the GPU's devfreq folder. Only root can, and only some boards have one."""
    for folder in glob.glob(GPU_FOLDERS):
        with open(f"{folder}/{name}", "w") as file:
            file.write(f"{hertz}\n")


def keep_busy(seconds: float) -> None:
    with suppress(OSError), open(BUSY_UNTIL, "r+") as file:
        file.write(f"{time.monotonic() + seconds:20.3f}")


def is_busy() -> bool:
    with suppress(OSError, ValueError), open(BUSY_UNTIL) as file:
        return time.monotonic() < float(file.read())
    return False
