Pod:
- new: {container.image: ''}
  refused: ['spec.containers[0].image: Required value']
- new: {container.image: ' a'}
  refused: ['spec.containers[0].image: Invalid value']
- new: {container.image: '0'}
  stores: {spec.containers.0.imagePullPolicy: Always}
- new: {container.env: [{name: A=b}, {name: B}, {name: B}]}
  refused: ['spec.containers[0].env[0].name: Invalid value']
- new: {container.env: [{}, {name: A=b}, {name: B}, {name: B}]}
  refused: ['spec.containers[0].env[0].name: Required value', 'spec.containers[0].env[1].name: Invalid value']
- new: {container.resources.limits: {ephemeral-storage: 1500m}}
  warns:
  - 'spec.containers[0].resources.limits[ephemeral-storage]: fractional byte value "1500m" is invalid, must be an integer'
  - 'spec.containers[0].resources.requests[ephemeral-storage]: fractional byte value "1500m" is invalid, must be an integer'
  stores: {spec.containers.0.resources.requests.ephemeral-storage: 1500m}
- new: {container.env: [{name: B}, {name: B}]}
  by_version:
    "1.34": {warns: ['spec.containers[0].env[1]: hides previous definition of "B", which may be dropped when using apply']}
    "1.31": {warns: ['spec.containers[0].env[1]: hides previous definition of "B", which may be dropped when using apply']}
    "1.29": {warns: ['spec.containers[0].env[1]: hides previous definition of "B"']}
- new: {container.env: [{name: B}, {name: B}], container.resources.limits: {ephemeral-storage: '-1'}}
  refused:
  - 'spec.containers[0].resources.limits[ephemeral-storage]: Invalid value'
  - 'spec.containers[0].resources.requests[ephemeral-storage]: Invalid value'
- new: {spec.dnsConfig: {searches: [_a.b, .]}}
  by_version:
    "1.34": {}
    "1.31": {refused: ['spec.dnsConfig.searches[0]: Invalid value', 'spec.dnsConfig.searches[1]: Invalid value']}
    "1.29": {refused: ['spec.dnsConfig.searches[0]: Invalid value', 'spec.dnsConfig.searches[1]: Invalid value']}
- new: {spec.dnsConfig: {nameservers: [1.1.1.1, 1.1.1.2, 1.1.1.3, 1.1.1.1], searches: [_a.b, .]}}
  by_version:
    "1.34": {refused: ['spec.dnsConfig.nameservers: Invalid value']}
    "1.31": {refused: ['spec.dnsConfig.nameservers: Invalid value', 'spec.dnsConfig.searches[0]: Invalid value', 'spec.dnsConfig.searches[1]: Invalid value']}
    "1.29": {refused: ['spec.dnsConfig.nameservers: Invalid value', 'spec.dnsConfig.searches[0]: Invalid value', 'spec.dnsConfig.searches[1]: Invalid value']}
- new: {spec.dnsConfig: {nameservers: ['', 1.1.1.2, 1.1.1.3], searches: [_a.b, .]}}
  by_version:
    "1.34": {refused: ['spec.dnsConfig.nameservers[0]: Invalid value']}
    "1.31": {refused: ['spec.dnsConfig.nameservers[0]: Invalid value', 'spec.dnsConfig.searches[0]: Invalid value', 'spec.dnsConfig.searches[1]: Invalid value']}
    "1.29": {refused: ['spec.dnsConfig.nameservers[0]: Invalid value', 'spec.dnsConfig.searches[0]: Invalid value', 'spec.dnsConfig.searches[1]: Invalid value']}
- new: {spec.dnsConfig: {nameservers: [010.0.0.1, 1.1.1.2, 1.1.1.3], searches: [_a.b, .]}}
  by_version:
    "1.34": {warns: ['spec.dnsConfig.nameservers[0]: non-standard IP address "010.0.0.1" will be considered invalid in a future Kubernetes release: use "10.0.0.1"']}
    "1.31": {refused: ['spec.dnsConfig.searches[0]: Invalid value', 'spec.dnsConfig.searches[1]: Invalid value']}
    "1.29": {refused: ['spec.dnsConfig.searches[0]: Invalid value', 'spec.dnsConfig.searches[1]: Invalid value']}
- new: {spec.dnsConfig: {nameservers: ['FD00:0::1', 1.1.1.2, 1.1.1.3], searches: [_a.b, .]}}
  by_version:
    "1.34": {warns: ['spec.dnsConfig.nameservers[0]: IPv6 address "FD00:0::1" should be in RFC 5952 canonical format ("fd00::1")']}
    "1.31": {refused: ['spec.dnsConfig.searches[0]: Invalid value', 'spec.dnsConfig.searches[1]: Invalid value']}
    "1.29": {refused: ['spec.dnsConfig.searches[0]: Invalid value', 'spec.dnsConfig.searches[1]: Invalid value']}
- new: {spec.dnsConfig: {nameservers: [1.1.1.1, 1.1.1.2, 1.1.1.3]}}
- new: {spec.dnsConfig: {nameservers: [1.1.1.1, 1.1.1.2, 1.1.1.3], searches: ['', .]}}
  by_version:
    "1.34": {refused: ['spec.dnsConfig.searches[0]: Invalid value']}
    "1.31": {refused: ['spec.dnsConfig.searches[0]: Invalid value', 'spec.dnsConfig.searches[1]: Invalid value']}
    "1.29": {refused: ['spec.dnsConfig.searches[0]: Invalid value', 'spec.dnsConfig.searches[1]: Invalid value']}
- new: {spec.initContainers: [{name: i, image: a, lifecycle: {preStop: {exec: {command: [a]}}}}]}
  refused: ['spec.initContainers[0].lifecycle: Forbidden']
- new: {spec.initContainers: [{name: i, image: a}]}
  stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}
- new: {spec.initContainers: [{name: i, image: a, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}, {resourceName: cpu, restartPolicy: RestartContainer}]}]}
  by_version:
    "1.34": {refused: ['spec.initContainers[0].resizePolicy[1]: Duplicate value']}
    "1.31": {stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.resizePolicy.0.resourceName: null, spec.initContainers.0.resizePolicy.0.restartPolicy: null, spec.initContainers.0.resizePolicy.1.resourceName: null, spec.initContainers.0.resizePolicy.1.restartPolicy: null, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}}
    "1.29": {stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.resizePolicy.0.resourceName: null, spec.initContainers.0.resizePolicy.0.restartPolicy: null, spec.initContainers.0.resizePolicy.1.resourceName: null, spec.initContainers.0.resizePolicy.1.restartPolicy: null, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}}
- new: {spec.initContainers: [{name: i, image: a, resizePolicy: [{resourceName: cpu}]}]}
  by_version:
    "1.34": {refused: ['spec.initContainers[0].resizePolicy: Required value']}
    "1.31": {stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.resizePolicy.0.resourceName: null, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}}
    "1.29": {stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.resizePolicy.0.resourceName: null, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}}
- new: {spec.initContainers: [{name: i, image: a, resizePolicy: [{resourceName: cpu, restartPolicy: /../Bad_%}]}]}
  by_version:
    "1.34": {refused: ['spec.initContainers[0].resizePolicy: Unsupported value']}
    "1.31": {stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.resizePolicy.0.resourceName: null, spec.initContainers.0.resizePolicy.0.restartPolicy: null, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}}
    "1.29": {stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.resizePolicy.0.resourceName: null, spec.initContainers.0.resizePolicy.0.restartPolicy: null, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}}
- new: {spec.resources: {limits: {cpu: '1'}}}
  by_version:
    "1.34": {stores: {spec.resources.requests.cpu: '1', status.qosClass: Burstable}}
    "1.31": {warns: [unknown field "spec.resources"], stores: {spec.resources.limits.cpu: null}}
    "1.29": {warns: [unknown field "spec.resources"], stores: {spec.resources.limits.cpu: null}}
- new: {spec.resources: {claims: [{name: a}]}}
  by_version:
    "1.34": {refused: ['spec.resources.claims: Forbidden', 'spec.resources.claims[0]: Not found']}
    "1.31": {warns: [unknown field "spec.resources"], stores: {spec.resources.claims.0.name: null}}
    "1.29": {warns: [unknown field "spec.resources"], stores: {spec.resources.claims.0.name: null}}
- new: {spec.resources: {limits: {hugepages-2Mi: '5', memory: 1Gi}, claims: [{name: a}]}}
  by_version:
    "1.34": {refused: ['spec.resources.claims: Forbidden', 'spec.resources.claims[0]: Not found', 'spec.resources.limits[hugepages-2Mi]: Invalid value', 'spec.resources.requests[hugepages-2Mi]: Invalid value']}
    "1.31": {warns: [unknown field "spec.resources"], stores: {spec.resources.claims.0.name: null, spec.resources.limits.hugepages-2Mi: null, spec.resources.limits.memory: null}}
    "1.29": {warns: [unknown field "spec.resources"], stores: {spec.resources.claims.0.name: null, spec.resources.limits.hugepages-2Mi: null, spec.resources.limits.memory: null}}
- new: {spec.resources: {limits: {hugepages-2Mi: 2Mi}, claims: [{name: a}]}}
  by_version:
    "1.34": {refused: ['spec.resources.claims: Forbidden', 'spec.resources.claims[0]: Not found', 'spec.resources: Forbidden']}
    "1.31": {warns: [unknown field "spec.resources"], stores: {spec.resources.claims.0.name: null, spec.resources.limits.hugepages-2Mi: null}}
    "1.29": {warns: [unknown field "spec.resources"], stores: {spec.resources.claims.0.name: null, spec.resources.limits.hugepages-2Mi: null}}
- new: {spec.resources: {limits: {hugepages-2Mi: 2Mi, memory: 1Gi}}}
  by_version:
    "1.34": {stores: {spec.resources.requests.hugepages-2Mi: 2Mi, spec.resources.requests.memory: 1Gi, status.qosClass: Burstable}}
    "1.31": {warns: [unknown field "spec.resources"], stores: {spec.resources.limits.hugepages-2Mi: null, spec.resources.limits.memory: null}}
    "1.29": {warns: [unknown field "spec.resources"], stores: {spec.resources.limits.hugepages-2Mi: null, spec.resources.limits.memory: null}}
- new: {spec.resources: {limits: {hugepages-2Mi: 2Mi, memory: 1Gi}, claims: [{name: a}, {name: a}]}}
  by_version:
    "1.34": {refused: ['spec.resources.claims: Forbidden', 'spec.resources.claims[0]: Not found', 'spec.resources.claims[1]: Duplicate value', 'spec.resources.claims[1]: Not found']}
    "1.31": {warns: [unknown field "spec.resources"], stores: {spec.resources.claims.0.name: null, spec.resources.claims.1.name: null, spec.resources.limits.hugepages-2Mi: null, spec.resources.limits.memory: null}}
    "1.29": {warns: [unknown field "spec.resources"], stores: {spec.resources.claims.0.name: null, spec.resources.claims.1.name: null, spec.resources.limits.hugepages-2Mi: null, spec.resources.limits.memory: null}}
- new: {spec.resources: {limits: {hugepages-2Mi: 2Mi, memory: 1Gi}, claims: [{}]}}
  by_version:
    "1.34": {refused: ['spec.resources.claims: Forbidden', 'spec.resources.claims[0]: Required value']}
    "1.31": {warns: [unknown field "spec.resources"], stores: {spec.resources.limits.hugepages-2Mi: null, spec.resources.limits.memory: null}}
    "1.29": {warns: [unknown field "spec.resources"], stores: {spec.resources.limits.hugepages-2Mi: null, spec.resources.limits.memory: null}}
- new: {metadata.name: a.b}
  warns: ['metadata.name: this is used in the Pod''s hostname, which can result in surprising behavior; a DNS label is recommended: [must not contain dots]']
- new: {metadata.name: a.b}
  cells: {Ready: 0/1, Status: Pending, Restarts: '0', IP: <none>, Node: <none>, Nominated Node: <none>, Readiness Gates: <none>}
- new: {metadata.name: ''}
  refused: ['metadata.name: Required value']
- new: {metadata.name: /../Bad_%}
  refused: ['metadata.name: Invalid value']
- new: {container.volumeMounts: [{name: v, mountPath: /v}]}
  refused: ['spec.containers[0].volumeMounts[0].name: Not found']
- new: {spec.initContainers: [{name: i, image: a, volumeMounts: [{name: v, mountPath: /v}, {name: w, mountPath: /w}]}]}
  refused:
  - 'spec.initContainers[0].volumeMounts[0].name: Not found'
  - 'spec.initContainers[0].volumeMounts[1].name: Not found'
- new: {container.volumeMounts: [{name: v, mountPath: /v, subPathExpr: a, readOnly: true, recursiveReadOnly: Enabled, mountPropagation: None}]}
  refused: ['spec.containers[0].volumeMounts[0].name: Not found']
- new: {container.volumeMounts: [{name: v, mountPath: /v, subPathExpr: a, subPath: a, recursiveReadOnly: IfPossible, mountPropagation: HostToContainer}]}
  by_version:
    "1.34": {refused: ['spec.containers[0].volumeMounts.recursiveReadOnly: Forbidden', 'spec.containers[0].volumeMounts[0].name: Not found', 'spec.containers[0].volumeMounts[0].subPathExpr: Invalid value']}
    "1.31": {refused: ['spec.containers[0].volumeMounts.recursiveReadOnly: Forbidden', 'spec.containers[0].volumeMounts[0].name: Not found', 'spec.containers[0].volumeMounts[0].subPathExpr: Invalid value']}
    "1.29": {refused: ['spec.containers[0].volumeMounts[0].name: Not found', 'spec.containers[0].volumeMounts[0].subPathExpr: Invalid value']}
- new: {container.volumeDevices: [{name: v, devicePath: /v}]}
  refused: ['spec.containers[0].volumeDevices[0].name: Not found']
- new: {container.volumeDevices: [{name: v, devicePath: /v}], container.volumeMounts: [{name: v, mountPath: /v}]}
  refused:
  - 'spec.containers[0].volumeDevices[0].devicePath: Invalid value'
  - 'spec.containers[0].volumeDevices[0].name: Invalid value'
  - 'spec.containers[0].volumeDevices[0].name: Not found'
  - 'spec.containers[0].volumeMounts[0].mountPath: Invalid value'
  - 'spec.containers[0].volumeMounts[0].name: Invalid value'
  - 'spec.containers[0].volumeMounts[0].name: Not found'
- new: {spec.serviceAccountName: s}
  stores: {spec.serviceAccount: s}
- new: {container.ports: [{name: /../Bad_%, containerPort: 80, hostPort: 80, protocol: TCP, hostIP: 10.0.0.1}]}
  refused: ['spec.containers[0].ports[0].name: Invalid value']
- new: {container.ports: [{name: p, containerPort: 80, protocol: TCP, hostIP: 10.0.0.1}]}
  warns: ['spec.containers[0].ports[0]: hostIP set without hostPort: {Name:p HostPort:0 ContainerPort:80 Protocol:TCP HostIP:10.0.0.1}']
- new: {container.ports: [{name: p, containerPort: 80, hostPort: 80, protocol: /../Bad_%, hostIP: 10.0.0.1}]}
  refused: ['spec.containers[0].ports[0].protocol: Unsupported value']
- new: {container.ports: [{containerPort: 80}, {containerPort: 80}, {containerPort: 80, hostPort: 80, hostIP: 10.0.0.1}]}
  warns:
  - 'spec.containers[0].ports[1]: duplicate port definition with spec.containers[0].ports[0]'
  - 'spec.containers[0].ports[2]: overlapping port definition with spec.containers[0].ports[0]'
  - 'spec.containers[0].ports[2]: overlapping port definition with spec.containers[0].ports[1]'
  stores: {spec.containers.0.ports.0.protocol: TCP, spec.containers.0.ports.1.protocol: TCP, spec.containers.0.ports.2.protocol: TCP}
- new: {container.ports: [{containerPort: 80, hostPort: 80}, {containerPort: 80, hostPort: 80, hostIP: 10.0.0.1}]}
  warns: ['spec.containers[0].ports[1]: dangerously ambiguous port definition with spec.containers[0].ports[0]']
  stores: {spec.containers.0.ports.0.protocol: TCP, spec.containers.0.ports.1.protocol: TCP}
- new: {container.ports: [{containerPort: 80, hostPort: 80}, {containerPort: 80}]}
  warns: ['spec.containers[0].ports[1]: overlapping port definition with spec.containers[0].ports[0]']
  stores: {spec.containers.0.ports.0.protocol: TCP, spec.containers.0.ports.1.protocol: TCP}
- new: {container.ports: [{containerPort: 80, hostPort: 80}, {containerPort: 80}, {containerPort: 80, hostIP: 10.0.0.1}]}
  warns:
  - 'spec.containers[0].ports[1]: overlapping port definition with spec.containers[0].ports[0]'
  - 'spec.containers[0].ports[2]: hostIP set without hostPort: {Name: HostPort:0 ContainerPort:80 Protocol:TCP HostIP:10.0.0.1}'
  - 'spec.containers[0].ports[2]: overlapping port definition with spec.containers[0].ports[0]'
  - 'spec.containers[0].ports[2]: overlapping port definition with spec.containers[0].ports[1]'
  stores: {spec.containers.0.ports.0.protocol: TCP, spec.containers.0.ports.1.protocol: TCP, spec.containers.0.ports.2.protocol: TCP}
- new: {container.ports: [{containerPort: 80, hostPort: 80}, {containerPort: 80}, {containerPort: 80, hostPort: 80}]}
  refused: ['spec.containers[0].ports[2].hostPort: Duplicate value']
- new: {container.ports: [{name: p, containerPort: 80}], spec.initContainers: [{name: i, image: a, ports: [{name: p, containerPort: 80}]}]}
  by_version:
    "1.34": {warns: ['spec.containers[0].ports[0]: duplicate port definition with spec.initContainers[0].ports[0]', 'spec.containers[0].ports[0]: duplicate port name "p" with spec.initContainers[0].ports[0], services and probes that select ports by name will use spec.initContainers[0].ports[0]'], stores: {spec.containers.0.ports.0.protocol: TCP, spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.ports.0.protocol: TCP, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}}
    "1.31": {warns: ['spec.containers[0].ports[0]: duplicate port definition with spec.initContainers[0].ports[0]'], stores: {spec.containers.0.ports.0.protocol: TCP, spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.ports.0.protocol: TCP, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}}
    "1.29": {warns: ['spec.containers[0].ports[0]: duplicate port definition with spec.initContainers[0].ports[0]'], stores: {spec.containers.0.ports.0.protocol: TCP, spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.ports.0.protocol: TCP, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}}
- new: {spec.initContainers: [{name: i, image: a, ports: [{name: p, containerPort: 80}]}]}
  stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.ports.0.protocol: TCP, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}
- new: {container.ports: [{name: p, containerPort: 80}, {name: p, containerPort: 80}], spec.initContainers: [{name: i, image: a, ports: [{name: p, containerPort: 80}]}]}
  refused: ['spec.containers[0].ports[1].name: Duplicate value']
- new: {container.ports: [{containerPort: 80}], spec.initContainers: [{name: i, image: a, ports: [{name: p, containerPort: 80}]}]}
  warns: ['spec.containers[0].ports[0]: duplicate port definition with spec.initContainers[0].ports[0]']
  stores: {spec.containers.0.ports.0.protocol: TCP, spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.ports.0.protocol: TCP, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}
- new: {container.ports: [{name: p, containerPort: 80}]}
  stores: {spec.containers.0.ports.0.protocol: TCP}
- new: {container.ports: [{name: p, containerPort: 80}], spec.initContainers: [{name: i, image: a, ports: [{name: p, containerPort: 80}, {name: p, containerPort: 80}]}]}
  refused: ['spec.initContainers[0].ports[1].name: Duplicate value']
- new: {container.ports: [{name: p, containerPort: 80}], spec.initContainers: [{name: i, image: a, ports: [{name: /../Bad_%, containerPort: 80}]}]}
  refused: ['spec.initContainers[0].ports[0].name: Invalid value']
- new: {container.ports: [{name: p, containerPort: 80}], spec.initContainers: [{name: i, image: a, ports: [{name: p}]}]}
  refused: ['spec.initContainers[0].ports[0].containerPort: Required value']
- new: {container.ports: [{name: p, containerPort: 80}], spec.initContainers: [{name: i, image: a, ports: [{name: p, containerPort: -1}]}]}
  refused: ['spec.initContainers[0].ports[0].containerPort: Invalid value']
- new: {spec.hostNetwork: true}
- new: {container.ports: [{hostPort: 80}], spec.hostNetwork: true}
  refused:
  - 'spec.containers[0].ports[0].containerPort: Required value'
  - 'spec.containers[0].ports[0].hostPort: Invalid value'
- new: {container.ports: [{containerPort: -1, hostPort: 80}], spec.hostNetwork: true}
  refused:
  - 'spec.containers[0].ports[0].containerPort: Invalid value'
  - 'spec.containers[0].ports[0].hostPort: Invalid value'
- new: {container.ports: [{containerPort: 80}], spec.hostNetwork: true}
  stores: {spec.containers.0.ports.0.hostPort: 80, spec.containers.0.ports.0.protocol: TCP}
- new: {container.ports: [{containerPort: 80, hostPort: 80}]}
  stores: {spec.containers.0.ports.0.protocol: TCP}
- new: {container.ports: [{containerPort: 80, hostPort: 80}], spec.hostNetwork: false}
  stores: {spec.containers.0.ports.0.protocol: TCP, spec.hostNetwork: null}
- new: {container.env: [{name: A, value: b, valueFrom: {fieldRef: {apiVersion: /../Bad_%, fieldPath: 'metadata.labels[''a'']'}}}]}
  refused:
  - 'spec.containers[0].env[0].valueFrom.fieldRef.fieldPath: Invalid value'
  - 'spec.containers[0].env[0].valueFrom: Invalid value'
- new: {container.env: [{name: A, value: b, valueFrom: {fieldRef: {apiVersion: v1}}}]}
  refused:
  - 'spec.containers[0].env[0].valueFrom.fieldRef.fieldPath: Required value'
  - 'spec.containers[0].env[0].valueFrom: Invalid value'
- new: {container.env: [{name: B, valueFrom: {fieldRef: {fieldPath: 'spec.x[''a'']'}}}]}
  refused: ['spec.containers[0].env[0].valueFrom.fieldRef.fieldPath: Invalid value']
- new: {container.env: [{name: A}]}
- new: {container.env: [{name: A, valueFrom: {}}]}
  refused: ['spec.containers[0].env[0].valueFrom: Invalid value']
- new: {container.env: [{name: A, valueFrom: {resourceFieldRef: {divisor: 1m}}}]}
  refused: ['spec.containers[0].env[0].valueFrom.resourceFieldRef.resource: Required value']
- new: {container.env: [{name: A, valueFrom: {resourceFieldRef: {resource: 10.0.0.1, divisor: 1m}}}]}
  refused: ['spec.containers[0].env[0].valueFrom.resourceFieldRef.resource: Unsupported value']
- new: {container.env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]}
  stores: {spec.containers.0.env.0.valueFrom.resourceFieldRef.divisor: '0'}
- new: {container.env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: '5'}}}]}
  refused: ['spec.containers[0].env[0].valueFrom.resourceFieldRef.divisor: Invalid value']
- new: {container.env: [{valueFrom: {secretKeyRef: {name: a, key: k}, configMapKeyRef: {name: a, key: k}}}]}
  refused: ['spec.containers[0].env[0].name: Required value', 'spec.containers[0].env[0].valueFrom: Invalid value']
- new: {container.env: [{name: A, valueFrom: {secretKeyRef: {key: k}, configMapKeyRef: {name: a, key: k}}}]}
  refused:
  - 'spec.containers[0].env[0].valueFrom.secretKeyRef.name: Invalid value'
  - 'spec.containers[0].env[0].valueFrom: Invalid value'
- new: {container.env: [{name: A, valueFrom: {secretKeyRef: {name: a}, configMapKeyRef: {name: a, key: k}}}]}
  refused:
  - 'spec.containers[0].env[0].valueFrom.secretKeyRef.key: Required value'
  - 'spec.containers[0].env[0].valueFrom: Invalid value'
- new: {container.env: [{name: A, valueFrom: {secretKeyRef: {name: a, key: /../Bad_%}, configMapKeyRef: {name: a, key: k}}}]}
  refused:
  - 'spec.containers[0].env[0].valueFrom.secretKeyRef.key: Invalid value'
  - 'spec.containers[0].env[0].valueFrom: Invalid value'
- new: {container.env: [{name: A, valueFrom: {secretKeyRef: {name: a, key: k}, configMapKeyRef: {key: k}}}]}
  refused:
  - 'spec.containers[0].env[0].valueFrom.configMapKeyRef.name: Invalid value'
  - 'spec.containers[0].env[0].valueFrom: Invalid value'
- new: {container.env: [{name: A, valueFrom: {secretKeyRef: {name: a, key: k}, configMapKeyRef: {name: a}}}]}
  refused:
  - 'spec.containers[0].env[0].valueFrom.configMapKeyRef.key: Required value'
  - 'spec.containers[0].env[0].valueFrom: Invalid value'
- new: {container.env: [{name: A, valueFrom: {secretKeyRef: {name: a, key: k}, configMapKeyRef: {name: a, key: /../Bad_%}}}]}
  refused:
  - 'spec.containers[0].env[0].valueFrom.configMapKeyRef.key: Invalid value'
  - 'spec.containers[0].env[0].valueFrom: Invalid value'
- new: {container.envFrom: [{secretRef: {name: a}}]}
- new: {container.envFrom: [{prefix: A}]}
  refused: ['spec.containers[0].envFrom: Invalid value']
- new: {container.envFrom: [{prefix: A, secretRef: {}}]}
  refused: ['spec.containers[0].envFrom[0].secretRef.name: Required value']
- new: {container.envFrom: [{prefix: A, secretRef: {name: /../Bad_%}}]}
  refused: ['spec.containers[0].envFrom[0].secretRef.name: Invalid value']
- new: {container.envFrom: [{configMapRef: {}, secretRef: {name: a}}]}
  refused:
  - 'spec.containers[0].envFrom: Invalid value'
  - 'spec.containers[0].envFrom[0].configMapRef.name: Required value'
- new: {container.envFrom: [{configMapRef: {name: /../Bad_%}, secretRef: {name: a}}]}
  refused:
  - 'spec.containers[0].envFrom: Invalid value'
  - 'spec.containers[0].envFrom[0].configMapRef.name: Invalid value'
- new: {container.livenessProbe: {successThreshold: 1, terminationGracePeriodSeconds: 1}}
  refused: ['spec.containers[0].livenessProbe: Required value']
- new: {container.livenessProbe: {httpGet: {scheme: HTTP, httpHeaders: [{name: A, value: b}]}, successThreshold: 1, terminationGracePeriodSeconds: 1}}
  refused: ['spec.containers[0].livenessProbe.httpGet.port: Invalid value']
- new: {container.livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: A, value: b}]}, successThreshold: 1, terminationGracePeriodSeconds: 1}}
  stores: {spec.containers.0.livenessProbe.failureThreshold: 3, spec.containers.0.livenessProbe.httpGet.path: /, spec.containers.0.livenessProbe.httpGet.scheme: HTTP, spec.containers.0.livenessProbe.periodSeconds: 10, spec.containers.0.livenessProbe.timeoutSeconds: 1}
- new: {container.livenessProbe: {httpGet: {port: 80, scheme: /../Bad_%, httpHeaders: [{name: A, value: b}]}, successThreshold: 1, terminationGracePeriodSeconds: 1}}
  refused: ['spec.containers[0].livenessProbe.httpGet.scheme: Unsupported value']
- new: {container.livenessProbe: {httpGet: {port: 80, scheme: HTTP}, successThreshold: 1, terminationGracePeriodSeconds: 1}}
  stores: {spec.containers.0.livenessProbe.failureThreshold: 3, spec.containers.0.livenessProbe.httpGet.path: /, spec.containers.0.livenessProbe.periodSeconds: 10, spec.containers.0.livenessProbe.timeoutSeconds: 1}
- new: {container.livenessProbe: {httpGet: {port: 80, scheme: HTTP, httpHeaders: [{value: b}]}, successThreshold: 1, terminationGracePeriodSeconds: 1}}
  refused: ['spec.containers[0].livenessProbe.httpGet.httpHeaders: Invalid value']
- new: {container.livenessProbe: {httpGet: {port: 80, scheme: HTTP, httpHeaders: [{name: A}]}, successThreshold: 1, terminationGracePeriodSeconds: 1}}
  stores: {spec.containers.0.livenessProbe.failureThreshold: 3, spec.containers.0.livenessProbe.httpGet.httpHeaders.0.value: '', spec.containers.0.livenessProbe.httpGet.path: /, spec.containers.0.livenessProbe.periodSeconds: 10, spec.containers.0.livenessProbe.timeoutSeconds: 1}
- new: {container.livenessProbe: {httpGet: {port: 80, scheme: HTTP, httpHeaders: [{name: A, value: b}]}, terminationGracePeriodSeconds: 1}}
  stores: {spec.containers.0.livenessProbe.failureThreshold: 3, spec.containers.0.livenessProbe.httpGet.path: /, spec.containers.0.livenessProbe.periodSeconds: 10, spec.containers.0.livenessProbe.successThreshold: 1, spec.containers.0.livenessProbe.timeoutSeconds: 1}
- new: {container.livenessProbe: {httpGet: {port: 80, scheme: HTTP, httpHeaders: [{name: A, value: b}]}, successThreshold: -1, terminationGracePeriodSeconds: 1}}
  refused: ['spec.containers[0].livenessProbe.successThreshold: Invalid value']
- new: {container.livenessProbe: {httpGet: {port: 80, scheme: HTTP, httpHeaders: [{name: A, value: b}]}, successThreshold: 1}}
  stores: {spec.containers.0.livenessProbe.failureThreshold: 3, spec.containers.0.livenessProbe.httpGet.path: /, spec.containers.0.livenessProbe.periodSeconds: 10, spec.containers.0.livenessProbe.timeoutSeconds: 1}
- new: {container.livenessProbe: {httpGet: {port: 80, scheme: HTTP, httpHeaders: [{name: A, value: b}]}, successThreshold: 1, terminationGracePeriodSeconds: 0}}
  refused: ['spec.containers[0].livenessProbe.terminationGracePeriodSeconds: Invalid value']
- new: {container.startupProbe: {tcpSocket: {port: http}}}
  stores: {spec.containers.0.startupProbe.failureThreshold: 3, spec.containers.0.startupProbe.periodSeconds: 10, spec.containers.0.startupProbe.successThreshold: 1, spec.containers.0.startupProbe.timeoutSeconds: 1}
- new: {container.readinessProbe: {terminationGracePeriodSeconds: 1}, container.startupProbe: {tcpSocket: {port: http}}}
  refused:
  - 'spec.containers[0].readinessProbe.terminationGracePeriodSeconds: Invalid value'
  - 'spec.containers[0].readinessProbe: Required value'
- new: {container.readinessProbe: {grpc: {}, terminationGracePeriodSeconds: 1}, container.startupProbe: {tcpSocket: {port: http}}}
  refused:
  - 'spec.containers[0].readinessProbe.grpc.port: Invalid value'
  - 'spec.containers[0].readinessProbe.terminationGracePeriodSeconds: Invalid value'
- new: {container.readinessProbe: {grpc: {port: 80}}, container.startupProbe: {tcpSocket: {port: http}}}
  stores: {spec.containers.0.readinessProbe.failureThreshold: 3, spec.containers.0.readinessProbe.grpc.service: '', spec.containers.0.readinessProbe.periodSeconds: 10, spec.containers.0.readinessProbe.successThreshold: 1, spec.containers.0.readinessProbe.timeoutSeconds: 1, spec.containers.0.startupProbe.failureThreshold: 3, spec.containers.0.startupProbe.periodSeconds: 10, spec.containers.0.startupProbe.successThreshold: 1, spec.containers.0.startupProbe.timeoutSeconds: 1}
- new: {container.readinessProbe: {grpc: {port: 80}, terminationGracePeriodSeconds: 1}}
  refused: ['spec.containers[0].readinessProbe.terminationGracePeriodSeconds: Invalid value']
- new: {container.readinessProbe: {grpc: {port: 80}, terminationGracePeriodSeconds: 1}, container.startupProbe: {}}
  refused:
  - 'spec.containers[0].readinessProbe.terminationGracePeriodSeconds: Invalid value'
  - 'spec.containers[0].startupProbe: Required value'
- new: {container.readinessProbe: {grpc: {port: 80}, terminationGracePeriodSeconds: 1}, container.startupProbe: {tcpSocket: {}}}
  refused:
  - 'spec.containers[0].readinessProbe.terminationGracePeriodSeconds: Invalid value'
  - 'spec.containers[0].startupProbe.tcpSocket.port: Invalid value'
- new: {container.lifecycle: {preStop: {}, postStart: {exec: {command: [a]}}}}
  refused: ['spec.containers[0].lifecycle.preStop: Required value']
- new: {container.lifecycle: {preStop: {sleep: {}}, postStart: {exec: {command: [a]}}}}
  by_version:
    "1.34": {stores: {spec.containers.0.lifecycle.preStop.sleep.seconds: 0}}
    "1.31": {refused: ['spec.containers[0].lifecycle.preStop.sleep: Invalid value']}
    "1.29": {refused: ['spec.containers[0].lifecycle.preStop: Required value']}
- new: {container.lifecycle: {preStop: {sleep: {seconds: -1}}, postStart: {exec: {command: [a]}}}}
  by_version:
    "1.34": {refused: ['spec.containers[0].lifecycle.preStop.sleep: Invalid value']}
    "1.31": {refused: ['spec.containers[0].lifecycle.preStop.sleep: Invalid value']}
    "1.29": {refused: ['spec.containers[0].lifecycle.preStop: Required value']}
- new: {container.lifecycle: {preStop: {sleep: {seconds: 1}}}}
  by_version:
    "1.34": {}
    "1.31": {}
    "1.29": {refused: ['spec.containers[0].lifecycle.preStop: Required value']}
- new: {container.lifecycle: {preStop: {sleep: {seconds: 1}}, postStart: {}}}
  by_version:
    "1.34": {refused: ['spec.containers[0].lifecycle.postStart: Required value']}
    "1.31": {refused: ['spec.containers[0].lifecycle.postStart: Required value']}
    "1.29": {refused: ['spec.containers[0].lifecycle.postStart: Required value', 'spec.containers[0].lifecycle.preStop: Required value']}
- new: {container.lifecycle: {preStop: {sleep: {seconds: 1}}, postStart: {exec: {}}}}
  by_version:
    "1.34": {refused: ['spec.containers[0].lifecycle.postStart.exec.command: Required value']}
    "1.31": {refused: ['spec.containers[0].lifecycle.postStart.exec.command: Required value']}
    "1.29": {refused: ['spec.containers[0].lifecycle.postStart.exec.command: Required value', 'spec.containers[0].lifecycle.preStop: Required value']}
- new: {container.resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}, {resourceName: cpu, restartPolicy: RestartContainer}], spec.restartPolicy: Never}
  by_version:
    "1.34": {refused: ['spec.containers[0].resizePolicy: Invalid value', 'spec.containers[0].resizePolicy[1]: Duplicate value']}
    "1.31": {stores: {spec.containers.0.resizePolicy.0.resourceName: null, spec.containers.0.resizePolicy.0.restartPolicy: null, spec.containers.0.resizePolicy.1.resourceName: null, spec.containers.0.resizePolicy.1.restartPolicy: null}}
    "1.29": {stores: {spec.containers.0.resizePolicy.0.resourceName: null, spec.containers.0.resizePolicy.0.restartPolicy: null, spec.containers.0.resizePolicy.1.resourceName: null, spec.containers.0.resizePolicy.1.restartPolicy: null}}
- new: {container.resizePolicy: [{resourceName: cpu}], spec.restartPolicy: Never}
  by_version:
    "1.34": {refused: ['spec.containers[0].resizePolicy: Invalid value', 'spec.containers[0].resizePolicy: Required value']}
    "1.31": {stores: {spec.containers.0.resizePolicy.0.resourceName: null}}
    "1.29": {stores: {spec.containers.0.resizePolicy.0.resourceName: null}}
- new: {container.resizePolicy: [{resourceName: cpu, restartPolicy: /../Bad_%}], spec.restartPolicy: Never}
  by_version:
    "1.34": {refused: ['spec.containers[0].resizePolicy: Invalid value', 'spec.containers[0].resizePolicy: Unsupported value']}
    "1.31": {stores: {spec.containers.0.resizePolicy.0.resourceName: null, spec.containers.0.resizePolicy.0.restartPolicy: null}}
    "1.29": {stores: {spec.containers.0.resizePolicy.0.resourceName: null, spec.containers.0.resizePolicy.0.restartPolicy: null}}
- new: {container.resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}
  by_version:
    "1.34": {}
    "1.31": {stores: {spec.containers.0.resizePolicy.0.resourceName: null, spec.containers.0.resizePolicy.0.restartPolicy: null}}
    "1.29": {stores: {spec.containers.0.resizePolicy.0.resourceName: null, spec.containers.0.resizePolicy.0.restartPolicy: null}}
- new: {container.resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}], spec.restartPolicy: /../Bad_%}
  refused: ['spec.restartPolicy: Unsupported value']
- new: {container.resources: {requests: {cpu: '1', memory: 1Gi}}}
  stores: {status.qosClass: Burstable}
- new: {container.resources: {limits: {cpu: '1', memory: '0'}, requests: {cpu: '1', memory: 1Gi}}}
  refused: ['spec.containers[0].resources.requests: Invalid value']
- new: {container.resources: {limits: {Bad_!: '1', memory: 1Gi}, requests: {cpu: '1', memory: 1Gi}}}
  refused:
  - 'spec.containers[0].resources.limits[Bad_!]: Invalid value'
  - 'spec.containers[0].resources.requests[Bad_!]: Invalid value'
- new: {container.resources: {limits: {cpu: '1', memory: 1Gi}}}
  stores: {spec.containers.0.resources.requests.cpu: '1', spec.containers.0.resources.requests.memory: 1Gi, status.qosClass: Guaranteed}
- new: {container.resources: {requests: {hugepages-2Mi: 2Mi, example.com/a: '1', cpu: '1'}}}
  refused: ['spec.containers[0].resources.limits: Required value']
- new: {container.resources: {limits: {hugepages-2Mi: '0', example.com/a: '1'}, requests: {hugepages-2Mi: 2Mi, example.com/a: '1', cpu: '1'}}}
  refused: ['spec.containers[0].resources.requests: Invalid value']
- new: {container.resources: {limits: {hugepages-2Mi: 2Mi, example.com/a: '1'}}}
  refused: ['spec.containers[0].resources: Forbidden']
- new: {container.resources: {limits: {hugepages-2Mi: 2Mi, example.com/a: '1'}, requests: {example.com/a: '1', cpu: '1'}}}
  stores: {spec.containers.0.resources.requests.hugepages-2Mi: 2Mi, status.qosClass: Burstable}
- new: {container.resources: {limits: {hugepages-2Mi: 2Mi, example.com/a: '1'}, requests: {hugepages-2Mi: 2Mi, cpu: '1'}}}
  stores: {spec.containers.0.resources.requests.example.com/a: '1', status.qosClass: Burstable}
- new: {spec.resourceClaims: [{name: c, resourceClaimName: x}]}
  by_version:
    "1.34": {}
    "1.31": {stores: {spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null}}
    "1.29": {warns: ['unknown field "spec.resourceClaims[0].resourceClaimName"'], stores: {spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null}}
- new: {container.resources.claims: [{name: c, request: r}, {name: c, request: r}], spec.resourceClaims: [{name: c, resourceClaimName: x}]}
  by_version:
    "1.34": {refused: ['spec.containers[0].resources.claims[1]: Duplicate value']}
    "1.31": {stores: {spec.containers.0.resources.claims.0.name: null, spec.containers.0.resources.claims.0.request: null, spec.containers.0.resources.claims.1.name: null, spec.containers.0.resources.claims.1.request: null, spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null}}
    "1.29": {warns: ['unknown field "spec.containers[0].resources.claims[0].request"', 'unknown field "spec.containers[0].resources.claims[1].request"', 'unknown field "spec.resourceClaims[0].resourceClaimName"'], stores: {spec.containers.0.resources.claims.0.name: null, spec.containers.0.resources.claims.0.request: null, spec.containers.0.resources.claims.1.name: null, spec.containers.0.resources.claims.1.request: null, spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null}}
- new: {container.resources.claims: [{request: r}], spec.resourceClaims: [{name: c, resourceClaimName: x}]}
  by_version:
    "1.34": {refused: ['spec.containers[0].resources.claims[0]: Required value']}
    "1.31": {stores: {spec.containers.0.resources.claims.0.request: null, spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null}}
    "1.29": {warns: ['unknown field "spec.containers[0].resources.claims[0].request"', 'unknown field "spec.resourceClaims[0].resourceClaimName"'], stores: {spec.containers.0.resources.claims.0.request: null, spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null}}
- new: {container.resources.claims: [{name: c, request: /../Bad_%}], spec.resourceClaims: [{name: c, resourceClaimName: x}]}
  by_version:
    "1.34": {refused: ['spec.containers[0].resources.claims[0].request: Invalid value']}
    "1.31": {stores: {spec.containers.0.resources.claims.0.name: null, spec.containers.0.resources.claims.0.request: null, spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null}}
    "1.29": {warns: ['unknown field "spec.containers[0].resources.claims[0].request"', 'unknown field "spec.resourceClaims[0].resourceClaimName"'], stores: {spec.containers.0.resources.claims.0.name: null, spec.containers.0.resources.claims.0.request: null, spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null}}
- new: {container.resources.claims: [{name: c, request: r}]}
  by_version:
    "1.34": {refused: ['spec.containers[0].resources.claims[0]: Not found']}
    "1.31": {stores: {spec.containers.0.resources.claims.0.name: null, spec.containers.0.resources.claims.0.request: null}}
    "1.29": {warns: ['unknown field "spec.containers[0].resources.claims[0].request"'], stores: {spec.containers.0.resources.claims.0.name: null, spec.containers.0.resources.claims.0.request: null}}
- new: {container.resources.claims: [{name: c, request: r}], spec.resourceClaims: [{name: c, resourceClaimName: x}, {name: c, resourceClaimName: x}]}
  by_version:
    "1.34": {refused: ['spec.resourceClaims[1].name: Duplicate value']}
    "1.31": {stores: {spec.containers.0.resources.claims.0.name: null, spec.containers.0.resources.claims.0.request: null, spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null, spec.resourceClaims.1.name: null, spec.resourceClaims.1.resourceClaimName: null}}
    "1.29": {warns: ['unknown field "spec.containers[0].resources.claims[0].request"', 'unknown field "spec.resourceClaims[0].resourceClaimName"', 'unknown field "spec.resourceClaims[1].resourceClaimName"'], stores: {spec.containers.0.resources.claims.0.name: null, spec.containers.0.resources.claims.0.request: null, spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null, spec.resourceClaims.1.name: null, spec.resourceClaims.1.resourceClaimName: null}}
- new: {container.resources.claims: [{name: c, request: r}], spec.resourceClaims: [{name: c}]}
  by_version:
    "1.34": {refused: ['spec.resourceClaims[0]: Invalid value']}
    "1.31": {stores: {spec.containers.0.resources.claims.0.name: null, spec.containers.0.resources.claims.0.request: null, spec.resourceClaims.0.name: null}}
    "1.29": {warns: ['unknown field "spec.containers[0].resources.claims[0].request"'], stores: {spec.containers.0.resources.claims.0.name: null, spec.containers.0.resources.claims.0.request: null, spec.resourceClaims.0.name: null}}
- new: {spec.resourceClaims: [{resourceClaimName: x, resourceClaimTemplateName: y}]}
  by_version:
    "1.34": {refused: ['spec.resourceClaims[0].name: Required value', 'spec.resourceClaims[0]: Invalid value']}
    "1.31": {stores: {spec.resourceClaims.0.resourceClaimName: null, spec.resourceClaims.0.resourceClaimTemplateName: null}}
    "1.29": {warns: ['unknown field "spec.resourceClaims[0].resourceClaimName"', 'unknown field "spec.resourceClaims[0].resourceClaimTemplateName"'], stores: {spec.resourceClaims.0.resourceClaimName: null, spec.resourceClaims.0.resourceClaimTemplateName: null}}
- new: {spec.resourceClaims: [{name: /../Bad_%, resourceClaimName: x, resourceClaimTemplateName: y}]}
  by_version:
    "1.34": {refused: ['spec.resourceClaims[0].name: Invalid value', 'spec.resourceClaims[0]: Invalid value']}
    "1.31": {stores: {spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null, spec.resourceClaims.0.resourceClaimTemplateName: null}}
    "1.29": {warns: ['unknown field "spec.resourceClaims[0].resourceClaimName"', 'unknown field "spec.resourceClaims[0].resourceClaimTemplateName"'], stores: {spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null, spec.resourceClaims.0.resourceClaimTemplateName: null}}
- new: {spec.resourceClaims: [{name: c, resourceClaimName: '', resourceClaimTemplateName: y}]}
  by_version:
    "1.34": {refused: ['spec.resourceClaims[0].resourceClaimName: Invalid value', 'spec.resourceClaims[0]: Invalid value']}
    "1.31": {stores: {spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null, spec.resourceClaims.0.resourceClaimTemplateName: null}}
    "1.29": {warns: ['unknown field "spec.resourceClaims[0].resourceClaimName"', 'unknown field "spec.resourceClaims[0].resourceClaimTemplateName"'], stores: {spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null, spec.resourceClaims.0.resourceClaimTemplateName: null}}
- new: {spec.resourceClaims: [{name: c, resourceClaimName: x, resourceClaimTemplateName: ''}]}
  by_version:
    "1.34": {refused: ['spec.resourceClaims[0].resourceClaimTemplateName: Invalid value', 'spec.resourceClaims[0]: Invalid value']}
    "1.31": {stores: {spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null, spec.resourceClaims.0.resourceClaimTemplateName: null}}
    "1.29": {warns: ['unknown field "spec.resourceClaims[0].resourceClaimName"', 'unknown field "spec.resourceClaims[0].resourceClaimTemplateName"'], stores: {spec.resourceClaims.0.name: null, spec.resourceClaims.0.resourceClaimName: null, spec.resourceClaims.0.resourceClaimTemplateName: null}}
- new: {spec.resources: {limits: {cpu: '0'}, requests: {cpu: '1'}}, container.resources: {limits: {cpu: '1'}}, spec.initContainers: [{name: i, image: a, resources: {requests: {cpu: '1'}}}]}
  by_version:
    "1.34": {refused: ['spec.resources.containers[0][cpu].limits: Invalid value', 'spec.resources.requests: Invalid value']}
    "1.31": {warns: [unknown field "spec.resources"], stores: {spec.containers.0.resources.requests.cpu: '1', spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File, spec.resources.limits.cpu: null, spec.resources.requests.cpu: null, status.qosClass: Burstable}}
    "1.29": {warns: [unknown field "spec.resources"], stores: {spec.containers.0.resources.requests.cpu: '1', spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File, spec.resources.limits.cpu: null, spec.resources.requests.cpu: null, status.qosClass: Burstable}}
- new: {spec.resources: {limits: {Bad_!: '2'}, requests: {cpu: '1'}}, container.resources: {limits: {cpu: '1'}}, spec.initContainers: [{name: i, image: a, resources: {requests: {cpu: '1'}}}]}
  by_version:
    "1.34": {refused: ['spec.resources.limits[Bad_!]: Invalid value']}
    "1.31": {warns: [unknown field "spec.resources"], stores: {spec.containers.0.resources.requests.cpu: '1', spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File, spec.resources.limits.Bad_!: null, spec.resources.requests.cpu: null, status.qosClass: Burstable}}
    "1.29": {warns: [unknown field "spec.resources"], stores: {spec.containers.0.resources.requests.cpu: '1', spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File, spec.resources.limits.Bad_!: null, spec.resources.requests.cpu: null, status.qosClass: Burstable}}
- new: {spec.resources: {limits: {cpu: '2'}, requests: {cpu: '0'}}, container.resources: {limits: {cpu: '1'}}, spec.initContainers: [{name: i, image: a, resources: {requests: {cpu: '1'}}}]}
  by_version:
    "1.34": {refused: ['spec.resources.requests[cpu]: Invalid value']}
    "1.31": {warns: [unknown field "spec.resources"], stores: {spec.containers.0.resources.requests.cpu: '1', spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File, spec.resources.limits.cpu: null, spec.resources.requests.cpu: null, status.qosClass: Burstable}}
    "1.29": {warns: [unknown field "spec.resources"], stores: {spec.containers.0.resources.requests.cpu: '1', spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File, spec.resources.limits.cpu: null, spec.resources.requests.cpu: null, status.qosClass: Burstable}}
- new: {spec.resources: {limits: {cpu: '2'}, requests: {cpu: '1'}}, spec.initContainers: [{name: i, image: a, resources: {requests: {cpu: '1'}}}]}
  by_version:
    "1.34": {stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File, status.qosClass: Burstable}}
    "1.31": {warns: [unknown field "spec.resources"], stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File, spec.resources.limits.cpu: null, spec.resources.requests.cpu: null, status.qosClass: Burstable}}
    "1.29": {warns: [unknown field "spec.resources"], stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File, spec.resources.limits.cpu: null, spec.resources.requests.cpu: null, status.qosClass: Burstable}}
- new: {spec.resources: {limits: {cpu: '2'}, requests: {cpu: '1'}}, container.resources: {limits: {cpu: '1'}}}
  by_version:
    "1.34": {stores: {spec.containers.0.resources.requests.cpu: '1', status.qosClass: Burstable}}
    "1.31": {warns: [unknown field "spec.resources"], stores: {spec.containers.0.resources.requests.cpu: '1', spec.resources.limits.cpu: null, spec.resources.requests.cpu: null, status.qosClass: Burstable}}
    "1.29": {warns: [unknown field "spec.resources"], stores: {spec.containers.0.resources.requests.cpu: '1', spec.resources.limits.cpu: null, spec.resources.requests.cpu: null, status.qosClass: Burstable}}
- new: {spec.resources: {limits: {cpu: '2'}, requests: {cpu: '1'}}, container.resources: {limits: {cpu: '1'}}, spec.initContainers: [{name: i, image: a, resources: {requests: {cpu: '-1'}}}]}
  refused: ['spec.initContainers[0].resources.requests[cpu]: Invalid value']
- new: {container.restartPolicy: Always, container.imagePullPolicy: /../Bad_%, container.terminationMessagePolicy: File, container.image: 'a/b:latest'}
  by_version:
    "1.34": {refused: ['spec.containers[0].imagePullPolicy: Unsupported value']}
    "1.31": {refused: ['spec.containers[0].imagePullPolicy: Unsupported value', 'spec.containers[0].restartPolicy: Forbidden']}
    "1.29": {refused: ['spec.containers[0].imagePullPolicy: Unsupported value', 'spec.containers[0].restartPolicy: Forbidden']}
- new: {container.restartPolicy: Always, container.imagePullPolicy: Never, container.image: 'a/b:latest'}
  by_version:
    "1.34": {stores: {spec.containers.0.restartPolicy: null}}
    "1.31": {refused: ['spec.containers[0].restartPolicy: Forbidden']}
    "1.29": {refused: ['spec.containers[0].restartPolicy: Forbidden']}
- new: {container.restartPolicy: Always, container.imagePullPolicy: Never, container.terminationMessagePolicy: /../Bad_%, container.image: 'a/b:latest'}
  by_version:
    "1.34": {refused: ['spec.containers[0].terminationMessagePolicy: Unsupported value']}
    "1.31": {refused: ['spec.containers[0].restartPolicy: Forbidden', 'spec.containers[0].terminationMessagePolicy: Unsupported value']}
    "1.29": {refused: ['spec.containers[0].restartPolicy: Forbidden', 'spec.containers[0].terminationMessagePolicy: Unsupported value']}
- new: {spec.initContainers: [{name: i, image: a, restartPolicy: Always, readinessProbe: {exec: {command: [a]}}}]}
  cells: {Ready: 0/2, Status: Pending, Restarts: '0', IP: <none>, Node: <none>, Nominated Node: <none>, Readiness Gates: <none>}
- new: {spec.initContainers: [{name: i, image: a, readinessProbe: {exec: {command: [a]}}}]}
  refused: ['spec.initContainers[0].readinessProbe: Forbidden']
- new: {spec.initContainers: [{name: i, image: a, restartPolicy: Always}]}
  stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}
- new: {spec.initContainers: [{name: i, image: a, restartPolicy: Always, readinessProbe: {}}]}
  refused: ['spec.initContainers[0].readinessProbe: Required value']
- new: {spec.initContainers: [{name: i, image: a, restartPolicy: Always, readinessProbe: {exec: {command: ['']}}}]}
  stores: {spec.initContainers.0.imagePullPolicy: Always, spec.initContainers.0.readinessProbe.failureThreshold: 3, spec.initContainers.0.readinessProbe.periodSeconds: 10, spec.initContainers.0.readinessProbe.successThreshold: 1, spec.initContainers.0.readinessProbe.timeoutSeconds: 1, spec.initContainers.0.terminationMessagePath: /dev/termination-log, spec.initContainers.0.terminationMessagePolicy: File}
- new: {spec.ephemeralContainers: [{name: e, image: a, targetContainerName: main}, {name: e, image: a, targetContainerName: main}]}
  refused: ['spec.ephemeralContainers: Forbidden', 'spec.ephemeralContainers[1].name: Duplicate value']
- new: {spec.ephemeralContainers: [{image: a, targetContainerName: main}]}
  refused: ['spec.ephemeralContainers: Forbidden', 'spec.ephemeralContainers[0].name: Required value']
- new: {spec.ephemeralContainers: [{name: /../Bad_%, image: a, targetContainerName: main}]}
  refused: ['spec.ephemeralContainers: Forbidden', 'spec.ephemeralContainers[0].name: Invalid value']
- new: {spec.ephemeralContainers: [{name: e, targetContainerName: main}]}
  refused: ['spec.ephemeralContainers: Forbidden', 'spec.ephemeralContainers[0].image: Required value']
- new: {spec.ephemeralContainers: [{name: e, image: a}]}
  refused: ['spec.ephemeralContainers: Forbidden']
- new: {spec.ephemeralContainers: [{name: e, image: a, targetContainerName: /../Bad_%}]}
  refused: ['spec.ephemeralContainers: Forbidden', 'spec.ephemeralContainers[0].targetContainerName: Not found']
- new: {spec.hostPID: true, spec.shareProcessNamespace: true}
  refused: ['spec.securityContext.shareProcessNamespace: Invalid value']
- new: {spec.dnsPolicy: /../Bad_%, spec.dnsConfig: {nameservers: [1.1.1.1], searches: [a.b], options: [{name: a}]}}
  refused: ['spec.dnsPolicy: Unsupported value']
- new: {spec.dnsPolicy: None}
  refused: ['spec.dnsConfig: Required value']
- new: {spec.dnsPolicy: None, spec.dnsConfig: {searches: [a.b], options: [{name: a}]}}
  refused: ['spec.dnsConfig.nameservers: Required value']
- new: {spec.dnsPolicy: None, spec.dnsConfig: {nameservers: [1.1.1.1], searches: [a.b], options: [{}]}}
  refused: ['spec.dnsConfig.options[0]: Required value']
- new: {spec.imagePullSecrets: [{name: a}]}
- new: {spec.hostAliases: [{ip: 1.1.1.1, hostnames: [a]}, {ip: 1.1.1.1, hostnames: [a]}], spec.imagePullSecrets: [{name: a}]}
  warns: ['spec.hostAliases[1].ip: duplicate ip "1.1.1.1"']
- new: {spec.hostAliases: [{hostnames: [a]}], spec.imagePullSecrets: [{name: a}]}
  by_version:
    "1.34": {refused: ['spec.hostAliases[0].ip: Invalid value']}
    "1.31": {refused: ['spec.hostAliases[0].ip: Invalid value']}
- new: {spec.hostAliases: [{ip: 010.0.0.1, hostnames: [a]}], spec.imagePullSecrets: [{name: a}]}
  by_version:
    "1.34": {warns: ['spec.hostAliases[0].ip: non-standard IP address "010.0.0.1" will be considered invalid in a future Kubernetes release: use "10.0.0.1"']}
    "1.31": {}
    "1.29": {}
- new: {spec.hostAliases: [{ip: 'FD00:0::1', hostnames: [a]}], spec.imagePullSecrets: [{name: a}]}
  by_version:
    "1.34": {warns: ['spec.hostAliases[0].ip: IPv6 address "FD00:0::1" should be in RFC 5952 canonical format ("fd00::1")']}
    "1.31": {}
    "1.29": {}
- new: {spec.hostAliases: [{ip: 1.1.1.1, hostnames: ['']}], spec.imagePullSecrets: [{name: a}]}
  by_version:
    "1.34": {refused: ['spec.hostAliases[0].hostnames[0]: Invalid value']}
    "1.31": {refused: ['spec.hostAliases[0].hostnames[0]: Invalid value']}
- new: {spec.hostAliases: [{ip: 1.1.1.1, hostnames: [a]}]}
- new: {spec.hostAliases: [{ip: 1.1.1.1, hostnames: [a]}], spec.imagePullSecrets: [{name: a}, {name: a}]}
  warns: ['spec.imagePullSecrets[1].name: duplicate name "a"']
- new: {spec.hostAliases: [{ip: 1.1.1.1, hostnames: [a]}], spec.imagePullSecrets: [{}]}
  warns: ['spec.imagePullSecrets[0].name: invalid empty name ""']
- new: {spec.overhead: {cpu: '1'}}
  refused: [Forbidden]
- new: {spec.runtimeClassName: none}
  refused: [Forbidden]
- new: {spec.serviceAccount: a}
  stores: {spec.serviceAccountName: a}

PodTemplate:
- new: {template.spec.nodeSelector: {beta.kubernetes.io/os: linux}, template.metadata.labels: {a: b}}
  cells: {Containers: main, Images: 'app:1', Pod Labels: a=b}
- new: {template.metadata.labels: {a: b}}
- new: {template.spec.nodeSelector: {beta.kubernetes.io/os: /../Bad_%}, template.metadata.labels: {a: b}}
  refused: ['template.spec.nodeSelector: Invalid value']
- new: {template.spec.nodeSelector: {beta.kubernetes.io/os: linux}}
  warns: ['template.spec.nodeSelector[beta.kubernetes.io/os]: deprecated since v1.14; use "kubernetes.io/os" instead']
- new: {template.spec.nodeSelector: {beta.kubernetes.io/os: linux}, template.metadata.labels: {Bad_!: b}}
  refused: ['template.labels: Invalid value']
