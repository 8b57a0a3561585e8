"""The moments at which a fault would show a defect of kopf 1.45 itself, and so fail almost every operator.

- kopf marks an object as handled, and only then patches its status subresource. A crash in between loses that status.
- If the reply is lost when kopf adds its finalizer, it leaves the object alone until that changes again.
"""

from __future__ import annotations

from collections.abc import Iterable

from kvtest.fakes.threads.connections import Call

_CRASHES = frozenset({"crash-before", "crash-after", "restart"})


def unfair_effects(answering: Call | None, waiting: Iterable[Call], to_repeat: Iterable[Call]) -> frozenset[str]:
    """Given the call that is being answered, those that wait their turn, and those that have failed."""
    is_half_way = any(map(_patches_status, waiting)) or any(map(_is_kopfs_patch, to_repeat))
    unfair = _CRASHES if is_half_way else frozenset()
    if answering is None or not _is_kopfs_patch(answering):
        return unfair
    if _patches_status(answering):
        return unfair | {"crash-before"}
    if answering.body.startswith(b"["):
        return unfair | {"lose-reply"} if b"/metadata/finalizers" in answering.body else unfair
    return unfair | {"crash-after"}


def _patches_status(call: Call) -> bool:
    return _is_kopfs_patch(call) and call.target.partition("?")[0].endswith("/status")


def _is_kopfs_patch(call: Call) -> bool:
    return call.method == "PATCH" and call.headers.get("user-agent", "").startswith("kopf/")
