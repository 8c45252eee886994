# What reseat adds to a volume that it keeps for undo.
metadata:
  annotations: {reseat.dev/controller-id: $ID, reseat.dev/keep-until: $LATER, reseat.dev/machine: machine-$NODE/$HOST, reseat.dev/original-reclaim-policy: Delete,
    reseat.dev/replaced-at: $EARLIER, reseat.dev/replaced-by: $OPERATION, reseat.dev/replaced-claim: $CLAIM, reseat.dev/replaced-from: $NAMESPACE/data-db-1, reseat.dev/replaced-namespace: $TENANT,
    reseat.dev/replaced-replica: '{"pod":"db-1","owner":{"apiVersion":"apps/v1","kind":"StatefulSet","name":"db","uid":"$SET"},"settleFor":"1s"}', reseat.dev/replaced-together: data-db-1,
    reseat.dev/replaced-request: '{"size":"1Gi","accessModes":["ReadWriteOnce"]}'}
spec: {persistentVolumeReclaimPolicy: Retain}
