"""Shows how a study's data were understood, before any model is fitted."""

from collections.abc import Sequence

from rich.box import SIMPLE_HEAD
from rich.table import Table

from ..core.result.data import RowFlow
from ..evaluate.run import check
from ..evaluate.study import Study
from .terminal import out

_MOST_COLUMNS = 200
_MOST_LEVELS = 8


def show_dry_run(study: Study, allow: Sequence[str]) -> None:
    setup = check(study, allow)
    summary, outcome = setup.data.summary, setup.data.summary.outcome
    table = Table("Column", "Role", "Type", "Missing", "Levels, reference first", box=SIMPLE_HEAD, pad_edge=False)
    for column in summary.columns[:_MOST_COLUMNS]:
        levels = ", ".join(column.levels[:_MOST_LEVELS]) + (
            f", … ({len(column.levels)})" * (len(column.levels) > _MOST_LEVELS)
        )
        table.add_row(column.name, column.role, column.type, str(summary.missing.get(column.name, 0)), levels)
    out.print(table)
    if len(summary.columns) > _MOST_COLUMNS:
        out.print(f"… and {len(summary.columns) - _MOST_COLUMNS:,} more columns")
    event = "" if outcome.event is None else f"; the event is {outcome.event}"
    out.print(f"Outcome: {outcome.response}, {outcome.type}{event}")
    if setup.brief.horizons:
        out.print("Horizon: " + ", ".join(f"{each:g}" for each in setup.brief.horizons))
    out.print(f"Rows: {_flow(summary)}")
    for name, (_, flow) in setup.data.externals.items():
        out.print(f"Rows of {name}: {_flow(flow)}")
    for name, model in setup.brief.models.items():
        out.print(f"Model {name}: {model.kind}, {model.formula}")
    for name, scheme in setup.validations.items():
        out.print(f"Validation {name}: {scheme.scheme}, {scheme.split_count(setup.brief.population) or 1:,} split(s)")
    out.print(f"Fits: {setup.fits:,}")
    for warning in setup.warnings:
        out.print(f"Warning: {warning.say(study.settings.language)}")


def _flow(flow: RowFlow) -> str:
    counts = {
        "read": flow.rows_read,
        "outside the subgroup": flow.rows_outside or None,
        "lost to missing values": flow.rows_incomplete,
        "set aside as external": flow.rows_external or None,
        "used": flow.rows_used,
        "events": flow.events,
        "ids": flow.ids,
    }
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count is not None)
