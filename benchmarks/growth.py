"""Four times the work may cost at most five times the time."""

from __future__ import annotations

import gc
import statistics
import time
from collections.abc import Callable, Iterator

from benchmarks.figures import Figure, within
from benchmarks.timing import Effort
from benchmarks.workloads import SIZES
from kvtest import Cluster, FakeCluster, Make


def growth(effort: Effort) -> Iterator[Figure]:
    for job, size in SIZES.items():
        few = effort.size(size, 1)
        _seconds(job, 1)  # loads its schemas
        pairs = [(_seconds(job, few), _seconds(job, 4 * few)) for _ in range(effort.size(3, 1))]
        small, large = map(statistics.median, zip(*pairs, strict=True))
        yield within(f"{job.__name__}, {4 * few:,}", large, f"{few:,}", small, times=5)


def _seconds(job: Callable[[Cluster, Make, int], None], size: int) -> float:
    """Of processor time."""
    gc.collect()
    started = time.process_time()
    with FakeCluster() as cluster:
        job(cluster, Make(1), size)
    return time.process_time() - started
