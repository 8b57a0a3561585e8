"""Who owns which field: `managedFields`, and server-side apply."""

from kvtest.fakes.apiserver.ownership.apply import apply
from kvtest.fakes.apiserver.ownership.managers import Writer, flaw_in, record_update, same_but_for_times, write_entries

__all__ = ["Writer", "apply", "flaw_in", "record_update", "same_but_for_times", "write_entries"]
