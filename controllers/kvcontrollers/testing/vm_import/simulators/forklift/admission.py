"""Forklift's webhooks: the default that it gives a Provider, and what it asks of the author of a Plan or a Migration.

Forklift also refuses either one if what it refers to is missing. Here it is admitted, and gets a condition.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from kvcontrollers.api.forklift import API_VERSION, Migration, Plan, Provider, Reference
from kvtest.api.admission import Review, Webhook
from kvtest.api.errors import BadRequest
from kvtest.api.kubevirt import VirtualMachine
from kvtest.api.objects import Object
from kvtest.runtime import Client, Request


def webhooks(client: Client) -> list[Webhook]:
    def on(resource: str, review: Callable[[Review], None], *, mutating: bool = False) -> Webhook:
        return Webhook(f"{resource}.forklift.konveyor", API_VERSION, resource, ("CREATE", "UPDATE"), review, mutating)

    return [
        on("providers", _default_endpoint, mutating=True),
        on("plans", partial(_check_plan, client)),
        on("migrations", partial(_check_migration, client)),
    ]


def _default_endpoint(review: Review) -> None:
    spec = review.object.get("spec", {})
    if spec.get("type") == "vsphere":
        spec.setdefault("settings", {}).setdefault("sdkEndpoint", "vcenter")


def _check_plan(client: Client, review: Review) -> None:
    plan = Plan(review.object)
    for reference in (plan.spec.provider.source, plan.spec.provider.destination):
        if provider := _provider(client, reference):
            _require(client, review, "get", Provider, provider.namespace, provider.name)
    _check_target(client, review, plan)


def _check_migration(client: Client, review: Review) -> None:
    reference = Migration(review.object).spec.plan
    if reference.name and reference.namespace and (plan := client.find(Plan, reference.key)):
        _check_target(client, review, plan)


def _check_target(client: Client, review: Review, plan: Plan) -> None:
    """Forklift creates the VM under its own account, so it asks whether the author could have."""
    destination = _provider(client, plan.spec.provider.destination)
    if destination and destination.spec.type == "openshift" and not destination.spec.url:
        _require(client, review, "create", VirtualMachine, plan.spec.target_namespace)


def _provider(client: Client, reference: Reference) -> Provider | None:
    return client.find(Provider, reference.key) if reference.name and reference.namespace else None


def _require(client: Client, review: Review, verb: str, kind: type[Object], namespace: str, name: str = "") -> None:
    group, resource = kind.KIND.api_version.partition("/")[0], kind.KIND.resource
    action = {"verb": verb, "group": group, "resource": resource, "namespace": namespace, "name": name}
    spec = {"user": review.username, "groups": list(review.groups), "resourceAttributes": action}
    question = Request(
        client.caller,
        "create",
        "authorization.k8s.io/v1",
        "subjectaccessreviews",
        body={"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec},
        params={"dryRun": "All"},  # or a real back end would put it on the timeline as a write
    )
    answer = client.send(question).body["status"]
    if not answer["allowed"]:
        what = f"{resource}/{name}" if name else resource
        raise BadRequest(
            f'Action is forbidden: User "{review.username}" cannot {verb} resource "{what}" in API group "{group}" '
            f'in the namespace "{namespace}": {answer.get("reason", "")}'
        )
