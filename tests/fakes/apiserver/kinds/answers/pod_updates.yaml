Pod:
- new: {}
  then: {spec.containers.0.image: ' a', metadata.annotations: {kubernetes.io/config.mirror: a}}
  refused:
  - 'metadata.annotations[kubernetes.io/config.mirror]: Forbidden'
  - 'metadata.annotations[kubernetes.io/config.mirror]: Invalid value'
  - 'spec.containers[0].image: Invalid value'
- new: {}
  then: {spec.activeDeadlineSeconds: 1, spec.containers.0.image: ' a'}
  refused: ['spec.containers[0].image: Invalid value']
- new: {spec.restartPolicy: OnFailure, status: {containerStatuses: [{name: main, state: {terminated: {exitCode: 0}}}]}}
  then: {status.containerStatuses: []}
- new: {spec.restartPolicy: OnFailure, status: {containerStatuses: [{name: main, state: {terminated: {exitCode: 0}}}]}}
  then: {status.containerStatuses: [{state: {running: {}}}]}
  stores: {status.containerStatuses.0.image: '', status.containerStatuses.0.imageID: '', status.containerStatuses.0.name: '', status.containerStatuses.0.ready: false, status.containerStatuses.0.restartCount: 0}
- new: {spec.restartPolicy: OnFailure, status: {containerStatuses: [{name: main, state: {terminated: {exitCode: 0}}}]}}
  then: {status.containerStatuses: [{name: main}]}
  refused: ['status.containerStatuses[0].state: Forbidden']
- new: {spec.activeDeadlineSeconds: 5}
  then: {container.image: b}
  by_version:
    "1.34": {stores: {metadata.generation: 2}}
    "1.31": {}
    "1.29": {}
- new: {spec.activeDeadlineSeconds: 5}
  then: {spec.activeDeadlineSeconds: 200000, container.image: b}
  refused: ['spec.activeDeadlineSeconds: Invalid value']
- new: {spec.activeDeadlineSeconds: 5}
  then: {spec.activeDeadlineSeconds: 0, container.image: b}
  refused: ['spec.activeDeadlineSeconds: Invalid value']
- new: {spec.activeDeadlineSeconds: 5}
  then: {spec.activeDeadlineSeconds: -1, container.image: b}
  refused: ['spec.activeDeadlineSeconds: Invalid value']
- new: {spec.activeDeadlineSeconds: 5}
  then: {spec.activeDeadlineSeconds: 4, container.image: ''}
  refused: ['spec.containers[0].image: Required value']
- new: {}
  then: {spec.initContainers: []}
- new: {}
  then: {spec.initContainers: [{name: i, image: a}, {name: i, image: a}]}
  refused: ['spec.initContainers: Forbidden', 'spec.initContainers[1].name: Duplicate value']
- new: {}
  then: {spec.initContainers: [{image: a}]}
  refused: ['spec.initContainers: Forbidden', 'spec.initContainers[0].name: Required value']
- new: {}
  then: {spec.initContainers: [{name: /../Bad_%, image: a}]}
  refused: ['spec.initContainers: Forbidden', 'spec.initContainers[0].name: Invalid value']
- new: {}
  then: {spec.initContainers: [{name: i}]}
  refused: ['spec.initContainers: Forbidden', 'spec.initContainers[0].image: Required value']
- new: {}
  then: {spec.tolerations.0.tolerationSeconds: 1, spec.tolerations.1.key: '', metadata.annotations: {container.apparmor.security.beta.kubernetes.io/main: unconfined}}
  refused:
  - 'metadata.annotations[container.apparmor.security.beta.kubernetes.io/main]: Forbidden'
  - 'spec.tolerations: Forbidden'
- new: {}
  then: {spec.tolerations.0.tolerationSeconds: 1, spec.tolerations.1.key: a}
  by_version:
    "1.34": {stores: {metadata.generation: 2, spec.tolerations.2.effect: NoExecute, spec.tolerations.2.key: node.kubernetes.io/unreachable, spec.tolerations.2.operator: Exists, spec.tolerations.2.tolerationSeconds: 300}}
    "1.31": {stores: {spec.tolerations.2.effect: NoExecute, spec.tolerations.2.key: node.kubernetes.io/unreachable, spec.tolerations.2.operator: Exists, spec.tolerations.2.tolerationSeconds: 300}}
    "1.29": {stores: {spec.tolerations.2.effect: NoExecute, spec.tolerations.2.key: node.kubernetes.io/unreachable, spec.tolerations.2.operator: Exists, spec.tolerations.2.tolerationSeconds: 300}}
- new: {spec.schedulingGates: [{name: a}], spec.nodeSelector: {a: b}}
  then: {spec.schedulingGates: [{name: a}]}
- new: {spec.schedulingGates: [{name: a}], spec.nodeSelector: {a: b}}
  then: {spec.nodeSelector: {c: d}, spec.schedulingGates: [{name: a}]}
  refused: ['spec.nodeSelector: Invalid value']
- new: {spec.schedulingGates: [{name: a}], spec.nodeSelector: {a: b}}
  then: {spec.nodeSelector: {a: b, c: d}}
  by_version:
    "1.34": {stores: {metadata.generation: 2}}
    "1.31": {}
    "1.29": {}
- new: {spec.schedulingGates: [{name: a}], spec.nodeSelector: {a: b}}
  then: {spec.nodeSelector: {a: b, c: d}, spec.schedulingGates: [{}]}
  refused: ['spec.schedulingGates[0].name: Forbidden', 'spec.schedulingGates[0]: Invalid value']
- new: {spec.schedulingGates: [{name: a}], spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}
  then: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: []}
  refused:
  - 'spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: Invalid value'
  - 'spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: Required value'
- new: {spec.schedulingGates: [{name: a}], spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}
  then: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{}]}
  refused: ['spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0]: Invalid value']
- new: {spec.schedulingGates: [{name: a}], spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}
  then: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}, {key: b}]}]}
  refused: ['spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[1].operator: Invalid value']
- new: {spec.volumes: [{name: v}]}
  then: {spec.ephemeralContainers: []}
  via: ephemeralcontainers
- new: {spec.volumes: [{name: v}]}
  then: {spec.ephemeralContainers: [{name: e, image: a, ports: []}, {name: g, image: a, lifecycle: {}}]}
  via: ephemeralcontainers
  refused:
  - 'spec.ephemeralContainers[0].ports: Forbidden'
  - 'spec.ephemeralContainers[1].lifecycle: Forbidden'
- new: {spec.volumes: [{name: v}]}
  then: {spec.ephemeralContainers: [{name: e, image: a, volumeMounts: [{name: v, mountPath: /v, subPath: a}]}]}
  via: ephemeralcontainers
  refused: ['spec.ephemeralContainers[0].volumeMounts[0].subPath: Forbidden']
- new: {spec.volumes: [{name: v}]}
  then: {spec.ephemeralContainers: [{name: e, image: a, ports: [{}], volumeMounts: [{name: v, mountPath: /v, subPath: a}]}]}
  via: ephemeralcontainers
  refused:
  - 'spec.ephemeralContainers[0].ports: Forbidden'
  - 'spec.ephemeralContainers[0].ports[0].containerPort: Required value'
  - 'spec.ephemeralContainers[0].volumeMounts[0].subPath: Forbidden'
- new: {spec.volumes: [{name: v}]}
  then: {spec.ephemeralContainers: [{name: e, image: a, ports: [{containerPort: -1}], volumeMounts: [{name: v, mountPath: /v, subPath: a}]}]}
  via: ephemeralcontainers
  refused:
  - 'spec.ephemeralContainers[0].ports: Forbidden'
  - 'spec.ephemeralContainers[0].ports[0].containerPort: Invalid value'
  - 'spec.ephemeralContainers[0].volumeMounts[0].subPath: Forbidden'
- new: {spec.volumes: [{name: v}]}
  then: {spec.ephemeralContainers: [{name: e, image: a, ports: [{containerPort: 1}]}]}
  via: ephemeralcontainers
  refused: ['spec.ephemeralContainers[0].ports: Forbidden']
- new: {spec.volumes: [{name: v}]}
  then: {spec.ephemeralContainers: [{name: e, image: a, ports: [{containerPort: 1}], volumeMounts: [{name: v, mountPath: /v, subPath: a}, {name: v, mountPath: /v, subPath: a}]}]}
  via: ephemeralcontainers
  refused:
  - 'spec.ephemeralContainers[0].ports: Forbidden'
  - 'spec.ephemeralContainers[0].volumeMounts[0].subPath: Forbidden'
  - 'spec.ephemeralContainers[0].volumeMounts[1].mountPath: Invalid value'
  - 'spec.ephemeralContainers[0].volumeMounts[1].subPath: Forbidden'
- new: {spec.volumes: [{name: v}]}
  then: {spec.ephemeralContainers: [{name: e, image: a, ports: [{containerPort: 1}], volumeMounts: [{mountPath: /v, subPath: a}]}]}
  via: ephemeralcontainers
  refused:
  - 'spec.ephemeralContainers[0].ports: Forbidden'
  - 'spec.ephemeralContainers[0].volumeMounts[0].name: Not found'
  - 'spec.ephemeralContainers[0].volumeMounts[0].name: Required value'
  - 'spec.ephemeralContainers[0].volumeMounts[0].subPath: Forbidden'
- new: {spec.volumes: [{name: v}]}
  then: {spec.ephemeralContainers: [{name: e, image: a, ports: [{containerPort: 1}], volumeMounts: [{name: v, subPath: a}]}]}
  via: ephemeralcontainers
  refused:
  - 'spec.ephemeralContainers[0].ports: Forbidden'
  - 'spec.ephemeralContainers[0].volumeMounts[0].mountPath: Required value'
  - 'spec.ephemeralContainers[0].volumeMounts[0].subPath: Forbidden'
- new: {container.resources: {requests: {cpu: '1'}, limits: {cpu: '2'}}}
  then: {container.name: main}
  via: resize
  by_version:
    "1.34": {}
    "1.31": {refused: [NotFound]}
    "1.29": {refused: [NotFound]}
- new: {container.resources: {requests: {cpu: '1'}, limits: {cpu: '2'}}}
  then: {container.resources: {limits: {cpu: '3'}}, container.name: main}
  via: resize
  by_version:
    "1.34": {stores: {metadata.generation: 2, spec.containers.0.resources.requests.cpu: '3'}}
    "1.31": {refused: [NotFound]}
    "1.29": {refused: [NotFound]}
- new: {container.resources: {requests: {cpu: '1'}, limits: {cpu: '2'}}}
  then: {container.resources: {requests: {Bad_!: '2'}, limits: {cpu: '3'}}, container.name: main}
  via: resize
  by_version:
    "1.34": {refused: ['spec.containers[0].resources.requests[Bad_!]: Invalid value', 'spec: Forbidden']}
    "1.31": {refused: [NotFound]}
    "1.29": {refused: [NotFound]}
- new: {container.resources: {requests: {cpu: '1'}, limits: {cpu: '2'}}}
  then: {container.resources: {requests: {cpu: '2'}}, container.name: main}
  via: resize
  by_version:
    "1.34": {refused: ['spec.containers[0].resources.limits: Forbidden']}
    "1.31": {refused: [NotFound]}
    "1.29": {refused: [NotFound]}
- new: {container.resources: {requests: {cpu: '1'}, limits: {cpu: '2'}}}
  then: {container.resources: {requests: {cpu: '2'}, limits: {cpu: '3'}}, container.name: ''}
  via: resize
  by_version:
    "1.34": {refused: ['spec.containers[0].name: Forbidden', 'spec.containers[0].name: Required value']}
    "1.31": {refused: [NotFound]}
    "1.29": {refused: [NotFound]}
- new: {container.resources: {requests: {cpu: '1'}, limits: {cpu: '2'}}}
  then: {container.resources: {requests: {cpu: '2'}, limits: {cpu: '3'}}, container.name: /../Bad_%}
  via: resize
  by_version:
    "1.34": {refused: ['spec.containers[0].name: Forbidden', 'spec.containers[0].name: Invalid value']}
    "1.31": {refused: [NotFound]}
    "1.29": {refused: [NotFound]}
- new: {}
  then: {status.nominatedNodeName: a}
- new: {}
  then: {status.podIPs: [{ip: 010.0.0.1}, {ip: 'fd00::1'}], status.nominatedNodeName: a}
  by_version:
    "1.34": {warns: ['status.podIPs[0].ip: non-standard IP address "010.0.0.1" will be considered invalid in a future Kubernetes release: use "10.0.0.1"'], stores: {status.podIP: 010.0.0.1}}
    "1.31": {stores: {status.podIP: 010.0.0.1}}
    "1.29": {stores: {status.podIP: 010.0.0.1}}
- new: {}
  then: {status.podIPs: [{ip: 'FD00:0::1'}, {ip: 'fd00::1'}], status.nominatedNodeName: a}
  refused: ['status.podIPs: Invalid value']
- new: {}
  then: {status.podIPs: [{ip: 10.0.0.1}, {ip: 'fd00::1'}]}
  stores: {status.podIP: 10.0.0.1}
- new: {}
  then: {status.podIPs: [{ip: 10.0.0.1}, {ip: 'fd00::1'}], status.nominatedNodeName: /../Bad_%}
  refused: ['status.nominatedNodeName: Invalid value']
- new: {}
  then: {status.hostIP: 10.0.0.1, status.hostIPs: [{ip: 10.0.0.1}], status.observedGeneration: 1, status.qosClass: BestEffort, status.conditions: [{type: a, status: 'True'}]}
  cells: {Ready: 0/1, Status: Pending, Restarts: '0', IP: <none>, Node: <none>, Nominated Node: <none>, Readiness Gates: <none>}
- new: {}
  then: {status.hostIPs: [{ip: 10.0.0.1}], status.observedGeneration: 1, status.qosClass: BestEffort, status.conditions: [{type: a, status: 'True'}]}
  refused: ['status.hostIPs[0].ip: Invalid value']
- new: {}
  then: {status.hostIP: 10.0.0.1, status.observedGeneration: 1, status.qosClass: BestEffort, status.conditions: [{type: a, status: 'True'}]}
  by_version:
    "1.34": {}
    "1.31": {warns: [unknown field "status.observedGeneration"], stores: {status.observedGeneration: null}}
    "1.29": {warns: [unknown field "status.observedGeneration"], stores: {status.observedGeneration: null}}
- new: {}
  then: {status.hostIP: 10.0.0.1, status.hostIPs: [{}], status.observedGeneration: 1, status.qosClass: BestEffort, status.conditions: [{type: a, status: 'True'}]}
  refused: ['status.hostIPs[0].ip: Invalid value', 'status.hostIPs[0]: Invalid value']
- new: {}
  then: {status.hostIP: 10.0.0.1, status.hostIPs: [{ip: 10.0.0.1}], status.observedGeneration: 0, status.qosClass: BestEffort, status.conditions: [{type: a, status: 'True'}]}
  by_version:
    "1.34": {stores: {status.observedGeneration: null}}
    "1.31": {warns: [unknown field "status.observedGeneration"], stores: {status.observedGeneration: null}}
    "1.29": {warns: [unknown field "status.observedGeneration"], stores: {status.observedGeneration: null}}
- new: {}
  then: {status.hostIP: 10.0.0.1, status.hostIPs: [{ip: 10.0.0.1}], status.observedGeneration: -1, status.qosClass: BestEffort, status.conditions: [{type: a, status: 'True'}]}
  by_version:
    "1.34": {refused: ['status.observedGeneration: Invalid value']}
    "1.31": {warns: [unknown field "status.observedGeneration"], stores: {status.observedGeneration: null}}
    "1.29": {warns: [unknown field "status.observedGeneration"], stores: {status.observedGeneration: null}}
- new: {}
  then: {status.hostIP: 10.0.0.1, status.hostIPs: [{ip: 10.0.0.1}], status.observedGeneration: 1, status.qosClass: /../Bad_%, status.conditions: [{type: a, status: 'True'}]}
  by_version:
    "1.34": {refused: ['status.qosClass: Invalid value']}
    "1.31": {warns: [unknown field "status.observedGeneration"], stores: {status.observedGeneration: null}}
    "1.29": {warns: [unknown field "status.observedGeneration"], stores: {status.observedGeneration: null}}
- new: {}
  then: {status.hostIP: 10.0.0.1, status.hostIPs: [{ip: 10.0.0.1}], status.observedGeneration: 1, status.qosClass: BestEffort, status.conditions: [{status: 'True'}]}
  by_version:
    "1.34": {refused: ['status.conditions[0].Type: Invalid value']}
    "1.31": {refused: ['metadata.conditions[0].Type: Invalid value']}
    "1.29": {refused: ['metadata.conditions[0].Type: Invalid value']}
- new: {}
  then: {status.phase: Running, status.podIP: 10.0.0.1, status.containerStatuses: [{name: main, restartCount: 1, state: {terminated: {exitCode: 1, signal: 9}}}]}
  cells: {Ready: 0/1, Status: 'Signal:9', Restarts: '1', IP: 10.0.0.1, Node: <none>, Nominated Node: <none>, Readiness Gates: <none>}
- new: {}
  then: {status.phase: Running, status.podIP: 'FD00:0::1', status.containerStatuses: [{name: main, restartCount: 1, state: {terminated: {exitCode: 1, signal: 9}}}]}
  by_version:
    "1.34": {warns: ['status.podIPs[0].ip: IPv6 address "FD00:0::1" should be in RFC 5952 canonical format ("fd00::1")'], stores: {status.containerStatuses.0.image: '', status.containerStatuses.0.imageID: '', status.containerStatuses.0.ready: false, status.podIPs.0.ip: 'FD00:0::1'}}
    "1.31": {stores: {status.containerStatuses.0.image: '', status.containerStatuses.0.imageID: '', status.containerStatuses.0.ready: false, status.podIPs.0.ip: 'FD00:0::1'}}
    "1.29": {stores: {status.containerStatuses.0.image: '', status.containerStatuses.0.imageID: '', status.containerStatuses.0.ready: false, status.podIPs.0.ip: 'FD00:0::1'}}
- new: {}
  then: {status.phase: Running, status.podIP: 10.0.0.1}
  stores: {status.podIPs.0.ip: 10.0.0.1}
- new: {}
  then: {status.phase: Running, status.podIP: 10.0.0.1, status.containerStatuses: [{name: main, restartCount: 1, state: {terminated: {exitCode: 1, signal: 0}}}]}
  stores: {status.containerStatuses.0.image: '', status.containerStatuses.0.imageID: '', status.containerStatuses.0.ready: false, status.containerStatuses.0.state.terminated.signal: null, status.podIPs.0.ip: 10.0.0.1}
- new: {spec.initContainers: [{name: i, image: a}, {name: s, image: a, restartPolicy: Always}], spec.readinessGates: [{conditionType: a}]}
  then: {status.initContainerStatuses: [{name: i, state: {terminated: {exitCode: 0}}}, {name: s, started: true, ready: true}]}
  cells: {Ready: 1/2, Status: Pending, Restarts: '0', IP: <none>, Node: <none>, Nominated Node: <none>, Readiness Gates: 0/1}
- new: {spec.initContainers: [{name: i, image: a}, {name: s, image: a, restartPolicy: Always}], spec.readinessGates: [{conditionType: a}]}
  then: {status.initContainerStatuses: [{name: s, started: true, ready: true}]}
  stores: {status.initContainerStatuses.0.image: '', status.initContainerStatuses.0.imageID: '', status.initContainerStatuses.0.restartCount: 0}
- new: {spec.initContainers: [{name: i, image: a}, {name: s, image: a, restartPolicy: Always}], spec.readinessGates: [{conditionType: a}]}
  then: {status.initContainerStatuses: [{state: {terminated: {exitCode: 0}}}, {name: s, started: true, ready: true}]}
  stores: {status.initContainerStatuses.0.image: '', status.initContainerStatuses.0.imageID: '', status.initContainerStatuses.0.name: '', status.initContainerStatuses.0.ready: false, status.initContainerStatuses.0.restartCount: 0, status.initContainerStatuses.1.image: '', status.initContainerStatuses.1.imageID: '', status.initContainerStatuses.1.restartCount: 0}
- new: {spec.initContainers: [{name: i, image: a}, {name: s, image: a, restartPolicy: Always}], spec.readinessGates: [{conditionType: a}]}
  then: {status.initContainerStatuses: [{name: i, state: {terminated: {}}}, {name: s, started: true, ready: true}]}
  stores: {status.initContainerStatuses.0.image: '', status.initContainerStatuses.0.imageID: '', status.initContainerStatuses.0.ready: false, status.initContainerStatuses.0.restartCount: 0, status.initContainerStatuses.0.state.terminated.exitCode: 0, status.initContainerStatuses.1.image: '', status.initContainerStatuses.1.imageID: '', status.initContainerStatuses.1.restartCount: 0}
- new: {spec.initContainers: [{name: i, image: a}, {name: s, image: a, restartPolicy: Always}], spec.readinessGates: [{conditionType: a}]}
  then: {status.initContainerStatuses: [{name: i, state: {terminated: {exitCode: 0}}}]}
  stores: {status.initContainerStatuses.0.image: '', status.initContainerStatuses.0.imageID: '', status.initContainerStatuses.0.ready: false, status.initContainerStatuses.0.restartCount: 0}
- new: {}
  then: {status.containerStatuses: [{name: main, state: {terminated: {reason: Completed}}}, {name: b, ready: true, state: {running: {}}}]}
  cells: {Ready: 1/1, Status: NotReady, Restarts: '0', IP: <none>, Node: <none>, Nominated Node: <none>, Readiness Gates: <none>}
- new: {}
  then: {status.containerStatuses: []}
- new: {}
  then: {status.containerStatuses: [{name: b, ready: true, state: {running: {}}}]}
  stores: {status.containerStatuses.0.image: '', status.containerStatuses.0.imageID: '', status.containerStatuses.0.restartCount: 0}
- new: {}
  then: {status.containerStatuses: [{state: {terminated: {reason: Completed}}}, {name: b, ready: true, state: {running: {}}}]}
  stores: {status.containerStatuses.0.image: '', status.containerStatuses.0.imageID: '', status.containerStatuses.0.name: '', status.containerStatuses.0.ready: false, status.containerStatuses.0.restartCount: 0, status.containerStatuses.0.state.terminated.exitCode: 0, status.containerStatuses.1.image: '', status.containerStatuses.1.imageID: '', status.containerStatuses.1.restartCount: 0}
- new: {}
  then: {status.containerStatuses: [{name: main, state: {terminated: {reason: Completed}}}]}
  stores: {status.containerStatuses.0.image: '', status.containerStatuses.0.imageID: '', status.containerStatuses.0.ready: false, status.containerStatuses.0.restartCount: 0, status.containerStatuses.0.state.terminated.exitCode: 0}
