"""From the paths that were given to the studies that they stand for."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path

from ..core.errors import InputError
from ..evaluate.study import Study
from ..studyfile import read_table, study_from_table
from .matrix import TooManyStudies, Variant, fan_out, hold_to_most_studies
from .supervision import Supervisor, explain


@dataclass(frozen=True)
class Job:
    file: Path
    variant: Variant
    study: Study | None  # or else the variant has an error


def find_study_files(paths: Iterable[Path], out: Path) -> list[Path]:
    """Each once, however often and by whatever route it is named."""
    files: dict[Path, None] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"The study file or folder {path} was not found.")
        found = False
        for file in _files_under(path, out) if path.is_dir() else [path]:
            # A link to a study file reads the data beside the link, so it is a study of its own.
            files[file.parent.resolve() / file.name] = None
            hold_to_most_studies(len(files))
            found = True
        if not found:
            raise InputError(f"The folder {path} holds no study file. Their names end in .toml.")
    if not files:
        raise InputError("A batch needs at least one study file or folder.")
    return list(files)


def _files_under(top: Path, out: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(top, onerror=_refuse_unreadable):
        inner[:] = sorted(name for name in inner if name[0] != "." and Path(folder, name).resolve() != out)
        yield from (Path(folder, name) for name in sorted(names) if name[0] != "." and name.lower().endswith(".toml"))


def _refuse_unreadable(error: OSError) -> None:
    raise InputError(f"The folder {error.filename} cannot be read: {error.strerror}.")


def plan_jobs(files: list[Path], supervisor: Supervisor) -> list[Job]:
    variants: list[tuple[Path, Variant]] = []
    for file in files:
        variants += [(file, each) for each in _variants(file, supervisor)]
        hold_to_most_studies(len(variants))
    return [_job(file, variant) for file, variant in variants]


def _variants(file: Path, supervisor: Supervisor) -> list[Variant]:
    try:
        table = read_table(file)
        if "matrix" not in table:
            return [Variant(table=table)]
        return supervisor.in_lane(partial(fan_out, table, file.parent), partial(import_module, fan_out.__module__))
    except TooManyStudies:
        raise
    except Exception as error:
        return [Variant(error=explain(error))]


def _job(file: Path, variant: Variant) -> Job:
    try:
        return Job(file, variant, None if variant.error else study_from_table(variant.table, file.parent))
    except Exception as error:
        return Job(file, Variant(variant.choices, variant.table, explain(error)), None)
