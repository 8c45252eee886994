capturedAt: "2027-01-02T10:09:18.658165915Z"
files:
  $NAMESPACE-pv-17f5ae1d:
    name: verified-0
  $NAMESPACE-pv-a58f9db0:
    name: verified-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-03T10:09:16.107703088Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/baa40ad9-f653-4a79-9768-1beeb1dffc65
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-02T10:09:16.107703088Z"
      reseat.dev/replaced-by: 4de2d719-efb3-4db2-a793-08f29ad2c803
      reseat.dev/replaced-claim: 17f5ae1d-6cdc-4d6d-9328-3c4fad34aae0
      reseat.dev/replaced-from: $NAMESPACE/data-verified-0
      reseat.dev/replaced-namespace: b319d1c7-8f6a-4754-8265-e71e8d5fdace
      reseat.dev/replaced-replica: "{\"pod\":\"verified-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"verified\",\"uid\":\"30162588-5b1e-46d6-9a93-4282bfb6f0fc\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-verified-0
    creationTimestamp: "2027-01-02T10:09:12Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-17f5ae1d
    uid: 849c5db0-52a0-4cb3-b10b-6d46b68be671
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-verified-0
      namespace: $NAMESPACE
      uid: 17f5ae1d-6cdc-4d6d-9328-3c4fad34aae0
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-17f5ae1d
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
      reseat.dev/copy-for: 4de2d719-efb3-4db2-a793-08f29ad2c803/a58f9db0-16cf-48d5-8965-cb87a1f8c8ae
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-02T10:09:13Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-a58f9db0
    uid: f9f6258c-7293-4ba0-9097-f2b798457d61
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-verified-0-1c3dcda3
      namespace: $NAMESPACE
      uid: a58f9db0-16cf-48d5-8965-cb87a1f8c8ae
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-a58f9db0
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
    creationTimestamp: "2027-01-02T10:09:12Z"
    deletionTimestamp: "2027-01-02T10:09:16Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - reseat.dev/hand-over
    labels:
      app: verified
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-verified-0
    namespace: $NAMESPACE
    uid: 17f5ae1d-6cdc-4d6d-9328-3c4fad34aae0
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-17f5ae1d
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
    creationTimestamp: "2027-01-02T10:09:13Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-verified-0-1c3dcda3
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: verified-0-bcc9a655
      uid: 4de2d719-efb3-4db2-a793-08f29ad2c803
    uid: a58f9db0-16cf-48d5-8965-cb87a1f8c8ae
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-a58f9db0
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:09:12Z"
    name: verified
    namespace: $NAMESPACE
    uid: 30162588-5b1e-46d6-9a93-4282bfb6f0fc
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:09:13Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: 30162588-5b1e-46d6-9a93-4282bfb6f0fc
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-verified-0-fb8f7323
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: verified-0-bcc9a655
      uid: 4de2d719-efb3-4db2-a793-08f29ad2c803
    uid: 7be6b69a-73c8-4133-bd08-00087d00b092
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
                - verified-0
              matchLabels:
                app: verified
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 30162588-5b1e-46d6-9a93-4282bfb6f0fc
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 30162588-5b1e-46d6-9a93-4282bfb6f0fc
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 30162588-5b1e-46d6-9a93-4282bfb6f0fc
            topologyKey: topology.kubernetes.io/zone
          weight: 100
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels:
              app: verified
              apps.kubernetes.io/pod-index: "0"
              controller-revision-hash: verified-5ff5b8c4c9
              statefulset.kubernetes.io/pod-name: verified-0
          topologyKey: kubernetes.io/hostname
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - receive
      - --operation=4de2d719-efb3-4db2-a793-08f29ad2c803
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-verified-0=/volumes/0
      - >-
        --controller-key=559ce9032404fb84e113916888ef5a039d46475fa27b8c8e801c19c56a869d78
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
          - verified-0
        matchLabels:
          app: verified
      maxSkew: 3
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
    - labelSelector:
        matchExpressions:
        - key: statefulset.kubernetes.io/pod-name
          operator: NotIn
          values:
          - verified-0
        matchLabels:
          app: verified
      maxSkew: 5
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
    volumes:
    - name: volume-0
      persistentVolumeClaim:
        claimName: reseat-staging-data-verified-0-1c3dcda3
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:09:13Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-verified-0-b77a50ec
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: verified-0-bcc9a655
      uid: 4de2d719-efb3-4db2-a793-08f29ad2c803
    uid: 6260f7eb-a15d-4c6c-86dd-bd88aaa201fa
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=4de2d719-efb3-4db2-a793-08f29ad2c803
      - --listen=$(POD_IP)
      - --volume=data-verified-0=/volumes/0
      - >-
        --controller-key=559ce9032404fb84e113916888ef5a039d46475fa27b8c8e801c19c56a869d78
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
        claimName: data-verified-0
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T10:09:12Z"
    deletionTimestamp: "2027-01-02T10:09:16Z"
    finalizers:
    - reseat.dev/hand-over
    labels:
      app: verified
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: verified-5ff5b8c4c9
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Removing
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: verified-0
    name: verified-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: verified
      uid: 30162588-5b1e-46d6-9a93-4282bfb6f0fc
    uid: d5b4423a-21e9-4a1a-98a2-7123ab012c31
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Succeeded
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:09:12Z"
    name: verified
    namespace: $NAMESPACE
    uid: a93176ab-eb17-4d08-acda-1ed8ad6e253c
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
        app: verified
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2027-01-02T10:09:12Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:09:12Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:09:15Z"
      message: verified-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: verified-0-bcc9a655
      pod: verified-0
      uid: 4de2d719-efb3-4db2-a793-08f29ad2c803
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-02T10:09:13Z"
    finalizers:
    - reseat.dev/operation
    name: verified-0-bcc9a655
    namespace: $NAMESPACE
    uid: 4de2d719-efb3-4db2-a793-08f29ad2c803
  spec:
    action: Move
    cancel: false
    pod: verified-0
    podUID: d5b4423a-21e9-4a1a-98a2-7123ab012c31
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-a58f9db0
        uid: f9f6258c-7293-4ba0-9097-f2b798457d61
      name: data-verified-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: verified
          name: data-verified-0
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
          volumeName: $NAMESPACE-pv-a58f9db0
      uid: 17f5ae1d-6cdc-4d6d-9328-3c4fad34aae0
      volume:
        name: $NAMESPACE-pv-17f5ae1d
        uid: 849c5db0-52a0-4cb3-b10b-6d46b68be671
    committedAt: "2027-01-02T10:09:16.107703088Z"
    conditions:
    - lastTransitionTime: "2027-01-02T10:09:16Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:09:13Z"
      message: "verified 2 files (10 B): digest b51ed3a9d86dd73189587000fb63932f"
      observedGeneration: 1
      reason: Verified
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      afterHooks: true
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      digest: b51ed3a9d86dd73189587000fb63932f
      done: true
      doneBytes: 10
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: true
      mode: Live
      paired: true
      pass: 3
      passMillis: 11
      passSentBytes: 0
      passes: 3
      previousSentBytes: 0
      sentBytes: 10
      stoppedAt: "2027-01-02T10:09:16.226097891Z"
      to: $NAMESPACE-node-1
      totalBytes: 10
      updatedAt: "2027-01-02T10:09:16.276215624Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-02T10:09:15.055229974Z"
    fence:
    - claim: data-verified-0
      volume: $NAMESPACE-pv-a58f9db0
    keepUntil: "2027-01-03T10:09:16.107703088Z"
    message: "verified 2 files (10 B): digest b51ed3a9d86dd73189587000fb63932f"
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: verified
      uid: 30162588-5b1e-46d6-9a93-4282bfb6f0fc
    phase: Removing
    phaseSince: "2027-01-02T10:09:16.107703088Z"
    policy: verified
    reason: Verified
    terms:
      selector:
        matchLabels:
          app: verified
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:11Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: baa40ad9-f653-4a79-9768-1beeb1dffc65
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:11Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: f624a8cf-06a2-45ae-b78c-b266ac7f1867
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:11Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 952107b4-560c-41a8-a205-f180441e8faf
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:09:11Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: b319d1c7-8f6a-4754-8265-e71e8d5fdace
