"""Timing, memory and tables."""

import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil

_ENOUGH_SECONDS = 4
_MOST_RUNS = 15
_FEWEST_TURNS = 3
_SECONDS_EACH = 15

Key = TypeVar("Key")


def typical(sample: Callable[[], float]) -> float:
    """The median of up to 15 runs after one to warm up; a slow one is run just once more."""
    sample()
    found, began = [sample()], time.perf_counter()
    while len(found) < _MOST_RUNS and time.perf_counter() - began + found[0] < _ENOUGH_SECONDS:
        found.append(sample())
    return statistics.median(found)


def in_turns(samples: Mapping[Key, Callable[[], float]]) -> dict[Key, float]:
    """The median of each, after a run to warm up. They take turns, since a shared machine's speed drifts.

    A turn lasts a second or one run. After three, one that has had its time sits out, so the quick get more turns.
    """
    found: dict[Key, list[float]] = {key: [] for key in samples}
    for sample in samples.values():
        sample()
    turns, playing = 0, list(samples)
    while len(playing) > 1:
        turns += 1
        for key in playing:
            until = time.perf_counter() + 1
            while time.perf_counter() < until:
                found[key].append(samples[key]())
        playing = [key for key in playing if turns < _FEWEST_TURNS or sum(found[key]) < _SECONDS_EACH]
    return {key: statistics.median(times) for key, times in found.items()}


def seconds(work: Callable[[], Any]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def run_quietly(command: Sequence[str | Path]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def peak_megabytes(command: Sequence[str | Path]) -> float:
    """The greatest resident memory of a command and its children together, sampled every 10 ms."""
    peak, finished = 0, threading.Event()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as running:
        root = psutil.Process(running.pid)
        while running.poll() is None and not finished.wait(0.01):
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (root, *root.children(recursive=True))))
    if running.returncode:
        raise RuntimeError(f"{command} failed")
    return peak / 1e6


def print_row(*cells: object, header: bool = False) -> None:
    print("| " + " | ".join(map(str, cells)) + " |" + ("\n|" + " --- |" * len(cells) if header else ""), flush=True)


def shown(time_taken: float) -> str:
    return f"{time_taken * 1000:.0f} ms" if time_taken < 1 else f"{time_taken:.1f} s"
