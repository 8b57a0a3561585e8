APIService:
- new: {spec: {group: a.example, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: a, name: b, port: 1}, insecureSkipTLSVerify: true}}
  cells: {Service: a/b, Available: Unknown}
- new: {spec: {version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: a, name: b, port: 1}, insecureSkipTLSVerify: true}}
  refused: ['metadata.name: Invalid value']
- new: {spec: {group: /../Bad_%, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: a, name: b, port: 1}, insecureSkipTLSVerify: true}}
  refused: ['metadata.name: Invalid value', 'spec.group: Invalid value']
- new: {spec: {group: a.example, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: a, name: b, port: 1}, insecureSkipTLSVerify: true}}
  refused: ['metadata.name: Invalid value', 'spec.version: Invalid value']
- new: {spec: {group: a.example, version: v1, versionPriority: 1, service: {namespace: a, name: b, port: 1}, insecureSkipTLSVerify: true}}
  refused: ['spec.groupPriorityMinimum: Invalid value']
- new: {spec: {group: a.example, version: v1, groupPriorityMinimum: 1, service: {namespace: a, name: b, port: 1}, insecureSkipTLSVerify: true}}
  refused: ['spec.versionPriority: Invalid value']
- new: {spec: {group: a.example, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: a, name: b, port: 0}, insecureSkipTLSVerify: true}}
  refused: ['spec.service.port: Invalid value']
- new: {spec.caBundle: /../Bad_%, spec.insecureSkipTLSVerify: true, spec.service: {namespace: a, name: b}}
  refused: [BadRequest]
- new: {spec.caBundle: YQ==, spec.service: {namespace: a, name: b}}
  stores: {spec.service.port: 443}
- new: {spec.caBundle: YQ==, spec.insecureSkipTLSVerify: false, spec.service: {namespace: a, name: b}}
  stores: {spec.insecureSkipTLSVerify: null, spec.service.port: 443}
- new: {spec.caBundle: YQ==, spec.insecureSkipTLSVerify: true}
  refused: ['spec.caBundle: Invalid value', 'spec.insecureSkipTLSVerify: Invalid value']
- new: {spec.caBundle: YQ==, spec.insecureSkipTLSVerify: true, spec.service: {name: b}}
  refused: ['spec.insecureSkipTLSVerify: Invalid value', 'spec.service.namespace: Required value']
- new: {spec.caBundle: YQ==, spec.insecureSkipTLSVerify: true, spec.service: {namespace: a}}
  refused: ['spec.insecureSkipTLSVerify: Invalid value', 'spec.service.name: Required value']

CustomResourceDefinition:
- new: {spec.scope: Cluster, spec.names: {plural: things, kind: Thing, listKind: Things, shortNames: [t]}}
- new: {spec.group: a.example, spec.scope: '', spec.names: {plural: things, kind: Thing, listKind: Things, shortNames: [t]}}
  refused: ['spec.scope: Required value']
- new: {spec.group: a.example, spec.scope: /../Bad_%, spec.names: {plural: things, kind: Thing, listKind: Things, shortNames: [t]}}
  refused: ['spec.scope: Unsupported value']
- new: {spec.group: a.example, spec.scope: Cluster, spec.names: {kind: Thing, listKind: Things, shortNames: [t]}}
  refused: ['metadata.name: Invalid value', 'spec.names.plural: Required value']
- new: {spec.group: a.example, spec.scope: Cluster, spec.names: {plural: /../Bad_%, kind: Thing, listKind: Things, shortNames: [t]}}
  refused: ['metadata.name: Invalid value', 'spec.names.plural: Invalid value']
- new: {spec.group: a.example, spec.scope: Cluster, spec.names: {plural: things, listKind: Things, shortNames: [t]}}
  refused: ['spec.names.kind: Required value', 'spec.names.singular: Required value']
- new: {spec.group: a.example, spec.scope: Cluster, spec.names: {plural: things, kind: /../Bad_%, listKind: Things, shortNames: [t]}}
  refused: ['spec.names.kind: Invalid value', 'spec.names.singular: Invalid value']
- new: {spec.group: a.example, spec.scope: Cluster, spec.names: {plural: things, kind: Thing, listKind: /../Bad_%, shortNames: [t]}}
  refused: ['spec.names.listKind: Invalid value']
- new: {spec.group: a.example, spec.scope: Cluster, spec.names: {plural: things, kind: Thing, listKind: Things, shortNames: ['']}}
  refused: ['spec.names.shortNames[0]: Invalid value']
- new: {spec.versions.0.deprecationWarning: old, spec.versions.0.name: v1, spec.versions.0.storage: true, spec.preserveUnknownFields: false}
  refused: ['spec.versions[0].deprecationWarning: Invalid value']
- new: {spec.versions.0.deprecated: true, spec.versions.0.name: v1, spec.versions.0.storage: true, spec.preserveUnknownFields: false}
  stores: {spec.preserveUnknownFields: null}
- new: {spec.versions.0.deprecated: true, spec.versions.0.deprecationWarning: '', spec.versions.0.name: v1, spec.versions.0.storage: true, spec.preserveUnknownFields: false}
  refused: ['spec.versions[0].deprecationWarning: Invalid value']
- new: {spec.versions.0.deprecated: true, spec.versions.0.deprecationWarning: $LONG, spec.versions.0.name: v1, spec.versions.0.storage: true, spec.preserveUnknownFields: false}
  refused: ['spec.versions[0].deprecationWarning: Invalid value']
- new: {spec.versions.0.deprecated: true, spec.versions.0.deprecationWarning: old, spec.versions.0.name: '', spec.versions.0.storage: true, spec.preserveUnknownFields: false}
  refused: ['spec.versions[0].name: Invalid value']
- new: {spec.versions.0.deprecated: true, spec.versions.0.deprecationWarning: old, spec.versions.0.name: /../Bad_%, spec.versions.0.storage: true, spec.preserveUnknownFields: false}
  refused: ['spec.version: Invalid value', 'spec.versions[0].name: Invalid value']
- new: {spec.versions.0.deprecated: true, spec.versions.0.deprecationWarning: old, spec.versions.0.name: v1, spec.versions.0.storage: false, spec.preserveUnknownFields: false}
  refused: ['spec.versions: Invalid value', 'status.storedVersions: Invalid value']
- new: {spec.versions.0.deprecated: true, spec.versions.0.deprecationWarning: old, spec.versions.0.name: v1, spec.versions.0.storage: true}
- new: {spec.versions.0.deprecated: true, spec.versions.0.deprecationWarning: old, spec.versions.0.name: v1, spec.versions.0.storage: true, spec.preserveUnknownFields: true}
  refused: ['spec.preserveUnknownFields: Invalid value']
- new: {spec.versions.0.subresources.scale: {statusReplicasPath: .status.a, labelSelectorPath: .a}}
  refused:
  - 'spec.subresources.scale.labelSelectorPath: Invalid value'
  - 'spec.subresources.scale.specReplicasPath: Required value'
- new: {spec.versions.0.subresources.scale: {specReplicasPath: 10.0.0.1, statusReplicasPath: .status.a, labelSelectorPath: .a}}
  refused:
  - 'spec.subresources.scale.labelSelectorPath: Invalid value'
  - 'spec.subresources.scale.specReplicasPath: Invalid value'
- new: {spec.versions.0.subresources.scale: {specReplicasPath: .spec.a, labelSelectorPath: .a}}
  refused:
  - 'spec.subresources.scale.labelSelectorPath: Invalid value'
  - 'spec.subresources.scale.statusReplicasPath: Required value'
- new: {spec.versions.0.subresources.scale: {specReplicasPath: .spec.a, statusReplicasPath: 10.0.0.1, labelSelectorPath: .a}}
  refused:
  - 'spec.subresources.scale.labelSelectorPath: Invalid value'
  - 'spec.subresources.scale.statusReplicasPath: Invalid value'
- new: {spec.versions.0.subresources.scale: {specReplicasPath: .spec.a, statusReplicasPath: .status.a}}
- new: {spec.versions.0.additionalPrinterColumns: [{name: A, type: string, format: byte, jsonPath: .a}]}
  cells: {}
- new: {spec.versions.0.additionalPrinterColumns: []}
- new: {spec.versions.0.additionalPrinterColumns: [{type: string, format: byte, jsonPath: .a}]}
  refused: ['spec.additionalPrinterColumns[0].name: Required value']
- new: {spec.versions.0.additionalPrinterColumns: [{name: A, format: byte, jsonPath: .a}]}
  refused: ['spec.additionalPrinterColumns[0].type: Required value']
- new: {spec.versions.0.additionalPrinterColumns: [{name: A, type: /../Bad_%, format: byte, jsonPath: .a}]}
  refused: ['spec.additionalPrinterColumns[0].type: Invalid value']
- new: {spec.versions.0.additionalPrinterColumns: [{name: A, type: string, jsonPath: .a}]}
- new: {spec.versions.0.additionalPrinterColumns: [{name: A, type: string, format: /../Bad_%, jsonPath: .a}]}
  refused: ['spec.additionalPrinterColumns[0].format: Invalid value']
- new: {spec.versions.0.additionalPrinterColumns: [{name: A, type: string, format: byte}]}
  refused: ['spec.additionalPrinterColumns[0].JSONPath: Required value']
- new: {spec.versions.0.additionalPrinterColumns: [{name: A, type: string, format: byte, jsonPath: 10.0.0.1}]}
  refused: ['spec.additionalPrinterColumns[0].JSONPath: Invalid value']
- new: {spec.versions.0.selectableFields: [{jsonPath: .a}, {jsonPath: .b}, {jsonPath: '.a[0]'}, {jsonPath: .a}], spec.versions.0.schema.openAPIV3Schema.properties.a.type: string}
  by_version:
    "1.34": {refused: ['spec.selectableFields[1].jsonPath: Invalid value', 'spec.selectableFields[2].jsonPath: Invalid value', 'spec.selectableFields[3].jsonPath: Duplicate value']}
    "1.31": {refused: ['spec.selectableFields[1].jsonPath: Invalid value', 'spec.selectableFields[2].jsonPath: Invalid value', 'spec.selectableFields[3].jsonPath: Duplicate value']}
    "1.29": {warns: ['unknown field "spec.versions[0].selectableFields"'], stores: {spec.versions.0.selectableFields.0.jsonPath: null, spec.versions.0.selectableFields.1.jsonPath: null, spec.versions.0.selectableFields.2.jsonPath: null, spec.versions.0.selectableFields.3.jsonPath: null}}
- new: {spec.versions.0.selectableFields: [{jsonPath: .a}, {jsonPath: .b}], spec.versions.0.schema.openAPIV3Schema.properties.a.type: string}
  by_version:
    "1.34": {refused: ['spec.selectableFields[1].jsonPath: Invalid value']}
    "1.31": {refused: ['spec.selectableFields[1].jsonPath: Invalid value']}
    "1.29": {warns: ['unknown field "spec.versions[0].selectableFields"'], stores: {spec.versions.0.selectableFields.0.jsonPath: null, spec.versions.0.selectableFields.1.jsonPath: null}}
- new: {spec.versions.0.selectableFields: [{jsonPath: .a}, {jsonPath: .b}, {}], spec.versions.0.schema.openAPIV3Schema.properties.a.type: string}
  by_version:
    "1.34": {refused: ['spec.selectableFields[1].jsonPath: Invalid value', 'spec.selectableFields[2].jsonPath: Required value']}
    "1.31": {refused: ['spec.selectableFields[1].jsonPath: Invalid value', 'spec.selectableFields[2].jsonPath: Required value']}
    "1.29": {warns: ['unknown field "spec.versions[0].selectableFields"'], stores: {spec.versions.0.selectableFields.0.jsonPath: null, spec.versions.0.selectableFields.1.jsonPath: null}}
- new: {spec.versions.0.selectableFields: [{jsonPath: .a}, {jsonPath: .b}, {jsonPath: /../Bad_%}], spec.versions.0.schema.openAPIV3Schema.properties.a.type: string}
  by_version:
    "1.34": {refused: ['spec.selectableFields[1].jsonPath: Invalid value', 'spec.selectableFields[2].jsonPath: Invalid value']}
    "1.31": {refused: ['spec.selectableFields[1].jsonPath: Invalid value', 'spec.selectableFields[2].jsonPath: Invalid value']}
    "1.29": {warns: ['unknown field "spec.versions[0].selectableFields"'], stores: {spec.versions.0.selectableFields.0.jsonPath: null, spec.versions.0.selectableFields.1.jsonPath: null, spec.versions.0.selectableFields.2.jsonPath: null}}
- new: {spec.versions.0.selectableFields: [{jsonPath: .a}, {jsonPath: .b}, {jsonPath: '.a[0]'}]}
  by_version:
    "1.34": {refused: ['spec.selectableFields[0].jsonPath: Invalid value', 'spec.selectableFields[1].jsonPath: Invalid value', 'spec.selectableFields[2].jsonPath: Invalid value']}
    "1.31": {refused: ['spec.selectableFields[0].jsonPath: Invalid value', 'spec.selectableFields[1].jsonPath: Invalid value', 'spec.selectableFields[2].jsonPath: Invalid value']}
    "1.29": {warns: ['unknown field "spec.versions[0].selectableFields"'], stores: {spec.versions.0.selectableFields.0.jsonPath: null, spec.versions.0.selectableFields.1.jsonPath: null, spec.versions.0.selectableFields.2.jsonPath: null}}
- new: {spec.versions.0.selectableFields: [{jsonPath: .a}, {jsonPath: .b}, {jsonPath: '.a[0]'}], spec.versions.0.schema.openAPIV3Schema.properties.a.type: ''}
  by_version:
    "1.34": {refused: ['spec.selectableFields[0].jsonPath: Invalid value', 'spec.selectableFields[1].jsonPath: Invalid value', 'spec.selectableFields[2].jsonPath: Invalid value', 'spec.validation.openAPIV3Schema.properties[a].type: Required value']}
    "1.31": {refused: ['spec.selectableFields[0].jsonPath: Invalid value', 'spec.selectableFields[1].jsonPath: Invalid value', 'spec.selectableFields[2].jsonPath: Invalid value', 'spec.validation.openAPIV3Schema.properties[a].type: Required value']}
    "1.29": {refused: ['spec.validation.openAPIV3Schema.properties[a].type: Required value']}
- new: {spec.versions.0.selectableFields: [{jsonPath: .a}, {jsonPath: .b}, {jsonPath: '.a[0]'}], spec.versions.0.schema.openAPIV3Schema.properties.a.type: /../Bad_%}
  by_version:
    "1.34": {refused: ['spec.selectableFields[0].jsonPath: Invalid value', 'spec.selectableFields[1].jsonPath: Invalid value', 'spec.selectableFields[2].jsonPath: Invalid value', 'spec.validation.openAPIV3Schema.properties[a].type: Unsupported value']}
    "1.31": {refused: ['spec.selectableFields[0].jsonPath: Invalid value', 'spec.selectableFields[1].jsonPath: Invalid value', 'spec.selectableFields[2].jsonPath: Invalid value', 'spec.validation.openAPIV3Schema.properties[a].type: Unsupported value']}
    "1.29": {refused: ['spec.validation.openAPIV3Schema.properties[a].type: Unsupported value']}
- new: {spec.conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: b}}}}}
  stores: {spec.conversion.webhook.clientConfig.service.port: 443}
- new: {spec.conversion: {webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: b}}}}}
  refused:
  - 'spec.conversion.conversionReviewVersions: Forbidden'
  - 'spec.conversion.strategy: Required value'
  - 'spec.conversion.webhookClientConfig: Forbidden'
- new: {spec.conversion: {strategy: /../Bad_%, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: b}}}}}
  refused:
  - 'spec.conversion.conversionReviewVersions: Forbidden'
  - 'spec.conversion.strategy: Unsupported value'
  - 'spec.conversion.webhookClientConfig: Forbidden'
- new: {spec.conversion: {strategy: Webhook}}
  refused:
  - 'spec.conversion.conversionReviewVersions: Required value'
  - 'spec.conversion.webhookClientConfig: Required value'
- new: {spec.conversion: {strategy: Webhook, webhook: {clientConfig: {service: {name: a, namespace: b}}}}}
  refused: ['spec.conversion.conversionReviewVersions: Required value']
- new: {spec.conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1, v1], clientConfig: {service: {name: a, namespace: b}}}}}
  refused: ['spec.conversion.conversionReviewVersions[1]: Invalid value']
- new: {spec.conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [''], clientConfig: {service: {name: a, namespace: b}}}}}
  refused:
  - 'spec.conversion.conversionReviewVersions: Invalid value'
  - 'spec.conversion.conversionReviewVersions[0]: Invalid value'
- new: {spec.conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1]}}}
  refused: ['spec.conversion.webhookClientConfig: Required value']
- new: {spec.conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {}}}}
  refused: ['spec.conversion.webhookClientConfig: Required value']
- new: {spec.group: a.k8s.io, metadata.annotations: {api-approved.kubernetes.io: unapproved}}
  refused: ['metadata.name: Invalid value']
- new: {metadata.name: '', spec.group: a.k8s.io, metadata.annotations: {api-approved.kubernetes.io: unapproved}}
  refused: ['metadata.name: Required value']
- new: {metadata.name: things.a.k8s.io, spec.group: '', metadata.annotations: {api-approved.kubernetes.io: unapproved}}
  refused: ['metadata.name: Invalid value', 'spec.group: Required value']
- new: {metadata.name: things.a.k8s.io, spec.group: /../Bad_%, metadata.annotations: {api-approved.kubernetes.io: unapproved}}
  refused: ['metadata.name: Invalid value', 'spec.group: Invalid value']
- new: {metadata.name: things.a.k8s.io, spec.group: a.k8s.io}
  refused: ['metadata.annotations[api-approved.kubernetes.io]: Required value']
- new: {metadata.name: things.a.k8s.io, spec.group: a.k8s.io, metadata.annotations: {api-approved.kubernetes.io: /../Bad_%}}
  refused: ['metadata.annotations[api-approved.kubernetes.io]: Invalid value']

FlowSchema:
- new: {spec.distinguisherMethod.type: ByUser}

PriorityLevelConfiguration:
- new: {spec.limited.limitResponse: {type: Queue, queuing: {}}}
  stores: {spec.limited.limitResponse.queuing.handSize: 8, spec.limited.limitResponse.queuing.queueLengthLimit: 50, spec.limited.limitResponse.queuing.queues: 64}
