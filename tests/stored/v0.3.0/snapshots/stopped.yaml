capturedAt: "2027-01-02T10:08:59.930555547Z"
files:
  $NAMESPACE-pv-67e46cf7:
    name: stopped-0
  $NAMESPACE-pv-e180518e:
    late: written while stopping
    name: stopped-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: 0c4434db-5e08-416d-89fa-5146b96829cf/67e46cf7-e11e-4344-99bc-d60ad0ff8507
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-02T10:08:52Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-67e46cf7
    uid: 5cd84007-c0d0-4aa7-b4d0-45e08d2b3e1d
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-stopped-0-bb999e5b
      namespace: $NAMESPACE
      uid: 67e46cf7-e11e-4344-99bc-d60ad0ff8507
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-67e46cf7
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
      reseat.dev/keep-until: "2027-01-03T10:08:55.166055092Z"
      reseat.dev/machine: machine-$NAMESPACE-node-2/81826f46-c636-4b67-ab5d-ac1f23dd222e
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-02T10:08:55.166055092Z"
      reseat.dev/replaced-by: 0c4434db-5e08-416d-89fa-5146b96829cf
      reseat.dev/replaced-claim: e180518e-ac30-4ce1-af4e-e1cf5262a7c0
      reseat.dev/replaced-from: $NAMESPACE/data-stopped-0
      reseat.dev/replaced-namespace: 691e958d-8262-4a15-8ebe-894fb50bb197
      reseat.dev/replaced-replica: "{\"pod\":\"stopped-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"stopped\",\"uid\":\"c5070ca4-b05c-4810-b3f8-6ab0006b56ca\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-stopped-0
    creationTimestamp: "2027-01-02T10:08:51Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-e180518e
    uid: f2bb3a79-b937-483f-b999-d6c5bdc2d171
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
      uid: e180518e-ac30-4ce1-af4e-e1cf5262a7c0
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-e180518e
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
    creationTimestamp: "2027-01-02T10:08:51Z"
    deletionTimestamp: "2027-01-02T10:08:55Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - reseat.dev/hand-over
    labels:
      app: stopped
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-stopped-0
    namespace: $NAMESPACE
    uid: e180518e-ac30-4ce1-af4e-e1cf5262a7c0
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-e180518e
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
    creationTimestamp: "2027-01-02T10:08:52Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-stopped-0-bb999e5b
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: stopped-0-68167066
      uid: 0c4434db-5e08-416d-89fa-5146b96829cf
    uid: 67e46cf7-e11e-4344-99bc-d60ad0ff8507
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-67e46cf7
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:08:51Z"
    name: stopped
    namespace: $NAMESPACE
    uid: c5070ca4-b05c-4810-b3f8-6ab0006b56ca
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:08:52Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: c5070ca4-b05c-4810-b3f8-6ab0006b56ca
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-stopped-0-a622f36e
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: stopped-0-68167066
      uid: 0c4434db-5e08-416d-89fa-5146b96829cf
    uid: bebce7b2-9903-4013-a93a-a00d72466d07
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
                reseat.dev/receiver-for: c5070ca4-b05c-4810-b3f8-6ab0006b56ca
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: c5070ca4-b05c-4810-b3f8-6ab0006b56ca
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: c5070ca4-b05c-4810-b3f8-6ab0006b56ca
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
      - --operation=0c4434db-5e08-416d-89fa-5146b96829cf
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-stopped-0=/volumes/0
      - >-
        --controller-key=549c90f6fe974cad3c469cb47878a96bf2227da1d006d075c5677a348e2095c5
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
        claimName: reseat-staging-data-stopped-0-bb999e5b
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:08:52Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-stopped-0-541e62cf
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: stopped-0-68167066
      uid: 0c4434db-5e08-416d-89fa-5146b96829cf
    uid: 83e320fe-e99a-47b7-8680-6069cf4d6b5b
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=0c4434db-5e08-416d-89fa-5146b96829cf
      - --listen=$(POD_IP)
      - --volume=data-stopped-0=/volumes/0
      - >-
        --controller-key=549c90f6fe974cad3c469cb47878a96bf2227da1d006d075c5677a348e2095c5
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
        claimName: data-stopped-0
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T10:08:51Z"
    deletionTimestamp: "2027-01-02T10:08:55Z"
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
      uid: c5070ca4-b05c-4810-b3f8-6ab0006b56ca
    uid: 32c34fa9-52dc-432c-bc1a-3fa5ee8be262
  spec:
    nodeName: $NAMESPACE-node-2
  status:
    phase: Succeeded
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:08:51Z"
    name: stopped
    namespace: $NAMESPACE
    uid: 8b7e0de4-7272-4c94-8344-f44f40ba54ea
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
    - lastTransitionTime: "2027-01-02T10:08:51Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:08:51Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:08:54Z"
      message: stopped-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: stopped-0-68167066
      pod: stopped-0
      uid: 0c4434db-5e08-416d-89fa-5146b96829cf
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-02T10:08:52Z"
    finalizers:
    - reseat.dev/operation
    name: stopped-0-68167066
    namespace: $NAMESPACE
    uid: 0c4434db-5e08-416d-89fa-5146b96829cf
  spec:
    action: Move
    cancel: false
    pod: stopped-0
    podUID: 32c34fa9-52dc-432c-bc1a-3fa5ee8be262
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-67e46cf7
        uid: 5cd84007-c0d0-4aa7-b4d0-45e08d2b3e1d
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
          volumeName: $NAMESPACE-pv-67e46cf7
      uid: e180518e-ac30-4ce1-af4e-e1cf5262a7c0
      volume:
        name: $NAMESPACE-pv-e180518e
        uid: f2bb3a79-b937-483f-b999-d6c5bdc2d171
    committedAt: "2027-01-02T10:08:55.166055092Z"
    conditions:
    - lastTransitionTime: "2027-01-02T10:08:55Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:08:52Z"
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
      catchUpMillis: 8
      done: true
      doneBytes: 9
      failures: 0
      files: 2
      from: $NAMESPACE-node-2
      last: false
      mode: Live
      paired: true
      pass: 2
      passMillis: 8
      passSentBytes: 0
      passes: 2
      previousSentBytes: 9
      sentBytes: 9
      stoppedAt: "2027-01-02T10:08:55.274308123Z"
      to: $NAMESPACE-node-0
      totalBytes: 9
      updatedAt: "2027-01-02T10:08:55.274308123Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-02T10:08:54.113345286Z"
    fence:
    - claim: data-stopped-0
      volume: $NAMESPACE-pv-67e46cf7
    keepUntil: "2027-01-03T10:08:55.166055092Z"
    message: pod stopped-0 is terminating
    node: $NAMESPACE-node-2
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: stopped
      uid: c5070ca4-b05c-4810-b3f8-6ab0006b56ca
    phase: Removing
    phaseSince: "2027-01-02T10:08:55.166055092Z"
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
    creationTimestamp: "2027-01-02T10:08:50Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 44c8ab4b-b477-4e1e-92e6-e2f80db2554f
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:50Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 019229e6-7b65-4686-8e39-79ac47759cff
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:50Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 81826f46-c636-4b67-ab5d-ac1f23dd222e
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:08:50Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 691e958d-8262-4a15-8ebe-894fb50bb197
