"""Which requests a webhook or a policy is asked about, and what it is told of them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from kvtest.api.admission import Operation
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.selectors import Selector
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.requests import options
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.requests.identity import groups_of

_NAMESPACES = ("", "namespaces")


class Attributes(NamedTuple):
    """What a plugin was given."""

    call: Call
    operation: Operation
    obj: Json
    """Empty for a delete."""
    old: Json | None

    @property
    def name(self) -> str:
        """Empty in a deletecollection, and until a name has been generated."""
        request = self.call.request
        if request.verb == "deletecollection":
            return ""
        return request.name or self.obj.get("metadata", EMPTY).get("name", "")

    @property
    def namespace(self) -> str:
        """A Namespace counts as being in itself."""
        return self.name if self.call.resource.table == _NAMESPACES else self.call.request.namespace


def matching_version(attributes: Attributes, rules: Iterable[Json], match_policy: str) -> Resource | None:
    """The resource in the version that one of `rules` asks for, if any does. The request's own version comes first."""
    call = attributes.call
    rules = [rule for rule in rules if _covers(rule, attributes)]
    if any(_names(rule, call.resource) for rule in rules):
        return call.resource
    if not rules or match_policy != "Equivalent":
        return None
    others = [each for each in call.state.registry.equivalents(call.resource) if call.request.subresource in each.verbs]
    return next((other for rule in rules for other in others if _names(rule, other)), None)


def selectors_match(attributes: Attributes, holder: Json) -> bool:
    """Whether the `namespaceSelector` and the `objectSelector` of `holder` both do."""
    if selector := holder.get("objectSelector"):
        labelled = [each["metadata"] for each in (attributes.obj, attributes.old) if each and "metadata" in each]
        if not any(Selector.from_json(selector).matches(metadata.get("labels")) for metadata in labelled):
            return False
    selector = holder.get("namespaceSelector")
    if not selector or not (attributes.namespace or attributes.call.resource.table == _NAMESPACES):
        return True
    return Selector.from_json(selector).matches(_namespace(attributes)["metadata"].get("labels"))


def variables(attributes: Attributes, version: Resource) -> dict[str, Any]:
    """`object`, `oldObject` and `request`, for one who asked for `version`. An absent object is None."""
    source = attributes.call.resource
    return {
        "object": converted(attributes.obj, source, version) if attributes.obj else None,
        "oldObject": converted(attributes.old, source, version) if attributes.old else None,
        "request": admission_request(attributes, version),
    }


def converted(obj: Json, source: Resource, target: Resource) -> Json:
    """A Scale, a Binding or an Eviction is the same in every version of its resource."""
    if source is target or obj["kind"] != source.kind:
        return obj
    return target.served(source.internal(obj))


def admission_request(attributes: Attributes, version: Resource) -> Json:
    """An AdmissionRequest, but for its `uid` and its objects."""
    call = attributes.call
    request, caller = call.request, call.request.caller
    members = {
        "kind": _kind(version, request.subresource),
        "resource": _resource(version),
        "subResource": request.subresource,
        "requestKind": _kind(call.resource, request.subresource),
        "requestResource": _resource(call.resource),
        "requestSubResource": request.subresource,
        "name": attributes.name,
        "namespace": attributes.namespace,
        "operation": attributes.operation,
        "userInfo": {
            "username": caller.username,
            "groups": list(groups_of(caller)),
        },
        "dryRun": call.context.dry_run if attributes.operation == "DELETE" else "dryRun" in request.params,
        "options": _options(attributes),
    }
    return {key: value for key, value in members.items() if value != ""}


def _covers(rule: Json, attributes: Attributes) -> bool:
    """All that a rule says but for the group and version. Only a policy's rules have `resourceNames`."""
    resource, subresource = attributes.call.resource, attributes.call.request.subresource
    targets = (each.partition("/") for each in rule["resources"])
    return (
        _lists(rule["operations"], attributes.operation)
        and any(plural in ("*", resource.plural) and sub in ("*", subresource) for plural, _, sub in targets)
        and rule.get("scope", "*") in ("*", "Namespaced" if resource.namespaced else "Cluster")
        and (not rule.get("resourceNames") or attributes.name in rule["resourceNames"])
    )


def _names(rule: Json, resource: Resource) -> bool:
    return _lists(rule["apiGroups"], resource.group) and _lists(rule["apiVersions"], resource.version)


def _lists(values: list[str], value: str) -> bool:
    return "*" in values or value in values


def _namespace(attributes: Attributes) -> Json:
    call = attributes.call
    if call.resource.table == _NAMESPACES and attributes.obj and not call.request.subresource:
        return attributes.obj
    namespace = call.state.store.get(*_NAMESPACES, "", attributes.namespace)
    if namespace is None:
        raise statuses.not_found(statuses.Subject(*_NAMESPACES), attributes.namespace)
    return namespace


def _kind(resource: Resource, subresource: str) -> Json:
    entry = next(each for each in resource.entries if each["name"].partition("/")[2] == subresource)
    group, version = entry.get("group", resource.group), entry.get("version", resource.version)
    return {"group": group, "version": version, "kind": entry["kind"]}


def _resource(resource: Resource) -> Json:
    return {"group": resource.group, "version": resource.version, "resource": resource.plural}


def _options(attributes: Attributes) -> Json | None:
    """A patch comes with the options of the create or the update that it amounts to."""
    request = attributes.call.request
    if attributes.operation == "CONNECT":
        return None
    if attributes.operation == "DELETE":
        given = options.sent_delete_options(request, attributes.call.resource.catalog)
        if attributes.old and given.get("gracePeriodSeconds") is None:
            given = {**given, "gracePeriodSeconds": attributes.call.resource.rules.grace_period(attributes.old, None)}
    else:
        given = {key: request.params.get(key) for key in ("fieldManager", "fieldValidation")}
        given["dryRun"] = ["All"] if "dryRun" in request.params else None
    members = {key: value for key, value in given.items() if value not in (None, "", [], {})}
    return members | {"kind": f"{attributes.operation.title()}Options", "apiVersion": "meta.k8s.io/v1"}
