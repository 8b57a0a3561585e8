PersistentVolumeClaim:
- new: {spec.volumeMode: Block, spec.storageClassName: a}
- new: {spec.accessModes: [], spec.volumeMode: Block, spec.storageClassName: a}
  refused: ['spec.accessModes: Required value']
- new: {spec.accessModes: ['', ReadWriteOnce], spec.volumeMode: Block, spec.storageClassName: a}
  refused: ['spec.accessModes: Unsupported value']
- new: {spec.accessModes: [ReadWriteOncePod], spec.volumeMode: Block, spec.storageClassName: a}
- new: {spec.accessModes: [ReadWriteOncePod, ReadWriteOnce], spec.volumeMode: '', spec.storageClassName: a}
  refused: ['spec.accessModes: Forbidden', 'spec.volumeMode: Unsupported value']
- new: {spec.accessModes: [ReadWriteOncePod, ReadWriteOnce], spec.volumeMode: Block}
  refused: ['spec.accessModes: Forbidden']
- new: {spec.accessModes: [ReadWriteOncePod, ReadWriteOnce], spec.volumeMode: Block, spec.storageClassName: /../Bad_%}
  refused: ['spec.accessModes: Forbidden', 'spec.storageClassName: Invalid value']
- new: {spec.dataSourceRef: {apiGroup: a.b, kind: K, name: a}}
  stores: {spec.dataSource.apiGroup: a.b, spec.dataSource.kind: K, spec.dataSource.name: a}
- new: {spec.dataSource: {name: a}, spec.dataSourceRef: {apiGroup: a.b, kind: K, name: a}}
  refused: ['spec.dataSource.kind: Required value', 'spec.dataSource: Invalid value', 'spec: Invalid value']
- new: {spec.dataSource: {kind: PersistentVolumeClaim}, spec.dataSourceRef: {apiGroup: a.b, kind: K, name: a}}
  refused: ['spec.dataSource.name: Required value', 'spec: Invalid value']
- new: {spec.dataSource: {kind: PersistentVolumeClaim, name: a}}
  stores: {spec.dataSourceRef.kind: PersistentVolumeClaim, spec.dataSourceRef.name: a}
- new: {spec.dataSource: {kind: PersistentVolumeClaim, name: a}, spec.dataSourceRef: {kind: K, name: a}}
  refused: ['spec.dataSourceRef: Invalid value', 'spec: Invalid value']
- new: {spec.dataSource: {kind: PersistentVolumeClaim, name: a}, spec.dataSourceRef: {apiGroup: /../Bad_%, kind: K, name: a}}
  refused: ['spec.dataSourceRef.apiGroup: Invalid value', 'spec: Invalid value']
- new: {spec.dataSource: {kind: PersistentVolumeClaim, name: a}, spec.dataSourceRef: {apiGroup: a.b, name: a}}
  refused: ['spec.dataSourceRef.kind: Required value', 'spec: Invalid value']
- new: {spec.dataSource: {kind: PersistentVolumeClaim, name: a}, spec.dataSourceRef: {apiGroup: a.b, kind: K}}
  refused: ['spec.dataSourceRef.name: Required value', 'spec: Invalid value']
- new: {spec.volumeAttributesClassName: a}
  by_version:
    "1.34": {}
    "1.31": {stores: {spec.volumeAttributesClassName: null}}
    "1.29": {stores: {spec.volumeAttributesClassName: null}}
- new: {spec.dataSourceRef: {apiGroup: a.b, kind: K, name: a, namespace: b}}
  stores: {spec.dataSourceRef.apiGroup: null, spec.dataSourceRef.kind: null, spec.dataSourceRef.name: null, spec.dataSourceRef.namespace: null}
- new: {spec.dataSourceRef: {apiGroup: a.b, kind: K, name: a, namespace: b}, spec.volumeAttributesClassName: /../Bad_%}
  by_version:
    "1.34": {refused: ['spec.volumeAttributesClassName: Invalid value']}
    "1.31": {stores: {spec.dataSourceRef.apiGroup: null, spec.dataSourceRef.kind: null, spec.dataSourceRef.name: null, spec.dataSourceRef.namespace: null, spec.volumeAttributesClassName: null}}
    "1.29": {stores: {spec.dataSourceRef.apiGroup: null, spec.dataSourceRef.kind: null, spec.dataSourceRef.name: null, spec.dataSourceRef.namespace: null, spec.volumeAttributesClassName: null}}
- new: {metadata.annotations: {volume.beta.kubernetes.io/storage-class: a}}
  warns: ['metadata.annotations[volume.beta.kubernetes.io/storage-class]: deprecated since v1.8; use "storageClassName" attribute instead']
- new: {metadata.annotations: {volume.beta.kubernetes.io/storage-class: a}, spec.resources: {limits: {storage: 1Gi}}}
  refused: ['spec.resources[storage]: Required value']
- new: {metadata.annotations: {volume.beta.kubernetes.io/storage-class: a}, spec.resources: {requests: {storage: 1500m}, limits: {storage: 1Gi}}}
  warns:
  - 'metadata.annotations[volume.beta.kubernetes.io/storage-class]: deprecated since v1.8; use "storageClassName" attribute instead'
  - 'spec.resources.requests[storage]: fractional byte value "1500m" is invalid, must be an integer'
- new: {metadata.annotations: {volume.beta.kubernetes.io/storage-class: a}, spec.resources: {requests: {storage: 1Gi}, limits: {storage: 1500m}}}
  warns:
  - 'metadata.annotations[volume.beta.kubernetes.io/storage-class]: deprecated since v1.8; use "storageClassName" attribute instead'
  - 'spec.resources.limits[storage]: fractional byte value "1500m" is invalid, must be an integer'
- new: {}
  then: {spec.resources.requests.storage: 1Gi}
- new: {}
  then: {metadata.annotations: {volume.beta.kubernetes.io/storage-class: a}}
  refused: ['metadata.annotations.volume.beta.kubernetes.io/storage-class: Invalid value']
- new: {}
  then: {metadata.annotations: {volume.beta.kubernetes.io/storage-class: a}, spec.resources.requests.storage: '0'}
  refused:
  - 'metadata.annotations.volume.beta.kubernetes.io/storage-class: Invalid value'
  - 'spec.resources.requests.storage: Forbidden'
  - 'spec.resources[storage]: Invalid value'
  - 'spec: Forbidden'
- new: {}
  then: {metadata.annotations: {volume.beta.kubernetes.io/storage-class: a}, spec.resources.requests.storage: '5'}
  by_version:
    "1.34": {refused: ['metadata.annotations.volume.beta.kubernetes.io/storage-class: Invalid value', 'spec: Forbidden']}
    "1.31": {refused: ['metadata.annotations.volume.beta.kubernetes.io/storage-class: Invalid value', 'spec.resources.requests.storage: Forbidden', 'spec: Forbidden']}
    "1.29": {refused: ['metadata.annotations.volume.beta.kubernetes.io/storage-class: Invalid value', 'spec.resources.requests.storage: Forbidden', 'spec: Forbidden']}
- new: {}
  then: {status: {capacity: {storage: 1Gi}, allocatedResourceStatuses: {storage: NodeResizePending}}}
  cells: {Status: Pending, Volume: '', Capacity: '', Access Modes: '', StorageClass: '', VolumeAttributesClass: <unset>, VolumeMode: Filesystem}
- new: {}
  then: {status: {allocatedResourceStatuses: {storage: NodeResizePending}}}
  by_version:
    "1.34": {stores: {status.phase: Pending}}
    "1.31": {stores: {status.allocatedResourceStatuses.storage: null, status.phase: Pending}}
    "1.29": {stores: {status.allocatedResourceStatuses.storage: null, status.phase: Pending}}
- new: {}
  then: {status: {capacity: {storage: '-1'}, allocatedResourceStatuses: {storage: NodeResizePending}}}
  refused: ['status.capacity[storage]: Invalid value']
- new: {}
  then: {status: {capacity: {storage: 1Gi}, allocatedResourceStatuses: {storage: ''}}}
  by_version:
    "1.34": {refused: ['status.allocatedResourceStatuses: Unsupported value']}
    "1.31": {stores: {status.allocatedResourceStatuses.storage: null, status.phase: Pending}}
    "1.29": {stores: {status.allocatedResourceStatuses.storage: null, status.phase: Pending}}
- new: {}
  then: {status: {capacity: {storage: 1Gi}, allocatedResourceStatuses: {Bad_!: NodeResizePending}}}
  by_version:
    "1.34": {refused: ['status.allocatedResourceStatuses: Invalid value']}
    "1.31": {stores: {status.allocatedResourceStatuses.Bad_!: null, status.phase: Pending}}
    "1.29": {stores: {status.allocatedResourceStatuses.Bad_!: null, status.phase: Pending}}

PersistentVolume:
- new: {spec.capacity: {}, spec.persistentVolumeReclaimPolicy: Recycle, spec.hostPath.path: /, spec.claimRef: {name: a, namespace: b}}
  refused:
  - 'spec.capacity: Required value'
  - 'spec.capacity: Unsupported value'
  - 'spec.persistentVolumeReclaimPolicy: Forbidden'
- new: {spec.capacity: {storage: '0'}, spec.persistentVolumeReclaimPolicy: Recycle, spec.hostPath.path: /, spec.claimRef: {name: a, namespace: b}}
  refused: ['spec.capacity[storage]: Invalid value', 'spec.persistentVolumeReclaimPolicy: Forbidden']
- new: {spec.capacity: {storage: 1Gi}, spec.persistentVolumeReclaimPolicy: /../Bad_%, spec.hostPath.path: /, spec.claimRef: {name: a, namespace: b}}
  refused: ['spec.persistentVolumeReclaimPolicy: Unsupported value']
- new: {spec.capacity: {storage: 1Gi}, spec.persistentVolumeReclaimPolicy: Recycle, spec.claimRef: {name: a, namespace: b}}
  by_version:
    "1.34": {warns: ['spec.persistentVolumeReclaimPolicy: The Recycle reclaim policy is deprecated. Instead, the recommended approach is to use dynamic provisioning.']}
    "1.31": {warns: ['spec.persistentVolumeReclaimPolicy: The Recycle reclaim policy is deprecated. Instead, the recommended approach is to use dynamic provisioning.']}
    "1.29": {}
- new: {spec.capacity: {storage: 1Gi}, spec.persistentVolumeReclaimPolicy: Recycle, spec.hostPath.path: '', spec.claimRef: {name: a, namespace: b}}
  refused: ['spec.hostPath.path: Required value']
- new: {spec.capacity: {storage: 1Gi}, spec.persistentVolumeReclaimPolicy: Recycle, spec.hostPath.path: /../Bad_%, spec.claimRef: {name: a, namespace: b}}
  refused: ['spec.hostPath.path: Invalid value']
- new: {spec.capacity: {storage: 1Gi}, spec.persistentVolumeReclaimPolicy: Recycle, spec.hostPath.path: /}
  refused: ['spec.persistentVolumeReclaimPolicy: Forbidden']
- new: {spec.hostPath: null, spec.local: {path: /a}, spec.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: Exists}]}]}
  warns: ['spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].key: beta.kubernetes.io/os is deprecated since v1.14; use "kubernetes.io/os" instead']
- new: {spec.local: {path: /a}, spec.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: Exists}]}]}
  refused: ['spec.local: Forbidden']
- new: {spec.hostPath: null, spec.local: {}, spec.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: Exists}]}]}
  refused: ['spec.local.path: Required value']
- new: {spec.hostPath: null, spec.local: {path: /../Bad_%}, spec.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: Exists}]}]}
  refused: ['spec.local.path: Invalid value']
- new: {spec.hostPath: null, spec.local: {path: /a}}
  refused: ['spec.nodeAffinity: Required value']
- new: {spec.hostPath: null, spec.local: {path: /a}, spec.nodeAffinity.required.nodeSelectorTerms: []}
  refused: ['spec.nodeAffinity.required.nodeSelectorTerms: Required value']
- new: {spec.hostPath: null, spec.local: {path: /a}, spec.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{operator: Exists}]}]}
  refused: ['spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].key: Invalid value']
- new: {spec.hostPath: null, spec.local: {path: /a}, spec.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os}]}]}
  refused: ['spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].operator: Invalid value']
- new: {spec.csi: {driver: a, volumeHandle: a, nodeStageSecretRef: {name: a, namespace: b}}}
  refused: ['spec.csi: Forbidden']
- new: {spec.hostPath: null}
  refused: ['spec: Required value']
- new: {spec.hostPath: null, spec.csi: {volumeHandle: a, nodeStageSecretRef: {name: a, namespace: b}}}
  refused: ['spec.csi.driver: Invalid value', 'spec.csi.driver: Required value']
- new: {spec.hostPath: null, spec.csi: {driver: $LONG, volumeHandle: a, nodeStageSecretRef: {name: a, namespace: b}}}
  refused: ['spec.csi.driver: Invalid value', 'spec.csi.driver: Too long']
- new: {spec.hostPath: null, spec.csi: {driver: a, nodeStageSecretRef: {name: a, namespace: b}}}
  refused: ['spec.csi.volumeHandle: Required value']
- new: {spec.cephfs: {monitors: [a]}, metadata.annotations: {volume.beta.kubernetes.io/storage-class: a}}
  refused: ['spec.cephFS: Forbidden']
- new: {spec.hostPath: null, spec.cephfs: {}, metadata.annotations: {volume.beta.kubernetes.io/storage-class: a}}
  refused: ['spec.cephfs.monitors: Required value']
- new: {spec.hostPath: null, spec.cephfs: {monitors: [a]}}
  warns: ['spec.cephfs: deprecated in v1.28, non-functional in v1.31+']
- new: {}
  then: {spec.volumeMode: ''}
  refused: ['spec.volumeMode: Unsupported value', 'volumeMode: Invalid value']
- new: {}
  then: {status.phase: Bound}
- new: {}
  then: {status.phase: Bound}
  cells: {Capacity: 1Gi, Access Modes: RWO, Reclaim Policy: Retain, Status: Bound, Claim: '', StorageClass: '', VolumeAttributesClass: <unset>, Reason: '', VolumeMode: Filesystem}
- new: {}
  then: {status.phase: ''}
  stores: {status.phase: Pending}

StorageClass:
- new: {parameters: {a: b}, provisioner: a.b/c, allowedTopologies: [{matchLabelExpressions: [{key: failure-domain.beta.kubernetes.io/zone, values: [a]}]}]}
  cells: {Provisioner: a.b/c, ReclaimPolicy: Delete, VolumeBindingMode: Immediate, AllowVolumeExpansion: false}
- new: {provisioner: a.b/c, allowedTopologies: [{matchLabelExpressions: [{key: failure-domain.beta.kubernetes.io/zone, values: [a]}]}]}
  warns: ['allowedTopologies[0].matchLabelExpressions[0].key: deprecated since v1.17; use "topology.kubernetes.io/zone" instead']
- new: {parameters: {a: b}, provisioner: '', allowedTopologies: [{matchLabelExpressions: [{key: failure-domain.beta.kubernetes.io/zone, values: [a]}]}]}
  refused: ['provisioner: Required value']
- new: {parameters: {a: b}, provisioner: /../Bad_%, allowedTopologies: [{matchLabelExpressions: [{key: failure-domain.beta.kubernetes.io/zone, values: [a]}]}]}
  refused: ['provisioner: Invalid value']
- new: {parameters: {a: b}, provisioner: a.b/c}
- new: {parameters: {a: b}, provisioner: a.b/c, allowedTopologies: [{}]}
  refused: ['allowedTopologies[0].matchLabelExpressions: Duplicate value']
- new: {parameters: {a: b}, provisioner: a.b/c, allowedTopologies: [{matchLabelExpressions: [{key: failure-domain.beta.kubernetes.io/zone, values: [a]}, {key: failure-domain.beta.kubernetes.io/zone, values: [a]}]}]}
  refused: ['allowedTopologies[0].matchLabelExpressions[1].key: Duplicate value']
- new: {parameters: {a: b}, provisioner: a.b/c, allowedTopologies: [{matchLabelExpressions: [{values: [a]}]}]}
  refused: ['allowedTopologies[0].matchLabelExpressions[0].key: Invalid value']
- new: {parameters: {a: b}, provisioner: a.b/c, allowedTopologies: [{matchLabelExpressions: [{key: failure-domain.beta.kubernetes.io/zone}]}]}
  refused: ['allowedTopologies[0].matchLabelExpressions[0].values: Required value']
- new: {parameters: {a: b}, provisioner: a.b/c, allowedTopologies: [{matchLabelExpressions: [{key: failure-domain.beta.kubernetes.io/zone, values: [a, a]}]}]}
  refused: ['allowedTopologies[0].matchLabelExpressions[0].values[1]: Duplicate value']

CSIDriver:
- new: {}
  then: {spec.volumeLifecycleModes: [Ephemeral]}
  refused: ['spec.volumeLifecycleModes: Invalid value']
- new: {}
  then: {spec.attachRequired: false}
  refused: ['spec.attachedRequired: Invalid value']
- new: {}
  then: {spec.attachRequired: false, spec.volumeLifecycleModes: ['']}
  refused:
  - 'spec.attachedRequired: Invalid value'
  - 'spec.volumeLifecycleModes: Invalid value'
  - 'spec.volumeLifecycleModes: Unsupported value'
- new: {spec: {fsGroupPolicy: File, volumeLifecycleModes: [Ephemeral], tokenRequests: [{audience: a, expirationSeconds: 600}]}}
  cells: {AttachRequired: true, PodInfoOnMount: false, StorageCapacity: false, TokenRequests: a, RequiresRepublish: false, Modes: Ephemeral}
- new: {spec: {fsGroupPolicy: '', volumeLifecycleModes: [Ephemeral], tokenRequests: [{audience: a, expirationSeconds: 600}]}}
  refused: ['spec.fsGroupPolicy: Unsupported value']
- new: {spec: {fsGroupPolicy: File, tokenRequests: [{audience: a, expirationSeconds: 600}]}}
- new: {spec: {fsGroupPolicy: File, volumeLifecycleModes: [Ephemeral], tokenRequests: [{audience: a, expirationSeconds: 600}, {audience: a, expirationSeconds: 600}]}}
  refused: ['spec.tokenRequests[1].audience: Duplicate value']
- new: {spec: {fsGroupPolicy: File, volumeLifecycleModes: [Ephemeral], tokenRequests: [{expirationSeconds: 600}]}}
  stores: {spec.tokenRequests.0.audience: ''}
- new: {spec: {fsGroupPolicy: File, volumeLifecycleModes: [Ephemeral], tokenRequests: [{audience: a, expirationSeconds: 0}]}}
  refused: ['spec.tokenRequests[0].expirationSeconds: Invalid value']

CSINode:
- new: {spec.drivers: [{name: a, nodeID: a, topologyKeys: [a], allocatable: {count: 1}}]}
  cells: {Drivers: 1}
- new: {spec.drivers: []}
- new: {spec.drivers: [{name: a, nodeID: a, topologyKeys: [a], allocatable: {count: 1}}, {name: a, nodeID: a, topologyKeys: [a], allocatable: {count: 1}}]}
  refused: ['spec.drivers[1].name: Duplicate value']
- new: {spec.drivers: [{nodeID: a, topologyKeys: [a], allocatable: {count: 1}}]}
  refused: ['spec.drivers[0].name: Invalid value', 'spec.drivers[0].name: Required value']
- new: {spec.drivers: [{name: $LONG, nodeID: a, topologyKeys: [a], allocatable: {count: 1}}]}
  refused: ['spec.drivers[0].name: Invalid value', 'spec.drivers[0].name: Too long']
- new: {spec.drivers: [{name: a, topologyKeys: [a], allocatable: {count: 1}}]}
  refused: ['spec.drivers[0].nodeID: Required value']
- new: {spec.drivers: [{name: a, nodeID: $LONG, topologyKeys: [a], allocatable: {count: 1}}]}
  refused: ['spec.drivers[0].nodeID: Invalid value']
- new: {spec.drivers: [{name: a, nodeID: a, topologyKeys: [a, a], allocatable: {count: 1}}]}
  refused: ['spec.drivers[0]: Duplicate value']
- new: {spec.drivers: [{name: a, nodeID: a, topologyKeys: [''], allocatable: {count: 1}}]}
  refused: ['spec.drivers[0]: Invalid value', 'spec.drivers[0]: Required value']
- new: {spec.drivers: [{name: a, nodeID: a, topologyKeys: [a]}]}
- new: {spec.drivers: [{name: a, nodeID: a, topologyKeys: [a], allocatable: {count: -1}}]}
  refused: ['spec.drivers[0].allocatable.count: Invalid value']

VolumeAttachment:
- new: {spec: {attacher: a, nodeName: a, source: {persistentVolumeName: a}}}
  stores: {status.attached: false}
- new: {spec: {attacher: a, nodeName: a, source: {persistentVolumeName: a}}}
  cells: {Attacher: a, PV: a, Node: a, Attached: false}
- new: {spec: {nodeName: a, source: {persistentVolumeName: a}}}
  refused: ['spec.attacher: Invalid value', 'spec.attacher: Required value']
- new: {spec: {attacher: $LONG, nodeName: a, source: {persistentVolumeName: a}}}
  refused: ['spec.attacher: Invalid value', 'spec.attacher: Too long']
- new: {spec: {attacher: a, source: {persistentVolumeName: a}}}
  refused: ['spec.nodeName: Invalid value']
- new: {spec: {attacher: a, nodeName: a}}
  refused: ['spec.source: Required value']
- new: {spec: {attacher: a, nodeName: a, source: {persistentVolumeName: ''}}}
  refused: ['spec.source.persistentVolumeName: Invalid value', 'spec.source.persistentVolumeName: Required value']
