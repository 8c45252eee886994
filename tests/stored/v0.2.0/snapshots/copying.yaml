capturedAt: "2026-12-31T20:11:27.130315603Z"
files:
  $NAMESPACE-pv-29e54789:
    name: copying-0
  $NAMESPACE-pv-d35c509f: {}
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:11:21Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-29e54789
    uid: 16e23a84-61ed-4b22-87a7-079a7bb41421
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-copying-0
      namespace: $NAMESPACE
      uid: 29e54789-7bcf-4a69-9250-434c64f36c1e
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-29e54789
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
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/copy-for: 44da864b-43f0-4462-89ba-a02b6dee8ad6/d35c509f-a260-4187-9a15-ed4398fdbe35
    creationTimestamp: "2026-12-31T20:11:23Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-d35c509f
    uid: 8284b27e-a83d-4b89-878e-8044433e91be
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-copying-0-71a392a5
      namespace: $NAMESPACE
      uid: d35c509f-a260-4187-9a15-ed4398fdbe35
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-d35c509f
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
      volume.kubernetes.io/selected-node: $NAMESPACE-node-0
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:11:21Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: copying
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-copying-0
    namespace: $NAMESPACE
    uid: 29e54789-7bcf-4a69-9250-434c64f36c1e
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-29e54789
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
    creationTimestamp: "2026-12-31T20:11:23Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-copying-0-71a392a5
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: copying-0-63db60e7
      uid: 44da864b-43f0-4462-89ba-a02b6dee8ad6
    uid: d35c509f-a260-4187-9a15-ed4398fdbe35
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-d35c509f
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:11:21Z"
    name: copying
    namespace: $NAMESPACE
    uid: 3fe02dcc-fd7b-4e9b-b61a-45715ecfc32b
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:11:21Z"
    labels:
      app: copying
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: copying-c7b66d9f4
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Copying
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: copying-0
    name: copying-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: copying
      uid: 3fe02dcc-fd7b-4e9b-b61a-45715ecfc32b
    uid: 08073d29-3147-4637-a191-615154406bb2
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:11:23Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-copying-0-49cce5ec
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: copying-0-63db60e7
      uid: 44da864b-43f0-4462-89ba-a02b6dee8ad6
    uid: 6890abd4-3781-4c34-b869-4197d5dfdaa1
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
      - --operation=44da864b-43f0-4462-89ba-a02b6dee8ad6
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-copying-0=/volumes/0
      - >-
        --controller-key=dcac9c9fb014e798cde59d1d4600aa0d58dd433b1a096dbce98a483f8d314ae2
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
        claimName: reseat-staging-data-copying-0-71a392a5
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:11:23Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-copying-0-26c325e6
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: copying-0-63db60e7
      uid: 44da864b-43f0-4462-89ba-a02b6dee8ad6
    uid: 7f024895-5c0f-4f2e-ad39-a1a85aca68b0
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=44da864b-43f0-4462-89ba-a02b6dee8ad6
      - --listen=$(POD_IP)
      - --volume=data-copying-0=/volumes/0
      - >-
        --controller-key=dcac9c9fb014e798cde59d1d4600aa0d58dd433b1a096dbce98a483f8d314ae2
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
        claimName: data-copying-0
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:11:21Z"
    name: copying
    namespace: $NAMESPACE
    uid: afad1928-f0c2-44f8-bf32-72600afd7aa3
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
        app: copying
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:21Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:11:21Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:11:22Z"
      message: ""
      observedGeneration: 1
      reason: WithinBudget
      status: "True"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:11:22Z"
    finalizers:
    - reseat.dev/operation
    name: copying-0-63db60e7
    namespace: $NAMESPACE
    uid: 44da864b-43f0-4462-89ba-a02b6dee8ad6
  spec:
    action: Move
    cancel: false
    pod: copying-0
    podUID: 08073d29-3147-4637-a191-615154406bb2
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-d35c509f
        uid: 8284b27e-a83d-4b89-878e-8044433e91be
      name: data-copying-0
      uid: 29e54789-7bcf-4a69-9250-434c64f36c1e
      volume:
        name: $NAMESPACE-pv-29e54789
        uid: 16e23a84-61ed-4b22-87a7-079a7bb41421
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:23Z"
      message: ""
      observedGeneration: 1
      reason: Copying
      status: "False"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:11:23Z"
      message: pass 1 copies to node $NAMESPACE-node-1 while the pod serves
      observedGeneration: 1
      reason: Copying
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
      last: false
      mode: Live
      paired: true
      pass: 1
      passMillis: 0
      passSentBytes: 0
      passes: 0
      previousSentBytes: 0
      sentBytes: 0
      to: $NAMESPACE-node-1
      totalBytes: 0
      updatedAt: "2026-12-31T20:11:24.62163961Z"
      warm: false
      written: false
    message: pass 1 copies to node $NAMESPACE-node-1 while the pod serves
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: copying
      uid: 3fe02dcc-fd7b-4e9b-b61a-45715ecfc32b
    phase: Copying
    phaseSince: "2026-12-31T20:11:23.236695534Z"
    policy: copying
    reason: Copying
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:19Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 0bcff3a0-87f5-463d-9c55-8a324a19cf5c
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:19Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 74d0cea0-418d-493b-be5f-8078ddbfc6fd
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:19Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 22bd1398-4013-4814-8886-7148b39520eb
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:11:19Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 50e31f3f-1beb-4d98-b62c-6a887591b635
