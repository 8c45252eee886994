capturedAt: "2027-01-01T06:52:30.922484165Z"
files:
  $NAMESPACE-pv-a7754075:
    late: written while stopping
    name: rolled-back-0
  $NAMESPACE-pv-aac9c7e6:
    name: rolled-back-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-02T06:52:26.450806552Z"
      reseat.dev/machine: machine-$NAMESPACE-node-2/25c7d02c-70df-4200-9cdf-7e5f2aba1098
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-01T06:52:26.450806552Z"
      reseat.dev/replaced-by: 65dda697-795e-415f-9585-8cab2b04ecda
      reseat.dev/replaced-claim: a7754075-bb4d-4486-ac16-100c410424e4
      reseat.dev/replaced-from: $NAMESPACE/data-rolled-back-0
      reseat.dev/replaced-namespace: db27b2e8-5eec-4e43-808e-4696d586b49a
      reseat.dev/replaced-replica: "{\"pod\":\"rolled-back-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"rolled-back\",\"uid\":\"2fe30c15-d190-4dbd-b348-61c2afca0b68\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-rolled-back-0
      reseat.dev/reserved-by: 65dda697-795e-415f-9585-8cab2b04ecda
    creationTimestamp: "2027-01-01T06:52:22Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-a7754075
    uid: c1bf452b-ce66-4d08-b97d-62fe6934a7cc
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
      resourceVersion: "2080"
      uid: 413b9250-9997-4165-b8c0-d39e57843703
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-a7754075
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
      reseat.dev/copy-for: 65dda697-795e-415f-9585-8cab2b04ecda/aac9c7e6-e8ed-4434-b718-3c2540055859
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-01T06:52:24Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-aac9c7e6
    uid: 2e12f3d8-c654-4b28-be62-0f6843e4dd28
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-rolled-back-0-bdb488a1
      namespace: $NAMESPACE
      uid: aac9c7e6-e8ed-4434-b718-3c2540055859
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-aac9c7e6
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
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
    creationTimestamp: "2027-01-01T06:52:27Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: rolled-back
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-rolled-back-0
    namespace: $NAMESPACE
    uid: 413b9250-9997-4165-b8c0-d39e57843703
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-a7754075
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-01T06:52:22Z"
    name: rolled-back
    namespace: $NAMESPACE
    uid: 2fe30c15-d190-4dbd-b348-61c2afca0b68
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-01T06:52:27Z"
    labels:
      app: rolled-back
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: rolled-back-9f4cd96fb
      reseat.dev/controller-id: $NAMESPACE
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
      uid: 2fe30c15-d190-4dbd-b348-61c2afca0b68
    uid: 0818a5b1-c9a2-4604-a107-37ba77d18376
  spec:
    nodeName: $NAMESPACE-node-2
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-01T06:52:22Z"
    name: rolled-back
    namespace: $NAMESPACE
    uid: 1c5e1d99-b335-4a33-b7f5-259fd20761ee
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
    - lastTransitionTime: "2027-01-01T06:52:22Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-01T06:52:22Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-01T06:52:25Z"
      message: rolled-back-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: rolled-back-0-d54e7787
      pod: rolled-back-0
      uid: 65dda697-795e-415f-9585-8cab2b04ecda
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-01T06:52:23Z"
    finalizers:
    - reseat.dev/operation
    name: rolled-back-0-d54e7787
    namespace: $NAMESPACE
    uid: 65dda697-795e-415f-9585-8cab2b04ecda
  spec:
    action: Move
    cancel: true
    pod: rolled-back-0
    podUID: 7face380-1dac-4f57-af80-ab4db63a7698
    requestedBy: admin
    trigger: Request
  status:
    cause: it was cancelled
    claims:
    - copy:
        name: $NAMESPACE-pv-aac9c7e6
        uid: 2e12f3d8-c654-4b28-be62-0f6843e4dd28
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
          volumeName: $NAMESPACE-pv-a7754075
      restore:
        name: $NAMESPACE-pv-a7754075
        uid: c1bf452b-ce66-4d08-b97d-62fe6934a7cc
      uid: a7754075-bb4d-4486-ac16-100c410424e4
      volume:
        name: $NAMESPACE-pv-a7754075
        uid: c1bf452b-ce66-4d08-b97d-62fe6934a7cc
    committedAt: "2027-01-01T06:52:26.450806552Z"
    conditions:
    - lastTransitionTime: "2027-01-01T06:52:26Z"
      message: ""
      observedGeneration: 2
      reason: Cancelled
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-01T06:52:28Z"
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
      catchUpMillis: 27
      done: true
      doneBytes: 13
      failures: 0
      files: 2
      from: $NAMESPACE-node-2
      last: false
      mode: Live
      paired: true
      pass: 2
      passMillis: 27
      passSentBytes: 0
      passes: 2
      pauseMillis: 1060
      previousSentBytes: 13
      sentBytes: 13
      stoppedAt: "2027-01-01T06:52:26.638959122Z"
      to: $NAMESPACE-node-1
      totalBytes: 13
      updatedAt: "2027-01-01T06:52:27.699112397Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-01T06:52:25.340930229Z"
    keepUntil: "2027-01-02T06:52:26.450806552Z"
    message: >-
      it was cancelled; it rolled back, and the old volumes are in use again; pod
      rolled-back-0 is Ready
    node: $NAMESPACE-node-2
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: rolled-back
      uid: 2fe30c15-d190-4dbd-b348-61c2afca0b68
    phase: Cancelled
    phaseSince: "2027-01-01T06:52:28.741465451Z"
    policy: rolled-back
    reason: RolledBack
    rolledBack: true
    successor:
      name: rolled-back-0
      readySince: "2027-01-01T06:52:27.723611732Z"
      uid: 0818a5b1-c9a2-4604-a107-37ba77d18376
    terms:
      selector:
        matchLabels:
          app: rolled-back
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:52:20Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: a0607dae-35e4-49d7-85ca-a5dd5fac8f0a
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:52:20Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: aa0f53f3-1b16-488c-b18a-e1ab91e6ca8c
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:52:20Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 25c7d02c-70df-4200-9cdf-7e5f2aba1098
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-01T06:52:20Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: db27b2e8-5eec-4e43-808e-4696d586b49a
