# etcd, three members or more: a member with an empty disk is removed and added before it starts.
# Run against etcd 3.4. See docs/recipes.md for the RoleBinding that exec hooks need.
#
# As it is, it is for images and charts that only start etcd. Bitnami's image adds the member itself:
# make the changes in docs/recipes.md first. If an operator manages the members, use its procedure.
#
# It needs:
# - A container `etcd` with sh and awk, in which `etcdctl member list` works. Put certificates and
#   passwords in its ETCDCTL_* variables. The official image has no shell.
# - Members that are named after their pods, with peer URLs such as http://etcd-0.etcd:2380.
# - A headless Service with publishNotReadyAddresses.
# - `--initial-cluster-state existing`, once the cluster has formed.
#
# There is no switchover, because a leader hands over its role when it is told to stop.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata:
  name: etcd
spec:
  selector:
    matchLabels: {app: etcd}
  replace: on-node-retire # unattended, on a lost node too
  move: on-request
  hooks:
    # Every other member answers a read through the quorum. The pod itself may be broken or lost.
    - name: others-healthy
      at: BeforeRemove
      exec:
        target: Peer
        container: etcd
        showOutput: true
        command:
          - sh
          - -ec
          - |
            members=$(etcdctl member list)
            others=$(echo "$members" | awk -F', ' -v pod="$1" '$4 !~ "//" pod "[.:]"')
            if echo "$others" | grep ', unstarted,'; then exit 1; fi
            set -- $(echo "$others" | awk -F', ' '{print $5}')
            [ $# -ge 2 ] || { echo "fewer than two other members"; exit 1; }
            for url; do ETCDCTL_ENDPOINTS=$url etcdctl endpoint health; done
          - sh
          - $(RESEAT_POD)
    # An empty disk under the old member's id would have forgotten its votes and its log.
    - name: rejoin
      at: BeforeStart
      actions: [Replace]
      once: true
      invalidatesVolume: true
      exec:
        target: Peer
        container: etcd
        showOutput: true
        command:
          - sh
          - -ec
          - |
            members=$(etcdctl member list)
            # Made from this peer's own URL, because an earlier try may have removed the member.
            url=$(echo "$members" | awk -F', ' -v me="$HOSTNAME" -v pod="$1" '$3 == me && gsub("//" me, "//" pod, $4) {print $4}')
            [ -n "$url" ] || { echo "no member $HOSTNAME has its name in its peer URL"; exit 1; }
            id=$(echo "$members" | awk -F', ' -v url="$url" '$4 == url {print $1}')
            [ -z "$id" ] || etcdctl member remove "$id"
            etcdctl member add "$1" --peer-urls "$url" >/dev/null
          - sh
          - $(RESEAT_POD)
    # A member answers this only once it has applied all that the leader has committed.
    - name: caught-up
      at: AfterReady
      exec:
        target: Pod
        container: etcd
        showOutput: true
        command: [etcdctl, endpoint, health, --cluster]
