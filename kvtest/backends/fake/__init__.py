"""The default back end: an in-memory server, virtual time, and one deterministic loop."""
