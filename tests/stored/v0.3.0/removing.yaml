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
  - {lastTransitionTime: $EARLIER, message: '', observedGeneration: 1, reason: Removing, status: 'True', type: Committed}
  - {lastTransitionTime: $EARLIER, message: 'removing data-db-1, then pod db-1', observedGeneration: 1, reason: Committed, status: 'False', type: Complete}
  controllerId: $ID
  downAtCommit: []
  drainedAt: $EARLIER
  keepUntil: $LATER
  message: removing data-db-1, then pod db-1
  node: $NODE
  owner: {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: $SET}
  phase: Removing
  phaseSince: $EARLIER
  policy: db
  reason: Committed
  terms:
    selector:
      matchLabels: {app: db}
    settleFor: 1s
