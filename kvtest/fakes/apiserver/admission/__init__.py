"""Admission: one module for each plugin. `chain` lists them in the real server's order."""

from kvtest.fakes.apiserver.admission.chain import admit, charge, may_block, mutate, validate

__all__ = ["admit", "charge", "may_block", "mutate", "validate"]
