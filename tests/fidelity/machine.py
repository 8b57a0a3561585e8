"""A state machine that sends each random request to two servers, and holds them to the same answer."""

import difflib
import itertools
import json
import re
from collections import Counter

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from tests.fidelity.edits import DEMANDS, EDITS, SAMPLES
from tests.fidelity.guards import GUARDS
from tests.fidelity.sides import CLUSTER_WIDE, LAST, POLICIES, without_times

_SETTINGS = settings(
    max_examples=10,
    stateful_step_count=50,
    deadline=None,
    database=None,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
_SCALED = ("deployments", "replicasets", "statefulsets", "gadgets")
_CREATED_THROUGH_STATUS = ("services", "validatingadmissionpolicies")
_MOST_GUARDED = (*["pods"] * 5, *["persistentvolumeclaims"] * 2, "services")
_ADMISSION = {
    "pod security refused": "violates PodSecurity",
    "pod security warned": "would violate PodSecurity",
    "limits defaulted": "LimitRanger plugin set.*'code': 201",
    "limits refused": "(usage|ratio) per ",
    "quota refused": "(exceeded|failed) quota",
    "policy refused": "denied request",
    "policy warned": "Validation failed for",
}
"""The tally also counts the answers that match each of these."""


def often(usual, *rare):
    return st.sampled_from([usual] * 3 * len(rare) + list(rare))


names = often("a", "b")
managers = st.sampled_from(["one", "two"])
write_options = often({}, {"dryRun": "All"}, {"fieldValidation": "Strict"})
selectors = st.sampled_from(["", "app=a", "app!=b", "app in (a,b),!tier"])
subresources = often("", "status")


def _difference(first, second):
    lines = (json.dumps(answer, indent=1).splitlines() for answer in (first, second))
    return "\n".join(difflib.unified_diff(*lines, lineterm=""))


class Comparison(RuleBasedStateMachine):
    """Each run keeps to one resource and two names, so that its requests meet."""

    def __init__(self, sides, tally):
        super().__init__()
        self.sides, self.tally = sides, tally
        self.resource = None

    def agree(self, ask):
        first, second = (ask(side) for side in self.sides)
        self.tally["requests"] += 1
        self.tally[first.get("code") if isinstance(first, dict) else "sequences"] += 1
        self.tally.update(act for act, pattern in _ADMISSION.items() if re.search(pattern, str(first)))
        if stamped := self.sides[1].stamped:  # a listed difference
            first, second = (without_times(answer, stamped) for answer in (first, second))
        assert first == second, _difference(first, second)

    def send(self, verb, *target, body=None, **more):
        """`body` may be a function of the side, for what holds that side's own uids and versions."""
        creates = self.resource in _CREATED_THROUGH_STATUS and "status" in target
        if creates and not self.sides[0].find(self.resource, target[0]):
            return  # a listed difference, after which the two would have nothing in common

        def ask(side):
            content = body(side) if callable(body) else body
            return side.answer(side.request(verb, self.resource, *target, body=content, **more))

        self.agree(ask)

    def edit(self, data):
        return data.draw(EDITS[self.resource])

    @initialize(
        resource=st.sampled_from([*sorted(SAMPLES), *_MOST_GUARDED]),
        guards=st.sampled_from([(), (), GUARDS, GUARDS, *((each,) for each in GUARDS)]),
        judged=often(True, False),
    )
    def begin(self, resource, guards, judged):
        if judged and resource in DEMANDS:
            guards = {*guards, "limits", "pod-security"}
        if not self.sides[0].has_policies:
            resource, guards = "pods" if resource in POLICIES else resource, set(guards) - {"policy"}
        self.resource, self.guards = resource, () if resource in CLUSTER_WIDE else guards
        for side in self.sides:
            side.guard(self.guards)
        self.restore("a")

    @rule(name=names)
    def restore(self, name):
        self.send("create", body=lambda side: side.new(self.resource, name))

    @rule(data=st.data(), name=st.sampled_from(["b", "b", "a", "Bad_Name"]), by=managers, params=write_options)
    def create(self, data, name, by, params):
        edit = self.edit(data)
        self.send("create", body=lambda side: edit.on(side.new(self.resource, name)), by=by, params=params)

    @precondition(lambda self: self.resource in DEMANDS)
    @rule(data=st.data(), name=names, params=often({"dryRun": "All"}, {}))
    def demand(self, data, name, params):
        for edit in data.draw(st.lists(DEMANDS[self.resource], min_size=4, max_size=4)):
            self.send("create", body=lambda side, edit=edit: edit.on(side.new(self.resource, "c")), params=params)
        self.send("patch", name, body=edit.as_merge_patch(SAMPLES[self.resource]), patch_type="strategic")
        self.send("delete", "c", body={"gracePeriodSeconds": 0})

    @rule(data=st.data(), name=names, part=subresources, age=often(0, 1), by=managers, params=write_options)
    def update(self, data, name, part, age, by, params):
        edit = self.edit(data)
        self.send(
            "update",
            name,
            part,
            body=lambda side: edit.on(side.remembered(self.resource, name, age)),
            by=by,
            params=params,
        )

    @rule(data=st.data(), name=names, part=subresources, by=managers, params=write_options)
    def overwrite(self, data, name, part, by, params):
        edit = self.edit(data)
        self.send("update", name, part, body=lambda side: edit.on(side.new(self.resource, name)), by=by, params=params)

    @rule(
        data=st.data(),
        name=names,
        part=subresources,
        how=st.sampled_from(["merge", "strategic"]),
        by=managers,
        params=write_options,
    )
    def merge(self, data, name, part, how, by, params):
        patch = self.edit(data).as_merge_patch(SAMPLES[self.resource])
        self.send("patch", name, part, body=patch, patch_type=how, by=by, params=params)

    @rule(
        data=st.data(),
        name=names,
        part=subresources,
        operation=st.sampled_from(["add", "replace", "test"]),
        by=managers,
    )
    def json_patch(self, data, name, part, operation, by):
        self.send("patch", name, part, body=self.edit(data).as_json_patch(operation), patch_type="json", by=by)

    @rule(data=st.data(), name=names, part=subresources, by=managers, force=st.booleans())
    def apply(self, data, name, part, by, force):
        edit, params = self.edit(data), {"fieldManager": by, "force": str(force).lower()}
        self.send(
            "patch",
            name,
            part,
            body=lambda side: edit.on(side.new(self.resource, name)),
            patch_type="apply",
            params=params,
        )

    @rule(name=names, replicas=st.integers(-1, 3), by=managers)
    def scale(self, name, replicas, by):
        current = self.sides[0].find(self.resource, name).get("spec", {}).get("replicas")
        if self.resource in _SCALED and replicas != current:  # scaling to the same count is a listed difference
            self.send("patch", name, "scale", body={"spec": {"replicas": replicas}}, by=by)
            self.send("get", name)

    @rule(name=names, part=subresources)
    def get(self, name, part):
        self.send("get", name, part)

    @rule(
        labels=selectors | st.just("app in a"),
        fields=often("", "metadata.name!=a", "status.phase=Running", "type=Opaque"),
    )
    def list(self, labels, fields):
        self.send("list", params={"labelSelector": labels, "fieldSelector": fields})

    @rule(labels=selectors)
    def page(self, labels):
        self.agree(lambda side: side.pages(self.resource, {"labelSelector": labels, "limit": "1"}))

    @rule(
        name=names,
        options=often({}, *({"propagationPolicy": policy} for policy in ("Background", "Foreground", "Orphan", "Soon")))
        | st.sampled_from([{"gracePeriodSeconds": 0}, {"gracePeriodSeconds": 600}, {"dryRun": ["All"]}]),
        guard=often(None, "uid", "resourceVersion"),
        age=st.integers(0, 1),
    )
    def delete(self, name, options, guard, age):
        def body(side):
            known = side.remembered(self.resource, name, age)["metadata"]
            return options | {"preconditions": {guard: known[guard]}} if guard in known else options

        self.send("delete", name, body=body)

    @rule(labels=st.sampled_from(["tier", "app=b"]))
    def delete_collection(self, labels):
        self.send("deletecollection", params={"labelSelector": labels})

    def teardown(self):
        if self.resource is None:
            return
        try:
            if "quota" in self.guards:
                self.agree(lambda side: side.answer(side.request("get", "resourcequotas", "setup")))
                for side in self.sides:
                    side.lift_quota()
            self.restore(LAST)
            for selector in ("", "app=a"):
                self.agree(lambda side, selector=selector: side.history(self.resource, selector))
        finally:
            for side in self.sides if self.resource in (*CLUSTER_WIDE, "services") else ():
                side.clear(self.resource)


def compare(open_sides, requests, first_seed=0, *, shrink=True):
    """Run until that many requests have been compared. Returns how many were, in all and by status code."""
    tally, namespaces = Counter(), (f"fidelity-{number}" for number in itertools.count())
    phases = [Phase.generate, Phase.shrink] if shrink else [Phase.generate]
    seeds = itertools.count(first_seed)
    while tally["requests"] < requests:

        @seed(next(seeds))
        def machine():
            return Comparison(open_sides(next(namespaces)), tally)

        run_state_machine_as_test(machine, settings=settings(_SETTINGS, phases=phases))
    return tally
