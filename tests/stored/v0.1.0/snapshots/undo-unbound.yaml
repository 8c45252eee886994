capturedAt: "2026-12-31T20:12:17.095518007Z"
files:
  $NAMESPACE-pv-6d2bb1ed:
    name: undo-unbound-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:12:11.891136568Z"
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:12:11.891136568Z"
      reseat.dev/replaced-by: 48097e75-4104-4d41-89b7-e5dbaaeaaec3
      reseat.dev/replaced-claim: 6d2bb1ed-11fa-4ff9-9f4c-0d739e54cc19
      reseat.dev/replaced-together: data-undo-unbound-0
    creationTimestamp: "2026-12-31T20:12:09Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-6d2bb1ed
    uid: 8392f464-8e8f-45b2-a47e-a81bab57bd16
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-undo-unbound-0
      namespace: $NAMESPACE
      uid: 6d2bb1ed-11fa-4ff9-9f4c-0d739e54cc19
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-6d2bb1ed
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
  kind: PersistentVolumeClaim
  metadata:
    creationTimestamp: "2026-12-31T20:12:12Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: undo-unbound
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-undo-unbound-0
    namespace: $NAMESPACE
    uid: 9d6e411f-ec23-423e-b617-7f0ef426681e
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
  status:
    phase: Pending
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:12:08Z"
    name: undo-unbound
    namespace: $NAMESPACE
    uid: 0cced472-238d-4866-b1f4-4da13ffa8e5f
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:12:12Z"
    labels:
      app: undo-unbound
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: undo-unbound-5cb8c8c8c7
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Draining
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: undo-unbound-0
    name: undo-unbound-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: undo-unbound
      uid: 0cced472-238d-4866-b1f4-4da13ffa8e5f
    uid: 22f6874e-ed48-4647-9466-8402c2e6a20d
  spec: {}
  status:
    phase: Pending
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:12:08Z"
    name: undo-unbound
    namespace: $NAMESPACE
    uid: 86d6c51b-9cb9-48aa-8f82-ba716a2621ea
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
        app: undo-unbound
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2026-12-31T20:12:08Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:12:08Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:12:08Z"
      message: ""
      observedGeneration: 1
      reason: WithinBudget
      status: "True"
      type: BudgetAvailable
    maxUnavailable: 2
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: undo-unbound-0-542a1184
      pod: undo-unbound-0
      uid: 48097e75-4104-4d41-89b7-e5dbaaeaaec3
    - operation: undo-unbound-0-ad45ef3c
      pod: undo-unbound-0
      uid: 189e734d-c955-43c5-b5d9-f3c46ee60672
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:12:10Z"
    finalizers:
    - reseat.dev/operation
    name: undo-unbound-0-542a1184
    namespace: $NAMESPACE
    uid: 48097e75-4104-4d41-89b7-e5dbaaeaaec3
  spec:
    action: Replace
    cancel: false
    pod: undo-unbound-0
    podUID: 5d81d334-1044-4c53-9731-cbcd04fce66b
    trigger: Request
  status:
    claims:
    - name: data-undo-unbound-0
      uid: 6d2bb1ed-11fa-4ff9-9f4c-0d739e54cc19
      volume:
        name: $NAMESPACE-pv-6d2bb1ed
        uid: 8392f464-8e8f-45b2-a47e-a81bab57bd16
    committedAt: "2026-12-31T20:12:11.891136568Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:12:11Z"
      message: ""
      observedGeneration: 1
      reason: Recovering
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:12:10Z"
      message: "the successor undo-unbound-0 has no node: 0/3 nodes are available: 3 node(s) were unschedulable. no new claims to deallocate, preemption: 0/3 nodes are available: 3 Preemption is not helpful for scheduling."
      observedGeneration: 1
      reason: SuccessorNotReady
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    drainedAt: "2026-12-31T20:12:10.740635454Z"
    keepUntil: "2027-01-01T20:12:11.891136568Z"
    message: "the successor undo-unbound-0 has no node: 0/3 nodes are available: 3 node(s) were unschedulable. no new claims to deallocate, preemption: 0/3 nodes are available: 3 Preemption is not helpful for scheduling."
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: undo-unbound
      uid: 0cced472-238d-4866-b1f4-4da13ffa8e5f
    phase: Recovering
    phaseSince: "2026-12-31T20:12:12.714359418Z"
    policy: undo-unbound
    reason: SuccessorNotReady
    successor:
      name: undo-unbound-0
      uid: 22f6874e-ed48-4647-9466-8402c2e6a20d
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:12:13Z"
    finalizers:
    - reseat.dev/operation
    name: undo-unbound-0-ad45ef3c
    namespace: $NAMESPACE
    uid: 189e734d-c955-43c5-b5d9-f3c46ee60672
  spec:
    action: Restore
    cancel: false
    pod: undo-unbound-0
    podUID: 22f6874e-ed48-4647-9466-8402c2e6a20d
    trigger: Request
  status:
    claims:
    - name: data-undo-unbound-0
      restore:
        name: $NAMESPACE-pv-6d2bb1ed
        uid: 8392f464-8e8f-45b2-a47e-a81bab57bd16
      uid: 9d6e411f-ec23-423e-b617-7f0ef426681e
    committedAt: "2026-12-31T20:12:14.814247405Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:12:14Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:12:13Z"
      message: removing data-undo-unbound-0, then pod undo-unbound-0
      observedGeneration: 1
      reason: Committed
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    drainedAt: "2026-12-31T20:12:13.768113248Z"
    keepUntil: "2027-01-01T20:12:14.814247405Z"
    message: removing data-undo-unbound-0, then pod undo-unbound-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: undo-unbound
      uid: 0cced472-238d-4866-b1f4-4da13ffa8e5f
    phase: Removing
    phaseSince: "2026-12-31T20:12:14.814247405Z"
    policy: undo-unbound
    reason: Committed
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:07Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: d51b49f6-68ab-48d0-a33e-316dd91d61fd
  spec:
    unschedulable: true
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:07Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 903b196e-a319-4ece-9c9f-07338aa07e8b
  spec:
    unschedulable: true
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:07Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 804e0e5f-f445-4af8-8bf6-175808ff8ea5
  spec:
    unschedulable: true
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:12:07Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 9623db38-b0c7-435f-92a2-66ffd263f016
