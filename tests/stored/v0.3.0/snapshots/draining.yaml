capturedAt: "2027-01-02T10:08:42.851967305Z"
files:
  $NAMESPACE-pv-9c51ff1c:
    name: draining-0
  $NAMESPACE-pv-b0134e7f:
    name: draining-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: 038de400-5b96-49d6-a452-3ca13ebbda4f/9c51ff1c-c6ab-47be-a3f5-535efc27fece
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-02T10:08:39Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-9c51ff1c
    uid: 299d18be-661d-4373-95cc-f2d997bf126b
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-draining-0-cdbc57f5
      namespace: $NAMESPACE
      uid: 9c51ff1c-c6ab-47be-a3f5-535efc27fece
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-9c51ff1c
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
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
    creationTimestamp: "2027-01-02T10:08:37Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-b0134e7f
    uid: da2e3329-462e-475c-bc0b-fb0ca1a47000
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
      uid: b0134e7f-b2ca-4c6f-9a03-5938eccf930f
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-b0134e7f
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
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-1
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-02T10:08:37Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: draining
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-draining-0
    namespace: $NAMESPACE
    uid: b0134e7f-b2ca-4c6f-9a03-5938eccf930f
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-b0134e7f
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
    creationTimestamp: "2027-01-02T10:08:39Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-draining-0-cdbc57f5
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: draining-0-7c34285f
      uid: 038de400-5b96-49d6-a452-3ca13ebbda4f
    uid: 9c51ff1c-c6ab-47be-a3f5-535efc27fece
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-9c51ff1c
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:08:37Z"
    name: draining
    namespace: $NAMESPACE
    uid: 36db033c-a4b5-4ffe-a8c8-a3cc62dff174
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T10:08:37Z"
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
      uid: 36db033c-a4b5-4ffe-a8c8-a3cc62dff174
    uid: 3ba29099-6a1b-47f0-8adc-f0c0f7d6aead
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
    creationTimestamp: "2027-01-02T10:08:39Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: 36db033c-a4b5-4ffe-a8c8-a3cc62dff174
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-draining-0-f81a20b5
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: draining-0-7c34285f
      uid: 038de400-5b96-49d6-a452-3ca13ebbda4f
    uid: b1f88787-0577-4a90-8e79-b2c4a0520cee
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
                - draining-0
              matchLabels:
                app: draining
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 36db033c-a4b5-4ffe-a8c8-a3cc62dff174
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 36db033c-a4b5-4ffe-a8c8-a3cc62dff174
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 36db033c-a4b5-4ffe-a8c8-a3cc62dff174
            topologyKey: topology.kubernetes.io/zone
          weight: 100
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels:
              app: draining
              apps.kubernetes.io/pod-index: "0"
              controller-revision-hash: draining-77f495656c
              statefulset.kubernetes.io/pod-name: draining-0
          topologyKey: kubernetes.io/hostname
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - receive
      - --operation=038de400-5b96-49d6-a452-3ca13ebbda4f
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-draining-0=/volumes/0
      - >-
        --controller-key=84c9f93a4ffa885f80a2ef52fa3788af8485a81329b0b375f0ce9bc0fe75cec9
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
    nodeName: $NAMESPACE-node-2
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
          - draining-0
        matchLabels:
          app: draining
      maxSkew: 3
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
    - labelSelector:
        matchExpressions:
        - key: statefulset.kubernetes.io/pod-name
          operator: NotIn
          values:
          - draining-0
        matchLabels:
          app: draining
      maxSkew: 5
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
    volumes:
    - name: volume-0
      persistentVolumeClaim:
        claimName: reseat-staging-data-draining-0-cdbc57f5
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:08:39Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-draining-0-074376ac
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: draining-0-7c34285f
      uid: 038de400-5b96-49d6-a452-3ca13ebbda4f
    uid: f4534491-4805-4f18-96fc-bab19c653ed1
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=038de400-5b96-49d6-a452-3ca13ebbda4f
      - --listen=$(POD_IP)
      - --volume=data-draining-0=/volumes/0
      - >-
        --controller-key=84c9f93a4ffa885f80a2ef52fa3788af8485a81329b0b375f0ce9bc0fe75cec9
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
        claimName: data-draining-0
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:08:37Z"
    name: draining
    namespace: $NAMESPACE
    uid: b5959645-54ae-4872-aa5c-2ba496d670e3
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
    - lastTransitionTime: "2027-01-02T10:08:37Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:08:37Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:08:40Z"
      message: draining-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: draining-0-7c34285f
      pod: draining-0
      uid: 038de400-5b96-49d6-a452-3ca13ebbda4f
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-02T10:08:38Z"
    finalizers:
    - reseat.dev/operation
    name: draining-0-7c34285f
    namespace: $NAMESPACE
    uid: 038de400-5b96-49d6-a452-3ca13ebbda4f
  spec:
    action: Move
    cancel: false
    pod: draining-0
    podUID: 3ba29099-6a1b-47f0-8adc-f0c0f7d6aead
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-9c51ff1c
        uid: 299d18be-661d-4373-95cc-f2d997bf126b
      name: data-draining-0
      uid: b0134e7f-b2ca-4c6f-9a03-5938eccf930f
      volume:
        name: $NAMESPACE-pv-b0134e7f
        uid: da2e3329-462e-475c-bc0b-fb0ca1a47000
    conditions:
    - lastTransitionTime: "2027-01-02T10:08:38Z"
      message: ""
      observedGeneration: 1
      reason: Draining
      status: "False"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:08:38Z"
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
      from: $NAMESPACE-node-1
      last: false
      mode: Live
      paired: true
      pass: 1
      passMillis: 501
      passSentBytes: 10
      passes: 1
      previousSentBytes: 0
      sentBytes: 10
      to: $NAMESPACE-node-2
      totalBytes: 10
      updatedAt: "2027-01-02T10:08:40.660757096Z"
      warm: true
      written: true
    fence:
    - claim: data-draining-0
      volume: $NAMESPACE-pv-9c51ff1c
    message: taking pod draining-0 out of service
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: draining
      uid: 36db033c-a4b5-4ffe-a8c8-a3cc62dff174
    phase: Draining
    phaseSince: "2027-01-02T10:08:40.707341983Z"
    policy: draining
    reason: Started
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:36Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 159e192c-c904-48fd-b180-ad81cba2ccb5
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:36Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 3834c12d-a381-4818-99a4-56604c1405fa
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:36Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 717f60e3-345b-4f6b-b24d-fffbf97edbcc
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:08:36Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: d606d7c0-a0c8-40f3-9cb6-4dabe2117ae8
