"""Which resources a server serves just now."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.registry.aggregated import AggregatedVersion
from kvtest.fakes.apiserver.registry.conversion import CONVERSIONS
from kvtest.fakes.apiserver.registry.custom_resources import CustomResource, version_priority
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.schema import Catalog


class Registry:
    def __init__(self, catalog: Catalog, custom: Mapping[str, Mapping[str, CustomResource]] | None = None) -> None:
        self.catalog = catalog
        self.custom = dict(custom or {})
        """By the name of the CRD and then by API version, including the versions that are not served."""
        self.aggregated: Mapping[str, AggregatedVersion] = {}
        """By API version. It is replaced and never edited."""

    def find(self, api_version: str, plural: str) -> Resource:
        if builtin := _builtin(self.catalog, api_version).get(plural):
            return builtin
        group = api_version.rpartition("/")[0]
        custom = self.custom.get(f"{plural}.{group}", {}).get(api_version)
        if custom is None or not custom.version_spec["served"]:
            raise statuses.no_such_path()
        return custom

    def resources(self, api_version: str) -> list[Resource]:
        return [*_builtin(self.catalog, api_version).values(), *self.custom_resources(api_version)]

    def custom_resources(self, api_version: str) -> list[CustomResource]:
        """Those that are served in that version, by name."""
        found = [self.custom[name][api_version] for name in sorted(self.custom) if api_version in self.custom[name]]
        return [resource for resource in found if resource.version_spec["served"]]

    def equivalents(self, resource: Resource) -> list[Resource]:
        """The same objects in every version, and in every group that has them."""
        if resource.definition:
            return list(self.custom.get(resource.definition, {}).values())
        others = [
            version
            for (version, plural), conversion in CONVERSIONS.items()
            if (conversion.stored_version, plural) == (resource.stored_version, resource.plural)
        ]
        found = (_builtin(self.catalog, version).get(resource.plural) for version in (resource.stored_version, *others))
        return list(filter(None, found))

    def groups(self) -> dict[str, list[str]]:
        """Each group's versions, the preferred first."""
        custom: dict[str, set[str]] = {}
        for resource in self._served():
            custom.setdefault(resource.group, set()).add(resource.version)
        groups = dict(self.catalog.groups)
        for group in sorted(custom):
            groups[group] = sorted(custom[group].union(groups.get(group, ())), key=version_priority)
        for served in self.aggregated.values():
            groups[served.group] = [*groups.get(served.group, ()), served.version]
        return groups

    def _served(self) -> Iterable[CustomResource]:
        every = (resource for name in sorted(self.custom) for resource in self.custom[name].values())
        return (resource for resource in every if resource.version_spec["served"])


@lru_cache(maxsize=1024)
def _builtin(catalog: Catalog, api_version: str) -> Mapping[str, Resource]:
    group, _, version = api_version.rpartition("/")
    if version not in catalog.groups.get(group, ()):
        return {}
    entries: dict[str, list[Json]] = {}
    for entry in sorted(catalog.resources(api_version), key=lambda entry: entry["name"]):
        entries.setdefault(entry["name"].partition("/")[0], []).append(entry)
    return {plural: Resource(catalog, api_version, found) for plural, found in entries.items()}
