capturedAt: "2027-01-01T06:52:20.550906877Z"
files:
  $NAMESPACE-pv-00961fad:
    name: back-recovering-0
  $NAMESPACE-pv-ec6b78e0:
    late: written while stopping
    name: back-recovering-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: 034df9ca-cb5b-4e50-9452-890956268e32/00961fad-f9d9-47dd-ab93-ffc5c2009252
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-01T06:52:12Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-00961fad
    uid: 8cc62df9-5e2e-45b4-a17d-8ee9f8970959
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-back-recovering-0-00ee79bd
      namespace: $NAMESPACE
      uid: 00961fad-f9d9-47dd-ab93-ffc5c2009252
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-00961fad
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
      reseat.dev/keep-until: "2027-01-02T06:52:14.914615019Z"
      reseat.dev/machine: machine-$NAMESPACE-node-1/acf87b68-d54a-43d4-b629-436643528b5a
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-01T06:52:14.914615019Z"
      reseat.dev/replaced-by: 034df9ca-cb5b-4e50-9452-890956268e32
      reseat.dev/replaced-claim: ec6b78e0-474f-4ece-90a6-e9d83bfdf497
      reseat.dev/replaced-from: $NAMESPACE/data-back-recovering-0
      reseat.dev/replaced-namespace: 8f36e9e9-5077-4dd0-9eac-8aa51d24c370
      reseat.dev/replaced-replica: "{\"pod\":\"back-recovering-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"back-recovering\",\"uid\":\"37222c74-3d2f-4b7f-9133-ea3c6dff1861\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-back-recovering-0
      reseat.dev/reserved-by: 034df9ca-cb5b-4e50-9452-890956268e32
    creationTimestamp: "2027-01-01T06:52:10Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-ec6b78e0
    uid: d34eb673-69db-4fb6-8abd-8dfa9c760809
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
      resourceVersion: "1897"
      uid: 3792b7af-b180-406f-bfea-76e1b82b9a27
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-ec6b78e0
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
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
    creationTimestamp: "2027-01-01T06:52:15Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: back-recovering
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-back-recovering-0
    namespace: $NAMESPACE
    uid: 3792b7af-b180-406f-bfea-76e1b82b9a27
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-ec6b78e0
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
    creationTimestamp: "2027-01-01T06:52:11Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-back-recovering-0-00ee79bd
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: back-recovering-0-4f2b9d26
      uid: 034df9ca-cb5b-4e50-9452-890956268e32
    uid: 00961fad-f9d9-47dd-ab93-ffc5c2009252
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-00961fad
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-01T06:52:09Z"
    name: back-recovering
    namespace: $NAMESPACE
    uid: 37222c74-3d2f-4b7f-9133-ea3c6dff1861
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-01T06:52:15Z"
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
      uid: 37222c74-3d2f-4b7f-9133-ea3c6dff1861
    uid: 1ca24eed-9308-4aaf-b660-b8522ec23a3d
  spec:
    nodeName: $NAMESPACE-node-1
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-01T06:52:09Z"
    name: back-recovering
    namespace: $NAMESPACE
    uid: 2fec8577-09cd-4df3-843c-3798932f2312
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
    - lastTransitionTime: "2027-01-01T06:52:09Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-01T06:52:09Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-01T06:52:13Z"
      message: back-recovering-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: back-recovering-0-4f2b9d26
      pod: back-recovering-0
      uid: 034df9ca-cb5b-4e50-9452-890956268e32
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-01T06:52:11Z"
    finalizers:
    - reseat.dev/operation
    name: back-recovering-0-4f2b9d26
    namespace: $NAMESPACE
    uid: 034df9ca-cb5b-4e50-9452-890956268e32
  spec:
    action: Move
    cancel: true
    pod: back-recovering-0
    podUID: a742d0f9-e30e-4fec-9bb5-86eb7cccd9fd
    requestedBy: admin
    trigger: Request
  status:
    cause: it was cancelled
    claims:
    - copy:
        name: $NAMESPACE-pv-00961fad
        uid: 8cc62df9-5e2e-45b4-a17d-8ee9f8970959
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
          volumeName: $NAMESPACE-pv-ec6b78e0
      restore:
        name: $NAMESPACE-pv-ec6b78e0
        uid: d34eb673-69db-4fb6-8abd-8dfa9c760809
      uid: ec6b78e0-474f-4ece-90a6-e9d83bfdf497
      volume:
        name: $NAMESPACE-pv-ec6b78e0
        uid: d34eb673-69db-4fb6-8abd-8dfa9c760809
    committedAt: "2027-01-01T06:52:14.914615019Z"
    conditions:
    - lastTransitionTime: "2027-01-01T06:52:14Z"
      message: ""
      observedGeneration: 2
      reason: Recovering
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-01T06:52:11Z"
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
      catchUpMillis: 46
      done: true
      doneBytes: 17
      failures: 0
      files: 2
      from: $NAMESPACE-node-1
      last: false
      mode: Live
      paired: true
      pass: 2
      passMillis: 46
      passSentBytes: 0
      passes: 2
      previousSentBytes: 17
      sentBytes: 17
      stoppedAt: "2027-01-01T06:52:15.132511954Z"
      to: $NAMESPACE-node-0
      totalBytes: 17
      updatedAt: "2027-01-01T06:52:15.132511954Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-01T06:52:13.755810219Z"
    keepUntil: "2027-01-02T06:52:14.914615019Z"
    message: pod back-recovering-0 is gone
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: back-recovering
      uid: 37222c74-3d2f-4b7f-9133-ea3c6dff1861
    phase: Recovering
    phaseSince: "2027-01-01T06:52:16.023277598Z"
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
    creationTimestamp: "2027-01-01T06:52:08Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 81edcbee-c3b9-45e3-883c-17e62c7feaa4
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:52:08Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: acf87b68-d54a-43d4-b629-436643528b5a
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:52:08Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 8c36be06-5f7b-4557-b995-d4625b4cd08c
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-01T06:52:08Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 8f36e9e9-5077-4dd0-9eac-8aa51d24c370
