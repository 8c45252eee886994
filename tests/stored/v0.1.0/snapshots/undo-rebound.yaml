capturedAt: "2026-12-31T20:12:06.363073943Z"
files:
  $NAMESPACE-pv-8251f3fc: {}
  $NAMESPACE-pv-dc7e48b5:
    name: undo-rebound-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:12:01.987843557Z"
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:12:01.987843557Z"
      reseat.dev/replaced-by: c44cb181-d845-4e28-91f4-de28706cf9c3
      reseat.dev/replaced-claim: 8251f3fc-db4e-445a-8577-58d333f1de66
      reseat.dev/replaced-together: data-undo-rebound-0
    creationTimestamp: "2026-12-31T20:11:58Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-8251f3fc
    uid: b1e711be-06d3-4e67-98a1-2c2f27a08961
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-undo-rebound-0
      namespace: $NAMESPACE
      uid: 8251f3fc-db4e-445a-8577-58d333f1de66
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-8251f3fc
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
      reseat.dev/keep-until: "2027-01-01T20:11:57.682781318Z"
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:11:57.682781318Z"
      reseat.dev/replaced-by: 996adecd-f2e1-4a2c-b1f4-5471a09e5b1c
      reseat.dev/replaced-claim: dc7e48b5-bd28-4464-bced-f75efddd3abd
      reseat.dev/replaced-together: data-undo-rebound-0
      reseat.dev/reserved-by: c44cb181-d845-4e28-91f4-de28706cf9c3
    creationTimestamp: "2026-12-31T20:11:54Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-dc7e48b5
    uid: c13f0328-35c5-47ae-a105-7a3892dbd160
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-undo-rebound-0
      namespace: $NAMESPACE
      resourceVersion: "923"
      uid: 60117ca1-5b5b-4d28-a706-c440635fce7b
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-dc7e48b5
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
      pv.kubernetes.io/bound-by-controller: "yes"
    creationTimestamp: "2026-12-31T20:12:02Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: undo-rebound
    name: data-undo-rebound-0
    namespace: $NAMESPACE
    uid: 60117ca1-5b5b-4d28-a706-c440635fce7b
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-dc7e48b5
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:11:54Z"
    name: undo-rebound
    namespace: $NAMESPACE
    uid: 88f04cf3-ff63-4510-a939-f65e74ac58d4
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:12:02Z"
    labels:
      app: undo-rebound
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: undo-rebound-5f5d56c76
      statefulset.kubernetes.io/pod-name: undo-rebound-0
    name: undo-rebound-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: undo-rebound
      uid: 88f04cf3-ff63-4510-a939-f65e74ac58d4
    uid: a11c6872-c65d-467e-9bd5-b5e24bc9fe05
  spec:
    nodeName: $NAMESPACE-node-2
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:11:54Z"
    name: undo-rebound
    namespace: $NAMESPACE
    uid: 7267abc6-2755-4784-a353-f44086f4d595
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
        app: undo-rebound
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:54Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:11:54Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:11:54Z"
      message: ""
      observedGeneration: 1
      reason: WithinBudget
      status: "True"
      type: BudgetAvailable
    maxUnavailable: 2
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: undo-rebound-0-56cfc212
      pod: undo-rebound-0
      uid: c44cb181-d845-4e28-91f4-de28706cf9c3
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:11:56Z"
    name: undo-rebound-0-25eb2751
    namespace: $NAMESPACE
    uid: 996adecd-f2e1-4a2c-b1f4-5471a09e5b1c
  spec:
    action: Replace
    cancel: false
    pod: undo-rebound-0
    podUID: 2eb8fea9-8cec-4c2a-ab72-f3d29166e5aa
    trigger: Request
  status:
    claims:
    - name: data-undo-rebound-0
      uid: dc7e48b5-bd28-4464-bced-f75efddd3abd
      volume:
        name: $NAMESPACE-pv-dc7e48b5
        uid: c13f0328-35c5-47ae-a105-7a3892dbd160
    committedAt: "2026-12-31T20:11:57.682781318Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:57Z"
      message: ""
      observedGeneration: 1
      reason: Succeeded
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:12:00Z"
      message: pod undo-rebound-0 is Ready
      observedGeneration: 1
      reason: Completed
      status: "True"
      type: Complete
    controllerId: $NAMESPACE
    drainedAt: "2026-12-31T20:11:56.519329786Z"
    keepUntil: "2027-01-01T20:11:57.682781318Z"
    message: pod undo-rebound-0 is Ready
    node: $NAMESPACE-node-2
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: undo-rebound
      uid: 88f04cf3-ff63-4510-a939-f65e74ac58d4
    phase: Succeeded
    phaseSince: "2026-12-31T20:12:00.315691015Z"
    policy: undo-rebound
    reason: Completed
    successor:
      name: undo-rebound-0
      readySince: "2026-12-31T20:11:59.289710961Z"
      uid: 33c0dfcb-4a27-475d-8b56-a5d8f87842d0
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:12:00Z"
    finalizers:
    - reseat.dev/operation
    name: undo-rebound-0-56cfc212
    namespace: $NAMESPACE
    uid: c44cb181-d845-4e28-91f4-de28706cf9c3
  spec:
    action: Restore
    cancel: false
    pod: undo-rebound-0
    podUID: 33c0dfcb-4a27-475d-8b56-a5d8f87842d0
    trigger: Request
  status:
    claims:
    - name: data-undo-rebound-0
      restore:
        name: $NAMESPACE-pv-dc7e48b5
        uid: c13f0328-35c5-47ae-a105-7a3892dbd160
      uid: 8251f3fc-db4e-445a-8577-58d333f1de66
      volume:
        name: $NAMESPACE-pv-8251f3fc
        uid: b1e711be-06d3-4e67-98a1-2c2f27a08961
    committedAt: "2026-12-31T20:12:01.987843557Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:12:01Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:12:00Z"
      message: pod undo-rebound-0 is terminating
      observedGeneration: 1
      reason: PodTerminating
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    drainedAt: "2026-12-31T20:12:00.904317413Z"
    keepUntil: "2027-01-01T20:12:01.987843557Z"
    message: pod undo-rebound-0 is terminating
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: undo-rebound
      uid: 88f04cf3-ff63-4510-a939-f65e74ac58d4
    phase: Removing
    phaseSince: "2026-12-31T20:12:01.987843557Z"
    policy: undo-rebound
    reason: PodTerminating
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:53Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 79bf93b9-52c2-40a3-8f81-344f83518ac8
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:53Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 1e39eb44-6420-4507-87f3-8e8664f19472
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:53Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: eb272bb6-31e1-48a8-92d7-ea8ee2f9391a
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:11:53Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: f928b2bf-a24d-4ee3-b7dd-d56607d76a3e
