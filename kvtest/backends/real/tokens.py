"""A kubeconfig with a ServiceAccount's own token. Not every client can impersonate."""

from __future__ import annotations

import json
from pathlib import Path

from kvtest.api.kubeconfigs import write_private
from kvtest.api.wire import Request
from kvtest.runtime.client import Client


def write_kubeconfig_for(user: str, admin: Client, admins_kubeconfig: Path, path: Path) -> None:
    import yaml

    namespace, name = user.split(":")[2:]
    body = {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {}}
    reply = admin.send(Request(admin.caller, "create", "v1", "serviceaccounts", namespace, name, "token", body))
    config = yaml.safe_load(admins_kubeconfig.read_text(encoding="utf-8"))
    for entry in config["users"]:
        entry["user"] = {"token": reply.body["status"]["token"]}
    write_private(path, json.dumps(config))
