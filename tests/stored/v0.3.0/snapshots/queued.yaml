capturedAt: "2027-01-01T06:50:40.255181279Z"
files:
  $NAMESPACE-pv-5da9d616:
    name: queued-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
    creationTimestamp: "2027-01-01T06:50:36Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-5da9d616
    uid: 350641b0-9de0-47bf-85ff-83d0fe4d3cda
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-queued-0
      namespace: $NAMESPACE
      uid: 5da9d616-e5e4-4a9e-a783-409d705a01f5
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-5da9d616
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
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-0
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-01T06:50:36Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: queued
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-queued-0
    namespace: $NAMESPACE
    uid: 5da9d616-e5e4-4a9e-a783-409d705a01f5
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-5da9d616
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-01T06:50:36Z"
    name: queued
    namespace: $NAMESPACE
    uid: a7ed2a30-dac9-4598-b5eb-c7c1355d0983
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-01T06:50:36Z"
    labels:
      app: queued
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: queued-5856dd454c
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: queued-0
    name: queued-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: queued
      uid: a7ed2a30-dac9-4598-b5eb-c7c1355d0983
    uid: 9a7c16da-b27b-4a52-8517-3c15a8dc3b66
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-01T06:50:36Z"
    name: queued
    namespace: $NAMESPACE
    uid: 15f4f1f4-7d8c-4da5-9b95-d5864dfac4e7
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
        app: queued
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-01T06:50:36Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-01T06:50:36Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-01T06:50:37Z"
      message: ""
      observedGeneration: 1
      reason: WithinBudget
      status: "True"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-01T06:50:38Z"
    finalizers:
    - reseat.dev/operation
    name: queued-0-5052dd86
    namespace: $NAMESPACE
    uid: e2c4444f-fd7a-4eb7-83bf-8d83f029dbd3
  spec:
    action: Move
    cancel: false
    pod: queued-0
    podUID: 9a7c16da-b27b-4a52-8517-3c15a8dc3b66
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - name: data-queued-0
      uid: 5da9d616-e5e4-4a9e-a783-409d705a01f5
      volume:
        name: $NAMESPACE-pv-5da9d616
        uid: 350641b0-9de0-47bf-85ff-83d0fe4d3cda
    conditions:
    - lastTransitionTime: "2027-01-01T06:50:38Z"
      message: ""
      observedGeneration: 1
      reason: Queued
      status: "False"
      type: Committed
    - lastTransitionTime: "2027-01-01T06:50:38Z"
      message: Move of pod queued-0 under policy queued, asked for by admin
      observedGeneration: 1
      reason: Opened
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    message: Move of pod queued-0 under policy queued, asked for by admin
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: queued
      uid: a7ed2a30-dac9-4598-b5eb-c7c1355d0983
    phase: Queued
    phaseSince: "2027-01-01T06:50:38.158638321Z"
    policy: queued
    reason: Opened
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:50:33Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: d9e846d9-4402-43a3-a6fe-bed17ecb7acc
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:50:33Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: efb2fad1-6b58-48c4-8c76-90a6315c3c26
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:50:33Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 7135f239-5226-4028-8273-354a33e15a3b
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-01T06:50:33Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 07938f14-2c44-4c1e-b0e2-db9d3f51b0da
