"""How time and memory are measured. Times are by the wall clock, unless another is named."""

from __future__ import annotations

import multiprocessing
import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Effort:
    tiny: bool

    def size(self, full: T, tiny: T) -> T:
        return tiny if self.tiny else full

    def medians(self, *jobs: Callable[[], object], rounds: int, batch: int = 1) -> list[float]:
        """Each job's seconds a call, once it is warm. They take turns, so that a busy moment costs all alike."""
        if self.tiny:
            return [timed(job) for job in jobs]
        for job in jobs:
            job()
        samples = [[timed(job, batch) for job in jobs] for _ in range(rounds)]
        return [statistics.median(of_one_job) for of_one_job in zip(*samples, strict=True)]


def timed(job: Callable[[], object], calls: int = 1, clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    for _ in range(calls):
        job()
    return (clock() - started) / calls


def processor_seconds(pid: int) -> float:
    """Of all the threads of a process, in user and kernel mode. Linux only."""
    return time.clock_gettime(~pid << 3 | 2)  # the clock that C's clock_getcpuclockid() names


def resident_bytes(pid: int | None = None) -> int:
    """Linux only."""
    pages = Path(f"/proc/{pid or os.getpid()}/statm").read_text().split()[1]
    return int(pages) * os.sysconf("SC_PAGE_SIZE")


def in_new_process(job: Callable[..., T], *arguments: Any) -> T:
    """For what is measured by its memory, which must not be what an earlier row has freed."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()
