"""What each built-in kind does differently: its defaults, validation, selectable fields and columns.

A kind's module is imported when the kind is first used. `parts/` has the base class, `Kind`, and the shapes, defaults
and table cells from which kinds are declared.
"""

from __future__ import annotations

from functools import cache
from importlib import import_module

from kvtest.fakes.apiserver.kinds.parts.rules import Rules

# By group and resource: module and class.
_KINDS = {
    "": {
        "configmaps": "config.ConfigMap",
        "endpoints": "network.endpoints.Endpoints",
        "events": "event.Event",
        "limitranges": "limit_range.LimitRange",
        "namespaces": "namespace.Namespace",
        "nodes": "node.Node",
        "persistentvolumeclaims": "storage.claim.PersistentVolumeClaim",
        "persistentvolumes": "storage.volume.PersistentVolume",
        "pods": "pod.pod.Pod",
        "podtemplates": "workloads.pod_template.PodTemplate",
        "replicationcontrollers": "workloads.deployment.ReplicationController",
        "resourcequotas": "resource_quota.ResourceQuota",
        "secrets": "config.Secret",
        "serviceaccounts": "config.ServiceAccount",
        "services": "service.service.Service",
    },
    "admissionregistration.k8s.io": {
        "mutatingwebhookconfigurations": "webhook_configuration.MutatingWebhookConfiguration",
        "validatingadmissionpolicies": "admission_policy.ValidatingAdmissionPolicy",
        "validatingadmissionpolicybindings": "admission_policy.ValidatingAdmissionPolicyBinding",
        "validatingwebhookconfigurations": "webhook_configuration.ValidatingWebhookConfiguration",
    },
    "apiextensions.k8s.io": {"customresourcedefinitions": "crd.CustomResourceDefinition"},
    "apiregistration.k8s.io": {"apiservices": "api_service.APIService"},
    "apps": {
        "controllerrevisions": "workloads.controller_revision.ControllerRevision",
        "daemonsets": "workloads.daemonset.DaemonSet",
        "deployments": "workloads.deployment.Deployment",
        "replicasets": "workloads.deployment.ReplicaSet",
        "statefulsets": "workloads.statefulset.StatefulSet",
    },
    "autoscaling": {"horizontalpodautoscalers": "autoscaler.v2.HorizontalPodAutoscaler"},
    "batch": {"cronjobs": "job.cronjob.CronJob", "jobs": "job.job.Job"},
    "certificates.k8s.io": {"certificatesigningrequests": "certificate_request.CertificateSigningRequest"},
    "coordination.k8s.io": {"leases": "lease.Lease"},
    "discovery.k8s.io": {"endpointslices": "network.endpoints.EndpointSlice"},
    "events.k8s.io": {"events": "event.Event"},
    "flowcontrol.apiserver.k8s.io": {
        "flowschemas": "flow_control.FlowSchema",
        "prioritylevelconfigurations": "flow_control.PriorityLevelConfiguration",
    },
    "networking.k8s.io": {
        "ingressclasses": "network.ingress.IngressClass",
        "ingresses": "network.ingress.Ingress",
        "networkpolicies": "network.policy.NetworkPolicy",
    },
    "node.k8s.io": {"runtimeclasses": "runtime_class.RuntimeClass"},
    "policy": {"poddisruptionbudgets": "workloads.budget.PodDisruptionBudget"},
    "rbac.authorization.k8s.io": {
        "clusterrolebindings": "rbac.ClusterRoleBinding",
        "clusterroles": "rbac.ClusterRole",
        "rolebindings": "rbac.RoleBinding",
        "roles": "rbac.Role",
    },
    "resource.k8s.io": {
        "deviceclasses": "devices.DeviceClass",
        "resourceclaims": "devices.ResourceClaim",
        "resourceclaimtemplates": "devices.ResourceClaimTemplate",
        "resourceslices": "devices.ResourceSlice",
    },
    "scheduling.k8s.io": {"priorityclasses": "priority.PriorityClass"},
    "storage.k8s.io": {
        "csidrivers": "storage.csi.CSIDriver",
        "csinodes": "storage.csi.CSINode",
        "storageclasses": "storage.storage_class.StorageClass",
        "volumeattachments": "storage.csi.VolumeAttachment",
        "volumeattributesclasses": "storage.csi.VolumeAttributesClass",
    },
}


@cache
def rules_for(group: str, resource: str) -> Rules:
    """The rules of a built-in kind. One that has none of its own gets the defaults."""
    module, _, name = _KINDS.get(group, {}).get(resource, "").rpartition(".")
    if not module:
        return Rules()
    rules: Rules = getattr(import_module(f"{__name__}.{module}"), name)()
    return rules
