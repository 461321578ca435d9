"""Builds a conda environment with py-rattler, for machines that have Python and no conda tool."""

import asyncio
import re
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path


def install_rattler(tools: Path) -> None:
    python = Path(sys.executable)
    if find_spec("pip") is None:
        venv.create(tools / "venv", with_pip=True)
        python = tools / "venv" / "bin" / "python"
    subprocess.run([python, "-m", "pip", "install", "-qq", "--upgrade", "--target", tools, "py-rattler"], check=True)
    sys.path.insert(0, str(tools))


async def create(prefix: str, specs: list[str]) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, execute_link_scripts=True, show_progress=False)


if __name__ == "__main__":
    prefix, listing, tools = sys.argv[1:]
    install_rattler(Path(tools))
    dependencies = Path(listing).read_text(encoding="utf-8").partition("dependencies:")[2]
    asyncio.run(create(prefix, re.findall(r"^\s*- (\S+)", dependencies, re.MULTILINE)))
