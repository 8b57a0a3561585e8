"""What a round trip through the server's Go structs does to the JSON of a built-in kind.

Wrong types are refused in Go's words, and unknown fields are dropped and reported. Empty values vanish unless they are
behind a pointer, and structs that aren't behind one are always present. The result is frozen. Any part of it that
equals the same part of the old object is that very part, and a part that already is one isn't visited.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

from kvtest.api.frozen import EMPTY, FrozenDict, FrozenList, Json
from kvtest.schema.builtin import gotypes, scalars
from kvtest.schema.builtin.scalars import DecodeError, Mismatch

# Lists and maps that a kind's rules, or the owners of its fields, must see even when they are empty.
_EMPTY_IS_NOT_ABSENT = {
    ("HPAScalingRules", "policies"),
    ("Role", "rules"),
    ("ClusterRole", "rules"),
    ("EphemeralContainer", "ports"),
    ("EphemeralContainer", "resizePolicy"),
    ("VolumeResourceRequirements", "requests"),
}

Decode: TypeAlias = Callable[[Any, Any, list[str]], Any]
"""Takes a value that isn't null and the old one, and adds the paths of unknown fields, relative to it, to the list."""

_PLAIN = {"string": str, "bool": bool}
_ZEROS = {"string": "", "bool": False, "int": 0, "int32": 0, "int64": 0, "float64": 0}


class Decoded(NamedTuple):
    object: Json
    unknown: list[str]
    """The paths of dropped fields, such as `spec.containers[0].nope`."""


class _Field(NamedTuple):
    plain: type | None
    """The Python type whose values need no decoding."""
    decode: Decode
    keeps_empty: bool


class Decoders:
    """The decoders of one Kubernetes version, each compiled when a body first reaches it."""

    def __init__(self, records: Callable[[str], Json], minor: int) -> None:
        self.records = records
        self.minor = minor
        self._structs: dict[str, _Struct] = {}

    def decode(self, name: str, body: Any, old: Json | None = None) -> Decoded:
        unknown: list[str] = []
        try:
            decoded = self.struct(name).decode(EMPTY if body is None else body, old, unknown)
        except Mismatch as mismatch:
            raise DecodeError(mismatch.message) from None
        except RecursionError:
            raise DecodeError("exceeded max depth") from None
        return Decoded(decoded, [path[1:] for path in unknown] if unknown else unknown)

    def struct(self, name: str) -> _Struct:
        if name not in self._structs:
            self._structs[name] = _Struct(self, name)
        return self._structs[name]

    def compile(self, go: str) -> Decode:
        form, inner, label = gotypes.parse(go)
        if form == "pointer":
            return self.compile(inner)
        if form == "slice":
            return partial(_decode_slice, label, self.field(inner), partial(self._element_zero, inner))
        if form == "map":
            return partial(_decode_map, label, self.field(inner), partial(self._element_zero, inner))
        if form != "struct":
            return partial(scalars.DECODERS[form], label)
        package, _, name = inner.rpartition(".")
        if name.startswith("JSONSchemaPropsOr"):
            return partial(_decode_union, name, self.struct(f"{package}.JSONSchemaProps"))
        if name in gotypes.CUSTOM_ENCODINGS:
            return partial(scalars.DECODERS[name], label)
        return self.struct(inner).decode

    def field(self, go: str, *, keep: bool = False) -> _Field:
        form, inner, _ = gotypes.parse(go)
        plain = _PLAIN.get(gotypes.parse(inner).form if form == "pointer" else form)
        # Storage turns an empty slice or map into nil, so even a field that is always written shows null for one.
        keeps_empty = form in ("pointer", "struct") or (keep and form in _ZEROS)
        return _Field(plain, self.compile(go), keeps_empty)

    def zero(self, go: str) -> Any:
        form, inner, _ = gotypes.parse(go)
        if form != "struct":
            return _ZEROS.get(form)
        name = inner.rpartition(".")[2]
        return scalars.ZEROS.get(name) if name in gotypes.CUSTOM_ENCODINGS else self.struct(inner).zero

    def _element_zero(self, go: str) -> Any:
        return "" if go == "[]uint8" else self.zero(go)


class _Struct:
    def __init__(self, decoders: Decoders, name: str) -> None:
        self._decoders = decoders
        self._name = name
        self._fields: dict[str, _Field] = {}

    @cached_property
    def _records(self) -> Json:
        return dict(self._decoders.records(self._name)["fields"])

    @cached_property
    def zero(self) -> Json:
        """The fields that are written even when nothing was given."""
        written = {}
        for key, record in self._records.items():
            if "keep" in record or ("omitzero" not in record and gotypes.parse(record["go"]).form == "struct"):
                written[key] = self._decoders.zero(record["go"])
        return FrozenDict(written)

    def _compile(self, key: str) -> _Field | None:
        record = self._records.get(key)
        if record is None:
            return None
        field = self._decoders.field(record["go"], keep="keep" in record)
        if (self._name.rpartition(".")[2], key) in _EMPTY_IS_NOT_ABSENT:
            field = field._replace(keeps_empty=True)
        self._fields[key] = field._replace(keeps_empty=False) if "omitzero" in record else field
        return self._fields[key]

    def decode(self, value: Any, old: Any, unknown: list[str]) -> Any:
        if not isinstance(value, dict):
            raise Mismatch(value, gotypes.parse(self._name).label)
        fields = self._fields
        decoded = {}
        for key, item in value.items():
            field = fields.get(key) or self._compile(key)
            if field is None:
                unknown.append(f".{key}")
                continue
            plain, decode, keeps_empty = field
            if type(item) is not plain:
                if item is None:
                    continue
                before = old.get(key) if old else None
                if item is not before:
                    known = len(unknown)
                    try:
                        item = decode(item, before, unknown)
                    except Mismatch as mismatch:
                        mismatch.inside(self._name, key)
                        raise
                    if len(unknown) > known:
                        _prefix(unknown, known, f".{key}")
                    if item is None:
                        continue
            if item or keeps_empty:
                decoded[key] = item
        for key, item in self.zero.items():
            if key not in decoded:
                decoded[key] = item
        return old if decoded == old else FrozenDict(decoded)


def _decode_slice(label: str, field: _Field, zero: Callable[[], Any], value: Any, old: Any, unknown: list[str]) -> Any:
    if not isinstance(value, list | tuple):
        raise Mismatch(value, label)
    plain, decode, _ = field
    decoded = []
    for index, item in enumerate(value):
        if item is None:
            item = zero()
        elif type(item) is not plain:
            before = old[index] if old and index < len(old) else None
            if item is not before:
                known = len(unknown)
                item = decode(item, before, unknown)
                if len(unknown) > known:
                    _prefix(unknown, known, f"[{index}]")
        decoded.append(item)
    return old if decoded == old else FrozenList(decoded)


def _decode_map(label: str, field: _Field, zero: Callable[[], Any], value: Any, old: Any, unknown: list[str]) -> Any:
    if not isinstance(value, dict):
        raise Mismatch(value, label)
    plain, decode, _ = field
    decoded = {}
    for key, item in value.items():
        if item is None:
            item = zero()
        elif type(item) is not plain:
            before = old.get(key) if old else None
            if item is not before:
                known = len(unknown)
                item = decode(item, before, unknown)
                if len(unknown) > known:
                    _prefix(unknown, known, f".{key}")
        decoded[key if type(key) is str else str(key)] = item
    return old if decoded == old else FrozenDict(sorted(decoded.items()))


def _decode_union(name: str, schema: _Struct, value: Any, old: Any, _unknown: list[str]) -> Any:
    """A schema inside a CRD, or what may stand in its place. These decode by themselves, and report nothing unknown."""
    if isinstance(value, dict):
        return schema.decode(value, old if isinstance(old, dict) else None, [])
    if name.endswith("OrBool"):
        if not isinstance(value, bool):
            raise DecodeError("boolean or JSON schema expected")
        return value
    if not isinstance(value, list) or not value:
        return None
    if name.endswith("OrArray"):
        return FrozenList(schema.decode(item or EMPTY, None, []) for item in value)
    return FrozenList(scalars.DECODERS["string"]("string", item, None, []) for item in value)


def _prefix(unknown: list[str], start: int, step: str) -> None:
    unknown[start:] = [step + path for path in unknown[start:]]
