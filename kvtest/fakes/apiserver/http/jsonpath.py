"""The JSONPath that printer columns use: fields, indexes, `*`, and filters that compare a field with a constant."""

from __future__ import annotations

import re
from typing import Any

from kvtest.api.errors import NotSupported
from kvtest.schema.values import go_format

_STEP = re.compile(
    r"""\.(?P<field>(?:\\.|[^.\[\\])+)
      | \.?\[(?: '(?P<quoted>[^']*)'
            | (?P<index>-?[0-9]+)
            | (?P<start>-?[0-9]*):(?P<stop>-?[0-9]*)
            | (?P<all>\*)
            | \?\(\s*@(?P<subject>[^=!<>\s)]*)\s*(?:(?P<operator>==|!=)\s*(?P<constant>"[^"]*"|'[^']*'|[^\s)]+))?\s*\)
        )\]""",
    re.VERBOSE,
)


def find(path: str, root: Any) -> list[Any]:
    """Every value that `path` leads to."""
    found, position = [root], 0
    while position < len(path.rstrip(".")):
        step = _STEP.match(path, position)
        if not step:
            raise NotSupported(f"kvtest cannot evaluate {path[position:]!r} in the JSONPath {path!r}")
        found = [child for value in found for child in _follow(step, value)]
        position = step.end()
    return found


def _follow(step: re.Match[str], value: Any) -> list[Any]:
    if step["all"] or step["field"] == "*":
        return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    if (key := step["field"] or step["quoted"]) is not None:
        key = key.replace("\\", "")
        return [value[key]] if isinstance(value, dict) and key in value else []
    if not isinstance(value, list):
        return []
    if step["index"]:
        return [value[int(step["index"])]] if -len(value) <= int(step["index"]) < len(value) else []
    if step["start"] is not None:
        return value[int(step["start"] or 0) : int(step["stop"] or len(value))]
    return [item for item in value if _passes(step, item)]


def _passes(step: re.Match[str], item: Any) -> bool:
    subjects = find(step["subject"], item)
    if not subjects or not step["operator"]:
        return bool(subjects)
    return (go_format(subjects[0]) == step["constant"].strip("'\"")) == (step["operator"] == "==")
