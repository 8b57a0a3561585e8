"""The pace of evictions."""

from __future__ import annotations

from typing import NamedTuple, Self

from kvtest.api.kubevirt import WorkloadUpdateStrategy
from kvtest.api.syntax.times import parse_duration

DEFAULT_SIZE = 10
DEFAULT_INTERVAL = "1m"


class Batches(NamedTuple):
    size: int
    interval: float

    @classmethod
    def of(cls, strategy: WorkloadUpdateStrategy) -> Self:
        """Raises `ValueError` if the interval is not a duration."""
        size = strategy.batch_eviction_size
        interval = parse_duration(strategy.batch_eviction_interval or DEFAULT_INTERVAL)
        return cls(DEFAULT_SIZE if size is None else size, interval)
