"""Stand-ins for a Jetson's fan control and its display manager.

The configuration follows the example in NVIDIA's Jetson Linux guide, and the link to it is the one
that nvpower.sh makes. The unit's settings come from users' listings of their boards.
"""

from __future__ import annotations

from pathlib import Path

from .kinds import Kind, Module
from .system import SOURCE, link, write

UNITS = "etc/systemd/system"

FAN_CONFIGURATION = """# stand-in
#\tFAN_PROFILE <fan_profile_name> {{
#\tFAN_DEFAULT_PROFILE <fan_profile>
POLLING_INTERVAL 2

<FAN 1>
\tTMARGIN ENABLED
\tFAN_GOVERNOR pid {{
\t\tSTEP_SIZE 10
\t}}
\tFAN_PROFILE cool {{
\t\t#TEMP\tHYST\tPWM\tRPM
\t\t0\t0\t255\t2900
\t\t105\t0\t0\t0
\t}}
\tFAN_PROFILE quiet {{
\t\t#TEMP\tHYST\tPWM\tRPM
\t\t0\t0\t202\t2300
\t\t105\t0\t0\t0
\t}}
\tFAN_DEFAULT_CONTROL open_loop
\tFAN_DEFAULT_PROFILE {default}
\tFAN_DEFAULT_GOVERNOR pid
"""

FAN_UNIT = """[Unit]
Description=nvfancontrol service (stand-in)
[Service]
ExecStart=/usr/sbin/nvfancontrol &
Restart=on-failure
[Install]
WantedBy=multi-user.target
"""

# As with gdm3, graphical.target starts it by its alias.
DISPLAY_MANAGER_UNIT = """[Unit]
Description=GNOME Display Manager (stand-in)
[Service]
ExecStart=/bin/sleep infinity
[Install]
Alias=display-manager.service
"""


def install(root: Path, kind: Kind, module: Module) -> None:
    write(root / "lib/systemd/system/gdm.service", DISPLAY_MANAGER_UNIT)
    link(root / UNITS / "display-manager.service", "/lib/systemd/system/gdm.service")
    if kind.release and kind.release.major >= 34:
        add_fan_daemon(root, module)
    elif module.soc == "t194":
        with (root / "var/lib/nvpmodel/status").open("a") as status:
            status.write(" fmode:quiet")


def add_fan_daemon(root: Path, module: Module) -> None:
    is_small = any("p3767" in entry for entry in module.compatible)
    real = f"etc/nvpower/nvfancontrol/nvfancontrol_{module.soc}.conf"
    write(root / real, FAN_CONFIGURATION.format(default="quiet" if is_small else "cool"))
    link(root / "etc/nvfancontrol.conf", f"/{real}")
    write(root / "usr/sbin/nvfancontrol", (SOURCE / "board/nvfancontrol.sh").read_bytes(), 0o755)
    unit = "lib/systemd/system/nvfancontrol.service"
    write(root / unit, FAN_UNIT)
    link(root / UNITS / "multi-user.target.wants/nvfancontrol.service", f"/{unit}")
