"""What keeps a guest from moving, and what is kept of its moves."""

import pytest

from e2e.guests import start
from kvtest import ApiError
from kvtest.api.kubevirt import Label

ALLOW_BRIDGE = {"kubevirt.io/allow-pod-bridge-network-live-migration": ""}
OVER_QUOTA = "migrationRejectedByResourceQuota"


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


def test_a_bridged_guest_moves_once_its_annotation_allows_it(cluster, make):
    vmi = cluster.wait_for(cluster.create(make.vmi(migratable=False)), condition="LiveMigratable=False")

    cluster.patch(vmi, {"metadata": {"annotations": ALLOW_BRIDGE}})

    cluster.wait_for(vmi, condition="LiveMigratable")
    cluster.wait_for(cluster.create(make.migration(vmi)), phase="Succeeded")


@pytest.mark.kvtest_needs("own-controllers", "simulated-nodes")
def test_a_binding_plugin_must_support_migration(cluster, make, kubevirt):
    plugins = {"roaming": {"migration": {}}, "fixed": {}}
    cluster.patch(kubevirt.installation, {"spec": {"configuration": {"network": {"binding": plugins}}}})
    devices = [{"interfaces": [{"name": "default", "binding": {"name": name}}]} for name in plugins]

    roaming, fixed = start(cluster, *(make.vmi(spec={"domain": {"devices": each}}) for each in devices))

    assert roaming.migratable
    with pytest.raises(ApiError, match="InterfaceNotLiveMigratable"):
        cluster.create(make.migration(fixed))


@pytest.mark.kvtest_needs("simulated-nodes")
@pytest.mark.parametrize("strategy", ["None", "LiveMigrate"])
def test_a_migration_over_quota_says_so_and_goes_on_when_there_is_room(cluster, make, strategy):
    [vmi] = start(cluster, make.vmi(eviction_strategy=strategy))
    one = {"pods": "1"}
    quota = cluster.create(
        {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "tight"}, "spec": {"hard": one}}
    )
    cluster.patch(quota, {"status": {"hard": one, "used": one}}, subresource="status")
    cluster.settle()

    migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Pending", condition=OVER_QUOTA)
    cluster.events.expect("Warning FailedCreate", on=vmi, message="exceeded quota")
    cluster.delete(quota)

    assert not cluster.wait_for(migration, phase="Succeeded").status.condition(OVER_QUOTA)


def test_old_launchers_go_with_their_migrations(cluster, make):
    [vmi] = start(cluster, make.vmi())

    for number in range(6):  # the names order those that are made within one second
        migration = cluster.create(make.migration(vmi, name=f"move-{number}"))
        cluster.wait_for(migration, lambda ended: not ended.metadata.finalizers, phase="Succeeded")

    cluster.wait_until(lambda: len(cluster.list("vmim")) == 5)
    kept = {each.status.migration_state.source_pod for each in cluster.list("vmim")}
    kept.add(cluster.get(migration).status.migration_state.target_pod)
    cluster.wait_until(lambda: {pod.name for pod in cluster.list("Pod", f"{Label.CREATED_BY}={vmi.uid}")} == kept)
