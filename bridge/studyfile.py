"""Reads a study from a TOML file, or from the same options given in Python."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from .core.data_options import DataOptions
from .core.errors import InputError, suggest
from .core.options import Options
from .core.settings import ReportOptions, Settings
from .evaluate.study import Study
from .models import KINDS, Kind
from .models.candidates import Regression
from .schemes import SCHEMES, Scheme

MOST_STUDY_BYTES = 5_000_000
_R_DATA_SET = re.compile(r"[\w.]+::[\w.]+")
_SECTIONS: dict[str, type[Options]] = {"data": DataOptions, "report": ReportOptions}

T = TypeVar("T", Kind, Scheme)


def read_study(path: Path) -> Study:
    table = read_table(path)
    try:
        return study_from_table(table, path.parent)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def read_table(path: Path) -> dict[str, Any]:
    if not path.is_file():
        nearby = (each.name for each in path.parent.glob("*.toml"))
        raise InputError(f"The study file {path} was not found.{suggest(path.name, nearby)}")
    if path.stat().st_size > MOST_STUDY_BYTES:
        raise InputError(f"{path} is over {MOST_STUDY_BYTES // 10**6} MB, which is too large for a study file.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save the study file as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.{_toml_hint(text, str(error))}") from None
    except RecursionError:
        raise InputError(f"{path} is not a study file: its brackets are nested too deeply.") from None


def study_from_table(table: Mapping[str, Any], folder: Path) -> Study:
    """Paths in the table are relative to `folder`."""
    options = dict(table)
    if "matrix" in options:
        raise InputError("A study with a [matrix] stands for many. Run it with `foldbridge batch`.")
    models = [_model(each) for each in _entries(options.pop("models", ()), "models")]
    validations = [
        scheme_from_table(_located(each, folder)) for each in _entries(options.pop("validation", ()), "validation")
    ]
    sectioned = _sectioned(options)
    for section in _SECTIONS:
        sectioned[section] = _located(sectioned[section], folder)
    return Study.of(_settings(sectioned), models, validations)


def study_from_options(options: Mapping[str, Any], models: Iterable[Kind], validations: Iterable[Scheme]) -> Study:
    return Study.of(_settings(_sectioned(options)), models, validations)


def scheme_from_table(table: Mapping[str, Any]) -> Scheme:
    return _registered(SCHEMES, "scheme", table)


def _settings(sectioned: dict[str, Any]) -> Settings:
    settings = Settings(**sectioned)
    if settings.data.source is None:
        raise InputError('The study names no data. Give a file under [data], as in source = "patients.csv".')
    return settings


def _sectioned(options: Mapping[str, Any]) -> dict[str, Any]:
    """With each option of [data] or [report] in its table, wherever it was given."""
    sectioned = dict(options)
    known = [*Settings.option_names(), "models", "validation"]
    for section, kind in _SECTIONS.items():
        if not isinstance(given := sectioned.get(section, {}), Mapping):
            raise InputError(f"{section} should be a table: write [{section}] on a line, with its options below.")
        own = kind.option_names()
        loose = {option: sectioned.pop(option) for option in own if option in sectioned}
        if twice := sorted(loose.keys() & given.keys()):
            raise InputError(f'"{twice[0]}" is given twice: under [{section}] and above it.')
        if misplaced := [option for option in given if option in known and option not in own]:
            raise InputError(f'"{misplaced[0]}" is under [{section}], and belongs at the top, above the first [table].')
        sectioned[section] = {**given, **loose}
        known += own
    for option in sectioned:
        if option not in known:
            raise InputError(f'Unknown option "{option}" in the study.{suggest(option, known)}')
    return sectioned


def _entries(value: Any, name: str) -> list[Mapping[str, Any]]:
    entries = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(each, Mapping) for each in entries):
        raise InputError(f"{name} should be tables: write [[{name}]] on a line above each one's options.")
    return list(entries)


def _model(table: Mapping[str, Any]) -> Kind:
    return _registered(KINDS, "kind", table) if "kind" in table else Regression(**table)


def _registered(registry: Mapping[str, type[T]], key: str, table: Mapping[str, Any]) -> T:
    options = dict(table)
    name = options.pop(key, None)
    if not isinstance(name, str) or name not in registry:
        problem = (
            f"A validation has no {key}." if name is None else f'Unknown {key} "{name}".{suggest(str(name), registry)}'
        )
        raise InputError(f"{problem} The {key}s are {', '.join(registry)}.")
    own = registry[name].option_names()
    if misplaced := [option for option in options if option in Settings.option_names() and option not in own]:
        raise InputError(
            f'"{misplaced[0]}" applies to the whole study, and belongs at the top, above the first [table].'
        )
    if misplaced := [option for option in options if option in DataOptions.option_names() and option not in own]:
        raise InputError(f'"{misplaced[0]}" is no option of {name}; it belongs under [data].')
    return registry[name](**options)


def _located(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    paths = {key: table[key] for key in ("source", "logo") if isinstance(table.get(key), str)}
    return {
        **table,
        **{key: folder / Path(each).expanduser() for key, each in paths.items() if not _R_DATA_SET.fullmatch(each)},
    }


def _toml_hint(text: str, error: str) -> str:
    place = re.search(r"line (\d+)", error)
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
    if typed := re.search("[“”‘’＝，【】［］＃\u3000\u00a0]", line):
        return f" That line holds {typed[0]!r}; TOML needs plain quotes, spaces and punctuation."
    return " Write a path with / or put it in single quotes." if "\\" in line else ""
