"""The main function of a kopf operator: what `kopf run --standalone` does, in this process."""

from __future__ import annotations

import sys
import sysconfig
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import kopf

from kvtest.fakes.threads.connections import URL


class _Connection(kopf.ConnectionInfo):  # type: ignore[misc]
    def as_ssl_context(self) -> Any:
        return False  # loading the system's certificates would take longer than all the rest of its start


async def operate(registry: Callable[[], Any], namespace: str, namespaces: Sequence[str]) -> None:
    # With credentials at hand, kopf runs no login handler, the operator's own included.
    credentials = {"kvtest": _Connection(server=URL, default_namespace=namespace)}
    await kopf.operator(
        registry=registry(),
        standalone=True,
        clusterwide=not namespaces,
        namespaces=namespaces,
        vault=import_module(kopf.ConnectionInfo.__module__).Vault(credentials),
    )


def load(file: Path) -> Any:
    """Imports the file afresh, with the modules that it imports from its own folder, and returns their handlers."""
    folder, usual_registry = str(file.parent), kopf.get_default_registry()
    registry = type(usual_registry)()
    hidden = _take_out_modules(folder)
    kopf.set_default_registry(registry)
    sys.path.insert(0, folder)
    try:
        spec = spec_from_file_location(f"__kopf_script_{file.stem}", file)
        assert spec
        assert spec.loader
        sys.modules[spec.name] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
    finally:
        sys.path.remove(folder)
        kopf.set_default_registry(usual_registry)
        _take_out_modules(folder)
        sys.modules.update(hidden)
    return registry


def _take_out_modules(folder: str) -> dict[str, Any]:
    """Those that are found by way of that folder, and so not those of a virtual environment inside it."""
    installed = (sysconfig.get_path("purelib"), str(Path(__file__).parents[2]))
    here = {entry.stem for entry in Path(folder).iterdir()}
    files = {
        name: str(getattr(module, "__file__", ""))
        for name, module in sys.modules.copy().items()
        if name.partition(".")[0] in here
    }
    own = [name for name, file in files.items() if file.startswith(folder) and not file.startswith(installed)]
    return {name: sys.modules.pop(name) for name in own}
