import copy
import json

import pytest

from kvtest.api.core import Container, Pod
from kvtest.api.frozen import ReadOnlyError, freeze
from kvtest.api.kubevirt import Vmi
from kvtest.api.objects import Condition, oldest_first, view_of


def test_absent_fields_read_as_empty_and_change_nothing():
    vmi = Vmi({})
    assert vmi.status.migration_state.target_node == ""
    assert not vmi.status.migration_state
    assert (vmi.labels, vmi.metadata.finalizers, vmi.spec.networks) == ({}, [], [])
    assert vmi.spec.termination_grace_period_seconds is None
    assert vmi.raw == {}


def test_writing_creates_the_parents():
    vmi = Vmi({})
    vmi.status.migration_state.target_node = "b"
    vmi.labels["app"] = "web"
    vmi.metadata.finalizers.append("hold")
    assert vmi.raw == {
        "status": {"migrationState": {"targetNode": "b"}},
        "metadata": {"labels": {"app": "web"}, "finalizers": ["hold"]},
    }


def test_empty_values_are_omitted_except_where_zero_means_something():
    vmi = Vmi({"status": {"nodeName": "a"}})
    vmi.status.node_name = ""
    vmi.status.migration_state.failed = False
    vmi.spec.termination_grace_period_seconds = 0
    assert vmi.raw == {"status": {}, "spec": {"terminationGracePeriodSeconds": 0}}


def test_undeclared_fields_survive_and_can_be_read():
    pod = Pod({"spec": {"dnsPolicy": "None", "hostIPC": True}}).copy()
    pod.spec.node_name = "a"
    assert pod.spec.host_ipc is True
    assert pod.raw["spec"] == {"dnsPolicy": "None", "hostIPC": True, "nodeName": "a"}


def test_lists_of_views_are_edited_in_place():
    pod = Pod({})
    containers = pod.spec.containers
    containers.append(Container(name="a"))
    containers.append(Container(name="b"))
    containers[0].image = "app"
    assert json.dumps(pod.raw) == '{"spec": {"containers": [{"name": "a", "image": "app"}, {"name": "b"}]}}'


def test_a_misspelt_field_names_the_nearest():
    with pytest.raises(AttributeError, match=r"no field 'nodname'\. Did you mean 'node_name'"):
        _ = Vmi().status.nodname
    with pytest.raises(AttributeError, match="Did you mean 'phase'"):
        Vmi().status.phaze = "Running"


@pytest.mark.parametrize(
    "change",
    [
        lambda pod: setattr(pod.spec, "node_name", "a"),
        lambda pod: setattr(pod.status, "phase", "Running"),
        lambda pod: pod.labels.update(a="b"),
        lambda pod: pod.annotations.update(a="b"),
        lambda pod: pod.spec.containers.clear(),
        lambda pod: setattr(pod.spec.containers[0], "image", "x"),
        lambda pod: pod.raw["spec"]["containers"].append({}),
    ],
)
def test_a_shared_object_refuses_every_change_and_says_to_copy(change):
    original = {"metadata": {"labels": {"x": "y"}}, "spec": {"containers": [{"name": "a"}]}}
    pod = Pod(freeze(original))
    with pytest.raises(ReadOnlyError, match="copy"):
        change(pod)
    change(pod.copy())
    change(copy.deepcopy(pod))
    assert pod.raw == original


def test_an_unknown_kind_is_read_and_written_by_name():
    widget = view_of({"apiVersion": "example.com/v1", "kind": "Widget", "spec": {"parts": [{"partID": 7}]}})
    assert widget.spec.parts[0].part_id == 7
    assert not widget.status.ready_replicas
    widget.status.ready_replicas = 2
    assert widget["status"] == {"readyReplicas": 2}


def test_a_condition_is_replaced_where_it_stands():
    status = Vmi().status
    for name, value in [("A", "False"), ("B", "True"), ("A", "True")]:
        status.set_condition(Condition(type=name, status=value))
    assert [(c.type, c.status) for c in status.conditions] == [("A", "True"), ("B", "True")]
    status.remove_condition("A")
    assert (status.is_true("A"), status.is_true("B")) == (False, True)


def test_each_phase_is_stamped_once():
    status = Vmi().status
    for phase, now in [("Pending", 0), ("Pending", 5), ("Running", 60.9)]:
        status.enter(phase, now)
    assert status.raw["phaseTransitionTimestamps"] == [
        {"phase": "Pending", "phaseTransitionTimestamp": "1970-01-01T00:00:00Z"},
        {"phase": "Running", "phaseTransitionTimestamp": "1970-01-01T00:01:00Z"},
    ]


def test_ties_in_age_are_broken_by_name():
    pods = [Pod(metadata={"name": name, "creationTimestamp": time}) for name, time in ["c1", "b2", "a2"]]
    assert [pod.name for pod in oldest_first(pods)] == ["c", "a", "b"]
