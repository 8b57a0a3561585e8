"""What `wait_for` waits for, and what it says when that never comes."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from kvtest.api.answers import Warn, is_true, require_plain, source_of
from kvtest.api.diffs import contains
from kvtest.api.errors import UsageError, WaitTimeout, did_you_mean
from kvtest.api.frozen import Json
from kvtest.api.masking import masked_field, printable, redact
from kvtest.api.objects import Object
from kvtest.schema.conditions import ConditionUses
from kvtest.timeline.entries import Write
from kvtest.timeline.recording import Timeline
from kvtest.timeline.summaries import status_of, summarise

Until: TypeAlias = Json | Callable[[Any], object] | Literal["gone"]

T = TypeVar("T")

_MOST_BUSY_LINES = 12


@dataclass(frozen=True)
class Goal:
    text: str
    reached_by: Callable[[Object | None], bool]
    partial: Json | None = None


@dataclass(frozen=True)
class Wait(Generic[T]):
    what: str
    holds: Callable[[], bool]
    last_seen: Callable[[], str]
    outcome: Callable[[], T]
    """From the last time that it held."""
    gone: bool = False
    held_unseen: Callable[[], bool] = lambda: False
    """Once time has run out: whether it held in a state that `holds` skipped."""


def for_object(target: Object, goal: Goal, find: Callable[[], Object | None], *, gone: bool) -> Wait[Any]:
    seen: dict[bool, Object | None] = {}
    missed = ""

    def holds() -> bool:
        nonlocal missed
        obj = find()
        try:
            holding, missed = goal.reached_by(obj), ""
        except LookupError as error:  # `obj.raw["status"]["phase"]`, before anybody has written a status
            holding, missed = False, f"; the predicate raised {error!r}"
        seen[holding] = obj
        return holding

    def outcome() -> Object | None:
        reached = seen[True]
        return None if reached is None or gone else reached.copy()

    def last_seen() -> str:
        obj = seen.get(False)
        return summarise(obj) + missed + _misspelt(goal.partial, None if obj is None else obj.raw)

    return Wait(f"{target} {goal.text}", holds, last_seen, outcome, gone)


def doubting(wait: Wait[T], doubts: Callable[[T], Iterable[str]], warn: Warn) -> Wait[T]:
    """Once it has ended, warns of each way in which it may have ended too easily."""

    def outcome() -> T:
        reached = wait.outcome()
        for doubt in doubts(reached):
            warn(f"In the wait for {wait.what}: {doubt}")
        return reached

    return replace(wait, outcome=outcome)


def if_it_never_existed(target: Object, timeline: Timeline) -> Iterator[str]:
    written = (entry.object for entry in timeline if isinstance(entry, Write))
    if not (target.uid or timeline.dropped) and not any(
        (obj.kind, obj.key) == (target.kind, target.key) for obj in written
    ):
        yield "it never existed. Pass the object that create returned, or first wait for it to exist."


def for_probe(probe: Callable[[], T], warn: Warn) -> Wait[T]:
    require_plain(probe, "a probe")
    answers: dict[bool, T] = {}

    def holds() -> bool:
        answer = probe()
        holding = is_true(answer, probe, warn)
        answers[holding] = answer
        return holding

    return Wait(source_of(probe), holds, lambda: redact(repr(answers.get(False)))[:300], lambda: answers[True])


def excusing_misses(wait: Wait[T], conditions: ConditionUses) -> Wait[T]:
    """A wait for `not status.condition("Paused")` rightly finds the condition true many times before it ends."""

    def holds() -> bool:
        before = len(conditions.tested)
        if not (holding := wait.holds()):
            conditions.forget_tests(keep=before)
        return holding

    return replace(wait, holds=holds)


def goal(target: Object, until: Until | None, phase: str | None, condition: str | None, warn: Warn) -> Goal:
    """All that was asked for must hold at once. With nothing asked, the object must exist."""
    if until == "gone":
        if phase or condition:
            raise UsageError("an object that is gone has no phase or condition; wait for one thing at a time")
        return Goal("to be gone", lambda obj: obj is None or target.uid not in ("", obj.uid))
    if isinstance(until, str):
        raise UsageError(f"cannot wait for {until!r}. Did you mean phase={until!r}, condition={until!r} or 'gone'?")
    if not isinstance(phase, str | None) or not isinstance(condition, str | None):
        raise UsageError("a phase or a condition is one string; to wait for any of several, pass a predicate")
    if not (until is None or isinstance(until, dict) or callable(until)):
        raise UsageError(f"cannot wait for {until!r:.80}: pass a partial object, a predicate or 'gone'")
    tests: dict[str, Callable[[Any], object]] = {}
    if phase is not None:
        tests[f"to reach phase {phase}"] = lambda obj: contains(obj.raw, {"status": {"phase": phase}})
    if condition is not None:
        name, _, value = condition.partition("=")
        tests[f"to have {name}={value or 'True'}"] = lambda obj: (
            status_of(obj).condition(name).status == (value or "True")
        )
    if isinstance(until, dict):
        shown = {name: masked_field(target.kind, [name], value) for name, value in until.items()}
        tests[f"to match {json.dumps(shown, default=str)}"] = lambda obj: contains(obj.raw, until)
    elif until is not None:
        require_plain(until, "a predicate")
        tests[f"to satisfy {source_of(until)}"] = lambda obj: is_true(until(obj), until, warn)
    text, partial = " and ".join(tests) or "to exist", until if isinstance(until, dict) else None
    return Goal(text, lambda obj: obj is not None and all(test(obj) for test in tests.values()), partial)


def _misspelt(wanted: object, found: object) -> str:
    """Points out a list that is too short, or a field that is absent where one of nearly that name is present."""
    if not (isinstance(wanted, dict) and isinstance(found, dict)):
        return ""
    for name, value in wanted.items():
        alike = (other for other in found.keys() - wanted.keys() if abs(len(other) - len(str(name))) <= 2)
        if name not in found and (hint := did_you_mean(str(name), alike)):
            return f". It has no field {name!r}.{hint}"
        if isinstance(value, list) and isinstance(items := found.get(name), list) and len(items) < len(value):
            return (
                f". Each of the {len(value)} items wanted in {name} needs a match of its own, and it has {len(items)}"
            )
        if deeper := _misspelt(value, found.get(name)):
            return deeper
    return ""


def timed_out(waited_for: str, seconds: float, virtual: bool, last_seen: str, busy: Iterable[str]) -> WaitTimeout:
    sentence = last_seen if last_seen.endswith("?") else f"{last_seen}."
    lines = [f"Waited {seconds:g} {'virtual ' if virtual else ''}seconds for {waited_for}.", f"Last seen: {sentence}"]
    work = [f"  {printable(redact(line))}" for line in islice(busy, _MOST_BUSY_LINES)]
    return WaitTimeout("\n".join([*lines, "Still busy:" if work else "Nobody has anything left to do.", *work]))
