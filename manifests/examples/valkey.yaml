# Valkey, a primary and two replicas or more, without Sentinel or cluster mode: the primary hands over
# its role first. If it restarted empty, its replicas would copy that.
# Run against Valkey 9.1. See docs/recipes.md for the RoleBinding that exec hooks need.
#
# It needs:
# - A container `valkey` with sh and awk, in which `valkey-cli` reaches this server, and with -h and -p
#   the others. Put a password in its variable REDISCLI_AUTH.
# - Something, such as a sidecar, that keeps the label `role` true.
# - Pods that ask their peers who the primary is when they start, and set replica-announce-ip to their
#   own DNS name.
#
# Nothing here promotes a replica when the primary's node is lost. That operation waits as IsPrimary.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata:
  name: valkey
spec:
  selector:
    matchLabels: {app: valkey}
  replace: on-request
  move: on-request
  primary:
    selector:
      matchLabels: {role: primary}
    switchover:
      exec:
        target: Pod
        container: valkey
        showOutput: true
        command:
          - sh
          - -ec
          - |
            info() { valkey-cli info replication; }
            if info | grep -q '^role:master'; then
              set -- $(info | awk -F'[=,]' '/^slave[0-9]+:.*state=online/ {print $2, $4}')
              [ $# -ge 2 ] || { echo "no replica is online"; exit 1; }
              host=$1 port=$2
              # The others follow the chosen one first, so that a try that is cut short leaves none behind.
              while shift 2 && [ $# -ge 2 ]; do valkey-cli -e -h "$1" -p "$2" replicaof "$host" "$port"; done
              # Writes wait until the chosen one has them all. After 10 s without that, it is called off.
              valkey-cli -e failover to "$host" "$port" timeout 10000
            fi
            while info | grep -Eq '^master_failover_state:(waiting|failover)'; do sleep 1; done
            info | grep -q '^role:slave'
  hooks:
    # The pod itself may be broken or lost. The primary fails this question, and then the next peer is asked.
    - name: another-replica
      at: BeforeRemove
      exec:
        target: Peer
        container: valkey
        command: [sh, -c, "valkey-cli info replication | grep -q '^master_link_status:up'"]
    - name: caught-up
      at: AfterReady
      exec:
        target: Pod
        container: valkey
        command: [sh, -c, "valkey-cli info replication | grep -Eq '^(master_link_status:up|role:master)'"]
