"""Checks the installation, and names the fix for each thing that is missing."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import metadata
from typing import NamedTuple

from ..core.errors import FoldbridgeError
from ..r import pool, session
from ..r.installation import r_home

_R_PACKAGES = {"survival": "", "glmnet": "the lasso", "ranger": "forests", "nnet": "neural nets"}
_EXTRAS = {
    "scikit-learn": "Python estimators and cross-checks",
    "lifelines": "cross-checks",
    "distributed": "batches on a Dask cluster",
}


class Finding(NamedTuple):
    name: str
    found: str
    fix: str | None = None
    required: bool = True


def examine() -> Iterator[Finding]:
    home = _attempt("R", r_home)
    yield home
    if home.fix is None:
        yield from _examine_r()
    yield _attempt("Pango", _pango)
    yield _attempt("Fonts", lambda: _font_for("A"))
    yield _attempt("Chinese fonts", lambda: _font_for("模"), "Chinese reports")
    for package, purpose in _EXTRAS.items():
        try:
            yield Finding(package, metadata.version(package))
        except metadata.PackageNotFoundError:
            yield Finding(
                package, f"not installed; only for {purpose}", f"Run `pip install {package}`.", required=False
            )


def _examine_r() -> Iterator[Finding]:
    bridge = _attempt("rpy2", lambda: f"drives R {_in_r('R')}")
    yield bridge
    for package, purpose in _R_PACKAGES.items() if bridge.fix is None else ():
        yield _attempt(f"R package {package}", partial(_in_r, package), purpose)


def _attempt(name: str, check: Callable[[], str], only_for: str = "") -> Finding:
    try:
        return Finding(name, check())
    except FoldbridgeError as error:
        return Finding(
            name, "not working" + f"; only for {only_for}" * bool(only_for), str(error), required=not only_for
        )


def _in_r(package: str) -> str:
    with pool.lane() as lane:
        return lane.submit(_version, package).result()


def _version(package: str) -> str:
    packages = [] if package == "R" else [package]
    session.require(packages)
    return session.versions(packages)[package]


def _pango() -> str:
    from ..report.pango import require_pango

    require_pango()
    return f"loaded by WeasyPrint {metadata.version('weasyprint')}"


def _font_for(character: str) -> str:
    from ..report.fonts import typefaces

    typefaces(character)
    return "found"
