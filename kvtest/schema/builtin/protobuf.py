"""Request bodies in protobuf, as kubectl and Go clients send built-in kinds, turned into their JSON."""

from __future__ import annotations

import base64
import json
import struct
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from kvtest.api.frozen import Json
from kvtest.schema.builtin import gotypes
from kvtest.schema.builtin.catalogs import Catalog
from kvtest.schema.builtin.scalars import DecodeError
from kvtest.schema.builtin.wireformat import Message, as_bytes
from kvtest.schema.fields import quote

_MAGIC = b"k8s\0"


def decode(catalog: Catalog, data: bytes) -> Json:
    """The object in an envelope. Raises `DecodeError`."""
    if not data.startswith(_MAGIC):
        raise DecodeError("provided data does not appear to be a protobuf message, expected prefix [107 56 115 0]")
    envelope = Message(data[len(_MAGIC) :])
    api_version, kind = envelope.message(1).text(1), envelope.message(1).text(2)
    try:
        name = catalog.type("v1" if kind == "DeleteOptions" else api_version, kind).name
    except KeyError:
        raise DecodeError(f"no kind {quote(kind)} is registered for version {quote(api_version)}") from None
    try:
        return {"apiVersion": api_version, "kind": kind} | _struct(catalog, name, envelope.message(2))
    except RecursionError:
        raise DecodeError("exceeded max depth") from None


@cache
def _numbered_fields(catalog: Catalog, name: str) -> Json:
    return {key: field for key, field in catalog.struct(name)["fields"].items() if "proto" in field}


def _struct(catalog: Catalog, name: str, message: Message) -> Json:
    decoded = {}
    holders: dict[tuple[int, ...], Message] = {(): message}
    for key, field in _numbered_fields(catalog, name).items():
        *outer, number = field["proto"]
        for depth in range(len(outer)):  # an embedded struct is flat in JSON but nested here
            if tuple(outer[: depth + 1]) not in holders:
                holders[tuple(outer[: depth + 1])] = holders[tuple(outer[:depth])].message(outer[depth])
        holder = holders[tuple(outer)]
        if number in holder:
            decoded[key] = _value(catalog, field["go"], holder, number)
    return decoded


def _value(catalog: Catalog, go: str, holder: Message, number: int) -> Any:
    form, inner, label = gotypes.parse(go)
    if form == "pointer":
        return _value(catalog, inner, holder, number)
    if form == "map":
        return {entry.text(1): _value(catalog, inner, entry, 2) for entry in holder.messages(number)}
    if form == "slice":
        if label.endswith(".ExtraValue"):  # a map can't hold a list, so this one is wrapped in a message
            holder, number = holder.message(number), 1
        return _slice(catalog, inner, holder, number)
    if form != "struct":
        return _SCALARS.get(form, Message.integer)(holder, number)
    return _message(catalog, inner, holder.message(number))


def _slice(catalog: Catalog, go: str, holder: Message, number: int) -> list[Any]:
    form, inner, _ = gotypes.parse(go)
    if form == "struct":
        return [_message(catalog, inner, message) for message in holder.messages(number)]
    if form == "string":
        return [as_bytes(value).decode(errors="replace") for value in holder.fields.get(number, ())]
    return list(holder.integers(number))


def _message(catalog: Catalog, name: str, message: Message) -> Any:
    package, _, short = name.rpartition(".")
    if short in _ENCODED:
        return _ENCODED[short](message)
    schema = f"{package}.JSONSchemaProps"
    if short == "JSONSchemaPropsOrBool":
        return _struct(catalog, schema, message.message(2)) if 2 in message else bool(message.integer(1))
    if short.startswith("JSONSchemaPropsOr"):
        listed = _slice(catalog, "string" if "String" in short else schema, message, 2)
        return listed or _struct(catalog, schema, message.message(1))
    return _struct(catalog, name, message)


def _double(holder: Message, number: int) -> float:
    if len(holder.data(number)) != 8:
        raise DecodeError("proto: wrong wireType for a double")
    return float(struct.unpack("<d", holder.data(number))[0])


def _time(message: Message) -> str | None:
    if not message.fields:
        return None
    try:
        moment = datetime(1970, 1, 1) + timedelta(seconds=message.integer(1), microseconds=message.integer(2) // 1000)
    except OverflowError:
        raise DecodeError(f"{message.integer(1)} seconds after 1970 is not in the years 1 to 9999") from None
    return moment.isoformat(timespec="microseconds") + "Z"


def _json(message: Message) -> Any:
    try:
        return json.loads(message.data(1) or b"null")
    except ValueError as error:
        raise DecodeError(f"embedded JSON is malformed: {error}") from None


_SCALARS: dict[str, Callable[[Message, int], Any]] = {
    "string": Message.text,
    "bool": lambda holder, number: bool(holder.integer(number)),
    "float64": _double,
    "[]uint8": lambda holder, number: base64.b64encode(holder.data(number)).decode(),
}
_ENCODED: dict[str, Callable[[Message], Any]] = {
    "Time": _time,
    "MicroTime": _time,
    "Quantity": lambda message: message.text(1) or "0",
    "IntOrString": lambda message: message.text(3) if message.integer(1) else message.integer(2),
    "FieldsV1": _json,
    "JSON": _json,
    "RawExtension": _json,
}
