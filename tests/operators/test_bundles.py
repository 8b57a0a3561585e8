from typing import ClassVar

import kvtest
from kvtest.api.core import ConfigMap


class Cogs(kvtest.Bundle):
    factories: ClassVar = {"cog": lambda make, teeth=8: ConfigMap(data={"teeth": str(teeth)})}

    def objects(self):
        return [ConfigMap(metadata={"name": "catalogue", "namespace": self.cluster.namespace})]


class FineCogs(kvtest.Bundle):
    requires = (Cogs,)
    factories: ClassVar = {"cog": lambda make: ConfigMap(data={"teeth": "64"})}


def test_an_imported_bundle_needs_no_entry_point_for_its_factories(make):
    assert make.cog(teeth=12).data == {"teeth": "12"}


def test_it_is_named_after_its_class_and_brings_the_classes_that_it_requires(cluster):
    started = cluster.start(FineCogs)

    assert cluster.fine_cogs is started
    assert isinstance(cluster.cogs, Cogs)


def test_of_two_factories_with_one_name_that_of_the_bundle_started_last_wins(cluster, make):
    cluster.start(FineCogs)

    assert make.cog().data == {"teeth": "64"}
