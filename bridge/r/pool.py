"""Worker processes that hold R, kept warm between calls.

A lane is an executor with one worker, so calls reach the same R in order, and a death costs that lane alone.
"""

import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, ParamSpec, TypeVar

import loky

from ..core.errors import FoldbridgeError
from .installation import worker_environment

P = ParamSpec("P")
T = TypeVar("T")

_idle: list[Executor] = []
_in_worker = False
_most_cores: int | None = None
# loky would swap a worker that has grown by 300 MB for a new one, which has neither the study nor anything warm.
_NEVER_SWAPPED = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}

# A forked child must not talk to its parent's workers.
os.register_at_fork(after_in_child=_idle.clear)


class _ThisProcess(Executor):
    """The lane of code that already runs in a worker, as a batch's studies do."""

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


def cores() -> int:
    return 1 if _in_worker else _most_cores or int(loky.cpu_count())


def in_worker() -> bool:
    return _in_worker


def warm(*modules: str) -> None:
    """Starts a worker now, so that R and these modules load there while the caller is still importing."""
    if not _idle and not _in_worker:
        with suppress(FoldbridgeError):  # reported once R is needed
            _idle.append(start_lane())
            _idle[-1].submit(_import, modules)


def start_lane() -> Executor:
    """A new worker outside the pool. Whoever starts it shuts it down."""
    started: Executor = loky.ProcessPoolExecutor(
        1, initializer=_enter, initargs=(os.getpid(),), env=worker_environment() | _NEVER_SWAPPED
    )
    started.submit(_start_r)
    return started


def kill(doomed: Any) -> None:
    doomed.shutdown(wait=False, kill_workers=True)


@contextmanager
def lane() -> Iterator[Executor]:
    """Lends a warm worker. One that is interrupted or dies is never lent again."""
    if _in_worker:
        yield _ThisProcess()
        return
    lent = _take()
    try:
        yield lent
    except BrokenExecutor as error:
        kill(lent)
        raise FoldbridgeError("The R worker stopped unexpectedly; it may have run out of memory.") from error
    except FoldbridgeError:
        _idle.append(lent)
        raise
    except BaseException:
        kill(lent)
        raise
    _idle.append(lent)


@contextmanager
def delegating(workers: int) -> Iterator[None]:
    """In a worker: it borrows lanes as a caller does, up to so many, and they end with this block."""
    global _in_worker, _most_cores
    _in_worker, _most_cores = False, workers
    try:
        yield
    finally:
        _in_worker, _most_cores = True, None
        while _idle:
            kill(_idle.pop())


def _take() -> Executor:
    while True:
        try:
            candidate = _idle.pop()
        except IndexError:
            return start_lane()
        with suppress(BrokenExecutor):  # it died while idle
            candidate.submit(int).result()
            return candidate


def _enter(parent: int) -> None:
    global _in_worker
    _in_worker = True
    gc.set_threshold(100_000)  # imports make many objects, and little garbage
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the caller handles Ctrl-C, by killing this process
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _import(modules: tuple[str, ...]) -> None:
    for module in modules:
        import_module(module)


def _start_r() -> None:
    from .session import start

    start()
