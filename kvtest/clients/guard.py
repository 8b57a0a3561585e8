"""What the patches in `libraries` ask: is this code guarded, and where does the default configuration lead?

- The whole process is guarded while any `Redirection` is in force.
- A thread that guarded code started stays guarded for life, and so does a job that it gave to a thread pool.
- The default is the cluster that was held last. With no cluster, it is a kubeconfig that leads nowhere.

`redirection` puts them in force.
"""

from __future__ import annotations

import atexit
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kvtest.api.kubeconfigs import NO_CLUSTER, kubeconfig_text
from kvtest.clients.identity import IDENTITY
from kvtest.clients.own_cluster import AT_START, USUAL_PLACE, OwnCluster, listed_files, real_paths

if TYPE_CHECKING:
    from kvtest.clients.endpoint import Endpoint

_PREFIX = "kvtest-default-"


@dataclass(eq=False)
class HeldCluster:
    endpoint: Endpoint
    path: str
    """What `KUBECONFIG` names while this is the default. On the fake it has no real address until it is shared."""
    is_shared: bool = False
    api_client: Any = None
    """Stands in for the official clients that were made for an earlier cluster."""
    _sharing: threading.Lock = field(default_factory=threading.Lock)

    def share(self) -> Path:
        """The cluster's real kubeconfig, which from now on is also in `path`."""
        kubeconfig = self.endpoint.kubeconfig()
        with self._sharing:
            if self in clusters and not self.is_shared:
                Path(self.path).write_bytes(kubeconfig.read_bytes())
                self.is_shared = True
        return kubeconfig


hidden: list[OwnCluster] = []
"""One for each `Redirection` in force."""
tests: list[object] = []
"""The redirections that are for a cluster or its test, and not for a whole run."""
clusters: list[HeldCluster] = []
outside: dict[str, str] = {}
"""The cluster variables as they were when the guard last came on."""

_OVERRIDE: ContextVar[bool | None] = ContextVar("kvtest_guarded", default=None)
_opening = threading.local()
_writing = threading.Lock()
_no_cluster_files: list[str] = []


def is_on() -> bool:
    override = _OVERRIDE.get()
    return bool(hidden) if override is None else override


@contextmanager
def overridden(guarded: bool | None) -> Iterator[None]:
    """For this thread or task alone. None is to be as the process is."""
    token = _OVERRIDE.set(guarded)
    try:
        yield
    finally:
        _OVERRIDE.reset(token)


@contextmanager
def opening_on_demand(open_cluster: Callable[[], object] | None) -> Iterator[None]:
    """Should this thread need the default cluster while there is none, it calls that function."""
    outer, _opening.function = getattr(_opening, "function", None), open_cluster
    try:
        yield
    finally:
        _opening.function = outer


def default_cluster() -> HeldCluster | None:
    if not clusters and (open_cluster := getattr(_opening, "function", None)):
        with opening_on_demand(None):
            open_cluster()
    return next(reversed(clusters[:]), None)


def default_path() -> str:
    return next((cluster.path for cluster in reversed(clusters[:])), None) or _no_cluster_file()


def redirected(kubeconfig: Any, *, needs_socket: bool = True) -> Any:
    """What a client is to load when it is about to load this file, or list of files."""
    if not is_default(kubeconfig):
        return kubeconfig
    if needs_socket and (identity := IDENTITY.get()) and identity.kubeconfig:
        return str(identity.kubeconfig)
    if (cluster := default_cluster()) and needs_socket:
        cluster.share()
    return default_path()


def is_default(kubeconfig: object) -> bool:
    """Whether it names a file of the developer's own, or one of ours other than an outer cluster's."""
    if not isinstance(kubeconfig, str | os.PathLike):
        return False
    names = listed_files(os.fsdecode(kubeconfig))
    if any(map(is_ours, names)):
        return not any(cluster.path in names for cluster in clusters[:-1])
    own = [name for each in _own_clusters() for name in each.files] + ([USUAL_PLACE] if clusters else [])
    return not real_paths(names).isdisjoint(real_paths(own))


def is_pod_address(server: str) -> bool:
    """Whether it is that of the cluster around this process, when that runs in a pod."""
    hosts = {each.variables.get("KUBERNETES_SERVICE_HOST") for each in _own_clusters()}
    ports = {each.variables.get("KUBERNETES_SERVICE_PORT") for each in _own_clusters()}
    host, _, port = server.removeprefix("https://").rpartition(":")
    return host.strip("[]") in hosts and port in ports


def is_own_variable(name: str, value: object) -> bool:
    return any(each.variables.get(name) == value for each in _own_clusters())


def is_ours(path: str) -> bool:
    return path.rpartition(os.sep)[2].startswith(_PREFIX)


def write_default_file(text: str, folder: Path | None = None) -> str:
    descriptor, path = tempfile.mkstemp(prefix=_PREFIX, suffix=".kubeconfig", dir=folder)
    os.write(descriptor, text.encode())
    os.close(descriptor)
    return path


def remove_default_file(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)  # noqa: PTH108 (a Path interns each name, and memory would grow)


def _own_clusters() -> list[OwnCluster]:
    """For a thread that has outlived its test, the environment is the developer's again."""
    return [AT_START, *(hidden or [OwnCluster.now()])]


def _no_cluster_file() -> str:
    """Given a file that is missing, kubectl would call localhost:8080."""
    with _writing:
        if not _no_cluster_files:
            _no_cluster_files.append(write_default_file(kubeconfig_text(NO_CLUSTER, "none", "default")))
        return _no_cluster_files[0]


def tidy_up() -> None:
    with _writing:
        if _no_cluster_files:
            remove_default_file(_no_cluster_files.pop())


atexit.register(tidy_up)  # for a guarded thread that never ends
