"""PodSecurity refuses pods below their namespace's level. Of templates, and of pods already there, it only warns."""

from __future__ import annotations

from collections import defaultdict

from kvtest.api.admission import Operation
from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.admission.neighbours import in_namespace
from kvtest.fakes.apiserver.admission.pod_security import labels
from kvtest.fakes.apiserver.admission.pod_security.labels import Standard
from kvtest.fakes.apiserver.admission.pod_security.standards import violations
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.schema.fields import refusal
from kvtest.schema.values import dig

_NAMESPACES, _PODS = ("", "namespaces"), ("", "pods")
_TEMPLATES = {
    ("", "podtemplates"): "template",
    ("", "replicationcontrollers"): "spec.template",
    ("apps", "daemonsets"): "spec.template",
    ("apps", "deployments"): "spec.template",
    ("apps", "replicasets"): "spec.template",
    ("apps", "statefulsets"): "spec.template",
    ("batch", "cronjobs"): "spec.jobTemplate.spec.template",
    ("batch", "jobs"): "spec.template",
}


def validate(call: Call, operation: Operation, obj: Json, old: Json | None) -> None:
    table = call.resource.table
    if operation == "DELETE" or call.request.subresource not in ("", "ephemeralcontainers"):
        return
    if table == _NAMESPACES:
        _check_namespace(call, obj, old)
        return
    if table != _PODS and table not in _TEMPLATES:
        return
    namespace = call.state.store.get(*_NAMESPACES, "", call.request.namespace)
    if not namespace or not labels.are_on(namespace):
        return
    if table == _PODS:
        if old and _images(obj) == _images(old):
            return
        if complaint := _complaint(call, obj, labels.enforced(namespace)):
            raise statuses.forbidden(call.resource, obj["metadata"]["name"], f"violates {complaint}")
    pod = obj if table == _PODS else dig(obj, _TEMPLATES[table]) or EMPTY
    if complaint := _complaint(call, pod, labels.warned_of(namespace)):
        call.context.warnings.append(f"would violate {complaint}")


def _images(pod: Json) -> list[list[str]]:
    """An update that changes none of them is let through, so that a pod from before the label can still be managed."""
    lists = ("containers", "initContainers", "ephemeralContainers")
    return [[each.get("image", "") for each in pod["spec"].get(key, ())] for key in lists]


def _complaint(call: Call, pod: Json, standard: Standard) -> str:
    found = violations(pod, standard, call.context.minor) if standard.strictness else ()
    return f'PodSecurity "{standard}": {", ".join(map(str, found))}' if found else ""


def _check_namespace(call: Call, namespace: Json, old: Json | None) -> None:
    if not labels.are_on(namespace):
        return
    name, problems = namespace["metadata"]["name"], labels.problems(namespace)
    if problems and not (old and problems == labels.problems(old)):
        raise refusal("", "Namespace", name, problems)
    if old is None:
        return
    now, before = labels.enforced(namespace), labels.enforced(old)
    if now.strictness > (before.strictness if now.version == before.version else 0):
        call.context.warnings.extend(_existing_violations(call, name, now))


def _existing_violations(call: Call, namespace: str, standard: Standard) -> list[str]:
    """Pods that fail for the same reasons share a line."""
    names = defaultdict(list)
    for pod in in_namespace(call, namespace, *_PODS):
        if found := violations(pod, standard, call.context.minor):
            names[", ".join(violation.reason for violation in found)].append(pod["metadata"]["name"])
    lines = sorted(f"{min(pods)}{_and_others(len(pods) - 1)}: {reasons}" for reasons, pods in names.items())
    heading = f'existing pods in namespace "{namespace}" violate the new PodSecurity enforce level "{standard}"'
    return [heading, *lines] if lines else []


def _and_others(count: int) -> str:
    return f" (and {count} other pod{'s' * (count > 1)})" if count else ""
