# Generated from manifests/chart: change that, and see docs/contributing.md.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: reseat-agent
  namespace: "reseat-agent"
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: agent
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reseat:agent
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: agent
rules:
  # The ValidatingAdmissionPolicy narrows this patch.
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [list, watch, patch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  # Read just before a wipe: is the claim gone, and does no pod here still name it?
  - apiGroups: [""]
    resources: [persistentvolumeclaims, pods]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: reseat:agent
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: agent
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "reseat:agent"}
subjects:
  - {kind: ServiceAccount, name: reseat-agent, namespace: "reseat-agent"}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: reseat-agent
  namespace: "reseat-agent"
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: agent
spec:
  updateStrategy:
    rollingUpdate: {maxUnavailable: 25%}
  selector:
    matchLabels:
      app.kubernetes.io/name: reseat
      app.kubernetes.io/instance: "default"
      app.kubernetes.io/component: agent
  template:
    metadata:
      labels:
        app.kubernetes.io/name: reseat
        app.kubernetes.io/instance: "default"
        app.kubernetes.io/component: agent
    spec:
      serviceAccountName: reseat-agent
      # To read every process's mount table: a force-deleted pod can still be using its volume.
      hostPID: true
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - operator: Exists
      securityContext:
        runAsUser: 0
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agent
          image: "reseat:0.3.0"
          imagePullPolicy: IfNotPresent
          args:
            - agent
            - --node=$(NODE_NAME)
            - --controller-id=default
            - --log-format=json
            - "--root=/mnt/disks"
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {port: http, path: /readyz}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {port: http, path: /healthz}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 32Mi
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            # Enough to remove other users' files, in sticky folders too.
            capabilities: {drop: [ALL], add: [DAC_OVERRIDE, FOWNER]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: root-0, mountPath: "/mnt/disks", mountPropagation: HostToContainer}
      volumes:
        - name: root-0
          hostPath: {path: "/mnt/disks", type: DirectoryOrCreate}
---
# RBAC can only grant patch on every volume. This narrows it to four annotations on the volumes of
# the node that the API server wrote into the agent's token.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reseat-agent
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: agent
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [persistentvolumes]
  matchConditions:
    - name: is-the-agent
      expression: request.userInfo.username == 'system:serviceaccount:reseat-agent:reseat-agent'
  variables:
    - name: node
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'][?0].orValue('')
    # A hostname label is the node's name or, on some clouds, its first part.
    - name: hostnames
      expression: "[variables.node, variables.node.split('.')[0]]"
    - name: terms
      expression: oldObject.spec.?nodeAffinity.?required.?nodeSelectorTerms.orValue([])
    - name: writable
      expression: "['reseat.dev/disk', 'reseat.dev/wiping', 'reseat.dev/wiped', 'reseat.dev/wipe-error']"
    - name: before
      expression: oldObject.metadata.?annotations.orValue({})
    - name: after
      expression: object.metadata.?annotations.orValue({})
  validations:
    - expression: variables.node != ''
      reason: Forbidden
      message: the agent needs the token of a pod, which names its node
    - expression: >-
        size(variables.terms) > 0 && variables.terms.all(term,
          term.?matchExpressions.orValue([]).exists(rule,
            rule.key.matches('(^|/)(hostname|node|nodename|node-name|nodeid)$') &&
            rule.operator == 'In' && rule.values.all(value, value in variables.hostnames)) ||
          term.?matchFields.orValue([]).exists(rule, rule.key == 'metadata.name' &&
            rule.operator == 'In' && rule.values.all(value, value == variables.node)))
      reason: Forbidden
      messageExpression: "'the agent of node ' + variables.node + ' may write only to volumes of that node'"
    - expression: >-
        object.spec == oldObject.spec &&
        object.metadata.?labels.orValue({}) == oldObject.metadata.?labels.orValue({}) &&
        object.metadata.?finalizers.orValue([]) == oldObject.metadata.?finalizers.orValue([]) &&
        object.metadata.?ownerReferences.orValue([]) == oldObject.metadata.?ownerReferences.orValue([]) &&
        variables.before.all(key, key in variables.writable || key in variables.after) &&
        variables.after.all(key, key in variables.writable ||
          key in variables.before && variables.before[key] == variables.after[key])
      reason: Forbidden
      messageExpression: "'the agent may change only the annotations ' + variables.writable.join(', ')"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reseat-agent
  labels:
    app.kubernetes.io/name: reseat
    app.kubernetes.io/instance: "default"
    app.kubernetes.io/component: agent
spec:
  policyName: reseat-agent
  validationActions: [Deny]
