"""The commands for getting started."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..core.errors import InputError
from .options import Encoding, Sheet, given


def init(
    names: Annotated[
        list[str], Argument(metavar="[EXAMPLE] DIR", help="An example's name or your own data file, then a folder.")
    ],
    outcome: Annotated[str | None, Option(help="For your own data: the left side of the formula.")] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Write a commented study file to start from."""
    from ..onboarding.starter import write_starter
    from .terminal import out

    if len(names) > 2:
        raise InputError("init takes a folder, with an example's name or a data file before it.")
    study = write_starter(
        names[0] if len(names) == 2 else None, Path(names[-1]), outcome, given(encoding=encoding, sheet=sheet)
    )
    out.print(f"Wrote {study}\nRun it with: foldbridge run {study}", soft_wrap=True)


def doctor() -> None:
    """Check R, rpy2, the R packages, Pango and the fonts."""
    from ..onboarding.doctor import examine
    from .terminal import out

    healthy = True
    for each in examine():
        state = "ok" if each.fix is None else "MISSING" if each.required else "optional"
        out.print(f"{state:9}{each.name}: {each.found}" + (f"\n{'':9}{each.fix}" if each.fix else ""), soft_wrap=True)
        healthy &= each.fix is None or not each.required
    if not healthy:
        raise Exit(1)
