"""Keeps the ConfigMap `kube-root-ca.crt` in every namespace."""

from __future__ import annotations

from contextlib import suppress

from kvtest.api.core import ConfigMap, Namespace
from kvtest.api.errors import AlreadyExists
from kvtest.runtime import Context, Controller

_NAME = "kube-root-ca.crt"
_DESCRIPTION = "Contains a CA bundle that can be used to verify the kube-apiserver when using internal endpoints."
# It parses, but has signed nothing. The server's own authority is new in each run, and runs must repeat exactly.
_CERTIFICATE = """\
-----BEGIN CERTIFICATE-----
MIIBgjCCASegAwIBAgIUVGCZ+kcKgNC1ooC00POsQbPAA1cwCgYIKoZIzj0EAwIw
FTETMBEGA1UEAwwKa3ViZXJuZXRlczAgFw0yNjEyMjUyMDA0MzNaGA8yMTI2MTIw
MTIwMDQzM1owFTETMBEGA1UEAwwKa3ViZXJuZXRlczBZMBMGByqGSM49AgEGCCqG
SM49AwEHA0IABMtVMgzcigOH+hkkaM7dWUPP86e2tSvcHT+lxDYPjb9AiPFNmAQ6
ezfZiDywPm2UziknRuPwUSI9vq3r687cG1ijUzBRMB0GA1UdDgQWBBRtV3f5b15U
sYXeS7ydSV2x78RZyzAfBgNVHSMEGDAWgBRtV3f5b15UsYXeS7ydSV2x78RZyzAP
BgNVHRMBAf8EBTADAQH/MAoGCCqGSM49BAMCA0kAMEYCIQCSOGt443PrxvKvAAOc
sHpELETrxXqyYuJ9nE87/Wi1hAIhAM7/QMd6iJeG2fYnn6v9h32CBtwc5V1mJDz8
XqwR3I4X
-----END CERTIFICATE-----
"""


class RootCaPublisher(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._namespaces = self.watch(Namespace)
        self._maps = self.watch(ConfigMap)
        self._namespaces.on_change(self.enqueue)
        self._maps.on_change(self._map_changed)

    def sync(self, key: str) -> None:
        namespace = self._namespaces.get(key)
        if namespace is None or namespace.deleting:
            return
        data, found = {"ca.crt": _CERTIFICATE}, self._maps.get(f"{key}/{_NAME}")
        if found is None:
            metadata = {"namespace": key, "name": _NAME, "annotations": {"kubernetes.io/description": _DESCRIPTION}}
            with suppress(AlreadyExists):
                self.client.create(ConfigMap(metadata=metadata, data=data))
        elif found.data != data:
            self.client.update(ConfigMap({**found.raw, "data": data}))

    def _map_changed(self, config_map: ConfigMap) -> None:
        if config_map.name == _NAME:
            self.queue.add(config_map.namespace)
