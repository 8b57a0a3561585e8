"""The VMImportTask controller: one pass over a task.

- It watches nothing of Forklift's and polls instead, so it runs whether Forklift comes before it, after it or never.
- One VM's errors hold up no other.
- A terminal event is emitted only once that outcome has been stored.
"""

from __future__ import annotations

from contextlib import suppress

from kvcontrollers.api.forklift import Migration
from kvcontrollers.vmimport import names
from kvcontrollers.vmimport.cleanup import Cleanup
from kvcontrollers.vmimport.errors import Blocked, Refusal
from kvcontrollers.vmimport.forklift.https import HttpsRoute
from kvcontrollers.vmimport.forklift.inventory import Inventory, Route
from kvcontrollers.vmimport.forklift.scaffolding import Scaffolding
from kvcontrollers.vmimport.kinds import Phase, TaskStatus, VMImportSource, VMImportTask, VmStatus
from kvcontrollers.vmimport.settings import Settings
from kvcontrollers.vmimport.vm import VmImport
from kvtest.api.objects import join_key
from kvtest.api.syntax.times import format_time
from kvtest.runtime import ApiError, Conflict, Context, Controller, NoSuchKind, NotFound, Retry

_UNDER_WAY = (Phase.PENDING, Phase.VALIDATING, Phase.TRANSFERRING, Phase.CREATING)


class TaskController(Controller):
    def __init__(self, context: Context, settings: Settings, route: Route | None = None) -> None:
        super().__init__(context)
        self._settings = settings
        self._inventory = Inventory(route or HttpsRoute(settings, self.client))
        self._sources = self.watch(VMImportSource)
        self._tasks = self.watch(VMImportTask)
        self._tasks.on_change(self.enqueue)

    def sync(self, key: str) -> None:
        task = self._tasks.get(key)
        if task is None:
            return
        if task.deleting:
            self._release(task)
            return
        if names.FINALIZER not in task.metadata.finalizers:
            task = task.copy()
            task.metadata.finalizers.append(names.FINALIZER)
            task = self.client.update(task)
        if not task.status.terminal:
            self._run(Scaffolding(self.client, task))

    def _release(self, task: VMImportTask) -> None:
        if names.FINALIZER not in task.metadata.finalizers:
            return
        Cleanup(self.client, Scaffolding(self.client, task)).run()
        task = task.copy()
        task.metadata.finalizers.remove(names.FINALIZER)
        with suppress(Conflict, NotFound):  # the write that won starts another pass
            self.client.update(task)

    def _run(self, scaffolding: Scaffolding) -> None:
        task = scaffolding.task
        status = task.status.copy()
        status.observed_generation = task.metadata.generation
        source_problem = self._source_problem(task)
        try:
            self._prepare(scaffolding, status, source_problem)
        except Blocked as blocked:
            self._hold(task, status, blocked)
        except Refusal as refusal:
            self._abort(task, status, refusal)
        else:
            self._advance(scaffolding, status, source_problem)

    def _source_problem(self, task: VMImportTask) -> str:
        name = task.spec.source_ref.name
        if not name:
            return "spec.sourceRef.name is empty"
        key = join_key(task.namespace, name)
        source = self._sources.get(key)
        if task.status.is_true("Validated") and not (source and source.status.is_true("Ready")):
            source = self.client.find(VMImportSource, key)  # this pass may be the last, and its verdict would stay
        if source is None:
            return f'VMImportSource "{name}" does not exist'
        ready = source.status.condition("Ready")
        if ready.status == "True":
            return ""
        return f'VMImportSource "{name}" is not ready' + (f": {ready.reason}: {ready.message}" if ready else "")

    def _prepare(self, scaffolding: Scaffolding, status: TaskStatus, source_problem: str) -> None:
        if source_problem:
            if not scaffolding.all(Migration):
                raise Blocked("SourceNotReady", source_problem)
            self._judge(status, "SourceNotReady", source_problem)
            return
        storage_class = scaffolding.storage_class()
        _check_ids(scaffolding.task)
        status.started_at = status.started_at or format_time(self.clock.now())
        try:
            scaffolding.ensure_maps(storage_class)
        except NoSuchKind:
            raise Blocked("ForkliftNotInstalled", "Forklift is not installed") from None
        status.message = ""
        status.report("Validated", True, "Validated", "the source is ready", self.clock.now())

    def _hold(self, task: VMImportTask, status: TaskStatus, blocked: Blocked) -> None:
        status.phase = Phase.PENDING
        self._judge(status, blocked.reason, blocked.message)
        with suppress(Conflict):
            self._store(task, status)
        self.queue.add_after(task.key, self._settings.pending_poll)

    def _abort(self, task: VMImportTask, status: TaskStatus, refusal: Refusal) -> None:
        status.phase = Phase.FAILED
        self._judge(status, refusal.reason, refusal.message)
        with suppress(Conflict):
            self._conclude(task, status, refusal.reason)

    def _advance(self, scaffolding: Scaffolding, status: TaskStatus, source_problem: str) -> None:
        entries, errors = [], []
        for request in scaffolding.task.spec.vms:
            vm = VmImport(self.client, self._inventory, scaffolding, request)
            try:
                entries.append(vm.advance(source_problem))
            except (ApiError, Retry) as error:
                entries.append(vm.stalled_by(error))
                errors.append(error)
        task = scaffolding.task
        status.vms, status.phase = entries, overall_phase(entries)
        if status.terminal:
            status.message = _summary(entries)
            self._conclude(task, status, "Imported" if status.phase == Phase.SUCCEEDED else "ImportFailed")
            return
        self._store(task, status)
        if entries:  # even with errors, whose back-off soon grows too long for the healthy VMs
            self.queue.add_after(task.key, self._settings.transfer_poll)
        if errors:
            raise errors[0]

    def _conclude(self, task: VMImportTask, status: TaskStatus, reason: str) -> None:
        status.completed_at = format_time(self.clock.now())
        self._store(task, status)
        self.recorder.record(task, "Normal" if status.phase == Phase.SUCCEEDED else "Warning", reason, status.message)

    def _judge(self, status: TaskStatus, reason: str, message: str) -> None:
        status.message = message
        status.report("Validated", False, reason, message, self.clock.now())

    def _store(self, task: VMImportTask, status: TaskStatus) -> None:
        if status != task.status:
            task = task.copy()
            task.status = status
            self.client.update_status(task)


def overall_phase(entries: list[VmStatus]) -> str:
    """That of the unfinished VM that has come furthest, so it may fall back when that one finishes."""
    unfinished = [entry.phase for entry in entries if not entry.terminal]
    if unfinished or not entries:
        return next((phase for phase in reversed(_UNDER_WAY) if phase in unfinished), Phase.PENDING)
    return Phase.FAILED if any(entry.phase == Phase.FAILED for entry in entries) else Phase.SUCCEEDED


def _summary(entries: list[VmStatus]) -> str:
    failures = sorted(f"{entry.id}: {entry.message}" for entry in entries if entry.phase == Phase.FAILED)
    if failures:
        return f"{len(failures)} of {len(entries)} VM(s) failed — {'; '.join(failures)}"
    return f"imported {len(entries)} VM(s)"


def _check_ids(task: VMImportTask) -> None:
    seen: dict[str, str] = {}
    for vm in task.spec.vms:
        slug = names.slug(vm.id)
        if slug in seen:
            raise Refusal("InvalidSpec", f'the ids "{seen[slug]}" and "{vm.id}" are too alike to share a task')
        seen[slug] = vm.id
