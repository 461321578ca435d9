"""Validate and compare statistical models: Python plans the splits, R fits, and a report compares."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # The API loads at first use, so that the command line and the workers start without it.
    if name.startswith("_") and name not in ("__all__", "__version__"):
        raise AttributeError(name)
    from importlib import import_module, metadata

    if name == "__version__":
        return metadata.version(__name__)
    api = import_module(".api", __name__)
    if name != "__all__" and name not in api.__all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(api, name)


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
