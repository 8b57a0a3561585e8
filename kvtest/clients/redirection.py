"""Puts the guard in force, so that the default configuration never leads to the developer's own cluster.

- `KUBECONFIG` names a file of ours, and the variables that tell a program that it is in a pod are unset.
- The libraries are patched: at once if they are loaded, or else as they are imported.
- Whenever the default cluster changes, the libraries forget the defaults that they have cached.
- Redirections may end in any order. After the last, everything is as it was, except that the patches stay for as long
  as a guarded thread runs. They do nothing for other threads.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from kvtest.api.kubeconfigs import kubeconfig_text
from kvtest.clients import guard, libraries
from kvtest.clients.libraries import threads
from kvtest.clients.own_cluster import CLUSTER_VARIABLES, OwnCluster, cluster_variables
from kvtest.clients.patching import Patches

if TYPE_CHECKING:
    from kvtest.clients.endpoint import Endpoint

_NOTHING = OwnCluster({}, ())

_lock = threading.RLock()
_patches = Patches(libraries.PATCHES)
_cached_defaults = Patches(libraries.CACHED_DEFAULTS)


class Redirection:
    """Leads to the endpoint's cluster. With no endpoint it only guards, and leads nowhere until a cluster is held."""

    def __init__(self, endpoint: Endpoint | None = None, *, whole_run: bool = False) -> None:
        self._endpoint = endpoint
        self._is_for_a_test = not whole_run
        self._cluster: guard.HeldCluster | None = None
        self._is_held = False
        self._found: dict[str, str] = {}
        self._hides = _NOTHING

    def hold(self) -> None:
        with _lock:
            if self._is_held:
                return
            self._found = cluster_variables()
            if self._endpoint:
                self._cluster = _held(self._endpoint)
            # What a fixture has put in KUBECONFIG is the test's own doing, and not the developer's cluster.
            self._hides = _NOTHING if self._cluster and guard.hidden else OwnCluster.now(self._found)
            if not guard.hidden:
                guard.outside = self._found
            guard.hidden.append(self._hides)
            if self._is_for_a_test:
                guard.tests.append(self)
            self._is_held = True
            _set_variables({"KUBECONFIG": guard.default_path()}, ("KUBECONFIG", *self._found))
            _patches.apply()
            if self._cluster:
                _cached_defaults.undo()
            _cached_defaults.apply()

    def share(self) -> Path:
        """The cluster's real kubeconfig, which from now on is also the default one."""
        assert self._endpoint
        return self._cluster.share() if self._cluster else self._endpoint.kubeconfig()

    def release(self) -> None:
        """Safe to repeat, and worth it: whoever saved `KUBECONFIG`, as monkeypatch does, may have put ours back."""
        with _lock:
            if not self._is_held:
                if self._cluster and os.environ.get("KUBECONFIG") == self._cluster.path:
                    _set_variables(self._variables_to_leave())
                return
            self._is_held = False
            guard.hidden.remove(self._hides)
            if self._is_for_a_test:
                guard.tests.remove(self)
            if self._cluster:
                guard.clusters.remove(self._cluster)
                guard.remove_default_file(self._cluster.path)
            _set_variables(self._variables_to_leave())
            if self._cluster or not guard.hidden:
                _cached_defaults.undo()
            if guard.hidden:
                _cached_defaults.apply()
            elif not threads.any_still_running():
                _patches.undo()
                guard.tidy_up()

    def _variables_to_leave(self) -> dict[str, str]:
        variables, left = dict(self._found), os.environ.get("KUBECONFIG", "")
        # A fixture may have set the variable, or put back what it had saved, since this was held.
        if (guard.is_ours(left) and left != self._cluster.path) if self._cluster else not guard.is_ours(left):
            variables["KUBECONFIG"] = left
        if not guard.hidden:
            return guard.outside if guard.is_ours(variables.get("KUBECONFIG", "")) else variables
        is_chosen = variables.get("KUBECONFIG") and not guard.clusters and not guard.is_default(variables["KUBECONFIG"])
        return variables if is_chosen else {"KUBECONFIG": guard.default_path()}


def _held(endpoint: Endpoint) -> guard.HeldCluster:
    if address := endpoint.socketless_address:
        path = guard.write_default_file(kubeconfig_text(address, "none", endpoint.namespace))
    else:  # a real cluster's credentials stay in its own folder, which goes even if this process is killed
        kubeconfig = endpoint.kubeconfig()
        path = guard.write_default_file(kubeconfig.read_text(encoding="utf-8"), kubeconfig.parent)
        guard.tidy_up()  # the file that leads nowhere would be left behind by a kill, and is made again if needed
    guard.clusters.append(cluster := guard.HeldCluster(endpoint, path, is_shared=not address))
    return cluster


def _set_variables(values: dict[str, str], names: Iterable[str] = CLUSTER_VARIABLES) -> None:
    for name in names:
        if values.get(name):
            os.environ[name] = values[name]
        elif name in os.environ:
            del os.environ[name]
