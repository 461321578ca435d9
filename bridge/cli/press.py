"""A process that typesets. Loading WeasyPrint takes as long as a small study, so the two go side by side."""

import gc
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager

from ..core.errors import FoldbridgeError
from ..r import pool


@contextmanager
def press_for(formats: str) -> Iterator[Executor | None]:
    """None where it would not pay: with no PDF to write, or one core."""
    if "pdf" not in formats.lower() or pool.cores() < 2:
        yield None
        return
    press = pool.start_lane(with_r=False)
    try:
        press.submit(pool.load_modules, ("weasyprint",))
        yield press
    except BaseException as error:
        pool.kill(press)
        if isinstance(error, BrokenExecutor):
            raise FoldbridgeError("The report's process stopped; it may have run out of memory.") from error
        raise
    press.submit(gc.freeze)  # it then has less to tidy, but still removes its temporary fonts
    press.shutdown()


def warm_up(language: str) -> None:
    """Nobody waits for this: writing the report meets any fault again, and reports it."""
    from .. import report

    report.warm_up(language)
