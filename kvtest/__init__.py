"""Test Kubernetes and KubeVirt controllers in milliseconds, then rerun the same tests on a real cluster."""
