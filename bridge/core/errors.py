"""Errors that reach the user as one message and an exit status."""

from collections.abc import Iterable
from difflib import get_close_matches


class FoldbridgeError(Exception):
    """A run that could not finish."""

    exit_status = 1


class InputError(FoldbridgeError, ValueError):
    """Something that the user gave is wrong. The message names it, and the fix."""

    exit_status = 2


class MissingDependencyError(FoldbridgeError):
    """R, an R package or a Python extra is not installed. The message gives the install command."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, naming the nearest known name; empty where none is near."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""
