# The policy while the operation holds its slot.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata: {name: db}
spec:
  controllerId: $ID
  drainFor: 1s
  hooks: []
  keepVolumesFor: 24h
  maxMovePause: 10m
  maxUnavailable: 1
  move: on-request
  nodeLossAfter: 10m
  paused: false
  primary: {guess: true}
  replace: on-request
  retireTaints: [karpenter.sh/disrupted, ToBeDeletedByClusterAutoscaler]
  selector:
    matchLabels: {app: db}
  settleFor: 1s
  trafficGate: false
status:
  availableReplicas: 1
  conditions:
  - {lastTransitionTime: $EARLIER, message: '', observedGeneration: 1, reason: Active, status: 'True', type: Ready}
  - {lastTransitionTime: $EARLIER, message: '', observedGeneration: 1, reason: NoOverlap, status: 'False', type: Conflict}
  - {lastTransitionTime: $EARLIER, message: db-1 is in an operation, observedGeneration: 1, reason: BudgetSpent, status: 'False', type: BudgetAvailable}
  maxUnavailable: 1
  observedGeneration: 1
  replicas: 2
  slots:
  - {operation: db-1-stored, pod: db-1, uid: $OPERATION}
