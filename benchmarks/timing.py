"""Times two pieces of work side by side."""

import gc
import time
import tracemalloc
from collections.abc import Callable
from statistics import median


def ratio(work: Callable[[], object], base: Callable[[], object], rounds: int) -> float:
    """The median ratio of their processor times. They take turns, so a change in the machine's speed hits both."""
    gc.collect()
    gc.freeze()  # What the benchmark itself has imported is not the work's to collect.
    return median(_seconds(work) / _seconds(base) for _ in range(rounds))


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def peak_bytes(work: Callable[[], object]) -> int:
    gc.collect()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
