capturedAt: "2027-01-02T10:10:14.591163015Z"
files:
  $NAMESPACE-pv-238b67f6:
    name: rolled-back-0
  $NAMESPACE-pv-25212ba9:
    late: written while stopping
    name: rolled-back-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: a7c4c598-fe7c-4e4f-b982-790ead309bf3/238b67f6-232a-462d-92de-27927c63efa3
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-02T10:10:08Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-238b67f6
    uid: a8d01329-3d42-4866-bd58-c0b88f7a7a5a
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-rolled-back-0-aee27898
      namespace: $NAMESPACE
      uid: 238b67f6-232a-462d-92de-27927c63efa3
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-238b67f6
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
    phase: Released
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-03T10:10:10.616106379Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/74643c1e-b6ef-442a-869a-17307db68cbf
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-02T10:10:10.616106379Z"
      reseat.dev/replaced-by: a7c4c598-fe7c-4e4f-b982-790ead309bf3
      reseat.dev/replaced-claim: 25212ba9-c435-4d17-b872-f5034d524019
      reseat.dev/replaced-from: $NAMESPACE/data-rolled-back-0
      reseat.dev/replaced-namespace: a815faa4-0dc3-4884-9df5-a7fa50051ab2
      reseat.dev/replaced-replica: "{\"pod\":\"rolled-back-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"rolled-back\",\"uid\":\"e2896e1a-2b51-4041-bafa-69241032480d\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-rolled-back-0
      reseat.dev/reserved-by: a7c4c598-fe7c-4e4f-b982-790ead309bf3
    creationTimestamp: "2027-01-02T10:10:06Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-25212ba9
    uid: e4792a1f-a2a8-49b2-adc0-3b7b6d3c5428
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-rolled-back-0
      namespace: $NAMESPACE
      resourceVersion: "2072"
      uid: a69bd347-e56d-4d4e-a95b-4356ead357ea
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-25212ba9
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
    creationTimestamp: "2027-01-02T10:10:11Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: rolled-back
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-rolled-back-0
    namespace: $NAMESPACE
    uid: a69bd347-e56d-4d4e-a95b-4356ead357ea
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-25212ba9
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:10:06Z"
    name: rolled-back
    namespace: $NAMESPACE
    uid: e2896e1a-2b51-4041-bafa-69241032480d
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T10:10:11Z"
    labels:
      app: rolled-back
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: rolled-back-9f4cd96fb
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Recovering
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: rolled-back-0
    name: rolled-back-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: rolled-back
      uid: e2896e1a-2b51-4041-bafa-69241032480d
    uid: ef0d87a9-93ea-4a11-9022-d712655aaac4
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:10:06Z"
    name: rolled-back
    namespace: $NAMESPACE
    uid: b7e051e7-1725-4e1d-93b6-dcfa21aee7bb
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
        app: rolled-back
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2027-01-02T10:10:06Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:10:06Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:10:09Z"
      message: rolled-back-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: rolled-back-0-a107a137
      pod: rolled-back-0
      uid: a7c4c598-fe7c-4e4f-b982-790ead309bf3
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-02T10:10:08Z"
    finalizers:
    - reseat.dev/operation
    name: rolled-back-0-a107a137
    namespace: $NAMESPACE
    uid: a7c4c598-fe7c-4e4f-b982-790ead309bf3
  spec:
    action: Move
    cancel: true
    pod: rolled-back-0
    podUID: c7b8b795-7ec0-4ec8-8857-c810a4aca496
    requestedBy: admin
    trigger: Request
  status:
    cause: it was cancelled
    claims:
    - copy:
        name: $NAMESPACE-pv-238b67f6
        uid: a8d01329-3d42-4866-bd58-c0b88f7a7a5a
      name: data-rolled-back-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: rolled-back
          name: data-rolled-back-0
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
          volumeName: $NAMESPACE-pv-25212ba9
      restore:
        name: $NAMESPACE-pv-25212ba9
        uid: e4792a1f-a2a8-49b2-adc0-3b7b6d3c5428
      uid: 25212ba9-c435-4d17-b872-f5034d524019
      volume:
        name: $NAMESPACE-pv-25212ba9
        uid: e4792a1f-a2a8-49b2-adc0-3b7b6d3c5428
    committedAt: "2027-01-02T10:10:10.616106379Z"
    conditions:
    - lastTransitionTime: "2027-01-02T10:10:10Z"
      message: ""
      observedGeneration: 2
      reason: Cancelled
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:10:12Z"
      message: >-
        it was cancelled; it rolled back, and the old volumes are in use again; pod
        rolled-back-0 is Ready
      observedGeneration: 2
      reason: RolledBack
      status: "True"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      afterHooks: true
      asRoot: true
      attempt: 0
      catchUpMillis: 6
      done: true
      doneBytes: 13
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: false
      mode: Live
      paired: true
      pass: 2
      passMillis: 6
      passSentBytes: 0
      passes: 2
      pauseMillis: 658
      previousSentBytes: 13
      sentBytes: 13
      stoppedAt: "2027-01-02T10:10:10.739077623Z"
      to: $NAMESPACE-node-1
      totalBytes: 13
      updatedAt: "2027-01-02T10:10:11.398020107Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-02T10:10:09.566492801Z"
    keepUntil: "2027-01-03T10:10:10.616106379Z"
    message: >-
      it was cancelled; it rolled back, and the old volumes are in use again; pod
      rolled-back-0 is Ready
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: rolled-back
      uid: e2896e1a-2b51-4041-bafa-69241032480d
    phase: Cancelled
    phaseSince: "2027-01-02T10:10:12.41575656Z"
    policy: rolled-back
    reason: RolledBack
    rolledBack: true
    successor:
      name: rolled-back-0
      readySince: "2027-01-02T10:10:11.406717354Z"
      uid: ef0d87a9-93ea-4a11-9022-d712655aaac4
    terms:
      selector:
        matchLabels:
          app: rolled-back
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:10:05Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 74643c1e-b6ef-442a-869a-17307db68cbf
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:10:05Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 2e3d9731-b846-41f0-bc0e-9bf25f3acf66
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:10:05Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 8cc53f17-6b32-4f1d-915b-8c7ff3884def
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:10:05Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: a815faa4-0dc3-4884-9df5-a7fa50051ab2
