"""Unpacks a Windows package from conda-forge, with all that it needs: python conda_forge.py FOLDER PACKAGE.

It runs in a Python of its own, which has py-rattler.
"""

import asyncio
import sys

from rattler import Subdir, install, solve


async def fetch(folder: str, package: str) -> None:
    records = await solve(["conda-forge"], [package], platforms=["win-64", "noarch"], channel_relations="disabled")
    await install(records, folder, platform=Subdir("win-64"), show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(*sys.argv[1:]))
