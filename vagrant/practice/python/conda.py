"""Installs Python from conda-forge, to be copied to /usr: conda.py VERSIONS PLATFORM PREFIX CACHE

It runs in a venv that has py-rattler, the conda organisation's client library.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(versions: str, platform: str, prefix: Path, cache: Path) -> None:
    records = await rattler.solve(
        [os.environ.get("JSETUP_LAB_CONDA_FORGE", "conda-forge")],
        [f"python{versions}"],
        platforms=[rattler.Platform(platform), rattler.Platform("noarch")],
        gateway=rattler.Gateway(cache_dir=cache / "indexes"),
        # The oldest board has this C library, whatever this machine has.
        virtual_packages=rattler.VirtualPackage.detect(
            rattler.VirtualPackageOverrides(libc=rattler.Override.string("2.31"))
        ),
    )
    await rattler.install(
        records,
        prefix,
        cache_dir=cache / "packages",
        platform=rattler.Platform(platform),
        alternative_target_prefix="/usr",
        show_progress=False,
    )


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4])))
    # The library's threads can abort an interpreter that shuts down under them.
    os._exit(0)
