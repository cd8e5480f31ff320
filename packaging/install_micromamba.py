"""Installs conda-forge's micromamba in the folder that the argument names."""
import asyncio
import os
import sys

import rattler


async def install(prefix: str) -> None:
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["micromamba 2.*"], virtual_packages=machine)
    await rattler.install(packages, prefix, show_progress=False)


asyncio.run(install(sys.argv[1]))
os._exit(0)  # rattler's threads can crash an interpreter that shuts down
