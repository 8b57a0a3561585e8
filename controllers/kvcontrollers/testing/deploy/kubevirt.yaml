# What `kvcontrollers --only kubevirt` needs, and no more. The scenarios in e2e/ run under it.
apiVersion: v1
kind: Namespace
metadata:
  name: kubevirt
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kvcontrollers
  namespace: kubevirt
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kvcontrollers-kubevirt
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kvcontrollers-kubevirt
subjects:
- kind: ServiceAccount
  name: kvcontrollers
  namespace: kubevirt
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kvcontrollers-kubevirt
rules:
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch, create, delete]
- apiGroups: [""]
  resources: [pods/eviction]
  verbs: [create]
- apiGroups: [apps]
  resources: [controllerrevisions]
  verbs: [get, list, watch, create]
# No DataVolume is deleted, but OpenShift asks for that right of whoever adopts one.
- apiGroups: [cdi.kubevirt.io]
  resources: [datavolumes]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [instancetype.kubevirt.io]
  resources:
  - virtualmachineclusterinstancetypes
  - virtualmachineclusterpreferences
  - virtualmachineinstancetypes
  - virtualmachinepreferences
  verbs: [get, list, watch]
- apiGroups: [kubevirt.io]
  resources: [kubevirts]
  verbs: [list, watch]
- apiGroups: [kubevirt.io]
  resources: [kubevirts/status]
  verbs: [patch]
- apiGroups: [kubevirt.io]
  resources: [virtualmachineinstancemigrations]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [kubevirt.io]
  resources: [virtualmachineinstancemigrations/status, virtualmachines/status]
  verbs: [update]
- apiGroups: [kubevirt.io]
  resources: [virtualmachineinstances]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [kubevirt.io]
  resources: [virtualmachines]
  verbs: [get, list, watch, patch]
# OpenShift asks for this of whoever names an owner with blockOwnerDeletion.
- apiGroups: [kubevirt.io]
  resources: [virtualmachineinstances/finalizers, virtualmachines/finalizers]
  verbs: [update]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [list, watch, create, delete]
