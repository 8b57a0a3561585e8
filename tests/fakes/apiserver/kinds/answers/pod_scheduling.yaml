Pod:
- new: {spec.hostname: a, spec.subdomain: a, spec.activeDeadlineSeconds: 1, spec.terminationGracePeriodSeconds: 1, spec.readinessGates: [{conditionType: a}]}
  cells: {Ready: 0/1, Status: Pending, Restarts: '0', IP: <none>, Node: <none>, Nominated Node: <none>, Readiness Gates: 0/1}
- new: {spec.hostname: /../Bad_%, spec.subdomain: a, spec.activeDeadlineSeconds: 1, spec.terminationGracePeriodSeconds: 1, spec.readinessGates: [{conditionType: a}]}
  refused: ['spec.hostname: Invalid value']
- new: {spec.hostname: a, spec.subdomain: /../Bad_%, spec.activeDeadlineSeconds: 1, spec.terminationGracePeriodSeconds: 1, spec.readinessGates: [{conditionType: a}]}
  refused: ['spec.subdomain: Invalid value']
- new: {spec.hostname: a, spec.subdomain: a, spec.activeDeadlineSeconds: 1, spec.terminationGracePeriodSeconds: -1, spec.readinessGates: [{conditionType: a}]}
  stores: {spec.terminationGracePeriodSeconds: 1}
- new: {spec.hostname: a, spec.subdomain: a, spec.activeDeadlineSeconds: 1, spec.terminationGracePeriodSeconds: 1, spec.readinessGates: [{}]}
  refused: ['spec.readinessGates[0].conditionType: Invalid value']
- new: {spec.schedulingGates: [{name: a}, {name: a}], spec.nodeName: a}
  refused: ['spec.nodeName: Forbidden', 'spec.schedulingGates[1]: Duplicate value']
- new: {spec.schedulingGates: [{}], spec.nodeName: a}
  refused: ['spec.nodeName: Forbidden', 'spec.schedulingGates[0]: Invalid value']
- new: {spec.schedulingGates: [{name: a}]}
  stores: {status.conditions.0.message: Scheduling is blocked due to non-empty scheduling gates, status.conditions.0.reason: SchedulingGated, status.conditions.0.status: 'False', status.conditions.0.type: PodScheduled}
- new: {spec.schedulingGates: [{name: a}], spec.nodeName: /../Bad_%}
  refused: ['spec.nodeName: Forbidden', 'spec.nodeName: Invalid value']
- new: {spec.priority: 2000001000, spec.preemptionPolicy: PreemptLowerPriority}
  refused: [Forbidden]
- new: {spec.priorityClassName: /../Bad_%, spec.priority: 2000001000, spec.preemptionPolicy: PreemptLowerPriority}
  refused: [Forbidden]
- new: {spec.priorityClassName: system-node-critical, spec.preemptionPolicy: PreemptLowerPriority}
  stores: {spec.priority: 2000001000}
- new: {spec.priorityClassName: system-node-critical, spec.priority: 2000001000}
- new: {spec.nodeSelector: {beta.kubernetes.io/os: linux}}
  warns: ['spec.nodeSelector[beta.kubernetes.io/os]: deprecated since v1.14; use "kubernetes.io/os" instead']
- new: {spec.serviceAccount: /../Bad_%, spec.nodeSelector: {beta.kubernetes.io/os: linux}}
  refused: ['spec.serviceAccountName: Invalid value']
- new: {spec.serviceAccount: a, spec.nodeSelector: {beta.kubernetes.io/os: /../Bad_%}}
  refused: ['spec.nodeSelector: Invalid value']
- new: {spec.tolerations: [{operator: Exists, value: b}]}
  refused: ['spec.tolerations[0].operator: Invalid value']
- new: {spec.tolerations: [{key: /../Bad_%, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 1}, {operator: Exists, value: b}]}
  refused: ['spec.tolerations[0].key: Invalid value', 'spec.tolerations[1].operator: Invalid value']
- new: {spec.tolerations: [{key: a, operator: Equal, value: /../Bad_%, effect: NoExecute, tolerationSeconds: 1}, {operator: Exists, value: b}]}
  refused: ['spec.tolerations[0].operator: Invalid value', 'spec.tolerations[1].operator: Invalid value']
- new: {spec.tolerations: [{key: a, operator: Equal, value: b, tolerationSeconds: 1}, {operator: Exists, value: b}]}
  refused: ['spec.tolerations[0].effect: Invalid value', 'spec.tolerations[1].operator: Invalid value']
- new: {spec.tolerations: [{key: a, operator: Equal, value: b, effect: /../Bad_%, tolerationSeconds: 1}, {operator: Exists, value: b}]}
  refused:
  - 'spec.tolerations[0].effect: Invalid value'
  - 'spec.tolerations[0].effect: Unsupported value'
  - 'spec.tolerations[1].operator: Invalid value'
- new: {spec.tolerations: [{key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 1}]}
  stores: {spec.tolerations.1.key: node.kubernetes.io/not-ready, spec.tolerations.2.effect: NoExecute, spec.tolerations.2.key: node.kubernetes.io/unreachable, spec.tolerations.2.operator: Exists, spec.tolerations.2.tolerationSeconds: 300}
- new: {spec.tolerations: [{key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 1}, {value: b}]}
  refused: ['spec.tolerations[1].operator: Invalid value']
- new: {spec.tolerations: [{key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 1}, {operator: /../Bad_%, value: b}]}
  refused: ['spec.tolerations[1].operator: Invalid value', 'spec.tolerations[1].operator: Unsupported value']
- new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: []}
  refused: ['spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: Required value']
- new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{operator: In, values: [a]}]}]}
  refused: ['spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].key: Invalid value']
- new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, values: [a]}]}]}
  refused: ['spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].operator: Invalid value']
- new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: In}]}]}
  refused: ['spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].values: Required value']
- new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: In, values: ['']}]}]}
  warns: ['spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].key: beta.kubernetes.io/os is deprecated since v1.14; use "kubernetes.io/os" instead']
- new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: In, values: [/../Bad_%]}]}]}
  by_version:
    "1.34": {refused: ['spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].values[0]: Invalid value']}
    "1.31": {warns: ['spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].key: beta.kubernetes.io/os is deprecated since v1.14; use "kubernetes.io/os" instead']}
    "1.29": {warns: ['spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].key: beta.kubernetes.io/os is deprecated since v1.14; use "kubernetes.io/os" instead']}
- new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Gt, values: ['1']}, {key: a, operator: Exists, values: [a]}]}]}
  refused: ['spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[1].values: Forbidden']
- new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchFields: [{operator: In, values: [a]}], matchExpressions: [{key: a, operator: Gt, values: ['1']}, {key: a, operator: Exists, values: [a]}]}]}
  refused:
  - 'spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[1].values: Forbidden'
  - 'spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchFields[0].key: Invalid value'
- new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchFields: [{key: metadata.name, values: [a]}], matchExpressions: [{key: a, operator: Gt, values: ['1']}, {key: a, operator: Exists, values: [a]}]}]}
  refused:
  - 'spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[1].values: Forbidden'
  - 'spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchFields[0].operator: Invalid value'
- new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In}], matchExpressions: [{key: a, operator: Gt, values: ['1']}, {key: a, operator: Exists, values: [a]}]}]}
  refused:
  - 'spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[1].values: Forbidden'
  - 'spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchFields[0].values: Required value'
- new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: ['']}], matchExpressions: [{key: a, operator: Gt, values: ['1']}, {key: a, operator: Exists, values: [a]}]}]}
  refused:
  - 'spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[1].values: Forbidden'
  - 'spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchFields[0].values[0]: Invalid value'
- new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a]}]}]}
- new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a]}], matchExpressions: [{key: a, operator: Gt}, {key: a, operator: Exists, values: [a]}]}]}
  refused:
  - 'spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].values: Required value'
  - 'spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[1].values: Forbidden'
- new: {spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution: []}
- new: {spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{preference: {matchExpressions: [{key: beta.kubernetes.io/os, operator: In, values: [a]}]}}]}
  refused: ['spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].weight: Invalid value']
- new: {spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]}
- new: {spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{operator: In, values: [a]}]}}]}
  refused: ['spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].preference.matchExpressions[0].key: Invalid value']
- new: {spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: beta.kubernetes.io/os, values: [a]}]}}]}
  refused: ['spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].preference.matchExpressions[0].operator: Invalid value']
- new: {spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: beta.kubernetes.io/os, operator: In}]}}]}
  refused: ['spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].preference.matchExpressions[0].values: Required value']
- new: {spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: beta.kubernetes.io/os, operator: In, values: ['']}]}}]}
  warns: ['spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].preference.matchExpressions[0].key: beta.kubernetes.io/os is deprecated since v1.14; use "kubernetes.io/os" instead']
- new: {spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: beta.kubernetes.io/os, operator: In, values: [/../Bad_%]}]}}]}
  by_version:
    "1.34": {warns: ['spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].preference.matchExpressions[0].key: beta.kubernetes.io/os is deprecated since v1.14; use "kubernetes.io/os" instead', 'spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].preference.matchExpressions[0].values[0]: /../Bad_% is invalid, a valid label must be an empty string or consist of alphanumeric characters, ''-'', ''_'' or ''.'', and must start and end with an alphanumeric character (e.g. ''MyValue'',  or ''my_value'',  or ''12345'', regex used for validation is ''(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?'')']}
    "1.31": {warns: ['spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].preference.matchExpressions[0].key: beta.kubernetes.io/os is deprecated since v1.14; use "kubernetes.io/os" instead']}
    "1.29": {warns: ['spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].preference.matchExpressions[0].key: beta.kubernetes.io/os is deprecated since v1.14; use "kubernetes.io/os" instead']}
- new: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {a: b}}, namespaces: [a], matchLabelKeys: [a], mismatchLabelKeys: [a]}], metadata.labels: {a: b}}
  by_version:
    "1.34": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey: Required value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0][0]: Invalid value']}
    "1.31": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey: Required value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0][0]: Invalid value']}
    "1.29": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey: Required value']}
- new: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, namespaces: [a], matchLabelKeys: [a], mismatchLabelKeys: [a]}], metadata.labels: {a: b}}
  by_version:
    "1.34": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys: Forbidden', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].mismatchLabelKeys: Forbidden']}
    "1.31": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys: Forbidden', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].mismatchLabelKeys: Forbidden']}
    "1.29": {warns: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector: a null labelSelector results in matching no pod'], stores: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.matchLabelKeys.0: null, spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.mismatchLabelKeys.0: null}}
- new: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {matchLabels: {Bad_!: b}}, namespaces: [a], matchLabelKeys: [a], mismatchLabelKeys: [a]}], metadata.labels: {a: b}}
  by_version:
    "1.34": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector.matchLabels: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0][0]: Invalid value']}
    "1.31": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector.matchLabels: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0][0]: Invalid value']}
    "1.29": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector.matchLabels: Invalid value']}
- new: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {matchLabels: {a: b}}, namespaces: [''], matchLabelKeys: [a], mismatchLabelKeys: [a]}], metadata.labels: {a: b}}
  by_version:
    "1.34": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].namespace: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0][0]: Invalid value']}
    "1.31": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].namespace: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0][0]: Invalid value']}
    "1.29": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].namespace: Invalid value']}
- new: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {matchLabels: {a: b}}, namespaces: [a], mismatchLabelKeys: [a]}], metadata.labels: {a: b}}
  by_version:
    "1.34": {stores: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.labelSelector.matchExpressions.0.key: a, spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.labelSelector.matchExpressions.0.operator: NotIn, spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.labelSelector.matchExpressions.0.values.0: b}}
    "1.31": {stores: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.labelSelector.matchExpressions.0.key: a, spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.labelSelector.matchExpressions.0.operator: NotIn, spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.labelSelector.matchExpressions.0.values.0: b}}
    "1.29": {stores: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.mismatchLabelKeys.0: null}}
- new: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {matchLabels: {a: b}}, namespaces: [a], matchLabelKeys: [a]}], metadata.labels: {a: b}}
  by_version:
    "1.34": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0][0]: Invalid value']}
    "1.31": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0][0]: Invalid value']}
    "1.29": {stores: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.matchLabelKeys.0: null}}
- new: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {matchLabels: {a: b}}, namespaces: [a], matchLabelKeys: [a], mismatchLabelKeys: ['']}], metadata.labels: {a: b}}
  by_version:
    "1.34": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].mismatchLabelKeys[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0][0]: Invalid value']}
    "1.31": {refused: ['spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].mismatchLabelKeys[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0][0]: Invalid value']}
    "1.29": {stores: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.matchLabelKeys.0: null, spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.mismatchLabelKeys.0: null}}
- new: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {matchLabels: {a: b}}, namespaces: [a], matchLabelKeys: [a], mismatchLabelKeys: [a]}], metadata.labels: {a: /../Bad_%}}
  by_version:
    "1.34": {refused: ['metadata.labels: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector.matchExpressions[0].values[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector.matchExpressions[1].values[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0][0]: Invalid value']}
    "1.31": {refused: ['metadata.labels: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector.matchExpressions[0].values[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector.matchExpressions[1].values[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys[0]: Invalid value', 'spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0][0]: Invalid value']}
    "1.29": {refused: ['metadata.labels: Invalid value']}
- new: {spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: failure-domain.beta.kubernetes.io/zone, labelSelector: {}}}]}
- new: {spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{podAffinityTerm: {topologyKey: failure-domain.beta.kubernetes.io/zone, labelSelector: {}}}]}
  refused: ['spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].weight: Invalid value']
- new: {spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]}
  refused:
  - 'spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].podAffinityTerm.topologyKey: Invalid value'
  - 'spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].podAffinityTerm.topologyKey: Required value'
- new: {spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: failure-domain.beta.kubernetes.io/zone}}]}
  warns: ['spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].podAffinityTerm.labelSelector: a null labelSelector results in matching no pod']
- new: {spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: failure-domain.beta.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, minDomains: 1, labelSelector: {matchLabels: {b: c}}, matchLabelKeys: [a]}, {maxSkew: 1, topologyKey: failure-domain.beta.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, minDomains: 1, labelSelector: {matchLabels: {b: c}}, matchLabelKeys: [a]}], metadata.labels: {a: b}}
  refused: ['spec.topologySpreadConstraints[0].{topologyKey, whenUnsatisfiable}: Duplicate value']
- new: {spec.topologySpreadConstraints: [{topologyKey: failure-domain.beta.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, minDomains: 1, labelSelector: {matchLabels: {b: c}}, matchLabelKeys: [a]}], metadata.labels: {a: b}}
  refused: ['spec.topologySpreadConstraints[0].maxSkew: Invalid value']
- new: {spec.topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, minDomains: 1, labelSelector: {matchLabels: {b: c}}, matchLabelKeys: [a]}], metadata.labels: {a: b}}
  refused: ['spec.topologySpreadConstraints[0].topologyKey: Required value']
- new: {spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: /../Bad_%, whenUnsatisfiable: DoNotSchedule, minDomains: 1, labelSelector: {matchLabels: {b: c}}, matchLabelKeys: [a]}], metadata.labels: {a: b}}
  by_version:
    "1.34": {stores: {spec.topologySpreadConstraints.0.labelSelector.matchExpressions.0.key: a, spec.topologySpreadConstraints.0.labelSelector.matchExpressions.0.operator: In, spec.topologySpreadConstraints.0.labelSelector.matchExpressions.0.values.0: b}}
    "1.31": {}
    "1.29": {}
- new: {spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: failure-domain.beta.kubernetes.io/zone, minDomains: 1, labelSelector: {matchLabels: {b: c}}, matchLabelKeys: [a]}], metadata.labels: {a: b}}
  refused:
  - 'spec.topologySpreadConstraints[0].minDomains: Invalid value'
  - 'spec.topologySpreadConstraints[0].whenUnsatisfiable: Unsupported value'
- new: {spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: failure-domain.beta.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, minDomains: 1, matchLabelKeys: [a]}], metadata.labels: {a: b}}
  refused: ['spec.topologySpreadConstraints[0].matchLabelKeys: Forbidden']
- new: {spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: failure-domain.beta.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, minDomains: 1, labelSelector: {matchLabels: {b: c}}, matchLabelKeys: [a, a]}], metadata.labels: {a: b}}
  by_version:
    "1.34": {refused: ['spec.topologySpreadConstraints[0][1]: Invalid value']}
    "1.31": {warns: ['spec.topologySpreadConstraints[0].topologyKey: failure-domain.beta.kubernetes.io/zone is deprecated since v1.17; use "topology.kubernetes.io/zone" instead']}
    "1.29": {warns: ['spec.topologySpreadConstraints[0].topologyKey: failure-domain.beta.kubernetes.io/zone is deprecated since v1.17; use "topology.kubernetes.io/zone" instead']}
- new: {spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: failure-domain.beta.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, minDomains: 1, labelSelector: {matchLabels: {b: c}}, matchLabelKeys: ['']}], metadata.labels: {a: b}}
  refused: ['spec.topologySpreadConstraints[0].matchLabelKeys[0]: Invalid value']
- new: {spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: failure-domain.beta.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, minDomains: 1, labelSelector: {matchLabels: {b: c}}, matchLabelKeys: [a]}]}
  warns: ['spec.topologySpreadConstraints[0].topologyKey: failure-domain.beta.kubernetes.io/zone is deprecated since v1.17; use "topology.kubernetes.io/zone" instead']
- new: {spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: failure-domain.beta.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, minDomains: 1, labelSelector: {matchLabels: {b: c}}, matchLabelKeys: [a]}], metadata.labels: {a: /../Bad_%}}
  by_version:
    "1.34": {refused: ['metadata.labels: Invalid value', 'spec.topologySpreadConstraints[0].labelSelector.matchExpressions[0].values[0]: Invalid value']}
    "1.31": {refused: ['metadata.labels: Invalid value']}
    "1.29": {refused: ['metadata.labels: Invalid value']}
