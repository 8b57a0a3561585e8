"""Fields by their dotted paths, so that which goes where can be a table."""

from __future__ import annotations

from typing import Any

from kvtest.api.frozen import Json, thaw


def read(data: Any, path: str) -> Any:
    """`None` if it is absent or an empty string. An empty object, such as `rng: {}`, is a value."""
    for name in path.split("."):
        data = data.get(name) if isinstance(data, dict) else None
    return None if data == "" else data


def write(data: Json, path: str, value: object) -> None:
    """Makes the parents. With `None`, it does nothing."""
    if value is None:
        return
    *parents, last = path.split(".")
    for name in parents:
        data[name] = data.get(name) or {}
        data = data[name]
    data[last] = thaw(value)


def fill(data: Json, path: str, value: object) -> None:
    """Writes only where there is nothing yet."""
    if read(data, path) is None:
        write(data, path, value)
