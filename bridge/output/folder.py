"""Writes files so that a failure leaves nothing half-written, and an earlier run nothing stale."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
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


@contextmanager
def staged(folder: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yields an empty folder, whose files move into `folder` once all are written. `results.json` moves last."""
    check_writable(folder)
    created = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    stage = Path(tempfile.mkdtemp(prefix=_STAGE, dir=folder))
    try:
        yield stage
        _publish(stage, folder, {each.resolve() for each in inputs})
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


def _publish(stage: Path, folder: Path, inputs: set[Path]) -> None:
    names = sorted((str(each.relative_to(stage)) for each in stage.rglob("*") if each.is_file()), key=RESULTS.__eq__)
    for name in names:
        if (folder / name).resolve() in inputs:
            raise InputError(f"{folder / name} is an input, and would be overwritten. Choose another --out.")
    listing = folder / _LISTING
    written: dict[str, str] = json.loads(listing.read_text(encoding="utf-8")) if listing.exists() else {}
    if RESULTS in names and (
        not (folder / RESULTS).exists() or file_digest(stage / RESULTS) != file_digest(folder / RESULTS)
    ):
        (folder / RESULTS).unlink(missing_ok=True)
        _remove_stale(folder, {name: digest for name, digest in written.items() if name not in names}, inputs)
        written = {}
        listing.unlink(missing_ok=True)
    if RESULTS in names or listing.exists():
        written |= {name: file_digest(stage / name) for name in names if name != RESULTS}
    if written:
        (stage / _LISTING).write_text(json.dumps(written), encoding="utf-8")
        names.insert(0, _LISTING)
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (stage / name).replace(folder / name)


def _remove_stale(folder: Path, written: dict[str, str], inputs: set[Path]) -> None:
    """Files that belong to the earlier results, unless someone has changed them since."""
    for name, digest in written.items():
        path = (folder / name).resolve()
        if (
            path.is_relative_to(folder.resolve())
            and path.is_file()
            and path not in inputs
            and file_digest(path) == digest
        ):
            path.unlink()
            if path.parent != folder.resolve() and not any(path.parent.iterdir()):
                path.parent.rmdir()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
