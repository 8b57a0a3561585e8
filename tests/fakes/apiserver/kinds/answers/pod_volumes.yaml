Pod:
- new: {spec.volumes: []}
- new: {spec.volumes: [{name: v}]}
- new: {spec.volumes: [{name: v, azureDisk: {diskURI: /subscriptions/a, kind: Managed}}]}
  refused: ['spec.volumes[0].azureDisk.diskName: Required value']
- new: {spec.volumes: [{name: v, azureDisk: {diskName: a, kind: Managed}}]}
  refused: ['spec.volumes[0].azureDisk.diskURI: Required value', 'spec.volumes[0].azureDisk.diskURI: Unsupported value']
- new: {spec.volumes: [{name: v, azureDisk: {diskName: a, diskURI: /subscriptions/a, kind: ''}}]}
  refused: ['spec.volumes[0].azureDisk.diskURI: Unsupported value', 'spec.volumes[0].azureDisk.kind: Unsupported value']
- new: {spec.volumes: [{name: /../Bad_%, ephemeral: {volumeClaimTemplate: {metadata: {labels: {a: b}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}
  refused: ['spec.volumes[0].name: Invalid value']
- new: {spec.volumes: [{name: v, ephemeral: {}}]}
  refused: ['spec.volumes[0].ephemeral.volumeClaimTemplate: Required value']
- new: {spec.volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}
  stores: {spec.volumes.0.ephemeral.volumeClaimTemplate.spec.volumeMode: Filesystem}
- new: {spec.volumes: [{name: v, ephemeral: {volumeClaimTemplate: {metadata: {labels: {Bad_!: b}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}
  refused: ['spec.volumes[0].ephemeral.volumeClaimTemplate.metadata.labels: Invalid value']
- new: {spec.volumes: [{name: v, ephemeral: {volumeClaimTemplate: {metadata: {labels: {a: b}}}}}]}
  refused:
  - 'spec.volumes[0].ephemeral.volumeClaimTemplate.spec.accessModes: Required value'
  - 'spec.volumes[0].ephemeral.volumeClaimTemplate.spec.resources[storage]: Required value'
- new: {spec.volumes: [{name: v, ephemeral: {volumeClaimTemplate: {metadata: {labels: {a: b}}, spec: {accessModes: [''], resources: {requests: {storage: 1Gi}}}}}}]}
  refused: ['spec.volumes[0].ephemeral.volumeClaimTemplate.spec.accessModes: Unsupported value']
- new: {spec.volumes: [{name: v, ephemeral: {volumeClaimTemplate: {metadata: {labels: {a: b}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: '0'}}}}}}]}
  refused: ['spec.volumes[0].ephemeral.volumeClaimTemplate.spec.resources[storage]: Invalid value']
- new: {spec.volumes: [{name: v, azureDisk: {diskName: a, diskURI: 'https://a', cachingMode: None}}]}
  stores: {spec.volumes.0.azureDisk.fsType: ext4, spec.volumes.0.azureDisk.kind: Shared, spec.volumes.0.azureDisk.readOnly: false}
- new: {spec.volumes: [{name: v, azureDisk: {diskName: a, diskURI: 'https://a', kind: Shared}}]}
  stores: {spec.volumes.0.azureDisk.cachingMode: ReadWrite, spec.volumes.0.azureDisk.fsType: ext4, spec.volumes.0.azureDisk.readOnly: false}
- new: {spec.volumes: [{name: v, azureDisk: {diskName: a, diskURI: 'https://a', kind: Shared, cachingMode: ''}}]}
  refused: ['spec.volumes[0].azureDisk.cachingMode: Unsupported value']
- new: {spec.volumes: [{name: w, flocker: {datasetName: a, datasetUUID: b}}]}
  refused: ['spec.volumes[0].flocker: Invalid value']
- new: {spec.volumes: [{name: v, iscsi: {iqn: iqn.x}}, {name: w, flocker: {datasetName: a, datasetUUID: b}}]}
  refused:
  - 'spec.volumes[0].iscsi.iqn: Invalid value'
  - 'spec.volumes[0].iscsi.targetPortal: Required value'
  - 'spec.volumes[1].flocker: Invalid value'
- new: {spec.volumes: [{name: v, iscsi: {targetPortal: t}}, {name: w, flocker: {datasetName: a, datasetUUID: b}}]}
  refused: ['spec.volumes[0].iscsi.iqn: Required value', 'spec.volumes[1].flocker: Invalid value']
- new: {spec.volumes: [{name: v, iscsi: {targetPortal: t, iqn: 10.0.0.1}}, {name: w, flocker: {datasetName: a, datasetUUID: b}}]}
  refused: ['spec.volumes[0].iscsi.iqn: Invalid value', 'spec.volumes[1].flocker: Invalid value']
- new: {spec.volumes: [{name: v, iscsi: {targetPortal: t, iqn: iqn.x}}]}
  refused: ['spec.volumes[0].iscsi.iqn: Invalid value']
- new: {spec.volumes: [{projected: {sources: [{}, {}]}}]}
  refused: ['spec.volumes[0].name: Required value']
- new: {spec.volumes: [{name: v, projected: {}}]}
  stores: {spec.volumes.0.projected.defaultMode: 420}
- new: {spec.volumes: [{name: v, projected: {sources: [{}]}}]}
  by_version:
    "1.34": {warns: [volume "v" (Projected) has no sources provided], stores: {spec.volumes.0.projected.defaultMode: 420}}
    "1.31": {stores: {spec.volumes.0.projected.defaultMode: 420}}
    "1.29": {stores: {spec.volumes.0.projected.defaultMode: 420}}
- new: {spec.volumes: [{name: v, secret: {secretName: s}}]}
  stores: {spec.volumes.0.secret.defaultMode: 420}
- new: {spec.volumes: [{name: v, secret: {secretName: s, items: [{key: a, path: p/r}, {key: a, path: p/}, {key: a, path: ..p}]}}]}
  refused: ['spec.volumes[0].secret.items[2].path: Invalid value']
- new: {spec.volumes: [{name: v, secret: {secretName: s, items: [{key: a, path: p/q}, {key: a, path: p/r}, {key: a, path: p/}]}}]}
  by_version:
    "1.34": {warns: ['volume "v" (Secret "s"): overlapping paths: "p" with "p/q"', 'volume "v" (Secret "s"): overlapping paths: "p" with "p/r"'], stores: {spec.volumes.0.secret.defaultMode: 420}}
    "1.31": {stores: {spec.volumes.0.secret.defaultMode: 420}}
    "1.29": {stores: {spec.volumes.0.secret.defaultMode: 420}}
- new: {spec.volumes: [{name: v}], container.volumeMounts: [{name: v, mountPath: /v}]}
- new: {spec.volumes: [{name: v, image: {reference: b}}], container.volumeMounts: [{name: v, mountPath: /v}]}
  by_version:
    "1.34": {stores: {spec.containers.0.volumeMounts.0.mountPath: null, spec.containers.0.volumeMounts.0.name: null, spec.volumes.0.image.reference: null, spec.volumes.0.name: null}}
    "1.31": {stores: {spec.containers.0.volumeMounts.0.mountPath: null, spec.containers.0.volumeMounts.0.name: null, spec.volumes.0.image.reference: null, spec.volumes.0.name: null}}
    "1.29": {warns: ['unknown field "spec.volumes[0].image"'], stores: {spec.volumes.0.image.reference: null}}
- new: {spec.volumes: [{name: v, image: {reference: b, pullPolicy: Never}}]}
  by_version:
    "1.34": {stores: {spec.volumes.0.image.pullPolicy: null, spec.volumes.0.image.reference: null, spec.volumes.0.name: null}}
    "1.31": {stores: {spec.volumes.0.image.pullPolicy: null, spec.volumes.0.image.reference: null, spec.volumes.0.name: null}}
    "1.29": {warns: ['unknown field "spec.volumes[0].image"'], stores: {spec.volumes.0.image.pullPolicy: null, spec.volumes.0.image.reference: null}}
- new: {spec.volumes: [{name: v, image: {reference: b, pullPolicy: Never}}], container.volumeMounts: [{name: v, mountPath: /v}, {name: v, mountPath: /v}]}
  by_version:
    "1.34": {stores: {spec.containers.0.volumeMounts.0.mountPath: null, spec.containers.0.volumeMounts.0.name: null, spec.containers.0.volumeMounts.1.mountPath: null, spec.containers.0.volumeMounts.1.name: null, spec.volumes.0.image.pullPolicy: null, spec.volumes.0.image.reference: null, spec.volumes.0.name: null}}
    "1.31": {stores: {spec.containers.0.volumeMounts.0.mountPath: null, spec.containers.0.volumeMounts.0.name: null, spec.containers.0.volumeMounts.1.mountPath: null, spec.containers.0.volumeMounts.1.name: null, spec.volumes.0.image.pullPolicy: null, spec.volumes.0.image.reference: null, spec.volumes.0.name: null}}
    "1.29": {refused: ['spec.containers[0].volumeMounts[1].mountPath: Invalid value']}
- new: {spec.volumes: [{name: v, image: {reference: b, pullPolicy: Never}}], container.volumeMounts: [{mountPath: /v}]}
  refused:
  - 'spec.containers[0].volumeMounts[0].name: Not found'
  - 'spec.containers[0].volumeMounts[0].name: Required value'
- new: {spec.volumes: [{name: v, image: {reference: b, pullPolicy: Never}}], container.volumeMounts: [{name: v}]}
  by_version:
    "1.34": {stores: {spec.containers.0.volumeMounts.0.name: null, spec.volumes.0.image.pullPolicy: null, spec.volumes.0.image.reference: null, spec.volumes.0.name: null}}
    "1.31": {stores: {spec.containers.0.volumeMounts.0.name: null, spec.volumes.0.image.pullPolicy: null, spec.volumes.0.image.reference: null, spec.volumes.0.name: null}}
    "1.29": {refused: ['spec.containers[0].volumeMounts[0].mountPath: Required value']}
- new: {spec.volumes: [{name: v, image: {reference: b}}, {name: w}], spec.initContainers: [{name: i, image: a, volumeMounts: [{name: v, mountPath: /v}, {name: w, mountPath: /w}]}]}
  by_version:
    "1.34": {stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File, spec.initContainers.0.volumeMounts.0.mountPath: /w, spec.initContainers.0.volumeMounts.0.name: w, spec.initContainers.0.volumeMounts.1.mountPath: null, spec.initContainers.0.volumeMounts.1.name: null, spec.volumes.0.image.reference: null, spec.volumes.0.name: w, spec.volumes.1.name: null}}
    "1.31": {stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File, spec.initContainers.0.volumeMounts.0.mountPath: /w, spec.initContainers.0.volumeMounts.0.name: w, spec.initContainers.0.volumeMounts.1.mountPath: null, spec.initContainers.0.volumeMounts.1.name: null, spec.volumes.0.image.reference: null, spec.volumes.0.name: w, spec.volumes.1.name: null}}
    "1.29": {warns: ['unknown field "spec.volumes[0].image"'], stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File, spec.volumes.0.image.reference: null}}
- new: {spec.volumes: [{name: v, image: {reference: b}}, {name: w, emptyDir: {sizeLimit: '-1'}}], spec.initContainers: [{name: i, image: a, volumeMounts: [{name: v, mountPath: /v}, {name: w, mountPath: /w}]}]}
  by_version:
    "1.34": {refused: ['spec.initContainers[0].volumeMounts[0].name: Not found', 'spec.volumes[0].emptyDir.sizeLimit: Forbidden']}
    "1.31": {refused: ['spec.initContainers[0].volumeMounts[0].name: Not found', 'spec.volumes[0].emptyDir.sizeLimit: Forbidden']}
    "1.29": {refused: ['spec.initContainers[0].volumeMounts[1].name: Not found', 'spec.volumes[1].emptyDir.sizeLimit: Forbidden']}
- new: {spec.volumes: [{name: v, image: {reference: b}}, {name: w, emptyDir: {sizeLimit: 1Gi}}]}
  by_version:
    "1.34": {stores: {spec.volumes.0.emptyDir.sizeLimit: 1Gi, spec.volumes.0.image.reference: null, spec.volumes.0.name: w, spec.volumes.1.emptyDir.sizeLimit: null, spec.volumes.1.name: null}}
    "1.31": {stores: {spec.volumes.0.emptyDir.sizeLimit: 1Gi, spec.volumes.0.image.reference: null, spec.volumes.0.name: w, spec.volumes.1.emptyDir.sizeLimit: null, spec.volumes.1.name: null}}
    "1.29": {warns: ['unknown field "spec.volumes[0].image"'], stores: {spec.volumes.0.image.reference: null}}
- new: {spec.volumes: [{name: v, image: {reference: b}}, {name: w, emptyDir: {sizeLimit: 1Gi}}], spec.initContainers: [{name: i, image: a, volumeMounts: [{mountPath: /v}, {name: w, mountPath: /w}]}]}
  refused:
  - 'spec.initContainers[0].volumeMounts[0].name: Not found'
  - 'spec.initContainers[0].volumeMounts[0].name: Required value'
- new: {spec.volumes: [{name: v, image: {reference: b}}, {name: w, emptyDir: {sizeLimit: 1Gi}}], spec.initContainers: [{name: i, image: a, volumeMounts: [{name: v, mountPath: /v}, {name: w}]}]}
  by_version:
    "1.34": {refused: ['spec.initContainers[0].volumeMounts[0].mountPath: Required value']}
    "1.31": {refused: ['spec.initContainers[0].volumeMounts[0].mountPath: Required value']}
    "1.29": {refused: ['spec.initContainers[0].volumeMounts[1].mountPath: Required value']}
- new: {spec.volumes: [{name: v}], container.volumeMounts: [{name: v, mountPath: /v, subPath: /../Bad_%, mountPropagation: Bidirectional}], container.securityContext.privileged: true}
  refused: ['spec.containers[0].volumeMounts.subPath: Invalid value']
- new: {spec.volumes: [{name: v}], container.volumeMounts: [{name: v, mountPath: /v, subPath: a, mountPropagation: ''}], container.securityContext.privileged: true}
  refused: ['spec.containers[0].volumeMounts.mountPropagation: Unsupported value']
- new: {spec.volumes: [{name: v}], container.volumeMounts: [{name: v, mountPath: /v, subPath: a, mountPropagation: Bidirectional}]}
  refused: ['spec.containers[0].volumeMounts.mountPropagation: Forbidden']
- new: {spec.volumes: [{name: v}], container.volumeMounts: [{name: v, mountPath: /v, subPathExpr: /../Bad_%, readOnly: true, recursiveReadOnly: Enabled, mountPropagation: None}]}
  refused: ['spec.containers[0].volumeMounts.subPathExpr: Invalid value']
- new: {spec.volumes: [{name: v}], container.volumeMounts: [{name: v, mountPath: /v, subPathExpr: a, readOnly: true, recursiveReadOnly: '', mountPropagation: None}]}
  by_version:
    "1.34": {refused: ['spec.containers[0].volumeMounts.recursiveReadOnly: Unsupported value']}
    "1.31": {refused: ['spec.containers[0].volumeMounts.recursiveReadOnly: Unsupported value']}
    "1.29": {warns: ['unknown field "spec.containers[0].volumeMounts[0].recursiveReadOnly"'], stores: {spec.containers.0.volumeMounts.0.recursiveReadOnly: null}}
- new: {spec.volumes: [{name: v}], container.volumeMounts: [{name: v, mountPath: /v, subPathExpr: a, subPath: a, recursiveReadOnly: IfPossible}]}
  by_version:
    "1.34": {refused: ['spec.containers[0].volumeMounts.recursiveReadOnly: Forbidden', 'spec.containers[0].volumeMounts[0].subPathExpr: Invalid value']}
    "1.31": {refused: ['spec.containers[0].volumeMounts.recursiveReadOnly: Forbidden', 'spec.containers[0].volumeMounts[0].subPathExpr: Invalid value']}
    "1.29": {refused: ['spec.containers[0].volumeMounts[0].subPathExpr: Invalid value']}
- new: {spec.volumes: [{name: v}], container.volumeDevices: [{name: v, devicePath: /v}]}
  refused: ['spec.containers[0].volumeDevices[0].name: Invalid value']
- new: {spec.volumes: [{name: v, persistentVolumeClaim: {}}], container.volumeDevices: [{name: v, devicePath: /v}]}
  refused:
  - 'spec.containers[0].volumeDevices[0].name: Not found'
  - 'spec.volumes[0].persistentVolumeClaim.claimName: Required value'
- new: {spec.volumes: [{name: v, persistentVolumeClaim: {claimName: c}}], container.volumeDevices: [{name: v, devicePath: /v}, {name: v, devicePath: /v}]}
  refused:
  - 'spec.containers[0].volumeDevices[1].devicePath: Invalid value'
  - 'spec.containers[0].volumeDevices[1].name: Invalid value'
- new: {spec.volumes: [{name: v, persistentVolumeClaim: {claimName: c}}], container.volumeDevices: [{devicePath: /v}]}
  refused:
  - 'spec.containers[0].volumeDevices[0].name: Not found'
  - 'spec.containers[0].volumeDevices[0].name: Required value'
- new: {spec.volumes: [{name: v, persistentVolumeClaim: {claimName: c}}], container.volumeDevices: [{name: v}]}
  refused: ['spec.containers[0].volumeDevices[0].devicePath: Required value']
- new: {spec.volumes: [{name: v, persistentVolumeClaim: {claimName: c}}], container.volumeDevices: [{name: v, devicePath: /../Bad_%}]}
  refused: ['spec.containers[0].volumeDevices[0].devicePath: Invalid value']
- new: {spec.volumes: [{name: v}], container.volumeDevices: [{name: v, devicePath: /v}], container.volumeMounts: [{name: v}]}
  refused:
  - 'spec.containers[0].volumeDevices[0].name: Invalid value'
  - 'spec.containers[0].volumeMounts[0].mountPath: Required value'
  - 'spec.containers[0].volumeMounts[0].name: Invalid value'
- new: {spec.volumes: [{name: v, hostPath: {type: File}}]}
  refused: ['spec.volumes[0].hostPath.path: Required value']
- new: {spec.volumes: [{name: v, hostPath: {path: /../Bad_%, type: File}}]}
  refused: ['spec.volumes[0].hostPath.path: Invalid value']
- new: {spec.volumes: [{name: v, hostPath: {path: /a}}]}
  stores: {spec.volumes.0.hostPath.type: ''}
- new: {spec.volumes: [{name: v, hostPath: {path: /a, type: /../Bad_%}}]}
  refused: ['spec.volumes[0].hostPath.type: Unsupported value']
- new: {spec.volumes: [{name: v, gitRepo: {directory: d}}]}
  refused: ['spec.volumes[0].gitRepo.repository: Required value']
- new: {spec.volumes: [{name: v, gitRepo: {repository: r}}]}
  by_version:
    "1.34": {warns: ['spec.volumes[0].gitRepo: deprecated in v1.11, and disabled by default in v1.33+']}
    "1.31": {warns: ['spec.volumes[0].gitRepo: deprecated in v1.11']}
    "1.29": {warns: ['spec.volumes[0].gitRepo: deprecated in v1.11']}
- new: {spec.volumes: [{name: v, gitRepo: {repository: r, directory: /../Bad_%}}]}
  refused: ['spec.volumes[0].gitRepo.directory: Invalid value']
- new: {spec.volumes: [{name: v, secret: {defaultMode: 1, items: [{key: a, path: p, mode: 1}]}}]}
  refused: ['spec.volumes[0].secret.secretName: Required value']
- new: {spec.volumes: [{name: v, secret: {secretName: s, defaultMode: -1, items: [{key: a, path: p, mode: 1}]}}]}
  refused: ['spec.volumes[0].secret.defaultMode: Invalid value']
- new: {spec.volumes: [{name: v, secret: {secretName: s, defaultMode: 1, items: [{path: p, mode: 1}]}}]}
  refused: ['spec.volumes[0].secret.items[0].key: Required value']
- new: {spec.volumes: [{name: v, secret: {secretName: s, defaultMode: 1, items: [{key: a, mode: 1}]}}]}
  refused: ['spec.volumes[0].secret.items[0].path: Required value']
- new: {spec.volumes: [{name: v, secret: {secretName: s, defaultMode: 1, items: [{key: a, path: /../Bad_%, mode: 1}]}}]}
  refused: ['spec.volumes[0].secret.items[0].path: Invalid value']
- new: {spec.volumes: [{name: v, secret: {secretName: s, defaultMode: 1, items: [{key: a, path: p, mode: -1}]}}]}
  refused: ['spec.volumes[0].secret.items[0].mode: Invalid value']
- new: {spec.volumes: [{name: v, configMap: {name: s, items: [{key: a, path: p}, {key: b, path: p/q}]}}]}
  by_version:
    "1.34": {warns: ['volume "v" (ConfigMap "s"): overlapping paths: "p/q" with "p"'], stores: {spec.volumes.0.configMap.defaultMode: 420}}
    "1.31": {stores: {spec.volumes.0.configMap.defaultMode: 420}}
    "1.29": {stores: {spec.volumes.0.configMap.defaultMode: 420}}
- new: {spec.volumes: [{name: v, configMap: {name: s}}]}
  stores: {spec.volumes.0.configMap.defaultMode: 420}
- new: {spec.volumes: [{name: v, configMap: {name: s, items: [{key: b, path: p/q}]}}]}
  stores: {spec.volumes.0.configMap.defaultMode: 420}
- new: {spec.volumes: [{name: v, configMap: {name: s, items: [{path: p}, {key: b, path: p/q}]}}]}
  refused: ['spec.volumes[0].configMap.items[0].key: Required value']
- new: {spec.volumes: [{name: v, configMap: {name: s, items: [{key: a, path: p}]}}]}
  stores: {spec.volumes.0.configMap.defaultMode: 420}
- new: {spec.volumes: [{name: v, configMap: {name: s, items: [{key: a, path: p}, {key: b}]}}]}
  refused: ['spec.volumes[0].configMap.items[1].path: Required value']
- new: {spec.volumes: [{name: v, configMap: {name: s, items: [{key: a, path: p}, {key: b, path: /../Bad_%}]}}]}
  refused: ['spec.volumes[0].configMap.items[1].path: Invalid value']
- new: {spec.volumes: [{name: v, downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.name}}]}}]}
  stores: {spec.volumes.0.downwardAPI.defaultMode: 420, spec.volumes.0.downwardAPI.items.0.fieldRef.apiVersion: v1}
- new: {spec.volumes: [{downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.name}}]}}]}
  refused: ['spec.volumes[0].name: Required value']
- new: {spec.volumes: [{name: v, downwardAPI: {}}]}
  stores: {spec.volumes.0.downwardAPI.defaultMode: 420}
- new: {spec.volumes: [{name: v, downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.name}}, {path: p, fieldRef: {fieldPath: metadata.name}}]}}]}
  by_version:
    "1.34": {warns: ['volume "v" (DownwardAPI): overlapping paths: "p" with "p"'], stores: {spec.volumes.0.downwardAPI.defaultMode: 420, spec.volumes.0.downwardAPI.items.0.fieldRef.apiVersion: v1, spec.volumes.0.downwardAPI.items.1.fieldRef.apiVersion: v1}}
    "1.31": {stores: {spec.volumes.0.downwardAPI.defaultMode: 420, spec.volumes.0.downwardAPI.items.0.fieldRef.apiVersion: v1, spec.volumes.0.downwardAPI.items.1.fieldRef.apiVersion: v1}}
    "1.29": {stores: {spec.volumes.0.downwardAPI.defaultMode: 420, spec.volumes.0.downwardAPI.items.0.fieldRef.apiVersion: v1, spec.volumes.0.downwardAPI.items.1.fieldRef.apiVersion: v1}}
- new: {spec.volumes: [{name: v, downwardAPI: {items: [{fieldRef: {fieldPath: metadata.name}}]}}]}
  refused: ['spec.volumes[0].downwardAPI.path: Required value']
- new: {spec.volumes: [{name: v, downwardAPI: {items: [{path: /../Bad_%, fieldRef: {fieldPath: metadata.name}}]}}]}
  refused: ['spec.volumes[0].downwardAPI.path: Invalid value']
- new: {spec.volumes: [{name: v, downwardAPI: {items: [{path: p}]}}]}
  refused: ['spec.volumes[0].downwardAPI: Required value']
- new: {spec.volumes: [{name: v, downwardAPI: {items: [{path: p, fieldRef: {}}]}}]}
  refused: ['spec.volumes[0].downwardAPI.fieldRef.fieldPath: Required value']
- new: {spec.volumes: [{name: v, downwardAPI: {items: [{path: p, fieldRef: {fieldPath: 10.0.0.1}}]}}]}
  refused: ['spec.volumes[0].downwardAPI.fieldRef.fieldPath: Invalid value']
- new: {spec.volumes: [{name: v, downwardAPI: {items: [{path: p, fieldRef: {fieldPath: spec.nodeName}}]}}]}
  refused: ['spec.volumes[0].downwardAPI.fieldRef.fieldPath: Unsupported value']
- new: {spec.volumes: [{name: v, downwardAPI: {items: [{path: p, resourceFieldRef: {containerName: main, resource: limits.cpu}}]}}]}
  stores: {spec.volumes.0.downwardAPI.defaultMode: 420, spec.volumes.0.downwardAPI.items.0.resourceFieldRef.divisor: '0'}
- new: {spec.volumes: [{name: v, downwardAPI: {items: [{path: p, resourceFieldRef: {containerName: main, resource: limits.cpu}, fieldRef: {}}]}}]}
  refused:
  - 'spec.volumes[0].downwardAPI.fieldRef.fieldPath: Required value'
  - 'spec.volumes[0].downwardAPI: Invalid value'
- new: {spec.volumes: [{name: v, downwardAPI: {items: [{path: p, resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}]}}]}
  refused: ['spec.volumes[0].downwardAPI.resourceFieldRef.containerName: Required value']
- new: {spec.volumes: [{name: v, downwardAPI: {items: [{path: p, resourceFieldRef: {containerName: main, divisor: 1Mi}}]}}]}
  refused: ['spec.volumes[0].downwardAPI.resourceFieldRef.resource: Required value']
- new: {spec.volumes: [{name: v, downwardAPI: {items: [{path: p, resourceFieldRef: {containerName: main, resource: limits.memory, divisor: '5'}}]}}]}
  refused: ['spec.volumes[0].downwardAPI.resourceFieldRef.divisor: Invalid value']
- new: {spec.volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: a, path: p}]}}, {configMap: {name: c, items: [{key: a, path: p/q}]}}]}}]}
  by_version:
    "1.34": {warns: ['volume "v" (Projected): overlapping paths: "p/q" (ConfigMap "c") with "p" (Secret "s")'], stores: {spec.volumes.0.projected.defaultMode: 420}}
    "1.31": {stores: {spec.volumes.0.projected.defaultMode: 420}}
    "1.29": {stores: {spec.volumes.0.projected.defaultMode: 420}}
- new: {spec.volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: a, path: p}, {key: a, path: p}]}}, {configMap: {name: c, items: [{key: a, path: p/q}]}}]}}]}
  refused: ['spec.volumes[0].projected: Invalid value']
- new: {spec.volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{path: p}]}}, {configMap: {name: c, items: [{key: a, path: p/q}]}}]}}]}
  refused: ['spec.volumes[0].projected.sources[0].secret.items[0].key: Required value']
- new: {spec.volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: a}]}}, {configMap: {name: c, items: [{key: a, path: p/q}]}}]}}]}
  refused: ['spec.volumes[0].projected.sources[0].secret.items[0].path: Required value']
- new: {spec.volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: a, path: /../Bad_%}]}}, {configMap: {name: c, items: [{key: a, path: p/q}]}}]}}]}
  refused: ['spec.volumes[0].projected.sources[0].secret.items[0].path: Invalid value']
- new: {spec.volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: a, path: p}]}}]}}]}
  stores: {spec.volumes.0.projected.defaultMode: 420}
- new: {spec.volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: a, path: p}]}}, {configMap: {name: c, items: [{path: p/q}]}}]}}]}
  refused: ['spec.volumes[0].projected.sources[1].configMap.items[0].key: Required value']
- new: {spec.volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: a, path: p}]}}, {configMap: {name: c, items: [{key: a}]}}]}}]}
  refused: ['spec.volumes[0].projected.sources[1].configMap.items[0].path: Required value']
- new: {spec.volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: a, path: p}]}}, {configMap: {name: c, items: [{key: a, path: /../Bad_%}]}}]}}]}
  refused: ['spec.volumes[0].projected.sources[1].configMap.items[0].path: Invalid value']
- new: {spec.volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: p, expirationSeconds: 600}}, {downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.uid}}]}}, {serviceAccountToken: {path: p, expirationSeconds: 600}}]}}], spec.serviceAccountName: s}
  by_version:
    "1.34": {warns: ['volume "v" (Projected): overlapping paths: "p" (DownwardAPI) with "p" (ServiceAccountToken)', 'volume "v" (Projected): overlapping paths: "p" (ServiceAccountToken) with "p" (DownwardAPI)', 'volume "v" (Projected): overlapping paths: "p" (ServiceAccountToken) with "p" (ServiceAccountToken)'], stores: {spec.serviceAccount: s, spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.1.downwardAPI.items.0.fieldRef.apiVersion: v1}}
    "1.31": {stores: {spec.serviceAccount: s, spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.1.downwardAPI.items.0.fieldRef.apiVersion: v1}}
    "1.29": {stores: {spec.serviceAccount: s, spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.1.downwardAPI.items.0.fieldRef.apiVersion: v1}}
- new: {spec.volumes: [{name: v, projected: {sources: [{downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.uid}}]}}]}}], spec.serviceAccountName: s}
  stores: {spec.serviceAccount: s, spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.0.downwardAPI.items.0.fieldRef.apiVersion: v1}
- new: {spec.volumes: [{name: v, projected: {sources: [{serviceAccountToken: {expirationSeconds: 600}}, {downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.uid}}]}}]}}], spec.serviceAccountName: s}
  refused: ['spec.volumes[0].projected.path: Required value']
- new: {spec.volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: /../Bad_%, expirationSeconds: 600}}, {downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.uid}}]}}]}}], spec.serviceAccountName: s}
  by_version:
    "1.34": {refused: ['spec.volumes[0].projected.path: Invalid value']}
    "1.31": {refused: ['spec.volumes[0].projected.path: Invalid value']}
    "1.29": {stores: {spec.serviceAccount: s, spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.1.downwardAPI.items.0.fieldRef.apiVersion: v1}}
- new: {spec.volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: p}}, {downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.uid}}]}}]}}], spec.serviceAccountName: s}
  by_version:
    "1.34": {warns: ['volume "v" (Projected): overlapping paths: "p" (DownwardAPI) with "p" (ServiceAccountToken)'], stores: {spec.serviceAccount: s, spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.0.serviceAccountToken.expirationSeconds: 3600, spec.volumes.0.projected.sources.1.downwardAPI.items.0.fieldRef.apiVersion: v1}}
    "1.31": {stores: {spec.serviceAccount: s, spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.0.serviceAccountToken.expirationSeconds: 3600, spec.volumes.0.projected.sources.1.downwardAPI.items.0.fieldRef.apiVersion: v1}}
    "1.29": {stores: {spec.serviceAccount: s, spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.0.serviceAccountToken.expirationSeconds: 3600, spec.volumes.0.projected.sources.1.downwardAPI.items.0.fieldRef.apiVersion: v1}}
- new: {spec.volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: p, expirationSeconds: 0}}, {downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.uid}}]}}]}}], spec.serviceAccountName: s}
  refused: ['spec.volumes[0].projected.sources[0].serviceAccountToken.expirationSeconds: Invalid value']
- new: {spec.volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: p, expirationSeconds: 600}}]}}], spec.serviceAccountName: s}
  stores: {spec.serviceAccount: s, spec.volumes.0.projected.defaultMode: 420}
- new: {spec.volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: p, expirationSeconds: 600}}, {downwardAPI: {items: [{path: p}]}}]}}], spec.serviceAccountName: s}
  refused: ['spec.volumes[0].projected.sources[1].downwardAPI: Required value']
- new: {spec.volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: p, expirationSeconds: 600}}, {downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.uid}}]}}]}}]}
  refused: ['spec.volumes[0].projected.sources[0].serviceAccountToken: Forbidden']
- new: {spec.volumes: [{projected: {sources: [{secret: {name: s}, configMap: {name: c}}]}}]}
  refused: ['spec.volumes[0].name: Required value', 'spec.volumes[0].projected.sources[0]: Forbidden']
- new: {spec.volumes: [{name: v, projected: {sources: [{secret: {}, configMap: {name: c}}]}}]}
  refused:
  - 'spec.volumes[0].projected.sources[0].secret.name: Required value'
  - 'spec.volumes[0].projected.sources[0]: Forbidden'
- new: {spec.volumes: [{name: v, projected: {sources: [{secret: {name: s}, configMap: {}}]}}]}
  refused:
  - 'spec.volumes[0].projected.sources[0].configMap.name: Required value'
  - 'spec.volumes[0].projected.sources[0]: Forbidden'
- new: {spec.volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {path: p}}]}}]}
  by_version:
    "1.34": {warns: [volume "v" (Projected) has no sources provided], stores: {spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.0.clusterTrustBundle.path: null}}
    "1.31": {stores: {spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.0.clusterTrustBundle.path: null}}
    "1.29": {stores: {spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.0.clusterTrustBundle.path: null}}
- new: {spec.volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {name: s}}]}}]}
  by_version:
    "1.34": {warns: [volume "v" (Projected) has no sources provided], stores: {spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.0.clusterTrustBundle.name: null}}
    "1.31": {stores: {spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.0.clusterTrustBundle.name: null}}
    "1.29": {stores: {spec.volumes.0.projected.defaultMode: 420, spec.volumes.0.projected.sources.0.clusterTrustBundle.name: null}}
- new: {spec.volumes: [{name: v, csi: {nodePublishSecretRef: {name: s}}}]}
  refused: ['spec.volumes[0].csi.driver: Invalid value', 'spec.volumes[0].csi.driver: Required value']
- new: {spec.volumes: [{name: v, csi: {driver: $LONG, nodePublishSecretRef: {name: s}}}]}
  refused: ['spec.volumes[0].csi.driver: Invalid value', 'spec.volumes[0].csi.driver: Too long']
- new: {spec.volumes: [{name: v, csi: {driver: d}}]}
- new: {spec.volumes: [{name: v, csi: {driver: d, nodePublishSecretRef: {}}}]}
  refused: ['spec.volumes[0].csi.nodePublishSecretRef.name: Required value']
- new: {spec.volumes: [{name: v, csi: {driver: d, nodePublishSecretRef: {name: /../Bad_%}}}]}
  refused: ['spec.volumes[0].csi.name: Invalid value']
- new: {spec.volumes: [{name: v, ephemeral: {volumeClaimTemplate: {metadata: {name: x, labels: {a: b}}}}}]}
  refused:
  - 'spec.volumes[0].ephemeral.volumeClaimTemplate.metadata.name: Forbidden'
  - 'spec.volumes[0].ephemeral.volumeClaimTemplate.spec.accessModes: Required value'
  - 'spec.volumes[0].ephemeral.volumeClaimTemplate.spec.resources[storage]: Required value'
- new: {spec.volumes: [{name: v, ephemeral: {}}, {name: w, persistentVolumeClaim: {claimName: row-v}}]}
  refused:
  - 'spec.volumes[0].ephemeral.volumeClaimTemplate: Required value'
  - 'spec.volumes[1].persistentVolumeClaim.claimName: Invalid value'
- new: {spec.volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1500m}}}}}}]}
  warns: ['spec.volumes[0].ephemeral.volumeClaimTemplate.spec.resources.requests[storage]: fractional byte value "1500m" is invalid, must be an integer']
  stores: {spec.volumes.0.ephemeral.volumeClaimTemplate.spec.volumeMode: Filesystem}
- new: {spec.volumes: [{name: v, nfs: {path: /a}}]}
  refused: ['spec.volumes[0].nfs.server: Required value']
- new: {spec.volumes: [{name: v, nfs: {server: s}}]}
  refused: ['spec.volumes[0].nfs.path: Invalid value', 'spec.volumes[0].nfs.path: Required value']
- new: {spec.volumes: [{name: $LONG, iscsi: {targetPortal: t, iqn: 'iqn.2001-04.com.example:a', lun: 1, initiatorName: 'iqn.2001-04.com.example:b', chapAuthSession: true, secretRef: {name: s}}}]}
  refused: ['spec.volumes[0].name: Invalid value']
- new: {spec.volumes: [{name: v, iscsi: {targetPortal: t, iqn: 'iqn.2001-04.com.example:a', initiatorName: 'iqn.2001-04.com.example:b', chapAuthSession: true, secretRef: {name: s}}}]}
  stores: {spec.volumes.0.iscsi.iscsiInterface: default, spec.volumes.0.iscsi.lun: 0}
- new: {spec.volumes: [{name: v, iscsi: {targetPortal: t, iqn: 'iqn.2001-04.com.example:a', lun: -1, initiatorName: 'iqn.2001-04.com.example:b', chapAuthSession: true, secretRef: {name: s}}}]}
  refused: ['spec.volumes[0].iscsi.lun: Invalid value']
- new: {spec.volumes: [{name: v, iscsi: {targetPortal: t, iqn: 'iqn.2001-04.com.example:a', lun: 1, chapAuthSession: true, secretRef: {name: s}}}]}
  stores: {spec.volumes.0.iscsi.iscsiInterface: default}
- new: {spec.volumes: [{name: v, iscsi: {targetPortal: t, iqn: 'iqn.2001-04.com.example:a', lun: 1, initiatorName: '', chapAuthSession: true, secretRef: {name: s}}}]}
  refused: ['spec.volumes[0].iscsi.initiatorname: Invalid value']
- new: {spec.volumes: [{name: v, iscsi: {targetPortal: t, iqn: 'iqn.2001-04.com.example:a', lun: 1, initiatorName: 'iqn.2001-04.com.example:b', chapAuthSession: false, secretRef: {name: s}}}]}
  stores: {spec.volumes.0.iscsi.chapAuthSession: null, spec.volumes.0.iscsi.iscsiInterface: default}
- new: {spec.volumes: [{name: v, iscsi: {targetPortal: t, iqn: 'iqn.2001-04.com.example:a', lun: 1, initiatorName: 'iqn.2001-04.com.example:b', chapAuthSession: true}}]}
  refused: ['spec.volumes[0].iscsi.secretRef: Required value']
- new: {spec.volumes: [{fc: {targetWWNs: [a], lun: 1}}]}
  refused: ['spec.volumes[0].name: Required value']
- new: {spec.volumes: [{name: v, fc: {lun: 1}}]}
  refused: ['spec.volumes[0].fc.targetWWNs: Required value']
- new: {spec.volumes: [{name: v, fc: {targetWWNs: [a]}}]}
  refused: ['spec.volumes[0].fc.lun: Required value']
- new: {spec.volumes: [{name: v, fc: {targetWWNs: [a], lun: -1}}]}
  refused: ['spec.volumes[0].fc.lun: Invalid value']
- new: {spec.volumes: [{fc: {targetWWNs: [a], wwids: [b]}}]}
  refused:
  - 'spec.volumes[0].fc.lun: Required value'
  - 'spec.volumes[0].fc.targetWWNs: Invalid value'
  - 'spec.volumes[0].name: Required value'
- new: {spec.volumes: [{name: v, fc: {wwids: [b]}}]}
- new: {spec.volumes: [{name: v, gcePersistentDisk: {partition: 1}}]}
  refused: ['spec.volumes[0].persistentDisk.pdName: Required value']
- new: {spec.volumes: [{name: v, gcePersistentDisk: {pdName: a, partition: 0}}]}
  stores: {spec.volumes.0.gcePersistentDisk.partition: null}
- new: {spec.volumes: [{name: v, gcePersistentDisk: {pdName: a, partition: -1}}]}
  refused: ['spec.volumes[0].persistentDisk.partition: Invalid value']
- new: {spec.volumes: [{name: v, awsElasticBlockStore: {partition: 1}}]}
  refused: ['spec.volumes[0].awsElasticBlockStore.volumeID: Required value']
- new: {spec.volumes: [{name: v, awsElasticBlockStore: {volumeID: a, partition: 0}}]}
  stores: {spec.volumes.0.awsElasticBlockStore.partition: null}
- new: {spec.volumes: [{name: v, awsElasticBlockStore: {volumeID: a, partition: -1}}]}
  refused: ['spec.volumes[0].awsElasticBlockStore.partition: Invalid value']
- new: {spec.volumes: [{name: v, flocker: {datasetName: a}}]}
  warns: ['spec.volumes[0].flocker: deprecated in v1.22, non-functional in v1.25+']
- new: {spec.volumes: [{name: v, flocker: {datasetName: a}}, {name: v, flocker: {datasetName: a}}]}
  refused: ['spec.volumes[1].name: Duplicate value']
- new: {spec.volumes: [{flocker: {datasetName: a}}]}
  refused: ['spec.volumes[0].name: Required value']
- new: {spec.volumes: [{name: /../Bad_%, flocker: {datasetName: a}}]}
  refused: ['spec.volumes[0].name: Invalid value']
- new: {spec.volumes: [{name: v, flocker: {}}]}
  refused: ['spec.volumes[0].flocker: Required value']
- new: {spec.volumes: [{name: v, flocker: {datasetName: /../Bad_%}}]}
  refused: ['spec.volumes[0].flocker.datasetName: Invalid value']
- new: {spec.volumes: [{name: w, cephfs: {monitors: [a]}}]}
  warns: ['spec.volumes[0].cephfs: deprecated in v1.28, non-functional in v1.31+']
- new: {spec.volumes: [{name: v, rbd: {image: a}}, {name: w, cephfs: {monitors: [a]}}]}
  refused: ['spec.volumes[0].rbd.monitors: Required value']
- new: {spec.volumes: [{name: v, rbd: {monitors: [a]}}, {name: w, cephfs: {monitors: [a]}}]}
  refused: ['spec.volumes[0].rbd.image: Required value']
- new: {spec.volumes: [{name: v, rbd: {monitors: [a], image: a}}]}
  warns: ['spec.volumes[0].rbd: deprecated in v1.28, non-functional in v1.31+']
  stores: {spec.volumes.0.rbd.keyring: /etc/ceph/keyring, spec.volumes.0.rbd.pool: rbd, spec.volumes.0.rbd.user: admin}
- new: {spec.volumes: [{name: v, rbd: {monitors: [a], image: a}}, {name: w, cephfs: {}}]}
  refused: ['spec.volumes[1].cephfs.monitors: Required value']
- new: {spec.volumes: [{name: v, storageos: {volumeName: a}}]}
  warns: ['spec.volumes[0].storageOS: deprecated in v1.22, non-functional in v1.25+']
- new: {spec.volumes: [{name: v, storageos: {}}]}
  refused: ['spec.volumes[0].storageos.volumeName: Required value']
- new: {spec.volumes: [{name: v, storageos: {volumeName: /../Bad_%}}]}
  refused: ['spec.volumes[0].storageos.volumeName: Invalid value']
- new: {spec.volumes: [{name: v, quobyte: {registry: 'a:1', volume: a}}]}
  warns: ['spec.volumes[0].quobyte: deprecated in v1.22, non-functional in v1.25+']
- new: {spec.volumes: [{name: v, quobyte: {volume: a}}]}
  refused: ['spec.volumes[0].quobyte.registry: Required value']
- new: {spec.volumes: [{name: v, quobyte: {registry: /../Bad_%, volume: a}}]}
  refused: ['spec.volumes[0].quobyte.registry: Invalid value']
- new: {spec.volumes: [{name: v, quobyte: {registry: 'a:1'}}]}
  refused: ['spec.volumes[0].quobyte.volume: Required value']
- new: {spec.volumes: [{name: v, flexVolume: {options: {kubernetes.io/a: b}}}]}
  refused:
  - 'spec.volumes[0].flexVolume.driver: Required value'
  - 'spec.volumes[0].flexVolume.options[kubernetes.io/a]: Invalid value'
