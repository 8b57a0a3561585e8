"""Type-checking an expression against the schema that it sits on, and adding up what it could cost at worst."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from kvtest.schema.builtin.wireformat import Message
from kvtest.schema.cel import costs, engine
from kvtest.schema.cel.engine import CelError
from kvtest.schema.cel.signatures import (
    BARE_RESERVED_WORDS_SINCE,
    OPAQUE,
    TWO_VARIABLE_MACROS_SINCE,
    Signature,
    signatures,
)
from kvtest.schema.cel.types import BOOL, DYN, RESERVED, STRING, Type, optional
from kvtest.schema.formats import is_go_duration
from kvtest.schema.patterns import PatternError, compile_pattern

Scope = Mapping[str, Type]

_ID, _CONSTANT, _IDENTIFIER, _SELECT, _CALL, _LIST, _MAP, _COMPREHENSION = range(2, 10)  # the fields of an `Expr`
_CONSTANTS = {1: "null", 2: "bool", 3: "int", 4: "uint", 5: "double", 6: "string", 7: "bytes"}
_TYPE_NAMES = {"int", "uint", "double", "bool", "string", "bytes", "list", "map", "null_type", "type", "optional_type"}
_TYPE_NAMES |= {"google.protobuf.Timestamp", "google.protobuf.Duration", *OPAQUE.values()}
_UNKNOWN = Type("_var")
"""What an empty list holds, or `optional.none()`: whatever it is later found to be."""


class Checked(NamedTuple):
    type: Type
    cost: int


def check(source: str, variables: Scope, minor: int) -> Checked:
    """Raises `CelError`, worded and pointed as the server's compiler would."""
    parsed = engine.parse(source)
    return _Checker(source, parsed.message(3), minor).check(parsed.message(2), variables)


def names_used(source: str) -> set[str]:
    """The variables that an expression mentions."""
    found, pending = set(), [engine.parse(source).message(2)]
    while pending:
        node = pending.pop()
        found.add(node.message(_IDENTIFIER).text(1))
        for kind, children in ((_SELECT, (1,)), (_CALL, (1, 3)), (_LIST, (1,)), (_COMPREHENSION, (2, 4, 5, 6, 7))):
            pending += [child for number in children for child in node.message(kind).messages(number)]
        pending += [entry.message(number) for entry in node.message(_MAP).messages(2) for number in (3, 4)]
    return found


class _Checker:
    def __init__(self, source: str, source_info: Message, minor: int) -> None:
        self._source = source
        self._offsets = {entry.integer(1): entry.integer(2) for entry in source_info.messages(4)}
        self._minor = minor
        self._in_format = False

    def check(self, node: Message, scope: Scope) -> Checked:
        if _CONSTANT in node:
            constant = node.message(_CONSTANT)
            (number,) = constant.fields
            size = len(constant.text(number)) if _CONSTANTS[number] in ("string", "bytes") else 1
            return Checked(Type(_CONSTANTS[number], size=size), 0)
        name = _qualified_name(node)
        if name in scope:
            return Checked(scope[name], 1)
        if name in _TYPE_NAMES:
            return Checked(Type("type", size=1), 1)
        if _IDENTIFIER in node:
            raise self._error(node, f"undeclared reference to '{name}' (in container '')")
        if _SELECT in node:
            select = node.message(_SELECT)
            operand = self.check(select.message(1), scope)
            selected = self._select(node, operand.type, select.text(2))
            if select.integer(3):
                return Checked(BOOL, operand.cost)
            return Checked(selected, operand.cost + (operand.type.name not in ("dyn", "optional_type")))
        if _CALL in node:
            return self._call(node, scope)
        if _COMPREHENSION in node:
            return self._comprehension(node, scope)
        return self._list(node.message(_LIST), scope) if _LIST in node else self._map(node, scope)

    def _select(self, node: Message, operand: Type, name: str) -> Type:
        if operand.name == "optional_type":
            return optional(self._select(node, operand.parameters[0], name))
        if operand.name == "map":
            return operand.parameters[1]
        if operand in (DYN, _UNKNOWN):
            return DYN
        if operand.members is not None:
            if name in operand.members:
                return operand.members[name]
            raise self._error(node, f"undefined field '{name}'")
        if operand.schema is None:
            raise self._error(node, f"type '{operand}' does not support field selection")
        if (member := operand.member(name)) and (name not in RESERVED or self._minor >= BARE_RESERVED_WORDS_SINCE):
            return member
        raise self._error(node, f"undefined field '{name}'")

    def _call(self, node: Message, scope: Scope) -> Checked:
        call = node.message(_CALL)
        name, operands, is_method = call.text(2), call.messages(1) + call.messages(3), 1 in call
        if name == "_?._":
            operand = self.check(operands[0], scope)
            inner = operand.type.parameters[0] if operand.type.name == "optional_type" else operand.type
            selected = self._select(node, inner, _literal(operands[1]) or "")
            return Checked(optional(selected), operand.cost + 1)
        if is_method and self._overloads(f"{_qualified_name(operands[0])}.{name}"):
            name, operands, is_method = f"{_qualified_name(operands[0])}.{name}", operands[1:], False

        was_in_format, self._in_format = self._in_format, self._in_format or name == "format"
        arguments = [self.check(operand, scope) for operand in operands]
        self._in_format = was_in_format
        if not self._overloads(name):
            raise self._error(node, f"undeclared reference to '{name}' (in container '')")
        types = [argument.type for argument in arguments]
        fits = [
            (signature, result)
            for signature in self._overloads(name)
            if signature.is_method == is_method and (result := _apply(signature, types))
        ]
        if not fits:
            receiver = f"{types.pop(0)}." if is_method else ""
            shown = f"{receiver}({', '.join(map(str, types))})"
            raise self._error(node, f"found no matching overload for '{name}' applied to '{shown}'")
        self._check_literals(name, operands)

        result = fits[0][1] if all(result == fits[0][1] for _, result in fits) else DYN
        estimates = [costs.estimate(name, signature, types) for signature, _ in fits]
        sizes = [estimate.size for estimate in estimates if estimate.size is not None]
        spent = [argument.cost for argument in arguments]
        before = spent[0] + max(spent[1:]) if name == "_?_:_" else sum(spent)
        cost = before + max(estimate.cost for estimate in estimates)
        if name in ("split", "findAll"):
            result = Type("list", (STRING.sized(0),))
        if sizes or name in ("value", "orValue"):  # the server loses track of what an optional holds
            result = result.sized(max(sizes, default=None))
        return Checked(result, cost)

    def _overloads(self, name: str) -> list[Signature]:
        return [signature for signature in signatures().get(name, ()) if signature.since <= max(self._minor, 29)]

    def _check_literals(self, name: str, operands: list[Message]) -> None:
        text = _literal(operands[-1]) if operands else None
        if text is None:
            return
        if name == "duration" and not is_go_duration(text):
            raise self._error(operands[-1], "invalid duration argument")
        if name == "timestamp":
            try:
                engine.evaluate("timestamp(self) != null", text, [], optional_old=False)
            except CelError:
                raise self._error(operands[-1], "invalid timestamp argument") from None
        if name in ("matches", "find", "findAll"):
            try:
                compile_pattern(text)
            except PatternError:
                raise self._error(operands[-1], f"invalid {name} argument") from None

    def _comprehension(self, node: Message, scope: Scope) -> Checked:
        loop = node.message(_COMPREHENSION)
        source, start = self.check(loop.message(2), scope), self.check(loop.message(4), scope)
        if source.type.name not in ("list", "map", "dyn", _UNKNOWN.name):
            problem = "cannot be range of a comprehension (must be list, map, or dynamic)"
            raise self._error(loop.message(2), f"expression of type '{source.type}' {problem}")
        held = source.type.parameters or (DYN, DYN)
        variables = {loop.text(1): held[0]}
        if loop.text(8):
            if self._minor < TWO_VARIABLE_MACROS_SINCE:
                raise self._error(node, f"undeclared reference to '{loop.text(1)}' (in container '')")
            variables = dict(zip((loop.text(1), loop.text(8)), (Type("int"), *held)[-2:], strict=True))
        inside = {**scope, loop.text(3): start.type, **variables}
        condition, step = self.check(loop.message(5), inside), self.check(loop.message(6), inside)
        result = self.check(loop.message(7), {**scope, loop.text(3): _unify(start.type, step.type) or DYN})
        rounds = costs.size_of(source.type)
        cost = source.cost + start.cost + result.cost + rounds * (condition.cost + step.cost)
        is_collection = rounds and result.type.name in ("list", "map")
        return Checked(result.type.sized(rounds) if is_collection else result.type, cost)

    def _list(self, literal: Message, scope: Scope) -> Checked:
        items = literal.messages(1)
        element = self._elements(items, set(literal.integers(2)), scope)
        return Checked(Type("list", (element.type,), len(items)), element.cost + costs.LIST)

    def _map(self, node: Message, scope: Scope) -> Checked:
        if name := node.message(_MAP).text(1):
            raise self._error(node, f"undeclared reference to '{name}' (in container '')")
        entries = node.message(_MAP).messages(2)
        optionals = {index for index, entry in enumerate(entries) if entry.integer(5)}
        key = self._elements([entry.message(3) for entry in entries], set(), scope)
        value = self._elements([entry.message(4) for entry in entries], optionals, scope)
        return Checked(Type("map", (key.type, value.type), len(entries)), key.cost + value.cost + costs.MAP)

    def _elements(self, nodes: list[Message], optionals: set[int], scope: Scope) -> Checked:
        """The one type that the parts of a literal must share, except in the arguments of `format`."""
        shared, cost = _UNKNOWN, 0
        for index, node in enumerate(nodes):
            found, spent = self.check(node, scope)
            if index in optionals and found.parameters:
                found = found.parameters[0]
            merged = _unify(shared, found)
            if merged is None and not self._in_format:
                raise self._error(node, f"expected type '{shared}' but found '{found}'")
            shared, cost = merged or DYN, cost + spent
        return Checked(shared, cost)

    def _error(self, node: Message, problem: str) -> CelError:
        before = self._source[: self._offsets.get(node.integer(_ID), 0)].split("\n")
        line, column = self._source.split("\n")[len(before) - 1], len(before[-1])
        return CelError(f"ERROR: <input>:{len(before)}:{column + 1}: {problem}\n | {line}\n | {'.' * column}^")


def _qualified_name(node: Message) -> str:
    """`a.b.c`, if that is all that the node is."""
    if _SELECT in node and not node.message(_SELECT).integer(3):
        return f"{_qualified_name(node.message(_SELECT).message(1))}.{node.message(_SELECT).text(2)}"
    return node.message(_IDENTIFIER).text(1)


def _literal(node: Message) -> str | None:
    constant = node.message(_CONSTANT)
    return constant.text(6) if 6 in constant else None


def _apply(signature: Signature, arguments: list[Type]) -> Type | None:
    """The result of a call with these arguments, or None if they don't fit."""
    bindings: dict[str, Type] = {}
    if len(arguments) != len(signature.parameters):
        return None
    if not all(_bind(wanted, given, bindings) for wanted, given in zip(signature.parameters, arguments, strict=True)):
        return None
    return _substitute(signature.result, bindings)


def _bind(wanted: Type, given: Type, bindings: dict[str, Type]) -> bool:
    if wanted.name in ("A", "B"):
        merged = _unify(bindings.get(wanted.name, _UNKNOWN), given)
        if merged:
            bindings[wanted.name] = merged
        return merged is not None
    if wanted == DYN or given in (DYN, _UNKNOWN):
        return all(_bind(parameter, given, bindings) for parameter in wanted.parameters)
    pairs = zip(wanted.parameters, given.parameters, strict=False)
    return wanted.name == given.name and all(_bind(inner, actual, bindings) for inner, actual in pairs)


def _substitute(pattern: Type, bindings: dict[str, Type]) -> Type:
    if pattern.name in ("A", "B"):
        return bindings.get(pattern.name, _UNKNOWN)
    return Type(pattern.name, tuple(_substitute(parameter, bindings) for parameter in pattern.parameters))


def _unify(left: Type, right: Type) -> Type | None:
    """The type that values of both have, as large as the larger; None if there is none."""
    if _UNKNOWN in (left, right):
        return right if left == _UNKNOWN else left
    size = None if left.size is None or right.size is None else max(left.size, right.size)
    if DYN in (left, right):
        return DYN.sized(size)
    if left.name != right.name:
        other = right if left.name == "null" else left
        primitive = other.name in ("int", "uint", "double", "bool", STRING.name, "bytes", "list", "map")
        return other if "null" in (left.name, right.name) and not primitive else None
    parameters = [_unify(a, b) for a, b in zip(left.parameters, right.parameters, strict=True)]
    return (
        Type(left.name, tuple(filter(None, parameters)), size, left.schema, left.members) if all(parameters) else None
    )
