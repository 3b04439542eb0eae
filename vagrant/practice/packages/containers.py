"""NVIDIA's container packages.

The names and versions are from jetpack-nixos's copies of NVIDIA's indexes and from users' lists of
packages. The units follow the toolkit's deployments/systemd, and users' accounts of the installer.
"""

from __future__ import annotations

from ..binaries import stand_in
from ..deb import Entry, Package, script
from ..kinds import Release
from .l4t import PTX_COMPILER, driver_directory

UNITS = "/usr/lib/systemd/system"
MODIFIER = "/usr/lib/nvidia-container-toolkit/modify-spec"
CSV_FOLDER = "/etc/nvidia-container-runtime/host-files-for-container.d"
TOOLKITS = {32: "1.7.0-1", 34: "1.9.0-1", 35: "1.11.0~rc.1-1", 36: "1.16.2-1"}

RUNTIME = f"""case " $* " in *" create "*) {MODIFIER} "$@" || exit ;; esac
exec runc "$@\""""

CDI_REFRESH = """[Service]
Type=oneshot
Environment=NVIDIA_CTK_CDI_OUTPUT_FILE_PATH=/var/run/cdi/nvidia.yaml
EnvironmentFile=-/etc/nvidia-container-toolkit/nvidia-cdi-refresh.env
ExecStart=/usr/bin/nvidia-ctk cdi generate
[Install]
WantedBy=multi-user.target
"""

INSTALLER_UNIT = """[Service]
ExecStart=/bin/sh /etc/systemd/nv-install-docker.sh
Restart=on-failure
RestartSec=30
[Install]
WantedBy=multi-user.target
"""

# The real one then installs Docker CE from the internet, which fails here as on an offline board.
INSTALLER = """systemctl stop docker
apt-get remove -y docker.io
exit 1"""


def starting(unit: str) -> dict[str, str]:
    start = f"systemctl daemon-reload && systemctl enable --now {unit}"
    return {"postinst": f"[ ! -d /run/systemd/system ] || {{ {start}; }} || true"}


def csv_files(release: Release) -> dict[str, Entry]:
    """On a real board these come with L4T. The last line is the stand-in driver's GPU."""
    drivers = driver_directory(release)
    cuda = "/opt/nvidia/l4t-gpu-libs/nvgpu" if release.major >= 39 else drivers
    devices = "dev, /dev/nvmap\ndev, /dev/nvhost-ctrl-gpu\n"
    files = f"lib, {cuda}/libcuda.so.1.1\nsym, {cuda}/libcuda.so.1\n"
    for name in ("libnvos.so", "libnvrm_gpu.so", PTX_COMPILER):
        files += f"lib, {drivers}/{name}\n"
    files += "lib, /var/lib/jsetup-lab/gpu.json\n"
    if release.major < 36:
        return {f"{CSV_FOLDER}/l4t.csv": devices + files}
    return {f"{CSV_FOLDER}/devices.csv": devices, f"{CSV_FOLDER}/drivers.csv": files}


def nvidia(release: Release) -> list[Package]:
    version = TOOLKITS.get(release.major, "1.19.1-1")
    toolkit = Package("nvidia-container-toolkit", version, 4_000, files=csv_files(release))
    packages, holder = [toolkit], toolkit
    if release.major < 36:
        packages.append(Package("nvidia-container-runtime", "3.7.0-1", 20, [toolkit.name]))
        holder = packages[-1] if release.major < 34 else toolkit
    else:
        holder = Package("nvidia-container-toolkit-base", version, 20_000)
        holder.files["/usr/bin/nvidia-ctk"] = stand_in("container_ctk")
        toolkit.depends = [f"{holder.name} (= {version})"]
        everything = Package("nvidia-container", release.jetpack, 200, [toolkit.name])
        everything.files[f"{UNITS}/nv-install-docker.service"] = INSTALLER_UNIT
        everything.files["/etc/systemd/nv-install-docker.sh"] = script(INSTALLER)
        everything.scripts = starting("nv-install-docker.service")
        packages += [holder, everything]
    holder.files["/usr/bin/nvidia-container-runtime"] = script(RUNTIME)
    holder.files[MODIFIER] = stand_in("container_runtime")
    if release.major >= 38:
        holder.files[f"{UNITS}/nvidia-cdi-refresh.service"] = CDI_REFRESH
        holder.scripts = starting("nvidia-cdi-refresh.service")
    return packages
