Pod:
- new: {container.securityContext.appArmorProfile: {type: Localhost, localhostProfile: ' a'}}
  by_version:
    "1.34": {refused: ['spec.containers[0].securityContext.appArmorProfile.localhostProfile: Invalid value']}
    "1.31": {refused: ['spec.containers[0].securityContext.appArmorProfile.localhostProfile: Invalid value']}
    "1.29": {warns: ['unknown field "spec.containers[0].securityContext.appArmorProfile"'], stores: {spec.containers.0.securityContext.appArmorProfile.localhostProfile: null, spec.containers.0.securityContext.appArmorProfile.type: null}}
- new: {container.securityContext.appArmorProfile: {type: Localhost}}
  by_version:
    "1.34": {refused: ['spec.containers[0].securityContext.appArmorProfile.localhostProfile: Required value']}
    "1.31": {refused: ['spec.containers[0].securityContext.appArmorProfile.localhostProfile: Required value']}
    "1.29": {warns: ['unknown field "spec.containers[0].securityContext.appArmorProfile"'], stores: {spec.containers.0.securityContext.appArmorProfile.type: null}}
- new: {container.securityContext.windowsOptions: {runAsUserName: "a\tb"}}
  refused: ['spec.containers[0].securityContext.windowsOptions.runAsUserName: Invalid value']
- new: {container.securityContext.windowsOptions: {}}
- new: {container.securityContext.windowsOptions: {runAsUserName: ''}}
  refused: ['spec.containers[0].securityContext.windowsOptions.runAsUserName: Invalid value']
- new: {container.securityContext.windowsOptions: {runAsUserName: 'a.example\b:c'}}
  refused: ['spec.containers[0].securityContext.windowsOptions.runAsUserName: Invalid value']
- new: {container.securityContext.windowsOptions: {runAsUserName: 10.0.0.1}}
- new: {spec.hostUsers: false, container.volumeDevices: [{name: v, devicePath: /v}]}
  by_version:
    "1.34": {refused: ['spec.containers[0].volumeDevices: Forbidden', 'spec.containers[0].volumeDevices[0].name: Not found']}
    "1.31": {refused: ['spec.containers[0].volumeDevices[0].name: Not found']}
    "1.29": {refused: ['spec.containers[0].volumeDevices[0].name: Not found']}
- new: {spec.os: {}, spec.resources: {limits: {cpu: '1'}}}
  refused: ['spec.os.name: Required value']
- new: {spec.os: {name: /../Bad_%}, spec.resources: {limits: {cpu: '1'}}}
  refused: ['spec.os: Unsupported value']
- new: {spec.os: {name: windows}}
- new: {spec.os: {name: windows}, spec.resources: {}}
  by_version:
    "1.34": {refused: ['spec.resources: Forbidden']}
    "1.31": {warns: [unknown field "spec.resources"]}
    "1.29": {warns: [unknown field "spec.resources"]}
- new: {spec.os: {name: windows}, spec.resources: {limits: {Bad_!: '1'}}}
  by_version:
    "1.34": {refused: ['spec.resources: Forbidden']}
    "1.31": {warns: [unknown field "spec.resources"], stores: {spec.resources.limits.Bad_!: null}}
    "1.29": {warns: [unknown field "spec.resources"], stores: {spec.resources.limits.Bad_!: null}}
- new: {metadata.annotations: {scheduler.alpha.kubernetes.io/tolerations: ''}}
- new: {metadata.annotations: {seccomp.security.alpha.kubernetes.io/pod: ''}}
  refused: ['metadata.annotations.seccomp.security.alpha.kubernetes.io/pod: Invalid value']
- new: {container.env: [{name: A, valueFrom: {fieldRef: {fieldPath: 'metadata.annotations[''a b'']'}}}]}
  refused: ['spec.containers[0].env[0].valueFrom.fieldRef: Invalid value']
- new: {container.securityContext: {runAsUser: 1, allowPrivilegeEscalation: false, capabilities: {add: [CAP_SYS_ADMIN]}}}
  refused: ['spec.containers[0].securityContext: Invalid value']
- new: {container.securityContext: {runAsUser: 1, privileged: true, allowPrivilegeEscalation: false}}
  refused: ['spec.containers[0].securityContext: Invalid value']
- new: {spec.hostUsers: false}
  by_version:
    "1.34": {}
    "1.31": {stores: {spec.hostUsers: null}}
    "1.29": {stores: {spec.hostUsers: null}}
- new: {container.securityContext.procMount: '', spec.hostUsers: false}
  by_version:
    "1.34": {refused: ['spec.containers[0].securityContext.procMount: Unsupported value']}
    "1.31": {stores: {spec.containers.0.securityContext.procMount: Default, spec.hostUsers: null}}
    "1.29": {stores: {spec.containers.0.securityContext.procMount: Default, spec.hostUsers: null}}
- new: {container.securityContext.procMount: Unmasked}
  by_version:
    "1.34": {refused: ['spec.containers[0].securityContext.procMount: Invalid value']}
    "1.31": {stores: {spec.containers.0.securityContext.procMount: Default}}
    "1.29": {stores: {spec.containers.0.securityContext.procMount: Default}}
- new: {spec.hostUsers: false, spec.hostPID: false, spec.shareProcessNamespace: true}
  by_version:
    "1.34": {stores: {spec.hostPID: null}}
    "1.31": {stores: {spec.hostPID: null, spec.hostUsers: null}}
    "1.29": {stores: {spec.hostPID: null, spec.hostUsers: null}}
- new: {spec.hostUsers: false, spec.hostPID: true}
  by_version:
    "1.34": {refused: ['spec.HostPID: Forbidden']}
    "1.31": {stores: {spec.hostUsers: null}}
    "1.29": {stores: {spec.hostUsers: null}}
- new: {container.securityContext.seccompProfile: {localhostProfile: a}}
  refused:
  - 'spec.containers[0].securityContext.seccompProfile.localhostProfile: Invalid value'
  - 'spec.containers[0].securityContext.seccompProfile.type: Required value'
- new: {container.securityContext.seccompProfile: {type: /../Bad_%, localhostProfile: a}}
  refused:
  - 'spec.containers[0].securityContext.seccompProfile.localhostProfile: Invalid value'
  - 'spec.containers[0].securityContext.seccompProfile.type: Unsupported value'
- new: {container.securityContext.seccompProfile: {type: Localhost}}
  refused: ['spec.containers[0].securityContext.seccompProfile.localhostProfile: Required value']
- new: {container.securityContext.seccompProfile: {type: Localhost, localhostProfile: ''}}
- new: {container.securityContext.appArmorProfile: {type: Localhost, localhostProfile: a}}
  by_version:
    "1.34": {}
    "1.31": {stores: {metadata.annotations.container.apparmor.security.beta.kubernetes.io/main: localhost/a}}
    "1.29": {warns: ['unknown field "spec.containers[0].securityContext.appArmorProfile"'], stores: {spec.containers.0.securityContext.appArmorProfile.localhostProfile: null, spec.containers.0.securityContext.appArmorProfile.type: null}}
- new: {container.securityContext.appArmorProfile: {localhostProfile: a}}
  by_version:
    "1.34": {refused: ['spec.containers[0].securityContext.appArmorProfile.type: Required value']}
    "1.31": {refused: ['spec.containers[0].securityContext.appArmorProfile.type: Required value']}
    "1.29": {warns: ['unknown field "spec.containers[0].securityContext.appArmorProfile"'], stores: {spec.containers.0.securityContext.appArmorProfile.localhostProfile: null}}
- new: {container.securityContext.appArmorProfile: {type: /../Bad_%, localhostProfile: a}}
  by_version:
    "1.34": {refused: ['spec.containers[0].securityContext.appArmorProfile.type: Unsupported value']}
    "1.31": {refused: ['spec.containers[0].securityContext.appArmorProfile.type: Unsupported value']}
    "1.29": {warns: ['unknown field "spec.containers[0].securityContext.appArmorProfile"'], stores: {spec.containers.0.securityContext.appArmorProfile.localhostProfile: null, spec.containers.0.securityContext.appArmorProfile.type: null}}
- new: {metadata.annotations: {container.apparmor.security.beta.kubernetes.io/main: unconfined}}
  by_version:
    "1.34": {warns: ['metadata.annotations[container.apparmor.security.beta.kubernetes.io/main]: deprecated since v1.30; use the "appArmorProfile" field instead'], stores: {spec.containers.0.securityContext.appArmorProfile.type: Unconfined}}
    "1.31": {warns: ['metadata.annotations[container.apparmor.security.beta.kubernetes.io/main]: deprecated since v1.30; use the "appArmorProfile" field instead'], stores: {spec.containers.0.securityContext.appArmorProfile.type: Unconfined}}
    "1.29": {}
- new: {spec.securityContext.appArmorProfile: {type: RuntimeDefault}}
  by_version:
    "1.34": {}
    "1.31": {stores: {metadata.annotations.container.apparmor.security.beta.kubernetes.io/main: runtime/default}}
    "1.29": {warns: [unknown field "spec.securityContext.appArmorProfile"], stores: {spec.securityContext.appArmorProfile.type: null}}
- new: {spec.securityContext.appArmorProfile: {type: RuntimeDefault}, metadata.annotations: {container.apparmor.security.beta.kubernetes.io/main: ''}}
  by_version:
    "1.34": {refused: ['spec.containers[0].securityContext.appArmorProfile.type: Forbidden']}
    "1.31": {refused: ['spec.containers[0].securityContext.appArmorProfile.type: Forbidden']}
    "1.29": {warns: [unknown field "spec.securityContext.appArmorProfile"], stores: {spec.securityContext.appArmorProfile.type: null}}
- new: {metadata.annotations: {container.apparmor.security.beta.kubernetes.io/main: localhost/a}}
  by_version:
    "1.34": {warns: ['metadata.annotations[container.apparmor.security.beta.kubernetes.io/main]: deprecated since v1.30; use the "appArmorProfile" field instead'], stores: {spec.containers.0.securityContext.appArmorProfile.localhostProfile: a, spec.containers.0.securityContext.appArmorProfile.type: Localhost}}
    "1.31": {warns: ['metadata.annotations[container.apparmor.security.beta.kubernetes.io/main]: deprecated since v1.30; use the "appArmorProfile" field instead'], stores: {spec.containers.0.securityContext.appArmorProfile.localhostProfile: a, spec.containers.0.securityContext.appArmorProfile.type: Localhost}}
    "1.29": {}
- new: {container.securityContext.appArmorProfile: {type: Localhost}, metadata.annotations: {container.apparmor.security.beta.kubernetes.io/main: localhost/a}}
  by_version:
    "1.34": {refused: ['spec.containers[0].securityContext.appArmorProfile.localhostProfile: Forbidden', 'spec.containers[0].securityContext.appArmorProfile.localhostProfile: Required value']}
    "1.31": {refused: ['spec.containers[0].securityContext.appArmorProfile.localhostProfile: Forbidden', 'spec.containers[0].securityContext.appArmorProfile.localhostProfile: Required value']}
    "1.29": {warns: ['unknown field "spec.containers[0].securityContext.appArmorProfile"'], stores: {spec.containers.0.securityContext.appArmorProfile.type: null}}
- new: {container.securityContext.appArmorProfile: {}, metadata.annotations: {container.apparmor.security.beta.kubernetes.io/main: unconfined}}
  by_version:
    "1.34": {refused: ['spec.containers[0].securityContext.appArmorProfile.type: Required value']}
    "1.31": {refused: ['spec.containers[0].securityContext.appArmorProfile.type: Required value']}
    "1.29": {warns: ['unknown field "spec.containers[0].securityContext.appArmorProfile"']}
- new: {metadata.annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}}
  warns: ['metadata.annotations[seccomp.security.alpha.kubernetes.io/pod]: non-functional in v1.27+; use the "seccompProfile" field instead']
- new: {spec.securityContext.seccompProfile: {type: RuntimeDefault}}
- new: {spec.securityContext.seccompProfile: {type: RuntimeDefault}, metadata.annotations: {seccomp.security.alpha.kubernetes.io/pod: ''}}
  refused:
  - 'metadata.annotations.seccomp.security.alpha.kubernetes.io/pod: Invalid value'
  - 'spec.securityContext.seccompProfile.type: Forbidden'
- new: {container.securityContext.seccompProfile: {type: Localhost}, metadata.annotations: {container.seccomp.security.alpha.kubernetes.io/main: localhost/a}}
  refused:
  - 'spec.containers[0].securityContext.seccompProfile.localhostProfile: Forbidden'
  - 'spec.containers[0].securityContext.seccompProfile.localhostProfile: Required value'
- new: {container.securityContext.seccompProfile: {type: Localhost, localhostProfile: a}, metadata.annotations: {container.seccomp.security.alpha.kubernetes.io/main: ''}}
  refused:
  - 'metadata.annotations.container.seccomp.security.alpha.kubernetes.io/main: Invalid value'
  - 'spec.containers[0].securityContext.seccompProfile.type: Forbidden'
- new: {metadata.annotations: {controller.kubernetes.io/pod-deletion-cost: '1'}, spec.nodeName: node}
- new: {metadata.annotations: {kubernetes.io/config.mirror: a, controller.kubernetes.io/pod-deletion-cost: 1500m}, spec.nodeName: node}
  refused: ['metadata.annotations[controller.kubernetes.io/pod-deletion-cost]: Invalid value']
- new: {metadata.annotations: {security.alpha.kubernetes.io/sysctls: a}}
  warns: ['metadata.annotations[security.alpha.kubernetes.io/sysctls]: non-functional in v1.11+; use the "sysctls" field instead']
- new: {spec.securityContext: {fsGroup: -1, supplementalGroups: [1], fsGroupChangePolicy: Always, supplementalGroupsPolicy: Merge, seLinuxChangePolicy: Recursive}}
  refused: ['spec.securityContext.fsGroup: Invalid value']
- new: {spec.securityContext: {fsGroup: 1, supplementalGroups: [-1], fsGroupChangePolicy: Always, supplementalGroupsPolicy: Merge, seLinuxChangePolicy: Recursive}}
  refused: ['spec.securityContext.supplementalGroups[0]: Invalid value']
- new: {spec.securityContext: {fsGroup: 1, supplementalGroups: [1], fsGroupChangePolicy: '', supplementalGroupsPolicy: Merge, seLinuxChangePolicy: Recursive}}
  refused: ['spec.securityContext.fsGroupChangePolicy: Unsupported value']
- new: {spec.securityContext: {fsGroup: 1, supplementalGroups: [1], fsGroupChangePolicy: Always, supplementalGroupsPolicy: '', seLinuxChangePolicy: Recursive}}
  by_version:
    "1.34": {refused: ['spec.securityContext.supplementalGroupsPolicy: Unsupported value']}
    "1.31": {warns: [unknown field "spec.securityContext.seLinuxChangePolicy"], stores: {spec.securityContext.seLinuxChangePolicy: null, spec.securityContext.supplementalGroupsPolicy: null}}
    "1.29": {warns: [unknown field "spec.securityContext.seLinuxChangePolicy", unknown field "spec.securityContext.supplementalGroupsPolicy"], stores: {spec.securityContext.seLinuxChangePolicy: null, spec.securityContext.supplementalGroupsPolicy: null}}
- new: {spec.securityContext: {fsGroup: 1, supplementalGroups: [1], fsGroupChangePolicy: Always, supplementalGroupsPolicy: Merge, seLinuxChangePolicy: ''}}
  by_version:
    "1.34": {refused: ['spec.securityContext.seLinuxChangePolicy: Unsupported value']}
    "1.31": {warns: [unknown field "spec.securityContext.seLinuxChangePolicy"], stores: {spec.securityContext.seLinuxChangePolicy: null, spec.securityContext.supplementalGroupsPolicy: null}}
    "1.29": {warns: [unknown field "spec.securityContext.seLinuxChangePolicy", unknown field "spec.securityContext.supplementalGroupsPolicy"], stores: {spec.securityContext.seLinuxChangePolicy: null, spec.securityContext.supplementalGroupsPolicy: null}}
- new: {spec.securityContext.sysctls: [{name: net.ipv4.a, value: '1'}, {name: kernel.shmmax, value: '1'}, {name: net.ipv4.a, value: '1'}], spec.hostNetwork: true, spec.hostIPC: true}
  refused:
  - 'spec.securityContext.sysctls[0].name: Invalid value'
  - 'spec.securityContext.sysctls[1].name: Invalid value'
  - 'spec.securityContext.sysctls[2].name: Duplicate value'
  - 'spec.securityContext.sysctls[2].name: Invalid value'
- new: {spec.securityContext.sysctls: [{name: net.ipv4.a, value: '1'}], spec.hostNetwork: true, spec.hostIPC: true}
  refused: ['spec.securityContext.sysctls[0].name: Invalid value']
- new: {spec.securityContext.sysctls: [{name: net.ipv4.a, value: '1'}, {value: '1'}], spec.hostNetwork: true, spec.hostIPC: true}
  refused:
  - 'spec.securityContext.sysctls[0].name: Invalid value'
  - 'spec.securityContext.sysctls[1].name: Required value'
- new: {spec.securityContext.windowsOptions: {hostProcess: true, runAsUserName: a\b, gmsaCredentialSpec: a}, spec.hostNetwork: true}
- new: {spec.securityContext.windowsOptions: {hostProcess: true, runAsUserName: a\b, gmsaCredentialSpecName: '', gmsaCredentialSpec: a}, spec.hostNetwork: true}
  refused: ['spec.securityContext.windowsOptions.gmsaCredentialSpecName: Invalid value']
- new: {spec.securityContext.windowsOptions: {hostProcess: true, runAsUserName: a\b, gmsaCredentialSpecName: a, gmsaCredentialSpec: ''}, spec.hostNetwork: true}
  refused: ['spec.securityContext.windowsOptions.gmsaCredentialSpec: Invalid value']
- new: {container.securityContext.windowsOptions: {hostProcess: true, runAsUserName: a\b\c}}
  refused:
  - 'spec.containers[0].securityContext.windowsOptions.runAsUserName: Invalid value'
  - 'spec.hostNetwork: Invalid value'
- new: {spec.securityContext.windowsOptions: {hostProcess: false}, container.securityContext.windowsOptions: {hostProcess: true}}
  refused:
  - 'spec.containers[0].securityContext.windowsOptions.hostProcess: Invalid value'
  - 'spec.hostNetwork: Invalid value'
- new: {container.securityContext.windowsOptions: {hostProcess: true}, spec.hostNetwork: true}
- new: {container.securityContext.windowsOptions: {hostProcess: true}, spec.initContainers: [{name: i, image: a}]}
  refused: ['spec.hostNetwork: Invalid value', 'spec: Invalid value']
- new: {spec.securityContext.windowsOptions: {runAsUserName: a\}, spec.os: {name: linux}}
  refused:
  - 'spec.securityContext.windowsOptions.runAsUserName: Invalid value'
  - 'spec.securityContext.windowsOptions: Forbidden'
- new: {spec.os: {name: windows}, spec.hostPID: true, container.securityContext.privileged: true}
  refused: ['spec.containers[0].securityContext.privileged: Forbidden', 'spec.hostPID: Forbidden']
- new: {spec.os: {name: windows}, spec.hostPID: true, spec.securityContext.runAsUser: -1, container.securityContext.privileged: true}
  refused:
  - 'spec.containers[0].securityContext.privileged: Forbidden'
  - 'spec.hostPID: Forbidden'
  - 'spec.securityContext.runAsUser: Forbidden'
  - 'spec.securityContext.runAsUser: Invalid value'
- new: {spec.os: {name: windows}, spec.hostPID: true, spec.securityContext.runAsUser: 1}
  refused: ['spec.hostPID: Forbidden', 'spec.securityContext.runAsUser: Forbidden']
