"""While a cluster is held, the default configuration leads to it, and never to the developer's own.

- `KUBECONFIG` names a file of the cluster's, and the variables that tell a program that it is in a pod are unset.
- The official clients are patched as `client_patches` says: at once if they are loaded, or else as they are imported.
- Of several clusters, the one held last is the default. When the last is let go, everything is as it was.
"""

from __future__ import annotations

import os
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from kvtest.api.kubeconfigs import kubeconfig_text
from kvtest.clients.endpoint import Endpoint
from kvtest.clients.official import PATCHES, Patching

CLUSTER_VARIABLES = ("KUBECONFIG", "KUBERNETES_MASTER", "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT")

_lock = threading.RLock()
_held: list[Redirection] = []
_undo = ExitStack()


class Redirection:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.path = ""
        self._outer: dict[str, str] = {}
        self._is_shared = False

    def hold(self) -> None:
        with _lock:
            if self in _held:
                return
            address = self.endpoint.socketless_address
            # A real cluster's credentials stay in its own folder, which goes even if this process is killed.
            folder = None if address else self.endpoint.kubeconfig().parent
            descriptor, self.path = tempfile.mkstemp(prefix="kvtest-", suffix=".kubeconfig", dir=folder)
            if address:
                os.write(descriptor, kubeconfig_text(address, "none", self.endpoint.namespace).encode())
            os.close(descriptor)
            _held.append(self)
            _undo.close()
            self._redirect()
            if not address:
                self.share()

    def share(self) -> Path:
        """The cluster's real kubeconfig, which from now on is also the default one."""
        kubeconfig = self.endpoint.kubeconfig()
        with _lock:
            if self in _held and not self._is_shared:
                Path(self.path).write_bytes(kubeconfig.read_bytes())
                self._is_shared = True
        return kubeconfig

    def release(self) -> None:
        """Safe to repeat, and worth it: whoever saved `KUBECONFIG`, as monkeypatch does, may have put ours back."""
        with _lock:
            if self not in _held:
                if self.path and os.environ.get("KUBECONFIG") == self.path:
                    _set_variables(self._outer)
                return
            _held.remove(self)
            _undo.close()
            with suppress(FileNotFoundError):
                os.unlink(self.path)  # noqa: PTH108 (a Path interns each name, and memory would grow)
            if _held:
                _held[-1]._redirect()

    def _redirect(self) -> None:
        self._outer = {name: os.environ[name] for name in CLUSTER_VARIABLES if name in os.environ}
        _undo.callback(_set_variables, self._outer)
        _set_variables({"KUBECONFIG": self.path})
        patching = Patching(self, _held, self._outer.get("KUBECONFIG"), _undo)
        for name, patch in PATCHES.items():
            if name in sys.modules:
                patch(sys.modules[name], patching)
        watcher: Any = _ImportWatcher(lambda module: PATCHES[module.__name__](module, patching))
        sys.meta_path.insert(0, watcher)
        _undo.callback(_stop_watching, watcher)


def _set_variables(values: dict[str, str]) -> None:
    for name in CLUSTER_VARIABLES:
        if name in values:
            os.environ[name] = values[name]
        elif name in os.environ:
            del os.environ[name]


def _stop_watching(watcher: Any) -> None:
    if watcher in sys.meta_path:
        sys.meta_path.remove(watcher)


class _ImportWatcher:
    """Lets the other finders find a module, and calls back as soon as it has run."""

    def __init__(self, imported: Callable[[ModuleType], None]) -> None:
        self._imported = imported

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in PATCHES:
            return None
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, specs), None)
        if spec and spec.loader:
            spec.loader = _CallingBack(spec.loader, self._imported)  # type: ignore[assignment]
        return spec


class _CallingBack:
    def __init__(self, loader: Any, imported: Callable[[ModuleType], None]) -> None:
        self._loader = loader
        self._imported = imported

    def create_module(self, spec: ModuleSpec) -> Any:
        return self._loader.create_module(spec)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._imported(module)
