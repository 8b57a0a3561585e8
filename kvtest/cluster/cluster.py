"""The object that a test talks to."""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self, TypedDict, TypeVar, Unpack, overload

from kvtest.api.errors import NoSuchKind, UsageError, did_you_mean
from kvtest.api.objects import AnyObject, KindName, Object
from kvtest.api.spelling import Suggesting, suggest_keyword
from kvtest.bundles.base import Bundle, bundle_names
from kvtest.clients.freezing import following
from kvtest.clients.models import as_json, as_object
from kvtest.cluster.actions.draw import Action
from kvtest.cluster.clock import ClusterClock
from kvtest.cluster.doubts.awaiting import must_be_awaited
from kvtest.cluster.doubts.namespaces import if_never_a_namespace
from kvtest.cluster.events import ClusterEvents
from kvtest.cluster.faults import Faults
from kvtest.cluster.harness import Harness
from kvtest.cluster.invariants import Invariant, World
from kvtest.cluster.objects.naming import Naming, naming_subresources
from kvtest.cluster.objects.seeding import Seeder
from kvtest.cluster.waiting.goals import Until
from kvtest.cluster.waiting.waits import Waits
from kvtest.cluster.webhooks import check_route
from kvtest.schema.checked_views import Schemas
from kvtest.timeline.call_sites import call_from_the_test

if TYPE_CHECKING:
    from kvtest.api.frozen import Json
    from kvtest.bundles.shipped import Kubernetes, KubeVirtBundle, VmImportBundle
    from kvtest.operators.program import Program
    from kvtest.runtime.controller import Actor, Controller

T = TypeVar("T")
_NAME = re.compile(r"[a-z0-9.-]+")
AnyBundle = TypeVar("AnyBundle", bound=Bundle)
Check = TypeVar("Check", bound=Callable[[World], bool | None])


class _Model(Protocol):
    """One of the official client's, such as `V1Pod`."""

    def to_dict(self) -> Any: ...


class _Goal(TypedDict, total=False):
    phase: str | None
    condition: str | None
    timeout: float | None


class Cluster(Suggesting):
    """One test's cluster, the same on every back end.

    Objects go in as dicts, official client models or views, and come out as views of a copy that is yours to edit.
    Those that name no namespace are put in `namespace`. A started bundle is an attribute: `cluster.kubevirt`.
    """

    kubernetes: Kubernetes
    kubevirt: KubeVirtBundle
    vm_import: VmImportBundle

    def __init__(self, harness: Harness) -> None:
        self.backend = backend = harness.backend
        """For kvtest's own bundles and tables. Its roles are not public, and may change."""
        self.namespace = backend.namespace
        self.k8s = backend.k8s
        self.clock = ClusterClock(backend)
        self.events = ClusterEvents(backend)
        self.faults = Faults(backend)
        self.timeline = backend.timeline
        self.client = harness.client
        """The runtime's client under the test's name, for subresources and raw requests."""
        self._harness = harness
        self._started = harness.started
        self._waiter = backend.waiter
        self._seeder = Seeder(backend.transport, backend.namespace)
        self._doubts = backend.doubts
        self._schemas = Schemas(harness.applier.exact_schema_of)
        self._schemas.conditions = backend.doubts.conditions
        backend.invariants.checked = self._schemas.checked
        self._naming = Naming(self.client, self.namespace, harness.started.bundles)
        self._waits = Waits(backend, self.client, harness.started, self._naming, self._schemas)

    @overload
    def create(self, obj: AnyObject) -> AnyObject: ...
    @overload
    def create(self, obj: object) -> Any: ...
    def create(self, obj: object) -> Any:
        placed = self._naming.placed(obj)
        try:
            return self._hand_out(self.client.create(placed))
        except NoSuchKind:  # a declared view needs no discovery, so the server has answered with a bare 404
            raise self._naming.not_served(placed.kind, placed.api_version) from None

    @overload
    def get(self, obj: AnyObject | type[AnyObject], name: str = "", *, namespace: str = "") -> AnyObject: ...
    @overload
    def get(self, obj: object, name: str = "", *, namespace: str = "") -> Any: ...
    def get(self, obj: object, name: str = "", *, namespace: str = "") -> Any:
        """The current state of an object, given an earlier one, or a kind and a name."""
        target = self._naming.target(obj, name, namespace)
        self._waiter.catch_up()
        return self._hand_out(self.client.get(self._naming.view_class(target), target.key))

    @overload
    def list(
        self, kind: type[AnyObject], labels: str | Mapping[str, str] = "", *, fields: str = "", namespace: str = ""
    ) -> builtins.list[AnyObject]: ...
    @overload
    def list(
        self, kind: type | str, labels: str | Mapping[str, str] = "", *, fields: str = "", namespace: str = ""
    ) -> builtins.list[Any]: ...
    def list(
        self, kind: type | str, labels: str | Mapping[str, str] = "", *, fields: str = "", namespace: str = ""
    ) -> builtins.list[Any]:
        """The objects in the test's namespace, in another, or in all for `"*"`."""
        self._waiter.catch_up()
        if not isinstance(labels, str):
            if odd := [value for value in dict[str, object](labels).values() if isinstance(value, bool | None)]:
                self._doubts.warn(f"A label's value is text, so {odd[0]} stands for '{odd[0]}'. Write it as a string.")
            labels = ",".join(f"{name}={value}" for name, value in labels.items())
        namespace = "" if namespace == "*" else namespace or self.namespace
        found = self._waits.listed(self._naming.resolve(kind), namespace, labels, fields)
        if not found and namespace not in ("", self.namespace) and "fake-server" in self.backend.offers:
            doubt = partial(if_never_a_namespace, namespace, self.backend.admin, self.timeline)
            self._doubts.at_end(doubt, about=("namespace", namespace))
        if not found and _NAME.fullmatch(labels) and self._names_something(kind, namespace, labels):
            advice = "Write cluster.get(kind, name) for one object, or namespace= for a namespace."
            self._doubts.warn(f"list took {labels!r} for the key of a label, and found nothing. {advice}")
        if found:
            self.timeline.warner.raise_held_in_the_test()
        return found

    @overload
    def update(self, obj: AnyObject, *, subresource: str = "") -> AnyObject: ...
    @overload
    def update(self, obj: object, *, subresource: str = "") -> Any: ...
    def update(self, obj: object, *, subresource: str = "") -> Any:
        placed = self._naming.placed(obj)
        with naming_subresources(self.client, placed, subresource):
            return self._hand_out(self.client.update(placed, subresource=subresource))

    @overload
    def patch(self, obj: AnyObject, merge_patch: object, *, subresource: str = "") -> AnyObject: ...
    @overload
    def patch(self, obj: object, merge_patch: object, *, subresource: str = "") -> Any: ...
    def patch(self, obj: object, merge_patch: object, *, subresource: str = "") -> Any:
        """A dict or a model is a merge patch, and a list of operations a JSON patch."""
        patch = as_json(merge_patch)
        if not isinstance(patch, dict | list):
            raise UsageError(f"a patch is a dict, or a list of JSON-patch operations, not {merge_patch!r:.80}")
        placed = self._naming.placed(obj)
        with naming_subresources(self.client, placed, subresource):
            return self._hand_out(self.client.patch(placed, patch, subresource=subresource))

    def delete(
        self,
        obj: object,
        name: str = "",
        *,
        namespace: str = "",
        grace_period: int | None = None,
        propagation: Literal["Background", "Foreground", "Orphan"] | None = None,
    ) -> None:
        """Asks for the deletion; `wait_for(obj, "gone")` sees it through. Raises `NotFound` if it had gone already."""
        target = self._naming.target(obj, name, namespace)
        self.client.delete(target, grace_period=grace_period, propagation=propagation, missing_ok=False)

    def apply(self, path_or_yaml_or_objects: object) -> builtins.list[Any]:
        """Creates or updates what a file, a folder, YAML text or objects describe, as `kubectl apply` would."""
        __tracebackhide__ = True
        if not (applied := self._harness.applier.apply(path_or_yaml_or_objects)):
            self._doubts.warn("apply was given no objects. If they come from a glob, check its pattern.")
        return [self._hand_out(obj) for obj in applied]

    def seed(self, *objects: object) -> builtins.list[Any]:
        """Stores objects with their status and deletionTimestamp, past admission. Made-up UIDs are translated."""
        self.need("own-controllers")
        self._started.drop_invariants()
        given = [as_object(obj, self.client) for obj in objects]
        seeded = zip(given, self._seeder.seed(given), strict=True)
        return [self._hand_out(type(obj)(stored.raw)) for obj, stored in seeded]

    @overload
    def start(self, name_or_actor: Literal["kubernetes"], **options: Any) -> Kubernetes: ...
    @overload
    def start(self, name_or_actor: Literal["kubevirt"], **options: Any) -> KubeVirtBundle: ...
    @overload
    def start(self, name_or_actor: Literal["vm-import"], **options: Any) -> VmImportBundle: ...
    @overload
    def start(self, name_or_actor: type[AnyBundle], **options: Any) -> AnyBundle: ...
    @overload
    def start(self, name_or_actor: str, **options: Any) -> Any: ...
    @overload
    def start(self, name_or_actor: type[Controller] | Actor | Callable[..., object], **options: Any) -> Actor: ...
    @overload
    def start(self, name_or_actor: object, **options: Any) -> Program: ...
    def start(
        self, name_or_actor: object, *, without: Collection[str] = (), service_account: object = None, **options: Any
    ) -> Any:
        """Starts a bundle or an operator, as an administrator or else as `service_account`.

        A bundle, or its name: with those that it needs, less the actors in `without`.
        A `Controller` class or an `Actor`: a controller on kvtest's runtime.
        A function: `start(reconcile, watch="Widget", owns=["Pod"])`. Its parameters are filled by name.
        A kopf operator: its file, module or registry. With `virtual_time=True` it runs on the fake's clock.
        A command: `start(["bin/manager", "--verbose"], env={...})`. It finds the cluster through `KUBECONFIG`.
        """
        return self._started.start(self, name_or_actor, without, service_account, options)

    def spawn(self, main: Callable[[], object], *, name: str = "", service_account: object = None) -> Program:
        """Runs a program's main function, plain or async, with the threads and event loops that it starts.

        On the fake its sleeps and clocks are the cluster's, and it runs only while the test waits.
        """
        return self._started.spawn(main, name, service_account)

    def route_service(self, service: str, port: int) -> None:
        """Calls to the webhooks behind the Service `"namespace/name"` go to that port on 127.0.0.1."""
        check_route(service, port)
        self.backend.installer.route_service(service, port)

    def pause(self, actor: str) -> AbstractContextManager[object]:
        """The actor syncs nothing until `resume`, or until the end of the `with` block if this opens one."""
        self._harness.set_paused(actor, True)
        resumption = ExitStack()
        resumption.callback(self.resume, actor)
        return resumption

    def resume(self, actor: str) -> None:
        self._harness.set_paused(actor, False)

    def settle(self) -> None:
        """Runs what is runnable. Virtual time stands still. An operator in real time is awaited until it is idle."""
        __tracebackhide__ = True
        self._waiter.settle()
        self.backend.programs.settle()
        self.timeline.warner.raise_held_in_the_test()

    @overload
    def wait_for(self, obj: Object, until: Literal["gone"], **goal: Unpack[_Goal]) -> None: ...
    @overload
    def wait_for(self, obj: type[AnyObject], until: str, **goal: Unpack[_Goal]) -> AnyObject: ...
    @overload
    def wait_for(self, obj: KindName, name: str, until: Literal["gone"], /, **goal: Unpack[_Goal]) -> None: ...
    @overload
    def wait_for(
        self, obj: type[AnyObject], name: str, until: Json | Callable[[AnyObject], object], /, **goal: Unpack[_Goal]
    ) -> AnyObject: ...
    @overload
    def wait_for(self, obj: str | type[_Model], name: str, until: Until, /, **goal: Unpack[_Goal]) -> Any: ...
    @overload
    def wait_for(
        self, obj: AnyObject, until: Json | Callable[[AnyObject], object] | None = None, **goal: Unpack[_Goal]
    ) -> AnyObject: ...
    @overload
    def wait_for(
        self, obj: str | Json | _Model | type[_Model], until: Until | str | None = None, **goal: Unpack[_Goal]
    ) -> Any: ...
    def wait_for(
        self,
        obj: object,
        until: Until | str | None = None,
        *more: Until,
        phase: str | None = None,
        condition: str | None = None,
        timeout: float | None = None,
    ) -> Any:
        """Runs the cluster and its clock until the object is as described, and returns it in that state.

        `until` is a partial object, a predicate or `"gone"`; `condition` is `"Ready"` or `"Ready=False"`. A kind and a
        name may stand for the object, and `until` then comes third. `timeout` is in the cluster's seconds: by default
        an hour of virtual time.
        """
        __tracebackhide__ = True
        return self._waits.run(self._waits.for_object(obj, (until, *more), phase, condition), timeout)

    def wait_until(self, probe: Callable[[], T], *, timeout: float | None = None) -> T:
        """Like `wait_for`, until `probe` returns something true, which is returned."""
        __tracebackhide__ = True
        return self._waits.until(probe, timeout)

    @overload
    async def async_wait_for(self, obj: Object, until: Literal["gone"], **goal: Unpack[_Goal]) -> None: ...
    @overload
    async def async_wait_for(self, obj: type[AnyObject], until: str, **goal: Unpack[_Goal]) -> AnyObject: ...
    @overload
    async def async_wait_for(
        self, obj: KindName, name: str, until: Literal["gone"], /, **goal: Unpack[_Goal]
    ) -> None: ...
    @overload
    async def async_wait_for(
        self, obj: type[AnyObject], name: str, until: Json | Callable[[AnyObject], object], /, **goal: Unpack[_Goal]
    ) -> AnyObject: ...
    @overload
    async def async_wait_for(
        self, obj: str | type[_Model], name: str, until: Until, /, **goal: Unpack[_Goal]
    ) -> Any: ...
    @overload
    async def async_wait_for(
        self, obj: AnyObject, until: Json | Callable[[AnyObject], object] | None = None, **goal: Unpack[_Goal]
    ) -> AnyObject: ...
    @overload
    async def async_wait_for(
        self, obj: str | Json | _Model | type[_Model], until: Until | str | None = None, **goal: Unpack[_Goal]
    ) -> Any: ...
    @must_be_awaited
    async def async_wait_for(
        self,
        obj: object,
        until: Until | str | None = None,
        *more: Until,
        phase: str | None = None,
        condition: str | None = None,
        timeout: float | None = None,
    ) -> Any:
        """`wait_for` for an async test, whose other tasks run meanwhile."""
        __tracebackhide__ = True
        return await self._waits.run_async(self._waits.for_object(obj, (until, *more), phase, condition), timeout)

    @must_be_awaited
    async def async_wait_until(self, probe: Callable[[], T], *, timeout: float | None = None) -> T:
        """`wait_until` for an async test, whose other tasks run meanwhile. The probe is an ordinary function."""
        __tracebackhide__ = True
        return await self._waits.until_async(probe, timeout)

    @overload
    def invariant(self, check: Check, *, after: Collection[str] = (), at_rest: bool = False) -> Check: ...
    @overload
    def invariant(self, *, after: Collection[str] = (), at_rest: bool = False) -> Callable[[Check], Check]: ...
    def invariant(
        self, check: Callable[[World], bool | None] | None = None, *, after: Collection[str] = (), at_rest: bool = False
    ) -> Any:
        """Decorates a function that must hold after each write to the kinds in `after`, or else only `at_rest`."""
        unused = f"{call_from_the_test()} was given no function. Write @ before it, or pass the function first."
        self._doubts.at_end(lambda: unused)
        if after and at_rest:
            self._doubts.warn(
                "after= is ignored with at_rest=True, which checks once, at the end. Pass only one of them."
            )

        def declare(check: Callable[[World], bool | None]) -> Callable[[World], bool | None]:
            nonlocal unused
            unused = ""
            names = [after] if isinstance(after, str) else after
            kinds = tuple(self._naming.resolve(name).KIND.name for name in names)
            invariant = Invariant(check.__name__.replace("_", " "), check, kinds, at_rest)
            self.backend.invariants.declare(invariant)
            self.backend.scopes.at_end(partial(self.backend.invariants.withdraw, invariant))
            return check

        return declare(check) if check else declare

    def draw_actions(self, *actions: Action, count: int = 10) -> None:
        """Calls `count` of these functions, drawn from the seed, each while the controllers still work on the last.

        An action may take `pick`, and `pick(options)` is one of them. The explorer tries many draws, and shrinks them.
        """
        __tracebackhide__ = True
        self._harness.draw_actions(actions, count)

    def freeze_time(self) -> None:
        """Until the test ends, `datetime.now()` and `time.time()` follow its clock."""
        self.need("virtual-clock")
        self._harness.running.enter_context(following(self.backend.loop.clock))

    def need(self, *needs: str) -> None:
        """Skips the test, with the reason, if the back end lacks any of these."""
        self.backend.need(*needs)

    def offers(self, need: str) -> bool:
        """For bundles, which shorten their intervals where time is real. Tests use `need`."""
        return need in self.backend.offers

    @property
    def api_client(self) -> Any:
        """An `ApiClient` of the official `kubernetes` package, connected to this cluster."""
        return self.backend.endpoint.api_client()

    @property
    def kubeconfig(self) -> Path:
        """A kubeconfig file for this cluster, for kubectl and other programs. `KUBECONFIG` then leads to it too.

        On the fake this starts HTTPS on loopback, and from then on the cluster runs by itself, in real time.
        """
        return self._harness.redirection.share()

    def close(self) -> None:
        """Safe to repeat."""
        self._harness.close()

    def __enter__(self) -> Self:
        """Until it is closed, code that loads the default configuration reaches this cluster."""
        self._harness.redirection.hold()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        with self._harness.cleanup:
            if error is None:
                self._harness.verify()
            else:
                suggest_keyword(error)
                for title, text in self._harness.evidence():
                    error.add_note(f"The {title}:\n{text}")

    if not TYPE_CHECKING:  # hidden from type checkers, which should catch a misspelt method

        def __getattr__(self, attribute):
            name = attribute.replace("_", "-")
            if attribute.startswith("_") or hasattr(type(self), attribute):
                return object.__getattribute__(self, attribute)
            if name in self._started.bundles:
                return self._started.bundles[name]
            if name in bundle_names():
                raise AttributeError(f"the {name} bundle is not running; call cluster.start({name!r}) first")
            raise AttributeError(f"cluster has no {attribute!r}.{did_you_mean(attribute, dir(self))}")

    def _hand_out(self, obj: Object) -> Object:
        __tracebackhide__ = True
        self.timeline.warner.raise_held_in_the_test()
        return self._schemas.editable(obj)

    def _names_something(self, kind: object, namespace: str, word: str) -> bool:
        return word == self.namespace or bool(
            self.backend.admin.list(self._naming.resolve(kind), namespace, fields=f"metadata.name={word}")
        )
