capturedAt: "2027-01-02T10:10:05.766010834Z"
files:
  $NAMESPACE-pv-1e6bb553:
    name: back-recovering-0
  $NAMESPACE-pv-2cd44f78:
    late: written while stopping
    name: back-recovering-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: ec19223c-9c6c-4982-a85e-f19464402baf/1e6bb553-9e7c-45fc-af24-61db65df14c6
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-02T10:10:00Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-1e6bb553
    uid: 5d061528-b245-4634-81cc-6524c191dcc1
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-back-recovering-0-a3e9cc2a
      namespace: $NAMESPACE
      uid: 1e6bb553-9e7c-45fc-af24-61db65df14c6
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-1e6bb553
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
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-03T10:10:02.689448803Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/460c921d-2fc8-4182-8177-195f676ce0bf
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-02T10:10:02.689448803Z"
      reseat.dev/replaced-by: ec19223c-9c6c-4982-a85e-f19464402baf
      reseat.dev/replaced-claim: 2cd44f78-89ac-43e3-ad97-9fc9f2f6aa99
      reseat.dev/replaced-from: $NAMESPACE/data-back-recovering-0
      reseat.dev/replaced-namespace: b9ad9762-0c52-42d8-96f5-14084ad165a7
      reseat.dev/replaced-replica: "{\"pod\":\"back-recovering-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"back-recovering\",\"uid\":\"f0b5e96d-c580-45a3-9a34-4a71350b1d10\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-back-recovering-0
      reseat.dev/reserved-by: ec19223c-9c6c-4982-a85e-f19464402baf
    creationTimestamp: "2027-01-02T10:09:58Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-2cd44f78
    uid: 8a232515-59a0-40c7-83a0-338d69f72160
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-back-recovering-0
      namespace: $NAMESPACE
      resourceVersion: "1892"
      uid: 453e1799-4be1-458e-982f-cac1740aba44
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-2cd44f78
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
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
    creationTimestamp: "2027-01-02T10:10:03Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: back-recovering
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-back-recovering-0
    namespace: $NAMESPACE
    uid: 453e1799-4be1-458e-982f-cac1740aba44
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-2cd44f78
  status:
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-2
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-02T10:10:00Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-back-recovering-0-a3e9cc2a
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: back-recovering-0-1c6eb9d0
      uid: ec19223c-9c6c-4982-a85e-f19464402baf
    uid: 1e6bb553-9e7c-45fc-af24-61db65df14c6
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-1e6bb553
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:09:58Z"
    name: back-recovering
    namespace: $NAMESPACE
    uid: f0b5e96d-c580-45a3-9a34-4a71350b1d10
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T10:10:03Z"
    labels:
      app: back-recovering
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: back-recovering-7db97447f7
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: back-recovering-0
    name: back-recovering-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: back-recovering
      uid: f0b5e96d-c580-45a3-9a34-4a71350b1d10
    uid: fb03f66a-6730-4e69-a681-5cc9276ce961
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:09:58Z"
    name: back-recovering
    namespace: $NAMESPACE
    uid: a7979ea3-9a5c-42c4-a868-83c7ada1b552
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
        app: back-recovering
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2027-01-02T10:09:58Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:09:58Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:10:01Z"
      message: back-recovering-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: back-recovering-0-1c6eb9d0
      pod: back-recovering-0
      uid: ec19223c-9c6c-4982-a85e-f19464402baf
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-02T10:10:00Z"
    finalizers:
    - reseat.dev/operation
    name: back-recovering-0-1c6eb9d0
    namespace: $NAMESPACE
    uid: ec19223c-9c6c-4982-a85e-f19464402baf
  spec:
    action: Move
    cancel: true
    pod: back-recovering-0
    podUID: 463ed905-ac52-4109-90e3-e18edd9f9c56
    requestedBy: admin
    trigger: Request
  status:
    cause: it was cancelled
    claims:
    - copy:
        name: $NAMESPACE-pv-1e6bb553
        uid: 5d061528-b245-4634-81cc-6524c191dcc1
      name: data-back-recovering-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: back-recovering
          name: data-back-recovering-0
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
          volumeName: $NAMESPACE-pv-2cd44f78
      restore:
        name: $NAMESPACE-pv-2cd44f78
        uid: 8a232515-59a0-40c7-83a0-338d69f72160
      uid: 2cd44f78-89ac-43e3-ad97-9fc9f2f6aa99
      volume:
        name: $NAMESPACE-pv-2cd44f78
        uid: 8a232515-59a0-40c7-83a0-338d69f72160
    committedAt: "2027-01-02T10:10:02.689448803Z"
    conditions:
    - lastTransitionTime: "2027-01-02T10:10:02Z"
      message: ""
      observedGeneration: 2
      reason: Recovering
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:10:00Z"
      message: pod back-recovering-0 is gone
      observedGeneration: 2
      reason: Removed
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      afterHooks: true
      asRoot: true
      attempt: 0
      catchUpMillis: 8
      done: true
      doneBytes: 17
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: false
      mode: Live
      paired: true
      pass: 2
      passMillis: 8
      passSentBytes: 0
      passes: 2
      previousSentBytes: 17
      sentBytes: 17
      stoppedAt: "2027-01-02T10:10:02.883285403Z"
      to: $NAMESPACE-node-2
      totalBytes: 17
      updatedAt: "2027-01-02T10:10:02.883285403Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-02T10:10:01.622935477Z"
    keepUntil: "2027-01-03T10:10:02.689448803Z"
    message: pod back-recovering-0 is gone
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: back-recovering
      uid: f0b5e96d-c580-45a3-9a34-4a71350b1d10
    phase: Recovering
    phaseSince: "2027-01-02T10:10:03.666875139Z"
    policy: back-recovering
    reason: Removed
    rolledBack: true
    terms:
      selector:
        matchLabels:
          app: back-recovering
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:57Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 460c921d-2fc8-4182-8177-195f676ce0bf
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:57Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: a1ad6901-b5b2-4eb5-9807-0ab3794ebf41
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:57Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 21fcc15a-d207-4ef6-93b1-9d01d1d8f257
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:09:57Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: b9ad9762-0c52-42d8-96f5-14084ad165a7
