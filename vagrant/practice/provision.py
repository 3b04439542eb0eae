"""Turns a Debian root, an overlay or a running VM's, into a freshly flashed board of a kind."""

from __future__ import annotations

import shutil
from pathlib import Path

from . import fan_and_desktop
from .binaries import stand_in
from .deb import Package
from .keys import VENDOR_HOST
from .kinds import BIONIC, KINDS, NOBLE, Kind, Module, Ubuntu
from .packages import l4t, python, suites, ubuntu
from .python.versions import PYTHONS
from .system import SOURCE, link, run, write

USER = "nvidia"
PASSWORD = "practice-Orin-7"
STATE = "var/lib/jsetup-lab"
UNITS = "etc/systemd/system"

# These would reach the kernel that the board shares with its host, or wake up during a test.
MASKED = [
    "systemd-binfmt.service",
    "systemd-modules-load.service",
    "systemd-random-seed.service",
    "systemd-pstore.service",
    "console-getty.service",
    "getty-static.service",
    "getty@.service",
    "e2scrub_reap.service",
    "systemd-journald-audit.socket",
    "systemd-remount-fs.service",
    "proc-sys-fs-binfmt_misc.automount",
    "dev-hugepages.mount",
    "sys-kernel-config.mount",
    "sys-kernel-debug.mount",
    "sys-kernel-tracing.mount",
    "sys-fs-fuse-connections.mount",
    "apt-daily.timer",
    "apt-daily-upgrade.timer",
    "e2scrub_all.timer",
    "fstrim.timer",
    "dpkg-db-backup.timer",
    "systemd-tmpfiles-clean.timer",
    "ldconfig.service",
    "systemd-journal-catalog-update.service",
    "systemd-sysusers.service",
    "systemd-firstboot.service",
    "modprobe@.service",
]

READY_UNIT = """[Unit]
After=ssh.service ssh.socket systemd-user-sessions.service systemd-logind.service nvpmodel.service
[Service]
Type=oneshot
ExecStart=/bin/touch /run/jsetup-lab/ready
"""


def install(root: Path, name: str, keys: Path, debian_python: str, shares_kernel: bool) -> None:
    kind = KINDS[name]
    (root / STATE / "firmware").mkdir(parents=True, exist_ok=True)
    write(root / STATE / "calls", "", 0o666)
    # The stand-ins run on Debian's interpreter, whatever a test does to the board's own.
    link(root / "usr/lib/jsetup-lab/python", f"/usr/bin/python{debian_python}")
    shutil.rmtree(root / f"usr/local/lib/python{debian_python}", ignore_errors=True)
    add_operating_system(root, kind.ubuntu, keys)
    add_sshd(root, kind.ubuntu)
    if shares_kernel:
        adapt_to_namespaces(root)
    packages = [ubuntu.preinstalled(), *python.preinstalled(PYTHONS[kind.ubuntu.codename])]
    if kind.module:
        add_hardware(root, kind, kind.module)
    if kind.release:
        packages += l4t.flashed(kind.release, kind.l4t_version, kind.soc_repository)
        shutil.copy(keys / "vendor.asc", root / "etc/apt/trusted.gpg.d/jetson-ota-public.asc")
        if kind.release.major >= 39:
            pin = f"Package: *\nPin: origin {VENDOR_HOST}\nPin-Priority: 600\n"
            write(root / "etc/apt/preferences.d/nvidia-repo-pin", pin)
    if name == "drive-orin":
        write(root / "etc/nvidia/version-ubuntu-rootfs.txt", "6.0.8.1-34171226\n")
    if name.startswith("workstation"):
        packages += suites.workstation_software()
    install_packages(root, packages)


def add_operating_system(root: Path, system: Ubuntu, keys: Path) -> None:
    version, codename = system
    write(
        root / "usr/lib/os-release",
        f'NAME="Ubuntu"\nVERSION="{version} LTS"\nID=ubuntu\nID_LIKE=debian\n'
        f'PRETTY_NAME="Ubuntu {version} LTS (stand-in)"\nVERSION_ID="{version}"\n'
        f"VERSION_CODENAME={codename}\nUBUNTU_CODENAME={codename}\n",
    )
    write(
        root / "etc/lsb-release",
        f"DISTRIB_ID=Ubuntu\nDISTRIB_RELEASE={version}\nDISTRIB_CODENAME={codename}\n",
    )
    write(root / "etc/motd", "A practice board of jsetup: NVIDIA's programs here are stand-ins.\n")
    write(root / "etc/ld.so.conf.d/aarch64-linux-gnu.conf", "/usr/lib/aarch64-linux-gnu\n")
    for pattern in ("sources.list.d/*", "trusted.gpg.d/*", "apt.conf.d/99mmdebstrap"):
        for path in (root / "etc/apt").glob(pattern):
            path.unlink()
    shutil.copy(keys / "ubuntu.asc", root / "etc/apt/trusted.gpg.d/ubuntu-keyring.asc")
    shutil.copy(keys / "tls.crt", root / "usr/local/share/ca-certificates/jsetup-lab.crt")
    with (root / "etc/ssl/certs/ca-certificates.crt").open("a") as bundle:
        bundle.write((keys / "tls.crt").read_text())
    run("chroot", root, "useradd", "-m", "-s", "/bin/bash", "-G", "sudo,video,adm", USER)
    run("chroot", root, "chpasswd", "-c", "SHA512", stdin=f"{USER}:{PASSWORD}\n".encode())
    run("chroot", root, "usermod", "-p", "*", "root")


def add_sshd(root: Path, system: Ubuntu) -> None:
    """Debian's sshd_config differs from Ubuntu's only where it is changed here."""
    config = (root / "usr/share/openssh/sshd_config").read_text()
    if system.version < "22.04":
        config = config.replace("KbdInteractiveAuthentication", "ChallengeResponseAuthentication")
    if system == BIONIC:
        config = config.replace("Include /etc/ssh/sshd_config.d/*.conf\n\n", "")
        shutil.rmtree(root / "etc/ssh/sshd_config.d")
    write(root / "etc/ssh/sshd_config", config)
    if system == NOBLE:
        generator = (SOURCE / "board/sshd-socket-generator").read_bytes()
        write(root / "usr/lib/systemd/system-generators/sshd-socket-generator", generator, 0o755)
        (root / UNITS / "multi-user.target.wants/ssh.service").unlink()
        (root / UNITS / "sshd.service").unlink(missing_ok=True)
        for directory in ("sockets.target.wants", "ssh.service.requires"):
            link(root / UNITS / directory / "ssh.socket", "/lib/systemd/system/ssh.socket")
        write(root / UNITS / "ssh.service.d/00-socket.conf", "[Unit]\nAfter=ssh.socket\n")


def adapt_to_namespaces(root: Path) -> None:
    trim(root, MASKED)
    # /proc/sys is read-only but for the board's private keys, which this sets at boot.
    write(
        root / UNITS / "systemd-sysctl.service.d/lab.conf",
        "[Unit]\nConditionPathIsReadWrite=\n[Service]\nExecStart=\n"
        "ExecStart=-/sbin/sysctl --quiet --system\nStandardError=null\n",
    )
    add_service(root, "jsetup-lab-ready", READY_UNIT)


def trim(root: Path, masked: list[str]) -> None:
    """Takes away what boards must not share, and what would only cost time."""
    for unit in masked:
        link(root / UNITS / unit, "/dev/null")
    write(root / "etc/resolv.conf", "")
    for key in root.glob("etc/ssh/ssh_host_*"):
        key.unlink()
    # A manager for each user who logs in would cost more CPU than the rest of the board.
    write(
        root / UNITS / "user@.service.d/lab.conf",
        "[Service]\nType=oneshot\nRemainAfterExit=yes\nPAMName=\nExecStart=\nExecStart=/bin/true\n",
    )
    write(root / "etc/systemd/journald.conf.d/lab.conf", "[Journal]\nReadKMsg=no\nAudit=no\n")


def add_service(root: Path, name: str, text: str) -> None:
    unit = f"{name}.service"
    write(root / "lib/systemd/system" / unit, text + "[Install]\nWantedBy=multi-user.target\n")
    link(root / UNITS / "multi-user.target.wants" / unit, f"/lib/systemd/system/{unit}")


def add_hardware(root: Path, kind: Kind, module: Module) -> None:
    tree = root / STATE / "firmware/devicetree/base"
    write(tree / "model", f"{kind.model}\0")
    write(tree / "compatible", "".join(f"nvidia,{entry}\0" for entry in module.compatible))
    run("chroot", root, "groupadd", "--system", "debug")
    nodes = {"nvmap": "video", "nvhost-gpu": "video", "nvhost-ctrl-gpu": "video"}
    nodes.update({f"nvhost-{name}-gpu": "debug" for name in ("dbg", "prof", "ctxsw")})
    if not kind.release or kind.release.major >= 35:
        nodes.update({f"nvgpu/igpu0/{name}": "debug" for name in ("dbg", "prof", "prof-dev")})
    rules = "".join(f"f /dev/{node} 0660 root {group}\n" for node, group in nodes.items())
    write(root / "usr/lib/tmpfiles.d/jsetup-lab-gpu.conf", rules)
    write(root / "usr/local/bin/lab-cuda-app", stand_in("cuda_app").content, 0o755)
    if module.soc == "t234":
        write(root / "usr/local/bin/DLDesignerWorker", stand_in("dl_designer").content, 0o755)
    if not module.power_modes:
        return
    modes = "".join(
        f"< POWER_MODEL ID={number} NAME={name} >\nCPU_ONLINE CORE_0 1\n"
        f"TPC_POWER_GATING TPC_PG_MASK {mask}\n"
        f"GPU MAX_FREQ {-1 if name.startswith('MAXN') else 612000000}\n\n"
        for number, (name, mask) in enumerate(module.power_modes)
    )
    real = f"nvpmodel/nvpmodel_{module.soc}.conf"
    default = f"< PM_CONFIG DEFAULT={module.default_mode} >\n"
    write(root / "etc" / real, f"# stand-in\n# < POWER_MODEL ID=id NAME=name >\n\n{modes}{default}")
    link(root / "etc/nvpmodel.conf", f"/etc/{real}")
    write(root / "var/lib/nvpmodel/status", f"pmode:{module.default_mode:04}")
    oneshot = "[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=/bin/true\n"
    add_service(root, "nvpmodel", oneshot)
    fan_and_desktop.install(root, kind, module)


def install_packages(root: Path, packages: list[Package]) -> None:
    directory = "var/tmp/jsetup-lab-debs"
    for package in packages:
        write(root / directory / package.file_name, package.build())
    run("chroot", root, "dpkg", "--install", "--recursive", f"/{directory}")
    run("chroot", root, "ldconfig")
    shutil.rmtree(root / directory)
