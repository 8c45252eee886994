capturedAt: "2026-12-31T20:11:37.183552052Z"
files:
  $NAMESPACE-pv-4317c2f5:
    name: draining-0
  $NAMESPACE-pv-a5d5a306:
    name: draining-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: 9792d1ad-6f8b-4be4-8c2a-9037219cabd5/4317c2f5-4ed1-402a-b34a-93bf354c1a55
    creationTimestamp: "2026-12-31T20:11:33Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-4317c2f5
    uid: bb6f765a-72b1-4cc2-bf16-2803bb5dbd72
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-draining-0-4c77b784
      namespace: $NAMESPACE
      uid: 4317c2f5-4ed1-402a-b34a-93bf354c1a55
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-4317c2f5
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
    creationTimestamp: "2026-12-31T20:11:30Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-a5d5a306
    uid: af8e4e92-bb28-46ce-a809-bed6c8b433d1
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-draining-0
      namespace: $NAMESPACE
      uid: a5d5a306-9121-418e-b470-25ccdd8c705c
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-a5d5a306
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
      volume.kubernetes.io/selected-node: $NAMESPACE-node-0
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:11:30Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: draining
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-draining-0
    namespace: $NAMESPACE
    uid: a5d5a306-9121-418e-b470-25ccdd8c705c
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-a5d5a306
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
    creationTimestamp: "2026-12-31T20:11:33Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-draining-0-4c77b784
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: draining-0-9ac2735f
      uid: 9792d1ad-6f8b-4be4-8c2a-9037219cabd5
    uid: 4317c2f5-4ed1-402a-b34a-93bf354c1a55
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-4317c2f5
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:11:30Z"
    name: draining
    namespace: $NAMESPACE
    uid: 12e7690f-d13d-4046-bbc9-f94420a4d2df
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:11:30Z"
    labels:
      app: draining
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: draining-77f495656c
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Copying
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: draining-0
    name: draining-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: draining
      uid: 12e7690f-d13d-4046-bbc9-f94420a4d2df
    uid: 8afb1c2b-a5b3-4235-8298-4bdbc0ad90db
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:11:33Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-draining-0-91dc554a
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: draining-0-9ac2735f
      uid: 9792d1ad-6f8b-4be4-8c2a-9037219cabd5
    uid: d9dfcbba-de5e-4c70-8de9-ca05430ebb05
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
      - --operation=9792d1ad-6f8b-4be4-8c2a-9037219cabd5
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-draining-0=/volumes/0
      - >-
        --controller-key=fa62fa7b6738677418ef5a1c2fb4211c3be301effb0bdb9578be2cb8bc1bd467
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
        claimName: reseat-staging-data-draining-0-4c77b784
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:11:33Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-draining-0-9cfbfeca
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: draining-0-9ac2735f
      uid: 9792d1ad-6f8b-4be4-8c2a-9037219cabd5
    uid: 3cee2b22-10fc-40d5-8bf8-8472aa91bf93
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=9792d1ad-6f8b-4be4-8c2a-9037219cabd5
      - --listen=$(POD_IP)
      - --volume=data-draining-0=/volumes/0
      - >-
        --controller-key=fa62fa7b6738677418ef5a1c2fb4211c3be301effb0bdb9578be2cb8bc1bd467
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
        claimName: data-draining-0
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:11:30Z"
    name: draining
    namespace: $NAMESPACE
    uid: 09e2ac18-6a46-4a1d-86c3-1db13737ce6a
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
        app: draining
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:30Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:11:30Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:11:34Z"
      message: draining-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: draining-0-9ac2735f
      pod: draining-0
      uid: 9792d1ad-6f8b-4be4-8c2a-9037219cabd5
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:11:32Z"
    finalizers:
    - reseat.dev/operation
    name: draining-0-9ac2735f
    namespace: $NAMESPACE
    uid: 9792d1ad-6f8b-4be4-8c2a-9037219cabd5
  spec:
    action: Move
    cancel: false
    pod: draining-0
    podUID: 8afb1c2b-a5b3-4235-8298-4bdbc0ad90db
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-4317c2f5
        uid: bb6f765a-72b1-4cc2-bf16-2803bb5dbd72
      name: data-draining-0
      uid: a5d5a306-9121-418e-b470-25ccdd8c705c
      volume:
        name: $NAMESPACE-pv-a5d5a306
        uid: af8e4e92-bb28-46ce-a809-bed6c8b433d1
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:32Z"
      message: ""
      observedGeneration: 1
      reason: Draining
      status: "False"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:11:32Z"
      message: taking pod draining-0 out of service
      observedGeneration: 1
      reason: Started
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      done: true
      doneBytes: 10
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: false
      mode: Live
      paired: true
      pass: 1
      passMillis: 95
      passSentBytes: 10
      passes: 1
      previousSentBytes: 0
      sentBytes: 10
      to: $NAMESPACE-node-1
      totalBytes: 10
      updatedAt: "2026-12-31T20:11:34.823710496Z"
      warm: true
      written: true
    message: taking pod draining-0 out of service
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: draining
      uid: 12e7690f-d13d-4046-bbc9-f94420a4d2df
    phase: Draining
    phaseSince: "2026-12-31T20:11:34.896050766Z"
    policy: draining
    reason: Started
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:27Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: a0fdfefc-bb64-45dd-924e-d5c16e2bca0c
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:27Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 42e9ae2a-5204-46d4-907a-76e31908cd01
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:27Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: a0532fd8-770c-46f5-9b2f-cb15994284b6
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:11:27Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: a19e7b5a-def5-4ba1-a800-675ffd46520a
