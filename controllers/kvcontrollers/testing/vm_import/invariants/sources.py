"""What must be true of a source at rest. A task may wait for ever for a source that wrongly says it is not ready."""

from __future__ import annotations

import base64
from typing import TYPE_CHECKING

from kvcontrollers.api.forklift import Provider
from kvcontrollers.vmimport import names
from kvcontrollers.vmimport.kinds import VMImportSource
from kvtest.api.core import Secret

if TYPE_CHECKING:
    from kvtest import World


def sources_tell_the_truth(world: World) -> None:
    for source in world.list(VMImportSource):
        if not source.deleting:
            assert source.status.observed_generation == source.metadata.generation, f"{source} has not been looked at"
            _check(world, source)


def _check(world: World, source: VMImportSource) -> None:
    secret = world.find(Secret, source.namespace, names.credentials(source.name))
    provider, destination = (
        world.find(Provider, source.namespace, name)
        for name in (names.source_provider(source.name), names.destination_provider(source.name))
    )
    is_ready = source.status.is_true("Ready")
    if not (secret and provider and destination) or {
        part.controller.uid for part in (secret, provider, destination)
    } != {source.uid}:
        assert not is_ready, f"{source} is ready without a Secret and Providers of its own"
        return
    if source.status.condition("Ready").reason in ("Connected", "ConnectionFailed"):
        password = base64.b64decode(secret.data.get("password", ""))
        assert password == source.spec.credentials.password.encode(), f"{secret} has an old password"
        assert provider.spec.url == source.spec.url, f"{provider} has an old URL"
        assert is_ready == provider.status.is_true("Ready"), f"{source} and {provider} disagree on being ready"
