Deployment:
- new: {spec.strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: -1, maxUnavailable: 10%}}, spec.minReadySeconds: 1, spec.progressDeadlineSeconds: 2}
  refused: ['spec.strategy.rollingUpdate.maxSurge: Invalid value']
- new: {spec.strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: ''}}, spec.minReadySeconds: 1, spec.progressDeadlineSeconds: 2}
  refused: ['spec.strategy.rollingUpdate.maxUnavailable: Invalid value']
- new: {spec.strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 10%}}, spec.minReadySeconds: 0, spec.progressDeadlineSeconds: 2}
  stores: {spec.minReadySeconds: null}
- new: {spec.strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 10%}}, spec.minReadySeconds: -1, spec.progressDeadlineSeconds: 2}
  refused: ['spec.minReadySeconds: Invalid value']
- new: {spec.strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 10%}}, spec.minReadySeconds: 1, spec.progressDeadlineSeconds: 0}
  refused: ['spec.progressDeadlineSeconds: Invalid value']
- new: {spec.strategy: {type: /../Bad_%, rollingUpdate: {}}, spec.selector: {matchLabels: {app: a}}}
  refused: ['spec.strategy: Unsupported value']
- new: {spec.strategy: {type: Recreate}, spec.selector: {matchLabels: {app: a}}}
- new: {spec.strategy: {type: Recreate, rollingUpdate: {}}}
  refused: ['spec.strategy.rollingUpdate: Forbidden']
- new: {spec.strategy: {type: Recreate, rollingUpdate: {}}, spec.selector: {}}
  refused: ['spec.selector: Invalid value', 'spec.strategy.rollingUpdate: Forbidden']
- new: {spec.strategy: {type: Recreate, rollingUpdate: {}}, spec.selector: {matchLabels: {app: ''}}}
  refused: ['spec.strategy.rollingUpdate: Forbidden', 'spec.template.metadata.labels: Invalid value']
- new: {spec.strategy: {type: Recreate, rollingUpdate: {}}, spec.selector: {matchLabels: {Bad_!: a}}}
  refused:
  - 'spec.selector.matchLabels: Invalid value'
  - 'spec.selector: Invalid value'
  - 'spec.strategy.rollingUpdate: Forbidden'
- new: {pod.activeDeadlineSeconds: 1}
  refused: ['spec.template.spec.activeDeadlineSeconds: Forbidden']
- new: {spec.template.metadata.annotations: {container.apparmor.security.beta.kubernetes.io/main: /../Bad_%}, pod.activeDeadlineSeconds: 1}
  refused:
  - 'spec.template.annotations[container.apparmor.security.beta.kubernetes.io/main]: Invalid value'
  - 'spec.template.spec.activeDeadlineSeconds: Forbidden'
- new: {spec.template.metadata.annotations: {container.apparmor.security.beta.kubernetes.io/main: unconfined}}
  by_version:
    "1.34": {warns: ['spec.template.metadata.annotations[container.apparmor.security.beta.kubernetes.io/main]: deprecated since v1.30; use the "appArmorProfile" field instead']}
    "1.31": {warns: ['spec.template.metadata.annotations[container.apparmor.security.beta.kubernetes.io/main]: deprecated since v1.30; use the "appArmorProfile" field instead']}
    "1.29": {}
- new: {spec.template.metadata.annotations: {container.apparmor.security.beta.kubernetes.io/main: unconfined}, pod.activeDeadlineSeconds: 0}
  refused:
  - 'spec.template.spec.activeDeadlineSeconds: Forbidden'
  - 'spec.template.spec.activeDeadlineSeconds: Invalid value'
- new: {pod.containers.0.volumeMounts: [{name: v, mountPath: /v}], pod.terminationGracePeriodSeconds: 1}
  refused: ['spec.template.spec.containers[0].volumeMounts[0].name: Not found']
- new: {pod.volumes: [{name: v, image: {reference: b}}], pod.terminationGracePeriodSeconds: 1}
  by_version:
    "1.34": {stores: {spec.template.spec.volumes.0.image.reference: null, spec.template.spec.volumes.0.name: null}}
    "1.31": {stores: {spec.template.spec.volumes.0.image.reference: null, spec.template.spec.volumes.0.name: null}}
    "1.29": {warns: ['unknown field "spec.template.spec.volumes[0].image"'], stores: {spec.template.spec.volumes.0.image.reference: null}}
- new: {pod.volumes: [{name: v, image: {reference: b}}], pod.containers.0.volumeMounts: [{mountPath: /v}], pod.terminationGracePeriodSeconds: 1}
  refused:
  - 'spec.template.spec.containers[0].volumeMounts[0].name: Not found'
  - 'spec.template.spec.containers[0].volumeMounts[0].name: Required value'
- new: {pod.volumes: [{name: v, image: {reference: b}}], pod.containers.0.volumeMounts: [{name: v, mountPath: /v}]}
  by_version:
    "1.34": {stores: {spec.template.spec.containers.0.volumeMounts.0.mountPath: null, spec.template.spec.containers.0.volumeMounts.0.name: null, spec.template.spec.volumes.0.image.reference: null, spec.template.spec.volumes.0.name: null}}
    "1.31": {stores: {spec.template.spec.containers.0.volumeMounts.0.mountPath: null, spec.template.spec.containers.0.volumeMounts.0.name: null, spec.template.spec.volumes.0.image.reference: null, spec.template.spec.volumes.0.name: null}}
    "1.29": {warns: ['unknown field "spec.template.spec.volumes[0].image"'], stores: {spec.template.spec.volumes.0.image.reference: null}}
- new: {pod.volumes: [{name: v, image: {reference: b}}], pod.containers.0.volumeMounts: [{name: v, mountPath: /v}], pod.terminationGracePeriodSeconds: -1}
  by_version:
    "1.34": {warns: ['spec.template.spec.terminationGracePeriodSeconds: must be >= 0; negative values are invalid and will be treated as 1'], stores: {spec.template.spec.containers.0.volumeMounts.0.mountPath: null, spec.template.spec.containers.0.volumeMounts.0.name: null, spec.template.spec.volumes.0.image.reference: null, spec.template.spec.volumes.0.name: null}}
    "1.31": {warns: ['spec.template.spec.terminationGracePeriodSeconds: must be >= 0; negative values are invalid and will be treated as 1'], stores: {spec.template.spec.containers.0.volumeMounts.0.mountPath: null, spec.template.spec.containers.0.volumeMounts.0.name: null, spec.template.spec.volumes.0.image.reference: null, spec.template.spec.volumes.0.name: null}}
    "1.29": {warns: ['spec.template.spec.terminationGracePeriodSeconds: must be >= 0; negative values are invalid and will be treated as 1', 'unknown field "spec.template.spec.volumes[0].image"'], stores: {spec.template.spec.volumes.0.image.reference: null}}
- new: {}
  then: {status: {replicas: 1, readyReplicas: 1, availableReplicas: 1, collisionCount: 1}}
  cells: {Ready: 1/1, Up-to-date: 0, Available: 1, Containers: main, Images: 'app:1'}
- new: {}
  then: {status: {readyReplicas: 1, availableReplicas: 1, collisionCount: 1}}
  refused: ['status.availableReplicas: Invalid value', 'status.readyReplicas: Invalid value']
- new: {}
  then: {status: {replicas: -1, readyReplicas: 1, availableReplicas: 1, collisionCount: 1}}
  refused:
  - 'status.availableReplicas: Invalid value'
  - 'status.readyReplicas: Invalid value'
  - 'status.replicas: Invalid value'
  - 'status.updatedReplicas: Invalid value'
- new: {}
  then: {status: {replicas: 1, availableReplicas: 1, collisionCount: 1}}
  refused: ['status.availableReplicas: Invalid value']
- new: {}
  then: {status: {replicas: 1, readyReplicas: 1, collisionCount: 1}}
- new: {}
  then: {status: {replicas: 1, readyReplicas: 1, availableReplicas: 0, collisionCount: 1}}
  stores: {status.availableReplicas: null}
- new: {}
  then: {status: {replicas: 1, readyReplicas: 1, availableReplicas: 1, collisionCount: -1}}
  refused: ['status.collisionCount: Invalid value']

ReplicationController:
- new: {spec.selector: {app: a}, spec.template.metadata.labels: {app: a}, spec.replicas: 1}
  cells: {Desired: 1, Current: 0, Ready: 0, Containers: main, Images: 'app:1'}
- new: {spec.selector: {app: a}, spec.replicas: 1}
- new: {spec.selector: {app: a}, spec.template.metadata.labels: {}, spec.replicas: 1}
  refused: ['spec.template.metadata.labels: Invalid value']
- new: {spec.selector: {app: a}, spec.template.metadata.labels: {Bad_!: a}, spec.replicas: 1}
  refused:
  - 'metadata.labels: Invalid value'
  - 'spec.template.labels: Invalid value'
  - 'spec.template.metadata.labels: Invalid value'
- new: {spec.selector: {app: a}, spec.template.metadata.labels: {app: a}, spec.replicas: -1}
  refused: ['spec.replicas: Invalid value']
- new: {spec.template: null}
  refused: ['spec.selector: Required value', 'spec.template: Required value']

DaemonSet:
- new: {spec.updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0}}, spec.selector: {matchLabels: {app: a}}}
  refused: ['spec.updateStrategy.rollingUpdate.maxUnavailable: Required value']
- new: {spec.updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}, spec.selector: {matchLabels: {app: a}}}
  refused: ['spec.updateStrategy.rollingUpdate.maxSurge: Invalid value']
- new: {spec.updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: -1}}, spec.selector: {matchLabels: {app: a}}}
  refused:
  - 'spec.updateStrategy.rollingUpdate.maxSurge: Invalid value'
  - 'spec.updateStrategy.rollingUpdate.maxUnavailable: Invalid value'
- new: {spec.updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}, spec.selector: {}}
  refused: ['spec.selector: Invalid value']
- new: {spec.updateStrategy: {type: OnDelete, rollingUpdate: {}}}
  stores: {spec.updateStrategy.rollingUpdate.maxUnavailable: 0}
- new: {spec.updateStrategy: {type: /../Bad_%, rollingUpdate: {}}}
  refused: ['spec.updateStrategy: Unsupported value']
- new: {spec.updateStrategy: {type: OnDelete}}
- new: {}
  then: {spec.selector.matchLabels.app: a}
- new: {}
  then: {pod.containers.0.image: '', spec.selector.matchLabels.app: a}
  refused: ['spec.template.spec.containers[0].image: Required value']
- new: {}
  then: {pod.containers.0.image: b}
  stores: {metadata.annotations.deprecated.daemonset.template.generation: '2', metadata.generation: 2}
- new: {}
  then: {pod.containers.0.image: b, spec.selector.matchLabels.app: ''}
  refused: ['spec.selector: Invalid value', 'spec.template.metadata.labels: Invalid value']
- new: {}
  then: {pod.containers.0.image: b, spec.selector.matchLabels.app: /../Bad_%}
  refused: ['spec.selector.matchLabels: Invalid value', 'spec.selector: Invalid value']
- new: {}
  then: {status.numberReady: 1}
- new: {}
  then: {status.numberReady: 1}
  cells: {Desired: 0, Current: 0, Ready: 1, Up-to-date: 0, Available: 0, Node Selector: <none>, Containers: main, Images: 'app:1'}
- new: {}
  then: {status.numberReady: -1}
  refused: ['status.numberReady: Invalid value']

StatefulSet:
- new: {spec.updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: -1}}, spec.serviceName: s, spec.ordinals.start: 1, spec.revisionHistoryLimit: 1, spec.selector: {matchLabels: {app: a}}}
  refused: ['spec.updateStrategy.rollingUpdate.partition: Invalid value']
- new: {spec.updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}, spec.serviceName: /../Bad_%, spec.ordinals.start: 1, spec.revisionHistoryLimit: 1, spec.selector: {matchLabels: {app: a}}}
  by_version:
    "1.34": {refused: ['spec.serviceName: Invalid value']}
    "1.31": {}
    "1.29": {}
- new: {spec.updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}, spec.serviceName: s, spec.ordinals.start: -1, spec.revisionHistoryLimit: 1, spec.selector: {matchLabels: {app: a}}}
  refused: ['spec.ordinals.start: Invalid value']
- new: {spec.updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}, spec.serviceName: s, spec.ordinals.start: 1, spec.revisionHistoryLimit: -1, spec.selector: {matchLabels: {app: a}}}
  by_version:
    "1.34": {warns: ['spec.revisionHistoryLimit: a negative value retains all historical revisions; a value >= 0 is recommended']}
    "1.31": {}
    "1.29": {}
- new: {spec.updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}, spec.serviceName: s, spec.ordinals.start: 1, spec.revisionHistoryLimit: 1, spec.selector: {}}
  refused: ['spec.selector: Invalid value']
- new: {spec.updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}, spec.serviceName: s, spec.ordinals.start: 1, spec.revisionHistoryLimit: 1, spec.selector: {matchLabels: {app: ''}}}
  refused: ['spec.template.metadata.labels: Invalid value']
- new: {spec.updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}, spec.serviceName: s, spec.ordinals.start: 1, spec.revisionHistoryLimit: 1, spec.selector: {matchLabels: {Bad_!: a}}}
  refused: ['spec.selector.matchLabels: Invalid value', 'spec.selector: Invalid value']
- new: {spec.updateStrategy: {type: /../Bad_%, rollingUpdate: {}}, spec.persistentVolumeClaimRetentionPolicy.whenScaled: Delete}
  refused: ['spec.updateStrategy: Invalid value']
- new: {spec.updateStrategy: {type: OnDelete}, spec.persistentVolumeClaimRetentionPolicy.whenScaled: Delete}
- new: {spec.updateStrategy: {type: OnDelete, rollingUpdate: {}}}
  refused: ['spec.updateStrategy.rollingUpdate: Invalid value']
- new: {spec.updateStrategy: {type: OnDelete, rollingUpdate: {}}, spec.persistentVolumeClaimRetentionPolicy.whenScaled: /../Bad_%}
  refused:
  - 'spec.persistentVolumeClaimRetentionPolicy.whenScaled: Unsupported value'
  - 'spec.updateStrategy.rollingUpdate: Invalid value'
- new: {spec.volumeClaimTemplates: [{metadata: {name: v}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}
  cells: {Ready: 0/1, Containers: main, Images: 'app:1'}
- new: {spec.volumeClaimTemplates: []}
- new: {spec.volumeClaimTemplates: [{spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}
  by_version:
    "1.34": {refused: ['spec.template.spec.volumes[0].name: Required value', 'spec.template.spec.volumes[0].persistentVolumeClaim.claimName: Required value']}
    "1.31": {stores: {spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.status.phase: Pending}}
    "1.29": {stores: {spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.status.phase: Pending}}
- new: {spec.volumeClaimTemplates: [{metadata: {name: /../Bad_%}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}
  by_version:
    "1.34": {refused: ['spec.template.spec.volumes[0].name: Invalid value']}
    "1.31": {stores: {spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.status.phase: Pending}}
    "1.29": {stores: {spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.status.phase: Pending}}
- new: {spec.volumeClaimTemplates: [{metadata: {name: v}}]}
  by_version:
    "1.34": {refused: ['spec.volumeClaimTemplates[0].spec.accessModes: Required value', 'spec.volumeClaimTemplates[0].spec.resources[storage]: Required value']}
    "1.31": {stores: {spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.status.phase: Pending}}
    "1.29": {stores: {spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.status.phase: Pending}}
- new: {spec.volumeClaimTemplates: [{metadata: {name: v}, spec: {accessModes: [''], resources: {requests: {storage: 1Gi}}}}]}
  by_version:
    "1.34": {refused: ['spec.volumeClaimTemplates[0].spec.accessModes: Unsupported value']}
    "1.31": {stores: {spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.status.phase: Pending}}
    "1.29": {stores: {spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.status.phase: Pending}}
- new: {spec.volumeClaimTemplates: [{metadata: {name: v}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: '0'}}}}]}
  by_version:
    "1.34": {refused: ['spec.volumeClaimTemplates[0].spec.resources[storage]: Invalid value']}
    "1.31": {stores: {spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.status.phase: Pending}}
    "1.29": {stores: {spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.status.phase: Pending}}
- new: {spec.volumeClaimTemplates: [{metadata: {name: v}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1500m}}}}]}
  warns: ['spec.volumeClaimTemplates[0].resources.requests[storage]: fractional byte value "1500m" is invalid, must be an integer']
  stores: {spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.status.phase: Pending}
- new: {spec.volumeClaimTemplates: [{metadata: {name: v}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: '5'}}}}]}
  stores: {spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.status.phase: Pending}

ControllerRevision:
- new: {revision: 1, data: {a: b}, metadata.ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: a, uid: u, controller: true}]}
  cells: {Controller: daemonset.apps/a, Revision: 1}
- new: {revision: -1, data: {a: b}, metadata.ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: a, uid: u, controller: true}]}
  refused: ['revision: Invalid value']
- new: {revision: 1, data: {a: b}}
- new: {revision: 1, data: {a: b}, metadata.ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: a, uid: u, controller: true}, {apiVersion: apps/v1, kind: DaemonSet, name: a, uid: u, controller: true}]}
  warns: ['.metadata.ownerReferences contains duplicate entries; API server dedups owner references in 1.20+, and may reject such requests as early as 1.24; please fix your requests; duplicate UID(s) observed: u']
  stores: {metadata.ownerReferences.1.apiVersion: null, metadata.ownerReferences.1.controller: null, metadata.ownerReferences.1.kind: null, metadata.ownerReferences.1.name: null, metadata.ownerReferences.1.uid: null}
- new: {revision: 1, data: {a: b}, metadata.ownerReferences: [{kind: DaemonSet, name: a, uid: u, controller: true}]}
  refused: ['metadata.ownerReferences.apiVersion: Invalid value']
- new: {revision: 1, data: {a: b}, metadata.ownerReferences: [{apiVersion: apps/v1, name: a, uid: u, controller: true}]}
  refused: ['metadata.ownerReferences.kind: Invalid value']
- new: {revision: 1, data: {a: b}, metadata.ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, uid: u, controller: true}]}
  refused: ['metadata.ownerReferences.name: Invalid value']
- new: {revision: 1, data: {a: b}, metadata.ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: a, controller: true}]}
  refused: ['metadata.ownerReferences.uid: Invalid value']

PodDisruptionBudget:
- new: {spec.minAvailable: 10%, spec.unhealthyPodEvictionPolicy: AlwaysAllow}
  cells: {Min Available: 10%, Max Unavailable: N/A, Allowed Disruptions: 0}
- new: {spec.minAvailable: '', spec.unhealthyPodEvictionPolicy: AlwaysAllow}
  refused: ['spec.minAvailable: Invalid value']
- new: {spec.minAvailable: 10%}
- new: {spec.minAvailable: 10%, spec.unhealthyPodEvictionPolicy: ''}
  refused: ['spec.unhealthyPodEvictionPolicy: Unsupported value']
- new: {}
  then: {status.conditions: [{type: A, status: 'True', reason: R, lastTransitionTime: '2020-01-01T00:00:00Z'}, {type: A, status: 'True', reason: R, lastTransitionTime: '2020-01-01T00:00:00Z'}]}
  refused: ['status.conditions[1].type: Duplicate value']
- new: {}
  then: {status.conditions: [{status: 'True', reason: R, lastTransitionTime: '2020-01-01T00:00:00Z'}]}
  refused: ['status.conditions[0].type: Invalid value']
- new: {}
  then: {status.conditions: [{type: A, reason: R, lastTransitionTime: '2020-01-01T00:00:00Z'}]}
  refused: ['status.conditions[0].status: Unsupported value']
- new: {}
  then: {status.conditions: [{type: A, status: 'True', lastTransitionTime: '2020-01-01T00:00:00Z'}]}
  refused: ['status.conditions[0].reason: Required value']
- new: {}
  then: {status.conditions: [{type: A, status: 'True', reason: /../Bad_%, lastTransitionTime: '2020-01-01T00:00:00Z'}]}
  refused: ['status.conditions[0].reason: Invalid value']
- new: {}
  then: {status.conditions: [{type: A, status: 'True', reason: R}]}
  refused: ['status.conditions[0].lastTransitionTime: Required value']
