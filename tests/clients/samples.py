from kvtest.api.core import ConfigMap
from kvtest.runtime import Controller

WIDGETS = ("clients.example.com", "v1", "widgets")
WIDGET_CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.clients.example.com}
spec:
  group: clients.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {size: {type: integer, description: How big it is.}}}
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
"""


def widget(name):
    return {"apiVersion": "clients.example.com/v1", "kind": "Widget", "metadata": {"name": name}, "spec": {"size": 1}}


def config_map(name):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}


class Stamper(Controller):
    """Stamps each ConfigMap in the default namespace, `after` seconds from when it first sees it."""

    def __init__(self, context, after=0):
        super().__init__(context)
        self.after = after
        self.due = {}
        self.config_maps = self.watch(ConfigMap)
        self.config_maps.on_change(self.enqueue)

    def sync(self, key):
        found = self.config_maps.get(key)
        if found is None or found.data or found.namespace != "default":
            return
        due = self.due.setdefault(key, self.clock.now() + self.after)
        if self.clock.now() < due:
            self.queue.add_at(key, due)
        else:
            self.stamp(found)

    def stamp(self, found):
        self.client.patch(found, {"data": {"stamped": "yes"}})
