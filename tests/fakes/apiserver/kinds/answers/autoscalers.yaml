HorizontalPodAutoscaler:
- new: {apiVersion: autoscaling/v1}
  then: {status.currentCPUUtilizationPercentage: 5}
  stores: {metadata.annotations.autoscaling.alpha.kubernetes.io/current-metrics: '[{"type":"Resource","resource":{"name":"cpu","currentAverageUtilization":5,"currentAverageValue":"0"}}]'}
- new: {spec.behavior: {}}
  stores: {spec.behavior.scaleDown.policies.0.periodSeconds: 15, spec.behavior.scaleDown.policies.0.type: Percent, spec.behavior.scaleDown.policies.0.value: 100, spec.behavior.scaleDown.selectPolicy: Max, spec.behavior.scaleUp.policies.0.periodSeconds: 15, spec.behavior.scaleUp.policies.0.type: Pods, spec.behavior.scaleUp.policies.0.value: 4, spec.behavior.scaleUp.policies.1.periodSeconds: 15, spec.behavior.scaleUp.policies.1.type: Percent, spec.behavior.scaleUp.policies.1.value: 100, spec.behavior.scaleUp.selectPolicy: Max, spec.behavior.scaleUp.stabilizationWindowSeconds: 0}
- new: {spec.behavior: {}}
  by_version:
    "1.34": {cells: {Reference: Deployment/a, Targets: 'cpu: <unknown>/80%', MinPods: '1', MaxPods: 2, Replicas: 0}}
    "1.31": {cells: {Reference: Deployment/a, Targets: 'cpu: <unknown>/80%', MinPods: '1', MaxPods: 2, Replicas: 0}}
- new: {spec.metrics: []}
- new: {spec.metrics: [{resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}]}
  refused: ['spec.metrics[0].type: Required value', 'spec.metrics[0].type: Unsupported value']
- new: {spec.metrics: [{type: Resource}]}
  refused: ['spec.metrics[0].resource: Required value']
- new: {spec.metrics: [{type: Resource, resource: {target: {type: AverageValue, averageValue: 1Gi}}}]}
  refused: ['spec.metrics[0].resource.name: Required value']
- new: {spec.metrics: [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: '0'}}}]}
  refused: ['spec.metrics[0].resource.target.averageValue: Invalid value']
- new: {spec.scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d}, spec.minReplicas: 0, spec.maxReplicas: 2}
  refused: ['spec.metrics: Forbidden', 'spec.minReplicas: Invalid value']
- new: {spec.scaleTargetRef: {apiVersion: v1, name: d}}
  by_version:
    "1.34": {refused: ['spec.scaleTargetRef.apiVersion: Invalid value', 'spec.scaleTargetRef.kind: Required value']}
    "1.31": {refused: ['spec.scaleTargetRef.kind: Required value']}
    "1.29": {refused: ['spec.scaleTargetRef.kind: Required value']}
- new: {spec.scaleTargetRef: {apiVersion: v1, kind: /../Bad_%, name: d}}
  by_version:
    "1.34": {refused: ['spec.scaleTargetRef.apiVersion: Invalid value', 'spec.scaleTargetRef.kind: Invalid value']}
    "1.31": {refused: ['spec.scaleTargetRef.kind: Invalid value']}
    "1.29": {refused: ['spec.scaleTargetRef.kind: Invalid value']}
- new: {spec.scaleTargetRef: {apiVersion: v1, kind: ReplicationController}}
  refused: ['spec.scaleTargetRef.name: Required value']
- new: {spec.scaleTargetRef: {apiVersion: v1, kind: ReplicationController, name: /../Bad_%}}
  refused: ['spec.scaleTargetRef.name: Invalid value']
- new: {spec.scaleTargetRef.apiVersion: a/b/c}
  by_version:
    "1.34": {refused: ['spec.scaleTargetRef.apiVersion: Invalid value']}
    "1.31": {}
    "1.29": {}
- new: {spec.scaleTargetRef.apiVersion: ''}
  by_version:
    "1.34": {refused: ['spec.scaleTargetRef.apiVersion: Invalid value']}
    "1.31": {stores: {spec.scaleTargetRef.apiVersion: null}}
    "1.29": {stores: {spec.scaleTargetRef.apiVersion: null}}
- new: {spec.behavior: {scaleUp: {stabilizationWindowSeconds: -1, selectPolicy: Min, tolerance: '1', policies: [{type: Pods, value: 1, periodSeconds: 1}]}}}
  refused: ['spec.behavior.scaleUp.stabilizationWindowSeconds: Invalid value']
- new: {spec.behavior: {scaleUp: {stabilizationWindowSeconds: 1, selectPolicy: '', tolerance: '1', policies: [{type: Pods, value: 1, periodSeconds: 1}]}}}
  refused: ['spec.behavior.scaleUp.selectPolicy: Unsupported value']
- new: {spec.behavior: {scaleUp: {stabilizationWindowSeconds: 1, selectPolicy: Min, tolerance: '1'}}}
  by_version:
    "1.34": {stores: {spec.behavior.scaleDown.policies.0.periodSeconds: 15, spec.behavior.scaleDown.policies.0.type: Percent, spec.behavior.scaleDown.policies.0.value: 100, spec.behavior.scaleDown.selectPolicy: Max, spec.behavior.scaleUp.policies.0.periodSeconds: 15, spec.behavior.scaleUp.policies.0.type: Pods, spec.behavior.scaleUp.policies.0.value: 4, spec.behavior.scaleUp.policies.1.periodSeconds: 15, spec.behavior.scaleUp.policies.1.type: Percent, spec.behavior.scaleUp.policies.1.value: 100, spec.behavior.scaleUp.tolerance: null}}
    "1.31": {warns: [unknown field "spec.behavior.scaleUp.tolerance"], stores: {spec.behavior.scaleDown.policies.0.periodSeconds: 15, spec.behavior.scaleDown.policies.0.type: Percent, spec.behavior.scaleDown.policies.0.value: 100, spec.behavior.scaleDown.selectPolicy: Max, spec.behavior.scaleUp.policies.0.periodSeconds: 15, spec.behavior.scaleUp.policies.0.type: Pods, spec.behavior.scaleUp.policies.0.value: 4, spec.behavior.scaleUp.policies.1.periodSeconds: 15, spec.behavior.scaleUp.policies.1.type: Percent, spec.behavior.scaleUp.policies.1.value: 100, spec.behavior.scaleUp.tolerance: null}}
    "1.29": {warns: [unknown field "spec.behavior.scaleUp.tolerance"], stores: {spec.behavior.scaleDown.policies.0.periodSeconds: 15, spec.behavior.scaleDown.policies.0.type: Percent, spec.behavior.scaleDown.policies.0.value: 100, spec.behavior.scaleDown.selectPolicy: Max, spec.behavior.scaleUp.policies.0.periodSeconds: 15, spec.behavior.scaleUp.policies.0.type: Pods, spec.behavior.scaleUp.policies.0.value: 4, spec.behavior.scaleUp.policies.1.periodSeconds: 15, spec.behavior.scaleUp.policies.1.type: Percent, spec.behavior.scaleUp.policies.1.value: 100, spec.behavior.scaleUp.tolerance: null}}
- new: {spec.behavior: {scaleUp: {stabilizationWindowSeconds: 1, selectPolicy: Min, tolerance: '1', policies: []}}}
  refused: ['spec.behavior.scaleUp.policies: Required value']
- new: {spec.behavior: {scaleUp: {stabilizationWindowSeconds: 1, selectPolicy: Min, tolerance: '1', policies: [{value: 1, periodSeconds: 1}]}}}
  refused: ['spec.behavior.scaleUp.policies[0].type: Unsupported value']
- new: {spec.behavior: {scaleUp: {stabilizationWindowSeconds: 1, selectPolicy: Min, tolerance: '1', policies: [{type: Pods, periodSeconds: 1}]}}}
  refused: ['spec.behavior.scaleUp.policies[0].value: Invalid value']
- new: {spec.behavior: {scaleUp: {stabilizationWindowSeconds: 1, selectPolicy: Min, tolerance: '1', policies: [{type: Pods, value: 1}]}}}
  refused: ['spec.behavior.scaleUp.policies[0].periodSeconds: Invalid value']
- new: {spec.behavior: {scaleDown: {policies: []}}}
  refused: ['spec.behavior.scaleDown.policies: Required value']
- new: {spec.behavior: {scaleDown: {policies: [{value: 1, periodSeconds: 1}]}}}
  refused: ['spec.behavior.scaleDown.policies[0].type: Unsupported value']
- new: {spec.behavior: {scaleDown: {policies: [{type: Percent, periodSeconds: 1}]}}}
  refused: ['spec.behavior.scaleDown.policies[0].value: Invalid value']
- new: {spec.behavior: {scaleDown: {policies: [{type: Percent, value: 1}]}}}
  refused: ['spec.behavior.scaleDown.policies[0].periodSeconds: Invalid value']
- new: {spec.metrics: [{type: Pods}]}
  refused: ['spec.metrics[0].pods: Required value']
- new: {spec.metrics: [{type: Pods, pods: {target: {type: AverageValue, averageValue: '1'}}}]}
  refused: ['spec.metrics[0].pods.metric.name: Required value']
- new: {spec.metrics: [{type: Object, object: {describedObject: {apiVersion: v1, kind: Service, name: s}, metric: {name: m}, target: {type: Value, value: '1'}}}]}
  cells: {Reference: Deployment/a, Targets: <unknown>/1, MinPods: '1', MaxPods: 2, Replicas: 0}
- new: {spec.metrics: [{type: Object}]}
  refused: ['spec.metrics[0].object: Required value']
- new: {spec.metrics: [{type: Object, object: {metric: {name: m}, target: {type: Value, value: '1'}}}]}
  refused:
  - 'spec.metrics[0].object.describedObject.kind: Required value'
  - 'spec.metrics[0].object.describedObject.name: Required value'
- new: {spec.metrics: [{type: Object, object: {describedObject: {apiVersion: /../Bad_%, kind: Service, name: s}, metric: {name: m}, target: {type: Value, value: '1'}}}]}
  by_version:
    "1.34": {refused: ['spec.metrics[0].object.describedObject.apiVersion: Invalid value']}
    "1.31": {}
    "1.29": {}
- new: {spec.metrics: [{type: Object, object: {describedObject: {apiVersion: v1, kind: /../Bad_%, name: s}, metric: {name: m}, target: {type: Value, value: '1'}}}]}
  refused: ['spec.metrics[0].object.describedObject.kind: Invalid value']
- new: {spec.metrics: [{type: Object, object: {describedObject: {apiVersion: v1, kind: Service, name: /../Bad_%}, metric: {name: m}, target: {type: Value, value: '1'}}}]}
  refused: ['spec.metrics[0].object.describedObject.name: Invalid value']
- new: {spec.metrics: [{type: External}]}
  refused: ['spec.metrics[0].external: Required value']
- new: {spec.metrics: [{type: External, external: {target: {type: Value, value: '1', averageValue: '1'}}}]}
  refused: ['spec.metrics[0].external.metric.name: Required value', 'spec.metrics[0].external.target.value: Forbidden']
- new: {spec.metrics: [{type: External, external: {metric: {name: m}}}]}
  refused:
  - 'spec.metrics[0].external.target.averageValue: Required value'
  - 'spec.metrics[0].external.target.type: Invalid value'
  - 'spec.metrics[0].external.target.type: Required value'
- new: {spec.metrics: [{type: External, external: {metric: {name: m}, target: {type: Value, value: '0', averageValue: '1'}}}]}
  refused: ['spec.metrics[0].external.target.value: Forbidden', 'spec.metrics[0].external.target.value: Invalid value']
- new: {spec.metrics: [{type: External, external: {metric: {name: /../Bad_%}, target: {type: AverageValue, averageValue: '1'}}}]}
  refused: ['spec.metrics[0].external.metric.name: Invalid value']
- new: {spec.metrics: [{type: Resource, resource: {name: cpu}}]}
  refused:
  - 'spec.metrics[0].resource.target.averageUtilization: Required value'
  - 'spec.metrics[0].resource.target.type: Invalid value'
  - 'spec.metrics[0].resource.target.type: Required value'
- new: {spec.metrics: [{type: Resource, resource: {name: cpu, target: {averageUtilization: 1, averageValue: '1'}}}]}
  refused:
  - 'spec.metrics[0].resource.target.averageValue: Forbidden'
  - 'spec.metrics[0].resource.target.type: Invalid value'
  - 'spec.metrics[0].resource.target.type: Required value'
- new: {spec.metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 0, averageValue: '1'}}}]}
  refused:
  - 'spec.metrics[0].resource.target.averageUtilization: Invalid value'
  - 'spec.metrics[0].resource.target.averageValue: Forbidden'
- new: {spec.metrics: [{type: ContainerResource}]}
  refused: ['spec.metrics[0].containerResource: Required value']
- new: {spec.metrics: [{type: ContainerResource, containerResource: {container: c, target: {type: Utilization, averageUtilization: 1}}}]}
  refused: ['spec.metrics[0].containerResource.name: Required value']
- new: {spec.metrics: [{type: ContainerResource, containerResource: {name: /../Bad_%, container: c, target: {type: Utilization, averageUtilization: 1}}}]}
  refused: ['spec.metrics[0].containerResource.name: Invalid value']
- new: {spec.metrics: [{type: ContainerResource, containerResource: {name: cpu, target: {type: Utilization, averageUtilization: 1}}}]}
  refused: ['spec.metrics[0].containerResource.container: Required value']
- new: {spec.metrics: [{type: ContainerResource, containerResource: {name: cpu, container: /../Bad_%, target: {type: Utilization, averageUtilization: 1}}}]}
  refused: ['spec.metrics[0].containerResource.container: Invalid value']
- new: {spec.metrics: [{pods: {metric: {name: m}, target: {type: AverageValue, averageValue: '1'}}, resource: {name: cpu, target: {type: Value}}}]}
  refused:
  - 'spec.metrics[0].pods: Forbidden'
  - 'spec.metrics[0].resource: Forbidden'
  - 'spec.metrics[0].type: Required value'
  - 'spec.metrics[0].type: Unsupported value'
- new: {spec.metrics: [{type: Pods, pods: {metric: {name: m}}, resource: {name: cpu, target: {type: Value}}}]}
  refused:
  - 'spec.metrics[0].pods.target.averageValue: Required value'
  - 'spec.metrics[0].pods.target.type: Invalid value'
  - 'spec.metrics[0].pods.target.type: Required value'
  - 'spec.metrics[0].resource: Forbidden'
- new: {metadata.annotations: {autoscaling.alpha.kubernetes.io/metrics: '[]'}}
  stores: {metadata.annotations.autoscaling.alpha.kubernetes.io/metrics: null}
- new: {metadata.annotations: {autoscaling.alpha.kubernetes.io/conditions: '[]'}}
  stores: {metadata.annotations.autoscaling.alpha.kubernetes.io/conditions: null}
- new: {apiVersion: autoscaling/v1, metadata.annotations: {autoscaling.alpha.kubernetes.io/conditions: '[]'}}
  stores: {metadata.annotations.autoscaling.alpha.kubernetes.io/conditions: null, spec.targetCPUUtilizationPercentage: 80, status.currentReplicas: 0}
- new: {apiVersion: autoscaling/v1}
  stores: {spec.targetCPUUtilizationPercentage: 80, status.currentReplicas: 0}
- new: {apiVersion: autoscaling/v1, metadata.annotations: {autoscaling.alpha.kubernetes.io/behavior: '{"ScaleUp":{"SelectPolicy":"Min","Policies":[{"Type":"Pods","Value":1,"PeriodSeconds":1}]}}'}}
  by_version:
    "1.34": {stores: {metadata.annotations.autoscaling.alpha.kubernetes.io/behavior: '{"ScaleUp":{"StabilizationWindowSeconds":0,"SelectPolicy":"Min","Policies":[{"Type":"Pods","Value":1,"PeriodSeconds":1}],"Tolerance":null},"ScaleDown":{"StabilizationWindowSeconds":null,"SelectPolicy":"Max","Policies":[{"Type":"Percent","Value":100,"PeriodSeconds":15}],"Tolerance":null}}', spec.targetCPUUtilizationPercentage: 80, status.currentReplicas: 0}}
- new: {apiVersion: autoscaling/v1, metadata.annotations: {autoscaling.alpha.kubernetes.io/metrics: '[{"type":"Pods","pods":{"metricName":"m","targetAverageValue":"1"}}]'}}
  stores: {status.currentReplicas: 0}
- new: {}
  then: {spec.scaleTargetRef.apiVersion: apps/v1, spec.maxReplicas: 0}
  refused: ['spec.maxReplicas: Invalid value']
- new: {}
  then: {status.currentReplicas: -1, status.desiredReplicas: 1}
  refused: ['status.currentReplicas: Invalid value']
- new: {}
  then: {status.currentReplicas: 1, status.desiredReplicas: -1}
  refused: ['status.desiredReplicas: Invalid value']
