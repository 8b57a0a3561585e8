# What `kvcontrollers --only vm-import` needs, and no more. The scenarios in e2e/ run under it.
apiVersion: v1
kind: Namespace
metadata:
  name: vm-import
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kvcontrollers
  namespace: vm-import
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kvcontrollers-vm-import
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kvcontrollers-vm-import
subjects:
- kind: ServiceAccount
  name: kvcontrollers
  namespace: vm-import
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kvcontrollers-vm-import
rules:
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [get, create, update, delete]
- apiGroups: [""]
  resources: [persistentvolumes]
  verbs: [get, update]
# No Secret is deleted, but OpenShift asks for that right of whoever changes one's owner.
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, create, update, delete]
- apiGroups: [apps.cozystack.io]
  resources: [vmdisks, vminstances]
  verbs: [get, list, create]
- apiGroups: [cdi.kubevirt.io]
  resources: [datavolumes]
  verbs: [get, list, create, delete]
- apiGroups: [forklift.cozystack.io]
  resources: [vmimportsources]
  verbs: [get, list, watch]
- apiGroups: [forklift.cozystack.io]
  resources: [vmimporttasks]
  verbs: [list, watch, update]
- apiGroups: [forklift.cozystack.io]
  resources: [vmimportsources/status, vmimporttasks/status]
  verbs: [update]
# OpenShift asks for this of whoever names an owner with blockOwnerDeletion.
- apiGroups: [forklift.cozystack.io]
  resources: [vmimportsources/finalizers, vmimporttasks/finalizers]
  verbs: [update]
- apiGroups: [forklift.konveyor.io]
  resources: [migrations]
  verbs: [get, list, create]
- apiGroups: [forklift.konveyor.io]
  resources: [networkmaps, providers, storagemaps]
  verbs: [get, create, update]
- apiGroups: [forklift.konveyor.io]
  resources: [plans]
  verbs: [get, list, create, delete]
# Forklift creates the VirtualMachines, but admits a Plan or a Migration only from an author who may.
- apiGroups: [kubevirt.io]
  resources: [virtualmachines]
  verbs: [list, create, delete]
- apiGroups: [storage.k8s.io]
  resources: [storageclasses]
  verbs: [get, list]
