"""The software that a study's numbers and reports depend on."""

import hashlib
import platform
import re
from contextlib import suppress
from functools import cache
from importlib import metadata, resources
from pathlib import Path

from ..r.session import Script
from .plan import Job

_SCRIPT = Script(__file__, "software.R")
_NO_BEARING = re.compile(r"""extra == ["'](dev|bench|cluster)""")


def r_packages(job: Job) -> tuple[str, ...]:
    """Those that fit its models, and any that it names for a data set or a function."""
    fitting = [package for model in job.study.models.values() for package in model.packages] if job.study else []
    return tuple(
        sorted({"survival", *fitting, *re.findall(r"\b([A-Za-z][A-Za-z0-9.]{0,99})::", str(job.variant.table))})
    )


def r_versions(packages: tuple[str, ...]) -> dict[str, str]:
    """In a worker."""
    found = _SCRIPT("installed_versions", packages)
    return {"R" if name == "base" else f"R's {name}": version for name, (version,) in found.items()}


@cache
def python_versions() -> dict[str, str]:
    versions = {"Python": platform.python_version(), "foldbridge": _own_source()}
    for requirement in metadata.requires("foldbridge") or ():
        name = re.split(r"[^\w.-]", requirement)[0]
        if not _NO_BEARING.search(requirement):
            with suppress(metadata.PackageNotFoundError):  # an extra
                versions[name] = metadata.version(name)
    return versions


def _own_source() -> str:
    """A digest, since a checkout changes while its version number does not."""
    code, templates = Path(__file__).parents[1], Path(str(resources.files("foldbridge.templates")))
    files = {str(each.relative_to(code)): each for each in code.rglob("*") if each.suffix in (".py", ".R")}
    # Once installed, the templates and examples lie within the package; a checkout must give the same digest.
    files = {name: each for name, each in files.items() if not name.startswith(("templates/", "examples/"))}
    files |= {f"templates/{each.relative_to(templates)}": each for each in templates.rglob("*.*")}
    digest = hashlib.sha256()
    for name, path in sorted(files.items()):
        if path.suffix != ".pyc":
            digest.update(name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]
