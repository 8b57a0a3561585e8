# Sound objects, by resource, from which random requests are made by small edits.
shared:
  - &selector {matchLabels: {app: a}}
  - &container {name: main, image: "app:1"}
  - &template {metadata: {labels: {app: a}}, spec: {containers: [*container]}}
  - &job {spec: {restartPolicy: Never, containers: [*container]}}
  - &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - &rule {operations: [CREATE], apiGroups: [unused.example], apiVersions: [v1], resources: [things]}
  - &time "2020-01-02T03:04:05Z"

samples:
  pods:
    apiVersion: v1
    kind: Pod
    spec:
      containers:
        - name: main
          image: "app:1"
          ports: [{name: web, containerPort: 80}]
          env: [{name: A, value: b}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
          resources: {limits: {cpu: "2", memory: 2Gi}, requests: {cpu: "1"}}
          volumeMounts: [{name: data, mountPath: /data}]
          readinessProbe: {httpGet: {port: web}, periodSeconds: 5}
          securityContext: {privileged: false, runAsUser: 1, capabilities: {add: [CHOWN], drop: [ALL]}}
      volumes: [{name: data, configMap: {name: a}}]
      hostPID: false
      securityContext: {runAsNonRoot: true}
      nodeName: n1
      activeDeadlineSeconds: 100
      terminationGracePeriodSeconds: 900
      tolerations: [{key: k, operator: Exists, effect: NoSchedule}]
    status: {phase: Running, podIP: 192.0.2.1, conditions: [{type: Ready, status: "True"}]}
  configmaps: {apiVersion: v1, kind: ConfigMap, data: {k: v, l: w}, binaryData: {b: YQ==}, immutable: false}
  secrets: {apiVersion: v1, kind: Secret, type: Opaque, data: {k: YQ==}, stringData: {s: t}, immutable: false}
  serviceaccounts: {apiVersion: v1, kind: ServiceAccount, secrets: [{name: a}], automountServiceAccountToken: false}
  services:
    apiVersion: v1
    kind: Service
    spec:
      type: NodePort
      selector: {app: a}
      sessionAffinity: None
      ports: [{name: web, port: 80, targetPort: web}, {name: dns, port: 53, protocol: UDP}]
    status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
  persistentvolumeclaims:
    apiVersion: v1
    kind: PersistentVolumeClaim
    spec: {<<: *claim, storageClassName: a, volumeName: a}
    status: {phase: Bound, capacity: {storage: 1Gi}}
  persistentvolumes:
    apiVersion: v1
    kind: PersistentVolume
    spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}, storageClassName: a}
    status: {phase: Bound}
  nodes:
    apiVersion: v1
    kind: Node
    spec: {providerID: a, unschedulable: true, taints: [{key: k, value: v, effect: NoSchedule}]}
    status: {capacity: {cpu: "4"}, conditions: [{type: Ready, status: "True"}]}
  events:
    {apiVersion: v1, kind: Event, involvedObject: {kind: Pod, name: a, namespace: here}, reason: Started, count: 2}
  storageclasses:
    {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: a/b, parameters: {k: v}, allowVolumeExpansion: true}
  deployments:
    apiVersion: apps/v1
    kind: Deployment
    spec: {replicas: 2, selector: *selector, template: *template, strategy: {rollingUpdate: {maxSurge: 1}}}
    status: {replicas: 2, readyReplicas: 1, conditions: [{type: Available, status: "True"}]}
  replicasets:
    apiVersion: apps/v1
    kind: ReplicaSet
    spec: {replicas: 2, selector: *selector, template: *template}
    status: {replicas: 2, readyReplicas: 1}
  statefulsets:
    apiVersion: apps/v1
    kind: StatefulSet
    spec:
      replicas: 2
      serviceName: a
      selector: *selector
      template: *template
      volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]
    status: {replicas: 2, readyReplicas: 1}
  daemonsets:
    apiVersion: apps/v1
    kind: DaemonSet
    spec: {selector: *selector, template: *template, updateStrategy: {type: RollingUpdate}}
    status: {numberReady: 1}
  jobs:
    apiVersion: batch/v1
    kind: Job
    spec: {template: *job, parallelism: 2, completions: 2, suspend: true}
    status: {active: 1, succeeded: 1, startTime: *time}
  cronjobs:
    apiVersion: batch/v1
    kind: CronJob
    spec: {schedule: "*/5 * * * *", suspend: true, jobTemplate: {spec: {template: *job}}}
    status: {lastScheduleTime: *time}
  poddisruptionbudgets:
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    spec: {minAvailable: 1, selector: *selector}
    status: {observedGeneration: 1, disruptionsAllowed: 1, currentHealthy: 2, desiredHealthy: 1, expectedPods: 2}
  leases: {apiVersion: coordination.k8s.io/v1, kind: Lease, spec: {holderIdentity: a, leaseDurationSeconds: 10}}
  roles:
    {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
  rolebindings:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    roleRef: {kind: Role, name: a}
    subjects: [{kind: User, name: u}, {kind: ServiceAccount, name: s}]
  limitranges:
    apiVersion: v1
    kind: LimitRange
    spec:
      limits:
        - {type: Container, min: {cpu: 100m}, max: {cpu: "2"}, default: {cpu: "1"}, maxLimitRequestRatio: {cpu: "4"}}
        - {type: PersistentVolumeClaim, max: {storage: 1Gi}}
  resourcequotas:
    apiVersion: v1
    kind: ResourceQuota
    spec:
      hard: {pods: "2", cpu: "1"}
      scopes: [NotTerminating]
      scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [a]}]}
    status: {hard: {pods: "2"}, used: {pods: "1"}}
  validatingadmissionpolicies:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    spec:
      failurePolicy: Ignore
      matchConstraints: {resourceRules: [*rule], objectSelector: *selector}
      matchConditions: [{name: a, expression: "request.name != ''"}]
      variables: [{name: size, expression: object.spec.size}]
      validations: [{expression: variables.size > 1, message: too small, reason: Forbidden}]
  validatingadmissionpolicybindings:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    spec:
      policyName: missing
      validationActions: [Deny, Audit]
      paramRef: {name: a, parameterNotFoundAction: Allow}
      matchResources: {excludeResourceRules: [*rule]}
  gadgets:
    apiVersion: fidelity.kvtest.example/v1
    kind: Gadget
    spec: {replicas: 2, colour: red, tags: [a, b], parts: [{name: a, size: 1}, {name: b}], extra: {k: v}}
    status: {replicas: 1}

definition:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: gadgets.fidelity.kvtest.example}
  spec:
    group: fidelity.kvtest.example
    scope: Namespaced
    names: {kind: Gadget, plural: gadgets}
    versions:
      - name: v1
        served: true
        storage: true
        subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
        schema:
          openAPIV3Schema:
            type: object
            properties:
              status: {type: object, properties: {replicas: {type: integer}}}
              spec:
                type: object
                properties:
                  replicas: {type: integer, minimum: 0, default: 1}
                  colour:
                    type: string
                    maxLength: 8
                    x-kubernetes-validations: [{rule: self == oldSelf, message: colour is fixed}]
                  tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                  extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                  parts:
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [name]
                    items:
                      type: object
                      required: [name]
                      properties: {name: {type: string}, size: {type: integer, default: 3}}
