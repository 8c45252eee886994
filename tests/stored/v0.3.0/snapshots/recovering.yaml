capturedAt: "2027-01-02T10:09:38.49133096Z"
files:
  $NAMESPACE-pv-06f75fef:
    name: recovering-0
  $NAMESPACE-pv-689ec542:
    name: recovering-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-03T10:09:32.605822529Z"
      reseat.dev/machine: machine-$NAMESPACE-node-1/3cee7e67-23a9-4a37-b98a-5b4ef8f084de
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-02T10:09:32.605822529Z"
      reseat.dev/replaced-by: 97323748-8abd-4ad6-840b-28f2c71207c8
      reseat.dev/replaced-claim: 06f75fef-6a82-45d5-8989-930d4f9fbc0a
      reseat.dev/replaced-from: $NAMESPACE/data-recovering-0
      reseat.dev/replaced-namespace: fbff51ca-ea0c-457f-b060-85d7fb94111b
      reseat.dev/replaced-replica: "{\"pod\":\"recovering-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"recovering\",\"uid\":\"0351342b-29b9-4141-ad74-e31b6b4c3388\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-recovering-0
    creationTimestamp: "2027-01-02T10:09:28Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-06f75fef
    uid: c6065590-533e-42ee-bef5-f9e6f480a5e7
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-recovering-0
      namespace: $NAMESPACE
      uid: 06f75fef-6a82-45d5-8989-930d4f9fbc0a
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-06f75fef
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
    creationTimestamp: "2027-01-02T10:09:30Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-689ec542
    uid: 0e69734a-6365-44f7-a0e3-589bb856c6a2
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-recovering-0
      namespace: $NAMESPACE
      resourceVersion: "1395"
      uid: 8f4de276-4aa8-4010-a596-5ef17d3b25e7
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-689ec542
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
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
    creationTimestamp: "2027-01-02T10:09:33Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: recovering
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-recovering-0
    namespace: $NAMESPACE
    uid: 8f4de276-4aa8-4010-a596-5ef17d3b25e7
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-689ec542
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:09:28Z"
    name: recovering
    namespace: $NAMESPACE
    uid: 0351342b-29b9-4141-ad74-e31b6b4c3388
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T10:09:33Z"
    labels:
      app: recovering
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: recovering-7c87c5f865
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: recovering-0
    name: recovering-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: recovering
      uid: 0351342b-29b9-4141-ad74-e31b6b4c3388
    uid: e2ca4696-03eb-4bb9-b948-a22940a73845
  spec:
    nodeName: $NAMESPACE-node-2
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:09:28Z"
    name: recovering
    namespace: $NAMESPACE
    uid: f832a671-d7af-4d2e-95ec-7f4c25b87ca5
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
        app: recovering
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2027-01-02T10:09:28Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:09:28Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:09:31Z"
      message: recovering-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: recovering-0-971057dc
      pod: recovering-0
      uid: 97323748-8abd-4ad6-840b-28f2c71207c8
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-02T10:09:29Z"
    finalizers:
    - reseat.dev/operation
    name: recovering-0-971057dc
    namespace: $NAMESPACE
    uid: 97323748-8abd-4ad6-840b-28f2c71207c8
  spec:
    action: Move
    cancel: false
    pod: recovering-0
    podUID: e6c36a19-6246-471e-9ee2-44fa6dd80345
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-689ec542
        uid: 0e69734a-6365-44f7-a0e3-589bb856c6a2
      name: data-recovering-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: recovering
          name: data-recovering-0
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
          volumeName: $NAMESPACE-pv-689ec542
      uid: 06f75fef-6a82-45d5-8989-930d4f9fbc0a
      volume:
        name: $NAMESPACE-pv-06f75fef
        uid: c6065590-533e-42ee-bef5-f9e6f480a5e7
    committedAt: "2027-01-02T10:09:32.605822529Z"
    conditions:
    - lastTransitionTime: "2027-01-02T10:09:32Z"
      message: ""
      observedGeneration: 1
      reason: Recovering
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:09:29Z"
      message: pod recovering-0 is gone
      observedGeneration: 1
      reason: Removed
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      afterHooks: true
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      digest: 1b5cdc0fc59a219690660ee50b660c25
      done: true
      doneBytes: 12
      failures: 0
      files: 2
      from: $NAMESPACE-node-1
      last: true
      mode: Live
      paired: true
      pass: 3
      passMillis: 41
      passSentBytes: 0
      passes: 3
      previousSentBytes: 0
      sentBytes: 12
      stoppedAt: "2027-01-02T10:09:32.891610052Z"
      to: $NAMESPACE-node-2
      totalBytes: 12
      updatedAt: "2027-01-02T10:09:33.040318492Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-02T10:09:31.504265028Z"
    keepUntil: "2027-01-03T10:09:32.605822529Z"
    message: pod recovering-0 is gone
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: recovering
      uid: 0351342b-29b9-4141-ad74-e31b6b4c3388
    phase: Recovering
    phaseSince: "2027-01-02T10:09:33.535919424Z"
    policy: recovering
    reason: Removed
    terms:
      selector:
        matchLabels:
          app: recovering
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:27Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 879fd8eb-b0a1-4280-b3c4-873554448abb
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:27Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 3cee7e67-23a9-4a37-b98a-5b4ef8f084de
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:27Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 29db3ae5-f64c-4a2f-b2bc-0435b199bfb4
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:09:27Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: fbff51ca-ea0c-457f-b060-85d7fb94111b
