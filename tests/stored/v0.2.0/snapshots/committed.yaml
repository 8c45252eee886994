capturedAt: "2026-12-31T20:11:49.838250687Z"
files:
  $NAMESPACE-pv-664ed767:
    name: committed-0
  $NAMESPACE-pv-8c86ad8a:
    name: committed-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
    creationTimestamp: "2026-12-31T20:11:41Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-664ed767
    uid: f13d3f5c-0ade-43ab-bccd-e532d88bbbdd
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-committed-0
      namespace: $NAMESPACE
      uid: 664ed767-4bc0-47cd-8351-b2eebdcb8514
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-664ed767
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
      reseat.dev/copy-for: b604886c-d722-44bc-bbe2-95cafc02ac05/8c86ad8a-c09b-489a-84b2-87ef650dbb0e
    creationTimestamp: "2026-12-31T20:11:43Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-8c86ad8a
    uid: 4fff619e-54d9-4207-9058-1206d030faab
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-committed-0-d3b14165
      namespace: $NAMESPACE
      uid: 8c86ad8a-c09b-489a-84b2-87ef650dbb0e
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-8c86ad8a
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - $NAMESPACE-node-2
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
    creationTimestamp: "2026-12-31T20:11:41Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: committed
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-committed-0
    namespace: $NAMESPACE
    uid: 664ed767-4bc0-47cd-8351-b2eebdcb8514
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-664ed767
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
    creationTimestamp: "2026-12-31T20:11:43Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-committed-0-d3b14165
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: committed-0-7ce264eb
      uid: b604886c-d722-44bc-bbe2-95cafc02ac05
    uid: 8c86ad8a-c09b-489a-84b2-87ef650dbb0e
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-8c86ad8a
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T20:11:40Z"
    name: committed
    namespace: $NAMESPACE
    uid: ad0015e1-6c37-4b9b-8447-7161ae9bb8ae
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T20:11:41Z"
    labels:
      app: committed
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: committed-57cdbc67f6
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Draining
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: committed-0
    name: committed-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: committed
      uid: ad0015e1-6c37-4b9b-8447-7161ae9bb8ae
    uid: 16c87c50-dc3b-404f-8893-9f2809a56221
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:11:43Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-committed-0-bbc6da8c
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: committed-0-7ce264eb
      uid: b604886c-d722-44bc-bbe2-95cafc02ac05
    uid: c2dc1b13-9b7e-4395-ae94-bc60f1f6c344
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
      - --operation=b604886c-d722-44bc-bbe2-95cafc02ac05
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-committed-0=/volumes/0
      - >-
        --controller-key=7d85d130bf885f269924244235e0d932546c9c1c9c81428d5982731018440914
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
    nodeName: $NAMESPACE-node-2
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
        claimName: reseat-staging-data-committed-0-d3b14165
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2026-12-31T20:11:44Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-committed-0-cdc42ec0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: committed-0-7ce264eb
      uid: b604886c-d722-44bc-bbe2-95cafc02ac05
    uid: 2c577c7a-1367-445a-acf5-729c256d61e8
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=b604886c-d722-44bc-bbe2-95cafc02ac05
      - --listen=$(POD_IP)
      - --volume=data-committed-0=/volumes/0
      - >-
        --controller-key=7d85d130bf885f269924244235e0d932546c9c1c9c81428d5982731018440914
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
        claimName: data-committed-0
  status:
    phase: Running
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2026-12-31T20:11:40Z"
    name: committed
    namespace: $NAMESPACE
    uid: a9eca49c-97d9-40da-959e-d29f6dd6dda8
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
        app: committed
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:40Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T20:11:40Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-31T20:11:45Z"
      message: committed-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: committed-0-7ce264eb
      pod: committed-0
      uid: b604886c-d722-44bc-bbe2-95cafc02ac05
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2026-12-31T20:11:43Z"
    finalizers:
    - reseat.dev/operation
    name: committed-0-7ce264eb
    namespace: $NAMESPACE
    uid: b604886c-d722-44bc-bbe2-95cafc02ac05
  spec:
    action: Move
    cancel: false
    pod: committed-0
    podUID: 16c87c50-dc3b-404f-8893-9f2809a56221
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-8c86ad8a
        uid: 4fff619e-54d9-4207-9058-1206d030faab
      name: data-committed-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: committed
          name: data-committed-0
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
          volumeName: $NAMESPACE-pv-8c86ad8a
      uid: 664ed767-4bc0-47cd-8351-b2eebdcb8514
      volume:
        name: $NAMESPACE-pv-664ed767
        uid: f13d3f5c-0ade-43ab-bccd-e532d88bbbdd
    committedAt: "2026-12-31T20:11:47.08427786Z"
    conditions:
    - lastTransitionTime: "2026-12-31T20:11:47Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2026-12-31T20:11:43Z"
      message: stopping pod committed-0 for the last pass over data-committed-0
      observedGeneration: 1
      reason: Committed
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      done: true
      doneBytes: 11
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: false
      mode: Live
      paired: true
      pass: 1
      passMillis: 103
      passSentBytes: 11
      passes: 1
      previousSentBytes: 0
      sentBytes: 11
      to: $NAMESPACE-node-2
      totalBytes: 11
      updatedAt: "2026-12-31T20:11:45.326225468Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2026-12-31T20:11:45.501523309Z"
    keepUntil: "2027-01-01T20:11:47.08427786Z"
    message: stopping pod committed-0 for the last pass over data-committed-0
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: committed
      uid: ad0015e1-6c37-4b9b-8447-7161ae9bb8ae
    phase: Removing
    phaseSince: "2026-12-31T20:11:47.08427786Z"
    policy: committed
    reason: Committed
    terms:
      selector:
        matchLabels:
          app: committed
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:38Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: f1264c69-62ac-4c3d-ac8d-5b51c314f839
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:38Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 81ea3dbc-aecc-4d3f-bd33-928bcd09d082
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T20:11:38Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: c1797c88-153c-4a3a-ac2d-ae663487bd55
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T20:11:38Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 1e65fee3-bea4-4db0-a090-ac4072d1f197
