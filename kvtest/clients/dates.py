"""Lets the generated clients read timestamps while the time is frozen, and afterwards.

They note `datetime.datetime` at import, and later compare it with whatever has that name then, which freezegun swaps.
"""

from __future__ import annotations

import datetime
from typing import Any

from kvtest.clients.patching import Patch, Patches


class _CurrentTypes(dict[str, object]):
    def __getitem__(self, name: str) -> object:
        return getattr(datetime, name) if name in ("date", "datetime") else super().__getitem__(name)


def _api_client(module: Any, _patches: Patches) -> None:
    """Never undone: a client that was imported while the time was frozen would be left with freezegun's classes."""
    if not isinstance(module.ApiClient.NATIVE_TYPES_MAPPING, _CurrentTypes):
        module.ApiClient.NATIVE_TYPES_MAPPING = _CurrentTypes(module.ApiClient.NATIVE_TYPES_MAPPING)


PATCHES: dict[str, Patch] = {
    f"{package}.client.api_client": _api_client for package in ("kubernetes", "kubernetes.aio", "kubernetes_asyncio")
}
