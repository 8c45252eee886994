{{- $instance := include "reseat.instance" . -}}
# reseat runs exec hooks with its own right, so whoever says what runs, or where, must have that right too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $instance }}-exec-hooks
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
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
  name: {{ $instance }}-signatures
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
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
  name: {{ $instance }}-requests
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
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
{{- range list "exec-hooks" "signatures" "requests" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $instance }}-{{ . }}
  labels:
    {{- include "reseat.controllerLabels" $ | nindent 4 }}
spec:
  policyName: {{ $instance }}-{{ . }}
  validationActions: [Deny]
{{- end }}
