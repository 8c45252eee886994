{{- $name := print (include "reseat.instance" .) "-fence" -}}
# While an operation hands a PVC name over, no other PVC can take that name, even with reseat down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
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
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
  # With no namespace here, a PVC is checked against the operations of its own namespace only.
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
