"""The timeline as text: one line for each write, event or fault, with set-up and repeats folded."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from kvtest.api.frozen import Json
from kvtest.api.masking import printable
from kvtest.timeline.changes import describe
from kvtest.timeline.entries import Note, Write
from kvtest.timeline.styles import style_of

_SETTING_UP = ("kvtest", "seed")
_MOST_NAMES = 3
_LONGEST_CYCLE = 12
_LONGEST_TEXT = 240
_WIDEST_COLUMN = 60


class _Line(NamedTuple):
    time: float
    actor: str
    subject: str
    text: str

    @property
    def gist(self) -> tuple[str, str, str]:
        """Lines that differ only in counters and times are repeats."""
        return self.actor, self.subject, re.sub(r"(?<![A-Za-z-])\d+", "#", self.text)


def narrate(
    entries: Iterable[Write | Note], redact: Callable[[str], str], *, start: float, dropped: int, last: int | None
) -> str:
    """All of it, or only the `last` lines. Times are seconds on the cluster's clock since it was made."""
    lines = list(_folded(list(_lines(entries, redact)), start))
    left_out = max(0, len(lines) - last) if last is not None else 0
    rows = [(clock(line.time - start), *line[1:]) for line in lines[left_out:]]
    text = table([("TIME", "ACTOR", "OBJECT", "WHAT HAPPENED"), *rows]) if rows else "Nothing has happened."
    if omitted := left_out + dropped:
        return f"({omitted} earlier entries are left out)\n{text}"
    return text


def table(rows: Sequence[Sequence[str]]) -> str:
    """Aligned columns. Whatever a cell holds, it stays on its line and sends the terminal no control codes."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(len(cell) for cell in column if len(cell) <= _WIDEST_COLUMN) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def label(kind: str, metadata: Json, home: str = "default") -> str:
    namespace = metadata.get("namespace") or home
    prefix = "" if namespace == home else f"{namespace}/"
    return f"{style_of(kind).short_name or kind} {prefix}{metadata.get('name', '')}"


def is_set_up(entry: Write | Note) -> bool:
    return isinstance(entry, Write) and entry.actor in _SETTING_UP


def is_expiry(entry: Write | Note) -> bool:
    return isinstance(entry, Write) and entry.new is None and entry.object.kind == "Event"


def subject_of_event(obj: Json) -> Json | None:
    """The reference to what an Event is about; `None` for any other object."""
    return obj.get("involvedObject") or obj.get("regarding") if obj["kind"] == "Event" else None


def event_text(event: Json) -> str:
    return f"{event.get('type', 'Normal')} {event.get('reason', '')}: {event.get('message') or event.get('note', '')}"


def _lines(entries: Iterable[Write | Note], redact: Callable[[str], str]) -> Iterator[_Line]:
    for setting_up, run in groupby(entries, key=is_set_up):
        if setting_up:
            yield from _set_up([entry for entry in run if isinstance(entry, Write)])
        else:
            yield from (_line(entry, redact) for entry in run if not is_expiry(entry))


def _set_up(writes: list[Write]) -> Iterator[_Line]:
    """kvtest's own errands get a line for each kind, rather than for each write."""
    kinds: dict[str, dict[str, Write]] = {}
    for write in writes:
        kinds.setdefault(write.object.kind, {})[write.object.name] = write
    for kind, latest in kinds.items():
        names, write = list(latest), next(iter(latest.values()))
        if len(names) == 1:
            text = describe(None, write.new, str).replace("created", "set up")
            yield _Line(write.time, write.actor, label(kind, write.object.raw["metadata"]), text)
        else:
            text = f"set up {', '.join(names)}" if len(names) <= _MOST_NAMES else "set up"
            yield _Line(write.time, write.actor, f"{style_of(kind).short_name or kind} x{len(names)}", text)


def _line(entry: Write | Note, redact: Callable[[str], str]) -> _Line:
    if isinstance(entry, Note):
        return _Line(entry.time, entry.actor, entry.kind.upper(), _shortened(redact(entry.text)))
    obj = entry.object.raw
    if about := subject_of_event(obj):
        text = _shortened(f"event {redact(event_text(obj))}")
        return _Line(entry.time, entry.actor, label(about.get("kind", ""), about), text)
    return _Line(entry.time, entry.actor, label(obj["kind"], obj["metadata"]), describe(entry.old, entry.new, redact))


def _folded(lines: list[_Line], start: float) -> Iterator[_Line]:
    """Of a line or a cycle of lines that comes more than three times running, the first and last rounds are kept."""
    gists = [line.gist for line in lines]
    at = 0
    while at < len(lines):
        period, rounds = _cycle(gists, at)
        yield from lines[at : at + period]
        if rounds > 1:
            final = at + period * (rounds - 1)
            what = "the line above repeats" if period == 1 else f"the {period} lines above repeat"
            text = f"{what} {rounds - 2} more times, until {clock(lines[final - 1].time - start)}"
            yield _Line(lines[at + period].time, "", "...", text)
            yield from lines[final : final + period]
        at += period * rounds


def _cycle(gists: Sequence[object], at: int) -> tuple[int, int]:
    """The length and number of the rounds that start here."""
    for period in range(1, _LONGEST_CYCLE + 1):
        end = at + period
        while end < len(gists) and gists[end] == gists[end - period]:
            end += 1
        if (rounds := (end - at) // period) > 3:
            return period, rounds
    return 1, 1


def clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(max(seconds, 0) * 1000), 60_000)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{milliseconds / 1000:06.3f}"


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 3]}..."
