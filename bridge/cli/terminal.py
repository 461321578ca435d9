"""What the commands show while and after they work."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LOG_LINES = 10

out = Console(markup=False, highlight=False, emoji=False)


@contextmanager
def progress_display() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal; in a log, a line for each stage and now and then within a long one."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task, current, logged = bar.add_task("reading", total=None), "", time.monotonic()

        def show(stage: str, done: int, total: int) -> None:
            nonlocal current, logged
            if stage != current:
                bar.reset(task, total=total, description=stage)
                current = stage
            bar.update(task, completed=done)
            if not console.is_terminal and (done == total or time.monotonic() > logged + _SECONDS_BETWEEN_LOG_LINES):
                console.print(f"{stage}: {done}/{total}")
                logged = time.monotonic()

        yield show


def show_files(folder: Path, names: list[str]) -> None:
    out.print()
    for name in names:
        out.print(f"Wrote {folder / name}", soft_wrap=True)
