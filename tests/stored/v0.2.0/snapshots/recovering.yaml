capturedAt: "2026-12-31T20:12:50.593421507Z"
files:
  $NAMESPACE-pv-a990e4c0:
    name: recovering-0
  $NAMESPACE-pv-db5cb427:
    name: recovering-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:12:44.783758134Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/9bd48119-8d13-401f-a60e-7fe2a68b5cad
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:12:44.783758134Z"
      reseat.dev/replaced-by: 05a2de1a-d866-4cca-8571-d710a4594d9a
      reseat.dev/replaced-claim: a990e4c0-e764-47ab-af1d-3fea44a46675
      reseat.dev/replaced-from: $NAMESPACE/data-recovering-0
      reseat.dev/replaced-namespace: 4a13dd57-4c3d-4b32-b413-6d324f000c73
      reseat.dev/replaced-replica: "{\"pod\":\"recovering-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"recovering\",\"uid\":\"971f6556-eea8-412d-825f-7d697b9be6e5\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-together: data-recovering-0
    creationTimestamp: "2026-12-31T20:12:39Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-a990e4c0
    uid: e1246066-11b2-4572-ba4f-e6f3d003b3d5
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
      uid: a990e4c0-e764-47ab-af1d-3fea44a46675
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-a990e4c0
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
    phase: Released
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:12:41Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-db5cb427
    uid: 8b3bd21b-3bfe-48bd-b5ff-b547b8f109ce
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
      resourceVersion: "1377"
      uid: 646afea0-027c-4f92-89a2-12ad005efbe6
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-db5cb427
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
    creationTimestamp: "2026-12-31T20:12:45Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: recovering
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-recovering-0
    namespace: $NAMESPACE
    uid: 646afea0-027c-4f92-89a2-12ad005efbe6
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-db5cb427
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:12:39Z"
    name: recovering
    namespace: $NAMESPACE
    uid: 971f6556-eea8-412d-825f-7d697b9be6e5
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:12:45Z"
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
      uid: 971f6556-eea8-412d-825f-7d697b9be6e5
    uid: e3d026f1-c0cc-4075-bd83-cd9444b71382
  spec:
    nodeName: $NAMESPACE-node-2
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:12:39Z"
    name: recovering
    namespace: $NAMESPACE
    uid: 01340306-6e61-4c3f-9cd3-f87b6aa9790d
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
    - lastTransitionTime: "2026-12-31T20:12:39Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:12:39Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:12:43Z"
      message: recovering-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: recovering-0-e96baddf
      pod: recovering-0
      uid: 05a2de1a-d866-4cca-8571-d710a4594d9a
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:12:41Z"
    finalizers:
    - reseat.dev/operation
    name: recovering-0-e96baddf
    namespace: $NAMESPACE
    uid: 05a2de1a-d866-4cca-8571-d710a4594d9a
  spec:
    action: Move
    cancel: false
    pod: recovering-0
    podUID: 5ec2fa15-99b8-4059-b5f2-ab45f21a0886
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-db5cb427
        uid: 8b3bd21b-3bfe-48bd-b5ff-b547b8f109ce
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
          volumeName: $NAMESPACE-pv-db5cb427
      uid: a990e4c0-e764-47ab-af1d-3fea44a46675
      volume:
        name: $NAMESPACE-pv-a990e4c0
        uid: e1246066-11b2-4572-ba4f-e6f3d003b3d5
    committedAt: "2026-12-31T20:12:44.783758134Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:12:44Z"
      message: ""
      observedGeneration: 1
      reason: Recovering
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:12:41Z"
      message: pod recovering-0 is gone
      observedGeneration: 1
      reason: Removed
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      digest: 977b6c3a5020ca622cb1472e71a935f6
      done: true
      doneBytes: 12
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: true
      mode: Live
      paired: true
      pass: 2
      passMillis: 54
      passSentBytes: 0
      passes: 2
      previousSentBytes: 12
      sentBytes: 12
      stoppedAt: "2026-12-31T20:12:45.155419189Z"
      to: $NAMESPACE-node-2
      totalBytes: 12
      updatedAt: "2026-12-31T20:12:45.347469584Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2026-12-31T20:12:43.38340489Z"
    keepUntil: "2027-01-01T20:12:44.783758134Z"
    message: pod recovering-0 is gone
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: recovering
      uid: 971f6556-eea8-412d-825f-7d697b9be6e5
    phase: Recovering
    phaseSince: "2026-12-31T20:12:45.947569574Z"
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
    creationTimestamp: "2026-12-31T20:12:37Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 9bd48119-8d13-401f-a60e-7fe2a68b5cad
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:37Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 9096aad7-07c4-4996-abe9-d9db1bde7ac2
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:37Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 836fcbee-012d-4ad3-880b-0edce5cbdf2a
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:12:37Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 4a13dd57-4c3d-4b32-b413-6d324f000c73
