import pytest

from kvcontrollers.testing.kubevirt.virt_handler.migratability import ALLOW_BRIDGE, Migratability
from kvtest.api.core import Node
from kvtest.api.kubevirt import Vmi
from kvtest.api.views import Untyped
from tests.controllers.kubevirt_objects import but

PLAIN = Vmi(metadata={"name": "guest"}, spec={"domain": {"devices": {}}}, status={"nodeName": "arm"})
CONFIGURED = {
    "network": {"binding": {"passt": {"migration": {}}, "macvtap": {}}},
    "developerConfiguration": {"featureGates": ["VGPULiveMigration"]},
    "permittedHostDevices": {"mediatedDevices": [{"resourceName": "slice"}]},
}
CLAIMS = {"own": ["ReadWriteOnce"], "shared": ["ReadWriteOnce", "ReadWriteMany"]}


def domain(**fields):
    return {"spec": {"domain": fields}}


def wired(network="pod", name="net", **binding):
    devices = {"interfaces": [{"name": name, **binding}]}
    return {"spec": {"networks": [{"name": "net", network: {}}], "domain": {"devices": devices}}}


def gpus(*names):
    return domain(devices={"gpus": [{"name": name, "deviceName": name} for name in names]})


def claim(name):
    return {"spec": {"volumes": [{"name": "root", "dataVolume": {"name": name}}]}}


def verdict(*changes, configured=CONFIGURED):
    vmi = PLAIN
    for change in changes:
        vmi = but(vmi, **change)
    node = Node(metadata={"labels": {"kubernetes.io/arch": "arm64"}})
    found = Migratability(vmi, node, lambda name: CLAIMS.get(name, []), lambda: Untyped(configured)).condition()
    return f"{found['reason']}: {found['message']}" if found["status"] == "False" else "migratable"


REENLIGHTENED = domain(features={"hyperv": {"reenlightenment": {}}})
OBSTACLES = [
    (wired(bridge={}), "InterfaceNotLiveMigratable"),
    (domain(cpu={"model": "host-model"}), "CPUModeLiveMigratable"),
    (domain(devices={"hostDevices": [{"name": "card"}]}), "HostDeviceNotLiveMigratable"),
    (domain(launchSecurity={"snp": {}}), "SEVNotLiveMigratable"),
    (domain(launchSecurity={"tdx": {}}), "TDXNotLiveMigratable"),
    ({"spec": {"architecture": "s390x", "domain": {"launchSecurity": {}}}}, "SecureExecutionNotLiveMigratable"),
    (REENLIGHTENED, "NoTSCFrequencyNotLiveMigratable"),
    (domain(features={"hypervPassthrough": {"enabled": True}}), "HypervPassthroughNotLiveMigratable"),
    (claim("own"), "DisksNotLiveMigratable"),
]


@pytest.mark.parametrize("first", range(len(OBSTACLES)), ids=[reason for _, reason in OBSTACLES])
def test_the_first_obstacle_gives_the_reason(first):
    changes, reasons = zip(*OBSTACLES[first:], strict=True)

    assert verdict(*changes).startswith(f"{reasons[0]}: ")


@pytest.mark.parametrize(
    "changes",
    [
        [wired(masquerade={})],
        [wired(passtBinding={})],
        [wired(bridge={}), {"metadata": {"annotations": {ALLOW_BRIDGE: ""}}}],
        [wired(binding={"name": "passt"})],
        [wired("multus", bridge={})],
        [gpus("slice")],
        [claim("shared")],
        [domain(launchSecurity={})],
        [domain(features={"hyperv": {"reenlightenment": {"enabled": False}}, "hypervPassthrough": {"enabled": False}})],
        [REENLIGHTENED, {"status": {"topologyHints": {"tscFrequency": 2_400_000_000}}}],
        [REENLIGHTENED, domain(cpu={"features": [{"name": "invtsc", "policy": "require"}]})],
    ],
)
def test_what_is_no_obstacle(changes):
    assert verdict(*changes) == "migratable"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (wired(binding={"name": "macvtap"}), "does not use masquerade or a migratable plugin"),
        (wired(binding={"name": "unregistered"}), "does not use masquerade or a migratable plugin"),
        (wired(), "does not use masquerade or a migratable plugin"),
        (wired(name="other", masquerade={}), "no primary interface found for network net"),
        (gpus("slice", "another"), "too many GPUs"),
        (gpus("whole"), "non-migratable GPU device"),
        (domain(launchSecurity={"sev": {}}), "VMI uses SEV"),
        (claim("own"), "PVC own is not shared"),
        (claim("missing"), "Unable to determine if PVC missing is shared"),
    ],
)
def test_the_message_names_the_obstacle(change, words):
    assert words in verdict(change)


def test_a_null_field_is_an_absent_one():
    volume = {"name": "root", "dataVolume": None, "containerDisk": {}}
    spec = {"domain": {"launchSecurity": None, "features": {"hyperv": None}}, "volumes": [volume]}
    judged = Migratability(Vmi({"spec": spec}), None, CLAIMS.get, Untyped)

    assert (judged.condition()["status"], judged.method()) == ("True", "BlockMigration")


def test_a_mediated_gpu_needs_its_feature_gate():
    assert "feature gate VGPULiveMigration is not enabled" in verdict(gpus("slice"), configured={})
