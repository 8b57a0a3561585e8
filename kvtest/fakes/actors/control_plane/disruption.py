"""Keeps the status of PodDisruptionBudgets, which is all that the server's eviction rule goes by."""

from __future__ import annotations

from kvtest.api.core import Pod, PodDisruptionBudget
from kvtest.api.errors import NoSuchKind, NotFound
from kvtest.api.frozen import Json
from kvtest.api.objects import Object, OwnerReference, join_key
from kvtest.api.syntax.times import parse_time
from kvtest.api.wire import Request
from kvtest.fakes.actors.control_plane.census import Census, Tags
from kvtest.fakes.actors.control_plane.selecting import selected_by, selecting, selects
from kvtest.fakes.actors.edits import condition, share_of, with_conditions, write_status
from kvtest.runtime import Context, Controller

_EVICTION_SECONDS = 120
"""A pod whose eviction was granted counts as disrupted for this long, unless its deletion is seen."""
_UNMANAGED = (
    "Pods selected by this PodDisruptionBudget (selected pods: [{}]) were found to be unmanaged. As a result, the "
    "status of the PDB cannot be calculated correctly, which may result in undefined behavior. To account for these "
    'pods please set ".spec.minAvailable" field of the PDB to an integer value.'
)


class _NoScale(Exception):
    """A pod's controller does not say how many pods there should be."""


def _is_healthy(pod: Pod) -> bool:
    return not pod.deleting and pod.status.is_true("Ready")


def _tags(pod: Pod) -> Tags:
    return {"healthy": _is_healthy(pod), "unmanaged": not pod.controller, ("under", pod.controller.uid): pod.controller}


class DisruptionController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._budgets = self.watch(PodDisruptionBudget)
        self._pods = self.watch(Pod)
        self._budgets.on_change(self.enqueue)
        self._censuses: dict[str, Census[Pod]] = {}
        self._pods.subscribe(on_update=self._pod_replaced)
        self._pods.on_change(self._wake_budgets)

    def sync(self, key: str) -> None:
        budget = self._budgets.get(key)
        if budget is None:
            self._censuses.pop(key, None)
            return
        if not (pods := self._census(budget)):
            self.recorder.normal(budget, "NoPods", "No matching pods found")
        try:
            status = self._counts(budget, pods)
            allowed = status["disruptionsAllowed"] > 0
            verdict = condition("DisruptionAllowed", allowed, "SufficientPods" if allowed else "InsufficientPods")
        except _NoScale as problem:
            message = f"Failed to calculate the number of expected pods: {problem}"
            self.recorder.warning(budget, "CalculateExpectedPodCountFailed", message)
            status = {**budget.status.raw, "disruptionsAllowed": 0}
            verdict = condition("DisruptionAllowed", False, "SyncFailed", str(problem))
        old = budget.status.raw.get("conditions", ())
        status["conditions"] = with_conditions(old, [{"message": "", **verdict}], self.clock.now())
        if generation := status.get("observedGeneration"):
            status["conditions"] = [{**each, "observedGeneration": generation} for each in status["conditions"]]
        write_status(self.client, budget, status)

    def _census(self, budget: PodDisruptionBudget) -> Census[Pod]:
        def selected(key: str) -> Pod | None:
            pod = self._pods.get(key)
            return pod if pod and selects(budget, pod) else None

        census = self._censuses.get(budget.key)
        if census is None or not census.is_for(budget):
            census = self._censuses[budget.key] = Census(budget)
            census.touch([pod.key for pod in selected_by(budget, self._pods)])
        census.update(selected, _tags, self.clock.now())
        return census

    def _counts(self, budget: PodDisruptionBudget, pods: Census[Pod]) -> Json:
        expected, desired = self._expected_and_desired(budget, pods)
        disrupted = self._still_disrupted(budget, pods)
        healthy = pods.count("healthy") - sum(_is_healthy(pods[join_key(budget.namespace, name)]) for name in disrupted)
        return {
            "observedGeneration": budget.metadata.generation,
            "expectedPods": expected,
            "desiredHealthy": desired,
            "currentHealthy": healthy,
            "disruptionsAllowed": max(healthy - desired, 0) if expected else 0,
            **({"disruptedPods": disrupted} if disrupted else {}),
        }

    def _expected_and_desired(self, budget: PodDisruptionBudget, pods: Census[Pod]) -> tuple[int, int]:
        least, most_lost = budget.spec.min_available, budget.spec.max_unavailable
        if most_lost is not None:
            expected = self._scale_behind(budget, pods)
            return expected, max(expected - share_of(expected, most_lost, round_up=True), 0)
        if least is None:
            return 0, 0
        expected = len(pods) if isinstance(least, int) else self._scale_behind(budget, pods)
        return expected, share_of(expected, least, round_up=True)

    def _still_disrupted(self, budget: PodDisruptionBudget, pods: Census[Pod]) -> dict[str, str]:
        granted, disrupted = budget.status.disrupted_pods, {}
        for name in granted:
            if (pod := pods.get(join_key(budget.namespace, name))) and not pod.deleting:
                lapses = parse_time(granted[pod.name]) + _EVICTION_SECONDS
                if lapses > self.clock.now():
                    disrupted[pod.name] = granted[pod.name]
                    self.queue.add_at(budget.key, lapses)
        return disrupted

    def _scale_behind(self, budget: PodDisruptionBudget, pods: Census[Pod]) -> int:
        """How many pods their controllers want. Pods without a controller count for nothing."""
        if unmanaged := " ".join(pod.name for pod in pods.members("unmanaged")):
            self.recorder.warning(budget, "UnmanagedPods", _UNMANAGED.format(unmanaged))
        one_pod_each = [pods[pods.keys(tag)[-1]] for tag in pods.tags() if isinstance(tag, tuple)]
        return sum(dict(self._scale_of(pod.controller, pod) for pod in one_pod_each).values())

    def _scale_of(self, owner: OwnerReference, pod: Pod) -> tuple[str, int]:
        try:
            view = self.client.resolve(owner.kind, owner.api_version)
            found: Object = self.client.get(view, join_key(pod.namespace, owner.name))
            if owner.kind == "ReplicaSet" and found.controller.kind == "Deployment":
                return self._scale_of(found.controller, pod)
            place = (owner.api_version, view.KIND.resource, found.namespace, owner.name, "scale")
            scale = self.client.send(Request(self.client.caller, "get", *place)).body
        except (NoSuchKind, NotFound):
            raise _NoScale(f'found no controllers for pod "{pod.name}"') from None
        return owner.uid, scale["spec"].get("replicas", 0)

    def _wake_budgets(self, pod: Pod) -> None:
        """As on a real cluster (seen on 1.34), a budget does not notice a pod that is relabelled out of it."""
        for budget in self._recount(pod):
            self.enqueue(budget)

    def _pod_replaced(self, old: Pod, new: Pod) -> None:
        if self._censuses and old.labels != new.labels:
            self._recount(old)

    def _recount(self, pod: Pod) -> list[PodDisruptionBudget]:
        budgets = selecting(pod, self._budgets)
        for budget in budgets:
            if (census := self._censuses.get(budget.key)) is not None:
                census.touch([pod.key])
        return budgets
