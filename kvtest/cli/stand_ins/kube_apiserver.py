"""The stand-in for kube-apiserver: a fake cluster in real time, with the suite's own certificates."""

from __future__ import annotations

import argparse
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import closing

from kvtest.api.errors import ApiError, KvtestWarning, NotSupported, UsageError
from kvtest.api.wire import Request
from kvtest.backends.fake.backend import FakeBackend
from kvtest.cli.stand_ins import etcd
from kvtest.cli.stand_ins.apiserver_flags import read_flags
from kvtest.cli.stand_ins.command_line import CommandLine
from kvtest.cluster.cluster import Cluster
from kvtest.cluster.harness import Harness


def serve(options: argparse.Namespace, flags: CommandLine, report: Callable[[str], None]) -> None:
    warnings.simplefilter("always", KvtestWarning)
    warnings.showwarning = lambda message, *_, **__: report(str(message))
    etcd_servers = flags.take_list("etcd-servers")
    wanted = read_flags(flags, report)
    started = time.time()
    backend = FakeBackend(options.k8s, start=started, flags=wanted.flags)
    with closing(Cluster(Harness(backend))) as cluster:
        if not wanted.has_rbac:
            backend.server.authorizer = None
            backend.server.guard_grants(lambda *_: None)
        for name in options.bundles:
            cluster.start(name)
        cluster.settle()
        _report_trouble(backend, report)
        backend.waiter.go_live(lambda: time.time() - started)
        if not backend.endpoint.listen(wanted.port, wanted.supplied).url.endswith(f":{wanted.port}"):
            raise UsageError("a bundle that starts a program of its own cannot be used here; leave out its --with")
        if etcd_servers and not etcd.greet(etcd_servers):
            report("--etcd-servers is ignored: objects are kept in memory, and none is read from that etcd")
        try:
            while True:
                time.sleep(0.2)  # a signal that lands on another thread is only noticed between sleeps
        finally:
            backend.replies.flush()


def _report_trouble(backend: FakeBackend, report: Callable[[str], None]) -> None:
    """A controller may swallow a 501, and nobody at all hears of a bug in an actor."""

    def saw_refusal(request: Request, refusal: ApiError | NotSupported) -> None:
        backend.replies.saw_refusal(request, refusal)
        if isinstance(refusal, NotSupported):
            report(backend.timeline.redact(f"{request.verb} {request.resource} was refused: {refusal}"))

    def saw_failure(failure: BaseException) -> None:
        text = str(failure) if isinstance(failure, AssertionError) else "".join(traceback.format_exception(failure))
        report(backend.timeline.redact(text))

    backend.server.on_refusal = saw_refusal
    backend.failures.listeners.append(saw_failure)
