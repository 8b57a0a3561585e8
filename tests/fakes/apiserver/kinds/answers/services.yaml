Service:
- new: {}
  then: {metadata.annotations: {}}
- new: {}
  then: {metadata.annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: ''}}
  refused: ['metadata.annotations[service.beta.kubernetes.io/load-balancer-source-ranges]: Forbidden']
- new: {}
  then: {metadata.annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: /../Bad_%}}
  refused:
  - 'metadata.annotations[service.beta.kubernetes.io/load-balancer-source-ranges]: Forbidden'
  - 'metadata.annotations[service.beta.kubernetes.io/load-balancer-source-ranges]: Invalid value'
- new: {spec.type: NodePort}
  then: {spec.type: ExternalName, spec.externalName: a.b}
  stores: {spec.externalTrafficPolicy: null, spec.internalTrafficPolicy: null, spec.ipFamilies.0: null, spec.ipFamilyPolicy: null}
- new: {spec.type: NodePort}
  then: {spec.externalName: a.b}
  warns: [spec.externalName is ignored when spec.type is not "ExternalName"]
- new: {spec.type: NodePort}
  then: {spec.type: '', spec.externalName: a.b}
  warns: [spec.externalName is ignored when spec.type is not "ExternalName"]
  stores: {spec.externalTrafficPolicy: null, spec.type: ClusterIP}
- new: {spec.type: NodePort}
  then: {spec.type: ExternalName}
  refused: ['spec.externalName: Required value']
- new: {spec.externalName: a.b, spec.loadBalancerIP: 010.0.0.1, spec.trafficDistribution: PreferSameNode}
  by_version:
    "1.34": {warns: [spec.externalName is ignored when spec.type is not "ExternalName", 'spec.loadBalancerIP: non-standard IP address "010.0.0.1" will be considered invalid in a future Kubernetes release: use "10.0.0.1"']}
    "1.31": {refused: ['spec.trafficDistribution: Unsupported value']}
- new: {spec.externalName: a.b, spec.loadBalancerIP: 'FD00:0::1', spec.trafficDistribution: PreferSameNode}
  by_version:
    "1.34": {warns: [spec.externalName is ignored when spec.type is not "ExternalName", 'spec.loadBalancerIP: IPv6 address "FD00:0::1" should be in RFC 5952 canonical format ("fd00::1")']}
    "1.31": {refused: ['spec.trafficDistribution: Unsupported value']}
- new: {spec.externalName: a.b, spec.loadBalancerIP: 10.0.0.1, spec.trafficDistribution: ''}
  by_version:
    "1.34": {refused: ['spec.trafficDistribution: Unsupported value']}
    "1.31": {refused: ['spec.trafficDistribution: Unsupported value']}
    "1.29": {warns: [spec.externalName is ignored when spec.type is not "ExternalName", unknown field "spec.trafficDistribution"], stores: {spec.trafficDistribution: null}}
- new: {spec.selector: {a: b}}
- new: {spec.ports: [], spec.selector: {a: b}}
  refused: ['spec.ports: Required value']
- new: {spec.ports: [{name: a, port: 80, targetPort: http, protocol: /../Bad_%, appProtocol: a}], spec.selector: {a: b}}
  refused: ['spec.ports[0].protocol: Unsupported value']
- new: {spec.ports: [{name: a, port: 80, targetPort: http, protocol: UDP, appProtocol: ''}], spec.selector: {a: b}}
  refused: ['spec.ports[0].appProtocol: Invalid value']
- new: {spec.ports: [{name: a, port: 80, targetPort: http, protocol: UDP, appProtocol: a}], spec.selector: {Bad_!: b}}
  refused: ['spec.selector: Invalid value']
- new: {spec.ports: [{name: a, port: 80, nodePort: 30007}], spec.externalTrafficPolicy: Local}
  refused: ['spec.externalTrafficPolicy: Invalid value', 'spec.ports[0].nodePort: Forbidden']
- new: {spec.type: NodePort, spec.ports: [{name: a, port: 80, nodePort: 30007}, {name: a, port: 80, nodePort: 30007}], spec.externalTrafficPolicy: Local}
  refused:
  - 'spec.ports[1].name: Duplicate value'
  - 'spec.ports[1].nodePort: Duplicate value'
  - 'spec.ports[1]: Duplicate value'
- new: {spec.type: NodePort, spec.ports: [{name: /../Bad_%, port: 80, nodePort: 30007}], spec.externalTrafficPolicy: Local}
  refused: ['spec.ports[0].name: Invalid value']
- new: {spec.type: NodePort, spec.ports: [{name: a, nodePort: 30007}], spec.externalTrafficPolicy: Local}
  refused: ['spec.ports[0].port: Invalid value', 'spec.ports[0].targetPort: Invalid value']
- new: {spec.type: NodePort, spec.ports: [{name: a, port: 80, nodePort: 30007}]}
  stores: {spec.externalTrafficPolicy: Cluster}
- new: {spec.loadBalancerSourceRanges: [10.0.0.0/8], spec.loadBalancerClass: a/b, spec.allocateLoadBalancerNodePorts: false, spec.loadBalancerIP: 10.0.0.1}
  refused:
  - 'spec.LoadBalancerSourceRanges: Forbidden'
  - 'spec.allocateLoadBalancerNodePorts: Forbidden'
  - 'spec.loadBalancerClass: Forbidden'
- new: {spec.type: LoadBalancer, spec.loadBalancerClass: a/b, spec.allocateLoadBalancerNodePorts: false, spec.loadBalancerIP: 10.0.0.1}
  stores: {spec.externalTrafficPolicy: Cluster}
- new: {spec.type: LoadBalancer, spec.loadBalancerSourceRanges: [''], spec.loadBalancerClass: a/b, spec.allocateLoadBalancerNodePorts: false, spec.loadBalancerIP: 10.0.0.1}
  by_version:
    "1.34": {refused: ['spec.LoadBalancerSourceRanges[0]: Invalid value']}
    "1.31": {refused: ['spec.LoadBalancerSourceRanges[0]: Invalid value']}
- new: {spec.type: LoadBalancer, spec.loadBalancerSourceRanges: [010.0.0.0/8], spec.loadBalancerClass: a/b, spec.allocateLoadBalancerNodePorts: false, spec.loadBalancerIP: 10.0.0.1}
  by_version:
    "1.34": {warns: ['spec.loadBalancerSourceRanges[0]: non-standard CIDR value "010.0.0.0/8" will be considered invalid in a future Kubernetes release: use "10.0.0.0/8"'], stores: {spec.externalTrafficPolicy: Cluster}}
- new: {spec.type: LoadBalancer, spec.loadBalancerSourceRanges: [10.0.0.1/8], spec.loadBalancerClass: a/b, spec.allocateLoadBalancerNodePorts: false, spec.loadBalancerIP: 10.0.0.1}
  by_version:
    "1.34": {warns: ['spec.loadBalancerSourceRanges[0]: CIDR value "10.0.0.1/8" is ambiguous in this context (should be "10.0.0.0/8" or "10.0.0.1/32"?)'], stores: {spec.externalTrafficPolicy: Cluster}}
    "1.31": {stores: {spec.externalTrafficPolicy: Cluster}}
    "1.29": {stores: {spec.externalTrafficPolicy: Cluster}}
- new: {spec.type: LoadBalancer, spec.externalTrafficPolicy: Local, spec.healthCheckNodePort: 30008}
  cells: {Type: LoadBalancer, External-IP: <pending>}
- new: {spec.externalTrafficPolicy: Local, spec.healthCheckNodePort: 30008}
  refused: ['spec.externalTrafficPolicy: Invalid value', 'spec.healthCheckNodePort: Invalid value']
- new: {spec.type: LoadBalancer, spec.healthCheckNodePort: 30008}
  refused: ['spec.healthCheckNodePort: Invalid value']
- new: {spec.type: LoadBalancer, spec.externalTrafficPolicy: /../Bad_%, spec.healthCheckNodePort: 30008}
  refused: ['spec.externalTrafficPolicy: Unsupported value', 'spec.healthCheckNodePort: Invalid value']
- new: {spec.type: LoadBalancer, spec.externalTrafficPolicy: Local}
  stores: {spec.allocateLoadBalancerNodePorts: true}
- new: {spec.type: LoadBalancer, spec.externalTrafficPolicy: Local, spec.healthCheckNodePort: -1}
  refused: ['spec.healthCheckNodePort: Invalid value']
- new: {metadata.annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: 10.0.0.0/8}}
  refused: ['metadata.annotations[service.beta.kubernetes.io/load-balancer-source-ranges]: Forbidden']
- new: {spec.type: LoadBalancer}
  stores: {spec.allocateLoadBalancerNodePorts: true, spec.externalTrafficPolicy: Cluster}
- new: {spec.type: LoadBalancer, metadata.annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: ''}}
  stores: {spec.allocateLoadBalancerNodePorts: true, spec.externalTrafficPolicy: Cluster}
- new: {metadata.annotations: {service.kubernetes.io/topology-aware-hints: '', service.kubernetes.io/topology-mode: auto}}
  refused: ['metadata.annotations[service.kubernetes.io/topology-mode]: Invalid value']
- new: {metadata.annotations: {service.kubernetes.io/topology-aware-hints: auto}}
  warns: ['annotation service.kubernetes.io/topology-aware-hints is deprecated, please use service.kubernetes.io/topology-mode instead']
- new: {spec.type: ExternalName, spec.externalName: a.b, spec.externalIPs: [10.1.1.1]}
  warns: [spec.externalIPs is ignored when spec.type is "ExternalName"]
- new: {spec.type: ExternalName, spec.externalName: a.b, spec.externalIPs: [10.1.1.1]}
  cells: {Type: ExternalName, External-IP: a.b}
- new: {spec.externalName: a.b, spec.externalIPs: [10.1.1.1]}
  warns: [spec.externalName is ignored when spec.type is not "ExternalName"]
  stores: {spec.externalTrafficPolicy: Cluster}
- new: {spec.type: /../Bad_%, spec.externalName: a.b, spec.externalIPs: [10.1.1.1]}
  refused: ['spec.type: Unsupported value']
- new: {spec.type: ExternalName, spec.externalIPs: [10.1.1.1]}
  refused: ['spec.externalName: Required value']
- new: {spec.type: ExternalName, spec.externalName: /../Bad_%, spec.externalIPs: [10.1.1.1]}
  refused: ['spec.externalName: Invalid value']
- new: {spec.type: ExternalName, spec.externalName: a.b}
- new: {spec.type: ExternalName, spec.externalName: a.b, spec.externalIPs: ['']}
  refused: ['spec.externalIPs[0]: Invalid value']
- new: {spec.type: ExternalName, spec.externalName: a.b, spec.externalIPs: [010.0.0.1]}
  by_version:
    "1.34": {warns: [spec.externalIPs is ignored when spec.type is "ExternalName", 'spec.externalIPs[0]: non-standard IP address "010.0.0.1" will be considered invalid in a future Kubernetes release: use "10.0.0.1"']}
- new: {spec.type: ExternalName, spec.externalName: a.b, spec.externalIPs: ['FD00:0::1']}
  by_version:
    "1.34": {warns: [spec.externalIPs is ignored when spec.type is "ExternalName", 'spec.externalIPs[0]: IPv6 address "FD00:0::1" should be in RFC 5952 canonical format ("fd00::1")']}
- new: {spec.externalName: a.b, spec.ipFamilies: [IPv4], spec.clusterIP: None}
  warns: [spec.externalName is ignored when spec.type is not "ExternalName"]
  stores: {spec.ipFamilies.1: IPv6, spec.ipFamilyPolicy: RequireDualStack}
- new: {spec.type: ExternalName, spec.ipFamilies: [IPv4], spec.clusterIP: None}
  refused: ['spec.clusterIPs: Forbidden', 'spec.externalName: Required value', 'spec.ipFamilies: Forbidden']
- new: {spec.type: ExternalName, spec.externalName: a.b, spec.clusterIP: None}
  refused: ['spec.clusterIPs: Forbidden']
- new: {spec.clusterIP: None, spec.clusterIPs: [None, None], spec.ipFamilies: [IPv4], spec.ipFamilyPolicy: PreferDualStack}
  refused: ['spec.clusterIPs: Invalid value', 'spec.clusterIPs[1]: Invalid value']
- new: {spec.clusterIP: None, spec.clusterIPs: [None], spec.ipFamilies: [IPv4], spec.ipFamilyPolicy: ''}
  refused: ['spec.ipFamilyPolicy: Unsupported value']
- new: {spec.clusterIP: None, spec.externalIPs: [10.1.1.1], spec.loadBalancerIP: 10.1.1.1, spec.type: ClusterIP}
  by_version:
    "1.34": {warns: [spec.externalIPs is ignored for headless services, spec.loadBalancerIP is ignored for headless services], stores: {spec.externalTrafficPolicy: Cluster, spec.ipFamilies.1: IPv6, spec.ipFamilyPolicy: RequireDualStack}}
    "1.31": {stores: {spec.externalTrafficPolicy: Cluster, spec.ipFamilies.1: IPv6, spec.ipFamilyPolicy: RequireDualStack}}
    "1.29": {stores: {spec.externalTrafficPolicy: Cluster, spec.ipFamilies.1: IPv6, spec.ipFamilyPolicy: RequireDualStack}}
- new: {spec.clusterIP: None, spec.sessionAffinity: /../Bad_%, spec.externalIPs: [10.1.1.1], spec.loadBalancerIP: 10.1.1.1, spec.type: ClusterIP}
  refused: ['spec.sessionAffinity: Unsupported value']
- new: {spec.clusterIP: None, spec.sessionAffinity: ClientIP, spec.externalIPs: [10.1.1.1], spec.type: ClusterIP}
  by_version:
    "1.34": {warns: [spec.SessionAffinity is ignored for headless services, spec.externalIPs is ignored for headless services], stores: {spec.externalTrafficPolicy: Cluster, spec.ipFamilies.1: IPv6, spec.ipFamilyPolicy: RequireDualStack, spec.sessionAffinityConfig.clientIP.timeoutSeconds: 10800}}
    "1.31": {stores: {spec.externalTrafficPolicy: Cluster, spec.ipFamilies.1: IPv6, spec.ipFamilyPolicy: RequireDualStack, spec.sessionAffinityConfig.clientIP.timeoutSeconds: 10800}}
    "1.29": {stores: {spec.externalTrafficPolicy: Cluster, spec.ipFamilies.1: IPv6, spec.ipFamilyPolicy: RequireDualStack, spec.sessionAffinityConfig.clientIP.timeoutSeconds: 10800}}
- new: {spec.clusterIPs: [10.0.0.9, 'fd00::1'], spec.ipFamilies: [IPv4, IPv6]}
  refused: ['spec.clusterIPs: Invalid value']
- new: {spec.clusterIP: 10.0.0.9, spec.ipFamilies: [IPv4, IPv6]}
  refused: ['spec.ipFamilyPolicy: Invalid value']
- new: {spec.clusterIP: 10.0.0.9, spec.clusterIPs: [10.0.0.9, 'fd00::1', 10.0.0.9], spec.ipFamilies: [IPv4, IPv6]}
  refused: ['spec.clusterIPs: Invalid value']
- new: {spec.clusterIP: 10.0.0.9, spec.clusterIPs: ['fd00::1'], spec.ipFamilies: [IPv4, IPv6]}
  refused: ['spec.clusterIPs: Invalid value', 'spec.clusterIPs[0]: Invalid value']
- new: {spec.clusterIP: 10.0.0.9, spec.clusterIPs: ['', 'fd00::1'], spec.ipFamilies: [IPv4, IPv6]}
  refused: ['spec.clusterIPs: Invalid value', 'spec.clusterIPs[0]: Invalid value']
- new: {spec.clusterIP: 10.0.0.9, spec.clusterIPs: ['FD00:0::1', 'fd00::1'], spec.ipFamilies: [IPv4, IPv6]}
  refused: ['spec.clusterIPs: Invalid value', 'spec.clusterIPs[0]: Invalid value']
- new: {spec.clusterIP: 10.0.0.9, spec.clusterIPs: [10.0.0.9, 'fd00::1']}
  refused: ['spec.clusterIPs[1]: Invalid value', 'spec.ipFamilyPolicy: Invalid value']
- new: {spec.clusterIP: 10.0.0.9, spec.clusterIPs: [10.0.0.9, 'fd00::1'], spec.ipFamilies: [IPv4, IPv6, IPv4]}
  refused: ['spec.ipFamilies[2]: Duplicate value']
- new: {spec.clusterIP: 10.0.0.9, spec.clusterIPs: [10.0.0.9, 'fd00::1'], spec.ipFamilies: ['', IPv6]}
  refused: ['spec.ipFamilies[0]: Unsupported value']
- new: {spec.sessionAffinity: ClientIP, spec.internalTrafficPolicy: Local, spec.trafficDistribution: PreferClose}
  by_version:
    "1.34": {stores: {spec.sessionAffinityConfig.clientIP.timeoutSeconds: 10800}}
    "1.31": {stores: {spec.sessionAffinityConfig.clientIP.timeoutSeconds: 10800}}
    "1.29": {warns: [unknown field "spec.trafficDistribution"], stores: {spec.sessionAffinityConfig.clientIP.timeoutSeconds: 10800, spec.trafficDistribution: null}}
- new: {spec.sessionAffinity: ClientIP, spec.sessionAffinityConfig.clientIP.timeoutSeconds: 0, spec.internalTrafficPolicy: Local, spec.trafficDistribution: PreferClose}
  refused: ['spec.sessionAffinityConfig.clientIP.timeoutSeconds: Invalid value']
- new: {spec.sessionAffinity: ClientIP, spec.sessionAffinityConfig.clientIP.timeoutSeconds: 1, spec.internalTrafficPolicy: '', spec.trafficDistribution: PreferClose}
  refused: ['spec.internalTrafficPolicy: Unsupported value']
- new: {spec.type: LoadBalancer, spec.externalTrafficPolicy: Local}
  then: {spec.healthCheckNodePort: 30009, spec.ports: [{port: 80}]}
  refused: ['spec.healthCheckNodePort: Forbidden']
- new: {spec.type: LoadBalancer, spec.externalTrafficPolicy: Local}
  then: {spec.loadBalancerClass: a/b, spec.ports: [{port: 80}]}
  refused: ['spec.loadBalancerClass: Invalid value']
- new: {spec.type: LoadBalancer, spec.externalTrafficPolicy: Local}
  then: {spec.loadBalancerClass: a/b, spec.healthCheckNodePort: 30009, spec.ports: [{port: 80}, {port: 80}]}
  refused: ['']
- new: {spec.type: LoadBalancer}
  then: {status.loadBalancer.ingress: [{ipMode: VIP, hostname: a.b}]}
  by_version:
    "1.34": {refused: ['status.loadBalancer.ingress[0].ipMode: Forbidden']}
    "1.31": {refused: ['status.loadBalancer.ingress[0].ipMode: Forbidden']}
    "1.29": {stores: {status.loadBalancer.ingress.0.ipMode: null}}
- new: {spec.type: LoadBalancer}
  then: {status.loadBalancer.ingress: [{ip: /../Bad_%, ipMode: VIP, hostname: a.b}]}
  refused: ['status.loadBalancer.ingress[0].ip: Invalid value']
- new: {spec.type: LoadBalancer}
  then: {status.loadBalancer.ingress: [{ip: 10.0.0.1, hostname: a.b}]}
  by_version:
    "1.34": {stores: {status.loadBalancer.ingress.0.ipMode: VIP}}
    "1.31": {stores: {status.loadBalancer.ingress.0.ipMode: VIP}}
    "1.29": {}
- new: {spec.type: LoadBalancer}
  then: {status.loadBalancer.ingress: [{ip: 10.0.0.1, ipMode: '', hostname: a.b}]}
  by_version:
    "1.34": {refused: ['status.loadBalancer.ingress[0].ipMode: Unsupported value']}
    "1.31": {refused: ['status.loadBalancer.ingress[0].ipMode: Unsupported value']}
    "1.29": {stores: {status.loadBalancer.ingress.0.ipMode: null}}
- new: {spec.type: LoadBalancer}
  then: {status.loadBalancer.ingress: [{ip: 10.0.0.1, ipMode: VIP}]}
  by_version:
    "1.34": {}
    "1.31": {}
    "1.29": {stores: {status.loadBalancer.ingress.0.ipMode: null}}
- new: {spec.type: LoadBalancer}
  then: {status.loadBalancer.ingress: [{ip: 10.0.0.1, ipMode: VIP, hostname: 10.0.0.1}]}
  refused: ['status.loadBalancer.ingress[0].hostname: Invalid value']
- new: {}
  then: {status.loadBalancer.ingress: []}
- new: {}
  then: {status.loadBalancer.ingress: [{}]}
  refused: ['status.loadBalancer.ingress: Forbidden']
