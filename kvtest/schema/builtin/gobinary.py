"""The type descriptors in a Go executable: what its `reflect` package would say about each struct.

OpenAPI doesn't say which fields are pointers or `omitempty`, nor their protobuf numbers. The server's binary does, even
when stripped. Reads 64-bit little-endian ELF, position-independent or not.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kvtest.api.errors import NotSupported

_KINDS = {
    1: "bool", 2: "int", 5: "int32", 6: "int64", 8: "uint8", 10: "uint32", 11: "uint64", 14: "float64",
    20: "interface", 21: "map", 22: "pointer", 23: "slice", 24: "string", 25: "struct",
}  # fmt: skip
_KIND_MASK = 31
_HEADER = struct.Struct("<20xB2xB16xi4x")  # what every descriptor starts with: flags, kind, offset of the name
_DESCRIPTOR_SIZES = {"pointer": 56, "slice": 56, "struct": 80}
_HAS_EXTRA_STAR, _IS_NAMED = 2, 4
_HAS_TAG, _IS_EMBEDDED = 2, 8
_RELOCATIONS_SECTION = 4
_RELATIVE_RELOCATIONS = (8, 1027)  # x86-64, arm64


class Section(NamedTuple):
    type: int
    address: int
    offset: int
    size: int


class GoField(NamedTuple):
    name: str
    type: GoType
    embedded: bool
    tags: dict[str, str]


class GoBinary:
    def __init__(self, path: Path) -> None:
        self._data = path.read_bytes()
        if self._data[:6] != b"\x7fELF\x02\x01":
            raise NotSupported(f"learning a Kubernetes version from {path}, which is not a 64-bit Linux executable")
        self._sections = dict(self._read_sections())
        links = self._sections.get(".typelink") or self._sections.get(".data.rel.ro.typelink")
        if links is None:
            raise NotSupported(f"learning a Kubernetes version from {path}: it has no table of Go types")
        self._links = links
        self._relocations = dict(self._read_relocations())
        self.types_address = self._find_types()

    def named_structs(self) -> dict[str, GoType]:
        """Structs by import path and name, such as `k8s.io/api/core/v1.Pod`."""
        found = {}
        for (offset,) in struct.iter_unpack("<i", self._contents(self._links)):
            linked = GoType(self, self.types_address + offset)
            if linked.kind == "pointer" and linked.element.kind == "struct" and linked.element.is_named:
                found[f"{linked.element.package}.{linked.element.name.partition('.')[2]}"] = linked.element
        return found

    def read(self, address: int, size: int) -> bytes:
        for section in self._sections.values():
            if section.address and section.address <= address < section.address + section.size:
                start = section.offset + address - section.address
                return self._data[start : start + size]
        raise NotSupported("learning a Kubernetes version from this binary: its Go types have an unknown layout")

    def word(self, address: int) -> int:
        return self._relocations.get(address) or int.from_bytes(self.read(address, 8), "little")

    def name(self, address: int) -> tuple[int, str, str]:
        """The flags, text and struct tag of an encoded name."""
        flags = self.read(address, 1)[0]
        text, after = self._text(address + 1)
        return flags, text, self._text(after)[0] if flags & _HAS_TAG else ""

    def _text(self, address: int) -> tuple[str, int]:
        low, high = self.read(address, 2)
        length, start = (low, address + 1) if low < 128 else (low - 128 + (high << 7), address + 2)
        return self.read(start, length).decode(), start + length

    def _contents(self, section: Section) -> bytes:
        return self._data[section.offset : section.offset + section.size]

    def _read_sections(self) -> Iterator[tuple[str, Section]]:
        table, size, count, names_index = struct.unpack_from("<Q10xHHH", self._data, 0x28)
        headers = [struct.unpack_from("<II8xQQQ", self._data, table + index * size) for index in range(count)]
        names = self._contents(Section(*headers[names_index][1:]))
        for name, *facts in headers[1:]:
            yield names[name : names.index(0, name)].decode(), Section(*facts)

    def _read_relocations(self) -> Iterator[tuple[int, int]]:
        for section in self._sections.values():
            if section.type == _RELOCATIONS_SECTION:
                for address, info, target in struct.iter_unpack("<QQq", self._contents(section)):
                    if info in _RELATIVE_RELOCATIONS:
                        yield address, target

    def _find_types(self) -> int:
        """Where descriptors start. The runtime's module record says so, seven words before it names the link table."""
        section = self._sections[".noptrdata"]
        contents = self._contents(section)
        for match in re.finditer(re.escape(struct.pack("<QQ", *[self._links.size // 4] * 2)), contents):
            address = section.address + match.start() - 8
            if self.word(address) == self._links.address:
                return self.word(address - 7 * 8)
        raise NotSupported("learning a Kubernetes version from this binary: its Go module record was not found")


@dataclass(frozen=True)
class GoType:
    binary: GoBinary
    address: int

    @property
    def kind(self) -> str:
        return _KINDS.get(self._header[1] & _KIND_MASK, "other")

    @property
    def is_named(self) -> bool:
        return bool(self._header[0] & _IS_NAMED)

    @property
    def name(self) -> str:
        """As Go prints it: `v1.Pod`."""
        flags, _, offset = self._header
        text = self.binary.name(self.binary.types_address + offset)[1]
        return text[1:] if flags & _HAS_EXTRA_STAR else text

    @property
    def package(self) -> str:
        """The import path of a named type that is not a map, whose descriptor's size varies between Go releases."""
        after = self.address + _DESCRIPTOR_SIZES.get(self.kind, _HEADER.size)
        offset = int.from_bytes(self.binary.read(after, 4), "little", signed=True)
        return self.binary.name(self.binary.types_address + offset)[1] if offset else ""

    @property
    def element(self) -> GoType:
        """What a pointer, slice or map holds."""
        skipped_key = 8 if self.kind == "map" else 0
        return GoType(self.binary, self.binary.word(self.address + _HEADER.size + skipped_key))

    @property
    def fields(self) -> Iterator[GoField]:
        word = self.binary.word
        first, count = word(self.address + _HEADER.size + 8), word(self.address + _HEADER.size + 16)
        for address in range(first, first + 24 * count, 24):
            flags, name, tag = self.binary.name(word(address))
            tags = dict(re.findall(r'(\w+):"([^"]*)"', tag))
            yield GoField(name, GoType(self.binary, word(address + 8)), bool(flags & _IS_EMBEDDED), tags)

    @property
    def _header(self) -> tuple[int, int, int]:
        return _HEADER.unpack(self.binary.read(self.address, _HEADER.size))
