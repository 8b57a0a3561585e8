import pytest
import yaml

from kvtest.api.errors import Invalid
from kvtest.api.frozen import thaw
from kvtest.api.wire import Request

DRY_RUN = {"dryRun": "All"}


class Widgets:
    """One cluster-scoped CRD in a group of the test's own. Schemas are YAML, with `x-` for `x-kubernetes-`."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.group = f"{cluster.namespace}.example.com"
        self.minor = int(cluster.k8s.split(".")[1])
        self.defined = None

    def definition(self, spec="{type: object}", **version):
        schema = {"type": "object", "properties": {"spec": yaml.safe_load(spec.replace("x-", "x-kubernetes-"))}}
        first = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}, **version}
        names = {"plural": "widgets", "kind": "Widget"}
        return {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"widgets.{self.group}"},
            "spec": {"group": self.group, "scope": "Cluster", "names": names, "versions": [first]},
        }

    def try_definition(self, definition):
        return self._send("create", "apiextensions.k8s.io/v1", "customresourcedefinitions", "", definition, DRY_RUN)

    def define(self, spec):
        (self.defined,) = self.cluster.apply(self.definition(spec))

    def create(self, spec, *, keep=False):
        body = {"apiVersion": f"{self.group}/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": spec}
        return self._send("create", body["apiVersion"], "widgets", "", body, {} if keep else DRY_RUN)

    def try_update(self, **spec):
        """A dry run that replaces some fields of the kept widget's spec."""
        body = thaw(self._send("get", f"{self.group}/v1", "widgets", "w", None, {}).body)
        body["spec"].update(spec)
        return self._send("update", body["apiVersion"], "widgets", "w", body, DRY_RUN)

    @staticmethod
    def problems(attempt, *arguments, **keywords):
        """The causes for which `attempt` is refused, sorted; none if it succeeds."""
        try:
            attempt(*arguments, **keywords)
        except Invalid as error:
            return sorted(f"{cause['field']}: {cause['message']}" for cause in error.details["causes"])
        return []

    def _send(self, verb, api_version, resource, name, body, params):
        client = self.cluster.client
        return client.send(Request(client.caller, verb, api_version, resource, name=name, body=body, params=params))


@pytest.fixture
def widgets(cluster):
    widgets = Widgets(cluster)
    yield widgets
    if widgets.defined:
        cluster.delete(widgets.defined)
