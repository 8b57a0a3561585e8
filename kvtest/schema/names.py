"""The syntax of names, labels and annotations.

A check of one string returns the real server's complaints about it, none if it is sound. A `validate_` function
returns field errors.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import TypeAlias

from kvtest.api.frozen import Json
from kvtest.api.syntax.labels import dns_subdomain, label_value, mismatch, qualified_name, too_long
from kvtest.schema.fields import FieldError, Forbidden, Invalid, Required, TooLong

__all__ = [
    "STANDARD_FINALIZERS",
    "Check",
    "check",
    "dns_1035_label",
    "dns_label",
    "dns_subdomain",
    "label_value",
    "mismatch",
    "path_segment",
    "qualified_name",
    "too_long",
    "validate_annotations",
    "validate_label_selector",
    "validate_labels",
    "validate_requirement",
]

Check: TypeAlias = Callable[[str], tuple[str, ...]]

STANDARD_FINALIZERS = ("kubernetes", "orphan", "foregroundDeletion")

_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_LABEL_1035 = "[a-z]([-a-z0-9]*[a-z0-9])?"
_ANNOTATION_BYTES = 256 * 1024


@lru_cache(maxsize=1024)
def dns_label(text: str) -> tuple[str, ...]:
    complaints = too_long(text, 63)
    if re.fullmatch(_LABEL, text):
        return complaints
    if re.fullmatch(rf"{_LABEL}(\.{_LABEL})*", text):
        return (*complaints, "must not contain dots")
    rule = (
        "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', "
        "and must start and end with an alphanumeric character"
    )
    return (*complaints, mismatch(rule, _LABEL, "my-name", "123-abc"))


def dns_1035_label(text: str) -> tuple[str, ...]:
    complaints = too_long(text, 63)
    if re.fullmatch(_LABEL_1035, text):
        return complaints
    rule = (
        "a DNS-1035 label must consist of lower case alphanumeric characters or '-', "
        "start with an alphabetic character, and end with an alphanumeric character"
    )
    return (*complaints, mismatch(rule, _LABEL_1035, "my-name", "abc-123"))


def path_segment(text: str) -> tuple[str, ...]:
    """The least that any name must satisfy: it has to fit in a URL."""
    if text in (".", ".."):
        return (f"may not be '{text}'",)
    if "/" not in text and "%" not in text:  # every request asks
        return ()
    return tuple(f"may not contain '{character}'" for character in "/%" if character in text)


def check(rule: Check, text: str, path: str) -> list[FieldError]:
    """The complaints of `rule` about `text`, as errors at `path`."""
    return [Invalid(path, text, complaint) for complaint in rule(text)]


def validate_labels(labels: Mapping[str, str], path: str) -> Iterator[FieldError]:
    for key, value in labels.items():
        if qualified_name(key) or label_value(value):
            yield from check(qualified_name, key, path)
            yield from check(label_value, value, path)


def validate_annotations(annotations: Mapping[str, str], path: str, minor: int = 34) -> Iterator[FieldError]:
    size = 0
    for key, value in annotations.items():
        for complaint in qualified_name(key.lower()):
            yield Invalid(path, key, complaint)
        size += len(key) + len(value.encode(errors="replace"))
    if size > _ANNOTATION_BYTES:
        yield TooLong(path, _ANNOTATION_BYTES, minor)


def validate_label_selector(selector: Json, path: str) -> Iterator[FieldError]:
    yield from validate_labels(selector.get("matchLabels") or {}, f"{path}.matchLabels")
    for index, requirement in enumerate(selector.get("matchExpressions") or ()):
        yield from validate_requirement(requirement, f"{path}.matchExpressions[{index}]")


def validate_requirement(requirement: Json, path: str) -> Iterator[FieldError]:
    operator, values = requirement.get("operator", ""), requirement.get("values") or ()
    if operator in ("In", "NotIn"):
        if not values:
            yield Required(f"{path}.values", "must be specified when `operator` is 'In' or 'NotIn'")
    elif operator in ("Exists", "DoesNotExist"):
        if values:
            yield Forbidden(f"{path}.values", "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
    else:
        yield Invalid(f"{path}.operator", operator, "not a valid selector operator")
    yield from check(qualified_name, requirement.get("key", ""), f"{path}.key")
    for index, value in enumerate(values):
        yield from check(label_value, value, f"{path}.values[{index}]")
