apiVersion: reseat.dev/v1alpha1
kind: PodOperation
metadata: {name: db-1-stored, finalizers: [reseat.dev/operation]}
spec: {pod: db-1, podUID: $POD, action: Replace, trigger: Request, cancel: false}
status:
  phase: Draining
  reason: DrainDelay
  message: draining for 1s, until $EARLIER
  phaseSince: $EARLIER
  controllerId: $ID
  policy: db
  owner: {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: $SET}
  node: $NODE
  claims: [{name: data-db-1, uid: $CLAIM, volume: {name: $DISK, uid: $VOLUME}}]
  drainedAt: $EARLIER
  conditions:
    - {type: Committed, status: "False", reason: Draining, message: "", observedGeneration: 1, lastTransitionTime: $EARLIER}
    - {type: Complete, status: "False", reason: DrainDelay, message: "draining for 1s, until $EARLIER", observedGeneration: 1, lastTransitionTime: $EARLIER}
