"""What a controller is made of. Nothing here knows of fakes or of pytest."""

from kvtest.api.errors import AlreadyExists, ApiError, Conflict, Forbidden, Invalid, NoSuchKind, NotFound
from kvtest.api.objects import Condition, Object, Status, split_key
from kvtest.api.views import Untyped, View, key
from kvtest.api.wire import Request, Response
from kvtest.runtime.backoff import BackOff
from kvtest.runtime.client import Client
from kvtest.runtime.clock import Clock
from kvtest.runtime.controller import Actor, Context, Controller, Retry
from kvtest.runtime.expectations import Expectations
from kvtest.runtime.informer import Informer, Tombstone, last_state
from kvtest.runtime.recorder import Recorder
from kvtest.runtime.store import Index
from kvtest.runtime.threads.running import run
from kvtest.runtime.workqueue import WorkQueue

__all__ = [
    "Actor",
    "AlreadyExists",
    "ApiError",
    "BackOff",
    "Client",
    "Clock",
    "Condition",
    "Conflict",
    "Context",
    "Controller",
    "Expectations",
    "Forbidden",
    "Index",
    "Informer",
    "Invalid",
    "NoSuchKind",
    "NotFound",
    "Object",
    "Recorder",
    "Request",
    "Response",
    "Retry",
    "Status",
    "Tombstone",
    "Untyped",
    "View",
    "WorkQueue",
    "key",
    "last_state",
    "run",
    "split_key",
]
