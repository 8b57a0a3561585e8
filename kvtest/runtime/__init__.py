"""What a controller is made of. Nothing here knows of fakes or of pytest."""

from kvtest.api.errors import AlreadyExists, ApiError, Conflict, Forbidden, Invalid, NoSuchKind, NotFound
from kvtest.api.objects import Condition, Object, Status, split_key
from kvtest.api.views import View
from kvtest.runtime.backoff import BackOff
from kvtest.runtime.client import Client
from kvtest.runtime.controller import Actor, Context, Controller, Retry
from kvtest.runtime.expectations import Expectations
from kvtest.runtime.informer import Informer, Tombstone, last_state

__all__ = [
    "Actor",
    "AlreadyExists",
    "ApiError",
    "BackOff",
    "Client",
    "Condition",
    "Conflict",
    "Context",
    "Controller",
    "Expectations",
    "Forbidden",
    "Informer",
    "Invalid",
    "NoSuchKind",
    "NotFound",
    "Object",
    "Retry",
    "Status",
    "Tombstone",
    "View",
    "last_state",
    "split_key",
]
