"""The parts that the columns of `kubectl get` are made from."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from kvtest.api.frozen import Json
from kvtest.api.syntax.selectors import Selector
from kvtest.api.syntax.times import parse_time
from kvtest.fakes.apiserver.kinds.parts.rules import Column
from kvtest.fakes.apiserver.kinds.parts.shapes import dig

NONE = "<none>"
_MINUTE, _HOUR, _DAY, _YEAR = 60, 3600, 86400, 365 * 86400
_UNITS = {1: "s", _MINUTE: "m", _HOUR: "h", _DAY: "d", _YEAR: "y"}
# Below each limit, the units shown.
_PRECISION = (
    (2 * _MINUTE, 1, 0),
    (10 * _MINUTE, _MINUTE, 1),
    (3 * _HOUR, _MINUTE, 0),
    (8 * _HOUR, _HOUR, _MINUTE),
    (2 * _DAY, _HOUR, 0),
    (8 * _DAY, _DAY, _HOUR),
    (2 * _YEAR, _DAY, 0),
    (8 * _YEAR, _YEAR, _DAY),
    (float("inf"), _YEAR, 0),
)


def duration(elapsed: float) -> str:
    """Seconds as an age, such as `5m3s` or `12d`."""
    if elapsed <= -2:
        return "<invalid>"
    seconds = max(int(elapsed), 0)
    unit, finer = next((unit, finer) for limit, unit, finer in _PRECISION if seconds < limit)
    rest = seconds % unit // finer if finer else 0
    return f"{seconds // unit}{_UNITS[unit]}" + (f"{rest}{_UNITS[finer]}" if rest else "")


def ago(time: str | None, now: float) -> str:
    return duration(now - parse_time(time)) if time else "<unknown>"


def column(name: str, cell: Callable[[Json], Any], type: str = "string", *, wide: bool = False) -> Column:
    return Column(name, lambda obj, now: cell(obj), type, int(wide))


def shown(name: str, path: str, absent: Any = "", type: str = "string", *, wide: bool = False) -> Column:
    """A column that shows one field."""
    return column(name, lambda obj: dig(obj, path) or absent, type, wide=wide)


def number(name: str, path: str) -> Column:
    return shown(name, path, 0, "integer")


def joined(values: Iterable[str], absent: str = NONE) -> str:
    return ",".join(values) or absent


def abridged(values: list[str], absent: str) -> str:
    more = f" + {len(values) - 3} more..." if len(values) > 3 else ""
    return joined(values[:3], absent) + more


def label_text(labels: Json | None) -> str:
    return joined(f"{key}={value}" for key, value in sorted((labels or {}).items()))


def selector_text(selector: Json | None) -> str:
    try:
        return str(Selector.from_json(selector or {})) or NONE
    except ValueError:
        return "<error>"


def balancers(obj: Json) -> list[str]:
    """The addresses in a load balancer's status."""
    entries = dig(obj, "status.loadBalancer.ingress", ())
    return sorted({each.get("ip") or each.get("hostname", "") for each in entries} - {""})


def containers(template: str, *, wide: bool = True) -> tuple[Column, Column]:
    """The Containers and Images columns for the pod template at a dotted path."""

    def listing(key: str) -> Callable[[Json], str]:
        return lambda obj: ",".join(each.get(key, "") for each in dig(obj, f"{template}.spec.containers", ()))

    return column("Containers", listing("name"), wide=wide), column("Images", listing("image"), wide=wide)


def reads(path: str, absent: str = "") -> Callable[[Json], str]:
    """How a field selector reads the field at a dotted path."""

    def read(obj: Json) -> str:
        value = dig(obj, path, absent)
        return value if isinstance(value, str) else str(value).lower()

    return read


NAME = Column("Name", lambda obj, now: obj["metadata"]["name"], format="name")
AGE = Column("Age", lambda obj, now: ago(obj["metadata"].get("creationTimestamp"), now))
SELECTOR = column("Selector", lambda obj: selector_text(dig(obj, "spec.selector")), wide=True)
