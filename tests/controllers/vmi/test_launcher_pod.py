import hashlib

import pytest

from kvcontrollers.vmi import VmiController
from kvtest.api.core import Pod
from kvtest.tables import ANY, Case, Table, create, update
from tests.controllers.kubevirt_objects import IMAGE, annotated, but, labelled, vmi

pytestmark = pytest.mark.filterwarnings("ignore:.*must not contain dots:kvtest.KvtestWarning")

table = Table(VmiController, crds="kubevirt", launcher_image=IMAGE)
guest = vmi()
LONG_NAME = "a" * 62 + "-" + "b" * 190


def renders(name, given, **pod):
    writes = [create(Pod, **pod), update(given, status=ANY)]
    return Case(name, given=[given], writes=writes, events=["Normal SuccessfulCreate"])


def sized(**domain):
    return but(guest, spec={"domain": domain})


def requests(**amounts):
    return {"containers": [{"resources": {"requests": amounts}}]}


AFFINITY = {
    "nodeAffinity": {
        "requiredDuringSchedulingIgnoredDuringExecution": {
            "nodeSelectorTerms": [{"matchExpressions": [{"key": "zone", "operator": "In", "values": ["north"]}]}]
        }
    }
}
TOLERATION = {"key": "dedicated", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 5}

test_launcher_pod = table.test(
    renders(
        "belongs to the VMI",
        guest,
        generate_name="virt-launcher-guest-",
        owner_references=[
            {
                "apiVersion": "kubevirt.io/v1",
                "kind": "VirtualMachineInstance",
                "name": "guest",
                "uid": guest.uid,
                "controller": True,
                "blockOwnerDeletion": True,
            }
        ],
    ),
    renders(
        "runs the configured image once",
        guest,
        spec={"restartPolicy": "Never", "hostname": "guest", "containers": [{"name": "compute", "image": IMAGE}]},
    ),
    renders(
        "has the VMI's labels, under KubeVirt's own",
        labelled(guest, {"tier": "web", "kubevirt.io": "forged"}),
        labels={
            "tier": "web",
            "kubevirt.io": "virt-launcher",
            "kubevirt.io/created-by": guest.uid,
            "vmi.kubevirt.io/id": "guest",
            "vm.kubevirt.io/name": "guest",
        },
    ),
    renders(
        "has the VMI's annotations, except kubectl's",
        annotated(guest, {"team": "blue", "kubectl.kubernetes.io/last-applied-configuration": "{}"}),
        annotations={
            "team": "blue",
            "kubevirt.io/domain": "guest",
            "kubectl.kubernetes.io/default-container": "compute",
            "kubectl.kubernetes.io/last-applied-configuration": None,
        },
    ),
    renders(
        "is placed as the VMI asks, on a node that can run guests",
        but(guest, spec={"nodeSelector": {"disk": "ssd"}, "affinity": AFFINITY, "tolerations": [TOLERATION]}),
        spec={
            "nodeSelector": {"kubevirt.io/schedulable": "true", "disk": "ssd"},
            "affinity": AFFINITY,
            "tolerations": [TOLERATION, ANY, ANY],
        },
    ),
    renders(
        "takes the VMI's hostname",
        but(guest, spec={"hostname": "db"}),
        spec={"hostname": "db"},
        labels={"vm.kubevirt.io/name": "db"},
    ),
    renders("or its name up to the first dot", vmi(name="db.example.com"), spec={"hostname": "db"}),
    renders(
        "is valid for the longest name",
        vmi(name=LONG_NAME, uid="uid-of-long"),
        spec={"hostname": "a" * 62},
        labels={"vmi.kubevirt.io/id": "a" * 54 + "-" + hashlib.sha1(LONG_NAME.encode()).hexdigest()[:8]},
        annotations={"kubevirt.io/domain": LONG_NAME},
    ),
    renders("outlasts the default grace period", guest, spec={"terminationGracePeriodSeconds": 60}),
    renders(
        "and one of zero",
        but(guest, spec={"terminationGracePeriodSeconds": 0}),
        spec={"terminationGracePeriodSeconds": 30},
    ),
    renders("asks for the guest's memory and an overhead", guest, spec=requests(cpu="100m", memory="384Mi")),
    renders(
        "asks for CPU by the vCPU", sized(cpu={"sockets": 2, "cores": 3, "threads": 2}), spec=requests(cpu="1200m")
    ),
    renders(
        "prefers the VMI's own requests",
        sized(cpu={"cores": 8}, resources={"requests": {"cpu": 2, "memory": "768Mi"}}),
        spec=requests(cpu="2", memory="1Gi"),
    ),
    renders(
        "falls back on the memory limit",
        sized(memory=None, resources={"limits": {"memory": "1Gi"}}),
        spec=requests(memory="1280Mi"),
    ),
    renders(
        "then on one huge page",
        sized(memory={"guest": None, "hugepages": {"pageSize": "2Mi"}}),
        spec=requests(memory="258Mi"),
    ),
    renders("needs only the overhead if the VMI names no memory", sized(memory=None), spec=requests(memory="256Mi")),
)
