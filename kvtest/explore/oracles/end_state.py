"""At rest, an object is missing or a field differs from the undisturbed run's.

It looks at the families that the test or the code under test has written to, and at each as a whole.

Status and annotations tell how things came about as well as how they are, so a difference there counts only with
evidence: the field names a state, or it is stuck at a value that the undisturbed run passes through, or it is missing.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from kvtest.api.diffs import Difference
from kvtest.api.masking import masked, redact
from kvtest.cluster.call_faults import TEST
from kvtest.explore.oracles.allowances import END_STATE, advice
from kvtest.explore.oracles.comparison import Comparison, Run, name_of
from kvtest.explore.oracles.failure import EndStateDiffers
from kvtest.explore.oracles.fields import ANY_ITEM, Fields, Path, is_narrative, is_report, words_of
from kvtest.explore.oracles.record import Family, Life

__tracebackhide__ = True

_STATES = frozenset({"phase", "state", "status", "ready"})
_GAUGES = frozenset({"replicas", "ready", "available"})
_NAME = ("metadata", "name")
_MOST_SHOWN = 4
_LONGEST_VALUE = 80


class Noise(NamedTuple):
    """A field that differs between harmless runs: in its value, or also in whether it is there."""

    kind: str
    path: Path
    in_presence: bool
    """If so, it stands for all that is inside it too."""


def noise_between(one: Run, other: Run, *, is_reordered: bool) -> Iterator[Noise]:
    """A state that depends on the order of events is no noise, but just what is looked for."""
    for family in one.families:
        if len(one.survivors(family)) == len(other.survivors(family)):
            usual = one.fields_at_rest(family)
            for path, found, expected in _unequal(other.fields_at_rest(family), usual):
                if not (is_reordered or expected):  # a key is drawn, and will be yet another in the next run
                    yield Noise(family.kind, _known_part(path, usual), True)
                if not (is_reordered and _is_state(path)):
                    yield Noise(family.kind, path, len(found) != len(expected))


def _known_part(path: Path, known: Iterable[Path]) -> Path:
    starts = {other[:length] for other in known for length in range(1, len(other))}
    return next((path[:length] for length in range(len(path), 0, -1) if path[:length] in starts), path)


def same_end_state(comparison: Comparison, noise: frozenset[Noise]) -> None:
    run, undisturbed = comparison.run, comparison.undisturbed
    stages = max(len(run.record.stages), len(undisturbed.record.stages))
    if run.record.stages_shared_with(undisturbed.record, hurry_counts=True) < stages:
        return
    for family, lives in undisturbed.families.items():
        if family.kind in (*comparison.may_vary, "Lease") or comparison.allowances.cover(END_STATE, family.kind):
            continue
        if _is_ours(undisturbed, lives) or _is_ours(run, run.survivors(family)):
            _none_missing(comparison, family)
            _same_fields(comparison, family, noise)


def _is_ours(run: Run, lives: Iterable[Life]) -> bool:
    return any(step.actor == TEST or step.actor in run.record.under_test for life in lives for step in life.steps)


def _none_missing(comparison: Comparison, family: Family) -> None:
    run, undisturbed = comparison.run, comparison.undisturbed
    found, expected = run.survivors(family), [life for life in undisturbed.survivors(family) if not life.is_finished]
    if len(found) < len(expected):
        names = {run.blanker.text(name_of(life.birth)) for life in found}
        lacking = [name for life in expected if (name := undisturbed.blanker.text(name_of(life.birth))) not in names]
        ended = [life for life in run.lives if run.blanker.text(name_of(life.birth)) in lacking]
        raise EndStateDiffers(
            f"Missing at rest: {family}",
            f"There are {len(found)}, where the undisturbed run ends with {len(expected)}"
            f"{': no ' * bool(lacking)}{', '.join(lacking[:_MOST_SHOWN])}\n{advice(END_STATE, family.kind)}",
            [(life.deletion or life.steps[-1]).commit for life in ended[-_MOST_SHOWN:]],
        )


def _same_fields(comparison: Comparison, family: Family, noise: frozenset[Noise]) -> None:
    run, undisturbed, kind = comparison.run, comparison.undisturbed, family.kind
    mine, theirs = run.fields_at_rest(family), undisturbed.fields_at_rest(family)
    if mine == theirs or len(run.survivors(family)) != len(undisturbed.survivors(family)):
        return
    if Counter(mine.get(_NAME)) != Counter(theirs.get(_NAME)) and Noise(kind, _NAME, False) not in noise:
        return  # the work fell to other objects, as when two compete for one place
    paths = [
        path
        for path, found, expected in _unequal(mine, theirs)
        if noise.isdisjoint(Noise(kind, path[: end + 1], True) for end in range(len(path)))
        and not (Noise(kind, path, False) in noise and len(found) == len(expected))
        and not comparison.allowances.cover(END_STATE, kind, _spelt(path))
        and _counts(comparison, family, path, found, expected)
    ]
    if paths:
        raise _failure(comparison, family, sorted(paths, key=lambda path: (not _is_state(path), len(path), path)))


def _unequal(mine: Fields, theirs: Fields) -> Iterator[tuple[Path, list[Any], list[Any]]]:
    for path in theirs | mine:
        found, expected = mine.get(path, []), theirs.get(path, [])
        if found != expected and _unordered(found) != _unordered(expected):
            yield path, found, expected


def _unordered(values: list[Any]) -> Counter[object]:
    """A text may hold a list too."""
    return Counter(
        tuple(sorted(re.split(r"[\s,;\[\]{}]+", each))) if isinstance(each, str) else each for each in values
    )


def _counts(comparison: Comparison, family: Family, path: Path, found: list[Any], expected: list[Any]) -> bool:
    undisturbed = comparison.undisturbed
    histories = [undisturbed.history(life, path) for life in undisturbed.survivors(family)]
    passed_through = {value for history in histories for values in history for value in values}
    extra, lacking = Counter(found) - Counter(expected), Counter(expected) - Counter(found)
    if extra and lacking and extra.keys() <= undisturbed.names - passed_through:
        return False  # another object was chosen
    if not (is_report(path) or any(map(is_narrative, path))):
        return True
    if not (extra and lacking) and _says_nothing(path, extra or lacking):
        return False
    if all(map(_is_number, [*found, *expected])) and _GAUGES.isdisjoint(words_of(path[-1])):
        return any(map(_falls, histories))  # else it may be a counter
    if ANY_ITEM in path and len(found) >= len(expected) and set(found) & passed_through <= set(expected):
        return False  # a list of what has happened
    if not lacking:
        return not passed_through.isdisjoint(extra)
    return not extra or _is_state(path) or _is_number(found[0]) or not passed_through.isdisjoint(extra)


def _says_nothing(path: Path, values: Iterable[Any]) -> bool:
    """What is false or zero says the same as what is not there. A condition is judged by its status."""
    return set(values) <= {False, "False", "false"} or ("conditions" in path and path[-1] != "status")


def _is_state(path: Path) -> bool:
    return not _STATES.isdisjoint(words_of(path[-1])[-1:])


def _is_number(value: object) -> bool:
    return not isinstance(value, bool) and re.fullmatch(r"-?\d+(\.\d+)?", str(value)) is not None


def _falls(history: list[list[Any]]) -> bool:
    totals = (sum(float(value) for value in values if _is_number(value)) for values in history)
    return any(later < earlier for earlier, later in pairwise(totals))


def _spelt(path: Path) -> str:
    return Difference(path, None, None).field


def _failure(comparison: Comparison, family: Family, paths: list[Path]) -> EndStateDiffers:
    run, undisturbed, first = comparison.run, comparison.undisturbed, paths[0]
    twins = undisturbed.survivors(family)
    odd = _first_odd(run, family, first, [undisturbed.history(life, first)[-1] for life in twins])
    name = run.blanker.text(name_of(odd.birth))
    twin = next((life for life in twins if undisturbed.blanker.text(name_of(life.birth)) == name), twins[0])
    mine, theirs = _fit_to_show(run, odd), _fit_to_show(undisturbed, twin)
    lines = [
        f"{name_of(odd.birth)} has {_spelt(path)} {_shown(found, expected)}, "
        f"where the undisturbed run has {_shown(expected, found)}."
        for path in paths
        for found, expected in [(mine.get(path, []), theirs.get(path, []))]
        if found != expected or path == first
    ]
    history = pairwise([[], *run.history(odd, first)])
    changes = [step.commit for step, (before, after) in zip(odd.steps, history, strict=True) if before != after]
    return EndStateDiffers(
        f"Differs at rest: {_spelt(first)} of a {family.kind}",
        "\n".join([*lines[:_MOST_SHOWN], advice(END_STATE, family.kind, _spelt(first))]),
        changes[-2:],
    )


def _first_odd(run: Run, family: Family, path: Path, usual: list[list[object]]) -> Life:
    for life in run.survivors(family):
        if (values := run.history(life, path)[-1]) not in usual:
            break
        usual.remove(values)
    return life


def _fit_to_show(run: Run, life: Life) -> Fields:
    return run.blanker.fields([_redacted(masked(life.last))])


def _shown(values: list[Any], others: list[Any]) -> str:
    """Of a long list, only what the other lacks."""
    shown = values if len(values) <= _MOST_SHOWN else list((Counter(values) - Counter(others)).elements())
    words = [f"{value!r:.{_LONGEST_VALUE}}" for value in shown]
    if in_common := len(values) - len(shown):
        words.append(f"{in_common} items in common")
    return ", ".join(words) or "unset"


def _redacted(value: Any) -> Any:
    """A Secret's value must be hidden while it is whole, since blanking a part would disguise the rest."""
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_redacted, value))
    return redact(value) if isinstance(value, str) else value
