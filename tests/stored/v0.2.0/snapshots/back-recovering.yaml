capturedAt: "2026-12-31T20:13:23.232136997Z"
files:
  $NAMESPACE-pv-743f1862:
    late: written while stopping
    name: back-recovering-0
  $NAMESPACE-pv-ac9f64b2:
    name: back-recovering-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:13:19.373464859Z"
      reseat.dev/machine: machine-$NAMESPACE-node-1/f81fdad0-5840-4f11-8972-7af4125bcf4c
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:13:19.373464859Z"
      reseat.dev/replaced-by: 63b98493-a2fb-42be-818f-555f22749de0
      reseat.dev/replaced-claim: 743f1862-c525-4be8-94d1-ddb3c5fff6d4
      reseat.dev/replaced-from: $NAMESPACE/data-back-recovering-0
      reseat.dev/replaced-namespace: 67d84705-b74f-4ac9-9105-54b8330d514f
      reseat.dev/replaced-replica: "{\"pod\":\"back-recovering-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"back-recovering\",\"uid\":\"8de2e153-68a5-42fd-a05f-2d3ba9e183c7\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-together: data-back-recovering-0
      reseat.dev/reserved-by: 63b98493-a2fb-42be-818f-555f22749de0
    creationTimestamp: "2026-12-31T20:13:14Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-743f1862
    uid: 9c2af7a4-2bba-434d-97cf-bfc65b3db3bd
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
      resourceVersion: "1858"
      uid: dbebe324-e2d3-4fca-ad0c-dce484f88907
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-743f1862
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
      reseat.dev/copy-for: 63b98493-a2fb-42be-818f-555f22749de0/ac9f64b2-16e2-4aad-b5e7-39d8572470c5
    creationTimestamp: "2026-12-31T20:13:16Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-ac9f64b2
    uid: 719b7f63-6248-49b8-9f63-3fb62807e9f8
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-back-recovering-0-b762fb10
      namespace: $NAMESPACE
      uid: ac9f64b2-16e2-4aad-b5e7-39d8572470c5
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-ac9f64b2
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - $NAMESPACE-node-0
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
    creationTimestamp: "2026-12-31T20:13:20Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: back-recovering
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-back-recovering-0
    namespace: $NAMESPACE
    uid: dbebe324-e2d3-4fca-ad0c-dce484f88907
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-743f1862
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
    creationTimestamp: "2026-12-31T20:13:16Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-back-recovering-0-b762fb10
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: back-recovering-0-c265ec36
      uid: 63b98493-a2fb-42be-818f-555f22749de0
    uid: ac9f64b2-16e2-4aad-b5e7-39d8572470c5
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-ac9f64b2
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:13:14Z"
    name: back-recovering
    namespace: $NAMESPACE
    uid: 8de2e153-68a5-42fd-a05f-2d3ba9e183c7
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:13:20Z"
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
      uid: 8de2e153-68a5-42fd-a05f-2d3ba9e183c7
    uid: d33b32fa-4a3b-4013-86a3-6395f3a6721c
  spec:
    nodeName: $NAMESPACE-node-1
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:13:14Z"
    name: back-recovering
    namespace: $NAMESPACE
    uid: 1c5768ad-7479-4e05-84e2-28dc5df3a035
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
    - lastTransitionTime: "2026-12-31T20:13:14Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:13:14Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:13:17Z"
      message: back-recovering-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: back-recovering-0-c265ec36
      pod: back-recovering-0
      uid: 63b98493-a2fb-42be-818f-555f22749de0
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:13:16Z"
    finalizers:
    - reseat.dev/operation
    name: back-recovering-0-c265ec36
    namespace: $NAMESPACE
    uid: 63b98493-a2fb-42be-818f-555f22749de0
  spec:
    action: Move
    cancel: true
    pod: back-recovering-0
    podUID: 63d7a3e7-50a2-43db-a1b4-7af037876f35
    requestedBy: admin
    trigger: Request
  status:
    cause: it was cancelled
    claims:
    - name: data-back-recovering-0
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
          volumeName: $NAMESPACE-pv-743f1862
      restore:
        name: $NAMESPACE-pv-743f1862
        uid: 9c2af7a4-2bba-434d-97cf-bfc65b3db3bd
      uid: 743f1862-c525-4be8-94d1-ddb3c5fff6d4
      volume:
        name: $NAMESPACE-pv-743f1862
        uid: 9c2af7a4-2bba-434d-97cf-bfc65b3db3bd
    committedAt: "2026-12-31T20:13:19.373464859Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:13:19Z"
      message: ""
      observedGeneration: 2
      reason: Recovering
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:13:16Z"
      message: pod back-recovering-0 is gone
      observedGeneration: 2
      reason: Removed
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      done: true
      doneBytes: 17
      failures: 0
      files: 2
      from: $NAMESPACE-node-1
      last: false
      mode: Live
      paired: true
      pass: 1
      passMillis: 99
      passSentBytes: 17
      passes: 1
      previousSentBytes: 0
      sentBytes: 17
      stoppedAt: "2026-12-31T20:13:19.71938504Z"
      to: $NAMESPACE-node-0
      totalBytes: 17
      updatedAt: "2026-12-31T20:13:19.71938504Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2026-12-31T20:13:18.051656271Z"
    keepUntil: "2027-01-01T20:13:19.373464859Z"
    message: pod back-recovering-0 is gone
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: back-recovering
      uid: 8de2e153-68a5-42fd-a05f-2d3ba9e183c7
    phase: Recovering
    phaseSince: "2026-12-31T20:13:20.99696924Z"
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
    creationTimestamp: "2026-12-31T20:13:12Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 66669462-1359-4da2-a4d8-c471abf348eb
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:13:12Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: f81fdad0-5840-4f11-8972-7af4125bcf4c
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:13:12Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 2c43863b-47f2-4cd7-86c6-686c2f18377c
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:13:12Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 67d84705-b74f-4ac9-9105-54b8330d514f
