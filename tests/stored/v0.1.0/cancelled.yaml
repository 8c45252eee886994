apiVersion: reseat.dev/v1alpha1
kind: PodOperation
metadata: {name: db-1-stored}
spec: {pod: db-1, podUID: $POD, action: Replace, trigger: Request, cancel: true}
status:
  phase: Cancelled
  reason: CancelRequested
  message: cancelled before the commit; nothing was deleted
  phaseSince: $EARLIER
  controllerId: $ID
  policy: db
  owner: {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: $SET}
  node: $NODE
  claims: [{name: data-db-1, uid: $CLAIM, volume: {name: $DISK, uid: $VOLUME}}]
  conditions:
    - {type: Committed, status: "False", reason: Cancelled, message: "", observedGeneration: 1, lastTransitionTime: $EARLIER}
    - {type: Complete, status: "True", reason: CancelRequested, message: "cancelled before the commit; nothing was deleted", observedGeneration: 1, lastTransitionTime: $EARLIER}
