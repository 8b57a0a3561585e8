"""The simulated Forklift, CDI and apps API, driven by hand with no import controller."""

import json

import pytest

from kvcontrollers.api.cdi import POPULATED_FOR, PRE_POPULATED, DataVolume
from kvcontrollers.api.cozystack import VMDisk, VMInstance
from kvcontrollers.api.forklift import Migration, NetworkMap, Plan, Provider, StorageMap
from kvcontrollers.testing.vm_import.simulators.forklift import Inventory
from kvcontrollers.testing.vm_import.simulators.forklift.guests import kubernetes_name
from kvcontrollers.testing.vm_import.simulators.vsphere import Vsphere
from kvtest.api.core import PersistentVolumeClaim
from kvtest.runtime import Invalid

pytestmark = pytest.mark.kvtest_needs("virtual-clock")


def ref(name):
    return {"name": name, "namespace": "default"}


PROVIDERS = {"source": ref("there"), "destination": ref("here")}
WEB = {
    "name": "Web_01 (old)",
    "cpuCount": 4,
    "coresPerSocket": 2,
    "memoryMB": 1024,
    "firmware": "efi",
    "secureBoot": True,
}
URL = "https://vcenter.example.com/sdk"
ACCOUNT = {"user": "me", "password": "mine", "insecureSkipVerify": "true"}


@pytest.fixture(autouse=True)
def imports(cluster, make):
    imports = cluster.start("vm-import")
    vms = WEB | {"disks": [{"size": "1500k"}, {"size": "1Gi"}]}, {"id": "vm 2", "name": "db", "nics": [{}, {}]}
    cluster.create(make.vcenter(*vms, name="lab", spec={"url": URL, "username": "me", "password": "mine"}))
    cluster.create(make.storage_class(name="fast"))
    cluster.create(Provider(metadata={"name": "here"}, spec={"type": "openshift", "url": "", "secret": {}}))
    return imports


def provider(cluster, make, account=ACCOUNT, url=URL):
    if account:
        cluster.create(make.secret(name="account", data=account))
    return cluster.create(
        Provider(metadata={"name": "there"}, spec={"type": "vsphere", "url": url, "secret": ref("account")})
    )


def a_map(kind, source, **destination):
    entries = [{"source": {"id": source}, "destination": destination}] if source else []
    return kind(metadata={"name": "map"}, spec={"provider": PROVIDERS, "map": entries})


def plan(id="vm-1", **vm):
    maps = {"network": ref("map"), "storage": ref("map")}
    spec = {"provider": PROVIDERS, "map": maps, "targetNamespace": "default", "vms": [{"id": id, **vm}]}
    return Plan(metadata={"name": "plan"}, spec=spec)


def migration():
    return Migration(metadata={"name": "run"}, spec={"plan": ref("plan")})


@pytest.fixture
def mapped(cluster, make):
    provider(cluster, make)
    cluster.apply([a_map(NetworkMap, "network-1", type="pod"), a_map(StorageMap, "datastore-1", storageClass="fast")])


@pytest.fixture
def run(cluster, mapped):
    cluster.create(plan())
    return cluster.create(migration())


def settled(cluster, obj):
    cluster.settle()
    return cluster.get(obj)


def types(cluster, obj):
    return [finding.type for finding in settled(cluster, obj).status.findings]


def history(cluster, kind, name, read):
    versions = (write.object for write in cluster.timeline.writes if write.subresource == "status")
    values = [read(obj) for obj in versions if (obj.kind, obj.name) == (kind, name)]
    return [value for at, value in enumerate(values) if value and value not in values[:at]]


class TestProviders:
    def test_one_stages_and_then_is_ready(self, cluster, make):
        there = provider(cluster, make)

        assert types(cluster, there) == ["ConnectionTestSucceeded", "Validated", "InventoryCreated", "Ready"]
        assert history(cluster, "Provider", "there", lambda obj: obj.status.phase) == ["Staging", "Ready"]

    @pytest.mark.parametrize(
        ("options", "expected"),
        [
            ({"account": None}, ("ValidationFailed", "SecretNotValid", "NotFound", [])),
            (
                {"account": {"user": "me", "cacert": "x"}},
                ("ValidationFailed", "SecretNotValid", "DataErr", ["password"]),
            ),
            ({"url": "https://other.example.com"}, ("ConnectionFailed", "ConnectionTestFailed", "Tested", [])),
            ({"account": ACCOUNT | {"password": "x"}}, ("ConnectionFailed", "ConnectionAuthFailed", "Tested", [])),
        ],
    )
    def test_one_says_why_it_cannot_connect(self, cluster, make, options, expected):
        status = settled(cluster, provider(cluster, make, **options)).status

        assert [(status.phase, each.type, each.reason, each.items) for each in status.found("Critical")] == [expected]


class TestMaps:
    def test_providers_are_checked_first(self, cluster, make):
        networks = cluster.create(a_map(NetworkMap, "nonsense", type="pod"))
        assert types(cluster, networks) == ["SourceProviderNotValid"]

        provider(cluster, make, account=None)

        assert types(cluster, networks) == ["SourceProviderNotReady"]

    @pytest.mark.parametrize(
        ("given", "expected"),
        [
            (a_map(NetworkMap, None), "Ready"),
            (a_map(NetworkMap, "nonsense", type="pod"), "SourceNetworkNotValid"),
            (a_map(StorageMap, "nonsense", storageClass="fast"), "SourceStorageNotValid"),
            (a_map(StorageMap, "datastore-1", storageClass="nonsense"), "DestinationStorageNotValid"),
        ],
    )
    def test_entries_must_resolve(self, cluster, make, given, expected):
        provider(cluster, make)

        assert types(cluster, cluster.create(given)) == [expected]


class TestPlans:
    def test_maps_come_before_vms(self, cluster, make):
        provider(cluster, make)
        mistyped = cluster.create(plan("vm-9"))
        assert types(cluster, mistyped) == ["NetworkMapRefNotValid", "StorageRefNotValid"]

        cluster.apply([a_map(NetworkMap, None), a_map(StorageMap, None)])

        assert types(cluster, mistyped) == ["VMNotFound"]

    def test_what_is_unmapped_is_blamed_on_the_vm(self, cluster, make):
        provider(cluster, make)
        cluster.apply([a_map(NetworkMap, None), a_map(StorageMap, None)])

        findings = settled(cluster, cluster.create(plan("vm 2"))).status.findings

        assert [each.type for each in findings] == ["VMNetworksNotMapped", "VMStorageNotMapped"]
        assert findings[0].items == [" id:vm 2 name:'db' "]

    def test_two_nics_cannot_share_the_pod_network(self, cluster, mapped):
        assert types(cluster, cluster.create(plan("vm 2"))) == [
            "VMMultiplePodNetworkMappings",
            "NetMapPreservingIPsOnPodNetwork",
        ]

    def test_the_vddk_image_is_validated_and_a_success_is_final(self, cluster, run):
        cluster.wait_for(Plan, "plan", condition="Succeeded")
        cluster.delete(NetworkMap, "map")

        assert history(cluster, "Plan", "plan", lambda obj: obj.status.findings[-1].type)[-4:] == [
            "ValidatingVDDK",
            "Ready",
            "Executing",
            "Succeeded",
        ]
        assert "Ready" in types(cluster, plan())


class TestMigrations:
    def test_one_waits_for_its_plan_and_then_is_owned_by_it(self, cluster, mapped):
        run = cluster.create(migration())
        assert types(cluster, run) == ["PlanNotValid"]

        created = cluster.create(plan())

        assert types(cluster, run) == ["Ready", "Running"]
        assert [(each.uid, each.controller) for each in cluster.get(run).metadata.owner_references] == [
            (created.uid, False)
        ]

    def test_copies_have_no_owner_and_their_progress_is_summed(self, cluster, imports, run):
        imports.stall_copy("vm-1", at=50)
        cluster.clock.advance(minutes=5)

        volumes = sorted(cluster.list(DataVolume), key=lambda each: each.spec.source.vddk.backing_file)
        assert [each.spec.storage.resources.requests["storage"] for each in volumes] == ["2Mi", "1Gi"]
        assert [(each.metadata.owner_references, each.status.progress) for each in volumes] == [([], "50.00%")] * 2
        assert cluster.get(run).status.vms[0].pipeline[1].progress == {"completed": 513, "total": 1026}

    def test_success_leaves_a_vm_that_owns_its_claims_and_no_data_volume(self, cluster, imports, run):
        report = cluster.wait_for(run, condition="Succeeded").status.vms[0]

        vm = cluster.get("VirtualMachine", "web-01-old")
        domain = vm.spec.template.spec.domain
        assert (report.new_name, vm.spec.run_strategy) == (vm.name, "Always")
        assert (domain.cpu, domain.memory.guest) == ({"sockets": 2, "cores": 2}, "1Gi")
        assert domain.firmware.bootloader == {"efi": {"secureBoot": True}}
        claims = [cluster.get("pvc", each.persistent_volume_claim.claim_name) for each in vm.spec.template.spec.volumes]
        assert [[owner.uid for owner in claim.metadata.owner_references] for claim in claims] == [[vm.uid]] * 2
        assert [imports.source_disk(claim) for claim in claims] == imports.source_disks("vm-1")
        assert cluster.list(DataVolume) == []
        assert history(cluster, "Migration", "run", lambda obj: obj.status.vms and obj.status.vms[0].phase) == [
            *("Started", "StorePowerState", "PowerOffSource", "WaitForPowerOff"),
            *("CreateDataVolumes", "CopyDisks", "CreateVM", "Completed"),
        ]

    def test_a_copy_error_completes_the_vm_and_leaves_the_copies(self, cluster, imports, run):
        imports.fail_copy("vm-1", at=75)

        report = cluster.wait_for(run, condition="Failed").status.vms[0]

        assert (report.phase, report.error.phase, report.pipeline[1].error) == ("Completed", "CopyDisks", report.error)
        assert len(cluster.list(DataVolume)) == 2

    def test_a_namesake_that_appears_during_the_copy_fails_the_vm(self, cluster, make, imports, run):
        name = cluster.wait_for(run, lambda run: run.status.vms).status.vms[0].name
        cluster.create(make.vm(name=kubernetes_name(name), run_strategy="Halted"))

        report = cluster.wait_for(run, condition="Failed").status.vms[0]

        assert (report.error.phase, report.pipeline[2].error) == ("CreateVM", report.error)
        assert "already exists" in report.error.reasons[0]

    def test_a_users_cancellation_completes_the_vm_without_an_error(self, cluster, imports, run):
        cluster.settle()
        imports.cancel_transfer("vm-1")

        report = cluster.wait_for(run, condition="Canceled").status.vms[0]

        assert (report.phase, bool(report.error), report.condition("Canceled").reason) == (
            "Completed",
            False,
            "UserRequested",
        )

    def test_an_edited_map_cancels_the_run_and_freezes_its_report(self, cluster, run):
        before = settled(cluster, run).status.vms
        cluster.apply(a_map(NetworkMap, "network-1", type="ignored"))

        status = settled(cluster, run).status

        assert (status.condition("Canceled").reason, status.vms) == ("Modified", before)
        assert cluster.list(DataVolume) == []


class TestInventory:
    @pytest.fixture
    def ask(self, cluster):
        inventory = Inventory(cluster.client, Vsphere(cluster.client))
        return lambda uid, rest, token=inventory.token: inventory.get(
            f"/providers/vsphere/{uid}/vms{rest}", f"Bearer {token}"
        )

    def test_refusals_come_in_order(self, cluster, make, imports, ask):
        uid = provider(cluster, make).uid
        assert ask("nobody", "/vm-9", "wrong") == (404, {"X-Reason": "ProviderNotFound"}, b"")
        assert ask(uid, "/vm-9", "wrong").status == 206
        cluster.settle()
        assert ask(uid, "/vm-9") == (404, {}, b"")
        imports.break_inventory(cluster.get("VCenter", "lab"), "forbidden")
        assert [ask(uid, "/vm-9", "wrong").status, ask(uid, "/vm-9").status] == [401, 403]

    def test_one_vm_is_a_record_of_the_list(self, cluster, make, ask):
        uid = settled(cluster, provider(cluster, make)).uid

        record = json.loads(ask(uid, "/vm%202").body)

        assert json.loads(ask(uid, "").body)[1] == record
        assert (record["networks"], len(record["nics"])) == ([{"kind": "Network", "id": "network-1"}], 2)


def blank(name, storage_class="fast"):
    storage = {"storageClassName": storage_class, "resources": {"requests": {"storage": "1Gi"}}}
    return DataVolume(metadata={"name": name}, spec={"source": {"blank": {}}, "storage": storage})


def claim(name, **annotations):
    spec = blank(name).spec.storage.raw | {"accessModes": ["ReadWriteOnce"]}
    return PersistentVolumeClaim(metadata={"name": name, "annotations": annotations}, spec=spec)


class TestCdi:
    def test_a_claim_that_vanishes_is_made_again(self, cluster):
        cluster.wait_for(cluster.create(blank("disk")), phase="Succeeded")
        first = cluster.get("pvc", "disk")

        cluster.delete(first)

        assert settled(cluster, first).uid != first.uid

    def test_a_populated_claim_is_adopted_and_never_made_again(self, cluster):
        filled = cluster.create(claim("disk", **{POPULATED_FOR: "disk"}))
        volume = settled(cluster, cluster.create(blank("disk")))
        assert (volume.status.phase, volume.annotations[PRE_POPULATED]) == ("Succeeded", "disk")
        assert cluster.get(filled).controller.uid == volume.uid

        cluster.delete(filled)
        cluster.settle()

        assert cluster.list("pvc") == []

    def test_any_other_claim_refuses_the_data_volume(self, cluster):
        cluster.create(claim("disk"))

        with pytest.raises(Invalid, match="Destination PVC default/disk already exists"):
            cluster.create(blank("disk"))

    def test_a_late_class_shows_in_the_phase(self, cluster, make):
        cluster.create(make.storage_class(name="late", binding_mode="WaitForFirstConsumer"))

        assert settled(cluster, cluster.create(blank("disk", "late"))).status.phase == "WaitForFirstConsumer"


class TestAppsApi:
    def test_a_disk_has_a_blank_data_volume_for_as_long_as_it_exists(self, cluster):
        disk = cluster.create(VMDisk(metadata={"name": "scratch"}))
        volume = cluster.wait_for(DataVolume, "vm-disk-scratch")
        assert volume.spec.storage == {"storageClassName": "replicated", "resources": {"requests": {"storage": "5Gi"}}}

        cluster.delete(disk)

        cluster.wait_for(volume, "gone")

    @pytest.mark.parametrize(("kind", "longest"), [(VMDisk, 45), (VMInstance, 41)])
    def test_names_are_short_and_start_with_a_letter(self, cluster, kind, longest):
        cluster.create(kind(metadata={"name": "x" * longest}))
        for name in ("x" * (longest + 1), "1st"):
            with pytest.raises(Invalid):
                cluster.create(kind(metadata={"name": name}))
