capturedAt: "2027-01-01T06:51:56.368747807Z"
files:
  $NAMESPACE-pv-16983471:
    late: written while stopping
    name: rolling-back-0
  $NAMESPACE-pv-f5b51c93:
    name: rolling-back-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-02T06:51:53.808342314Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/500b34b8-7d4b-4596-9ea9-b33980d2305f
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-01T06:51:53.808342314Z"
      reseat.dev/replaced-by: 13ca9250-4d08-4ddf-88c7-1cf8e9763814
      reseat.dev/replaced-claim: 16983471-620b-4e44-8cb4-60f6d94d7c22
      reseat.dev/replaced-from: $NAMESPACE/data-rolling-back-0
      reseat.dev/replaced-namespace: 8523b5f3-2b11-4dab-bd40-dd01cd6635b7
      reseat.dev/replaced-replica: "{\"pod\":\"rolling-back-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"rolling-back\",\"uid\":\"4fece441-7709-4965-8d25-80ab6bf57274\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-rolling-back-0
    creationTimestamp: "2027-01-01T06:51:49Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-16983471
    uid: 49286b6e-2ccc-49ec-b993-77a5f8cd7023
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
      uid: 16983471-620b-4e44-8cb4-60f6d94d7c22
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-16983471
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
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: 13ca9250-4d08-4ddf-88c7-1cf8e9763814/f5b51c93-727f-43cd-a898-70088cb97fe7
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-01T06:51:51Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-f5b51c93
    uid: 2f391841-60a9-40e2-b8da-37b48a661e50
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-rolling-back-0-8cb36685
      namespace: $NAMESPACE
      uid: f5b51c93-727f-43cd-a898-70088cb97fe7
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-f5b51c93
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
      volume.kubernetes.io/selected-node: $NAMESPACE-node-0
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-01T06:51:49Z"
    deletionTimestamp: "2027-01-01T06:51:53Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - reseat.dev/hand-over
    labels:
      app: rolling-back
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-rolling-back-0
    namespace: $NAMESPACE
    uid: 16983471-620b-4e44-8cb4-60f6d94d7c22
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-16983471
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
    creationTimestamp: "2027-01-01T06:51:51Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-rolling-back-0-8cb36685
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: rolling-back-0-e7623f4b
      uid: 13ca9250-4d08-4ddf-88c7-1cf8e9763814
    uid: f5b51c93-727f-43cd-a898-70088cb97fe7
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-f5b51c93
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-01T06:51:49Z"
    name: rolling-back
    namespace: $NAMESPACE
    uid: 4fece441-7709-4965-8d25-80ab6bf57274
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-01T06:51:51Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: 4fece441-7709-4965-8d25-80ab6bf57274
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-rolling-back-0-077bde5a
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: rolling-back-0-e7623f4b
      uid: 13ca9250-4d08-4ddf-88c7-1cf8e9763814
    uid: 154c3060-4c5f-4622-bf4b-7c8e2bebaa7d
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchExpressions:
            - key: kubernetes.io/os
              operator: NotIn
              values:
              - windows
      podAffinity: {}
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - podAffinityTerm:
            labelSelector:
              matchExpressions:
              - key: statefulset.kubernetes.io/pod-name
                operator: NotIn
                values:
                - rolling-back-0
              matchLabels:
                app: rolling-back
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 4fece441-7709-4965-8d25-80ab6bf57274
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 4fece441-7709-4965-8d25-80ab6bf57274
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 4fece441-7709-4965-8d25-80ab6bf57274
            topologyKey: topology.kubernetes.io/zone
          weight: 100
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels:
              app: rolling-back
              apps.kubernetes.io/pod-index: "0"
              controller-revision-hash: rolling-back-554d5bc84f
              statefulset.kubernetes.io/pod-name: rolling-back-0
          topologyKey: kubernetes.io/hostname
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - receive
      - --operation=13ca9250-4d08-4ddf-88c7-1cf8e9763814
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-rolling-back-0=/volumes/0
      - >-
        --controller-key=06458430b2e3c32fd2ef38e7c5468b2748052f8d41a9e048dbb5411d808a25f5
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
          cpu: "0"
          memory: "0"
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
    nodeName: $NAMESPACE-node-2
    nodeSelector:
      sandbox.test/fixture: $NAMESPACE
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext:
      fsGroupChangePolicy: OnRootMismatch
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
    topologySpreadConstraints:
    - labelSelector:
        matchExpressions:
        - key: statefulset.kubernetes.io/pod-name
          operator: NotIn
          values:
          - rolling-back-0
        matchLabels:
          app: rolling-back
      maxSkew: 3
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
    - labelSelector:
        matchExpressions:
        - key: statefulset.kubernetes.io/pod-name
          operator: NotIn
          values:
          - rolling-back-0
        matchLabels:
          app: rolling-back
      maxSkew: 5
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
    volumes:
    - name: volume-0
      persistentVolumeClaim:
        claimName: reseat-staging-data-rolling-back-0-8cb36685
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-01T06:51:51Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-rolling-back-0-66a7266e
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: rolling-back-0-e7623f4b
      uid: 13ca9250-4d08-4ddf-88c7-1cf8e9763814
    uid: ae79a1cc-84b0-4555-b42f-7c41d3b7fec2
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=13ca9250-4d08-4ddf-88c7-1cf8e9763814
      - --listen=$(POD_IP)
      - --volume=data-rolling-back-0=/volumes/0
      - >-
        --controller-key=06458430b2e3c32fd2ef38e7c5468b2748052f8d41a9e048dbb5411d808a25f5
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
          cpu: "0"
          memory: "0"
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
    nodeName: $NAMESPACE-node-0
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext:
      fsGroupChangePolicy: OnRootMismatch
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
    creationTimestamp: "2027-01-01T06:51:49Z"
    deletionTimestamp: "2027-01-01T06:51:54Z"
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
      uid: 4fece441-7709-4965-8d25-80ab6bf57274
    uid: cd0fc770-a93c-448d-beda-34c50494994c
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Succeeded
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-01T06:51:49Z"
    name: rolling-back
    namespace: $NAMESPACE
    uid: dbdf007d-c9f4-41f2-8aba-2434d3a95356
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
    - lastTransitionTime: "2027-01-01T06:51:49Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-01T06:51:49Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-01T06:51:52Z"
      message: rolling-back-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: rolling-back-0-e7623f4b
      pod: rolling-back-0
      uid: 13ca9250-4d08-4ddf-88c7-1cf8e9763814
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-01T06:51:50Z"
    finalizers:
    - reseat.dev/operation
    name: rolling-back-0-e7623f4b
    namespace: $NAMESPACE
    uid: 13ca9250-4d08-4ddf-88c7-1cf8e9763814
  spec:
    action: Move
    cancel: true
    pod: rolling-back-0
    podUID: cd0fc770-a93c-448d-beda-34c50494994c
    requestedBy: admin
    trigger: Request
  status:
    cause: it was cancelled
    claims:
    - copy:
        name: $NAMESPACE-pv-f5b51c93
        uid: 2f391841-60a9-40e2-b8da-37b48a661e50
      name: data-rolling-back-0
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
          volumeName: $NAMESPACE-pv-16983471
      restore:
        name: $NAMESPACE-pv-16983471
        uid: 49286b6e-2ccc-49ec-b993-77a5f8cd7023
      uid: 16983471-620b-4e44-8cb4-60f6d94d7c22
      volume:
        name: $NAMESPACE-pv-16983471
        uid: 49286b6e-2ccc-49ec-b993-77a5f8cd7023
    committedAt: "2027-01-01T06:51:53.808342314Z"
    conditions:
    - lastTransitionTime: "2027-01-01T06:51:53Z"
      message: ""
      observedGeneration: 2
      reason: RollingBack
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-01T06:51:50Z"
      message: it was cancelled; the deleted claims get their old volumes back
      observedGeneration: 2
      reason: RolledBack
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      afterHooks: true
      asRoot: true
      attempt: 0
      catchUpMillis: 58
      done: true
      doneBytes: 14
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: false
      mode: Live
      paired: true
      pass: 2
      passMillis: 58
      passSentBytes: 0
      passes: 2
      previousSentBytes: 14
      sentBytes: 14
      stoppedAt: "2027-01-01T06:51:54.012757895Z"
      to: $NAMESPACE-node-2
      totalBytes: 14
      updatedAt: "2027-01-01T06:51:54.012757895Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-01T06:51:52.654311051Z"
    fence:
    - claim: data-rolling-back-0
      volume: $NAMESPACE-pv-16983471
    keepUntil: "2027-01-02T06:51:53.808342314Z"
    message: it was cancelled; the deleted claims get their old volumes back
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: rolling-back
      uid: 4fece441-7709-4965-8d25-80ab6bf57274
    phase: RollingBack
    phaseSince: "2027-01-01T06:51:54.211786582Z"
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
    creationTimestamp: "2027-01-01T06:51:48Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 500b34b8-7d4b-4596-9ea9-b33980d2305f
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:48Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 7b5c535f-50f6-47c6-84da-973851500895
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:48Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: bef14b29-5520-4927-aee6-2a8797bda292
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-01T06:51:48Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 8523b5f3-2b11-4dab-bd40-dd01cd6635b7
