"""The fates that a kubelet obeys."""

from __future__ import annotations

from dataclasses import dataclass, field

KILLED = 137


@dataclass(frozen=True)
class Pending:
    """Containers that have not started stay waiting."""

    reason: str


@dataclass(frozen=True)
class Unready:
    container: str = ""


class NoContainerStatuses:
    """The pod is reported `Running` before anything is said of its containers."""


class Terminating:
    """The kubelet does nothing about the pod's deletion."""


@dataclass(frozen=True)
class Exit:
    code: int
    after: float = 0.0
    """Seconds from the container's start or from the decree, whichever is later. Infinite for never."""
    container: str = ""
    """By default all but the init containers."""
    message: str = ""
    once: bool = False
    _struck: dict[tuple[str, str], int] = field(default_factory=dict)

    def ends_run(self, pod_uid: str, container: str, run: int) -> bool:
        return not self.once or self._struck.setdefault((pod_uid, container), run) == run


class StaleRunning:
    """The pod's phase stays `Running` after its containers have ended."""


@dataclass(frozen=True)
class LogLine:
    text: str
    container: str = ""
    written: set[str] = field(default_factory=set)
    """The UIDs of the pods that have logged it."""


class Dead:
    """A node's fate: nothing on it runs or reports."""
