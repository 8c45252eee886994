capturedAt: "2027-01-02T10:09:57.45648182Z"
files:
  $NAMESPACE-pv-5b8d7880:
    name: back-reserved-0
  $NAMESPACE-pv-7f2f494b:
    late: written while stopping
    name: back-reserved-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: 1a20a5cb-0e2b-4ae8-939c-0cff6820f777/5b8d7880-87f7-4bfc-b6af-9d2e304f4b1b
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-02T10:09:49Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-5b8d7880
    uid: b4ce169d-20ee-490a-a4cc-6cd22dbba8e2
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-back-reserved-0-fb0aa994
      namespace: $NAMESPACE
      uid: 5b8d7880-87f7-4bfc-b6af-9d2e304f4b1b
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-5b8d7880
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
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-03T10:09:52.283806323Z"
      reseat.dev/machine: machine-$NAMESPACE-node-2/71a331e6-195a-45ed-b298-ba7018a40acd
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-02T10:09:52.283806323Z"
      reseat.dev/replaced-by: 1a20a5cb-0e2b-4ae8-939c-0cff6820f777
      reseat.dev/replaced-claim: 7f2f494b-be38-40c4-a654-355c52f34946
      reseat.dev/replaced-from: $NAMESPACE/data-back-reserved-0
      reseat.dev/replaced-namespace: 88f7bc70-f1af-48d2-85b3-146dfb880375
      reseat.dev/replaced-replica: "{\"pod\":\"back-reserved-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"back-reserved\",\"uid\":\"53d2f617-bede-4ae9-a20f-38310a669c83\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-back-reserved-0
      reseat.dev/reserved-by: 1a20a5cb-0e2b-4ae8-939c-0cff6820f777
    creationTimestamp: "2027-01-02T10:09:48Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-7f2f494b
    uid: ccaf5024-2c79-41ca-87a5-a50174da7dfe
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
      volumeHandle: $NAMESPACE-pv-7f2f494b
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
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-2
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-02T10:09:48Z"
    deletionTimestamp: "2027-01-02T10:09:52Z"
    finalizers:
    - reseat.dev/hand-over
    labels:
      app: back-reserved
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-back-reserved-0
    namespace: $NAMESPACE
    uid: 7f2f494b-be38-40c4-a654-355c52f34946
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-7f2f494b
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
    creationTimestamp: "2027-01-02T10:09:49Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-back-reserved-0-fb0aa994
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: back-reserved-0-f0a9f825
      uid: 1a20a5cb-0e2b-4ae8-939c-0cff6820f777
    uid: 5b8d7880-87f7-4bfc-b6af-9d2e304f4b1b
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-5b8d7880
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:09:48Z"
    name: back-reserved
    namespace: $NAMESPACE
    uid: 53d2f617-bede-4ae9-a20f-38310a669c83
  spec:
    replicas: 1
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:09:47Z"
    name: back-reserved
    namespace: $NAMESPACE
    uid: a7a2c1bc-6a63-4daf-a4b4-1f6621ed0c58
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
    - lastTransitionTime: "2027-01-02T10:09:47Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:09:47Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:09:51Z"
      message: back-reserved-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: back-reserved-0-f0a9f825
      pod: back-reserved-0
      uid: 1a20a5cb-0e2b-4ae8-939c-0cff6820f777
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-02T10:09:49Z"
    finalizers:
    - reseat.dev/operation
    name: back-reserved-0-f0a9f825
    namespace: $NAMESPACE
    uid: 1a20a5cb-0e2b-4ae8-939c-0cff6820f777
  spec:
    action: Move
    cancel: true
    pod: back-reserved-0
    podUID: 1781be37-ced0-49ab-b471-c47648c067cc
    requestedBy: admin
    trigger: Request
  status:
    cause: it was cancelled
    claims:
    - copy:
        name: $NAMESPACE-pv-5b8d7880
        uid: b4ce169d-20ee-490a-a4cc-6cd22dbba8e2
      name: data-back-reserved-0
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
          volumeName: $NAMESPACE-pv-7f2f494b
      restore:
        name: $NAMESPACE-pv-7f2f494b
        uid: ccaf5024-2c79-41ca-87a5-a50174da7dfe
      uid: 7f2f494b-be38-40c4-a654-355c52f34946
      volume:
        name: $NAMESPACE-pv-7f2f494b
        uid: ccaf5024-2c79-41ca-87a5-a50174da7dfe
    committedAt: "2027-01-02T10:09:52.283806323Z"
    conditions:
    - lastTransitionTime: "2027-01-02T10:09:52Z"
      message: ""
      observedGeneration: 2
      reason: RollingBack
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:09:49Z"
      message: "claim data-back-reserved-0 waits for its finalizers: kubernetes.io/pvc-protection, reseat.dev/hand-over"
      observedGeneration: 2
      reason: ClaimTerminating
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      afterHooks: true
      asRoot: true
      attempt: 0
      catchUpMillis: 12
      done: true
      doneBytes: 15
      failures: 0
      files: 2
      from: $NAMESPACE-node-2
      last: false
      mode: Live
      paired: true
      pass: 2
      passMillis: 12
      passSentBytes: 0
      passes: 2
      previousSentBytes: 15
      sentBytes: 15
      stoppedAt: "2027-01-02T10:09:52.480764638Z"
      to: $NAMESPACE-node-1
      totalBytes: 15
      updatedAt: "2027-01-02T10:09:52.480764638Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-02T10:09:51.218313689Z"
    fence:
    - claim: data-back-reserved-0
      volume: $NAMESPACE-pv-7f2f494b
    keepUntil: "2027-01-03T10:09:52.283806323Z"
    message: "claim data-back-reserved-0 waits for its finalizers: kubernetes.io/pvc-protection, reseat.dev/hand-over"
    node: $NAMESPACE-node-2
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: back-reserved
      uid: 53d2f617-bede-4ae9-a20f-38310a669c83
    phase: RollingBack
    phaseSince: "2027-01-02T10:09:52.638935328Z"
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
    creationTimestamp: "2027-01-02T10:09:47Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: b81f9ba1-1ebd-4245-ae4c-98fb91213368
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:47Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: fcb670b8-9a36-4a8a-9eb1-f482ffca8681
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:47Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 71a331e6-195a-45ed-b298-ba7018a40acd
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:09:47Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 88f7bc70-f1af-48d2-85b3-146dfb880375
