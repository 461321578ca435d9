"""The R inside a worker. Importing this is safe anywhere; rpy2 loads at the first call."""

import logging
import signal
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from ..core.errors import FoldbridgeError, MissingDependencyError
from .pool import in_worker

Handle = Any  # an R object that stays in R

_not_compiled: list[Path] = []


class RError(FoldbridgeError):
    """An error that R raised, with R's message."""


class Script:
    """An `.R` file, sourced at first use. All scripts share one environment, so name what a script `needs`.

    One that is `busy` runs for every refit, and may be sourced again.
    """

    def __init__(self, beside: str, name: str, needs: Iterable["Script"] = (), *, busy: bool = False) -> None:
        self._path = Path(beside).with_name(name)
        self._needs, self._busy = tuple(needs), busy

    def load(self) -> None:
        _source(self)

    def handle(self, function: str, *arguments: Any) -> Handle:
        """Calls a function and leaves its value in R. Warnings that it does not catch itself are dropped."""
        self.load()
        convert = _convert()
        try:
            return _function(function)(*map(convert.to_r, arguments))
        except _interface().embedded.RRuntimeError:
            raise RError(f"R failed in {function}: {_function('last_error')()[0]}") from None

    def __call__(self, function: str, *arguments: Any) -> Any:
        """Calls a function and converts its value, as `convert.from_r` describes."""
        value = self.handle(function, *arguments)
        return _convert().from_r(value)


BASE = Script(__file__, "session.R")


def start() -> None:
    BASE.load()
    _convert()


def compile_busy_scripts() -> None:
    """Those used so far. Byte code makes a refit a tenth quicker or more, but one study seldom repays compiling it."""
    while _not_compiled:
        BASE.handle("source_compiled", str(_not_compiled.pop()), _scope())
        _function.cache_clear()


def require(packages: Iterable[str]) -> None:
    for package in packages:
        if not BASE("has_package", package)[0]:
            raise MissingDependencyError(
                f'The R package "{package}" is not installed. Install it with '
                f"`conda install -c conda-forge r-{package.lower()}`, `apt install r-cran-{package.lower()}` "
                f'or, in R, install.packages("{package}").'
            )


def versions(packages: Iterable[str] = ()) -> dict[str, str]:
    return {name: _version(name) for name in ("R", *packages)}


@cache
def _version(package: str) -> str:
    return str(BASE("version_of", "base" if package == "R" else package)[0])


@cache
def _interface() -> Any:
    if not in_worker():
        raise RuntimeError("R runs only in a worker: submit this call to a lane of foldbridge.r.pool")
    logging.getLogger("rpy2").setLevel(logging.ERROR)  # its slower ABI mode works, and is no cause for alarm
    try:
        from rpy2 import rinterface
        from rpy2.rinterface_lib import callbacks, embedded

        # R's console would garble the progress display; errors and warnings come back as values.
        callbacks.consolewrite_print = callbacks.consolewrite_warnerror = lambda text: None
        embedded.set_initoptions(("foldbridge", "--quiet", "--no-save", "--no-restore", "--no-init-file"))
        rinterface.initr()
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        raise MissingDependencyError(
            f"rpy2 could not start R: {' '.join(str(error).split())}. With R on PATH, run `pip install "
            "--force-reinstall --no-cache-dir rpy2-rinterface`; for R before 4.5, ask for 'rpy2-rinterface<3.6.6'."
        ) from error
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # rpy2 has just installed a handler of its own
    return rinterface


@cache
def _convert() -> Any:
    _interface()
    from . import convert

    return convert


@cache
def _scope() -> Any:
    base = _interface().baseenv
    return base["new.env"](parent=base["asNamespace"]("stats"))


@cache
def _source(script: Script) -> None:
    for needed in (*script._needs, *([] if script is BASE else [BASE])):
        needed.load()
    _interface().baseenv["sys.source"](str(script._path), envir=_scope())
    if script._busy:
        _not_compiled.append(script._path)


@cache
def _function(name: str) -> Any:
    return _interface().baseenv["get"](name, envir=_scope(), mode="function")
