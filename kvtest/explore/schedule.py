"""Schedules, and the tokens that carry them from one process to another.

A point is named by what happens there and how often that has happened before ("the second create of a Pod by
vmi-controller"), not by its position in the run. So a schedule survives most changes to the code, and dropping one of
its disturbances leaves the others where they were.

Token format 1 is `1:` and then unpadded URL-safe base64 of: the seed as a varint; for each disturbance, the digest of
its site, its count as a varint, and the digest of its effect; and a digest of all that. A digest is the low three bytes
of a CRC-32. The names of sites and effects are therefore part of the format.
"""

from __future__ import annotations

import base64
import io
import zlib
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from kvtest.api.errors import UsageError

FORMAT = "1"
_DIGEST_BYTES = 3
_LONGEST = 256


class Disturbance(NamedTuple):
    site: bytes
    nth: int
    effect: bytes


Schedule: TypeAlias = tuple[Disturbance, ...]


@lru_cache(maxsize=4096)
def digest(name: str) -> bytes:
    return _digest(name.encode())


def to_token(seed: int, schedule: Schedule) -> str:
    body = _varint(seed) + b"".join(site + _varint(nth) + effect for site, nth, effect in schedule)
    return f"{FORMAT}:{base64.urlsafe_b64encode(body + _digest(body)).decode().rstrip('=')}"


def from_token(token: str) -> tuple[int, Schedule]:
    """The seed and the schedule."""
    version, _, text = token.strip().partition(":")
    if version.isdecimal() and version != FORMAT:
        raise UsageError(f"the replay token is of format {version}, but this kvtest reads only {FORMAT}; upgrade it")
    try:
        data = base64.urlsafe_b64decode(text + "==")
    except ValueError:
        data = b""
    body, check = data[:-_DIGEST_BYTES], data[-_DIGEST_BYTES:]
    if version != FORMAT or len(body) > _LONGEST or not body or check != _digest(body):
        raise UsageError(f"{token[:80]!r} is not a whole replay token; copy it again from the explorer's report")
    stream = io.BytesIO(body)
    seed, schedule = _read_varint(stream), []
    while site := stream.read(_DIGEST_BYTES):
        schedule.append(Disturbance(site, _read_varint(stream), stream.read(_DIGEST_BYTES)))
    return seed, tuple(schedule)


def _digest(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)[-_DIGEST_BYTES:]


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def _read_varint(stream: io.BytesIO) -> int:
    byte = int.from_bytes(stream.read(1))
    return byte if byte < 0x80 else byte & 0x7F | _read_varint(stream) << 7
