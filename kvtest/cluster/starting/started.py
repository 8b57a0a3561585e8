"""What `cluster.start` can start, and what has been started."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.spelling import hyphenated
from kvtest.api.wire import Caller
from kvtest.bundles.base import Bundle, find_bundle, with_requirements
from kvtest.bundles.replacement import Replacement
from kvtest.cluster.backend import Backend
from kvtest.cluster.bundle_parts import actors_of, invariants_of, roles_of
from kvtest.cluster.call_faults import API_CLIENT
from kvtest.cluster.invariants import Invariant
from kvtest.cluster.starting.accounts import install_roles, user_of
from kvtest.operators import LOOKOUT, launching
from kvtest.operators.program import Program
from kvtest.operators.real_time import RealTimeProgram
from kvtest.runtime.controller import Actor, Controller

_LINES_OF_OUTPUT = 200


class Started:
    def __init__(self, backend: Backend) -> None:
        self.bundles: dict[str, Bundle] = {}
        self.operators = {API_CLIENT.name: API_CLIENT.name}
        """The names under which the code under test calls, each with that of the program that it belongs to."""
        self.uses_shipped_roles = False
        """Whether a bundle's controllers run under the Roles that it ships, rather than as administrators."""
        self.virtual_time = False
        """Whether a kopf operator gets it when `start` does not say."""
        self._programs: list[Program] = []
        self._own_actors: list[str] = []
        self._controllers_in: dict[str, list[str]] = {}
        self._backend = backend
        # A real server's writes cannot be checked at the instant at which they happen.
        self._invariants: list[Invariant] | None = [] if "fake-server" in backend.offers else None

    def start(
        self, cluster: Any, what: object, without: Collection[str], account: object, options: dict[str, Any]
    ) -> Any:
        """`cluster` is what a bundle is built with."""
        user = user_of(self._backend, account) if account is not None else ""
        if isinstance(what, str) and not launching.is_program(what):
            what = find_bundle(what)
        if isinstance(what, type) and issubclass(what, Bundle):
            return self._start_bundles(cluster, what, [without] if isinstance(without, str) else without, user, options)
        if without:
            raise UsageError("without= leaves actors out of a bundle, and this is no bundle")
        if launching.is_program(what):
            return self._keep(launching.launch(self._backend, what, user, options, virtual_time=self.virtual_time))
        actor = self._actor(what, user, options)
        self._note_operators([actor])
        self._backend.supervisor.run([actor])
        self._own_actors.append(actor.name)
        self._backend.scopes.at_end(partial(self._stop_actor, actor.name))
        if actor.role == "controller":
            self._backend.doubts.at_end(partial(self._if_never_ran, actor.name, options.get("watch"), self._activity()))
        return actor

    def spawn(self, main: Callable[[], object], name: str, account: object) -> Program:
        user = user_of(self._backend, account) if account is not None else ""
        return self._keep(launching.spawn(self._backend, main, name, user))

    def actors_called(self, name: str) -> list[str]:
        """The name of a bundle's process stands for all its controllers, unless one of them has that name too."""
        actors = self._controllers_in.get(name, [name])
        return [name] if name in actors else actors

    def pause_operators(self) -> None:
        """Those that run in this process, other than a bundle's."""
        for name in self._own_actors:
            with suppress(UsageError):  # the cluster may have been closed already
                self._backend.supervisor.set_paused(name, True)

    def stop_programs(self) -> None:
        with ExitStack() as stopping:
            for program in self._programs:
                stopping.callback(program.stop)

    def last_words(self) -> Iterator[str]:
        yield from self._backend.programs.errors()
        for program in self._programs:
            lines = program.output.strip().splitlines()
            yield f"{program.name} last said: {lines[-1]:.300}" if lines else f"{program.name} has said nothing"

    def evidence(self) -> Iterator[tuple[str, str]]:
        for program in self._programs:
            if lines := program.output.splitlines()[-_LINES_OF_OUTPUT:]:
                yield f"output of {program.name}", "\n".join(lines)

    def drop_invariants(self) -> None:
        """The bundles' invariants speak of a whole cluster whose objects came about honestly."""
        self._backend.invariants.remove(self._invariants or [])
        self._invariants = None

    def _keep(self, program: Program) -> Program:
        self._programs.append(program)
        self._backend.scopes.at_end(partial(self._programs.remove, program))
        self._backend.scopes.at_end(program.stop)
        self.operators[program.name] = program.name
        if isinstance(program, RealTimeProgram):
            if program.is_command and self._backend.call_faults.awaits(program.name):
                self._backend.need("fake-server")  # its calls go straight to a real one
            self._backend.programs.start(program)
        else:
            self._backend.doubts.at_end(partial(self._if_never_ran, program.name, None, 0))
        return program

    def _stop_actor(self, name: str) -> None:
        self._own_actors.remove(name)
        with suppress(UsageError):  # it went with another actor of its process
            self._backend.supervisor.stop(name)

    def _if_never_ran(self, name: str, watch: object, activity_at_start: int) -> str:
        """Where time is real an operator runs by itself, and whether it has yet is a matter of chance."""
        if self._backend.waiter.in_real_time:
            return ""
        loop = self._backend.loop
        if name in loop.has_stepped or name in loop.paused or name not in loop.runners:
            return ""
        runner = loop.runners[name]
        if runner.backlog() or any(feed.pending for feed in runner.process.feeds):
            return (
                f"{name} was started but never ran, since nothing runs between a test's lines. "
                "Call cluster.settle() or cluster.wait_for(...) before you assert."
            )
        if watch and self._activity() > activity_at_start:
            kind = getattr(watch, "__name__", watch)
            return f"{name} was started but never ran, since there was no {kind}. Create one, or change watch=."
        return ""

    def _activity(self) -> int:
        """Stays as it is in a test that stores nothing and lets nothing run, such as one of a CRD's validation."""
        return self._backend.timeline.total + (0 if self._backend.waiter.in_real_time else self._backend.loop.chances)

    def _actor(self, what: object, user: str, options: dict[str, Any]) -> Actor:
        if isinstance(what, type) and issubclass(what, Controller):
            return _actor_for(what, user, **options)
        if isinstance(what, Actor):
            if options:
                raise UsageError(f"an Actor is complete, so it takes no {', '.join(options)}")
            return replace(what, user=user) if user else what
        if callable(what) and not isinstance(what, type):
            from kvtest.operators.function import actor_for_function

            return actor_for_function(self._backend, what, user, **options)
        raise UsageError(
            f"cannot start {what!r}: pass a bundle or its name, a Controller class, an Actor, a function, "
            "a kopf operator, or a command as a list"
        )

    def _start_bundles(
        self, cluster: Any, wanted: type[Bundle], without: Collection[str], user: str, options: dict[str, Any]
    ) -> Bundle:
        if wanted.name in self.bundles:
            if without or user or options:
                raise UsageError(f"the {wanted.name} bundle is running already, so it can take no more options")
            return self.bundles[wanted.name]
        bundles = self._build(cluster, wanted, options)
        actors = {bundle.name: actors_of(bundle) for bundle in bundles}
        known = [actor.name for group in actors.values() for actor in group]
        if unknown := next((name for name in without if name not in known), None):
            hint = did_you_mean(unknown, known) or f" There are: {', '.join(known)}."
            raise UsageError(f"there is no actor {unknown!r} to leave out.{hint}")
        replacements = [self._replace(bundle, actors[bundle.name], without) for bundle in bundles]
        if without:
            self.drop_invariants()
        for bundle in bundles:
            self.bundles[bundle.name] = bundle
            actors[bundle.name] = [actor for actor in actors[bundle.name] if actor.name not in without]
            self._backend.installer.prepare(bundle, actors[bundle.name])
        for bundle in bundles:
            chosen = actors[bundle.name]
            self._note_operators(chosen)
            for actor in chosen:
                if actor.role == "controller":
                    self._controllers_in.setdefault(actor.process_name, []).append(actor.name)
            its_user = user if user and bundle is bundles[-1] else self._shipped_user(bundle)
            self._backend.installer.install(bundle, _running_as(its_user, chosen))
            if self._invariants is not None:
                self._invariants += (invariants := invariants_of(bundle))
                self._backend.invariants.add(invariants)
        for bundle, replacement in zip(bundles, replacements, strict=True):
            if replacement:
                self._launch(replacement, user if bundle is bundles[-1] else "")
        return bundles[-1]

    def _replace(self, bundle: Bundle, actors: list[Actor], without: Collection[str]) -> Replacement | None:
        """Takes out of `actors` those that a real program replaces, and returns it unless all of them are left out."""
        if not (replacement := bundle._replacement()):
            return None
        names = [actor.name for actor in actors if actor.process_name == replacement.process]
        if all(name in without for name in names):
            return None
        self._backend.replaced.add(replacement, names)
        for name in without:
            self._backend.replaced.need_apart(name, "leave out")
        actors[:] = [actor for actor in actors if actor.name not in names]
        self._backend.installer.install_crds(replacement.crds)
        return replacement

    def _launch(self, replacement: Replacement, user: str) -> None:
        """Like the rest of its bundle, it stays for as long as the cluster does."""
        from kvtest.operators.replacing import ReplacingCommand

        caller = Caller(replacement.process, user or install_roles(self._backend, replacement.roles), ())
        self._programs.append(program := ReplacingCommand(self._backend, caller, replacement.arguments))
        self.operators[program.name] = program.name
        self._backend.programs.start(program)

    def _shipped_user(self, bundle: Bundle) -> str:
        if self.uses_shipped_roles and "own-controllers" in self._backend.offers and (roles := roles_of(bundle)):
            return install_roles(self._backend, roles)
        return ""

    def _note_operators(self, actors: Sequence[Actor]) -> None:
        for actor in actors:
            if actor.process_name.startswith(LOOKOUT):
                self.operators[actor.name] = actor.name
            elif actor.role == "controller":
                self.operators |= dict.fromkeys((actor.name, actor.process_name), actor.process_name)
            else:
                self._backend.replies.simulated.add(actor.name)

    def _build(self, cluster: Any, wanted: type[Bundle], options: dict[str, Any]) -> list[Bundle]:
        """The bundle after those that it needs and that are not running. Each takes the options that it knows."""
        accepted = {kind: _options_of(kind) for kind in with_requirements(wanted) if kind.name not in self.bundles}
        known = [name for names in accepted.values() for name in names]
        if unknown := next((name for name in options if name not in known), None):
            hint = (
                did_you_mean(unknown, [*known, "without", "service_account"])
                or f" It has: {', '.join(known) or 'none'}."
            )
            raise UsageError(f"the {wanted.name} bundle has no option {unknown!r}.{hint}")
        return [
            kind(cluster, **{name: options[name] for name in names if name in options})
            for kind, names in accepted.items()
        ]


def _options_of(bundle: type[Bundle]) -> list[str]:
    return list(inspect.signature(bundle).parameters)[1:]


def _running_as(user: str, actors: Sequence[Actor]) -> list[Actor]:
    return [replace(actor, user=user) if user and actor.role == "controller" else actor for actor in actors]


def _actor_for(controller: type[Controller], user: str, /, *, name: str = "", **settings: Any) -> Actor:
    parameters = list(inspect.signature(controller).parameters.values())[1:]
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        known = [*(parameter.name for parameter in parameters), "name", "service_account"]
        if unknown := next((setting for setting in settings if setting not in known), None):
            raise UsageError(f"{controller.__name__} has no option {unknown!r}.{did_you_mean(unknown, known)}")
    return Actor(name or hyphenated(controller.__name__), lambda context: controller(context, **settings), user=user)
