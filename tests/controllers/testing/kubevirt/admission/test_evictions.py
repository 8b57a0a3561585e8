import pytest

from kvcontrollers.testing.kubevirt.admission.evictions import EvictionAdmission
from kvtest import ApiError
from kvtest.api.admission import Review
from kvtest.api.kubevirt import Annotation, Label
from kvtest.api.wire import Caller, Request
from kvtest.runtime import Client
from kvtest.runtime.intercept import Intercepted

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes")

DENIED = 'admission webhook "virt-launcher-eviction-interceptor.kubevirt.io" denied the request: '


@pytest.fixture
def options():
    return {}


@pytest.fixture(autouse=True)
def kubevirt(cluster, options):
    return cluster.start("kubevirt", without=["evacuation-controller", "budget-controller"], **options)


@pytest.fixture
def start(cluster, make):
    def start(strategy, **options):
        return cluster.wait_for(
            cluster.create(make.vmi(name="guest", eviction_strategy=strategy, **options)), phase="Running"
        )

    return start


def answer(cluster, pod, params=None, **delete_options):
    """`None` if the eviction is allowed, or else what the webhook says."""
    body = {
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"name": pod.name},
        "deleteOptions": delete_options,
    }
    place = ("v1", "pods", pod.namespace, pod.name)
    try:
        cluster.client.send(
            Request(cluster.client.caller, "create", *place, subresource="eviction", body=body, params=params or {})
        )
    except ApiError as error:
        refusal = error
    else:
        return None
    assert (refusal.code, refusal.message[: len(DENIED)]) == (429, DENIED)
    return refusal.message.removeprefix(DENIED)


@pytest.mark.parametrize(("strategy", "migratable"), [("None", True), ("LiveMigrateIfPossible", False)])
def test_a_guest_that_need_not_move_is_evicted(cluster, kubevirt, start, strategy, migratable):
    vmi = start(strategy, migratable=migratable)

    assert answer(cluster, kubevirt.launcher_pod(vmi)) is None
    assert not cluster.wait_for(vmi, lambda vmi: vmi.final).status.evacuation_node_name


def test_a_guest_that_must_move_and_cannot_is_kept_and_not_marked(cluster, kubevirt, start):
    vmi = start("LiveMigrate", migratable=False)

    why = answer(cluster, kubevirt.launcher_pod(vmi))

    assert why == "VMI guest is configured with an eviction strategy but is not live-migratable"
    assert not cluster.get(vmi).status.evacuation_node_name


@pytest.mark.parametrize(
    ("strategy", "migratable"), [("LiveMigrate", True), ("LiveMigrateIfPossible", True), ("External", False)]
)
def test_any_other_guest_is_marked_by_the_first_eviction(cluster, kubevirt, start, strategy, migratable):
    vmi = start(strategy, migratable=migratable)
    pod, triggered = kubevirt.launcher_pod(vmi), f'Eviction triggered evacuation of VMI "{vmi.key}"'

    assert answer(cluster, pod) == triggered
    assert cluster.get(vmi).status.evacuation_node_name == vmi.status.node_name
    assert answer(cluster, pod) == f"Evacuation in progress: {triggered}"


@pytest.mark.parametrize("dry_run", [{"params": {"dryRun": "All"}}, {"dryRun": ["All"]}])
def test_a_dry_run_marks_nothing(cluster, kubevirt, start, dry_run):
    vmi = start("LiveMigrate")

    assert "triggered evacuation" in answer(cluster, kubevirt.launcher_pod(vmi), **dry_run)
    assert not cluster.get(vmi).status.evacuation_node_name


@pytest.mark.kvtest_needs("fake-server")
def test_a_guest_that_moves_while_it_is_being_marked_is_not_marked_for_its_old_node(cluster, kubevirt, start):
    vmi = start("LiveMigrate")
    pod, virt_handler = kubevirt.launcher_pod(vmi), Client(cluster.client.transport, Caller("virt-handler"))

    def move_first(request, send):
        if request.verb == "patch":
            virt_handler.patch(vmi, {"status": {"nodeName": "elsewhere"}})
        return send(request)

    [webhook] = EvictionAdmission(
        Client(Intercepted(cluster.client.transport, move_first), virt_handler.caller)
    ).webhooks()
    with pytest.raises(ApiError, match="failed marking the vmi"):
        webhook.review(Review("CREATE", "user", pod.namespace, pod.name, {}, {}))

    assert not cluster.get(vmi).status.evacuation_node_name


def test_a_target_is_kept_and_a_finished_source_is_not(cluster, make, kubevirt, start):
    vmi = start("LiveMigrate")
    source = kubevirt.launcher_pod(vmi)
    with kubevirt.hold_transfer():
        migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Running")

        assert answer(cluster, kubevirt.target_pod(migration)) == "Eviction request for target Pod"
    assert answer(cluster, cluster.wait_for(source, phase="Succeeded")) is None


def test_a_launcher_whose_vmi_cannot_be_read_is_kept(cluster, make):
    cluster.pause("vmi-controller")
    orphan = cluster.create(make.pod(labels={Label.APP: "virt-launcher"}, annotations={Annotation.DOMAIN: "nobody"}))

    assert answer(cluster, orphan).startswith("kubevirt failed getting the vmi: ")


@pytest.mark.parametrize("marks", [{"labels": {Label.APP: "virt-launcher"}}, {"annotations": {Annotation.DOMAIN: "a"}}])
def test_other_pods_are_evicted(cluster, make, marks):
    assert answer(cluster, cluster.create(make.pod(**marks))) is None


@pytest.mark.kvtest_needs("whole-cluster")
@pytest.mark.parametrize("options", [{"admission_defaults": False}])
def test_a_guest_without_a_strategy_takes_the_clusters(cluster, kubevirt, start):
    vmi = start("")
    kubevirt.configure(eviction_strategy="LiveMigrate")

    assert "triggered evacuation" in answer(cluster, kubevirt.launcher_pod(vmi))


@pytest.mark.parametrize("options", [{"admission_refusals": False}])
def test_without_refusals_the_guest_is_marked_and_evicted(cluster, kubevirt, start):
    vmi = start("LiveMigrate")

    assert answer(cluster, kubevirt.launcher_pod(vmi)) is None
    assert cluster.wait_for(vmi, lambda vmi: vmi.final).status.evacuation_node_name


@pytest.mark.parametrize("options", [{"admission_defaults": False}])
def test_without_defaults_the_guest_is_kept_but_not_marked(cluster, kubevirt, start):
    vmi = start("LiveMigrate")

    assert "triggered evacuation" in answer(cluster, kubevirt.launcher_pod(vmi))
    assert not cluster.get(vmi).status.evacuation_node_name
