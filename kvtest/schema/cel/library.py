"""The functions that Kubernetes adds to CEL. A `ValueError` becomes the rule's error.

The runtime can't hold values of our own types, so each is a string in a canonical form, and equality just works. Type
checking has already kept rules from mixing them up with real strings.
"""

from __future__ import annotations

import ipaddress
import json
import operator
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from fractions import Fraction
from functools import partial, reduce
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

from kvtest.api.syntax.quantity import parse_quantity
from kvtest.schema import fields, formats, names
from kvtest.schema.cel.signatures import NAMED_FORMATS
from kvtest.schema.patterns import compile_pattern

_NUMBER = "(0|[1-9][0-9]*)"
_PRERELEASE = "(?:0|[1-9][0-9]*|[0-9]*[-A-Za-z][-0-9A-Za-z]*)"
_SEMVER = re.compile(
    rf"({_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-({_PRERELEASE}(?:\.{_PRERELEASE})*))?)(?:\+[-0-9A-Za-z]+(?:\.[-0-9A-Za-z]+)*)?"
)
_NAME_FORMATS: dict[str, names.Check] = {
    "dns1123Label": names.dns_label,
    "dns1123Subdomain": names.dns_subdomain,
    "dns1035Label": names.dns_1035_label,
    "qualifiedName": names.qualified_name,
    "labelValue": names.label_value,
}
_ASKED_ABOUT = (
    *("serviceAccount", "path", "group", "resource", "subresource", "namespace", "name"),
    *("fieldSelector", "labelSelector"),
)
_FORMAT_COMPLAINTS = {"uuid": "does not match the UUID format", "byte": "invalid base64"}


def _succeeds(parse: Callable[..., Any], *arguments: Any) -> bool:
    try:
        parse(*arguments)
    except ValueError:
        return False
    return True


def _extreme(pick: Callable[[list[Any]], Any], items: list[Any]) -> Any:
    if not items:
        raise ValueError(f"{pick.__name__} called on empty list")
    return pick(items)


def _index(last: bool, within: str | list[Any], wanted: Any, offset: int | None = None) -> int:
    if isinstance(within, list):
        found = [index for index, item in enumerate(within) if item == wanted] or [-1]
        return found[-1 if last else 0]
    if offset is not None and offset < 0:
        raise ValueError(f"index out of range: {offset}")
    if last:
        return within.rfind(wanted, 0, None if offset is None else offset + len(wanted))
    return within.find(wanted, offset)


def _find_all(text: str, pattern: str, limit: int = -1) -> list[str]:
    found = [match[0] for match in compile_pattern(pattern).finditer(text)]
    return found if limit < 0 else found[:limit]


def _milliseconds(time: datetime | timedelta, _zone: str = "") -> int:
    """All of a duration's, but only those past the second of a timestamp."""
    return int(time / timedelta(milliseconds=1)) if isinstance(time, timedelta) else time.microsecond // 1000


def _url(text: str) -> str:
    if not formats.is_request_uri(text):
        reason = "invalid URI for request" if text else "empty url"
        raise ValueError(f"URL parse error during conversion from string: parse {fields.quote(text)}: {reason}")
    return text


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def _host_and_port(url: str) -> tuple[str, str]:
    host = re.sub(r":\d*\Z", "", _host(url))
    return host.strip("[]"), _host(url)[len(host) + 1 :]


def _quantity(text: str) -> str:
    return str(parse_quantity(text))


def _is_integer(amount: str) -> bool:
    return Fraction(amount).denominator == 1 and abs(Fraction(amount)) < 2**63


def _as_integer(amount: str) -> int:
    if not _is_integer(amount):
        raise ValueError("cannot convert value to integer")
    return int(amount)


def _semver(text: str, normalize: bool = False) -> str:
    if normalize and (loose := re.fullmatch(r"v?(\d+)(?:\.(\d+)(?:\.(\d+)(.*))?)?", text)):
        text = ".".join(str(int(number or 0)) for number in loose.groups()[:3]) + (loose[4] or "")
    if not (match := _SEMVER.fullmatch(text)):
        raise ValueError("No Major.Minor.Patch elements found" if text else "Version string empty")
    return match[1]


def _precedence(version: str) -> tuple[Any, ...]:
    release, _, prerelease = version.partition("-")
    identifiers = [(0, int(part)) if part.isdigit() else (1, part) for part in prerelease.split(".")]
    return (*map(int, release.split(".")), not prerelease, identifiers)


def _compare(left: str, right: str) -> int:
    """Of two versions or two quantities. Only a version has dots."""
    first, second = (_precedence(side) if "." in side else (Fraction(side),) for side in (left, right))
    return (first > second) - (first < second)


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        shown = fields.quote(text)
        raise ValueError(
            f"IP Address {shown} parse error during conversion from string: ParseAddr({shown}): unable to parse IP"
        ) from None
    if "%" in text:
        raise ValueError(f"IP address {fields.quote(text)} with zone value is not allowed")
    if getattr(address, "ipv4_mapped", None):
        raise ValueError(f"IPv4-mapped IPv6 address {fields.quote(text)} is not allowed")
    return address


def _network(text: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network:
    address, _, length = text.partition("/")
    if not (_succeeds(_address, address) and re.fullmatch(_NUMBER, length)):
        failure = "network address parse error during conversion from string"
        reason = "bad address or bits" if "/" in text else "no '/'"
        raise ValueError(f"{failure}: {failure}: netip.ParsePrefix({fields.quote(text)}): {reason}")
    return ipaddress.ip_network(text, strict=False)


def _cidr(text: str) -> str:
    length = _network(text).prefixlen
    return f"{_address(text.partition('/')[0])}/{length}"


def _contains_cidr(outer: str, inner: str) -> bool:
    return _network(inner).network_address in _network(outer) and _network(inner).prefixlen >= _network(outer).prefixlen


def _is_global_unicast(text: str) -> bool:
    address = _address(text)
    special = address.is_unspecified or address.is_loopback or address.is_multicast or address.is_link_local
    return not special and text != "255.255.255.255"


def _validate(name: str, text: str) -> list[list[str]]:
    """The complaints, if there are any: an optional value, as a list of none or one."""
    if check := _NAME_FORMATS.get(name.removesuffix("Prefix")):
        complaints = list(check(re.sub(r".-\Z", "a", text) if name.endswith("Prefix") else text))
        return [complaints] if complaints else []
    is_valid = formats.checker(name, 0)
    return [] if is_valid and is_valid(text) else [[_FORMAT_COMPLAINTS.get(name, f"invalid {name}")]]


def _ask_about(key: str, question: str, *values: str) -> str:
    """A question for the authorizer is built up as JSON."""
    if key in ("path", "resource") and not values[0].strip():
        raise ValueError(f"{key} must not be empty")
    return json.dumps(json.loads(question) | {key: values if key == "serviceAccount" else values[0]})


def merge(maps: list[dict[Any, Any]]) -> dict[Any, Any]:
    merged = {}
    for key, value in (entry for each in maps for entry in each.items()):
        if key in merged:
            raise ValueError(f"insert failed: key {key} already exists")
        merged[key] = value
    return merged


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "isSorted": lambda items: items == sorted(items),
    "sum": lambda items: reduce(operator.add, items) if items else 0,
    "min": partial(_extreme, min),
    "max": partial(_extreme, max),
    "indexOf": partial(_index, False),
    "lastIndexOf": partial(_index, True),
    "find": lambda text, pattern: "".join(_find_all(text, pattern, 1)),
    "findAll": _find_all,
    "getMilliseconds": _milliseconds,
    "url": _url,
    "isURL": formats.is_request_uri,
    "getScheme": lambda url: urlsplit(url).scheme,
    "getHost": _host,
    "getHostname": lambda url: _host_and_port(url)[0],
    "getPort": lambda url: _host_and_port(url)[1],
    "getEscapedPath": lambda url: quote(urlsplit(url).path, safe="/%$&+,:;=@!'()*[]"),
    "getQuery": lambda url: parse_qs(urlsplit(url).query, keep_blank_values=True),
    "quantity": _quantity,
    "isQuantity": partial(_succeeds, _quantity),
    "sign": lambda amount: _compare(amount, "0"),
    "isInteger": _is_integer,
    "asInteger": _as_integer,
    "asApproximateFloat": lambda amount: float(Fraction(amount)),
    "add": lambda left, right: str(Fraction(left) + Fraction(right)),
    "sub": lambda left, right: str(Fraction(left) - Fraction(right)),
    "compareTo": _compare,
    "isGreaterThan": lambda left, right: _compare(left, right) > 0,
    "isLessThan": lambda left, right: _compare(left, right) < 0,
    "semver": _semver,
    "isSemver": partial(_succeeds, _semver),
    "major": lambda version: _precedence(version)[0],
    "minor": lambda version: _precedence(version)[1],
    "patch": lambda version: _precedence(version)[2],
    "isIP": partial(_succeeds, _address),
    "ip.isCanonical": lambda text: str(_address(text)) == text,
    "family": lambda text: _address(text).version,
    "isUnspecified": lambda text: _address(text).is_unspecified,
    "isLoopback": lambda text: _address(text).is_loopback,
    "isGlobalUnicast": _is_global_unicast,
    "isLinkLocalMulticast": lambda text: bool(re.match(r"224\.0\.0\.|ff.2:", text)),
    "isLinkLocalUnicast": lambda text: _address(text).is_link_local,
    "ip": lambda text: str(_address(text)),
    ".ip": lambda cidr: cidr.partition("/")[0],
    "cidr": _cidr,
    "isCIDR": partial(_succeeds, _network),
    "masked": lambda cidr: str(_network(cidr)),
    "prefixLength": lambda cidr: _network(cidr).prefixlen,
    "containsIP": lambda cidr, text: _address(text) in _network(cidr),
    "containsCIDR": _contains_cidr,
    "format.named": lambda name: [name] if name in NAMED_FORMATS else [],
    "validate": _validate,
    **{key: partial(_ask_about, key) for key in _ASKED_ABOUT},
    "allowed": json.loads,
    "errored": lambda decision: False,
    "error": lambda decision: "",
    **{f"format.{name}": partial(str, name) for name in NAMED_FORMATS},
}
"""By name. Where a method differs from the function of the same name, it is listed with a leading dot."""
