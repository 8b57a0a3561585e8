"""What CDI's webhook refuses of a new DataVolume, in its own words."""

from __future__ import annotations

from collections.abc import Iterator

from kvcontrollers.api.cdi import POPULATED_FOR, DataVolume, DataVolumeSpec
from kvtest.api.admission import Review, Webhook
from kvtest.api.core import PersistentVolumeClaim
from kvtest.api.errors import Invalid
from kvtest.api.objects import join_key
from kvtest.runtime import Client

_SIMULATED = ("blank", "gcs", "http", "imageio", "pvc", "registry", "s3", "vddk")
_SCHEMES = {
    "http": (("http://", "https://", "gs://"), "spec.source Invalid source URL scheme: {}"),
    "registry": (("docker://", "oci-archive://"), "Illegal registry source URL scheme {}"),
}


def data_volume_webhook(client: Client) -> Webhook:
    def check(review: Review) -> None:
        volume = DataVolume(review.object)
        claim = client.find(PersistentVolumeClaim, join_key(review.namespace, review.name)) if review.name else None
        if claim and not _may_take(volume, claim):
            raise Invalid(f"Destination PVC {claim.key} already exists")
        if problem := next(_problems(volume.spec), ""):
            raise Invalid(problem)
        if (source := next(iter(volume.spec.source), "sourceRef")) not in _SIMULATED:
            review.warnings.append(
                f"kvtest's CDI does not simulate {source}: the disk counts as filled once it is bound"
            )

    kind = DataVolume.KIND
    return Webhook("datavolume-validate.cdi.kubevirt.io", kind.api_version, kind.resource, ("CREATE",), check)


def _may_take(volume: DataVolume, claim: PersistentVolumeClaim) -> bool:
    is_offered = claim.annotations.get(POPULATED_FOR) == volume.name
    return is_offered or volume.may_adopt_claim or claim.controller.kind == DataVolume.KIND.name


def _problems(spec: DataVolumeSpec) -> Iterator[str]:
    """Only the first counts."""
    given = [name for name in ("pvc", "storage") if name in spec.raw]
    if not given:
        yield "Missing Data volume PVC"
    if len(given) > 1:
        yield "Duplicate storage definition, both target storage and target pvc defined"
    wanted, source = spec.pvc or spec.storage, spec.source
    if not wanted.resources.requests.get("storage") and not (given == ["storage"] and source.pvc):
        yield f"{'PVC' if given == ['pvc'] else 'Storage'} size is missing"
    if spec.pvc and not spec.pvc.access_modes:
        yield "Required value: at least 1 access mode is required"
    if wanted.raw.keys() & {"dataSource", "dataSourceRef"}:
        return
    if ("source" in spec.raw) == ("sourceRef" in spec.raw):
        yield "Data volume should have either Source or SourceRef, or be externally populated"
    if "source" in spec.raw and len(source.raw) != 1:
        yield "Multiple Data volume sources" if source else "Missing Data volume source"
    if "pvc" in source.raw and not (source.pvc.namespace and source.pvc.name):
        yield "spec.source.PVC source PVC is not valid"
    for name, (schemes, message) in _SCHEMES.items():
        if (url := source.raw.get(name, {}).get("url")) and not url.startswith(schemes):
            yield message.format(url)
