apiVersion: v1
kind: ServiceAccount
metadata:
  name: cache-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: cache-operator
rules:
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get, list, watch, create, patch]
- apiGroups: [example.com]
  resources: [caches]
  verbs: [list, watch]
- apiGroups: [example.com]
  resources: [caches/status]
  verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: cache-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: cache-operator}
subjects:
- {kind: ServiceAccount, name: cache-operator}
