"""Runs controllers in production, against the cluster that a kubeconfig names, or the one around their pod."""

from __future__ import annotations

import os
import signal
import threading
from contextlib import ExitStack, closing
from pathlib import Path

from kvtest.api.errors import UsageError
from kvtest.api.spelling import hyphenated
from kvtest.runtime.controller import Actor, Controller


def run(
    *controllers: type[Controller] | Actor,
    kubeconfig: str | os.PathLike[str] | None = None,
    stop: threading.Event | None = None,
) -> None:
    """Blocks until `stop` is set, or without one until SIGINT or SIGTERM. Syncs that are under way then finish.

    Without `kubeconfig`, it uses the variable `KUBECONFIG`, or else the pod's ServiceAccount.
    Raises `UsageError` if none of these can be used, and `ApiError` if the server does not answer.
    """
    from kvtest.runtime.http import HttpTransport
    from kvtest.runtime.threads.events import EventQueue
    from kvtest.runtime.threads.manager import Manager

    if not controllers:
        raise UsageError("say what to run: run(MyController, kubeconfig=path)")
    actors = [_actor(each) for each in controllers]
    with ExitStack() as cleanup:
        stop = stop or _set_by_signals(cleanup)
        http = cleanup.enter_context(closing(HttpTransport(None if kubeconfig is None else Path(kubeconfig))))
        http.get("/version")  # caches would go on retrying for ever
        manager = Manager(http, http.watch, events=cleanup.enter_context(closing(EventQueue())))
        cleanup.callback(manager.shut_down)
        manager.start(actors)
        stop.wait()


def _actor(given: object) -> Actor:
    if isinstance(given, Actor):
        return given
    if isinstance(given, type) and issubclass(given, Controller):
        return Actor(hyphenated(given.__name__), given)
    raise UsageError(f"run takes Controller classes and Actors, each as an argument, not {given!r:.80}")


def _set_by_signals(cleanup: ExitStack) -> threading.Event:
    if threading.current_thread() is not threading.main_thread():
        raise UsageError("only the main thread hears signals; from another, pass stop=threading.Event()")
    stop = threading.Event()
    for interruption in (signal.SIGINT, signal.SIGTERM):
        cleanup.callback(signal.signal, interruption, signal.signal(interruption, lambda *_: stop.set()))
    return stop
