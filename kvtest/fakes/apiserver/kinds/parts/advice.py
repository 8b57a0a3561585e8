"""Warnings that several kinds share: of sloppy addresses, retired node labels and retired volume plugins."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.shapes import found_at
from kvtest.fakes.apiserver.kinds.parts.syntax import parse_cidr, parse_ip
from kvtest.schema import names
from kvtest.schema.fields import quote

OLD_NODE_LABELS = {
    "beta.kubernetes.io/arch": 'deprecated since v1.14; use "kubernetes.io/arch" instead',
    "beta.kubernetes.io/os": 'deprecated since v1.14; use "kubernetes.io/os" instead',
    "failure-domain.beta.kubernetes.io/region": 'deprecated since v1.17; use "topology.kubernetes.io/region" instead',
    "failure-domain.beta.kubernetes.io/zone": 'deprecated since v1.17; use "topology.kubernetes.io/zone" instead',
    "beta.kubernetes.io/instance-type": 'deprecated since v1.17; use "node.kubernetes.io/instance-type" instead',
    "node-role.kubernetes.io/master": 'use "node-role.kubernetes.io/control-plane" instead',
}
_OLD_VOLUMES = {
    "photonPersistentDisk": "deprecated in v1.11, non-functional in v1.16+",
    "scaleIO": "deprecated in v1.16, non-functional in v1.22+",
    "flocker": "deprecated in v1.22, non-functional in v1.25+",
    "storageos": "deprecated in v1.22, non-functional in v1.25+",
    "quobyte": "deprecated in v1.22, non-functional in v1.25+",
    "glusterfs": "deprecated in v1.25, non-functional in v1.26+",
    "cephfs": "deprecated in v1.28, non-functional in v1.31+",
    "rbd": "deprecated in v1.28, non-functional in v1.31+",
}
_SOON_INVALID = "will be considered invalid in a future Kubernetes release"


def old_volume(source: Json, path: str) -> Iterator[str]:
    for key in source.keys() & _OLD_VOLUMES:
        yield f"{path}.{key.replace('storageos', 'storageOS')}: {_OLD_VOLUMES[key]}"


def old_labels(record: Json, pattern: str, path: str = "") -> Iterator[str]:
    for where, label in found_at(record, pattern, path):
        if label in OLD_NODE_LABELS:
            yield f"{where}: {label} is {OLD_NODE_LABELS[label]}"


def node_terms(record: Json, pattern: str, path: str, minor: int) -> Iterator[str]:
    """For the node selector terms that `pattern` finds."""
    for where, requirement in found_at(record, f"{pattern}.matchExpressions.*", path):
        yield from old_labels(requirement, "key", where)
        for at, value in found_at(requirement, "values.*", where) if minor >= 33 else ():
            yield from (f"{at}: {value} is invalid, {complaint}" for complaint in names.label_value(value))


def sloppy_ips(record: Json, minor: int, *patterns: str, path: str = "") -> Iterator[str]:
    for pattern in patterns if minor >= 33 else ():
        for where, written in found_at(record, pattern, path):
            if (address := parse_ip(written)) is None or str(address) == written:
                continue
            if address.version == 4:
                yield f'{where}: non-standard IP address {quote(written)} {_SOON_INVALID}: use "{address}"'
            else:
                yield f'{where}: IPv6 address {quote(written)} should be in RFC 5952 canonical format ("{address}")'


def sloppy_cidrs(record: Json, minor: int, *patterns: str) -> Iterator[str]:
    for pattern in patterns if minor >= 33 else ():
        for where, written in found_at(record, pattern):
            block, address = parse_cidr(written), parse_ip(written.partition("/")[0])
            if block is None or address is None or str(block) == written:
                continue
            if is_ambiguous := address != block[0]:
                choices = f'"{block}" or "{address}/{address.max_prefixlen}"'
                yield f"{where}: CIDR value {quote(written)} is ambiguous in this context (should be {choices}?)"
            if block.version == 4 and written != f"{address}/{block.prefixlen}":
                yield f'{where}: non-standard CIDR value {quote(written)} {_SOON_INVALID}: use "{block}"'
            elif not is_ambiguous:
                yield f'{where}: IPv6 CIDR value {quote(written)} should be in RFC 5952 canonical format ("{block}")'


def sloppy_balancers(obj: Json, minor: int) -> Iterator[str]:
    for warning in sloppy_ips(obj, minor, "status.loadBalancer.ingress.*.ip"):
        yield warning.replace("].ip:", "]:", 1)
