"""An emulated board's one process, QEMU."""

from __future__ import annotations

import subprocess
from contextlib import suppress
from pathlib import Path

from ..machine import CONSOLE, Machine
from ..network import BOARD_MAC
from ..system import LabError
from . import debian, kernel
from .network import TAP

ROOT, SSD, SPARE, INITRAMFS = "root.img", "ssd.img", "spare.img", "initramfs"
LAST_CONSOLE = "last-console.log"
# One core without pointer authentication is the cheapest to emulate.
HARDWARE = ("-machine", "virt", "-cpu", "cortex-a57", "-accel", "tcg", "-smp", "1", "-m", "2048")
KERNEL_ARGUMENTS = (
    "console=ttyAMA0 quiet panic=0 net.ifnames=0 systemd.show_status=error",
    # Time passes on the host's clock, while the processor is slow and may be shared.
    "nowatchdog systemd.default_timeout_start_sec=600 nvme_core.io_timeout=300",
    "mitigations=off nokaslr cryptomgr.notests audit=0 apparmor=0 init_on_alloc=0",
    # QEMU translates a library anew for each address, so programs would start 4 times slower.
    "norandmaps",
    # What no program syncs stays in memory, so that a power cut loses it.
    "sysctl.vm.dirty_writeback_centisecs=0",
)


class Qemu(Machine):
    has_ssd = True

    def drives(self) -> list[str]:
        devices = {ROOT: "virtio-blk-device"}
        if self.has_ssd:
            devices[SSD] = "nvme,serial=LAB-SSD"
        if (self.directory / "disk" / SPARE).exists():
            devices[SPARE] = "nvme,serial=LAB-SPARE"
        arguments = []
        for name, device in devices.items():
            # What the guest has sent to a disk outlasts QEMU, with no need to flush this machine's.
            drive = f"if=none,id={name},file=disk/{name},format=raw,cache=unsafe"
            arguments += ["-drive", f"{drive},discard=unmap,detect-zeroes=unmap"]
            arguments += ["-device", f"{device},drive={name}"]
        return arguments

    def power_on(self) -> None:
        self.process = subprocess.Popen(
            [
                *("setpriv", "--pdeathsig", "KILL", "nsenter", f"--net={self.network_namespace}"),
                *program(),
                *HARDWARE,
                *("-nodefaults", "-no-user-config", "-display", "none", "-no-reboot"),
                *("-serial", f"file:{CONSOLE}", "-kernel", kernel.image()),
                *("-initrd", f"disk/{INITRAMFS}", "-append", " ".join(KERNEL_ARGUMENTS)),
                *("-netdev", f"tap,id=cable,ifname={TAP},script=no,downscript=no"),
                *("-device", f"virtio-net-device,netdev=cable,mac={BOARD_MAC}"),
                *self.drives(),
            ],
            cwd=self.directory,
            stdin=subprocess.DEVNULL,
        )

    def power_off(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
        self.process = None
        with suppress(FileNotFoundError):
            (self.directory / CONSOLE).replace(self.directory / LAST_CONSOLE)

    def follow(self) -> None:
        """QEMU ends at a reboot too, so that the next boot has the disks that are then plugged in."""
        status = self.process.poll() if self.process else None
        if status is not None:
            self.power_off()
            if status != 0:
                raise LabError(f"QEMU exited {status}")
            if b"reboot: Restarting system" in (self.directory / LAST_CONSOLE).read_bytes():
                self.power_on()


def program() -> list[str | Path]:
    """QEMU runs on the libraries that were unpacked with it, whatever this machine has."""
    root = debian.qemu()
    libraries = [root / prefix / "x86_64-linux-gnu" for prefix in ("lib", "usr/lib")]
    loader = libraries[0] / "ld-linux-x86-64.so.2"
    path = ":".join(map(str, libraries))
    return [loader, "--library-path", path, root / "usr/bin/qemu-system-aarch64"]
