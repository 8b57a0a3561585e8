"""The inventory client, over real TLS to a server on loopback."""

import base64
import json
import ssl
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from kvcontrollers.vmimport import Settings
from kvcontrollers.vmimport.forklift import https
from kvcontrollers.vmimport.forklift.inventory import Inventory, InventoryError, Untrusted
from kvtest.api.core import Secret
from kvtest.runtime import NotFound

RECORD = {"id": "vm 1", "networks": [{"id": "net"}], "disks": [{"datastore": {"id": "store"}}], "somethingNew": 1}
USAGE = (["net"], ["store"])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        if self.server.answer is None:
            self.rfile.read()  # until the client gives up
            return
        status, headers, body = self.server.answer
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests = []
        self.answer = (200, {}, json.dumps(RECORD).encode())
        self.certify(trustme.CA())

    def certify(self, authority, host="127.0.0.1"):
        self.authority = authority
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(host).configure_cert(self._tls)

    def get_request(self):
        connection, address = super().get_request()
        return self._tls.wrap_socket(connection, server_side=True), address


@pytest.fixture
def server():
    with Server() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def publish(cluster):
    def publish(pem, key="ca.crt"):
        cluster.apply(Secret(metadata={"name": https.CERTIFICATE_SECRET}, data={key: base64.b64encode(pem).decode()}))

    return publish


@pytest.fixture
def settings(cluster, server, publish, tmp_path):
    publish(server.authority.cert_pem.bytes())
    (tmp_path / "token").write_text("first\n")
    url = f"https://127.0.0.1:{server.server_port}/"
    return Settings(inventory_url=url, token_file=tmp_path / "token", forklift_namespace=cluster.namespace)


@pytest.fixture
def inventory(cluster, settings):
    return Inventory(https.HttpsRoute(settings, cluster.client))


def test_asks_for_one_vm_with_its_id_escaped(server, inventory):
    assert inventory.usage("abc", "vm 1/../?x") == USAGE

    ((path, headers),) = server.requests
    assert path == "/providers/vsphere/abc/vms/vm%201%2F%2E%2E%2F%3Fx"
    assert (headers["Accept"], headers["Authorization"]) == ("application/json", "Bearer first")


@pytest.mark.parametrize("id", [".", ".."])
def test_an_id_of_dots_is_not_taken_for_a_folder(server, inventory, id):
    inventory.usage("abc", id)

    assert server.requests[0][0].startswith("/providers/vsphere/abc/vms/%2E")


def test_the_token_is_read_for_every_call(server, settings, inventory):
    inventory.usage("abc", "vm-1")
    settings.token_file.write_text("second")
    inventory.usage("abc", "vm-1")

    assert [headers["Authorization"] for _, headers in server.requests] == ["Bearer first", "Bearer second"]


@pytest.mark.parametrize("content", ["", "secret\nsecond line", "sécret"])
def test_a_file_that_holds_no_token_is_not_quoted(server, settings, inventory, content):
    settings.token_file.write_text(content)

    with pytest.raises(InventoryError, match=r"token does not hold a token$"):
        inventory.usage("abc", "vm-1")
    assert server.requests == []


def test_a_missing_token_file_is_named(settings, inventory):
    settings.token_file.unlink()

    with pytest.raises(InventoryError, match=r"cannot read the token in .*: No such file"):
        inventory.usage("abc", "vm-1")


def test_a_plain_404_means_no_such_vm(server, inventory):
    server.answer = (404, {}, b"")

    assert inventory.usage("abc", "vm-1") is None


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        ((404, {"x-reason": "ProviderNotFound"}, b""), "does not know the provider"),
        *[((status, {}, b""), f"answered {status}") for status in (206, 401, 403, 500)],
        ((302, {"Location": "/elsewhere"}, b""), "answered 302"),
        ((200, {"Content-Length": 99}, b"{"), "did not answer|not the JSON"),
        *[
            ((200, {}, body), "not the JSON of a VM")
            for body in (
                b"<html>",
                b"null",
                b"[1]",
                b'{"networks": 1}',
                b'{"disks": [1]}',
                b'{"networks": [{"id": 1}]}',
            )
        ],
    ],
)
def test_any_other_answer_is_an_error(server, inventory, answer, complaint):
    server.answer = answer

    with pytest.raises(InventoryError, match=complaint):
        inventory.usage("abc", "vm-1")
    assert len(server.requests) == 1


def test_an_answer_past_the_limit_is_refused(inventory, monkeypatch):
    monkeypatch.setattr(https, "LARGEST_REPLY", len(json.dumps(RECORD)) - 1)

    with pytest.raises(InventoryError, match="larger than"):
        inventory.usage("abc", "vm-1")


def test_silence_ends_in_an_error(cluster, server, settings):
    server.answer = None
    impatient = Inventory(https.HttpsRoute(replace(settings, inventory_timeout=0.05), cluster.client))

    with pytest.raises(InventoryError, match=r"did not answer \(\w*TimeoutError\)$"):
        impatient.usage("abc", "vm-1")


@pytest.mark.parametrize("url", ["", "http://127.0.0.1:{port}", "https://", "https://[oops"])
def test_the_token_is_never_sent_without_tls(cluster, server, settings, url):
    route = https.HttpsRoute(replace(settings, inventory_url=url.format(port=server.server_port)), cluster.client)

    with pytest.raises(InventoryError, match="no https URL"):
        Inventory(route).usage("abc", "vm-1")


def test_a_certificate_for_another_host_gets_no_request(server, inventory):
    server.certify(server.authority, "other.example.com")

    with pytest.raises(Untrusted):
        inventory.usage("abc", "vm-1")
    assert server.requests == []


def test_the_authority_is_kept_while_it_works(cluster, inventory):
    inventory.usage("abc", "vm-1")
    cluster.delete("Secret", https.CERTIFICATE_SECRET)

    assert inventory.usage("abc", "vm-1") == USAGE


def test_a_rotated_authority_costs_one_call(server, publish, inventory):
    inventory.usage("abc", "vm-1")
    server.certify(trustme.CA())
    publish(server.authority.cert_pem.bytes())

    with pytest.raises(Untrusted, match="could not be verified"):
        inventory.usage("abc", "vm-1")
    assert inventory.usage("abc", "vm-1") == USAGE


def test_a_bad_secret_is_read_again_until_it_is_good(cluster, server, publish, inventory):
    cluster.delete("Secret", https.CERTIFICATE_SECRET)
    with pytest.raises(NotFound):
        inventory.usage("abc", "vm-1")
    publish(b"x", key="tls.crt")
    with pytest.raises(InventoryError, match=r"has no ca\.crt"):
        inventory.usage("abc", "vm-1")
    publish(b"not PEM")
    with pytest.raises(InventoryError, match="is not a PEM certificate"):
        inventory.usage("abc", "vm-1")

    publish(server.authority.cert_pem.bytes())

    assert inventory.usage("abc", "vm-1") == USAGE
