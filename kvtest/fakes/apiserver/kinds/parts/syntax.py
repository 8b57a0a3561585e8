"""Rules for the small formats that several kinds share: ports, addresses, keys, percentages and conditions."""

from __future__ import annotations

import ipaddress
import re
from functools import lru_cache
from typing import Any, TypeAlias

from kvtest.fakes.apiserver.kinds.parts.shapes import (
    NON_NEGATIVE,
    QUALIFIED_NAME,
    Problems,
    Record,
    Rule,
    Scope,
    always,
    between,
    holds,
    one_of,
    optional,
    required,
    text,
)
from kvtest.schema import names
from kvtest.schema.fields import Duplicate, Invalid, Required

Address: TypeAlias = ipaddress.IPv4Address | ipaddress.IPv6Address
Network: TypeAlias = ipaddress.IPv4Network | ipaddress.IPv6Network


def pattern(regex: str, rule: str, *examples: str) -> names.Check:
    complaint = names.mismatch(rule, regex, *examples)
    return lambda value: () if re.fullmatch(regex, value) else (complaint,)


_key_characters = pattern(
    "[-._a-zA-Z0-9]+",
    "a valid config key must consist of alphanumeric characters, '-', '_' or '.'",
    *("key.name", "KEY_NAME", "key-name"),
)
_percentage = pattern(
    "[0-9]+%", "a valid percent string must be a numeric string followed by an ending '%'", "1%", "93%"
)
_reason = pattern(
    "[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?",
    "a condition reason must start with alphabetic character, optionally followed by a string of alphanumeric "
    "characters or '_,:', and must end with an alphanumeric character or '_'",
    *("my_name", "MY_NAME", "MyName", "ReasonA,ReasonB", "ReasonA:ReasonB"),
)


@lru_cache(maxsize=1024)
def config_key(key: str) -> tuple[str, ...]:
    complaints = (*names.too_long(key, 253), *_key_characters(key))
    if key in (".", ".."):
        return (*complaints, f"must not be '{key}'")
    return (*complaints, "must not start with '..'") if key.startswith("..") else complaints


def port_name(name: str) -> tuple[str, ...]:
    faults = {
        "must be no more than 15 characters": len(name) > 15,
        "must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)": not re.fullmatch("[-a-z0-9]+", name),
        "must contain at least one letter (a-z)": not re.search("[a-z]", name),
        "must not contain consecutive hyphens": "--" in name,
        "must not begin or end with a hyphen": name != name.strip("-"),
    }
    return tuple(complaint for complaint, found in faults.items() if found)


PORT = between(1, 65535)
PORT_NAME = text(port_name)
PROTOCOL = one_of("SCTP", "TCP", "UDP")


def port_or_name(port: int | str, path: str, scope: Scope) -> Problems:
    yield from (PORT if isinstance(port, int) else PORT_NAME)(port, path, scope)


def _without_leading_zeros(address: str) -> str:
    return address if ":" in address else re.sub(r"\b0+(?=[0-9])", "", address)


@lru_cache(maxsize=1024)
def parse_ip(address: str) -> Address | None:
    try:
        parsed = None if "%" in address else ipaddress.ip_address(_without_leading_zeros(address))
    except ValueError:
        return None
    return getattr(parsed, "ipv4_mapped", None) or parsed


def is_ipv6(address: str) -> bool:
    """Of an address or a block. An IPv4 address stays one even if it is written as IPv6."""
    return isinstance(parse_ip(address.partition("/")[0]), ipaddress.IPv6Address)


def parse_cidr(block: str) -> Network | None:
    try:
        parsed = ipaddress.ip_network(_without_leading_zeros(block), False) if re.search("/[0-9]+$", block) else None
    except ValueError:
        return None
    if parsed and (mapped := getattr(parsed[0], "ipv4_mapped", None)):
        return ipaddress.IPv4Network((mapped, parsed.prefixlen - 96))
    return parsed


def ip(address: str, path: str, scope: Scope) -> Problems:
    if parse_ip(address) is None:
        yield Invalid(path, address, "must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)")


def cidr(block: str, path: str, scope: Scope) -> Problems:
    if parse_cidr(block) is None:
        yield Invalid(path, block, "must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)")


def routable_ip(address: str, path: str, scope: Scope) -> Problems:
    parsed = parse_ip(address)
    if parsed is None:
        yield Invalid(path, address, "must be a valid IP address")
    elif parsed.is_unspecified:
        yield Invalid(path, address, f"may not be unspecified ({address})")
    elif parsed.is_loopback:
        yield Invalid(path, address, "may not be in the loopback range (127.0.0.0/8, ::1/128)")
    elif parsed.is_link_local:
        yield Invalid(path, address, "may not be in the link-local range (169.254.0.0/16, fe80::/10)")
    elif str(parsed).startswith(("224.0.0.", "ff02:")):
        yield Invalid(path, address, "may not be in the link-local multicast range (224.0.0.0/24, ff02::/10)")


def is_dual_stack(addresses: list[str]) -> bool:
    """Whether there is exactly one address, or block, of each family."""
    return sorted(map(is_ipv6, addresses)) == [False, True]


def count_or_percent(value: int | str, path: str, scope: Scope) -> Problems:
    if isinstance(value, int):
        yield from NON_NEGATIVE(value, path, scope)
    else:
        yield from names.check(_percentage, value, path)


def magnitude(value: int | str) -> int:
    """The number in a count or a percentage; 0 if there is none."""
    if isinstance(value, int):
        return value
    return int(match[1]) if (match := re.fullmatch("([0-9]{1,18})%?", value)) else 0


TOKEN_LIFETIME = Record(
    optional(
        "expirationSeconds",
        holds(lambda seconds: seconds >= 600, "may not specify a duration less than 10 minutes"),
        holds(lambda seconds: seconds <= 2**32, "may not specify a duration larger than 2^32 seconds"),
    )
)
AT_MOST_ALL = holds(
    lambda value: not str(value).endswith("%") or magnitude(value) <= 100, "must not be greater than 100%"
)


def no_backsteps(file: str, path: str, scope: Scope) -> Problems:
    if ".." in file.split("/"):
        yield Invalid(path, file, "must not contain '..'")


def descending_path(file: str, path: str, scope: Scope) -> Problems:
    if file.startswith("/"):
        yield Invalid(path, file, "must be a relative path")
    yield from no_backsteps(file, path, scope)


def domain_prefixed_path(value: str, path: str, scope: Scope) -> Problems:
    host, _, rest = value.partition("/")
    if not value:
        yield Required(path)
    elif not host or not rest:
        yield Invalid(path, value, 'must be a domain-prefixed path (such as "acme.io/foo")')
    else:
        yield from names.check(names.dns_subdomain, host, path)


_CONDITION: Rule = Record(
    always("type", QUALIFIED_NAME),
    always("status", one_of("False", "True", "Unknown")),
    optional("observedGeneration", holds(lambda number: number >= 0, "must be greater than or equal to zero")),
    required("lastTransitionTime"),
    required("reason", text(_reason)),
)


def conditions(items: list[Any], path: str, scope: Scope) -> Problems:
    """The rule for conditions of the standard form, which newer kinds use."""
    seen = set()
    for index, condition in enumerate(items):
        if (name := condition.get("type", "")) in seen:
            yield Duplicate(f"{path}[{index}].type", name)
        seen.add(name)
        yield from _CONDITION(condition, f"{path}[{index}]", scope)
