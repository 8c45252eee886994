capturedAt: "2026-12-31T20:13:35.988480342Z"
files:
  $NAMESPACE-pv-ec543492:
    late: written while stopping
    name: rolled-back-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:13:30.625806037Z"
      reseat.dev/machine: machine-$NAMESPACE-node-2/24287f35-f2cd-4574-88b0-c5f7951a5485
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:13:30.625806037Z"
      reseat.dev/replaced-by: 01d2f9c7-06eb-4d84-893a-6ba090a49571
      reseat.dev/replaced-claim: ec543492-fa9f-4746-a853-74ac27c68db7
      reseat.dev/replaced-from: $NAMESPACE/data-rolled-back-0
      reseat.dev/replaced-namespace: c4150652-f618-4870-8ce8-7ae903578810
      reseat.dev/replaced-replica: "{\"pod\":\"rolled-back-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"rolled-back\",\"uid\":\"e454e438-7b9f-4453-aeb3-38530ea58a63\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-together: data-rolled-back-0
      reseat.dev/reserved-by: 01d2f9c7-06eb-4d84-893a-6ba090a49571
    creationTimestamp: "2026-12-31T20:13:25Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-ec543492
    uid: 8c636d75-0519-48ee-b255-56d2572947e0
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
      resourceVersion: "2036"
      uid: 373d0336-3a84-4988-890a-2ad536bef7de
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-ec543492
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
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
    creationTimestamp: "2026-12-31T20:13:31Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: rolled-back
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-rolled-back-0
    namespace: $NAMESPACE
    uid: 373d0336-3a84-4988-890a-2ad536bef7de
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-ec543492
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:13:25Z"
    name: rolled-back
    namespace: $NAMESPACE
    uid: e454e438-7b9f-4453-aeb3-38530ea58a63
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:13:32Z"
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
      uid: e454e438-7b9f-4453-aeb3-38530ea58a63
    uid: 8b565176-d2fc-4f1c-b9f4-6fa9783e1382
  spec:
    nodeName: $NAMESPACE-node-2
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:13:25Z"
    name: rolled-back
    namespace: $NAMESPACE
    uid: 2d5ac95e-ebd3-463e-9f50-813b5048044c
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
    - lastTransitionTime: "2026-12-31T20:13:25Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:13:25Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:13:29Z"
      message: rolled-back-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: rolled-back-0-539d878f
      pod: rolled-back-0
      uid: 01d2f9c7-06eb-4d84-893a-6ba090a49571
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:13:27Z"
    finalizers:
    - reseat.dev/operation
    name: rolled-back-0-539d878f
    namespace: $NAMESPACE
    uid: 01d2f9c7-06eb-4d84-893a-6ba090a49571
  spec:
    action: Move
    cancel: true
    pod: rolled-back-0
    podUID: c82dc77c-f278-4e66-a2e8-fd1997d1282b
    requestedBy: admin
    trigger: Request
  status:
    cause: it was cancelled
    claims:
    - name: data-rolled-back-0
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
          volumeName: $NAMESPACE-pv-ec543492
      restore:
        name: $NAMESPACE-pv-ec543492
        uid: 8c636d75-0519-48ee-b255-56d2572947e0
      uid: ec543492-fa9f-4746-a853-74ac27c68db7
      volume:
        name: $NAMESPACE-pv-ec543492
        uid: 8c636d75-0519-48ee-b255-56d2572947e0
    committedAt: "2026-12-31T20:13:30.625806037Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:13:30Z"
      message: ""
      observedGeneration: 2
      reason: Cancelled
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:13:33Z"
      message: >-
        it was cancelled; it turned back, and the old volumes are in use again; pod
        rolled-back-0 is Ready
      observedGeneration: 2
      reason: RolledBack
      status: "True"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      done: true
      doneBytes: 13
      failures: 0
      files: 2
      from: $NAMESPACE-node-2
      last: false
      mode: Live
      paired: true
      pass: 1
      passMillis: 130
      passSentBytes: 13
      passes: 1
      pauseMillis: 1659
      previousSentBytes: 0
      sentBytes: 13
      stoppedAt: "2026-12-31T20:13:30.934990747Z"
      to: $NAMESPACE-node-0
      totalBytes: 13
      updatedAt: "2026-12-31T20:13:32.59399444Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2026-12-31T20:13:29.288501885Z"
    keepUntil: "2027-01-01T20:13:30.625806037Z"
    message: >-
      it was cancelled; it turned back, and the old volumes are in use again; pod
      rolled-back-0 is Ready
    node: $NAMESPACE-node-2
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: rolled-back
      uid: e454e438-7b9f-4453-aeb3-38530ea58a63
    phase: Cancelled
    phaseSince: "2026-12-31T20:13:33.684977286Z"
    policy: rolled-back
    reason: RolledBack
    rolledBack: true
    successor:
      name: rolled-back-0
      readySince: "2026-12-31T20:13:32.640507942Z"
      uid: 8b565176-d2fc-4f1c-b9f4-6fa9783e1382
    terms:
      selector:
        matchLabels:
          app: rolled-back
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:13:23Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: b12e3118-fe0f-49c9-ba5a-f993e09a8c70
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:13:23Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 3dbf6e5b-36af-4c1b-9766-6eb83d63ce63
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:13:23Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 24287f35-f2cd-4574-88b0-c5f7951a5485
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:13:23Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: c4150652-f618-4870-8ce8-7ae903578810
