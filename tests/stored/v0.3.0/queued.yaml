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
  - {lastTransitionTime: $EARLIER, message: '', observedGeneration: 1, reason: Queued, status: 'False', type: Committed}
  - {lastTransitionTime: $EARLIER, message: 'Replace of pod db-1 under policy db, asked for by admin', observedGeneration: 1, reason: Opened, status: 'False', type: Complete}
  controllerId: $ID
  message: Replace of pod db-1 under policy db, asked for by admin
  node: $NODE
  owner: {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: $SET}
  phase: Queued
  phaseSince: $EARLIER
  policy: db
  reason: Opened
