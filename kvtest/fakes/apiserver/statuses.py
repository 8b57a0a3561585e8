"""The replies that every resource gives in the same words."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from kvtest.api.errors import AlreadyExists, ApiError, Conflict, Forbidden, InternalError, Invalid, NoSuchKind, NotFound
from kvtest.api.frozen import Json
from kvtest.schema.fields import quote


class Named(Protocol):
    @property
    def group(self) -> str: ...

    @property
    def plural(self) -> str: ...


class Subject(NamedTuple):
    """For the messages that name something other than a resource."""

    group: str
    plural: str


class PlainError(InternalError):
    """Sent as plain text, as some aggregated APIs do. Clients that read a raw reply show no other."""


def qualified(resource: Named) -> str:
    return f"{resource.plural}.{resource.group}" if resource.group else resource.plural


def details(resource: Named, name: str) -> Json:
    return {
        key: value for key, value in (("name", name), ("group", resource.group), ("kind", resource.plural)) if value
    }


def success(**members: object) -> Json:
    return {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success", **members}


def not_found(resource: Named, name: str) -> NotFound:
    return NotFound(f"{qualified(resource)} {quote(name)} not found", details=details(resource, name))


def already_exists(resource: Named, name: str, *, deleting: bool = False) -> AlreadyExists:
    prefix = "object is being deleted: " if deleting else ""
    return AlreadyExists(f"{prefix}{qualified(resource)} {quote(name)} already exists", details=details(resource, name))


def conflict(resource: Named, name: str, why: str) -> Conflict:
    message = f"Operation cannot be fulfilled on {qualified(resource)} {quote(name)}: {why}"
    return Conflict(message, details=details(resource, name))


def forbidden(resource: Named, name: str, why: str, *causes: Json) -> Forbidden:
    subject = f"{qualified(resource)} {quote(name)}" if name else qualified(resource)
    extra = {"causes": list(causes)} if causes else {}
    return Forbidden(f"{subject} is forbidden: {why}", details=details(resource, name) | extra)


def no_such_path() -> NoSuchKind:
    return NoSuchKind("the server could not find the requested resource", details={})


def method_not_allowed() -> ApiError:
    message = "the server does not allow this method on the requested resource"
    return ApiError(message, code=405, reason="MethodNotAllowed", details={})


def verb_not_supported(resource: Named, verb: str) -> ApiError:
    message = f"{verb} is not supported on resources of kind {quote(qualified(resource))}"
    return ApiError(message, code=405, reason="MethodNotAllowed", details=details(resource, ""))


def unsupported_media_type(*accepted: str) -> ApiError:
    message = f"the body of the request was in an unknown format - accepted media types include: {', '.join(accepted)}"
    return ApiError(message, code=415, reason="UnsupportedMediaType")


def too_large(why: str) -> ApiError:
    return ApiError(f"Request entity too large: {why}", code=413, reason="RequestEntityTooLarge")


def rejected() -> Invalid:
    return Invalid("the server rejected our request due to an error in our request", details={})


def internal(why: str) -> InternalError:
    return InternalError(f"Internal error occurred: {why}", details={"causes": [{"message": why}]})


def unclassified(message: str) -> ApiError:
    """Some mistakes of the client's get a bare 500 from the real server, with no reason."""
    return InternalError(message, reason="")


def definition_is_terminating(resource: Named, name: str, minor: int) -> ApiError:
    why = "create not allowed while custom resource definition is terminating"
    if minor >= 34:
        return forbidden(resource, name, why)
    return ApiError(why, code=405, reason="MethodNotAllowed", details=details(resource, ""))
