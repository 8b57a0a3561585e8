import json

import pytest

from kvtest.api.errors import ApiError, Invalid, NoSuchKind
from kvtest.api.manifests import ManifestError, ManifestWarning

GADGET = """\
apiVersion: applying.example.com/v1
kind: Gadget
metadata: {name: one}
spec: {size: 1, colour: red}
"""
GADGET_CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.applying.example.com}
spec:
  group: applying.example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties: {size: {type: integer}, colour: {type: string}, owner: {type: string}}
"""


def config_map(name="settings", **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def deployment(*containers, **spec):
    template = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": list(containers)}}
    spec |= {"selector": {"matchLabels": {"app": "web"}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}


def container(name, *variables):
    return {"name": name, "image": "app:1", "env": [{"name": variable, "value": "x"} for variable in variables]}


def test_paths_folders_text_objects_and_models_mix(cluster, tmp_path):
    from kubernetes.client import V1ConfigMap, V1ObjectMeta

    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/a.json").write_text(json.dumps(config_map("a")))
    (tmp_path / "b.yaml").write_text("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}")
    listed = {"apiVersion": "v1", "kind": "List", "items": [config_map("d")]}
    model = V1ConfigMap(metadata=V1ObjectMeta(name="e"))

    applied = cluster.apply([tmp_path / "folder", str(tmp_path / "b.yaml"), json.dumps(config_map("c")), listed, model])

    assert [obj.key for obj in applied] == [f"{cluster.namespace}/{name}" for name in "abcde"]


def test_crds_and_namespaces_may_come_after_what_needs_them(cluster):
    namespace = f"{cluster.namespace}-late"
    placed = GADGET.replace("name: one", f"name: one, namespace: {namespace}")
    text = f"{placed}---\n{GADGET_CRD}---\napiVersion: v1\nkind: Namespace\nmetadata: {{name: {namespace}}}"

    assert [obj.kind for obj in cluster.apply(text)] == ["Gadget", "CustomResourceDefinition", "Namespace"]
    assert cluster.get("Gadget", "one", namespace=namespace).spec.size == 1


def test_fields_left_out_are_removed_and_those_of_others_stay(cluster):
    _, gadget = cluster.apply([GADGET_CRD, GADGET])
    cluster.patch(gadget, {"spec": {"owner": "someone"}})

    [gadget] = cluster.apply(GADGET.replace("size: 1, colour: red", "size: 2"))

    assert gadget.spec == {"size": 2, "owner": "someone"}


def test_lists_merge_by_their_keys(cluster):
    [web] = cluster.apply(deployment(container("app", "A", "B"), container("old")))
    cluster.patch(web, [{"op": "add", "path": "/spec/template/spec/containers/-", "value": container("injected")}])

    [web] = cluster.apply(deployment(container("app", "C", "B")))

    containers = {each["name"]: each for each in web.raw["spec"]["template"]["spec"]["containers"]}
    assert sorted(containers) == ["app", "injected"]
    assert [variable["name"] for variable in containers["app"]["env"]] == ["C", "B"]


def test_choosing_another_strategy_drops_the_defaults_of_the_first(cluster):
    cluster.apply(deployment(container("app")))
    [web] = cluster.apply(deployment(container("app"), strategy={"type": "Recreate"}))
    assert web.raw["spec"]["strategy"] == {"type": "Recreate"}


def test_applying_the_same_again_writes_nothing(cluster):
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [container("app")]}}
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "dns"}}
    service["spec"] = {"ports": [{"name": p.lower(), "port": 53, "protocol": p} for p in ("TCP", "UDP")]}
    first = cluster.apply([pod, service])
    assert cluster.apply([pod, service]) == first


def test_a_generated_name_makes_a_new_object_each_time(cluster):
    unnamed = config_map() | {"metadata": {"generateName": "settings-"}}
    assert len({obj.name for obj in cluster.apply([unnamed, unnamed])}) == 2


def test_a_dump_applies_over_a_newer_object_and_after_its_deletion(cluster):
    dump = cluster.create(config_map(level="1"))
    cluster.patch(dump, {"data": {"level": "2"}})
    assert cluster.apply(json.dumps(dump.raw))[0].data == {"level": "1"}

    cluster.delete(dump)
    assert cluster.apply(dump)[0].uid != dump.uid


@pytest.mark.parametrize("exists", [False, True])
def test_an_unknown_field_is_refused_with_its_line_and_the_nearest_name(cluster, exists):
    cluster.apply([GADGET_CRD, GADGET] if exists else GADGET_CRD)
    with pytest.raises(ApiError, match=r"^<text>:4: Gadget one: .*unknown field \"spec.color\". Did you mean 'colour'"):
        cluster.apply(GADGET.replace("colour", "color"))


def test_a_refusal_keeps_its_class_and_points_at_the_field(cluster, tmp_path):
    path = tmp_path / "pod.yaml"
    path.write_text(
        "---\napiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - image: x\n    name: B"
    )
    with pytest.raises(Invalid, match=r"pod.yaml:8: Pod a: .*spec.containers\[0\].name: Invalid value") as refusal:
        cluster.apply(path)
    assert refusal.value.details["causes"][0]["field"] == "spec.containers[0].name"


def test_a_bare_word_where_text_belongs_says_to_quote_it(cluster):
    with pytest.raises(ApiError, match=r"^<text>:4: .*Put the value in quotes"):
        cluster.apply("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {debug: on}")


@pytest.mark.parametrize("kind", ["ConfigMaps", "configmap", "ConfgMap"])
def test_a_mistyped_kind_names_the_right_one(cluster, kind):
    with pytest.raises(NoSuchKind, match=r"^<text>:2: .*Did you mean 'ConfigMap'"):
        cluster.apply(f"apiVersion: v1\nkind: {kind}\nmetadata: {{name: a}}")


def test_nothing_is_applied_if_any_of_it_cannot_be_read(cluster):
    with pytest.raises(ManifestError):
        cluster.apply([config_map(), "kind: [\n"])
    assert not cluster.list("ConfigMap", fields="metadata.name=settings")


def test_text_without_objects_is_a_mistake(cluster):
    with pytest.raises(ManifestError, match="no objects to apply"):
        cluster.apply("# nothing\n")


@pytest.mark.kvtest_needs("fake-server")
def test_the_servers_warnings_are_passed_on(cluster):
    with pytest.warns(ManifestWarning, match="<text>:1: FlowSchema a: .*does not enforce"):
        cluster.apply("apiVersion: flowcontrol.apiserver.k8s.io/v1\nkind: FlowSchema\nmetadata: {name: a}")
