capturedAt: "2027-01-01T06:50:52.023952238Z"
files:
  $NAMESPACE-pv-2e7826ee:
    name: draining-0
  $NAMESPACE-pv-3ba9a693:
    name: draining-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: c6583b86-5886-47d7-b55b-35605df3485b/2e7826ee-34c4-4218-9652-ad30f1e33ee8
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-01T06:50:48Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-2e7826ee
    uid: 20ba7900-d000-483a-92c9-66de510c921a
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-draining-0-b84a0068
      namespace: $NAMESPACE
      uid: 2e7826ee-34c4-4218-9652-ad30f1e33ee8
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-2e7826ee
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
    creationTimestamp: "2027-01-01T06:50:47Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-3ba9a693
    uid: a449aec6-dcec-499d-8dd3-6b01dfc7a405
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
      uid: 3ba9a693-3454-4642-be1f-1517aeab8381
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-3ba9a693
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
    creationTimestamp: "2027-01-01T06:50:47Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: draining
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-draining-0
    namespace: $NAMESPACE
    uid: 3ba9a693-3454-4642-be1f-1517aeab8381
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-3ba9a693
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
    creationTimestamp: "2027-01-01T06:50:48Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-draining-0-b84a0068
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: draining-0-72947bfe
      uid: c6583b86-5886-47d7-b55b-35605df3485b
    uid: 2e7826ee-34c4-4218-9652-ad30f1e33ee8
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-2e7826ee
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-01T06:50:47Z"
    name: draining
    namespace: $NAMESPACE
    uid: 9027197c-9a2c-49a8-8e4b-57cea0c78da6
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-01T06:50:47Z"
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
      uid: 9027197c-9a2c-49a8-8e4b-57cea0c78da6
    uid: 045f437b-64a2-4645-8ecf-8403c79b1196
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
    creationTimestamp: "2027-01-01T06:50:48Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: 9027197c-9a2c-49a8-8e4b-57cea0c78da6
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-draining-0-3b0062be
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: draining-0-72947bfe
      uid: c6583b86-5886-47d7-b55b-35605df3485b
    uid: 68a10f0b-eded-4fc6-ade3-16692e92d459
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
                reseat.dev/receiver-for: 9027197c-9a2c-49a8-8e4b-57cea0c78da6
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 9027197c-9a2c-49a8-8e4b-57cea0c78da6
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 9027197c-9a2c-49a8-8e4b-57cea0c78da6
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
      - --operation=c6583b86-5886-47d7-b55b-35605df3485b
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-draining-0=/volumes/0
      - >-
        --controller-key=894b0ab46351f57356c93544edeef700fdb8533fc86437d05214846cd2313e14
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
        claimName: reseat-staging-data-draining-0-b84a0068
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-01T06:50:48Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-draining-0-b7827cd8
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: draining-0-72947bfe
      uid: c6583b86-5886-47d7-b55b-35605df3485b
    uid: 5ed3e669-6b11-40cc-adcb-d2b4d330daef
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=c6583b86-5886-47d7-b55b-35605df3485b
      - --listen=$(POD_IP)
      - --volume=data-draining-0=/volumes/0
      - >-
        --controller-key=894b0ab46351f57356c93544edeef700fdb8533fc86437d05214846cd2313e14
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
    creationTimestamp: "2027-01-01T06:50:47Z"
    name: draining
    namespace: $NAMESPACE
    uid: d042d39d-8b35-4cf7-9044-710db3eb6b8a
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
    - lastTransitionTime: "2027-01-01T06:50:47Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-01T06:50:47Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-01T06:50:49Z"
      message: draining-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: draining-0-72947bfe
      pod: draining-0
      uid: c6583b86-5886-47d7-b55b-35605df3485b
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-01T06:50:48Z"
    finalizers:
    - reseat.dev/operation
    name: draining-0-72947bfe
    namespace: $NAMESPACE
    uid: c6583b86-5886-47d7-b55b-35605df3485b
  spec:
    action: Move
    cancel: false
    pod: draining-0
    podUID: 045f437b-64a2-4645-8ecf-8403c79b1196
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-2e7826ee
        uid: 20ba7900-d000-483a-92c9-66de510c921a
      name: data-draining-0
      uid: 3ba9a693-3454-4642-be1f-1517aeab8381
      volume:
        name: $NAMESPACE-pv-3ba9a693
        uid: a449aec6-dcec-499d-8dd3-6b01dfc7a405
    conditions:
    - lastTransitionTime: "2027-01-01T06:50:48Z"
      message: ""
      observedGeneration: 1
      reason: Draining
      status: "False"
      type: Committed
    - lastTransitionTime: "2027-01-01T06:50:48Z"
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
      passMillis: 14
      passSentBytes: 10
      passes: 1
      previousSentBytes: 0
      sentBytes: 10
      to: $NAMESPACE-node-0
      totalBytes: 10
      updatedAt: "2027-01-01T06:50:49.865886755Z"
      warm: true
      written: true
    fence:
    - claim: data-draining-0
      volume: $NAMESPACE-pv-2e7826ee
    message: taking pod draining-0 out of service
    node: $NAMESPACE-node-1
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: draining
      uid: 9027197c-9a2c-49a8-8e4b-57cea0c78da6
    phase: Draining
    phaseSince: "2027-01-01T06:50:49.898967253Z"
    policy: draining
    reason: Started
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:50:46Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: e4748d74-0de1-431f-a396-7a45b778d6c7
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:50:46Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: e56ac2d9-8dff-4f7a-952d-5f46d3cfe3d5
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:50:46Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 4ba3cfa8-cb9a-4c1c-967d-ac133d21045e
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-01T06:50:46Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 12b2411c-43b7-465c-bedd-4fce6a834a6e
