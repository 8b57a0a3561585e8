"""Sorts a guest by what the updater has to do about it."""

from __future__ import annotations

from collections.abc import Collection
from enum import Enum, auto

from kvcontrollers.migrations import is_migrating, owns_state
from kvtest.api.kubevirt import Annotation, Migration, Vmi, VmiPhase

CPU_CHANGE = "HotVCPUChange"
MEMORY_CHANGE = "HotMemoryChange"


class Category(Enum):
    """All but `UNWANTED_MOVE` count as outdated."""

    UNWANTED_MOVE = auto()
    MOVING = auto()
    MIGRATABLE = auto()
    TIED_TO_NODE = auto()


COUNTED = (Category.MOVING, Category.MIGRATABLE, Category.TIED_TO_NODE)


def categorize(vmi: Vmi, migrations: list[Migration], image: str, now: float) -> Category | None:
    """`None` for a guest that needs nothing. `migrations` are all those that name it."""
    if not is_in_service(vmi):
        return None
    if not is_outdated(vmi, image):
        if wants_abort(vmi, update_migrations(migrations)):
            return Category.UNWANTED_MOVE
        if not needs_move(vmi, now):
            return None
    if is_migrating(vmi, now) or not all(migration.final for migration in migrations):
        return Category.MOVING
    return Category.MIGRATABLE if vmi.migratable else Category.TIED_TO_NODE


def to_migrate(methods: Collection[str]) -> list[Category]:
    return [Category.MIGRATABLE] if "LiveMigrate" in methods else []


def to_evict(methods: Collection[str]) -> list[Category]:
    idle = [Category.MIGRATABLE, Category.TIED_TO_NODE] if "Evict" in methods else []
    return [each for each in idle if each not in to_migrate(methods)]


def is_in_service(vmi: Vmi) -> bool:
    return vmi.status.phase == VmiPhase.RUNNING and not vmi.deleting


def is_outdated(vmi: Vmi, image: str) -> bool:
    return vmi.status.launcher_container_image_version not in ("", image)


def has_hot_plug_pending(vmi: Vmi) -> bool:
    """A memory change that is `False` has failed, and another move would not mend it."""
    status = vmi.status
    return bool(status.condition(CPU_CHANGE)) or status.is_true(MEMORY_CHANGE)


def needs_move(vmi: Vmi, now: float) -> bool:
    return has_hot_plug_pending(vmi) and not is_migrating(vmi, now) and Annotation.ABORT_CHANGE not in vmi.annotations


def update_migrations(migrations: list[Migration]) -> list[Migration]:
    return [each for each in migrations if not each.final and Annotation.WORKLOAD_UPDATE in each.annotations]


def wants_abort(vmi: Vmi, updates: list[Migration]) -> bool:
    if not updates:
        return False
    return Annotation.ABORT_CHANGE in vmi.annotations or not (has_hot_plug_pending(vmi) or has_arrived(vmi, updates))


def has_arrived(vmi: Vmi, updates: list[Migration]) -> bool:
    """A guest stops being outdated a moment before its migration ends, which must not look like a withdrawn change."""
    is_ready_on_target = bool(vmi.status.migration_state.target_node_domain_ready_timestamp)
    return is_ready_on_target and any(owns_state(migration, vmi) for migration in updates)
