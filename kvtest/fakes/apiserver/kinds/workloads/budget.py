"""PodDisruptionBudget."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column, number
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    Problems,
    Record,
    Scope,
    as_struct,
    counts,
    dig,
    label_selector,
    one_of,
    optional,
    section,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import AT_MOST_ALL, conditions, count_or_percent
from kvtest.schema import names
from kvtest.schema.fields import Invalid


def _one_bound(spec: Json, path: str, scope: Scope) -> Problems:
    if "minAvailable" in spec and "maxUnavailable" in spec:
        shown = as_struct(spec, MinAvailable=None, Selector=None, MaxUnavailable=None, UnhealthyPodEvictionPolicy=None)
        yield Invalid(path, shown, "minAvailable and maxUnavailable cannot be both set")


_COUNTED = ("disruptionsAllowed", "currentHealthy", "desiredHealthy", "expectedPods")


class PodDisruptionBudget(Kind):
    unconditional_update = False
    generation_fields = ("spec",)
    initial_status = dict.fromkeys(_COUNTED, 0)
    shape = section(
        "spec",
        _one_bound,
        optional("minAvailable", count_or_percent, AT_MOST_ALL),
        optional("maxUnavailable", count_or_percent, AT_MOST_ALL),
        optional("selector", label_selector),
        optional("unhealthyPodEvictionPolicy", one_of("AlwaysAllow", "IfHealthyBudget")),
    )
    status_shape = Record(optional("conditions", conditions), counts(*_COUNTED))
    columns = (
        NAME,
        column("Min Available", lambda budget: str(dig(budget, "spec.minAvailable", "N/A"))),
        column("Max Unavailable", lambda budget: str(dig(budget, "spec.maxUnavailable", "N/A"))),
        number("Allowed Disruptions", "status.disruptionsAllowed"),
        AGE,
    )

    def name_rule(self, name: str) -> tuple[str, ...]:
        return names.path_segment(name)
