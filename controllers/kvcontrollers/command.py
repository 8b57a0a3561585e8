"""Run the controllers against the cluster that a kubeconfig names, or the one around their pod, until interrupted."""

from __future__ import annotations

import argparse
import dataclasses
import logging
import math
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

from prometheus_client import Counter, Gauge, start_http_server

from kvcontrollers import actors as kubevirt
from kvcontrollers import vmimport
from kvtest.api.errors import ApiError, UsageError
from kvtest.runtime import Actor
from kvtest.runtime.http import HttpTransport
from kvtest.runtime.threads.events import EventQueue
from kvtest.runtime.threads.manager import Manager
from kvtest.runtime.threads.reflector import Watching
from kvtest.runtime.threads.worker import Observer

_RETRIES = Counter("kvcontrollers_sync_retries", "Syncs that ended in an error and were requeued.", ["controller"])
_BUGS = Counter("kvcontrollers_unexpected_exceptions", "Exceptions that no controller should raise.")
_OUTDATED = Gauge("kubevirt_vmi_number_of_outdated", "Running VMIs that need a new launcher.")
_log = logging.getLogger("kvcontrollers")


class Group(NamedTuple):
    """Each field of `settings`, a dataclass, is a flag."""

    settings: type[Any]
    actors: Callable[[Any], Sequence[Actor]]


GROUPS = {
    "kubevirt": Group(kubevirt.Settings, lambda settings: kubevirt.kubevirt_actors(settings, _OUTDATED.set)),
    "vm-import": Group(vmimport.Settings, vmimport.actors),
}


class _Counting(Observer):
    def will_retry(self, actor: str, key: str, error: Exception) -> None:
        _RETRIES.labels(actor).inc()
        super().will_retry(actor, key, error)

    def bug(self, bug: BaseException) -> None:
        _BUGS.inc()
        super().bug(bug)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    logging.basicConfig(level=arguments.log_level.upper(), format="%(asctime)s %(levelname)s %(message)s")
    stop = threading.Event()
    for interruption in (signal.SIGINT, signal.SIGTERM):
        signal.signal(interruption, lambda *_: stop.set())
    try:
        _run(arguments, stop)
    except (ApiError, UsageError, OSError) as error:
        print(f"kvcontrollers: {error}", file=sys.stderr)
        return 1
    return 0


def _run(arguments: argparse.Namespace, stop: threading.Event) -> None:
    actors = [actor for name in dict.fromkeys(arguments.only or GROUPS) for actor in _actors(GROUPS[name], arguments)]
    with ExitStack() as cleanup:
        http = cleanup.enter_context(closing(HttpTransport(arguments.kubeconfig)))
        version = http.get("/version")["gitVersion"]
        if arguments.metrics_port is not None:
            server, _ = start_http_server(arguments.metrics_port, "127.0.0.1")
            cleanup.callback(server.server_close)
            cleanup.callback(server.shutdown)
            _log.info("serving metrics on http://127.0.0.1:%d/metrics", server.server_port)
        watching, events = Watching(resync=arguments.resync), cleanup.enter_context(closing(EventQueue()))
        manager = Manager(http, http.watch, watching=watching, observer=_Counting(), events=events)
        cleanup.callback(manager.shut_down)
        manager.start(actors)
        _log.info("running %s on %s (%s)", ", ".join(actor.name for actor in actors), http.host, version)
        stop.wait()
        _log.info("finishing the syncs under way")


def _actors(group: Group, arguments: argparse.Namespace) -> Sequence[Actor]:
    values = {field.name: getattr(arguments, field.name) for field in dataclasses.fields(group.settings)}
    return group.actors(group.settings(**values))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="kvcontrollers", description=__doc__)
    add = parser.add_argument
    add("--kubeconfig", type=Path, metavar="FILE", help="default: $KUBECONFIG, or else the pod's ServiceAccount")
    add("--only", action="append", choices=GROUPS, help="run this group alone; may be repeated")
    add("--metrics-port", type=_port, metavar="PORT", help="serve Prometheus metrics on loopback; 0 picks a port")
    add("--resync", type=_seconds, default=Watching.resync, metavar="SECONDS", help="how often to look at everything")
    add("--log-level", choices=("debug", "info", "warning", "error"), default="info")
    for name, group in GROUPS.items():
        flags, types = parser.add_argument_group(f"settings of {name}"), get_type_hints(group.settings)
        for field in dataclasses.fields(group.settings):
            kind = types[field.name]
            flags.add_argument(
                "--" + field.name.replace("_", "-"),
                type=_seconds if kind is float else kind,
                default=field.default,
                metavar="SECONDS" if kind is float else None,
                help="default: %(default)s" if field.default else None,
            )
    return parser


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 10**7:
        raise argparse.ArgumentTypeError(f"expected a number of seconds above 0 and up to 10000000, not {text!r}")
    return seconds


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"expected a port from 0 to 65535, not {text!r}")
    return int(text)
