# Moves the guest of guest.yaml to another node. The guest must be running, so this is a file of its own.
apiVersion: kubevirt.io/v1
kind: VirtualMachineInstanceMigration
metadata:
  name: move-web
spec:
  vmiName: web
