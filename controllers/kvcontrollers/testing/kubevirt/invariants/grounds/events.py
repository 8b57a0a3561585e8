"""Calls that change nothing are no writes, but our controllers' events give them away."""

from __future__ import annotations

from kvcontrollers.testing.kubevirt.invariants.grounds.decisions import Judge
from kvtest import Invariant, World
from kvtest.api.kubevirt import Migration
from kvtest.api.objects import join_key

_DEEDS = ("SuccessfulCreate", "SuccessfulDelete", "SuccessfulHandOver", "SuccessfulAbortMigration")


def event_invariants(judge: Judge) -> list[Invariant]:
    def nothing_is_done_twice(world: World) -> None:
        event, sync = world.new, judge.syncs.of(world)
        if event and sync and sync.knew_everything and event.reason in (*_DEEDS, "SuccessfulChangeAbortion"):
            assert sync.writes, f"{world.actor} changed nothing, but says: {event.message}"

    def no_second_migration_is_asked_for(world: World) -> None:
        event, sync = world.new, judge.syncs.of(world)
        if event and sync and "in-flight migration detected" in event.message:
            key = join_key(event.involved_object.namespace, event.involved_object.name)
            for migration in judge.directory.guest(world, key).in_flight:
                is_known = sync.knew(key, Migration) or sync.remembers(migration)
                assert not is_known, f"{world.actor} asked to migrate {key}, though it knew of {migration}"

    rules = [
        Invariant("no controller repeats what has been done", nothing_is_done_twice, ("Event",)),
        Invariant("no controller asks for a second migration", no_second_migration_is_asked_for, ("Event",)),
    ]
    return list(map(judge.syncs.unless_misled, rules))
