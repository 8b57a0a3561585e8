"""The labels by which a namespace asks for a level of the Pod Security Standards."""

from __future__ import annotations

import re
from typing import NamedTuple

from kvtest.api.frozen import EMPTY, Json
from kvtest.schema.fields import FieldError, Invalid

LEVELS = ("privileged", "baseline", "restricted")
_PREFIX = "pod-security.kubernetes.io/"
_MODES = ("enforce", "audit", "warn")
_KEYS = frozenset(f"{_PREFIX}{mode}{suffix}" for mode in _MODES for suffix in ("", "-version"))
_VERSION = re.compile(r"latest|v1\.(?:0|[1-9][0-9]{0,17})")


class Standard(NamedTuple):
    level: str
    version: str

    def __str__(self) -> str:
        return f"{self.level}:{self.version}"

    @property
    def strictness(self) -> int:
        return LEVELS.index(self.level)

    def minor(self, newest: int) -> int:
        """A server takes a version from its future for its own."""
        return newest if self.version == "latest" else min(int(self.version.removeprefix("v1.")), newest)


def are_on(namespace: Json) -> bool:
    return not _KEYS.isdisjoint(namespace["metadata"].get("labels", ()))


def enforced(namespace: Json) -> Standard:
    """A label that makes no sense can get in through a subresource. It counts as the strictest."""
    labels = namespace["metadata"].get("labels", EMPTY)
    level = labels.get(f"{_PREFIX}enforce", "privileged")
    return Standard(level if level in LEVELS else "restricted", _version(labels, "enforce"))


def warned_of(namespace: Json) -> Standard:
    """With no level of its own, it is the one that is enforced."""
    labels = namespace["metadata"].get("labels", EMPTY)
    mode = "warn" if f"{_PREFIX}warn" in labels else "enforce"
    level = labels.get(_PREFIX + mode)
    version = _version(labels, "warn" if f"{_PREFIX}warn-version" in labels else mode)
    return Standard(level if level in LEVELS else "privileged", version)


def problems(namespace: Json) -> list[FieldError]:
    labels, found = namespace["metadata"].get("labels", EMPTY), []
    for mode in _MODES:
        level, version = _PREFIX + mode, f"{_PREFIX}{mode}-version"
        if level in labels and labels[level] not in LEVELS:
            found.append(Invalid(f"metadata.labels[{level}]", labels[level], f"must be one of {', '.join(LEVELS)}"))
        if version in labels and not _VERSION.fullmatch(labels[version]):
            found.append(Invalid(f"metadata.labels[{version}]", labels[version], 'must be "latest" or "v1.x"'))
    return found


def _version(labels: Json, mode: str) -> str:
    version: str = labels.get(f"{_PREFIX}{mode}-version", "")
    return version if _VERSION.fullmatch(version) else "latest"
