"""KubeVirt's own virt-controller, which `--kvtest-virt-controller` runs in place of our controllers."""
