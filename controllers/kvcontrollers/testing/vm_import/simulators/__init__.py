"""The operators that an import depends on: Forklift, CDI, Cozystack's applications, and a vCenter."""
