import pytest

from kvcontrollers.actors import LAUNCHER_IMAGE
from kvcontrollers.updater import backlog
from kvtest.api.errors import UsageError, WaitTimeout
from kvtest.cluster.needs import Lacking

pytestmark = pytest.mark.kvtest_needs("virtual-clock")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


def test_configure_sets_only_what_it_is_given(kubevirt):
    kubevirt.configure(update_methods="Evict", batch_size=0, batch_interval="90s", migrations_per_node=1)

    configured = kubevirt.configure(eviction_strategy="LiveMigrate", migrations_per_cluster=9)

    assert configured.spec == {
        "workloadUpdateStrategy": {
            "workloadUpdateMethods": ["Evict"],
            "batchEvictionSize": 0,
            "batchEvictionInterval": "90s",
        },
        "configuration": {
            "evictionStrategy": "LiveMigrate",
            "migrations": {"parallelMigrationsPerCluster": 9, "parallelOutboundMigrationsPerNode": 1},
        },
    }
    assert kubevirt.configure(update_methods=[]).spec.workload_update_strategy.workload_update_methods == []


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ({"update_methods": ["Evcit"]}, "no update method 'Evcit'. Did you mean 'Evict'"),
        ({"eviction_strategy": "?"}, "no eviction strategy '.'. There are: None, LiveMigrate"),
        ({"batch_interval": 60}, "batch_interval: '60' is not a duration"),
    ],
)
def test_configure_refuses_nonsense_and_changes_nothing(kubevirt, setting, complaint):
    with pytest.raises(UsageError, match=complaint):
        kubevirt.configure(batch_size=3, **setting)

    assert not kubevirt.installation.spec


def test_verbs_say_when_the_kubevirt_object_has_gone(cluster, kubevirt):
    cluster.delete(kubevirt.installation)

    with pytest.raises(UsageError, match="has no KubeVirt object"):
        kubevirt.upgrade()


def test_each_upgrade_rolls_out_another_image_for_new_guests(cluster, make, kubevirt):
    images = [kubevirt.upgrade(), kubevirt.upgrade(), kubevirt.upgrade("example.com/launcher:9")]

    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running")

    assert images == [f"{LAUNCHER_IMAGE}-upgrade-1", f"{LAUNCHER_IMAGE}-upgrade-2", "example.com/launcher:9"]
    assert vmi.status.launcher_container_image_version == "example.com/launcher:9"
    status = kubevirt.installation.status
    assert (status.observed_deployment_id, status.target_deployment_id) == ("upgrade-3", "upgrade-3")


def test_an_upgrade_that_cannot_finish_names_the_guests(cluster, make, kubevirt):
    kubevirt.configure(update_methods=["LiveMigrate"])
    for name, migratable in [("tied", False), ("free", True)]:
        cluster.wait_for(cluster.create(make.vmi(name=name, migratable=migratable)), phase="Running")

    with pytest.raises(WaitTimeout, match=f"still on an old launcher: {cluster.namespace}/tied[.]"):
        kubevirt.upgrade()


def test_a_hot_plug_takes_a_vm_and_names_what_can_be_plugged(cluster, make, kubevirt):
    vm = cluster.wait_for(cluster.create(make.vm()), condition="Ready")

    assert kubevirt.hot_plug(vm, "memory").status.is_true("HotMemoryChange")
    assert not kubevirt.withdraw_hot_plug(vm).status.condition("HotMemoryChange")
    with pytest.raises(UsageError, match="There are: cpu, memory"):
        kubevirt.hot_plug(vm, "disk")


@pytest.mark.parametrize(
    ("version", "skipped"), [("v1.5.3", False), ("v1.6.0-rc.1", True), ("v1.10.0", True), (None, True)]
)
def test_a_test_is_skipped_by_the_version_of_a_real_kubevirt(cluster, kubevirt, monkeypatch, version, skipped):
    cluster.patch(kubevirt.installation, {"status": {"observedKubeVirtVersion": version}}, subresource="status")
    kubevirt.need_version_before("1.6", "ours is no release")
    monkeypatch.setattr(cluster, "offers", lambda need: False)

    try:
        kubevirt.need_version_before("1.6", "later ones differ")
        reason = ""
    except Lacking as lacking:
        reason = str(lacking)

    assert reason.startswith("needs KubeVirt before v1.6, since later ones differ; the cluster has") == skipped


def test_an_upgrade_judges_each_guest_a_few_times_however_many_syncs_it_takes(cluster, make, kubevirt, monkeypatch):
    kubevirt.configure(update_methods=["LiveMigrate"], migrations_per_cluster=1)
    for _ in range(12):
        cluster.wait_for(cluster.create(make.vmi()), phase="Running")
    judged, judge = [], backlog.categorize
    monkeypatch.setattr(backlog, "categorize", lambda vmi, *facts: judged.append(vmi.name) or judge(vmi, *facts))

    kubevirt.upgrade()

    assert 12 <= len(judged) <= 3 * 12
