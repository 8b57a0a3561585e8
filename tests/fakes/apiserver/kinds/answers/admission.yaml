LimitRange:
- new: {spec.limits: [{type: Container, max: {cpu: '4'}, min: {cpu: '1'}, default: {cpu: '3'}, defaultRequest: {cpu: '2'}, maxLimitRequestRatio: {cpu: '2'}}]}
  cells: {}
- new: {spec.limits: []}
- new: {spec.limits: [{type: Container, max: {cpu: '0'}, min: {cpu: '1'}, default: {cpu: '3'}, defaultRequest: {cpu: '2'}, maxLimitRequestRatio: {cpu: '2'}}]}
  refused:
  - 'spec.limits[0].defaultRequest[cpu]: Invalid value'
  - 'spec.limits[0].default[cpu]: Invalid value'
  - 'spec.limits[0].maxLimitRequestRatio[cpu]: Invalid value'
  - 'spec.limits[0].min[cpu]: Invalid value'
- new: {spec.limits: [{type: Container, max: {cpu: '4'}, min: {cpu: '1'}, defaultRequest: {cpu: '2'}, maxLimitRequestRatio: {cpu: '2'}}]}
  stores: {spec.limits.0.default.cpu: '4'}
- new: {spec.limits: [{type: Container, max: {cpu: '4'}, min: {cpu: '1'}, default: {cpu: '3'}, maxLimitRequestRatio: {cpu: '2'}}]}
  stores: {spec.limits.0.defaultRequest.cpu: '3'}
- new: {spec.limits: [{type: Container, max: {cpu: '4'}, min: {cpu: '1'}, default: {cpu: '3'}, defaultRequest: {cpu: '2'}}]}
- new: {spec.limits: [{type: Container, max: {cpu: '4'}, min: {cpu: '1'}, default: {cpu: '3'}, defaultRequest: {cpu: '2'}, maxLimitRequestRatio: {cpu: '0'}}]}
  refused: ['spec.limits[0].maxLimitRequestRatio[cpu]: Invalid value']
- new: {spec.limits: [{type: Pod, max: {cpu: '4'}, default: {cpu: '3'}}, {type: PersistentVolumeClaim, min: {storage: 1Gi}}, {type: Pod, max: {cpu: '4'}, default: {cpu: '3'}}]}
  refused:
  - 'spec.limits[0].default: Forbidden'
  - 'spec.limits[2].default: Forbidden'
  - 'spec.limits[2].type: Duplicate value'
- new: {spec.limits: [{type: PersistentVolumeClaim, min: {storage: 1Gi}}]}
- new: {spec.limits: [{type: Pod, max: {Bad_!: '4'}, default: {cpu: '3'}}, {type: PersistentVolumeClaim, min: {storage: 1Gi}}]}
  refused: ['spec.limits[0].default: Forbidden', 'spec.limits[0].max[Bad_!]: Invalid value']
- new: {spec.limits: [{type: Pod, max: {cpu: '4'}, default: {cpu: '3'}}]}
  refused: ['spec.limits[0].default: Forbidden']
- new: {spec.limits: [{type: Pod, max: {cpu: '4'}, default: {cpu: '3'}}, {min: {storage: 1Gi}}]}
  refused: ['spec.limits[0].default: Forbidden', 'spec.limits[1].type: Invalid value']
- new: {spec.limits: [{type: Pod, max: {cpu: '4'}, default: {cpu: '3'}}, {type: PersistentVolumeClaim}]}
  refused: ['spec.limits[0].default: Forbidden', 'spec.limits[1].limits: Required value']
- new: {spec.limits: [{type: Pod, max: {cpu: '4'}, default: {cpu: '3'}}, {type: PersistentVolumeClaim, min: {Bad_!: 1Gi}}]}
  refused:
  - 'spec.limits[0].default: Forbidden'
  - 'spec.limits[1].limits: Required value'
  - 'spec.limits[1].min[Bad_!]: Invalid value'

ResourceQuota:
- new: {spec: {hard: {cpu: '-1', pods: '1'}, scopes: [Terminating, NotBestEffort]}}
  refused: ['spec.hard[cpu]: Invalid value']
- new: {spec: {hard: {cpu: '1', pods: 1500m}, scopes: [Terminating, NotBestEffort]}}
  refused: ['spec.hard[pods]: Invalid value']
- new: {spec: {hard: {cpu: '1', pods: '1'}}}
- new: {spec: {hard: {cpu: '1', pods: '1'}, scopes: [Terminating]}}
- new: {spec: {hard: {pods: '1'}, scopes: [BestEffort, NotBestEffort]}}
  refused: ['spec.scopes: Invalid value']
- new: {spec: {hard: {pods: '1'}, scopes: [BestEffort, NotBestEffort], scopeSelector: {matchExpressions: [{scopeName: Terminating, operator: Exists}]}}}
  refused: ['spec.scopes: Invalid value']
- new: {spec: {hard: {pods: '1'}, scopes: [BestEffort, NotBestEffort], scopeSelector: {matchExpressions: [{operator: In, values: [a]}, {scopeName: Terminating, operator: Exists}]}}}
  refused: ['spec.scopeSelector.matchExpressions.scopeName: Invalid value', 'spec.scopes: Invalid value']
- new: {spec: {hard: {pods: '1'}, scopes: [BestEffort, NotBestEffort], scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In}, {scopeName: Terminating, operator: Exists}]}}}
  refused: ['spec.scopeSelector.matchExpressions.values: Required value', 'spec.scopes: Invalid value']
- new: {spec: {hard: {pods: '1'}, scopes: [BestEffort, NotBestEffort], scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [a]}, {scopeName: Terminating}]}}}
  refused: ['spec.scopeSelector.matchExpressions.operator: Invalid value', 'spec.scopes: Invalid value']
- new: {}
  then: {status: {hard: {cpu: '1'}, used: {cpu: '1'}}}
  cells: {Request: 'cpu: 1/1', Limit: ''}
- new: {}
  then: {status: {hard: {cpu: '-1'}, used: {cpu: '1'}}}
  refused: ['status.hard[cpu]: Invalid value']
- new: {}
  then: {status: {hard: {Bad_!: '1'}, used: {cpu: '1'}}}
  refused: ['status.hard[Bad_!]: Invalid value']
- new: {}
  then: {status: {hard: {cpu: '1'}, used: {cpu: '-1'}}}
  refused: ['status.used[cpu]: Invalid value']
- new: {}
  then: {spec.scopes: [BestEffort]}
  refused: ['spec.scopes: Invalid value']
- new: {}
  then: {spec.scopes: []}
- new: {}
  then: {spec.scopes: ['']}
  refused: ['spec.scopes: Invalid value']

ValidatingAdmissionPolicy:
- new: {spec: {matchConstraints: {resourceRules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}, validations: [{expression: 'true', message: m, reason: Invalid}]}}
  by_version:
    "1.34": {cells: {Validations: 1, ParamKind: <unset>}}
    "1.31": {cells: {Validations: 1, ParamKind: <unset>}}
    "1.29": {refused: [NotFound]}
- new: {spec: {validations: [{expression: 'true', message: m, reason: Invalid}]}}
  by_version:
    "1.34": {refused: ['spec.matchConstraints: Required value']}
    "1.31": {refused: ['spec.matchConstraints: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {matchConstraints: {}, validations: [{expression: 'true', message: m, reason: Invalid}]}}
  by_version:
    "1.34": {refused: ['spec.matchConstraints.resourceRules: Required value']}
    "1.31": {refused: ['spec.matchConstraints.resourceRules: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {matchConstraints: {resourceRules: [{apiVersions: [v1], operations: [CREATE], resources: [things]}]}, validations: [{expression: 'true', message: m, reason: Invalid}]}}
  by_version:
    "1.34": {refused: ['spec.matchConstraints.resourceRules[0].apiGroups: Required value']}
    "1.31": {refused: ['spec.matchConstraints.resourceRules[0].apiGroups: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {matchConstraints: {resourceRules: [{apiGroups: [a.example], operations: [CREATE], resources: [things]}]}, validations: [{expression: 'true', message: m, reason: Invalid}]}}
  by_version:
    "1.34": {refused: ['spec.matchConstraints.resourceRules[0].apiVersions: Required value']}
    "1.31": {refused: ['spec.matchConstraints.resourceRules[0].apiVersions: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {matchConstraints: {resourceRules: [{apiGroups: [a.example], apiVersions: [v1], resources: [things]}]}, validations: [{expression: 'true', message: m, reason: Invalid}]}}
  by_version:
    "1.34": {refused: ['spec.matchConstraints.resourceRules[0].operations: Required value']}
    "1.31": {refused: ['spec.matchConstraints.resourceRules[0].operations: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {matchConstraints: {resourceRules: [{apiGroups: [a.example], apiVersions: [v1], operations: [''], resources: [things]}]}, validations: [{expression: 'true', message: m, reason: Invalid}]}}
  by_version:
    "1.34": {refused: ['spec.matchConstraints.resourceRules[0].operations[0]: Unsupported value']}
    "1.31": {refused: ['spec.matchConstraints.resourceRules[0].operations[0]: Unsupported value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {matchConstraints: {resourceRules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE]}]}, validations: [{expression: 'true', message: m, reason: Invalid}]}}
  by_version:
    "1.34": {refused: ['spec.matchConstraints.resourceRules[0].resources: Required value']}
    "1.31": {refused: ['spec.matchConstraints.resourceRules[0].resources: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {matchConstraints: {resourceRules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: ['']}]}, validations: [{expression: 'true', message: m, reason: Invalid}]}}
  by_version:
    "1.34": {refused: ['spec.matchConstraints.resourceRules[0].resources[0]: Required value']}
    "1.31": {refused: ['spec.matchConstraints.resourceRules[0].resources[0]: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {matchConstraints: {resourceRules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [/../Bad_%]}]}, validations: [{expression: 'true', message: m, reason: Invalid}]}}
  by_version:
    "1.34": {stores: {metadata.generation: 1, spec.failurePolicy: Fail, spec.matchConstraints.matchPolicy: Equivalent, spec.matchConstraints.resourceRules.0.scope: '*'}}
    "1.31": {stores: {metadata.generation: 1, spec.failurePolicy: Fail, spec.matchConstraints.matchPolicy: Equivalent, spec.matchConstraints.resourceRules.0.scope: '*'}}
    "1.29": {refused: [NotFound]}
- new: {spec: {matchConstraints: {resourceRules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}}}
  by_version:
    "1.34": {refused: ['spec.auditAnnotations: Required value', 'spec.validations: Required value']}
    "1.31": {refused: ['spec.auditAnnotations: Required value', 'spec.validations: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {matchConstraints: {resourceRules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}, validations: [{message: m, reason: Invalid}]}}
  by_version:
    "1.34": {refused: ['spec.validations[0].expression: Required value']}
    "1.31": {refused: ['spec.validations[0].expression: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {matchConstraints: {resourceRules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}, validations: [{expression: /../Bad_%, message: m, reason: Invalid}]}}
  by_version:
    "1.34": {refused: ['spec.validations[0].expression: Invalid value']}
    "1.31": {refused: ['spec.validations[0].expression: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {matchConstraints: {resourceRules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}, validations: [{expression: 'true', message: m}]}}
  by_version:
    "1.34": {stores: {metadata.generation: 1, spec.failurePolicy: Fail, spec.matchConstraints.matchPolicy: Equivalent, spec.matchConstraints.resourceRules.0.scope: '*'}}
    "1.31": {stores: {metadata.generation: 1, spec.failurePolicy: Fail, spec.matchConstraints.matchPolicy: Equivalent, spec.matchConstraints.resourceRules.0.scope: '*'}}
    "1.29": {refused: [NotFound]}
- new: {spec: {matchConstraints: {resourceRules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}, validations: [{expression: 'true', message: m, reason: ''}]}}
  by_version:
    "1.34": {refused: ['spec.validations[0].reason: Unsupported value']}
    "1.31": {refused: ['spec.validations[0].reason: Unsupported value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.paramKind.apiVersion: Required value']}
    "1.31": {refused: ['spec.paramKind.apiVersion: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: /../Bad_%, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.paramKind.apiVersion: Invalid value']}
    "1.31": {refused: ['spec.paramKind.apiVersion: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: $LONG, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.paramKind.apiVersion: Invalid value']}
    "1.31": {refused: ['spec.paramKind.apiVersion: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.paramKind.kind: Required value']}
    "1.31": {refused: ['spec.paramKind.kind: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: /../Bad_%}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.paramKind.kind: Invalid value']}
    "1.31": {refused: ['spec.paramKind.kind: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: '', matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.failurePolicy: Unsupported value']}
    "1.31": {refused: ['spec.failurePolicy: Unsupported value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.matchConstraints: Required value']}
    "1.31": {refused: ['spec.matchConstraints: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*', '*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.matchConstraints.resourceRules[0].apiGroups: Invalid value']}
    "1.31": {refused: ['spec.matchConstraints.resourceRules[0].apiGroups: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*', '*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.matchConstraints.resourceRules[0].apiVersions: Invalid value']}
    "1.31": {refused: ['spec.matchConstraints.resourceRules[0].apiVersions: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*', '*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.matchConstraints.resourceRules[0].operations: Invalid value']}
    "1.31": {refused: ['spec.matchConstraints.resourceRules[0].operations: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.variables[0].name: Required value']}
    "1.31": {refused: ['spec.variables[0].name: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: /../Bad_%, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.variables[0].name: Invalid value']}
    "1.31": {refused: ['spec.variables[0].name: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.variables[0].expression: Required value']}
    "1.31": {refused: ['spec.variables[0].expression: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: /../Bad_%}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.variables[0].expression: Invalid value']}
    "1.31": {refused: ['spec.variables[0].expression: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}, {key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.auditAnnotations[1].key: Duplicate value']}
    "1.31": {refused: ['spec.auditAnnotations[1].key: Duplicate value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.auditAnnotations[0].key: Invalid value']}
    "1.31": {refused: ['spec.auditAnnotations[0].key: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.auditAnnotations[0].valueExpression: Required value']}
    "1.31": {refused: ['spec.auditAnnotations[0].valueExpression: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: /../Bad_%}], matchConditions: [{name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.auditAnnotations[0].valueExpression: Invalid value']}
    "1.31": {refused: ['spec.auditAnnotations[0].valueExpression: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: 'true'}, {name: a, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.matchConditions[1].name: Duplicate value']}
    "1.31": {refused: ['spec.matchConditions[1].name: Duplicate value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.matchConditions[0].name: Required value']}
    "1.31": {refused: ['spec.matchConditions[0].name: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: /../Bad_%, expression: 'true'}]}}
  by_version:
    "1.34": {refused: ['spec.matchConditions[0].name: Invalid value']}
    "1.31": {refused: ['spec.matchConditions[0].name: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a}]}}
  by_version:
    "1.34": {refused: ['spec.matchConditions[0].expression: Required value']}
    "1.31": {refused: ['spec.matchConditions[0].expression: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, failurePolicy: Ignore, matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]}, variables: [{name: a, expression: 'true'}], auditAnnotations: [{key: a, valueExpression: '''a'''}], matchConditions: [{name: a, expression: /../Bad_%}]}}
  by_version:
    "1.34": {refused: ['spec.matchConditions[0].expression: Invalid value']}
    "1.31": {refused: ['spec.matchConditions[0].expression: Invalid value']}
    "1.29": {refused: [NotFound]}

ValidatingAdmissionPolicyBinding:
- new: {spec: {policyName: a, validationActions: [Deny], paramRef: {name: a, parameterNotFoundAction: Deny}, matchResources: {matchPolicy: Exact}}}
  by_version:
    "1.34": {cells: {PolicyName: a, ParamRef: '*/a'}}
    "1.31": {cells: {PolicyName: a, ParamRef: '*/a'}}
    "1.29": {refused: [NotFound]}
- new: {spec: {validationActions: [Deny], paramRef: {name: a, parameterNotFoundAction: Deny}, matchResources: {matchPolicy: Exact}}}
  by_version:
    "1.34": {refused: ['spec.policyName: Required value']}
    "1.31": {refused: ['spec.policyName: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {policyName: /../Bad_%, validationActions: [Deny], paramRef: {name: a, parameterNotFoundAction: Deny}, matchResources: {matchPolicy: Exact}}}
  by_version:
    "1.34": {refused: ['spec.policyName: Invalid value']}
    "1.31": {refused: ['spec.policyName: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {policyName: a, paramRef: {name: a, parameterNotFoundAction: Deny}, matchResources: {matchPolicy: Exact}}}
  by_version:
    "1.34": {refused: ['spec.validationActions: Required value']}
    "1.31": {refused: ['spec.validationActions: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {policyName: a, validationActions: [Deny, Deny], paramRef: {name: a, parameterNotFoundAction: Deny}, matchResources: {matchPolicy: Exact}}}
  by_version:
    "1.34": {refused: ['spec.validationActions[1]: Duplicate value']}
    "1.31": {refused: ['spec.validationActions[1]: Duplicate value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {policyName: a, validationActions: [''], paramRef: {name: a, parameterNotFoundAction: Deny}, matchResources: {matchPolicy: Exact}}}
  by_version:
    "1.34": {refused: ['spec.validationActions[0]: Unsupported value']}
    "1.31": {refused: ['spec.validationActions[0]: Unsupported value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {policyName: a, validationActions: [Deny], matchResources: {matchPolicy: Exact}}}
  by_version:
    "1.34": {stores: {metadata.generation: 1}}
    "1.31": {stores: {metadata.generation: 1}}
    "1.29": {refused: [NotFound]}
- new: {spec: {policyName: a, validationActions: [Deny], paramRef: {parameterNotFoundAction: Deny}, matchResources: {matchPolicy: Exact}}}
  by_version:
    "1.34": {refused: ['spec.paramRef: Required value']}
    "1.31": {refused: ['spec.paramRef: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {policyName: a, validationActions: [Deny], paramRef: {name: /../Bad_%, parameterNotFoundAction: Deny}, matchResources: {matchPolicy: Exact}}}
  by_version:
    "1.34": {refused: ['spec.paramRef.name: Invalid value']}
    "1.31": {refused: ['spec.paramRef.name: Invalid value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {policyName: a, validationActions: [Deny], paramRef: {name: a}, matchResources: {matchPolicy: Exact}}}
  by_version:
    "1.34": {refused: ['spec.paramRef.parameterNotFoundAction: Required value']}
    "1.31": {refused: ['spec.paramRef.parameterNotFoundAction: Required value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {policyName: a, validationActions: [Deny], paramRef: {name: a, parameterNotFoundAction: /../Bad_%}, matchResources: {matchPolicy: Exact}}}
  by_version:
    "1.34": {refused: ['spec.paramRef.parameterNotFoundAction: Unsupported value']}
    "1.31": {refused: ['spec.paramRef.parameterNotFoundAction: Unsupported value']}
    "1.29": {refused: [NotFound]}
- new: {spec: {policyName: a, validationActions: [Deny], paramRef: {name: a, parameterNotFoundAction: Deny}}}
  by_version:
    "1.34": {stores: {metadata.generation: 1}}
    "1.31": {stores: {metadata.generation: 1}}
    "1.29": {refused: [NotFound]}
- new: {spec: {policyName: a, validationActions: [Deny], paramRef: {name: a, parameterNotFoundAction: Deny}, matchResources: {}}}
  by_version:
    "1.34": {stores: {metadata.generation: 1, spec.matchResources.matchPolicy: Equivalent}}
    "1.31": {stores: {metadata.generation: 1, spec.matchResources.matchPolicy: Equivalent}}
    "1.29": {refused: [NotFound]}
- new: {spec: {policyName: a, validationActions: [Deny], paramRef: {name: a, parameterNotFoundAction: Deny}, matchResources: {matchPolicy: ''}}}
  by_version:
    "1.34": {refused: ['spec.matchResources.matchPolicy: Unsupported value']}
    "1.29": {refused: [NotFound]}

MutatingWebhookConfiguration:
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  cells: {Webhooks: 1}
- new: {webhooks: []}
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}, {name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  refused: ['webhooks[1].name: Duplicate value']
- new: {webhooks: [{admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  refused: ['webhooks[0].name: Required value']
- new: {webhooks: [{name: /../Bad_%, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  refused: ['webhooks[0].name: Invalid value']
- new: {webhooks: [{name: a.b.example, sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  refused: ['webhooks[0].admissionReviewVersions: Required value']
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [''], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  refused:
  - 'webhooks[0].admissionReviewVersions: Invalid value'
  - 'webhooks[0].admissionReviewVersions[0]: Invalid value'
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  refused: ['webhooks[0].sideEffects: Required value']
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: /../Bad_%, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  refused: ['webhooks[0].sideEffects: Unsupported value']
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  stores: {webhooks.0.clientConfig.service.port: 443, webhooks.0.failurePolicy: Fail, webhooks.0.matchPolicy: Equivalent, webhooks.0.reinvocationPolicy: Never, webhooks.0.rules.0.scope: '*', webhooks.0.timeoutSeconds: 10}
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 0, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  refused: ['webhooks[0].timeoutSeconds: Invalid value']
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  refused: ['webhooks[0].clientConfig: Required value']
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: ''}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  stores: {webhooks.0.clientConfig.service.port: 443, webhooks.0.failurePolicy: Fail, webhooks.0.matchPolicy: Equivalent, webhooks.0.reinvocationPolicy: Never, webhooks.0.rules.0.scope: '*'}
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /../Bad_%}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  refused: ['webhooks[0].clientConfig.service.path: Invalid value']
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: $LONG}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  refused: ['webhooks[0].clientConfig.service.path: Invalid value']
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}}]}
  stores: {webhooks.0.clientConfig.service.port: 443, webhooks.0.failurePolicy: Fail, webhooks.0.matchPolicy: Equivalent, webhooks.0.reinvocationPolicy: Never}
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiVersions: [v1], operations: [CREATE], resources: [things]}]}]}
  refused: ['webhooks[0].rules[0].apiGroups: Required value']
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], operations: [CREATE], resources: [things]}]}]}
  refused: ['webhooks[0].rules[0].apiVersions: Required value']
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], resources: [things]}]}]}
  refused: ['webhooks[0].rules[0].operations: Required value']
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [''], resources: [things]}]}]}
  refused: ['webhooks[0].rules[0].operations[0]: Unsupported value']
- new: {webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, clientConfig: {service: {namespace: a, name: a, path: /a}}, rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE]}]}]}
  refused: ['webhooks[0].rules[0].resources: Required value']
