"""Packages come from a channel in a folder, and hold stand-ins for the programs."""

import hashlib
import io
import json
import sys
import tarfile

import pytest

from kvtest.backends.apiserver import binaries
from kvtest.cli import main
from kvtest.schema.builtin import catalogs

pytestmark = pytest.mark.usefixtures("private_cache")


def package(folder, name, version, programs):
    index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}
    files = {f"bin/{program}": f"#!/bin/sh\necho Kubernetes v{version}\n" for program in programs}
    files |= {"info/index.json": json.dumps(index), "info/files": "\n".join(files)}
    path = folder / f"{name}-{version}-0.tar.bz2"
    with tarfile.open(path, "w:bz2") as archive:
        for member, text in files.items():
            entry = tarfile.TarInfo(member)
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    return path.name, index | {"sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


@pytest.fixture
def channel(tmp_path):
    pytest.importorskip("rattler")
    folder = tmp_path / "channel" / "noarch"
    folder.mkdir(parents=True)
    packages = [
        package(folder, "etcd", "3.4.16", ["etcd"]),
        package(folder, "kubernetes-client", "1.31.2", ["kubectl"]),
        package(folder, "kubernetes-server", "1.31.2", ["kube-apiserver", "kube-controller-manager", "kube-scheduler"]),
    ]
    (folder / "repodata.json").write_text(json.dumps({"info": {"subdir": "noarch"}, "packages": dict(packages)}))
    return folder.parent.as_uri()


@pytest.fixture
def assets(stand_in, tmp_path):
    def make(version, name="assets"):
        stand_in("etcd", "", tmp_path / name)
        return stand_in("kube-apiserver", f"print('Kubernetes v{version}')", tmp_path / name).parent

    return make


def test_it_downloads_once_and_prints_only_the_folder(channel, private_cache, capfd):
    folder = private_cache / "bin" / "1.31"

    assert main(["setup", "--k8s", "1.31", "--channel", channel]) == 0
    assert main(["setup", "--k8s", "1.31", "--channel", f"{channel}/gone"]) == 0

    assert capfd.readouterr().out == f"{folder}\n" * 2
    programs = sorted(path.name for path in folder.iterdir())
    assert programs == ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"]


def test_a_damaged_cache_is_replaced(channel, private_cache):
    (private_cache / "bin" / "1.31").mkdir(parents=True)
    (private_cache / "bin" / "1.31" / "etcd").touch()

    assert main(["setup", "--k8s", "1.31", "--channel", channel]) == 0
    assert binaries.find("1.31").has_controller_manager


def test_a_version_that_is_not_offered_leaves_nothing_behind(channel, private_cache, capfd):
    assert main(["setup", "--k8s", "1.30", "--channel", channel]) == 1

    assert "has no Kubernetes 1.30" in capfd.readouterr().err
    assert [path for path in (private_cache / "bin").iterdir() if path.is_dir()] == []


def test_without_the_extra_it_says_how_to_get_it(monkeypatch, capfd):
    monkeypatch.setitem(sys.modules, "rattler", None)

    assert main(["setup"]) == 1
    assert "pip install 'kvtest[real]'" in capfd.readouterr().err


def test_a_version_cannot_name_another_folder(capfd):
    with pytest.raises(SystemExit):
        main(["setup", "--k8s", "../1.34"])
    assert "expected versions such as" in capfd.readouterr().err


def test_a_named_folder_wins_for_the_version_that_it_holds(assets, private_cache, monkeypatch):
    cached = [assets(f"{k8s}.0", private_cache / "bin" / k8s) for k8s in ("1.31", "1.34")]
    monkeypatch.setenv("KUBEBUILDER_ASSETS", str(from_environment := assets("1.31.5", "environment")))
    named = assets("1.31.9", "named")

    assert binaries.find("1.31", [named]).folder == named
    assert binaries.find("1.31").folder == from_environment
    assert binaries.find("1.34", [named]).folder == cached[1]


@pytest.mark.real_server
def test_the_fake_learns_a_version_that_is_not_bundled(real_binaries, private_cache, tmp_path, monkeypatch):
    bundled = catalogs.catalog(real_binaries.k8s)
    monkeypatch.setattr(catalogs, "BUNDLED", tmp_path)
    monkeypatch.setattr(catalogs, "_load", catalogs._load.__wrapped__)

    assert main(["setup", "--k8s", real_binaries.k8s, "--assets", str(real_binaries.folder)]) == 0

    assert (private_cache / "schemas" / f"{real_binaries.k8s}.tsv").exists()
    assert catalogs.catalog(real_binaries.k8s).kinds("apps/v1") == bundled.kinds("apps/v1")
