"""Stops a deleted task's copies. Their DataVolumes have no owner, so the garbage collector would leave them running.

It never raises: a task that could not be deleted would be worse than a copy that is left behind.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.forklift import Plan
from kvcontrollers.vmimport.forklift.scaffold_vm import claims_of
from kvcontrollers.vmimport.forklift.scaffolding import Scaffolding, recorded_plans
from kvtest.api.kubevirt import VirtualMachine
from kvtest.runtime import ApiError, Client, NoSuchKind

ATTEMPTS = 5
"""There will be no later pass, so a call that fails is tried again in this one."""

_log = logging.getLogger(__name__)


class Cleanup:
    def __init__(self, client: Client, scaffolding: Scaffolding) -> None:
        self._client = client
        self._scaffolding = scaffolding
        self._task = scaffolding.task
        self._plan_uids = recorded_plans(self._task)
        self._failed = False

    def run(self) -> None:
        for _ in range(ATTEMPTS):
            self._failed = False
            with self._logging_failure():
                self._delete_plans()
            with self._logging_failure():
                self._sweep()
            if not self._failed:
                return

    def _delete_plans(self) -> None:
        """First, so that Forklift makes no DataVolume behind the sweep."""
        for plan in self._scaffolding.all(Plan):
            self._plan_uids.append(plan.uid)
            with self._logging_failure():
                self._client.delete(plan)

    def _sweep(self) -> None:
        if not self._plan_uids:
            return
        selector = f"plan in ({','.join(dict.fromkeys(self._plan_uids))})"
        copies = self._client.list(DataVolume, self._task.namespace, labels=selector)
        finished = self._attached_claims() if copies else set()
        for copy in copies:
            if copy.name not in finished:
                with self._logging_failure():
                    self._client.delete(copy)

    def _attached_claims(self) -> set[str]:
        try:
            return {claim for vm in self._client.list(VirtualMachine, self._task.namespace) for claim in claims_of(vm)}
        except NoSuchKind:
            return set()

    @contextmanager
    def _logging_failure(self) -> Iterator[None]:
        try:
            yield
        except NoSuchKind:
            pass
        except ApiError as error:
            self._failed = True
            _log.warning("while cleaning up after %s: %s", self._task, error)
