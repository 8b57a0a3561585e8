"""Every name, label and annotation. They are all fixed, which is how a new process finds an old one's work."""

from __future__ import annotations

import re

from kvcontrollers.vmimport.kinds import GROUP

FINALIZER = f"{GROUP}/cleanup-transfer-volumes"
MANAGED = {"apps.cozystack.io/managed-by": "cozystack-migration"}
OWNER_NAME = f"{GROUP}/owned-by.VMImportTaskName"
OWNER_NAMESPACE = f"{GROUP}/owned-by.VMImportTaskNamespace"
OUTPUT_OF_TASK = f"{GROUP}/output-of.TaskUID"
OUTPUT_OF_VM = f"{GROUP}/output-of.VMID"
STORAGE_CLASS = f"{GROUP}/storage-class"
PLAN_UIDS = f"{GROUP}/plan-uids"

LONGEST_DISK_NAME = 45
LONGEST_INSTANCE_NAME = LONGEST_DISK_NAME - len("-disk-0")
_LONGEST_SLUG = 40


def slug(text: str) -> str:
    # Replaced before lower-casing, which would turn a few non-ASCII letters into ASCII ones.
    dashed = re.sub("[^A-Za-z0-9-]", "-", text).lower().strip("-")
    return dashed[:_LONGEST_SLUG].rstrip("-") or "unnamed"


def source_provider(source: str) -> str:
    return f"vmimport-{source}"


def destination_provider(source: str) -> str:
    return f"vmimport-{source}-destination"


def credentials(source: str) -> str:
    return f"vmimport-{source}-credentials"


def maps(task: str) -> str:
    return f"vmimport-{task}"


def plan(task: str, vm_id: str) -> str:
    """A VM's Plan, and its Migration too."""
    return f"{task}-{slug(vm_id)}"


def derived_instance(scaffold_vm: str) -> str:
    name = slug(scaffold_vm)
    name = f"vm-{name}" if name[0].isdigit() else name
    return name[:LONGEST_INSTANCE_NAME].rstrip("-")


def disk(instance: str, index: int) -> str:
    return f"{instance}-disk-{index}"
