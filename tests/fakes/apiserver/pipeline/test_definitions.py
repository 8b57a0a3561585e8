import pytest

from kvtest.api.errors import NotFound

TEXT = {"type": "string"}


@pytest.fixture
def group(api, request):
    """For tests that change or delete their CRD."""
    return f"{api.namespace}.{request.node.name.replace('_', '-')[:60].strip('-')}.example"


def conditions(crd):
    return {each["type"]: each["status"] for each in crd["status"]["conditions"] or ()}


def is_gone(resource, name):
    try:
        return not resource.get(name)
    except NotFound:
        return True


def test_versions_share_their_objects(api):
    narrow = {"type": "object", "properties": {"kept": TEXT, "extra": TEXT | {"default": "x"}}}
    v1 = api.define("Gadget", api.version("v1"), api.version("v2", narrow, storage=False, deprecated=True))
    created = v1.create(spec={"kept": "a", "pruned": "b"})

    response = v1.but(api_version="tests.kvtest.example/v2").send("get", "a")

    assert (response.body["metadata"]["uid"], response.body["spec"]) == (created["metadata"]["uid"], {"kept": "a"})
    assert response.warnings == ("tests.kvtest.example/v2 Gadget is deprecated",)


@pytest.mark.filterwarnings("ignore:.*the server ignored:kvtest.KvtestWarning")
def test_default_status_survives_a_create(api):
    status = {"type": "object", "default": {}, "properties": {"phase": TEXT | {"default": "New"}}}

    created = api.define("Starter", api.version(status=status)).create(status={"phase": "Ignored"})

    assert created["status"] == {"phase": "New"}


def test_new_default_shows_in_old_objects(api, group):
    things = api.define("Thing", group=group)
    created = things.create(spec={})
    defaulted = api.version(spec={"type": "object", "properties": {"size": TEXT | {"default": "small"}}})

    api.crds.patch({"spec": {"versions": [defaulted]}}, f"things.{group}")

    assert api.wait_until(lambda: things.get()["spec"]) == {"size": "small"}
    assert things.get()["metadata"] == created["metadata"]


def test_deleted_crd_waits_for_its_objects(api, group, refusal):
    things, name = api.define("Thing", group=group), f"things.{group}"
    things.create("free")
    things.create("held", {"finalizers": ["kvtest.example/hold"]})

    api.crds.delete(name)

    api.wait_until(lambda: things.names() == ["held"] and "deletionTimestamp" in things.get("held")["metadata"])
    assert conditions(api.crds.get(name))["Terminating"] == "True"
    assert "terminating" in refusal(things.create).message
    things.patch({"metadata": {"finalizers": None}}, "held")
    api.wait_until(lambda: is_gone(api.crds, name) and not api.serves(things))


def test_crd_is_not_served_while_its_kind_is_taken(api, group):
    api.define("Thing", group=group)
    names = {"kind": "Thing", "listKind": "Others", "plural": "others", "singular": "other"}
    spec = {"group": group, "scope": "Namespaced", "names": names, "versions": [api.version()]}

    api.crds.create(f"others.{group}", spec=spec)

    found = api.wait_until(lambda: conditions(api.crds.get(f"others.{group}")))
    assert found == {"NamesAccepted": "False", "Established": "False"}
    api.crds.delete(f"things.{group}")
    api.wait_until(lambda: api.serves(api.resource(f"{group}/v1", "others")))
