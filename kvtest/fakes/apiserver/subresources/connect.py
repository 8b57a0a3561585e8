"""Exec, attach and port-forward, as far as the API server and the kubelet take them: is there anything to reach?"""

from __future__ import annotations

from collections.abc import Iterable

from kvtest.api.errors import BadRequest
from kvtest.api.frozen import Json
from kvtest.api.wire import Request, Response
from kvtest.fakes.apiserver import admission, statuses
from kvtest.fakes.apiserver.requests import options
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.subresources import containers
from kvtest.schema.fields import quote

KINDS = {"exec": "PodExecOptions", "attach": "PodAttachOptions", "portforward": "PodPortForwardOptions"}
"""For each subresource, the kind of the object that admission is shown."""

_STREAMS = ("stdin", "stdout", "stderr")


def read_options(request: Request, query: Iterable[tuple[str, str]]) -> Json:
    """`query` has the parameters that may repeat, of which `request.params` keeps only the first."""
    given: Json = {}
    if request.subresource == "portforward":
        given["ports"] = [_port(port) for name, value in query if name == "ports" for port in value.split(",")]
    else:
        given = {name: options.flag(request.params, name) for name in (*_STREAMS, "tty")}
        given["container"] = request.params.get("container")
    if request.subresource == "exec":
        given["command"] = [value for name, value in query if name == "command"]
    return {"kind": KINDS[request.subresource], "apiVersion": "v1"} | {key: it for key, it in given.items() if it}


def connect(call: Call) -> Response:
    """The request's body is its options. The reply has the `pod`, and the name of the `container` if one is meant."""
    request = call.request
    wanted = request.body or read_options(request, request.params.items())
    admission.admit_connection(call, wanted)
    pod = call.require()
    is_forward = request.subresource == "portforward"
    container = "" if is_forward else containers.named(pod, wanted.get("container", ""))
    node_name = pod["spec"].get("nodeName")
    if not node_name:
        raise BadRequest(f"pod {request.name} does not have a host assigned")
    node = call.state.store.get("", "nodes", "", node_name)
    if node is None:
        raise statuses.not_found(call.resource, node_name)  # the real server does call it a pod
    if request.body is None:
        raise BadRequest("Upgrade request required")
    _require_answer(node)
    if is_forward:
        if not containers.any_is_running(pod):
            raise statuses.unclassified(f"pod not found ({quote(f'{request.name}_{request.namespace}')})")
    elif not any(wanted.get(stream) for stream in _STREAMS):
        raise BadRequest("you must specify at least 1 of stdin, stdout, stderr")
    elif "running" not in containers.state(pod, container):
        raise statuses.unclassified(f"container not found ({quote(container)})")
    return call.reply(200, {"pod": pod, "container": container})


def _port(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise BadRequest(f"cannot convert to []int32: strconv.ParseUint: parsing {quote(text)}: invalid syntax")
    if len(text) > 5 or int(text) > 65535:
        raise BadRequest(f"cannot convert to []int32: strconv.ParseUint: parsing {quote(text)}: value out of range")
    return int(text)


def _require_answer(node: Json) -> None:
    conditions = node.get("status", {}).get("conditions", ())
    if any((each["type"], each["status"]) == ("Ready", "Unknown") for each in conditions):
        raise statuses.unclassified(f"error dialing backend: dial tcp {node['metadata']['name']}:10250: i/o timeout")
