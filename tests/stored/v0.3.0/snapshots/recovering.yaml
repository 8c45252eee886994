capturedAt: "2027-01-01T06:51:48.107529492Z"
files:
  $NAMESPACE-pv-45143679:
    name: recovering-0
  $NAMESPACE-pv-5786ae1f:
    name: recovering-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-02T06:51:44.979441539Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/c92fafda-a6c9-454a-971b-ea2e7186155d
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-01T06:51:44.979441539Z"
      reseat.dev/replaced-by: 1b974051-3100-4ee3-a0b0-5ee9f8f6bf59
      reseat.dev/replaced-claim: 45143679-f82d-46ef-ac1b-49a6562db041
      reseat.dev/replaced-from: $NAMESPACE/data-recovering-0
      reseat.dev/replaced-namespace: fd24fd35-987b-4d6a-8f42-0d75d0410e69
      reseat.dev/replaced-replica: "{\"pod\":\"recovering-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"recovering\",\"uid\":\"e0389f94-75af-4237-9054-3cb5ca6cb834\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-recovering-0
    creationTimestamp: "2027-01-01T06:51:40Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-45143679
    uid: 49f9f848-10c3-43f3-bbd3-7a8c0348c668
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
      uid: 45143679-f82d-46ef-ac1b-49a6562db041
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-45143679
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
    creationTimestamp: "2027-01-01T06:51:42Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-5786ae1f
    uid: fd046395-ebb7-4d8d-82bb-e4bc0ecead28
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
      resourceVersion: "1402"
      uid: 5b2c0bcd-6090-48ba-8975-99b518cd0ddc
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-5786ae1f
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - $NAMESPACE-node-1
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
    creationTimestamp: "2027-01-01T06:51:45Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: recovering
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-recovering-0
    namespace: $NAMESPACE
    uid: 5b2c0bcd-6090-48ba-8975-99b518cd0ddc
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-5786ae1f
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-01T06:51:40Z"
    name: recovering
    namespace: $NAMESPACE
    uid: e0389f94-75af-4237-9054-3cb5ca6cb834
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-01T06:51:45Z"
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
      uid: e0389f94-75af-4237-9054-3cb5ca6cb834
    uid: f7449f87-3150-4177-bd54-b84491b0f47e
  spec:
    nodeName: $NAMESPACE-node-1
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-01T06:51:40Z"
    name: recovering
    namespace: $NAMESPACE
    uid: a8f66b6f-a820-4e42-86aa-339d060238ce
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
    - lastTransitionTime: "2027-01-01T06:51:40Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-01T06:51:40Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-01T06:51:43Z"
      message: recovering-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: recovering-0-3473653d
      pod: recovering-0
      uid: 1b974051-3100-4ee3-a0b0-5ee9f8f6bf59
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-01T06:51:41Z"
    finalizers:
    - reseat.dev/operation
    name: recovering-0-3473653d
    namespace: $NAMESPACE
    uid: 1b974051-3100-4ee3-a0b0-5ee9f8f6bf59
  spec:
    action: Move
    cancel: false
    pod: recovering-0
    podUID: 1520890d-e7c7-4f53-8b1d-69227c7fc2b0
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-5786ae1f
        uid: fd046395-ebb7-4d8d-82bb-e4bc0ecead28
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
          volumeName: $NAMESPACE-pv-5786ae1f
      uid: 45143679-f82d-46ef-ac1b-49a6562db041
      volume:
        name: $NAMESPACE-pv-45143679
        uid: 49f9f848-10c3-43f3-bbd3-7a8c0348c668
    committedAt: "2027-01-01T06:51:44.979441539Z"
    conditions:
    - lastTransitionTime: "2027-01-01T06:51:44Z"
      message: ""
      observedGeneration: 1
      reason: Recovering
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-01T06:51:42Z"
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
      digest: e3db4ef4f866b71e8b30e38a2de83e0b
      done: true
      doneBytes: 12
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: true
      mode: Live
      paired: true
      pass: 3
      passMillis: 20
      passSentBytes: 0
      passes: 3
      previousSentBytes: 0
      sentBytes: 12
      stoppedAt: "2027-01-01T06:51:45.200504051Z"
      to: $NAMESPACE-node-1
      totalBytes: 12
      updatedAt: "2027-01-01T06:51:45.311551291Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-01T06:51:43.837597977Z"
    keepUntil: "2027-01-02T06:51:44.979441539Z"
    message: pod recovering-0 is gone
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: recovering
      uid: e0389f94-75af-4237-9054-3cb5ca6cb834
    phase: Recovering
    phaseSince: "2027-01-01T06:51:45.634798182Z"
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
    creationTimestamp: "2027-01-01T06:51:39Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: c92fafda-a6c9-454a-971b-ea2e7186155d
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:39Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 373311a3-021c-4c31-8369-b76d4a48ed4b
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:39Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: f11ee31c-7e7f-41e9-846c-c9488b8d2444
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-01T06:51:39Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: fd24fd35-987b-4d6a-8f42-0d75d0410e69
