"""Which KubeVirt runs on which Kubernetes, and where their releases are."""

from __future__ import annotations

import re

from kvtest.api.errors import UsageError

# With digests, since a tag can be rebuilt for another release of kind.
_NODE_IMAGES = {
    "1.32": "kindest/node:v1.32.11@sha256:5fc52d52a7b9574015299724bd68f183702956aa4a2116ae75a63cb574b35af8",
    "1.33": "kindest/node:v1.33.7@sha256:d26ef333bdb2cbe9862a0f7c3803ecc7b4303d8cea8e814b481b09949d353040",
    "1.34": "kindest/node:v1.34.8@sha256:02722c2dedddcfc00febf5d27fbeb9b7b2c14294c82109ff4a85d89ac9ba3256",
    "1.35": "kindest/node:v1.35.5@sha256:ce977ae6d65918d0b58a5f8b5e940429c2ce42fa3a5619ec2bbc60b949c0ac95",
    "1.36": "kindest/node:v1.36.1@sha256:3489c7674813ba5d8b1a9977baea8a6e553784dab7b84759d1014dbd78f7ebd5",
}
_SUPPORTED = {
    9: ("1.34", "1.35", "1.36"),
    8: ("1.33", "1.34", "1.35"),
    7: ("1.32", "1.33", "1.34"),
    6: ("1.31", "1.32", "1.33"),
    5: ("1.30", "1.31", "1.32"),
}
_DEFAULTS = ("v1.9.0", "v1.8.4", "v1.7.0", "v1.6.0", "v1.5.0")


def node_image(k8s: str) -> str:
    if k8s not in _NODE_IMAGES:
        known = ", ".join(_NODE_IMAGES)
        raise UsageError(f"kvtest knows kind's images for Kubernetes {known}; for {k8s}, name one with --kind-image")
    return _NODE_IMAGES[k8s]


def kubevirt_for(k8s: str, chosen: str = "") -> str:
    """The chosen release, or else the newest that supports this Kubernetes."""
    if not chosen:
        if release := next((release for release in _DEFAULTS if k8s in _SUPPORTED[minor(release)]), None):
            return release
        raise UsageError(f"kvtest knows of no KubeVirt for Kubernetes {k8s}; choose one with --kvtest-kubevirt")
    if k8s not in (supported := _SUPPORTED.get(minor(chosen), (k8s,))):
        raise UsageError(f"KubeVirt {chosen} supports Kubernetes {', '.join(supported)}, not {k8s}")
    return chosen


def minor(release: str) -> int:
    if not (parsed := re.fullmatch(r"v1\.([0-9]{1,3})\.[0-9]+(-[a-z0-9.]+)?", release)):
        raise UsageError(f"--kvtest-kubevirt takes a release such as {_DEFAULTS[0]}, not {release!r}")
    return int(parsed[1])


def operator_manifest(release: str) -> str:
    return f"https://github.com/kubevirt/kubevirt/releases/download/{release}/kubevirt-operator.yaml"
