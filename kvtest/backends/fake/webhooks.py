"""Joins a fake server to the webhooks that it calls, and puts what they say on the timeline."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from kvtest.api.frozen import EMPTY
from kvtest.fakes.apiserver.webhooks.answers import Answer, CallFailed
from kvtest.fakes.apiserver.webhooks.client import Post, Verdict, WebhookClient
from kvtest.fakes.loop.scheduler import Loop
from kvtest.fakes.loop.turn import NO_COMPANY
from kvtest.timeline.recording import Timeline

if TYPE_CHECKING:
    from kvtest.fakes.transports.webhook_calls import WebhookCalls


class WebhookLink:
    """It costs nothing until the first call."""

    def __init__(self, client: WebhookClient, loop: Loop, timeline: Timeline) -> None:
        self._loop = loop
        self._timeline = timeline
        self._lock = threading.Lock()
        self._calls: WebhookCalls | None = None
        self._closed = False
        client.send, client.on_verdict, client.on_skip = self._send, self._note, partial(timeline.warn, "kvtest")

    def close(self) -> None:
        with self._lock:
            calls, self._calls, self._closed = self._calls, None, True
        if calls:
            calls.close()

    def _send(self, posts: Sequence[Post]) -> list[Answer | CallFailed]:
        """The webhook may be a program on the loop, which must run to answer."""
        from kvtest.fakes.threads.callbacks import with_programs_running
        from kvtest.fakes.threads.group import unscheduled
        from kvtest.fakes.transports.webhook_calls import WebhookCalls

        def exchange() -> list[Answer | CallFailed]:
            with unscheduled():
                with self._lock:
                    if self._closed:
                        return [post.refused() for post in posts]
                    self._calls = self._calls or WebhookCalls()
                    NO_COMPANY.add(self._calls.thread)
                    outcomes = self._calls.start(posts)
                return [outcome.result() for outcome in outcomes]

        return with_programs_running(self._loop, exchange)

    def _note(self, verdict: Verdict) -> None:
        from kvtest.timeline.changes import describe
        from kvtest.timeline.narration import label

        request, timeline = verdict.request, self._timeline
        obj = request["object"] or request["oldObject"]
        if obj["kind"] == "Secret":  # it may never be stored, and the webhook may quote it
            for version in filter(None, (obj, verdict.patched)):
                timeline.secrets.learn(version)
        metadata = obj.get("metadata", EMPTY)
        subject = label(obj["kind"], {**metadata, "name": metadata.get("name") or f"{metadata.get('generateName')}*"})
        words = (verdict.outcome, request["operation"].lower(), subject, request.get("subResource"))
        text = " ".join(filter(None, words)) + (" (dry run)" if request["dryRun"] else "")
        detail = describe(obj, verdict.patched, timeline.redact) if verdict.patched else verdict.why
        timeline.note(verdict.webhook, "webhook", f"{text}: {detail}" if detail else text)
