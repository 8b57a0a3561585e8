"""Rules of thumb for which faults expose bugs. They steer the search, and know nothing of any controller."""

from __future__ import annotations

from kvtest.explore.effects import MADE_ANEW
from kvtest.explore.plans import WHILE_HELD, Strike

_WEIGHTS = {
    "lose-reply": 16.0,
    "lag": 10.0,
    "refuse 500": 9.0,
    "recreate": 8.0,
    "crash-after": 6.0,
    "gap": 6.0,
    "timer": 6.0,
    "mishap": 4.0,
    "long-delay": 4.0,
    "stall": 3.0,
    "overtake all": 3.0,
    "overlap": 3.0,
    "time-out": 1.5,
    "late-reply": 1.0,
    "already-deleted": 1.0,
    "stale-restart": 1.0,
    "overtake one": 0.7,
    "crash-before": 0.7,
    "refuse": 0.4,
    "resync": 0.3,
    "restart": 0.3,
}
_SETTING_A_STAGE = ("gap", "timer")
_TELLING, _RELATED = 50.0, 3.0


def weight(strike: Strike) -> float:
    """How likely it is to expose a bug, relative to other effects."""
    if strike.effect == "refuse 500" and strike.point.site.startswith(("get ", "list ")):
        return _WEIGHTS["refuse"]  # the time-out of a read stands for all its failures
    if strike.family == "stale-restart" and strike.effect.endswith(MADE_ANEW):
        return _WEIGHTS["lose-reply"]  # the new object may be taken for the old
    may_be_done_twice = strike.effect == "lose-reply" and strike.point.site.startswith("create ")
    return (_WEIGHTS.get(strike.effect) or _WEIGHTS[strike.family]) * (_RELATED if may_be_done_twice else 1)


def weight_as_opener(strike: Strike) -> float:
    """The same, when other faults are to follow."""
    return weight(strike) * (_RELATED if strike.effect in _SETTING_A_STAGE else 1)


def affinity(earlier: Strike, later: Strike) -> float:
    """How many times likelier that is after an earlier strike."""
    same_cache = earlier.point.cache is not None and earlier.point.cache == later.point.cache
    match earlier.family, later.family:
        case "lose-reply", "lag" if same_cache:  # the sender cannot tell whether its write landed; its cache says no
            return _TELLING
        case "lag" | "gap", "timer" if later.point.site == WHILE_HELD:  # a controller that polls acts on what has gone
            return _TELLING
        case "timer", "overtake" if later.effect == "overtake all":  # the early sync races with what was under way
            return _TELLING
        case "gap", "recreate":  # a deletion and a creation are seen as one update
            return _TELLING
        case ("gap", "mishap") | ("recreate", "gap"):  # an object comes or goes while nobody is looking
            return _RELATED
    return _RELATED if same_cache else 1.0
