Job:
- new: {spec.completionMode: Indexed, spec.completions: 200000, spec.parallelism: 20000, spec.backoffLimitPerIndex: 1}
  refused: ['spec.maxFailedIndexes: Required value', 'spec.parallelism: Invalid value']
- new: {spec.completions: 200000, spec.parallelism: 20000, spec.backoffLimitPerIndex: 1}
  refused: ['spec.backoffLimitPerIndex: Invalid value']
- new: {spec.completionMode: '', spec.completions: 200000, spec.parallelism: 20000, spec.backoffLimitPerIndex: 1}
  refused: ['spec.completionMode: Unsupported value']
- new: {spec.completionMode: Indexed, spec.parallelism: 20000, spec.backoffLimitPerIndex: 1}
  refused: ['spec.completions: Required value']
- new: {spec.completionMode: Indexed, spec.completions: 0, spec.parallelism: 20000, spec.backoffLimitPerIndex: 1}
  stores: {spec.backoffLimit: 2147483647}
- new: {spec.completionMode: Indexed, spec.completions: -1, spec.parallelism: 20000, spec.backoffLimitPerIndex: 1}
  refused: ['spec.completions: Invalid value']
- new: {spec.completionMode: Indexed, spec.completions: 200000, spec.backoffLimitPerIndex: 1}
  refused: ['spec.maxFailedIndexes: Required value']
- new: {spec.completionMode: Indexed, spec.completions: 200000, spec.parallelism: 200000, spec.backoffLimitPerIndex: 1}
  refused: ['spec.maxFailedIndexes: Required value', 'spec.parallelism: Invalid value']
- new: {spec.completionMode: Indexed, spec.completions: 200000, spec.parallelism: -1, spec.backoffLimitPerIndex: 1}
  refused: ['spec.maxFailedIndexes: Required value', 'spec.parallelism: Invalid value']
- new: {spec.completionMode: Indexed, spec.completions: 200000, spec.parallelism: 20000}
  warns: ['spec: In Indexed Jobs with a number of completions higher than 10^5 and a parallelism higher than 10^4, Kubernetes might not be able to track completedIndexes when a big number of indexes fail']
- new: {spec.completions: 200000, spec.parallelism: 2, spec.backoffLimitPerIndex: 1, spec.maxFailedIndexes: 20000}
  refused: ['spec.backoffLimitPerIndex: Invalid value', 'spec.maxFailedIndexes: Invalid value']
- new: {spec.completionMode: Indexed, spec.completions: 0, spec.parallelism: 2, spec.backoffLimitPerIndex: 1, spec.maxFailedIndexes: 20000}
  refused: ['spec.maxFailedIndexes: Invalid value']
- new: {spec.completionMode: Indexed, spec.completions: 200000, spec.backoffLimitPerIndex: 1, spec.maxFailedIndexes: 20000}
  refused: ['spec.maxFailedIndexes: Invalid value']
- new: {spec.completionMode: Indexed, spec.completions: 200000, spec.parallelism: 2, spec.maxFailedIndexes: 20000}
  refused: ['spec.backoffLimitPerIndex: Required value']
- new: {spec.completionMode: Indexed, spec.completions: 200000, spec.parallelism: 2, spec.backoffLimitPerIndex: 1, spec.maxFailedIndexes: 200000}
  refused: ['spec.maxFailedIndexes: Invalid value']
- new: {spec.completionMode: Indexed, spec.completions: 3, spec.parallelism: 2, spec.backoffLimitPerIndex: 1, spec.maxFailedIndexes: 1, spec.managedBy: ''}
  by_version:
    "1.34": {refused: ['spec.managedBy: Required value']}
    "1.31": {stores: {spec.backoffLimit: 2147483647, spec.managedBy: null}}
    "1.29": {warns: [unknown field "spec.managedBy"], stores: {spec.backoffLimit: 2147483647, spec.managedBy: null}}
- new: {spec.completionMode: Indexed, spec.completions: 3, spec.parallelism: 2, spec.backoffLimitPerIndex: 1, spec.maxFailedIndexes: 1, spec.managedBy: /../Bad_%}
  by_version:
    "1.34": {refused: ['spec.managedBy: Invalid value']}
    "1.31": {stores: {spec.backoffLimit: 2147483647, spec.managedBy: null}}
    "1.29": {warns: [unknown field "spec.managedBy"], stores: {spec.backoffLimit: 2147483647, spec.managedBy: null}}
- new: {spec.completionMode: Indexed, spec.completions: 3, spec.parallelism: 2, spec.backoffLimitPerIndex: 1, spec.maxFailedIndexes: 1, spec.managedBy: $LONG}
  by_version:
    "1.34": {refused: ['spec.managedBy: Invalid value', 'spec.managedBy: Too long']}
    "1.31": {stores: {spec.backoffLimit: 2147483647, spec.managedBy: null}}
    "1.29": {warns: [unknown field "spec.managedBy"], stores: {spec.backoffLimit: 2147483647, spec.managedBy: null}}
- new: {spec.podFailurePolicy.rules: [{action: FailJob}], spec.podReplacementPolicy: Failed, pod.restartPolicy: Never}
  refused: ['spec.podFailurePolicy.rules[0]: Invalid value']
- new: {spec.podFailurePolicy.rules: [{action: FailJob, onExitCodes: {containerName: '', operator: In, values: [1, 2]}}], spec.podReplacementPolicy: Failed, pod.restartPolicy: Never}
  refused: ['spec.podFailurePolicy.rules[0].onExitCodes.containerName: Invalid value']
- new: {spec.podFailurePolicy.rules: [{action: FailJob, onExitCodes: {containerName: main, operator: In, values: [0, 2]}}], spec.podReplacementPolicy: Failed, pod.restartPolicy: Never}
  refused: ['spec.podFailurePolicy.rules[0].onExitCodes.values[0]: Invalid value']
- new: {spec.podFailurePolicy.rules: [{action: FailJob, onExitCodes: {containerName: main, operator: In, values: [1, 0]}}], spec.podReplacementPolicy: Failed, pod.restartPolicy: Never}
  refused:
  - 'spec.podFailurePolicy.rules[0].onExitCodes.values: Invalid value'
  - 'spec.podFailurePolicy.rules[0].onExitCodes.values[1]: Invalid value'
- new: {spec.podFailurePolicy.rules: [{action: FailJob, onExitCodes: {containerName: main, operator: In, values: [1, 2]}}], pod.restartPolicy: Never}
  stores: {spec.podReplacementPolicy: Failed}
- new: {spec.podFailurePolicy.rules: [{action: FailJob, onExitCodes: {containerName: main, operator: In, values: [1, 2]}}], spec.podReplacementPolicy: '', pod.restartPolicy: Never}
  refused: ['spec.podReplacementPolicy: Unsupported value']
- new: {spec.podFailurePolicy.rules: [{action: FailJob, onExitCodes: {containerName: main, operator: In, values: [1, 2]}}], spec.podReplacementPolicy: Failed, pod.restartPolicy: ''}
  refused: ['spec.template.spec.restartPolicy: Required value']
- new: {spec.podFailurePolicy.rules: [{action: FailJob, onExitCodes: {containerName: main, operator: In, values: [1, 2]}}], spec.podReplacementPolicy: Failed, pod.restartPolicy: /../Bad_%}
  refused: ['spec.template.spec.restartPolicy: Unsupported value']
- new: {spec.podFailurePolicy.rules: []}
  stores: {spec.podReplacementPolicy: Failed}
- new: {spec.podFailurePolicy.rules: [{onPodConditions: [{type: A, status: 'True'}], onExitCodes: {operator: NotIn, values: [1]}}]}
  refused: ['spec.podFailurePolicy.rules[0].action: Required value', 'spec.podFailurePolicy.rules[0]: Invalid value']
- new: {spec.podFailurePolicy.rules: [{action: /../Bad_%, onPodConditions: [{type: A, status: 'True'}], onExitCodes: {operator: NotIn, values: [1]}}]}
  refused: ['spec.podFailurePolicy.rules[0].action: Unsupported value', 'spec.podFailurePolicy.rules[0]: Invalid value']
- new: {spec.podFailurePolicy.rules: [{action: FailIndex, onExitCodes: {operator: NotIn, values: [1]}}]}
  refused: ['spec.podFailurePolicy.rules[0].action: Invalid value']
- new: {spec.podFailurePolicy.rules: [{action: FailIndex, onPodConditions: [{status: 'True'}], onExitCodes: {operator: NotIn, values: [1]}}]}
  refused:
  - 'spec.podFailurePolicy.rules[0].action: Invalid value'
  - 'spec.podFailurePolicy.rules[0].onPodConditions[0].type: Invalid value'
  - 'spec.podFailurePolicy.rules[0]: Invalid value'
- new: {spec.podFailurePolicy.rules: [{action: FailIndex, onPodConditions: [{type: A, status: /../Bad_%}], onExitCodes: {operator: NotIn, values: [1]}}]}
  refused:
  - 'spec.podFailurePolicy.rules[0].action: Invalid value'
  - 'spec.podFailurePolicy.rules[0].onPodConditions[0].status: Unsupported value'
  - 'spec.podFailurePolicy.rules[0]: Invalid value'
- new: {spec.podFailurePolicy.rules: [{action: FailIndex, onPodConditions: [{type: A, status: 'True'}], onExitCodes: {values: [1]}}]}
  refused:
  - 'spec.podFailurePolicy.rules[0].action: Invalid value'
  - 'spec.podFailurePolicy.rules[0].onExitCodes.operator: Required value'
  - 'spec.podFailurePolicy.rules[0]: Invalid value'
- new: {spec.podFailurePolicy.rules: [{action: FailIndex, onPodConditions: [{type: A, status: 'True'}], onExitCodes: {operator: /../Bad_%, values: [1]}}]}
  refused:
  - 'spec.podFailurePolicy.rules[0].action: Invalid value'
  - 'spec.podFailurePolicy.rules[0].onExitCodes.operator: Unsupported value'
  - 'spec.podFailurePolicy.rules[0]: Invalid value'
- new: {spec.podFailurePolicy.rules: [{action: FailIndex, onPodConditions: [{type: A, status: 'True'}], onExitCodes: {operator: NotIn}}]}
  refused:
  - 'spec.podFailurePolicy.rules[0].action: Invalid value'
  - 'spec.podFailurePolicy.rules[0].onExitCodes.values: Invalid value'
  - 'spec.podFailurePolicy.rules[0]: Invalid value'
- new: {spec.podFailurePolicy.rules: [{action: FailIndex, onPodConditions: [{type: A, status: 'True'}], onExitCodes: {operator: NotIn, values: [1, 1]}}]}
  refused:
  - 'spec.podFailurePolicy.rules[0].action: Invalid value'
  - 'spec.podFailurePolicy.rules[0].onExitCodes.values[1]: Duplicate value'
  - 'spec.podFailurePolicy.rules[0]: Invalid value'
- new: {spec.completions: 5, spec.successPolicy.rules: [{succeededIndexes: '1,2-3', succeededCount: 1}]}
  by_version:
    "1.34": {refused: ['spec.successPolicy: Invalid value']}
    "1.31": {refused: ['spec.successPolicy: Invalid value']}
    "1.29": {warns: [unknown field "spec.successPolicy"], stores: {spec.successPolicy.rules.0.succeededCount: null, spec.successPolicy.rules.0.succeededIndexes: null}}
- new: {spec.completionMode: Indexed, spec.successPolicy.rules: [{succeededIndexes: '1,2-3', succeededCount: 1}]}
  by_version:
    "1.34": {refused: ['spec.successPolicy.rules[0].succeededCount: Invalid value', 'spec.successPolicy.rules[0].succeededIndexes: Invalid value']}
    "1.31": {refused: ['spec.successPolicy.rules[0].succeededCount: Invalid value', 'spec.successPolicy.rules[0].succeededIndexes: Invalid value']}
    "1.29": {warns: [unknown field "spec.successPolicy"], stores: {spec.successPolicy.rules.0.succeededCount: null, spec.successPolicy.rules.0.succeededIndexes: null}}
- new: {spec.completionMode: Indexed, spec.completions: 5}
- new: {spec.completionMode: Indexed, spec.completions: 5, spec.successPolicy.rules: []}
  by_version:
    "1.34": {refused: ['spec.successPolicy.rules: Required value']}
    "1.31": {refused: ['spec.successPolicy.rules: Required value']}
    "1.29": {warns: [unknown field "spec.successPolicy"]}
- new: {spec.completionMode: Indexed, spec.completions: 5, spec.successPolicy.rules: [{succeededCount: 1}]}
  by_version:
    "1.34": {}
    "1.31": {}
    "1.29": {warns: [unknown field "spec.successPolicy"], stores: {spec.successPolicy.rules.0.succeededCount: null}}
- new: {spec.completionMode: Indexed, spec.completions: 5, spec.successPolicy.rules: [{succeededIndexes: '1,2-3'}]}
  by_version:
    "1.34": {}
    "1.31": {}
    "1.29": {warns: [unknown field "spec.successPolicy"], stores: {spec.successPolicy.rules.0.succeededIndexes: null}}
- new: {spec.completionMode: Indexed, spec.completions: 5, spec.successPolicy.rules: [{succeededIndexes: '2,1'}, {succeededIndexes: '9'}]}
  by_version:
    "1.34": {refused: ['spec.successPolicy.rules[0].succeededIndexes: Invalid value', 'spec.successPolicy.rules[1].succeededIndexes: Invalid value']}
    "1.31": {refused: ['spec.successPolicy.rules[0].succeededIndexes: Invalid value', 'spec.successPolicy.rules[1].succeededIndexes: Invalid value']}
    "1.29": {warns: [unknown field "spec.successPolicy"], stores: {spec.successPolicy.rules.0.succeededIndexes: null, spec.successPolicy.rules.1.succeededIndexes: null}}
- new: {spec.completionMode: Indexed, spec.completions: 5, spec.successPolicy.rules: [{}, {succeededIndexes: '2,1'}, {succeededIndexes: '9'}]}
  by_version:
    "1.34": {refused: ['spec.successPolicy.rules[0]: Required value', 'spec.successPolicy.rules[1].succeededIndexes: Invalid value', 'spec.successPolicy.rules[2].succeededIndexes: Invalid value']}
    "1.31": {refused: ['spec.successPolicy.rules[0]: Required value', 'spec.successPolicy.rules[1].succeededIndexes: Invalid value', 'spec.successPolicy.rules[2].succeededIndexes: Invalid value']}
    "1.29": {warns: [unknown field "spec.successPolicy"], stores: {spec.successPolicy.rules.1.succeededIndexes: null, spec.successPolicy.rules.2.succeededIndexes: null}}
- new: {spec.completionMode: Indexed, spec.completions: 5, spec.successPolicy.rules: [{succeededIndexes: 1-2-3}, {succeededIndexes: '9'}]}
  by_version:
    "1.34": {refused: ['spec.successPolicy.rules[0].succeededIndexes: Invalid value', 'spec.successPolicy.rules[1].succeededIndexes: Invalid value']}
    "1.31": {refused: ['spec.successPolicy.rules[0].succeededIndexes: Invalid value', 'spec.successPolicy.rules[1].succeededIndexes: Invalid value']}
    "1.29": {warns: [unknown field "spec.successPolicy"], stores: {spec.successPolicy.rules.0.succeededIndexes: null, spec.successPolicy.rules.1.succeededIndexes: null}}
- new: {spec.manualSelector: true, spec.selector.matchLabels: {a: b}, spec.template.metadata.labels: {a: b, job-name: x}}
  by_version:
    "1.34": {cells: {Status: Running, Completions: 0/1, Containers: main, Images: 'app:1'}}
    "1.31": {cells: {Status: Running, Completions: 0/1, Containers: main, Images: 'app:1'}}
    "1.29": {cells: {Completions: 0/1, Containers: main, Images: 'app:1'}}
- new: {spec.selector.matchLabels: {a: b}, spec.template.metadata.labels: {a: b, job-name: x}}
  refused: ['spec.selector: Invalid value', 'spec.template.metadata.labels[job-name]: Invalid value']
- new: {spec.manualSelector: true, spec.template.metadata.labels: {a: b, job-name: x}}
  refused: ['spec.selector: Required value', 'spec.template.metadata.labels: Invalid value']
- new: {spec.manualSelector: true, spec.selector.matchLabels: {}, spec.template.metadata.labels: {a: b, job-name: x}}
  stores: {metadata.labels.a: b, metadata.labels.job-name: x}
- new: {spec.manualSelector: true, spec.selector.matchLabels: {Bad_!: b}, spec.template.metadata.labels: {a: b, job-name: x}}
  refused: ['spec.selector.matchLabels: Invalid value']
- new: {spec.manualSelector: true, spec.selector.matchLabels: {a: b}}
  refused: ['spec.template.metadata.labels: Invalid value']
- new: {spec.manualSelector: true, spec.selector.matchLabels: {a: b}, spec.template.metadata.labels: {a: b}}
  stores: {metadata.labels.a: b}
- new: {spec.manualSelector: true, spec.selector.matchLabels: {a: b}, spec.template.metadata.labels: {Bad_!: b, job-name: x}}
  refused:
  - 'metadata.labels: Invalid value'
  - 'spec.template.labels: Invalid value'
  - 'spec.template.metadata.labels: Invalid value'
- new: {spec.completionMode: Indexed, spec.completions: 3}
  then: {spec.parallelism: 2, spec.completionMode: Indexed}
  stores: {metadata.generation: 2}
- new: {spec.completionMode: Indexed, spec.completions: 3}
  then: {spec.completions: 2, spec.completionMode: Indexed}
  refused: ['spec.completions: Invalid value']
- new: {spec.completionMode: Indexed, spec.completions: 3}
  then: {spec.completions: 2, spec.parallelism: 2}
  stores: {metadata.generation: 2}
- new: {spec.completionMode: Indexed, spec.completions: 3}
  then: {spec.completions: 2, spec.parallelism: 2, spec.completionMode: ''}
  refused:
  - 'spec.completionMode: Invalid value'
  - 'spec.completionMode: Unsupported value'
  - 'spec.completions: Invalid value'
- new: {}
  then: {status: {startTime: '2020-01-01T00:00:00Z', completionTime: '2020-01-01T00:00:01Z', active: 0, terminating: 0, conditions: [{type: Complete, status: 'True'}, {type: SuccessCriteriaMet, status: 'True'}]}}
  by_version:
    "1.34": {cells: {Status: Complete, Completions: 0/1, Containers: main, Images: 'app:1'}}
    "1.31": {cells: {Status: Complete, Completions: 0/1, Containers: main, Images: 'app:1'}}
    "1.29": {cells: {Completions: 0/1, Containers: main, Images: 'app:1'}}
- new: {}
  then: {status: {completionTime: '2020-01-01T00:00:01Z', active: 0, terminating: 0, conditions: [{type: Complete, status: 'True'}, {type: SuccessCriteriaMet, status: 'True'}]}}
  by_version:
    "1.34": {refused: ['status.startTime: Required value']}
    "1.31": {stores: {status.active: null}}
    "1.29": {stores: {status.active: null}}
- new: {}
  then: {status: {startTime: '2020-01-01T00:00:00Z', active: 0, terminating: 0, conditions: [{type: Complete, status: 'True'}, {type: SuccessCriteriaMet, status: 'True'}]}}
  by_version:
    "1.34": {refused: ['status.completionTime: Required value']}
    "1.31": {stores: {status.active: null}}
    "1.29": {stores: {status.active: null}}
- new: {}
  then: {status: {startTime: '2020-01-01T00:00:00Z', completionTime: '2020-01-01T00:00:01Z', active: 200000, terminating: 0, conditions: [{type: Complete, status: 'True'}, {type: SuccessCriteriaMet, status: 'True'}]}}
  by_version:
    "1.34": {refused: ['status.active: Invalid value']}
    "1.31": {}
    "1.29": {}
- new: {}
  then: {status: {startTime: '2020-01-01T00:00:00Z', completionTime: '2020-01-01T00:00:01Z', active: 0, conditions: [{type: Complete, status: 'True'}, {type: SuccessCriteriaMet, status: 'True'}]}}
  stores: {status.active: null}
- new: {}
  then: {status: {startTime: '2020-01-01T00:00:00Z', completionTime: '2020-01-01T00:00:01Z', active: 0, terminating: 200000, conditions: [{type: Complete, status: 'True'}, {type: SuccessCriteriaMet, status: 'True'}]}}
  by_version:
    "1.34": {refused: ['status.terminating: Invalid value']}
    "1.31": {stores: {status.active: null}}
    "1.29": {stores: {status.active: null}}
- new: {}
  then: {status: {startTime: '2020-01-01T00:00:00Z', completionTime: '2020-01-01T00:00:01Z', active: 0, terminating: -1, conditions: [{type: Complete, status: 'True'}, {type: SuccessCriteriaMet, status: 'True'}]}}
  refused: ['status.terminating: Invalid value']
- new: {}
  then: {status: {startTime: '2020-01-01T00:00:00Z', completionTime: '2020-01-01T00:00:01Z', active: 0, terminating: 0}}
  by_version:
    "1.34": {refused: ['status.completionTime: Invalid value']}
    "1.31": {stores: {status.active: null}}
    "1.29": {stores: {status.active: null}}
- new: {}
  then: {status: {startTime: '2020-01-01T00:00:00Z', completionTime: '2020-01-01T00:00:01Z', active: 0, terminating: 0, conditions: [{type: Complete, status: 'True'}]}}
  by_version:
    "1.34": {refused: ['status.conditions: Invalid value']}
    "1.31": {stores: {status.active: null}}
    "1.29": {stores: {status.active: null}}
- new: {}
  then: {status: {completionTime: '2020-01-01T00:00:00Z', startTime: '2020-01-02T00:00:00Z', conditions: [{type: Complete, status: 'True'}, {type: Failed, status: 'True'}, {type: FailureTarget, status: 'True'}, {type: SuccessCriteriaMet, status: 'True'}]}}
  by_version:
    "1.34": {refused: ['status.completionTime: Invalid value', 'status.conditions: Invalid value']}
    "1.31": {refused: ['status.conditions: Invalid value']}
    "1.29": {}
- new: {}
  then: {status: {completionTime: '2020-01-01T00:00:00Z', startTime: '2020-01-02T00:00:00Z', uncountedTerminatedPods: {failed: [a, a]}, conditions: [{type: Complete, status: 'True'}, {type: Failed, status: 'True'}, {type: FailureTarget, status: 'True'}, {type: SuccessCriteriaMet, status: 'True'}]}}
  by_version:
    "1.34": {refused: ['status.completionTime: Invalid value', 'status.conditions: Invalid value', 'status.uncountedTerminatedPods.failed[1]: Duplicate value', 'status.uncountedTerminatedPods: Invalid value']}
    "1.31": {refused: ['status.conditions: Invalid value', 'status.uncountedTerminatedPods.failed[1]: Duplicate value']}
    "1.29": {refused: ['status.uncountedTerminatedPods.failed[1]: Duplicate value']}
- new: {}
  then: {status: {completionTime: '2020-01-01T00:00:00Z', startTime: '2020-01-02T00:00:00Z', uncountedTerminatedPods: {failed: ['']}, conditions: [{type: Complete, status: 'True'}, {type: Failed, status: 'True'}, {type: FailureTarget, status: 'True'}, {type: SuccessCriteriaMet, status: 'True'}]}}
  by_version:
    "1.34": {refused: ['status.completionTime: Invalid value', 'status.conditions: Invalid value', 'status.uncountedTerminatedPods.failed[0]: Invalid value', 'status.uncountedTerminatedPods: Invalid value']}
    "1.31": {refused: ['status.conditions: Invalid value', 'status.uncountedTerminatedPods.failed[0]: Invalid value']}
    "1.29": {refused: ['status.uncountedTerminatedPods.failed[0]: Invalid value']}
- new: {}
  then: {status: {completionTime: '2020-01-01T00:00:00Z', startTime: '2020-01-02T00:00:00Z', uncountedTerminatedPods: {failed: [a]}}}
  by_version:
    "1.34": {refused: ['status.completionTime: Invalid value']}
    "1.31": {}
    "1.29": {}
- new: {}
  then: {status: {completionTime: '2020-01-01T00:00:00Z', startTime: '2020-01-02T00:00:00Z', uncountedTerminatedPods: {failed: [a]}, conditions: [{type: Complete, status: 'True'}, {type: Failed, status: 'True'}, {type: SuccessCriteriaMet, status: 'True'}]}}
  by_version:
    "1.34": {refused: ['status.completionTime: Invalid value', 'status.conditions: Invalid value', 'status.uncountedTerminatedPods: Invalid value']}
    "1.31": {refused: ['status.conditions: Invalid value']}
    "1.29": {}
- new: {}
  then: {status: {completionTime: '2020-01-01T00:00:00Z', startTime: '2020-01-02T00:00:00Z', uncountedTerminatedPods: {failed: [a]}, conditions: [{type: Complete, status: 'True'}, {type: Failed, status: 'True'}, {type: FailureTarget, status: 'True'}]}}
  by_version:
    "1.34": {refused: ['status.completionTime: Invalid value', 'status.conditions: Invalid value', 'status.uncountedTerminatedPods: Invalid value']}
    "1.31": {}
    "1.29": {}
- new: {}
  then: {status: {failedIndexes: '0', ready: 1, active: 1}}
  by_version:
    "1.34": {refused: ['status.failedIndexes: Invalid value']}
    "1.31": {}
    "1.29": {}
- new: {}
  then: {status: {completedIndexes: '-1', failedIndexes: '0', ready: 1, active: 1}}
  by_version:
    "1.34": {refused: ['status.completedIndexes: Invalid value', 'status.failedIndexes: Invalid value']}
    "1.31": {}
    "1.29": {}
- new: {}
  then: {status: {completedIndexes: '5', failedIndexes: '0', ready: 1, active: 1}}
  by_version:
    "1.34": {refused: ['status.completedIndexes: Invalid value', 'status.failedIndexes: Invalid value']}
    "1.31": {}
    "1.29": {}
- new: {}
  then: {status: {completedIndexes: '0', ready: 1, active: 1}}
  by_version:
    "1.34": {refused: ['status.completedIndexes: Invalid value']}
    "1.31": {}
    "1.29": {}
- new: {}
  then: {status: {completedIndexes: '0', failedIndexes: '0', ready: 1}}
  by_version:
    "1.34": {refused: ['status.completedIndexes: Invalid value', 'status.failedIndexes: Invalid value', 'status.ready: Invalid value']}
    "1.31": {}
    "1.29": {}
- new: {}
  then: {status: {completedIndexes: '0', failedIndexes: '0', ready: 1, active: -1}}
  by_version:
    "1.34": {refused: ['status.active: Invalid value', 'status.completedIndexes: Invalid value', 'status.failedIndexes: Invalid value', 'status.ready: Invalid value']}
    "1.31": {refused: ['status.active: Invalid value']}
    "1.29": {refused: ['status.active: Invalid value']}
- new: {status: {failed: 1, startTime: '2020-01-01T00:00:00Z', conditions: [{type: FailureTarget, status: 'True'}]}}
  then: {status: {}}
  by_version:
    "1.34": {refused: ['status.conditions: Invalid value', 'status.failed: Invalid value', 'status.startTime: Required value']}
    "1.31": {}
    "1.29": {}

CronJob:
- new: {spec.timeZone: Etc/UTC, spec.concurrencyPolicy: Forbid, spec.startingDeadlineSeconds: 1}
- new: {spec.schedule: '1-5/2 * ? jan mon,tue', spec.timeZone: Etc/UTC, spec.startingDeadlineSeconds: 1}
- new: {spec.schedule: '1-5/2 * ? jan mon,tue', spec.timeZone: Etc/UTC, spec.concurrencyPolicy: /../Bad_%, spec.startingDeadlineSeconds: 1}
  refused: ['spec.concurrencyPolicy: Unsupported value']
- new: {spec.schedule: '1-5/2 * ? jan mon,tue', spec.timeZone: Etc/UTC, spec.concurrencyPolicy: Forbid, spec.startingDeadlineSeconds: -1}
  refused: ['spec.startingDeadlineSeconds: Invalid value']
- new: {spec.timeZone: '', spec.jobTemplate.spec.manualSelector: true, spec.jobTemplate.spec.selector: {}}
  refused:
  - 'spec.jobTemplate.spec.manualSelector: Unsupported value'
  - 'spec.jobTemplate.spec.selector: Invalid value'
  - 'spec.timeZone: Invalid value'
- new: {spec.timeZone: /../Bad_%, spec.jobTemplate.spec.manualSelector: true, spec.jobTemplate.spec.selector: {}}
  refused:
  - 'spec.jobTemplate.spec.manualSelector: Unsupported value'
  - 'spec.jobTemplate.spec.selector: Invalid value'
  - 'spec.timeZone: Invalid value'
- new: {spec.timeZone: Local, spec.jobTemplate.spec.selector: {}}
  refused: ['spec.jobTemplate.spec.selector: Invalid value', 'spec.timeZone: Invalid value']
- new: {spec.timeZone: Local, spec.jobTemplate.spec.manualSelector: true}
  refused: ['spec.jobTemplate.spec.manualSelector: Unsupported value', 'spec.timeZone: Invalid value']
- new: {spec.schedule: 1-2-3 * * * *}
  refused: ['spec.schedule: Invalid value']
- new: {spec.schedule: ''}
  refused: ['spec.schedule: Required value']
- new: {spec.schedule: /../Bad_%}
  refused: ['spec.schedule: Invalid value']
- new: {spec.schedule: 1/2/3 * * * *}
  refused: ['spec.schedule: Invalid value']
- new: {spec.schedule: '* * 0 * *'}
  refused: ['spec.schedule: Invalid value']
- new: {spec.schedule: 5-1 * * * *}
  refused: ['spec.schedule: Invalid value']
- new: {spec.schedule: '*/0 * * * *'}
  refused: ['spec.schedule: Invalid value']
- new: {spec.schedule: x * * * *}
  refused: ['spec.schedule: Invalid value']
- new: {spec.schedule: '@often'}
  refused: ['spec.schedule: Invalid value']
- new: {spec.schedule: '@every 1h'}
- new: {spec.schedule: '@every 1h'}
  by_version:
    "1.34": {cells: {Schedule: '@every 1h', Timezone: <none>, Suspend: 'False', Active: 0, Last Schedule: <none>, Containers: main, Images: 'app:1'}}
    "1.31": {cells: {Schedule: '@every 1h', Timezone: <none>, Suspend: 'False', Active: 0, Last Schedule: <none>, Containers: main, Images: 'app:1'}}
    "1.29": {cells: {Schedule: '@every 1h', Suspend: 'False', Active: 0, Last Schedule: <none>, Containers: main, Images: 'app:1'}}
- new: {spec.schedule: TZ=UTC * * * * *}
  refused: ['spec.schedule: Invalid value']
