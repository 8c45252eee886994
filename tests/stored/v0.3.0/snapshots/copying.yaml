capturedAt: "2027-01-02T10:08:36.250771446Z"
files:
  $NAMESPACE-pv-0d8df252:
    name: copying-0
  $NAMESPACE-pv-7d8003f3: {}
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
    creationTimestamp: "2027-01-02T10:08:31Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-0d8df252
    uid: af8210fe-40c9-45fa-955a-5fe26493899e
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
      uid: 0d8df252-800c-4b47-b9eb-3f4c806f9788
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-0d8df252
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
      reseat.dev/copy-for: dc9315a4-a44a-48ba-986c-6536760a4656/7d8003f3-a254-48a7-a472-5a28462d3d52
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-02T10:08:33Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-7d8003f3
    uid: 77978c0a-9ea9-436c-b0ad-3740cd833d84
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-copying-0-f2f64c55
      namespace: $NAMESPACE
      uid: 7d8003f3-a254-48a7-a472-5a28462d3d52
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-7d8003f3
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
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: disk.sandbox.test
      volume.kubernetes.io/selected-node: $NAMESPACE-node-0
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-02T10:08:31Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: copying
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-copying-0
    namespace: $NAMESPACE
    uid: 0d8df252-800c-4b47-b9eb-3f4c806f9788
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-0d8df252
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
    creationTimestamp: "2027-01-02T10:08:33Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-copying-0-f2f64c55
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: copying-0-4a45449b
      uid: dc9315a4-a44a-48ba-986c-6536760a4656
    uid: 7d8003f3-a254-48a7-a472-5a28462d3d52
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-7d8003f3
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-02T10:08:31Z"
    name: copying
    namespace: $NAMESPACE
    uid: 9004e1a7-3d12-4cb2-85fe-936d433344a4
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T10:08:31Z"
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
      uid: 9004e1a7-3d12-4cb2-85fe-936d433344a4
    uid: 682a4050-efca-4f9f-884b-a4c77449b42c
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:08:33Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: 9004e1a7-3d12-4cb2-85fe-936d433344a4
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-copying-0-842cc9f5
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: copying-0-4a45449b
      uid: dc9315a4-a44a-48ba-986c-6536760a4656
    uid: b65c7fe2-74b1-4f4b-9a13-b20d13120afc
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
                - copying-0
              matchLabels:
                app: copying
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 9004e1a7-3d12-4cb2-85fe-936d433344a4
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 9004e1a7-3d12-4cb2-85fe-936d433344a4
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: 9004e1a7-3d12-4cb2-85fe-936d433344a4
            topologyKey: topology.kubernetes.io/zone
          weight: 100
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels:
              app: copying
              apps.kubernetes.io/pod-index: "0"
              controller-revision-hash: copying-c7b66d9f4
              statefulset.kubernetes.io/pod-name: copying-0
          topologyKey: kubernetes.io/hostname
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - receive
      - --operation=dc9315a4-a44a-48ba-986c-6536760a4656
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-copying-0=/volumes/0
      - >-
        --controller-key=97cf3e09c0ee59423b274f329ceb7ad83b1c87551e6e0c981d603144e17eaeca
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
          - copying-0
        matchLabels:
          app: copying
      maxSkew: 3
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
    - labelSelector:
        matchExpressions:
        - key: statefulset.kubernetes.io/pod-name
          operator: NotIn
          values:
          - copying-0
        matchLabels:
          app: copying
      maxSkew: 5
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
    volumes:
    - name: volume-0
      persistentVolumeClaim:
        claimName: reseat-staging-data-copying-0-f2f64c55
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T10:08:33Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-copying-0-67ab16d4
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: copying-0-4a45449b
      uid: dc9315a4-a44a-48ba-986c-6536760a4656
    uid: cfa13ea0-7822-4d63-a64e-5c02cd891fbb
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=dc9315a4-a44a-48ba-986c-6536760a4656
      - --listen=$(POD_IP)
      - --volume=data-copying-0=/volumes/0
      - >-
        --controller-key=97cf3e09c0ee59423b274f329ceb7ad83b1c87551e6e0c981d603144e17eaeca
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
        claimName: data-copying-0
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-02T10:08:31Z"
    name: copying
    namespace: $NAMESPACE
    uid: 095e3bca-3221-4b1d-b51f-7c21c87bcf82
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
    - lastTransitionTime: "2027-01-02T10:08:31Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T10:08:31Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-02T10:08:32Z"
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
    creationTimestamp: "2027-01-02T10:08:32Z"
    finalizers:
    - reseat.dev/operation
    name: copying-0-4a45449b
    namespace: $NAMESPACE
    uid: dc9315a4-a44a-48ba-986c-6536760a4656
  spec:
    action: Move
    cancel: false
    pod: copying-0
    podUID: 682a4050-efca-4f9f-884b-a4c77449b42c
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-7d8003f3
        uid: 77978c0a-9ea9-436c-b0ad-3740cd833d84
      name: data-copying-0
      uid: 0d8df252-800c-4b47-b9eb-3f4c806f9788
      volume:
        name: $NAMESPACE-pv-0d8df252
        uid: af8210fe-40c9-45fa-955a-5fe26493899e
    conditions:
    - lastTransitionTime: "2027-01-02T10:08:32Z"
      message: ""
      observedGeneration: 1
      reason: Copying
      status: "False"
      type: Committed
    - lastTransitionTime: "2027-01-02T10:08:32Z"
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
      updatedAt: "2027-01-02T10:08:34.170893043Z"
      warm: false
      written: true
    message: pass 1 copies to node $NAMESPACE-node-1 while the pod serves
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: copying
      uid: 9004e1a7-3d12-4cb2-85fe-936d433344a4
    phase: Copying
    phaseSince: "2027-01-02T10:08:32.983250694Z"
    policy: copying
    reason: Copying
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:29Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: e7947ee8-d65c-463c-a76a-646826c81513
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:29Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: d464fc0b-2144-42f5-ba60-0da305cbcec0
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T10:08:29Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: 14530a9a-2e28-4606-8bb9-1dd67c9ec21b
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T10:08:29Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 6f7c4c83-1402-4f1b-be93-d6c247678ab1
