"""Installs conda-forge's micromamba in the folder that the argument names."""
import asyncio
import sys

import rattler


async def install(prefix: str) -> None:
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["micromamba 2.*"], virtual_packages=machine)
    await rattler.install(packages, prefix, show_progress=False)


asyncio.run(install(sys.argv[1]))
