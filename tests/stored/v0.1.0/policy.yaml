# The policy while the operation holds its slot.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  controllerId: $ID
  replace: on-request
  maxUnavailable: 1
  settleFor: 1s
  keepVolumesFor: 24h
  nodeLossAfter: 10m
  retireTaints: [karpenter.sh/disrupted, ToBeDeletedByClusterAutoscaler]
  trafficGate: false
  drainFor: 1s
  paused: false
  hooks: []
status:
  observedGeneration: 1
  replicas: 2
  availableReplicas: 1
  maxUnavailable: 1
  slots: [{operation: db-1-stored, uid: $OPERATION, pod: db-1}]
  conditions:
    - {type: Ready, status: "True", reason: Active, message: "", observedGeneration: 1, lastTransitionTime: $EARLIER}
    - {type: Conflict, status: "False", reason: NoOverlap, message: "", observedGeneration: 1, lastTransitionTime: $EARLIER}
    - {type: BudgetAvailable, status: "False", reason: BudgetSpent, message: db-1 is in an operation, observedGeneration: 1, lastTransitionTime: $EARLIER}
