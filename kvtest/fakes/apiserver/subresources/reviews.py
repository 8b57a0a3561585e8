"""Questions about who a caller is and what it may do. They are answered, and never stored."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from kvtest.api.errors import BadRequest, Forbidden, NotSupported
from kvtest.api.frozen import Json
from kvtest.api.wire import Caller, Request, Response
from kvtest.fakes.apiserver.requests import bodies
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.requests.identity import groups_of
from kvtest.schema import fields

Authorizer: TypeAlias = Callable[[Request], None]


def who_am_i(call: Call) -> Response:
    caller = call.request.caller
    user = {"username": caller.username, "groups": list(groups_of(caller))}
    review = bodies.decode_object(call) | {"metadata": {"creationTimestamp": call.time}}
    return call.reply(201, review | {"status": {"userInfo": user}})


def review_access(call: Call, authorizer: Authorizer | None) -> Response:
    review = bodies.decode_object(call)
    bodies.place(call, review)
    spec, is_about_caller = review["spec"], call.resource.kind == "SelfSubjectAccessReview"
    if problems := _problems(spec, is_about_caller=is_about_caller):
        raise fields.refusal(call.resource.group, "", "", problems)
    asker = call.request.caller
    user = (
        (asker.username, groups_of(asker)) if is_about_caller else (spec.get("user", ""), tuple(spec.get("groups", ())))
    )
    return call.reply(201, review | {"status": {"allowed": is_allowed(authorizer, Caller("", *user), spec)}})


def is_allowed(authorizer: Authorizer | None, user: Caller, spec: Json) -> bool:
    try:
        if authorizer:
            authorizer(_request(user, spec))
    except Forbidden:
        return False
    return True


def review_rules(call: Call, authorizer: Authorizer | None) -> Response:
    review = bodies.decode_object(call)
    if "namespace" not in review["spec"]:
        raise BadRequest("no namespace on request")
    if authorizer and "system:masters" not in call.request.caller.groups:
        raise NotSupported("kvtest cannot list a caller's rules; ask about each with a SelfSubjectAccessReview")
    status = {
        "resourceRules": [{"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]}],
        "nonResourceRules": [{"verbs": ["*"], "nonResourceURLs": ["*"]}],
        "incomplete": False,
    }
    return call.reply(201, review | {"spec": {}, "status": status})


def _problems(spec: Json, *, is_about_caller: bool) -> list[fields.FieldError]:
    problems = []
    if "resourceAttributes" in spec and "nonResourceAttributes" in spec:
        detail = "cannot be specified in combination with resourceAttributes"
        problems.append(fields.Invalid("spec.nonResourceAttributes", spec["nonResourceAttributes"], detail))
    if "resourceAttributes" not in spec and "nonResourceAttributes" not in spec:
        detail = "exactly one of nonResourceAttributes or resourceAttributes must be specified"
        problems.append(fields.Invalid("spec.resourceAttributes", None, detail))
    if not is_about_caller and "user" not in spec and "groups" not in spec:
        problems.append(fields.Invalid("spec.user", "", "at least one of user or group must be specified"))
    return problems


def _request(caller: Caller, spec: Json) -> Request:
    """A path, such as `/metrics`, takes the place of the resource."""
    if "nonResourceAttributes" in spec:
        attributes = spec["nonResourceAttributes"]
        return Request(caller, attributes.get("verb", ""), "", attributes.get("path", ""))
    attributes = spec["resourceAttributes"]
    group, version = attributes.get("group", ""), attributes.get("version", "v1")
    target = (attributes.get(key, "") for key in ("resource", "namespace", "name", "subresource"))
    return Request(caller, attributes.get("verb", ""), f"{group}/{version}" if group else version, *target)
