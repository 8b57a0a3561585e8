"""CronJob."""

from __future__ import annotations

import re
import zoneinfo

from kvtest.api.frozen import Json
from kvtest.api.syntax.times import parse_duration
from kvtest.fakes.apiserver.kinds.job.spec import JOB_SPEC
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, NONE, ago, column, containers, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults, inside
from kvtest.fakes.apiserver.kinds.parts.rules import Column, WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    Problems,
    Record,
    Scope,
    counts,
    dig,
    holds,
    one_of,
    optional,
    required,
    section,
    unless_empty,
)
from kvtest.fakes.apiserver.kinds.pod.defaults import TEMPLATE_GATES
from kvtest.fakes.apiserver.kinds.workloads.workload import TEMPLATE, Workload
from kvtest.schema import names
from kvtest.schema.fields import Invalid, quote

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
# For each of a schedule's five fields: its least and greatest values, and their names.
_FIELDS = ((0, 59, ()), (0, 23, ()), (1, 31, ()), (1, 12, _MONTHS), (0, 6, _DAYS))
_DESCRIPTORS = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}


def _number(word: str, least: int = 0, spelt: tuple[str, ...] = ()) -> int:
    if word.lower() in spelt:
        return least + spelt.index(word.lower())
    if not re.fullmatch(r"\+?[0-9]{1,18}", word):
        raise ValueError(f"failed to parse int from {word}: strconv.Atoi: parsing {quote(word)}: invalid syntax")
    return int(word)


def _values(term: str, least: int, greatest: int, spelt: tuple[str, ...]) -> range | None:
    span, *steps = term.split("/")
    ends = span.split("-")
    start, end = least, greatest
    if ends[0] not in ("*", "?"):
        start = _number(ends[0], least, spelt)
        if len(ends) > 2:
            raise ValueError(f"too many hyphens: {term}")
        end = greatest if steps and len(ends) == 1 else _number(ends[-1], least, spelt)
    if len(steps) > 1:
        raise ValueError(f"too many slashes: {term}")
    step = _number(steps[0]) if steps else 1
    if start < least:
        raise ValueError(f"beginning of range ({start}) below minimum ({least}): {term}")
    if end > greatest:
        raise ValueError(f"end of range ({end}) above maximum ({greatest}): {term}")
    if start > end:
        raise ValueError(f"beginning of range ({start}) beyond end of range ({end}): {term}")
    if not step:
        raise ValueError(f"step of range should be a positive number: {term}")
    return None if ends[0] in ("*", "?") and step == 1 else range(start, end + 1, step)


def schedule_fields(schedule: str) -> list[list[int] | None]:
    """The values that each of the five fields allows, or None for a star. Raises `ValueError`."""
    if schedule.startswith("@") and schedule not in _DESCRIPTORS:
        raise ValueError(f"unrecognized descriptor: {schedule}")
    if len(fields := _DESCRIPTORS.get(schedule, schedule).split()) != len(_FIELDS):
        raise ValueError(f"expected exactly 5 fields, found {len(fields)}: [{' '.join(fields)}]")
    allowed = []
    for field, bounds in zip(fields, _FIELDS, strict=True):
        terms = [_values(term, *bounds) for term in field.split(",") if term]
        allowed.append(None if None in terms else sorted({value for term in terms for value in term or ()}))
    return allowed


def _check_schedule(schedule: str) -> None:
    if schedule.startswith(("TZ=", "CRON_TZ=")):
        raise ValueError("cannot use TZ or CRON_TZ in schedule, use timeZone field instead")
    if schedule.startswith("@every "):
        parse_duration(schedule.removeprefix("@every "))
    else:
        schedule_fields(schedule)


def _schedule(schedule: str, path: str, scope: Scope) -> Problems:
    try:
        _check_schedule(schedule)
    except ValueError as error:
        yield Invalid(path, schedule, str(error))


def _time_zone(name: str, path: str, scope: Scope) -> Problems:
    if not name:
        yield Invalid(path, name, "timeZone must be nil or non-empty string")
    elif name.lower() == "local":
        yield Invalid(
            path, name, "timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones"
        )
    else:
        try:
            zoneinfo.ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            yield Invalid(path, name, f"unknown time zone {name}")


_GENERATED = Record(
    optional("selector", holds(lambda _: False, "`selector` will be auto-generated")),
    optional("manualSelector", unless_empty(one_of("nil", "false"))),
)


def _last_schedule(cron_job: Json, now: float) -> str:
    return ago(last, now) if (last := dig(cron_job, "status.lastScheduleTime")) else NONE


class CronJob(Workload):
    template = "spec.jobTemplate.spec.template"
    defaults = Defaults(
        spec=Defaults(
            inside("jobTemplate", inside("spec", TEMPLATE)),
            concurrencyPolicy="Allow",
            suspend=False,
            successfulJobsHistoryLimit=3,
            failedJobsHistoryLimit=1,
        )
    )
    gates = {"spec": {"jobTemplate": {"spec": {"template": TEMPLATE_GATES}}}}
    initial_status = {}
    shape = section(
        "spec",
        required("schedule", _schedule),
        counts("startingDeadlineSeconds"),
        optional("timeZone", _time_zone),
        optional("concurrencyPolicy", one_of("Allow", "Forbid", "Replace")),
        optional("jobTemplate", section("spec", JOB_SPEC, _GENERATED)),
        counts("successfulJobsHistoryLimit", "failedJobsHistoryLimit"),
    )
    immutable = ()
    columns = (
        NAME,
        shown("Schedule", "spec.schedule"),
        shown("Timezone", "spec.timeZone", NONE)._replace(since=30),
        column("Suspend", lambda obj: str(obj["spec"]["suspend"]), "boolean"),
        column("Active", lambda obj: len(dig(obj, "status.active", ())), "integer"),
        Column("Last Schedule", _last_schedule),
        AGE,
        *containers(template),
        column("Selector", lambda obj: NONE, wide=True),
    )

    def validate_create(self, obj: Json, context: WriteContext) -> Problems:
        yield from super().validate_create(obj, context)
        # Its jobs' names add eleven characters, and must still fit in a label.
        name = obj["metadata"].get("name", "")
        yield from (Invalid("metadata.name", name, complaint) for complaint in names.too_long(name, 52))
