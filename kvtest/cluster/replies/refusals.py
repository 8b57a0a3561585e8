"""The server's refusal of a manifest, retold with the file, the line and the object."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from kvtest.api.errors import ApiError, NoSuchKind, did_you_mean
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.manifests import Manifest
from kvtest.schema import Schema
from kvtest.timeline.entries import Write

_UNKNOWN_FIELD = re.compile(r'unknown field "([^"]+)"')
_MISTYPED_FIELD = re.compile(r"cannot unmarshal (\w+) into Go struct field \w*\.(\S+) of type (\S+)")
_QUOTED_PATCH = re.compile(r'\A.*?\bpatch: Invalid value: "(?:[^"\\]|\\.)*": ')
"""A patch that cannot be decoded is quoted whole, secrets and all."""


def subject(manifest: Manifest, path: Sequence[str | int] = ()) -> str:
    metadata = manifest.object.get("metadata") or EMPTY
    name = metadata.get("name") or metadata.get("generateName") or "without a name"
    return ": ".join(filter(None, (manifest.where(path), f"{manifest.object['kind']} {name}")))


def located(error: ApiError, manifest: Manifest, schema_of: Callable[[Json], Schema | None]) -> ApiError:
    """An error of the same class and code, placed at the first field that it names."""
    message, hint = _QUOTED_PATCH.sub("", error.message), ""
    if unknown := _UNKNOWN_FIELD.search(message):
        path = _steps(unknown[1])
        hint = nearest_field(schema_of(manifest.object), path)
    elif mistyped := _MISTYPED_FIELD.search(message):
        path = _steps(mistyped[2])
        if mistyped[1] in ("bool", "number") and mistyped[3] == "string":
            hint = " Put the value in quotes: bare words such as on, no and 1.0 are not text."
    elif isinstance(error, NoSuchKind):
        path = ["kind"]
    else:
        causes = (error.details or EMPTY).get("causes") or [EMPTY]
        path = _steps(causes[0].get("field") or "")
    text = f"{subject(manifest, path)}: {message}" + (f".{hint}" if hint else "")
    retold = type(error)(text, code=error.code, reason=error.reason, details=error.details)
    retold.warnings = error.warnings
    return retold


def dropped_fields(writes: Iterable[Write], schema_of: Callable[[Json], Schema | None]) -> Iterator[str]:
    """An unknown field earns only a warning, which hardly any client shows."""
    first: dict[tuple[str, str, str], Write] = {}
    for write in writes:
        for unknown in filter(None, map(_UNKNOWN_FIELD.search, write.warnings)):
            first.setdefault((write.actor, write.object.kind, unknown[1]), write)
    for (actor, _, field), write in first.items():
        hint = nearest_field(schema_of(write.object.raw), _steps(field) or [""])
        yield f'{actor} wrote {write.object} with the unknown field "{field}".{hint}'


def unknown_field(warning: str) -> list[str | int]:
    """The path of the field that a warning calls unknown; empty for any other warning."""
    return _steps(unknown[1]) if (unknown := _UNKNOWN_FIELD.match(warning)) else []


def nearest_field(schema: Schema | None, path: Sequence[str | int]) -> str:
    return did_you_mean(str(path[-1]), _siblings(schema, path))


def _steps(field: str) -> list[str | int]:
    """`spec.containers[0].resources.limits[example.com/gpu]` as a path."""
    steps = (inner or plain for inner, plain in re.findall(r"\[([^]]*)]|([^.[]+)", field))
    return [int(step) if step.isdecimal() else step for step in steps]


def _siblings(schema: Schema | None, path: Sequence[str | int]) -> Iterable[str]:
    for step in path[:-1]:
        schema = schema and (schema.items if isinstance(step, int) else schema.child(step))
    return schema.properties if schema else ()
