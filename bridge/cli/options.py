"""Options that several commands share."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..core.errors import InputError

Out = Annotated[Path | None, Option("--out", "-o", metavar="DIR", help="Where to write.")]
Formats = Annotated[
    str, Option("--format", help="Any of pdf, html and docx, with commas; or json for results.json alone.")
]
Figures = Annotated[str | None, Option(metavar="FORMAT", help="Also export each figure as svg, pdf, png or tiff.")]
Templates = Annotated[Path | None, Option(metavar="DIR", help="A folder whose templates override the built-in ones.")]
Language = Annotated[str | None, Option(help="The report's language: en or zh.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", min=1, help="Worker processes. By default, as many as pay.")]
Allow = Annotated[list[str] | None, Option(metavar="FUNCTION", help="Allow another R function in formulas.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show how the data were understood, and fit nothing.")]
Against = Annotated[str, Option(metavar="LIBRARIES", help="Also cross-check sklearn, lifelines, or both with a comma.")]
Encoding = Annotated[str | None, Option(help="The text file's encoding, such as gb18030. The default is UTF-8.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="OPTION=VALUE", help="Any other option of a study file, such as decimal=,"),
]


def parse_value(text: str) -> Any:
    """As TOML where it is valid TOML, so that numbers and lists work; otherwise as text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def parse_assignments(assignments: list[str] | None) -> dict[str, Any]:
    """`types.grade=categorical` sets one entry of a table."""
    options: dict[str, Any] = {}
    for each in assignments or ():
        name, equals, text = each.partition("=")
        if not equals:
            raise InputError(f'"{each}" should be written as OPTION=VALUE.')
        table, _, key = name.strip().partition(".")
        options[table] = {**options.get(table, {}), key: parse_value(text)} if key else parse_value(text)
    return options


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
