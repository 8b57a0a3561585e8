"""The Roles in deploy/ under OwnerReferencesPermissionEnforcement, an admission plugin that OpenShift turns on."""

import pytest

from kvcontrollers.testing.roles import shipped_roles
from kvtest.api.objects import Object
from kvtest.cluster.bundle_parts import actors_of

pytestmark = pytest.mark.kvtest_needs("fake-server")


def needed(cluster, bundle):
    """Blocking an owner's deletion takes `update` of its finalizers, and changing an object's owners takes `delete`."""

    def resource(api_version, kind):
        return api_version.rpartition("/")[0], cluster.client.resolve(kind, api_version).KIND.resource

    ours = {actor.name for actor in actors_of(bundle) if actor.role == "controller"}
    rights = set()
    for write in cluster.timeline.writes:
        if write.actor not in ours or not write.new:
            continue
        new, before = Object(write.new), Object(write.old or {}).metadata.owner_references
        if write.old and new.metadata.owner_references != before:
            rights.add((*resource(new.api_version, new.kind), "delete"))
        for owner in new.metadata.owner_references:
            if owner.block_owner_deletion and owner not in before:
                group, plural = resource(owner.api_version, owner.kind)
                rights.add((group, f"{plural}/finalizers", "update"))
    return rights


def granted(bundle):
    rules = [rule for each in shipped_roles(bundle.name) for rule in each.get("rules", ())]
    return {(*rule["apiGroups"], each, verb) for rule in rules for each in rule["resources"] for verb in rule["verbs"]}


def check(cluster, bundle):
    rights = needed(cluster, bundle)
    assert rights - granted(bundle) == set()
    assert {right for right in granted(bundle) if right[1].endswith("/finalizers")} - rights == set()


def test_kubevirts_role_may_name_and_change_each_owner_that_it_does(cluster, make):
    kubevirt = cluster.start("kubevirt")
    cluster.create(make.storage_class(default=True))
    vm = make.vm(
        name="web", instancetype=cluster.create(make.instancetype()), data_volumes=[make.data_volume(name="root")]
    )
    first = cluster.wait_for(cluster.create(vm), condition="Ready")

    cluster.delete(first, propagation="Orphan")
    cluster.wait_for(first, "gone")
    cluster.create(vm)
    cluster.wait_for("DataVolume", "root", lambda volume: volume.controller)
    cluster.wait_for("VirtualMachineInstance", "web", lambda vmi: vmi.controller)

    check(cluster, kubevirt)


def test_the_imports_role_may_name_and_change_each_owner_that_it_does(cluster, make):
    imports = cluster.start("vm-import")
    cluster.create(make.storage_class(default=True))
    source = cluster.create(make.import_source(cluster.create(make.vcenter())))
    cluster.wait_for(cluster.create(make.import_task(source, "vm-1")), phase="Succeeded")

    secret = cluster.get("Secret", f"vmimport-{source.name}-credentials")
    cluster.patch(secret, {"metadata": {"ownerReferences": None}})
    cluster.wait_for(secret, lambda secret: secret.controller, timeout=700)

    check(cluster, imports)
