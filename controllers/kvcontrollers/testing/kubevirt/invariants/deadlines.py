"""Holds our controllers to their duties: each is done within seconds, and none is open at rest.

A missed wake-up or an expectation that is never met would otherwise hide behind the next event or a time-out.

- Virtual time passes only while nothing can run, so the duties of changed guests are worked out just before it does.
- Time does not count against a controller that is paused, slowed down, in a call, behind, or waiting to retry.
- After a watch has broken, it may rightly wait until its expectations lapse.
"""

from __future__ import annotations

from collections.abc import Callable, Collection

from kvcontrollers.actors import Settings
from kvcontrollers.configuration import ClusterConfiguration
from kvcontrollers.testing.kubevirt.invariants.directory import KINDS, Directory, guest_key, installation
from kvcontrollers.testing.kubevirt.invariants.duties import Duty, duties
from kvcontrollers.testing.kubevirt.invariants.syncs import EXPECTATION_SECONDS, UPDATER, Syncs
from kvtest import Invariant, World
from kvtest.api.kubevirt import KubeVirt, Migration
from kvtest.api.objects import split_key
from kvtest.cluster.backend import Backend
from kvtest.runtime.clock import date_offset

PROMPT_SECONDS = 2.0
SLOT_POLL_SECONDS = 5.0


class Deadlines:
    def __init__(
        self,
        backend: Backend,
        syncs: Syncs,
        directory: Directory,
        forged: Collection[tuple[str, str]],
        settings: Callable[[], Settings],
    ) -> None:
        self._backend = backend
        self._syncs = syncs
        self._directory = directory
        self._forged = forged
        self._settings = settings
        self._changed: set[str] = set()
        self._open: dict[str, dict[Duty, float]] = {}
        """By guest, with the time since which each has been due."""
        self._excused_until: dict[str, float] = {}
        self._crowded_until = 0.0
        self._room: int | None = None
        self._gaps = 0
        backend.loop.clock.before_moving.append(self._time_passes)

    def invariants(self) -> list[Invariant]:
        rules = [
            Invariant("a controller that is free to act does so within seconds", self._check_write, KINDS),
            Invariant("no controller has anything left to do", self._check_at_rest, at_rest=True),
        ]
        return list(map(self._syncs.unless_misled, rules))

    def _check_write(self, world: World) -> None:
        written, now = world.new or world.old, self._backend.clock.now()
        if isinstance(written, KubeVirt):
            self._room = None
            if not (world.old and world.new) or _terms_of(world.old) != _terms_of(world.new):
                self._changed.update(self._open)
                self._crowded_until = self._excused_until[UPDATER] = now
        elif (key := guest_key(written)) and key not in self._changed:
            self._changed.add(key)
            for duty, since in self._open.get(key, {}).items() if split_key(key) not in self._forged else ():
                waited = now - self._start_of(duty, since)
                assert waited <= self._allowance(duty), (
                    f"{duty.actor} should {duty.task}, and has let {waited:g} s pass"
                )
        if isinstance(written, Migration) and not world.old:  # the updater asks for only a few at a time
            self._crowded_until = now

    def _check_at_rest(self, world: World) -> None:
        kubevirt, image, now = installation(world), self._settings().launcher_image, self._backend.calendar.now()
        is_crowded = self._is_crowded(world)
        for key, guest in self._directory.all(world).items():
            for duty in duties(guest, kubevirt, image) if split_key(key) not in self._forged else ():
                can_wait = duty.not_before > now or (duty.needs_a_slot and is_crowded)
                assert can_wait or not self._is_free(duty.actor), f"{duty.actor} has yet to {duty.task}"

    def _time_passes(self, until: float) -> None:
        backend, now = self._backend, self._backend.clock.now()
        if backend.waiter.in_real_time or not self._syncs.lives:
            self._open.clear()
            self._changed.clear()
            return
        world = World(backend.admin)
        if self._changed:
            self._review(world, now)
        gaps, self._gaps = self._gaps, backend.loop.delays.gaps
        for actor in self._syncs.lives:
            if self._gaps > gaps:
                self._excuse(actor, now + EXPECTATION_SECONDS)
            if self._open and not self._is_free(actor):
                self._excuse(actor, until)
        if self._open and self._is_crowded(world):
            self._crowded_until = until

    def _review(self, world: World, now: float) -> None:
        kubevirt, image = installation(world), self._settings().launcher_image
        for key in self._changed:
            earlier = self._open.pop(key, {})
            owed = duties(self._directory.guest(world, key), kubevirt, image)
            if found := {duty: earlier.get(duty, now) for duty in owed}:
                self._open[key] = found
        self._changed.clear()

    def _excuse(self, actor: str, until: float) -> None:
        self._excused_until[actor] = max(until, self._excused_until.get(actor, 0))

    def _start_of(self, duty: Duty, since: float) -> float:
        if (life := self._syncs.lives.get(duty.actor)) is None or date_offset(self._backend.calendar):
            return self._backend.clock.now()  # it is somebody else's controller, or the dates have been moved
        crowded_until = self._crowded_until if duty.needs_a_slot else 0
        return max(since, duty.not_before, life.began, self._excused_until.get(duty.actor, 0), crowded_until)

    def _allowance(self, duty: Duty) -> float:
        if duty.actor == UPDATER:
            return PROMPT_SECONDS + self._settings().update_delay
        return PROMPT_SECONDS + SLOT_POLL_SECONDS * duty.needs_a_slot

    def _is_free(self, actor: str) -> bool:
        loop = self._backend.loop
        runner = loop.runners.get(actor) if actor in self._syncs.lives else None
        if runner is None or actor in loop.paused or actor in loop.stepping or loop.delays.holds_actor(actor):
            return False
        is_behind = any(feed.pending or feed.error for feed in runner.process.feeds)
        return not (is_behind or runner.is_runnable() or any(runner.failing()))

    def _is_crowded(self, world: World) -> bool:
        if self._room is None:
            limits = ClusterConfiguration.of(world.list(KubeVirt))
            self._room = min(limits.migrations_per_cluster, limits.migrations_per_source_node)
        return len(self._directory.under_way) >= self._room


def _terms_of(kubevirt: KubeVirt) -> object:
    return (
        kubevirt.spec,
        kubevirt.status.phase,
        kubevirt.status.observed_deployment_id,
        kubevirt.status.target_deployment_id,
    )
