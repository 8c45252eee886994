capturedAt: "2027-01-01T06:51:11.15069882Z"
files:
  $NAMESPACE-pv-1179db19:
    late: written while stopping
    name: stopped-0
  $NAMESPACE-pv-c249260d:
    name: stopped-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-02T06:51:05.941910311Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/baa68778-696a-40d7-b08d-e8f9aa764063
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-01T06:51:05.941910311Z"
      reseat.dev/replaced-by: e368598e-1b14-4bf6-8b74-7c9a640d1c89
      reseat.dev/replaced-claim: 1179db19-dc6b-4884-bc3f-8e6ace7f474d
      reseat.dev/replaced-from: $NAMESPACE/data-stopped-0
      reseat.dev/replaced-namespace: 5a89fbfe-5c2d-44cd-9411-6e15e873187c
      reseat.dev/replaced-replica: "{\"pod\":\"stopped-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"stopped\",\"uid\":\"ffc079db-3308-48a5-a0d0-8bdafb202668\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-stopped-0
    creationTimestamp: "2027-01-01T06:51:01Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-1179db19
    uid: d2da9b64-56ed-475a-a65d-0ec610ead2bd
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-stopped-0
      namespace: $NAMESPACE
      uid: 1179db19-dc6b-4884-bc3f-8e6ace7f474d
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-1179db19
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
      reseat.dev/copy-for: e368598e-1b14-4bf6-8b74-7c9a640d1c89/c249260d-c88e-4ca4-8387-fbf6dbed4710
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-01T06:51:03Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-c249260d
    uid: 333b064e-0868-47c5-816e-7ee68d4b9b77
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-stopped-0-6a62638f
      namespace: $NAMESPACE
      uid: c249260d-c88e-4ca4-8387-fbf6dbed4710
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-c249260d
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
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-0
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-01T06:51:01Z"
    deletionTimestamp: "2027-01-01T06:51:06Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - reseat.dev/hand-over
    labels:
      app: stopped
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-stopped-0
    namespace: $NAMESPACE
    uid: 1179db19-dc6b-4884-bc3f-8e6ace7f474d
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-1179db19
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
    creationTimestamp: "2027-01-01T06:51:03Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-stopped-0-6a62638f
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: stopped-0-b8397637
      uid: e368598e-1b14-4bf6-8b74-7c9a640d1c89
    uid: c249260d-c88e-4ca4-8387-fbf6dbed4710
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-c249260d
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-01T06:51:01Z"
    name: stopped
    namespace: $NAMESPACE
    uid: ffc079db-3308-48a5-a0d0-8bdafb202668
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-01T06:51:03Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: ffc079db-3308-48a5-a0d0-8bdafb202668
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-stopped-0-f0da646f
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: stopped-0-b8397637
      uid: e368598e-1b14-4bf6-8b74-7c9a640d1c89
    uid: e42ac706-6e28-47e3-888b-564be304a948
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
                - stopped-0
              matchLabels:
                app: stopped
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: ffc079db-3308-48a5-a0d0-8bdafb202668
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: ffc079db-3308-48a5-a0d0-8bdafb202668
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: ffc079db-3308-48a5-a0d0-8bdafb202668
            topologyKey: topology.kubernetes.io/zone
          weight: 100
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels:
              app: stopped
              apps.kubernetes.io/pod-index: "0"
              controller-revision-hash: stopped-7b689798cc
              statefulset.kubernetes.io/pod-name: stopped-0
          topologyKey: kubernetes.io/hostname
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - receive
      - --operation=e368598e-1b14-4bf6-8b74-7c9a640d1c89
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-stopped-0=/volumes/0
      - >-
        --controller-key=99d6084b0e281b958ad23e7d22d8cab211984861068584458dbc174b8661a364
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
    nodeName: $NAMESPACE-node-1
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
          - stopped-0
        matchLabels:
          app: stopped
      maxSkew: 3
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
    - labelSelector:
        matchExpressions:
        - key: statefulset.kubernetes.io/pod-name
          operator: NotIn
          values:
          - stopped-0
        matchLabels:
          app: stopped
      maxSkew: 5
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
    volumes:
    - name: volume-0
      persistentVolumeClaim:
        claimName: reseat-staging-data-stopped-0-6a62638f
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-01T06:51:03Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-stopped-0-aead10d1
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: stopped-0-b8397637
      uid: e368598e-1b14-4bf6-8b74-7c9a640d1c89
    uid: 5d1abbc1-21cc-49d4-8fca-8e78e700dd15
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=e368598e-1b14-4bf6-8b74-7c9a640d1c89
      - --listen=$(POD_IP)
      - --volume=data-stopped-0=/volumes/0
      - >-
        --controller-key=99d6084b0e281b958ad23e7d22d8cab211984861068584458dbc174b8661a364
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
        claimName: data-stopped-0
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-01T06:51:01Z"
    deletionTimestamp: "2027-01-01T06:51:06Z"
    finalizers:
    - reseat.dev/hand-over
    labels:
      app: stopped
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: stopped-7b689798cc
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Removing
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: stopped-0
    name: stopped-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: stopped
      uid: ffc079db-3308-48a5-a0d0-8bdafb202668
    uid: 494bfe58-1d8b-4734-9d55-6caa2877c563
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Succeeded
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-01T06:51:01Z"
    name: stopped
    namespace: $NAMESPACE
    uid: 1e0b5723-4986-49bc-a0bd-3794976f74a8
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
        app: stopped
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2027-01-01T06:51:01Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-01T06:51:01Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-01T06:51:04Z"
      message: stopped-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: stopped-0-b8397637
      pod: stopped-0
      uid: e368598e-1b14-4bf6-8b74-7c9a640d1c89
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-01T06:51:03Z"
    finalizers:
    - reseat.dev/operation
    name: stopped-0-b8397637
    namespace: $NAMESPACE
    uid: e368598e-1b14-4bf6-8b74-7c9a640d1c89
  spec:
    action: Move
    cancel: false
    pod: stopped-0
    podUID: 494bfe58-1d8b-4734-9d55-6caa2877c563
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-c249260d
        uid: 333b064e-0868-47c5-816e-7ee68d4b9b77
      name: data-stopped-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: stopped
          name: data-stopped-0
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
          volumeName: $NAMESPACE-pv-c249260d
      uid: 1179db19-dc6b-4884-bc3f-8e6ace7f474d
      volume:
        name: $NAMESPACE-pv-1179db19
        uid: d2da9b64-56ed-475a-a65d-0ec610ead2bd
    committedAt: "2027-01-01T06:51:05.941910311Z"
    conditions:
    - lastTransitionTime: "2027-01-01T06:51:05Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-01T06:51:03Z"
      message: pod stopped-0 is terminating
      observedGeneration: 1
      reason: PodTerminating
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      afterHooks: true
      asRoot: true
      attempt: 0
      catchUpMillis: 26
      done: true
      doneBytes: 9
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: false
      mode: Live
      paired: true
      pass: 2
      passMillis: 26
      passSentBytes: 0
      passes: 2
      previousSentBytes: 9
      sentBytes: 9
      stoppedAt: "2027-01-01T06:51:06.146710619Z"
      to: $NAMESPACE-node-1
      totalBytes: 9
      updatedAt: "2027-01-01T06:51:06.146710619Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-01T06:51:04.839578474Z"
    fence:
    - claim: data-stopped-0
      volume: $NAMESPACE-pv-c249260d
    keepUntil: "2027-01-02T06:51:05.941910311Z"
    message: pod stopped-0 is terminating
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: stopped
      uid: ffc079db-3308-48a5-a0d0-8bdafb202668
    phase: Removing
    phaseSince: "2027-01-01T06:51:05.941910311Z"
    policy: stopped
    reason: PodTerminating
    terms:
      selector:
        matchLabels:
          app: stopped
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:00Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: baa68778-696a-40d7-b08d-e8f9aa764063
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:00Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: c43bf210-d380-4ea9-8dff-46f43a7fc70c
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:00Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 0736da7f-c18d-42bb-a27b-9a0ecb252fc5
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-01T06:51:00Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 5a89fbfe-5c2d-44cd-9411-6e15e873187c
