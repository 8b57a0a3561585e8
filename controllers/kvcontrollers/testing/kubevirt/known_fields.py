"""The names of KubeVirt v1.9.0's fields, at the levels that our views reach.

The CRDs declare them, so that a test may read one that is absent, and admission warns of any other name.
"""

from __future__ import annotations

from kvcontrollers.testing.crd_parts import fields

VMI_SPEC = fields(
    strings="architecture dnsPolicy evictionStrategy hostname priorityClassName schedulerName serviceAccountName "
    "startStrategy subdomain",
    integers="terminationGracePeriodSeconds",
    objects="affinity dnsConfig domain livenessProbe nodeSelector readinessProbe",
    lists="accessCredentials networks resourceClaims tolerations topologySpreadConstraints utilityVolumes volumes",
)
DOMAIN = fields(
    strings="ioThreadsPolicy rebootPolicy",
    objects="chassis clock cpu devices features firmware ioThreads launchSecurity machine memory resources",
)
CPU = fields(
    strings="model",
    integers="cores maxSockets sockets threads",
    booleans="dedicatedCpuPlacement isolateEmulatorThread",
    objects="numa realtime",
    lists="features",
)
MEMORY = fields(
    quantities="guest maxGuest",
    objects="hugepages reservedOverhead",
)
RESOURCES = fields(
    booleans="overcommitGuestOverhead",
    objects="limits requests",
)
DEVICES = fields(
    booleans="autoattachGraphicsDevice autoattachInputDevice autoattachMemBalloon autoattachPodInterface "
    "autoattachSerialConsole autoattachVSOCK blockMultiQueue disableHotplug logSerialConsole "
    "networkInterfaceMultiqueue useVirtioTransitional",
    objects="clientPassthrough downwardMetrics rng sound tpm video watchdog",
    lists="disks filesystems gpus hostDevices inputs interfaces panicDevices",
)
DISK = fields(
    strings="cache errorPolicy io name serial tag",
    integers="bootOrder",
    booleans="changedBlockTracking dedicatedIOThread shareable",
    objects="blockSize cdrom disk lun",
)
INTERFACE = fields(
    strings="macAddress model name pciAddress state tag",
    integers="acpiIndex bootOrder",
    objects="binding bridge dhcpOptions macvtap masquerade passt passtBinding slirp sriov",
    lists="portRanges ports",
)
NETWORK = fields(
    strings="name",
    objects="multus pod resourceClaim",
)
VOLUME = fields(
    strings="name",
    objects="cloudInitConfigDrive cloudInitNoCloud configMap containerDisk containerPath dataVolume downwardAPI "
    "downwardMetrics emptyDisk ephemeral hostDisk memoryDump persistentVolumeClaim secret serviceAccount "
    "sysprep",
)
VMI_STATUS = fields(
    strings="evacuationNodeName fsFreezeStatus launcherContainerImageVersion migrationMethod migrationTransport "
    "nodeName phase qosClass reason selinuxContext virtualMachineRevisionName",
    integers="VSOCKCID runtimeUser",
    objects="activePods changedBlockTracking currentCPUTopology guestOSInfo kernelBootStatus machine memory "
    "migrationState topologyHints",
    lists="conditions interfaces migratedVolumes phaseTransitionTimestamps volumeStatus",
)
INTERFACE_STATUS = fields(
    strings="infoSource interfaceName ipAddress linkState mac name podInterfaceName",
    integers="queueCount",
    lists="ipAddresses",
)
MIGRATION_STATE = fields(
    strings="abortStatus endTimestamp failureReason migrationNetworkType migrationPolicyName migrationUid mode "
    "sourceNode sourcePersistentStatePVCName sourcePod startTimestamp targetAttachmentPodUID targetNode "
    "targetNodeAddress targetNodeDomainReadyTimestamp targetNodeTopology targetPersistentStatePVCName "
    "targetPod",
    booleans="abortRequested completed failed targetNodeDomainDetected",
    quantities="targetMemoryOverhead",
    objects="migrationConfiguration sourceState targetDirectMigrationNodePorts targetState",
    lists="targetCPUSet",
)
VM_SPEC = fields(
    strings="runStrategy updateVolumesStrategy",
    booleans="running",
    objects="instancetype preference template",
    lists="dataVolumeTemplates",
)
TEMPLATE = fields(
    objects="metadata spec",
)
VM_STATUS = fields(
    strings="printableStatus restoreInProgress runStrategy snapshotInProgress",
    integers="desiredGeneration observedGeneration",
    booleans="created ready",
    objects="changedBlockTracking instancetypeRef memoryDumpRequest preferenceRef startFailure volumeUpdateState",
    lists="conditions stateChangeRequests volumeRequests volumeSnapshotStatuses",
)
MIGRATION_SPEC = fields(
    strings="priority vmiName",
    objects="addedNodeSelector receive sendTo",
)
MIGRATION_STATUS = fields(
    strings="phase",
    objects="migrationState",
    lists="conditions phaseTransitionTimestamps synchronizationAddresses",
)
KUBEVIRT_SPEC = fields(
    strings="imagePullPolicy imageRegistry imageTag monitorAccount monitorNamespace productComponent productName "
    "productVersion serviceMonitorNamespace synchronizationPort uninstallStrategy",
    objects="certificateRotateStrategy configuration customizeComponents infra workloadUpdateStrategy workloads",
    lists="imagePullSecrets",
)
CONFIGURATION = fields(
    strings="additionalGuestMemoryOverheadRatio cpuModel defaultRuntimeClass evictionStrategy imagePullPolicy "
    "machineType minCPUModel ovmfPath roleAggregationStrategy selinuxLauncherType vmRolloutStrategy "
    "vmStateStorageClass",
    integers="memBalloonStatsPeriod virtualMachineInstancesPerNode",
    quantities="cpuRequest",
    objects="apiConfiguration architectureConfiguration autoCPULimitNamespaceLabelSelector "
    "changedBlockTrackingLabelSelectors commonInstancetypesDeployment confidentialCompute "
    "controllerConfiguration developerConfiguration handlerConfiguration instancetype ksmConfiguration "
    "liveUpdateConfiguration mediatedDevicesConfiguration migrations network obsoleteCPUModels "
    "permittedHostDevices persistentReservationConfiguration seccompConfiguration smbios tlsConfiguration "
    "virtTemplateDeployment virtualMachineOptions webhookConfiguration",
    lists="emulatedMachines hypervisors supportContainerResources supportedGuestAgentVersions",
)
MIGRATION_CONFIGURATION = fields(
    strings="network nodeDrainTaintKey",
    integers="completionTimeoutPerGiB maxDowntimeMs parallelMigrationsPerCluster parallelOutboundMigrationsPerNode "
    "progressTimeout utilityVolumesTimeout",
    booleans="allowAutoConverge allowPostCopy allowWorkloadDisruption disableTLS matchSELinuxLevelOnMigration "
    "unsafeMigrationOverride",
    quantities="bandwidthPerMigration",
)
KUBEVIRT_STATUS = fields(
    strings="defaultArchitecture observedDeploymentConfig observedDeploymentID observedKubeVirtRegistry "
    "observedKubeVirtVersion operatorVersion phase targetDeploymentConfig targetDeploymentID "
    "targetKubeVirtRegistry targetKubeVirtVersion",
    integers="observedGeneration outdatedVirtualMachineInstanceWorkloads",
    lists="conditions generations synchronizationAddresses",
)
