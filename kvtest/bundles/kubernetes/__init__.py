"""The `kubernetes` bundle: everything in a cluster but its API server."""

from kvtest.bundles.kubernetes.bundle import Kubernetes

__all__ = ["Kubernetes"]
