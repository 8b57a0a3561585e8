from typing import ClassVar

import pytest

import kvtest
from kvtest.api.core import ConfigMap
from kvtest.runtime import Controller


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


def raw_config_map(**metadata):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}


class Stamper(Controller):
    def __init__(self, context, kind="cm"):
        super().__init__(context)
        self.unstamped = self.watch(kind, labels="app=stamp,!stamped")
        self.unstamped.on_change(self.enqueue)

    def sync(self, key):
        if found := self.unstamped.get(key):
            self.client.patch(found, {"metadata": {"labels": {"stamped": "yes"}}})


def test_a_factory_may_return_a_dict_and_an_owner_may_be_one(make):
    shared = raw_config_map()
    make.add(note=lambda make: shared)

    note = make.note(labels={"a": "b"}, owner=raw_config_map(name="boss", uid="1"))

    assert (type(note), note.labels, note.controller.name) == (ConfigMap, {"a": "b"}, "boss")
    assert shared == raw_config_map()


@pytest.mark.parametrize(("made", "problem"), [(None, "expected an object"), ({}, "the object has no apiVersion")])
def test_a_factory_that_returns_no_object_is_named(make, made, problem):
    make.add(note=lambda make: made)

    with pytest.raises(kvtest.UsageError, match=rf"make.note\(\): {problem}"):
        make.note()


def test_a_bundle_may_give_dicts_and_controller_classes_that_watch_by_name(cluster):
    class PostOffice(kvtest.Bundle):
        def objects(self):
            return [raw_config_map(name="letter", namespace=self.cluster.namespace, labels={"app": "stamp"})]

        def actors(self):
            return [Stamper]

    cluster.start(PostOffice)

    cluster.wait_for(cluster.get("ConfigMap", "letter"), lambda letter: "stamped" in letter.labels)
    cluster.pause("stamper")


@pytest.mark.kvtest_needs("fake-server")
def test_a_bundles_invariant_may_be_a_function(cluster, make):
    def nothing_is_banned(world):
        return not world.find("ConfigMap", cluster.namespace, "banned")

    cluster.start(type("Censor", (kvtest.Bundle,), {"invariants": lambda self: [nothing_is_banned]}))
    cluster.create(make.config_map())

    with pytest.raises(AssertionError, match="Invariant broken: nothing is banned"):
        cluster.create(make.config_map(name="banned"))


@pytest.mark.parametrize(
    ("members", "advice"),
    [
        ({"actors": lambda self: [lambda namespace: None]}, r"Odd.actors\(\) .* cluster.start\(reconcile"),
        ({"actors": lambda self: Stamper}, "must return a list"),
        ({"actors": [Stamper]}, "must be a method"),
        ({"invariants": lambda self: ["no pods"]}, "kvtest.Invariant"),
        ({"webhooks": lambda self, client: [print]}, "kvtest.Webhook"),
        ({"objects": lambda self: ["a.yaml"]}, r"Odd.objects\(\): expected an object"),
        ({"crds": classmethod(lambda cls: ["crd.yaml"])}, "manifests as dicts"),
        ({"crds": lambda self: []}, "must be a classmethod"),
    ],
)
def test_a_part_of_the_wrong_form_is_refused_with_what_to_write(members, advice):
    with kvtest.FakeCluster() as cluster, pytest.raises(kvtest.UsageError, match=advice):
        cluster.start(type("Odd", (kvtest.Bundle,), members))


@pytest.mark.parametrize(
    "mistake",
    [
        lambda cluster: cluster.start(Stamper, kind=dict),
        lambda cluster: cluster.client.get("ConfigMap", "a/b"),
        lambda cluster: cluster.client.list("ConfigMap"),
        lambda cluster: cluster.client.create(raw_config_map(name="a")),
        lambda cluster: cluster.client.update(raw_config_map(name="a")),
        lambda cluster: cluster.client.delete(raw_config_map(name="a")),
    ],
)
def test_where_the_runtime_needs_a_view_it_says_how_to_get_one(mistake):
    with kvtest.FakeCluster() as cluster, pytest.raises(kvtest.UsageError, match=r"client\.resolve"):
        mistake(cluster)
