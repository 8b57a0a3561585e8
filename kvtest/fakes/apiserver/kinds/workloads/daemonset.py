"""DaemonSet."""

from __future__ import annotations

import re

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, SELECTOR, column, containers, label_text, number
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults, inside
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext, editable
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    Problems,
    Record,
    Scope,
    counts,
    dig,
    label_selector,
    optional,
    section,
    unchanged,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import AT_MOST_ALL, count_or_percent, magnitude
from kvtest.fakes.apiserver.kinds.workloads.workload import TEMPLATE, Workload, long_running, rolling_by_default
from kvtest.schema.fields import Invalid, NotSupported, Required

_GENERATION = "deprecated.daemonset.template.generation"
_ROLLING = Record(optional("maxUnavailable", count_or_percent), optional("maxSurge", count_or_percent))
_AT_MOST_ALL = Record(optional("maxUnavailable", AT_MOST_ALL), optional("maxSurge", AT_MOST_ALL))
_PODS = long_running("DaemonSet")
_ALWAYS_COUNTED = ("currentNumberScheduled", "numberMisscheduled", "desiredNumberScheduled", "numberReady")


def _strategy(strategy: Json, path: str, scope: Scope) -> Problems:
    if strategy["type"] == "RollingUpdate":
        path, rolling = f"{path}.rollingUpdate", strategy["rollingUpdate"]
        yield from _ROLLING(rolling, path, scope)
        yield from _AT_MOST_ALL(rolling, path, scope)
        unavailable, surge = magnitude(rolling["maxUnavailable"]), magnitude(rolling["maxSurge"])
        if unavailable and surge:
            yield Invalid(f"{path}.maxSurge", rolling["maxSurge"], "may not be set when maxUnavailable is non-zero")
        elif not unavailable and not surge:
            yield Required(f"{path}.maxUnavailable", "cannot be 0 when maxSurge is 0")
    elif strategy["type"] != "OnDelete":
        yield NotSupported(path, strategy, ("RollingUpdate", "OnDelete"))


def _fill_rolling(strategy: Json) -> None:
    """Even where no rolling update is asked for, one that is there has both its limits."""
    if "rollingUpdate" in strategy:
        Defaults(maxUnavailable=0, maxSurge=0)(strategy["rollingUpdate"])


def _template_generation(daemon_set: Json) -> int:
    written = dig(daemon_set, "metadata.annotations", EMPTY).get(_GENERATION, "")
    return int(written) if re.fullmatch("[0-9]{1,18}", written) else 0


def _write_generation(daemon_set: Json, generation: int | None = None) -> None:
    """The server keeps a count of templates, which it shows as an annotation."""
    generation = _template_generation(daemon_set) if generation is None else generation
    editable(daemon_set, "metadata", "annotations")[_GENERATION] = str(generation)


def _selects_something(selector: Json, path: str, scope: Scope) -> Problems:
    if not selector:
        yield Invalid(path, selector, "empty selector is invalid for daemonset")


def _pods(spec: Json, path: str, scope: Scope) -> Problems:
    return (problem for problem in _PODS(spec, path, scope) if not problem.path.endswith(".selector"))


class DaemonSet(Workload):
    defaults_metadata = True
    names_its_pods = False
    defaults = Defaults(
        _write_generation,
        spec=Defaults(
            TEMPLATE,
            rolling_by_default("updateStrategy", maxUnavailable=1, maxSurge=0),
            inside("updateStrategy", _fill_rolling),
            revisionHistoryLimit=10,
        ),
    )
    initial_status = dict.fromkeys(_ALWAYS_COUNTED, 0)
    shape = section(
        "spec",
        optional("selector", label_selector, _selects_something),
        _pods,
        counts("minReadySeconds"),
        optional("updateStrategy", _strategy),
        counts("revisionHistoryLimit"),
    )
    status_shape = Record(
        counts(*_ALWAYS_COUNTED, "observedGeneration", "updatedNumberScheduled"),
        counts("numberAvailable", "numberUnavailable", "collisionCount"),
    )
    columns = (
        NAME,
        number("Desired", "status.desiredNumberScheduled"),
        number("Current", "status.currentNumberScheduled"),
        number("Ready", "status.numberReady"),
        number("Up-to-date", "status.updatedNumberScheduled"),
        number("Available", "status.numberAvailable"),
        column("Node Selector", lambda obj: label_text(dig(obj, "spec.template.spec.nodeSelector"))),
        AGE,
        *containers("spec.template"),
        SELECTOR,
    )

    def prepare_create(self, obj: Json, context: WriteContext) -> None:
        super().prepare_create(obj, context)
        _write_generation(obj, max(_template_generation(obj), 1))

    def prepare_update(self, obj: Json, old: Json, context: WriteContext) -> None:
        super().prepare_update(obj, old, context)
        changed = obj["spec"]["template"] != old["spec"]["template"]
        _write_generation(obj, _template_generation(old) + changed)

    def prepare_status(self, obj: Json, old: Json, context: WriteContext) -> None:
        _write_generation(obj, _template_generation(old))

    def validate_update(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        if obj["spec"] is not old["spec"]:
            yield from unchanged(obj, old, "spec.selector")
            yield from self.shape(obj, "", Scope(context.minor))
