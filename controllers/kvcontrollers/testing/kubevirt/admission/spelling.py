"""Fields that KubeVirt does not have. Its own CRDs would drop them; ours keep every field, so admission warns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kvcontrollers.testing.kubevirt import known_fields as known
from kvtest.api.admission import Review
from kvtest.api.errors import Invalid, did_you_mean
from kvtest.api.frozen import Json

VMI_LEVELS = {
    "spec": known.VMI_SPEC,
    "spec.domain": known.DOMAIN,
    "spec.domain.cpu": known.CPU,
    "spec.domain.memory": known.MEMORY,
    "spec.domain.resources": known.RESOURCES,
    "spec.domain.devices": known.DEVICES,
    "spec.domain.devices.disks": known.DISK,
    "spec.domain.devices.interfaces": known.INTERFACE,
    "spec.networks": known.NETWORK,
    "spec.volumes": known.VOLUME,
}
VM_LEVELS = {
    "spec": known.VM_SPEC,
    "spec.template": known.TEMPLATE,
    **{f"spec.template.{level}": names for level, names in VMI_LEVELS.items()},
}


def refuse(problems: Iterable[str], review: Review, levels: dict[str, Json]) -> None:
    """A misspelt field may be the cause, and few clients show the warnings of a refused request."""
    if message := ", ".join(problems):
        hints = " ".join(unknown_fields(review, levels))
        raise Invalid(f"{message}. {hints}" if hints else message)


def unknown_fields(review: Review, levels: dict[str, Json]) -> Iterator[str]:
    """A sentence for each that this write brings in."""
    earlier = set(_unknown(review.old.get("spec"), "spec", "spec", levels))
    for found in _unknown(review.object.get("spec"), "spec", "spec", levels):
        if found not in earlier:
            path, level, name = found
            yield f'KubeVirt has no field "{path}.{name}".{_hint(name, level, levels)}'


def _unknown(value: object, path: str, level: str, levels: dict[str, Json]) -> Iterator[tuple[str, str, str]]:
    """`level` is `path` without the positions in lists."""
    if isinstance(value, list):
        for position, item in enumerate(value):
            yield from _unknown(item, f"{path}[{position}]", level, levels)
    elif isinstance(value, dict):
        for name, child in value.items():
            if name not in levels[level]:
                yield path, level, name
            elif f"{level}.{name}" in levels:
                yield from _unknown(child, f"{path}.{name}", f"{level}.{name}", levels)


def _hint(name: str, level: str, levels: dict[str, Json]) -> str:
    """`devices.disk` is meant to be `devices.disks`, although each of those has a `disk`."""
    homes = [other for other, names in levels.items() if name in names and other != f"{level}.{name}s"]
    return f" It belongs in {' or '.join(homes)}." if homes else did_you_mean(name, levels[level])
