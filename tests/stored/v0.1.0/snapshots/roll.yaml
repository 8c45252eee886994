capturedAt: "2026-12-31T20:11:24.246417454Z"
files:
  $NAMESPACE-pv-639e7895: {}
  $NAMESPACE-pv-76b57aaa:
    name: roll-1
  $NAMESPACE-pv-affc47f3:
    name: roll-2
  $NAMESPACE-pv-e4eee429:
    name: roll-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:11:17Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-639e7895
    uid: 9a8a13f9-1553-4993-b851-225f3c592fea
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-roll-0
      namespace: $NAMESPACE
      uid: 639e7895-75c5-4c40-b2d4-1158913b722d
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-639e7895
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
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:11:21.466410353Z"
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:11:21.466410353Z"
      reseat.dev/replaced-by: 8411691e-066d-47dc-a58a-1abceba78a77
      reseat.dev/replaced-claim: 76b57aaa-a8b6-472a-95bb-c9822f17982a
      reseat.dev/replaced-together: data-roll-1
    creationTimestamp: "2026-12-31T20:11:13Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-76b57aaa
    uid: 28ab874a-0d1c-4a4f-a578-7addc06b8624
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-roll-1
      namespace: $NAMESPACE
      uid: 76b57aaa-a8b6-472a-95bb-c9822f17982a
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-76b57aaa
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
    creationTimestamp: "2026-12-31T20:11:13Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-affc47f3
    uid: e1f42b9c-cff8-4dea-bc3a-9b4d4b41a82f
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-roll-2
      namespace: $NAMESPACE
      uid: affc47f3-28e8-4f22-83dc-0df2d0435fcf
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-affc47f3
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
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:11:17.292880129Z"
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:11:17.292880129Z"
      reseat.dev/replaced-by: 010514b4-a056-45df-890e-454a2aa00171
      reseat.dev/replaced-claim: e4eee429-2d49-419a-a0a3-7bc3e5d795ca
      reseat.dev/replaced-together: data-roll-0
    creationTimestamp: "2026-12-31T20:11:13Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-e4eee429
    uid: aeea378d-b553-4509-bb7d-09727861195d
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-roll-0
      namespace: $NAMESPACE
      uid: e4eee429-2d49-419a-a0a3-7bc3e5d795ca
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-e4eee429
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
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-1
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:11:17Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: roll
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-roll-0
    namespace: $NAMESPACE
    uid: 639e7895-75c5-4c40-b2d4-1158913b722d
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-639e7895
  status:
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-2
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:11:13Z"
    deletionTimestamp: "2026-12-31T20:11:21Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: roll
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-roll-1
    namespace: $NAMESPACE
    uid: 76b57aaa-a8b6-472a-95bb-c9822f17982a
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-76b57aaa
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
    creationTimestamp: "2026-12-31T20:11:13Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: roll
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-roll-2
    namespace: $NAMESPACE
    uid: affc47f3-28e8-4f22-83dc-0df2d0435fcf
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-affc47f3
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:11:13Z"
    name: roll
    namespace: $NAMESPACE
    uid: 912a3f85-00f9-4270-b5cd-abcc11189055
  spec:
    replicas: 3
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:11:17Z"
    labels:
      app: roll
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: roll-7bb58d4647
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: roll-0
    name: roll-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: roll
      uid: 912a3f85-00f9-4270-b5cd-abcc11189055
    uid: 2ccfc624-6eac-421f-b5fa-d065ff380ea2
  spec:
    nodeName: $NAMESPACE-node-1
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:11:13Z"
    deletionTimestamp: "2026-12-31T20:11:51Z"
    labels:
      app: roll
      apps.kubernetes.io/pod-index: "1"
      controller-revision-hash: roll-7bb58d4647
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Removing
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: roll-1
    name: roll-1
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: roll
      uid: 912a3f85-00f9-4270-b5cd-abcc11189055
    uid: 73bcf6b8-992a-463a-a212-de21860f6b40
  spec:
    nodeName: $NAMESPACE-node-2
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:11:13Z"
    labels:
      app: roll
      apps.kubernetes.io/pod-index: "2"
      controller-revision-hash: roll-7bb58d4647
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Queued
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: roll-2
    name: roll-2
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: roll
      uid: 912a3f85-00f9-4270-b5cd-abcc11189055
    uid: f96836fa-7ecd-47d1-b293-8fa3a625a4bd
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:11:13Z"
    name: roll
    namespace: $NAMESPACE
    uid: f8f1f0a9-cb67-4a8d-9828-3a8afeee7ffe
  spec:
    controllerId: $NAMESPACE
    drainFor: 1s
    hooks: []
    keepVolumesFor: 24h
    maxUnavailable: 2
    nodeLossAfter: 10m
    paused: false
    replace: on-request
    retireTaints:
    - karpenter.sh/disrupted
    - ToBeDeletedByClusterAutoscaler
    selector:
      matchLabels:
        app: roll
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 2
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:13Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:11:13Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:11:14Z"
      message: ""
      observedGeneration: 1
      reason: WithinBudget
      status: "True"
      type: BudgetAvailable
    maxUnavailable: 2
    observedGeneration: 1
    replicas: 3
    slots:
    - operation: roll-1-1af68a34
      pod: roll-1
      uid: 8411691e-066d-47dc-a58a-1abceba78a77
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:11:15Z"
    labels:
      reseat.dev/roll: roll-7f21dd98
    name: roll-0-8c07fe1b
    namespace: $NAMESPACE
    uid: 010514b4-a056-45df-890e-454a2aa00171
  spec:
    action: Replace
    cancel: false
    pod: roll-0
    podUID: 93323941-39bb-4cd9-ab7c-84763ac2fd0e
    trigger: Request
  status:
    claims:
    - name: data-roll-0
      uid: e4eee429-2d49-419a-a0a3-7bc3e5d795ca
      volume:
        name: $NAMESPACE-pv-e4eee429
        uid: aeea378d-b553-4509-bb7d-09727861195d
    committedAt: "2026-12-31T20:11:17.292880129Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:17Z"
      message: ""
      observedGeneration: 1
      reason: Succeeded
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:11:19Z"
      message: pod roll-0 is Ready
      observedGeneration: 1
      reason: Completed
      status: "True"
      type: Complete
    controllerId: $NAMESPACE
    drainedAt: "2026-12-31T20:11:16.236493061Z"
    keepUntil: "2027-01-01T20:11:17.292880129Z"
    message: pod roll-0 is Ready
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: roll
      uid: 912a3f85-00f9-4270-b5cd-abcc11189055
    phase: Succeeded
    phaseSince: "2026-12-31T20:11:19.940747487Z"
    policy: roll
    reason: Completed
    successor:
      name: roll-0
      readySince: "2026-12-31T20:11:18.893804477Z"
      uid: 2ccfc624-6eac-421f-b5fa-d065ff380ea2
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    annotations:
      reseat.dev/after: roll-0-8c07fe1b
    creationTimestamp: "2026-12-31T20:11:15Z"
    finalizers:
    - reseat.dev/operation
    labels:
      reseat.dev/roll: roll-7f21dd98
    name: roll-1-1af68a34
    namespace: $NAMESPACE
    uid: 8411691e-066d-47dc-a58a-1abceba78a77
  spec:
    action: Replace
    cancel: false
    pod: roll-1
    podUID: 73bcf6b8-992a-463a-a212-de21860f6b40
    trigger: Request
  status:
    claims:
    - name: data-roll-1
      uid: 76b57aaa-a8b6-472a-95bb-c9822f17982a
      volume:
        name: $NAMESPACE-pv-76b57aaa
        uid: 28ab874a-0d1c-4a4f-a578-7addc06b8624
    committedAt: "2026-12-31T20:11:21.466410353Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:21Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:11:15Z"
      message: pod roll-1 is terminating
      observedGeneration: 1
      reason: PodTerminating
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    drainedAt: "2026-12-31T20:11:20.290186458Z"
    keepUntil: "2027-01-01T20:11:21.466410353Z"
    message: pod roll-1 is terminating
    node: $NAMESPACE-node-2
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: roll
      uid: 912a3f85-00f9-4270-b5cd-abcc11189055
    phase: Removing
    phaseSince: "2026-12-31T20:11:21.466410353Z"
    policy: roll
    reason: PodTerminating
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    annotations:
      reseat.dev/after: roll-1-1af68a34
    creationTimestamp: "2026-12-31T20:11:15Z"
    finalizers:
    - reseat.dev/operation
    labels:
      reseat.dev/roll: roll-7f21dd98
    name: roll-2-f78500f4
    namespace: $NAMESPACE
    uid: 64e60e25-66e6-4c00-905a-9f1551c63db5
  spec:
    action: Replace
    cancel: false
    pod: roll-2
    podUID: f96836fa-7ecd-47d1-b293-8fa3a625a4bd
    trigger: Request
  status:
    claims:
    - name: data-roll-2
      uid: affc47f3-28e8-4f22-83dc-0df2d0435fcf
      volume:
        name: $NAMESPACE-pv-affc47f3
        uid: e1f42b9c-cff8-4dea-bc3a-9b4d4b41a82f
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:16Z"
      message: ""
      observedGeneration: 1
      reason: Queued
      status: "False"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:11:16Z"
      message: its roll goes on once roll-1 has recovered
      observedGeneration: 1
      reason: WaitingForTurn
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    message: its roll goes on once roll-1 has recovered
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: roll
      uid: 912a3f85-00f9-4270-b5cd-abcc11189055
    phase: Queued
    phaseSince: "2026-12-31T20:11:16.009103243Z"
    policy: roll
    reason: WaitingForTurn
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:10Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 2ce77c25-acbe-495c-8ede-16aa96fedd96
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:10Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: bf932af4-eff7-4477-9f80-5e0e86c10b2d
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:10Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 51f40272-9069-4a8e-a0a7-31e304cea57a
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:11:10Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 284b057d-a74a-46ae-b380-46c52e2efcc0
