"""The CEL runtime has no build for some platforms, so kvtest may be installed without it."""

from __future__ import annotations

from importlib.util import find_spec


def has_runtime() -> bool:
    return find_spec("cel_expr_python") is not None
