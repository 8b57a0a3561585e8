"""AppArmor profiles were annotations before they were fields. A new pod has each form filled in from the other."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json, thaw
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext, editable
from kvtest.fakes.apiserver.kinds.parts.shapes import dig
from kvtest.fakes.apiserver.kinds.pod.security import APP_ARMOR_ANNOTATION, CONTAINER_LISTS
from kvtest.fakes.apiserver.kinds.pod.warnings import APP_ARMOR_ADVICE

_ANNOTATED = {"RuntimeDefault": "runtime/default", "Unconfined": "unconfined"}


def _containers(pod: Json) -> Iterator[tuple[str, Json]]:
    """Each with the key of its annotation."""
    for group in CONTAINER_LISTS:
        for container in pod["spec"].get(group) or ():
            yield APP_ARMOR_ANNOTATION + container.get("name", ""), container


def _as_profile(value: str) -> Json | None:
    if value.startswith("localhost/"):
        return {"type": "Localhost", "localhostProfile": value.removeprefix("localhost/")}
    return next(({"type": kind} for kind, spelt in _ANNOTATED.items() if spelt == value), None)


def adopt_annotations(pod: Json, context: WriteContext) -> None:
    annotated = pod["metadata"]["annotations"]
    if not any(key.startswith(APP_ARMOR_ANNOTATION) for key in annotated):
        return
    pod["spec"] = thaw(pod["spec"])
    for key, container in _containers(pod):
        profile = _as_profile(annotated.get(key, ""))
        if profile not in (None, dig(pod, "spec.securityContext.appArmorProfile")):
            context.warnings.append(f"metadata.annotations[{key}]: {APP_ARMOR_ADVICE}")
            container.setdefault("securityContext", {}).setdefault("appArmorProfile", profile)


def write_annotations(pod: Json) -> None:
    shared = pod["spec"]["securityContext"].get("appArmorProfile")
    for key, container in _containers(pod):
        profile = dig(container, "securityContext.appArmorProfile", shared) or EMPTY
        local = profile.get("type") == "Localhost" and profile.get("localhostProfile")
        if value := f"localhost/{local}" if local else _ANNOTATED.get(profile.get("type", "")):
            editable(pod, "metadata", "annotations").setdefault(key, value)
