"""The `kubevirt` bundle: its CRDs, admission, simulated virt-handler, verbs and invariants."""
