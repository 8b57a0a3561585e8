ClusterRole:
- new: {rules: []}
- new: {rules: []}
  cells: {}
- new: {aggregationRule.clusterRoleSelectors: [{matchLabels: {a: b}}]}
- new: {rules: [{verbs: [get], apiGroups: ['']}], aggregationRule.clusterRoleSelectors: [{matchLabels: {a: b}}]}
  refused: ['rules[0].resources: Required value']
- new: {rules: [{verbs: [get], apiGroups: [''], resources: [pods]}], aggregationRule.clusterRoleSelectors: []}
  refused: ['aggregationRule.clusterRoleSelectors: Required value']
- new: {rules: [{verbs: [get], apiGroups: [''], resources: [pods]}], aggregationRule.clusterRoleSelectors: [{matchLabels: {Bad_!: b}}]}
  refused:
  - 'aggregationRule.clusterRoleSelectors[0].matchLabels: Invalid value'
  - 'aggregationRule.clusterRoleSelectors[0]: Invalid value'
- new: {rules: [{resources: [pods], nonResourceURLs: [/a]}]}
  refused: ['rules[0].nonResourceURLs: Invalid value', 'rules[0].verbs: Required value']
- new: {rules: [{verbs: [get], nonResourceURLs: [/a]}]}
- new: {rules: [{verbs: [get], resources: [pods]}]}
  refused: ['rules[0].apiGroups: Required value']

Namespace:
- new: {metadata.labels: {}}
- new: {metadata.labels: {pod-security.kubernetes.io/enforce: ''}}
  refused: ['metadata.labels[pod-security.kubernetes.io/enforce]: Invalid value']
- new: {spec.finalizers: [a.b/c]}
  stores: {spec.finalizers.1: kubernetes}
- new: {spec.finalizers: [a.b/c]}
  cells: {Status: Active}
- new: {spec.finalizers: ['']}
  refused: ['spec.finalizers: Invalid value']
- new: {}
  then: {status.phase: ''}
  stores: {status.phase: Active}
- new: {}
  then: {status.phase: /../Bad_%}
  refused: ['status.Phase: Invalid value']

ClusterRoleBinding:
- new: {subjects: [{kind: ServiceAccount, name: a, namespace: b}, {kind: User, name: a}]}
  cells: {Role: ClusterRole/r, Users: a, Groups: '', ServiceAccounts: b/a}
- new: {subjects: []}
- new: {subjects: [{kind: User, name: a}]}
  stores: {subjects.0.apiGroup: rbac.authorization.k8s.io}
- new: {subjects: [{name: a, namespace: b}, {kind: User, name: a}]}
  refused: ['subjects[0].kind: Unsupported value']
- new: {subjects: [{kind: ServiceAccount, namespace: b}, {kind: User, name: a}]}
  refused: ['subjects[0].name: Required value']
- new: {subjects: [{kind: ServiceAccount, name: /../Bad_%, namespace: b}, {kind: User, name: a}]}
  refused: ['subjects[0].name: Invalid value']
- new: {subjects: [{kind: ServiceAccount, name: a}, {kind: User, name: a}]}
  refused: ['subjects[0].namespace: Required value']
- new: {subjects: [{kind: ServiceAccount, name: a, namespace: b}]}

PriorityClass:
- new: {metadata.name: system-a}
  refused: ['metadata.name: Forbidden']
- new: {metadata.name: ''}
  refused: ['metadata.name: Required value']
- new: {metadata.name: /../Bad_%}
  refused: ['metadata.name: Invalid value']
- new: {metadata.name: system-node-critical}
  refused: ['metadata.name: Forbidden']
- new: {preemptionPolicy: Never}
  by_version:
    "1.34": {cells: {Value: 7, Global-Default: false, PreemptionPolicy: Never}}
    "1.31": {cells: {Value: 7, Global-Default: false}}
    "1.29": {cells: {Value: 7, Global-Default: false}}
- new: {preemptionPolicy: ''}
  refused: ['preemptionPolicy: Required value']
- new: {preemptionPolicy: /../Bad_%}
  refused: ['preemptionPolicy: Unsupported value']

Secret:
- new: {type: kubernetes.io/tls}
  refused: ['data[tls.crt]: Required value', 'data[tls.key]: Required value']
- new: {type: kubernetes.io/tls, stringData: {tls.key: x}}
  refused: ['data[tls.crt]: Required value']
- new: {type: kubernetes.io/tls, stringData: {tls.crt: '', tls.key: x}}
  warns: ['tls: failed to find any PEM data in certificate input']
  stores: {data.tls.crt: '', data.tls.key: eA==, stringData.tls.crt: null, stringData.tls.key: null}
- new: {type: kubernetes.io/tls, stringData: {tls.crt: '-----BEGIN PRIVATE KEY-----

        YQ==

        -----END PRIVATE KEY-----

        ', tls.key: ''}}
  warns: ['tls: failed to find certificate PEM data in certificate input, but did find a private key; PEM inputs may have been switched']
  stores: {data.tls.crt: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCllRPT0KLS0tLS1FTkQgUFJJVkFURSBLRVktLS0tLQo=, data.tls.key: '', stringData.tls.crt: null, stringData.tls.key: null}
- new: {type: kubernetes.io/tls, stringData: {tls.key: '-----BEGIN CERTIFICATE-----

        YQ==

        -----END CERTIFICATE-----

        ', tls.crt: '-----BEGIN CERTIFICATE-----

        YQ==

        -----END CERTIFICATE-----

        '}}
  warns: ['tls: found a certificate rather than a key in the PEM for the private key']
  stores: {data.tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCllRPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=, data.tls.key: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCllRPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=, stringData.tls.crt: null, stringData.tls.key: null}
- new: {type: kubernetes.io/tls, stringData: {tls.key: '', tls.crt: '-----BEGIN CERTIFICATE-----

        YQ==

        -----END CERTIFICATE-----

        '}}
  warns: ['tls: failed to find any PEM data in key input']
  stores: {data.tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCllRPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=, data.tls.key: '', stringData.tls.crt: null, stringData.tls.key: null}
- new: {stringData: {tls.crt: x, tls.key: x}}
  stores: {data.tls.crt: eA==, data.tls.key: eA==, stringData.tls.crt: null, stringData.tls.key: null}
- new: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{}'}}
  stores: {data..dockerconfigjson: e30=, stringData..dockerconfigjson: null}
- new: {stringData: {.dockerconfigjson: '{}'}}
  stores: {data..dockerconfigjson: e30=, stringData..dockerconfigjson: null}
- new: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: ''}}
  refused: ['data[.dockerconfigjson]: Invalid value']
- new: {type: kubernetes.io/basic-auth, stringData: {username: a}}
  cells: {Type: kubernetes.io/basic-auth, Data: 1}
- new: {stringData: {username: a}}
  stores: {data.username: YQ==, stringData.username: null}
- new: {type: kubernetes.io/basic-auth}
  refused: ['data[password]: Required value', 'data[username]: Required value']
- new: {stringData: {ssh-privatekey: a}}
  stores: {data.ssh-privatekey: YQ==, stringData.ssh-privatekey: null}
- new: {type: kubernetes.io/ssh-auth}
  refused: ['data[ssh-privatekey]: Required value']
- new: {type: kubernetes.io/service-account-token}
  refused: ['metadata.annotations[kubernetes.io/service-account.name]: Required value']
- new: {immutable: true}
  then: {immutable: true}
- new: {immutable: true}
  then: {stringData: {Bad_!: b}, immutable: true}
  refused: ['data: Forbidden', 'data[Bad_!]: Invalid value']
- new: {immutable: true}
  then: {stringData: {a: b}}
  refused: ['data: Forbidden']
- new: {immutable: true}
  then: {stringData: {a: b}, immutable: false}
  refused: ['data: Forbidden', 'immutable: Forbidden']

ConfigMap:
- new: {binaryData: {a: YQ==}}
- new: {data: {a: b, .: d}, binaryData: {a: YQ==}}
  refused: ['data[.]: Invalid value', 'data[a]: Invalid value']
- new: {data: {a: b, ..b: c, .: d}}
  refused: ['data[..b]: Invalid value', 'data[.]: Invalid value']
- new: {data: {a: b, ..b: c, .: d}, binaryData: {a: /../Bad_%}}
  refused: [BadRequest]
- new: {data: {a: b, ..b: c, .: d}, binaryData: {Bad_!: YQ==}}
  refused: ['binaryData[Bad_!]: Invalid value', 'data[..b]: Invalid value', 'data[.]: Invalid value']

Node:
- new: {spec.taints: [{key: a, value: b, effect: NoSchedule}], spec.podCIDRs: [10.0.0.0/24], spec.unschedulable: true, metadata.labels: {node-role.kubernetes.io/a: ''}}
  cells: {Status: 'Unknown,SchedulingDisabled', Roles: a, Version: '', Internal-IP: <none>, External-IP: <none>, OS-Image: <unknown>, Kernel-Version: <unknown>, Container-Runtime: <unknown>}
- new: {spec.podCIDRs: [10.0.0.0/24], spec.unschedulable: true, metadata.labels: {node-role.kubernetes.io/a: ''}}
  stores: {spec.podCIDR: 10.0.0.0/24}
- new: {spec.taints: [{key: a, value: b, effect: NoSchedule}, {key: a, value: b, effect: NoSchedule}], spec.podCIDRs: [10.0.0.0/24], spec.unschedulable: true, metadata.labels: {node-role.kubernetes.io/a: ''}}
  refused: ['metadata.taints[1]: Duplicate value']
- new: {spec.taints: [{value: b, effect: NoSchedule}], spec.podCIDRs: [10.0.0.0/24], spec.unschedulable: true, metadata.labels: {node-role.kubernetes.io/a: ''}}
  refused: ['metadata.taints[0].key: Invalid value']
- new: {spec.taints: [{key: a, value: /../Bad_%, effect: NoSchedule}], spec.podCIDRs: [10.0.0.0/24], spec.unschedulable: true, metadata.labels: {node-role.kubernetes.io/a: ''}}
  refused: ['metadata.taints[0].value: Invalid value']
- new: {spec.taints: [{key: a, value: b}], spec.podCIDRs: [10.0.0.0/24], spec.unschedulable: true, metadata.labels: {node-role.kubernetes.io/a: ''}}
  refused: ['metadata.taints[0].effect: Required value']
- new: {spec.taints: [{key: a, value: b, effect: /../Bad_%}], spec.podCIDRs: [10.0.0.0/24], spec.unschedulable: true, metadata.labels: {node-role.kubernetes.io/a: ''}}
  refused: ['metadata.taints[0].effect: Unsupported value']
- new: {spec.taints: [{key: a, value: b, effect: NoSchedule}], spec.podCIDRs: [''], spec.unschedulable: true, metadata.labels: {node-role.kubernetes.io/a: ''}}
  refused: ['spec.podCIDRs[0]: Invalid value']
- new: {spec.taints: [{key: a, value: b, effect: NoSchedule}], spec.podCIDRs: [010.0.0.0/8], spec.unschedulable: true, metadata.labels: {node-role.kubernetes.io/a: ''}}
  by_version:
    "1.34": {warns: ['spec.podCIDRs[0]: non-standard CIDR value "010.0.0.0/8" will be considered invalid in a future Kubernetes release: use "10.0.0.0/8"'], stores: {spec.podCIDR: 010.0.0.0/8, spec.taints.1.effect: NoSchedule, spec.taints.1.key: node.kubernetes.io/not-ready}}
    "1.31": {stores: {spec.podCIDR: 010.0.0.0/8, spec.taints.1.effect: NoSchedule, spec.taints.1.key: node.kubernetes.io/not-ready}}
    "1.29": {stores: {spec.podCIDR: 010.0.0.0/8, spec.taints.1.effect: NoSchedule, spec.taints.1.key: node.kubernetes.io/not-ready}}
- new: {spec.taints: [{key: a, value: b, effect: NoSchedule}], spec.podCIDRs: [10.0.0.1/8], spec.unschedulable: true, metadata.labels: {node-role.kubernetes.io/a: ''}}
  by_version:
    "1.34": {warns: ['spec.podCIDRs[0]: CIDR value "10.0.0.1/8" is ambiguous in this context (should be "10.0.0.0/8" or "10.0.0.1/32"?)'], stores: {spec.podCIDR: 10.0.0.1/8, spec.taints.1.effect: NoSchedule, spec.taints.1.key: node.kubernetes.io/not-ready}}
    "1.31": {stores: {spec.podCIDR: 10.0.0.1/8, spec.taints.1.effect: NoSchedule, spec.taints.1.key: node.kubernetes.io/not-ready}}
    "1.29": {stores: {spec.podCIDR: 10.0.0.1/8, spec.taints.1.effect: NoSchedule, spec.taints.1.key: node.kubernetes.io/not-ready}}
- new: {spec.taints: [{key: a, value: b, effect: NoSchedule}], spec.podCIDRs: [10.0.0.0/24], spec.unschedulable: true}
  stores: {spec.podCIDR: 10.0.0.0/24, spec.taints.1.effect: NoSchedule, spec.taints.1.key: node.kubernetes.io/not-ready}
- new: {spec.taints: [{key: a, value: b, effect: NoSchedule}], spec.podCIDRs: [10.0.0.0/24], spec.unschedulable: true, metadata.labels: {node-role.kubernetes.io/a: /../Bad_%}}
  refused: ['metadata.labels: Invalid value']
- new: {}
  then: {status.addresses: [{type: InternalIP, address: 10.0.0.1}], status.capacity: {pods: '1'}}
  cells: {Status: Unknown, Roles: <none>, Version: '', Internal-IP: 10.0.0.1, External-IP: <none>, OS-Image: <unknown>, Kernel-Version: <unknown>, Container-Runtime: <unknown>}
- new: {}
  then: {status.capacity: {pods: '1'}}
  stores: {status.allocatable.pods: '1'}
- new: {}
  then: {status.addresses: [{type: InternalIP, address: 10.0.0.1}, {type: InternalIP, address: 10.0.0.1}], status.capacity: {pods: '1'}}
  refused: ['status.addresses[1]: Duplicate value']
- new: {}
  then: {status.addresses: [{address: 10.0.0.1}], status.capacity: {pods: '1'}}
  stores: {status.addresses.0.type: '', status.allocatable.pods: '1'}
- new: {}
  then: {status.addresses: [{type: InternalIP}], status.capacity: {pods: '1'}}
  stores: {status.addresses.0.address: '', status.allocatable.pods: '1'}
- new: {}
  then: {status.addresses: [{type: InternalIP, address: 10.0.0.1}]}
- new: {}
  then: {status.addresses: [{type: InternalIP, address: 10.0.0.1}], status.capacity: {pods: '-1'}}
  refused: ['status.allocatable.pods: Invalid value', 'status.capacity.pods: Invalid value']
- new: {}
  then: {spec.externalID: a}
  refused: ['spec.externalID: Forbidden']
- new: {}
  then: {spec.externalID: ''}
  stores: {spec.externalID: null}

RuntimeClass:
- new: {}
  then: {handler: ''}
  refused: ['handler: Invalid value']
- new: {handler: a, overhead.podFixed: {cpu: '1'}, scheduling: {nodeSelector: {a: b}, tolerations: [{key: a, operator: Exists}]}}
  cells: {Handler: a}
- new: {handler: a, scheduling: {nodeSelector: {a: b}, tolerations: [{key: a, operator: Exists}]}}
- new: {handler: a, overhead.podFixed: {cpu: '-1'}, scheduling: {nodeSelector: {a: b}, tolerations: [{key: a, operator: Exists}]}}
  refused: ['overhead.limits[cpu]: Invalid value']
- new: {handler: a, overhead.podFixed: {cpu: '1'}}
- new: {handler: a, overhead.podFixed: {cpu: '1'}, scheduling: {nodeSelector: {Bad_!: b}, tolerations: [{key: a, operator: Exists}]}}
  refused: ['scheduling.nodeSelector: Invalid value']
- new: {handler: a, overhead.podFixed: {cpu: '1'}, scheduling: {nodeSelector: {a: b}, tolerations: [{key: a, operator: Exists}, {key: a, operator: Exists}]}}
  refused: ['scheduling.tolerations[1]: Duplicate value']
- new: {handler: a, overhead.podFixed: {cpu: '1'}, scheduling: {nodeSelector: {a: b}, tolerations: [{key: /../Bad_%, operator: Exists}]}}
  refused: ['scheduling.tolerations.tolerations[0].key: Invalid value']
- new: {handler: a, overhead.podFixed: {cpu: '1'}, scheduling: {nodeSelector: {a: b}, tolerations: [{key: a, operator: /../Bad_%}]}}
  refused: ['scheduling.tolerations.tolerations[0].operator: Unsupported value']

ServiceAccount:
- new: {secrets: [{name: a, namespace: b}], metadata.annotations: {kubernetes.io/enforce-mountable-secrets: 'true'}}
  cells: {Secrets: 1}
- new: {metadata.annotations: {kubernetes.io/enforce-mountable-secrets: 'true'}}
  by_version:
    "1.34": {warns: ['metadata.annotations[kubernetes.io/enforce-mountable-secrets]: deprecated in v1.32+; prefer separate namespaces to isolate access to mounted secrets']}
    "1.31": {}
    "1.29": {}
- new: {secrets: [{name: a, namespace: b}]}
  stores: {secrets.0.namespace: null}

Event:
- new: {involvedObject: {kind: Pod, name: a, namespace: $NS}, source: {component: a, host: b}, type: Normal, message: m}
  cells: {Type: Normal, Reason: '', Object: pod/a, Subobject: '', Source: 'a, b', Message: m, Count: 1}
- new: {source: {component: a, host: b}, type: Normal, message: m}
  refused: ['involvedObject.namespace: Invalid value']
- new: {involvedObject: {kind: Pod, name: a, namespace: $NS}, type: Normal, message: m}
  stores: {reportingComponent: '', reportingInstance: ''}
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, type: Normal, reason: r, action: a, reportingController: a.b/c, reportingInstance: i, deprecatedCount: 0, series: {count: 2, lastObservedTime: '2020-01-01T00:00:00.000000Z'}}
  cells: {Type: Normal, Reason: r, Object: '', Subobject: '', Source: 'a.b/c, i', Message: '', Count: 2}
- new: {apiVersion: events.k8s.io/v1, regarding: {namespace: $NS}, type: Normal, reason: r, action: a, reportingController: a.b/c, reportingInstance: i, deprecatedCount: 0, series: {count: 2, lastObservedTime: '2020-01-01T00:00:00.000000Z'}}
  refused: ['eventTime: Required value']
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, reason: r, action: a, reportingController: a.b/c, reportingInstance: i, deprecatedCount: 0, series: {count: 2, lastObservedTime: '2020-01-01T00:00:00.000000Z'}}
  refused: ['type: Invalid value']
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, type: Normal, reason: r, reportingController: a.b/c, reportingInstance: i, deprecatedCount: 0, series: {count: 2, lastObservedTime: '2020-01-01T00:00:00.000000Z'}}
  refused: ['action: Required value']
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, type: Normal, reason: r, action: $LONG, reportingController: a.b/c, reportingInstance: i, deprecatedCount: 0, series: {count: 2, lastObservedTime: '2020-01-01T00:00:00.000000Z'}}
  refused: ['action: Invalid value']
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, type: Normal, reason: r, action: a, reportingInstance: i, deprecatedCount: 0, series: {count: 2, lastObservedTime: '2020-01-01T00:00:00.000000Z'}}
  refused: ['reportingController: Invalid value', 'reportingController: Required value']
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, type: Normal, reason: r, action: a, reportingController: a.b/c, deprecatedCount: 0, series: {count: 2, lastObservedTime: '2020-01-01T00:00:00.000000Z'}}
  refused: ['reportingInstance: Required value']
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, type: Normal, reason: r, action: a, reportingController: a.b/c, reportingInstance: $LONG, deprecatedCount: 0, series: {count: 2, lastObservedTime: '2020-01-01T00:00:00.000000Z'}}
  refused: ['reportingInstance: Invalid value']
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, type: Normal, reason: r, action: a, reportingController: a.b/c, reportingInstance: i, deprecatedCount: -1, series: {count: 2, lastObservedTime: '2020-01-01T00:00:00.000000Z'}}
  refused: ['count: Invalid value']
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, type: Normal, reason: r, action: a, reportingController: a.b/c, reportingInstance: i, deprecatedCount: 0}
  stores: {deprecatedCount: null}
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, type: Normal, reason: r, action: a, reportingController: a.b/c, reportingInstance: i}
  then: {series: {count: 2}}
  refused: ['series.lastObservedTime: Required value']
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, type: Normal, reason: r, action: a, reportingController: a.b/c, reportingInstance: i}
  then: {reason: '', series: {count: 2}}
  refused: ['reason: Invalid value', 'reason: Required value', 'series.lastObservedTime: Required value']
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, type: Normal, reason: r, action: a, reportingController: a.b/c, reportingInstance: i}
  then: {reason: $LONG, series: {count: 2}}
  refused: ['reason: Invalid value', 'series.lastObservedTime: Required value']
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, type: Normal, reason: r, action: a, reportingController: a.b/c, reportingInstance: i}
  then: {reason: r}
- new: {apiVersion: events.k8s.io/v1, eventTime: '2020-01-01T00:00:00.000000Z', regarding: {namespace: $NS}, type: Normal, reason: r, action: a, reportingController: a.b/c, reportingInstance: i}
  then: {reason: r, series: {}}
  refused: ['series.count: Invalid value', 'series.lastObservedTime: Required value']
