"""What CDI's webhook refuses of a new DataVolume."""

from __future__ import annotations

from kvcontrollers.api.cdi import POPULATED_FOR, DataVolume
from kvtest.api.admission import Review, Webhook
from kvtest.api.core import PersistentVolumeClaim
from kvtest.api.errors import Invalid
from kvtest.api.objects import join_key
from kvtest.runtime import Client


def data_volume_webhook(client: Client) -> Webhook:
    def refuse_taken_claim(review: Review) -> None:
        claim = client.find(PersistentVolumeClaim, join_key(review.namespace, review.name)) if review.name else None
        if claim and claim.controller.kind != "DataVolume" and claim.annotations.get(POPULATED_FOR) != review.name:
            raise Invalid(f"Destination PVC {claim.key} already exists")

    kind = DataVolume.KIND
    return Webhook(
        "datavolume-validate.cdi.kubevirt.io", kind.api_version, kind.resource, ("CREATE",), refuse_taken_claim
    )
