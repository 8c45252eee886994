# Generated from manifests/chart: change that, and see docs/contributing.md.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reseat
  namespace: "reseat-system"
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: reseat
      app.kubernetes.io/instance: "default"
      app.kubernetes.io/component: controller
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: reseat
  namespace: "reseat-system"
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reseat:controller
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
rules:
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims, persistentvolumes, nodes, namespaces, services]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, volumeattachments, csistoragecapacities, csinodes]
    verbs: [list, watch]
  # Movers must fit a namespace's limits, and a successor's data source must exist.
  - apiGroups: [""]
    resources: [limitranges]
    verbs: [list]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots]
    verbs: [get]
  - apiGroups: [apps]
    resources: [statefulsets, deployments]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [reseat.dev]
    resources: [reseatpolicies, podoperations]
    verbs: [list, watch]
  # How many replicas any kind of owner wants.
  - apiGroups: ["*"]
    resources: ["*/scale"]
    verbs: [get]
  # Which pods these owners want, and which claims are each pod's own.
  - apiGroups: [apps.kruise.io]
    resources: [statefulsets]
    verbs: [get]
  - apiGroups: [core.strimzi.io]
    resources: [strimzipodsets]
    verbs: [get]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [reseat-default]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [reseat.dev]
    resources: [podoperations]
    verbs: [create, patch, delete]
  - apiGroups: [reseat.dev]
    resources: [reseatpolicies/status, podoperations/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims, persistentvolumes]
    verbs: [patch, delete]
  # A hand-over creates the claim, and nudges its StatefulSet with an annotation.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [create]
  - apiGroups: [apps]
    resources: [statefulsets/status]
    verbs: [patch]
  # Only as a dry run, a mover or a holder: an admission policy sees to that.
  - apiGroups: [""]
    resources: [pods]
    verbs: [create]
  # The traffic gate.
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [create, patch, delete]
---
# For exec hooks. It is bound nowhere: each namespace that wants them binds it with a RoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reseat-exec
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
rules:
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reseat:view
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [reseat.dev]
    resources: [reseatpolicies, podoperations]
    verbs: [get, list, watch]
---
# Never the status: it holds the budget's slots and the record of what an operation may delete.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reseat:edit
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [reseat.dev]
    resources: [reseatpolicies, podoperations]
    verbs: [create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: reseat:controller
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "reseat:controller"}
subjects:
  - {kind: ServiceAccount, name: reseat, namespace: "reseat-system"}
---
# RBAC cannot limit `create` to a name; every other verb is.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reseat:controller
  namespace: "reseat-system"
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [reseat-default]
    verbs: [get, watch, patch]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [reseat-default]
    verbs: [list, watch, patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [reseat-default-tls]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: reseat:controller
  namespace: "reseat-system"
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "reseat:controller"}
subjects:
  - {kind: ServiceAccount, name: reseat, namespace: "reseat-system"}
---
apiVersion: v1
kind: Service
metadata:
  name: reseat
  namespace: "reseat-system"
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  selector:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reseat
  namespace: "reseat-system"
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: reseat
      app.kubernetes.io/instance: "default"
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: default
        app.kubernetes.io/name: reseat
    spec:
      serviceAccountName: reseat
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      # Cordoned and tainted nodes do not count, so the last usable node takes both replicas.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: reseat
              app.kubernetes.io/instance: "default"
              app.kubernetes.io/component: controller
      # The user is the image's, or the one that OpenShift assigns.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: reseat
          image: "reseat:0.3.0"
          imagePullPolicy: IfNotPresent
          args:
            - run
            - --mover-image=reseat:0.3.0
            - --max-copies=4
            - --max-copies-per-node=2
            - --listen=[::]:8443
            - --controller-id=default
            - --namespace=reseat-system
            - --service=reseat
            - --max-keep=168h
            - --max-automatic-per-hour=10
            - --log-format=json
          ports:
            - {name: https, containerPort: 8443}
          startupProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /readyz}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
---
# reseat fills in the CA bundle itself.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: reseat-default
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
  annotations:
    # AKS would otherwise take over the namespace selectors, and the next upgrade would conflict.
    admissions.enforcer/disabled: "true"
webhooks:
  - name: stamp.reseat.dev
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    timeoutSeconds: 3
    clientConfig:
      service: {name: reseat, namespace: "reseat-system", path: /mutate}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","reseat-system"]}
    sideEffects: None
    reinvocationPolicy: IfNeeded
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods, persistentvolumeclaims]}
  - name: requests.reseat.dev
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    timeoutSeconds: 3
    clientConfig:
      service: {name: reseat, namespace: "reseat-system", path: /mutate}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","reseat-system"]}
    sideEffects: None
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods, persistentvolumeclaims]}
    matchConditions:
      - name: has-a-request-label
        expression: >-
          has(object.metadata.labels) &&
          ('reseat.dev/to-delete' in object.metadata.labels || 'reseat.dev/to-replace' in object.metadata.labels ||
          'reseat.dev/to-move' in object.metadata.labels)
  - name: evictions.reseat.dev
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    timeoutSeconds: 3
    clientConfig:
      service: {name: reseat, namespace: "reseat-system", path: /mutate}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","reseat-system"]}
    sideEffects: NoneOnDryRun
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction]}
  - name: signatures.reseat.dev
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    timeoutSeconds: 3
    clientConfig:
      service: {name: reseat, namespace: "reseat-system", path: /mutate}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","reseat-system"]}
    sideEffects: None
    rules:
      - {apiGroups: [reseat.dev], apiVersions: [v1alpha1], operations: [CREATE, UPDATE], resources: [podoperations]}
    matchConditions:
      - name: changes-the-spec
        expression: oldObject == null || object.spec != oldObject.spec
---
# RBAC can only grant the creation of any pod. This narrows it to dry runs, movers and holders.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reseat-default-pods
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  matchConditions:
    - name: is-the-controller
      expression: request.userInfo.username == 'system:serviceaccount:reseat-system:reseat'
    # A mover's dry run is judged too, so that a refusal shows before the move starts.
    - name: is-no-rehearsal
      expression: "!request.?dryRun.orValue(false) || object.metadata.?labels.orValue({}).exists(key, key in ['reseat.dev/mover', 'reseat.dev/holder'])"
  variables:
    - name: image
      expression: "'reseat:0.3.0'"
    - name: pod
      expression: object.spec
    - name: mover
      expression: object.spec.containers[0]
    - name: contexts
      expression: "[dyn(variables.pod.securityContext), dyn(variables.mover.securityContext)]"
    - name: holds
      expression: "'reseat.dev/holder' in object.metadata.?labels.orValue({})"
  # A holder is confined like a mover, and further.
  validations:
    - expression: variables.holds || object.metadata.?labels[?'reseat.dev/mover'].orValue('') in ['sender', 'receiver']
      reason: Forbidden
      message: reseat may create a pod only as a dry run, as a mover or as a holder
    - expression: |-
        !variables.holds || request.userInfo.username.startsWith('system:serviceaccount:' + request.namespace + ':') &&
        variables.mover.?args.orValue([]) == ['holder'] && !has(variables.pod.volumes) && !has(variables.mover.ports) &&
        !variables.mover.?securityContext.?capabilities.?add.hasValue()
      reason: Forbidden
      message: a holder runs `reseat holder` in reseat's own namespace, with no volume, port or capability
    - expression: |-
        size(variables.pod.containers) == 1 && !has(variables.pod.initContainers) &&
        variables.mover.image == variables.image
      reason: Forbidden
      messageExpression: "'a mover has one container, with the image ' + variables.image"
    - expression: |-
        !has(variables.mover.command) && !has(variables.mover.lifecycle) && !has(variables.mover.startupProbe) &&
        !has(variables.mover.livenessProbe) && !has(variables.mover.readinessProbe) &&
        (variables.holds || variables.mover.?args.orValue([]).join(' ').matches(
          '^mover (send|receive)( --(fresh|listen=[$][(]POD_IP[)]|(operation|controller-key)=[^ $]+|' +
          '(volume|device)=[-.a-z0-9]+=/volumes/[0-9]+))+$'))
      reason: Forbidden
      message: a mover runs `reseat mover` on its volumes, and nothing else
    - expression: |-
        !has(variables.mover.envFrom) && variables.mover.?env.orValue([]).all(it,
          it.name == 'POD_IP' && it.?valueFrom.?fieldRef.?fieldPath.orValue('') == 'status.podIP')
      reason: Forbidden
      message: a mover has no environment variable but POD_IP
    - expression: |-
        !variables.pod.?automountServiceAccountToken.orValue(true) &&
        variables.pod.?serviceAccountName.orValue('default') == 'default'
      reason: Forbidden
      message: a mover has no service account of its own, and no token
    # A volume at any other path could take the place of the program.
    - expression: |-
        variables.pod.?volumes.orValue([]).all(it, has(it.persistentVolumeClaim)) &&
        variables.mover.?volumeMounts.orValue([]).all(it, it.mountPath.matches('^/volumes/[0-9]+$')) &&
        variables.mover.?volumeDevices.orValue([]).all(it, it.devicePath.matches('^/volumes/[0-9]+$')) &&
        variables.mover.terminationMessagePath == '/dev/termination-log'
      reason: Forbidden
      message: a mover mounts only claims, and only in /volumes
    # A receiver reserves its successor's host ports. A mover listens only on 8444.
    - expression: |-
        !variables.pod.?hostNetwork.orValue(false) && !variables.pod.?hostPID.orValue(false) &&
        !variables.pod.?hostIPC.orValue(false) && !has(variables.pod.resourceClaims) &&
        variables.mover.?ports.orValue([]).all(it, !has(it.hostPort) || it.containerPort != 8444)
      reason: Forbidden
      message: a mover has none of its node's namespaces or devices, and listens on none of its ports
    - expression: |-
        has(variables.mover.securityContext) &&
        !variables.mover.securityContext.?privileged.orValue(false) &&
        !variables.mover.securityContext.?allowPrivilegeEscalation.orValue(true) &&
        variables.mover.securityContext.?readOnlyRootFilesystem.orValue(false) &&
        variables.mover.securityContext.?procMount.orValue('Default') == 'Default' &&
        'ALL' in variables.mover.securityContext.?capabilities.?drop.orValue([]) &&
        variables.mover.securityContext.capabilities.?add.orValue([]).all(it,
          it in ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'SETFCAP', 'MKNOD']) &&
        has(variables.pod.securityContext.seccompProfile) && !has(variables.pod.securityContext.sysctls) &&
        variables.contexts.all(it,
          it.?seccompProfile.?type.orValue('RuntimeDefault') == 'RuntimeDefault' &&
          it.?appArmorProfile.?type.orValue('') != 'Unconfined')
      reason: Forbidden
      message: a mover has no privilege beyond the capabilities that copying files takes
---
# A pod's image can be changed, and the label could be taken off first.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reseat-default-movers
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: reseat.dev/mover, operator: Exists}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods, pods/status]}
  matchConditions:
    - name: is-the-controller
      expression: request.userInfo.username == 'system:serviceaccount:reseat-system:reseat'
  validations:
    - expression: |-
        object.spec.containers == oldObject.spec.containers &&
        object.metadata.?labels[?'reseat.dev/mover'] == oldObject.metadata.?labels[?'reseat.dev/mover']
      reason: Forbidden
      message: reseat may change neither a mover's container nor the label reseat.dev/mover
---
# A pod's image can be changed, and the label could be taken off first.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reseat-default-holders
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: reseat.dev/holder, operator: Exists}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods, pods/status]}
  matchConditions:
    - name: is-the-controller
      expression: request.userInfo.username == 'system:serviceaccount:reseat-system:reseat'
  validations:
    - expression: |-
        object.spec.containers == oldObject.spec.containers &&
        object.metadata.?labels[?'reseat.dev/holder'] == oldObject.metadata.?labels[?'reseat.dev/holder']
      reason: Forbidden
      message: reseat may change neither a holder's container nor the label reseat.dev/holder
---
# While an operation hands a PVC name over, no other PVC can take that name, even with reseat down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reseat-default-fence
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  # With Fail, a missing CRD or an API server that has just started would refuse every PVC in the cluster.
  failurePolicy: Ignore
  paramKind: {apiVersion: reseat.dev/v1alpha1, kind: PodOperation}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [persistentvolumeclaims]}
  validations:
    - expression: |-
        params.?status.?fence.orValue([]).all(entry, entry.claim != object.metadata.name ||
          entry.volume == object.spec.?volumeName.orValue('') && (entry.volume != '' ||
            object.metadata.?labels[?'reseat.dev/created-by'].orValue('') == params.metadata.uid))
      reason: Forbidden
      messageExpression: >-
        'reseat fence: operation ' + params.metadata.name + ' has reserved this PVC name for its own volume; see: reseat why podop/' +
        params.metadata.name + ' -n ' + params.metadata.namespace
---
# reseat runs exec hooks with its own right, so whoever says what runs, or where, must have that right too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reseat-default-exec-hooks
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [reseat.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [reseatpolicies]}
  variables:
    - name: execs
      expression: |-
        object.spec.?primary.?switchover.hasValue() || object.spec.?hooks.orValue([]).exists(it, has(it.exec))
    - name: unchanged
      expression: |-
        oldObject != null && object.spec.selector == oldObject.spec.selector &&
        object.spec.?controllerId == oldObject.spec.?controllerId &&
        object.spec.?hooks == oldObject.spec.?hooks && object.spec.?primary == oldObject.spec.?primary
  validations:
    - expression: |-
        !variables.execs || variables.unchanged ||
        authorizer.group('').resource('pods').subresource('exec').namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      message: >-
        only someone who may exec in this namespace may create a policy with exec hooks,
        or change its selector, controllerId, primary or hooks
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reseat-default-signatures
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [reseat.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [podoperations]}
  variables:
    - name: user
      expression: request.userInfo.username
    - name: before
      expression: "oldObject == null ? [] : oldObject.spec.?approvals.orValue([])"
    - name: after
      expression: object.spec.?approvals.orValue([])
  validations:
    - expression: |-
        oldObject == null ? object.spec.?requestedBy.orValue(variables.user) == variables.user :
        object.spec.?requestedBy == oldObject.spec.?requestedBy
      reason: Forbidden
      message: spec.requestedBy can only be your own name, and cannot be changed
    - expression: variables.before.all(it, it in variables.after)
      reason: Forbidden
      message: an entry of spec.approvals cannot be changed or removed
    - expression: |-
        variables.after.all(it, it in variables.before || it.user == variables.user &&
          it.?groups.orValue([]).all(group, group in request.userInfo.?groups.orValue([])))
      reason: Forbidden
      message: an entry of spec.approvals can only have your own name and groups
---
# With no ReseatPolicy to give consent, the requester's own rights do. reseat checks this policy with a dry run.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reseat-default-requests
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [reseat.dev], apiVersions: ["*"], operations: [CREATE], resources: [podoperations]}
  matchConditions:
    - name: names-an-instance
      expression: has(object.spec.controllerId)
  validations:
    - expression: |-
        !('reseat.dev/probe' in object.metadata.?annotations.orValue({})) &&
        authorizer.group('').resource('pods').namespace(request.namespace).check('delete').allowed() &&
        authorizer.group('').resource('persistentvolumeclaims').namespace(request.namespace).check('delete').allowed()
      reason: Forbidden
      message: >-
        an operation that names a controllerId needs no ReseatPolicy, so only someone who may delete
        pods and persistentvolumeclaims in this namespace may create it
---
# Kubernetes binds a PV by its claimRef alone. This keeps a PV that holds one tenant's data from
# another tenant's PVC, also while reseat is down. Removing the annotations lifts each rule.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reseat-default-volumes
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [persistentvolumes]}
  matchConditions:
    - name: had-a-claim-ref
      expression: has(oldObject.spec.claimRef)
  variables:
    - name: marks
      expression: object.metadata.?annotations.orValue({})
    - name: oldUID
      expression: oldObject.spec.claimRef.?uid.orValue('')
    - name: newUID
      expression: object.spec.?claimRef.?uid.orValue('')
    - name: isBinding
      expression: variables.oldUID == '' && variables.newUID != ''
    - name: holdsData
      expression: |-
        ['replaced-claim', 'copy-for', 'released-claim'].exists(key, 'reseat.dev/' + key in variables.marks) ||
        variables.marks[?'reseat.dev/wipe-claim'] == optional.of(variables.oldUID)
  validations:
    # With the policy Recycle, Kubernetes clears the claimRef after it has emptied the volume.
    - expression: |-
        has(object.spec.claimRef) || !variables.holdsData || object.spec.persistentVolumeReclaimPolicy == 'Recycle'
      reason: Forbidden
      messageExpression: >-
        'this PV holds data, and without a claimRef a PVC of any namespace could bind it. ' +
        'To give it up, remove its reseat.dev/ annotations. To lend it, create a PVC and name that: kubectl patch pv ' +
        object.metadata.name +
        ' -p \'{"spec":{"claimRef":{"namespace":"NAMESPACE","name":"PVC","uid":"UID"}}}\''
    # A restore from backup drops the claimRef's UID, which reserves the PV for any PVC of the old name.
    - expression: |-
        !variables.isBinding || !('reseat.dev/replaced-at' in variables.marks) ||
        'reseat.dev/reserved-by' in variables.marks ||
        variables.marks[?'reseat.dev/replaced-claim'] == optional.of(variables.newUID) ||
        !(object.spec.claimRef.name in variables.marks[?'reseat.dev/replaced-together'].orValue('').split(',')) ||
        timestamp(oldObject.metadata.creationTimestamp) <= timestamp(variables.marks['reseat.dev/replaced-at'])
      reason: Forbidden
      message: this replaced PV was restored from a backup, so only `reseat undo` gives it to a PVC of its old name
    # reseat removes the annotation in the write that binds the PV.
    - expression: "!variables.isBinding || !('reseat.dev/released-claim' in variables.marks)"
      reason: Forbidden
      message: >-
        reseat binds this PV itself, once it has checked that the PVC's namespace is the one that left the data.
        To skip that check, remove the annotation reseat.dev/released-claim
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reseat-default-pods
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  policyName: reseat-default-pods
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reseat-default-movers
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  policyName: reseat-default-movers
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reseat-default-holders
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  policyName: reseat-default-holders
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reseat-default-fence
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  policyName: reseat-default-fence
  validationActions: [Deny]
  # With no namespace here, a PVC is checked against the operations of its own namespace only.
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reseat-default-exec-hooks
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  policyName: reseat-default-exec-hooks
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reseat-default-signatures
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  policyName: reseat-default-signatures
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reseat-default-requests
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  policyName: reseat-default-requests
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reseat-default-volumes
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: controller
spec:
  policyName: reseat-default-volumes
  validationActions: [Deny]
