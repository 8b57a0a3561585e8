from kvcontrollers.api.cdi import ALLOW_CLAIM_ADOPTION, DataVolume
from kvcontrollers.api.instancetype import VirtualMachineInstancetype
from kvcontrollers.vm import VmController
from kvcontrollers.vm.data_volumes import IMMEDIATE_CREATION
from kvtest.api.kubevirt import Label, Vmi
from kvtest.api.workloads import ControllerRevision
from kvtest.tables import Case, Table, create, delete, event, fail, status, update
from tests.controllers.kubevirt_objects import annotated, but, claim, data_volume, deleting, vmi, with_volume
from tests.controllers.vm.test_controller import always, own, started, stopped

table = Table(VmController, crds="kubevirt")


def with_disk(vm, source=None):
    template = {"metadata": {"name": "root"}, "spec": data_volume().spec.raw | ({"source": source} if source else {})}
    volumes = with_volume(vmi(), dataVolume={"name": "root"}).spec.raw["volumes"]
    return but(vm, spec={"dataVolumeTemplates": [template], "template": {"spec": {"volumes": volumes}}})


def failure(reason):
    return [{"type": "Failure", "status": "True", "reason": reason}]


def disk(phase):
    return but(data_volume(phase), metadata={"ownerReferences": [always.as_owner().raw]})


vm, halted = with_disk(always), with_disk(stopped("Halted"))
provisioning = status(vm, printable_status="Provisioning")
made = ["Normal SuccessfulDataVolumeCreate"]

test_data_volumes = table.test(
    Case(
        "one is made from its template, even for a halted VM",
        given=[halted],
        writes=[
            create(DataVolume, labels={Label.CREATED_BY: vm.uid}, annotations={ALLOW_CLAIM_ADOPTION: "true"}),
            provisioning,
        ],
        events=made,
    ),
    Case("unless it says to wait", given=[annotated(halted, {IMMEDIATE_CREATION: "false"})]),
    Case("not for a VM that only the cache still has", cached=[vm]),
    Case(
        "a clone's source is in the VM's namespace",
        given=[with_disk(always, {"pvc": {"name": "golden"}})],
        writes=[create(DataVolume), provisioning],
        events=made,
        check=lambda done: done.cluster.get(DataVolume, "root").spec.source.pvc.namespace == done.cluster.namespace,
    ),
    Case(
        "a refusal is reported",
        given=[vm],
        faults=[fail("create", DataVolume, code=403)],
        writes=[status(vm, conditions=failure("FailedCreate"))],
        events=["Warning FailedDataVolumeCreate"],
        error=True,
    ),
    Case(
        "and keeps no VM from stopping",
        given=[stopping := with_disk(started("Halted", "Stopping")), own()],
        faults=[fail("create", DataVolume, code=403)],
        writes=[status(stopping, conditions=failure("FailedCreate")), delete(own())],
        events=["Warning FailedDataVolumeCreate", "Normal SuccessfulDelete"],
        error=True,
    ),
    Case("it is filling", given=[vm, disk("ImportInProgress")], writes=[provisioning]),
    Case(
        "it has failed",
        given=[vm, disk("Failed")],
        writes=[status(vm, printable_status="DataVolumeError")],
        events=["Warning FailedDataVolumeImport"],
    ),
    Case("it is going", given=[vm, deleting(but(disk("Succeeded"), metadata={"finalizers": ["example.com/hold"]}))]),
    Case(
        "it waits for a consumer, so the VM starts",
        given=[vm, disk("WaitForFirstConsumer"), claim("Pending")],
        writes=[status(vm, printable_status="WaitingForVolumeBinding"), create(Vmi)],
        events=["Normal SuccessfulCreate"],
    ),
    Case("a halted VM waits for no binding", given=[halted, disk("WaitForFirstConsumer"), claim("Pending")]),
    Case(
        "an orphan is adopted",
        given=[halted, orphan := data_volume("Succeeded")],
        writes=[update(orphan, metadata={"ownerReferences": [halted.as_owner().raw]})],
    ),
)

large = VirtualMachineInstancetype(metadata={"name": "large"}, spec={"cpu": {"guest": 4}, "memory": {"guest": "8Gi"}})
LARGE = {"name": "large", "kind": "virtualmachineinstancetypes"}


def sized(vm, **matcher):
    return but(vm, spec={"instancetype": LARGE | matcher, "template": {"spec": {"domain": {"memory": None}}}})


def cannot_start(name, vm, reason, message, *others, said="FailedCreate"):
    told = event(f"Warning {said}", on=vm, message=message)
    return Case(name, given=[vm, *others], writes=[status(vm, conditions=failure(reason))], events=[told])


test_instancetypes = table.test(
    cannot_start("it is missing", sized(always), "FailedFindInstancetype", "it needs the instancetype large, but"),
    cannot_start(
        "a halted VM is told so too",
        but(stopped("Halted"), spec={"preference": {"name": "windows"}}),
        "FailedFindPreference",
        'virtualmachineclusterpreferences.instancetype.kubevirt.io "windows" not found',
        said="CannotStart",
    ),
    cannot_start("its name is empty", sized(always, name=""), "FailedFindInstancetype", "name may not be empty"),
    cannot_start("its name is a path", sized(always, name="a/b"), "FailedFindInstancetype", "may not contain '/'"),
    cannot_start("its kind is unknown", sized(always, kind="Size"), "FailedFindInstancetype", "unexpected kind"),
    cannot_start(
        "its revision is missing", sized(always, revisionName="r"), "FailedFindInstancetype", '"r" not', large
    ),
    cannot_start(
        "it came late, and conflicts", but(always, spec={"instancetype": LARGE}), "FailedCreate", "guest", large
    ),
    Case(
        "another name gets another revision",
        given=[
            renamed := sized(
                stopped("Halted", instancetypeRef={"name": "old", "controllerRevisionRef": {"name": "r"}})
            ),
            large,
        ],
        writes=[create(ControllerRevision), status(renamed, instancetype_ref=LARGE)],
        ignore=["status.instancetypeRef.controllerRevisionRef"],
    ),
    Case(
        "a VM that is only in the cache gets no revision",
        cached=[gone := sized(stopped("Halted"))],
        given=[large],
        sync=gone,
    ),
    Case(
        "none is named any more",
        given=[plain := stopped("Halted", instancetypeRef=LARGE)],
        writes=[status(plain, instancetype_ref=None)],
    ),
)

test_adopting = table.test(
    Case(
        "a VMI with no controller",
        given=[always, vmi("Running")],
        writes=[update(vmi("Running"), metadata={"ownerReferences": [always.as_owner().raw]})],
    ),
    Case("not for a VM that has just orphaned it", cached=[always], given=[vmi("Running")], sync=always),
)
