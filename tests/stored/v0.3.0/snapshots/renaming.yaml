capturedAt: "2027-01-01T06:52:43.328410075Z"
files:
  $NAMESPACE-pv-dcb49877:
    name: renaming-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/rename: "{\"name\":\"data-renaming-0\",\"namespace\":\"$NAMESPACE\",\"to\":{\"apiVersion\":\"v1\",\"kind\":\"PersistentVolumeClaim\",\"metadata\":{\"annotations\":{\"reseat.dev/renamed-from\":\"$NAMESPACE/data-renaming-0\"},\"labels\":{\"app\":\"renaming\"},\"name\":\"new\",\"namespace\":\"$NAMESPACE\"},\"spec\":{\"accessModes\":[\"ReadWriteOnce\"],\"resources\":{\"requests\":{\"storage\":\"1Gi\"}},\"storageClassName\":\"$NAMESPACE\",\"volumeMode\":\"Filesystem\",\"volumeName\":\"$NAMESPACE-pv-dcb49877\"}},\"uid\":\"dcb49877-7993-4707-a0fe-0749293df096\"}"
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-01T06:52:39Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-dcb49877
    uid: f1af1cf8-f1e1-40b1-a503-9e8e43d51836
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-renaming-0
      namespace: $NAMESPACE
      uid: dcb49877-7993-4707-a0fe-0749293df096
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-dcb49877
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
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-2
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-01T06:52:39Z"
    deletionTimestamp: "2027-01-01T06:52:41Z"
    finalizers:
    - reseat.dev/rename
    labels:
      app: renaming
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-renaming-0
    namespace: $NAMESPACE
    uid: dcb49877-7993-4707-a0fe-0749293df096
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-dcb49877
  status:
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      reseat.dev/renamed-from: $NAMESPACE/data-renaming-0
    creationTimestamp: "2027-01-01T06:52:41Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: renaming
    name: new
    namespace: $NAMESPACE
    uid: 49c4be7b-f332-4284-9a0c-ceefc2a69e79
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-dcb49877
  status:
    phase: Pending
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-01T06:52:39Z"
    name: renaming
    namespace: $NAMESPACE
    uid: 0dc73233-d463-4575-907d-9d93b5be350a
  spec:
    replicas: 0
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-01T06:52:39Z"
    name: renaming
    namespace: $NAMESPACE
    uid: 24a1b73f-709d-4851-b0e5-626e7dda885f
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
        app: renaming
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2027-01-01T06:52:39Z"
      message: the selector matches no replica
      observedGeneration: 1
      reason: NoPods
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-01T06:52:39Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-01T06:52:40Z"
      message: ""
      observedGeneration: 1
      reason: WithinBudget
      status: "True"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 0
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:52:38Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: f53d3cc1-16d3-4c75-9e9e-baeb29149a58
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:52:38Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 16e7acf5-78e4-4ea8-b6b7-5ce65237ad77
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:52:38Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: bfb7a260-0da4-4280-84e9-2b66c887422c
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-01T06:52:38Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 72311256-ba09-482d-a075-f3dcfba42da8
