"""A few packages in the place of Ubuntu's archive, each with a trait that a test needs."""

from __future__ import annotations

from ..deb import Package, script
from ..kinds import BIONIC, Ubuntu
from ..python.versions import PYTHONS
from . import python
from .cuda import LDCONFIG, SYSTEM_LIBRARIES, shared_objects

# Waits while the file exists, so that a test decides how long dpkg stays in the middle of a run.
SLOW_POSTINST = """touch /run/lab-slow.started
for second in 1 2; do echo "lab-slow: working ($second)"; sleep 1; done
while [ -e /var/lib/jsetup-lab/hold-postinst ]; do echo "lab-slow: held"; sleep 0.2; done"""

SERVICE = "[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n"


def command(name: str, version: str, *depends: str) -> Package:
    program = script(f"echo '{name} {version} (stand-in)'")
    return Package(name, version, 300, list(depends), {f"/usr/bin/{name}": program})


def runtime(name: str, *sonames: str) -> Package:
    files = shared_objects(SYSTEM_LIBRARIES, *sonames)
    return Package(name, "1.0-1", 4_000, files=files, scripts=LDCONFIG)


def preinstalled() -> Package:
    return Package("lab-resident", "1.0-1")


def archive(ubuntu: Ubuntu) -> list[Package]:
    mpi, mpi_abi = ("libopenmpi2", 20) if ubuntu == BIONIC else ("libopenmpi3", 40)
    blas = "libopenblas-base" if ubuntu == BIONIC else "libopenblas0"
    return [
        command("less", "590-1"),
        command("less", "590-2"),
        command("htop", "3.0.5-7"),
        command("curl", "7.68.0-1", "libcurl4"),
        Package("libcurl4", "7.68.0-1", 700),
        preinstalled(),
        Package("lab-slow", "1.0-1", scripts={"postinst": SLOW_POSTINST}),
        Package("lab-broken", "1.0-1", scripts={"postinst": "echo 'lab-broken: no' >&2; exit 1"}),
        Package("lab-conflict", "1.0-1", fields={"Conflicts": preinstalled().name}),
        Package("lab-huge", "1.0-1", installed_kb=4_000_000_000),
        Package("lab-service", "1.0-1", files={"/usr/lib/systemd/system/lab.service": SERVICE}),
        Package("lab-new-kernel", "1.0-1", depends=["lab-kernel-module"]),
        Package("lab-needs-libcuda", "1.0-1", depends=["libcuda.so.1"]),
        runtime(blas, "libopenblas.so.0"),
        runtime(mpi, f"libmpi.so.{mpi_abi}", f"libmpi_cxx.so.{mpi_abi}"),
        runtime("libomp5", "libomp.so.5"),
        Package("libopenblas-dev", "1.0-1", 50_000, [blas]),
        Package("libopenmpi-dev", "1.0-1", 5_000, [mpi]),
        Package("libomp-dev", "1.0-1", 100, ["libomp5"]),
        *(
            Package(name, "1.0-1", 500)
            for name in ("libjpeg-dev", "libpng-dev", "zlib1g-dev", "g++")
        ),
        Package("build-essential", "1.0-1", 20, ["g++"]),
        *python.archive(PYTHONS[ubuntu.codename]),
    ]
