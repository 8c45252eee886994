capturedAt: "2027-01-01T06:52:08.561384513Z"
files:
  $NAMESPACE-pv-520be3ce:
    name: back-reserved-0
  $NAMESPACE-pv-6b2911b9:
    late: written while stopping
    name: back-reserved-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: 24dd0532-8caf-4ae7-943b-a89b3a8f6ed4/520be3ce-695e-4b19-bbba-b348163c99b5
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-01T06:52:00Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-520be3ce
    uid: 74e3d79d-6d1d-418b-a29d-b9e8fe3b45bd
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-back-reserved-0-9de8cd5f
      namespace: $NAMESPACE
      uid: 520be3ce-695e-4b19-bbba-b348163c99b5
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-520be3ce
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
      reseat.dev/keep-until: "2027-01-02T06:52:03.123461742Z"
      reseat.dev/machine: machine-$NAMESPACE-node-2/47896285-8b12-44f5-a9d8-507021b4a738
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-01T06:52:03.123461742Z"
      reseat.dev/replaced-by: 24dd0532-8caf-4ae7-943b-a89b3a8f6ed4
      reseat.dev/replaced-claim: 6b2911b9-13aa-48ad-bf0a-0ba7508e497d
      reseat.dev/replaced-from: $NAMESPACE/data-back-reserved-0
      reseat.dev/replaced-namespace: 712e8273-f148-4ab1-8396-34bd79783e9f
      reseat.dev/replaced-replica: "{\"pod\":\"back-reserved-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"back-reserved\",\"uid\":\"16341e2b-c18e-484d-a763-1f3459257d52\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-back-reserved-0
      reseat.dev/reserved-by: 24dd0532-8caf-4ae7-943b-a89b3a8f6ed4
    creationTimestamp: "2027-01-01T06:51:58Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-6b2911b9
    uid: ee6591f2-5873-4d01-aa4b-5ee412dc3f55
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
      volumeHandle: $NAMESPACE-pv-6b2911b9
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
    creationTimestamp: "2027-01-01T06:51:58Z"
    deletionTimestamp: "2027-01-01T06:52:03Z"
    finalizers:
    - reseat.dev/hand-over
    labels:
      app: back-reserved
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-back-reserved-0
    namespace: $NAMESPACE
    uid: 6b2911b9-13aa-48ad-bf0a-0ba7508e497d
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-6b2911b9
  status:
    phase: Lost
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-0
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-01T06:52:00Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-back-reserved-0-9de8cd5f
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: back-reserved-0-88cad90d
      uid: 24dd0532-8caf-4ae7-943b-a89b3a8f6ed4
    uid: 520be3ce-695e-4b19-bbba-b348163c99b5
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-520be3ce
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-01T06:51:58Z"
    name: back-reserved
    namespace: $NAMESPACE
    uid: 16341e2b-c18e-484d-a763-1f3459257d52
  spec:
    replicas: 1
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-01T06:51:58Z"
    name: back-reserved
    namespace: $NAMESPACE
    uid: 071acf84-2061-41e3-aa45-82666ed0d4a5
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
    - lastTransitionTime: "2027-01-01T06:51:58Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-01T06:51:58Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-01T06:52:01Z"
      message: back-reserved-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: back-reserved-0-88cad90d
      pod: back-reserved-0
      uid: 24dd0532-8caf-4ae7-943b-a89b3a8f6ed4
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-01T06:51:59Z"
    finalizers:
    - reseat.dev/operation
    name: back-reserved-0-88cad90d
    namespace: $NAMESPACE
    uid: 24dd0532-8caf-4ae7-943b-a89b3a8f6ed4
  spec:
    action: Move
    cancel: true
    pod: back-reserved-0
    podUID: e565712d-07f3-45a2-8302-e47e1a93c4aa
    requestedBy: admin
    trigger: Request
  status:
    cause: it was cancelled
    claims:
    - copy:
        name: $NAMESPACE-pv-520be3ce
        uid: 74e3d79d-6d1d-418b-a29d-b9e8fe3b45bd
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
          volumeName: $NAMESPACE-pv-6b2911b9
      restore:
        name: $NAMESPACE-pv-6b2911b9
        uid: ee6591f2-5873-4d01-aa4b-5ee412dc3f55
      uid: 6b2911b9-13aa-48ad-bf0a-0ba7508e497d
      volume:
        name: $NAMESPACE-pv-6b2911b9
        uid: ee6591f2-5873-4d01-aa4b-5ee412dc3f55
    committedAt: "2027-01-01T06:52:03.123461742Z"
    conditions:
    - lastTransitionTime: "2027-01-01T06:52:03Z"
      message: ""
      observedGeneration: 2
      reason: RollingBack
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-01T06:52:00Z"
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
      catchUpMillis: 70
      done: true
      doneBytes: 15
      failures: 0
      files: 2
      from: $NAMESPACE-node-2
      last: false
      mode: Live
      paired: true
      pass: 2
      passMillis: 70
      passSentBytes: 0
      passes: 2
      previousSentBytes: 15
      sentBytes: 15
      stoppedAt: "2027-01-01T06:52:03.37299105Z"
      to: $NAMESPACE-node-0
      totalBytes: 15
      updatedAt: "2027-01-01T06:52:03.37299105Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-01T06:52:01.884359051Z"
    fence:
    - claim: data-back-reserved-0
      volume: $NAMESPACE-pv-6b2911b9
    keepUntil: "2027-01-02T06:52:03.123461742Z"
    message: "claim data-back-reserved-0 waits for its finalizers: kubernetes.io/pvc-protection, reseat.dev/hand-over"
    node: $NAMESPACE-node-2
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: back-reserved
      uid: 16341e2b-c18e-484d-a763-1f3459257d52
    phase: RollingBack
    phaseSince: "2027-01-01T06:52:03.683766419Z"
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
    creationTimestamp: "2027-01-01T06:51:57Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 90c6f7dd-0170-4738-904d-3e11b27aae1f
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:57Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 472a24df-e740-412a-a4dd-90dd398512ba
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:57Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 47896285-8b12-44f5-a9d8-507021b4a738
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-01T06:51:57Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 712e8273-f148-4ab1-8396-34bd79783e9f
