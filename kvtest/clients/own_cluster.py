"""How the developer's own cluster is found. The pytest plugin imports this as it loads, before any conftest file."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple

USUAL_PLACE = "~/.kube/config"
SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
ADDRESS_VARIABLES = ("KUBERNETES_MASTER", "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT")
CLUSTER_VARIABLES = ("KUBECONFIG", *ADDRESS_VARIABLES)
HIDDEN_KUBECONFIG = "KVTEST_HIDDEN_KUBECONFIG"
"""Tells the xdist workers of an isolated run what `KUBECONFIG` was, which they never see."""


class OwnCluster(NamedTuple):
    """What the environment said at one moment."""

    variables: dict[str, str]
    files: tuple[str, ...]

    @classmethod
    def now(cls, variables: dict[str, str] | None = None) -> OwnCluster:
        """`variables` are the `cluster_variables`, if they have just been read."""
        variables = cluster_variables() if variables is None else variables
        listed = listed_files(variables.get("KUBECONFIG", "") + os.pathsep + os.environ.get(HIDDEN_KUBECONFIG, ""))
        # Not yet resolved: this runs for each test, and few tests ever ask.
        files = [os.path.abspath(os.path.expanduser(name)) for name in (USUAL_PLACE, *listed)]  # noqa: PTH100, PTH111
        return cls(variables, tuple(files))


def cluster_variables() -> dict[str, str]:
    return {name: os.environ[name] for name in CLUSTER_VARIABLES if name in os.environ}


def listed_files(kubeconfig: str) -> list[str]:
    return [name for name in kubeconfig.split(os.pathsep) if name]


def real_paths(names: Iterable[str]) -> set[str]:
    return {os.path.realpath(os.path.expanduser(name)) for name in names}  # noqa: PTH111 (a Path needs a home)


AT_START = OwnCluster.now()
