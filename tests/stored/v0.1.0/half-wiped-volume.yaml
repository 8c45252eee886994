# A released volume whose agent died in the middle of the wipe.
metadata:
  annotations:
    reseat.dev/wipe-at: $EARLIER
    reseat.dev/wipe-claim: $CLAIM
    reseat.dev/wiping: $CLAIM
spec:
  claimRef: {namespace: $NAMESPACE, name: gone, uid: $CLAIM}
