"""The kubeconfig files that kvtest writes."""

from __future__ import annotations

import base64
import os
import tempfile
from pathlib import Path

NAME = "kvtest"
"""Of their one cluster, user and context."""

_NO_PORT = "https://127.0.0.1:65536"
"""There is no such port, so no client can dial it, and errors quote the path. `requests` would take port 0 for 443."""

NOWHERE = f"{_NO_PORT}/kvtest-serves-https-once-the-test-reads-cluster.kubeconfig"
"""Starts the address of a fake cluster that has no socket."""

NO_CLUSTER = f"{_NO_PORT}/kvtest-has-no-cluster-here-so-use-the-cluster-fixture"
"""The default address for code that is guarded while no cluster is held."""


def kubeconfig_text(server: str, token: str, namespace: str, authority: bytes = b"") -> str:
    trust = f"\n    certificate-authority-data: {base64.b64encode(authority).decode()}" if authority else ""
    return f"""\
apiVersion: v1
kind: Config
current-context: {NAME}
clusters:
- name: {NAME}
  cluster:
    server: {server}{trust}
users:
- name: {NAME}
  user:
    token: {token}
contexts:
- name: {NAME}
  context:
    cluster: {NAME}
    user: {NAME}
    namespace: {namespace}
"""


def write_private(path: Path, text: str) -> None:
    """Nobody else can ever read the file, and nobody sees it half written."""
    descriptor, draft = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
        Path(draft).replace(path)
    except BaseException:
        Path(draft).unlink()
        raise
