"""Kubernetes objects, requests and errors, with no I/O."""
