import base64
import http.client
import json
import ssl
from contextlib import closing
from pathlib import Path

import yaml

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
DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "app:1"}]}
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


class BareClient:
    """A client with nothing but the standard library, which verifies the server's certificate."""

    def __init__(self, kubeconfig):
        loaded = yaml.safe_load(Path(kubeconfig).read_text())
        server = loaded["clusters"][0]["cluster"]
        self.token = loaded["users"][0]["user"]["token"]
        self.port = int(server["server"].rpartition(":")[2])
        inline = base64.b64decode(server.get("certificate-authority-data", "")).decode()
        self.tls = ssl.create_default_context(cafile=server.get("certificate-authority"), cadata=inline or None)

    def open(self, method, path, body=None, token=None):
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls, timeout=30)
        headers = {"Authorization": f"Bearer {token or self.token}"} if token != "" else {}
        data = body if isinstance(body, bytes | None) else json.dumps(body)
        connection.request(method, path, data, headers | {"User-Agent": "by-hand/1.0"})
        return closing(connection)

    def call(self, method, path, body=None, token=None):
        with self.open(method, path, body, token) as connection:
            response = connection.getresponse()
            return response.status, json.load(response)
