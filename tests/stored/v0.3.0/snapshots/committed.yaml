capturedAt: "2027-01-02T10:08:49.978506703Z"
files:
  $NAMESPACE-pv-18050d99:
    name: committed-0
  $NAMESPACE-pv-9f767326:
    name: committed-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
    creationTimestamp: "2027-01-02T10:08:44Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-18050d99
    uid: 329b8832-0076-4fcd-bf25-641142ac78d8
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-committed-0
      namespace: $NAMESPACE
      uid: 18050d99-f4e2-4ab9-b3b4-63d0f783b1c7
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-18050d99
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
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: 8741d511-5c7e-45d3-8360-b2422ba9f988/9f767326-af11-473b-8c0b-cf470df93e77
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-02T10:08:45Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-9f767326
    uid: 07f65f91-b2d6-4aed-a647-8d0c8db55fa4
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-committed-0-f535f1ce
      namespace: $NAMESPACE
      uid: 9f767326-af11-473b-8c0b-cf470df93e77
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-9f767326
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
    creationTimestamp: "2027-01-02T10:08:43Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: committed
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-committed-0
    namespace: $NAMESPACE
    uid: 18050d99-f4e2-4ab9-b3b4-63d0f783b1c7
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-18050d99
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
    creationTimestamp: "2027-01-02T10:08:45Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-committed-0-f535f1ce
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: committed-0-b41a9547
      uid: 8741d511-5c7e-45d3-8360-b2422ba9f988
    uid: 9f767326-af11-473b-8c0b-cf470df93e77
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-9f767326
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:08:43Z"
    name: committed
    namespace: $NAMESPACE
    uid: 470bfd20-bd3c-47f1-8a0f-b0af8fe7514c
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T10:08:43Z"
    labels:
      app: committed
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: committed-57cdbc67f6
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Draining
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: committed-0
    name: committed-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: committed
      uid: 470bfd20-bd3c-47f1-8a0f-b0af8fe7514c
    uid: d61287e9-cfb9-423f-9496-4247db26e1a8
  spec:
    nodeName: $NAMESPACE-node-1
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:08:45Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: 470bfd20-bd3c-47f1-8a0f-b0af8fe7514c
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-committed-0-0261a285
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: committed-0-b41a9547
      uid: 8741d511-5c7e-45d3-8360-b2422ba9f988
    uid: 4dbfcfdd-2140-4b3f-8ca5-8aa5961ecf32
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
                - committed-0
              matchLabels:
                app: committed
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 470bfd20-bd3c-47f1-8a0f-b0af8fe7514c
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 470bfd20-bd3c-47f1-8a0f-b0af8fe7514c
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 470bfd20-bd3c-47f1-8a0f-b0af8fe7514c
            topologyKey: topology.kubernetes.io/zone
          weight: 100
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels:
              app: committed
              apps.kubernetes.io/pod-index: "0"
              controller-revision-hash: committed-57cdbc67f6
              statefulset.kubernetes.io/pod-name: committed-0
          topologyKey: kubernetes.io/hostname
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - receive
      - --operation=8741d511-5c7e-45d3-8360-b2422ba9f988
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-committed-0=/volumes/0
      - >-
        --controller-key=61f40f6a75b6e36dcb9f9709ef1ee327271753497687e0a78e94f7e12b968dee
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
          - committed-0
        matchLabels:
          app: committed
      maxSkew: 3
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
    - labelSelector:
        matchExpressions:
        - key: statefulset.kubernetes.io/pod-name
          operator: NotIn
          values:
          - committed-0
        matchLabels:
          app: committed
      maxSkew: 5
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
    volumes:
    - name: volume-0
      persistentVolumeClaim:
        claimName: reseat-staging-data-committed-0-f535f1ce
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:08:45Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-committed-0-b2b69e80
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: committed-0-b41a9547
      uid: 8741d511-5c7e-45d3-8360-b2422ba9f988
    uid: 8a52059c-ff33-4215-b7e2-a3de3897c688
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=8741d511-5c7e-45d3-8360-b2422ba9f988
      - --listen=$(POD_IP)
      - --volume=data-committed-0=/volumes/0
      - >-
        --controller-key=61f40f6a75b6e36dcb9f9709ef1ee327271753497687e0a78e94f7e12b968dee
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
        claimName: data-committed-0
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:08:43Z"
    name: committed
    namespace: $NAMESPACE
    uid: 72ff27cc-b8cb-4446-a6f0-a59a67baedfc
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
        app: committed
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2027-01-02T10:08:43Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:08:43Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:08:46Z"
      message: committed-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: committed-0-b41a9547
      pod: committed-0
      uid: 8741d511-5c7e-45d3-8360-b2422ba9f988
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-02T10:08:45Z"
    finalizers:
    - reseat.dev/operation
    name: committed-0-b41a9547
    namespace: $NAMESPACE
    uid: 8741d511-5c7e-45d3-8360-b2422ba9f988
  spec:
    action: Move
    cancel: false
    pod: committed-0
    podUID: d61287e9-cfb9-423f-9496-4247db26e1a8
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-9f767326
        uid: 07f65f91-b2d6-4aed-a647-8d0c8db55fa4
      name: data-committed-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: committed
          name: data-committed-0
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
          volumeName: $NAMESPACE-pv-9f767326
      uid: 18050d99-f4e2-4ab9-b3b4-63d0f783b1c7
      volume:
        name: $NAMESPACE-pv-18050d99
        uid: 329b8832-0076-4fcd-bf25-641142ac78d8
    committedAt: "2027-01-02T10:08:47.899663078Z"
    conditions:
    - lastTransitionTime: "2027-01-02T10:08:47Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:08:45Z"
      message: stopping pod committed-0 for the last pass over data-committed-0
      observedGeneration: 1
      reason: Committed
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      afterHooks: true
      asRoot: true
      attempt: 0
      catchUpMillis: 11
      done: true
      doneBytes: 11
      failures: 0
      files: 2
      from: $NAMESPACE-node-1
      last: false
      mode: Live
      paired: true
      pass: 2
      passMillis: 11
      passSentBytes: 0
      passes: 2
      previousSentBytes: 11
      sentBytes: 11
      to: $NAMESPACE-node-2
      totalBytes: 11
      updatedAt: "2027-01-02T10:08:47.864687631Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-02T10:08:46.835890505Z"
    fence:
    - claim: data-committed-0
      volume: $NAMESPACE-pv-9f767326
    keepUntil: "2027-01-03T10:08:47.899663078Z"
    message: stopping pod committed-0 for the last pass over data-committed-0
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: committed
      uid: 470bfd20-bd3c-47f1-8a0f-b0af8fe7514c
    phase: Removing
    phaseSince: "2027-01-02T10:08:47.899663078Z"
    policy: committed
    reason: Committed
    terms:
      selector:
        matchLabels:
          app: committed
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:43Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 317d66ee-2669-4009-b36c-b7edf1179c33
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:43Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: e9bc6f5c-ec58-4139-aa38-469c9c573821
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:43Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: deb3f14e-7b70-43da-9382-bd2e3977112e
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:08:43Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 99d41821-c5d6-42a9-86fe-0d6dcd5a70da
