# Any store, through a sidecar of yours that holds the credentials and knows the rules. It listens
# on the pod's address, in plain HTTP, and answers 2xx for yes. The paths are yours to choose.
# Each may be asked many times, also for an operation that is then cancelled.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata:
  name: store
spec:
  selector:
    matchLabels: {app: store}
  replace: on-request
  trafficGate: true
  hooks:
    # Another replica answers, so this also works when the pod itself is broken.
    - name: quorum
      at: BeforeDrain
      http: {port: 8080, path: /can-spare-a-member, target: Peer}
    # Asked once the pod is out of traffic.
    - name: idle
      at: BeforeRemove
      http:
        port: 8080
        path: /status
        expect: {field: connections.open, equals: "0"}
    - name: in-sync
      at: AfterReady
      http: {port: 8080, path: /in-sync, timeout: 30s}
