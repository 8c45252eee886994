apiVersion: reseat.dev/v1alpha1
kind: PodOperation
metadata: {name: db-1-stored, finalizers: [reseat.dev/operation]}
spec: {pod: db-1, podUID: $POD, action: Replace, trigger: Request, cancel: false}
status:
  phase: Recovering
  reason: Settling
  message: pod db-1 is Ready and must stay so until $EARLIER
  phaseSince: $EARLIER
  controllerId: $ID
  policy: db
  owner: {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: $SET}
  node: $NODE
  claims: [{name: data-db-1, uid: $CLAIM, volume: {name: $DISK, uid: $VOLUME}}]
  drainedAt: $EARLIER
  committedAt: $EARLIER
  keepUntil: $LATER
  successor: {name: db-1, uid: $SUCCESSOR, readySince: $EARLIER}
  conditions:
    - {type: Committed, status: "True", reason: Recovering, message: "", observedGeneration: 1, lastTransitionTime: $EARLIER}
    - {type: Complete, status: "False", reason: Settling, message: "pod db-1 is Ready and must stay so until $EARLIER", observedGeneration: 1, lastTransitionTime: $EARLIER}
