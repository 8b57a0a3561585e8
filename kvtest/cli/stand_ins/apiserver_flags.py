"""kube-apiserver's flags. Each is honoured, or is known to change no answer, or is reported."""

from __future__ import annotations

from collections.abc import Callable
from ipaddress import IPv4Network, ip_network
from pathlib import Path
from typing import NamedTuple

from kvtest.api.errors import UsageError, did_you_mean
from kvtest.cli.stand_ins.command_line import CommandLine, loopback_address, port_number
from kvtest.fakes.apiserver.flags import DEFAULT_FLAGS, Flags
from kvtest.fakes.transports.supplied import Supplied

_HARMLESS = (
    *("v", "vmodule", "log-*", "logging-format", "*logtostderr", "profiling", "contention-profiling"),
    *("etcd-*", "storage-*", "watch-cache*", "delete-collection-workers", "shutdown-*", "livez-grace-period"),
    *("advertise-address", "external-hostname", "endpoint-reconciler-type", "permit-*-sharing"),
    *("max-*-inflight", "enable-priority-and-fairness", "http2-*", "disable-http2-serving", "kubelet-*"),
    *("service-account-key-file", "service-account-signing-key-file"),
)
"""Logging, storage and capacity; and the key for tokens, which the fake signs with one of its own."""

_MODELLED_PLUGINS = {
    *("NamespaceLifecycle", "LimitRanger", "TaintNodesByCondition", "PodSecurity", "Priority", "RuntimeClass"),
    *("DefaultTolerationSeconds", "DefaultStorageClass", "DefaultIngressClass", "StorageObjectInUseProtection"),
    *("PersistentVolumeClaimResize", "MutatingAdmissionWebhook", "ValidatingAdmissionWebhook"),
    *("ValidatingAdmissionPolicy", "ResourceQuota"),
}
_IDLE_PLUGINS = {
    *("AlwaysAdmit", "CertificateApproval", "CertificateSigning", "CertificateSubjectRestriction"),
    *("ClusterTrustBundleAttest", "PodTopologyLabels", "MutatingAdmissionPolicy"),
}
"""Naming them changes nothing: they do nothing, or are on by default."""
_MISSING_PLUGINS = {
    *("ServiceAccount", "AlwaysDeny", "AlwaysPullImages", "DenyServiceExternalIPs", "EventRateLimit"),
    *("ExtendedResourceToleration", "ImagePolicyWebhook", "LimitPodHardAntiAffinityTopology", "NamespaceExists"),
    *("NamespaceAutoProvision", "NodeRestriction", "OwnerReferencesPermissionEnforcement", "PodNodeSelector"),
    *("PodTolerationRestriction", "PersistentVolumeLabel", "SecurityContextDeny"),
}
_AUTHORIZERS = ("RBAC", "AlwaysAllow", "AlwaysDeny", "Node", "ABAC", "Webhook")
_DEFAULT_SERVICE_ADDRESSES = "10.0.0.0/24"


class Wanted(NamedTuple):
    port: int
    supplied: Supplied
    has_rbac: bool
    flags: Flags


def read_flags(line: CommandLine, report: Callable[[str], None]) -> Wanted:
    port, supplied = port_number(line.take("secure-port", "6443"), "secure-port"), _supplied(line)
    issuers = line.take_list("service-account-issuer") or [DEFAULT_FLAGS.token_issuer]
    flags = Flags(_disabled_plugins(line, report), _service_addresses(line, report), issuers[0])
    wanted = Wanted(port, supplied, _has_rbac(line, report), flags)
    if not line.take_boolean("allow-privileged", default=False):
        report("privileged containers are allowed, though --allow-privileged is not set")
    if line.take("insecure-port", "0") != "0":
        report("--insecure-port is ignored: only HTTPS is served")
    for flag in line.left_over(_HARMLESS):
        report(f"{flag} is ignored: kvtest does not model it")
    return wanted


def _supplied(line: CommandLine) -> Supplied:
    host = loopback_address(line.take("bind-address", "127.0.0.1"), "bind-address")
    folder = line.take("cert-dir")
    certificate = line.take("tls-cert-file", folder and f"{folder}/apiserver.crt")
    key = line.take("tls-private-key-file", folder and f"{folder}/apiserver.key")
    if not certificate or not key:
        raise UsageError("give --cert-dir with apiserver.crt and .key in it, or --tls-cert-file and its key's flag")
    supplied = Supplied(host, Path(certificate), Path(key))
    supplied.allows_anonymous = line.take_boolean("anonymous-auth", default=True)
    if authority := line.take("client-ca-file"):
        supplied.trust_clients_of(Path(authority))
    if tokens := line.take("token-auth-file"):
        supplied.read_tokens(Path(tokens))
    return supplied


def _has_rbac(line: CommandLine, report: Callable[[str], None]) -> bool:
    modes = line.take_list("authorization-mode") or ["AlwaysAllow"]
    for mode in modes:
        if mode not in _AUTHORIZERS:
            raise UsageError(f"--authorization-mode has no {mode!r}.{did_you_mean(mode, _AUTHORIZERS)}")
        if mode not in ("RBAC", "AlwaysAllow"):
            report(f"--authorization-mode={mode} is ignored: kvtest has only RBAC and AlwaysAllow")
    return "AlwaysAllow" not in modes


def _disabled_plugins(line: CommandLine, report: Callable[[str], None]) -> frozenset[str]:
    enabled, disabled = (set(line.take_list(f"{verb}-admission-plugins")) for verb in ("enable", "disable"))
    known = _MODELLED_PLUGINS | _IDLE_PLUGINS | _MISSING_PLUGINS
    if unknown := min((enabled | disabled) - known, default=None):
        raise UsageError(f"there is no admission plugin {unknown!r}.{did_you_mean(unknown, known)}")
    if both := min(enabled & disabled, default=None):
        raise UsageError(f"the admission plugin {both} is both enabled and disabled; leave it out of one flag")
    for plugin in sorted(((enabled | {"ServiceAccount"}) - disabled) & _MISSING_PLUGINS):
        report(f"the admission plugin {plugin} does not run: kvtest does not model it")
    return frozenset(disabled)


def _service_addresses(line: CommandLine, report: Callable[[str], None]) -> IPv4Network:
    text = line.take("service-cluster-ip-range", _DEFAULT_SERVICE_ADDRESSES)
    try:
        networks = [ip_network(part, strict=False) for part in text.split(",")]
    except ValueError:
        networks = []
    if not networks or any(network.num_addresses < 8 for network in networks):
        raise UsageError(f"--service-cluster-ip-range needs 8 addresses or more, such as 10.0.0.0/24, not {text!r}")
    fours = (network for network in networks if isinstance(network, IPv4Network))
    chosen = next(fours, IPv4Network(_DEFAULT_SERVICE_ADDRESSES))
    if networks != [chosen]:
        report(f"--service-cluster-ip-range={text} is not honoured: kvtest has one IPv4 range, and uses {chosen}")
    return chosen
