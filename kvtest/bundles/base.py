"""A bundle is CRDs, admission, actors, factories and invariants under one name.

Bundles are found through the `kvtest.bundles` entry point, ours and those of downstream projects alike.
"""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from kvtest.api.core import CustomResourceDefinition
from kvtest.api.errors import KvtestWarning, UsageError, did_you_mean
from kvtest.api.objects import make_standard
from kvtest.api.spelling import Suggesting, hyphenated
from kvtest.timeline.styles import KindStyle, add_styles

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from kvtest.api.admission import Webhook
    from kvtest.api.aggregation import ApiGroup
    from kvtest.api.frozen import Json
    from kvtest.api.objects import Object
    from kvtest.bundles.replacement import Replacement
    from kvtest.cluster.cluster import Cluster
    from kvtest.cluster.invariants import Invariant
    from kvtest.runtime.client import Client
    from kvtest.runtime.controller import Actor


@dataclass(frozen=True)
class Mishap:
    """A fault that only this bundle knows how to cause, which the explorer may set off between two syncs."""

    name: str
    """What a test opts in to, such as `launcher-crash`."""
    kind: type[Object]
    strike: Callable[[Any], object]
    """Does it to one object of `kind`. If it returns a fate, that is released ten minutes later."""
    applies: Callable[[Any], bool] = lambda _: True
    changes_outcome: bool = True
    """If so, it strikes only in tests that ask for it by name."""
    undo: Callable[[Any], object] | None = None
    """Ends it, ten minutes later, where releasing a fate is not enough."""


class Bundle(Suggesting):
    """Subclass it. `cluster.start(name, **options)` builds one with those options, installs it and returns it.

    Its own public methods are the one-line verbs of a test: `cluster.kubevirt.upgrade()`.
    """

    name: ClassVar[str]
    """By default its class's, in lower case with hyphens."""
    requires: ClassVar[tuple[str | type[Bundle], ...]] = ()
    factories: ClassVar[Mapping[str, Callable[..., object]]] = {}
    """What `make` gains. Each takes the `Make`, then its own arguments, and returns a view or a dict."""
    views: ClassVar[Sequence[type[Object]]] = ()
    """The views that objects of its kinds come in, even if a test module declares another for one of them."""
    styles: ClassVar[Mapping[str, KindStyle]] = {}
    """How the timeline shows its kinds, by their names."""

    def __init_subclass__(cls) -> None:
        make_standard(cls.views)
        _warn_of_misnamed_parts(cls)
        add_styles(cls.styles)
        if not hasattr(cls, "name"):
            cls.name = hyphenated(cls.__name__)

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster

    @classmethod
    def crds(cls) -> Sequence[Json]:
        """Installed unless the cluster has a CRD of that name already. Cache and freeze them: each test asks."""
        return ()

    @classmethod
    def is_deployed(cls, client: Client) -> bool:
        """Whether a cluster runs the real thing. Where kvtest is a guest, tests use that, or else are skipped."""
        return all(client.find(CustomResourceDefinition, crd["metadata"]["name"]) for crd in cls.crds())

    def objects(self) -> Sequence[Object]:
        """What must exist before the actors start. Seeded with its status, unless it is there already."""
        return ()

    def roles(self) -> Sequence[Json]:
        """The one ServiceAccount that its controllers are deployed with, and its Roles and bindings."""
        return ()

    def webhooks(self, client: Client) -> Sequence[Webhook]:
        return ()

    def api_groups(self, client: Client) -> Sequence[ApiGroup]:
        """The aggregated APIs that it serves from functions. `client` is an administrator's, for those to work with."""
        return ()

    def actors(self) -> Sequence[Actor]:
        return ()

    def invariants(self) -> Sequence[Invariant]:
        """Dropped if the test seeds objects or leaves an actor out, since they assume a whole and honest cluster."""
        return ()

    def mishaps(self) -> Sequence[Mishap]:
        return ()

    def _replacement(self) -> Replacement | None:
        """The real program to run in place of some of its actors, if the user has named one."""
        return None


def _warn_of_misnamed_parts(bundle: type[Bundle]) -> None:
    """A method that overrides nothing is taken for a verb, and kvtest never calls it."""
    for part in ("crds", "objects", "roles", "webhooks", "api_groups", "actors", "invariants", "mishaps"):
        singular = part.removesuffix("s")
        if singular not in vars(bundle) or part in vars(bundle) or not inspect.isroutine(getattr(bundle, singular)):
            continue
        taken, wanted = inspect.signature(getattr(bundle, singular)), inspect.signature(getattr(Bundle, part))
        if taken.parameters.keys() == wanted.parameters.keys():
            text = f"kvtest never calls {bundle.__name__}.{singular}(). Call it {part}()."
            warnings.warn(text, KvtestWarning, stacklevel=3)


@cache
def _entry_points() -> dict[str, EntryPoint]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in sorted(entry_points(group="kvtest.bundles"), key=lambda entry: entry.name)}


def bundle_names() -> list[str]:
    return list(_entry_points())


@cache
def find_bundle(name: str) -> type[Bundle]:
    if name not in _entry_points():
        hint = did_you_mean(name, bundle_names()) or f" There are: {', '.join(bundle_names())}."
        raise UsageError(f"there is no bundle called {name!r}.{hint}")
    bundle: type[Bundle] = _entry_points()[name].load()
    return bundle


def bundle_serving(kind: str, api_version: str, *, besides: Collection[str]) -> str | None:
    """The bundle that brings a kind's CRD; of several, the one that needs the fewest others."""
    bundles = (find_bundle(name) for name in bundle_names() if name not in besides)
    for bundle in sorted(bundles, key=lambda each: len(with_requirements(each))):
        for spec in (crd["spec"] for crd in bundle.crds()):
            names, group = spec["names"], api_version.partition("/")[0]
            aliases = (names["kind"].lower(), names["plural"], *names.get("shortNames", ()))
            if kind.lower() in aliases and group in ("", spec["group"]):
                return bundle.name
    return None


def with_requirements(bundle: type[Bundle]) -> list[type[Bundle]]:
    required = (find_bundle(each) if isinstance(each, str) else each for each in bundle.requires)
    return [needed for each in required for needed in with_requirements(each)] + [bundle]


def defined_bundles(base: type[Bundle] = Bundle) -> list[type[Bundle]]:
    """Every bundle whose class has been imported, with an entry point or without."""
    return [bundle for subclass in base.__subclasses__() for bundle in (subclass, *defined_bundles(subclass))]
