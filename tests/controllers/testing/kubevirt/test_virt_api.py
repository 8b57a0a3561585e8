"""virt-api's answers. The VM controller stands still, so a VM shows just what virt-api wrote."""

import pytest

from kvtest import ApiError, KvtestWarning, NotSupported, Request, UsageError
from kvtest.api.kubevirt import VirtualMachine
from kvtest.api.syntax.times import parse_time
from kvtest.api.wire import Caller

GROUP = "subresources.kubevirt.io"
VMS, VMIS = "virtualmachines", "virtualmachineinstances"
START, PAUSED_START = {"action": "Start"}, {"action": "Start", "data": {"paused": "true"}}
STOP = {"action": "Stop", "uid": "the VMI's"}

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes")


@pytest.fixture
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def given(cluster, make, kubevirt):
    """A VM called guest, and its VMI in that phase, which nobody touches."""
    for actor in ("vm-controller", "vmi-controller", "virt-handler"):
        cluster.pause(actor)

    def given(strategy, phase=None, *, spec=None, marked="", **status):
        vm = make.vm(name="guest", run_strategy=strategy)
        cluster.seed(VirtualMachine({**vm.raw, "status": {"printableStatus": "Stopped", **status}}))
        if phase:
            vmi = make.vmi(name="guest", grace_period=30, spec=spec or {})
            vmi.status.phase, vmi.status.node_name, vmi.status.evacuation_node_name = phase, "node01", marked
            cluster.seed(vmi)

    return given


def call(cluster, path, body=None, *, verb="update", version="v1"):
    resource, _, subresource = path.partition("/")
    where = (f"{GROUP}/{version}", resource, cluster.namespace, "guest", subresource)
    return cluster.client.send(Request(cluster.client.caller, verb, *where, body))


def refusal(cluster, path, body=None, **how):
    with pytest.raises(ApiError) as refused:
        call(cluster, path, body, **how)
    return refused.value.code, refused.value.message


def conflict(why, kind="virtualmachine"):
    return 409, f'Operation cannot be fulfilled on {kind}.kubevirt.io "guest": {why}'


@pytest.mark.parametrize(
    ("verb", "body", "strategy", "phase", "then", "requests"),
    [
        ("start", None, "Halted", None, "Always", []),
        ("start", b"paused: true", "Halted", "Succeeded", "Halted", [PAUSED_START]),
        ("start", {"dryRun": ["All"]}, "Halted", None, "Halted", []),
        ("start", {"paused": True}, "Manual", "Failed", "Manual", [STOP, PAUSED_START]),
        ("start", {}, "RerunOnFailure", None, "RerunOnFailure", [START]),
        ("stop", None, "Once", None, "Halted", []),
        ("stop", None, "RerunOnFailure", "Running", "RerunOnFailure", [STOP]),
        ("stop", {"gracePeriod": 5}, "Halted", "Running", "Halted", [STOP]),
        ("restart", None, "Always", "Failed", "Always", [STOP, START]),
    ],
)
def test_what_is_asked_of_the_controller(cluster, given, verb, body, strategy, phase, then, requests):
    given(strategy, phase)

    assert call(cluster, f"{VMS}/{verb}", body, version="v1alpha3").code == 202

    vm, uids = cluster.get("vm", "guest"), [vmi.uid for vmi in cluster.list("vmi")]
    assert vm.spec.run_strategy == then
    assert vm.status.state_change_requests == [each | {"uid": uids[0]} if each is STOP else each for each in requests]


@pytest.mark.parametrize(
    ("strategy", "phase", "refused"),
    [
        (
            "Halted",
            None,
            {
                "stop": "VM is not running",
                "restart": "RunStategy Halted does not support manual restart requests",
                "evacuate/cancel": "VMI is not started",
            },
        ),
        (
            "Halted",
            "Scheduling",
            {
                "start": "VM is already running",
                "stop": "Halted only supports manual stop requests with a shorter graceperiod",
                "migrate": "VM is not running",
            },
        ),
        (
            "Always",
            None,
            {"start": "Always does not support manual start requests", "restart": "VM is not running: Halted"},
        ),
        (
            "RerunOnFailure",
            "Failed",
            {"start": "RerunOnFailure does not support starting VM from failed state", "stop": "VM is not running"},
        ),
    ],
)
def test_what_makes_no_sense_for_a_vm(cluster, given, strategy, phase, refused):
    given(strategy, phase)

    assert {verb: refusal(cluster, f"{VMS}/{verb}") for verb in refused} == {
        verb: conflict(why) for verb, why in refused.items()
    }


def test_only_a_stop_overrides_a_pending_request(cluster, given):
    given("Manual", "Running", stateChangeRequests=[START], startFailure={"consecutiveFailCount": 1})

    underway = "Internal error occurred: unable to complete request: stop/start already underway"
    assert refusal(cluster, f"{VMS}/restart") == (500, underway)
    call(cluster, f"{VMS}/stop")

    status = cluster.get("vm", "guest").status
    assert ([each["action"] for each in status.state_change_requests], status.start_failure) == (["Stop"], {})


def test_a_forced_restart_leaves_the_guest_one_second(cluster, given, kubevirt):
    given("Always", "Running")

    kubevirt.restart(cluster.get("vm", "guest"), force=True)

    assert cluster.get("vmi", "guest").spec.termination_grace_period_seconds == 1


@pytest.mark.slow
def test_in_real_time_the_old_launcher_is_still_there_after_a_restart_is_accepted(cluster, make, kubevirt):
    vm = cluster.wait_for(cluster.create(make.vm()), condition="Ready")
    launcher = kubevirt.launcher_pod(cluster.get("vmi", vm.name))
    assert cluster.kubeconfig

    kubevirt.restart(vm)
    asked = cluster.wait_for("vmi", vm.name, lambda vmi: vmi.deleting).metadata.deletion_timestamp
    cluster.wait_for(launcher, "gone")

    assert cluster.clock.now().timestamp() >= parse_time(asked) + 2


def test_a_new_vm_that_uses_the_old_field(cluster, make, given, kubevirt):
    with pytest.warns(KvtestWarning, match="deprecated"):
        old = cluster.create(make.vm(run_strategy="", spec={"running": False}))
    manual = cluster.create(make.vm(run_strategy="Manual"))

    kubevirt.start(old)
    kubevirt.start(manual)

    assert cluster.get(old).spec.running is True
    assert cluster.get(manual).status == {"stateChangeRequests": [START]}


def test_bad_options_and_missing_objects(cluster, kubevirt):
    unreadable = "Can not unmarshal Request body to struct, error: json: cannot unmarshal "
    mistyped = f"{unreadable}string into Go struct field StopOptions.gracePeriod of type int64"

    assert refusal(cluster, f"{VMS}/stop", {"gracePeriod": "0"}) == (400, mistyped)
    assert refusal(cluster, f"{VMS}/start", [1]) == (400, f"{unreadable}array into Go value of type v1.StartOptions")
    assert refusal(cluster, f"{VMS}/start", b"{")[0] == 400
    assert refusal(cluster, f"{VMS}/restart", {"gracePeriodSeconds": 1})[1].startswith("For force restart, only")
    assert refusal(cluster, f"{VMS}/restart", {"gracePeriodSeconds": -1})[1].startswith("gracePeriod has to be")
    assert refusal(cluster, f"{VMS}/start") == (404, 'virtualmachine.kubevirt.io "guest" not found')
    assert refusal(cluster, f"{VMIS}/pause") == (404, 'virtualmachineinstance.kubevirt.io "guest" not found')
    with pytest.raises(UsageError, match="expected a VirtualMachine or a VMI"):
        kubevirt.start("guest")


def test_a_misspelt_option_draws_a_warning(cluster, given):
    given("Halted")

    with pytest.warns(KvtestWarning, match="StartOptions has no 'pause', so it is ignored. Did you mean 'paused'"):
        call(cluster, f"{VMS}/start", {"pause": True})


def test_a_guest_that_does_not_run_yet(cluster, given):
    given("Always", "Scheduled")
    not_running = conflict("VMI is not running", "virtualmachineinstance")

    assert refusal(cluster, f"{VMIS}/pause") == conflict("VM is not running", "virtualmachineinstance")
    assert refusal(cluster, f"{VMIS}/unpause") == not_running
    assert refusal(cluster, f"{VMIS}/guestosinfo", verb="get") == (500, not_running[1])


def test_a_guest_that_cannot_be_paused(cluster, given):
    given("Always", "Running", spec={"livenessProbe": {"tcpSocket": {"port": 22}}})

    assert refusal(cluster, f"{VMIS}/pause")[0] == 403
    assert refusal(cluster, f"{VMIS}/unpause") == conflict("VMI is not paused", "virtualmachineinstance")


def test_a_pause_needs_the_node_and_no_dry_run(cluster, given):
    given("Always", "Running")

    assert call(cluster, f"{VMIS}/pause", {"dryRun": ["All"]}).code == 200
    cluster.kubernetes.kill_node("node01", delete_pods=False)
    assert refusal(cluster, f"{VMIS}/pause")[0] == 500

    assert not cluster.get("vmi", "guest").status.condition("Paused")


def test_the_agent_answers_while_it_is_connected(cluster, make, kubevirt):
    vmi = cluster.wait_for(cluster.create(make.vmi()), condition="AgentConnected")

    with kubevirt.disconnect_agent(vmi):
        cluster.wait_for(vmi, lambda vmi: not vmi.status.condition("AgentConnected"))
        with pytest.raises(ApiError, match="VMI does not have guest agent connected"):
            kubevirt.guest_os_info(vmi)
    cluster.wait_for(vmi, condition="AgentConnected")

    report = kubevirt.guest_os_info(vmi)
    assert (report["hostname"], report["os"]) == (vmi.name, vmi.status.raw["guestOSInfo"])


def test_admission_refuses_a_migration(cluster, make, kubevirt):
    vm = cluster.wait_for(cluster.create(make.vm(make.vmi(migratable=False))), condition="Ready")

    with pytest.raises(ApiError, match=r"Internal error occurred: admission webhook .* Cannot migrate VMI"):
        kubevirt.migrate(vm)


def test_an_evacuation_is_cancelled_only_by_its_nodes_name_and_without_the_taint(cluster, given, kubevirt):
    given("Always", "Running", marked="node01")
    vmi = cluster.get("vmi", "guest")

    assert refusal(cluster, f"{VMIS}/evacuate/cancel", {"evacuationNodeName": "node02"})[0] == 500
    kubevirt.cancel_evacuation(vmi)
    assert not cluster.get(vmi).status.evacuation_node_name

    cluster.patch(
        cluster.get("Node", "node01"), {"spec": {"taints": [{"key": "kubevirt.io/drain", "effect": "NoSchedule"}]}}
    )
    tainted = 'Node "node01" has NodeDrainTaintKey "kubevirt.io/drain:NoSchedule"'
    assert refusal(cluster, f"{VMIS}/evacuate/cancel") == (400, tainted)


@pytest.mark.parametrize(("verb", "path"), [("get", f"{VMIS}/portforward/22/tcp"), ("update", f"{VMS}/addvolume")])
def test_the_rest_is_refused_by_name(cluster, kubevirt, verb, path):
    with pytest.raises((NotSupported, ApiError), match=f"kvtest does not model {path} of {GROUP}"):
        call(cluster, path, verb=verb)


def test_anybody_may_read_the_version_and_an_administrator_the_health(cluster, kubevirt):
    def read(document, caller):
        return cluster.client.send(Request(caller, "list", f"{GROUP}/v1", document)).body

    assert read("version", Caller("test", "ann", ()))["gitVersion"] == kubevirt.version() == "v1.9.0"
    assert read("healthz", cluster.client.caller)["apiserver"]["connectivity"] == "ok"


def test_a_fault_is_named_by_the_kind_and_its_subresource(cluster, make, kubevirt):
    vm = cluster.create(make.vm(run_strategy="Halted"))
    cluster.faults.lose_reply("update", "vm/start", by="test")

    with pytest.raises(ApiError, match="the reply was lost"):
        kubevirt.start(vm)

    cluster.wait_for(vm, condition="Ready")
