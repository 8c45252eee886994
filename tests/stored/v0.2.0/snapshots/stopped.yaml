capturedAt: "2026-12-31T20:12:04.143061923Z"
files:
  $NAMESPACE-pv-d0df25ba:
    late: written while stopping
    name: stopped-0
  $NAMESPACE-pv-edcee00d:
    name: stopped-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:11:58.696685494Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/887925a3-fd05-45ad-b211-fd2e2f71f4b4
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:11:58.696685494Z"
      reseat.dev/replaced-by: 548dc686-6f8a-4914-af5a-1ad1f9680477
      reseat.dev/replaced-claim: d0df25ba-ec3a-4711-a1a3-2184228b9dbe
      reseat.dev/replaced-from: $NAMESPACE/data-stopped-0
      reseat.dev/replaced-namespace: e33ec9a1-5b72-4377-a7aa-fb2dd18f2911
      reseat.dev/replaced-replica: "{\"pod\":\"stopped-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"stopped\",\"uid\":\"e0d21dff-f7cd-4a35-ae70-0c936d65be5f\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-together: data-stopped-0
    creationTimestamp: "2026-12-31T20:11:52Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-d0df25ba
    uid: bd120579-3144-4174-a484-4363535eec36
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
      uid: d0df25ba-ec3a-4711-a1a3-2184228b9dbe
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-d0df25ba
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
      reseat.dev/copy-for: 548dc686-6f8a-4914-af5a-1ad1f9680477/edcee00d-8119-4a92-b5d9-16aa2a7cc047
    creationTimestamp: "2026-12-31T20:11:55Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-edcee00d
    uid: 2a184fad-274a-4ee0-b066-2d3d565ed5f1
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-stopped-0-810b4cbc
      namespace: $NAMESPACE
      uid: edcee00d-8119-4a92-b5d9-16aa2a7cc047
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-edcee00d
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - $NAMESPACE-node-2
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
      volume.kubernetes.io/selected-node: $NAMESPACE-node-0
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:11:52Z"
    deletionTimestamp: "2026-12-31T20:11:58Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - reseat.dev/hand-over
    labels:
      app: stopped
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-stopped-0
    namespace: $NAMESPACE
    uid: d0df25ba-ec3a-4711-a1a3-2184228b9dbe
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-d0df25ba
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
    creationTimestamp: "2026-12-31T20:11:55Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-stopped-0-810b4cbc
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: stopped-0-9c0cd1d3
      uid: 548dc686-6f8a-4914-af5a-1ad1f9680477
    uid: edcee00d-8119-4a92-b5d9-16aa2a7cc047
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-edcee00d
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:11:52Z"
    name: stopped
    namespace: $NAMESPACE
    uid: e0d21dff-f7cd-4a35-ae70-0c936d65be5f
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:11:55Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-stopped-0-95e7b5d1
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: stopped-0-9c0cd1d3
      uid: 548dc686-6f8a-4914-af5a-1ad1f9680477
    uid: 4143bf1c-6890-453c-a9d5-d99d80032791
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - $NAMESPACE-node-1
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
      - --operation=548dc686-6f8a-4914-af5a-1ad1f9680477
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-stopped-0=/volumes/0
      - >-
        --controller-key=9fdc344ad101ca9fe0c36c62a6e08685b287f4e45623307039cb7ceb9f3db5be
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
        claimName: reseat-staging-data-stopped-0-810b4cbc
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:11:55Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-stopped-0-3aa77c08
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: stopped-0-9c0cd1d3
      uid: 548dc686-6f8a-4914-af5a-1ad1f9680477
    uid: 0842995d-88a2-46de-b6cf-9baf094381fe
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=548dc686-6f8a-4914-af5a-1ad1f9680477
      - --listen=$(POD_IP)
      - --volume=data-stopped-0=/volumes/0
      - >-
        --controller-key=9fdc344ad101ca9fe0c36c62a6e08685b287f4e45623307039cb7ceb9f3db5be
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
        claimName: data-stopped-0
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:11:52Z"
    deletionTimestamp: "2026-12-31T20:11:59Z"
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
      uid: e0d21dff-f7cd-4a35-ae70-0c936d65be5f
    uid: 4fa3709e-6e90-4947-ad78-cbca634e1b06
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Succeeded
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:11:52Z"
    name: stopped
    namespace: $NAMESPACE
    uid: cf1b23a0-81a5-4403-a841-902fbc8b50b5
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
    - lastTransitionTime: "2026-12-31T20:11:52Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:11:52Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:11:57Z"
      message: stopped-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: stopped-0-9c0cd1d3
      pod: stopped-0
      uid: 548dc686-6f8a-4914-af5a-1ad1f9680477
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:11:54Z"
    finalizers:
    - reseat.dev/operation
    name: stopped-0-9c0cd1d3
    namespace: $NAMESPACE
    uid: 548dc686-6f8a-4914-af5a-1ad1f9680477
  spec:
    action: Move
    cancel: false
    pod: stopped-0
    podUID: 4fa3709e-6e90-4947-ad78-cbca634e1b06
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-edcee00d
        uid: 2a184fad-274a-4ee0-b066-2d3d565ed5f1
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
          volumeName: $NAMESPACE-pv-edcee00d
      uid: d0df25ba-ec3a-4711-a1a3-2184228b9dbe
      volume:
        name: $NAMESPACE-pv-d0df25ba
        uid: bd120579-3144-4174-a484-4363535eec36
    committedAt: "2026-12-31T20:11:58.696685494Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:58Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:11:55Z"
      message: pod stopped-0 is terminating
      observedGeneration: 1
      reason: PodTerminating
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      done: true
      doneBytes: 9
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: false
      mode: Live
      paired: true
      pass: 1
      passMillis: 136
      passSentBytes: 9
      passes: 1
      previousSentBytes: 0
      sentBytes: 9
      stoppedAt: "2026-12-31T20:11:59.131381338Z"
      to: $NAMESPACE-node-2
      totalBytes: 9
      updatedAt: "2026-12-31T20:11:59.131381338Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2026-12-31T20:11:57.16363582Z"
    keepUntil: "2027-01-01T20:11:58.696685494Z"
    message: pod stopped-0 is terminating
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: stopped
      uid: e0d21dff-f7cd-4a35-ae70-0c936d65be5f
    phase: Removing
    phaseSince: "2026-12-31T20:11:58.696685494Z"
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
    creationTimestamp: "2026-12-31T20:11:50Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 887925a3-fd05-45ad-b211-fd2e2f71f4b4
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:50Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 6c425874-a6ac-4319-a92b-d070d0443f8f
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:50Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 9ad0c0e1-6c47-43f5-9b61-3e91824b6086
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:11:50Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: e33ec9a1-5b72-4377-a7aa-fb2dd18f2911
