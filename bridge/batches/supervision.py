"""Waits on workers, so that a crash, a time-out or Ctrl-C ends one call and nothing else."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import TypeVar

from ..core.errors import FoldbridgeError
from ..r import pool, session

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS = 0.1


class Stopped(Exception):
    """The batch is ending, and no longer wants the answer."""


@dataclass(frozen=True)
class Supervisor:
    timeout: float | None
    stop: Event

    def in_lane(self, call: Callable[[], T], warm_up: Callable[[], object] = session.start) -> T:
        """The time limit starts after `warm_up`, so a worker's first study has as long as its others."""
        # `pool.lane` kills the worker on any error that is not the study's own.
        with suppress(TimeoutError), pool.lane() as lane:
            self.result_of(lane.submit(warm_up))
            return self.result_of(lane.submit(partial(_explained, call)), self.timeout)
        raise FoldbridgeError(f"It timed out: it was stopped after {self.timeout:g} seconds.")

    def result_of(self, future: Future[T], seconds: float | None = None) -> T:
        deadline = time.monotonic() + (seconds or math.inf)
        while not wait([future], min(_SECONDS_BETWEEN_LOOKS, deadline - time.monotonic())).done:
            if self.stop.is_set():
                raise Stopped
            if time.monotonic() >= deadline:
                raise TimeoutError
        return future.result()


def explain(error: Exception) -> str:
    if isinstance(error, FoldbridgeError | OSError):
        return str(error)
    return f"{type(error).__name__}: {error} (a fault in foldbridge; `foldbridge run --debug` shows where)"


def _explained(call: Callable[[], T]) -> T:
    """Any error comes back as one that can be pickled, and that leaves its worker in use."""
    try:
        return call()
    except FoldbridgeError:
        raise
    except Exception as error:
        raise FoldbridgeError(explain(error)) from error
