# kvtest run examples/vm-import.yaml
#
# The VCenter exists only in kvtest: it tells the simulated Forklift what it will find at that URL.
apiVersion: simulation.kvtest.io/v1
kind: VCenter
metadata: {name: lab, namespace: tenant-shop}
spec:
  url: https://vcenter.example.com/sdk
  username: importer@vsphere.local
  password: correct-horse-42
  vms:
  - id: vm-101
    name: Web Frontend
  - id: vm-102
    name: orders-db
    firmware: efi
    cpuCount: 8
    coresPerSocket: 4
    memoryMB: 32768
    disks: [{size: 40Gi}, {size: 500Gi, datastore: datastore-ssd}]
    nics: [{network: frontend}, {network: backup}]
    # faults: {copyErrorAt: 50}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: replicated}
provisioner: simulation.kvtest.io
---
apiVersion: forklift.cozystack.io/v1alpha1
kind: VMImportSource
metadata: {name: lab, namespace: tenant-shop}
spec:
  type: vsphere
  url: https://vcenter.example.com/sdk
  credentials: {username: importer@vsphere.local, password: correct-horse-42, insecureSkipVerify: true}
---
apiVersion: forklift.cozystack.io/v1alpha1
kind: VMImportTask
metadata: {name: shop, namespace: tenant-shop}
spec:
  sourceRef: {name: lab}
  storageClass: replicated
  vms:
  - {id: vm-101, name: web, instanceType: u1.medium}
  - {id: vm-102}
