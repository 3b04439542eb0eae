"""nvpmodel. A mode with another GPU power-gating mask takes effect only through a reboot."""

import json
import os
import re
import sys
from typing import List

from .common import UsageError, err, fail, out, parse
from .hardware import gpu_max, set_clock

STATUS = "/var/lib/nvpmodel/status"
CLOCKS = "/run/jsetup-lab-clocks.json"
OPTIONS = "help,h query,q mode,m= fan,d= conf,f= parse,p verbose force"


def are_clocks_pinned() -> bool:
    """Tells whether jetson_clocks still holds the memory's clock, or keeps the GPU powered."""
    if not os.path.exists(CLOCKS):
        return False
    with open(CLOCKS) as file:
        settings = {os.path.basename(path): value for path, value in json.load(file).items()}
    return bool(settings["mrq_rate_locked"] or not settings["railgate_enable"])


def main(arguments: List[str]) -> int:
    try:
        flags, _ = parse(arguments, OPTIONS, "1")
    except UsageError as bad:
        fail(f"nvpmodel: unrecognized option '{bad.option}'", 255)
    try:
        with open(flags.get("conf", "/etc/nvpmodel.conf")) as file:
            conf = file.read()
    except OSError:
        fail("NVPM ERROR: Failed to open the conf file", 255)
    pattern = r"^< POWER_MODEL ID=(\d+) NAME=(\S+) >([^<]*)"
    blocks = {int(number): rest for number, *rest in re.findall(pattern, conf, re.MULTILINE)}
    with open(STATUS) as file:
        power, *fan = file.read().split()
    current = int(power.partition(":")[2])
    # Only a Xavier on JetPack 4 has a fan mode here, as in `pmode:0004 fmode:quiet`.
    if "fan" in flags:
        if not fan or flags["fan"] not in ("quiet", "cool"):
            fail("NVPM ERROR: failed to set fan mode!", 255)
        with open(STATUS, "w") as file:
            file.write(f"{power} fmode:{flags['fan']}")
        return 0
    if fan and "query" in flags:
        out(fan[0].replace("fmode", "NV Fan Mode"))
    if "mode" not in flags:
        query = f"NV Power Mode: {blocks[current][0]}\n{current}"
        out(query if "query" in flags else "usage: nvpmodel [-q] [-m ID]")
        return 0
    if os.geteuid() != 0:
        fail(f"NVPM ERROR: Error opening {STATUS}: 13\nNVPM ERROR: failed to set power mode!", 255)
    wanted = int(flags["mode"]) if flags["mode"].isdigit() else -1
    if wanted not in blocks:
        fail(f"NVPM ERROR: request for bad power mode {flags['mode']}", 255)
    old, new = (re.findall(r"TPC_PG_MASK (\d+)", blocks[mode][1]) for mode in (current, wanted))
    if old != new and "force" not in flags:
        err("NVPM WARN: Golden image context is already created")
        err(f"NVPM WARN: Reboot required for changing to this power mode: {wanted}")
        err("NVPM WARN: DO YOU WANT TO REBOOT NOW? enter YES/yes to confirm:")
        if sys.stdin.readline().strip() not in ("YES", "yes"):
            fail("NVPM ERROR: bad input!\nNVPM ERROR: optMask is 1, no request for power mode", 234)
    # NVIDIA's guide says that the mode cannot change after jetson_clocks, and jetson_stats gets
    # around that by restoring the stored settings first. The wording here is a guess.
    if are_clocks_pinned():
        fail("NVPM ERROR: failed to set power mode!", 255)
    with open(STATUS, "w") as file:
        file.write(" ".join([f"pmode:{wanted:04}", *fan]))
    for name in ("max_freq", "cur_freq"):
        set_clock(name, gpu_max())
    if old != new:
        err("NVPM WARN: rebooting..")
        os.execv("/bin/systemctl", ["systemctl", "reboot"])
    return 0
