capturedAt: "2026-12-31T20:13:12.53404458Z"
files:
  $NAMESPACE-pv-2178417b:
    name: back-reserved-0
  $NAMESPACE-pv-ec52c272:
    late: written while stopping
    name: back-reserved-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: b24fa0e8-7e61-4c3d-bf63-61e9ef1c7418/2178417b-cd08-49ee-baa3-81dcd58f0c4b
    creationTimestamp: "2026-12-31T20:13:04Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-2178417b
    uid: f64c0b36-e04f-449a-a579-56b408fe2021
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-back-reserved-0-a25bca5b
      namespace: $NAMESPACE
      uid: 2178417b-cd08-49ee-baa3-81dcd58f0c4b
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-2178417b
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
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:13:06.83027472Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/47e5bd1e-7ec4-4ee3-a510-b076eea67eb7
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:13:06.83027472Z"
      reseat.dev/replaced-by: b24fa0e8-7e61-4c3d-bf63-61e9ef1c7418
      reseat.dev/replaced-claim: ec52c272-0a0f-4168-9dc5-6b5cbab48a3b
      reseat.dev/replaced-from: $NAMESPACE/data-back-reserved-0
      reseat.dev/replaced-namespace: 79f3bc80-ce73-4f20-8a93-53b24f629273
      reseat.dev/replaced-replica: "{\"pod\":\"back-reserved-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"back-reserved\",\"uid\":\"8969ddf8-10ff-49bb-875c-1e7ede49995a\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-together: data-back-reserved-0
      reseat.dev/reserved-by: b24fa0e8-7e61-4c3d-bf63-61e9ef1c7418
    creationTimestamp: "2026-12-31T20:13:02Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-ec52c272
    uid: 08ce2dd9-0279-41bf-ba84-ad1d22ed69a1
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-back-reserved-0
      namespace: $NAMESPACE
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-ec52c272
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - $NAMESPACE-node-0
    persistentVolumeReclaimPolicy: Retain
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
  status:
    phase: Available
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-0
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:13:01Z"
    deletionTimestamp: "2026-12-31T20:13:07Z"
    finalizers:
    - reseat.dev/hand-over
    labels:
      app: back-reserved
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-back-reserved-0
    namespace: $NAMESPACE
    uid: ec52c272-0a0f-4168-9dc5-6b5cbab48a3b
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-ec52c272
  status:
    phase: Lost
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-1
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:13:03Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-back-reserved-0-a25bca5b
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: back-reserved-0-3184e9c8
      uid: b24fa0e8-7e61-4c3d-bf63-61e9ef1c7418
    uid: 2178417b-cd08-49ee-baa3-81dcd58f0c4b
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-2178417b
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:13:01Z"
    name: back-reserved
    namespace: $NAMESPACE
    uid: 8969ddf8-10ff-49bb-875c-1e7ede49995a
  spec:
    replicas: 1
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:13:01Z"
    name: back-reserved
    namespace: $NAMESPACE
    uid: 9e0818b6-2419-4ab8-b22a-1a441bf1e777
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
        app: back-reserved
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2026-12-31T20:13:01Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:13:01Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:13:05Z"
      message: back-reserved-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: back-reserved-0-3184e9c8
      pod: back-reserved-0
      uid: b24fa0e8-7e61-4c3d-bf63-61e9ef1c7418
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:13:03Z"
    finalizers:
    - reseat.dev/operation
    name: back-reserved-0-3184e9c8
    namespace: $NAMESPACE
    uid: b24fa0e8-7e61-4c3d-bf63-61e9ef1c7418
  spec:
    action: Move
    cancel: true
    pod: back-reserved-0
    podUID: 51aa0fff-9940-402c-85bc-47425d04965b
    requestedBy: admin
    trigger: Request
  status:
    cause: it was cancelled
    claims:
    - name: data-back-reserved-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: back-reserved
          name: data-back-reserved-0
          namespace: $NAMESPACE
          ownerReferences: []
        spec:
          accessModes:
          - ReadWriteOnce
          resources:
            requests:
              storage: 1Gi
          storageClassName: $NAMESPACE
          volumeMode: Filesystem
          volumeName: $NAMESPACE-pv-ec52c272
      restore:
        name: $NAMESPACE-pv-ec52c272
        uid: 08ce2dd9-0279-41bf-ba84-ad1d22ed69a1
      uid: ec52c272-0a0f-4168-9dc5-6b5cbab48a3b
      volume:
        name: $NAMESPACE-pv-ec52c272
        uid: 08ce2dd9-0279-41bf-ba84-ad1d22ed69a1
    committedAt: "2026-12-31T20:13:06.83027472Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:13:06Z"
      message: ""
      observedGeneration: 2
      reason: RollingBack
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:13:03Z"
      message: "claim data-back-reserved-0 waits for its finalizers: kubernetes.io/pvc-protection, reseat.dev/hand-over"
      observedGeneration: 2
      reason: ClaimTerminating
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      done: true
      doneBytes: 15
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: false
      mode: Live
      paired: true
      pass: 1
      passMillis: 152
      passSentBytes: 15
      passes: 1
      previousSentBytes: 0
      sentBytes: 15
      stoppedAt: "2026-12-31T20:13:07.135774009Z"
      to: $NAMESPACE-node-1
      totalBytes: 15
      updatedAt: "2026-12-31T20:13:07.135774009Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2026-12-31T20:13:05.545471807Z"
    keepUntil: "2027-01-01T20:13:06.83027472Z"
    message: "claim data-back-reserved-0 waits for its finalizers: kubernetes.io/pvc-protection, reseat.dev/hand-over"
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: back-reserved
      uid: 8969ddf8-10ff-49bb-875c-1e7ede49995a
    phase: RollingBack
    phaseSince: "2026-12-31T20:13:07.561240699Z"
    policy: back-reserved
    reason: ClaimTerminating
    rolledBack: true
    terms:
      selector:
        matchLabels:
          app: back-reserved
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:13:00Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 47e5bd1e-7ec4-4ee3-a510-b076eea67eb7
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:13:00Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 05cd2826-9bd6-41a8-a918-442c6c74e61b
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:13:00Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 6fdf0662-efdb-440a-abb8-1dc7d3da49db
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:13:00Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 79f3bc80-ce73-4f20-8a93-53b24f629273
