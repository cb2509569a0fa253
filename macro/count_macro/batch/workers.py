"""Spreads independent jobs over the processor's cores."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from ..reporting.findings import Failure

Job = TypeVar("Job")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]  # What is being done, the jobs that are done, and their total.


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job], doing: str, progress: Progress) -> list[Result]:
    """The result of each job, in their order. `work`, the jobs and the results are pickled."""
    workers = min(len(jobs), os.cpu_count() or 1)
    progress(doing, 0, len(jobs))
    # A forked worker could inherit a lock that the progress display's thread holds.
    pool = ProcessPoolExecutor(max(workers, 1), multiprocessing.get_context("spawn"), _leave_interrupts_to_the_parent)
    results = []
    try:
        for result in pool.map(work, jobs) if workers > 1 else map(work, jobs):
            results.append(result)
            progress(doing, len(results), len(jobs))
    except BrokenProcessPool:
        raise Failure("A worker process was killed, perhaps for lack of memory. Give fewer templates.") from None
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def _leave_interrupts_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
