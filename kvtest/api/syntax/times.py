"""Times and durations as Kubernetes writes them. In Python, both are seconds: since the epoch, or elapsed."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from functools import lru_cache

_UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1.0, "m": 60.0, "h": 3600.0}
_TERM = r"(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)"


@lru_cache(maxsize=1024)
def format_time(seconds: float) -> str:
    """RFC 3339 in whole seconds."""
    return datetime.fromtimestamp(int(seconds), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@lru_cache(maxsize=1024)
def parse_time(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def parse_duration(text: str) -> float:
    """The seconds in a Go duration such as `1m30s`."""
    if not re.fullmatch(f"[-+]?(0|({_TERM})+)", text):
        raise ValueError(f"{text!r} is not a duration such as '90s' or '1m30s'")
    seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_TERM, text))
    return -seconds if text.startswith("-") else seconds
