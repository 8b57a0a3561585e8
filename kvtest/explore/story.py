"""Tells a failing run in a dozen lines: the faults, what led up to each and came of it, and how it ended."""

from __future__ import annotations

from kvtest.cluster.backend import Backend
from kvtest.timeline.entries import Note, Write
from kvtest.timeline.recording import Timeline

_BEFORE_A_FAULT = 1
_AFTER_A_FAULT = 3
_AT_THE_END = 4


def tell(backend: Backend) -> str:
    entries = [entry for entry in backend.timeline if _matters(entry)]
    simulated = {name for name, runner in backend.loop.runners.items() if not runner.is_under_test}
    kept = set(range(len(entries))[-_AT_THE_END:])
    for at, entry in enumerate(entries):
        if isinstance(entry, Note):
            consequences = [later for later in range(at + 1, len(entries)) if entries[later].actor not in simulated]
            kept.update(range(max(0, at - _BEFORE_A_FAULT), at + 1), consequences[:_AFTER_A_FAULT])
    excerpt = Timeline(backend.timeline.start)
    for at in sorted(kept):
        excerpt.add(entries[at])
    left_out = len(entries) - len(kept)
    return str(excerpt) + (f"\n(and {left_out} more in the full timeline)" if left_out else "")


def headline(failure: BaseException) -> str:
    first_line = str(failure).strip().partition("\n")[0]
    if isinstance(failure, AssertionError):
        return first_line or "An assertion failed"
    return f"{type(failure).__name__}: {first_line}"


def _matters(entry: Write | Note) -> bool:
    if isinstance(entry, Note):
        return entry.kind == "fault"
    return entry.object.kind != "Event" and entry.actor not in ("kvtest", "seed", "kube-apiserver")
