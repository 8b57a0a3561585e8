"""The two ways in which an import stops short, other than by an error that is worth retrying."""

from __future__ import annotations

from collections.abc import Iterable

from kvcontrollers.api.forklift import Finding


class Stopped(Exception):
    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message


class Refusal(Stopped):
    """The task, or one of its VMs, can never succeed."""


class Blocked(Stopped):
    """Nothing can be done until somebody else acts."""


def describe(findings: Iterable[Finding]) -> str:
    return "; ".join(f"{finding.type}: {finding.message}" for finding in findings)
