"""Operators that leave something wrong for good, and sound ones whose objects differ from run to run."""

import base64
import secrets
import uuid
from datetime import UTC, datetime

import pytest
from kubernetes.client import ApiException

from kvtest import Make
from kvtest.explore import harmless
from kvtest.runtime import Controller
from tests.explore.oracles.widgets import WIDGETS, child_of, install, report, resize, set_status, unless, widget


def marks_first(v1, custom, name, obj):
    if "status" not in obj:
        set_status(custom, obj, phase="Ready")
        unless(409, v1.create_namespaced_config_map, "default", {"metadata": child_of(obj, name=name)})


def fills_in_only_what_it_has_just_made(v1, custom, name, obj):
    if unless(409, v1.create_namespaced_secret, "default", {"metadata": child_of(obj, name=name)}):
        v1.patch_namespaced_secret(name, "default", {"stringData": {"key": "hunter2-hunter2"}})
    set_status(custom, obj, phase="Ready")


def clears_its_flag_only_once(custom, name, obj):
    if "status" not in obj:
        set_status(custom, obj, phase="Ready", upgrading=True)
        custom.patch_namespaced_custom_object_status(*WIDGETS, name, {"status": {"upgrading": None}})


def grows_by_a_step(v1, custom, name, obj):
    if "status" not in obj:
        unless(409, v1.create_namespaced_config_map, "default", {"metadata": {"name": name}, "data": {"seats": "0"}})
        seats = int(v1.read_namespaced_config_map(name, "default").data["seats"])
        v1.patch_namespaced_config_map(name, "default", {"data": {"seats": str(seats + 1)}})
        set_status(custom, obj, phase="Ready")


@pytest.mark.parametrize(
    ("operator", "wanted"),
    [
        (marks_first, "There are 0, where the undisturbed run ends with 1: no ConfigMap default/a\n"),
        (fills_in_only_what_it_has_just_made, "default/a has data.key unset, where the undisturbed run has '***'."),
        (clears_its_flag_only_once, "Widget default/a has status.upgrading True, where the undisturbed run has unset."),
        (grows_by_a_step, "ConfigMap default/a has data.seats '2', where the undisturbed run has '1'."),
    ],
)
def test_what_is_left_wrong_is_reported(operator, wanted):
    assert wanted in report(operator, install)


@pytest.mark.parametrize(
    ("narrowed_to", "is_silent"),
    [((), True), (("Widget",), True), (("Widget", "status"), True), (("Widget", "status.up"), False), (("cm",), False)],
)
def test_a_difference_can_be_allowed(narrowed_to, is_silent):
    told = report(clears_its_flag_only_once, install, 4, terms={"allowed": [("end-state", *narrowed_to)]})
    assert (told == "") is is_silent
    assert is_silent or '@pytest.mark.kvtest_allow("end-state", "Widget", "status.upgrading")' in told


@pytest.mark.parametrize(
    ("marker", "wanted"),
    [(("stall",), "Did you mean 'stalls'"), (("stalls", "a", "b"), "CONTROLLER"), (("end-state", "Widgit"), "Widget")],
)
def test_a_wrong_allowance_is_refused(marker, wanted):
    assert wanted in report(marks_first, install, terms={"allowed": [marker]})


def keeps_a_diary(v1, custom, name, obj):
    status, size = obj.get("status", {}), obj["spec"]["size"]
    if status.get("size") == size:
        return
    try:
        made = unless(409, v1.create_namespaced_config_map, "default", {"metadata": child_of(obj, name=name)})
    except ApiException as error:
        degraded = {"type": "Degraded", "status": "False", "reason": error.reason}
        set_status(custom, obj, lastError=error.reason, bumps=status.get("bumps", 0) + 1, conditions=[degraded])
        raise
    outcome = "Created" if made else "Adopted"
    diary = {"since": datetime.now(UTC).isoformat(), "how": outcome, "trail": [*status.get("trail", ()), outcome]}
    set_status(
        custom, obj, phase="Ready", size=size, passes=status.get("passes", 0) + 1, run=secrets.token_hex(2), **diary
    )


def draws_names_and_passwords(v1, custom, name, obj):
    made = v1.list_namespaced_secret("default").items
    if not made:
        metadata = child_of(obj, name=f"{name}-{secrets.token_hex(3)}", labels={"id": str(uuid.uuid4())})
        data = {"password": base64.b64encode(secrets.token_bytes(9)).decode()}
        made = [v1.create_namespaced_secret("default", {"metadata": metadata, "data": data})]
    settings = {
        "secret": made[0].metadata.name,
        "port": str(secrets.randbelow(60000)),
        f"k{secrets.token_hex(2)}": "on",
    }
    unless(409, v1.create_namespaced_config_map, "default", {"metadata": child_of(obj, name=name), "data": settings})
    set_status(custom, obj, phase="Ready", size=obj["spec"]["size"], secret=made[0].metadata.name)


@pytest.mark.parametrize("operator", [keeps_a_diary, draws_names_and_passwords])
def test_what_rightly_differs_between_runs_raises_no_alarm(operator):
    assert report(operator, resize, 16) == ""


def with_arguments(last_argument):
    def operator(v1, custom, name, obj):
        if not v1.list_namespaced_pod("default").items:
            container = {"name": "main", "image": "db", "args": [*"abcde", last_argument(obj)]}
            set_status(custom, obj, phase="Ready")
            v1.create_namespaced_pod("default", {"metadata": {"name": name}, "spec": {"containers": [container]}})

    return operator


def test_no_more_harmless_runs_are_made_than_it_takes_to_explain_a_difference():
    runs = []
    operator = with_arguments(lambda obj: f"--jitter={len(runs)}s")

    assert report(operator, lambda cluster: (runs.append(cluster), install(cluster)), 1) == ""
    assert len(runs) == 5  # two undisturbed, one disturbed, one harmless, and the one that is reported


class NotesWhatItFirstSees(Controller):
    def __init__(self, context):
        super().__init__(context)
        self.pods = self.watch("Pod")
        self.pods.on_change(self.enqueue)

    def sync(self, key):
        if "met" not in (pod := self.client.get(self.pods.kind, key)).labels:
            self.client.patch(pod, {"metadata": {"labels": {"met": pod.status.phase}}})


def test_a_difference_is_excused_if_slowness_at_that_very_moment_makes_it_too(monkeypatch):
    def run_a_pod(cluster):
        cluster.start("kubernetes")
        cluster.wait_for(cluster.create(Make(0).pod()), lambda pod: "met" in pod.labels)

    monkeypatch.setattr(harmless, "_SHARES_REORDERED", ())  # as if they had all missed it

    assert report(NotesWhatItFirstSees, run_a_pod, 12) == ""


def test_of_a_long_list_only_the_items_that_differ_are_shown():
    told = report(with_arguments(lambda obj: "--join" if "status" in obj else "--init"), install)
    assert "'--join', 5 items in common, where the undisturbed run has '--init', 5 items in common." in told


def test_it_makes_no_difference_which_node_is_chosen():
    def picks_a_node(v1, custom, name, obj):
        first, *_, last = v1.list_node().items
        unless(409, v1.create_namespaced_config_map, "default", {"metadata": {"name": name}})
        if "status" not in obj:
            taken = v1.read_namespaced_config_map(name, "default").data
            v1.patch_namespaced_config_map(name, "default", {"data": {"on": (last if taken else first).metadata.name}})
            set_status(custom, obj, phase="Ready")

    def install_on_nodes(cluster):
        cluster.start("kubernetes")
        install(cluster)

    assert report(picks_a_node, install_on_nodes, 10) == ""


def test_it_makes_no_difference_which_of_two_rivals_wins():
    def admits_one(v1, custom, name, obj):
        unless(
            409, v1.create_namespaced_config_map, "default", {"metadata": {"name": "lock"}, "data": {"holder": name}}
        )
        holder = v1.read_namespaced_config_map("lock", "default").data["holder"]
        set_status(custom, obj, phase="Ready" if holder == name else "Waiting")

    def compete(cluster):
        cluster.create(widget("a"))
        cluster.create(widget("b"))

    assert report(admits_one, compete, 16) == ""
