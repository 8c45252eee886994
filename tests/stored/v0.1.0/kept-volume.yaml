# What reseat adds to a volume that it keeps for undo.
metadata:
  annotations:
    reseat.dev/controller-id: $ID
    reseat.dev/replaced-at: $EARLIER
    reseat.dev/replaced-by: $OPERATION
    reseat.dev/replaced-claim: $CLAIM
    reseat.dev/replaced-together: data-db-1
    reseat.dev/keep-until: $LATER
    reseat.dev/original-reclaim-policy: Delete
spec:
  persistentVolumeReclaimPolicy: Retain
