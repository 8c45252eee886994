capturedAt: "2027-01-02T10:08:29.444315536Z"
files:
  $NAMESPACE-pv-6a1c1092:
    name: queued-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
    creationTimestamp: "2027-01-02T10:08:26Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-6a1c1092
    uid: 0e8c2615-b556-4d7d-bcd9-f48f1b047a56
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-queued-0
      namespace: $NAMESPACE
      uid: 6a1c1092-5f83-4acd-91fe-b2c71a7a9b8e
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-6a1c1092
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - $NAMESPACE-node-0
    persistentVolumeReclaimPolicy: Delete
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
  status:
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-0
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-02T10:08:26Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: queued
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-queued-0
    namespace: $NAMESPACE
    uid: 6a1c1092-5f83-4acd-91fe-b2c71a7a9b8e
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-6a1c1092
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:08:26Z"
    name: queued
    namespace: $NAMESPACE
    uid: c1f4457d-487c-4372-a8ba-6304084dea3c
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T10:08:26Z"
    labels:
      app: queued
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: queued-5856dd454c
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: queued-0
    name: queued-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: queued
      uid: c1f4457d-487c-4372-a8ba-6304084dea3c
    uid: af569bf1-506c-4870-be91-fa7f20e2f0b1
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:08:25Z"
    name: queued
    namespace: $NAMESPACE
    uid: 3216ec77-573c-4b1a-8066-424f885527a8
  spec:
    controllerId: $NAMESPACE
    drainFor: 1s
    hooks: []
    keepVolumesFor: 24h
    maxMovePause: 10m
    maxUnavailable: 1
    move: on-request
    nodeLossAfter: 10m
    paused: false
    primary:
      guess: true
    replace: on-request
    retireTaints:
    - karpenter.sh/disrupted
    - ToBeDeletedByClusterAutoscaler
    selector:
      matchLabels:
        app: queued
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-02T10:08:25Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:08:25Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:08:27Z"
      message: ""
      observedGeneration: 1
      reason: WithinBudget
      status: "True"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-02T10:08:27Z"
    finalizers:
    - reseat.dev/operation
    name: queued-0-6e375a79
    namespace: $NAMESPACE
    uid: 7300a20b-c938-4c2b-813b-3cfa5aaff8b8
  spec:
    action: Move
    cancel: false
    pod: queued-0
    podUID: af569bf1-506c-4870-be91-fa7f20e2f0b1
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - name: data-queued-0
      uid: 6a1c1092-5f83-4acd-91fe-b2c71a7a9b8e
      volume:
        name: $NAMESPACE-pv-6a1c1092
        uid: 0e8c2615-b556-4d7d-bcd9-f48f1b047a56
    conditions:
    - lastTransitionTime: "2027-01-02T10:08:27Z"
      message: ""
      observedGeneration: 1
      reason: Queued
      status: "False"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:08:27Z"
      message: Move of pod queued-0 under policy queued, asked for by admin
      observedGeneration: 1
      reason: Opened
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    message: Move of pod queued-0 under policy queued, asked for by admin
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: queued
      uid: c1f4457d-487c-4372-a8ba-6304084dea3c
    phase: Queued
    phaseSince: "2027-01-02T10:08:27.382194496Z"
    policy: queued
    reason: Opened
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:22Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 05a286e5-d8d0-4ade-b22a-f47150ac5457
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:23Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 6db878ce-59b2-4b88-9134-0af181d99fea
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:23Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 2ed3aaa3-43d9-41d1-8fef-54b10fc4b654
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:08:22Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 14e22bb8-e5fc-4348-890d-118189fc0f29
