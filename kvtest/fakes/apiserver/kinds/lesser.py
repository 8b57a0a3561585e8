"""Kinds that the fake stores and little else: their defaults, their plainest rules and their columns."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, NONE, column, containers, joined, label_text, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.resources import QUOTA, amount, is_huge_pages, resource_name, round_up
from kvtest.fakes.apiserver.kinds.parts.rules import Column
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_LABEL,
    DNS_SUBDOMAIN,
    Problems,
    Record,
    Scope,
    always,
    counts,
    dig,
    each,
    holds,
    one_of,
    optional,
    required,
    section,
)
from kvtest.fakes.apiserver.kinds.pod.defaults import TEMPLATE_GATES
from kvtest.fakes.apiserver.kinds.pod.spec import pod_template
from kvtest.fakes.apiserver.kinds.workload import TEMPLATE
from kvtest.schema import names
from kvtest.schema.fields import Forbidden, Invalid, Required


def _controller(revision: Json) -> str:
    for owner in revision["metadata"].get("ownerReferences", ()):
        if owner.get("controller"):
            group = owner["apiVersion"].rpartition("/")[0]
            return f"{owner['kind'].lower()}{'.' if group else ''}{group}/{owner['name']}"
    return NONE


class ControllerRevision(Kind):
    shape = Record(required("data", why="data is mandatory"), counts("revision"))
    immutable = ("data",)
    columns = (NAME, column("Controller", _controller), shown("Revision", "revision", 0), AGE)


class PodTemplate(Kind):
    returns_deleted = True
    generation_fields = ("template",)
    defaults = Defaults(TEMPLATE)
    gates = {"template": TEMPLATE_GATES}
    shape = Record(optional("template", pod_template))
    columns = (
        NAME,
        *containers("template", wide=False),
        column("Pod Labels", lambda obj: label_text(dig(obj, "template.metadata.labels"))),
    )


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


def _container_limits(limit: Json) -> None:
    if limit.get("type") == "Container":
        default = limit.get("max", {}) | limit.get("default", {})
        request = limit.get("min", {}) | default | limit.get("defaultRequest", {})
        limit.update({key: value for key, value in (("default", default), ("defaultRequest", request)) if value})


class LimitRange(Kind):
    create_on_update = True
    defaults = Defaults(spec=Defaults(limits=Defaults(_container_limits)))


class RuntimeClass(Kind):
    create_on_update = True
    unconditional_update = False
    shape = Record(always("handler", DNS_LABEL))
    immutable = ("handler",)
    columns = (NAME, shown("Handler", "handler"), AGE)


class CSIDriver(Kind):
    unconditional_update = False
    returns_deleted = True
    defaults = Defaults(
        spec=Defaults(
            attachRequired=True,
            podInfoOnMount=False,
            storageCapacity=False,
            requiresRepublish=False,
            seLinuxMount=False,
            fsGroupPolicy="ReadWriteOnceWithFSType",
            volumeLifecycleModes=["Persistent"],
        )
    )
    columns = (
        NAME,
        *(
            shown(key[0].upper() + key[1:], f"spec.{key}", False, "boolean")
            for key in ("attachRequired", "podInfoOnMount", "storageCapacity")
        ),
        column(
            "TokenRequests",
            lambda obj: joined((each["audience"] for each in dig(obj, "spec.tokenRequests", ())), "<unset>"),
        ),
        shown("RequiresRepublish", "spec.requiresRepublish", False, "boolean"),
        column("Modes", lambda obj: joined(obj["spec"]["volumeLifecycleModes"])),
        AGE,
    )


class CSINode(Kind):
    unconditional_update = False
    returns_deleted = True
    columns = (NAME, column("Drivers", lambda obj: len(dig(obj, "spec.drivers", ())), "integer"), AGE)


def _one_source(source: Json, path: str, scope: Scope) -> Problems:
    if len(source) != 1:
        yield (Forbidden if source else Required)(
            path, "must specify exactly one of inlineVolumeSpec and persistentVolumeName"
        )


class VolumeAttachment(Kind):
    unconditional_update = False
    returns_deleted = True
    initial_status = {"attached": False}
    shape = section("spec", required("attacher"), optional("source", _one_source), always("nodeName", DNS_SUBDOMAIN))
    immutable = ("spec",)
    columns = (
        NAME,
        shown("Attacher", "spec.attacher")._replace(format="name"),
        shown("PV", "spec.source.persistentVolumeName"),
        shown("Node", "spec.nodeName"),
        shown("Attached", "status.attached", False, "boolean"),
        AGE,
    )


_WEBHOOK = Defaults(
    failurePolicy="Fail",
    matchPolicy="Equivalent",
    namespaceSelector={},
    objectSelector={},
    timeoutSeconds=10,
    rules=Defaults(scope="*"),
    clientConfig=Defaults(service=Defaults(port=443)),
)


def _one_destination(config: Json, path: str, scope: Scope) -> Problems:
    if ("url" in config) == ("service" in config):
        yield Required(path, "exactly one of url or service is required")


_THREE_SEGMENTS = holds(
    lambda name: name.count(".") > 1, "should be a domain with at least three segments separated by dots"
)
_WEBHOOK_SHAPE = Record(
    required("name", DNS_SUBDOMAIN, _THREE_SEGMENTS),
    optional("rules", each(Record(*map(required, ("operations", "apiGroups", "apiVersions", "resources"))))),
    optional("failurePolicy", one_of("Fail", "Ignore")),
    required("sideEffects", one_of("None", "NoneOnDryRun"), why="must specify one of None, NoneOnDryRun"),
    optional("clientConfig", _one_destination, section("service", required("name"), required("namespace"))),
    required("admissionReviewVersions", why="must specify one of v1, v1beta1"),
)


class ValidatingWebhookConfiguration(Kind):
    unconditional_update = False
    generation_fields = ("webhooks",)
    defaults = Defaults(webhooks=_WEBHOOK)
    shape = Record(optional("webhooks", each(_WEBHOOK_SHAPE, unique="name")))
    columns = (NAME, column("Webhooks", lambda obj: len(obj.get("webhooks", ())), "integer"), AGE)


class MutatingWebhookConfiguration(ValidatingWebhookConfiguration):
    defaults = Defaults(webhooks=Defaults(_WEBHOOK, reinvocationPolicy="Never"))
