"""Puts the page together.

It loads nothing, and its policy lets only its own script and styles run. Text from the cluster travels as JSON, and
the script only ever makes text nodes of it.
"""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from kvtest.report.steps import Steps
from kvtest.timeline.recording import Timeline

_SCRIPTS = ("elements.js", "chart.js", "log.js", "page.js")


def render(
    timeline: Timeline, *, title: str, facts: Sequence[str] = (), failure: str = "", namespace: str = "default"
) -> str:
    """The page, in ASCII. Objects in `namespace` are named without it."""
    redact = timeline.redact
    told = Steps(timeline, redact, namespace)
    run = {
        "title": redact(title),
        "facts": [redact(fact) for fact in facts],
        "failure": redact(failure),
        "dropped": timeline.dropped,
        "objects": told.objects,
        "steps": told.steps,
    }
    style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
    return Template(_asset("page.html")).substitute(
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; base-uri 'none'",
        style=style,
        script=script,
        run=json.dumps(run, separators=(",", ":")).replace("<", r"\u003c"),  # so that no text can close its element
    )


def _asset(name: str) -> str:
    return files("kvtest.report").joinpath(name).read_text(encoding="ascii")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
