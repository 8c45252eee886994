#!/bin/bash
# Two nodes hold Patroni, a lone PostgreSQL without a policy, a Deployment with two PVCs and a scaled-down
# replica. They are evacuated and drained at once, reseat is killed part way, and each node is disconnected
# the moment that its drain returns. No acknowledged write is lost.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/../postgres/app.sh"
old=(node2 node3)
members=(patroni-{0..2})
write_every=0.3

sql_on() { timeout "${seconds:-60}" psql --host "$1" --no-psqlrc --no-align --tuples-only --command "$2"; }
write() {
  case $app in
    shop) timeout 5 kubectl exec deployment/shop -- sh -c "echo $1 >>/files/log && echo $1 >>/index/log" ;;
    *) seconds=3 prints "INSERT 0 1" sql_on "$service" "insert into writes values ($1)" ;;
  esac
}
stored_on() { # POD-OR-VOLUME
  case $app in
    shop) kubectl exec deployment/shop -- cat "/$1/log" ;;
    *) sql_on "$(field "pod/$1" .status.podIP)" "select number from writes" ;;
  esac
}
# Each application has a client and a record of its own.
of() { # APP COMMAND...
  local app=$1 acknowledged=$state/evacuate-$1.acknowledged
  local due=$acknowledged.due service=${services[$1]:-}
  "${@:2}"
}
all_written() {
  of patroni none_lost "${members[@]}"
  of postgres none_lost postgres-0
  of shop none_lost files index
}
is_cordoned() { prints true field "node/$1" .spec.unschedulable; }
has_committed() { kubectl get podop -o 'jsonpath={.items[*].status.committedAt}' | grep -q .; }
serving_on_old_nodes() {
  kubectl get pods --selector 'app in (shop, postgres)' --field-selector status.phase=Running -o 'jsonpath={range .items[*]}{.spec.nodeName}{"\n"}{end}' |
    sed -n '/^node[23]$/p'
}
drain_and_disconnect() { # NODE
  kubectl drain "$1" --ignore-daemonsets --timeout "$((3 * patience))s" >"$state/drain-$1.log" 2>&1
  ip link set "veth${1#node}" down
  echo "The drain of $1 has returned, and its link is down."
}

step "The applications take writes on node2 and node3"
# shellcheck disable=SC2119 # It needs no flags.
chart
use_namespace evacuate
kubectl create namespace evacuate
kubectl create rolebinding reseat-exec --clusterrole reseat-exec --serviceaccount reseat-system:reseat
kubectl apply -f "$manifests/examples/patroni.yaml"
kubectl patch reseatpolicy patroni --type merge -p '{"spec": {"move": "on-node-retire", "settleFor": "1s"}}'
offer static_class evacuate
offer programs_volume evacuate
for volume in node2-evacuate-{1..4} node3-evacuate-{1..3}; do offer folder_volume "$volume"; done
kubectl create -f "$story/workload.yaml"
kubectl rollout status deployment/shop --timeout "${patience}s"
kubectl rollout status statefulset/archive --timeout "${patience}s"
kubectl exec archive-0 -- sh -c 'echo precious >/data/ledger'
kubectl scale statefulset archive --replicas 0
sed 's/CLASS/evacuate/; s/SIZE/1Gi/' "$story/../postgres/workload.yaml" | kubectl create -f -
# Two nodes are left in the end, so the members may share one.
sed 's/\(namespace\|storageClassName\): patroni/\1: evacuate/; /^      affinity:/,/topologyKey/d' "$story/../patroni/workload.yaml" | kubectl create -f -
kubectl rollout status statefulset/postgres --timeout "${patience}s"
kubectl rollout status statefulset/patroni --timeout "${patience}s"
declare -A services=([patroni]=$(field service/patroni-primary .spec.clusterIP) [postgres]=$(field service/postgres .spec.clusterIP))
for address in "${services[@]}"; do
  await "$patience" sql_on "$address" "create table if not exists writes (number bigint primary key)"
done
for app in patroni postgres shop; do of $app start_writer; done
all_written
for volume in node{1,4}-evacuate-{1..6}; do offer folder_volume "$volume"; done

step "They are evacuated and drained"
reseat evacuate "${old[@]}" --yes --timeout "$((3 * patience))s" &
evacuation=$!
drains=()
for node in "${old[@]}"; do
  await "$patience" is_cordoned "$node"
  drain_and_disconnect "$node" &
  drains+=($!)
done

step "reseat is killed after the first commit"
await "$patience" has_committed
kill_controllers
await "$patience" prints "" controllers -o name
# The webhook is down, so the drains evict what they can. Only the holders are left to refuse.
await "$patience" prints "" serving_on_old_nodes
kill -0 "${drains[@]}"
scale_controllers 2
for job in "${drains[@]}" "$evacuation"; do wait "$job"; done

step "Everything is on the other nodes"
kubectl scale statefulset archive --replicas 1
for workload in statefulset/{archive,patroni,postgres} deployment/shop; do
  kubectl rollout status "$workload" --timeout "${patience}s"
done
prints precious kubectl exec archive-0 -- cat /data/ledger
all_written
reseat evacuate "${old[@]}" --check

stop_jobs
for node in "${old[@]}"; do
  ip link set "veth${node#node}" up
  kubectl label node "$node" reseat.dev/retire- reseat.dev/evacuated-by-
  kubectl uncordon "$node"
done
kubectl delete namespace evacuate --wait=false
step "Proved"
