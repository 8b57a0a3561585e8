"""The index and its archives come from a server on loopback, and hold stand-ins for the programs."""

import hashlib
import io
import platform
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml
from filelock import FileLock, Timeout

from kvtest.backends.apiserver import binaries
from kvtest.cli import main

PROGRAMS = ["etcd", "kube-apiserver", "kubectl"]


def archive(version, names=PROGRAMS, links=()):
    script, packed = f"#!/bin/sh\necho Kubernetes {version}\n".encode(), io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as members:
        for name in names:
            member = tarfile.TarInfo(f"controller-tools/envtest/{name}")
            member.size = len(script)
            members.addfile(member, io.BytesIO(script))
        for name in links:
            member = tarfile.TarInfo(f"controller-tools/envtest/{name}")
            member.type, member.linkname = tarfile.SYMTYPE, names[0]
            members.addfile(member)
    return packed.getvalue()


class Mirror(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Download)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.releases, self.files, self.asked = {}, {}, []
        self.on_request = lambda: None

    def publish(self, version, content=None, target="linux-arm64"):
        name, content = f"envtest-{version}-{target}.tar.gz", content or archive(version)
        entry = {"hash": hashlib.sha512(content).hexdigest(), "selfLink": f"{self.url}/{name}"}
        self.releases.setdefault(version, {})[name] = entry
        self.files |= {name: content, "index.yaml": yaml.safe_dump({"releases": self.releases}).encode()}
        return name

    def set_up(self, k8s="1.31"):
        return main(["setup", "--k8s", k8s, "--from-envtest", f"{self.url}/index.yaml"])


class Download(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(name := self.path[1:])
        self.server.on_request()
        self.send_response(200 if name in self.server.files else 404)
        self.end_headers()
        self.wfile.write(self.server.files.get(name, b""))

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(private_cache, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    with Mirror() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def refusal(mirror, private_cache, capfd):
    def refused(k8s="1.31"):
        assert mirror.set_up(k8s) == 1
        assert [path for path in (private_cache / "bin").iterdir() if path.is_dir()] == []
        return capfd.readouterr().err

    return refused


def test_it_downloads_the_newest_patch_release_for_this_platform_once(mirror, private_cache, capfd):
    for version in ("v1.31.9", "v1.31.11-beta.0", "v1.32.0"):
        mirror.publish(version)
    mirror.publish("v1.31.10", target="darwin-arm64")
    wanted = mirror.publish("v1.31.10")

    assert (mirror.set_up(), mirror.set_up()) == (0, 0)

    folder = private_cache / "bin" / "1.31"
    assert mirror.asked == ["index.yaml", wanted]
    assert capfd.readouterr().out == f"{folder}\n" * 2
    assert sorted(path.name for path in folder.iterdir()) == PROGRAMS
    assert binaries.find("1.31").folder == folder


def test_the_cache_is_locked_while_it_downloads(mirror, private_cache):
    def try_the_lock():
        try:
            with FileLock(private_cache / "bin" / "1.31.lock", timeout=0):
                seen.append("free")
        except Timeout:
            seen.append("held")

    seen, mirror.on_request = [], try_the_lock
    mirror.publish("v1.31.0")

    assert (mirror.set_up(), seen) == (0, ["held", "held"])


def test_only_the_programs_are_unpacked_and_only_into_the_cache(mirror, private_cache):
    mirror.publish("v1.31.0", archive("v1.31.0", ["etcd", "kube-apiserver", "../../../../kubectl", "../../../../more"]))

    assert mirror.set_up() == 0

    files = [path for path in private_cache.rglob("*") if path.is_file() and path.suffix != ".lock"]
    assert sorted(files) == [private_cache / "bin" / "1.31" / name for name in PROGRAMS]


def test_an_archive_that_does_not_match_its_checksum_is_refused(mirror, refusal):
    name = mirror.publish("v1.31.0")
    mirror.files[name] = archive("v1.31.1")

    assert f"{name} does not match its checksum, so nothing was installed" in refusal()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"<html>", "is not a whole .tar.gz archive"),
        (archive("v1.31.0")[:-60], "is not a whole .tar.gz archive"),
        (archive("v1.31.0", ["kubectl"], links=["etcd"]), "has no etcd and no kube-apiserver"),
        (archive("v1.30.0"), "holds kube-apiserver 1.30"),
    ],
    ids=["no archive", "cut short", "a link", "another version"],
)
def test_an_unsound_archive_is_refused(mirror, refusal, content, said):
    mirror.publish("v1.31.0", content)
    assert said in refusal()


def test_an_unknown_version_or_platform_is_told_what_there_is(mirror, refusal):
    mirror.publish("v1.9.0")
    mirror.publish("v1.31.0", target="darwin-amd64")

    assert "has no Kubernetes 1.99; it has 1.9, 1.31" in refusal("1.99")
    assert "has Kubernetes v1.31.0 for darwin-amd64, but not for linux-arm64" in refusal()


@pytest.mark.parametrize("index", [b"", b"<html>", b"{", b"releases: [1]", b"releases: {v1.31.0: {a: {selfLink: b}}}"])
def test_what_is_no_index_is_refused(mirror, refusal, index):
    mirror.files["index.yaml"] = index
    assert "is not an index of envtest's releases" in refusal()


def test_a_failed_download_is_named(mirror, refusal):
    assert f"could not download {mirror.url}/index.yaml: HTTP Error 404" in refusal()
