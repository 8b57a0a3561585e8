"""The fates that virt-handler obeys, and the steps before which it can be held."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum


class Step(StrEnum):
    """Each is one write to the VMI."""

    START_GUEST = "start-guest"
    STOP_GUEST = "stop-guest"
    PREPARE_TARGET = "prepare-target"
    START_TRANSFER = "start-transfer"
    FINISH_TRANSFER = "finish-transfer"
    SWITCH_NODE = "switch-node"
    COMPLETE = "complete"
    CLEAN_UP = "clean-up"
    FAIL_TRANSFER = "fail-transfer"
    START_ABORT = "start-abort"
    FINISH_ABORT = "finish-abort"


@dataclass(frozen=True)
class Hold:
    before: Step


@dataclass(frozen=True)
class GuestStop:
    crashes: bool


class IgnoredShutdown:
    """The guest runs on until its grace period ends."""


@dataclass(frozen=True)
class FailedTransfer:
    reason: str
    times: int | None = None
    _struck: list[str] = field(default_factory=list)

    def strikes(self, migration_uid: str) -> bool:
        if migration_uid not in self._struck and (self.times is None or len(self._struck) < self.times):
            self._struck.append(migration_uid)
        return migration_uid in self._struck


class FailedMemoryHotplug:
    """A migration succeeds, but the guest does not get the memory that it was for."""


class NoGuestAgent:
    """The guest's agent is not connected."""


class Lingering:
    """A launcher that has no guest any more does not exit."""
