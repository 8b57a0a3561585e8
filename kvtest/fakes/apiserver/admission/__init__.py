"""Admission: one module for each plugin. `chain` lists them in the real server's order."""

from kvtest.fakes.apiserver.admission.chain import admit, charge, mutate, validate
from kvtest.fakes.apiserver.admission.configured_webhooks import admit_review
from kvtest.fakes.apiserver.admission.connections import admit_connection

__all__ = ["admit", "admit_connection", "admit_review", "charge", "mutate", "validate"]
