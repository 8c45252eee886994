{{- $name := print (include "reseat.instance" .) "-volumes" -}}
# Kubernetes binds a PV by its claimRef alone. This keeps a PV that holds one tenant's data from
# another tenant's PVC, also while reseat is down. Removing the annotations lifts each rule.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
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
  name: {{ $name }}
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
