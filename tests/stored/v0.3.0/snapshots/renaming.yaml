capturedAt: "2027-01-02T10:10:27.250300883Z"
files:
  $NAMESPACE-pv-bdcb0de9:
    name: renaming-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/rename: "{\"name\":\"data-renaming-0\",\"namespace\":\"$NAMESPACE\",\"to\":{\"apiVersion\":\"v1\",\"kind\":\"PersistentVolumeClaim\",\"metadata\":{\"annotations\":{\"reseat.dev/renamed-from\":\"$NAMESPACE/data-renaming-0\"},\"labels\":{\"app\":\"renaming\"},\"name\":\"new\",\"namespace\":\"$NAMESPACE\"},\"spec\":{\"accessModes\":[\"ReadWriteOnce\"],\"resources\":{\"requests\":{\"storage\":\"1Gi\"}},\"storageClassName\":\"$NAMESPACE\",\"volumeMode\":\"Filesystem\",\"volumeName\":\"$NAMESPACE-pv-bdcb0de9\"}},\"uid\":\"bdcb0de9-c10a-4d6f-9fab-716de38d9ada\"}"
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-02T10:10:23Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-bdcb0de9
    uid: c2aa75e5-ed2e-4814-98b6-4fba7ea73ff0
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
      uid: bdcb0de9-c10a-4d6f-9fab-716de38d9ada
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-bdcb0de9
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
    creationTimestamp: "2027-01-02T10:10:23Z"
    deletionTimestamp: "2027-01-02T10:10:25Z"
    finalizers:
    - reseat.dev/rename
    labels:
      app: renaming
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-renaming-0
    namespace: $NAMESPACE
    uid: bdcb0de9-c10a-4d6f-9fab-716de38d9ada
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-bdcb0de9
  status:
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      reseat.dev/renamed-from: $NAMESPACE/data-renaming-0
    creationTimestamp: "2027-01-02T10:10:25Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: renaming
    name: new
    namespace: $NAMESPACE
    uid: ff988350-000c-47a5-a966-5245ee379a7c
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-bdcb0de9
  status:
    phase: Pending
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:10:23Z"
    name: renaming
    namespace: $NAMESPACE
    uid: 6f970313-8cec-41c5-8b22-5719132a5d7a
  spec:
    replicas: 0
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:10:23Z"
    name: renaming
    namespace: $NAMESPACE
    uid: d482ca73-ef7c-4acc-b0cb-dc1b04d2059d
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
    - lastTransitionTime: "2027-01-02T10:10:23Z"
      message: the selector matches no replica
      observedGeneration: 1
      reason: NoPods
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:10:23Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:10:24Z"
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
    creationTimestamp: "2027-01-02T10:10:22Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 50d22618-1567-4263-a6d1-7b22ef9690f8
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:10:22Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 83937942-5d5a-4d4d-b73a-998a2270c861
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:10:22Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: ba9bec31-febb-4bba-9bf8-0c084514e5a9
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:10:22Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: a18f7e98-29f0-4ff2-a85d-3c54ba09bb76
