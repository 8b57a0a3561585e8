"""The one module that touches the CEL runtime: it parses expressions, and runs them with Kubernetes' functions."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cache, lru_cache, partial
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from kvtest.api.errors import NotSupported
from kvtest.schema.builtin.wireformat import Message
from kvtest.schema.cel import library
from kvtest.schema.cel.availability import has_runtime
from kvtest.schema.cel.respelling import MERGE, VARIABLE, respell, runtime_name
from kvtest.schema.cel.signatures import OPAQUE, signatures
from kvtest.schema.cel.types import Type

if _HAS_RUNTIME := has_runtime():
    from cel_expr_python import cel

_EXTENSIONS = """
extensions:
- {name: optional, version: latest}
- {name: strings, version: 2}
- {name: sets}
- {name: two-var-comprehensions}
- {name: lists, version: latest}
"""
_KINDS = ("INT", "UINT", "DOUBLE", "BOOL", "STRING", "BYTES", "TIMESTAMP", "DURATION", "LIST", "MAP")
_GO_WORDING = (
    (r'Key not found in map : "?(.*?)"?', r"no such key: \1"),
    (r"Index error: index=(\S+) .*", r"index out of bounds: \1"),
    (r"No matching overloads found.*", "no such overload"),
    (r"divide by zero", "division by zero"),
    (r"cannot convert (string) to (\w+)", r"type conversion error from '\1' to '\2'"),
    (r"String to Duration conversion failed", "type conversion error from 'string' to 'google.protobuf.Duration'"),
    (r"String to Timestamp conversion failed", "type conversion error from 'string' to 'google.protobuf.Timestamp'"),
)


class CelError(Exception):
    """An expression is malformed or mistyped, or its evaluation failed."""


def parse(source: str) -> Message:
    """The `ParsedExpr` of an expression, with its macros expanded."""
    _need_runtime(source)
    try:
        return Message(_environment().compile(source, disable_check=True).serialize()).message(2)
    except RuntimeError as error:
        if "recursion limit exceeded" in str(error):
            raise NotSupported(f"a CEL expression nested more than 32 deep: {source!r:.200}") from None
        raise CelError(_without_codes(str(error))) from None


def evaluate(source: str, value: Any, old: list[Any], *, optional_old: bool) -> Any:
    """`old` holds the old value, if there is one. Raises `CelError` where the server's evaluation fails too."""
    _need_runtime(source)
    return _result(source, lambda: _program(source, optional_old).eval(data={"self": value, "old": old}))


def run(source: str, values: dict[str, Any], variable: Callable[[str], Any], check: Callable[[str, str], str]) -> Any:
    """For admission. `variable` evaluates a policy's variable, and `check` puts a question to the authorizer."""
    _need_runtime(source)
    unsupported: list[NotSupported] = []

    def call(function: Callable[..., Any], *arguments: str) -> Any:
        try:
            return _call(function, *arguments)
        except NotSupported as refusal:  # the runtime would make an error of it, which a policy may ignore
            unsupported.append(refusal)
            raise

    functions = [
        cel.Function(VARIABLE, [cel.Type.STRING], False, partial(call, variable), cel.Type.DYN),
        cel.Function("check", [cel.Type.STRING] * 2, True, partial(call, check), cel.Type.DYN),
    ]
    try:
        return _result(source, lambda: _compiled(source).eval(data=values, functions=functions))
    finally:
        if unsupported:
            raise unsupported[0]


def _need_runtime(source: str) -> None:
    if not _HAS_RUNTIME:
        raise NotSupported(
            f"the CEL expression {source!r:.200} needs cel-expr-python, which is not installed. "
            "Use a Python and a platform that it has a wheel for, or --kvtest-backend=apiserver"
        )


def _result(source: str, evaluation: Callable[[], Any]) -> Any:
    try:
        result = evaluation()
    except RuntimeError as error:
        raise NotSupported(f"evaluating the CEL expression {source!r}: {_without_codes(str(error))}") from None
    if result.type() != cel.Type.ERROR:
        return result.plain_value()
    text = _without_codes(result.plain_value())
    for pattern, wording in _GO_WORDING:
        if match := re.fullmatch(pattern, text):
            raise CelError(match.expand(wording))
    raise CelError(text)


def native(value: Any) -> Any:
    """`value` as the runtime takes it, which for times and durations is as protobuf messages."""
    if isinstance(value, datetime):
        timestamp = Timestamp()
        timestamp.FromDatetime(value)
        return timestamp
    if isinstance(value, timedelta):
        duration = Duration()
        duration.FromTimedelta(value)
        return duration
    if isinstance(value, dict):
        return {key: native(item) for key, item in value.items()}
    return [native(item) for item in value] if isinstance(value, list) else value


@lru_cache(maxsize=4096)
def _program(source: str, optional_old: bool) -> Any:
    old = "old.first()" if optional_old else "old.first().orValue(null)"
    return _environment().compile(f"[{old}].map(oldSelf, {respell(source)}\n)[0]", disable_check=True)


@lru_cache(maxsize=4096)
def _compiled(source: str) -> Any:
    return _environment().compile(respell(source), disable_check=True)


@cache
def _environment() -> Any:
    functions = [
        cel.FunctionDecl(runtime_name(name), list(_overloads(name)))
        for name in signatures()
        if name in library.FUNCTIONS
    ]
    merge = cel.Overload(MERGE, cel.Type.MAP, [cel.Type.LIST], is_member=True, impl=partial(_call, library.merge))
    functions.append(cel.FunctionDecl(MERGE, [merge]))
    for name, is_member in ((VARIABLE, False), ("check", True)):  # `run` brings these
        overload = cel.Overload(name, cel.Type.DYN, [cel.Type.STRING] * (1 + is_member), is_member=is_member)
        functions.append(cel.FunctionDecl(name, [overload]))
    return cel.NewEnv(config=cel.NewEnvConfigFromYaml(_EXTENSIONS), functions=functions)


def _overloads(name: str) -> Iterator[Any]:
    shapes = {
        (signature.is_method, kinds): None
        for signature in signatures()[name]
        for kinds in itertools.product(*map(_runtime_kinds, signature.parameters))
    }
    for is_method, kinds in shapes:
        function = library.FUNCTIONS.get("." * is_method + name) or library.FUNCTIONS[name]
        parameters = [getattr(cel.Type, kind) for kind in kinds]
        identifier = f"{'.' * is_method}{name}({','.join(kinds)})"
        yield cel.Overload(identifier, cel.Type.DYN, parameters, is_member=is_method, impl=partial(_call, function))


def _runtime_kinds(parameter: Type) -> tuple[str, ...]:
    if parameter.name in OPAQUE.values():
        return ("STRING",)
    return (parameter.name.upper(),) if parameter.name.upper() in _KINDS else _KINDS


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return native(function(*arguments))


def _without_codes(text: str) -> str:
    return re.sub(r"\A[A-Z_]+: | \[[A-Z_]+\]\Z", "", text)
