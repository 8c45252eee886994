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
  committedAt: $EARLIER
  conditions:
  - {lastTransitionTime: $EARLIER, message: '', observedGeneration: 1, reason: Recovering, status: 'True', type: Committed}
  - {lastTransitionTime: $EARLIER, message: pod db-1 is Ready and must stay so until $EARLIER, observedGeneration: 1, reason: Settling, status: 'False', type: Complete}
  controllerId: $ID
  downAtCommit: []
  drainedAt: $EARLIER
  keepUntil: $LATER
  message: pod db-1 is Ready and must stay so until $EARLIER
  node: $NODE
  owner: {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: $SET}
  phase: Recovering
  phaseSince: $EARLIER
  policy: db
  reason: Settling
  successor: {name: db-1, readySince: $EARLIER, uid: $SUCCESSOR}
  terms:
    selector:
      matchLabels: {app: db}
    settleFor: 1s
