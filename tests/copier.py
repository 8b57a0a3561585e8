"""The smallest controller with something to get wrong: each ConfigMap labelled `copy` has one Secret."""

from kvtest.api.core import ConfigMap, Secret
from kvtest.runtime import Controller


def original(name="a", **fields):
    return ConfigMap(metadata={"name": name, "labels": {"copy": "yes"}, **fields})


def by_owner(secret):
    return [secret.controller.uid]


class Copier(Controller):
    """Trusts its cache, and so makes a second copy when that is stale."""

    def __init__(self, context):
        super().__init__(context)
        self.originals = self.watch(ConfigMap, labels="copy")
        self.originals.on_change(self.enqueue)
        secrets = self.watch(Secret)
        secrets.on_change(lambda secret: self.queue.add(f"{secret.namespace}/{secret.controller.name}"))
        self.copies = secrets.index(by_owner)

    def sync(self, key):
        source = self.originals.get(key)
        if source is None:
            return
        if not self.copies[source.uid]:
            self.make_copy(source)
        if source.data.get("state") != "copied":
            self.client.patch(source, {"data": {"state": "copied"}})

    def make_copy(self, source):
        metadata = {"generateName": f"{source.name}-", "namespace": source.namespace}
        self.client.create(Secret(metadata=metadata | {"ownerReferences": [source.as_owner()]}))
        self.recorder.normal(source, "Copied", "Made a copy")


class CarefulCopier(Copier):
    def make_copy(self, source):
        if not any(s.controller.uid == source.uid for s in self.client.list(Secret, source.namespace)):
            super().make_copy(source)
