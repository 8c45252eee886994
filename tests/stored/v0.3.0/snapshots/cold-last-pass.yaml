capturedAt: "2027-01-02T10:09:10.646348012Z"
files:
  $NAMESPACE-pv-dc3a3041: {}
  $NAMESPACE-pv-e51317ac:
    name: cold-last-pass-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: b43e55a6-caed-4764-9375-840b18bb733a/dc3a3041-7c7a-48f9-84fd-edbc409be6fa
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-02T10:09:03Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-dc3a3041
    uid: b4359f41-736b-4dfe-84bf-a50fbfbd3f2f
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-cold-last-pass-0-e05d9432
      namespace: $NAMESPACE
      uid: dc3a3041-7c7a-48f9-84fd-edbc409be6fa
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-dc3a3041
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
      reseat.dev/keep-until: "2027-01-03T10:09:05.397914356Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/7fc8e49a-c4a0-4e18-8980-11fe2874ca51
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-02T10:09:05.397914356Z"
      reseat.dev/replaced-by: b43e55a6-caed-4764-9375-840b18bb733a
      reseat.dev/replaced-claim: e51317ac-6211-4b03-a8b2-0651a8eb112e
      reseat.dev/replaced-from: $NAMESPACE/data-cold-last-pass-0
      reseat.dev/replaced-namespace: 20d03c30-0716-423a-8fb6-67204a7000ef
      reseat.dev/replaced-replica: "{\"pod\":\"cold-last-pass-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"cold-last-pass\",\"uid\":\"860f7e50-9478-4401-9126-be31b3a23285\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-cold-last-pass-0
      reseat.dev/reserved-by: b43e55a6-caed-4764-9375-840b18bb733a
    creationTimestamp: "2027-01-02T10:09:01Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-e51317ac
    uid: 6e243863-ecde-41c0-a2ac-db25e5171bc0
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-source-data-cold-last-pass-0-815a39fc
      namespace: $NAMESPACE
      resourceVersion: "908"
      uid: 4fe9f013-0dae-45cb-82a2-fc4b4b92d145
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-e51317ac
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
    creationTimestamp: "2027-01-02T10:09:01Z"
    deletionTimestamp: "2027-01-02T10:09:05Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - reseat.dev/hand-over
    labels:
      app: cold-last-pass
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-cold-last-pass-0
    namespace: $NAMESPACE
    uid: e51317ac-6211-4b03-a8b2-0651a8eb112e
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-e51317ac
  status:
    phase: Lost
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
    creationTimestamp: "2027-01-02T10:09:05Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: source
    name: reseat-source-data-cold-last-pass-0-815a39fc
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: cold-last-pass-0-6a739a27
      uid: b43e55a6-caed-4764-9375-840b18bb733a
    uid: 4fe9f013-0dae-45cb-82a2-fc4b4b92d145
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Mi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-e51317ac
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
    creationTimestamp: "2027-01-02T10:09:03Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-cold-last-pass-0-e05d9432
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: cold-last-pass-0-6a739a27
      uid: b43e55a6-caed-4764-9375-840b18bb733a
    uid: dc3a3041-7c7a-48f9-84fd-edbc409be6fa
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-dc3a3041
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:09:01Z"
    name: cold-last-pass
    namespace: $NAMESPACE
    uid: 860f7e50-9478-4401-9126-be31b3a23285
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T10:09:01Z"
    deletionTimestamp: "2027-01-02T10:09:05Z"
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
      uid: 860f7e50-9478-4401-9126-be31b3a23285
    uid: 06e0a071-d549-480f-9219-f9a84c9dfb0e
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Succeeded
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:09:03Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: 860f7e50-9478-4401-9126-be31b3a23285
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-cold-last-pass-0-1e127ae8
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: cold-last-pass-0-6a739a27
      uid: b43e55a6-caed-4764-9375-840b18bb733a
    uid: 0e41e364-6317-4ee6-b96d-83713e125267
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
                reseat.dev/receiver-for: 860f7e50-9478-4401-9126-be31b3a23285
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 860f7e50-9478-4401-9126-be31b3a23285
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 860f7e50-9478-4401-9126-be31b3a23285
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
      - --operation=b43e55a6-caed-4764-9375-840b18bb733a
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-cold-last-pass-0=/volumes/0
      - >-
        --controller-key=b3d0e4a7766c68b1a00c7ed709089680436251405393509775b5d4854cf1cd2c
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
        claimName: reseat-staging-data-cold-last-pass-0-e05d9432
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:09:05Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-cold-last-pass-0-1cf38208
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: cold-last-pass-0-6a739a27
      uid: b43e55a6-caed-4764-9375-840b18bb733a
    uid: d68d17cf-1868-44a5-a8f9-061eee253c6d
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=b43e55a6-caed-4764-9375-840b18bb733a
      - --listen=$(POD_IP)
      - --volume=data-cold-last-pass-0=/volumes/0
      - >-
        --controller-key=b3d0e4a7766c68b1a00c7ed709089680436251405393509775b5d4854cf1cd2c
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
        claimName: reseat-source-data-cold-last-pass-0-815a39fc
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:09:01Z"
    name: cold-last-pass
    namespace: $NAMESPACE
    uid: 2fe7e159-0124-47ff-88ef-e971259374c7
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
    - lastTransitionTime: "2027-01-02T10:09:01Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:09:01Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:09:04Z"
      message: cold-last-pass-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: cold-last-pass-0-6a739a27
      pod: cold-last-pass-0
      uid: b43e55a6-caed-4764-9375-840b18bb733a
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-02T10:09:02Z"
    finalizers:
    - reseat.dev/operation
    name: cold-last-pass-0-6a739a27
    namespace: $NAMESPACE
    uid: b43e55a6-caed-4764-9375-840b18bb733a
  spec:
    action: Move
    cancel: false
    cold: true
    pod: cold-last-pass-0
    podUID: 06e0a071-d549-480f-9219-f9a84c9dfb0e
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-dc3a3041
        uid: b4359f41-736b-4dfe-84bf-a50fbfbd3f2f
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
          volumeName: $NAMESPACE-pv-dc3a3041
      uid: e51317ac-6211-4b03-a8b2-0651a8eb112e
      volume:
        name: $NAMESPACE-pv-e51317ac
        uid: 6e243863-ecde-41c0-a2ac-db25e5171bc0
    committedAt: "2027-01-02T10:09:05.397914356Z"
    conditions:
    - lastTransitionTime: "2027-01-02T10:09:05Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:09:02Z"
      message: copying to node $NAMESPACE-node-1 what is left, and verifying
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
      from: $NAMESPACE-node-0
      last: true
      mode: Cold
      paired: true
      pass: 1
      passMillis: 0
      passSentBytes: 0
      passes: 0
      previousSentBytes: 0
      sentBytes: 0
      stoppedAt: "2027-01-02T10:09:05.57350658Z"
      to: $NAMESPACE-node-1
      totalBytes: 0
      updatedAt: "2027-01-02T10:09:05.85916982Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-02T10:09:04.373232266Z"
    fence:
    - claim: data-cold-last-pass-0
      volume: $NAMESPACE-pv-dc3a3041
    keepUntil: "2027-01-03T10:09:05.397914356Z"
    message: copying to node $NAMESPACE-node-1 what is left, and verifying
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: cold-last-pass
      uid: 860f7e50-9478-4401-9126-be31b3a23285
    phase: Removing
    phaseSince: "2027-01-02T10:09:05.397914356Z"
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
    creationTimestamp: "2027-01-02T10:09:00Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 7fc8e49a-c4a0-4e18-8980-11fe2874ca51
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:00Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 0a389147-207b-4be8-9d8b-2da22b9022af
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:09:00Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: efb8396d-cf0a-4650-8317-092506374510
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:09:00Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 20d03c30-0716-423a-8fb6-67204a7000ef
