"""The string formats that a CRD's schema can demand. The server ignores any other."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache, partial
from typing import TypeAlias

from kvtest.api.syntax.times import parse_duration

Check: TypeAlias = Callable[[str], object]

_DURATION_UNITS = (
    (1e-9, ("ns",), "nano"),
    (1e-6, ("us", "µs"), "micro"),
    (1e-3, ("ms",), "milli"),
    (1, ("s",), "sec"),
    (60, ("m",), "min"),
    (3600, ("h", "hr"), "hour"),
    (86400, ("d",), "day"),
    (604800, ("w", "wk"), "week"),
)
_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_BYTE = "(0|[1-9][0-9]?|1[0-9][0-9]|2[0-4][0-9]|25[0-5])"
_CARD = r"4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}|3(0[0-5]|[68]\d)\d{11}|(2131|1800|35\d{3})\d{11}"


def checker(name: str, minor: int) -> Check | None:
    """What tells whether a string has this format; None for a format that isn't enforced."""
    if name.startswith("k8s-") and minor < 35:
        return None
    return _CHECKS.get(name.replace("-", ""))


def duration_seconds(text: str) -> float | None:
    """A Go duration, or words such as `3 days`."""
    if is_go_duration(text):
        return parse_duration(text)
    terms = [
        int(count) * seconds
        for count, unit in re.findall(r"(?<![0-9])([0-9]{1,18})\s*([A-Za-zµ]+)", text)
        for seconds, symbols, word in _DURATION_UNITS
        if unit.lower() in symbols or unit.lower().startswith(word)
    ]
    return sum(terms) if terms else None


def is_go_duration(text: str) -> bool:
    try:
        parse_duration(text)
    except ValueError:
        return False
    return True


def is_request_uri(text: str) -> bool:
    """An absolute URI or an absolute path."""
    if re.search(r"[\x00-\x1f\x7f]", text):
        return False
    match = re.fullmatch(r"([A-Za-z][-+.A-Za-z0-9]*:)?([^?]*)(\?.*)?", text)
    if not match or not match[2].startswith("/"):
        return text == "*" or bool(match and match[1])
    if match[1] and match[2].startswith("//"):
        host = match[2][2:].partition("/")[0].rpartition("@")[2]
        if re.search(r"[ #\\^`{|}]", host) or not re.fullmatch(r"\[.*\](:\d*)?|[^\[:][^:]*|(?!\[).*:\d*|", host):
            return False
    return not re.search("%(?![0-9A-Fa-f]{2})", match[2])


def _matches(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(pattern, text, re.ASCII))


def _uuid(version: str, variant: str = "[0-9a-f]") -> Check:
    digit = "[0-9a-f]"
    return partial(
        _matches, f"(?i){digit}{{8}}-?{digit}{{4}}-?{version}{digit}{{3}}-?{variant}{digit}{{3}}-?{digit}{{12}}"
    )


def _is_date(text: str) -> bool:
    try:
        return _matches(r"\d{4}-\d\d-\d\d", text) and bool(date.fromisoformat(text.replace("0000", "2000")))
    except ValueError:
        return False


@lru_cache(maxsize=256)  # the same few times are in every status
def _is_date_time(text: str) -> bool:
    day, time, *_ = [*text.lower().split("t"), ""]
    return _is_date(day) and _matches(r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[-+]\d\d:\d\d)", time)


def _is_address(text: str) -> bool:
    """Leading zeros are allowed, as they were in Go when these formats were fixed."""
    head, colon, tail = text.rpartition(":")
    if "." in tail:
        tail = re.sub(r"\b0+(?=\d)", "", tail)
    try:
        ipaddress.ip_address(head + colon + tail)
    except ValueError:
        return False
    return "%" not in text


def _is_cidr(text: str) -> bool:
    address, _, length = text.partition("/")
    return _is_address(address) and _matches(r"\d{1,9}", length) and int(length) <= (128 if ":" in address else 32)


def _is_hostname(text: str) -> bool:
    if len(text.encode(errors="replace")) > 255 or any(len(label) > 63 for label in text.split(".")):
        return False
    shape = re.sub(r"[$+<=>^`|~]", "0", re.sub(r"[^\x00-\x7f]", "a", text))  # symbols count as digits do
    *labels, last = shape.split(".")
    if not labels:
        return _matches("(?i)[a-z0-9]-?[a-z0-9]*", last)
    return _matches("(?i)[a-z]{2,}", last) and all(_matches(f"(?i){_LABEL}", label) for label in labels)


def _is_email(text: str) -> bool:
    word = r'[^\x00-\x20\x7f()<>\[\]:;@\\,."]+'
    address = rf'({word}(\.{word})*|"([^"\\]|\\.)+")@({word}(\.{word})*|\[[0-9a-fA-F.:]+\])'
    return _matches(rf'\s*({address}|("[^"]*"\s*|[^<>@,;:"]*)<{address}>)(\s*\(.*\))?\s*', text)


def _is_mac(text: str) -> bool:
    for separator, width in ((":", 2), ("-", 2), (".", 4)):
        groups = text.split(separator)
        if len(groups) * width in (12, 16, 40) and all(_matches(f"[0-9a-fA-F]{{{width}}}", g) for g in groups):
            return True
    return False


def _is_isbn10(text: str) -> bool:
    digits = re.sub(r"[\s-]", "", text)
    values = (10 if digit == "X" else int(digit) for digit in digits)
    return _matches(r"\d{9}[\dX]", digits) and sum(place * value for place, value in enumerate(values, 1)) % 11 == 0


def _is_isbn13(text: str) -> bool:
    digits = re.sub(r"[\s-]", "", text)
    return _matches(r"\d{13}", digits) and (sum(map(int, digits[::2])) + 3 * sum(map(int, digits[1::2]))) % 10 == 0


def _is_credit_card(text: str) -> bool:
    digits = re.sub("[^0-9]", "", text)
    doubled = "".join(str(2 * int(digit)) for digit in digits[-2::-2])
    return _matches(_CARD, digits) and sum(map(int, digits[::-2] + doubled)) % 10 == 0


_CHECKS: dict[str, Check] = {
    "bsonobjectid": partial(_matches, "[0-9a-fA-F]{24}"),
    "byte": lambda text: len(text) % 4 == 0 and _matches("[A-Za-z0-9+/]+={0,2}", text),
    "cidr": _is_cidr,
    "creditcard": _is_credit_card,
    "date": _is_date,
    "datetime": _is_date_time,
    "duration": lambda text: duration_seconds(text) is not None,
    "email": _is_email,
    "hexcolor": partial(_matches, "#?([0-9a-fA-F]{3}){1,2}"),
    "hostname": _is_hostname,
    "ipv4": lambda text: "." in text and _is_address(text),
    "ipv6": lambda text: ":" in text and _is_address(text),
    "isbn": lambda text: _is_isbn10(text) or _is_isbn13(text),
    "isbn10": _is_isbn10,
    "isbn13": _is_isbn13,
    "k8slongname": lambda text: len(text) <= 253 and _matches(rf"{_LABEL}(\.{_LABEL})*", text),
    "k8sshortname": lambda text: len(text) <= 63 and _matches(_LABEL, text),
    "mac": _is_mac,
    "password": lambda _: True,
    "rgbcolor": partial(_matches, rf"rgb\(\s*{_BYTE}\s*,\s*{_BYTE}\s*,\s*{_BYTE}\s*\)"),
    "ssn": partial(_matches, r"\d{3}[- ]\d\d[- ]\d{4}"),
    "uri": is_request_uri,
    "uuid": _uuid("[0-9a-f]"),
    "uuid3": _uuid("3"),
    "uuid4": _uuid("4", "[89ab]"),
    "uuid5": _uuid("5", "[89ab]"),
}
