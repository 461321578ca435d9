"""Writes a first study file: an example with its data, or a starter for the user's own table."""

import json
import os
import re
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..core import STUDY_FILE
from ..core.data_options import ReadOptions
from ..core.errors import InputError, suggest
from ..core.result.data import ColumnSummary
from ..data.describe import describe_table
from ..output.folder import staged
from ..r import pool

_EXAMPLES = files("foldbridge.examples")
_FIRST_EXAMPLE = "auto"
_MOST_PREDICTORS = 10
_MOST_LEVELS = 10
_MOST_LISTED = 100
_TIME = re.compile(r"(?i)^(.*[\W_])?(futime|time|months|days|years)$|时间$")
_OUTCOME = re.compile(r"(?i)^(.*[\W_])?(status|event|death|died|outcome|y)$|结局|状态|死亡")
_ID = re.compile(r"(?i)^(.*[\W_])?id$|号$")


def write_starter(origin: str | None, folder: Path, outcome: str | None, reading: dict[str, Any]) -> Path:
    """`origin` is an example's name or a data source. No file that is already there is replaced."""
    examples = sorted(each.name.removesuffix(".toml") for each in _EXAMPLES.iterdir() if each.name.endswith(".toml"))
    if origin is None or origin in examples:
        if outcome or reading:
            raise InputError("--outcome, --encoding and --sheet are for your own data: foldbridge init DATA DIR.")
        contents = _example(origin or _FIRST_EXAMPLE)
    elif Path(origin).suffix or "::" in origin:
        contents = {STUDY_FILE: _starter(origin, folder, outcome, reading).encode()}
    else:
        raise InputError(
            f'"{origin}" is neither a data file nor an example.{suggest(origin, examples)} '
            f"The examples are {', '.join(examples)}."
        )
    for name, content in contents.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise InputError(f"{folder / name} already exists. Choose another folder.")
    with staged(folder, replacing=True) as stage:
        for name, content in contents.items():
            (stage / name).write_bytes(content)
    return folder / STUDY_FILE


def _example(name: str) -> dict[str, bytes]:
    study = (_EXAMPLES / f"{name}.toml").read_bytes()
    table = tomllib.loads(study.decode())
    sources = [each["source"] for each in (table["data"], *table.get("validation", ())) if "source" in each]
    return {STUDY_FILE: study} | {each: (_EXAMPLES / each).read_bytes() for each in sources if "::" not in each}


def _starter(source: str, folder: Path, outcome: str | None, reading: dict[str, Any]) -> str:
    with pool.lane() as lane:
        columns = describe_table(ReadOptions(source=source, **reading), lane)
    usable = [
        each
        for each in columns
        if (each.type in ("numeric", "logical") or 1 < len(each.levels) <= _MOST_LEVELS) and not _ID.search(each.name)
    ]
    if len(usable) < 2:
        raise InputError(f"{source} needs two columns of numbers or categories: an outcome and a predictor.")
    response = _response(usable, outcome)
    in_response = {each.strip("`") for each in re.findall(r"`[^`]+`|[\w.]+", response)}
    predictors = [_in_formula(each.name) for each in usable if each.name not in in_response][:_MOST_PREDICTORS]
    environment = Environment(
        loader=PackageLoader("foldbridge.templates", ""),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    # A JSON string is a valid TOML string, and holds no line break that could end a comment.
    environment.filters["toml"] = lambda value: json.dumps(value, ensure_ascii=False)
    return environment.get_template("starter.toml.j2").render(
        title=Path(source.rpartition("::")[2]).stem,
        source=Path(os.path.relpath(Path(source).resolve(), folder.resolve())).as_posix()
        if Path(source).exists()
        else source,
        reading=reading,
        columns=[
            (each.name, each.type, each.levels if len(each.levels) <= _MOST_LEVELS else [])
            for each in columns[:_MOST_LISTED]
        ],
        guessed=outcome is None,
        small=f"{response} ~ {''.join(predictors[:1]) if len(predictors) > 1 else 1}",
        large=f"{response} ~ {' + '.join(predictors) or 1}",
    )


def _response(columns: list[ColumnSummary], given: str | None) -> str:
    if given:
        return _in_formula(given) if any(each.name == given for each in columns) else given
    time = next((each.name for each in columns if each.type == "numeric" and _TIME.search(each.name)), None)
    outcome = next((each.name for each in columns if _OUTCOME.search(each.name) and each.name != time), None)
    if time and outcome:
        return f"Surv({_in_formula(time)}, {_in_formula(outcome)})"
    return _in_formula(outcome or columns[-1].name)


def _in_formula(name: str) -> str:
    plain = re.fullmatch(r"[^\W\d_][\w.]*", name)
    return name if plain else "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"
