capturedAt: "2026-12-31T20:12:27.451314378Z"
files:
  $NAMESPACE-pv-156cc79a:
    name: verified-0
  $NAMESPACE-pv-1b686d0a:
    name: verified-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: 7a392ecf-66e4-4841-add3-bc59a450021b/156cc79a-def9-4fba-bef3-9207a62bb163
    creationTimestamp: "2026-12-31T20:12:21Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-156cc79a
    uid: b5f02412-6eeb-4d60-8845-b30d603d2448
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-verified-0-0fb37e58
      namespace: $NAMESPACE
      uid: 156cc79a-def9-4fba-bef3-9207a62bb163
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-156cc79a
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
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-01T20:12:24.454711173Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/bda2d626-7865-49a1-b044-76e2ec7e6ff2
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2026-12-31T20:12:24.454711173Z"
      reseat.dev/replaced-by: 7a392ecf-66e4-4841-add3-bc59a450021b
      reseat.dev/replaced-claim: 1b686d0a-5f07-4d87-8140-89da896c55b1
      reseat.dev/replaced-from: $NAMESPACE/data-verified-0
      reseat.dev/replaced-namespace: b070a253-70d4-4fc8-83b1-0a5cc9909ce4
      reseat.dev/replaced-replica: "{\"pod\":\"verified-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"verified\",\"uid\":\"2683d89c-3606-4ddd-aaa1-8a49e667bba3\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-together: data-verified-0
    creationTimestamp: "2026-12-31T20:12:19Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-1b686d0a
    uid: 9a046b68-74c7-40da-a7b3-022f347037d3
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
      uid: 1b686d0a-5f07-4d87-8140-89da896c55b1
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-1b686d0a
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
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-0
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:12:19Z"
    deletionTimestamp: "2026-12-31T20:12:24Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - reseat.dev/hand-over
    labels:
      app: verified
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-verified-0
    namespace: $NAMESPACE
    uid: 1b686d0a-5f07-4d87-8140-89da896c55b1
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-1b686d0a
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
    creationTimestamp: "2026-12-31T20:12:21Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-verified-0-0fb37e58
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: verified-0-7193ab98
      uid: 7a392ecf-66e4-4841-add3-bc59a450021b
    uid: 156cc79a-def9-4fba-bef3-9207a62bb163
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-156cc79a
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:12:19Z"
    name: verified
    namespace: $NAMESPACE
    uid: 2683d89c-3606-4ddd-aaa1-8a49e667bba3
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:12:21Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-verified-0-74718c75
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: verified-0-7193ab98
      uid: 7a392ecf-66e4-4841-add3-bc59a450021b
    uid: 37f418f9-3ea7-4184-9ca6-7e9cd733d394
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
      - --operation=7a392ecf-66e4-4841-add3-bc59a450021b
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-verified-0=/volumes/0
      - >-
        --controller-key=fde92e55dc02b849dff3588a628fb4734dd4730c1c08e5a5cd99feeb21e40759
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
        claimName: reseat-staging-data-verified-0-0fb37e58
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:12:21Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-verified-0-195dc931
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: verified-0-7193ab98
      uid: 7a392ecf-66e4-4841-add3-bc59a450021b
    uid: 2ecfd7c2-5a06-4c94-b807-994d4b25766f
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=7a392ecf-66e4-4841-add3-bc59a450021b
      - --listen=$(POD_IP)
      - --volume=data-verified-0=/volumes/0
      - >-
        --controller-key=fde92e55dc02b849dff3588a628fb4734dd4730c1c08e5a5cd99feeb21e40759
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
        claimName: data-verified-0
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:12:19Z"
    deletionTimestamp: "2026-12-31T20:12:24Z"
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
      uid: 2683d89c-3606-4ddd-aaa1-8a49e667bba3
    uid: c207e910-20a7-4456-8f06-c2b690d1ffeb
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Succeeded
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:12:19Z"
    name: verified
    namespace: $NAMESPACE
    uid: 1d0011a5-a70c-4e5b-99a3-7e5ab91b6068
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
    - lastTransitionTime: "2026-12-31T20:12:19Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:12:19Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:12:23Z"
      message: verified-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: verified-0-7193ab98
      pod: verified-0
      uid: 7a392ecf-66e4-4841-add3-bc59a450021b
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:12:21Z"
    finalizers:
    - reseat.dev/operation
    name: verified-0-7193ab98
    namespace: $NAMESPACE
    uid: 7a392ecf-66e4-4841-add3-bc59a450021b
  spec:
    action: Move
    cancel: false
    pod: verified-0
    podUID: c207e910-20a7-4456-8f06-c2b690d1ffeb
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-156cc79a
        uid: b5f02412-6eeb-4d60-8845-b30d603d2448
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
          volumeName: $NAMESPACE-pv-156cc79a
      uid: 1b686d0a-5f07-4d87-8140-89da896c55b1
      volume:
        name: $NAMESPACE-pv-1b686d0a
        uid: 9a046b68-74c7-40da-a7b3-022f347037d3
    committedAt: "2026-12-31T20:12:24.454711173Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:12:24Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:12:21Z"
      message: "the copy of 2 files with 10 is verified: digest 56c5c56704d864e1e4d3ac7ff37b363d"
      observedGeneration: 1
      reason: Verified
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      digest: 56c5c56704d864e1e4d3ac7ff37b363d
      done: true
      doneBytes: 10
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: true
      mode: Live
      paired: true
      pass: 2
      passMillis: 105
      passSentBytes: 0
      passes: 2
      previousSentBytes: 10
      sentBytes: 10
      stoppedAt: "2026-12-31T20:12:24.861019489Z"
      to: $NAMESPACE-node-2
      totalBytes: 10
      updatedAt: "2026-12-31T20:12:25.155738122Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2026-12-31T20:12:23.08713517Z"
    keepUntil: "2027-01-01T20:12:24.454711173Z"
    message: "the copy of 2 files with 10 is verified: digest 56c5c56704d864e1e4d3ac7ff37b363d"
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: verified
      uid: 2683d89c-3606-4ddd-aaa1-8a49e667bba3
    phase: Removing
    phaseSince: "2026-12-31T20:12:24.454711173Z"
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
    creationTimestamp: "2026-12-31T20:12:17Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: bda2d626-7865-49a1-b044-76e2ec7e6ff2
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:17Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: c4fc5da5-6e07-47cc-90bc-d6df514e5954
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:12:17Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 5a4719ec-8822-47e1-9070-e545ed97d094
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:12:17Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: b070a253-70d4-4fc8-83b1-0a5cc9909ce4
