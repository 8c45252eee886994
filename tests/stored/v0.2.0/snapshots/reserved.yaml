capturedAt: "2026-12-31T20:12:37.367242316Z"
files:
  $NAMESPACE-pv-8d906911:
    name: reserved-0
  $NAMESPACE-pv-a06cc1c7:
    name: reserved-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:12:34.233107547Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/3c01acbb-323d-4c27-a36d-f7ab9deba290
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:12:34.233107547Z"
      reseat.dev/replaced-by: 132c7437-4446-4269-815a-6fd905f06dfe
      reseat.dev/replaced-claim: 8d906911-0a74-40ad-97ef-66045f333a71
      reseat.dev/replaced-from: $NAMESPACE/data-reserved-0
      reseat.dev/replaced-namespace: 9cd70ac3-d8a4-49a8-9aac-b60366f77601
      reseat.dev/replaced-replica: "{\"pod\":\"reserved-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"reserved\",\"uid\":\"7fe44eb6-826e-44be-9c53-fb12e8a28838\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-together: data-reserved-0
    creationTimestamp: "2026-12-31T20:12:29Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-8d906911
    uid: f626ce53-78cb-45f9-9ced-3219834c829a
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
      uid: 8d906911-0a74-40ad-97ef-66045f333a71
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-8d906911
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
      reseat.dev/copy-for: 132c7437-4446-4269-815a-6fd905f06dfe/a06cc1c7-5128-44c3-b55e-b73cf1255906
    creationTimestamp: "2026-12-31T20:12:31Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-a06cc1c7
    uid: e5e62d8b-cffc-4826-ae4a-707c1f7c8bd1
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
      volumeHandle: $NAMESPACE-pv-a06cc1c7
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - $NAMESPACE-node-2
    persistentVolumeReclaimPolicy: Delete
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
    creationTimestamp: "2026-12-31T20:12:29Z"
    deletionTimestamp: "2026-12-31T20:12:34Z"
    finalizers:
    - reseat.dev/hand-over
    labels:
      app: reserved
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-reserved-0
    namespace: $NAMESPACE
    uid: 8d906911-0a74-40ad-97ef-66045f333a71
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-8d906911
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:12:29Z"
    name: reserved
    namespace: $NAMESPACE
    uid: 7fe44eb6-826e-44be-9c53-fb12e8a28838
  spec:
    replicas: 1
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:12:29Z"
    name: reserved
    namespace: $NAMESPACE
    uid: f6e46ec4-82d6-4395-919d-229e9bffb659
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
    - lastTransitionTime: "2026-12-31T20:12:29Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:12:29Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:12:32Z"
      message: reserved-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: reserved-0-fb98ee07
      pod: reserved-0
      uid: 132c7437-4446-4269-815a-6fd905f06dfe
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:12:31Z"
    finalizers:
    - reseat.dev/operation
    name: reserved-0-fb98ee07
    namespace: $NAMESPACE
    uid: 132c7437-4446-4269-815a-6fd905f06dfe
  spec:
    action: Move
    cancel: false
    pod: reserved-0
    podUID: 8c03c826-7bec-4a96-8f35-a70c02fc73b7
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-a06cc1c7
        uid: e5e62d8b-cffc-4826-ae4a-707c1f7c8bd1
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
          volumeName: $NAMESPACE-pv-a06cc1c7
      uid: 8d906911-0a74-40ad-97ef-66045f333a71
      volume:
        name: $NAMESPACE-pv-8d906911
        uid: f626ce53-78cb-45f9-9ced-3219834c829a
    committedAt: "2026-12-31T20:12:34.233107547Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:12:34Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:12:31Z"
      message: "the copy of 2 files with 10 is verified: digest 7b393480cf15ce886b7e7b5e628ea44a"
      observedGeneration: 1
      reason: Verified
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      digest: 7b393480cf15ce886b7e7b5e628ea44a
      done: true
      doneBytes: 10
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: true
      mode: Live
      paired: true
      pass: 2
      passMillis: 100
      passSentBytes: 0
      passes: 2
      previousSentBytes: 10
      sentBytes: 10
      stoppedAt: "2026-12-31T20:12:34.555791489Z"
      to: $NAMESPACE-node-2
      totalBytes: 10
      updatedAt: "2026-12-31T20:12:34.797881667Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2026-12-31T20:12:32.942375578Z"
    keepUntil: "2027-01-01T20:12:34.233107547Z"
    message: "the copy of 2 files with 10 is verified: digest 7b393480cf15ce886b7e7b5e628ea44a"
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: reserved
      uid: 7fe44eb6-826e-44be-9c53-fb12e8a28838
    phase: Removing
    phaseSince: "2026-12-31T20:12:34.233107547Z"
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
    creationTimestamp: "2026-12-31T20:12:27Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 3c01acbb-323d-4c27-a36d-f7ab9deba290
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:27Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: b042f692-de39-41bb-92f7-6c914f949e9e
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:28Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 90505124-4e0c-4fde-95cd-8c5f8710879a
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:12:27Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 9cd70ac3-d8a4-49a8-9aac-b60366f77601
