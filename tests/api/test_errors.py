import pytest

from kvtest.api.errors import AlreadyExists, ApiError, BadRequest, InternalError, NotFound, TooManyRequests


class Private(ApiError):
    """Like any subclass without a reason of its own, it stands for no status."""


@pytest.mark.parametrize(
    ("reason", "code", "expected"),
    [
        ("AlreadyExists", 409, AlreadyExists),
        ("NotFound", 404, NotFound),
        ("", 400, BadRequest),
        ("", 429, TooManyRequests),
        ("", 500, InternalError),
        ("", 404, ApiError),
        ("", 418, ApiError),
        ("Timeout", 500, ApiError),
    ],
)
def test_a_status_is_classed_by_its_reason_or_else_its_code(reason, code, expected):
    status = ApiError("no", code=code, reason=reason).status
    error = ApiError.from_status(status)
    assert (type(error), error.status) == (expected, status)
