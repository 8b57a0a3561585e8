"""What the oracles' tests share: a custom kind, and the plain tests that its operators are put through."""

from kubernetes.client import ApiException

from kvtest.explore import story
from tests.explore.test_exploration import explore

CRD = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
"""
WIDGETS = ("example.com", "v1", "default", "widgets")


def widget(name="a", **spec):
    return {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": name}, "spec": {"size": 1} | spec}


def child_of(obj, **metadata):
    owner = {"apiVersion": "example.com/v1", "kind": "Widget", "controller": True}
    owner |= {"name": obj["metadata"]["name"], "uid": obj["metadata"]["uid"]}
    return {"ownerReferences": [owner], **metadata}


def set_status(custom, obj, **status):
    if any(obj.get("status", {}).get(name) != value for name, value in status.items()):
        custom.patch_namespaced_custom_object_status(*WIDGETS, obj["metadata"]["name"], {"status": status})


def unless(code, call, *arguments):
    try:
        return call(*arguments)
    except ApiException as error:
        if error.status != code:
            raise
        return None


def install(cluster):
    return cluster.wait_for(cluster.create(widget()), phase="Ready")


def reinstall(cluster):
    cluster.delete(first := install(cluster))
    cluster.wait_for(first, "gone")
    install(cluster)


def resize(cluster):
    cluster.wait_for(cluster.patch(install(cluster), {"spec": {"size": 2}}), {"status": {"size": 2}})


def scenario(operator, test, **options):
    def run(cluster):
        cluster.apply(CRD)
        is_function = type(operator).__name__ == "function"
        cluster.start(operator, name="operator", **({"watch": "Widget"} if is_function else {}) | options)
        test(cluster)

    return run


def report(operator, test, runs=60, *, terms=None, **options):
    """What the explorer has to say; nothing, if it finds no fault."""
    _, final = explore(scenario(operator, test, **options), runs, **terms or {})
    return f"{story.headline(final.failure)}\n{story.tell(final.backend, final.failure)}" if final.failure else ""
