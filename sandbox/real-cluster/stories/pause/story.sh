#!/bin/bash
# Measures how long PostgreSQL takes no write in a move, and in a plain restart of its pod. It has
# 2 GiB at rest and a steady writer. The times are printed and not judged.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/../postgres/app.sh"
patience=900

step "PostgreSQL gets 2 GiB of rows"
offer folder_volume node2-pause-0 4Gi
start_postgres 4Gi
kubectl delete reseatpolicy postgres
kubectl create rolebinding reseat-exec --clusterrole reseat-exec --serviceaccount reseat-system:reseat
kubectl create -f "$story/../../../../manifests/examples/postgresql.yaml"
kubectl patch reseatpolicy postgresql --type merge --patch '{"spec": {"settleFor": "2s"}}'
fill 137
sql checkpoint
du -sh "$(disk node2-pause-0)"
start_writer

results=()
round=0
for node in node3 node4 node2 node3 node4; do
  round=$((round + 1))
  step "Round $round: a restart, and a move to $node"
  restart=$(pause_in kubectl delete pod postgres-0)
  offer folder_volume "$node-pause-$round" 4Gi
  moved=$(pause_in move postgres-0 --to-node "$node")
  results+=("$round $restart $moved")
done
intact_on "$node-pause-$round"

step "The longest time without an acknowledged write, in seconds"
printf '%s\n' "round restart move" "${results[@]}" | xargs printf '%-7s%9s%7s\n'
kubectl delete namespace pause --wait=false
