capturedAt: "2027-01-02T10:09:46.864446209Z"
files:
  $NAMESPACE-pv-2c567066:
    late: written while stopping
    name: rolling-back-0
  $NAMESPACE-pv-896b9bb9:
    name: rolling-back-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-03T10:09:44.077089621Z"
      reseat.dev/machine: machine-$NAMESPACE-node-1/8156598e-3349-421d-ab45-9537be5c3a7c
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-02T10:09:44.077089621Z"
      reseat.dev/replaced-by: 15890e48-bdcf-4a84-8c68-78fcaaf25298
      reseat.dev/replaced-claim: 2c567066-3b11-4189-82a6-db55d8a4e82e
      reseat.dev/replaced-from: $NAMESPACE/data-rolling-back-0
      reseat.dev/replaced-namespace: 746987ee-b4aa-4df1-8d7b-6c999eaa7103
      reseat.dev/replaced-replica: "{\"pod\":\"rolling-back-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"rolling-back\",\"uid\":\"8701397e-8abd-4123-aa2c-b24592346a52\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-rolling-back-0
    creationTimestamp: "2027-01-02T10:09:39Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-2c567066
    uid: e3938e23-a980-419f-a073-d4ca279b7489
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
      uid: 2c567066-3b11-4189-82a6-db55d8a4e82e
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-2c567066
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
      reseat.dev/copy-for: 15890e48-bdcf-4a84-8c68-78fcaaf25298/896b9bb9-3497-453f-acb6-aa0db0e65268
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-02T10:09:41Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-896b9bb9
    uid: 1a4d482e-63ce-495b-9da1-9f283ead2951
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-rolling-back-0-8acb1589
      namespace: $NAMESPACE
      uid: 896b9bb9-3497-453f-acb6-aa0db0e65268
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-896b9bb9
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
      volume.kubernetes.io/selected-node: $NAMESPACE-node-1
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-02T10:09:39Z"
    deletionTimestamp: "2027-01-02T10:09:44Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - reseat.dev/hand-over
    labels:
      app: rolling-back
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-rolling-back-0
    namespace: $NAMESPACE
    uid: 2c567066-3b11-4189-82a6-db55d8a4e82e
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-2c567066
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
    creationTimestamp: "2027-01-02T10:09:41Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-rolling-back-0-8acb1589
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: rolling-back-0-11395987
      uid: 15890e48-bdcf-4a84-8c68-78fcaaf25298
    uid: 896b9bb9-3497-453f-acb6-aa0db0e65268
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-896b9bb9
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:09:39Z"
    name: rolling-back
    namespace: $NAMESPACE
    uid: 8701397e-8abd-4123-aa2c-b24592346a52
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:09:41Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: 8701397e-8abd-4123-aa2c-b24592346a52
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-rolling-back-0-614fe922
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: rolling-back-0-11395987
      uid: 15890e48-bdcf-4a84-8c68-78fcaaf25298
    uid: 83b06b16-2ec9-49a6-a237-04c79c50a315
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
                reseat.dev/receiver-for: 8701397e-8abd-4123-aa2c-b24592346a52
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 8701397e-8abd-4123-aa2c-b24592346a52
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 8701397e-8abd-4123-aa2c-b24592346a52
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
      - --operation=15890e48-bdcf-4a84-8c68-78fcaaf25298
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-rolling-back-0=/volumes/0
      - >-
        --controller-key=16dd5c5fd9f90f7a8879dda491f1d8ec1877d8508dd9363932004c8b290691dc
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
        claimName: reseat-staging-data-rolling-back-0-8acb1589
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:09:41Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-rolling-back-0-fc87f804
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: rolling-back-0-11395987
      uid: 15890e48-bdcf-4a84-8c68-78fcaaf25298
    uid: ee6907d4-d43b-4d8d-9434-4181176cd961
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=15890e48-bdcf-4a84-8c68-78fcaaf25298
      - --listen=$(POD_IP)
      - --volume=data-rolling-back-0=/volumes/0
      - >-
        --controller-key=16dd5c5fd9f90f7a8879dda491f1d8ec1877d8508dd9363932004c8b290691dc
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
    nodeName: $NAMESPACE-node-1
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
    creationTimestamp: "2027-01-02T10:09:39Z"
    deletionTimestamp: "2027-01-02T10:09:44Z"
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
      uid: 8701397e-8abd-4123-aa2c-b24592346a52
    uid: b58bd6d1-2f35-413f-8249-a9e2ad8faad2
  spec:
    nodeName: $NAMESPACE-node-1
  status:
    phase: Succeeded
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:09:39Z"
    name: rolling-back
    namespace: $NAMESPACE
    uid: c43c2e8b-f27b-4c87-9b4c-1185e522918e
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
    - lastTransitionTime: "2027-01-02T10:09:39Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:09:39Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:09:42Z"
      message: rolling-back-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: rolling-back-0-11395987
      pod: rolling-back-0
      uid: 15890e48-bdcf-4a84-8c68-78fcaaf25298
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-02T10:09:41Z"
    finalizers:
    - reseat.dev/operation
    name: rolling-back-0-11395987
    namespace: $NAMESPACE
    uid: 15890e48-bdcf-4a84-8c68-78fcaaf25298
  spec:
    action: Move
    cancel: true
    pod: rolling-back-0
    podUID: b58bd6d1-2f35-413f-8249-a9e2ad8faad2
    requestedBy: admin
    trigger: Request
  status:
    cause: it was cancelled
    claims:
    - copy:
        name: $NAMESPACE-pv-896b9bb9
        uid: 1a4d482e-63ce-495b-9da1-9f283ead2951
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
          volumeName: $NAMESPACE-pv-2c567066
      restore:
        name: $NAMESPACE-pv-2c567066
        uid: e3938e23-a980-419f-a073-d4ca279b7489
      uid: 2c567066-3b11-4189-82a6-db55d8a4e82e
      volume:
        name: $NAMESPACE-pv-2c567066
        uid: e3938e23-a980-419f-a073-d4ca279b7489
    committedAt: "2027-01-02T10:09:44.077089621Z"
    conditions:
    - lastTransitionTime: "2027-01-02T10:09:44Z"
      message: ""
      observedGeneration: 2
      reason: RollingBack
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:09:41Z"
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
      catchUpMillis: 16
      done: true
      doneBytes: 14
      failures: 0
      files: 2
      from: $NAMESPACE-node-1
      last: false
      mode: Live
      paired: true
      pass: 2
      passMillis: 16
      passSentBytes: 0
      passes: 2
      previousSentBytes: 14
      sentBytes: 14
      stoppedAt: "2027-01-02T10:09:44.23593268Z"
      to: $NAMESPACE-node-2
      totalBytes: 14
      updatedAt: "2027-01-02T10:09:44.23593268Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-02T10:09:42.994052381Z"
    fence:
    - claim: data-rolling-back-0
      volume: $NAMESPACE-pv-2c567066
    keepUntil: "2027-01-03T10:09:44.077089621Z"
    message: it was cancelled; the deleted claims get their old volumes back
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: rolling-back
      uid: 8701397e-8abd-4123-aa2c-b24592346a52
    phase: RollingBack
    phaseSince: "2027-01-02T10:09:44.736339341Z"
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
    creationTimestamp: "2027-01-02T10:09:38Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: c76d5f84-d832-4f44-a379-bb3e219abd6f
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:38Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 8156598e-3349-421d-ab45-9537be5c3a7c
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:38Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: b0eb0e8b-272c-4966-97f2-ff7e6cae567c
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:09:38Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 746987ee-b4aa-4df1-8d7b-6c999eaa7103
