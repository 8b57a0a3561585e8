"""Schedules, and the tokens that carry them from one process to another.

A point is named by what happens there and how often that has happened before ("the second create of a Pod by
vmi-controller"), not by its position in the run. So a schedule survives most changes to the code, and dropping one of
its disturbances leaves the others where they were.

Token format 1 is `1:` and then unpadded URL-safe base64 of: the seed as a varint; for each disturbance, the digest of
its site, its count as a varint, and the digest of its effect; and a digest of all that. A digest is the low three bytes
of a CRC-32. The names of sites and effects are therefore part of the format.

Format 2 is for a run that has drawn actions. It is the same, but the seed is followed by the number of moves and
then the fields of each, all as varints. So it names the actions themselves, and does not depend on how they are drawn.
"""

from __future__ import annotations

import base64
import io
import zlib
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from kvtest.api.errors import UsageError
from kvtest.cluster.actions.moves import Move, Script

_FAULTS_ONLY, _WITH_ACTIONS = "1", "2"
_LONGEST = {_FAULTS_ONLY: 256, _WITH_ACTIONS: 65536}
_DIGEST_BYTES = 3


class Disturbance(NamedTuple):
    site: bytes
    nth: int
    effect: bytes


Schedule: TypeAlias = tuple[Disturbance, ...]


class Replay(NamedTuple):
    seed: int
    schedule: Schedule
    script: Script | None = None
    """None if the run draws no actions."""


@lru_cache(maxsize=4096)
def digest(name: str) -> bytes:
    return _digest(name.encode())


def to_token(seed: int, schedule: Schedule, script: Script | None = None) -> str:
    numbers = [seed] if script is None else [seed, len(script), *(field for move in script for field in move)]
    body = b"".join(map(_varint, numbers)) + b"".join(site + _varint(nth) + effect for site, nth, effect in schedule)
    version = _FAULTS_ONLY if script is None else _WITH_ACTIONS
    return f"{version}:{base64.urlsafe_b64encode(body + _digest(body)).decode().rstrip('=')}"


def from_token(token: str) -> Replay:
    version, _, text = token.strip().partition(":")
    if version.isdecimal() and version not in _LONGEST:
        raise UsageError(f"the replay token is of format {version}, but this kvtest reads only 1 and 2; upgrade it")
    try:
        data = base64.urlsafe_b64decode(text + "==")
    except ValueError:
        data = b""
    body, check = data[:-_DIGEST_BYTES], data[-_DIGEST_BYTES:]
    if not 0 < len(body) <= _LONGEST.get(version, 0) or check != _digest(body):
        raise UsageError(f"{token[:80]!r} is not a whole replay token; copy it again from the explorer's report")
    stream = io.BytesIO(body)
    seed, schedule, script = _read_varint(stream), [], None
    if version == _WITH_ACTIONS:
        script = tuple(_read_move(stream) for _ in range(min(_read_varint(stream), len(body))))
    while site := stream.read(_DIGEST_BYTES):
        schedule.append(Disturbance(site, _read_varint(stream), stream.read(_DIGEST_BYTES)))
    return Replay(seed, tuple(schedule), script)


def _read_move(stream: io.BytesIO) -> Move:
    call, action, aim, luck, races, writes, seconds = (_read_varint(stream) for _ in Move._fields)
    return Move(call, action, aim, luck, bool(races), writes, seconds)


def _digest(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)[-_DIGEST_BYTES:]


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def _read_varint(stream: io.BytesIO) -> int:
    byte = int.from_bytes(stream.read(1))
    return byte if byte < 0x80 else byte & 0x7F | _read_varint(stream) << 7
