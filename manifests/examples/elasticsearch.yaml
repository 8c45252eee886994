# Elasticsearch or OpenSearch: a node goes only from a green cluster, and the next one only once it is green again.
# NOT RUN against either: written from their documentation. See docs/recipes.md for the RoleBinding that exec hooks need.
#
# It needs:
# - A container `elasticsearch` with sh and curl. For OpenSearch, change that name and the selector.
# - With security on, its variable CLUSTER_URL set to https://localhost:9200, and CURL_HOME to a folder
#   whose .curlrc has `cacert` and a `user` who may monitor the cluster and all its indices.
# - Three master-eligible nodes or more, and no cluster.initial_master_nodes once the cluster has formed.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata:
  name: elasticsearch
spec:
  selector:
    matchLabels: {app: elasticsearch}
  replace: on-request
  move: on-request
  hooks:
    # Asked of the pod, so that it is skipped for a lost node. The cluster may need its successor to turn green.
    - name: green-before
      at: BeforeDrain
      exec: &green
        target: Pod
        container: elasticsearch
        showOutput: true
        command:
          - sh
          - -c
          - curl -sSf "${CLUSTER_URL:-http://localhost:9200}/_cat/health?h=status" | grep green
    # An index without replica shards is green too, and a red one may have its last copy on this disk.
    - name: no-only-copy
      at: BeforeRemove
      actions: [Replace]
      exec:
        target: Peer
        container: elasticsearch
        showOutput: true
        command:
          - sh
          - -ec
          - |
            indices=$(curl -sSf "${CLUSTER_URL:-http://localhost:9200}/_cat/indices?h=health,rep,index&expand_wildcards=all")
            ! echo "$indices" | grep -E '^red|^[a-z]* +0 '
    - name: green-again
      at: AfterReady
      exec: *green
