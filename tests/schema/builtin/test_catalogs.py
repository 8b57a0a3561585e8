import shutil
import subprocess
import sys

import pytest

from kvtest.api.errors import NotSupported, UsageError
from kvtest.api.frozen import ReadOnlyError, thaw
from kvtest.schema import catalog, custom_type
from kvtest.schema.builtin import catalogs
from kvtest.schema.builtin.gobinary import GoBinary

POD = {"metadata": {"name": "a"}, "spec": {"containers": [{"name": "c"}]}}


@pytest.mark.parametrize("minor", range(29, 35))
def test_every_kind_of_every_bundled_version_decodes(minor):
    known = catalog(f"v1.{minor}.0")
    api_versions = [f"{group}/{version}".lstrip("/") for group in known.groups for version in known.groups[group]]
    resources = [(each, entry) for each in api_versions for entry in known.resources(each) if "/" not in entry["name"]]

    assert known.version["minor"] == str(minor)
    assert len(resources) > 50
    for api_version, entry in resources:
        decoded = known.type(api_version, entry["kind"]).decode({"metadata": {"name": "a"}, "nope": 1})
        assert (decoded.object["metadata"]["name"], decoded.unknown) == ("a", ["nope"])


def test_versions_differ_in_their_fields():
    body = {"spec": {"resources": {}}}
    assert catalog("1.31").type("v1", "Pod").decode(body).unknown == ["spec.resources"]
    assert catalog("1.32").type("v1", "Pod").decode(body).unknown == []


def test_a_version_is_refused_by_name_until_it_has_been_learned(tmp_path, monkeypatch):
    monkeypatch.setenv("KVTEST_CACHE", str(tmp_path))
    with pytest.raises(UsageError, match=r"1\.98 is not available; the fake knows 1\.29, .*kvtest setup --k8s 1\.98"):
        catalog("1.98")

    catalogs.learned_folder().mkdir()
    shutil.copy(catalogs.BUNDLED / "1.34.tsv", catalogs.learned_folder() / "1.98.tsv")
    assert catalog("1.98").minor == 98


def test_a_version_cannot_name_a_file():
    with pytest.raises(UsageError, match="not a Kubernetes version"):
        catalog("../data/1.34")


def test_a_binary_that_is_not_a_linux_executable_is_refused(tmp_path):
    (tmp_path / "kube-apiserver").write_text("#!/bin/sh\n")
    with pytest.raises(NotSupported, match="not a 64-bit Linux executable"):
        GoBinary(tmp_path / "kube-apiserver")


def test_schemas_tell_how_lists_merge():
    container = catalog("1.34").type("v1", "Pod").schema.child("spec").child("containers").items
    ports = container.child("ports")

    assert (ports.list_type, ports.map_keys, ports.merge_key) == ("map", ("containerPort", "protocol"), "containerPort")
    assert ports.items.child("protocol").default == "TCP"
    assert container.child("args").list_type == "atomic"


@pytest.mark.parametrize("kind", [catalog("1.34").type("v1", "Pod"), custom_type(catalog("1.34"), None)])
def test_a_decoded_object_is_frozen_and_shares_what_did_not_change(kind):
    old = kind.decode(POD).object
    edited = thaw(old)
    edited["metadata"]["labels"] = {"a": "b"}

    new = kind.decode(edited, old).object

    assert new["spec"] is old["spec"]
    assert kind.decode(thaw(old), old).object is old
    with pytest.raises(ReadOnlyError):
        new["metadata"]["labels"]["a"] = "c"


def test_equal_custom_schemas_are_compiled_once():
    assert custom_type(catalog("1.34"), {"type": "object"}) is custom_type(catalog("1.34"), {"type": "object"})


def test_cel_is_not_imported_for_a_schema_without_rules():
    script = """
import sys
from kvtest.schema import catalog, custom_type
custom_type(catalog("1.34"), {"type": "object"}).validate({})
sys.exit("cel_expr_python" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize("first_line", ["", "format\t1\n"], ids=["unversioned", "format 1"])
def test_a_learned_file_opens(learn, first_line):
    learn(first_line)
    assert catalog("1.99").kinds("apps/v1") == catalog("1.34").kinds("apps/v1")


def test_a_learned_file_of_a_later_format_is_refused(learn):
    learn("format\t2\n")
    with pytest.raises(UsageError, match=r"has format 2, and this kvtest reads format 1\. `kvtest setup --k8s 1\.99`"):
        catalog("1.99")


@pytest.fixture
def learn(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogs, "learned_folder", lambda: tmp_path)
    monkeypatch.setattr(catalogs, "_load", catalogs._load.__wrapped__)
    records = (catalogs.BUNDLED / "1.34.tsv").read_text().removeprefix("format\t1\n")
    return lambda first_line: (tmp_path / "1.99.tsv").write_text(first_line + records)
