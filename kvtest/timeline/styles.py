"""How a kind is shown on the timeline, on its web page, and in the table that `kvtest run` ends with.

As with factories, every bundle that is installed or imported counts, started or not. Styles change only the wording.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from kvtest.api.objects import Condition


@dataclass(frozen=True, kw_only=True)
class KindStyle:
    """What a bundle says about one of its kinds, in `Bundle.styles`. Fields are named as in `status.nodeName`."""

    short_name: str = ""
    """Shown in place of the kind's name."""
    phase: str = "phase"
    """The field of `status` that sums up its state."""
    idle_phases: tuple[str, ...] = ()
    """Those in which it is not meant to be ready."""
    headlines: tuple[str, ...] = ()
    """Fields whose changes are told first, after the phase and the node."""
    details: tuple[str, ...] = ()
    """Fields whose changes, and those of all that they hold, are told only if nothing else has changed."""
    failure_reason: str = ""
    """The field that says why its phase is `Failed`."""
    is_obstacle: Callable[[Condition], bool] = lambda _: False
    """Whether a condition holds it back, besides those that do so for any kind, such as `Ready=False`."""


_PLAIN = KindStyle()
_styles = {
    "CustomResourceDefinition": KindStyle(short_name="CRD"),
    "PersistentVolumeClaim": KindStyle(short_name="PVC"),
    "PodDisruptionBudget": KindStyle(short_name="PDB"),
}


def add_styles(styles: Mapping[str, KindStyle]) -> None:
    _styles.update(styles)


def style_of(kind: str) -> KindStyle:
    _import_installed_bundles()
    return _styles.get(kind, _PLAIN)


@cache
def _import_installed_bundles() -> None:
    from importlib.metadata import entry_points

    for entry in entry_points(group="kvtest.bundles"):
        with suppress(Exception):  # a broken bundle fails when it is started, not in the report of another test
            entry.load()
