"""The command line. Each command imports what it needs when it runs, so that `--help` is immediate."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from ..core.errors import FoldbridgeError
from . import batch, crosscheck, first_steps, stored, studies

app = typer.Typer(
    help="Validate and compare statistical models, with R's numbers, and write a report.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    studies.run,
    studies.compare,
    crosscheck.crosscheck,
    batch.batch,
    stored.render,
    stored.predict,
    first_steps.init,
    first_steps.doctor,
):
    app.command(epilog="Add --debug to see an error's traceback.")(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"foldbridge {version('foldbridge')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    arguments = [each for each in sys.argv[1:] if each != "--debug"]
    debug = len(arguments) < len(sys.argv) - 1
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    # Importing makes a million objects that never become garbage. Looking through them often, and at exit, is waste.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="foldbridge")
    except Exception as error:
        if debug:
            raise
        if isinstance(error, FoldbridgeError | OSError):
            typer.echo(f"Error: {error}", err=True)
        else:
            typer.echo(
                f"Error: {type(error).__name__}: {error}\nThis is a fault in foldbridge; --debug shows where.", err=True
            )
        sys.exit(error.exit_status if isinstance(error, FoldbridgeError) else 1)
