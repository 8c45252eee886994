capturedAt: "2026-12-31T20:11:52.229618584Z"
files:
  $NAMESPACE-pv-aa80efa4:
    name: undo-stopping-0
  $NAMESPACE-pv-f95b4797: {}
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:11:44.358099727Z"
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:11:44.358099727Z"
      reseat.dev/replaced-by: 4ff50f80-2e9a-4e4d-a29c-5323b3ea8bed
      reseat.dev/replaced-claim: aa80efa4-ffab-4141-ac51-78fea735f585
      reseat.dev/replaced-together: data-undo-stopping-0
      reseat.dev/reserved-by: 89de9134-5bfc-4705-a537-5048933f3d9a
    creationTimestamp: "2026-12-31T20:11:41Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-aa80efa4
    uid: 513ab83c-f75a-4691-aedf-0c6c1c357499
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-undo-stopping-0
      namespace: $NAMESPACE
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-aa80efa4
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - $NAMESPACE-node-2
    persistentVolumeReclaimPolicy: Retain
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
  status:
    phase: Available
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:11:49.094228942Z"
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:11:49.094228942Z"
      reseat.dev/replaced-by: 89de9134-5bfc-4705-a537-5048933f3d9a
      reseat.dev/replaced-claim: f95b4797-c881-4bf1-9ff0-0e629e6494a9
      reseat.dev/replaced-together: data-undo-stopping-0
    creationTimestamp: "2026-12-31T20:11:44Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-f95b4797
    uid: b988809b-65f1-4212-82d8-d65727f94793
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-undo-stopping-0
      namespace: $NAMESPACE
      uid: f95b4797-c881-4bf1-9ff0-0e629e6494a9
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-f95b4797
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - $NAMESPACE-node-1
    persistentVolumeReclaimPolicy: Retain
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
    creationTimestamp: "2026-12-31T20:11:44Z"
    deletionTimestamp: "2026-12-31T20:11:49Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: undo-stopping
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-undo-stopping-0
    namespace: $NAMESPACE
    uid: f95b4797-c881-4bf1-9ff0-0e629e6494a9
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-f95b4797
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:11:40Z"
    name: undo-stopping
    namespace: $NAMESPACE
    uid: c3dcd71c-7b51-45bc-9afa-948797a200e2
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:11:44Z"
    deletionTimestamp: "2026-12-31T20:12:19Z"
    labels:
      app: undo-stopping
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: undo-stopping-6bb8b857f5
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Removing
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: undo-stopping-0
    name: undo-stopping-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: undo-stopping
      uid: c3dcd71c-7b51-45bc-9afa-948797a200e2
    uid: a23d573b-391f-4b69-a43e-d97be3543146
  spec:
    nodeName: $NAMESPACE-node-1
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:11:40Z"
    name: undo-stopping
    namespace: $NAMESPACE
    uid: 684ef8f5-ced9-4896-a0c9-9b6353f5bfff
  spec:
    controllerId: $NAMESPACE
    drainFor: 1s
    hooks: []
    keepVolumesFor: 24h
    maxUnavailable: 2
    nodeLossAfter: 10m
    paused: false
    replace: on-request
    retireTaints:
    - karpenter.sh/disrupted
    - ToBeDeletedByClusterAutoscaler
    selector:
      matchLabels:
        app: undo-stopping
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:40Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:11:40Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:11:40Z"
      message: ""
      observedGeneration: 1
      reason: WithinBudget
      status: "True"
      type: BudgetAvailable
    maxUnavailable: 2
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: undo-stopping-0-362239ea
      pod: undo-stopping-0
      uid: 89de9134-5bfc-4705-a537-5048933f3d9a
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:11:47Z"
    finalizers:
    - reseat.dev/operation
    name: undo-stopping-0-362239ea
    namespace: $NAMESPACE
    uid: 89de9134-5bfc-4705-a537-5048933f3d9a
  spec:
    action: Restore
    cancel: false
    pod: undo-stopping-0
    podUID: a23d573b-391f-4b69-a43e-d97be3543146
    trigger: Request
  status:
    claims:
    - name: data-undo-stopping-0
      restore:
        name: $NAMESPACE-pv-aa80efa4
        uid: 513ab83c-f75a-4691-aedf-0c6c1c357499
      uid: f95b4797-c881-4bf1-9ff0-0e629e6494a9
      volume:
        name: $NAMESPACE-pv-f95b4797
        uid: b988809b-65f1-4212-82d8-d65727f94793
    committedAt: "2026-12-31T20:11:49.094228942Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:49Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:11:47Z"
      message: pod undo-stopping-0 is terminating
      observedGeneration: 1
      reason: PodTerminating
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    drainedAt: "2026-12-31T20:11:47.993136919Z"
    keepUntil: "2027-01-01T20:11:49.094228942Z"
    message: pod undo-stopping-0 is terminating
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: undo-stopping
      uid: c3dcd71c-7b51-45bc-9afa-948797a200e2
    phase: Removing
    phaseSince: "2026-12-31T20:11:49.094228942Z"
    policy: undo-stopping
    reason: PodTerminating
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:11:42Z"
    name: undo-stopping-0-4d7f5f2f
    namespace: $NAMESPACE
    uid: 4ff50f80-2e9a-4e4d-a29c-5323b3ea8bed
  spec:
    action: Replace
    cancel: false
    pod: undo-stopping-0
    podUID: 3919667b-71e2-44b3-af9d-7bca5b952e28
    trigger: Request
  status:
    claims:
    - name: data-undo-stopping-0
      uid: aa80efa4-ffab-4141-ac51-78fea735f585
      volume:
        name: $NAMESPACE-pv-aa80efa4
        uid: 513ab83c-f75a-4691-aedf-0c6c1c357499
    committedAt: "2026-12-31T20:11:44.358099727Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:44Z"
      message: ""
      observedGeneration: 1
      reason: Succeeded
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:11:47Z"
      message: pod undo-stopping-0 is Ready
      observedGeneration: 1
      reason: Completed
      status: "True"
      type: Complete
    controllerId: $NAMESPACE
    drainedAt: "2026-12-31T20:11:43.194402347Z"
    keepUntil: "2027-01-01T20:11:44.358099727Z"
    message: pod undo-stopping-0 is Ready
    node: $NAMESPACE-node-2
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: undo-stopping
      uid: c3dcd71c-7b51-45bc-9afa-948797a200e2
    phase: Succeeded
    phaseSince: "2026-12-31T20:11:47.022995296Z"
    policy: undo-stopping
    reason: Completed
    successor:
      name: undo-stopping-0
      readySince: "2026-12-31T20:11:45.926568718Z"
      uid: a23d573b-391f-4b69-a43e-d97be3543146
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:38Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: bc3caef4-2ce8-402f-8bfd-eb23b74c08c2
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:38Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 336df41a-8658-4da5-963c-ef6c056ffd76
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:38Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: fce2efab-5418-4d25-a901-8a39394eee49
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:11:38Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 2537e5e7-67a4-428c-b11b-dd045b5ebe2a
