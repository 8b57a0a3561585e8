"""Admission plugins and webhooks. `chain` runs them in the real server's order."""

from kvtest.fakes.apiserver.admission.chain import admit, admit_delete, mutate, validate

__all__ = ["admit", "admit_delete", "mutate", "validate"]
