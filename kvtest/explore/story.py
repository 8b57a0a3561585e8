"""Tells a failing run in a few lines: the faults, what led up to each and came of it, and how it ended.

The message of an invariant or an oracle comes first, and the last writes to each object that it names are included.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kvtest.api.masking import safe
from kvtest.cluster.backend import Backend
from kvtest.cluster.call_faults import TEST
from kvtest.cluster.invariants import InvariantBroken
from kvtest.explore.oracles.failure import OracleFailure
from kvtest.timeline.entries import Note, Write
from kvtest.timeline.recording import Timeline

_BEFORE_A_FAULT = 1
_AFTER_A_FAULT = 3
_AT_THE_END = 4
_OF_A_NAMED_OBJECT = 4
_OF_THE_TEST = 3
_MOST_NAMED = 4
_LINES_OF_A_MESSAGE, _LONGEST_LINE = 8, 300
_NAME = re.compile(r"\w(?:[\w.-]*\w)?")


def tell(backend: Backend, failure: BaseException) -> str:
    until = failure.entries if isinstance(failure, OracleFailure) else None
    bearing = list(backend.timeline)[: None if until is None else max(0, until - backend.timeline.dropped)]
    entries = [entry for entry in bearing if _matters(entry)]
    simulated = {name for name, runner in backend.loop.runners.items() if not runner.is_under_test}
    kept = set(range(len(entries))[-_AT_THE_END:])
    for at, entry in enumerate(entries):
        if isinstance(entry, Note):
            consequences = [later for later in range(at + 1, len(entries)) if entries[later].actor not in simulated]
            kept.update(range(max(0, at - _BEFORE_A_FAULT), at + 1), consequences[:_AFTER_A_FAULT])
    message = _message_of(failure)
    kept.update(_writes_named(entries, message), _evidence(entries, failure))
    excerpt = Timeline(backend.timeline.start)
    excerpt.secrets = backend.timeline.secrets
    for at in sorted(kept):
        excerpt.add(entries[at])
    left_out = len(entries) - len(kept)
    lines = safe(backend.timeline.redact(message)).splitlines()[:_LINES_OF_A_MESSAGE]
    told = "\n".join([*(line[:_LONGEST_LINE] for line in lines), str(excerpt)])
    return told + (f"\n(and {left_out} more in the full timeline)" if left_out else "")


def headline(failure: BaseException) -> str:
    first_line = str(failure).strip().partition("\n")[0]
    if isinstance(failure, AssertionError):
        return first_line or "An assertion failed"
    return f"{type(failure).__name__}: {first_line}"


def _message_of(failure: BaseException) -> str:
    """What follows its headline."""
    return str(failure).partition("\n")[2] if isinstance(failure, InvariantBroken | OracleFailure) else ""


def _writes_named(entries: Sequence[Write | Note], message: str) -> Iterator[int]:
    """The first and the last few to each object, by name or UID. Those that were written last go first."""
    words = set(_NAME.findall(message))
    by_object: defaultdict[str, list[int]] = defaultdict(list)
    for at, entry in enumerate(entries):
        if isinstance(entry, Write) and not words.isdisjoint((entry.object.name, entry.object.uid)):
            by_object[entry.object.uid].append(at)
    for writes in sorted(by_object.values(), key=max)[-_MOST_NAMED:]:
        yield from (writes[0], *writes[-_OF_A_NAMED_OBJECT:])


def _evidence(entries: Sequence[Write | Note], failure: BaseException) -> Iterator[int]:
    """The writes that an oracle points to, and the test's last ones, which say what the controllers were asked for."""
    if not isinstance(failure, OracleFailure):
        return
    yield from [at for at, entry in enumerate(entries) if entry.actor == TEST][-_OF_THE_TEST:]
    for commit in failure.evidence:
        for at, entry in enumerate(entries):
            if isinstance(entry, Write) and entry.old is commit.old and entry.new is commit.new:
                yield at


def _matters(entry: Write | Note) -> bool:
    if isinstance(entry, Note):
        return entry.kind == "fault"
    return entry.object.kind != "Event" and entry.actor not in ("kvtest", "seed", "kube-apiserver")
