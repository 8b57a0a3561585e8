import pytest

from kvtest import ApiError
from kvtest.api.kubevirt import VMI_FINALIZER, Label
from kvtest.api.wire import Caller
from kvtest.runtime import Client

pytestmark = pytest.mark.kvtest_needs("own-controllers")
CONTROLLERS = ["vmi-controller", "migration-controller"]
NO_NETWORK = {"networks": None, "domain": {"devices": {"interfaces": None}}}


@pytest.fixture
def admission(cluster):
    cluster.start("kubevirt", without=CONTROLLERS)


def refusal(call, *args):
    with pytest.raises(ApiError) as refused:
        call(*args)
    return refused.value.code, refused.value.message


def denied(webhook, why):
    return 422, f'admission webhook "virtualmachineinstances-{webhook}.kubevirt.io" denied the request: {why}'


@pytest.mark.usefixtures("admission")
class TestDefaults:
    def test_a_new_vmi_is_pending_and_held_by_a_finalizer(self, cluster, make):
        vmi = cluster.create(make.vmi(status={"phase": "Running", "nodeName": "node02"}))

        assert (vmi.status.phase, vmi.status.phases, vmi.status.node_name) == ("Pending", ["Pending"], "node02")
        assert vmi.metadata.finalizers == [VMI_FINALIZER]

    def test_the_finalizer_is_not_doubled(self, cluster, make):
        assert cluster.create(make.vmi(finalizers=[VMI_FINALIZER])).metadata.finalizers == [VMI_FINALIZER]

    def test_the_eviction_strategy_is_the_clusters_unless_given(self, cluster, make):
        assert cluster.create(make.vmi()).spec.eviction_strategy == "None"
        [installation] = cluster.list("KubeVirt", namespace="*")
        cluster.patch(installation, {"spec": {"configuration": {"evictionStrategy": "External"}}})

        assert cluster.create(make.vmi()).spec.eviction_strategy == "External"
        assert cluster.create(make.vmi(eviction_strategy="None")).spec.eviction_strategy == "None"

    @pytest.mark.parametrize(
        ("resources", "guest"),
        [({"requests": {"memory": "1Gi"}, "limits": {"memory": "2Gi"}}, "1Gi"), ({"limits": {"memory": "2Gi"}}, "2Gi")],
    )
    def test_guest_memory_follows_the_request_or_else_the_limit(self, cluster, make, resources, guest):
        vmi = cluster.create(make.vmi(spec={"domain": {"memory": None, "resources": resources}}))

        assert vmi.spec.domain.memory.guest == guest

    def test_a_vmi_without_a_network_gets_a_bridge_to_the_pods(self, cluster, make):
        vmi = cluster.create(make.vmi(spec=NO_NETWORK))

        assert vmi.spec.networks == [{"name": "default", "pod": {}}]
        assert vmi.spec.domain.devices.interfaces == [{"name": "default", "bridge": {}}]

    def test_unless_it_declines(self, cluster, make):
        manifest = make.vmi(spec=NO_NETWORK)
        manifest.spec.domain.devices.autoattach_pod_interface = False

        assert cluster.create(manifest).spec.networks == []


@pytest.mark.usefixtures("admission")
class TestRefusals:
    @pytest.mark.parametrize(
        ("fields", "webhook", "why"),
        [
            (
                {"spec": {"domain": {"memory": None}}},
                "create-validator",
                "no memory requested, at least one of 'spec.domain.memory.guest', "
                "'spec.domain.memory.hugepages.pageSize' or 'spec.domain.resources.requests.memory' must be set",
            ),
            ({"spec": {"volumes": None}}, "create-validator", "spec.domain.devices.disks[0].Name 'disk0' not found."),
            (
                {"spec": {"networks": None}},
                "create-validator",
                "Masquerade interface only implemented with pod network, "
                "spec.domain.devices.interfaces[0].name 'default' not found., "
                "Masquerade interface only implemented with pod network, "
                "spec.domain.devices.interfaces[0].name 'default' not found.",
            ),
            (
                {"eviction_strategy": "Sometimes"},
                "create-validator",
                "spec.evictionStrategy is set with an unrecognized option: Sometimes",
            ),
            (
                {"labels": {Label.NODE_NAME: "node01"}},
                "create-validator",
                "creation of the following reserved kubevirt.io/ labels on a VMI object is prohibited",
            ),
            ({"spec": {"domain": {"devices": None}}}, "mutator", "spec.domain.devices in body is required"),
            ({"spec": {"networks": ["pod"]}}, "mutator", 'spec.networks[0] in body must be of type object: "string"'),
        ],
    )
    def test_a_faulty_vmi_is_refused_in_virt_apis_words(self, cluster, make, fields, webhook, why):
        assert refusal(cluster.create, make.vmi(**fields)) == denied(webhook, why)

    def test_the_crd_refuses_memory_that_is_no_quantity(self, cluster, make):
        code, message = refusal(cluster.create, make.vmi(memory="lots"))

        assert code == 422
        assert "spec.domain.memory.guest" in message

    def test_a_users_change_of_status_is_silently_undone(self, cluster, make):
        change = {"status": {"phase": "Failed"}, "metadata": {"labels": {Label.OUTDATED_LAUNCHER: ""}}}

        vmi = cluster.patch(cluster.create(make.vmi()), change)

        assert (vmi.status.phase, vmi.labels) == ("Pending", {Label.OUTDATED_LAUNCHER: ""})

    def test_the_spec_cannot_change(self, cluster, make):
        answer = refusal(cluster.patch, cluster.create(make.vmi()), {"spec": {"hostname": "db"}})

        assert answer == denied("update-validator", "update of VMI object is restricted")

    @pytest.mark.parametrize(
        "label", [Label.NODE_NAME, Label.MIGRATION_TARGET_NODE, Label.CREATED_BY, Label.MIGRATION_UID]
    )
    def test_reserved_labels_cannot_change(self, cluster, make, label):
        answer = refusal(cluster.patch, cluster.create(make.vmi()), {"metadata": {"labels": {label: "mine"}}})

        why = "modification of the following reserved kubevirt.io/ labels on a VMI object is prohibited"
        assert answer == denied("update-validator", why)

    def test_kubevirts_service_accounts_are_trusted(self, cluster, make):
        caller = Caller("handler", "system:serviceaccount:kubevirt:kubevirt-handler")
        change = {"status": {"nodeName": "node01"}, "metadata": {"labels": {Label.NODE_NAME: "node01"}}}

        vmi = Client(cluster.client.transport, caller).patch(cluster.create(make.vmi()), change)

        assert vmi.status.node_name == vmi.labels[Label.NODE_NAME] == "node01"


def test_refusals_can_be_switched_off_alone(cluster, make):
    cluster.start("kubevirt", without=CONTROLLERS, admission_refusals=False)

    vmi = cluster.create(make.vmi(spec={"domain": {"memory": None}}))

    assert vmi.status.phase == "Pending"
    assert cluster.patch(vmi, {"status": {"phase": "Failed"}, "spec": {"hostname": "db"}}).status.phase == "Failed"
    assert "spec.domain: Invalid value" in refusal(cluster.create, make.vmi(spec={"domain": "big"}))[1]


def test_defaults_can_be_switched_off_alone(cluster, make):
    cluster.start("kubevirt", without=CONTROLLERS, admission_defaults=False)

    vmi = cluster.create(make.vmi())
    migration = cluster.create(make.migration(vmi))

    assert (vmi.status.phase, vmi.metadata.finalizers, vmi.spec.eviction_strategy) == ("", [], "")
    assert (migration.labels, migration.metadata.finalizers) == ({}, [])
    assert refusal(cluster.create, make.vmi(spec={"domain": {"memory": None}}))[0] == 422
