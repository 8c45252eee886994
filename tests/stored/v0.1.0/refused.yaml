apiVersion: reseat.dev/v1alpha1
kind: PodOperation
metadata: {name: db-1-stored}
spec: {pod: db-1, podUID: $POD, action: Replace, trigger: Request, cancel: false}
status:
  phase: Refused
  reason: KeepAnnotation
  message: pod db-1 has the annotation reseat.dev/keep
  phaseSince: $EARLIER
  controllerId: $ID
  policy: db
  owner: {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: $SET}
  node: $NODE
  claims: [{name: data-db-1, uid: $CLAIM, volume: {name: $DISK, uid: $VOLUME}}]
  conditions:
    - {type: Committed, status: "False", reason: Refused, message: "", observedGeneration: 1, lastTransitionTime: $EARLIER}
    - {type: Complete, status: "True", reason: KeepAnnotation, message: "pod db-1 has the annotation reseat.dev/keep", observedGeneration: 1, lastTransitionTime: $EARLIER}
