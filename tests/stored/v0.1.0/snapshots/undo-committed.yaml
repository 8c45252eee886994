capturedAt: "2026-12-31T20:11:37.697395199Z"
files:
  $NAMESPACE-pv-84b92832:
    name: undo-committed-0
  $NAMESPACE-pv-a0c7b5b8: {}
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:11:30.364970919Z"
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:11:30.364970919Z"
      reseat.dev/replaced-by: 37f6f5ae-cac6-48e2-94b7-1eee408e6286
      reseat.dev/replaced-claim: 84b92832-afe3-4ed8-9614-c4e9b70f078c
      reseat.dev/replaced-together: data-undo-committed-0
    creationTimestamp: "2026-12-31T20:11:27Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-84b92832
    uid: 7023b23c-58d7-4110-ab5e-834dd0cec202
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-undo-committed-0
      namespace: $NAMESPACE
      uid: 84b92832-afe3-4ed8-9614-c4e9b70f078c
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-84b92832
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
    creationTimestamp: "2026-12-31T20:11:31Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-a0c7b5b8
    uid: c19ce55f-d552-4e40-8526-b13b23dd92e6
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-undo-committed-0
      namespace: $NAMESPACE
      uid: a0c7b5b8-9b49-4797-8f7a-16fe1ca7ace7
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-a0c7b5b8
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
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-1
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:11:31Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: undo-committed
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-undo-committed-0
    namespace: $NAMESPACE
    uid: a0c7b5b8-9b49-4797-8f7a-16fe1ca7ace7
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-a0c7b5b8
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:11:26Z"
    name: undo-committed
    namespace: $NAMESPACE
    uid: be020bcc-cbf5-4769-8aff-5fe919802982
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:11:31Z"
    labels:
      app: undo-committed
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: undo-committed-7cf8bc577b
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Draining
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: undo-committed-0
    name: undo-committed-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: undo-committed
      uid: be020bcc-cbf5-4769-8aff-5fe919802982
    uid: 212d8992-11c5-49ec-976f-34cb28469794
  spec:
    nodeName: $NAMESPACE-node-1
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:11:26Z"
    name: undo-committed
    namespace: $NAMESPACE
    uid: 4fde37c8-616d-4b68-bb60-7fc98ade180f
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
        app: undo-committed
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:26Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:11:26Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:11:26Z"
      message: ""
      observedGeneration: 1
      reason: WithinBudget
      status: "True"
      type: BudgetAvailable
    maxUnavailable: 2
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: undo-committed-0-1dd4d7da
      pod: undo-committed-0
      uid: 2181db93-08f0-4809-b2d8-e75e99f12111
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:11:34Z"
    finalizers:
    - reseat.dev/operation
    name: undo-committed-0-1dd4d7da
    namespace: $NAMESPACE
    uid: 2181db93-08f0-4809-b2d8-e75e99f12111
  spec:
    action: Restore
    cancel: false
    pod: undo-committed-0
    podUID: 212d8992-11c5-49ec-976f-34cb28469794
    trigger: Request
  status:
    claims:
    - name: data-undo-committed-0
      restore:
        name: $NAMESPACE-pv-84b92832
        uid: 7023b23c-58d7-4110-ab5e-834dd0cec202
      uid: a0c7b5b8-9b49-4797-8f7a-16fe1ca7ace7
      volume:
        name: $NAMESPACE-pv-a0c7b5b8
        uid: c19ce55f-d552-4e40-8526-b13b23dd92e6
    committedAt: "2026-12-31T20:11:35.431478784Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:35Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:11:34Z"
      message: removing data-undo-committed-0, then pod undo-committed-0
      observedGeneration: 1
      reason: Committed
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    drainedAt: "2026-12-31T20:11:34.333022831Z"
    keepUntil: "2027-01-01T20:11:35.431478784Z"
    message: removing data-undo-committed-0, then pod undo-committed-0
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: undo-committed
      uid: be020bcc-cbf5-4769-8aff-5fe919802982
    phase: Removing
    phaseSince: "2026-12-31T20:11:35.431478784Z"
    policy: undo-committed
    reason: Committed
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:11:28Z"
    name: undo-committed-0-232af31d
    namespace: $NAMESPACE
    uid: 37f6f5ae-cac6-48e2-94b7-1eee408e6286
  spec:
    action: Replace
    cancel: false
    pod: undo-committed-0
    podUID: b531d9c2-589e-4c89-980d-e97074aee4f6
    trigger: Request
  status:
    claims:
    - name: data-undo-committed-0
      uid: 84b92832-afe3-4ed8-9614-c4e9b70f078c
      volume:
        name: $NAMESPACE-pv-84b92832
        uid: 7023b23c-58d7-4110-ab5e-834dd0cec202
    committedAt: "2026-12-31T20:11:30.364970919Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:30Z"
      message: ""
      observedGeneration: 1
      reason: Succeeded
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:11:33Z"
      message: pod undo-committed-0 is Ready
      observedGeneration: 1
      reason: Completed
      status: "True"
      type: Complete
    controllerId: $NAMESPACE
    drainedAt: "2026-12-31T20:11:29.137596271Z"
    keepUntil: "2027-01-01T20:11:30.364970919Z"
    message: pod undo-committed-0 is Ready
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: undo-committed
      uid: be020bcc-cbf5-4769-8aff-5fe919802982
    phase: Succeeded
    phaseSince: "2026-12-31T20:11:33.370798025Z"
    policy: undo-committed
    reason: Completed
    successor:
      name: undo-committed-0
      readySince: "2026-12-31T20:11:32.334503162Z"
      uid: 212d8992-11c5-49ec-976f-34cb28469794
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:25Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: b9182a1c-3449-4f5c-8917-fd44d3928be1
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:25Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: a985cbef-ed51-4785-aa12-36d7eb9640e4
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:25Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 875ba525-1ece-4d9a-9fbf-951f027e1b53
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:11:25Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: d5de5bda-3f2e-41a0-9b06-a77f192fd73e
