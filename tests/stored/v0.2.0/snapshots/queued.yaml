capturedAt: "2026-12-31T20:11:18.684355513Z"
files:
  $NAMESPACE-pv-91e9ebe9:
    name: queued-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:11:14Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-91e9ebe9
    uid: dd6267e7-d99e-45ca-abe8-3112d99119d3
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
      uid: 91e9ebe9-f3ae-4569-ad25-8725e3658f40
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-91e9ebe9
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - $NAMESPACE-node-1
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
      volume.kubernetes.io/selected-node: $NAMESPACE-node-1
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:11:13Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: queued
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-queued-0
    namespace: $NAMESPACE
    uid: 91e9ebe9-f3ae-4569-ad25-8725e3658f40
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-91e9ebe9
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:11:13Z"
    name: queued
    namespace: $NAMESPACE
    uid: 9f0cafa8-cc01-4583-a5e8-ce0ad98bcd72
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:11:13Z"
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
      uid: 9f0cafa8-cc01-4583-a5e8-ce0ad98bcd72
    uid: 7136fdf0-ae90-4da9-bfb1-d9237a914a4b
  spec:
    nodeName: $NAMESPACE-node-1
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:11:13Z"
    name: queued
    namespace: $NAMESPACE
    uid: 6c90a820-bde8-440e-b67a-82f456bbff1c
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
    - lastTransitionTime: "2026-12-31T20:11:13Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:11:13Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:11:15Z"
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
    creationTimestamp: "2026-12-31T20:11:16Z"
    finalizers:
    - reseat.dev/operation
    name: queued-0-109df305
    namespace: $NAMESPACE
    uid: 749e9aa1-bc73-401c-9ada-04d56bed24b6
  spec:
    action: Move
    cancel: false
    pod: queued-0
    podUID: 7136fdf0-ae90-4da9-bfb1-d9237a914a4b
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - name: data-queued-0
      uid: 91e9ebe9-f3ae-4569-ad25-8725e3658f40
      volume:
        name: $NAMESPACE-pv-91e9ebe9
        uid: dd6267e7-d99e-45ca-abe8-3112d99119d3
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:16Z"
      message: ""
      observedGeneration: 1
      reason: Queued
      status: "False"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:11:16Z"
      message: Move of pod queued-0 under policy queued, asked for by admin
      observedGeneration: 1
      reason: Opened
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    message: Move of pod queued-0 under policy queued, asked for by admin
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: queued
      uid: 9f0cafa8-cc01-4583-a5e8-ce0ad98bcd72
    phase: Queued
    phaseSince: "2026-12-31T20:11:16.561555993Z"
    policy: queued
    reason: Opened
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:10Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: c592658d-9059-4294-8f72-0bdb6510be61
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:10Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: cce413f5-3dbe-465d-ac44-5dc3e4bd776b
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:10Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 9cdc0da4-11bd-481a-8dbb-87f2eb6c3567
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:11:10Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: d6012678-d822-4077-9024-010a763ca96e
