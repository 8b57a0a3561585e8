"""What a real server's own controllers do for a CRD, done before the request that changed it returns:

accept its names, serve its versions, and when it is deleted, delete its objects and then let it go.
None of that goes through admission, so it is all done under the lock.
"""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json, freeze
from kvtest.api.wire import Request
from kvtest.fakes.apiserver import ownership
from kvtest.fakes.apiserver.pipeline import deletion
from kvtest.fakes.apiserver.registry.converted_resources import ConvertedResource
from kvtest.fakes.apiserver.registry.custom_resources import CustomResource
from kvtest.fakes.apiserver.requests.calls import CRDS, SERVER, Call, State
from kvtest.fakes.apiserver.requests.options import DeleteOptions
from kvtest.fakes.apiserver.storage.drafts import draft_of
from kvtest.schema.fields import quote

_RESOURCE_NAMES = ("plural", "singular", "shortNames")
_KIND_NAMES = ("kind", "listKind")
_IN_PROGRESS = "CustomResource deletion is in progress"


def settle(state: State) -> None:
    while state.unsettled:
        name = next(iter(state.unsettled))
        del state.unsettled[name]
        call = Call(state, Request(SERVER, "update", "apiextensions.k8s.io/v1", CRDS[1], "", name, "status"))
        crd = call.find()
        if crd is None:
            _withdraw(state, name)
        elif "deletionTimestamp" in crd["metadata"]:
            _clean_up(call, crd)
        else:
            _establish(call, crd)


def adopt(state: State) -> None:
    """For a state that was copied from another server's, whose conversion webhooks it must call by itself."""
    for crd in state.store.all(*CRDS):
        if crd["spec"]["conversion"]["strategy"] == "Webhook" and crd["metadata"]["name"] in state.registry.custom:
            _register(state, crd)


def _establish(call: Call, crd: Json) -> None:
    draft, wanted = draft_of(crd), crd["spec"]["names"]
    _judge_approval(call, draft)
    status = draft["status"]
    if status["acceptedNames"] == wanted and _holds(crd, "Established"):
        _serve(call.state, crd)
        _write(call, crd, draft)
        return
    clashes = dict(_clashes(call.state, crd))
    accepted = {
        key: names for key in wanted if (names := (status["acceptedNames"] if key in clashes else wanted).get(key))
    }
    draft["status"] = {**status, "acceptedNames": {"plural": "", "kind": "", **accepted}}
    if clashes:
        key, message = list(clashes.items())[-1]
        _set_condition(call, draft, "NamesAccepted", "False", f"{key[0].upper()}{key[1:]}Conflict", message)
    else:
        _set_condition(call, draft, "NamesAccepted", "True", "NoConflicts", "no conflicts found")
    if not clashes or _holds(crd, "Established"):
        _set_condition(
            call, draft, "Established", "True", "InitialNamesAccepted", "the initial names have been accepted"
        )
        _serve(call.state, draft)
    else:
        _set_condition(call, draft, "Established", "False", "NotAccepted", "not all names are accepted")
    _write(call, crd, draft)


def _judge_approval(call: Call, draft: Json) -> None:
    if not f".{draft['spec']['group']}".endswith((".k8s.io", ".kubernetes.io")):
        return
    approval = draft["metadata"].get("annotations", EMPTY).get("api-approved.kubernetes.io", "")
    if approval.startswith("unapproved"):
        verdict = ("False", "UnapprovedAnnotation", f"not approved: {quote(approval)}")
    else:
        verdict = ("True", "ApprovedAnnotation", f"approved in {approval}")
    _set_condition(call, draft, "KubernetesAPIApprovalPolicyConformant", *verdict)


def _clashes(state: State, crd: Json) -> Iterator[tuple[str, str]]:
    """The names that other CRDs of the group have already."""
    others = [other["status"]["acceptedNames"] for other in _group(state, crd["spec"]["group"]) if other is not crd]
    for keys in (_RESOURCE_NAMES, _KIND_NAMES):
        taken = {name for names in others for key in keys for name in _listed(names, key)}
        for key in keys:
            for name in _listed(crd["spec"]["names"], key):
                if name in taken:
                    yield key, f"{quote(name)} is already in use"


def _listed(names: Json, key: str) -> list[str]:
    value = names.get(key, [])
    return [value] if isinstance(value, str) else value


def _group(state: State, group: str) -> list[Json]:
    return [crd for crd in state.store.all(*CRDS) if crd["spec"]["group"] == group]


def _serve(state: State, crd: Json) -> None:
    name = crd["metadata"]["name"]
    current = next(iter(state.registry.custom.get(name, EMPTY).values()), None)
    if current and current.source == (crd["spec"], crd["status"]["acceptedNames"]):
        return
    versions = _register(state, crd)
    if current:
        table = state.store.table(*current.table)
        table.rewrite({key: versions[0].reread(obj) for key, obj in table.objects.items()})
        state.watches.close(current.table)


def _register(state: State, crd: Json) -> list[CustomResource]:
    catalog, versions = state.registry.catalog, dict[str, CustomResource]()
    for version in crd["spec"]["versions"]:
        resource = (
            ConvertedResource(catalog, crd, version, versions, state.webhook_client, state.lock)
            if crd["spec"]["conversion"]["strategy"] == "Webhook"
            else CustomResource(catalog, crd, version)
        )
        versions[resource.api_version] = resource
    state.registry.custom[crd["metadata"]["name"]] = versions
    return list(versions.values())


def _clean_up(call: Call, crd: Json) -> None:
    state, finalizers = call.state, crd["metadata"].get("finalizers", ())
    if deletion.CRD_FINALIZER not in finalizers:
        return
    draft = draft_of(crd)
    resource = next(iter(state.registry.custom.get(crd["metadata"]["name"], EMPTY).values()), None)
    if resource and state.store.table(*resource.table).objects:
        _set_condition(call, draft, "Terminating", "True", "InstanceDeletionInProgress", _IN_PROGRESS)
        if draft != crd:
            _register(state, crd)
            _write(call, crd, draft)
            _delete_objects(state, resource)
        return
    draft["metadata"]["finalizers"] = [each for each in finalizers if each != deletion.CRD_FINALIZER]
    if draft["metadata"]["finalizers"]:
        _set_condition(call, draft, "Terminating", "False", "InstanceDeletionCompleted", "removed all instances")
        _write(call, crd, draft)
    elif call.find() is crd:
        call.commit(crd, None)


def _delete_objects(state: State, resource: CustomResource) -> None:
    for obj in state.store.all(*resource.table):
        metadata = obj["metadata"]
        request = Request(
            SERVER, "delete", resource.api_version, resource.plural, metadata.get("namespace", ""), metadata["name"]
        )
        call = Call(state, request, resource)
        if stored := call.find():
            deletion.remove(call, stored, DeleteOptions())


def _withdraw(state: State, name: str) -> None:
    plural, _, group = name.partition(".")
    state.registry.custom.pop(name, None)
    state.store.drop(group, plural)
    state.watches.close((group, plural))
    # Its names are free now, and another may have been waiting for them.
    state.unsettled.update(dict.fromkeys(crd["metadata"]["name"] for crd in _group(state, group)))


def _holds(crd: Json, condition: str) -> bool:
    return any((each["type"], each["status"]) == (condition, "True") for each in crd["status"].get("conditions") or ())


def _set_condition(call: Call, draft: Json, condition: str, status: str, reason: str, message: str) -> None:
    conditions = {each["type"]: each for each in draft["status"].get("conditions") or ()}
    old = conditions.get(condition, EMPTY)
    since = old.get("lastTransitionTime") if old.get("status") == status else call.time
    conditions[condition] = {
        "type": condition,
        "status": status,
        "lastTransitionTime": since,
        "reason": reason,
        "message": message,
    }
    draft["status"] = {**draft["status"], "conditions": list(conditions.values())}


def _write(call: Call, crd: Json, draft: Json) -> None:
    if draft != crd and call.find() is crd:
        ownership.record_update(call.writer, crd, draft)
        call.commit(crd, freeze(draft))
