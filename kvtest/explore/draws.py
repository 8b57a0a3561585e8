"""For a test that draws its actions: where faults fall, and how a failure shrinks."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from kvtest.cluster.actions.moves import Script
from kvtest.explore.attempt import Attempt
from kvtest.explore.heuristics import weight
from kvtest.explore.plans import Plan, Point, Strike, echoing, following
from kvtest.explore.shrink import shrink

_FAULTS = (3, 6, 10)
_MOST_FAULTS = 12
_FAMILIES = (1, 2, 3)
_MOST_TRIES = 150
"""Smaller scripts, each of which costs a few runs."""


def scattering(undisturbed: Sequence[Point], dice: random.Random) -> Plan:
    """A few faults of a few families, decided as the run goes, since the first one moves every action after it.

    Each site is as likely as any other to be struck, so a rare call is not lost among the common ones.
    """
    visits = Counter(point.site for point in undisturbed)
    weights = defaultdict(list)

    def odds(strike: Strike) -> float:
        return weight(strike) / (visits[strike.point.site] or 1)

    for strike in (Strike(point, effect) for point in undisturbed for effect in point.effects):
        weights[strike.family].append(odds(strike))
    families = dice.choices(list(weights), [max(each) for each in weights.values()], k=dice.choice(_FAMILIES))
    faults_each, left = dice.choice(_FAULTS) / len(families), _MOST_FAULTS
    rates = {family: faults_each / sum(weights[family]) for family in families}

    def plan(point: Point) -> str | None:
        nonlocal left
        for strike in (Strike(point, effect) for effect in point.effects if left):
            if (rate := rates.get(strike.family)) and dice.random() < rate * odds(strike):
                left -= 1
                return strike.effect
        return None

    return plan


def shrink_with_actions(failed: Attempt, run: Callable[[Script, Plan | None], Attempt]) -> Attempt:
    """Fewer faults, then fewer actions, then plainer pauses, until none of these gives the same failure."""

    def with_fewest_faults(attempt: Attempt) -> Attempt:
        return shrink(attempt, lambda plan: run(tuple(attempt.draw.moves), plan))

    def fails_alike(script: Script) -> Attempt | None:
        """A script that fails with no fault is of no use with faults: its replay would not get as far."""
        undisturbed = run(script, None)
        plans = _same_faults(smallest) if smallest.strikes and not undisturbed.failure else ()
        tries = (undisturbed,) if not plans else (run(script, plan) for plan in plans)
        return next((attempt for attempt in tries if attempt.failure and attempt.symptom == failed.symptom), None)

    smallest = with_fewest_faults(failed)
    tried = {tuple(smallest.draw.moves)}
    while len(tried) < _MOST_TRIES:
        script = next((script for script in _simpler_scripts(smallest) if script not in tried), None)
        if script is None:
            break
        tried.add(script)
        if smaller := fails_alike(script):
            smallest = with_fewest_faults(smaller)
    return smallest


def _same_faults(attempt: Attempt) -> list[Plan]:
    """With fewer actions, a point comes sooner, by a count that is not known: so one guess is every point like it."""
    alike = {point.fingerprint: effect for point, effect in attempt.strikes}

    def wherever_alike(point: Point) -> str | None:
        effect = alike.get(point.fingerprint)
        return effect if effect in point.effects and point.repeat < 3 else None

    return [echoing(attempt.strikes), following(attempt.struck), wherever_alike]


def _simpler_scripts(attempt: Attempt) -> Iterator[Script]:
    """Each is shorter, or as long and plainer, so shrinking ends."""
    moves = tuple(taken.move for taken in attempt.draw.taken)
    if len(moves) < len(attempt.draw.moves):
        yield moves
    size = 2 * len(moves)
    while size := size // 2:
        yield from (moves[: max(0, end - size)] + moves[end:] for end in range(len(moves), 0, -size))
    for at, move in enumerate(moves):
        before, after = moves[:at], moves[at + 1 :]
        if before and move.writes:  # the action goes, and its pause stays
            last = before[-1]
            writes, seconds = last.writes + move.writes, max(last.seconds, move.seconds)
            yield (*before[:-1], last._replace(writes=writes, seconds=seconds), *after)
        yield (*before, move._replace(races=False), *after)
