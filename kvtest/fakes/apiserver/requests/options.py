"""The options of a request, from its query and, for a delete, its body."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kvtest.api.errors import BadRequest
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.wire import Request
from kvtest.schema import Catalog, DecodeError, fields
from kvtest.schema.fields import FieldError, Forbidden, Invalid, NotSupported, Required, TooLong, quote

_INTEGER = re.compile("[-+]?[0-9]{1,18}")
_LONGEST_MANAGER = 128
_POLICIES = ("Foreground", "Background", "Orphan")
_VALIDATIONS = ("", "Ignore", "Strict", "Warn")


def flag(params: Mapping[str, str], name: str) -> bool:
    return params.get(name, "false").lower() not in ("false", "0")


def integer(params: Mapping[str, str], name: str) -> int | None:
    if name not in params:
        return None
    if not _INTEGER.fullmatch(params[name]):
        raise BadRequest(f"strconv.ParseInt: parsing {quote(params[name])}: invalid syntax")
    return int(params[name])


def check_write_options(request: Request, minor: int) -> None:
    if request.params or request.patch_type == "apply":
        _refuse(f"{request.verb.title()}Options", list(_write_problems(request, minor)), minor)


def _write_problems(request: Request, minor: int) -> Iterator[FieldError]:
    params = request.params
    manager = params.get("fieldManager", "")
    if request.verb == "patch" and request.patch_type == "apply" and not manager:
        yield Required("fieldManager", "is required for apply patch")
    if request.verb == "patch" and request.patch_type != "apply" and "force" in params:
        yield Forbidden("force", "may not be specified for non-apply patch")
    yield from manager_problems(manager, "fieldManager", minor)
    if params.get("dryRun", "All") != "All":
        yield NotSupported("dryRun", [params["dryRun"]], ["All"])
    if params.get("fieldValidation", "") not in _VALIDATIONS:
        yield NotSupported("fieldValidation", params["fieldValidation"], _VALIDATIONS)


def manager_problems(manager: str, path: str, minor: int) -> Iterator[FieldError]:
    if len(manager.encode(errors="replace")) > _LONGEST_MANAGER:
        yield TooLong(path, _LONGEST_MANAGER, minor)
        return
    for position, character in enumerate(manager):
        if not character.isprintable():
            yield Invalid(path, manager, f"invalid character U+{ord(character):04X} (at position {position})")


def check_list_options(params: Mapping[str, str], minor: int, *, watch: bool) -> None:
    if "resourceVersionMatch" in params or "sendInitialEvents" in params:
        _refuse("ListOptions", list(_watch_problems(params, minor) if watch else _list_problems(params)))


def streams_lists(minor: int) -> bool:
    """The WatchList feature was on by default in 1.32, off again in 1.33, and is on from 1.34."""
    return minor == 32 or minor >= 34


def _list_problems(params: Mapping[str, str]) -> Iterator[FieldError]:
    path = "resourceVersionMatch"
    if match := params.get(path):
        if not params.get("resourceVersion"):
            yield Forbidden(path, "resourceVersionMatch is forbidden unless resourceVersion is provided")
        if params.get("continue"):
            yield Forbidden(path, "resourceVersionMatch is forbidden when continue is provided")
        if match not in ("Exact", "NotOlderThan"):
            yield NotSupported(path, match, ["Exact", "NotOlderThan", ""])
        if match == "Exact" and params.get("resourceVersion") == "0":
            yield Forbidden(path, 'resourceVersionMatch "exact" is forbidden for resourceVersion "0"')
    if "sendInitialEvents" in params:
        yield Forbidden("sendInitialEvents", "sendInitialEvents is forbidden for list")


def _watch_problems(params: Mapping[str, str], minor: int) -> Iterator[FieldError]:
    path = "resourceVersionMatch"
    match = params.get(path)
    if "sendInitialEvents" in params:
        if match != "NotOlderThan":
            yield Forbidden(path, "sendInitialEvents requires setting resourceVersionMatch to NotOlderThan")
        if not streams_lists(minor):
            detail = "sendInitialEvents is forbidden for watch unless the WatchList feature gate is enabled"
            yield Forbidden("sendInitialEvents", detail)
    elif match:
        yield Forbidden(path, "resourceVersionMatch is forbidden for watch unless sendInitialEvents is provided")
    if match and match != "NotOlderThan":
        yield NotSupported(path, match, ["NotOlderThan"])
    if match and params.get("continue"):
        yield Forbidden(path, "resourceVersionMatch is forbidden when continue is provided")


class DeleteOptions(NamedTuple):
    grace_period: int | None = None
    policy: str | None = None
    preconditions: Json = EMPTY
    dry_run: bool = False
    keeps_no_orphans: bool = False
    """The old `orphanDependents: false`, which is answered with 202 if the object stays for now."""


def delete_options(request: Request, catalog: Catalog) -> DeleteOptions:
    if request.body is None and not request.params:
        return DeleteOptions()
    return read_delete_options(sent_delete_options(request, catalog))


def sent_delete_options(request: Request, catalog: Catalog) -> Json:
    """A body, if there is one, is all that counts."""
    if request.body is None:
        return _from_query(request.params)
    try:
        body = catalog.type("v1", "DeleteOptions").decode(request.body).object
    except DecodeError as error:
        raise BadRequest(str(error)) from None
    if body.get("kind", "DeleteOptions") != "DeleteOptions":
        raise BadRequest("decoded object cannot be converted to DeleteOptions")
    return body


def read_delete_options(body: Json) -> DeleteOptions:
    policy, orphan, dry_run = body.get("propagationPolicy"), body.get("orphanDependents"), body.get("dryRun", [])
    problems = []
    if policy is not None and orphan is not None:
        problems.append(
            Invalid("propagationPolicy", policy, "orphanDependents and deletionPropagation cannot be both set")
        )
    if policy is not None and policy not in _POLICIES:
        problems.append(NotSupported("propagationPolicy", policy, [*_POLICIES, "nil"]))
    if any(each != "All" for each in dry_run):
        problems.append(NotSupported("dryRun", dry_run, ["All"]))
    _refuse("DeleteOptions", problems)
    if orphan is not None:
        policy = "Orphan" if orphan else "Background"
    preconditions = body.get("preconditions", EMPTY)
    return DeleteOptions(body.get("gracePeriodSeconds"), policy, preconditions, bool(dry_run), orphan is False)


def _from_query(params: Mapping[str, str]) -> Json:
    return {
        "gracePeriodSeconds": integer(params, "gracePeriodSeconds"),
        "propagationPolicy": params.get("propagationPolicy"),
        "orphanDependents": flag(params, "orphanDependents") if "orphanDependents" in params else None,
        "dryRun": [params["dryRun"]] if "dryRun" in params else [],
        "preconditions": {key: params[key] for key in ("uid", "resourceVersion") if key in params},
    }


def _refuse(kind: str, problems: list[FieldError], minor: int = 34) -> None:
    if problems:
        raise fields.refusal("meta.k8s.io", kind, "", problems, minor)
