"""A guest's `status.interfaces`."""

from __future__ import annotations

import hashlib

from kvtest.api.core import Pod
from kvtest.api.kubevirt import InterfaceStatus, Vmi


def report_interfaces(vmi: Vmi, launcher: Pod | None) -> None:
    """Edits `vmi`. On the pod network a guest is reached at its launcher's address; elsewhere it has none."""
    address = launcher.status.raw.get("podIP", "") if launcher else ""
    networks = {network.name: network for network in vmi.spec.networks}
    reports = []
    for interface in vmi.spec.domain.devices.interfaces:
        name, network = interface.name, networks.get(interface.name)
        report = InterfaceStatus(name=name, info_source="domain", queue_count=1)
        report.mac = interface.raw.get("macAddress") or _made_up_mac(f"{vmi.uid}/{name}")
        report.link_state = "down" if interface.raw.get("state") == "down" else "up"
        if network and (network.pod is not None or network.raw.get("multus", {}).get("default")):
            report.pod_interface_name = "eth0"
            report.ip_address, report.ip_addresses = address, [address] if address else []
        else:
            report.pod_interface_name = f"pod{hashlib.sha256(name.encode()).hexdigest()[:11]}"
        reports.append(report)
    # The pod network comes first, since kubectl and most clients show only the first address.
    vmi.status.interfaces = sorted(reports, key=lambda report: report.pod_interface_name != "eth0")


def _made_up_mac(seed: str) -> str:
    return f"52:54:00:{hashlib.sha256(seed.encode()).digest()[:3].hex(':')}"
