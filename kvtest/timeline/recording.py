"""What happened on a cluster, in order. It keeps references only; differences are worked out when it is shown."""

from __future__ import annotations

import copy
import threading
from collections import deque
from collections.abc import Callable, Iterator

from kvtest.api.errors import KvtestWarning
from kvtest.api.masking import Secrets, redact, safe
from kvtest.api.sizes import Scales
from kvtest.timeline.entries import Note, NoteKind, Write
from kvtest.timeline.remembered_secrets import RememberedSecrets
from kvtest.timeline.warning import Warner

CAPACITY = 5000
MOST_BYTES = 48_000_000
_SECRET_WEIGHT = 8
"""Once a text has been searched for a Secret's value, that takes up so many times its length."""


class Timeline:
    """Holds the latest entries, up to `capacity` and `MOST_BYTES`, or else all. `dropped` counts the rest."""

    def __init__(
        self, start: float, capacity: int | None = CAPACITY, *, now: Callable[[], float] | None = None
    ) -> None:
        self.start = start
        self.now = now or self._time_of_last_entry
        self.total = 0
        self._entries: deque[Write | Note] = deque()
        self._capacity = capacity
        self._sizes: deque[int] = deque()
        self._bytes = 0
        self._scales = Scales()
        self._adding = threading.RLock()
        self.secrets = Secrets()
        self._remembered = RememberedSecrets(self.secrets)
        self._said: dict[int, None] = {}
        self.warner = Warner()

    def start_afresh(self, *, capacity: int | None) -> None:
        """Forgets all entries, and counts times from now."""
        with self._adding:
            self.start, self.total, self._capacity = self.now(), 0, capacity
            self._entries, self._sizes, self._bytes = deque(), deque(), 0

    def add(self, entry: Write | Note) -> None:
        with self._adding:
            size = len(entry.text) if isinstance(entry, Note) else self._scales.weigh(entry.old, entry.new)
            if isinstance(entry, Write) and _is_about_a_secret(entry):
                size *= _SECRET_WEIGHT
                self.secrets.learn(entry.old or {})
                self._remembered.hold(entry.new or {})
            self.total += 1
            self._entries.append(entry)
            self._sizes.append(size)
            self._bytes += size
            while self._capacity is not None and (len(self._entries) > self._capacity or self._bytes > MOST_BYTES):
                self._bytes -= self._sizes.popleft()
                dropped = self._entries.popleft()
                if isinstance(dropped, Write) and dropped.old and _is_about_a_secret(dropped):
                    self._remembered.release(dropped.old, self._entries)

    def note(self, actor: str, kind: NoteKind, text: str) -> None:
        self.add(Note(self.now(), actor, kind, text))

    def note_once(self, actor: str, kind: NoteKind, text: str) -> bool:
        """Whether it was new."""
        with self._adding:
            if is_new := hash((actor, text)) not in self._said:
                self._said[hash((actor, text))] = None
                if len(self._said) > CAPACITY:
                    del self._said[next(iter(self._said))]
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


def _is_about_a_secret(write: Write) -> bool:
    return (write.new or write.old or {}).get("kind") == "Secret"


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
