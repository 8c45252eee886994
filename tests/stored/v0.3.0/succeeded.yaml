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
  - {lastTransitionTime: $EARLIER, message: '', observedGeneration: 1, reason: Succeeded, status: 'True', type: Committed}
  - {lastTransitionTime: $EARLIER, message: pod db-1 is Ready, observedGeneration: 1, reason: Completed, status: 'True', type: Complete}
  controllerId: $ID
  downAtCommit: []
  drainedAt: $EARLIER
  keepUntil: $LATER
  message: pod db-1 is Ready
  node: $NODE
  owner: {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: $SET}
  phase: Succeeded
  phaseSince: $EARLIER
  policy: db
  reason: Completed
  successor: {name: db-1, readySince: $EARLIER, uid: $SUCCESSOR}
  terms:
    selector:
      matchLabels: {app: db}
    settleFor: 1s
