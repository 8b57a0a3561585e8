"""What the scenarios of migrations and maintenance share: ways to stop a migration, and to get at it meanwhile."""

from contextlib import contextmanager

import pytest

from e2e.guests import start
from kvtest import ApiError

KEEP = "example.com/keep"
"""A finalizer of the user's."""

_REFUSED_IN = {"Pending": ("create", "Pod"), "Scheduled": ("patch", "vmi")}
_HELD_IN = {"PreparingTarget": "prepare-target", "Running": "finish-transfer"}


def migrate(cluster, make, vmi, until, **metadata):
    migration = cluster.create(make.migration(vmi, **metadata))
    return cluster.wait_for(migration, lambda migration: until in migration.status.phases)


def wound_up(cluster, migration):
    return cluster.wait_for(migration, lambda now: now.final and set(now.metadata.finalizers) <= {KEEP})


@contextmanager
def refusing(cluster, verb, kind, by="migration-controller"):
    refusal = cluster.faults.fail(verb, kind, by=by, times=None)
    yield refusal
    refusal.clear()


@contextmanager
def stopped_in(cluster, make, vmi, phase, **metadata):
    """A migration that gets no further than this phase until the block ends."""
    if phase == "Scheduling":
        hindrance = cluster.kubernetes.keep_pending(cluster.kubevirt.TARGET_PODS)
    elif phase in _HELD_IN:
        hindrance = cluster.kubevirt.hold_handler(vmi, before=_HELD_IN[phase])
    else:
        hindrance = refusing(cluster, *_REFUSED_IN[phase])
    with hindrance:
        yield migrate(cluster, make, vmi, phase, **metadata)


def targets(cluster):
    return cluster.list("Pod", cluster.kubevirt.TARGET_PODS)


def state_of(cluster, vmi):
    return cluster.get(vmi).status.migration_state


def forge_state(cluster, vmi, state):
    """Only with admission's refusals off."""
    cluster.patch(vmi, {"status": {"migrationState": state}})


def set_finalizers(cluster, obj, *names):
    return cluster.patch(obj, {"metadata": {"finalizers": list(names)}})


def force_out(cluster, obj):
    cluster.delete(set_finalizers(cluster, obj))


def touch(cluster, obj):
    """A change that means nothing, but wakes whoever watches the object."""
    cluster.patch(obj, {"metadata": {"annotations": {"touched": cluster.get(obj).metadata.resource_version}}})


def mark(cluster, vmi):
    """Asks for an evacuation, as a drain does."""
    with pytest.raises(ApiError, match="triggered evacuation"):
        cluster.client.evict(cluster.kubevirt.launcher_pod(cluster.get(vmi)))


def has_moved(cluster, vmi):
    return cluster.wait_for(vmi, lambda now: now.status.node_name != vmi.status.node_name)


def start_on(cluster, node, manifest):
    """Unlike with a node selector, the guest is free to leave."""
    others = [name for name in cluster.kubernetes.nodes if name != node]
    for name in others:
        cluster.kubernetes.cordon(name)
    [vmi] = start(cluster, manifest)
    for name in others:
        cluster.kubernetes.uncordon(name)
    return vmi
