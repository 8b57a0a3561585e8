"""ResourceQuotas."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.resources import QUOTA, amount, is_huge_pages, resource_name, round_up
from kvtest.fakes.apiserver.kinds.parts.rules import Column
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    Problems,
    Record,
    Scope,
    dig,
    optional,
    section,
)
from kvtest.schema import names
from kvtest.schema.fields import Invalid


def _quotas(quotas: Json, path: str, scope: Scope) -> Problems:
    for name, quantity in quotas.items():
        yield from names.check(resource_name, name, f"{path}[{name}]")
        if "/" not in name and name not in QUOTA and not is_huge_pages(name.removeprefix("requests.")):
            yield Invalid(f"{path}[{name}]", name, "must be a standard resource for quota")
        yield from amount(name, quantity, f"{path}[{name}]")


def _usage(heading: str, *, limits: bool) -> Column:
    def listing(quota: Json) -> str:
        used, hard = dig(quota, "status.used", EMPTY), sorted(dig(quota, "status.hard", EMPTY).items())
        return ", ".join(
            f"{name}: {used.get(name, '0')}/{most}" for name, most in hard if name.startswith("limits.") == limits
        )

    return column(heading, listing)


class ResourceQuota(Kind):
    returns_deleted = True
    defaults = Defaults(spec=Defaults(hard=round_up), status=Defaults(hard=round_up, used=round_up))
    initial_status = {}
    shape = section("spec", optional("hard", _quotas))
    status_shape = Record(optional("hard", _quotas), optional("used", _quotas))
    columns = (NAME, _usage("Request", limits=False), _usage("Limit", limits=True), AGE)
