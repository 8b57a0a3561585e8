"""Installs helm from conda-forge in the given folder, for the test that installs a chart."""

import asyncio
import sys

import rattler


async def install(prefix):
    virtual_packages = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["kubernetes-helm"], virtual_packages=virtual_packages)
    await rattler.install(records, prefix, show_progress=False)


asyncio.run(install(sys.argv[1]))
