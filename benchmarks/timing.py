"""Times several pieces of work side by side."""

import gc
import time
import tracemalloc
from collections.abc import Callable
from statistics import median


def interleaved(works: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """The median processor seconds of each. Taking turns spreads the machine's noise over all of them."""
    times: dict[str, list[float]] = {name: [] for name in works}
    gc.collect()
    gc.freeze()  # What the benchmark itself has imported is not the work's to collect.
    for _ in range(rounds):
        for name, work in works.items():
            started = time.process_time()
            work()
            times[name].append(time.process_time() - started)
    return {name: median(samples) for name, samples in times.items()}


def peak_bytes(work: Callable[[], object]) -> int:
    gc.collect()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
