"""The expected values are what kubectl 1.34 makes of the same text; tests/clients asks it again."""

import json
import re

import pytest

from kvtest.api.manifests import ManifestError, ManifestWarning, files_in, read_file, read_text
from tests.api.yaml_samples import DOCUMENTS, HEAD, WORDS

WIDGET = {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}}


def objects(text):
    return [manifest.object for manifest in read_text(text)]


@pytest.mark.parametrize(("text", "value"), [*WORDS.items(), *DOCUMENTS.items()])
def test_values_mean_what_they_mean_to_kubectl(text, value):
    [obj] = objects(f"{HEAD}spec: {text}")
    assert json.dumps(obj["spec"], sort_keys=True) == json.dumps(value, sort_keys=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings_and_line_ends_change_nothing(tmp_path, encoding, newline):
    path = tmp_path / "widgets.yaml"
    path.write_text(f"{HEAD}---\n{HEAD}spec: |\n  é\n  two\n", encoding=encoding, newline=newline)
    assert [manifest.object for manifest in read_file(path)] == [WIDGET, WIDGET | {"spec": "é\ntwo\n"}]


@pytest.mark.parametrize(
    "text",
    [
        f"---\n# Source: chart/empty.yaml\n---\n{HEAD}--- # next\n\n---\nnull\n---\n{HEAD}---",
        f"\ufeff{HEAD}\ufeff---\n{HEAD}",
        f"{HEAD}...\n---\n{HEAD}",
        json.dumps(WIDGET, indent="\t") * 2,
        f"{json.dumps(WIDGET)}\n---\n{HEAD}",
        json.dumps({"apiVersion": "v1", "kind": "List", "items": [WIDGET, WIDGET]}),
        "apiVersion: example.com/v1\nkind: WidgetList\nitems:\n- &a {metadata: {name: a}}\n- *a",
    ],
    ids=["helm", "joined-files", "end-marker", "json-stream", "json-then-yaml", "list", "typed-list"],
)
def test_each_way_to_keep_two_objects_in_a_file(text):
    assert objects(text) == [WIDGET, WIDGET]


def test_json_keeps_astral_characters_and_whole_numbers():
    [obj] = objects(json.dumps(WIDGET | {"spec": ["😀", 2.0, 2.5]}))
    assert repr(obj["spec"]) == "['😀', 2, 2.5]"


def test_a_key_given_twice_is_reported_and_the_last_counts():
    with pytest.warns(ManifestWarning, match="<text>:5: 'spec' is given twice"):
        assert objects(f"{HEAD}spec: 1\nspec: 2")[0]["spec"] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEAD}---\n{HEAD}spec:\n\tsize: 1", ":9: broken YAML.*spaces, not tabs"),
        (f"{HEAD}spec: 'open\nmore: 1\n", ":4: broken YAML"),
        (f"{HEAD}spec: {{{{ .Values.size }}}}", ":4: .*unrendered"),
        ('{\n"kind": "Widget"\n"apiVersion": "v1"}', ":3: broken JSON"),
        (f"```yaml\n{HEAD}```", ":1: .*Markdown fence"),
        ("// a widget\n" + json.dumps(WIDGET, indent=2), ":3: .*only # starts a comment"),
        (HEAD.replace(": ", ":\xa0", 1), ":2: .*no-break space"),
        (f"{HEAD}spec: .inf", ":4: JSON has no number inf"),
        (f"{HEAD}spec: &a [*a]", r":4: \*a refers to no anchor"),
        (f"{HEAD}spec: &a 1\n---\n{HEAD}spec: *a", r":9: \*a refers to no anchor"),
        (f"{HEAD}spec: {{<<: 1}}", ":4: '<<' takes a mapping"),
        (f"{HEAD}spec: \x1a", ":4: the control character"),
        (f"{HEAD}...\n{HEAD}", ":5: broken YAML"),
        ("\n\napiversion: v1\nkind: Pod", ":3: the object has no apiVersion; is 'apiversion' meant"),
        ("apiVersion: v1\nkind: Pod\nmetadata:\n  name: 123", ":4: metadata.name must be text.*in quotes"),
        ("apiVersion: v1\nkind: Pod\nmetadata: [a]", ":3: metadata must be a mapping"),
        ("apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Pod}\n- kind: Pod", ":5: the object has no"),
        ("- a\n- b", ":1: expected an object .* not a list"),
        ("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization", ":1: this is a kustomization"),
    ],
)
def test_bad_input_names_the_line_and_the_cause(text, message):
    with pytest.raises(ManifestError, match=f"^<text>{message}"):
        read_text(text)


def laughs(first):
    return f"{HEAD}a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("build", "limit"),
    [
        (lambda: laughs("[]"), "aliases expand to more than 8 MiB"),
        (lambda: f"{HEAD}a: &a {'x' * 2**20}\nb: [{'*a, ' * 9}]", "aliases expand to more than 8 MiB"),
        (lambda: f"{HEAD}spec: {'[' * 100_000}", "200 levels"),
        (lambda: f"{HEAD}a: &a {'[' * 150}{']' * 150}\nb: {'[' * 150}*a{']' * 150}", "200 levels"),
        (lambda: '{"a":' * 201 + "1" + "}" * 201, "200 levels"),
        (lambda: '{"a":' * 100_000, "200 levels"),
        (lambda: "#" * (32 * 2**20 + 1), "larger than 32 MiB"),
    ],
)
def test_input_past_a_limit_is_refused(build, limit):
    with pytest.raises(ManifestError, match=limit):
        read_text(build())


def test_another_encoding_is_refused_rather_than_misread(tmp_path):
    path = tmp_path / "old.yaml"
    path.write_text(f"{HEAD}spec: café", encoding="cp1252")
    with pytest.raises(ManifestError, match=r"old.yaml:4: the byte 0xe9 is not valid UTF-8"):
        read_file(path)


def test_a_missing_file_names_its_nearest_neighbour(tmp_path):
    (tmp_path / "widget.yaml").touch()
    with pytest.raises(ManifestError, match=re.escape("no such file or folder. Did you mean 'widget.yaml'?")):
        read_file(tmp_path / "widget.yml")


def test_a_folder_gives_its_own_manifests_by_name(tmp_path):
    (tmp_path / "inner").mkdir()
    for name in ("b.json", "a.yml", "c.yaml", "README.md", "inner/d.yaml"):
        (tmp_path / name).touch()
    assert [file.name for file in files_in(tmp_path)] == ["a.yml", "b.json", "c.yaml"]


def test_a_folder_of_folders_says_that_they_are_not_read(tmp_path):
    (tmp_path / "bases").mkdir()
    with pytest.raises(ManifestError, match="Subfolders are not read, so name them: bases"):
        files_in(tmp_path)


def test_a_file_is_parsed_once_until_it_changes(tmp_path):
    path = tmp_path / "widget.yaml"
    path.write_text(f"{HEAD}spec: 1")
    assert read_file(path)[0].object is read_file(path)[0].object
    path.write_text(f"{HEAD}spec: 2")
    assert read_file(path)[0].object["spec"] == 2
