"""Where an API server is, and whom to call it as: from a kubeconfig, or from the pod that this process runs in."""

from __future__ import annotations

import logging
import os
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from kvtest.api.errors import UsageError

_SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_CONNECTIONS = 64
_log = logging.getLogger(__name__)


class TokenFile:
    """A token that somebody else rotates. While the file is missing or empty, the last token is used."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._token = path.read_text().strip()
        if not self._token:
            raise UsageError(f"the token file {path} is empty")

    def read(self) -> str:
        try:
            self._token = self._path.read_text().strip() or self._token
        except OSError as error:
            _log.warning("keeping the last token: %s", error)
        return self._token


class Credentials(NamedTuple):
    configuration: Any
    """The official client's `Configuration`."""
    token_file: TokenFile | None

    def authorization(self) -> str:
        """The header's value as of now. It is empty if there is no token, as with a client certificate."""
        if self.token_file:
            return f"Bearer {self.token_file.read()}"
        return next((each["value"] for each in self.configuration.auth_settings().values() if each["value"]), "")


def find_credentials(kubeconfig: Path | None) -> Credentials:
    """From that file, else the files in `KUBECONFIG`, else the pod. It changes no default and no file.

    That is client-go's order without `~/.kube/config`, so that nobody runs controllers on their cluster by mistake.
    """
    if kubeconfig and not kubeconfig.is_file():
        raise UsageError(f"there is no kubeconfig at {kubeconfig}")
    listed = [kubeconfig] if kubeconfig else map(Path, os.environ.get("KUBECONFIG", "").split(os.pathsep))
    files = os.pathsep.join(str(file) for file in listed if file.is_file())
    found = _from_kubeconfig(files) if files else _from_pod()
    if urlsplit(found.configuration.host).hostname in ("127.0.0.1", "::1", "localhost"):
        found.configuration.proxy = None  # newer clients take one from the environment even for loopback
    found.configuration.connection_pool_maxsize = _CONNECTIONS
    return found


def _from_kubeconfig(files: str) -> Credentials:
    import yaml
    from kubernetes.client import Configuration
    from kubernetes.config.kube_config import ConfigException, KubeConfigLoader, KubeConfigMerger

    configuration = Configuration()
    try:
        merged = KubeConfigMerger(files).config
        loader = KubeConfigLoader(merged, config_base_path=None)
        loader.load_and_set(configuration)
        return Credentials(configuration, _token_file(merged, loader.current_context["context"].get("user")))
    except (ConfigException, yaml.YAMLError, OSError, ValueError, TypeError, AttributeError, KeyError) as error:
        raise UsageError(f"{files} is not a usable kubeconfig: {error}") from None


def _token_file(merged: Any, user: str | None) -> TokenFile | None:
    """The official client reads it only once. A relative path starts at the file that names it."""
    entry = merged["users"].get_with_name(user, safe=True) if user and merged.safe_get("users") else None
    path = entry and (entry.safe_get("user") or {}).get("tokenFile")
    return TokenFile(Path(entry.path).absolute().parent / path) if entry and path else None


def _from_pod() -> Credentials:
    from kubernetes.client import Configuration
    from kubernetes.config.incluster_config import ConfigException, InClusterConfigLoader

    configuration, token = Configuration(), _SERVICE_ACCOUNT / "token"
    try:
        InClusterConfigLoader(str(token), str(_SERVICE_ACCOUNT / "ca.crt")).load_and_set(configuration)
        return Credentials(configuration, TokenFile(token))
    except (ConfigException, OSError) as error:
        raise UsageError(
            f"no cluster was found: name a kubeconfig, set KUBECONFIG, or run in a pod with a ServiceAccount ({error})"
        ) from None
