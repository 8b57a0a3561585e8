"""What happened on a cluster, in order. It keeps references only; differences are worked out when it is shown."""

from __future__ import annotations

import copy
from collections import deque
from collections.abc import Callable, Iterator

from kvtest.api.errors import KvtestWarning
from kvtest.api.masking import Secrets, redact, safe
from kvtest.timeline.entries import Note, NoteKind, Write
from kvtest.timeline.warning import Warner

CAPACITY = 5000


class Timeline:
    """Holds the latest entries, so that memory stays flat; `dropped` counts the rest."""

    def __init__(
        self, start: float, capacity: int | None = CAPACITY, *, now: Callable[[], float] | None = None
    ) -> None:
        self.start = start
        self.now = now or self._time_of_last_entry
        self.total = 0
        self._entries: deque[Write | Note] = deque(maxlen=capacity)
        self.secrets = Secrets()
        """All that were written, since a value may be quoted long after its entry was dropped."""
        self._said: set[tuple[str, str]] = set()
        self.warner = Warner()

    def start_afresh(self, *, capacity: int | None) -> None:
        """Forgets all entries, and counts times from now."""
        self.start, self.total, self._entries = self.now(), 0, deque(maxlen=capacity)

    def add(self, entry: Write | Note) -> None:
        self.total += 1
        self._entries.append(entry)
        if isinstance(entry, Write) and (entry.new or entry.old or {}).get("kind") == "Secret":
            for version in filter(None, (entry.old, entry.new)):
                self.secrets.learn(version)

    def note(self, actor: str, kind: NoteKind, text: str) -> None:
        self.add(Note(self.now(), actor, kind, text))

    def note_once(self, actor: str, kind: NoteKind, text: str) -> bool:
        """Whether it was new."""
        if is_new := (actor, text) not in self._said:
            self._said.add((actor, text))
            self.note(actor, kind, text)
        return is_new

    def warn(self, actor: str, text: str, category: type[KvtestWarning] = KvtestWarning) -> None:
        """Notes it and issues it, once for each actor and text. Safe on any thread and in any call: it never raises."""
        if self.note_once(actor, "warning", text):
            self.warner.issue(category(safe(self.redact(text))))

    def redact(self, text: str) -> str:
        """Knows this cluster's Secrets even after it has been closed."""
        return redact(text, self.secrets)

    @property
    def dropped(self) -> int:
        return self.total - len(self._entries)

    @property
    def writes(self) -> list[Write]:
        return [entry for entry in self if isinstance(entry, Write)]

    def __iter__(self) -> Iterator[Write | Note]:
        return iter(self._entries.copy())

    def __contains__(self, wanted: object) -> bool:
        """Without this, `"Pod" not in cluster.timeline` would always hold."""
        return wanted in self.text() if isinstance(wanted, str) else wanted in self._entries.copy()

    def text(self, last: int | None = None) -> str:
        """A table with repeats folded and credentials masked: all of it, or only its `last` lines."""
        from kvtest.timeline.narration import narrate

        return narrate(self, self.redact, start=self.start, dropped=self.dropped, last=last)

    def _time_of_last_entry(self) -> float:
        return self._entries[-1].time if self._entries else self.start

    def __str__(self) -> str:
        return self.text()


def part_after(timeline: Timeline, entries: int) -> Timeline:
    """A timeline of what came after so many entries, for showing. Its times count from the first of its own."""
    if not entries:
        return timeline
    part, kept = copy.copy(timeline), list(timeline)[max(0, entries - timeline.dropped) :]
    part.start = kept[0].time if kept else timeline.now()
    part.total, part._entries = timeline.total - entries, deque(kept)
    return part


def allow_repeats(timeline: Timeline) -> None:
    """What it notes or warns of only once, it may now say again."""
    timeline._said.clear()
