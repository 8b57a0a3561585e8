"""How long a failing key waits before its next try."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class BackOff:
    """The longer of two waits: one that doubles for each key, and a token bucket that all keys share."""

    first: float = 0.005
    longest: float = 1000.0
    per_second: float = 10.0
    burst: int = 100


class RateLimiter:
    def __init__(self, back_off: BackOff) -> None:
        self._back_off = back_off
        self._last_wait: dict[str, float] = {}
        self._tokens = float(back_off.burst)
        self._refilled = 0.0

    def wait(self, key: str, now: float) -> float:
        """Counts one more failure of the key, and returns its delay."""
        rule = self._back_off
        self._last_wait[key] = min(rule.longest, 2 * self._last_wait.get(key, rule.first / 2))
        self._tokens = min(rule.burst, self._tokens + max(0, now - self._refilled) * rule.per_second) - 1
        self._refilled = now
        return max(self._last_wait[key], -self._tokens / rule.per_second)

    def forget(self, key: str) -> None:
        self._last_wait.pop(key, None)
