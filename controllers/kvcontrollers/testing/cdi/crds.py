"""A short CRD for CDI's DataVolume. It types what our code reads, and keeps all other fields as they are."""

from __future__ import annotations

from functools import cache

from kvcontrollers.testing.crd_parts import (
    AGE,
    QUANTITY,
    STRING,
    column,
    definition,
    fields,
    list_of,
    map_of,
    object_of,
)
from kvtest.api.frozen import Json

_CLAIM = object_of(accessModes=list_of(STRING), resources=object_of(requests=map_of(QUANTITY)), storageClassName=STRING)
_SOURCE = object_of(
    http=object_of("url", url=STRING), registry=object_of(url=STRING), pvc=object_of(name=STRING, namespace=STRING)
)
DATA_VOLUME_SPEC = object_of(
    source=_SOURCE,
    storage=_CLAIM,
    pvc=_CLAIM,
    **fields(strings="contentType priorityClassName", booleans="finalCheckpoint preallocation"),
    **fields(objects="sourceRef", lists="checkpoints"),
)


@cache
def data_volume_crd() -> Json:
    names = {"kind": "DataVolume", "plural": "datavolumes", "singular": "datavolume", "shortNames": ["dv", "dvs"]}
    root = {"type": "object", "required": ["spec"], "properties": {"spec": DATA_VOLUME_SPEC, "status": object_of()}}
    columns = [column("Phase", ".status.phase"), column("Progress", ".status.progress"), AGE]
    return definition("cdi.kubevirt.io", names, "Namespaced", root, name="v1beta1", additionalPrinterColumns=columns)
