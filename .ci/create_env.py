"""Builds a conda environment with py-rattler, for machines that have Python and no conda tool."""

import asyncio
import re
import subprocess
import sys
from pathlib import Path


async def create(prefix: str, specs: list[str]) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, execute_link_scripts=True, show_progress=False)


if __name__ == "__main__":
    prefix, listing, tools = sys.argv[1:]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-qq", "--upgrade", "--target", tools, "py-rattler"], check=True
    )
    sys.path.insert(0, tools)
    dependencies = Path(listing).read_text(encoding="utf-8").partition("dependencies:")[2]
    asyncio.run(create(prefix, re.findall(r"^\s*- (\S+)", dependencies, re.MULTILINE)))
