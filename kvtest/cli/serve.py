"""Serves a fake cluster over HTTPS on loopback, in real time.

With a COMMAND, it runs that with KUBECONFIG set, and ends with its status. Otherwise it
serves until SIGTERM or Ctrl-C. The kubeconfig appears once the cluster is ready, and is
removed when it stops. Without --with, it is a bare API server. Nothing is kept afterwards.
"""

from __future__ import annotations

import argparse
import os
import shlex
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path

from kvtest.api.errors import UsageError
from kvtest.api.kubeconfigs import NAME, write_private
from kvtest.api.manifests import parse_yaml
from kvtest.api.masking import safe
from kvtest.backends.fake.backend import FakeBackend
from kvtest.cli.options import add_cluster_options, plain_warnings, start_bundles
from kvtest.cli.setup_file import run_setup
from kvtest.clients.own_cluster import CLUSTER_VARIABLES
from kvtest.cluster.applying.crd_files import read_crds
from kvtest.cluster.cluster import Cluster
from kvtest.cluster.harness import Harness
from kvtest.fakes.actors.control_plane.event_expiry import EventExpiry
from kvtest.fakes.transports.https import ADMIN
from kvtest.report.page import render
from kvtest.runtime.controller import Actor

TAKES_A_COMMAND = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] --kubeconfig FILE\n       %(prog)s [options] -- COMMAND..."
    parser.add_argument("--kubeconfig", type=Path, metavar="FILE", help="where to write the kubeconfig")
    parser.add_argument("--setup", type=Path, metavar="FILE.py", help="its function setup(cluster) is called first")
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="where to write the timeline if COMMAND fails")
    parser.add_argument("--port", type=_port, default=0, metavar="N", help="on 127.0.0.1 (default: any free one)")
    parser.add_argument(
        "--with",
        dest="bundles",
        action="append",
        default=[],
        metavar="NAME",
        help="a bundle to run, such as kubernetes, kubevirt or vm-import; may be repeated",
    )
    parser.add_argument(
        "--route-service",
        dest="routes",
        action="append",
        default=[],
        type=_route,
        metavar="NAMESPACE/NAME=PORT",
        help="where on 127.0.0.1 the webhooks behind a Service listen; may be repeated",
    )
    add_cluster_options(parser)


def main(arguments: argparse.Namespace) -> int:
    if arguments.command == [] or not (arguments.command or arguments.kubeconfig):
        arguments.refuse("give a command, as in `kvtest serve -- pytest`, or else only --kubeconfig FILE")
    if arguments.report and not arguments.command:
        arguments.refuse("--report is for a command that fails, as in `kvtest serve --report page.html -- pytest`")
    if arguments.report and arguments.report.is_dir():
        arguments.refuse(f"--report takes the name of a file, but {arguments.report} is a folder")
    for stop in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if stop.name != "SIGHUP" or signal.getsignal(stop) != signal.SIG_IGN:  # nohup
            signal.signal(stop, signal.default_int_handler)
    with plain_warnings():
        if arguments.command:
            return _serve_command(arguments)
        with suppress(KeyboardInterrupt):
            _serve_until_stopped(arguments)
    return 0


def _serve_until_stopped(arguments: argparse.Namespace) -> None:
    path = arguments.kubeconfig.expanduser().resolve()
    with _serving(arguments, path) as (backend, url):
        print(f"Kubernetes {backend.k8s} is served at {url}\nexport KUBECONFIG={path}", flush=True)
        while True:
            time.sleep(1)  # a signal that lands on another thread is only noticed between sleeps


def _serve_command(arguments: argparse.Namespace) -> int:
    from kvtest.cli import foreground

    inherited = {name: value for name, value in os.environ.items() if name not in CLUSTER_VARIABLES}
    with tempfile.TemporaryDirectory(prefix="kvtest-") as folder:
        path = (arguments.kubeconfig or Path(folder, "kubeconfig")).expanduser().resolve()
        with _serving(arguments, path) as (backend, _):
            status = foreground.run(arguments.command, inherited | {"KUBECONFIG": str(path)}, Path(folder))
            if not status:
                _review(backend)
            elif arguments.report:
                _write_page(backend, arguments, status)
    return status


@contextmanager
def _serving(arguments: argparse.Namespace, path: Path) -> Iterator[tuple[FakeBackend, str]]:
    """Gives the cluster and its address, once its kubeconfig is at `path`."""
    _check_replaceable(path)
    started = time.time()
    backend = FakeBackend(arguments.k8s, seed=arguments.seed, start=started)
    with closing(Cluster(Harness(backend))) as cluster:
        for service, port in arguments.routes:
            cluster.route_service(service, port)
        if crds := read_crds(arguments.crds):
            cluster.apply(crds)
        start_bundles(cluster, arguments.bundles, complete=arguments.complete)
        backend.supervisor.run([Actor("event-expiry", EventExpiry, role="control-plane")])
        cluster.settle()
        backend.failures.listeners.append(_report)
        backend.waiter.go_live(lambda: time.time() - started)
        https = backend.endpoint.listen(arguments.port)
        if arguments.setup:
            cluster.__enter__()  # so that a client in that file reaches this cluster, and no other
            run_setup(arguments.setup, cluster)
            cluster.settle()
        _check_replaceable(path)
        try:
            _write(path, https.kubeconfig(ADMIN, cluster.namespace))
            yield backend, https.url
        finally:
            _remove_if_ours(path, https.url)


def _review(backend: FakeBackend) -> None:
    """What would fail a test at its end is only printed, since the status is the command's."""
    checks: list[Callable[[], object]] = [backend.loop.settle, backend.call_faults.verify_fired]
    checks += [partial(backend.invariants.verify, each) for each in backend.invariants.declared_at_rest]
    for check in checks:
        try:
            check()
        except Exception as failure:
            _report(failure)
    backend.doubts.review()
    backend.replies.flush()


def _write_page(backend: FakeBackend, arguments: argparse.Namespace, status: int) -> None:
    """A page that cannot be written must not hide the command's status."""
    facts = [f"Kubernetes {backend.k8s}", f"seed {arguments.seed}"]
    failure = f"The command ended with status {status}."
    page = render(backend.timeline, title=shlex.join(arguments.command), facts=facts, failure=failure)
    try:
        arguments.report.parent.mkdir(parents=True, exist_ok=True)
        arguments.report.write_text(page, encoding="ascii")
    except OSError as error:
        _complain_once(f"kvtest serve: cannot write {arguments.report}: {error.strerror}")
    else:
        _complain_once(f"kvtest serve: what happened is in {arguments.report}")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _route(text: str) -> tuple[str, int]:
    service, has_port, port = text.partition("=")
    if not has_port:
        raise argparse.ArgumentTypeError(f"write NAMESPACE/NAME=PORT, not {text!r}")
    return service, _port(port)


def _check_replaceable(path: Path) -> None:
    if path.exists() and not (path.is_file() and _holds_nothing_else(path)):
        raise UsageError(f"{path} exists and is not a kubeconfig of kvtest's, so it is left alone; name another file")


def _holds_nothing_else(path: Path) -> bool:
    """Whether it is empty, or what an earlier `kvtest serve` wrote, perhaps since rewritten by kubectl."""
    try:
        if not (text := path.read_text(encoding="utf-8")).strip():
            return True
        config = parse_yaml(text)
        names = [entry["name"] for section in ("clusters", "users", "contexts") for entry in config[section]]
        return names == [NAME] * 3 and str(config["users"][0]["user"]["token"]).startswith(f"{NAME}-")
    except (ValueError, LookupError, TypeError):
        return False


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_private(path, text)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _remove_if_ours(path: Path, url: str) -> None:
    with suppress(OSError):
        if _holds_nothing_else(path) and f"{url}\n" in path.read_text(encoding="utf-8"):
            path.unlink()


def _report(failure: BaseException) -> None:
    """A broken invariant or a bug in an actor. Clients are connected, so the cluster goes on."""
    if isinstance(failure, AssertionError):
        _complain_once(f"kvtest serve: {failure}")
    else:
        _complain_once("".join(traceback.format_exception(failure)))


@lru_cache(maxsize=100)
def _complain_once(text: str) -> None:
    print(safe(text), file=sys.stderr)
