"""A Kubernetes API server in memory: requests in, responses out, with no sockets, threads or wall clock."""

from kvtest.fakes.apiserver.requests.calls import Commit
from kvtest.fakes.apiserver.server import ApiServer

__all__ = ["ApiServer", "Commit"]
