"""Writes files so that a failure leaves nothing half-written, and an earlier run nothing stale."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from ..core.errors import InputError

RESULTS = "results.json"
_LISTING = ".foldbridge-files"
_STAGE = ".foldbridge-stage-"


def check_writable(folder: Path) -> None:
    """Before a long run rather than after it."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot write to {folder}: {nearest} is a file.")
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None


def check_free(folder: Path, names: Iterable[str]) -> None:
    """Refuses to replace a file that foldbridge did not write."""
    written = _listed(folder)
    for name in names:
        path = folder / name
        if path.exists() and name not in written and not name.startswith(".foldbridge") and not _is_results(path):
            raise InputError(
                f"{path} is in the way, and foldbridge did not write it. Move it, or choose another --out."
            )


@contextmanager
def staged(folder: Path, inputs: Iterable[Path] = (), *, replacing: bool = False) -> Iterator[Path]:
    """Yields an empty folder, whose files move into `folder` once all are written.

    With `replacing`, as for a file that the user has named, they may replace any file but an input.
    """
    check_writable(folder)
    created = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    stage = Path(tempfile.mkdtemp(prefix=_STAGE, dir=folder))
    try:
        yield stage
        _publish(stage, folder, {each.resolve() for each in inputs}, replacing)
    except BaseException:
        shutil.rmtree(stage)
        for each in created:
            if not any(each.iterdir()):
                each.rmdir()
        raise
    shutil.rmtree(stage)


def clear_stages(folder: Path) -> None:
    """Removes what a killed run left. Only for a folder that no other run is writing to."""
    for stage in folder.glob(_STAGE + "*"):
        shutil.rmtree(stage)


def _publish(stage: Path, folder: Path, inputs: set[Path], replacing: bool) -> None:
    """In an order that a kill at any moment leaves no mix of two runs, and every file of ours on the listing."""
    names = sorted((str(each.relative_to(stage)) for each in stage.rglob("*") if each.is_file()), key=RESULTS.__eq__)
    for name in names:
        if (folder / name).resolve() in inputs:
            raise InputError(f"{folder / name} is an input, and would be overwritten. Choose another --out.")
    written = _listed(folder)
    fresh = {name: file_digest(stage / name) for name in names if name != RESULTS}
    if replacing:
        fresh = fresh if written else {}
    else:
        check_free(folder, names)
        outdated = RESULTS in names and file_digest(stage / RESULTS) != file_digest(folder / RESULTS)
        leaving = {name: written.pop(name) for name in list(written) if outdated or name in fresh}
        edited = {name for name, digest in leaving.items() if file_digest(folder / name) != digest}
        if outdated:
            (folder / RESULTS).unlink(missing_ok=True)
        for name in leaving:
            _retire(folder.resolve(), name, inputs, keep=name in edited and not name.startswith(".foldbridge"))
    if written | fresh:
        (stage / _LISTING).write_text(json.dumps(written | fresh), encoding="utf-8")
        names.insert(0, _LISTING)
    else:
        (folder / _LISTING).unlink(missing_ok=True)
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (stage / name).replace(folder / name)


def _retire(folder: Path, name: str, inputs: set[Path], *, keep: bool) -> None:
    """Removes an earlier run's file. One that someone has edited is kept, under a name that says so."""
    path = folder / name
    if not path.is_file() or not path.resolve().is_relative_to(folder) or path.resolve() in inputs:
        return
    if keep:
        spares = (path.with_stem(f"{path.stem}.edited{f'-{number}' * (number > 1)}") for number in count(1))
        path.rename(next(each for each in spares if not each.exists()))
    else:
        path.unlink()
        if path.parent != folder and not any(path.parent.iterdir()):
            path.parent.rmdir()


def _listed(folder: Path) -> dict[str, str]:
    """The digest of each file that foldbridge wrote there."""
    listing = folder / _LISTING
    return dict(json.loads(listing.read_text(encoding="utf-8"))) if listing.is_file() else {}


def _is_results(path: Path) -> bool:
    """results.json can stand alone, with no listing. Beside one, it is ours even if damaged."""
    if path.name != RESULTS or not path.is_file():
        return False
    with path.open("rb") as file:
        return b'"format_version"' in file.read(100) or path.with_name(_LISTING).exists()


def file_digest(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
