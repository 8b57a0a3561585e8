import socketserver
import threading

import pytest


@pytest.fixture
def kubernetes(cluster):
    cluster.need("fake-server")
    return cluster.start("kubernetes")


@pytest.fixture
def pod(cluster, kubernetes, make):
    return cluster.wait_for(cluster.create(make.pod(name="db")), phase="Running")


@pytest.fixture(scope="session")
def shouting_port():
    """Answers one line with the same in capitals, and hangs up."""

    class Shout(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(self.rfile.readline().upper())

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Shout) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.server_address[1]
        server.shutdown()
