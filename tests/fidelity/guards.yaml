# What a run's namespace may be guarded by. Each lets the sound samples through, for a while, and stops some edits.
labels:
  pod-security:
    pod-security.kubernetes.io/enforce: baseline
    pod-security.kubernetes.io/warn: restricted
    pod-security.kubernetes.io/warn-version: v1.25
  policy: {policed: "yes"}

limits:
  - {type: Container, max: {cpu: "3", memory: 3Gi}, min: {cpu: 600m}, default: {cpu: "2"}, defaultRequest: {cpu: "1"}}
  - {type: Pod, maxLimitRequestRatio: {cpu: "2"}}
  - {type: PersistentVolumeClaim, min: {storage: 1Gi}, max: {storage: 3Gi}}

quota:
  requests.cpu: "6"
  limits.memory: 15Gi
  requests.storage: 8Gi
  a.storageclass.storage.k8s.io/persistentvolumeclaims: "5"
  services.loadbalancers: "1"
  services.nodeports: "11"
  configmaps: "4"
  count/secrets: "4"
  count/deployments.apps: "4"
  count/gadgets.fidelity.kvtest.example: "4"

# These are installed once. A binding has the name of its policy.
shared:
  - &everything
    namespaceSelector: {matchLabels: {policed: "yes"}}
    resourceRules:
      - {operations: ["*"], apiGroups: ["*"], apiVersions: ["*"], resources: ["*/*"], scope: Namespaced}
    excludeResourceRules: [{operations: ["*"], apiGroups: [""], apiVersions: [v1], resources: [serviceaccounts]}]
policies:
  setup-denies:
    policy:
      matchConstraints: *everything
      matchConditions: [{name: has-object, expression: object != null}]
      variables:
        - {name: tier, expression: "object.metadata.?labels.tier"}
        - {name: replicas, expression: "object.?spec.replicas.orValue(0)"}
      validations:
        - expression: variables.tier.orValue('') != 'db'
          messageExpression: "'no ' + variables.tier.value() + ' in ' + namespaceObject.metadata.name"
          reason: Forbidden
        - {expression: variables.replicas < 3}
        - {expression: "!has(object.metadata.annotations) || object.metadata.annotations.all(key, key != 'other')"}
    binding: {validationActions: [Deny]}
  setup-warns:
    policy:
      matchConstraints: *everything
      paramKind: {apiVersion: v1, kind: Namespace}
      validations:
        - {expression: object.metadata.labels == oldObject.metadata.labels, message: the labels changed}
        - expression: request.operation == 'CREATE'
          messageExpression: "request.operation + ' of a ' + request.kind.kind + ', says ' + params.metadata.name"
    binding:
      validationActions: [Warn]
      paramRef: {name: default, parameterNotFoundAction: Deny}
      matchResources: {objectSelector: {matchLabels: {app: a}}}
