capturedAt: "2027-01-01T06:51:21.212533224Z"
files:
  $NAMESPACE-pv-64532b6a: {}
  $NAMESPACE-pv-74cfff54:
    name: cold-last-pass-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: 95124db8-07c8-40fb-95fe-f57da669f246/64532b6a-bb7a-42c9-b340-3ed60932a337
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-01T06:51:15Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-64532b6a
    uid: 5cab8a29-29b9-4c15-a729-16dc64e97725
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-cold-last-pass-0-4b0c0ab6
      namespace: $NAMESPACE
      uid: 64532b6a-bb7a-42c9-b340-3ed60932a337
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-64532b6a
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
      reseat.dev/keep-until: "2027-01-02T06:51:17.934588465Z"
      reseat.dev/machine: machine-$NAMESPACE-node-2/6ca618ca-6980-4100-86f4-fc6e569408a9
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-01T06:51:17.934588465Z"
      reseat.dev/replaced-by: 95124db8-07c8-40fb-95fe-f57da669f246
      reseat.dev/replaced-claim: 74cfff54-3b97-494e-a3c2-28c02705a458
      reseat.dev/replaced-from: $NAMESPACE/data-cold-last-pass-0
      reseat.dev/replaced-namespace: c77435ed-b52e-4dab-81b4-e3598ce4fd69
      reseat.dev/replaced-replica: "{\"pod\":\"cold-last-pass-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"cold-last-pass\",\"uid\":\"8385880d-efab-413e-b0ae-20a6fb8a55a4\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-cold-last-pass-0
      reseat.dev/reserved-by: 95124db8-07c8-40fb-95fe-f57da669f246
    creationTimestamp: "2027-01-01T06:51:13Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-74cfff54
    uid: f2e8ac8f-b6ad-43bf-afa2-9e3b0b39c197
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-source-data-cold-last-pass-0-f8388c03
      namespace: $NAMESPACE
      resourceVersion: "913"
      uid: de4109ce-91d1-493b-a1a0-4812d20747d0
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-74cfff54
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
      volume.kubernetes.io/selected-node: $NAMESPACE-node-2
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-01T06:51:13Z"
    deletionTimestamp: "2027-01-01T06:51:18Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - reseat.dev/hand-over
    labels:
      app: cold-last-pass
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-cold-last-pass-0
    namespace: $NAMESPACE
    uid: 74cfff54-3b97-494e-a3c2-28c02705a458
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-74cfff54
  status:
    phase: Lost
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
    creationTimestamp: "2027-01-01T06:51:18Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: source
    name: reseat-source-data-cold-last-pass-0-f8388c03
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: cold-last-pass-0-677f71ab
      uid: 95124db8-07c8-40fb-95fe-f57da669f246
    uid: de4109ce-91d1-493b-a1a0-4812d20747d0
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Mi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-74cfff54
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
    creationTimestamp: "2027-01-01T06:51:15Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-cold-last-pass-0-4b0c0ab6
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: cold-last-pass-0-677f71ab
      uid: 95124db8-07c8-40fb-95fe-f57da669f246
    uid: 64532b6a-bb7a-42c9-b340-3ed60932a337
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-64532b6a
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-01T06:51:13Z"
    name: cold-last-pass
    namespace: $NAMESPACE
    uid: 8385880d-efab-413e-b0ae-20a6fb8a55a4
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-01T06:51:13Z"
    deletionTimestamp: "2027-01-01T06:51:18Z"
    finalizers:
    - reseat.dev/hand-over
    labels:
      app: cold-last-pass
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: cold-last-pass-6865657976
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Removing
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: cold-last-pass-0
    name: cold-last-pass-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: cold-last-pass
      uid: 8385880d-efab-413e-b0ae-20a6fb8a55a4
    uid: 01657e42-cd9f-4daa-8a37-d2d8e410abfa
  spec:
    nodeName: $NAMESPACE-node-2
  status:
    phase: Succeeded
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-01T06:51:15Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: 8385880d-efab-413e-b0ae-20a6fb8a55a4
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-cold-last-pass-0-91233893
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: cold-last-pass-0-677f71ab
      uid: 95124db8-07c8-40fb-95fe-f57da669f246
    uid: e2ebd096-adf0-43ea-8239-31ae9c97317f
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
                - cold-last-pass-0
              matchLabels:
                app: cold-last-pass
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 8385880d-efab-413e-b0ae-20a6fb8a55a4
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 8385880d-efab-413e-b0ae-20a6fb8a55a4
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 8385880d-efab-413e-b0ae-20a6fb8a55a4
            topologyKey: topology.kubernetes.io/zone
          weight: 100
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels:
              app: cold-last-pass
              apps.kubernetes.io/pod-index: "0"
              controller-revision-hash: cold-last-pass-6865657976
              statefulset.kubernetes.io/pod-name: cold-last-pass-0
          topologyKey: kubernetes.io/hostname
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - receive
      - --operation=95124db8-07c8-40fb-95fe-f57da669f246
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-cold-last-pass-0=/volumes/0
      - >-
        --controller-key=f92684921cceb30f2c162e55e36efd670b95563e5c4c40bc77807d13c422fe5c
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
          - cold-last-pass-0
        matchLabels:
          app: cold-last-pass
      maxSkew: 3
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
    - labelSelector:
        matchExpressions:
        - key: statefulset.kubernetes.io/pod-name
          operator: NotIn
          values:
          - cold-last-pass-0
        matchLabels:
          app: cold-last-pass
      maxSkew: 5
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
    volumes:
    - name: volume-0
      persistentVolumeClaim:
        claimName: reseat-staging-data-cold-last-pass-0-4b0c0ab6
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-01T06:51:18Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-cold-last-pass-0-4e8c16d1
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: cold-last-pass-0-677f71ab
      uid: 95124db8-07c8-40fb-95fe-f57da669f246
    uid: 2832d7fc-f1a9-4bf0-9b09-e4721ca13f72
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=95124db8-07c8-40fb-95fe-f57da669f246
      - --listen=$(POD_IP)
      - --volume=data-cold-last-pass-0=/volumes/0
      - >-
        --controller-key=f92684921cceb30f2c162e55e36efd670b95563e5c4c40bc77807d13c422fe5c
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
    nodeName: $NAMESPACE-node-2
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
        claimName: reseat-source-data-cold-last-pass-0-f8388c03
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-01T06:51:13Z"
    name: cold-last-pass
    namespace: $NAMESPACE
    uid: e63f0116-ded5-4824-9216-4b312a028c6d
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
        app: cold-last-pass
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2027-01-01T06:51:13Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-01T06:51:13Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-01T06:51:16Z"
      message: cold-last-pass-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: cold-last-pass-0-677f71ab
      pod: cold-last-pass-0
      uid: 95124db8-07c8-40fb-95fe-f57da669f246
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-01T06:51:15Z"
    finalizers:
    - reseat.dev/operation
    name: cold-last-pass-0-677f71ab
    namespace: $NAMESPACE
    uid: 95124db8-07c8-40fb-95fe-f57da669f246
  spec:
    action: Move
    cancel: false
    cold: true
    pod: cold-last-pass-0
    podUID: 01657e42-cd9f-4daa-8a37-d2d8e410abfa
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-64532b6a
        uid: 5cab8a29-29b9-4c15-a729-16dc64e97725
      name: data-cold-last-pass-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: cold-last-pass
          name: data-cold-last-pass-0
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
          volumeName: $NAMESPACE-pv-64532b6a
      uid: 74cfff54-3b97-494e-a3c2-28c02705a458
      volume:
        name: $NAMESPACE-pv-74cfff54
        uid: f2e8ac8f-b6ad-43bf-afa2-9e3b0b39c197
    committedAt: "2027-01-01T06:51:17.934588465Z"
    conditions:
    - lastTransitionTime: "2027-01-01T06:51:17Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-01T06:51:15Z"
      message: copying to node $NAMESPACE-node-0 what is left, and verifying
      observedGeneration: 1
      reason: LastPass
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      done: false
      doneBytes: 0
      failures: 0
      files: 0
      from: $NAMESPACE-node-2
      last: true
      mode: Cold
      paired: true
      pass: 1
      passMillis: 0
      passSentBytes: 0
      passes: 0
      previousSentBytes: 0
      sentBytes: 0
      stoppedAt: "2027-01-01T06:51:18.199584874Z"
      to: $NAMESPACE-node-0
      totalBytes: 0
      updatedAt: "2027-01-01T06:51:18.658678613Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-01T06:51:16.898420054Z"
    fence:
    - claim: data-cold-last-pass-0
      volume: $NAMESPACE-pv-64532b6a
    keepUntil: "2027-01-02T06:51:17.934588465Z"
    message: copying to node $NAMESPACE-node-0 what is left, and verifying
    node: $NAMESPACE-node-2
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: cold-last-pass
      uid: 8385880d-efab-413e-b0ae-20a6fb8a55a4
    phase: Removing
    phaseSince: "2027-01-01T06:51:17.934588465Z"
    policy: cold-last-pass
    reason: LastPass
    terms:
      selector:
        matchLabels:
          app: cold-last-pass
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:12Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: d1973072-220e-4ebe-ac6c-29b6ebc7de86
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:12Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 7c07c2c7-681a-4619-9a61-fe7ad92af5a3
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:12Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 6ca618ca-6980-4100-86f4-fc6e569408a9
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-01T06:51:12Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: c77435ed-b52e-4dab-81b4-e3598ce4fd69
