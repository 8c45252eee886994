# Stops a hand-over at the moment in which the old PVC is gone and the new one is yet to be created.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: hold-new-pvc}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [persistentvolumeclaims]}
  validations:
    - expression: request.dryRun || object.metadata.name != 'data-postgres-0' || !has(object.spec.volumeName)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: hold-new-pvc}
spec: {policyName: hold-new-pvc, validationActions: [Deny]}
