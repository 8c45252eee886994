apiVersion: reseat.dev/v1alpha1
kind: PodOperation
metadata: {name: db-1-stored, finalizers: [reseat.dev/operation]}
spec: {pod: db-1, podUID: $POD, action: Replace, trigger: Request, cancel: false}
status:
  phase: Queued
  reason: BudgetExceeded
  message: maxUnavailable is 1 and db-0 is unready
  phaseSince: $EARLIER
  controllerId: $ID
  policy: db
  owner: {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: $SET}
  node: $NODE
  claims: [{name: data-db-1, uid: $CLAIM, volume: {name: $DISK, uid: $VOLUME}}]
  interruptions: 2
  conditions:
    - {type: Committed, status: "False", reason: Queued, message: "", observedGeneration: 1, lastTransitionTime: $EARLIER}
    - {type: Complete, status: "False", reason: BudgetExceeded, message: "maxUnavailable is 1 and db-0 is unready", observedGeneration: 1, lastTransitionTime: $EARLIER}
