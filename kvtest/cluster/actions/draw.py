"""Carries out a test's drawn actions.

- The same seed and number give the same moves, as long as the same actions turn out to apply.
- `moves` has every move that was tried, so a draw that is given them as its script repeats this one exactly.
"""

from __future__ import annotations

import inspect
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import chain, islice
from typing import NamedTuple, TypeAlias, TypeVar

from kvtest.api.answers import require_done, require_plain
from kvtest.api.errors import AlreadyExists, Conflict, NoSuchKind, NotFound, UsageError
from kvtest.api.masking import printable
from kvtest.api.objects import Object
from kvtest.cluster.actions.moves import ALL_WRITES, Move, Script, code_of, random_moves
from kvtest.cluster.backend import Backend
from kvtest.cluster.call_faults import TEST
from kvtest.timeline.entries import Note
from kvtest.timeline.recording import Timeline

T = TypeVar("T")
MOST_ACTIONS = 200
_TRIES_PER_ACTION = 3
_IDLE = "draw_actions did nothing, since no action had anything to pick. Create some objects first."


class _NothingToPick(BaseException):
    """Not an `Exception`, so that the action's own handlers let it pass."""


class Pick:
    """What an action is given: `pick(options)` is one of them. If there is none, the action ends there, unmade."""

    def __init__(self, move: Move) -> None:
        self._move = move
        self._picked: list[str] = []

    def __call__(self, options: Iterable[T]) -> T:
        def rank(entry: tuple[int, T]) -> float:
            """An object goes by its key, so that it is still picked when shrinking has taken others away."""
            place, option = entry
            identity = option.key if isinstance(option, Object) else place
            luck = self._move.luck if self._picked else self._move.aim
            return random.Random(f"{luck}/{len(self._picked)}/{identity}").random()

        ordered = sorted(options, key=repr) if isinstance(options, set | frozenset) else options
        if (found := min(enumerate(ordered), key=rank, default=None)) is None:
            raise _NothingToPick
        self._picked.append(_label(found[1]))
        return found[1]


Action: TypeAlias = Callable[[Pick], object] | Callable[[], object]


class Taken(NamedTuple):
    move: Move
    note: Note


class Draw:
    def __init__(self, seed: int, number: int = 0, script: Script | None = None) -> None:
        self.calls = 0
        self.moves: list[Move] = []
        self.taken: list[Taken] = []
        """The moves whose actions applied."""
        self._dice = f"{seed}/{number}"
        self._script = script
        self._is_the_usual_draw = number == 0 and script is None

    def run(self, backend: Backend, actions: Sequence[Action], count: int) -> None:
        __tracebackhide__ = True
        if type(count) is not int or not 0 <= count <= MOST_ACTIONS:
            raise UsageError(f"count= is a whole number from 0 to {MOST_ACTIONS}, not {count!r:.80}")
        by_code = _by_code(actions)
        call, self.calls, before = self.calls, self.calls + 1, len(self.taken)
        for move in self._moves(call, [action.__name__ for action in actions], count):
            if move.action in by_code:
                self.moves.append(move)
                self._make(backend, move, by_code[move.action])
            if self._script is None and len(self.taken) == before + count:
                return
        if self._is_the_usual_draw:
            backend.doubts.at_end(lambda: "" if self.taken or not self.moves else _IDLE, about=Draw)

    def listing(self, timeline: Timeline) -> str:
        """A numbered line for each action, with how soon the next one came."""
        lines = (f"{n:2}. {note.text}{_manner(move)}" for n, (move, note) in enumerate(self.taken, 1))
        return "\n".join(printable(timeline.redact(line)) for line in lines)

    def _moves(self, call: int, names: Sequence[str], count: int) -> Iterator[Move]:
        """If the few actions of this draw seldom apply, all the others get a chance."""
        if self._script is not None:
            return (move for move in self._script if move.call == call)
        dice, tries = random.Random(f"{self._dice}/{call}"), _TRIES_PER_ACTION * count
        few, every = random_moves(call, names, dice, swarms=True), random_moves(call, names, dice, swarms=False)
        return chain(islice(few, tries), islice(every, tries + (count and _TRIES_PER_ACTION * len(names))))

    def _make(self, backend: Backend, move: Move, action: Callable[..., object]) -> None:
        __tracebackhide__ = True
        try:
            with backend.waiter.racing() if move.races else nullcontext():
                self._act(backend, move, action)
        except _NothingToPick:
            return
        backend.waiter.run_for(move.writes, move.seconds)

    def _act(self, backend: Backend, move: Move, action: Callable[..., object]) -> None:
        __tracebackhide__ = True
        pick, outcome, applied = Pick(move), "", True
        try:
            with backend.doubts.by_chance():
                require_done(action(pick) if inspect.signature(action).parameters else action(), action)
        except _NothingToPick:
            applied = False
            raise
        except NoSuchKind:
            raise
        except (AlreadyExists, Conflict, NotFound) as lost_race:
            outcome = f", which is refused: {type(lost_race).__name__}"
        finally:
            if applied:
                text = f"{action.__name__}({', '.join(pick._picked)}){outcome}"
                note = Note(backend.timeline.now(), TEST, "action", text)
                backend.timeline.add(note)
                self.taken.append(Taken(move, note))


def _by_code(actions: Sequence[Action]) -> Mapping[int, Action]:
    __tracebackhide__ = True
    if not actions:
        raise UsageError("draw_actions was given no actions. Pass functions: cluster.draw_actions(create, delete)")
    found: dict[int, Action] = {}
    for action in actions:
        require_plain(action, "an action")
        if not (name := getattr(action, "__name__", "")).isidentifier():
            raise UsageError(f"reports and tokens know an action by its name, and {action!r:.80} has none. Use def.")
        if found.setdefault(code_of(name), action) != action:
            raise UsageError(f"two actions go by the name {name}. Rename one.")
    return found


def _manner(move: Move) -> str:
    race = ", unseen by the syncs that are under way" * move.races
    if move.writes >= ALL_WRITES:
        return f"{race}; then {move.seconds} s pass"
    return f"{race}; then up to {move.writes} write{'s' * (move.writes != 1)}" if move.writes else race


def _label(option: object) -> str:
    if isinstance(option, Object):
        return str(option)
    return getattr(option, "__name__", None) or f"{option!r:.60}"
