"""Calls that the runtime can't take as Kubernetes spells them, rewritten into ones that it can."""

from __future__ import annotations

import re
from typing import NamedTuple

MERGE = "k8s_merge"
"""A method that makes one map of a list of maps."""
VARIABLE = "k8s_variable"
"""A function that evaluates one of an admission policy's variables."""

# The runtime has these, though not as Kubernetes has them, and lets nobody add overloads.
_TAKEN = ("indexOf", "lastIndexOf", "getMilliseconds")
_RETURN_OPTIONALS = ("named", "validate")  # a function of ours can only return a list of none or one
_BUILD_MAPS = ("transformMap", "transformMapEntry")  # the runtime parses these but can't run them
_PRESENT_VALUES = "map(k8s_each, k8s_each.hasValue(), k8s_each.value())"  # the runtime has no unwrapping
_TOKEN = re.compile(
    r"""//.*|[bB]?[rR](?:'{3}(?s:.*?)'{3}|"{3}(?s:.*?)"{3}|'.*?'|".*?")"""
    r"""|('{3}|"{3}|'|")(?s:\\.|.)*?\1|(?P<call>(?:optional\s*\.\s*(?=unwrap))?\w+)\s*\(|\w+|(?s:.)"""
)


class _Bracket(NamedTuple):
    call: str | None
    starts: list[int]
    """Where each argument starts, among the parts written so far."""


def runtime_name(function: str) -> str:
    return f"k8s_{function}" if function in _TAKEN else function


def respell(source: str) -> str:
    """`source` must be well formed."""
    parts: list[str] = []
    brackets: list[_Bracket] = []
    for match in _TOKEN.finditer(source):
        token, call = match[0], match["call"]
        if call:
            token = "transformList(" if call in _BUILD_MAPS else f"{runtime_name(call)}("
        parts.append(token)
        if call or token in ("(", "[", "{"):
            brackets.append(_Bracket(call, [len(parts)]))
        elif token == ",":
            brackets[-1].starts.append(len(parts))
        elif token in (")", "]", "}"):
            _close(brackets.pop(), parts)
    return "".join(parts)


def replace_in_code(pattern: str, replacement: str, source: str) -> str:
    """As `re.sub`, but leaves strings and comments alone."""
    parts, start = [], 0
    for match in _TOKEN.finditer(source):
        if match[0].startswith("//") or match[0].endswith(("'", '"')):
            parts += [re.sub(pattern, replacement, source[start : match.start()]), match[0]]
            start = match.end()
    return "".join([*parts, re.sub(pattern, replacement, source[start:])])


def _close(bracket: _Bracket, parts: list[str]) -> None:
    if bracket.call == "transformMap":
        key = "".join(parts[bracket.starts[0] : bracket.starts[1] - 1])
        parts[bracket.starts[-1] :] = [f"{{{key}:", *parts[bracket.starts[-1] : -1], "})"]
    if bracket.call in _BUILD_MAPS:
        parts.append(f".{MERGE}()")
    elif bracket.call in _RETURN_OPTIONALS:
        parts.append(".first()")
    elif bracket.call == "unwrapOpt":
        parts[bracket.starts[0] - 1 :] = [_PRESENT_VALUES]
    elif bracket.call and bracket.call.endswith("unwrap"):
        parts[bracket.starts[0] - 1] = "("
        parts.append(f".{_PRESENT_VALUES}")
