"""Controllers for KubeVirt and for importing VMs. Production code: only `kvcontrollers.testing` knows of fakes."""
