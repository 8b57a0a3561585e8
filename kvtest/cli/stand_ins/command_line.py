"""A Go program's flags. A stand-in takes those that it honours, and so knows which are left."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from ipaddress import ip_address

from kvtest.api.errors import UsageError

_BOOLEANS = dict.fromkeys(("1", "t", "true"), True) | dict.fromkeys(("0", "f", "false"), False)


class CommandLine:
    def __init__(self, words: Sequence[str]) -> None:
        """A flag is `--name=value`, `--name value`, or `--name` for true."""
        self._values: dict[str, list[str]] = {}
        awaiting: list[str] | None = None
        for word in filter(None, words):
            if word.startswith("-"):
                name, equals, value = word.lstrip("-").partition("=")
                values = self._values.setdefault(name.replace("_", "-"), [])
                values.append(value if equals else "true")
                awaiting = None if equals else values
            elif awaiting:
                awaiting[-1], awaiting = word, None
            else:
                raise UsageError(f"{word!r} is not a flag; write --name=value")

    def take(self, name: str, default: str = "") -> str:
        """The last one counts."""
        return self._values.pop(name, [""])[-1] or default

    def take_list(self, name: str) -> list[str]:
        """It may be repeated, and hold commas."""
        return [item for value in self._values.pop(name, ()) for item in value.split(",") if item]

    def take_boolean(self, name: str, *, default: bool) -> bool:
        value = self.take(name, str(default))
        if value.lower() not in _BOOLEANS:
            raise UsageError(f"--{name} is true or false, not {value!r}")
        return _BOOLEANS[value.lower()]

    def left_over(self, harmless: Sequence[str]) -> list[str]:
        """Those that were not taken, apart from names that match a pattern in `harmless`."""
        return [
            f"--{name}={','.join(values)}"
            for name, values in self._values.items()
            if any(values) and not any(fnmatchcase(name, pattern) for pattern in harmless)
        ]


def loopback_address(host: str, flag: str) -> str:
    try:
        address = ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        address = None
    if address is None or not address.is_loopback:
        raise UsageError(f"--{flag} names {host!r}, and kvtest keeps to loopback; use 127.0.0.1")
    return str(address)


def port_number(text: str, flag: str) -> int:
    if not text.isdecimal() or len(text) > 5 or not 0 < int(text) < 2**16:
        raise UsageError(f"--{flag} needs a port from 1 to 65535, not {text!r}")
    return int(text)
