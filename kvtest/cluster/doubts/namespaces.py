"""A list in a misspelt namespace is empty, just as a test that expects nothing there would have it."""

from __future__ import annotations

from kvtest.api.core import Namespace
from kvtest.api.errors import did_you_mean
from kvtest.runtime.client import Client
from kvtest.timeline.recording import Timeline


def if_never_a_namespace(name: str, admin: Client, timeline: Timeline) -> str:
    """Ask when the test ends: one that came later, or that has been deleted, is no mistake."""
    if timeline.dropped or admin.find(Namespace, name):
        return ""
    if any((write.object.kind, write.object.name) == ("Namespace", name) for write in timeline.writes):
        return ""
    hint = did_you_mean(name, [each.name for each in admin.list(Namespace)]) or " Create it first."
    return f"list found nothing in the namespace {name!r}, which never existed.{hint}"
