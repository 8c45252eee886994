# Apart from the controller's, which can then keep the restricted profile.
apiVersion: v1
kind: Namespace
metadata:
  name: reseat-agent
  labels:
    pod-security.kubernetes.io/enforce: privileged
