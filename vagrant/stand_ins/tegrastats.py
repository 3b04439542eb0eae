"""tegrastats. Each family's line follows logs that users have published from such a board.

Only root is shown the clocks of the GPU and the memory, and Thor shows no load of its GPU.
"""

import os
import random
import time
from typing import List

from .common import UsageError, fail, gpu, out, parse
from .hardware import gpu_max, is_busy

LINES = {
    "t210": "RAM 1762/3964MB (lfb 252x4MB) SWAP 0/4096MB (cached 0MB) IRAM 0/252kB(lfb 252kB) "
    "CPU [{cpu}] {loads} APE 25 PLL@26C CPU@{heat}C PMIC@50C GPU@{heat}C AO@31C thermal@28.5C "
    "POM_5V_IN {power}/{power} POM_5V_GPU 3189/1674 POM_5V_CPU 179/575",
    "t186": "RAM 3285/7859MB (lfb 5x4MB) SWAP 0/3929MB (cached 0MB) CPU [{cpu}] {loads} PLL@37C "
    "MCPU@37C PMIC@100C Tboard@30C GPU@{heat}C BCPU@37C thermal@35.6C Tdiode@32.75C "
    "VDD_SYS_GPU 153/267 VDD_SYS_SOC 766/741 VDD_IN {power}/{power} VDD_SYS_CPU 1761/1464",
    "t194": "RAM 2274/6834MB (lfb 27x4MB) SWAP 0/3417MB (cached 0MB) CPU [{cpu}] {loads} "
    "AUX@36.5C CPU@40C thermal@37.85C AO@37.5C GPU@{heat}C PMIC@50C "
    "VDD_IN {power}mW/{power}mW VDD_CPU_GPU_CV 1594mW/1594mW VDD_SOC 1234mW/1234mW",
    "t234": "RAM 2561/7620MB (lfb 118x4MB) SWAP 0/3810MB (cached 0MB) CPU [{cpu}] {loads} "
    "NVDEC off NVJPG off NVJPG1 off VIC off OFA off APE 200 cpu@42.531C soc2@42.406C "
    "soc0@41.593C gpu@{heat}C tj@{heat}C soc1@40.75C VDD_IN {power}mW/{power}mW "
    "VDD_CPU_GPU_CV 1515mW/1515mW VDD_SOC 2232mW/2232mW",
    "t264": "RAM 10526/125772MB (lfb 34x4MB) CPU [{cpu}] {loads} NVENC0_FREQ @314 VIC off "
    "PVA0_FREQ off APE 300 cpu@37.343C tj@{heat}C soc012@37.468C gpu@{heat}C soc345@37.406C "
    "VDD_GPU 1962mW/1962mW VDD_CPU_SOC_MSS 5887mW/5887mW VIN_SYS_5V0 5635mW/5635mW "
    "VIN {power}mW/{power}mW",
}
# The number of cores, their clock, and the memory's clock.
CLOCKS = {
    "t210": (4, 1479, 1600),
    "t186": (6, 2035, 1866),
    "t194": (6, 1420, 1866),
    "t234": (6, 1728, 3199),
    "t264": (14, 2601, 4266),
}


def line(soc: str) -> str:
    cores, cpu_mhz, memory_mhz = CLOCKS[soc]
    busy = is_busy()
    load, memory_load = (random.randint(96, 99), 31) if busy else (0, 0)
    # The clock is measured, so it shows a little less than was set.
    mhz = gpu_max() // 1_000_000 - random.randint(1, 9)
    if soc == "t264":
        loads = f"EMC_FREQ {memory_load}%@{memory_mhz} GR3D_FREQ @[{mhz},{mhz},{mhz}]"
    elif os.geteuid() != 0:
        loads = f"EMC_FREQ {memory_load}% GR3D_FREQ {load}%"
    else:
        clock = f"[{mhz}]" if soc == "t234" else mhz
        loads = f"EMC_FREQ {memory_load}%@{memory_mhz} GR3D_FREQ {load}%@{clock}"
    cpu = ",".join(f"{random.randint(0, 20)}%@{cpu_mhz}" for _ in range(cores))
    heat, power = (53.5, 5000 + 7 * mhz) if busy else (49.0, 4900)
    return LINES[soc].format(cpu=cpu, loads=loads, heat=heat, power=power)


def main(arguments: List[str], major: str) -> int:
    try:
        flags, _ = parse(arguments, "interval= logfile= readall verbose", "1")
    except UsageError as bad:
        fail(f"Unknown command: {bad.option}")
    board = gpu()
    if not board:
        return 1
    while True:
        time.sleep(int(flags.get("interval", 1000)) / 1000)
        stamp = time.strftime("%m-%d-%Y %H:%M:%S ") if int(major) >= 34 else ""
        if "logfile" in flags:
            with open(flags["logfile"], "a") as log:
                print(stamp + line(board["soc"]), file=log)
        else:
            out(stamp + line(board["soc"]))
