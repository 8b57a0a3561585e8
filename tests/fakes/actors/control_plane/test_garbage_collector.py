import pytest

HOLD = "example.com/hold"
WIDGETS = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.example.com"},
    "spec": {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [
            {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
        ],
    },
}


def widget(name, *owners):
    metadata = {"name": name, "ownerReferences": [owner.as_owner().raw for owner in owners]}
    return {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata}


def release(cluster, obj):
    cluster.patch(obj, {"metadata": {"finalizers": None}})


@pytest.fixture
def owner(cluster, kubernetes, make):
    return cluster.create(make.config_map())


def test_dependents_follow_their_owner_at_any_depth(cluster, owner, make):
    child = cluster.create(make.secret(owner=owner))
    grandchild = cluster.create(make.pod(owner=child))
    cluster.wait_for(grandchild, phase="Running")

    cluster.delete(owner)

    cluster.wait_for(grandchild, "gone")
    assert cluster.list("Secret") == []


def test_what_was_ownerless_before_the_start_is_collected(cluster, make):
    owner = cluster.create(make.config_map())
    child = cluster.create(make.secret(owner=owner))
    cluster.delete(owner)

    cluster.start("kubernetes")

    cluster.wait_for(child, "gone")


def test_a_successor_of_the_same_name_is_no_owner(cluster, owner, make):
    cluster.delete(owner)
    cluster.create(make.config_map(name=owner.name))

    cluster.wait_for(cluster.create(make.secret(owner=owner)), "gone")


def test_a_second_owner_keeps_a_dependent(cluster, owner, make):
    other = cluster.create(make.config_map())
    child = make.secret(owner=owner)
    child.metadata.owner_references.append(other.as_owner(controller=False))
    child = cluster.create(child)

    cluster.delete(owner)

    cluster.wait_for(child, lambda child: [each.uid for each in child.metadata.owner_references] == [other.uid])


def test_foreground_deletion_waits_for_dependents_at_any_depth(cluster, owner, make):
    child = cluster.create(make.secret(owner=owner))
    grandchild = cluster.create(make.config_map(owner=child, finalizers=[HOLD]))
    cluster.settle()

    cluster.delete(owner, propagation="Foreground")

    cluster.wait_for(grandchild, lambda obj: obj.deleting)
    assert cluster.get(owner).metadata.finalizers == cluster.get(child).metadata.finalizers == ["foregroundDeletion"]
    release(cluster, grandchild)
    cluster.wait_for(owner, "gone")


def test_foreground_deletion_does_not_wait_for_a_dependent_that_does_not_block(cluster, owner, make):
    child = make.secret(owner=owner, finalizers=[HOLD])
    child.metadata.owner_references[0].block_owner_deletion = False
    child = cluster.create(child)

    cluster.delete(owner, propagation="Foreground")

    cluster.wait_for(owner, "gone")
    cluster.wait_for(child, lambda child: child.deleting)


def test_foreground_deletion_gets_out_of_a_cycle(cluster, owner, make):
    child = cluster.create(make.secret(owner=owner))
    cluster.patch(owner, {"metadata": {"ownerReferences": [child.as_owner().raw]}})
    cluster.settle()

    cluster.delete(owner, propagation="Foreground")

    cluster.wait_for(owner, "gone")
    cluster.wait_for(child, "gone")


def test_orphans_stay(cluster, owner, make):
    child = cluster.create(make.secret(owner=owner))
    cluster.settle()

    cluster.delete(owner, propagation="Orphan")

    cluster.wait_for(owner, "gone")
    assert not cluster.get(child).metadata.owner_references


def test_a_lagging_cache_deletes_nothing_that_should_stay(cluster, owner, make):
    cluster.create(make.secret(owner=owner))
    cluster.settle()

    with cluster.faults.lag("garbage-collector", "ConfigMap"):
        cluster.create(make.secret(owner=cluster.create(make.config_map())))
        cluster.settle()
    with cluster.faults.lag("garbage-collector", "Secret"):
        cluster.create(make.secret(owner=owner))
        cluster.delete(owner, propagation="Orphan")
        cluster.wait_for(owner, "gone")
    cluster.settle()

    assert len(cluster.list("Secret")) == 3


def test_an_owner_of_an_unknown_kind_is_not_taken_for_gone(cluster, kubernetes, make):
    stranger = {"apiVersion": "example.org/v1", "kind": "Gadget", "name": "g", "uid": make.uid()}
    child = cluster.create(make.secret(metadata={"ownerReferences": [stranger]}))

    cluster.settle()

    assert not cluster.get(child).deleting


def test_collects_under_a_crd_that_comes_goes_and_comes_again(cluster, make):
    cluster.start("kubernetes", without=["disruption-controller"])  # so that it is our collector on any back end
    for _ in range(2):
        crd = cluster.wait_for(cluster.create(WIDGETS), condition="Established")
        owner = cluster.create(make.config_map())
        dependent = cluster.create(widget("dependent", owner))
        child = cluster.create(make.secret(owner=cluster.create(widget("owner"))))
        cluster.delete(owner)
        cluster.wait_for(dependent, "gone")
        cluster.settle()

        cluster.delete(crd)

        cluster.wait_for(crd, "gone")
        cluster.wait_for(child, "gone")
