"""Everything in which a row's outcome differs from what the row lists, in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import isclose
from unittest.mock import ANY

from kvtest.api.frozen import Json
from kvtest.api.objects import Object
from kvtest.fakes.recorder import describe as describe_event
from kvtest.schema import Schema
from kvtest.schema.partials import loose_matches
from kvtest.tables.case import Case, ExpectedEvent
from kvtest.tables.stage import Stage
from kvtest.tables.writes import (
    ExpectedRead,
    ExpectedWrite,
    MadeWrite,
    changed_fields,
    describe,
    describe_read,
    is_same_call,
    wrong_fields,
)


def complaints(case: Case, stage: Stage, key: str, error: Exception | None) -> Iterator[str]:
    yield from _about_error(case.error, error)
    yield from _about_writes(case, stage)
    if case.reads is not None:
        yield from _about_reads(case.reads, stage)
    if case.events is not ANY:
        yield from _about_events(case, stage)
    if case.queues is not ANY:
        yield from _about_queue(case, stage, key)


def doubts(case: Case, stage: Stage, key: str, schema_of: Callable[[Json], Schema | None]) -> Iterator[str]:
    """What a row that has passed may have passed by."""
    keys = {obj.name: stage.key(obj) for obj in (*case.given, *case.cached, *case.live)}
    if isinstance(case.sync, str) and keys.get(key, key) != key:
        yield f"nothing has the key {key!r}, so nothing was synced. Write sync={keys[key]!r}, or pass the object."
    for expected in (_translated(write, stage) for write in case.writes):
        for made in stage.writes:
            if expected.fields and is_same_call(expected, made) and not wrong_fields(expected, made):
                yield from loose_matches(expected.fields, made.after, schema_of(made.after), empty_is_exact=True)


def _about_error(expected: bool | str | type[Exception], error: Exception | None) -> Iterator[str]:
    if error is None:
        if expected:
            yield "expected an error, but the sync succeeded"
    elif not expected:
        yield f"unexpected error: {type(error).__name__}: {error}"
    elif isinstance(expected, str) and expected not in str(error):
        yield f"expected an error saying {expected!r}, got: {error}"
    elif isinstance(expected, type) and not isinstance(error, expected):
        yield f"expected {expected.__name__}, got {type(error).__name__}: {error}"


def _about_writes(case: Case, stage: Stage) -> Iterator[str]:
    unclaimed = dict(enumerate(stage.writes))
    order = []
    for expected in (_translated(write, stage) for write in case.writes):
        same_call = {at: wrong_fields(expected, made) for at, made in unclaimed.items() if is_same_call(expected, made)}
        if not same_call:
            yield f"missing write: {describe(expected)}"
            continue
        nearest = min(same_call, key=lambda at: len(same_call[at]))
        made = unclaimed.pop(nearest)
        order.append(nearest)
        if same_call[nearest]:
            yield _with_fields(f"wrong write: {made}", same_call[nearest])
    for made in unclaimed.values():
        yield _with_fields(f"unexpected write: {made}", changed_fields(made, {}))
    if order != sorted(order) and not case.any_order:
        yield _with_fields("the writes came in another order", stage.writes)


def _about_reads(expected: Sequence[ExpectedRead], stage: Stage) -> Iterator[str]:
    listed = Counter(map(describe_read, expected))
    made = Counter(f"{read.verb} {stage.kind_of(read)} {read.name}".rstrip() for read in stage.reads)
    yield from (f"missing read: {read}" for read in (listed - made).elements())
    yield from (f"unexpected read: {read}" for read in (made - listed).elements())


def _about_events(case: Case, stage: Stage) -> Iterator[str]:
    unclaimed = {id(event): event for event in stage.recorder}
    listed = [ExpectedEvent(entry) if isinstance(entry, str) else entry for entry in case.events]
    for what, on, message in sorted(listed, key=lambda entry: not (entry.on or entry.message)):
        about = stage.seeder.translate(on) if on else None
        found = next((e for e in stage.recorder.find(what, on=about, message=message) if id(e) in unclaimed), None)
        if found:
            del unclaimed[id(found)]
        else:
            yield f"missing event: {what}" + (f" on {about}" if on else "") + (f" saying {message!r}" * bool(message))
    yield from (f"unexpected event: {describe_event(event)}" for event in unclaimed.values())


def _about_queue(case: Case, stage: Stage, key: str) -> Iterator[str]:
    queue, now = stage.controller.queue, stage.clock.now()
    queued = {name: due - now for name, due in queue.delayed.items()} | dict.fromkeys(queue.ready, 0.0)
    if case.requeue is ANY and case.queues is None:
        queued.setdefault(key, 0.0)
    expected = [key] * (case.requeue is not None) if case.queues is None else map(stage.key, case.queues)
    delay = case.requeue or 0
    for name in expected:
        if name not in queued:
            yield f"{name} was not queued"
        elif (actual := queued.pop(name)) != delay and not isclose(actual, delay, abs_tol=1e-3):
            yield f"{name} was queued after {actual:g} s, not {delay:g} s"
    yield from (f"unexpected requeue of {name} after {seconds:g} s" for name, seconds in queued.items())


def _translated(write: ExpectedWrite, stage: Stage) -> ExpectedWrite:
    target = stage.seeder.translate(write.target) if isinstance(write.target, Object) else write.target
    return replace(write, target=target, fields=stage.seeder.translate_json(write.fields))


def _with_fields(headline: str, lines: list[str] | list[MadeWrite]) -> str:
    return "\n".join([headline, *(f"    {line}" for line in lines)])
