"""Create, update and patch. Each turns its body into a draft with owners, and then goes the same way:

mutating admission, preparation by the server and the kind's rules, validation, validating admission, storage.
Nothing is stored unless every stage passes, and nothing at all for a write that changes nothing.
Only storage takes the lock.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain

from kvtest.api.frozen import Json, freeze
from kvtest.api.wire import Response
from kvtest.fakes.apiserver import admission, ownership, statuses
from kvtest.fakes.apiserver.admission import namespace_lifecycle, unenforced
from kvtest.fakes.apiserver.pipeline import deletion, metadata, patching
from kvtest.fakes.apiserver.pipeline.attempts import Reading, keep_trying
from kvtest.fakes.apiserver.requests import bodies
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.storage.drafts import draft_of, with_metadata
from kvtest.schema import fields
from kvtest.schema.fields import FieldError, Invalid, Verbatim
from kvtest.schema.values import identical

MODIFIED = "the object has been modified; please apply your changes to the latest version and try again"
_NAMES_TO_TRY = 8
# Where etcd keeps the resources that it doesn't keep under their own names.
_FOLDERS = {
    "nodes": "minions",
    "services": "services/specs",
    "endpoints": "services/endpoints",
    "replicationcontrollers": "controllers",
    "ingresses": "ingress",
}


def create(call: Call) -> Response:
    return keep_trying(call, _create)


def _create(call: Call, reading: Reading) -> Response | None:
    draft = bodies.decode_object(call)
    bodies.place(call, draft)
    for key in metadata.SERVER_OWNED:
        draft["metadata"].pop(key, None)
    ownership.record_update(call.writer, call.resource.empty, draft)
    return _insert(call, reading, draft)


def update(call: Call) -> Response:
    def propose(old: Json | None) -> Json:
        draft = _with_todays_dates(call, bodies.decode_object(call, old), old)
        bodies.place(call, draft)
        may_go_on = old or (call.resource.rules.create_on_update and not call.request.subresource)
        if may_go_on or call.context.minor < 34:
            check_stored(call, "uid", draft["metadata"], old)
        if not may_go_on:
            raise statuses.not_found(call.resource, call.request.name)
        ownership.record_update(call.writer, old or call.resource.empty, draft)
        return draft

    return revise(call, propose)


def _with_todays_dates(call: Call, draft: Json, old: Json | None) -> Json:
    """A copy from before the change of date still has a valid resourceVersion, and would bring the old dates back."""
    if not call.state.redated or not old:
        return draft
    created = old["metadata"].get("creationTimestamp")
    if draft["metadata"].get("creationTimestamp", created) == created:
        return draft
    redated = call.state.redated(draft)
    return draft_of(redated) if redated["metadata"]["creationTimestamp"] == created else draft


def patch(call: Call) -> Response:
    patching.check(call)
    return revise(call, lambda old: patching.patched(call, old))


def revise(call: Call, propose: Callable[[Json | None], Json]) -> Response:
    """Replace the named object by what `propose` makes of it, afresh if it changes in the meantime."""

    def attempt(call: Call, reading: Reading) -> Response | None:
        stored = reading.stored
        if stored is None:
            return _insert(call, reading, propose(None))
        old = call.resource.served(stored)
        new = _checked_update(call, propose(old), old, stored)
        with call.state.lock:
            if not reading.is_current(call, new):
                return None
            admission.charge(call, new, stored)
            new = _store_update(call, new, stored)
        return call.reply(200, call.resource.served(new))

    return keep_trying(call, attempt)


def check_stored(call: Call, field: str, sent: Json, old: Json | None) -> None:
    """If the `sent` metadata has a uid or resourceVersion, it is a precondition."""
    actual = old["metadata"][field] if old else ""
    if sent.get(field, actual) != actual:
        label = "UID" if field == "uid" else "ResourceVersion"
        request, resource = call.request, call.resource
        folder = f"{resource.group}/{resource.plural}" if resource.definition else resource.plural
        root = "/" if call.context.dry_run else "/registry/"
        key = root + "/".join(filter(None, (_FOLDERS.get(folder, folder), request.namespace, request.name)))
        why = (
            f"StorageError: invalid object, Code: 4, Key: {key}, ResourceVersion: 0, AdditionalErrorMsg: "
            f"Precondition failed: {label} in precondition: {sent[field]}, {label} in object meta: {actual}"
        )
        raise statuses.conflict(resource, request.name, why)


def _insert(call: Call, reading: Reading, draft: Json) -> Response | None:
    resource, rules, context = call.resource, call.resource.rules, call.context
    if resource.definition:
        _refuse_if_definition_is_going(call, draft)
    metadata.drop_repeated_owners(draft["metadata"], context.warnings)
    draft = draft_of(resource.internal(admission.mutate(call, "CREATE", draft, None)))
    is_named = "name" in draft["metadata"]
    version = _prepare_create(call, draft)
    new = freeze(draft)
    _refuse(call, new, metadata.validate_create(new["metadata"], resource), rules.validate_create(new, context))
    context.warnings.extend(rules.warnings(new, None, context))
    context.warnings.extend(unenforced.warnings(resource, new, None))
    admission.validate(call, "CREATE", resource.served(new), None)

    name = new["metadata"]["name"]
    if call.request.verb == "create" and version.isdecimal() and version.strip("0") and not context.dry_run:
        raise statuses.unclassified("resourceVersion should not be set on objects to be created")
    if version and context.dry_run:  # it is storage that would refuse or replace it
        new = with_metadata(new, resourceVersion=version)
    new = resource.stored(new)
    with call.state.lock:
        if not reading.is_current(call, new):
            return None
        if call.request.verb != "create" and call.state.check_create:  # it may have existed when the request came
            call.state.check_create(call.request)
        if call.state.store.revision != reading.revision:
            _refuse_if_home_is_going(call, new)
        rival = call.state.store.get(*resource.table, call.request.namespace, name)
        if rival and not is_named and reading.precedes(rival):
            return None
        admission.charge(call, new, None)  # a real server charges even for a name that turns out to be taken
        if rival:
            raise statuses.already_exists(resource, name, deleting="deletionTimestamp" in rival["metadata"])
        new = call.commit(None, new)
    return call.reply(201, resource.served(new))


def _prepare_create(call: Call, draft: Json) -> str:
    """Returns the resourceVersion that the draft came with, which it should not have."""
    resource, context, own = call.resource, call.context, draft["metadata"]
    for key in metadata.SERVER_OWNED:
        own.pop(key, None)
    if "name" not in own and "generateName" in own:
        own["name"] = _free_name(call, own["generateName"])
    own["uid"], own["creationTimestamp"] = metadata.new_uid(context.random), call.time
    if resource.rules.has_generation(context.minor):
        own["generation"] = 1
    if "status" in resource.verbs and not resource.rules.sees_initial_status:
        _copy_section("status", resource.internal(resource.empty), draft)
    version: str = own.pop("resourceVersion", "")
    resource.rules.prepare_create(draft, context)
    resource.rules.allocate(draft, None, context)
    return version


def _free_name(call: Call, prefix: str) -> str:
    for _ in range(_NAMES_TO_TRY):
        name = metadata.generate_name(prefix, call.context.random)
        if not call.state.store.get(*call.resource.table, call.request.namespace, name):
            break
    return name


def _refuse_if_home_is_going(call: Call, new: Json) -> None:
    """A CRD or a namespace that began to terminate during admission may be empty by now, and must stay so."""
    if call.resource.definition:
        _refuse_if_definition_is_going(call, new)
    namespace_lifecycle.admit(call, "CREATE", new, None)


def _refuse_if_definition_is_going(call: Call, draft: Json) -> None:
    crd = call.state.store.get("apiextensions.k8s.io", "customresourcedefinitions", "", call.resource.definition)
    if crd and "deletionTimestamp" in crd["metadata"]:
        raise statuses.definition_is_terminating(call.resource, draft["metadata"].get("name", ""), call.context.minor)


def _checked_update(call: Call, draft: Json, served: Json, stored: Json) -> Json:
    resource, rules, context = call.resource, call.resource.rules, call.context
    has_own_admission = call.request.subresource == "scale"
    metadata.drop_repeated_owners(draft["metadata"], context.warnings)
    if not has_own_admission:
        draft = admission.mutate(call, "UPDATE", draft, served)
    _check_version(call, draft["metadata"].get("resourceVersion", ""), stored)
    old = served if resource.definition else stored
    draft = draft_of(resource.internal(draft))
    _prepare_update(call, draft, old)
    new = freeze(draft)
    validate = rules.validate_status if call.request.subresource == "status" else rules.validate_update
    _refuse(
        call, new, metadata.validate_update(new["metadata"], old["metadata"], resource), validate(new, old, context)
    )
    if call.request.subresource != "status":
        context.warnings.extend(rules.warnings(new, old, context))
        context.warnings.extend(unenforced.warnings(resource, new, old))
    else:
        context.warnings.extend(rules.status_warnings(new, context))
    if not has_own_admission:
        admission.validate(call, "UPDATE", resource.served(new), served)
    return resource.stored(new)


def _check_version(call: Call, version: str, stored: Json) -> None:
    if version == stored["metadata"]["resourceVersion"]:
        return
    resource, name = call.resource, call.request.name
    if version and not (version.isascii() and version.isdecimal() and len(version) < 20):
        raise statuses.unclassified(f"strconv.ParseUint: parsing {fields.quote(version)}: invalid syntax")
    if int(version or 0) not in (0, int(stored["metadata"]["resourceVersion"])):
        raise statuses.conflict(resource, name, MODIFIED)
    if not int(version or 0) and not resource.rules.unconditional_update:
        zero = Verbatim("0" if call.context.minor >= 34 else "0x0")
        problem = Invalid("metadata.resourceVersion", zero, "must be specified for an update")
        raise fields.refusal(resource.group, resource.plural, name, [problem])


def _prepare_update(call: Call, draft: Json, old: Json) -> None:
    rules, context, subresource = call.resource.rules, call.context, call.request.subresource
    metadata.carry_over(draft["metadata"], old["metadata"])
    if subresource == "status":
        for key in [key for key in {**draft, **old} if key not in ("metadata", "status")]:
            _copy_section(key, old, draft)
        rules.prepare_status(draft, old, context)
        return
    if "status" in call.resource.verbs and subresource != "approval":
        _copy_section("status", old, draft)
    rules.prepare_update(draft, old, context)
    rules.allocate(draft, old, context)
    if rules.has_generation(context.minor) and rules.is_new_generation(draft, old):
        draft["metadata"]["generation"] = old["metadata"].get("generation", 0) + 1


def _store_update(call: Call, new: Json, stored: Json) -> Json:
    if deletion.is_released(call.resource, new, stored):
        call.commit(stored, None)
        return new
    return stored if _is_unchanged(new, stored) else call.commit(stored, new)


def _is_unchanged(new: Json, stored: Json) -> bool:
    entries, stored_entries = new["metadata"].get("managedFields", []), stored["metadata"].get("managedFields", [])
    if entries and stored_entries:
        new = {**new, "metadata": {**new["metadata"], "managedFields": stored_entries}}
    return identical(new, stored) and ownership.same_but_for_times(entries, stored_entries)


def _copy_section(key: str, source: Json, draft: Json) -> None:
    if key in source:
        draft[key] = source[key]
    else:
        draft.pop(key, None)


def _refuse(call: Call, obj: Json, *found: Iterable[FieldError]) -> None:
    if problems := list(chain(*found)):
        raise fields.refusal(
            call.resource.group, obj["kind"], obj["metadata"].get("name", ""), problems, call.context.minor
        )
