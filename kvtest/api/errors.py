"""Kinds of failure, kept apart by whose fault they are.

`ApiError`: Kubernetes refuses the request. `UsageError`: the caller misuses kvtest. `NotSupported`: kvtest does not
model what was asked for. `WaitTimeout`: the code under test did not do its job.
"""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from http import HTTPStatus
from typing import ClassVar

from kvtest.api.frozen import Json
from kvtest.api.masking import safe


class ApiError(Exception):
    """A failure `Status`. Subclasses stand for the reasons that callers commonly tell apart."""

    code: int = 500
    reason: str = ""
    _warnings: tuple[str, ...] = ()
    _by_reason: ClassVar[dict[str, type[ApiError]]] = {}

    def __init_subclass__(cls) -> None:
        if cls.reason:
            ApiError._by_reason.setdefault(cls.reason, cls)

    def __init__(
        self, message: str, *, code: int | None = None, reason: str | None = None, details: Json | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.details = details
        if code is not None:
            self.code = code
        if reason is not None:
            self.reason = reason

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the server warned of before it refused. A traceback shows each as a note."""
        return self._warnings

    @warnings.setter
    def warnings(self, warnings: tuple[str, ...]) -> None:
        for warning in warnings:
            if warning not in self._warnings:
                self.add_note(safe(f"The server also warned: {warning}"))
        self._warnings = warnings

    @property
    def status(self) -> Json:
        """The `Status` object that a server sends for this error."""
        status: Json = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure"}
        status["message"] = self.message
        if self.reason:
            status["reason"] = self.reason
        if self.details is not None:
            status["details"] = self.details
        status["code"] = self.code
        return status

    @staticmethod
    def from_status(status: Json) -> ApiError:
        """A webhook's refusal often has no reason, and then its code decides; but a bare 404 may be about anything."""
        reason, code = status.get("reason", ""), status.get("code")
        error = ApiError._by_reason.get(reason, ApiError) if reason or code == 404 else ApiError._usual_for(code)
        return error(status.get("message", ""), code=code, reason=reason, details=status.get("details"))

    @staticmethod
    def from_code(code: int, message: str = "") -> ApiError:
        """The error that a server usually means by an HTTP status code."""
        return ApiError._usual_for(code)(message or HTTPStatus(code).phrase, code=code)

    @staticmethod
    def _usual_for(code: int | None) -> type[ApiError]:
        return next((error for error in ApiError._by_reason.values() if error.code == code), ApiError)


class BadRequest(ApiError):
    code, reason = 400, "BadRequest"


class Unauthorized(ApiError):
    code, reason = 401, "Unauthorized"


class Forbidden(ApiError):
    code, reason = 403, "Forbidden"


class NotFound(ApiError):
    code, reason = 404, "NotFound"


class Conflict(ApiError):
    code, reason = 409, "Conflict"


class AlreadyExists(ApiError):
    code, reason = 409, "AlreadyExists"


class Expired(ApiError):
    code, reason = 410, "Expired"


class Invalid(ApiError):
    code, reason = 422, "Invalid"


class TooManyRequests(ApiError):
    code, reason = 429, "TooManyRequests"


class InternalError(ApiError):
    code, reason = 500, "InternalError"


class Unavailable(ApiError):
    """The server said that it cannot answer now, or could not be reached. A write may still have been applied."""

    code, reason = 503, "ServiceUnavailable"


class NoSuchKind(ApiError):
    """The server does not serve this kind at all. Deliberately not a `NotFound`, which is about one object."""

    code, reason = 404, "NotFound"


class UsageError(Exception):
    """kvtest was called wrongly. The message says how to mend the call."""


class NotSupported(Exception):
    """The request is valid Kubernetes, but kvtest does not model it, and will not guess."""


class Failure(AssertionError):
    """The code under test did wrong. The message quotes the cluster, so it is masked and escaped."""

    def __init__(self, message: object = "") -> None:
        super().__init__(safe(str(message)))


class WaitTimeout(Failure):
    """What a test waited for did not happen."""


class KvtestWarning(UserWarning):
    """kvtest ignored, dropped or skipped something, so the test may not show what it claims."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to end a message with, naming the nearest of `known`; empty if none is near."""
    spellings = {candidate.lower(): candidate for candidate in sorted(known)}
    nearest = difflib.get_close_matches(name.lower(), spellings, n=1)
    return f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""
