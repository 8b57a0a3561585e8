"""A kind cluster with a real KubeVirt: the `kubeconfig` back end, plus provisioning."""
