"""What kvtest knows of kopf's insides. The patches are for a test that runs it without `cluster.start`."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import Any

from kvtest.api.kubeconfigs import NOWHERE
from kvtest.clients import guard
from kvtest.clients.patching import Patch, Patches

_IN_CLUSTER = "https://kubernetes.default.svc"


def connection_info(kubeconfig: Path, namespace: str) -> Any:
    from kvtest.runtime.credentials import find_credentials

    credentials = find_credentials(kubeconfig)
    configuration = credentials.configuration
    scheme, _, token = credentials.authorization().partition(" ")
    return import_module("kopf").ConnectionInfo(
        server=configuration.host,
        ca_path=configuration.ssl_ca_cert,
        insecure=not configuration.verify_ssl,
        scheme=scheme or None,
        token=token or None,
        certificate_path=configuration.cert_file,
        private_key_path=configuration.key_file,
        default_namespace=namespace,
    )


def skip_clean_up(registry: Any, settings: Any) -> None:
    """It will stop with no cleanup handlers, and not finish its queues. Pass a shallow copy of the user's registry."""
    registry._activities = type(registry._activities)()
    (getattr(settings, "queueing", None) or settings.batching).exit_timeout = 0


def runs_daemon_or_timer(task: Any) -> bool:
    return bool(task and task.get_name().startswith("runner of "))


def runs_handlers(task: Any) -> bool:
    return runs_daemon_or_timer(task) or task.get_name().startswith("worker for ")


def _sessions(module: Any, patches: Patches) -> None:
    """Whichever login handler has run, its result passes here."""

    def init(original: Any, context: object, info: Any, *args: object, **options: object) -> None:
        if info.server.startswith((NOWHERE, _IN_CLUSTER)):
            cluster = guard.default_cluster()
            path = Path(guard.redirected(guard.default_path()))
            info = connection_info(path, cluster.endpoint.namespace if cluster else "default")
        original(context, info, *args, **options)

    patches.wrap(module.APIContext, "__init__", init)


def _logins(module: Any, patches: Patches) -> None:
    """`login_with_kubeconfig` opens the files itself, and operators hold it by reference, so its `open` is replaced."""

    def open_file(path: Any, *args: Any, **options: Any) -> object:
        return open(guard.redirected(path) if guard.is_on() else path, *args, **options)  # noqa: PTH123

    patches.set(module, "open", open_file)


PATCHES: dict[str, Patch] = {"kopf._cogs.clients.auth": _sessions, "kopf._core.intents.piggybacking": _logins}
