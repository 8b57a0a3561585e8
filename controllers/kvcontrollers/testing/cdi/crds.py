"""A short CRD for CDI's DataVolume. It types what our code reads, and keeps all other fields as they are."""

from __future__ import annotations

from functools import cache

from kvcontrollers.testing.crd_parts import AGE, column, definition, object_of
from kvtest.api.frozen import Json


@cache
def data_volume_crd() -> Json:
    names = {"kind": "DataVolume", "plural": "datavolumes", "singular": "datavolume", "shortNames": ["dv", "dvs"]}
    spec = object_of(source=object_of(), storage=object_of())
    root = {"type": "object", "required": ["spec"], "properties": {"spec": spec, "status": object_of()}}
    columns = [column("Phase", ".status.phase"), column("Progress", ".status.progress"), AGE]
    return definition("cdi.kubevirt.io", names, "Namespaced", root, name="v1beta1", additionalPrinterColumns=columns)
