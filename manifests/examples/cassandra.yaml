# Cassandra: a retired node's data is moved, so the ring does not change. On request a node is
# decommissioned, and joins again with an empty disk.
# NOT RUN against Cassandra: written from its documentation. See docs/recipes.md for the RoleBinding that exec hooks need.
#
# It needs a container `cassandra` with sh and awk, in which `nodetool status` works. A replacement also needs:
# - More nodes in the data center than the largest replication factor, or Cassandra refuses to decommission.
# - A pod that does not list itself as a seed when its disk is empty. A seed joins without fetching its data.
# - No liveness probe that restarts a node while it is decommissioned.
# - `nodetool cleanup` on the other nodes afterwards, to free their space.
#
# After the loss of a node, run `nodetool removenode` and a repair yourself, and then `reseat replace`.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata:
  name: cassandra
spec:
  selector:
    matchLabels: {app: cassandra}
  replace: on-request
  move: on-node-retire
  hooks:
    - name: ring-whole-before
      at: BeforeDrain
      exec: &ring-whole
        target: Peer
        container: cassandra
        showOutput: true
        command:
          - sh
          - -ec
          - |
            ring=$(nodetool status)
            echo "$ring" | awk '$1 == "UN" {up++; next} $1 ~ /^[UD?][NLJM]$/ {print; other++} END {exit other || !up}'
    # A decommissioned node does not rejoin on its old disk. Once this has begun, let the operation finish.
    # The node goes on leaving if reseat loses the connection. Once it has left, another run finds it done.
    - name: decommission
      at: BeforeRemove
      actions: [Replace]
      once: true
      invalidatesVolume: true
      exec:
        target: Pod
        container: cassandra
        timeout: 1h
        showOutput: true
        command: [sh, -c, "nodetool netstats | grep -q '^Mode: DECOMMISSIONED' || nodetool decommission"]
    # A peer does not list a node that has yet to announce itself.
    - name: joined
      at: AfterReady
      exec:
        target: Pod
        container: cassandra
        command: [sh, -c, "nodetool netstats | grep -q '^Mode: NORMAL'"]
    - name: ring-whole-again
      at: AfterReady
      exec: *ring-whole
