"""Calls that the controllers must not make, since a cluster has thousands of guests."""

from contextlib import contextmanager
from functools import partial

import pytest

from e2e.guests import claim, force_out, rests_at, start

pytestmark = [
    pytest.mark.kvtest_needs("own-controllers", "deterministic-loop"),
    pytest.mark.kvtest_explore(0),  # after a fault, a controller is right to look again
]


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


@contextmanager
def never(cluster, actor, verb, *kinds, beyond=0):
    made = []
    watches = [cluster.faults.before(verb, kind, partial(made.append, kind), by=actor, skip=beyond) for kind in kinds]
    yield
    cluster.settle()
    for watch in watches:
        watch.clear()
    assert not made, f"{actor} had no need to {verb} {made}"


def touch(cluster, obj):
    cluster.patch(obj, {"metadata": {"annotations": {"looked-at": "again"}}})


def test_guests_that_run_or_wait_are_not_polled(cluster, make, kubevirt):
    unbound = cluster.create(claim("unbound", "none"))
    forced, _ = start(cluster, make.vmi(), make.vmi())
    with cluster.kubernetes.keep_terminating():
        force_out(cluster, forced)
        cluster.create(make.vmi(name=forced.name))
        cluster.create(make.vmi(disks=[unbound, "missing"]))
        cluster.clock.advance(15)

        with never(cluster, "vmi-controller", "list", "Pod"):
            cluster.clock.advance(15)


def test_pods_that_are_no_guests_launcher_wake_nobody(cluster, make):
    [vmi] = start(cluster, make.vmi())
    cluster.settle()

    with never(cluster, "vmi-controller", "list", "Pod"):
        cluster.create(make.pod(labels={"kubevirt.io": "virt-launcher"}))
        cluster.create(make.pod(labels={"kubevirt.io": "hotplug-disk"}, annotations={"kubevirt.io/domain": vmi.name}))


def test_a_guest_that_has_not_changed_costs_one_list_and_no_write(cluster, make):
    vmi = cluster.create(make.vmi(disks=["missing"]))
    cluster.settle()

    with never(cluster, "vmi-controller", "write", "vmi"), never(cluster, "vmi-controller", "list", "Pod", beyond=1):
        touch(cluster, vmi)
    [vmi] = start(cluster, make.vmi())
    cluster.settle()
    with never(cluster, "vmi-controller", "write", "vmi"):
        touch(cluster, vmi)


def test_a_running_vm_is_followed_from_the_cache(cluster, make, kubevirt):
    data = cluster.create(claim("data", cluster.create(make.storage_class()).name))
    vm = rests_at(cluster, cluster.create(make.vm(make.vmi(disks=[data]))), "Running")

    with never(cluster, "vm-controller", "get", "vm", "vmi", "PersistentVolumeClaim"):
        with never(cluster, "vm-controller", "write", "vm/status"):
            touch(cluster, vm)
        kubevirt.pause(vm)


def test_a_vm_with_nothing_to_start_or_stop_is_followed_from_the_cache(cluster, make, kubevirt):
    halted = rests_at(cluster, cluster.create(make.vm(run_strategy="Halted")), "Stopped")
    ending = rests_at(cluster, cluster.create(make.vm()), "Running")
    vmi = cluster.patch(cluster.get("vmi", ending.name), {"metadata": {"finalizers": ["example.com/audit"]}})
    cluster.delete(vmi)
    rests_at(cluster, ending, "Stopped")

    with never(cluster, "vm-controller", "get", "vm", "vmi"):
        touch(cluster, halted)
        touch(cluster, ending)

    cluster.patch(vmi, {"metadata": {"finalizers": None}})


def test_a_vm_reads_the_configuration_only_for_a_profile_and_stores_that_once(cluster, make):
    cluster.settle()  # a program lists each kind that it watches as it starts
    with never(cluster, "vm-controller", "list", "KubeVirt"):
        start(cluster, make.vm())
    vm = rests_at(cluster, cluster.create(make.vm(instancetype=cluster.create(make.instancetype()))), "Running")

    with never(cluster, "vm-controller", "create", "ControllerRevision"):
        touch(cluster, vm)
