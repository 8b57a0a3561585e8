"""The metadata that the server owns, and the validation of the rest. The same for every kind."""

from __future__ import annotations

import random
from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.schema import names
from kvtest.schema.fields import FieldError, Forbidden, Immutable, Invalid, Required, quote

SERVER_OWNED = ("uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "selfLink")

_SUFFIX_CHARACTERS = "bcdfghjklmnpqrstvwxz2456789"
_LONGEST_PREFIX = 58
_GROUPS_WITH_ANY_FINALIZER = (
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "coordination.k8s.io",
    "policy",
)


def new_uid(source: random.Random) -> str:
    digits = f"{source.getrandbits(128):032x}"
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"


def generate_name(prefix: str, source: random.Random) -> str:
    return prefix[:_LONGEST_PREFIX] + "".join(source.choices(_SUFFIX_CHARACTERS, k=5))


def carry_over(metadata: Json, old: Json) -> None:
    """What an update cannot change, and is not told off for trying to."""
    metadata.pop("selfLink", None)
    metadata.pop("generation", None)
    for key in ("resourceVersion", "generation", "creationTimestamp", "deletionTimestamp"):
        if key in old:
            metadata[key] = old[key]
    for key in ("uid", "deletionGracePeriodSeconds"):
        if key in old:
            metadata.setdefault(key, old[key])


def drop_repeated_owners(metadata: Json, warnings: list[str]) -> None:
    owners = metadata.get("ownerReferences", ())
    if len(owners) < 2:
        return
    unique: dict[str, Json] = {}
    repeated = []
    for owner in owners:
        identity = repr(sorted(owner.items()))
        if identity in unique:
            repeated.append(owner["uid"])
        unique.setdefault(identity, owner)
    if repeated:
        metadata["ownerReferences"] = list(unique.values())
        warnings.append(
            ".metadata.ownerReferences contains duplicate entries; API server dedups owner references in 1.20+, "
            "and may reject such requests as early as 1.24; please fix your requests; "
            f"duplicate UID(s) observed: {', '.join(repeated)}"
        )


def validate_create(metadata: Json, resource: Resource) -> Iterator[FieldError]:
    rule = resource.rules.name_rule
    if prefix := metadata.get("generateName"):
        # A prefix may end in a dash, since more will follow.
        completed = f"{prefix[:-2]}a" if prefix.endswith("-") and len(prefix) > 1 else prefix
        yield from (Invalid("metadata.generateName", prefix, complaint) for complaint in rule(completed))
    if name := metadata.get("name"):
        yield from names.check(names.path_segment if not rule(name) else rule, name, "metadata.name")
    else:
        yield Required("metadata.name", "name or generateName is required")
    if metadata.get("generation", 0) < 0:
        yield Invalid("metadata.generation", metadata["generation"], "must be greater than or equal to 0")
    yield from _validate_editable(metadata, EMPTY, resource)


def validate_update(metadata: Json, old: Json, resource: Resource) -> Iterator[FieldError]:
    if "deletionTimestamp" in old:
        added = sorted(set(metadata.get("finalizers", ())).difference(old.get("finalizers", ())))
        if added:
            found = f"found new finalizers []string{{{', '.join(map(quote, added))}}}"
            yield Forbidden(
                "metadata.finalizers", f"no new finalizers can be added if the object is being deleted, {found}"
            )
    for key in ("name", "namespace", "uid", "deletionTimestamp", "deletionGracePeriodSeconds"):
        if metadata.get(key) != old.get(key):
            yield Immutable(f"metadata.{key}", metadata.get(key))
    yield from _validate_editable(metadata, old, resource)


def _validate_editable(metadata: Json, old: Json, resource: Resource) -> Iterator[FieldError]:
    if (labels := metadata.get("labels")) and labels is not old.get("labels"):
        yield from names.validate_labels(labels, "metadata.labels")
    if (annotations := metadata.get("annotations")) and annotations is not old.get("annotations"):
        yield from names.validate_annotations(annotations, "metadata.annotations", resource.catalog.minor)
    if (owners := metadata.get("ownerReferences")) and owners is not old.get("ownerReferences"):
        yield from _validate_owners(owners, resource.catalog.minor)
    if (finalizers := metadata.get("finalizers")) and finalizers is not old.get("finalizers"):
        yield from _validate_finalizers(finalizers, resource)


def _validate_owners(owners: list[Json], minor: int) -> Iterator[FieldError]:
    path = "metadata.ownerReferences"
    controller = ""
    for owner in owners:
        api_version = owner.get("apiVersion", "")
        if api_version.count("/") > 1 or not api_version.rpartition("/")[2]:
            yield Invalid(f"{path}.apiVersion", api_version, "version must not be empty")
        for key in ("kind", "name", "uid"):
            if not owner.get(key):
                yield Invalid(f"{path}.{key}", "", "must not be empty" if minor >= 34 else f"{key} must not be empty")
        if (api_version, owner.get("kind")) == ("v1", "Event"):
            yield Invalid(path, owner, "/v1, Kind=Event is disallowed from being an owner")
        if owner.get("controller"):
            this = f"{owner.get('kind')}/{owner.get('name')}"
            if controller:
                found = f'Found "true" in references for {controller} and {this}'
                yield Invalid(path, owners, f"Only one reference can have Controller set to true. {found}")
            controller = controller or this


def _validate_finalizers(finalizers: list[str], resource: Resource) -> Iterator[FieldError]:
    path = "metadata.finalizers"
    for finalizer in finalizers:
        yield from names.check(names.qualified_name, finalizer, path)
    if "orphan" in finalizers and "foregroundDeletion" in finalizers:
        yield Invalid(path, finalizers, "finalizer orphan and foregroundDeletion cannot be both set")
    is_legacy_event = (resource.api_version, resource.plural) == ("v1", "events")
    if not (resource.definition or resource.group in _GROUPS_WITH_ANY_FINALIZER or is_legacy_event):
        for index, finalizer in enumerate(finalizers):
            if "/" not in finalizer and finalizer not in names.STANDARD_FINALIZERS:
                detail = "name is neither a standard finalizer name nor is it fully qualified"
                yield Invalid(f"{path}[{index}]", finalizer, detail)
