# The same with the agent's receipt, before the controller has offered it.
metadata:
  annotations:
    reseat.dev/wipe-at: $EARLIER
    reseat.dev/wipe-claim: $CLAIM
    reseat.dev/wiped: '{"volumeUID":"$VOLUME","claimUID":"$CLAIM","at":"$EARLIER","files":1,"bytes":6}'
spec:
  claimRef: {namespace: $NAMESPACE, name: gone, uid: $CLAIM}
