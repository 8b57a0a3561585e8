"""The views of KubeVirt's instancetypes and preferences."""

from __future__ import annotations

from kvtest.api.objects import Object
from kvtest.api.views import Untyped

GROUP = "instancetype.kubevirt.io"
VERSION = "v1beta1"
_API = f"{GROUP}/{VERSION}"


class VirtualMachineInstancetype(Object, api_version=_API, resource="virtualmachineinstancetypes"):
    spec: Untyped


class VirtualMachineClusterInstancetype(
    Object, api_version=_API, resource="virtualmachineclusterinstancetypes", namespaced=False
):
    spec: Untyped


class VirtualMachinePreference(Object, api_version=_API, resource="virtualmachinepreferences"):
    spec: Untyped


class VirtualMachineClusterPreference(
    Object, api_version=_API, resource="virtualmachineclusterpreferences", namespaced=False
):
    spec: Untyped


KINDS = (
    VirtualMachineInstancetype,
    VirtualMachineClusterInstancetype,
    VirtualMachinePreference,
    VirtualMachineClusterPreference,
)
