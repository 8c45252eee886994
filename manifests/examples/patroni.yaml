# PostgreSQL under Patroni, three members or more: the primary is switched over first, and a member
# goes only while another standby has caught up.
# Run against Patroni 4.1 and PostgreSQL 18. See docs/recipes.md for the RoleBinding that exec hooks need.
#
# It needs:
# - Patroni's Kubernetes store, which names members after their pods and labels the primary.
# - A container `patroni` with sh and awk, in which `patronictl list` works with no arguments.
# - For a move: psql in that container, which lets the superuser in without a password.
# - A REST API on the pod's address without restapi.certfile. Its health checks need no password.
# - synchronous_mode and synchronous_mode_strict, if the loss of a node is to lose no commit.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata:
  name: patroni
spec:
  selector:
    matchLabels: {application: patroni, cluster-name: main}
  replace: on-node-retire # unattended, on a lost node too
  move: on-request
  primary:
    selector:
      # Patroni 3 says master.
      matchExpressions: [{key: role, operator: In, values: [primary, master]}]
    switchover:
      exec:
        target: Pod
        container: patroni
        timeout: 3m
        showOutput: true
        command:
          - sh
          - -ec
          - |
            leader() { patronictl list --format tsv | awk -F'\t' '$4 == "Leader" {print $2}'; }
            [ "$(leader)" != "$1" ] || patronictl switchover --leader "$1" --force
            # patronictl exits with 0 also when Patroni refuses.
            now=$(leader)
            [ -n "$now" ] && [ "$now" != "$1" ]
          - sh
          - $(RESEAT_POD)
  hooks:
    # Without one, a synchronous primary would stop committing. The pod itself may be broken or lost.
    # The primary fails this question, and then the next peer is asked.
    - name: another-standby
      at: BeforeRemove
      http: {port: 8008, path: "/replica?lag=16MB", target: Peer}
    # The shutdown then has little left to write, and the last pass little to copy.
    - name: checkpoint
      at: BeforeRemove
      actions: [Move]
      exec:
        target: Pod
        container: patroni
        timeout: 10m
        showOutput: true
        command: [sh, -c, 'psql -Xw -d postgres -U "${PATRONI_SUPERUSER_USERNAME:-postgres}" -c CHECKPOINT']
    # Unlike /replica, this also passes if the new member has been promoted meanwhile.
    - name: caught-up
      at: AfterReady
      http: {port: 8008, path: "/read-only?lag=16MB"}
