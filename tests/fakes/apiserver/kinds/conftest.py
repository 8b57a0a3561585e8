"""Tables here give each case as edits to the smallest sound object of a kind, by dotted path."""

import pytest

from kvtest.api.errors import Invalid
from kvtest.api.frozen import thaw
from tests.fakes.apiserver.kinds.smallest import CLUSTER_SCOPED, edited, keys, smallest


class Objects:
    def __init__(self, cluster):
        self._cluster = cluster

    def new(self, kind, edits=()):
        return edited(smallest(kind, self._cluster.namespace if kind in CLUSTER_SCOPED else "a"), dict(edits))

    def create(self, kind, edits=()):
        return thaw(self._cluster.create(self.new(kind, edits)).raw)

    def update(self, obj, edits):
        """Edits to the status go to the status subresource."""
        part = "status" if all(path.startswith("status") for path in edits) else ""
        return thaw(self._cluster.update(edited(obj, edits), subresource=part).raw)

    @staticmethod
    def read(obj, paths):
        """The value at each path, or None."""
        found = {}
        for path in paths:
            node = obj
            for key in keys(path):
                node = node.get(key) if isinstance(node, dict) else node and node[key]
            found[path] = node
        return found

    @staticmethod
    def assert_refused(expected, write, *args):
        """`write` must fail for one cause, whose field and message begin with `expected`."""
        with pytest.raises(Invalid) as caught:
            write(*args)
        causes = {f"{cause['field']}: {cause['message']}" for cause in caught.value.details["causes"]}
        assert {cause[: len(expected)] for cause in causes} == {expected}


@pytest.fixture
def objects(cluster):
    return Objects(cluster)
