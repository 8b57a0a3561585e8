"""The three kinds of patch that edit an object. None changes its input; results share what they left alone."""

from kvtest.fakes.apiserver.patches.json_patch import json_patch
from kvtest.fakes.apiserver.patches.merge import merge_patch
from kvtest.fakes.apiserver.patches.strategic import strategic_patch

__all__ = ["json_patch", "merge_patch", "strategic_patch"]
