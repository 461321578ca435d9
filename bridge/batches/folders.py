"""Gives each study a folder that stays its own, from one batch to the next."""

import fcntl
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PurePosixPath

from pydantic import Field

from ..core.errors import InputError
from ..core.record import Record
from ..output.folder import RESULTS, clear_stages, staged
from ..output.stored import read_record
from .index import INDEX_FILES
from .plan import Job

_REGISTER = ".foldbridge-batch.json"
_LOCK = ".foldbridge-lock"
_MOST_NAME_BYTES = 240
_MOST_CHOICE_BYTES = 56


class _Register(Record):
    """Each folder's name, by the study file or the matrix choices that it was given to."""

    studies: dict[str, str] = Field(default_factory=dict)
    variants: dict[str, dict[str, str]] = Field(default_factory=dict)  # within each study's folder


@contextmanager
def sole_use(out: Path) -> Iterator[None]:
    """The system drops the lock with its process, so a killed batch never blocks the next."""
    out.mkdir(parents=True, exist_ok=True)
    with (out / _LOCK).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another batch is writing to {out}. Wait for it, or choose another --out.") from None
        clear_stages(out)
        yield


def assign_folders(jobs: Sequence[Job], out: Path) -> list[Path]:
    register = read_record(_Register, out / _REGISTER) if (out / _REGISTER).exists() else _Register()
    studies = _Names(out, register.studies, reserved=INDEX_FILES)
    variants: dict[Path, _Names] = {}
    folders = []
    for job in jobs:
        # Relative, so that a project can move with its output.
        folder = studies.folder_for(_as_text(os.path.relpath(job.file, out)), _plain_name(job.file.stem))
        if choices := job.variant.choices:
            if folder not in variants:
                variants[folder] = _Names(folder, register.variants.setdefault(folder.name, {}))
            folder = variants[folder].folder_for(repr(choices), "_".join(_choice_name(*each) for each in choices))
        folders.append(folder)
    with staged(out, replacing=True) as stage:
        (stage / _REGISTER).write_text(register.model_dump_json(indent=1), encoding="utf-8")
    return folders


class _Names:
    """The folders within one parent. New names are added to `owned`."""

    def __init__(self, parent: Path, owned: dict[str, str], reserved: Sequence[str] = ()) -> None:
        self._parent, self._owned = parent, owned
        self._taken = {_folded(name) for name in (*owned.values(), *reserved)}
        self._tried: dict[str, Iterator[str]] = {}

    def folder_for(self, owner: str, wanted: str) -> Path:
        if owner not in self._owned:
            names = self._tried.setdefault(wanted, (wanted if at == 1 else f"{wanted}-{at}" for at in count(1)))
            self._owned[owner] = next(filter(self._is_free, names))
            self._taken.add(_folded(self._owned[owner]))
        name = self._owned[owner]
        if name != _plain_name(name, _MOST_NAME_BYTES + 10) or "/" in name:
            raise InputError(f'{_REGISTER} is damaged: "{name}" is not the name of a folder in {self._parent}.')
        return self._parent / name

    def _is_free(self, name: str) -> bool:
        path = self._parent / name
        return _folded(name) not in self._taken and not path.is_file() and not (path / RESULTS).exists()


def _folded(name: str) -> str:
    """The same for names that some file system takes for one."""
    return unicodedata.normalize("NFKC", name).casefold()


def _as_text(name: str) -> str:
    """A file name that is not UTF-8, as from an old Chinese archive, is spelt out in escapes."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _plain_name(name: str, most_bytes: int = _MOST_NAME_BYTES) -> str:
    return os.fsencode(name)[:most_bytes].decode(errors="ignore").strip(". ") or "study"


def _choice_name(option: str, value: str) -> str:
    shown = PurePosixPath(value).stem if option == "source" else value
    # A comparison or a sign is often all that tells two subgroups apart.
    for sign, word in {"<=": "le", ">=": "ge", "≤": "le", "≥": "ge", "<": "lt", ">": "gt"}.items():
        shown = shown.replace(sign, word)
    parts = (re.sub(r"[^\w.+-]+", "_", each).strip("_") for each in (option, shown))
    return _plain_name("-".join(parts), _MOST_CHOICE_BYTES)
