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
