capturedAt: "2027-01-01T06:51:38.912337352Z"
files:
  $NAMESPACE-pv-2c347630:
    name: reserved-0
  $NAMESPACE-pv-4785e088:
    name: reserved-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: 3c143651-9a5b-4284-881c-b50a2f64313c/2c347630-64ae-4376-8d51-d1cd0dc3f329
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-01T06:51:33Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-2c347630
    uid: 04a820f4-0274-419c-8c6f-3f79e2c4e7b7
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
      volumeHandle: $NAMESPACE-pv-2c347630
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
      reseat.dev/keep-until: "2027-01-02T06:51:36.061127321Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/b325b5e5-fe74-4429-bf56-81f2842c3288
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-01T06:51:36.061127321Z"
      reseat.dev/replaced-by: 3c143651-9a5b-4284-881c-b50a2f64313c
      reseat.dev/replaced-claim: 4785e088-2c33-44e4-9069-8f2b45c98620
      reseat.dev/replaced-from: $NAMESPACE/data-reserved-0
      reseat.dev/replaced-namespace: 6a2c85ff-3f37-4eec-9256-a763afcde992
      reseat.dev/replaced-replica: "{\"pod\":\"reserved-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"reserved\",\"uid\":\"68176836-4701-4ff9-a312-4ff6a029f264\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-reserved-0
    creationTimestamp: "2027-01-01T06:51:31Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-4785e088
    uid: 30e98340-9c46-4399-838e-9ec70aa7d10f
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
      uid: 4785e088-2c33-44e4-9069-8f2b45c98620
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-4785e088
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
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-0
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-01T06:51:31Z"
    deletionTimestamp: "2027-01-01T06:51:36Z"
    finalizers:
    - reseat.dev/hand-over
    labels:
      app: reserved
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-reserved-0
    namespace: $NAMESPACE
    uid: 4785e088-2c33-44e4-9069-8f2b45c98620
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-4785e088
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-01T06:51:31Z"
    name: reserved
    namespace: $NAMESPACE
    uid: 68176836-4701-4ff9-a312-4ff6a029f264
  spec:
    replicas: 1
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-01T06:51:31Z"
    name: reserved
    namespace: $NAMESPACE
    uid: 9f7e16bc-a54c-469c-b84a-f2153c840128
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
    - lastTransitionTime: "2027-01-01T06:51:31Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-01T06:51:31Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-01T06:51:34Z"
      message: reserved-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: reserved-0-901936ca
      pod: reserved-0
      uid: 3c143651-9a5b-4284-881c-b50a2f64313c
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-01T06:51:33Z"
    finalizers:
    - reseat.dev/operation
    name: reserved-0-901936ca
    namespace: $NAMESPACE
    uid: 3c143651-9a5b-4284-881c-b50a2f64313c
  spec:
    action: Move
    cancel: false
    pod: reserved-0
    podUID: 4ae89c9b-5a6a-4530-bb88-ac5f24a93888
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-2c347630
        uid: 04a820f4-0274-419c-8c6f-3f79e2c4e7b7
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
          volumeName: $NAMESPACE-pv-2c347630
      uid: 4785e088-2c33-44e4-9069-8f2b45c98620
      volume:
        name: $NAMESPACE-pv-4785e088
        uid: 30e98340-9c46-4399-838e-9ec70aa7d10f
    committedAt: "2027-01-01T06:51:36.061127321Z"
    conditions:
    - lastTransitionTime: "2027-01-01T06:51:36Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-01T06:51:33Z"
      message: "verified 2 files (10 B): digest c8695084be61fd32621f03805804dad5"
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
      digest: c8695084be61fd32621f03805804dad5
      done: true
      doneBytes: 10
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: true
      mode: Live
      paired: true
      pass: 3
      passMillis: 19
      passSentBytes: 0
      passes: 3
      previousSentBytes: 0
      sentBytes: 10
      stoppedAt: "2027-01-01T06:51:36.221417658Z"
      to: $NAMESPACE-node-2
      totalBytes: 10
      updatedAt: "2027-01-01T06:51:36.308705063Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-01T06:51:34.9670212Z"
    fence:
    - claim: data-reserved-0
      volume: $NAMESPACE-pv-2c347630
    keepUntil: "2027-01-02T06:51:36.061127321Z"
    message: "verified 2 files (10 B): digest c8695084be61fd32621f03805804dad5"
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: reserved
      uid: 68176836-4701-4ff9-a312-4ff6a029f264
    phase: Removing
    phaseSince: "2027-01-01T06:51:36.061127321Z"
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
    creationTimestamp: "2027-01-01T06:51:30Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: b325b5e5-fe74-4429-bf56-81f2842c3288
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:30Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 368a0f95-8178-4367-ad33-6cc38e726431
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:30Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 5af1efba-3b2a-4be0-ba29-5f7148917a63
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-01T06:51:30Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 6a2c85ff-3f37-4eec-9256-a763afcde992
