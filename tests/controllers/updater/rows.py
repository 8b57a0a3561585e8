"""What the workload updater's tables share."""

from kvcontrollers.updater import WorkloadUpdater
from kvtest.api.kubevirt import Annotation, KubeVirt, Migration
from kvtest.tables import Table, create
from tests.controllers.kubevirt_objects import IMAGE, OLD_IMAGE, annotated, but, migration, vmi

CPU = {"type": "HotVCPUChange", "status": "True"}
MEMORY = {"type": "HotMemoryChange", "status": "True"}


def updater_with_gauge(context):
    readings = []
    updater = WorkloadUpdater(context, launcher_image=IMAGE, set_gauge=readings.append)
    updater.gauge_readings = readings
    return updater


table = Table(updater_with_gauge, crds="kubevirt")


def installation(*methods, count=1, name="kubevirt", **strategy):
    rolled_out = {"phase": "Deployed", "observedDeploymentID": "a", "targetDeploymentID": "a"}
    made = KubeVirt(metadata={"name": name}, spec={"workloadUpdateStrategy": strategy}, status=rolled_out)
    made.spec.workload_update_strategy.workload_update_methods = list(methods)
    made.status.outdated_virtual_machine_instance_workloads = count
    return made


def guest(*conditions, name="guest", phase="Running", image=IMAGE, migratable="True"):
    conditions = [{"type": "LiveMigratable", "status": migratable}, *conditions]
    return vmi(phase, name=name, node="node01", launcher_container_image_version=image, conditions=conditions)


def outdated(*conditions, **options):
    return guest(*conditions, image=OLD_IMAGE, **options)


def aborted(guest):
    return annotated(guest, {Annotation.ABORT_CHANGE: ""})


def update_migration(phase="Running", **options):
    return annotated(migration(phase, **options), {Annotation.WORKLOAD_UPDATE: ""})


def elsewhere(obj):
    return but(obj, metadata={"namespace": "elsewhere"})


def a_migration(**fields):
    annotations = {Annotation.WORKLOAD_UPDATE: ""}
    prefix = "kubevirt-workload-update-"
    return create(Migration, generate_name=prefix, annotations=annotations, owner_references=None, **fields)


def expecting_a_create(controller, key):
    controller.expectations.expect_create(key)


def is_waiting(outcome):
    return outcome.controller.expectations.hold_back(outcome.key)


def is_free(outcome):
    return not is_waiting(outcome)
