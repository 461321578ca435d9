"""The workers of one study, and the sharing out of work among them."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from ..r import pool, session
from ..r.parcels import deliver
from .brief import Brief

P = ParamSpec("P")
T = TypeVar("T")
Progress = Callable[[str, int, int], None]  # a stage, with the steps done and their total
Task = Callable[[Brief], T]

_TASK_SECONDS = 0.3
_SECONDS_WORTH_A_WORKER = 2.0

_brief: Brief | None = None  # in a worker, that of the study that has borrowed it


class Crew:
    """With `jobs` None, it takes on more workers only once the work left would repay starting them."""

    def __init__(self, lead: Executor, brief: Brief, jobs: int | None, progress: Progress, stack: ExitStack) -> None:
        self._brief, self._progress, self._stack = brief, progress, stack
        self._most = 1 if pool.in_worker() else jobs or pool.cores()
        self._lead = lead
        self._briefed: dict[Executor, Future[Any]] = {lead: self._send_brief(lead)}
        if jobs:
            self._hire(self._most)

    def wait_until_ready(self) -> None:
        self._briefed[self._lead].result()

    def ask(self, task: Callable[Concatenate[Brief, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return self._lead.submit(partial(_perform, task, *args, **kwargs)).result()

    def set_aside(self, task: Task[T]) -> Future[T] | None:
        """Gives a task to a worker other than the lead, if there is one. `share` uses it again once that is done."""
        if len(self._briefed) == 1:
            return None
        lane = next(reversed(self._briefed))
        self._briefed[lane] = future = lane.submit(_perform, task)
        return future

    def share(self, stage: str, steps: int, task_for: Callable[[int, int], Task[T]], first: int = 1) -> list[T]:
        """Runs `task_for(start, stop)` over runs of steps, sized by how long the last took. Results are in order."""
        results: dict[int, T] = {}
        running: dict[Future[T], tuple[Executor, int, int, float]] = {}
        sent = done = 0
        size = first
        while done < steps:
            self._progress(stage, done, steps)
            busy = {lane for lane, *_ in running.values()}
            for lane, briefed in self._briefed.items():
                if sent < steps and lane not in busy and briefed.done():
                    briefed.result()
                    stop = sent + (size if size == steps else min(size, math.ceil((steps - sent) / len(self._briefed))))
                    began = time.perf_counter()
                    running[lane.submit(_perform, task_for(sent, stop))] = (lane, sent, stop, began)
                    sent = stop
            waiting: list[Future[Any]] = [each for each in self._briefed.values() if not each.done()]
            for finished in wait([*running, *waiting], return_when=FIRST_COMPLETED).done & running.keys():
                _, start, stop, began = running.pop(finished)
                results[start] = finished.result()
                done += stop - start
                pace = (time.perf_counter() - began) / (stop - start)
                size = max(1, min(int(_TASK_SECONDS / pace), 16 * size, steps - 1))
                # The first step also pays for loading and setting up, so it says little of the pace.
                if start or pace > _SECONDS_WORTH_A_WORKER:
                    self._hire(min(1 + int(pace * (steps - sent) / _SECONDS_WORTH_A_WORKER), 1 + steps - sent))
        self._progress(stage, steps, steps)
        return [results[start] for start in sorted(results)]

    def _hire(self, wanted: int) -> None:
        while len(self._briefed) < min(wanted, self._most):
            lane = self._stack.enter_context(pool.lane())
            self._briefed[lane] = self._send_brief(lane)

    def _send_brief(self, lane: Executor) -> Future[None]:
        self._stack.callback(_dismiss, lane)
        return deliver(lane, _take_brief, self._brief)


@contextmanager
def crew_for(lead: Executor, brief: Brief, jobs: int | None, progress: Progress) -> Iterator[Crew]:
    with ExitStack() as stack:
        yield Crew(lead, brief, jobs, progress, stack)


def _dismiss(lane: Executor) -> None:
    with suppress(RuntimeError):  # its worker has died
        lane.submit(_take_brief, None)


def _take_brief(brief: Brief | None) -> None:
    global _brief
    _brief = brief
    if brief is not None:
        session.compile_busy_scripts()
        _ = brief.engines


def _perform(task: Callable[Concatenate[Brief, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
    assert _brief is not None
    return task(_brief, *args, **kwargs)
