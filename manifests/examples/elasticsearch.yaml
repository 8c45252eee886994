# Elasticsearch: take a node only from a green cluster, and the next one only once it is green again.
# An index without replica shards is green too, and loses its data with the disk.
#
# Hooks speak plain HTTP without credentials. With security on, port 9200 must have no TLS and
# xpack.security.authc.anonymous.roles must name a role with the cluster privilege `monitor`.
# Otherwise point the hooks at a sidecar that passes this one request on with credentials.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata:
  name: elasticsearch
spec:
  selector:
    matchLabels: {app: elasticsearch}
  replace: on-node-retire
  hooks:
    # Asked of the pod and not a peer, so that it is skipped for a lost node: the cluster may not be
    # able to turn green until that node is replaced.
    - name: green-before
      at: BeforeDrain
      http:
        port: 9200
        path: /_cluster/health
        expect: {field: status, equals: green}
    - name: green-again
      at: AfterReady
      http:
        port: 9200
        path: /_cluster/health
        expect: {field: status, equals: green}
