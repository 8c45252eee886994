capturedAt: "2027-01-01T06:52:38.470287717Z"
files:
  $NAMESPACE-pv-95315e5f:
    name: declared-0
  $NAMESPACE-pv-b39c37b6:
    name: declared-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
    creationTimestamp: "2027-01-01T06:52:32Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-95315e5f
    uid: 7dd0ad6b-38b3-42a3-a426-0eaefe7ff89d
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-declared-0
      namespace: $NAMESPACE
      uid: 95315e5f-b0a4-4403-b650-91328fef3a34
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-95315e5f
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
      reseat.dev/copy-for: 2376815b-7660-4f2e-a1ad-8b35907de87a/b39c37b6-03ef-4951-afc8-a8f1e4659eba
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-01T06:52:33Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-b39c37b6
    uid: fbbd2f11-cca1-497a-8fe1-e4225092e5c5
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 2Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-declared-0-e900d3d8
      namespace: $NAMESPACE
      uid: b39c37b6-03ef-4951-afc8-a8f1e4659eba
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-b39c37b6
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
      volume.kubernetes.io/selected-node: $NAMESPACE-node-1
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-01T06:52:32Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: declared
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-declared-0
    namespace: $NAMESPACE
    uid: 95315e5f-b0a4-4403-b650-91328fef3a34
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-95315e5f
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
    creationTimestamp: "2027-01-01T06:52:33Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-declared-0-e900d3d8
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: declared-0-016395d7
      uid: 2376815b-7660-4f2e-a1ad-8b35907de87a
    uid: b39c37b6-03ef-4951-afc8-a8f1e4659eba
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 2Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-b39c37b6
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-01T06:52:32Z"
    name: declared
    namespace: $NAMESPACE
    uid: aa8ba30d-33b6-42fc-95d6-9c9c113e8ad7
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-01T06:52:32Z"
    labels:
      app: declared
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: declared-667695f9b7
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Draining
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: declared-0
    name: declared-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: declared
      uid: aa8ba30d-33b6-42fc-95d6-9c9c113e8ad7
    uid: fd478936-9715-4745-add0-ea43a98b1b98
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
    creationTimestamp: "2027-01-01T06:52:33Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: aa8ba30d-33b6-42fc-95d6-9c9c113e8ad7
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-declared-0-863e07d0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: declared-0-016395d7
      uid: 2376815b-7660-4f2e-a1ad-8b35907de87a
    uid: c24c3872-8640-4025-9c4c-f35e1cb4a4bf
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
                - declared-0
              matchLabels:
                app: declared
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: aa8ba30d-33b6-42fc-95d6-9c9c113e8ad7
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: aa8ba30d-33b6-42fc-95d6-9c9c113e8ad7
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: aa8ba30d-33b6-42fc-95d6-9c9c113e8ad7
            topologyKey: topology.kubernetes.io/zone
          weight: 100
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - receive
      - --operation=2376815b-7660-4f2e-a1ad-8b35907de87a
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-declared-0=/volumes/0
      - >-
        --controller-key=293b6a67911b4cf6fcfe1366776bad28f99ffed823c99c72e1cb73aa57c6d6c6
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
    nodeName: $NAMESPACE-node-0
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
          - declared-0
        matchLabels:
          app: declared
      maxSkew: 3
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
    - labelSelector:
        matchExpressions:
        - key: statefulset.kubernetes.io/pod-name
          operator: NotIn
          values:
          - declared-0
        matchLabels:
          app: declared
      maxSkew: 5
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
    volumes:
    - name: volume-0
      persistentVolumeClaim:
        claimName: reseat-staging-data-declared-0-e900d3d8
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-01T06:52:33Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-declared-0-c410b639
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: declared-0-016395d7
      uid: 2376815b-7660-4f2e-a1ad-8b35907de87a
    uid: 499e8a7f-97d8-40bb-9f00-5b7e287bed35
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=2376815b-7660-4f2e-a1ad-8b35907de87a
      - --listen=$(POD_IP)
      - --volume=data-declared-0=/volumes/0
      - >-
        --controller-key=293b6a67911b4cf6fcfe1366776bad28f99ffed823c99c72e1cb73aa57c6d6c6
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
        claimName: data-declared-0
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-01T06:52:32Z"
    name: declared
    namespace: $NAMESPACE
    uid: fc310641-db1a-49d9-a6d4-9bae5cff8a11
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
        app: declared
    settleFor: 1s
    storage:
    - claim: data
      size: 2Gi
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2027-01-01T06:52:32Z"
      message: ""
      observedGeneration: 2
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-01T06:52:32Z"
      message: ""
      observedGeneration: 2
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-01T06:52:34Z"
      message: declared-0 is in an operation
      observedGeneration: 2
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    - lastTransitionTime: "2027-01-01T06:52:33Z"
      message: 1 claim to change; operation declared-0-016395d7 is Draining (Copying)
      observedGeneration: 2
      reason: InProgress
      status: "False"
      type: StorageReady
    maxUnavailable: 1
    observedGeneration: 2
    replicas: 1
    slots:
    - operation: declared-0-016395d7
      pod: declared-0
      uid: 2376815b-7660-4f2e-a1ad-8b35907de87a
    storage:
      declaredAt: "2027-01-01T06:52:33.355441702Z"
      digest: storage-4682c23e
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-01T06:52:33Z"
    finalizers:
    - reseat.dev/operation
    name: declared-0-016395d7
    namespace: $NAMESPACE
    uid: 2376815b-7660-4f2e-a1ad-8b35907de87a
  spec:
    action: Move
    cancel: false
    claimUIDs:
    - 95315e5f-b0a4-4403-b650-91328fef3a34
    claims:
    - data-declared-0
    declaredAt: "2027-01-01T06:52:33.355441702Z"
    destination:
      claims:
      - class: $NAMESPACE
        name: data-declared-0
        size: 2Gi
    pod: declared-0
    podUID: fd478936-9715-4745-add0-ea43a98b1b98
    trigger: Declared
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-b39c37b6
        uid: fbbd2f11-cca1-497a-8fe1-e4225092e5c5
      name: data-declared-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: declared
          name: data-declared-0
          namespace: $NAMESPACE
          ownerReferences: []
        spec:
          accessModes:
          - ReadWriteOnce
          resources:
            requests:
              storage: 2Gi
          storageClassName: $NAMESPACE
          volumeMode: Filesystem
          volumeName: $NAMESPACE-pv-b39c37b6
      uid: 95315e5f-b0a4-4403-b650-91328fef3a34
      volume:
        name: $NAMESPACE-pv-95315e5f
        uid: 7dd0ad6b-38b3-42a3-a426-0eaefe7ff89d
    committedAt: "2027-01-01T06:52:36.130150143Z"
    conditions:
    - lastTransitionTime: "2027-01-01T06:52:36Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-01T06:52:33Z"
      message: stopping pod declared-0 for the last pass over data-declared-0
      observedGeneration: 1
      reason: Committed
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      afterHooks: true
      asRoot: true
      attempt: 0
      catchUpMillis: 26
      done: true
      doneBytes: 10
      failures: 0
      files: 2
      from: $NAMESPACE-node-1
      last: false
      mode: Live
      paired: true
      pass: 2
      passMillis: 26
      passSentBytes: 0
      passes: 2
      previousSentBytes: 10
      sentBytes: 10
      to: $NAMESPACE-node-0
      totalBytes: 10
      updatedAt: "2027-01-01T06:52:36.071788924Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-01T06:52:35.013464397Z"
    fence:
    - claim: data-declared-0
      volume: $NAMESPACE-pv-b39c37b6
    keepUntil: "2027-01-02T06:52:36.130150143Z"
    message: stopping pod declared-0 for the last pass over data-declared-0
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: declared
      uid: aa8ba30d-33b6-42fc-95d6-9c9c113e8ad7
    phase: Removing
    phaseSince: "2027-01-01T06:52:36.130150143Z"
    policy: declared
    reason: Committed
    terms:
      selector:
        matchLabels:
          app: declared
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:52:31Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 51b27b7f-07fa-4ba0-a22f-11650d85a14b
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:52:31Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 46587546-7d95-400b-9b90-bebf2034123d
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:52:31Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 9ebed8d0-87b4-47f2-a65f-642f33e3d748
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-01T06:52:31Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: d4d48e2c-9b42-47d1-a426-cda861c39449
