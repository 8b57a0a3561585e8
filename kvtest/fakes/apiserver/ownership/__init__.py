"""Who owns which field: `managedFields`, and server-side apply."""

from kvtest.fakes.apiserver.ownership.apply import apply
from kvtest.fakes.apiserver.ownership.managers import Writer, record_update, same_but_for_times

__all__ = ["Writer", "apply", "record_update", "same_but_for_times"]
