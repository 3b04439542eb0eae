"""The nvidia-l4t-* packages that a flash leaves on a board, and the desktop drivers to avoid."""

from __future__ import annotations

from ..binaries import library, stand_in
from ..deb import Entry, Link, Package
from ..kinds import Release
from ..libcuda import driver_library
from .cuda import SYSTEM_LIBRARIES, shared_objects
from .tensorrt import DLA_COMPILER

APT_SOURCE = "/etc/apt/sources.list.d/nvidia-l4t-apt-source.list"
NVIDIA_REPOSITORY = "https://repo.download.nvidia.com/jetson"
PTX_COMPILER = "libnvidia-ptxjitcompiler.so.1"
# This point release has a DLA compiler in `common`, and no other L4T package that we know of.
COMPILER_ONLY = "36.4.1-20241119120551"
# The DLA compiler's package of this point release lacks the library.
EMPTY_COMPILER = "36.4.2-20241212160716"


def release_file(release: Release, version: str, repository: str) -> str:
    revision = version.partition("-")[0].partition(".")[2]
    board = "generic" if release.major >= 36 else "t210ref" if repository == "t210" else "t186ref"
    text = (
        f"# R{release.major} (release), REVISION: {revision}, GCID: 30000000, BOARD: {board}, "
        "EABI: aarch64, DATE: Thu Aug 11 03:40:29 UTC 2022\n"
    )
    if release.major >= 36:
        text += (
            "# KERNEL_VARIANT: oot\nTARGET_USERSPACE_LIB_DIR=nvidia\n"
            "TARGET_USERSPACE_LIB_DIR_PATH=usr/lib/aarch64-linux-gnu/nvidia\n"
        )
    return text


def kernel_version(version: str) -> str:
    linux = {
        "32.5": "4.9.201",
        "32.7.6": "4.9.337",
        "32": "4.9.253",
        "34": "5.10.65",
        "35.4": "5.10.120",
        "35": "5.10.104",
        "36": "5.15.148",
    }
    number = next((linux[l4t] for l4t in linux if version.startswith(l4t)), "6.8.12")
    return f"{number}-tegra-{version}"


def driver_directory(release: Release) -> str:
    return f"{SYSTEM_LIBRARIES}/{'nvidia' if release.major >= 36 else 'tegra'}"


def core_files(release: Release, version: str, repository: str) -> dict[str, Entry]:
    drivers = driver_directory(release)
    files: dict[str, Entry] = {
        "/etc/nv_tegra_release": release_file(release, version, repository),
        "/etc/ld.so.conf.d/nvidia-tegra.conf": drivers + "\n",
        **shared_objects(drivers, "libnvos.so", "libnvdla_runtime.so"),
        f"{drivers}/libnvrm_gpu.so": library("libnvrm_gpu.so", "libnvos.so"),
    }
    if release.major < 36:
        files.update(shared_objects(drivers, DLA_COMPILER))
    return files


def libcuda(release: Release, directory: str) -> dict[str, Entry]:
    content = driver_library(release.cuda)
    return {
        f"{directory}/libcuda.so.1.1": content,
        f"{directory}/libcuda.so.1": Link("libcuda.so.1.1"),
    }


def cuda_driver(release: Release, version: str) -> list[Package]:
    """From r39 on, libcuda has a package and a folder of its own for each kernel driver."""
    core, drivers = [f"nvidia-l4t-core (= {version})"], driver_directory(release)
    cuda = Package("nvidia-l4t-cuda", version, 23_000, core)
    if release.major >= 35:
        cuda.files.update(shared_objects(drivers, "libnvcudla.so"))
    if release.major < 39:
        cuda.files.update(libcuda(release, drivers))
        return [cuda]
    directory = "/opt/nvidia/l4t-gpu-libs/nvgpu"
    files = {
        **libcuda(release, directory),
        "/etc/ld.so.conf.d/nvidia-gpu-libs.conf": directory + "\n",
    }
    return [cuda, Package("nvidia-l4t-cuda-nvgpu", version, 90_000, core, files)]


def flashed(release: Release, version: str, repository: str) -> list[Package]:
    core = [f"nvidia-l4t-core (= {version})"]
    kernel = kernel_version(version)
    drivers = driver_directory(release)
    listed = ["common", repository] + ["ffmpeg"] * ("ffmpeg" in release.soc_repositories)
    sources = "".join(f"deb {NVIDIA_REPOSITORY}/{name} {release.suite} main\n" for name in listed)
    media = ["libnvmedia.so"] + ["libnvmedia_tensor.so"] * (release.major >= 34)
    tools = Package("nvidia-l4t-tools", version, 3_000, core)
    tools.files["/usr/bin/jetson_clocks"] = stand_in("jetson_clocks")
    tools.files["/usr/bin/tegrastats"] = stand_in("tegrastats", major=str(release.major))
    nvpmodel = tools if release.major < 35 else Package("nvidia-l4t-nvpmodel", version, 200, core)
    nvpmodel.files["/usr/sbin/nvpmodel"] = stand_in("nvpmodel")
    return [
        Package("nvidia-l4t-core", version, 9_000, files=core_files(release, version, repository)),
        Package(
            "nvidia-l4t-kernel", kernel, 250_000, core, {"/boot/Image": f"stand-in {kernel}\n"}
        ),
        Package("nvidia-l4t-kernel-dtbs", kernel, 6_000, [f"nvidia-l4t-kernel (= {kernel})"]),
        Package("nvidia-l4t-bootloader", version, 190_000, core),
        *cuda_driver(release, version),
        Package(
            "nvidia-l4t-3d-core", version, 160_000, core, shared_objects(drivers, PTX_COMPILER)
        ),
        Package("nvidia-l4t-multimedia", version, 30_000, core, shared_objects(drivers, *media)),
        Package("nvidia-l4t-apt-source", version, 30, core, {APT_SOURCE: sources}),
        tools,
        *([] if nvpmodel is tools else [nvpmodel]),
    ]


def multimedia(release: Release) -> list[Package]:
    """In `common`, yet tied to a point release: installing the newest drags L4T forward."""
    return [
        Package("nvidia-l4t-jetson-multimedia-api", v, 95_000, [f"nvidia-l4t-core (= {v})"])
        for v in release.l4t_versions
    ]


def dla_compilers(release: Release) -> list[Package]:
    """JetPack 6 has the DLA compiler in `common`, in a package that a flash does not install.

    It does not run ldconfig. Its real Depends are unknown, so it has the worst that fit users'
    reports: one that is newer than the board takes the core along.
    """
    if release.major != 36:
        return []
    files = shared_objects(driver_directory(release), DLA_COMPILER)
    return [
        Package(
            "nvidia-l4t-dla-compiler",
            version,
            8_000,
            [f"nvidia-l4t-core (>= {version})"],
            {} if version == EMPTY_COMPILER else files,
        )
        for version in sorted((*release.l4t_versions, COMPILER_ONLY))
    ]


def desktop_drivers(release: Release) -> list[Package]:
    if release.major < 38:
        return []
    suffix = "-580" if release.major == 38 else ""
    version = "580.65.06-0ubuntu1" if release.major == 38 else "595.58.03-1ubuntu1"
    compute = f"libnvidia-compute{suffix}"
    return [
        Package(compute, version, 330_000, fields={"Provides": "libcuda.so.1"}),
        Package(f"nvidia-driver{suffix}", version, 1_500, [compute]),
        Package(f"nvidia-driver{suffix}-open", version, 1_500, [compute]),
        Package(
            "libnvidia-container1", "1.18.0~rc.4-1" if release.major == 38 else "1.19.1-1", 3_000
        ),
    ]
