{{- if and .Values.agent.enabled .Values.agent.admissionPolicy }}
{{- $name := print (include "reseat.name" .) "-agent" -}}
# RBAC can only grant patch on every volume. This narrows it to four annotations on the volumes of
# the node that the API server wrote into the agent's token.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels:
    {{- include "reseat.agentLabels" . | nindent 4 }}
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
      expression: request.userInfo.username == 'system:serviceaccount:{{ include "reseat.agentNamespace" . }}:{{ $name }}'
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
  name: {{ $name }}
  labels:
    {{- include "reseat.agentLabels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
