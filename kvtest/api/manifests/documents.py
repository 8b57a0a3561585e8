"""From the text of a file to its objects, each of which remembers where it stands."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from kvtest.api.errors import KvtestWarning, UsageError, did_you_mean
from kvtest.api.frozen import EMPTY, FrozenDict, Json, freeze
from kvtest.api.manifests import scalars
from kvtest.api.manifests.yaml_dialect import MAX_DEPTH, TOO_DEEP, YamlError, YamlReader, line_of

_SEPARATOR = re.compile(r"^---[ \t]*(?:#.*)?\n", re.MULTILINE)
_SPACE = re.compile(r"\s*")


class ManifestError(UsageError):
    """A manifest cannot be read. The message starts with the file and the line."""


class ManifestWarning(KvtestWarning):
    """A manifest was applied, but perhaps not as its author meant."""


@dataclass(frozen=True)
class Manifest:
    object: Json
    source: str = ""
    """The name of the file. Empty for an object that was never text."""
    text: str = field(default="", repr=False)
    """The document that holds it."""
    first_line: int = 1
    path: tuple[str | int, ...] = ()
    """Where it lies in that document, if that is a list."""

    def where(self, path: Sequence[str | int] = ()) -> str:
        """`file:line` of the object, or of a field in it."""
        return f"{self.source}:{self.first_line + line_of(self.text, (*self.path, *path)) - 1}" if self.source else ""


@dataclass
class Parsed:
    manifests: list[Manifest] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def parse(text: str, source: str) -> Parsed:
    """`text` has Unix line ends, and ends with one."""
    parsed, reader, first_line = Parsed(), YamlReader(), 1

    def note_duplicate(key: str, line: int) -> None:
        parsed.warnings.append(f"{source}:{first_line + line - 1}: {key!r} is given twice; the last one counts")

    for part in _SEPARATOR.split(text):
        try:
            documents = list(_documents(part, reader, note_duplicate))
        except YamlError as error:
            raise ManifestError(f"{source}:{first_line + error.line - 1}: {error.problem}") from None
        for value, document, line in documents:
            if value is not None:
                parsed.manifests += objects_in(Manifest(value, source, document, first_line + line - 1))
        first_line += part.count("\n") + 1
    return parsed


def objects_in(manifest: Manifest) -> Iterator[Manifest]:
    """The object itself or, if it is a `List`, its items."""
    obj = manifest.object
    if not isinstance(obj, dict):
        hint = "; wrap its items in `kind: List`" if isinstance(obj, list) else ""
        raise _refusal(manifest, f"expected an object with apiVersion and kind, not {_sort_of(obj)}{hint}")
    kind = obj.get("kind")
    if not (isinstance(kind, str) and kind.endswith("List") and "items" in obj):
        _check_identity(manifest)
        yield manifest
        return
    if not isinstance(obj["items"], list | None):
        raise _refusal(manifest, f"items must be a list, not {_sort_of(obj['items'])}", "items")
    implied = {"apiVersion": obj.get("apiVersion"), "kind": kind.removesuffix("List")} if kind != "List" else {}
    for index, item in enumerate(obj["items"] or ()):
        whole = FrozenDict(implied | item) if implied and isinstance(item, dict) else item
        yield from objects_in(replace(manifest, object=whole, path=(*manifest.path, "items", index)))


def _documents(part: str, reader: YamlReader, on_duplicate: Any) -> Iterator[tuple[Any, str, int]]:
    """What lies between two separators: JSON objects one after another, or else one YAML document."""
    json_error = None
    if part.lstrip().startswith("{"):
        try:
            yield from _json_stream(part, on_duplicate)
            return
        except json.JSONDecodeError as error:
            json_error = YamlError(f"broken JSON: {error.msg.removesuffix(' at')}", error.lineno)
    try:
        yield reader.read(part, on_duplicate), part, 1
    except YamlError as error:
        raise (json_error if json_error and re.match(r'\s*{\s*"', part) else error) from None


def _json_stream(text: str, on_duplicate: Any) -> list[tuple[Any, str, int]]:
    duplicates: list[tuple[str, int]] = []

    def mapping(pairs: list[tuple[str, Any]]) -> Json:
        fields: Json = {}
        for key, value in pairs:
            if key in fields:
                duplicates.append((key, line))
            fields[key] = value
        return fields

    def number(word: str) -> float:
        return scalars.json_number(float(word))

    decoder = json.JSONDecoder(object_pairs_hook=mapping, parse_float=number, parse_constant=number)
    documents, line, start, end = [], 1, 0, 0
    while (following := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", start, start := following)
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError:
            raise
        except (RecursionError, ValueError) as error:
            raise YamlError(TOO_DEEP if isinstance(error, RecursionError) else str(error), line) from None
        if _is_too_deep(value):
            raise YamlError(TOO_DEEP, line)
        documents.append((freeze(value), text[start:end], line))
    for duplicate in duplicates:
        on_duplicate(*duplicate)
    return documents


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        children = (parent.values() if isinstance(parent, dict) else parent for parent in level if _nests(parent))
        level = [child for group in children for child in group if _nests(child)]  # type: ignore[attr-defined]
        if not level:
            return False
    return True


def _nests(value: object) -> bool:
    return isinstance(value, dict | list)


def _check_identity(manifest: Manifest) -> None:
    obj = manifest.object
    for name in ("apiVersion", "kind"):
        if not obj.get(name):
            near = next((key for key in obj if key != name and did_you_mean(key, [name])), "")
            raise _refusal(manifest, f"the object has no {name}" + (f"; is {near!r} meant for it?" if near else ""))
        _check_text(manifest, obj, name)
    if obj["apiVersion"].startswith("kustomize.config.k8s.io/"):
        raise _refusal(manifest, "this is a kustomization; apply the output of `kubectl kustomize` instead")
    metadata = obj.get("metadata") or EMPTY
    if not isinstance(metadata, dict):
        raise _refusal(manifest, f"metadata must be a mapping, not {_sort_of(metadata)}", "metadata")
    for name in ("name", "generateName", "namespace"):
        _check_text(manifest, metadata, "metadata", name)


def _check_text(manifest: Manifest, parent: Json, *path: str) -> None:
    if not isinstance(value := parent.get(path[-1]), str | None):
        hint = "" if _nests(value) else "; put it in quotes"
        raise _refusal(manifest, f"{'.'.join(path)} must be text, not {_sort_of(value)}{hint}", *path)


def _sort_of(value: object) -> str:
    for sort, name in (
        (dict, "a mapping"),
        (list, "a list"),
        (str, "text"),
        (bool, "a boolean"),
        (int | float, "a number"),
    ):
        if isinstance(value, sort):
            return name
    return "null"


def _refusal(manifest: Manifest, problem: str, *path: str) -> ManifestError:
    return ManifestError(": ".join(filter(None, (manifest.where(path), problem))))
