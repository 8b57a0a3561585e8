"""Protobuf's wire format, without descriptors: the data files give field numbers, not `.proto` files."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from kvtest.schema.builtin.scalars import DecodeError

_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class Message:
    """The fields of one message by number. A value is an `int` if it was a varint, and otherwise `bytes`."""

    def __init__(self, data: bytes) -> None:
        self.fields: dict[int, list[Any]] = {}
        for number, value in _read_fields(data):
            self.fields.setdefault(number, []).append(value)

    def __contains__(self, number: int) -> bool:
        return number in self.fields

    def integer(self, number: int) -> int:
        return as_integer(self.fields.get(number, [0])[-1])

    def data(self, number: int) -> bytes:
        return as_bytes(self.fields.get(number, [b""])[-1])

    def text(self, number: int) -> str:
        return self.data(number).decode(errors="replace")

    def message(self, number: int) -> Message:
        """Empty if absent. Occurrences merge."""
        return Message(b"".join(map(as_bytes, self.fields.get(number, ()))))

    def messages(self, number: int) -> list[Message]:
        return [Message(as_bytes(value)) for value in self.fields.get(number, ())]

    def integers(self, number: int) -> Iterator[int]:
        """A repeated integer, packed or not."""
        for value in self.fields.get(number, ()):
            if isinstance(value, int):
                yield as_integer(value)
                continue
            position = 0
            while position < len(value):
                item, position = _read_varint(value, position)
                yield as_integer(item)


def as_integer(value: int | bytes) -> int:
    if not isinstance(value, int):
        raise DecodeError("proto: wrong wireType = 2 for a number")
    return (value + 2**63) % 2**64 - 2**63


def as_bytes(value: int | bytes) -> bytes:
    if isinstance(value, int):
        raise DecodeError("proto: wrong wireType = 0 for a string or message")
    return value


def field(number: int, value: str | bytes) -> bytes:
    """A string or a nested message, encoded."""
    data = value.encode(errors="replace") if isinstance(value, str) else value
    return _varint(8 * number + _DELIMITED) + _varint(len(data)) + data


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def _read_fields(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    position = 0
    while position < len(data):
        tag, position = _read_varint(data, position)
        number, wire_type = divmod(tag, 8)
        if number == 0 or wire_type not in (_VARINT, _DELIMITED, *_FIXED_SIZES):
            raise DecodeError(f"proto: illegal tag {number} (wire type {wire_type})")
        if wire_type in _FIXED_SIZES:
            size = _FIXED_SIZES[wire_type]
        else:
            size, position = _read_varint(data, position)
        if wire_type == _VARINT:
            yield number, size
            continue
        if position + size > len(data):
            raise DecodeError("unexpected EOF")
        yield number, data[position : position + size]
        position += size


def _read_varint(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(data[position : position + 10]):
        value |= (byte & 127) << 7 * count
        if byte < 128:
            return value, position + count + 1
    raise DecodeError("unexpected EOF" if position + 10 > len(data) else "proto: integer overflow")
