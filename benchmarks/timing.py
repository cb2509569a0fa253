"""Times two pieces of work side by side, and holds the figure that results."""

import gc
import resource
import sys
import sysconfig
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

COMMAND = str(Path(sysconfig.get_path("scripts"), "count-macro"))


class Figure(NamedTuple):
    work: str
    value: float
    unit: str
    target: float
    note: str = ""

    @property
    def is_missed(self) -> bool:
        return self.value > self.target

    def __str__(self) -> str:
        verdict = "MISSED" if self.is_missed else "ok"
        return f"{self.work:<48}{self.value:7.2f} {self.unit:<9} at most {self.target:<4} {verdict:<7}{self.note}"


def check(is_right: bool, work: str) -> None:
    if not is_right:
        sys.exit(f"The result of {work} is wrong, so it was not timed.")


def ratio(work: Callable[[], object], base: Callable[[], object], rounds: int) -> float:
    """The median ratio of their processor times, with those of the commands that they run and wait for.

    They take turns, so a change in the machine's speed hits both.
    """
    gc.collect()
    gc.freeze()  # What the benchmark itself has imported is not the work's to collect.
    return median(_seconds(work) / _seconds(base) for _ in range(rounds))


def tenfold_ratio(large: Callable[[], object], small: Callable[[], object], rounds: int) -> float:
    """Ten small runs take turns with one large, so that both pay their share of garbage collection."""

    def ten_small() -> None:
        for _ in range(10):
            small()

    return 10 * ratio(large, ten_small, rounds)


def milliseconds(work: Callable[[], object], rounds: int) -> float:
    """The median processor time. It depends on the machine, so it is a note and has no target."""
    return 1000 * median(_seconds(work) for _ in range(rounds))


def _seconds(work: Callable[[], object]) -> float:
    started = _clock()
    work()
    return _clock() - started


def _clock() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def peak_bytes(work: Callable[[], object]) -> int:
    gc.collect()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
