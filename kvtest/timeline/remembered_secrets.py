"""How long the value of a Secret stays masked.

- It does while any Secret that the store or the timeline holds has it.
- After that it may still be quoted, so the latest `RETIRED_BYTES` of such values are kept too.
- An older one is forgotten, unless an entry that the timeline still holds quotes it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from kvtest.api.frozen import Json
from kvtest.api.masking import Secrets

RETIRED_BYTES = 2_000_000
_OVERHEAD = 200
_SEARCHED = 4000
"""Of each text. A search goes character by character."""


class RememberedSecrets:
    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._holders: Counter[str] = Counter()
        self._retired: dict[str, None] = {}
        self._room = RETIRED_BYTES

    def hold(self, version: Json) -> None:
        self._secrets.learn(version)
        for value in _values(version):
            self._holders[value] += 1
            self._retired.pop(value, None)

    def release(self, version: Json, entries: Iterable[object]) -> None:
        """Undoes one `hold`. `entries` are those that can still be shown."""
        for value in _values(version):
            self._holders[value] -= 1
            if self._holders[value] <= 0:
                del self._holders[value]
                self._retired[value] = None
                self._room -= _OVERHEAD + len(value)
        if self._room < 0:
            self._forget_the_oldest(entries)

    def _forget_the_oldest(self, entries: Iterable[object]) -> None:
        self._room = spare = RETIRED_BYTES // 2
        oldest = {value for value in reversed(self._retired) if (spare := spare - _OVERHEAD - len(value)) < 0}
        unquoted = oldest - Secrets.quoted_among(oldest, _texts(entries))
        self._secrets.forget(unquoted)
        self._retired = {value: None for value in self._retired if value not in unquoted}


def _values(secret: Json) -> Iterable[str]:
    return filter(None, (secret.get("data") or {}).values())


def _texts(entries: Iterable[object]) -> set[str]:
    """Versions share most of their parts, and each is gone through once."""
    texts, seen, pending = set(), set(), list(entries)
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            texts.add(value[:_SEARCHED])
        elif isinstance(value, dict | list | tuple) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, dict):
                hidden = ("managedFields", "data" if value.get("kind") == "Secret" else "")
                value = [item for name, item in value.items() if name not in hidden]
            pending += value
    return texts
