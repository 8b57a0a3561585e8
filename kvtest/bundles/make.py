"""Factories for valid objects with made-up names. The same seed gives the same values in any process."""

from __future__ import annotations

import inspect
import random
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from kvtest.api.diffs import merged
from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.frozen import Json, thaw
from kvtest.api.objects import Object
from kvtest.api.spelling import Suggesting
from kvtest.bundles.base import Bundle, bundle_names, defined_bundles, find_bundle, with_requirements
from kvtest.bundles.names import safe_name
from kvtest.clients.models import as_view
from kvtest.schema import Schema, catalog, custom_type
from kvtest.schema.builtin.catalogs import NEWEST_BUNDLED
from kvtest.schema.checked_views import Schemas

if TYPE_CHECKING:
    from faker import Faker

    from kvtest.bundles.shipped import Factories
else:
    Factories = object

_METADATA = ("name", "namespace", "uid", "labels", "annotations", "finalizers")
_COMMON = (*_METADATA, "owner", "metadata", "spec", "status")


class Make(Suggesting, Factories):
    """`make.pod()`, `make.vmi()`, `make.migration(vmi)`: every bundle that is installed or imported adds its own.

    Each also takes `name`, `namespace`, `uid`, `labels`, `annotations`, `finalizers` and `owner`, and JSON to merge
    into `metadata`, `spec` and `status`, where `None` removes a field.
    """

    def __init__(self, seed: int | str = 0, started: Callable[[], Iterable[Bundle]] = tuple) -> None:
        self._started = started
        self._random = random.Random(seed)
        self._names: set[str] = set()
        self._added: dict[str, Callable[..., object]] = {}

    @property
    def faker(self) -> Faker:
        faker = _shared_faker()
        faker.random = self._random  # type: ignore[attr-defined]
        return faker

    def name(self) -> str:
        """A short DNS label that this `Make` has not given before."""
        faker = self.faker
        name = safe_name(f"{faker.word('adjective')}-{faker.word('noun')}".lower(), faker)
        if name in self._names or not name.replace("-", "").isalpha():
            return self.name()
        self._names.add(name)
        return name

    def uid(self) -> str:
        """A stand-in for objects that refer to each other before they exist; seeding translates it."""
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))

    def add(self, **factories: Callable[..., object]) -> None:
        """Adds factories that belong to no bundle."""
        if taken := next((name for name in factories if hasattr(Make, name)), None):
            raise UsageError(
                f"make.{taken} is make's own, so that factory would never be called. Give it another name."
            )
        self._added |= factories

    if not TYPE_CHECKING:  # hidden from type checkers, which should catch a misspelt factory

        def __getattr__(self, name):
            if name.startswith("_"):
                raise AttributeError(name)
            bundle = Bundle if name in self._added else _bundle_making(name, self._started())
            return partial(self._build, name, self._added.get(name) or bundle.factories[name], _schemas(bundle))

    def _build(
        self, called: str, factory: Callable[..., object], schemas: Schemas, /, *args: Any, **options: Any
    ) -> Object:
        own = _parameters(factory)
        if unknown := next((option for option in options if option not in own and option not in _COMMON), None):
            raise UsageError(f"make.{called}() has no argument {unknown!r}.{did_you_mean(unknown, own + _COMMON)}")
        made = factory(self, *args, **{name: options.pop(name) for name in own if name in options})
        obj = as_view(made, f"the factory of make.{called}()")
        if owner := options.pop("owner", None):
            obj.metadata.owner_references.append(as_view(owner, "owner=").as_owner())
        metadata = {name: options.pop(name) for name in _METADATA if name in options}
        obj = type(obj)(thaw(merged(merged(obj.raw, {"metadata": metadata}), options)))
        if not obj.name and not obj.metadata.generate_name:
            obj.metadata.name = self.name()
        return schemas.checked(obj)


@cache
def _shared_faker() -> Faker:
    """Making a Faker takes milliseconds, so there is one, which each `Make` lends its own random numbers."""
    from faker import Faker

    return Faker("en_US", use_weighting=False)


@cache
def _parameters(factory: Callable[..., object]) -> tuple[str, ...]:
    return tuple(inspect.signature(factory).parameters)[1:]


@cache
def _schemas(bundle: type[Bundle]) -> Schemas:
    """No server is at hand, so built-in kinds are as in the newest version, and the rest as in the bundle's CRDs."""

    def schema_of(obj: Json) -> Schema | None:
        known = catalog(NEWEST_BUNDLED)
        with suppress(KeyError):
            return known.type(obj["apiVersion"], obj["kind"]).schema
        for spec in (crd["spec"] for each in with_requirements(bundle) for crd in each.crds()):
            for version in spec["versions"] if spec["names"]["kind"] == obj["kind"] else ():
                if f"{spec['group']}/{version['name']}" == obj["apiVersion"]:
                    return custom_type(known, version["schema"]["openAPIV3Schema"]).schema
        return None

    return Schemas(schema_of, lenient=True)


def _bundles(started: Iterable[Bundle]) -> Iterator[type[Bundle]]:
    """Of two factories with one name, that of the bundle which was started last wins."""
    yield from reversed([type(bundle) for bundle in started])
    yield from map(find_bundle, bundle_names())
    yield from defined_bundles()


def _bundle_making(name: str, started: Iterable[Bundle]) -> type[Bundle]:
    known: dict[str, object] = {}
    for bundle in _bundles(started):
        if name in bundle.factories:
            return bundle
        known |= bundle.factories
    hint = did_you_mean(name, known) or f" There are: {', '.join(known)}."
    raise AttributeError(f"make has no factory {name!r}.{hint}")
