capturedAt: "2026-12-31T20:12:16.648184063Z"
files:
  $NAMESPACE-pv-2b2d522f: {}
  $NAMESPACE-pv-3d468475:
    name: cold-last-pass-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: d20ffbff-a7a1-4d64-9a42-bcc7a14ae3ce/2b2d522f-811c-4053-8d46-8c84c6ca90ef
    creationTimestamp: "2026-12-31T20:12:09Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-2b2d522f
    uid: a11e4454-cdfd-498a-a118-e111c6ff9adf
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-cold-last-pass-0-a95c651d
      namespace: $NAMESPACE
      uid: 2b2d522f-811c-4053-8d46-8c84c6ca90ef
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-2b2d522f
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
      reseat.dev/keep-until: "2027-01-01T20:12:12.602273011Z"
      reseat.dev/machine: machine-$NAMESPACE-node-2/a15f5099-90e6-4069-a81c-c6634a8fdf70
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:12:12.602273011Z"
      reseat.dev/replaced-by: d20ffbff-a7a1-4d64-9a42-bcc7a14ae3ce
      reseat.dev/replaced-claim: 3d468475-8a32-4765-b3ef-fe09f71f26c0
      reseat.dev/replaced-from: $NAMESPACE/data-cold-last-pass-0
      reseat.dev/replaced-namespace: 0a9533f4-152d-49ca-8807-405aa0527b06
      reseat.dev/replaced-replica: "{\"pod\":\"cold-last-pass-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"cold-last-pass\",\"uid\":\"6f7bb453-ae9f-4669-a822-27ce4fbcb22a\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-together: data-cold-last-pass-0
      reseat.dev/reserved-by: d20ffbff-a7a1-4d64-9a42-bcc7a14ae3ce
    creationTimestamp: "2026-12-31T20:12:06Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-3d468475
    uid: 5a4c8bcf-a47f-4ac6-92f4-c65f637d3383
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-source-data-cold-last-pass-0-b4fd9239
      namespace: $NAMESPACE
      resourceVersion: "901"
      uid: f62161b6-c7a5-48cc-8ec2-0128b907844f
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-3d468475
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
    creationTimestamp: "2026-12-31T20:12:06Z"
    deletionTimestamp: "2026-12-31T20:12:13Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - reseat.dev/hand-over
    labels:
      app: cold-last-pass
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-cold-last-pass-0
    namespace: $NAMESPACE
    uid: 3d468475-8a32-4765-b3ef-fe09f71f26c0
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-3d468475
  status:
    phase: Lost
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
    creationTimestamp: "2026-12-31T20:12:13Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: source
    name: reseat-source-data-cold-last-pass-0-b4fd9239
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: cold-last-pass-0-feed1cdc
      uid: d20ffbff-a7a1-4d64-9a42-bcc7a14ae3ce
    uid: f62161b6-c7a5-48cc-8ec2-0128b907844f
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-3d468475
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
    creationTimestamp: "2026-12-31T20:12:09Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-cold-last-pass-0-a95c651d
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: cold-last-pass-0-feed1cdc
      uid: d20ffbff-a7a1-4d64-9a42-bcc7a14ae3ce
    uid: 2b2d522f-811c-4053-8d46-8c84c6ca90ef
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-2b2d522f
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:12:06Z"
    name: cold-last-pass
    namespace: $NAMESPACE
    uid: 6f7bb453-ae9f-4669-a822-27ce4fbcb22a
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:12:06Z"
    deletionTimestamp: "2026-12-31T20:12:13Z"
    finalizers:
    - reseat.dev/hand-over
    labels:
      app: cold-last-pass
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: cold-last-pass-6865657976
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Removing
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: cold-last-pass-0
    name: cold-last-pass-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: cold-last-pass
      uid: 6f7bb453-ae9f-4669-a822-27ce4fbcb22a
    uid: a3a6ba20-8332-47ce-989a-a3b27c8dd1a6
  spec:
    nodeName: $NAMESPACE-node-2
  status:
    phase: Succeeded
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:12:09Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-cold-last-pass-0-51e572b4
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: cold-last-pass-0-feed1cdc
      uid: d20ffbff-a7a1-4d64-9a42-bcc7a14ae3ce
    uid: 0d056855-8aa0-493e-89f4-0c95945486d8
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - $NAMESPACE-node-0
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - $NAMESPACE-node-1
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - receive
      - --operation=d20ffbff-a7a1-4d64-9a42-bcc7a14ae3ce
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-cold-last-pass-0=/volumes/0
      - >-
        --controller-key=2e2f9168826505d264097ad60dd1925d5814391d0904933ca58353c074bf761b
      env:
      - name: POD_IP
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: status.podIP
      image: reseat:under-test
      imagePullPolicy: IfNotPresent
      name: mover
      resources:
        limits:
          memory: 1Gi
        requests:
          cpu: 10m
          memory: 64Mi
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          add:
          - CHOWN
          - DAC_OVERRIDE
          - FOWNER
          - FSETID
          - SETFCAP
          - MKNOD
          drop:
          - ALL
        readOnlyRootFilesystem: true
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
      - mountPath: /volumes/0
        name: volume-0
    dnsPolicy: ClusterFirst
    enableServiceLinks: false
    nodeName: $NAMESPACE-node-0
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext:
      runAsGroup: 0
      runAsNonRoot: false
      runAsUser: 0
      seccompProfile:
        type: RuntimeDefault
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 5
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: volume-0
      persistentVolumeClaim:
        claimName: reseat-staging-data-cold-last-pass-0-a95c651d
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:12:13Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-cold-last-pass-0-a779bc93
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: cold-last-pass-0-feed1cdc
      uid: d20ffbff-a7a1-4d64-9a42-bcc7a14ae3ce
    uid: 51443340-15dd-49be-a1c6-b8969f88b7ca
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=d20ffbff-a7a1-4d64-9a42-bcc7a14ae3ce
      - --listen=$(POD_IP)
      - --volume=data-cold-last-pass-0=/volumes/0
      - >-
        --controller-key=2e2f9168826505d264097ad60dd1925d5814391d0904933ca58353c074bf761b
      env:
      - name: POD_IP
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: status.podIP
      image: reseat:under-test
      imagePullPolicy: IfNotPresent
      name: mover
      resources:
        limits:
          memory: 1Gi
        requests:
          cpu: 10m
          memory: 64Mi
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          add:
          - DAC_OVERRIDE
          drop:
          - ALL
        readOnlyRootFilesystem: true
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
      - mountPath: /volumes/0
        name: volume-0
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: false
    nodeName: $NAMESPACE-node-2
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext:
      runAsGroup: 0
      runAsNonRoot: false
      runAsUser: 0
      seccompProfile:
        type: RuntimeDefault
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 5
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: volume-0
      persistentVolumeClaim:
        claimName: reseat-source-data-cold-last-pass-0-b4fd9239
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:12:06Z"
    name: cold-last-pass
    namespace: $NAMESPACE
    uid: 9b5f2e44-dd6a-4f66-ba9a-e6f24ef8a1b0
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
        app: cold-last-pass
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2026-12-31T20:12:06Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:12:06Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:12:10Z"
      message: cold-last-pass-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: cold-last-pass-0-feed1cdc
      pod: cold-last-pass-0
      uid: d20ffbff-a7a1-4d64-9a42-bcc7a14ae3ce
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:12:08Z"
    finalizers:
    - reseat.dev/operation
    name: cold-last-pass-0-feed1cdc
    namespace: $NAMESPACE
    uid: d20ffbff-a7a1-4d64-9a42-bcc7a14ae3ce
  spec:
    action: Move
    cancel: false
    cold: true
    pod: cold-last-pass-0
    podUID: a3a6ba20-8332-47ce-989a-a3b27c8dd1a6
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-2b2d522f
        uid: a11e4454-cdfd-498a-a118-e111c6ff9adf
      name: data-cold-last-pass-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: cold-last-pass
          name: data-cold-last-pass-0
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
          volumeName: $NAMESPACE-pv-2b2d522f
      uid: 3d468475-8a32-4765-b3ef-fe09f71f26c0
      volume:
        name: $NAMESPACE-pv-3d468475
        uid: 5a4c8bcf-a47f-4ac6-92f4-c65f637d3383
    committedAt: "2026-12-31T20:12:12.602273011Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:12:12Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:12:09Z"
      message: copying to node $NAMESPACE-node-0 what is left, and verifying
      observedGeneration: 1
      reason: LastPass
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      done: false
      doneBytes: 0
      failures: 0
      files: 0
      from: $NAMESPACE-node-2
      last: true
      mode: Cold
      paired: true
      pass: 1
      passMillis: 0
      passSentBytes: 0
      passes: 0
      previousSentBytes: 0
      sentBytes: 0
      stoppedAt: "2026-12-31T20:12:13.402930056Z"
      to: $NAMESPACE-node-0
      totalBytes: 0
      updatedAt: "2026-12-31T20:12:14.134506042Z"
      warm: true
      written: false
    downAtCommit: []
    drainedAt: "2026-12-31T20:12:10.980139883Z"
    keepUntil: "2027-01-01T20:12:12.602273011Z"
    message: copying to node $NAMESPACE-node-0 what is left, and verifying
    node: $NAMESPACE-node-2
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: cold-last-pass
      uid: 6f7bb453-ae9f-4669-a822-27ce4fbcb22a
    phase: Removing
    phaseSince: "2026-12-31T20:12:12.602273011Z"
    policy: cold-last-pass
    reason: LastPass
    terms:
      selector:
        matchLabels:
          app: cold-last-pass
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:04Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 6ef830ac-4bd6-440a-9877-2ef878028f71
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:04Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 52b6d14d-6c72-4d91-93f7-2b2c6171ba54
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:04Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: a15f5099-90e6-4069-a81c-c6634a8fdf70
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:12:04Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 0a9533f4-152d-49ca-8807-405aa0527b06
