capturedAt: "2026-12-31T20:12:59.928409934Z"
files:
  $NAMESPACE-pv-66a69578:
    late: written while stopping
    name: rolling-back-0
  $NAMESPACE-pv-f7f39cf3:
    name: rolling-back-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:12:56.878179477Z"
      reseat.dev/machine: machine-$NAMESPACE-node-1/9bb43e8e-9764-4dea-800e-c7a1875bf272
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:12:56.878179477Z"
      reseat.dev/replaced-by: f4ff4798-718e-42ab-b9de-e490c7fea27b
      reseat.dev/replaced-claim: 66a69578-1f21-41a5-b478-96263a4665eb
      reseat.dev/replaced-from: $NAMESPACE/data-rolling-back-0
      reseat.dev/replaced-namespace: 889e3119-dfc0-4cae-a987-68e31a56cba7
      reseat.dev/replaced-replica: "{\"pod\":\"rolling-back-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"rolling-back\",\"uid\":\"e37686f9-600b-4d17-9020-038b6894cc7c\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-together: data-rolling-back-0
    creationTimestamp: "2026-12-31T20:12:52Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-66a69578
    uid: f9d7f54c-9bf9-4072-be62-102b2775e286
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-rolling-back-0
      namespace: $NAMESPACE
      uid: 66a69578-1f21-41a5-b478-96263a4665eb
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-66a69578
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
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: f4ff4798-718e-42ab-b9de-e490c7fea27b/f7f39cf3-bdbf-4484-8eba-a429f684f0a8
    creationTimestamp: "2026-12-31T20:12:54Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-f7f39cf3
    uid: 7bf6b0d7-abed-4c84-9ac2-928758eb7895
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-rolling-back-0-e3227112
      namespace: $NAMESPACE
      uid: f7f39cf3-bdbf-4484-8eba-a429f684f0a8
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-f7f39cf3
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
      volume.kubernetes.io/selected-node: $NAMESPACE-node-1
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:12:52Z"
    deletionTimestamp: "2026-12-31T20:12:57Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - reseat.dev/hand-over
    labels:
      app: rolling-back
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-rolling-back-0
    namespace: $NAMESPACE
    uid: 66a69578-1f21-41a5-b478-96263a4665eb
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-66a69578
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
    creationTimestamp: "2026-12-31T20:12:54Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-rolling-back-0-e3227112
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: rolling-back-0-6fde05b6
      uid: f4ff4798-718e-42ab-b9de-e490c7fea27b
    uid: f7f39cf3-bdbf-4484-8eba-a429f684f0a8
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-f7f39cf3
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:12:52Z"
    name: rolling-back
    namespace: $NAMESPACE
    uid: e37686f9-600b-4d17-9020-038b6894cc7c
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:12:54Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-rolling-back-0-afd534bc
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: rolling-back-0-6fde05b6
      uid: f4ff4798-718e-42ab-b9de-e490c7fea27b
    uid: dd462e98-e3ba-44b1-8539-8501fb23c6a4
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
              - $NAMESPACE-node-2
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - receive
      - --operation=f4ff4798-718e-42ab-b9de-e490c7fea27b
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-rolling-back-0=/volumes/0
      - >-
        --controller-key=9c562558815e6d4fde77c23f5594ebb20f5acae3453c0dd18f26d213cf4d07b4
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
        claimName: reseat-staging-data-rolling-back-0-e3227112
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:12:54Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-rolling-back-0-1425602a
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: rolling-back-0-6fde05b6
      uid: f4ff4798-718e-42ab-b9de-e490c7fea27b
    uid: f6fb9107-65a6-46d2-9bc1-4ec584f83b0a
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=f4ff4798-718e-42ab-b9de-e490c7fea27b
      - --listen=$(POD_IP)
      - --volume=data-rolling-back-0=/volumes/0
      - >-
        --controller-key=9c562558815e6d4fde77c23f5594ebb20f5acae3453c0dd18f26d213cf4d07b4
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
    nodeName: $NAMESPACE-node-1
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
        claimName: data-rolling-back-0
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:12:52Z"
    deletionTimestamp: "2026-12-31T20:12:57Z"
    finalizers:
    - reseat.dev/hand-over
    labels:
      app: rolling-back
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: rolling-back-554d5bc84f
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Removing
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: rolling-back-0
    name: rolling-back-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: rolling-back
      uid: e37686f9-600b-4d17-9020-038b6894cc7c
    uid: e7dfd7b4-3960-4be8-8ace-808aef27aea9
  spec:
    nodeName: $NAMESPACE-node-1
  status:
    phase: Succeeded
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:12:52Z"
    name: rolling-back
    namespace: $NAMESPACE
    uid: 5fc3e645-cd96-43df-afa7-80918a7f4c94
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
        app: rolling-back
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2026-12-31T20:12:52Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:12:52Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:12:55Z"
      message: rolling-back-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: rolling-back-0-6fde05b6
      pod: rolling-back-0
      uid: f4ff4798-718e-42ab-b9de-e490c7fea27b
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:12:53Z"
    finalizers:
    - reseat.dev/operation
    name: rolling-back-0-6fde05b6
    namespace: $NAMESPACE
    uid: f4ff4798-718e-42ab-b9de-e490c7fea27b
  spec:
    action: Move
    cancel: true
    pod: rolling-back-0
    podUID: e7dfd7b4-3960-4be8-8ace-808aef27aea9
    requestedBy: admin
    trigger: Request
  status:
    cause: it was cancelled
    claims:
    - name: data-rolling-back-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: rolling-back
          name: data-rolling-back-0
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
          volumeName: $NAMESPACE-pv-66a69578
      restore:
        name: $NAMESPACE-pv-66a69578
        uid: f9d7f54c-9bf9-4072-be62-102b2775e286
      uid: 66a69578-1f21-41a5-b478-96263a4665eb
      volume:
        name: $NAMESPACE-pv-66a69578
        uid: f9d7f54c-9bf9-4072-be62-102b2775e286
    committedAt: "2026-12-31T20:12:56.878179477Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:12:56Z"
      message: ""
      observedGeneration: 2
      reason: RollingBack
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:12:53Z"
      message: it was cancelled; the deleted claims get their old volumes back
      observedGeneration: 2
      reason: RolledBack
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      done: true
      doneBytes: 14
      failures: 0
      files: 2
      from: $NAMESPACE-node-1
      last: false
      mode: Live
      paired: true
      pass: 1
      passMillis: 102
      passSentBytes: 14
      passes: 1
      previousSentBytes: 0
      sentBytes: 14
      stoppedAt: "2026-12-31T20:12:57.225517311Z"
      to: $NAMESPACE-node-0
      totalBytes: 14
      updatedAt: "2026-12-31T20:12:57.225517311Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2026-12-31T20:12:55.580249914Z"
    keepUntil: "2027-01-01T20:12:56.878179477Z"
    message: it was cancelled; the deleted claims get their old volumes back
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: rolling-back
      uid: e37686f9-600b-4d17-9020-038b6894cc7c
    phase: RollingBack
    phaseSince: "2026-12-31T20:12:57.750958546Z"
    policy: rolling-back
    reason: RolledBack
    rolledBack: true
    terms:
      selector:
        matchLabels:
          app: rolling-back
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:50Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: f2fd8197-6b3e-4948-8308-058cea61fbe5
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:50Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 9bb43e8e-9764-4dea-800e-c7a1875bf272
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:50Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 837d382a-8f8d-43bc-a684-cde97fbad23c
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:12:50Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 889e3119-dfc0-4cae-a987-68e31a56cba7
