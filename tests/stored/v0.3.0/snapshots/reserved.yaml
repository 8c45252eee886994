capturedAt: "2027-01-02T10:09:27.142012807Z"
files:
  $NAMESPACE-pv-7ba66a66:
    name: reserved-0
  $NAMESPACE-pv-812fbe7a:
    name: reserved-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-03T10:09:24.192822189Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/58d17af1-1f02-4e60-a9aa-a3847e5a1227
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-02T10:09:24.192822189Z"
      reseat.dev/replaced-by: 4c829c5c-dc3e-41eb-8d9e-92d55ac5b24e
      reseat.dev/replaced-claim: 7ba66a66-0d18-48a0-9658-e22dab9b5d4f
      reseat.dev/replaced-from: $NAMESPACE/data-reserved-0
      reseat.dev/replaced-namespace: 6cde1778-6f0d-4fe6-8f63-bfbe0fd6f7a6
      reseat.dev/replaced-replica: "{\"pod\":\"reserved-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"reserved\",\"uid\":\"2cf71f2a-c1bd-4c26-bbb7-255c9bda603f\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-reserved-0
    creationTimestamp: "2027-01-02T10:09:20Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-7ba66a66
    uid: 77426478-8873-4eea-85e4-bb10d430472e
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-reserved-0
      namespace: $NAMESPACE
      uid: 7ba66a66-0d18-48a0-9658-e22dab9b5d4f
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-7ba66a66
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
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: 4c829c5c-dc3e-41eb-8d9e-92d55ac5b24e/812fbe7a-5b20-43b9-b222-160c137d3b32
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-02T10:09:21Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-812fbe7a
    uid: 3518c514-686a-4f89-8b75-3517c37cd6bc
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-reserved-0
      namespace: $NAMESPACE
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-812fbe7a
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
    creationTimestamp: "2027-01-02T10:09:20Z"
    deletionTimestamp: "2027-01-02T10:09:24Z"
    finalizers:
    - reseat.dev/hand-over
    labels:
      app: reserved
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-reserved-0
    namespace: $NAMESPACE
    uid: 7ba66a66-0d18-48a0-9658-e22dab9b5d4f
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-7ba66a66
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:09:20Z"
    name: reserved
    namespace: $NAMESPACE
    uid: 2cf71f2a-c1bd-4c26-bbb7-255c9bda603f
  spec:
    replicas: 1
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:09:19Z"
    name: reserved
    namespace: $NAMESPACE
    uid: d2bbd846-58c7-49c5-93ee-d41830a0e87d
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
        app: reserved
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2027-01-02T10:09:19Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:09:19Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:09:23Z"
      message: reserved-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: reserved-0-f3e81ba4
      pod: reserved-0
      uid: 4c829c5c-dc3e-41eb-8d9e-92d55ac5b24e
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-02T10:09:21Z"
    finalizers:
    - reseat.dev/operation
    name: reserved-0-f3e81ba4
    namespace: $NAMESPACE
    uid: 4c829c5c-dc3e-41eb-8d9e-92d55ac5b24e
  spec:
    action: Move
    cancel: false
    pod: reserved-0
    podUID: ae4274f8-8ffc-4da0-bd82-fef90f2be5cd
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-812fbe7a
        uid: 3518c514-686a-4f89-8b75-3517c37cd6bc
      name: data-reserved-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: reserved
          name: data-reserved-0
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
          volumeName: $NAMESPACE-pv-812fbe7a
      uid: 7ba66a66-0d18-48a0-9658-e22dab9b5d4f
      volume:
        name: $NAMESPACE-pv-7ba66a66
        uid: 77426478-8873-4eea-85e4-bb10d430472e
    committedAt: "2027-01-02T10:09:24.192822189Z"
    conditions:
    - lastTransitionTime: "2027-01-02T10:09:24Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:09:21Z"
      message: "verified 2 files (10 B): digest 3306fe8c1ab98bd6a851395680c43f25"
      observedGeneration: 1
      reason: Verified
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      afterHooks: true
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      digest: 3306fe8c1ab98bd6a851395680c43f25
      done: true
      doneBytes: 10
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: true
      mode: Live
      paired: true
      pass: 3
      passMillis: 28
      passSentBytes: 0
      passes: 3
      previousSentBytes: 0
      sentBytes: 10
      stoppedAt: "2027-01-02T10:09:24.379303976Z"
      to: $NAMESPACE-node-1
      totalBytes: 10
      updatedAt: "2027-01-02T10:09:24.460035508Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-02T10:09:23.130773243Z"
    fence:
    - claim: data-reserved-0
      volume: $NAMESPACE-pv-812fbe7a
    keepUntil: "2027-01-03T10:09:24.192822189Z"
    message: "verified 2 files (10 B): digest 3306fe8c1ab98bd6a851395680c43f25"
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: reserved
      uid: 2cf71f2a-c1bd-4c26-bbb7-255c9bda603f
    phase: Removing
    phaseSince: "2027-01-02T10:09:24.192822189Z"
    policy: reserved
    reason: Verified
    terms:
      selector:
        matchLabels:
          app: reserved
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:19Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 58d17af1-1f02-4e60-a9aa-a3847e5a1227
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:19Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 20f9cd04-f4c7-47ba-9f95-067217d693ca
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:19Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 34b41b36-3ea2-4735-b241-37778ef76505
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:09:19Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 6cde1778-6f0d-4fe6-8f63-bfbe0fd6f7a6
