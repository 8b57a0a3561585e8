name: kind with KubeVirt

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
  pull_request:
    paths: ["e2e/**", "kvtest/backends/**", ".github/workflows/kind.yml"]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  e2e:
    name: KubeVirt ${{ matrix.kubevirt }} on ${{ matrix.k8s }}
    runs-on: ubuntu-24.04 # x86-64, with /dev/kvm; the back end refuses Arm
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        # Each release supports three Kubernetes versions. Each node image was built for one release of kind.
        include:
          - { kubevirt: v1.9.0, k8s: "1.36", kind: v0.32.0 }
          - { kubevirt: v1.9.0, k8s: "1.35", kind: v0.32.0 }
          - { kubevirt: v1.9.0, k8s: "1.34", kind: v0.32.0 }
          - { kubevirt: v1.8.4, k8s: "1.35", kind: v0.32.0 }
          - { kubevirt: v1.8.4, k8s: "1.34", kind: v0.32.0 }
          - { kubevirt: v1.8.4, k8s: "1.33", kind: v0.31.0 }
          - { kubevirt: v1.7.0, k8s: "1.34", kind: v0.32.0 }
          - { kubevirt: v1.7.0, k8s: "1.33", kind: v0.31.0 }
          - { kubevirt: v1.7.0, k8s: "1.32", kind: v0.31.0 }
          # The last release that makes PodDisruptionBudgets. On later ones e2e/test_budgets.py is skipped.
          - { kubevirt: v1.5.3, k8s: "1.32", kind: v0.31.0 }
    env:
      K8S: ${{ matrix.k8s }}
      KUBEVIRT: ${{ matrix.kubevirt }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: helm/kind-action@v1.14.0
        with:
          version: ${{ matrix.kind }}
          install_only: true
      - run: sudo sysctl fs.inotify.max_user_instances=512 fs.inotify.max_user_watches=1048576
      - run: pip install -c constraints.txt -e '.[dev,kind]'
      - run: pytest e2e -n 2 --kvtest-backend=kind --kvtest-k8s="$K8S" --kvtest-kubevirt="$KUBEVIRT"
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: kubevirt-${{ matrix.kubevirt }}-on-${{ matrix.k8s }}
          path: kvtest-logs
