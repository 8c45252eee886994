# Vault with integrated storage, three servers or more: the active one steps down first, and a server with
# an empty disk is removed from the quorum before it joins again.
# NOT RUN against Vault: written from its documentation. See docs/recipes.md for the RoleBinding that exec hooks need.
#
# It needs:
# - Servers whose node id is their pod's name (the chart's server.ha.raft.setNodeId), with retry_join, auto-unseal
#   and `service_registration "kubernetes"`, which labels the active one.
# - A container `vault` with sh and awk, in which `vault` has a token that may update sys/step-down (with sudo) and
#   sys/storage/raft/remove-peer, and read sys/storage/raft/configuration and sys/storage/raft/autopilot/state.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata:
  name: vault
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: vault, component: server}
  replace: on-request
  move: on-request
  primary:
    selector:
      matchLabels: {vault-active: "true"}
    switchover:
      exec:
        target: Pod
        container: vault
        showOutput: true
        command:
          - sh
          - -ec
          - |
            mode() { vault status | awk '/^HA Mode/ {print $3}'; }
            # A standby would pass the request on to the new active server.
            if [ "$(mode)" = active ]; then
              vault operator step-down
              # The same server can win the role again.
              sleep 15
            fi
            [ "$(mode)" = standby ]
  hooks:
    # Asked of the pod, so that it is skipped for a lost node, which has used up the tolerance.
    - name: can-spare-one
      at: BeforeRemove
      exec:
        target: Pod
        container: vault
        command: [sh, -c, "vault operator raft autopilot state | grep -Eq '^Failure Tolerance: +[1-9]'"]
    - name: leave
      at: BeforeStart
      actions: [Replace]
      once: true
      invalidatesVolume: true
      exec:
        target: Peer
        container: vault
        showOutput: true
        command:
          - sh
          - -ec
          - |
            peers=$(vault operator raft list-peers)
            if echo "$peers" | grep -q "^$1 "; then vault operator raft remove-peer "$1"; fi
          - sh
          - $(RESEAT_POD)
    # Autopilot gives a new server its vote only once it has caught up.
    - name: votes
      at: AfterReady
      exec:
        target: Pod
        container: vault
        command: [sh, -c, 'vault operator raft list-peers | grep -Eq "^$1 .* true *$"', sh, $(RESEAT_POD)]
