"""`make.data_volume()`: valid for CDI's real CRD and webhook."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kvcontrollers.api.cdi import DataSource, DataVolume
from kvtest.api.objects import Object

if TYPE_CHECKING:
    from kvtest import Make


def data_volume(
    make: Make, source: Object | str = "", *, size: str = "1Gi", storage_class: Object | str = ""
) -> DataVolume:
    """Blank, or else filled from a URL (`https://` or `docker://`), or cloned from a claim or another DataVolume."""
    made = DataVolume(spec={"storage": {"resources": {"requests": {"storage": size}}}})
    made.spec.storage.storage_class_name = storage_class if isinstance(storage_class, str) else storage_class.name
    if not isinstance(source, str):
        made.spec.source.pvc.namespace, made.spec.source.pvc.name = source.namespace, source.name
    elif source:
        made.spec.source = DataSource({"registry" if source.startswith("docker:") else "http": {"url": source}})
    else:
        made.spec.source.blank = {}
    return made
