"""Boils an object down to the fields that should be the same in every run.

- What is drawn or read from the clock is blanked wherever it appears: UIDs, hashes, times, addresses, the ends of
  generated names, and the names of nodes.
- The order of a list is dropped. Its items go by their name or type, if they have one.
- Bookkeeping is left out: fields whose names speak of errors, retries or times, and in a status messages and history.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias

from kvtest.api.frozen import Json
from kvtest.explore.oracles.record import Record

Path: TypeAlias = tuple[str, ...]
Fields: TypeAlias = dict[Path, list[Any]]
"""A path has several values where it leads through a list."""

BLANK, ANY_ITEM = "…", "*"
_ITS_NODE = "(its node)"
UID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_TIME = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d[:.-]\d\d(?:[:.-]\d\d)?(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)?"
    r"|\d\d:\d\d:\d\d(?:\.\d+)?|\d{8,}(?:[.T-]\d+)?\b"
)
_ADDRESS, _HASH = r"\b\d{1,3}(?:\.\d{1,3}){3}\b", r"\b(?=[a-f]*\d)[0-9a-f]{8,}\b"
_DRAWN = re.compile("|".join((UID, _TIME.pattern, _ADDRESS, _HASH)))
_WORD = re.compile(r"[a-z0-9]{5,}")
_NAME = re.compile(r"[a-z0-9][a-z0-9.-]*")
_WORDS_OF_A_KEY = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_BOOKKEEPING = re.compile(
    r"err|errors?|failures?|warnings?|retr(y|ies|ied)|attempts?|tries|restarts|backoff|counter|reconcile[ds]"
    r"|reconciliations?|syncs|times?|timestamps?|duration|elapsed|heartbeat|last|previous|generation|revision"
)
_NARRATIVE = re.compile(r"messages?|reason|history|logs?|events|steps|actions|transitions")
_METADATA = ("name", "namespace", "labels", "annotations", "finalizers", "ownerReferences")
_LONG_AGO = 1e9
"""A greater number may be a date."""


class Blanker:
    """For the objects of one run."""

    def __init__(self, record: Record) -> None:
        self._generated = record.generated.copy()
        self._nodes = record.nodes()
        self._blanked: dict[str, str] = {}

    def text(self, text: str) -> str:
        if (blanked := self._blanked.get(text)) is None:
            blanked = _without_drawn(text)
            if any(suffix in blanked for suffix in self._generated):
                blanked = _WORD.sub(self._without_suffix, blanked)
            if any(node in blanked for node in self._nodes):
                blanked = _NAME.sub(lambda name: BLANK if name[0] in self._nodes else name[0], blanked)
            self._blanked[text] = blanked
        return blanked

    def fields(self, objects: Iterable[Json]) -> Fields:
        """Those of all the objects together, so that it makes no difference which of them got which value."""
        found: Fields = defaultdict(list)
        for obj in objects:
            metadata, status = obj["metadata"], obj.get("status")
            node = status.get("nodeName") if isinstance(status, dict) else None
            self._gather(obj | {"metadata": {name: metadata.get(name) for name in _METADATA}}, (), found, node)
            if "deletionTimestamp" in metadata:
                found["metadata", "deletionTimestamp"].append("set")
            if isinstance(status, dict) and "observedGeneration" in status:
                is_current = status["observedGeneration"] == metadata.get("generation")
                found["status", "observedGeneration"].append("current" if is_current else "behind")
        return found

    def _gather(self, value: Any, path: Path, found: Fields, node: object) -> None:
        if node and value == node:  # which node it is makes no difference, but its fields should agree
            found[path].append(_ITS_NODE)
        elif isinstance(value, str):
            if value and not _TIME.fullmatch(value):  # a time may be missing after a crash, but a reference may not
                found[path].append(self.text(value))
        elif isinstance(value, dict):
            for key, item in value.items():
                if not _is_left_out(path, key):
                    self._gather(item, (*path, self.text(key)), found, node)
        elif isinstance(value, list):
            for item in value:
                name = item.get("name", item.get("type")) if isinstance(item, dict) else None
                if not (isinstance(name, str) and _is_left_out(path, name)):
                    self._gather(item, (*path, self.text(name) if isinstance(name, str) else ANY_ITEM), found, node)
        elif value is not None and abs(value) < _LONG_AGO:
            found[path].append(value)

    def _without_suffix(self, word: re.Match[str]) -> str:
        return word[0][:-5] + BLANK if word[0][-5:] in self._generated else word[0]


@lru_cache(maxsize=4096)
def words_of(key: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORDS_OF_A_KEY.findall(key.rpartition("/")[2]))


@lru_cache(maxsize=4096)
def is_narrative(key: str) -> bool:
    return any(map(_NARRATIVE.fullmatch, words_of(key)))


def is_report(path: Path) -> bool:
    """Whether it leads into a part where controllers say how things came about, as well as how they are."""
    return path[:1] == ("status",) or "annotations" in path


def _is_left_out(path: Path, key: str) -> bool:
    return _is_bookkeeping(key) or (is_narrative(key) and is_report(path))


@lru_cache(maxsize=4096)
def _is_bookkeeping(key: str) -> bool:
    words = words_of(key)
    if key.startswith("kopf.zalando.org/") or key == "kopf" or words[-2:] == ("resource", "version"):
        return True
    return words[-1:] == ("at",) or any(map(_BOOKKEEPING.fullmatch, words))


@lru_cache(maxsize=8192)
def _without_drawn(text: str) -> str:
    return _DRAWN.sub(BLANK, text)
