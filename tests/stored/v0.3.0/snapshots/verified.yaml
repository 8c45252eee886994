capturedAt: "2027-01-01T06:51:30.271866829Z"
files:
  $NAMESPACE-pv-31a273e6:
    name: verified-0
  $NAMESPACE-pv-932d889f:
    name: verified-0
objects:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: disk.sandbox.test
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/keep-until: "2027-01-02T06:51:27.627092191Z"
      reseat.dev/machine: machine-$NAMESPACE-node-0/8c18fba6-aff6-4887-93e4-c43d705127ca
      reseat.dev/original-reclaim-policy: Delete
      reseat.dev/replaced-at: "2027-01-01T06:51:27.627092191Z"
      reseat.dev/replaced-by: aa87dda1-2ad4-49c9-9707-6b6a60d7ca5a
      reseat.dev/replaced-claim: 31a273e6-184b-4410-ac75-5d50b6a7d6e7
      reseat.dev/replaced-from: $NAMESPACE/data-verified-0
      reseat.dev/replaced-namespace: 943c4207-bb3b-49db-9439-388cbe5be830
      reseat.dev/replaced-replica: "{\"pod\":\"verified-0\",\"owner\":{\"apiVersion\":\"apps/v1\",\"kind\":\"StatefulSet\",\"name\":\"verified\",\"uid\":\"fba5713a-41af-4b3e-9d1b-95c892f60161\"},\"settleFor\":\"1s\"}"
      reseat.dev/replaced-request: "{\"size\":\"1Gi\",\"accessModes\":[\"ReadWriteOnce\"]}"
      reseat.dev/replaced-together: data-verified-0
    creationTimestamp: "2027-01-01T06:51:23Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-31a273e6
    uid: 048fb9bd-3828-4d9b-92a0-c900c577dc33
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-verified-0
      namespace: $NAMESPACE
      uid: 31a273e6-184b-4410-ac75-5d50b6a7d6e7
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-31a273e6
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
      reseat.dev/copy-for: aa87dda1-2ad4-49c9-9707-6b6a60d7ca5a/932d889f-bfa8-45fc-a467-89b0ede9e470
      reseat.dev/suspended-reclaim-policy: Delete
    creationTimestamp: "2027-01-01T06:51:25Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      sandbox.test/fixture: $NAMESPACE
    name: $NAMESPACE-pv-932d889f
    uid: 37fe2497-63c2-44b7-9b5b-94e61aa2cf3f
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: reseat-staging-data-verified-0-9c3a503d
      namespace: $NAMESPACE
      uid: 932d889f-bfa8-45fc-a467-89b0ede9e470
    csi:
      driver: disk.sandbox.test
      volumeHandle: $NAMESPACE-pv-932d889f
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
      volume.kubernetes.io/selected-node: $NAMESPACE-node-0
      volume.kubernetes.io/storage-provisioner: disk.sandbox.test
    creationTimestamp: "2027-01-01T06:51:22Z"
    deletionTimestamp: "2027-01-01T06:51:27Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - reseat.dev/hand-over
    labels:
      app: verified
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/replace: on-request
    name: data-verified-0
    namespace: $NAMESPACE
    uid: 31a273e6-184b-4410-ac75-5d50b6a7d6e7
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-31a273e6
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
    creationTimestamp: "2027-01-01T06:51:24Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      reseat.dev/mover: staging
    name: reseat-staging-data-verified-0-9c3a503d
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: verified-0-60d7ca6a
      uid: aa87dda1-2ad4-49c9-9707-6b6a60d7ca5a
    uid: 932d889f-bfa8-45fc-a467-89b0ede9e470
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: $NAMESPACE
    volumeMode: Filesystem
    volumeName: $NAMESPACE-pv-932d889f
  status:
    phase: Bound
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-01T06:51:22Z"
    name: verified
    namespace: $NAMESPACE
    uid: fba5713a-41af-4b3e-9d1b-95c892f60161
  spec:
    replicas: 1
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-01T06:51:25Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: receiver
      reseat.dev/receiver-for: fba5713a-41af-4b3e-9d1b-95c892f60161
      sidecar.istio.io/inject: "false"
    name: reseat-receiver-verified-0-900663b1
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: verified-0-60d7ca6a
      uid: aa87dda1-2ad4-49c9-9707-6b6a60d7ca5a
    uid: f7675f0e-16ab-44b2-be1e-e4d721289bb5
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
                - verified-0
              matchLabels:
                app: verified
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: fba5713a-41af-4b3e-9d1b-95c892f60161
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: fba5713a-41af-4b3e-9d1b-95c892f60161
            topologyKey: kubernetes.io/hostname
          weight: 100
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                reseat.dev/receiver-for: fba5713a-41af-4b3e-9d1b-95c892f60161
            topologyKey: topology.kubernetes.io/zone
          weight: 100
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels:
              app: verified
              apps.kubernetes.io/pod-index: "0"
              controller-revision-hash: verified-5ff5b8c4c9
              statefulset.kubernetes.io/pod-name: verified-0
          topologyKey: kubernetes.io/hostname
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - receive
      - --operation=aa87dda1-2ad4-49c9-9707-6b6a60d7ca5a
      - --listen=$(POD_IP)
      - --fresh
      - --volume=data-verified-0=/volumes/0
      - >-
        --controller-key=66fa09980568c21b42868239fa8808fcb4f84278288d0aa822c07276832f5dba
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
          - verified-0
        matchLabels:
          app: verified
      maxSkew: 3
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
    - labelSelector:
        matchExpressions:
        - key: statefulset.kubernetes.io/pod-name
          operator: NotIn
          values:
          - verified-0
        matchLabels:
          app: verified
      maxSkew: 5
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
    volumes:
    - name: volume-0
      persistentVolumeClaim:
        claimName: reseat-staging-data-verified-0-9c3a503d
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-01T06:51:25Z"
    labels:
      istio.io/dataplane-mode: none
      reseat.dev/mover: sender
      sidecar.istio.io/inject: "false"
    name: reseat-sender-verified-0-20a45834
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: reseat.dev/v1alpha1
      controller: true
      kind: PodOperation
      name: verified-0-60d7ca6a
      uid: aa87dda1-2ad4-49c9-9707-6b6a60d7ca5a
    uid: 6f9f9c60-fa68-41b7-b64e-86220cef296c
  spec:
    automountServiceAccountToken: false
    containers:
    - args:
      - mover
      - send
      - --operation=aa87dda1-2ad4-49c9-9707-6b6a60d7ca5a
      - --listen=$(POD_IP)
      - --volume=data-verified-0=/volumes/0
      - >-
        --controller-key=66fa09980568c21b42868239fa8808fcb4f84278288d0aa822c07276832f5dba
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
        claimName: data-verified-0
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-01T06:51:22Z"
    deletionTimestamp: "2027-01-01T06:51:27Z"
    finalizers:
    - reseat.dev/hand-over
    labels:
      app: verified
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: verified-5ff5b8c4c9
      reseat.dev/controller-id: $NAMESPACE
      reseat.dev/phase: Removing
      reseat.dev/replace: on-request
      statefulset.kubernetes.io/pod-name: verified-0
    name: verified-0
    namespace: $NAMESPACE
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: verified
      uid: fba5713a-41af-4b3e-9d1b-95c892f60161
    uid: 212883b6-8b2c-45dc-9282-ce30dc6c4263
  spec:
    nodeName: $NAMESPACE-node-0
  status:
    phase: Succeeded
- apiVersion: reseat.dev/v1alpha1
  kind: ReseatPolicy
  metadata:
    creationTimestamp: "2027-01-01T06:51:22Z"
    name: verified
    namespace: $NAMESPACE
    uid: c463de0b-1543-4193-bd23-9818a8f2cabf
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
        app: verified
    settleFor: 1s
    trafficGate: false
  status:
    availableReplicas: 0
    conditions:
    - lastTransitionTime: "2027-01-01T06:51:22Z"
      message: ""
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-01T06:51:22Z"
      message: ""
      observedGeneration: 1
      reason: NoOverlap
      status: "False"
      type: Conflict
    - lastTransitionTime: "2027-01-01T06:51:26Z"
      message: verified-0 is in an operation
      observedGeneration: 1
      reason: BudgetSpent
      status: "False"
      type: BudgetAvailable
    maxUnavailable: 1
    observedGeneration: 1
    replicas: 1
    slots:
    - operation: verified-0-60d7ca6a
      pod: verified-0
      uid: aa87dda1-2ad4-49c9-9707-6b6a60d7ca5a
- apiVersion: reseat.dev/v1alpha1
  kind: PodOperation
  metadata:
    creationTimestamp: "2027-01-01T06:51:24Z"
    finalizers:
    - reseat.dev/operation
    name: verified-0-60d7ca6a
    namespace: $NAMESPACE
    uid: aa87dda1-2ad4-49c9-9707-6b6a60d7ca5a
  spec:
    action: Move
    cancel: false
    pod: verified-0
    podUID: 212883b6-8b2c-45dc-9282-ce30dc6c4263
    requestedBy: admin
    trigger: Request
  status:
    claims:
    - copy:
        name: $NAMESPACE-pv-932d889f
        uid: 37fe2497-63c2-44b7-9b5b-94e61aa2cf3f
      name: data-verified-0
      replacement:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          annotations: {}
          labels:
            app: verified
          name: data-verified-0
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
          volumeName: $NAMESPACE-pv-932d889f
      uid: 31a273e6-184b-4410-ac75-5d50b6a7d6e7
      volume:
        name: $NAMESPACE-pv-31a273e6
        uid: 048fb9bd-3828-4d9b-92a0-c900c577dc33
    committedAt: "2027-01-01T06:51:27.627092191Z"
    conditions:
    - lastTransitionTime: "2027-01-01T06:51:27Z"
      message: ""
      observedGeneration: 1
      reason: Removing
      status: "True"
      type: Committed
    - lastTransitionTime: "2027-01-01T06:51:24Z"
      message: "verified 2 files (10 B): digest 85d9c5e13b2be2d8d55b8dd3b0ac02c4"
      observedGeneration: 1
      reason: Verified
      status: "False"
      type: Complete
    controllerId: $NAMESPACE
    copy:
      afterHooks: true
      asRoot: true
      attempt: 0
      catchUpMillis: 0
      digest: 85d9c5e13b2be2d8d55b8dd3b0ac02c4
      done: true
      doneBytes: 10
      failures: 0
      files: 2
      from: $NAMESPACE-node-0
      last: true
      mode: Live
      paired: true
      pass: 3
      passMillis: 30
      passSentBytes: 0
      passes: 3
      previousSentBytes: 0
      sentBytes: 10
      stoppedAt: "2027-01-01T06:51:27.880975874Z"
      to: $NAMESPACE-node-2
      totalBytes: 10
      updatedAt: "2027-01-01T06:51:27.977806294Z"
      warm: true
      written: true
    downAtCommit: []
    drainedAt: "2027-01-01T06:51:26.435836623Z"
    fence:
    - claim: data-verified-0
      volume: $NAMESPACE-pv-932d889f
    keepUntil: "2027-01-02T06:51:27.627092191Z"
    message: "verified 2 files (10 B): digest 85d9c5e13b2be2d8d55b8dd3b0ac02c4"
    node: $NAMESPACE-node-0
    owner:
      apiVersion: apps/v1
      kind: StatefulSet
      name: verified
      uid: fba5713a-41af-4b3e-9d1b-95c892f60161
    phase: Removing
    phaseSince: "2027-01-01T06:51:27.627092191Z"
    policy: verified
    reason: Verified
    terms:
      selector:
        matchLabels:
          app: verified
      settleFor: 1s
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:21Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-0
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-0
    uid: 8c18fba6-aff6-4887-93e4-c43d705127ca
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:21Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-1
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-1
    uid: 551f07f9-aca4-4dee-bcc2-91581a78fb1e
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-01T06:51:21Z"
    labels:
      kubernetes.io/hostname: $NAMESPACE-node-2
      kubernetes.io/os: linux
      sandbox.test/fixture: $NAMESPACE
      topology.kubernetes.io/zone: $NAMESPACE-zone
    name: $NAMESPACE-node-2
    uid: ff5e9520-501f-4d34-a8fb-2770f13ee747
  spec: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-01T06:51:21Z"
    labels:
      kubernetes.io/metadata.name: $NAMESPACE
    name: $NAMESPACE
    uid: 943c4207-bb3b-49db-9439-388cbe5be830
