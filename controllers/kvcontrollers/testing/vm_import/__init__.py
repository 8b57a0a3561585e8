"""The `vm-import` bundle: its CRDs, simulated neighbours, verbs and invariants."""
