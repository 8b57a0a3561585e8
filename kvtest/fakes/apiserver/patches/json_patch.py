"""JSON patch (RFC 6902), with the real server's leniencies: negative indexes, and missing keys that read as null."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from kvtest.api.errors import BadRequest
from kvtest.api.frozen import FrozenDict, FrozenList, Json, freeze
from kvtest.fakes.apiserver import statuses
from kvtest.schema.values import MOST_BYTES, go_type

_MOST_OPERATIONS = 10_000


class Inapplicable(Exception):
    """A client is not told why. The text is what the real server says of a webhook's patch."""


class _NoSuchPath(Exception):
    pass


_NO_SUCH_PATH = {
    "add": 'doc is missing path: "{path}"',
    "remove": 'doc is missing path: "{path}"',
    "replace": "doc is missing path: {path}",
    "move": "doc is missing from path: {source}",
    "copy": "doc is missing from path: {source}",
    "test": "is missing path: {path}",
}


def json_patch(target: Json, patch: Any) -> Any:
    _check_shape(patch)
    try:
        return perform_all(target, patch or ())
    except Inapplicable:
        raise statuses.rejected() from None


def perform_all(target: Json, operations: Iterable[Json | None]) -> Any:
    document = _Document(freeze(target))
    for each in operations:
        operation = freeze(each or {})
        name, path = operation.get("op"), operation.get("path")
        try:
            document.perform(operation)
        except _NoSuchPath:
            why = _NO_SUCH_PATH[operation["op"]].format(path=path, source=operation.get("from"))
            raise Inapplicable(f"{name} operation does not apply: {why}: missing value") from None
        except LookupError as error:
            raise Inapplicable(f"error in {name} for path: '{path}': {error.args[0]}") from None
    return document.root


def _check_shape(patch: Any) -> None:
    if patch is None:
        return
    problem = "error decoding patch: json: cannot unmarshal {} into Go value of type {}"
    if not isinstance(patch, list):
        raise BadRequest(problem.format(go_type(patch), "[]handlers.jsonPatchOp"))
    for operation in patch:
        if not isinstance(operation, dict | None):
            raise BadRequest(problem.format(go_type(operation), "handlers.jsonPatchOp"))
        for key, value in (operation or {}).items():
            if key in ("op", "path", "from") and not isinstance(value, str | None):
                field = f"Go struct field jsonPatchOp.{key} of type string"
                raise BadRequest(f"error decoding patch: json: cannot unmarshal {go_type(value)} into {field}")
    if len(patch) > _MOST_OPERATIONS:
        limit = f"The allowed maximum operations in a JSON patch is {_MOST_OPERATIONS}, got {len(patch)}"
        raise statuses.too_large(limit)


class _Document:
    """Starts out frozen; each container is copied the first time that a path leads through it."""

    def __init__(self, root: Json) -> None:
        self.root: Any = root
        self._copied_bytes = 0

    def perform(self, operation: Json) -> None:
        path, value = operation.get("path"), operation.get("value")
        match operation.get("op"):
            case "add":
                self._add(path, value)
            case "remove":
                self._remove(path)
            case "replace":
                self._replace(path, value)
            case "move":
                self._add(path, self._remove(operation.get("from")))
            case "copy":
                self._add(path, self._copy(operation.get("from")))
            case "test":
                if _spelling(self._get(path)) != _spelling(value):
                    raise Inapplicable(f"testing value {path} failed: test failed")
            case other:
                raise Inapplicable(f"Unexpected kind: {other or 'unknown'}")

    def _get(self, path: Any) -> Any:
        if path == "":
            return self.root
        parent, step = self._locate(path)
        return parent.get(step) if isinstance(parent, dict) else parent[_index(step, len(parent))]

    def _copy(self, path: Any) -> Any:
        value = freeze(self._get(path))
        self._copied_bytes += len(json.dumps(value))
        if self._copied_bytes > MOST_BYTES:  # copies of copies would double the document with each operation
            raise Inapplicable("Unable to complete the copy, the accumulated size increase exceeds the limit")
        return value

    def _add(self, path: Any, value: Any) -> None:
        parent, step = self._locate(path)
        if isinstance(parent, dict):
            parent[step] = value
        else:
            parent.insert(len(parent) if step == "-" else _index(step, len(parent) + 1), value)

    def _replace(self, path: Any, value: Any) -> None:
        if path == "" and isinstance(value, dict | list):
            self.root = value
            return
        parent, step = self._locate(path)
        parent[step if isinstance(parent, dict) else _index(step, len(parent))] = value

    def _remove(self, path: Any) -> Any:
        parent, step = self._locate(path)
        if isinstance(parent, list):
            return parent.pop(_index(step, len(parent)))
        if step not in parent:
            raise LookupError(f"Unable to remove nonexistent key: {step}: missing value")
        return parent.pop(step)

    def _locate(self, path: Any) -> tuple[Any, str]:
        """The editable container that `path` ends in, and the last step."""
        if not isinstance(path, str) or "/" not in path:
            raise _NoSuchPath
        *steps, last = (step.replace("~1", "/").replace("~0", "~") for step in path.split("/")[1:])
        node = self.root = _editable(self.root)
        for step in steps:
            if isinstance(node, dict):
                child = node[step] = _editable(node.get(step))
            else:
                position = _index(step, len(node))
                child = node[position] = _editable(node[position])
            node = child
        return node, last


def _spelling(value: Any) -> str:
    """A test compares text, so that 1 is neither 1.0 nor true."""
    return json.dumps(value, sort_keys=True, default=str)


def _editable(node: Any) -> Any:
    if isinstance(node, FrozenDict | FrozenList):
        return node.copy()
    if not isinstance(node, dict | list):
        raise _NoSuchPath
    return node


def _index(step: str, length: int) -> int:
    if not re.fullmatch("[-+]?[0-9]{1,18}", step) or not -length <= int(step) < length:
        raise LookupError(f"Unable to access invalid index: {step}: invalid index referenced")
    return int(step) % length
