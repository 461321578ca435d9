"""Reads back what an earlier run stored."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from ..core.errors import InputError
from ..core.record import Record

R = TypeVar("R", bound=Record)


def read_record(kind: type[R], path: Path) -> R:
    if not path.is_file():
        raise InputError(f"{path} was not found.")
    content = path.read_bytes()
    try:
        return kind.model_validate_json(content)
    except ValidationError as error:
        problems = error.errors()
    if any(each["loc"] == ("format_version",) for each in problems):
        version = json.loads(content)["format_version"]
        raise InputError(f"{path} has format version {version}, which needs a newer foldbridge.")
    place = ".".join(map(str, problems[0]["loc"]))
    raise InputError(
        f"{path} is damaged, or was not written by foldbridge: {place} {problems[0]['msg']}.".replace(":  ", ": ")
    )
