apiVersion: reseat.dev/v1alpha1
kind: PodOperation
metadata:
  finalizers: [reseat.dev/operation]
  name: db-1-stored
spec: {action: Replace, cancel: false, pod: db-1, podUID: $POD, requestedBy: admin, trigger: Request}
status:
  claims:
  - name: data-db-1
    uid: $CLAIM
    volume: {name: $DISK, uid: $VOLUME}
  conditions:
  - {lastTransitionTime: $EARLIER, message: '', observedGeneration: 1, reason: Draining, status: 'False', type: Committed}
  - {lastTransitionTime: $EARLIER, message: 'draining for 1s, until $EARLIER', observedGeneration: 1, reason: DrainDelay, status: 'False', type: Complete}
  controllerId: $ID
  drainedAt: $EARLIER
  message: draining for 1s, until $EARLIER
  node: $NODE
  owner: {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: $SET}
  phase: Draining
  phaseSince: $EARLIER
  policy: db
  reason: DrainDelay
