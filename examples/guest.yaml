# A guest that can be live-migrated: its disk is a container image, and its network is masqueraded.
#   kvtest run examples/guest.yaml examples/migration.yaml
apiVersion: kubevirt.io/v1
kind: VirtualMachineInstance
metadata:
  name: web
  labels:
    app: web
spec:
  domain:
    cpu:
      cores: 2
    memory:
      guest: 1Gi
    devices:
      disks:
        - name: root
          disk:
            bus: virtio
      interfaces:
        - name: default
          masquerade: {}
  networks:
    - name: default
      pod: {}
  volumes:
    - name: root
      containerDisk:
        image: registry.example/disks/fedora:41
