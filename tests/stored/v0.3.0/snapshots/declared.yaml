capturedAt: "2027-01-02T10:10:22.310986933Z"
files:
  $NAMESPACE-pv-39da70d7:
    name: declared-0
  $NAMESPACE-pv-bc06dd67:
    name: declared-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
    creationTimestamp: "2027-01-02T10:10:16Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-39da70d7
    uid: 852de9c4-5ce7-4fea-9e24-1d30930742aa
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
      uid: 39da70d7-5270-45f5-9633-eae9b6af93e5
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-39da70d7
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
      reseat.dev/copy-for: c5719f23-e654-4258-8e96-6fd483a24168/bc06dd67-4c0c-4f71-abb3-20956399325d
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-02T10:10:17Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-bc06dd67
    uid: ef1429c6-16d9-4080-b8cb-5cd561eb5c46
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 2Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-declared-0-d6350655
      namespace: $NAMESPACE
      uid: bc06dd67-4c0c-4f71-abb3-20956399325d
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-bc06dd67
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
    creationTimestamp: "2027-01-02T10:10:15Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: declared
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-declared-0
    namespace: $NAMESPACE
    uid: 39da70d7-5270-45f5-9633-eae9b6af93e5
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-39da70d7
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
    creationTimestamp: "2027-01-02T10:10:17Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-declared-0-d6350655
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: declared-0-613a400f
      uid: c5719f23-e654-4258-8e96-6fd483a24168
    uid: bc06dd67-4c0c-4f71-abb3-20956399325d
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 2Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-bc06dd67
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:10:15Z"
    name: declared
    namespace: $NAMESPACE
    uid: f3586977-9b6d-45aa-9e51-51b8f265e3db
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T10:10:15Z"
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
      uid: f3586977-9b6d-45aa-9e51-51b8f265e3db
    uid: b2b4055b-d9c7-45e6-9567-ceaf8d4d470e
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
    creationTimestamp: "2027-01-02T10:10:17Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: f3586977-9b6d-45aa-9e51-51b8f265e3db
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-declared-0-a6027626
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: declared-0-613a400f
      uid: c5719f23-e654-4258-8e96-6fd483a24168
    uid: 880ccf80-296b-478b-818b-72fe095872c0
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
                reseat.dev/receiver-for: f3586977-9b6d-45aa-9e51-51b8f265e3db
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: f3586977-9b6d-45aa-9e51-51b8f265e3db
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: f3586977-9b6d-45aa-9e51-51b8f265e3db
            topologyKey: topology.kubernetes.io/zone
          weight: 100
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - receive
      - --operation=c5719f23-e654-4258-8e96-6fd483a24168
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-declared-0=/volumes/0
      - >-
        --controller-key=710adcc7858ade93c2417ba2415b5706bedda2088db122d5209b4dbf317ea26d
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
        claimName: reseat-staging-data-declared-0-d6350655
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:10:17Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-declared-0-d5eb0476
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: declared-0-613a400f
      uid: c5719f23-e654-4258-8e96-6fd483a24168
    uid: 6f48e93b-31e1-4cec-8b81-cf89c79f6a23
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=c5719f23-e654-4258-8e96-6fd483a24168
      - --listen=$(POD_IP)
      - --volume=data-declared-0=/volumes/0
      - >-
        --controller-key=710adcc7858ade93c2417ba2415b5706bedda2088db122d5209b4dbf317ea26d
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
    creationTimestamp: "2027-01-02T10:10:15Z"
    name: declared
    namespace: $NAMESPACE
    uid: ee209546-4c86-4d57-a32c-cf783cc226df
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
    - lastTransitionTime: "2027-01-02T10:10:15Z"
      message: ""
      observedGeneration: 2
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:10:15Z"
      message: ""
      observedGeneration: 2
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:10:18Z"
      message: declared-0 is in an operation
      observedGeneration: 2
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    - lastTransitionTime: "2027-01-02T10:10:17Z"
      message: 1 claim to change; operation declared-0-613a400f is Draining (Copying)
      observedGeneration: 2
      reason: InProgress
      status: "False"
      type: StorageReady
    maxUnavailable: 1
    observedGeneration: 2
    replicas: 1
    slots:
    - operation: declared-0-613a400f
      pod: declared-0
      uid: c5719f23-e654-4258-8e96-6fd483a24168
    storage:
      declaredAt: "2027-01-02T10:10:17.17349901Z"
      digest: storage-4682c23e
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-02T10:10:17Z"
    finalizers:
    - reseat.dev/operation
    name: declared-0-613a400f
    namespace: $NAMESPACE
    uid: c5719f23-e654-4258-8e96-6fd483a24168
  spec:
    action: Move
    cancel: false
    claimUIDs:
    - 39da70d7-5270-45f5-9633-eae9b6af93e5
    claims:
    - data-declared-0
    declaredAt: "2027-01-02T10:10:17.17349901Z"
    destination:
      claims:
      - class: $NAMESPACE
        name: data-declared-0
        size: 2Gi
    pod: declared-0
    podUID: b2b4055b-d9c7-45e6-9567-ceaf8d4d470e
    trigger: Declared
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-bc06dd67
        uid: ef1429c6-16d9-4080-b8cb-5cd561eb5c46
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
          volumeName: $NAMESPACE-pv-bc06dd67
      uid: 39da70d7-5270-45f5-9633-eae9b6af93e5
      volume:
        name: $NAMESPACE-pv-39da70d7
        uid: 852de9c4-5ce7-4fea-9e24-1d30930742aa
    committedAt: "2027-01-02T10:10:19.805444176Z"
    conditions:
    - lastTransitionTime: "2027-01-02T10:10:19Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:10:17Z"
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
      catchUpMillis: 9
      done: true
      doneBytes: 10
      failures: 0
      files: 2
      from: $NAMESPACE-node-1
      last: false
      mode: Live
      paired: true
      pass: 2
      passMillis: 9
      passSentBytes: 0
      passes: 2
      previousSentBytes: 10
      sentBytes: 10
      to: $NAMESPACE-node-0
      totalBytes: 10
      updatedAt: "2027-01-02T10:10:19.772962759Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-02T10:10:18.741620627Z"
    fence:
    - claim: data-declared-0
      volume: $NAMESPACE-pv-bc06dd67
    keepUntil: "2027-01-03T10:10:19.805444176Z"
    message: stopping pod declared-0 for the last pass over data-declared-0
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: declared
      uid: f3586977-9b6d-45aa-9e51-51b8f265e3db
    phase: Removing
    phaseSince: "2027-01-02T10:10:19.805444176Z"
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
    creationTimestamp: "2027-01-02T10:10:14Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 3a5b246c-5102-44dd-9754-5c5fdf0200cd
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:10:14Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 94fa6345-bd3f-4968-9148-c27e8d6ee2ee
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:10:14Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 792c44b1-c471-425f-9fd1-81a5fb1cd471
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:10:14Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: b9d34875-4cb9-4509-81ea-32895ad69f6d
