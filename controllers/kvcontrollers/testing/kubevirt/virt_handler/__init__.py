"""The simulated virt-handler: KubeVirt's agent on every node."""
