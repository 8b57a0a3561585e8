"""A kopf operator that is given as a file.

Each life imports it afresh, with the modules that it imports from its own folder. Those are in `sys.modules`, and the
folder is on `sys.path`, only while the operator runs, so the test and other operators keep their own.
"""

from __future__ import annotations

import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

import kopf


class KopfFile:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._folder = str(file.parent)
        self._operators = _FolderModules(self._folder)
        self._tests = _FolderModules(self._folder)

    def load(self) -> Any:
        """Returns its handlers. For use inside `importable`."""
        self._operators.take_out()
        usual_registry = kopf.get_default_registry()
        kopf.set_default_registry(registry := type(usual_registry)())
        try:
            spec = spec_from_file_location(f"__kopf_script_{self._file.stem}", self._file)
            assert spec
            assert spec.loader
            sys.modules[spec.name] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
        finally:
            kopf.set_default_registry(usual_registry)
        return registry

    @contextmanager
    def importable(self) -> Iterator[None]:
        self._tests.take_out()
        self._operators.put_back()
        sys.path.insert(0, self._folder)
        try:
            yield
        finally:
            sys.path.remove(self._folder)
            self._operators.take_out()
            self._tests.put_back()


class _FolderModules:
    """Those that are found by way of that folder, and so not those of a virtual environment inside it."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._modules: dict[str, ModuleType] = {}
        self._count_when_put_back: int | None = None

    def take_out(self) -> None:
        # A search takes longer than most steps, so there is one only after an import.
        names = list(self._modules) if len(sys.modules) == self._count_when_put_back else self._search()
        self._modules = {name: sys.modules.pop(name) for name in names if name in sys.modules}
        self._count_when_put_back = None

    def put_back(self) -> None:
        sys.modules.update(self._modules)
        self._count_when_put_back = len(sys.modules)

    def _search(self) -> list[str]:
        installed = (sysconfig.get_path("purelib"), str(Path(__file__).parents[2]))
        here = {entry.stem for entry in Path(self._folder).iterdir()}
        files = {
            name: str(getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), ""))
            for name, module in sys.modules.copy().items()
            if name.partition(".")[0] in here
        }
        return [
            name for name, file in files.items() if file.startswith(self._folder) and not file.startswith(installed)
        ]
