# The instance's ConfigMap: paused, with one automatic replacement in the last hour.
apiVersion: v1
kind: ConfigMap
metadata: {name: reseat-$ID, namespace: $OWN_NAMESPACE}
data:
  paused: "true"
  automatic: '[{"uid":"2f0c6a0e-5d0b-4c1e-9a57-7b1f3e8d4c21","at":"$EARLIER"}]'
