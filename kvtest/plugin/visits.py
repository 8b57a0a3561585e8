"""Which clusters a test uses, and where its part of each one's timeline begins."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import pytest

if TYPE_CHECKING:
    from kvtest.bundles.base import Bundle
    from kvtest.cluster.harness import Harness
    from kvtest.timeline.recording import Timeline

SHARED = ("session_cluster", "module_cluster")
"""The widest comes first."""


class Visit(NamedTuple):
    harness: Harness
    entries_before: int = 0

    @property
    def timeline(self) -> Timeline:
        from kvtest.timeline.recording import part_after

        return part_after(self.harness.backend.timeline, self.entries_before)


_VISITS: pytest.StashKey[dict[str, Visit]] = pytest.StashKey()


def of(item: pytest.Item) -> dict[str, Visit]:
    """By the names of their fixtures. The test's own cluster, if it has one, comes last."""
    return item.stash.setdefault(_VISITS, {})


def bundles_of(item: pytest.Item) -> list[Bundle]:
    return [bundle for visit in reversed(of(item).values()) for bundle in visit.harness.started.bundles.values()]


def forget(item: pytest.Item) -> None:
    if _VISITS in item.stash:
        del item.stash[_VISITS]


def shared_by(item: pytest.Item) -> list[str]:
    return [name for name in SHARED if name in getattr(item, "fixturenames", ())]


def needs_of(node: Any) -> list[str]:
    return [need for marker in node.iter_markers("kvtest_needs") for need in marker.args]
