apiVersion: reseat.dev/v1alpha1
kind: PodOperation
metadata: {name: db-1-stored, finalizers: [reseat.dev/operation]}
spec: {pod: db-1, podUID: $POD, action: Replace, trigger: Request, cancel: false}
status:
  phase: Removing
  reason: Committed
  message: removing data-db-1, then pod db-1
  phaseSince: $EARLIER
  controllerId: $ID
  policy: db
  owner: {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: $SET}
  node: $NODE
  claims: [{name: data-db-1, uid: $CLAIM, volume: {name: $DISK, uid: $VOLUME}}]
  drainedAt: $EARLIER
  committedAt: $EARLIER
  keepUntil: $LATER
  conditions:
    - {type: Committed, status: "True", reason: Removing, message: "", observedGeneration: 1, lastTransitionTime: $EARLIER}
    - {type: Complete, status: "False", reason: Committed, message: "removing data-db-1, then pod db-1", observedGeneration: 1, lastTransitionTime: $EARLIER}
