Ingress:
- new: {spec.defaultBackend: {}}
  refused: ['spec.defaultBackend: Invalid value']
- new: {spec.defaultBackend: {service: {port: {number: 80}}}}
  refused: ['spec.defaultBackend.service.name: Required value']
- new: {spec.defaultBackend: {service: {name: 1s}}}
  refused: ['spec.defaultBackend.service.name: Invalid value', 'spec.defaultBackend: Required value']
- new: {spec.defaultBackend: {service: {name: 1s, port: {number: -1}}}}
  refused: ['spec.defaultBackend.service.name: Invalid value', 'spec.defaultBackend.service.port.number: Invalid value']
- new: {spec.defaultBackend: {resource: {kind: K, name: a}}}
- new: {spec.defaultBackend: {resource: {apiGroup: '', kind: K, name: a}}}
  refused: ['spec.defaultBackend.resource.apiGroup: Invalid value']
- new: {spec.defaultBackend: {resource: {apiGroup: a.b, name: a}}}
  refused: ['spec.defaultBackend.resource.kind: Required value']
- new: {spec.defaultBackend: {resource: {apiGroup: a.b, kind: /../Bad_%, name: a}}}
  refused: ['spec.defaultBackend.resource.kind: Invalid value']
- new: {spec.defaultBackend: {resource: {apiGroup: a.b, kind: K}}}
  refused: ['spec.defaultBackend.resource.name: Required value']
- new: {spec.defaultBackend: {resource: {apiGroup: a.b, kind: K, name: /../Bad_%}}}
  refused: ['spec.defaultBackend.resource.name: Invalid value']
- new: {spec.defaultBackend: {service: {port: {number: 80, name: p}}}}
  refused: ['spec.defaultBackend.service.name: Required value', 'spec.defaultBackend: Invalid value']
- new: {spec.defaultBackend: {service: {name: s}}}
  refused: ['spec.defaultBackend: Required value']
- new: {spec.defaultBackend: {service: {name: s, port: {number: 0, name: p}}}}
  stores: {spec.defaultBackend.service.port.number: null}
- new: {spec.rules: []}
  refused: ['spec: Invalid value']
- new: {spec.rules: [{host: '*.example.com'}]}
- new: {spec.rules: [{host: '*.example.com', http: {paths: [{pathType: Prefix, backend: {service: {name: s, port: {name: p}}}}]}}]}
  refused: ['spec.rules[0].http.paths[0].path: Invalid value']
- new: {spec.rules: [{host: '*.example.com', http: {paths: [{path: /a, backend: {service: {name: s, port: {name: p}}}}]}}]}
  refused: ['spec.rules[0].http.paths[0].pathType: Required value']
- new: {spec.rules: [{host: '*.example.com', http: {paths: [{path: /a, pathType: '', backend: {service: {name: s, port: {name: p}}}}]}}]}
  refused: ['spec.rules[0].http.paths[0].pathType: Unsupported value']
- new: {spec.rules: [{host: '*.example.com', http: {paths: [{path: /a, pathType: Prefix}]}}]}
  refused: ['spec.rules[0].http.paths[0].backend: Invalid value']
- new: {spec.rules: [{host: '*.example.com', http: {paths: [{path: /a, pathType: Prefix, backend: {service: {name: s}}}]}}]}
  refused: ['spec.rules[0].http.paths[0].backend: Required value']
- new: {spec.rules: [{host: '*.example.com', http: {paths: [{path: /a, pathType: Prefix, backend: {service: {name: s, port: {name: /../Bad_%}}}}]}}]}
  refused: ['spec.rules[0].http.paths[0].backend.service.port.name: Invalid value']
- new: {spec.rules: [{http: {}}]}
  refused: ['spec.rules[0].http.paths: Required value']
- new: {spec.rules: [{http: {paths: [{path: /a//b/.., pathType: Exact, backend: {service: {name: s, port: {number: 1}}}}]}}]}
  refused: ['spec.rules[0].http.paths[0].path: Invalid value']
- new: {spec.tls: []}
- new: {spec.tls: [{hosts: ['*.example.com', a.*.com]}]}
  refused: ['spec.tls[0].hosts[1]: Invalid value']
- new: {spec.tls: [{hosts: ['*.example.com', a.*.com], secretName: /../Bad_%}]}
  refused: ['spec.tls[0].hosts[1]: Invalid value', 'spec.tls[0].secretName: Invalid value']
- new: {spec.tls: [{hosts: [a.b], secretName: s}], spec.rules.0.host: a.b}
  cells: {Class: <none>, Hosts: a.b, Address: '', Ports: '80, 443'}
- new: {spec.tls: [{hosts: [a.b], secretName: s}], spec.rules.0.host: 10.0.0.1}
  refused: ['spec.rules[0].host: Invalid value']
- new: {spec.ingressClassName: x}
- new: {metadata.annotations: {kubernetes.io/ingress.class: ''}, spec.ingressClassName: x}
  refused: ['annotations.kubernetes.io/ingress.class: Invalid value']
- new: {metadata.annotations: {kubernetes.io/ingress.class: x}}
  warns: ['annotation "kubernetes.io/ingress.class" is deprecated, please use ''spec.ingressClassName'' instead']
- new: {metadata.annotations: {kubernetes.io/ingress.class: x}, spec.ingressClassName: ''}
  refused: ['annotations.kubernetes.io/ingress.class: Invalid value', 'spec.ingressClassName: Invalid value']
- new: {}
  then: {spec.ingressClassName: x}
  stores: {metadata.generation: 2}
- new: {}
  then: {status.loadBalancer.ingress: [{ip: 10.0.0.1, hostname: a.b, ports: [{port: 1, protocol: TCP}]}]}
  cells: {Class: <none>, Hosts: example.com, Address: 10.0.0.1, Ports: '80'}
- new: {}
  then: {status.loadBalancer.ingress: []}
- new: {}
  then: {status.loadBalancer.ingress: [{ip: /../Bad_%, hostname: a.b, ports: [{port: 1, protocol: TCP}]}]}
  refused: ['status.loadBalancer.ingress[0].ip: Invalid value']
- new: {}
  then: {status.loadBalancer.ingress: [{ip: 010.0.0.1, hostname: a.b, ports: [{port: 1, protocol: TCP}]}]}
  by_version:
    "1.34": {warns: ['status.loadBalancer.ingress[0]: non-standard IP address "010.0.0.1" will be considered invalid in a future Kubernetes release: use "10.0.0.1"']}
    "1.31": {}
    "1.29": {}
- new: {}
  then: {status.loadBalancer.ingress: [{ip: 'FD00:0::1', hostname: a.b, ports: [{port: 1, protocol: TCP}]}]}
  by_version:
    "1.34": {warns: ['status.loadBalancer.ingress[0]: IPv6 address "FD00:0::1" should be in RFC 5952 canonical format ("fd00::1")']}
    "1.31": {}
    "1.29": {}
- new: {}
  then: {status.loadBalancer.ingress: [{ip: 10.0.0.1, hostname: 10.0.0.1, ports: [{port: 1, protocol: TCP}]}]}
  refused: ['status.loadBalancer.ingress[0].hostname: Invalid value']
- new: {}
  then: {status.loadBalancer.ingress: [{ip: 10.0.0.1, hostname: a.b}]}
- new: {}
  then: {status.loadBalancer.ingress: [{ip: 10.0.0.1, hostname: a.b, ports: [{protocol: TCP}]}]}
  stores: {status.loadBalancer.ingress.0.ports.0.port: 0}
- new: {}
  then: {status.loadBalancer.ingress: [{ip: 10.0.0.1, hostname: a.b, ports: [{port: 1}]}]}
  stores: {status.loadBalancer.ingress.0.ports.0.protocol: ''}

IngressClass:
- new: {spec.controller: a.b/c, spec.parameters: {apiGroup: a.b, kind: K, name: a, scope: Namespace, namespace: a}}
  cells: {Controller: a.b/c, Parameters: K.a.b/a}
- new: {spec.parameters: {apiGroup: a.b, kind: K, name: a, scope: Namespace, namespace: a}}
- new: {spec.controller: a.b/c}
- new: {spec.controller: a.b/c, spec.parameters: {apiGroup: '', kind: K, name: a, scope: Namespace, namespace: a}}
  refused: ['spec.parameters.apiGroup: Invalid value']
- new: {spec.controller: a.b/c, spec.parameters: {apiGroup: a.b, name: a, scope: Namespace, namespace: a}}
  refused: ['spec.parameters.kind: Required value']
- new: {spec.controller: a.b/c, spec.parameters: {apiGroup: a.b, kind: /../Bad_%, name: a, scope: Namespace, namespace: a}}
  refused: ['spec.parameters.kind: Invalid value']
- new: {spec.controller: a.b/c, spec.parameters: {apiGroup: a.b, kind: K, scope: Namespace, namespace: a}}
  refused: ['spec.parameters.name: Required value']
- new: {spec.controller: a.b/c, spec.parameters: {apiGroup: a.b, kind: K, name: /../Bad_%, scope: Namespace, namespace: a}}
  refused: ['spec.parameters.name: Invalid value']
- new: {spec.controller: a.b/c, spec.parameters: {apiGroup: a.b, kind: K, name: a, namespace: a}}
  refused: ['spec.parameters.namespace: Forbidden']
- new: {spec.controller: a.b/c, spec.parameters: {apiGroup: a.b, kind: K, name: a, scope: '', namespace: a}}
  refused: ['spec.parameters.scope: Unsupported value']
- new: {spec.controller: a.b/c, spec.parameters: {apiGroup: a.b, kind: K, name: a, scope: Namespace}}
  refused: ['spec.parameters.namespace: Required value']
- new: {spec.controller: a.b/c, spec.parameters: {apiGroup: a.b, kind: K, name: a, scope: Namespace, namespace: ''}}
  refused: ['spec.parameters.namespace: Invalid value']
- new: {}
  then: {spec.controller: ''}
  refused: ['spec.controller: Invalid value', 'spec.controller: Required value']
- new: {}
  then: {spec.controller: /../Bad_%}
  refused: ['spec.controller: Invalid value']
- new: {}
  then: {spec.controller: $LONG}
  refused: ['spec.controller: Invalid value', 'spec.controller: Too long']

NetworkPolicy:
- new: {spec.egress: []}
- new: {spec.ingress: [{ports: [{endPort: 2}, {port: '', endPort: 2}], from: [{podSelector: {matchLabels: {a: b}}}]}], spec.egress: []}
  refused:
  - 'spec.ingress[0].ports[0].endPort: Invalid value'
  - 'spec.ingress[0].ports[1].endPort: Invalid value'
  - 'spec.ingress[0].ports[1].port: Invalid value'
- new: {spec.ingress: [{ports: [{endPort: 2}, {port: http, endPort: 2}]}], spec.egress: []}
  refused: ['spec.ingress[0].ports[0].endPort: Invalid value', 'spec.ingress[0].ports[1].endPort: Invalid value']
- new: {spec.ingress: [{ports: [{endPort: 2}, {port: http, endPort: 2}], from: [{podSelector: {matchLabels: {Bad_!: b}}}]}], spec.egress: []}
  refused:
  - 'spec.ingress[0].from[0].podSelector.matchLabels: Invalid value'
  - 'spec.ingress[0].ports[0].endPort: Invalid value'
  - 'spec.ingress[0].ports[1].endPort: Invalid value'
- new: {spec.ingress: [{from: [{ipBlock: {cidr: 'FD00:0::/64', except: ['fd00::1/96']}}]}]}
  by_version:
    "1.34": {warns: ['spec.ingress[0].from[0].ipBlock.cidr: IPv6 CIDR value "FD00:0::/64" should be in RFC 5952 canonical format ("fd00::/64")', 'spec.ingress[0].from[0].ipBlock.except[0]: CIDR value "fd00::1/96" is ambiguous in this context (should be "fd00::/96" or "fd00::1/128"?)']}
    "1.31": {}
    "1.29": {}
- new: {spec.ingress: [{from: [{}]}]}
  refused: ['spec.ingress[0].from[0]: Required value']
- new: {spec.ingress: [{from: [{ipBlock: {cidr: 'FD00:0::/64'}}]}]}
  by_version:
    "1.34": {warns: ['spec.ingress[0].from[0].ipBlock.cidr: IPv6 CIDR value "FD00:0::/64" should be in RFC 5952 canonical format ("fd00::/64")']}
    "1.31": {}
    "1.29": {}
- new: {spec.ingress: [{from: [{ipBlock: {cidr: 'FD00:0::/64', except: ['']}}]}]}
  refused: ['spec.ingress[0].from[0].ipBlock.except[0]: Invalid value']
- new: {spec.ingress: [{from: [{ipBlock: {cidr: '::ffff:10.0.0.0/104'}}]}]}
  by_version:
    "1.34": {warns: ['spec.ingress[0].from[0].ipBlock.cidr: non-standard CIDR value "::ffff:10.0.0.0/104" will be considered invalid in a future Kubernetes release: use "10.0.0.0/8"']}
    "1.31": {}
    "1.29": {}
- new: {spec.policyTypes: [Ingress, Egress, Ingress], spec.podSelector: {matchExpressions: [{key: a, operator: In, values: [b]}]}}
  refused: ['spec.policyTypes: Invalid value']
- new: {spec.policyTypes: ['', Egress], spec.podSelector: {matchExpressions: [{key: a, operator: In, values: [b]}]}}
  refused: ['spec.policyTypes[0]: Unsupported value']
- new: {spec.policyTypes: [Ingress, Egress], spec.podSelector: {matchExpressions: [{operator: In, values: [b]}]}}
  refused: ['spec.podSelector.matchExpressions[0].key: Invalid value']
- new: {spec.policyTypes: [Ingress, Egress], spec.podSelector: {matchExpressions: [{key: a, values: [b]}]}}
  refused: ['spec.podSelector.matchExpressions[0].operator: Invalid value']
- new: {spec.policyTypes: [Ingress, Egress], spec.podSelector: {matchExpressions: [{key: a, operator: In}]}}
  refused: ['spec.podSelector.matchExpressions[0].values: Required value']
- new: {spec.policyTypes: [Ingress, Egress], spec.podSelector: {matchExpressions: [{key: a, operator: In, values: [/../Bad_%]}]}}
  refused: ['spec.podSelector.matchExpressions[0].values[0]: Invalid value']
- new: {spec.ingress: [{ports: [{port: 1, endPort: 2}], from: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]}]}
  stores: {spec.ingress.0.ports.0.protocol: TCP}
- new: {spec.ingress: [{ports: [{protocol: '', port: 1, endPort: 2}], from: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]}]}
  refused: ['spec.ingress[0].ports[0].protocol: Unsupported value']
- new: {spec.ingress: [{ports: [{protocol: TCP, port: 1, endPort: 0}], from: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]}]}
  refused: ['spec.ingress[0].ports[0].endPort: Invalid value']
- new: {spec.ingress: [{ports: [{protocol: TCP, port: 1, endPort: 2}]}]}
- new: {spec.egress: [{ports: [{port: ''}], to: [{podSelector: {}, namespaceSelector: {matchLabels: {a: b}}, ipBlock: {cidr: 'fd00::/64', except: [10.1.0.0/16]}}]}]}
  refused:
  - 'spec.egress[0].ports[0].port: Invalid value'
  - 'spec.egress[0].to[0].ipBlock.except[0]: Invalid value'
  - 'spec.egress[0].to[0]: Forbidden'
- new: {spec.egress: [{ports: [{port: http}]}]}
  stores: {spec.egress.0.ports.0.protocol: TCP, spec.policyTypes.1: Egress}
- new: {spec.egress: [{ports: [{port: http}], to: [{podSelector: {}, ipBlock: {cidr: 'fd00::/64', except: [10.1.0.0/16]}}]}]}
  refused: ['spec.egress[0].to[0].ipBlock.except[0]: Invalid value', 'spec.egress[0].to[0]: Forbidden']
- new: {spec.egress: [{ports: [{port: http}], to: [{podSelector: {}, namespaceSelector: {matchLabels: {Bad_!: b}}, ipBlock: {cidr: 'fd00::/64', except: [10.1.0.0/16]}}]}]}
  refused:
  - 'spec.egress[0].to[0].ipBlock.except[0]: Invalid value'
  - 'spec.egress[0].to[0].namespaceSelector.matchLabels: Invalid value'
  - 'spec.egress[0].to[0]: Forbidden'
- new: {spec.egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}
  stores: {spec.policyTypes.1: Egress}
- new: {spec.egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}
  cells: {Pod-Selector: <none>}
- new: {spec.egress: [{}]}
  stores: {spec.policyTypes.1: Egress}
- new: {spec.egress: [{to: [{}]}]}
  refused: ['spec.egress[0].to[0]: Required value']
- new: {spec.egress: [{to: [{ipBlock: {}}]}]}
  refused: ['spec.egress[0].to[0].ipBlock.cidr: Required value']
- new: {spec.egress: [{to: [{ipBlock: {cidr: /../Bad_%}}]}]}
  refused: ['spec.egress[0].to[0].ipBlock.cidr: Invalid value']
- new: {spec.egress: [{to: [{ipBlock: {cidr: 010.0.0.0/8}}]}]}
  by_version:
    "1.34": {warns: ['spec.egress[0].to[0].ipBlock.cidr: non-standard CIDR value "010.0.0.0/8" will be considered invalid in a future Kubernetes release: use "10.0.0.0/8"'], stores: {spec.policyTypes.1: Egress}}
    "1.31": {stores: {spec.policyTypes.1: Egress}}
    "1.29": {stores: {spec.policyTypes.1: Egress}}
- new: {spec.egress: [{to: [{ipBlock: {cidr: 10.0.0.1/8}}]}]}
  by_version:
    "1.34": {warns: ['spec.egress[0].to[0].ipBlock.cidr: CIDR value "10.0.0.1/8" is ambiguous in this context (should be "10.0.0.0/8" or "10.0.0.1/32"?)'], stores: {spec.policyTypes.1: Egress}}
    "1.31": {stores: {spec.policyTypes.1: Egress}}
    "1.29": {stores: {spec.policyTypes.1: Egress}}

Endpoints:
- new: {subsets: [{addresses: [{ip: 10.0.0.1, hostname: a, nodeName: a}], ports: [{name: a, port: 1, protocol: TCP}]}]}
  cells: {Endpoints: '10.0.0.1:1'}
- new: {subsets: []}
  by_version:
    "1.34": {warns: [v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice]}
    "1.31": {}
    "1.29": {}
- new: {subsets: [{ports: [{name: a, port: 1, protocol: TCP}]}]}
  refused: ['subsets[0]: Required value']
- new: {subsets: [{addresses: [{hostname: a, nodeName: a}], ports: [{name: a, port: 1, protocol: TCP}]}]}
  refused: ['subsets[0].addresses[0].ip: Invalid value']
- new: {subsets: [{addresses: [{ip: 010.0.0.1, hostname: a, nodeName: a}], ports: [{name: a, port: 1, protocol: TCP}]}]}
  by_version:
    "1.34": {warns: ['subsets[0].addresses[0].ip: non-standard IP address "010.0.0.1" will be considered invalid in a future Kubernetes release: use "10.0.0.1"', v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice]}
    "1.31": {}
    "1.29": {}
- new: {subsets: [{addresses: [{ip: 'FD00:0::1', hostname: a, nodeName: a}], ports: [{name: a, port: 1, protocol: TCP}]}]}
  by_version:
    "1.34": {warns: ['subsets[0].addresses[0].ip: IPv6 address "FD00:0::1" should be in RFC 5952 canonical format ("fd00::1")', v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice]}
    "1.31": {}
    "1.29": {}
- new: {subsets: [{addresses: [{ip: 10.0.0.1, hostname: /../Bad_%, nodeName: a}], ports: [{name: a, port: 1, protocol: TCP}]}]}
  refused: ['subsets[0].addresses[0].hostname: Invalid value']
- new: {subsets: [{addresses: [{ip: 10.0.0.1, hostname: a, nodeName: ''}], ports: [{name: a, port: 1, protocol: TCP}]}]}
  refused: ['subsets[0].addresses[0].nodeName: Invalid value']
- new: {subsets: [{addresses: [{ip: 10.0.0.1, hostname: a, nodeName: a}], ports: [{name: a, port: 1, protocol: TCP}, {name: a, port: 1, protocol: TCP}]}]}
  by_version:
    "1.34": {warns: [v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice]}
    "1.31": {}
    "1.29": {}
- new: {subsets: [{addresses: [{ip: 10.0.0.1, hostname: a, nodeName: a}], ports: [{name: /../Bad_%, port: 1, protocol: TCP}]}]}
  refused: ['subsets[0].ports[0].name: Invalid value']
- new: {subsets: [{addresses: [{ip: 10.0.0.1, hostname: a, nodeName: a}], ports: [{name: a, protocol: TCP}]}]}
  refused: ['subsets[0].ports[0].port: Invalid value']
- new: {subsets: [{addresses: [{ip: 10.0.0.1, hostname: a, nodeName: a}], ports: [{name: a, port: 1}]}]}
  by_version:
    "1.34": {warns: [v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice], stores: {subsets.0.ports.0.protocol: TCP}}
    "1.31": {stores: {subsets.0.ports.0.protocol: TCP}}
    "1.29": {stores: {subsets.0.ports.0.protocol: TCP}}
- new: {subsets: [{addresses: [{ip: 10.0.0.1, hostname: a, nodeName: a}], ports: [{name: a, port: 1, protocol: /../Bad_%}]}]}
  refused: ['subsets[0].ports[0].protocol: Unsupported value']
- new: {subsets: [{notReadyAddresses: [{ip: 169.254.0.1}, {ip: 224.0.0.1}, {ip: 0.0.0.0}, {ip: 127.0.0.1}]}]}
  refused:
  - 'subsets[0].notReadyAddresses[0].ip: Invalid value'
  - 'subsets[0].notReadyAddresses[1].ip: Invalid value'
  - 'subsets[0].notReadyAddresses[2].ip: Invalid value'
  - 'subsets[0].notReadyAddresses[3].ip: Invalid value'
- new: {subsets: [{addresses: [{ip: 10.0.0.1}]}]}
  by_version:
    "1.34": {warns: [v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice]}
    "1.31": {}
    "1.29": {}
- new: {subsets: [{addresses: [{ip: 10.0.0.1}]}, {}]}
  refused: ['subsets[1]: Required value']

EndpointSlice:
- new: {addressType: IPv4, endpoints: [{addresses: [10.0.0.1], hostname: a, nodeName: a, hints: {forZones: [{name: a}]}}], ports: [{name: a, port: 1, protocol: TCP, appProtocol: a}]}
  cells: {AddressType: IPv4, Ports: '1', Endpoints: 10.0.0.1}
- new: {addressType: IPv4, ports: [{name: a, port: 1, protocol: TCP, appProtocol: a}]}
- new: {addressType: IPv4, endpoints: [{addresses: [010.0.0.1], hostname: a, nodeName: a, hints: {forZones: [{name: a}]}}], ports: [{name: a, port: 1, protocol: TCP, appProtocol: a}]}
  by_version:
    "1.34": {warns: ['endpoints[0].addresses[0]: non-standard IP address "010.0.0.1" will be considered invalid in a future Kubernetes release: use "10.0.0.1"']}
    "1.31": {}
    "1.29": {}
- new: {addressType: IPv4, endpoints: [{addresses: [10.0.0.1], hostname: '', nodeName: a, hints: {forZones: [{name: a}]}}], ports: [{name: a, port: 1, protocol: TCP, appProtocol: a}]}
  refused: ['endpoints[0].hostname: Invalid value']
- new: {addressType: IPv4, endpoints: [{addresses: [10.0.0.1], hostname: a, nodeName: '', hints: {forZones: [{name: a}]}}], ports: [{name: a, port: 1, protocol: TCP, appProtocol: a}]}
  refused: ['endpoints[0].nodeName: Invalid value']
- new: {addressType: IPv4, endpoints: [{addresses: [10.0.0.1], hostname: a, nodeName: a, hints: {forZones: [{name: a}, {name: a}]}}], ports: [{name: a, port: 1, protocol: TCP, appProtocol: a}]}
  refused: ['endpoints[0].hints.forZones[1].name: Duplicate value']
- new: {addressType: IPv4, endpoints: [{addresses: [10.0.0.1], hostname: a, nodeName: a, hints: {forZones: [{}]}}], ports: [{name: a, port: 1, protocol: TCP, appProtocol: a}]}
  stores: {endpoints.0.hints.forZones.0.name: ''}
- new: {addressType: IPv4, endpoints: [{addresses: [10.0.0.1], hostname: a, nodeName: a, hints: {forZones: [{name: /../Bad_%}]}}], ports: [{name: a, port: 1, protocol: TCP, appProtocol: a}]}
  refused: ['endpoints[0].hints.forZones[0].name: Invalid value']
- new: {addressType: IPv4, endpoints: [{addresses: [10.0.0.1], hostname: a, nodeName: a, hints: {forZones: [{name: a}]}}], ports: [{name: a, port: 1, protocol: TCP, appProtocol: a}, {name: a, port: 1, protocol: TCP, appProtocol: a}]}
  refused: ['ports[1].name: Duplicate value']
- new: {addressType: IPv4, endpoints: [{addresses: [10.0.0.1], hostname: a, nodeName: a, hints: {forZones: [{name: a}]}}], ports: [{port: 1, protocol: TCP, appProtocol: a}]}
  stores: {ports.0.name: ''}
- new: {addressType: IPv4, endpoints: [{addresses: [10.0.0.1], hostname: a, nodeName: a, hints: {forZones: [{name: a}]}}], ports: [{name: /../Bad_%, port: 1, protocol: TCP, appProtocol: a}]}
  refused: ['ports[0].name: Invalid value']
- new: {addressType: IPv4, endpoints: [{addresses: [10.0.0.1], hostname: a, nodeName: a, hints: {forZones: [{name: a}]}}], ports: [{name: a, port: 1, appProtocol: a}]}
  stores: {ports.0.protocol: TCP}
- new: {addressType: IPv4, endpoints: [{addresses: [10.0.0.1], hostname: a, nodeName: a, hints: {forZones: [{name: a}]}}], ports: [{name: a, port: 1, protocol: '', appProtocol: a}]}
  refused: ['ports[0].protocol: Unsupported value']
- new: {addressType: IPv4, endpoints: [{addresses: [10.0.0.1], hostname: a, nodeName: a, hints: {forZones: [{name: a}]}}], ports: [{name: a, port: 1, protocol: TCP, appProtocol: ''}]}
  refused: ['ports[0].appProtocol: Invalid value']
- new: {addressType: FQDN, endpoints: [{addresses: [a.b]}]}
  warns: ['spec.addressType: FQDN endpoints are deprecated']
- new: {addressType: FQDN, endpoints: [{addresses: [a.b]}]}
  cells: {AddressType: FQDN, Ports: <unset>, Endpoints: a.b}
- new: {endpoints: [{addresses: [a.b]}]}
  refused: ['endpoints[0].addresses[0]: Invalid value']
- new: {addressType: '', endpoints: [{addresses: [a.b]}]}
  refused: ['addressType: Required value']
- new: {addressType: /../Bad_%, endpoints: [{addresses: [a.b]}]}
  refused: ['addressType: Unsupported value']
- new: {addressType: FQDN}
  warns: ['spec.addressType: FQDN endpoints are deprecated']
- new: {addressType: FQDN, endpoints: [{}]}
  refused: ['endpoints[0].addresses: Required value']
- new: {addressType: FQDN, endpoints: [{addresses: ['']}]}
  refused: ['endpoints[0].addresses[0]: Required value']
- new: {addressType: IPv6, endpoints: [{addresses: ['fd00::1']}]}
- new: {endpoints: [{addresses: ['fd00::1']}]}
  by_version:
    "1.34": {refused: ['endpoints[0].addresses: Invalid value']}
    "1.31": {refused: ['endpoints[0].addresses[0]: Invalid value']}
    "1.29": {refused: ['endpoints[0].addresses[0]: Invalid value']}
