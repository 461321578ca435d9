"""Hands a worker a value that holds large arrays."""

import pickle
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import TypeVar

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from .pool import in_worker

T = TypeVar("T")
R = TypeVar("R")

_LARGE_BYTES = 1 << 19

_arrived: list[NDArray[np.uint8]] = []  # in a worker


def deliver(lane: Executor, take: Callable[[T], R], value: T) -> Future[R]:
    """As `lane.submit(take, value)`. Large arrays go one by one, as a single message would copy them all thrice."""
    if in_worker():
        return lane.submit(take, value)
    count = 0

    def stays_inside(buffer: pickle.PickleBuffer) -> bool:
        nonlocal count
        if buffer.raw().nbytes < _LARGE_BYTES:
            return True
        lane.submit(_receive, count, np.frombuffer(buffer.raw(), np.uint8))
        count += 1
        return False

    return lane.submit(_unpack, take, cloudpickle.dumps(value, protocol=5, buffer_callback=stays_inside))


def _receive(position: int, array: NDArray[np.uint8]) -> None:
    _arrived[position:] = [array]


def _unpack(take: Callable[[T], R], packed: bytes) -> R:
    value = pickle.loads(packed, buffers=_arrived)
    _arrived.clear()
    return take(value)
