"""Every path that virt-api v1.9.0 has under `subresources.kubevirt.io`: those that are served, and those refused."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache, partial

from kvcontrollers.testing.kubevirt.virt_api import vmis, vms
from kvcontrollers.testing.kubevirt.virt_api.calls import Call
from kvcontrollers.testing.kubevirt.virt_handler.domain import Commands
from kvtest.api.aggregation import ApiGroup, Route
from kvtest.api.errors import NotSupported
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import KubeVirt
from kvtest.api.objects import Object, view_of
from kvtest.api.wire import Caller, Request, Response, Verb
from kvtest.runtime import Client

GROUP = "subresources.kubevirt.io"
VIRT_API = "virt-api"
VMS, VMIS = "virtualmachines", "virtualmachineinstances"

_VERSION = {
    "gitVersion": "v1.9.0",
    **dict.fromkeys(("gitCommit", "gitTreeState", "buildDate", "goVersion", "compiler", "platform"), ""),
}
_NOT_MODELLED: Mapping[tuple[Verb, str], str] = {
    ("get", VMS): "expand-spec objectgraph portforward/*",
    ("update", VMS): "addvolume removevolume memorydump removememorydump",
    ("get", VMIS): "console vnc vnc/screenshot usbredir vsock portforward/* userlist filesystemlist objectgraph "
    "sev/fetchcertchain sev/querylaunchmeasurement",
    ("update", VMIS): "freeze unfreeze reset softreboot addvolume removevolume backup redefine-checkpoint "
    "sev/setupsession sev/injectlaunchsecret",
}
_DOCUMENTS_NOT_MODELLED = ("guestfs", "start-cluster-profiler", "stop-cluster-profiler", "dump-cluster-profiler")


def subresources(admin: Client, handler: Commands, k8s: str) -> ApiGroup:
    client = Client(admin.transport, Caller(VIRT_API))

    def route(verb: Verb, resource: str, answer: Callable[[Call], Json | Response]) -> Route:
        return Route(verb, resource, lambda request: answer(Call(client, request)))

    def health(request: Request) -> Json:
        major, minor = k8s.split(".")[:2]
        installed = next(iter(client.list(KubeVirt)), KubeVirt())
        return {
            "apiserver": {"connectivity": "ok", "version": {"major": major, "minor": minor}},
            "config-resource-version": installed.metadata.resource_version,
        }

    served = [
        route("update", f"{VMS}/start", vms.start),
        route("update", f"{VMS}/stop", vms.stop),
        route("update", f"{VMS}/restart", vms.restart),
        route("update", f"{VMS}/migrate", vms.migrate),
        route("update", f"{VMS}/evacuate/cancel", vmis.cancel_evacuation_of_vm),
        route("update", f"{VMIS}/pause", partial(vmis.pause, handler)),
        route("update", f"{VMIS}/unpause", partial(vmis.unpause, handler)),
        route("get", f"{VMIS}/guestosinfo", partial(vmis.guest_os_info, handler)),
        route("update", f"{VMIS}/evacuate/cancel", vmis.cancel_evacuation),
        Route("list", "version", lambda request: _VERSION, namespaced=False),
        Route("list", "healthz", health, namespaced=False),
    ]
    return ApiGroup(GROUP, ("v1", "v1alpha3"), [*served, *_refusals()])


def default_grant() -> list[Object]:
    """Whoever has logged in may ask for the version."""
    rbac = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "kubevirt.io:default"}}
    rule = {"apiGroups": [GROUP], "resources": ["version", "guestfs"], "verbs": ["get", "list"]}
    binding = {
        "roleRef": {"kind": "ClusterRole", "name": "kubevirt.io:default"},
        "subjects": [{"kind": "Group", "name": "system:authenticated"}],
    }
    return [
        view_of({**rbac, "kind": "ClusterRole", "rules": [rule]}),
        view_of({**rbac, "kind": "ClusterRoleBinding", **binding}),
    ]


@cache
def _refusals() -> list[Route]:
    return [
        *(
            Route(verb, f"{resource}/{subresource}", _refuse)
            for (verb, resource), subresources in _NOT_MODELLED.items()
            for subresource in subresources.split()
        ),
        Route("update", "expand-vm-spec", _refuse),
        *(Route("list", document, _refuse, namespaced=False) for document in _DOCUMENTS_NOT_MODELLED),
    ]


def _refuse(request: Request) -> None:
    name = "/".join(filter(None, (request.resource, request.subresource)))
    raise NotSupported(
        f"kvtest does not model {name} of {GROUP}. It has start, stop, restart, migrate, pause, unpause, guestosinfo "
        "and evacuate/cancel."
    )
