"""The syntax of label keys and values. Each check returns the real server's complaints, none if the text is sound."""

from __future__ import annotations

import re
from functools import lru_cache

_SUBDOMAIN = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*"
_NAME = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]"
_NAME_RULE = (
    "must consist of alphanumeric characters, '-', '_' or '.', and must start and end with an alphanumeric character"
)
_is_subdomain = re.compile(_SUBDOMAIN).fullmatch
_is_name = re.compile(_NAME).fullmatch


def too_long(text: str, limit: int) -> tuple[str, ...]:
    return (f"must be no more than {limit} characters",) if len(text.encode(errors="replace")) > limit else ()


def mismatch(rule: str, pattern: str, *examples: str) -> str:
    """The complaint about text that does not match `pattern`."""
    shown = " or ".join(f"'{example}', " for example in examples)
    return f"{rule} (e.g. {shown}regex used for validation is '{pattern}')"


def dns_subdomain(text: str) -> tuple[str, ...]:
    complaints = too_long(text, 253)
    if _is_subdomain(text):
        return complaints
    rule = (
        "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', "
        "and must start and end with an alphanumeric character"
    )
    return (*complaints, mismatch(rule, _SUBDOMAIN, "example.com"))


@lru_cache(maxsize=1024)
def qualified_name(text: str) -> tuple[str, ...]:
    """A key such as `app` or `example.com/app`."""
    *prefixes, name = text.split("/")
    name_rule = mismatch(_NAME_RULE, _NAME, "MyName", "my.name", "123-abc")
    if len(prefixes) > 1:
        return (
            f"a qualified name {name_rule} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')",
        )
    complaints = []
    for prefix in prefixes:
        complaints += [f"prefix part {each}" for each in (dns_subdomain(prefix) if prefix else ["must be non-empty"])]
    complaints += [f"name part {each}" for each in (too_long(name, 63) if name else ["must be non-empty"])]
    if not _is_name(name):
        complaints.append(f"name part {name_rule}")
    return tuple(complaints)


@lru_cache(maxsize=1024)
def label_value(text: str) -> tuple[str, ...]:
    complaints = too_long(text, 63)
    if not text or _is_name(text):
        return complaints
    rule = f"a valid label must be an empty string or {_NAME_RULE.removeprefix('must ')}"
    return (*complaints, mismatch(rule, f"({_NAME})?", "MyValue", "my_value", "12345"))
