"""AppArmor and seccomp profiles were annotations before they were fields. In a new pod, the two forms must agree.

For AppArmor, each is filled in from the other.
"""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json, thaw
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext, editable
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, dig, found_at
from kvtest.fakes.apiserver.kinds.pod.security import APP_ARMOR_ANNOTATION, CONTAINER_LISTS, SECCOMP_ANNOTATIONS
from kvtest.fakes.apiserver.kinds.pod.warnings import APP_ARMOR_ADVICE
from kvtest.schema.fields import Forbidden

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
        own = dig(container, "securityContext.appArmorProfile")
        if (
            key not in annotated
            or own is not None
            or (profile and profile == dig(pod, "spec.securityContext.appArmorProfile"))
        ):
            continue
        context.warnings.append(f"metadata.annotations[{key}]: {APP_ARMOR_ADVICE}")
        if profile:
            container.setdefault("securityContext", {})["appArmorProfile"] = profile


def write_annotations(pod: Json) -> None:
    shared = pod["spec"]["securityContext"].get("appArmorProfile")
    for key, container in _containers(pod):
        profile = dig(container, "securityContext.appArmorProfile", shared) or EMPTY
        local = profile.get("type") == "Localhost" and profile.get("localhostProfile")
        if value := f"localhost/{local}" if local else _ANNOTATED.get(profile.get("type", "")):
            editable(pod, "metadata", "annotations").setdefault(key, value)


def mismatched_profiles(pod: Json) -> Problems:
    annotated, shared = pod["metadata"]["annotations"], pod["spec"]["securityContext"]
    of_pod, of_container = SECCOMP_ANNOTATIONS
    yield from _mismatch(
        "seccomp", annotated.get(of_pod), shared.get("seccompProfile"), "spec.securityContext.seccompProfile"
    )
    for group in CONTAINER_LISTS:
        for path, container in found_at(pod, f"spec.{group}.*"):
            name, own = container.get("name", ""), container.get("securityContext", EMPTY)
            for what, prefix, key, profile in (
                ("seccomp", of_container, "seccompProfile", own.get("seccompProfile")),
                ("apparmor", APP_ARMOR_ANNOTATION, "appArmorProfile", (shared | own).get("appArmorProfile")),
            ):
                yield from _mismatch(what, annotated.get(prefix + name), profile, f"{path}.securityContext.{key}")


def _mismatch(what: str, annotation: str | None, profile: Json | None, path: str) -> Problems:
    if annotation is None or profile is None or profile.get("type") not in ("Localhost", *_ANNOTATED):
        return
    meant = _as_profile("runtime/default" if annotation == "docker/default" else annotation) or EMPTY
    if meant.get("type") != profile["type"]:
        yield Forbidden(f"{path}.type", f"{what} type in annotation and field must match")
    elif profile["type"] == "Localhost" and meant != profile:
        yield Forbidden(f"{path}.localhostProfile", f"{what} profile in annotation and field must match")
