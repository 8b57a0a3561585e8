"""A named cluster: how to reach it, and what it has."""

from __future__ import annotations

import json
from contextlib import ExitStack, closing
from pathlib import Path

import yaml

from kvtest.api.core import Namespace, Node
from kvtest.api.errors import ApiError, Forbidden, UsageError
from kvtest.api.frozen import Json
from kvtest.api.wire import Caller
from kvtest.backends.kubeconfig.turns import JointTurn
from kvtest.backends.real.sandbox import Sandbox
from kvtest.clients import guard
from kvtest.runtime.client import Client
from kvtest.runtime.http import HttpTransport

MADE_BY_KVTEST = {"app.kubernetes.io/managed-by": "kvtest"}
_FILE_FIELDS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


class Site:
    def __init__(self, kubeconfig: Path) -> None:
        with ExitStack() as cleanup:
            with guard.overridden(False):  # the user has named it, so it may well be their own
                self.http = cleanup.enter_context(closing(HttpTransport(kubeconfig)))
            self.turn = JointTurn(self.http.host)
            self.admin = Client(self.http, Caller("kvtest"))
            try:
                version = self.http.get("/version")
                self.uid = self.admin.get(Namespace, "kube-system").uid
                # Of all that kube-controller-manager does, this shows even where its pods and lease are hidden.
                self.has_controller_manager = bool(self.admin.find(self.admin.resolve("sa", "v1"), "default/default"))
            except ApiError as error:
                raise UsageError(f"cannot use the cluster that {kubeconfig} names: {error}") from None
            self.k8s = f"{version['major']}.{version['minor'].rstrip('+')}"
            self._impersonate_if_allowed()
            self._config = _current_context(kubeconfig)
            self._sandbox = cleanup.enter_context(closing(Sandbox()))
            self._cleanup = cleanup.pop_all()

    def own_nodes(self) -> list[Node]:
        return [node for node in self.admin.list(Node) if not MADE_BY_KVTEST.items() <= node.labels.items()]

    def kubeconfig(self, namespace: str) -> Path:
        """The user's credentials, with that namespace as the default and no other cluster in reach."""
        self._config["contexts"][0]["context"]["namespace"] = namespace
        return self._sandbox.write("kubeconfig", json.dumps(self._config, default=str).encode())

    def close(self) -> None:
        self._cleanup.close()

    def _impersonate_if_allowed(self) -> None:
        self.http.impersonate = True
        try:
            self.admin.get(Namespace, "kube-system")
        except Forbidden:
            self.http.impersonate = False


def _current_context(kubeconfig: Path) -> Json:
    whole = yaml.safe_load(kubeconfig.read_bytes())

    def only(section: str, name: object) -> list[Json]:
        return [entry for entry in whole.get(section) or () if entry.get("name") == name]

    contexts = only("contexts", whole["current-context"])
    context = contexts[0]["context"]
    clusters, users = only("clusters", context["cluster"]), only("users", context.get("user"))
    folder = kubeconfig.absolute().parent
    for settings in [clusters[0]["cluster"], *(user.get("user") or {} for user in users)]:
        settings |= {field: str(folder / settings[field]) for field in _FILE_FIELDS if settings.get(field)}
        if "/" in (plugin := settings.get("exec") or {}).get("command", ""):
            plugin["command"] = str(folder / plugin["command"])
    header = {"apiVersion": "v1", "kind": "Config", "current-context": whole["current-context"]}
    return header | {"contexts": contexts, "clusters": clusters, "users": users}
