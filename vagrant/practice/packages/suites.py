"""Which packages lie in which repository and suite."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..deb import Package, script
from ..kinds import RELEASES, UBUNTUS, Release
from . import containers, cuda, l4t, nsight, tensorrt, ubuntu
from .versions import TOOLKIT_NSYS


class Suite(NamedTuple):
    repository: str
    name: str
    component: str
    packages: list[Package]


def profilers(release: Release) -> tuple[list[Package], list[Package]]:
    """The Nsight packages, the release's own nsys first, and the toolkit's wrappers for them."""
    tools = [nsight.board_nsys(release, release.nsys)]
    wrapped = {}
    if release.ncu:
        target = nsight.ARM_SERVER_TARGET if release.major == 38 else nsight.L4T_TARGET
        tools.append(nsight.ncu(release.ncu, target))
        if release.major >= 36:
            wrapped["nsight-compute"] = (release.ncu, "ncu")
    if older := TOOLKIT_NSYS.get(release.suite):
        tools.append(nsight.board_nsys(release, older))
        wrapped["nsight-systems"] = (older, "bin/nsys")
    wrappers = []
    for product, (version, program) in wrapped.items():
        wrapper = Package(f"cuda-{product}-{release.cuda_tag}", f"{release.toolkit}-1")
        wrapper.depends = [f"{product}-{version}"]
        path = f"/usr/local/cuda-{release.cuda}/bin/{program.rpartition('/')[2]}"
        wrapper.files[path] = script(f'exec /opt/nvidia/{product}/{version}/{program} "$@"')
        wrappers.append(wrapper)
    return tools, wrappers


def common(release: Release) -> list[Package]:
    tools, wrappers = profilers(release)
    toolkit = cuda.board_toolkit(release)
    # Only nvidia-jetpack is known to bring these.
    dla = [toolkit.cudla()] if release.major in (35, 36, 39) else []
    dla += l4t.dla_compilers(release)
    nsys_group = "nvidia-nsight-systems" if release.major >= 36 else "nvidia-nsight-sys"
    groups = {
        "nvidia-cuda": [f"cuda-toolkit-{release.cuda_tag}"],
        "nvidia-tensorrt": ["tensorrt"],
        nsys_group: [tools[0].name],
    }
    groups["nvidia-jetpack"] = [
        *groups,
        *sorted({package.name for package in dla}),
        "nvidia-l4t-jetson-multimedia-api",
    ]
    newest_kernel = l4t.kernel_version(release.l4t_versions[-1])
    return [
        *toolkit.packages(release.major < 35, [wrapper.name for wrapper in wrappers]),
        *dla,
        *cuda.cudnn(release),
        *tensorrt.packages(release),
        *tools,
        *wrappers,
        *(Package(name, release.jetpack, 200, members) for name, members in groups.items()),
        *containers.nvidia(release),
        *l4t.multimedia(release),
        *l4t.desktop_drivers(release),
        Package("lab-kernel-module", "1.0-1", 90, [f"nvidia-l4t-kernel (= {newest_kernel})"]),
    ]


def host(release: Release) -> list[Package]:
    assert release.host_ncu
    tag, version = release.cuda_tag, f"{release.toolkit}-1"
    addon = nsight.ncu_addon(release.host_ncu)
    packages = [nsight.desktop_ncu(release.host_ncu), addon]
    # JetPack 5.1's nsys for workstations is a separate download.
    if release.suite != "r35.2":
        packages.append(nsight.desktop_nsys(release.nsys))
    crossed = addon
    if release.suite == "r35.1":
        # JetPack 5.0.2's cross set carries an older add-on than its boards' ncu.
        crossed = nsight.ncu_addon("2021.2.5")
        packages += [nsight.desktop_ncu("2021.2.5"), crossed]
    ncu = Package(f"cuda-nsight-compute-{tag}", version, 8, [packages[0].name])
    cuda_addon = Package(f"cuda-nsight-compute-addon-l4t-{tag}", version, 8, [crossed.name])
    board = cuda.board_toolkit(release)
    cross_name = f"cross-{board.target.partition('-')[0]}-{tag}"
    cudart = Package(f"cuda-cudart-{cross_name}", f"{board.version_of('cudart')}-1", 5_000)
    cudart.files = cuda.shared_objects(board.libraries, "libcudart.so")
    cross = Package(f"cuda-{cross_name}", version, 8, [cudart.name, cuda_addon.name])
    for package in (cuda_addon, cudart, cross):
        package.architecture = "all"
    toolkit = cuda.Toolkit(release.toolkit, release.nvcc, "x86_64-linux")
    own = toolkit.packages(release.major < 38, [ncu.name])
    return [*packages, ncu, cuda_addon, cudart, cross, *own]


def workstation_software() -> list[Package]:
    """What a workstation has before JetPack: a desktop toolkit that fits no Jetson."""
    ncu = nsight.desktop_ncu("2021.1.1")
    return [ncu, *cuda.Toolkit("11.3.1", "11.3.109", "x86_64-linux").packages(True, [ncu.name])]


def all_suites(only: Release | None = None) -> Iterator[Suite]:
    """With `only`, yields just the suites that a board of that release reads."""
    for system in [only.ubuntu] if only else UBUNTUS:
        yield Suite("ubuntu", system.codename, "main", ubuntu.archive(system))
    # This suite belongs to no release, and boards of every JetPack list it.
    yield Suite("jetson/ffmpeg", "main", "main", [Package("ffmpeg", "7:4.2.7-nvidia", 2_000)])
    for release in [only] if only else RELEASES.values():
        yield Suite("jetson/common", release.suite, "main", common(release))
        for name in release.soc_repositories:
            versions = () if name == "ffmpeg" else release.l4t_versions
            packages = [p for version in versions for p in l4t.flashed(release, version, name)]
            yield Suite(f"jetson/{name}", release.suite, "main", packages)
        for system in () if only else release.host_repositories:
            if release.suite == "r32.5":
                yield Suite("jetson/x86_64", system.codename, release.suite, host(release))
            else:
                repository = f"jetson/x86_64/{system.codename}"
                yield Suite(repository, release.suite, "main", host(release))
